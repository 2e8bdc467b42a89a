"""The numbers that were set by hand in planning a fugue. Costs are in nats, like friction."""

from fractions import Fraction

# For each thing about an entry that Bach does less often: another key or form, a shifted beat, a bar of sprawl.
UNUSUAL = 1.0
# For what he seldom does: one voice having the subject again and again, a fifth on the beat in invertible counterpoint,
# a bass that comes to the dominant before its cadence, a sequence that sets out or ends far from its keys.
AVOIDED = 3.0
# For each semitone beyond a voice's range or far from its middle, and the most semitones that it may go beyond.
STRAIN, BEYOND_RANGE = 0.4, 3
# The lower voices would rather have an entry so many semitones above their middle, since low lines are muddy.
LIFT = 2
# How high in its range an upper voice has its notes of a cadence, and how low the bass: the chord is then open.
OUTER = 2 / 3
# A note is foreign to a key if it has less than this share of the time there. A pulse of it then costs the nats by
# which it is rarer, since the model alone drifts from a planned key.
FOREIGN = 1 / 24

# Strettos and inversions are left out if they cost more than this share of the friction that Bach allows himself.
# Entries that sound together gain so many times that allowance, or they would keep apart to avoid all friction.
CLEAN, OVERLAP = 0.3, 2
# Entries are heard as together if they begin within so many bars, and as a stretto if the one ahead is no further
# through than this.
TOGETHER, STRETTO = 3, Fraction(2, 3)
# The placings that the search for them keeps at each level, and the candidates of any kind that get a closer look.
BEAM, SHORTLIST = 400, 40

# The Polish of trials: of rival placings, and of countersubjects. A lone version would judge them by its own luck.
TRIAL = 0.6
# Episodes differ more than entries, so they get about so many times the tries.
EPISODE_TRIES = 2
# Lines that are written for the choice of a countersubject, and the share of the fugue's motion that each should carry.
DRAFTS, BUSY = 12, 2 / 3
# Beside its friction, what each flaw of its rhythm or shape costs, and how much the model's liking counts. That alone
# would choose the dullest.
FLAW, LIKING = 2.0, 0.5

# Music with fewer strikes to a pulse runs in half pulses, as alla breve, and not in quarters.
BROAD = 2.5
# In strikes, the way to a new key. A cadence takes the second half of it.
APPROACH = 16
# Beyond these a fugue tires (pulses, unless bars are asked for), a voice is lost (phrases), and a pedal palls (bars).
LONGEST_FUGUE, LONGEST_ABSENCE, LONGEST_PEDAL = 224, 2, 7
# The pace of the last bars, as a multiple of the fugue's own.
CLIMAX = 1.15

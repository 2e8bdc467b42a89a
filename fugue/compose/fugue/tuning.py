"""The numbers that were set by hand in planning a fugue. Costs are in nats, like friction."""

import numpy as np

from fugue.theory.keys import PROFILES

# A choice that is worse than the best by so much is still drawn about a quarter as often.
CHANCE = 1.0
# For each thing about an entry that Bach does less often: another key or form, a shifted beat, a voice that has had it.
UNUSUAL = 1.0
# For each semitone beyond a voice's range or far from its middle, and the most semitones that it may go beyond.
STRAIN, BEYOND_RANGE = 0.4, 3
# The lower voices would rather have an entry so many semitones above their middle, since low lines are muddy.
LIFT = 2
# Strettos and inversions are left out if they cost more than this share of the friction that Bach allows himself.
CLEAN = 0.3
# The share of plans that end with an interrupted cadence, a tonic pedal and a dominant pedal. Of Bach's 47, 15% have
# the second and 2% the third.
ENDINGS = {"interrupted": 0.3, "tonic": 0.2, "dominant": 0.1, "": 0.4}
# The pace of the last stretch, as a multiple of the fugue's own.
CLIMAX = 1.15
# The tempo of the last chord, as a share of the piece's.
SLOWEST = 0.65
# For an episode, how many plans are tried where a continuation tries one.
EPISODE_TRIES = 2
# Lines that are written for the choice of a countersubject. A completion, which must begin at once, has a quarter.
DRAFTS = 16
# What a pulse of each pitch class costs in each key: so much for each nat by which it is rarer than one in 24.
STRAYS = 1.5 * (np.log(1 / 24) - PROFILES).clip(0)

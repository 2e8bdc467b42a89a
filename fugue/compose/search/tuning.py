"""The numbers that were set by hand in the search. Marks are a model's, out of 10, from blind readings."""

# How many versions are written side by side, at Polish 0, 1 and 2, and how many plans are tried for each stretch of a
# continuation. 24 versions were marked 0.5 above 10; at equal cost, three plans were marked 0.7 above one.
VERSIONS, PLANS = (1, 10, 64), (1, 3, 6)
# How much the likelihood of an action, and of a pitch, counts beyond the once that a plain draw counts it. At
# (0.7, 1.7) it was marked 0.5 above (0.5, 1.0), but clings to patterns, and a classifier tells it from Bach's sooner.
CONVICTION = 0.5, 1.2
# The share of that which goes by the model with its recall. With recall alone, takes fall into loops.
RECALL = 0.15
# The nats of a usual pitch, which are given back so that a note costs no more than none.
SURPRISE = 1.15
# What a note costs, in nats, for each unit by which the logarithm of the recent pace is too high. Without it, a slight
# change in the critic moved the pace by a quarter.
STEADINESS = 3.0
# How far new music follows the piece in what it does more often, or less, than Bach's fugues at large. Three times as
# much brought long runs of thirds.
LOYALTY = 0.05
# Tries at a bar that breaks a rule.
RESCUES = 6
# The bars in which music with no plan of keys is called home for its close.
HOMEWARD = 3

# The cost in nats of what is merely awkward. The critic is not asked about a pitch that is so far behind the best.
AWKWARD = 8.0
# The costs of breaking rules. Only their order matters: where every choice breaks one, the cheapest gives way.
BARRED, FORBIDDEN, PARALLEL = (45.0 * rank for rank in (1, 2, 3))
IMPOSSIBLE = 1e4

# Below this share, a way of dividing the beat is an ornament; and below this one, chords beyond two hands are slips.
RARE, BEYOND_HANDS = 0.003, 0.03
# The share of its time that a voice may spend in its quickest notes.
RUNNING = 2 / 3
# The share of rests that each further voice brings, and the cells of a piece's own that count as much.
RESTS, EVIDENCE = 0.03, 64
# Semitones from its middle that a voice may go, however little it has done so far.
REACH = 9

# What a slider at its high end adds to the logits, in multiples of the logarithm of a habit. Harmony and Key must
# pull harder to be heard, and at their low ends they just undo the habit.
LEAN, HARMONY, KEY = 0.85, 2.0, 3.5
# Key takes no pitch class to be more nats than this behind the favourite.
ALIEN = 3
# A slider that is so far below its middle admits new rhythms.
LOOSE = 0.35

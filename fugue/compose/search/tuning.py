"""The numbers that were set by hand in the search. Marks are a model's, out of 10, from one blind reading each."""

# How many versions are written side by side, at Polish 0, 1 and 2, and how many plans are tried for each stretch of a
# continuation. At equal cost, three plans of 12 versions were marked 5.7, and one plan of 32 versions 5.0.
VERSIONS, PLANS = (1, 10, 64), (1, 3, 6)
# How much a choice's likelihood counts beyond the once that a plain draw counts it. The rows are for actions and for
# pitches, and the columns for the model with its recall and without. With recall alone, takes fall into loops.
CONVICTION = ((0.2, 0.3), (0.4, 0.6))
# From so many versions on, the critic of a wide search alone is heeded.
WIDE = 8
# The critic is not asked about a pitch that is so many nats behind the best.
PLAUSIBLE = 10.0
# Tries at a bar that breaks a rule.
RESCUES = 6

# The costs of breaking rules, in nats. Only their order matters: where every choice breaks one, the cheapest gives way.
IMPOSSIBLE, PARALLEL, FORBIDDEN, BARRED, AWKWARD = 1e4, 135.0, 90.0, 45.0, 8.0

# What a slider adds to the logits at its low end, middle and high end, in multiples of the logarithm of a habit.
MELODY, HARMONY, KEY, BEAT, LENGTH = (-0.8, 0, 0.8), (-1, 0, 2), (-1, 0, 3.5), (-0.9, 0, 0.9), (0.8, 0, -0.8)

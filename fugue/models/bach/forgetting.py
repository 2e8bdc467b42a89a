"""The features by which the model knows that it has heard something before.

With them it finds any repetition likely, a loop or a faulty copy included. Without them it judges the counterpoint
alone. It is trained both ways, and the search asks it both ways.
"""

import numpy as np

from fugue.models.bach.candidates import CANDIDATE_SLOTS
from fugue.models.bach.context import CONTEXT_SLOTS

_NEIGHBOURS_MOTIFS = np.r_[116:175:11, 117:175:11]
# The rhythm of earlier bars; the motif memory; the sources; the plan's function and restatement.
CONTEXT_RECALL = np.isin(np.arange(CONTEXT_SLOTS), np.r_[107:109, _NEIGHBOURS_MOTIFS, 175:191, 215:241, 257:263])
# The pitch a bar ago; the motif memory and its echo; the piece's contours; the sources; the plan's restatement.
CANDIDATE_RECALL = np.isin(np.arange(CANDIDATE_SLOTS), np.r_[11, 50:61, 69:71, 74:84, 88])

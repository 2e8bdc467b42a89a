"""Real music as the choices that the model would have had to make, for training and for evaluation."""

from typing import NamedTuple

import numpy as np

from fugue.compiled import inner, kernel, wide
from fugue.grid import Grid
from fugue.models.bach.candidates import CANDIDATE_SLOTS, WIDEST_LEAP, describe_candidates
from fugue.models.bach.context import CONTEXT_SLOTS, describe_context
from fugue.models.bach.cues import ONSET, PITCH, Hints, cells_of, make_cues
from fugue.models.bach.draft import HOLD, STOP, STRIKE, Draft, blank_draft, open_step, usual_registers, write

BANDS = np.searchsorted([5, 12], np.arange(WIDEST_LEAP + 1))  # Of each size of leap: near, within an octave, beyond.
EXAMPLE = np.dtype(
    [(name, np.int64) for name in ("step", "voice", "anchor", "sounding", "action", "leap", "row", "column")]
)


class Examples(NamedTuple):
    choices: np.ndarray  # EXAMPLE (cells,). `row` and `column` place the pitch in `candidates`, or are -1.
    contexts: np.ndarray  # uint8 (cells, CONTEXT_SLOTS)
    candidates: np.ndarray  # uint8 (rows, columns, CANDIDATE_SLOTS)
    leaps: np.ndarray  # int8 (rows, columns): to each candidate.


def examples_of(
    grid: Grid, given: np.ndarray, hints: Hints, asked: np.ndarray, pitched: np.ndarray, leaps: np.ndarray
) -> Examples:
    """One example for each free cell that is `asked` about, with a row of `leaps` for those that are also `pitched`."""
    draft = blank_draft(make_cues(grid, given, hints), usual_registers(grid.voices))
    asked = asked & ~given
    found = Examples(
        np.zeros(asked.sum(), EXAMPLE),
        np.zeros((asked.sum(), CONTEXT_SLOTS), np.uint8),
        np.zeros((*leaps.shape, CANDIDATE_SLOTS), np.uint8),
        leaps.astype(np.int8),
    )
    _replay(draft, cells_of(grid), asked, np.ascontiguousarray(pitched), found)
    return found


@kernel
def _replay(draft: Draft, cells: np.ndarray, asked: np.ndarray, pitched: np.ndarray, found: Examples) -> None:
    index, row, p = 0, 0, wide(0)
    for t in range(len(cells)):
        open_step(draft, p, t)
        for v in range(cells.shape[1] - 1, -1, -1):  # The bass chooses first.
            line, cell = draft.lines[p, v], wide(cells[t, v])
            if asked[t, v]:
                describe_context(draft, p, t, v, found.contexts[index])
                choice = found.choices[index]
                choice.step, choice.voice, choice.anchor, choice.sounding = t, v, line.anchor, line.pitch > 0
                choice.action = STRIKE if cell >= ONSET else HOLD if cell == line.pitch else STOP
                choice.leap, choice.row, choice.column = (cell & PITCH) - line.anchor, -1, -1
                if pitched[t, v]:
                    if choice.action == STRIKE and abs(choice.leap) <= WIDEST_LEAP:
                        choice.column = _admit(found.leaps[row], choice.leap)
                    describe_candidates(draft, p, t, v, found.leaps[row] + line.anchor, found.candidates[row])
                    choice.row, row = row, row + 1
                index += 1
            if not draft.cues[t].given[v]:
                write(draft, p, t, v, cell)


@inner
def _admit(leaps: np.ndarray, leap: int) -> int:
    """The leap's column. If it has none, it takes that of another in its band."""
    column = 0
    for each in range(len(leaps)):
        if leaps[each] == leap:
            return each
        if BANDS[abs(leaps[each])] == BANDS[abs(leap)]:
            column = each
    leaps[column] = leap
    return column

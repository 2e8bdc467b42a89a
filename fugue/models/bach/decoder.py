"""The model at work in a search: it keeps its own account of each version, and scores the choices of one turn."""

import numpy as np

from fugue.compiled import kernel, leaf, wide
from fugue.grid import Grid
from fugue.models.bach.alignment import FADING
from fugue.models.bach.candidates import CANDIDATE_SLOTS, WIDEST_LEAP, describe_candidates
from fugue.models.bach.context import CONTEXT_SLOTS, describe_context
from fugue.models.bach.cues import Hints, make_cues
from fugue.models.bach.draft import Draft, blank_draft, open_step, write
from fugue.models.bach.forgetting import CANDIDATE_RECALL, CONTEXT_RECALL
from fugue.models.bach.model import BachModel
from fugue.models.bach.network import add_slot, pitch_logits, sparse_hidden_states


class BachDecoder:
    """A `compose.search.interface.Decoder`. For several versions it gives a second opinion, without recall."""

    def __init__(self, model: BachModel, registers: np.ndarray) -> None:
        self.model, self.registers = model, registers
        self.settled: tuple[Draft, np.ndarray] | None = None  # One version and its music, to start from again.

    def start(self, grid: Grid, given: np.ndarray, hints: Hints, music: np.ndarray, versions: int) -> None:
        cues, step = make_cues(grid, given, hints), len(music)
        cues["memory"][: max(step - 6 * FADING // cues["ticks"][0], 0)] = False  # Its traces would have faded.
        if self.settled and np.array_equal(self.settled[1], music[: len(self.settled[1])]):
            draft, heard = self.settled[0]._replace(cues=cues), len(self.settled[1])
        else:
            draft, heard = blank_draft(cues, self.registers), 0
        self.turn = np.array([heard, grid.voices])
        _advance(draft, np.ascontiguousarray(music[None]), self.turn, step, grid.voices)
        self.settled, self.opinions = (draft, music.copy()), min(versions, 2)
        self.draft = Draft(cues, *(_copies(part, versions) for part in draft[1:]))

    def advance(self, cells: np.ndarray, step: int, voice: int) -> None:
        _advance(self.draft, cells, self.turn, step, voice)
        self.versions = len(cells)

    def score_actions(self) -> np.ndarray:
        weights = self.model.weights
        shape = self.opinions, self.versions
        self.hidden = _hidden_states(self.draft, shape, self.turn, weights["contexts"], self.model.blocks)
        return self.hidden @ weights["action"]

    def score_pitches(self, versions: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        weights, hidden = self.model.weights, self.hidden[:, versions].reshape(self.opinions * len(versions), -1)
        candidates, leaps = _candidates(self.draft, self.opinions, versions, self.turn, pitches, weights["candidates"])
        return pitch_logits(weights, hidden, candidates, leaps).reshape(self.opinions, *pitches.shape)

    def reorder(self, parents: np.ndarray, since: int) -> None:
        _reorder(self.draft, parents, since, self.turn[0] + 1)


def _copies(array: np.ndarray, count: int) -> np.ndarray:
    """By way of bytes, which NumPy copies many times faster than records."""
    return array.reshape(1, -1).view(np.uint8).repeat(count, axis=0).view(array.dtype).reshape(count, *array.shape[1:])


@kernel
def _advance(draft: Draft, cells: np.ndarray, turn: np.ndarray, step: int, voice: int) -> None:
    """From `turn` up to this one. The turn of a voice below the bass opens the step."""
    voices = cells.shape[2]
    for p in range(len(cells)):
        t, v = turn
        while t < step or v > voice:
            if v == voices:
                open_step(draft, p, t)
            elif not draft.cues[t].given[v]:
                write(draft, p, t, v, wide(cells[p, t, v]))
            t, v = (t, v - 1) if v else (t + 1, voices)
    turn[0], turn[1] = step, voice


@kernel
def _hidden_states(
    draft: Draft, shape: tuple[int, int], turn: np.ndarray, table: np.ndarray, blocks: tuple
) -> np.ndarray:
    """(opinions, versions, width)"""
    (opinions, versions), width = shape, table.shape[2]
    codes, hidden = np.empty((versions, CONTEXT_SLOTS), np.uint8), np.empty((opinions * versions, width), np.float32)
    for p in range(versions):
        describe_context(draft, p, turn[0], turn[1], codes[p])
    embed_slots(table, codes, CONTEXT_RECALL, hidden[:versions], hidden[versions:])
    return sparse_hidden_states(hidden, *blocks).reshape(opinions, versions, width)


@kernel
def _candidates(
    draft: Draft, opinions: int, versions: np.ndarray, turn: np.ndarray, pitches: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Their summed embeddings and the leaps to them, with a row for each version in each opinion."""
    rows, columns = pitches.shape
    embedded = np.empty((opinions * rows, columns, table.shape[2]), np.float32)
    leaps, codes = np.empty((opinions * rows, columns), np.int64), np.empty((columns, CANDIDATE_SLOTS), np.uint8)
    for row, p in enumerate(versions):
        anchor, last, near = draft.lines[p, turn[1]].anchor, row + (opinions - 1) * rows, np.empty(columns, np.int64)
        for column, pitch in enumerate(pitches[row]):
            leaps[row, column] = leaps[last, column] = min(max(pitch - anchor, -WIDEST_LEAP), WIDEST_LEAP)
            near[column] = anchor + leaps[row, column]
        describe_candidates(draft, p, turn[0], turn[1], near, codes)
        embed_slots(table, codes, CANDIDATE_RECALL, embedded[row], embedded[last, : columns * (opinions - 1)])
    return embedded, leaps


@kernel(cache=False, fastmath=True)
def embed_slots(table: np.ndarray, codes: np.ndarray, recall: np.ndarray, out: np.ndarray, plain: np.ndarray) -> None:
    """Sum the embeddings of each row of codes, and into `plain`, if it has rows, those that are not of recall."""
    out.fill(0)
    for recalled in (False, True):
        for slot in range(codes.shape[1]):
            if recall[slot] == recalled:
                add_slot(table, codes, slot, out)
        for row in range(0 if recalled else len(plain)):
            for unit in range(out.shape[1]):
                plain[row, unit] = out[row, unit]


@kernel
def _reorder(draft: Draft, parents: np.ndarray, since: int, stop: int) -> None:
    for p, parent in enumerate(parents):
        if parent != p:
            _copy_version(draft, parent, p, since, stop)


@leaf
def _copy_version(draft: Draft, source: int, p: int, since: int, stop: int) -> None:
    draft.pasts[p] = draft.pasts[source]
    for t in range(since, stop):
        draft.struck[p, t] = draft.struck[source, t]
        for v in range(draft.cells.shape[2]):
            draft.cells[p, t, v], draft.letters[p, t, v] = draft.cells[source, t, v], draft.letters[source, t, v]
    for v in range(draft.cells.shape[2]):
        draft.lines[p, v] = draft.lines[source, v]
        for index in range(draft.lines[p, v].count - 1, -1, -1):
            draft.notes[p, v, index] = draft.notes[source, v, index]
            if draft.notes[p, v, index].start < since:
                break

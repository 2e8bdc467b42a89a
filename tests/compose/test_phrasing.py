from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis.faults import parallels
from fugue.analysis.subjects import find_subjects
from fugue.compose.continuation import continuation_canvas, continue_piece
from fugue.compose.phrasing.fugal import FugalPlanner
from fugue.compose.phrasing.joining import join
from fugue.compose.phrasing.material import Material
from fugue.compose.search.manner import Manner
from fugue.compose.settings import Settings
from fugue.formats.library import names
from fugue.formats.typed import parse_melody
from fugue.grid import Grid
from fugue.theory.keys import signatures_apart
from tests.pieces import given_notes, new_notes

QUICK = Settings(polish=0)


@pytest.mark.parametrize(("bar", "voice"), [(12, 0), (16, 1), (21, 0), (27, 2)])
def test_an_entry_that_has_begun_is_finished_as_bach_finishes_it(bar, voice):
    piece = formats.load("fugue-c-minor")
    start = piece.bar(bar).start
    take = continue_piece(piece, QUICK, from_bar=bar, bars=3)
    ours, his = (
        [(n.start, n.pitch) for n in score.voices[voice] if start <= n.start < start + 4] for score in (take, piece)
    )
    assert ours == his


@pytest.mark.parametrize("seed", range(3))
def test_a_fugue_goes_on_with_whole_entries_in_several_voices(seed):
    piece = formats.load("fugue-g-major")
    take = continue_piece(piece, replace(QUICK, seed=seed), from_bar=45, bars=32)
    entries = find_subjects(take, [find_subjects(piece).subjects[0].notes]).entries
    new = [entry for entry in entries if entry.complete and entry.onset >= piece.bar(45).start]
    assert len(new) >= 3 and len({entry.voice for entry in new}) >= 2


@given(st.integers(0, 10_000))
def test_a_plan_keeps_to_near_keys_short_sequences_and_two_voices(seed):
    canvas, rng = continuation_canvas(formats.load("fugue-b-major"), from_bar=18), np.random.default_rng(seed)
    piece, limit = Material.of(canvas.score, canvas.grid[: 17 * 16]), 2 * len(canvas.grid)
    planner, plan = FugalPlanner(piece, canvas, Manner.of(canvas, QUICK), limit), join(piece, canvas, limit)
    while plan.stop < len(canvas.grid):
        plan = planner.extend(plan, planner.shape(plan, rng), rng)
    planned = plan.onto(canvas)
    assert np.mean([signatures_apart(entry.key, piece.home) <= 1 for entry in plan.entries]) > 0.8
    assert all(1 <= (each.stop - each.start) / each.lag <= 2 for each in plan.restatements[1:] if each.lag <= 16)
    assert planned.allowed[..., :12].any(axis=2).sum(axis=1).min() >= 2
    assert not len(parallels(planned.grid[17 * 16 :]))


def test_the_voices_that_have_not_entered_get_the_subject():
    piece = formats.load("fugue-b-major")
    take = continue_piece(piece, QUICK, from_bar=6, bars=8)
    entries = find_subjects(take, [find_subjects(piece).subjects[0].notes]).entries
    assert {entry.voice for entry in entries} == {0, 1, 2, 3}


def test_a_voice_that_is_silent_from_the_start_is_written_with_no_plan():
    tune = parse_melody("C4 D4")
    assert all(continue_piece(tune.with_voices([tune.voices[0], ()]), QUICK, bars=3).voices)


def test_a_hymn_goes_on_in_lines_that_pause_on_a_triad():
    take = continue_piece(formats.load("chorale-g-major"), QUICK, bars=12)
    grid, ends = Grid.of(take), sorted({note.end for note in new_notes(take) if note.fermata})
    assert len(ends) >= 2
    for end in ends:
        chord = grid.pitch[end // grid.step - 1]
        assert set((chord - chord.min()) % 12) - {7} in ({0, 3}, {0, 4})


@pytest.mark.parametrize("model", ["bach", "dummy"])
def test_a_cadence_with_no_room_gets_a_bar(model):
    piece = formats.load("fugue-f-major")
    take = continue_piece(piece, replace(QUICK, model=model), from_bar=30, bars=1, cadence=True)
    assert take.bars[-1].number >= 31
    assert [(note.pitch - piece.key.tonic) % 12 for note in take.voices[-1][-2:]] == [7, 0]


@settings(max_examples=20)
@given(st.sampled_from(names()), st.floats(0, 1), st.integers(1, 9), st.booleans(), st.sampled_from([0, 0.2]))
def test_any_piece_goes_on_from_any_bar(name, share, bars, cadence, polish):
    piece = formats.load(name)
    bar = piece.bars[1 + int(share * (len(piece.bars) - 2))]
    take = continue_piece(piece, Settings(seed=bars, polish=polish), from_bar=bar.number, bars=bars, cadence=cadence)
    grid = Grid.of(take)
    assert given_notes(take) == piece.before(bar.start).voices and new_notes(take)
    assert not (parallels(grid)[:, 0] * grid.step >= bar.start).any()
    assert not cadence or (grid.pitch[-1, -1] - piece.key.tonic) % 12 == 0


def test_the_top_of_polish_tries_several_plans_and_reports_its_progress(monkeypatch):
    monkeypatch.setattr("fugue.compose.search.tuning.VERSIONS", (1, 4, 4))
    shares, piece = [], formats.load("fugue-c-minor")
    take = continue_piece(
        piece, Settings(polish=2), from_bar=16, bars=8, progress=lambda share, _: shares.append(share)
    )
    assert take.bars[-1].number == 23 and len(shares) > 16 and shares == sorted(shares) and 0.7 < shares[-1] <= 1

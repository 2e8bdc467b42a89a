import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from fugue.analysis.faults import parallels
from fugue.analysis.figures import compare
from fugue.compose.canvas import MUST_HOLD, MUST_STRIKE, SILENCE, Canvas
from fugue.compose.continuation import continuation_canvas, continue_piece
from fugue.compose.sampler import chances, fill
from fugue.compose.settings import SLIDERS, Settings
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.models import cache
from tests.pieces import fugue, given_notes, new_notes, wandering

PIECE = fugue(48)


def without(score, bars, voices):
    start, stop = score.bar(bars[0]).start, score.bar(bars[1]).end
    kept = (
        [n for n in notes if v not in voices or not start <= n.start < stop] for v, notes in enumerate(score.voices)
    )
    return Canvas.of(score.with_voices(kept), start, stop, voices)


def test_a_take_is_like_the_piece_and_has_no_parallels():
    found = [compare(continue_piece(PIECE, Settings("ridge", seed))) for seed in range(3)]
    assert np.median([each.distance for each in found]) < 0.025
    assert all(each.take.parallels == 0 and each.take.crossed < 0.02 for each in found)
    assert compare(continue_piece(PIECE, Settings("ridge", mode="raw"))).distance > 0.1


def test_steered_probabilities_still_depend_on_the_model():
    canvas = continuation_canvas(PIECE, bars=1)
    step = np.flatnonzero(canvas.free.all(axis=1))[0]
    canvas.free[:step], canvas.attack[step] = False, MUST_STRIKE
    ridge, other_draws, dummy = (
        np.concatenate([voice.after for voice in chances(canvas, Settings(*each), step)])
        for each in (("ridge", 0), ("ridge", 1), ("dummy", 0))
    )
    assert abs(ridge - dummy).sum() > 5 * abs(ridge - other_draws).sum()


def test_chances_describe_the_take_that_is_written():
    canvas, settings = continuation_canvas(PIECE, bars=3), Settings("ridge", seed=4)
    step = len(canvas.grid) - 8
    found = chances(canvas, settings, step)
    assert [voice.chosen for voice in found] == Grid.of(fill(canvas, settings), end=PIECE.bar(60).end).pitch[
        step
    ].tolist()
    assert [voice.before.sum() + voice.after.sum() for voice in found] == pytest.approx([2] * 4)


def in_key(found):
    return found.charts[2].take[[2, 4, 5, 7, 9, 10, 0]].sum()


RISES_WITH = {
    "power": in_key,
    "harmony": lambda found: -found.charts[4].take[np.isin(np.arange(49) % 12, (1, 2, 6, 10, 11))].sum(),
    "length_bias": lambda found: -found.take.notes_per_bar,
    "position": lambda found: found.charts[1].take[::4].sum(),
    "pitch_class": in_key,
    "melody": lambda found: found.charts[3].take[1:3].sum(),
}


@pytest.mark.parametrize("name", RISES_WITH)
def test_each_slider_does_what_it_says_and_never_gives_silence(name):
    values = SLIDERS[name].low, 1 - (name == "length_bias"), SLIDERS[name].high
    found = [compare(continue_piece(PIECE, Settings("ridge", **{name: value}), bars=60)) for value in values]
    low, middle, high = map(RISES_WITH[name], found)
    assert low < middle < high
    assert all(each.take.rests < 0.45 and each.take.notes_per_bar > 2 and each.take.parallels == 0 for each in found)


@pytest.mark.parametrize("mode", ["steered", "raw", "likeliest"])
def test_the_canvas_binds_every_mode(mode):
    canvas = continuation_canvas(PIECE, bars=4)
    at = len(canvas.grid) - 16
    canvas.allowed[at:, 0] = np.arange(13) == 6
    canvas.allowed[at:, 1] = np.arange(13) == SILENCE
    canvas.attack[at:, 2] = MUST_STRIKE
    canvas.attack[at, 3], canvas.attack[at + 1 :, 3] = MUST_STRIKE, MUST_HOLD
    grid = Grid.of(fill(canvas, Settings("ridge", mode=mode)))[at:]
    assert (grid.pitch[:, 0] % 12 == 6).all() and not grid.pitch[:, 1].any()
    assert grid.onset[:, 2].all() and grid.notes(3)[1].tolist() == [16]


def test_filling_holes_keeps_the_given_notes_and_makes_no_parallels_with_them():
    canvas = without(PIECE, (25, 44), (0, 2))
    for seed in range(6):
        take = fill(canvas, Settings("dummy", seed))
        assert given_notes(take) == canvas.score.voices and new_notes(take)
        assert all(
            one.end <= after.start for voice in take.voices for one, after in zip(voice, voice[1:], strict=False)
        )
        assert not len(parallels(Grid.of(take)))


def test_a_model_with_nothing_to_learn_from_says_so():
    canvas = without(wandering(2), (1, 6), (1,))
    with pytest.raises(FugueError, match="every voice is given"):
        fill(canvas, Settings("ridge"))
    assert new_notes(fill(canvas, Settings("dummy")))


def test_progress_rises_through_fitting_streams_the_take_and_can_stop_it(tmp_path, monkeypatch):
    monkeypatch.setenv("FUGUE_CACHE", str(tmp_path))
    piece, reports = wandering(2, seed=9), []
    take = continue_piece(piece, Settings("ridge"), progress=lambda share, music: reports.append((share, music())))
    shares, scores = zip(*reports, strict=True)
    assert list(shares) == sorted(shares) and 0 < shares[0] < shares[-1] <= 1
    assert scores[0] == piece and new_notes(scores[-2])[:5] == new_notes(take)[:5]
    with pytest.raises(ZeroDivisionError):
        continue_piece(piece, Settings("ridge"), progress=lambda share, music: Fraction(1, 0))


def test_a_seed_gives_the_same_notes_from_the_cache_and_in_a_process_with_other_threads(tmp_path):
    take = "continue_piece(wandering(3), Settings('mlp', seed=5), bars=8)"
    first = continue_piece(wandering(3), Settings("mlp", seed=5), bars=8)
    cache.forget()
    assert continue_piece(wandering(3), Settings("mlp", seed=5), bars=8) == first
    assert continue_piece(wandering(3), Settings("mlp", seed=6), bars=8) != first
    code = f"from fugue.compose.continuation import *; from tests.pieces import *; print({take}.voices)"
    environment = os.environ | {"FUGUE_CACHE": str(tmp_path), "OPENBLAS_NUM_THREADS": "3"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, cwd=Path(__file__).parents[2])
    assert printed.decode().strip() == str(first.voices)

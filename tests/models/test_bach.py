from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax

from fugue import formats
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.lab.lessons import lesson, study
from fugue.models.bach import BachModel
from fugue.models.bach.codes import CODES
from fugue.models.bach.cues import ONSET, PITCH, Hints, cells_of
from fugue.models.bach.decoder import BachDecoder
from fugue.models.bach.draft import STRIKE, usual_registers
from fugue.models.bach.model import SHIPPED
from tests.models.format_1 import write_format_1


@pytest.fixture(scope="module")
def model():
    return BachModel.load()


@pytest.fixture(scope="module")
def opening():
    return Grid.of(formats.load("fugue-c-minor"))[:200]


@settings(max_examples=6)
@given(st.integers(1, 199), st.integers(0, 2), st.integers(0, 99))
def test_changing_later_notes_leaves_an_earlier_prediction_alone(model, opening, step, voice, seed):
    later = np.zeros(opening.pitch.shape, bool)
    later[step + 1 :], later[step, :voice] = True, True  # The bass chooses first.
    noise = np.random.default_rng(seed).integers(40, 80, later.shape).astype(np.int16)
    changed = replace(opening, pitch=np.where(later, noise, opening.pitch), onset=opening.onset | later)
    changed = replace(changed, key=changed.key._replace(sharps=4))
    (before, guess), (after, other_guess) = model.predict_grid(opening), model.predict_grid(changed)
    assert np.allclose(before[~later], after[~later], atol=1e-4)
    assert np.array_equal(guess[~later], other_guess[~later])
    assert not later.any() or not np.allclose(before[later], after[later])


def test_the_chances_of_everything_that_a_voice_could_do_add_up_to_one(model, opening):
    def chance(pitch, onset):
        grid = replace(opening[:42], pitch=opening.pitch[:42].copy(), onset=opening.onset[:42].copy())
        grid.pitch[-1, 0], grid.onset[-1, 0] = pitch, onset
        return np.exp(-model.predict_grid(grid)[0][-1, 0])

    held = opening.pitch[40, 0]
    assert held
    total = chance(held, False) + chance(0, False) + sum(chance(pitch, True) for pitch in range(1, 128))
    assert total == pytest.approx(1, abs=1e-4)


def test_the_memory_recognises_a_subject_in_another_voice(model, opening):
    answer = slice(40, 64), 0
    remembering, forgetting = (model.predict_grid(opening, memory=memory)[0][answer] for memory in (True, False))
    assert remembering.mean() < 0.6 * forgetting.mean()


def test_it_predicts_contrapunctus_xiv(model):
    grid = Grid.of(formats.load("contrapunctus-14"))
    nll, guess = model.predict_grid(grid)
    assert nll.mean() <= 0.3 and (guess == grid.pitch).mean() >= 0.9


@pytest.mark.parametrize("name", ["fugue-b-flat-minor", "fugue-g-major", "chorale-a-major"])
def test_every_feature_fits_its_table(name):
    piece = study(formats.load(name))
    for seed in range(4):
        examples, _ = lesson(piece, np.random.default_rng(seed))
        assert 0 < examples.contexts.max() < CODES and 0 < examples.candidates.max() < CODES


def test_weights_of_format_1_predict_as_they_did_in_the_first_release(opening, tmp_path):
    write_format_1(tmp_path / "old.npz")
    nll, _ = BachModel.load(tmp_path / "old.npz").predict_grid(opening)
    assert nll.reshape(5, -1).mean(axis=1) == pytest.approx([1.91474, 2.70169, 3.03868, 3.68606, 3.55348], abs=1e-3)


def test_the_decoder_agrees_with_training_however_its_versions_are_reordered(model, opening):
    cells, decoder = cells_of(opening), BachDecoder(model, usual_registers(3))
    decoder.start(opening, np.zeros(cells.shape, bool), Hints(), cells[:96], 2)
    versions, expected = np.stack([np.where(cells, cells + 1, 0), cells]), model.predict_grid(opening)[0]
    versions[0, :96] = cells[:96]
    decoder.advance(versions, 128, 2)
    decoder.reorder(np.array([1, 1]), 96)
    errors = []
    for step, voice in sorted(np.argwhere(opening.onset[130:160]) + (130, 0), key=lambda cell: (cell[0], -cell[1])):
        decoder.advance(np.stack([cells, cells]), step, voice)
        actions, anchor = decoder.score_actions()[0, 0], decoder.draft.lines[0, voice]["anchor"]
        pitches = decoder.score_pitches(np.array([0]), anchor + np.arange(-24, 25)[None])[0, 0]
        actions[1] -= 99 * (cells[step - 1, voice] & PITCH == 0)
        found = log_softmax(actions)[STRIKE] + log_softmax(pitches)[cells[step, voice] - ONSET - anchor + 24]
        errors.append(abs(found + expected[step, voice]))
    assert np.median(errors) < 0.002 and np.mean(errors) < 0.03  # The memory is refreshed only at the turns asked.


def test_the_shipped_weights_are_small():
    assert SHIPPED.stat().st_size <= 25_000_000


@pytest.mark.parametrize("damage", [lambda data: data[:100_000], lambda data: data[:5000] + bytes(99) + data[5099:]])
def test_damaged_weights_are_named(tmp_path, damage):
    (tmp_path / "weights.npz").write_bytes(damage(SHIPPED.read_bytes()))
    with pytest.raises(FugueError, match="weights.npz is damaged"):
        BachModel.load(tmp_path / "weights.npz")


def test_missing_weights_are_named(tmp_path):
    with pytest.raises(FugueError, match="missing"):
        BachModel.load(tmp_path / "weights.npz")

from fractions import Fraction as F

import numpy as np
import pytest

from fugue.analysis.bass import Events
from fugue.errors import FugueError
from fugue.models import bach_prop
from fugue.models.bach_prop import NETWORKS, BachProp, Design, pretrained
from fugue.score import Key, Note, Score


def events(soprano, bass):
    voices = [[Note(F(i), F(1), pitch) for i, pitch in enumerate(line)] for line in (soprano, bass)]
    return Events.of_setting(Score((), Key.parse("D major")).with_voices(voices))


TUNE = events([74, 74, 73, 71, 69, 74], [50, 47, 42, 43, 45, 38])


def test_the_inputs_are_those_of_the_papers_first_table():
    lines = [(np.flatnonzero(row[:36]) + 1).tolist() for row in Design().inputs(TUNE)]
    assert lines[:5] == [[13, 25], [1, 13, 36], [1, 24, 34], [12, 22, 32], [10, 20, 25]]


def test_the_21_chord_units_stay_joined_to_their_triads_only():
    chords = BachProp(Design("prop-prewired")).fit([TUNE], 200).chords_[:, :36]
    assert chords.shape == (21, 36) and np.count_nonzero(chords) == 63
    assert [(np.flatnonzero(chords[unit]) + 1).tolist() for unit in (0, 1, 7)] == [[1, 5, 8], [3, 6, 10], [13, 17, 20]]


@pytest.mark.parametrize(
    "design, units",
    [
        (Design("prop-recurrent"), 36 + 12),
        (Design("prop-prewired"), 36 + 21),
        (Design("prop-both"), 36 + 21 + 12),
        (Design("prop-recurrent", context=True, lengths=True), 84 + 5 + 24),
    ],
)
def test_each_design_has_its_units_and_learns_a_tune(design, units):
    network = BachProp(design).fit([TUNE], 600)
    assert network.outputs_.shape == (12, units + 1)
    assert network.predict(TUNE).tolist() == TUNE.bass.tolist()


@pytest.mark.parametrize("name", NETWORKS)
def test_only_a_recurrent_network_hears_beyond_its_window(name):
    other = events([66, 74, 73, 71, 69, 74], [50] * 6)
    ours, theirs = (pretrained(Design(name)).activations(tune)[2] for tune in (TUNE, other))
    assert np.array_equal(ours, theirs) == (name == "prop-prewired")


def test_the_random_choice_follows_the_activations():
    network, random = pretrained(Design()), np.random.default_rng(0)
    shares = np.bincount([network.predict(TUNE, random)[1] for _ in range(1500)], minlength=12) / 1500
    activations = network.activations(TUNE)[1]
    assert shares == pytest.approx(activations / activations.sum(), abs=0.04)


def test_damaged_weights_are_named(tmp_path, monkeypatch):
    (tmp_path / "weights.npz").write_bytes(bach_prop.WEIGHTS.read_bytes()[:999])
    monkeypatch.setattr(bach_prop, "WEIGHTS", tmp_path / "weights.npz")
    with pytest.raises(FugueError, match="missing or damaged"):
        pretrained.__wrapped__(Design())

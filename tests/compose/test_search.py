from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis.faults import parallels, unresolved_dissonances
from fugue.analysis.viewpoints import HARMONIC, MELODIC, shares
from fugue.compose.canvas import Canvas
from fugue.compose.continuation import continue_piece
from fugue.compose.sampler import fill
from fugue.compose.search.manner import pace_of
from fugue.compose.settings import SLIDERS, Settings
from fugue.grid import Grid
from fugue.models.bach.critic.weights import load_critic
from fugue.score import Metre, Note, Score
from tests.pieces import given_notes, new_notes

QUICK = Settings(polish=0)
BREAK = 238 * 16


@pytest.fixture(scope="module")
def piece():
    return formats.load("contrapunctus-14")


def take(piece, **sliders):
    return Grid.of(continue_piece(piece, replace(QUICK, **sliders)))[BREAK:]


@pytest.mark.parametrize("polish", [0, 1])
def test_a_take_is_sound_counterpoint(piece, polish):
    grid = Grid.of(continue_piece(piece, Settings(seed=3, polish=polish)))
    assert len(grid) == BREAK + 30 * 16
    assert not (parallels(grid)[:, 0] >= BREAK).any()
    assert (unresolved_dissonances(grid)[:, 0] >= BREAK).sum() <= 16  # Bach has up to 16 in 100 beats.
    assert 9 <= grid.onset[BREAK:].sum() / 30 <= 18 and 0 < (grid.pitch[BREAK:] == 0).mean() <= 0.3
    assert max(grid[BREAK:].notes(voice)[1].max() for voice in range(4)) <= 3 * 16


@pytest.mark.parametrize("bias", [-0.02, 0.02])
def test_the_pace_holds_against_a_critic_that_wants_more_notes_or_fewer(piece, bias, monkeypatch):
    monkeypatch.setattr("fugue.compose.search.particles.load_critic", lambda name: load_critic(name) + bias)
    grid = Grid.of(continue_piece(piece, Settings(polish=0.7), bars=16, from_bar=60))
    assert pace_of(grid[59 * 16 :]) == pytest.approx(pace_of(grid[43 * 16 : 59 * 16]), rel=0.25)


def test_a_seed_gives_its_own_notes_every_time(piece):
    first, other, again = (continue_piece(piece, Settings(seed=seed, polish=0.5), bars=6) for seed in (1, 2, 1))
    assert first == again != other


MEASURES = {
    "length_bias": lambda grid: -grid.onset.sum(),
    "harmony": lambda grid: -shares(HARMONIC.count(grid))[np.isin(np.arange(49) % 12, (1, 2, 6, 10, 11))].sum(),
    "position": lambda grid: grid.onset[::4].sum() / grid.onset.sum(),
    "pitch_class": lambda grid: np.isin(grid.pitch[grid.onset] % 12, (2, 4, 5, 7, 9)).mean(),
    "melody": lambda grid: shares(MELODIC.count(grid))[1:3].sum(),
}


@pytest.mark.parametrize("name", MEASURES)
def test_each_slider_does_what_it_says_and_never_gives_silence(piece, name):
    low, high = SLIDERS[name].low, SLIDERS[name].high
    takes = [[take(piece, seed=seed, **{name: value}) for seed in (0, 1)] for value in (low, (low + high) / 2, high)]
    found = [np.mean([MEASURES[name](grid) for grid in pair]) for pair in takes]
    assert found[0] < found[1] < found[2]
    assert all((grid.pitch > 0).mean() > 0.6 for pair in takes for grid in pair)


def test_power_narrows_the_choice_of_notes(piece):
    variety = [(MELODIC.count(take(piece, power=power))[3:]).sum() for power in (0.25, 4)]
    assert variety[0] > 1.3 * variety[1]


@pytest.mark.parametrize("model", ["bach", "dummy"])
@pytest.mark.parametrize("name", ["fugue-c-minor", "fugue-f-major", "chorale-a-major"])
def test_a_cadence_closes_in_the_key(name, model):
    piece = formats.load(name)
    grid = Grid.of(continue_piece(piece, replace(QUICK, model=model), bars=6, cadence=True))
    arrival = np.flatnonzero(grid.onset.any(axis=1))[-1]
    before, last = ((grid.pitch[step] - piece.key.tonic) % 12 for step in (arrival - 1, arrival))
    assert grid.position[arrival] == 0 and grid.pitch[-1].all()
    assert (before[-1], last[-1]) == (7, 0) and set(last) <= {0, 4, 7} and last[before == 11].tolist() == [0]


@settings(max_examples=12)
@given(st.integers(0, 10_000))
def test_given_notes_never_change_whatever_the_mask(seed):
    rng, piece = np.random.default_rng(seed), formats.load("fugue-c-minor")
    share, start = rng.random(), Fraction(int(rng.integers(100)))
    holed = piece.with_voices([note for note in voice if rng.random() < share] for voice in piece.voices)
    filled = fill(Canvas.of(holed, start, start + 12), Settings(seed=seed, polish=0.3))
    assert given_notes(filled) == holed.voices
    assert all(start <= note.start and note.end <= start + 12 for note in new_notes(filled))
    assert all(
        a.end <= b.start for voice in filled.voices for a, b in zip(voice, voice[1:], strict=False) if a.new or b.new
    )


@settings(max_examples=15)
@given(st.integers(1, 6), st.sampled_from([(2, 2), (3, 4), (5, 8), (9, 16), (12, 8), (1, 4)]), st.integers(1, 127))
def test_it_goes_on_from_a_single_chord_in_any_metre_and_register(voices, metre, top):
    bar = Metre(*metre).bar
    chord = Score(tuple((Note(Fraction(0), bar, max(top - 7 * v, 1)),) for v in range(voices)), metres=(Metre(*metre),))
    written = new_notes(continue_piece(chord, QUICK, bars=4))
    assert written and all(0 < note.pitch < 128 and bar <= note.start < note.end <= 5 * bar for note in written)


@pytest.mark.parametrize(
    ("path", "voices", "denominator"),
    [("well-tempered-clavier/wtc2f10", 3, 3), ("other-works/invention14", 2, 8), ("other-works/ricercar6", 6, 1)],
)
def test_it_keeps_triplets_32nds_and_six_voices(shared, path, voices, denominator):
    piece = formats.load(shared / "corpus" / f"{path}.krn")
    longer, *others = (continue_piece(piece, replace(QUICK, seed=seed), bars=24) for seed in range(3))
    assert max(sum(any(note.new for note in voice) for voice in take.voices) for take in (longer, *others)) == voices
    assert np.mean([note.length.denominator == denominator for note in new_notes(longer)]) > 0.1


def test_progress_shows_the_music_so_far_and_can_stop_it(piece):
    seen = []

    def progress(share, music):
        seen.append(music().end)
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        continue_piece(piece, QUICK, bars=8, progress=progress)
    assert seen == sorted(seen) and piece.end < seen[-1] < piece.end + 28

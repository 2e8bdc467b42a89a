import csv

from fugue.grid import Grid
from fugue.lab import paper, single_voice
from fugue.lab.tables import as_csv
from fugue.models.esn import Esn
from tests.pieces import fugue, pitches


def test_a_reservoir_forgets_its_start_unless_its_radius_is_too_large():
    pitch = pitches(30)
    calm, wild = (paper.two_starts(Esn(units=200, radius=radius).fit(pitch), pitch) for radius in (1.0, 2.0))
    assert 50 < paper.washout(calm) < 300 and paper.washout(wild) is None


def test_one_voice_as_notes_predicts_pitch_and_length_and_fills_its_bars():
    grid, model = Grid.of(fugue()), single_voice.NoteModel()
    found = single_voice.accuracies(model, single_voice.notes_of(grid, 1), "chronological")
    assert found["pitch_accuracy"] > 0.15 > found["pitch_repeat_accuracy"] and found["length_accuracy"] > 0.4
    melody = single_voice.melody(model, fugue(), grid, 1, bars=8, seed=0)
    assert 28 <= melody.end <= 32 and len({note.length for note in melody.notes}) > 2


def test_a_table_carries_its_settings_and_a_title_stays_text():
    data = as_csv([{"accuracy": 0.5}, {"accuracy": -1, "seed": 3}], {"piece": "=1+1", "seed": 0})
    assert list(csv.reader(data.decode("utf-8-sig").splitlines())) == [
        ["accuracy", "piece", "seed"],
        ["0.5", "'=1+1", "0"],
        ["-1", "'=1+1", "3"],
    ]

from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis import faults
from fugue.analysis.subjects import find_subjects
from fugue.compose.fugue.plan import COUNTERSUBJECT, PEDALBOARD, Ending
from fugue.compose.fugue.planning import blank_page, broken_off, plan_completion, plan_fugue
from fugue.compose.fugue.sketch import GIVEN, SILENT, Sketch
from fugue.compose.fugue.writing import complete_fugue, compose_fugue, write
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.formats.typed import parse_melody
from fugue.grid import Grid

QUICK = Settings(polish=0)


def last_chord(score):
    return [(voice[-1].pitch - score.key.tonic) % 12 for voice in score.voices]


def test_contrapunctus_14_is_completed(plan, unfinished, judge, tmp_path):
    shares = []
    score = write(plan, unfinished, progress=lambda share, music: shares.append(share))
    assert [[note for note in voice if not note.new] for voice in score.voices] == list(map(list, unfinished.voices))
    assert len(shares) > 3 and shares == sorted(shares)
    assert 4 in last_chord(score) and score.tempos[-1].quarters_per_minute < 0.7 * score.tempos[0].quarters_per_minute
    formats.save(score, tmp_path / "take.mid")
    grid = judge.read(str(tmp_path / "take.mid"))
    new = grid.cut(238 * 16)
    assert judge.combines_all_four(judge.entries(new)) and judge.closes_on(new, 2)
    assert judge.parallels(grid, 238 * 16) == 0


def test_the_ending_follows_its_options(unfinished):
    ending = Ending(major_third=False, ritardando=False, pedal_point=False, organ_pedals=True)
    score = write(plan_completion(unfinished, ending=ending), unfinished, QUICK)
    bass = [note for note in score.voices[-1] if note.new]
    assert 3 in last_chord(score) and score.tempos == unfinished.tempos
    assert all(PEDALBOARD[0] <= note.pitch <= PEDALBOARD[1] and note.length < 12 for note in bass)


def test_voices_rest_before_entries_and_episodes_have_sequences(plan, unfinished):
    sketch = Sketch(plan, unfinished, 0)
    entries = [entry for entry in plan.entries if entry.subject != COUNTERSUBJECT]
    assert sum(sketch.cells[sketch.at(entry.onset) - 1, entry.voice] == SILENT for entry in entries) > len(entries) / 2
    middles = [sketch.cells[sketch.at((start + end) / 2), :-1] for start, end in plan.episodes if end - start > 12]
    assert sum(GIVEN in cells for cells in middles) >= 2


@pytest.mark.parametrize("name", ["fugue-d-minor", "fugue-f-major", "contrapunctus-1"])
def test_half_a_fugue_is_completed_from_its_subject(name):
    whole = formats.load(name)
    half = broken_off(whole, len(whole.bars) // 2)
    score = complete_fugue(half)
    entries = [entry for entry in find_subjects(score).entries if entry.onset > half.end]
    assert {entry.voice for entry in entries} == set(range(len(whole.voices)))
    assert (faults.parallels(grid := Grid.of(score))[:, 0] * grid.step < half.end).all()
    assert last_chord(score)[-1] == 0


def test_a_new_fugue_has_answer_countersubject_and_related_keys():
    subject = parse_melody("D minor D4:2 A4:2 F4:2 D4:2 C#4:2 D4 E4 F4:2")
    plan = plan_fugue(subject, 3)
    score = write(plan, blank_page(subject, 3))
    assert len(score.bars) >= 24 and not len(faults.parallels(Grid.of(score)))
    assert [entry.form for entry in find_subjects(score, subject.voices).entries[:3]] == ["real", "tonal", "real"]
    assert sum(entry.subject == COUNTERSUBJECT for entry in plan.entries) >= 2
    assert len({entry.key for entry in plan.entries if entry.form == "upright"}) >= 3
    assert score == compose_fugue(subject, voices=3)


names = st.sampled_from(["C4", "D4", "E4", "F4", "G4", "A4", "B3", "r"])
words = st.builds("{}:{}".format, names, st.sampled_from([Fraction(1, 2), 1, 1, 2]))


@settings(max_examples=6)
@given(st.lists(words, min_size=4, max_size=10), st.sampled_from(["4/4", "3/4", "6/8"]), st.integers(2, 4))
def test_any_subject_makes_a_fugue_that_closes(words, metre, voices):
    subject = parse_melody(f"C major {metre} C4 D4 E4 {' '.join(words)} E4")
    score = compose_fugue(subject, QUICK, voices=voices)
    assert last_chord(score)[-1] == 0 and set(last_chord(score)) <= {0, 4, 7}
    assert all(a.end <= b.start for voice in score.voices for a, b in zip(voice, voice[1:], strict=False))


def test_a_plan_that_cannot_work_is_not_written(plan, unfinished):
    with pytest.raises(FugueError, match="runs into the final cadence"):
        write(replace(plan, bars=40), unfinished)

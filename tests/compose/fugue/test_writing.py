from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis import faults
from fugue.analysis.subjects import find_subjects
from fugue.compose.fugue.audition import audition, graft
from fugue.compose.fugue.plan import COUNTERSUBJECT, PEDALBOARD, Ending, Plan
from fugue.compose.fugue.planning import blank_page, broken_off, plan_completion, plan_fugue
from fugue.compose.fugue.rehearsal import rehearsed
from fugue.compose.fugue.writing import complete_fugue, compose_fugue, take, write
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.formats.typed import parse_melody
from fugue.grid import Grid
from fugue.score import Key

QUICK = Settings(polish=0)


def last_chord(score):
    return [(voice[-1].pitch - score.key.tonic) % 12 for voice in score.voices]


def test_contrapunctus_14_is_completed(plan, unfinished, judge, tmp_path):
    told = []
    settled, score, _ = take(plan, unfinished, Settings(polish=0.3), lambda *news: told.append(news))
    shares, first = [share for share, _ in told], told[0][1]()
    assert unfinished.end < first.end < plan.entries[0].onset
    assert {(n.start, n.pitch) for n in first.notes} < {(n.start, n.pitch) for n in score.notes}
    assert {n[:3] for entry in settled.entries for n in settled.notes(entry)} < {n[:3] for n in score.notes}
    assert [[note for note in voice if not note.new] for voice in score.voices] == list(map(list, unfinished.voices))
    assert len(shares) > 3 and shares == sorted(shares)
    assert 4 in last_chord(score) and score.tempos[-1].quarters_per_minute < 0.7 * score.tempos[0].quarters_per_minute
    formats.save(score, tmp_path / "take.mid")
    grid = judge.read(str(tmp_path / "take.mid"))
    new = grid.cut(238 * 16)
    assert judge.combines_all_four(judge.entries(new)) and judge.closes_on(new, 2)
    assert judge.parallels(grid, 238 * 16) == 0


def test_a_rehearsal_drops_a_placing_that_sounds_badly(plan, unfinished):
    good, *_ = plan.rivals[-1]
    sour = tuple(each._replace(key=Key(1, True)) if each.subject == "II" else each for each in good)
    others = [each for each in plan.entries if each not in good and each.subject != COUNTERSUBJECT]
    sketch = replace(plan.with_entries([*others, *sour]), rivals=((sour, good),))
    settled = rehearsed(sketch, unfinished, Settings(polish=0.6))
    assert set(settled.entries) == {*others, *good} and not settled.rivals


def test_a_saved_plan_gives_the_notes_of_the_take_that_settled_it(unfinished):
    first = take(plan_completion(unfinished, 1, bars=47), unfinished, QUICK)
    assert write(Plan.from_json(first.plan.to_json()), unfinished, QUICK) == first.score


def test_the_ending_follows_its_options(unfinished):
    ending = Ending(major_third=False, ritardando=False, pedal_point=False, organ_pedals=True)
    score = write(plan_completion(unfinished, ending=ending), unfinished, QUICK)
    bass = [note for note in score.voices[-1] if note.new]
    assert 3 in last_chord(score) and score.tempos == unfinished.tempos
    assert all(PEDALBOARD[0] <= note.pitch <= PEDALBOARD[1] and 0.5 <= note.length < 12 for note in bass)
    assert sum(note.length for note in bass) < 0.9 * (score.end - unfinished.end)


def test_a_pedal_point_is_held_on_request(unfinished):
    plan = plan_completion(unfinished, ending=Ending(pedal_point=True))
    pedal, last = write(plan, unfinished, QUICK).voices[-1][-2:]
    assert (pedal.pitch % 12, pedal.length, last.pitch % 12) == (9, 8, 2)


@pytest.mark.parametrize(
    "text",
    [
        "4/4 E minor E4 B4 C5 D#4 | E4:1/2 F#4:1/2 G4 F#4 B3 | E4:4~ | E4:2",
        "4/4 C major C4 D4 D#4 E4 G4 G#4 A4 F4 E4:2",
    ],
)
def test_the_first_entry_is_the_users_own(text):
    subject = parse_melody(text)
    score = compose_fugue(subject, QUICK, bars=40)
    assert [note for note in score.notes if not note.new] == list(subject.notes)


def test_a_countersubject_and_a_second_subject_may_be_given():
    subject = parse_melody("D minor D4:2 A4:2 F4:2 D4:2 C#4:2 D4 E4 F4:2")
    counter = parse_melody("r:2 C5:1/2 D5:1/2 C5 | A4 D5:2 F5 | E5:1/2 F5:1/2 G5 F5 C#5 | D5")
    second = parse_melody("r F4:1/2 G4:1/2 F4:1/2 E4:1/2 D4:1/2 C#4:1/2 | D4:1/2 A3:1/2 D4:1/2 E4:1/2 F4")
    plan = plan_fugue(subject, 3, counter=counter, second=second)
    assert [note[:3] for note in plan.theme(COUNTERSUBJECT).notes] == [note[:3] for note in counter.notes]
    assert sum(entry.subject == COUNTERSUBJECT for entry in plan.entries) >= 2
    assert {"Second subject", "The subjects together"} < {section.name for section in plan.sections}
    assert not len(faults.parallels(Grid.of(write(plan, blank_page(subject, 3), QUICK))))
    with pytest.raises(FugueError, match="countersubject makes parallels"):
        plan_fugue(subject, counter=parse_melody("D5:2 A5:2 F5:2 D5:2"))


def test_an_audition_ranks_takes_and_lends_their_sections():
    subject = parse_melody("C major C4 D4 E4 F4:2 E4 A4 D4 G4:2 F4:2 E4")
    page = blank_page(subject, 3)
    best, other = audition(lambda seed: plan_fugue(subject, 3, seed, bars=44), page, 2, QUICK)
    assert best.take.merit > other.take.merit and str(best).startswith(f"Seed {best.seed}: 44 bars")

    def section(take, name):
        start = next(each.start for each in take.plan.sections if each.name == name)
        return {(n.start - start, n.pitch) for n in take.score.notes if start < n.start < start + 8}

    joined = graft(best.take, other.take, "middle entries", page, QUICK)
    first, middle, last = (each.name for each in best.take.plan.sections[:3])
    assert section(joined, middle) == section(other.take, middle) != section(best.take, middle)
    assert [section(joined, name) for name in (first, last)] == [section(best.take, name) for name in (first, last)]
    assert not len(faults.parallels(Grid.of(joined.score)))
    with pytest.raises(FugueError, match="that both takes have"):
        graft(best.take, other.take, "Finale", page, QUICK)


@pytest.mark.parametrize("name", ["fugue-d-minor", "fugue-f-major", "contrapunctus-1"])
def test_half_a_fugue_is_completed_from_its_subject(name):
    whole = formats.load(name)
    half = broken_off(whole, len(whole.bars) // 2)
    score = complete_fugue(half, QUICK)
    entries = [entry for entry in find_subjects(score).entries if entry.onset > half.end]
    assert {entry.voice for entry in entries} == set(range(len(whole.voices)))
    assert (faults.parallels(grid := Grid.of(score))[:, 0] * grid.step < half.end).all()
    assert last_chord(score)[-1] == 0


def test_a_new_fugue_has_answer_countersubject_and_related_keys():
    subject = parse_melody("D minor D4:2 A4:2 F4:2 D4:2 C#4:2 D4 E4 F4:2")
    plan = plan_fugue(subject, 3)
    score = write(plan, blank_page(subject, 3), QUICK)
    assert len(score.bars) >= 24 and not len(faults.parallels(Grid.of(score)))
    assert [entry.form for entry in find_subjects(score, subject.voices).entries[:3]] == ["real", "tonal", "real"]
    assert sum(entry.subject == COUNTERSUBJECT for entry in plan.entries) >= 2
    assert len({entry.key for entry in plan.entries if entry.form == "upright"}) >= 3
    assert score == compose_fugue(subject, QUICK, voices=3)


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

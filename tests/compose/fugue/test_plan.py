import json
from dataclasses import replace
from pathlib import Path

import pytest

from fugue import formats
from fugue.analysis.subjects import find_subjects
from fugue.compose.fugue import editing
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.contrapunctus import NUMBERS
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME, Cadence, Plan, PlannedEntry
from fugue.compose.fugue.planning import blank_page, broken_off, plan_completion, plan_fugue
from fugue.compose.fugue.writing import write
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.formats.typed import parse_melody
from fugue.score import Score


def test_the_default_plan_follows_the_scholars(plan, unfinished):
    closing, exposition, *middle, last = (section.name for section in plan.sections[:5])
    inverted, major = sorted(middle, key=lambda name: "major" in name)
    assert (exposition, major, last) == ("The main theme", "In a major key", "All four subjects")
    assert [entry.voice for entry in plan.entries if entry.subject == THEME][:4] == [0, 3, 2, 1]
    upside_down = {entry.subject for entry in plan.entries if entry.form == "inverted"}
    assert inverted == f"{NUMBERS[len(upside_down)]} subjects inverted"
    assert any(not entry.key.minor for entry in plan.entries)
    assert not problems(plan, unfinished)


def test_new_fugues_differ_and_come_home():
    subject = parse_melody("4/4 G minor r:1/2 D4:1/2 Eb4:1/2 G3:1/2 F#3 G3 | r:1/2 A3:1/4 Bb3:1/4 C4:1/2 A3:1/2 Bb3")
    plans = [plan_fugue(subject, 3, seed) for seed in range(4)]
    assert len({plan.entries for plan in plans}) == 4
    for plan in plans:
        assert not problems(plan, blank_page(subject, 3))
        last = [entry for entry in plan.entries if entry.subject == "I"][-1]
        assert (last.key, last.form) == (plan.key, "upright") and last.onset >= 0.75 * plan.end


def test_a_subject_marked_in_the_relative_key_goes_home():
    whole = formats.load("fugue-c-minor")
    entry = next(each for each in find_subjects(whole).entries if whole.bar_at(each.onset).number == 11)
    marked = whole.voices[entry.voice][entry.notes.start : entry.notes.stop]
    plan = plan_completion(broken_off(whole, 20), subjects=[marked])
    assert [note.pitch % 12 for note in plan.themes[0].notes[:5]] == [0, 11, 0, 7, 8]
    assert plan.entries[-1].key == whole.key


def test_more_bars_bring_an_edited_plan_more_entries(plan, unfinished):
    longer = editing.resized(plan, unfinished, plan.bars + 30)
    assert longer.bars == plan.bars + 30 and len(longer.entries) > len(plan.entries)
    assert (
        longer.entries[:10] == plan.entries[:10]
        and longer.end - longer.entries[-1].onset == plan.end - plan.entries[-1].onset
    )
    assert not problems(longer, unfinished)


def test_a_plan_of_format_1_opens_and_is_written():
    saved = json.loads((Path(__file__).parents[2] / "project" / "version-1-all-pages.json").read_text())
    text = next(value for value in _values(saved) if isinstance(value, str) and value.startswith('{"version": 1'))
    plan = Plan.from_json(text)
    assert (len(plan.entries), plan.ending.pedal_point) == (9, True)
    assert [each.kind for each in plan.cadences] == ["perfect"] * 2 and Plan.from_json(plan.to_json()) == plan
    assert len(write(plan, Score(((), ())), Settings(polish=0)).bars) == 24


def _values(data):
    return [each for value in data.values() for each in (_values(value) if isinstance(value, dict) else [value])]


@pytest.mark.parametrize("bars", [36, 47, 110])
def test_a_plan_has_the_length_asked_for(unfinished, plan, bars):
    other = plan_completion(unfinished, 1, bars=bars)
    assert other.bars == bars and other.entries != plan.entries
    assert not problems(other, unfinished)


def test_too_few_bars_are_explained(unfinished):
    with pytest.raises(FugueError, match=r"need at least \d\d"):
        plan_completion(unfinished, bars=12)


def test_a_plan_survives_saving(plan):
    assert Plan.from_json(plan.to_json()) == plan


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 99},
        {"step": "0"},
        {"start": "1e999999"},
        {"bars": 10**9},
        {"themes": []},
        {"entries": [3]},
        {"own_pedal": "third"},
        {"metre": [4, 0]},
    ],
)
def test_a_damaged_plan_is_refused(plan, damage):
    with pytest.raises(FugueError):
        Plan.from_json(json.dumps(json.loads(plan.to_json()) | damage))


def test_plans_that_cannot_work_are_explained(plan, unfinished):
    def first_problem(*entries, **changes):
        return problems(replace(plan, entries=entries, **{"cadences": ()} | changes), unfinished)[0]

    entry = PlannedEntry("II", 0, plan.start + 9, plan.key)
    assert "parallel octaves, in bar 241" in (fault := first_problem(entry, entry._replace(voice=3)))
    assert "It would fit from bar" in fault
    assert "overlaps" in first_problem(entry, entry._replace(subject="I"))
    assert "before the piece has broken off" in first_problem(entry._replace(onset=plan.start))
    assert "to the number of bars" in first_problem(entry, bars=7)
    assert "range" in first_problem(entry._replace(octave=2))
    assert "across the cadence" in first_problem(entry, cadences=(Cadence(plan.start + 16, plan.key),))
    assert "another piece" in problems(plan, formats.load("fugue-g-major"))[0]


def test_an_entry_is_removed_with_its_countersubject_and_can_be_added_again(plan, unfinished):
    def count(plan, subject):
        return sum(entry.subject == subject for entry in plan.entries)

    shorter = editing.without(plan, next(entry for entry in plan.entries if entry.subject == THEME))
    assert (count(shorter, THEME), count(shorter, COUNTERSUBJECT)) == (
        count(plan, THEME) - 1,
        count(plan, COUNTERSUBJECT) - 1,
    )
    added = editing.room_for(shorter, unfinished, THEME)
    assert not problems(shorter.with_entries([*shorter.entries, added]), unfinished)

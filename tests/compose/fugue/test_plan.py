import json
from dataclasses import replace

import pytest

from fugue import formats
from fugue.compose.fugue import editing
from fugue.compose.fugue.checks import problems
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME, Cadence, Plan, PlannedEntry
from fugue.compose.fugue.planning import plan_completion
from fugue.errors import FugueError


def test_the_default_plan_follows_the_scholars(plan, unfinished):
    assert [section.name for section in plan.sections][1:] == ["The main theme", "All four subjects"]
    assert [entry.voice for entry in plan.entries if entry.subject == THEME][:4] == [0, 3, 2, 1]
    assert {entry.subject for entry in plan.entries if entry.form == "inverted"} == {"I", "II", "III", THEME}
    assert len(plan.cadences) == 2 and plan.pedal and plan.episodes
    assert not problems(plan, unfinished)


@pytest.mark.parametrize("bars", [36, 47, 90])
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
    assert "add 3 to the number of bars" in first_problem(entry, bars=7)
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

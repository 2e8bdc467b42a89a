from dataclasses import replace
from random import Random

import pytest

from fugue.analysis.faults import find_faults
from fugue.compose.mend import changed_notes, mend, mend_errors
from tests.analysis.planting import CLEAN, abc, planted, plantings

NO_THIRD = abc("c c B2|c4; G A G2|G4; E F D2|C4; C, F, G,2|C,4")


def told(score, mended):
    return [change.told(mended) for change in changed_notes(score, mended)]


def test_the_least_change_is_offered():
    (fault,) = find_faults(NO_THIRD)
    assert told(NO_THIRD, mend(NO_THIRD, fault, "chorale")) == ["Bar 2, tenor: C4 becomes E4"]


def test_locked_notes_and_voices_stay():
    (fault,) = find_faults(NO_THIRD)
    assert {change.voice for change in changed_notes(NO_THIRD, mend(NO_THIRD, fault, "chorale", [0, 2, 3]))} == {1}
    locked = replace(NO_THIRD, voices=tuple(tuple(n._replace(locked=True) for n in v) for v in NO_THIRD.voices))
    assert mend(locked, fault, "chorale") is None


def test_a_row_of_ninths_is_mended_over_the_same_cantus():
    score = abc("c4|d4|e4|f4|e4|d4|c4; C4|C4|D4|E4|F4|D4|C4")
    mended = mend_errors(score, "strict")
    assert mended.voices[1] == score.voices[1]
    assert [fault for fault in find_faults(mended, rules="strict") if fault.severity == "error"] == []


@pytest.mark.parametrize("rules", CLEAN)
def test_planted_parallels_are_cured_with_no_new_error_and_the_same_rhythm(rules):
    for case in Random(0).sample(plantings(CLEAN[rules][-1], rules)["parallel fifths"], 3):
        score = planted(*case[:3])
        faults = find_faults(score, rules=rules)
        fault = next(fault for fault in faults if fault.kind == "parallel fifths")
        mended = mend(score, fault, rules)
        errors = {(f.kind, f.onset) for f in find_faults(mended, rules=rules) if f.severity == "error"}
        assert errors <= {(f.kind, f.onset) for f in faults} - {(fault.kind, fault.onset)}
        assert [note[:2] for note in mended.notes] == [note[:2] for note in score.notes]

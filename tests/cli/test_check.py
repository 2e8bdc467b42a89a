import json

import pytest

from fugue.cli import main

FIFTHS = "X:1\nM:4/4\nL:1\nK:C\nV:1\nG|A|G|B|c|]\nV:2\nC|D|E|D|C|]\n"


@pytest.fixture
def exercise(tmp_path):
    (path := tmp_path / "exercise.abc").write_text(FIFTHS)
    return str(path)


def test_the_list_names_the_rules_and_each_faults_place_notes_and_severity(exercise, capsys):
    assert main(["check", exercise]) == 0
    rules, fault, total = capsys.readouterr().out.splitlines()
    assert rules == "Rules: strict (species counterpoint), chosen to suit the piece."
    assert fault.startswith("Bar 2, beat 1, upper voice and lower voice: parallel fifths (G4–A4, C4–D4). Error: Two")
    assert total == "Faults found: 1 (errors: 1, warnings: 0)"


def test_json_has_a_row_for_each_mark(exercise, capsys):
    assert main(["check", exercise, "--json", "--rules", "free"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    place = {"bar": 2, "beat": 1, "voices": [1, 2], "notes": ["G4", "A4", "C4", "D4"]}
    assert row.items() >= (place | {"kind": "parallel fifths", "severity": "error", "rules": "free"}).items()


# The rules, marks that there must be as (part of the kind, bar, voices or None), and what there must not be.
CASES = {
    "clean-first-species": ("strict", [], lambda row: row["severity"] == "error"),
    "clean-second-species": ("strict", [], lambda row: row["severity"] == "error"),
    "cambiata-and-fifths": ("strict", [("parallel fifths", 3, None)], lambda row: row["bar"] == 1),
    "ninths": ("strict", [("dissonance", bar, None) for bar in range(2, 7)], None),
    "fourths": ("strict", [("dissonance", bar, None) for bar in range(2, 5)], None),
    "octaves-on-downbeats": ("strict", [("accented octaves", bar, None) for bar in range(2, 6)], None),
    "clean-cadence": ("chorale", [], lambda row: True),
    "doubled-leading-note": ("chorale", [("doubled leading note", 1, [1, 3])], None),
    "augmented-second": ("chorale", [("augmented", 2, [2])], None),
    "no-third": ("chorale", [("missing third", 2, None)], None),
    "spacing": ("chorale", [("spacing", 1, [1, 2])], None),
    "six-fours": (
        "chorale",
        [("six-four", *each) for each in ((1, [3, 4]), (1, [1, 4]), (2, [2, 4]), (2, [1, 4]))],
        None,
    ),
    "tenor-above-alto": (
        "chorale",
        [("crossing", 1, [2, 3]), ("parallel fifths", 2, [3, 4]), ("parallel octaves", 2, [1, 4])],
        lambda row: "fifths" in row["kind"] and row["voices"] == [2, 4],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_reference_cases(name, shared, capsys):
    rules, wanted, is_wrong = CASES[name]
    assert main(["check", str(shared / "cases" / "check" / f"{name}.abc"), "--json"]) == 0
    out, err = capsys.readouterr()
    rows = json.loads(out)
    assert f"Rules: {rules}" in err and not (is_wrong and any(map(is_wrong, rows)))
    for kind, bar, voices in wanted:
        assert any(kind in row["kind"] and row["bar"] == bar and voices in (None, row["voices"]) for row in rows)


def test_a_mended_version_is_written_but_never_over_the_input(exercise, tmp_path, capsys):
    assert main(["check", exercise, "--mend", mended := str(tmp_path / "mended.musicxml")]) == 0
    assert "Errors left: 0" in capsys.readouterr().err
    assert main(["check", mended]) == 0 and "Error" not in capsys.readouterr().out
    assert main(["check", mended, "--mend", mended]) == 2

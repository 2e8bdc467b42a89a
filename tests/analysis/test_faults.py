from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fugue import formats
from fugue.analysis.faults import RULE_SETS, RULES, choose_rules, find_faults, parallels, unresolved_dissonances
from fugue.errors import FugueError
from fugue.grid import Grid
from fugue.score import Note, Score
from tests.analysis.planting import CLEAN, abc, marked_shares


def marked(score, rules):
    return [(fault.kind, fault.voices) for fault in find_faults(score, rules=rules)]


# Each has this fault, between these voices.
CHORALE = {
    "parallel fifths": ((2, 3), "e2 d2|B4|c4; G2 F2|G4|G4; G,2 A,2|D4|E4; C,2 D,2|G,4|C,4"),
    "parallel octaves": ((0, 3), "c2 d2|B4|c4; G2 F2|G4|G4; E2 A,2|D4|E4; C,2 D,2|G,4|C,4"),
    "contrary fifths": ((2, 3), "e2 c2|B4|c4; G2 A2|G4|G4; G,2 C2|D4|E4; C,2 F,,2|G,,4|C,4"),
    "contrary octaves": ((1, 3), "e2 c2|B4|c4; C2 F2|G4|G4; G,2 A,2|D4|E4; C,2 F,,2|G,,4|C,4"),
    "accented octaves": ((0, 3), "c/e/ d B2|c4; G F G2|G4; E A, D2|E4; C, D, G,2|C,4"),
    "direct fifths": ((0, 3), "E2 A2|G4|G4; C2 F2|D4|E4; G,2 D2|B,4|C4; C,2 D,2|G,4|C,4"),
    "direct octaves": ((0, 3), "G2 d2|B4|c4; E2 F2|G4|G4; C2 A,2|D4|E4; C,2 D,2|G,4|C,4"),
    "unequal fifths": ((0, 3), "F2 G2|G4|G4; D2 E2|D4|E4; B,2 C2|B,4|C4; B,,2 C,2|G,,4|C,4"),
    "unprepared dissonance": ((1, 2), "c2 c2|B4|c4; E2 B2|G4|G4; C2 A,2|D4|E4; C,2 F,2|G,4|C,4"),
    "unresolved dissonance": ((1, 3), "c2 c2|d4|c4; G2 G2|B4|G4; E2 A,2|G,4|E4; C,2 F,2|G,,4|C,4"),
    "unresolved seventh": ((1,), "c2 B2|c4; G2 F2|G4; E2 D2|E4; C,2 G,2|C,4"),
    "unresolved leading note": ((0,), "c2 B2|G4; G2 G2|E4; E2 D2|C4; C,2 G,2|C,4"),
    "doubled leading note": ((0, 2), "c2 B2|c4; E2 D2|E4; C2 B,2|G,4; C,2 G,,2|C,4"),
    "doubled seventh": ((1, 2), "c2 B2|c4; E2 F2|E4; G,2 F,2|G,4; C,2 G,,2|C,4"),
    "missing third": ((0, 1, 2, 3), "c2 B2|c4; G2 G2|G4; E2 D2|C4; C,2 G,2|C,4"),
    "six-four": ((0, 3), "c2 c2|B4|c4; G2 A2|G4|G4; E2 F2|D4|E4; G,,2 F,,2|G,4|C,4"),
    "false relation": ((1, 3), "c2 d2|d4|e4; F2 A2|G4|G4; A,2 D2|B,4|C4; D,2 ^F,2|G,4|C,4"),
    "crossing": ((1, 2), "c2 B2|c4; E2 D2|E4; G2 G2|G4; C,2 G,2|C,4"),
    "spacing": ((0, 1), "e2 d2|c4; C2 G2|G4; G,2 B,2|E4; C,2 G,2|C,4"),
    "range": ((3,), "c2 B2|c4; G2 G2|G4; E2 D2|E4; C,2 G,,2|C,,4"),
    "large leap": ((3,), "c2 d2|B4|c4; G2 F2|G4|G4; E2 D2|D4|E4; C,2 B,2|G,4|C,4"),
    "cadence": ((0, 1, 2, 3), "c2 c2|B4|c4; G2 A2|G4|G4; E2 F2|D4|C4; C,2 F,2|G,4|E,4"),
}
STRICT = {
    "parallel fifths": "G4|A4|G4|B4|c4; C4|D4|E4|D4|C4",
    "accented octaves": "z2 G2|d2 A2|e2 c2|A2 B2|c4; C4|D4|E4|D4|C4",
    "afterbeat octaves": "z2 e2-|e2 d2-|d2 c2-|c2 B2|c4; C4|D4|C4|D4|C4",
    "direct fifths": "c4|d4|A4|B4|c4; C4|F4|D4|D4|C4",
    "unprepared dissonance": "G4|G4|G4|B4|c4; C4|D4|E4|D4|C4",
    "leaping dissonance": "z2 c2|B2 G2|c2 G2|A2 B2|c4; C4|D4|E4|D4|C4",
    "unresolved dissonance": "z2 G2-|G2 B2|c2 G2|A2 B2|c4; C4|D4|E4|D4|C4",
    "dissonant neighbour": "G2 A2|F2 G2|F2 A2|G2 c2|A2 B2|c4; C4|D4|A,4|E4|D4|C4",
    "poor suspension": "c4|B4|c4|B4|c4; z2 C2-|C2 B,2|A,2 C2|E2 D2|C4",
    "augmented interval": "G4|F4|B4|B4|c4; C4|D4|G,4|D4|C4",
    "diminished interval": "c4|F4|B,4|B,4|C4; C,4|D,4|G,4|D,4|C,4",
    "chromatic step": "G4|F4|^F4|G4|B4|c4; C4|D4|D4|E4|D4|C4",
    "large leap": "G4|f4|e4|d4|c4; C4|D4|G4|B,4|C4",
    "leap of a sixth": "G4|F4|d4|B4|c4; C4|D4|B,4|D4|C4",
    "unrecovered leap": "C4|c4|d4|B4|c4; C4|A,4|F,4|D4|C4",
    "repeated note": "z2 c2|B2 B2|c2 G2|A2 B2|c4; C4|D4|E4|D4|C4",
    "unison": "G4|F4|E4|B4|c4; C4|D4|E4|D4|C4",
    "run of thirds or sixths": "c4|B4|c4|d4|c4|B4|c4; C4|D4|E4|F4|E4|D4|C4",
    "rhythm": "z2 c2|B/A/ B A B|c2 G2|A2 B2|c4; C4|D4|E4|D4|C4",
    "opening": "E4|F4|G4|B4|c4; C4|D4|E4|D4|C4",
    "strict cadence": "G4|F4|G4|F4|E4; C4|D4|E4|D4|C4",
}
PERMITTED = {
    "strict": {
        "passing notes": "z2 G2|A2 B2|c2 d2|e2 c2|A2 B2|c4; C4|F4|E4|C4|D4|C4",
        "neighbour and cambiata": "z c d e|d c A B|c B c G|F G A B|c4; C4|D4|E4|D4|C4",
        "suspensions": "z2 c2-|c2 B2-|B2 e2-|e2 d2-|d2 c2-|c2 B2|c4; C4|D4|E4|F4|E4|D4|C4",
        "their decorations": "z2 c e-|e A d2-|d e c2-|c B/A/ B2|c4; C4|F4|E4|D4|C4",
        "a suspension below": "c4|d4|e4|d4|c4; z2 c2-|c2 B2|G2 c2-|c2 B2|c4",
        "the consonant fourth": "z2 d2-|d2 c2-|c2 B2|c4; G4|E4|D4|E4; G,4|G,4|G,4|C4",
        "pedal point": "z2 d2-|d2 c2-|c2 B2-|B2 c2-|c2 B2|c4; B4|E4|D4|E4|D4|E4; G,4-|G,4-|G,4-|G,4-|G,4|C4",
        "three voices": "z2 c2-|c2 B2|c2 G2|A2 B2|c4; E4|F4|G4|F4|E4; C4|D4|E4|D4|C4",
        "four voices": "e4|f4|e4|d4|c4; c4|c4|c4|B4|c4; G4|A4|G4|G4|E4; C4|F,4|C4|G,4|C4",
    },
    "chorale": {
        "suspension": "c2 c2-|c2 B2|c4; G2 A2|G4|G4; E2 F2|D4|E4; C,2 F,2|G,4|C,4",
        "cadential six-four": "c2 c2|c2 B2|c4; G2 A2|G4|G4; E2 F2|E2 D2|E4; C,2 F,2|G,2 G,,2|C,4",
        "passing six-four": "e d c c|B4|c4; G G G A|G4|G4; C B, C F|D4|E4; C, D, E, F,|G,4|C,4",
        "passing, neighbour, anticipation": "e d/e/ d3/c/ c|; G G G2 G; C B,/C/ B,2 E; C,/E,/ G, G,2 C,",
        "pedal point": "e f f e|; c c B c; G A D G; C, C, C, C,",
    },
}


@pytest.mark.parametrize("kind", CHORALE)
def test_each_rule_of_the_chorale_on_a_textbook_case(kind):
    voices, text = CHORALE[kind]
    assert (kind, voices) in marked(abc(text), "chorale")


@pytest.mark.parametrize("kind", STRICT)
def test_each_strict_rule_on_a_textbook_case(kind):
    assert kind in dict(marked(abc(STRICT[kind]), "strict"))


@pytest.mark.parametrize("rules, name", [(rules, name) for rules in PERMITTED for name in PERMITTED[rules]])
def test_a_permitted_figure_is_no_error(rules, name):
    faults = find_faults(abc(PERMITTED[rules][name]), rules=rules)
    assert [fault for fault in faults if fault.severity == "error"] == []


def test_clean_settings_get_no_mark_and_faults_of_every_kind_planted_in_them_are_found():
    found = {}
    for rules, scores in CLEAN.items():
        assert [fault for score in scores for fault in find_faults(score, rules=rules)] == []
        for kind, marks in marked_shares(scores, rules, 8, Random(0)).items():
            found[kind] = found.get(kind, []) + marks
    assert found.keys() == RULES.keys() and all(map(any, found.values()))
    assert np.mean(sum(found.values(), [])) >= 0.95


@pytest.mark.parametrize("name", ["chorale-b-minor", "chorale-g-major", "fugue-c-minor", "contrapunctus-1"])
def test_the_free_rules_let_bach_be(name):
    score = formats.load(name)
    assert sum(fault.severity == "error" for fault in find_faults(score, rules="free")) <= 0.02 * len(score.bars)


def test_a_fault_names_its_place_its_notes_and_its_rule():
    score = abc("E2 G2|G A3; C2 C2|C D3")
    (fault,) = find_faults(score, rules="free")
    assert (fault.bar, fault.beat, fault.start, fault.end, fault.severity) == (2, 2, 4, 8, "error")
    assert (fault.notes, fault.spelled) == (((0, 2), (0, 3), (1, 2), (1, 3)), "G4–A4, C4–D4")
    assert fault.rule == RULES["parallel fifths"]
    assert find_faults(score, start=F(5), rules="free") and not find_faults(score, start=F(6), rules="free")


def test_a_breath_does_not_hide_parallels():
    assert marked(abc("G7/4 z/4 A2; C7/4 z/4 D2"), "free") == [("parallel fifths", (0, 1))]
    assert not marked(abc("G z A2; C z D2"), "free")


def test_spelling_and_fermatas_decide_a_false_relation():
    texts = "G2 e2; C,2 ^G,2", "G2 _e2; C,2 _A,2", "HG2 e2; HC,2 ^G,2"
    assert ["false relation" in dict(marked(abc(text), "chorale")) for text in texts] == [True, False, False]


@pytest.mark.parametrize("rules", RULE_SETS)
def test_a_row_of_ninths_is_marked_under_any_rules(rules):
    faults = find_faults(abc("c4|d4|e4|f4|e4; C4|C4|D4|E4|C4"), rules=rules)
    assert {3, 4} <= {fault.bar for fault in faults if "dissonance" in fault.kind and fault.severity == "error"}


def test_the_rules_suit_the_piece():
    assert {choose_rules(abc(text)) for text in STRICT.values()} == {"strict"}
    assert choose_rules(abc(PERMITTED["strict"]["three voices"])) == "strict"
    assert {choose_rules(abc(text)) for _, text in CHORALE.values()} == {"chorale"}
    assert [choose_rules(formats.load(name)) for name in ("chorale-g-major", "fugue-c-minor")] == ["chorale", "free"]
    with pytest.raises(FugueError, match="no rules called"):
        find_faults(abc("C;E"), rules="lax")


NOTES = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9), st.integers(55, 70)), max_size=12)


@given(st.lists(NOTES, min_size=1, max_size=5), st.sampled_from([1, 4, 6, 7]), st.sampled_from(list(RULE_SETS)))
def test_faults_point_at_real_notes_whatever_the_chords_and_rhythms(voices, parts, rules):
    score = Score(()).with_voices([Note(F(a, parts), F(b, parts), p) for a, b, p in voice] for voice in voices)
    assert choose_rules(score) in RULE_SETS
    for fault in find_faults(score, rules=rules):
        assert all(fault.start <= score.voices[v][i].start < fault.end for v, i in fault.notes)


@given(st.integers(0, 2**32 - 1))
def test_the_counts_are_the_outside_judges(judge, seed):
    rows = np.random.default_rng(seed).choice([0, 0, 48, 50, 55, 57, 60, 62], (3, 60)).tolist()
    grid = Grid.of(Score(tuple(tuple(Note(F(i, 4), F(1, 4), p) for i, p in enumerate(row) if p) for row in rows)))
    theirs = judge.Grid(grid.pitch.astype(int), grid.onset)
    assert len(parallels(grid)) == judge.parallels(theirs)
    assert len(unresolved_dissonances(grid)) == judge.rough_dissonances(theirs)

from dataclasses import replace
from fractions import Fraction

import pytest

from fugue.analysis import faults
from fugue.compose.fugue.combinations import find_combinations, find_strettos
from fugue.compose.fugue.friction import FORBIDDEN, Strand, friction
from fugue.compose.fugue.plan import THEME
from fugue.compose.fugue.themes import span
from fugue.formats.typed import parse_melody
from fugue.grid import Grid
from fugue.score import Key

FOUR = ["I", "II", "III", THEME]


def cost(plan, upper, lower):
    duet = replace(plan, start=Fraction(0), ranges=plan.ranges[:2])
    strands = [Strand.of(parse_melody(text).voices[0], voice, Key(), duet) for voice, text in enumerate((upper, lower))]
    return friction(strands[:1], strands[1:], duet)[0, 0]


def test_friction_knows_good_counterpoint_from_bad(plan):
    thirds, suspension = cost(plan, "E4 F4 G4", "C4 D4 E4"), cost(plan, "C5:3 B4 C5:2", "E4:2 D4:2 C4:2")
    assert max(thirds, suspension) < 1 < cost(plan, "E4 B4 F5 C5", "C4 C4 E4 E4")
    assert cost(plan, "G4 A4 G4", "C4 D4 E4") == cost(plan, "G4 r:1/4 A4", "C4:5/4 D4") == FORBIDDEN


def test_nottebohms_combination_is_found(plan):
    found = [
        [(e.subject, e.voice, 4 * (e.onset - plan.start), plan.notes(e)[0].pitch) for e in entries]
        for _, entries in find_combinations(plan, FOUR)
    ]
    assert [(THEME, 0, 0, 74), ("II", 1, 4, 65), ("I", 3, 24, 50), ("III", 2, 40, 58)] in found[:50]


@pytest.mark.parametrize("form", ["upright", "inverted"])
def test_accepted_combinations_have_no_parallels(plan, unfinished, form):
    for _, entries in find_combinations(plan, FOUR, forms=[form])[::40]:
        assert sorted(entry.voice for entry in entries) == [0, 1, 2, 3]
        assert not len(faults.parallels(Grid.of(unfinished.with_voices(map(plan.notes, entries)))))


def test_strettos_overlap(plan):
    found = find_strettos(plan, THEME, 3)
    assert found
    assert all(0 < b.onset - a.onset < span(plan.theme(THEME)) for _, (a, b, _) in found)

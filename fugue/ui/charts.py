"""The five charts: the piece as bars, with the spread of its own stretches, and each take as a line; and habits."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fugue.analysis.figures import Chart, Comparison
from fugue.analysis.habits import HABITS, bachs_ranges
from fugue.ui.components import component, feed, feeds
from fugue.ui.theme import GREY

NEGLIGIBLE = 0.004  # Bins beyond the last one with such a share are left off a chart.
HELP = {
    "length": "How long the notes are, in steps of the piece's quickest common note.",
    "position": "Where in the bar the notes start, step by step.",
    "pitch_class": "Which notes are used, whatever their octave.",
    "melodic": "How far a voice moves from note to note, in semitones: 2 is a tone, 7 a fifth, 12 an octave.",
    "harmonic": "How far apart two voices sound, in semitones: 7 is a fifth, 12 an octave.",
}


class Line(NamedTuple):
    name: str
    comparison: Comparison
    colour: str
    dash: str = "solid"


def charts(name: str, reference: str, lines: Sequence[Line], *, wide: bool = False, streaming: bool = False) -> None:
    """Draw takes of one length over the piece, which is called `reference`. With `streaming`, update earlier charts."""
    by_viewpoint = zip(*(line.comparison.charts for line in lines), strict=True)
    data = {
        "name": name,
        "wide": wide,
        "feeds": feeds(),
        "reference": {"name": f"{reference}, with the range of stretches this long", "colour": GREY},
        "lines": [{"name": line.name, "colour": line.colour, "dash": line.dash} for line in lines],
        "charts": [_chart(takes) for takes in by_viewpoint],
    }
    if streaming:
        feed("charts", data)
    else:
        component("charts")(key=f"charts-{name}", data=data)


def habits(name: str, lines: Sequence[Line]) -> None:
    style, values = lines[0].comparison.style, zip(*(line.comparison.habits for line in lines), strict=True)
    rows = [
        {"name": habit.name, "unit": habit.unit, "meaning": habit.meaning, "range": usual, "values": found}
        for habit, usual, found in zip(HABITS, bachs_ranges()[style], values, strict=True)
    ]
    takes = [{"name": line.name, "colour": line.colour} for line in lines]
    component("habits")(key=f"habits-{name}", data={"reference": f"Bach's {style}", "rows": rows, "lines": takes})


def _chart(takes: Sequence[Chart]) -> dict[str, Any]:
    first = takes[0]
    shown = _bins_shown(takes)
    return {
        "title": first.viewpoint.title,
        "help": HELP[first.viewpoint.name],
        "axis": first.viewpoint.axis,
        "labels": first.labels[:shown],
        "ticks": _ticks(first, shown),
        "distances": [f"{take.distance:.3f}" for take in takes],
        "lines": [_rounded(take.take[:shown]) for take in takes],
        **{part: _rounded(getattr(first, part)[:shown]) for part in ("piece", "low", "high")},
    }


def _bins_shown(takes: Sequence[Chart]) -> int:
    if takes[0].viewpoint.name in ("position", "pitch_class"):
        return len(takes[0].labels)
    used = np.flatnonzero(np.max([takes[0].piece, *(take.take for take in takes)], axis=0) > NEGLIGIBLE)
    return min(len(takes[0].labels), 12 * (int(used.max(initial=0)) // 12 + 1) + 5)


def _ticks(chart: Chart, shown: int) -> list[tuple[int, str]]:
    labels = list(enumerate(chart.labels[:shown]))
    if chart.viewpoint.name == "pitch_class":
        return [(bin_, label) for bin_, label in labels if len(label) == 1]
    return labels[:: next(every for every in (1, 2, 4, 6, 12, 24, 48, shown) if shown <= 6 * every)]


def _rounded(shares: np.ndarray) -> list[float]:
    return shares.round(4).tolist()

"""What was understood of a piece, in a line."""

from fugue.formats.excerpt import all_bars
from fugue.score import Score


def metres(score: Score) -> list[str]:
    """Each one once, in their order."""
    return list(dict.fromkeys(map(str, score.metres)))


def summary(score: Score) -> str:
    voices, bars = len(score.voices), all_bars(score)[1]
    length = f"{bars} bar{'s' * (bars != 1)}{' and an upbeat' * bool(score.pickup)}"
    return " · ".join([f"{voices} voice{'s' * (voices != 1)}", str(score.key), ", ".join(metres(score)), length])

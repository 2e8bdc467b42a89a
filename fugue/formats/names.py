"""What voices are called in files and on the page."""

_NAMES = {
    1: ("Melody",),
    2: ("Upper voice", "Lower voice"),
    3: ("Upper voice", "Middle voice", "Lower voice"),
    4: ("Soprano", "Alto", "Tenor", "Bass"),
    5: ("Soprano I", "Soprano II", "Alto", "Tenor", "Bass"),
    6: ("Soprano I", "Soprano II", "Alto", "Tenor I", "Tenor II", "Bass"),
}


def voice_names(voices: int) -> tuple[str, ...]:
    return _NAMES.get(voices) or tuple(f"Voice {number + 1}" for number in range(voices))

"""Places in the bar. Positions, bars and beats are counted in steps."""

from fugue.theory.intervals import Number

OFF_PULSE, HALF_PULSE, PULSE, HALF_BAR, DOWNBEAT = range(5)


def pulse_of(beat: Number, crotchet: Number) -> Number:
    """The crotchet where the beat is a whole number of them, and otherwise the beat."""
    return beat + (beat % crotchet == 0) * (crotchet - beat)


def stress(position: Number, bar: Number, pulse: Number) -> Number:
    """From OFF_PULSE to DOWNBEAT. The thirds of a dotted pulse count as HALF_PULSE."""
    parts = 2 + (pulse % 3 == 0)
    on_part, on_pulse = position * parts % pulse == 0, position % pulse == 0
    strong = (position == 0) | on_pulse & (2 * position == bar)
    return 1 * on_part + 1 * on_pulse + 1 * strong + 1 * (position == 0)

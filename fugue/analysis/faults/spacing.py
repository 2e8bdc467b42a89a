"""Where the voices lie: against each other, and within their compass."""

from collections.abc import Iterator
from itertools import pairwise

from fugue.analysis.faults.motion import moves
from fugue.analysis.faults.rules import Finding, Rules
from fugue.analysis.texture import Texture
from fugue.theory.intervals import OCTAVE

COMPASSES = {"soprano": (60, 81), "alto": (53, 74), "tenor": (48, 69), "bass": (40, 62)}
STRETCH = 2  # So many semitones beyond its compass are only a warning.
TENTH, TWELFTH = OCTAVE + 4, OCTAVE + 7


def crossings(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """In a chorale it is an error only to cover the tune or to go below the bass, on a beat."""
    for moment in texture.moments:
        for upper, lower in pairwise(moment.tones):
            if upper.pitch < lower.pitch:
                is_outer = upper.voice == 0 and len(texture.lines) < 5 or lower is moment.tones[-1]
                is_mild = rules == "chorale" and not (is_outer and moment.on_beat)
                yield Finding("crossing", moment, (upper, lower), is_mild)


def overlaps(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """Within one chord, and between phrases, the voices may shift as they like."""
    for moment in texture.moments:
        if moment.opens_phrase or moment.before is None or len(moment.classes | moment.before.classes) <= 3:
            continue
        for (a, b), (c, d) in pairwise(moves(moment)):
            are_in_order = c.voice == a.voice + 1 and a.pitch >= c.pitch and b.pitch >= d.pitch
            if are_in_order and (d.pitch > a.pitch or b.pitch < c.pitch):
                yield Finding("overlap", moment, (a, b, c, d))


def gaps(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """The bass may lie far below three or more. Up to a tenth is only a warning below the alto, or for a quaver."""
    is_duet = len(texture.lines) == 2
    if is_duet and rules != "strict":
        return
    for moment in texture.moments:
        ordered = sorted(moment.tones, key=lambda tone: -tone.pitch)
        for upper, lower in pairwise(ordered if is_duet else ordered[:-1]):
            gap = upper.pitch - lower.pitch
            if gap > (TWELFTH if rules == "strict" else OCTAVE) and moment.on_beat:
                is_brief = min(upper.end, lower.end) - moment.time < moment.beat or len(texture.lines) != 4
                is_mild = rules == "chorale" and (is_brief or gap <= TENTH and upper.voice > 0)
                yield Finding("spacing", moment, (upper, lower), is_mild)


def ranges(texture: Texture, rules: Rules) -> Iterator[Finding]:
    """A voice with a singer's name has that compass; in strict counterpoint, any keeps within a twelfth."""
    for line, name in zip(texture.lines, texture.score.voice_names, strict=True):
        if line and rules == "strict":
            ends = min(line, key=lambda tone: tone.pitch), max(line, key=lambda tone: tone.pitch)
            if ends[1].pitch - ends[0].pitch > TWELFTH:
                last = max(ends, key=lambda tone: tone.start)
                yield Finding("range", last.moment, (last,))
        elif line and (compass := _compass(name, line[0].voice, len(texture.lines))):
            beyond = [(tone, max(compass[0] - tone.pitch, tone.pitch - compass[1])) for tone in line]
            outside = [(tone, by <= STRETCH or tone.voice == 0) for tone, by in beyond if by > 0]
            yield from (Finding("range", tone.moment, (tone,), is_mild) for tone, is_mild in outside)


def _compass(name: str, voice: int, voices: int) -> tuple[int, int] | None:
    named = next((compass for singer, compass in COMPASSES.items() if singer in name.lower()), None)
    return named or (list(COMPASSES.values())[voice] if voices == 4 else None)

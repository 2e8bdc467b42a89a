"""The figures that account for a note outside the chord, known by how its voice comes and goes."""

from itertools import islice

from fugue.analysis.texture import Moment, Tone

PASSING, ACCENTED_PASSING, NEIGHBOUR = "passing note", "accented passing note", "neighbour note"
SUSPENSION, RETARDATION, PEDAL = "suspension", "retardation", "pedal point"
ANTICIPATION, APPOGGIATURA, ESCAPE = "anticipation", "appoggiatura", "escape note"
CAMBIATA, CHANGING, FREE = "cambiata", "changing note", "free note"
ABBREVIATIONS = {
    **{PASSING: "p", ACCENTED_PASSING: "ap", NEIGHBOUR: "n", SUSPENSION: "s", RETARDATION: "r", PEDAL: "ped"},
    **{ANTICIPATION: "ant", APPOGGIATURA: "app", ESCAPE: "e", CAMBIATA: "c", CHANGING: "ch", FREE: "f"},
}
DECORATIONS = 3  # The most notes between a suspension and its resolution.
PEDAL_BEATS = 4


def embellishment(tone: Tone, moment: Moment) -> str:
    """What this note is, supposing that it does not belong to the harmony of this moment."""
    is_held = tone.start < moment.time
    if is_held or tone.arrival == 0:
        if _is_pedal(tone, moment):
            return PEDAL
        if resolution(tone, moment):
            return SUSPENSION
        if step(tone, _next_pitch(tone)) > 0 and moment.on_beat:
            return RETARDATION
    return _in_motion(tone, is_held)


def resolution(tone: Tone, moment: Moment) -> Tone | None:
    """The step below, reached at once, after the note is struck again, or within a beat or two by a decoration."""
    if step(tone, following := _next_pitch(tone)) < 0:
        return following
    soon = max(tone.end, moment.time + moment.beat) + moment.beat
    decorated = (later for later in islice(tone.onward(), DECORATIONS + 1) if later.start <= soon)
    if following and following.length < max(tone.length, moment.beat):
        return next((later for later in decorated if step(tone, later) < 0), None)
    return None


def step(tone: Tone | None, following: Tone | None) -> int:
    """1 for a step up, -1 for a step down, and 0 for anything else."""
    if tone is None or following is None:
        return 0
    move = following.pitch - tone.pitch
    is_step = abs(move) <= 2 or (abs(move) == 3 and abs(following.steps_above(tone)) == 1)
    return (move > 0) - (move < 0) if is_step else 0


def _in_motion(tone: Tone, is_held: bool) -> str:
    reached, left = step(_last_pitch(tone), tone), step(tone, tone.after)
    is_accented = bool(tone.after and tone.moment.stress > tone.after.moment.stress)
    if reached and left:
        return NEIGHBOUR if reached != left else ACCENTED_PASSING if is_accented and tone.moment.on_beat else PASSING
    if tone.departure == 0 and not is_accented and not is_held:
        return ANTICIPATION
    if _are_changing(tone.before, tone) or _are_changing(tone, tone.after):
        return CHANGING
    if reached and (after := tone.after) and after.steps_above(tone) == 2 * reached:
        return CAMBIATA if step(after, after.after) == -reached else FREE if is_accented else ESCAPE
    if step(tone, _next_pitch(tone)):
        return APPOGGIATURA
    return ESCAPE if reached and not is_accented else FREE


def _are_changing(first: Tone | None, second: Tone | None) -> bool:
    """The two neighbours of a note, between two strokes of it."""
    if not (first and second and first.before and second.after and first.before.pitch == second.after.pitch):
        return False
    return step(first.before, first) == step(second, second.after) != 0


def _is_pedal(tone: Tone, moment: Moment) -> bool:
    """One note, perhaps struck again or in another octave, that stands while the others go by."""
    first = last = tone
    reach = PEDAL_BEATS * moment.beat
    while first.before and first.before.place == tone.place and moment.time - first.start < reach:
        first = first.before
    while last.after and last.after.place == tone.place and last.end - moment.time < reach:
        last = last.after
    stands = first.start < moment.time and last.end > moment.end and last.end - first.start >= reach
    return stands and (last.end - moment.time > 2 * moment.beat or not step(last, last.after) < 0)


def _next_pitch(tone: Tone) -> Tone | None:
    return next((later for later in islice(tone.onward(), 8) if later.pitch != tone.pitch), None)


def _last_pitch(tone: Tone) -> Tone | None:
    return tone.before.before if tone.before and tone.arrival == 0 else tone.before

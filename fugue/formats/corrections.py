"""Put right what a reader guessed wrongly, or move a piece to another pitch."""

import re
from dataclasses import replace
from fractions import Fraction

from fugue.errors import FugueError
from fugue.formats import limits
from fugue.formats.excerpt import delayed
from fugue.formats.notation import KEY_GUESSED, NO_METRE
from fugue.formats.separation import separate
from fugue.formats.spelling import FLATTEST, SHARPEST
from fugue.formats.symbols import moved_chord, moved_figures
from fugue.formats.upbeat import UPBEAT_GUESSED, with_estimated_upbeat
from fugue.formats.voices import SHARED
from fugue.score import MAX_VOICES, Key, Metre, Note, Score


def correct(
    score: Score,
    *,
    key: str | None = None,
    metre: str | None = None,
    upbeat: str | None = None,
    voices: int | None = None,
    semitones: int = 0,
) -> Score:
    """Any of the corrections, as a user types them. `key` is the key before transposing; `upbeat` is in quarters."""
    if key is not None:
        score = with_key(score, Key.parse(key))
    if metre is not None or upbeat is not None:
        score = with_metre(score, _parse_metre(metre) if metre is not None else None, _parse_upbeat(upbeat))
    if voices is not None:
        score = with_voice_count(score, voices)
    return transposed(score, semitones)


def with_key(score: Score, key: Key) -> Score:
    """No pitch changes. Written spellings stay, unless they suit the far side of the circle of fifths."""
    score = score if abs(key.sharps - score.key.sharps) < 6 else _shifted(score, 0, None)
    return replace(_without_remarks(score, KEY_GUESSED), key=key)


def with_metre(score: Score, metre: Metre | None = None, pickup: Fraction | None = None) -> Score:
    """Bar the piece anew in one metre. With a `pickup`, the first note comes so many quarters before bar 1."""
    overruled = [NO_METRE, "Bar ", "In all, "] * bool(metre) + [UPBEAT_GUESSED] * (pickup is not None)
    if UPBEAT_GUESSED in score.remarks and metre and pickup is None:  # The guess was made for the other metre.
        return with_estimated_upbeat(with_metre(score, metre, Fraction(0)))
    score, metre = _without_remarks(score, *overruled), metre or score.metres[0]
    if pickup is None:
        entry, pickup = -score.pickup % score.metres[0].bar, score.pickup % metre.bar
    else:
        entry = min(note.start for note in score.notes)
    if not 0 <= pickup < metre.bar:
        raise FugueError(f"an upbeat in {metre} is from 0 to less than {metre.bar} quarters, not {pickup}")
    score = replace(delayed(score, -pickup % metre.bar - entry), metres=(metre,), pickup=pickup)
    limits.check_length(score.metres, score.end)
    return score


def with_voice_count(score: Score, count: int) -> Score:
    if not 1 <= count <= MAX_VOICES:
        raise FugueError(f"a piece has from 1 to {MAX_VOICES} voices, not {count}")
    if count == len(score.voices):
        return score
    voices = separate(score.voices, count)
    if not all(voices):
        raise FugueError(f"the music has too few notes at a time for {count} voices")
    remarks = _without_remarks(score, SHARED.partition("{")[0]).remarks + (SHARED.format(count),) * (count > 1)
    return replace(score, remarks=remarks, names=()).with_voices(voices)


def transposed(score: Score, semitones: int) -> Score:
    """Into the key with the simpler signature, with every interval spelled as before."""
    if not semitones:
        return score
    pitches = [note.pitch + semitones for note in score.notes]
    if pitches and not limits.LOWEST_PITCH <= min(pitches) <= max(pitches) <= 127:
        raise FugueError(f"transposing by {semitones} semitones takes notes out of the range of pitches")
    key = Key.on(score.key.tonic + semitones, score.key.minor, score.key.mode) if semitones % 12 else score.key
    fifths = key.sharps - score.key.sharps
    chords, figures = tuple(moved_chord(chord, fifths) for chord in score.chords), moved_figures(score, fifths)
    return replace(_shifted(score, semitones, fifths), key=key, chords=chords, figures=figures)


def _without_remarks(score: Score, *openings: str) -> Score:
    return replace(score, remarks=tuple(remark for remark in score.remarks if not remark.startswith(openings)))


def _shifted(score: Score, semitones: int, fifths: int | None) -> Score:
    def shift(note: Note) -> Note:
        if note.alter is None or fifths is None:
            return note._replace(pitch=note.pitch + semitones, alter=None)
        place = (7 * (note.pitch - note.alter) + 1) % 12 - 1 + 7 * note.alter + fifths
        return note._replace(
            pitch=note.pitch + semitones, alter=(place + 1) // 7 if FLATTEST <= place <= SHARPEST else None
        )

    return replace(score, voices=tuple(tuple(map(shift, voice)) for voice in score.voices))


def _parse_metre(text: str) -> Metre:
    if not (found := re.fullmatch(r"\s*(\d{1,3})\s*/\s*(\d{1,3})\s*", text)):
        raise FugueError(f'{text!r} is not a metre; write it like "3/4"')
    return Metre(*limits.check_metre(int(found[1]), int(found[2])))


def _parse_upbeat(text: str | None) -> Fraction | None:
    if text is None:
        return None
    if not re.fullmatch(r"\d{1,2}(/(2|3|4|6|8|12|16)|\.(0|5|25|75))?", text.strip()):
        raise FugueError(f'{text!r} is not an upbeat; count it in quarter notes, like "1" or "3/2"')
    return Fraction(text.strip())

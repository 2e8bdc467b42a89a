"""Which key is a piece in?"""

import numpy as np

from fugue.score import Key, Score, rough_times
from fugue.theory.keys import PROFILES, numbered_key

KEYS = [numbered_key(number) for number in range(len(PROFILES))]
TONICS = np.array([key.tonic for key in KEYS])
IS_MINOR = np.array([key.minor for key in KEYS])
_DEGREES = (np.arange(12)[:, None] - TONICS) % 12
# (12, keys): whether a pitch class is the key's tonic, its tonic or fifth, or its third; likewise for a signature.
ON_TONIC, ON_TRIAD, ON_THIRD = 1.0 * np.array([_DEGREES == 0, _DEGREES % 7 == 0, _DEGREES == 4 - IS_MINOR])
ON_SIGNATURE = 1.0 * (np.arange(12)[:, None] == [key.sharps % 12 for key in KEYS])
MODE_BONUS = {None: 0.008 * ~IS_MINOR, False: 0.1 * ~IS_MINOR, True: 0.1 * IS_MINOR}  # By what the file states.
OPENING_NOTES = 24
HEAD = 4  # Notes of a subject.
LONGEST_SUBJECT = 24  # Quarter notes.


def estimate_key(score: Score, signature: int | None = None, minor: bool | None = None) -> Key:
    """Weigh the pitches of the whole and of the opening, the first and last bass notes, and what the file states."""
    notes = list(score.notes)
    if not notes:
        return Key(signature or 0)
    starts, lengths = np.array(rough_times(notes))
    pitches = np.array([note.pitch for note in notes])
    order = np.lexsort((pitches, starts))
    classes, weights = pitches[order] % 12, np.sqrt(lengths[order])
    weights[:OPENING_NOTES] *= 1 + 0.3 * (total := weights.sum()) / weights[:OPENING_NOTES].sum()
    fit = PROFILES @ np.bincount(classes, weights, 12) / total
    first, last, latest = notes[order[0]], notes[order[-1]], starts[order[-1]]
    last_bass = int(pitches[starts + lengths > latest + 1e-9].min(initial=last.pitch))
    if _opens_as_fugue(score):  # Its subject gives the key, and it may break off anywhere.
        ends_on_chord = ((starts == latest) & (lengths >= 2)).sum() >= len(score.voices)
        fit += 0.18 * ON_TRIAD[first.pitch % 12] + 0.1 * ends_on_chord * ON_TONIC[last_bass % 12]
    else:
        is_subject = len(score.voices) == 1 and latest + lengths[order[-1]] - starts[order[0]] <= LONGEST_SUBJECT
        opening = 0.05 + 0.1 * _as_subject(classes) if is_subject else 0.05
        fit += 0.2 * ON_TONIC[last_bass % 12] + opening * ON_TRIAD[first.pitch % 12]
    fit += MODE_BONUS[minor]
    if signature is not None:
        fit += 0.15 * ON_SIGNATURE[signature % 12]
    return _spelled(KEYS[int(fit.argmax())], sum([note.alter for note in notes if note.alter]) or signature or 0)


def _opens_as_fugue(score: Score) -> bool:
    """One voice begins alone, and the next comes in with its rhythm."""
    heads = sorted([note.start for note in voice[: HEAD + 1]] for voice in score.voices if len(voice) > HEAD)
    if len(heads) < 2 or heads[1][0] < heads[0][HEAD - 1]:
        return False
    return len({late - early for early, late in zip(heads[0][1:], heads[1][1:], strict=True)}) == 1


def _as_subject(classes: np.ndarray) -> np.ndarray:
    """A short single line may be a fugue subject, which starts on the tonic or the fifth and may end on the third."""
    return (np.bincount(classes, minlength=12)[TONICS] > 0) * (1 + ON_THIRD[classes[-1]])


def _spelled(key: Key, sharpness: int) -> Key:
    """With sharps or flats as the music has them, or else as Bach names the key in his fugues."""
    spellings = range((key.sharps + 7) % 12 - 7, 8, 12)
    is_flat = sharpness < 0 or (sharpness == 0 and key == Key(-5, minor=True))
    return Key(spellings[0] if is_flat else spellings[-1], key.minor)

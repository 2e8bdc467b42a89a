"""Which key is a piece in?"""

import numpy as np

from fugue.score import Key, Note, Score, rough_times
from fugue.theory.keys import PROFILES, numbered_key

KEYS = [numbered_key(number) for number in range(len(PROFILES))]
TONICS = np.array([key.tonic for key in KEYS])
SHARPS = np.array([key.sharps for key in KEYS])
IS_MINOR = np.array([key.minor for key in KEYS])
OPENING_NOTES = 24
HEAD = 4  # Notes of a subject.
LONGEST_SUBJECT = 24  # Quarter notes.


def estimate_key(score: Score, signature: int | None = None, minor: bool | None = None) -> Key:
    """Weigh the pitches of the whole and of the opening, the first and last bass notes, and what the file states."""
    notes = list(score.notes)
    if not notes:
        return Key(signature or 0)
    starts, lengths = map(np.array, rough_times(notes))
    pitches = np.array([note.pitch for note in notes])
    order = np.lexsort((pitches, starts))
    notes, classes, weights = [notes[index] for index in order.tolist()], pitches[order] % 12, np.sqrt(lengths[order])
    fit = PROFILES @ (_shares(classes, weights) + 0.3 * _shares(classes[:OPENING_NOTES], weights[:OPENING_NOTES]))
    last_bass = pitches[starts + lengths > starts.max() + 1e-9].min(initial=notes[-1].pitch)
    opens_on_triad = (notes[0].pitch - TONICS) % 12 % 7 == 0
    if _opens_as_fugue(score):  # Its subject gives the key, and it may break off anywhere.
        ends_on_chord = ((starts == starts.max()) & (lengths >= 2)).sum() >= len(score.voices)
        fit += 0.18 * opens_on_triad + 0.1 * (last_bass % 12 == TONICS) * ends_on_chord
    else:
        fit += 0.2 * (last_bass % 12 == TONICS) + opens_on_triad * (0.05 + 0.1 * _as_subject(score, notes))
    fit += 0.008 * ~IS_MINOR if minor is None else 0.1 * (minor == IS_MINOR)
    if signature is not None:
        fit += 0.15 * ((SHARPS - signature) % 12 == 0)
    return _spelled(KEYS[int(fit.argmax())], sum(note.alter or 0 for note in notes) or signature or 0)


def _opens_as_fugue(score: Score) -> bool:
    """One voice begins alone, and the next comes in with its rhythm."""
    heads = sorted([note.start for note in voice[: HEAD + 1]] for voice in score.voices if len(voice) > HEAD)
    if len(heads) < 2 or heads[1][0] < heads[0][HEAD - 1]:
        return False
    return len({late - early for early, late in zip(heads[0][1:], heads[1][1:], strict=True)}) == 1


def _as_subject(score: Score, notes: list[Note]) -> np.ndarray:
    """A short single line may be a fugue subject, which starts on the tonic or the fifth and may end on the third."""
    if len(score.voices) > 1 or notes[-1].end - notes[0].start > LONGEST_SUBJECT:
        return np.zeros(len(KEYS))
    ends_on_third = (notes[-1].pitch - TONICS) % 12 == 4 - IS_MINOR
    return (np.bincount([note.pitch % 12 for note in notes], minlength=12)[TONICS] > 0) * (1 + ends_on_third)


def _spelled(key: Key, sharpness: int) -> Key:
    """With sharps or flats as the music has them, or else as Bach names the key in his fugues."""
    spellings = [sharps for sharps in range(-7, 8) if (sharps - key.sharps) % 12 == 0]
    is_flat = sharpness < 0 or (sharpness == 0 and key == Key(-5, minor=True))
    return Key(spellings[0] if is_flat else spellings[-1], key.minor)


def _shares(classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.bincount(classes, weights, 12) / weights.sum()

"""Sharp or flat? A spelling is a place on the line of fifths: C is 0, G is 1, F is -1, F sharp is 6."""

from collections.abc import Sequence

import numpy as np

from fugue.score import LETTERS_BY_FIFTHS, Note, Score

SEMITONES = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))
FLATTEST, SHARPEST = -15, 19  # F double flat and B double sharp.
CONTEXT = 20  # Notes on either side.
KEY_WEIGHT = 0.3
SHARPWARD = 0.5  # Chromatic notes lie on the sharp side of their context more often than on the flat side.
LEAVING_COST, ARRIVING_COST = 1.5, 1.0  # Of a step that is augmented or diminished.


def spell(score: Score) -> list[np.ndarray]:
    """Each voice's places. Written spellings stay; the rest lie near the key and the notes around them."""
    notes = list(score.notes)
    pitches = np.array([note.pitch for note in notes], int)
    alters = np.array([99 if note.alter is None else note.alter for note in notes], int)
    naturals = (7 * (pitches - alters) + 1) % 12 - 1
    places, known = naturals + 7 * alters, (np.abs(alters) <= 2) & (naturals <= 5)
    if not known.all():
        centre = score.key.sharps + (2.6 if score.key.minor else 2.0)
        places = _estimate(
            notes, pitches, np.where(known, places, _nearest(pitches, centre + SHARPWARD)), known, centre
        )
    return np.split(places, np.cumsum([len(voice) for voice in score.voices])[:-1])


def written(pitch: int, place: int) -> tuple[str, int, int]:
    """Letter, sharps and octave."""
    alter, letter = divmod(place + 1, 7)
    return LETTERS_BY_FIFTHS[letter], alter, (pitch - alter) // 12 - 1


def _nearest(pitches: np.ndarray, centres: np.ndarray | float) -> np.ndarray:
    return 7 * pitches + 12 * np.round((centres - 7 * pitches) / 12).astype(int)


def _estimate(
    notes: Sequence[Note], pitches: np.ndarray, places: np.ndarray, known: np.ndarray, key: float
) -> np.ndarray:
    starts = np.array([note.start.numerator / note.start.denominator for note in notes])
    order, window = np.argsort(starts, kind="stable"), np.hanning(2 * CONTEXT + 1)
    steps = (np.diff(starts) > 0) & (np.abs(np.diff(pitches)) <= 2)  # To the next note of the voice.
    for _ in range(3):
        centres = np.empty(len(notes))
        centres[order] = np.convolve(places[order] - key, window / window.sum())[CONTEXT:-CONTEXT]
        centres = key + (1 - KEY_WEIGHT) * centres + SHARPWARD
        options = _nearest(pitches, centres) + np.array([[0], [-12], [12]])
        costs = np.abs(options - centres) + 99 * ((options < FLATTEST) | (options > SHARPEST))
        costs[:, :-1] += LEAVING_COST * steps * (np.abs(options[:, :-1] - places[1:]) > 6)
        costs[:, 1:] += ARRIVING_COST * steps * (np.abs(options[:, 1:] - places[:-1]) > 6)
        places = np.where(known, places, options[costs.argmin(0), np.arange(len(notes))])
    return places

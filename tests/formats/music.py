"""Small pieces, and ways to compare them."""

from fractions import Fraction

import symusic
from hypothesis import strategies as st

from fugue.score import Key, Metre, Note, Score


def bare(score):
    return [sorted(note[:3] for note in voice) for voice in score.voices]


def pitches(score):
    return [[note.pitch for note in voice] for voice in score.voices]


def line(*notes, start=0):
    """Notes in a row, each a (length, pitch); a pitch of None is a rest."""
    made, time = [], Fraction(start)
    for length, pitch in notes:
        made += [Note(time, Fraction(length), pitch)] * (pitch is not None)
        time += Fraction(length)
    return tuple(made)


def midi_file(*tracks, metres=(), ticks=480):
    """As a sequencer writes it. A track is a list of (start, length, pitch), in ticks."""
    file = symusic.Score(ticks)
    for notes in tracks:
        file.tracks.append(symusic.Track())
        file.tracks[-1].notes.extend([symusic.Note(*note, 64) for note in notes])
    for metre in metres:
        file.time_signatures.append(symusic.TimeSignature(*metre))
    return file.dumps_midi()


LENGTHS = [Fraction(text) for text in ("1/8", "1/6", "1/5", "1/4", "1/3", "3/7", "1/2", "2/3", "3/4", "1", "3/2", "5")]
METRES = [Metre(*each) for each in ((4, 4), (3, 4), (2, 2), (3, 2), (6, 8), (3, 8), (12, 16), (5, 4), (7, 8), (6, 4))]


@st.composite
def scores(draw):
    """Any rhythm in any metre, with a change of metre, an upbeat and overlapping notes."""
    first, second = draw(st.sampled_from(METRES)), draw(st.sampled_from(METRES))
    metres = (first,) if first == second else (first, second._replace(start=2 * first.bar))
    pickup = draw(st.sampled_from([Fraction(0), Fraction(1, 2), Fraction(1)]))
    voices = []
    for _ in range(draw(st.integers(1, 6))):
        steps = st.tuples(st.sampled_from(LENGTHS), st.none() | st.integers(36, 84))
        notes = line((1, 60), *draw(st.lists(steps, max_size=10)), start=-pickup % first.bar)
        voices.append([*notes, *[Note(notes[-1].start, Fraction(2), 90)] * draw(st.booleans())])
    key = Key(draw(st.integers(-7, 7)), draw(st.booleans()))
    return Score((), key, metres, pickup=pickup).with_voices(voices)

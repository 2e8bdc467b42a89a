import io
import random
from dataclasses import replace
from fractions import Fraction

import pretty_midi
import pytest
from hypothesis import given

from fugue import formats
from fugue.errors import FugueError
from fugue.formats.corrections import correct
from fugue.formats.upbeat import UPBEAT_GUESSED
from fugue.score import Metre, Score, Tempo
from tests.formats.music import bare, line, midi_file, pitches, scores


def read(*tracks, **options):
    return formats.read(midi_file(*tracks, **options), "piece.mid")


@given(scores())
def test_any_score_survives(score):
    again = formats.read(formats.encode(score, ".mid"), "piece.mid")
    assert (bare(again), again.metres, again.pickup, again.key) == (bare(score), score.metres, score.pickup, score.key)


def test_another_library_hears_the_voices_top_first_and_the_ritardando():
    score = Score((line((4, 72), (4, 74)), line((8, 48))), tempos=(Tempo(120), Tempo(60, Fraction(4))))
    heard = pretty_midi.PrettyMIDI(io.BytesIO(formats.encode(score, ".mid", sound="harpsichord")))
    assert [[(n.start, n.end, n.pitch) for n in track.notes] for track in heard.instruments] == [
        [(0, 2, 72), (2, 6, 74)],
        [(0, 6, 48)],
    ]
    assert {track.program for track in heard.instruments} == {6}


def test_exact_staccato_and_quintuplets_are_not_tidied():
    notes = [(0, 60, 60), (480, 420, 62), *((960 + 96 * step, 96, 64 + step) for step in range(5))]
    score = read(notes)
    assert bare(score) == [[(Fraction(start, 480), Fraction(length, 480), pitch) for start, length, pitch in notes]]
    assert not any("tidied" in remark for remark in score.remarks)


@pytest.mark.parametrize(("jitter", "gate"), [(0, 0.8), (0, 0.9), (12, 0.95), (20, 1.03)])
def test_loose_playing_comes_back_as_written(jitter, gate):
    written, dice = formats.load("contrapunctus-1"), random.Random(0)
    tracks = [
        [
            (
                int(480 * n.start) + dice.randint(0 if n.start == 0 else -jitter, jitter),
                int(480 * n.length * min(gate, 1 + 0.05 / n.length)),
                n.pitch,
            )
            for n in voice
        ]
        for voice in written.voices
    ]
    found = read(*tracks, metres=[(0, 2, 2)])
    assert [[note[0] for note in voice] for voice in bare(found)] == [[n[0] for n in voice] for voice in bare(written)]
    assert sum(len(set(a) & set(b)) for a, b in zip(bare(found), bare(written), strict=True)) >= 0.99 * 898


def test_playing_without_a_click_is_refused():
    dice = random.Random(1)
    with pytest.raises(FugueError, match="follows no beat"):
        read([(start, 50, 60 + start % 12) for start in sorted(dice.sample(range(40_000), 200))])


def test_an_upbeat_in_a_metre_of_its_own_becomes_a_pickup():
    score = read([(480 * beat, 480, 60 + beat) for beat in range(7)], metres=[(0, 1, 4), (480, 3, 4)])
    assert (score.metres, score.pickup, score.voices[0][1].start) == ((Metre(3, 4),), 1, 3)


def test_tracks_are_put_top_first():
    assert pitches(read([(0, 480, 48)], [(0, 480, 72)], [(0, 480, 60)])) == [[72], [60], [48]]


def test_more_than_six_tracks_lose_no_note():
    score = read(*([(480 * beat, 480, 30 + 6 * track + beat) for beat in range(4)] for track in range(9)))
    assert (len(score.voices), len(list(score.notes))) == (6, 36)


def test_a_range_of_bars_starts_on_its_barline_at_its_tempo():
    score = replace(Score((line((6, 60), (6, 62)),)), tempos=(Tempo(100), Tempo(50, Fraction(2))))
    part = formats.read(formats.encode(score, ".mid", bars=(2, 2)), "part.mid")
    assert (bare(part), part.tempos) == ([[(0, 2, 60), (2, 2, 62)]], (Tempo(50),))


def raw(*events):
    track = bytes.fromhex(" ".join(events) + " 00 ff2f00")
    return formats.read(b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk" + len(track).to_bytes(4) + track, "piece.mid")


@pytest.mark.parametrize(
    "events",
    [
        "00 9043 40  60 8043 00  00 c0 28  00 9045 40  60 8045 00  00 9043 40  60 8043 00",  # A change of program.
        "00 9043 40  60 43 00  00 f0 03 7e7f f7  00 45 40  60 45 00  00 43 40  60 43 00",  # Status runs over a message.
        "00 9043 40  60 43 00  00 45 40  60 45 00  00 43 40",  # The last note never ends.
        "00 9043 40  60 45 40  60 45 00  00 43 40  60 43 00",  # Nor does the first, whose pitch comes again.
    ],
)
def test_no_note_is_lost_to_a_quirk_of_the_file(events):
    assert bare(raw(events)) == [[(0, 1, 67), (1, 1, 69), (2, 1, 67)]]


def test_an_upbeat_is_estimated_and_said_to_be_a_guess():
    tune = line((1, 62), (2, 67), (1, 69), (2, 71), (1, 69), (1, 67), (1, 69), (1, 66), (2, 67))
    score = read([(int(480 * n.start), int(480 * n.length), n.pitch) for n in tune], metres=[(0, 3, 4)])
    assert (score.pickup, score.voices[0][1].start, UPBEAT_GUESSED in score.remarks) == (1, 3, True)
    overruled = correct(score, upbeat="0")
    assert (overruled.voices[0][0].start, UPBEAT_GUESSED in overruled.remarks) == (0, False)


@pytest.mark.parametrize("name", [name for name in formats.library.names() if not name.startswith("chorale")])
def test_no_upbeat_is_invented_for_a_fugue(name):
    fugue = formats.load(name)
    notes = [(int(480 * n.start), int(480 * n.length), n.pitch) for n in fugue.before(64).notes]
    assert UPBEAT_GUESSED not in read(notes, metres=[(0, *fugue.metres[0][:2])]).remarks


def test_named_tracks_keep_their_order_and_a_singer_who_waits_is_a_voice():
    midi = pretty_midi.PrettyMIDI()
    for name, heard in ("Alto", [60]), ("Tenor", [64]), ("Bass", []), ("Words by me", []):
        midi.instruments.append(pretty_midi.Instrument(0, name=name))
        midi.instruments[-1].notes += [pretty_midi.Note(80, pitch, 0, 1) for pitch in heard]
    score = formats.load(midi)
    assert (score.names, pitches(score)) == (("Alto", "Tenor", "Bass"), [[60], [64], []])

import pytest

from fugue import formats
from fugue.analysis.faults import parallels
from fugue.compose.choir.options import RANGES
from fugue.compose.harmonise import harmonise
from fugue.compose.rewrite import rewrite
from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.formats.typed import parse_melody
from fugue.grid import Grid
from fugue.score import Key
from tests.pieces import given_notes, new_notes


def intervals_above_bass(grid, step):
    return {(pitch - grid.pitch[step].min()) % 12 for pitch in grid.pitch[step]}


@pytest.mark.parametrize("voice", range(4))
def test_any_given_line_gets_three_singable_voices_that_rest_at_its_fermatas(voice):
    chorale = formats.load("chorale-g-major")
    setting = harmonise(chorale, voice=voice)
    grid = Grid.of(setting)
    assert setting.voices[voice] == chorale.voices[voice] and setting.end == chorale.end
    for line, (low, high) in zip(setting.voices, RANGES, strict=True):
        assert all(low <= note.pitch <= high for note in line if note.new)
    assert len(parallels(grid)) == 0
    for end in {note.end for note in chorale.voices[voice] if note.fermata} | {chorale.end}:
        assert intervals_above_bass(grid, end // grid.step - 1) - {7} in ({0, 3}, {0, 4})


@pytest.mark.parametrize(("key", "bass"), [(None, 7), (Key.parse("E minor"), 4)])
def test_the_key_is_found_or_overridden(shared, key, bass):
    setting = harmonise(formats.load(shared / "files" / "melody_g_major.mid"), key=key)
    assert setting.voices[3][-1].pitch % 12 == setting.key.tonic == bass


def test_the_harmony_covers_exactly_the_melody(shared):
    setting = harmonise(formats.load(shared / "files" / "melody_11_beats.mid"))
    assert [sum(note.length for note in line) for line in setting.voices] == [11] * 4


def test_a_melody_too_high_stays_and_the_rest_can_be_sung(shared):
    melody = formats.load(shared / "files" / "melody_too_high.mid")
    setting = harmonise(melody)
    assert setting.voices[0] == melody.voices[0]
    assert all(
        low <= n.pitch <= high for line, (low, high) in zip(setting.voices[1:], RANGES[1:], strict=True) for n in line
    )


def test_the_best_guess_cadences():
    setting = harmonise(parse_melody("C4 D4 E4 F4 G4 F4 E4 D4 C4"), key=Key(), best=True)
    assert [note.pitch % 12 for note in setting.voices[3][-2:]] == [7, 0]


def test_the_best_guess_has_semiquavers_only_where_the_tune_has():
    setting = harmonise(formats.load("chorale-a-major"), best=True)
    struck = {note.start for note in setting.voices[0]}
    assert all(note.start in struck or note.start % 0.5 == 0 for note in new_notes(setting))


def test_a_model_of_one_piece_says_that_it_cannot():
    with pytest.raises(FugueError, match="ridge cannot"):
        harmonise(formats.load("chorale-g-major"), Settings("ridge"))


@pytest.mark.parametrize(
    ("name", "voices"), [("fugue-c-minor", [1]), ("fugue-f-minor", [0, 2]), ("fugue-b-major", None)]
)
def test_a_rewrite_changes_only_its_cells_and_joins_without_parallels(name, voices):
    piece = formats.load(name)
    rewritten, (start, stop) = rewrite(piece, (17, 20), voices), (piece.bar(17).start, piece.bar(20).end)
    assert new_notes(rewritten) and all(start <= note.start and note.end <= stop for note in new_notes(rewritten))
    for voice, (old, kept) in enumerate(zip(piece.voices, given_notes(rewritten), strict=True)):
        chosen = voices is None or voice in voices
        assert kept == tuple(note for note in old if not (chosen and start <= note.start and note.end <= stop))
    assert not [step for step, _, _ in parallels(Grid.of(rewritten)) if 4 * start <= step <= 4 * stop]


def test_rewriting_a_whole_chorale_keeps_its_length_and_pauses():
    chorale = formats.load("chorale-g-major")
    again = rewrite(chorale, (chorale.bars[0].number, chorale.bars[-1].number))
    assert again.end == chorale.end and all(note.new for note in again.notes)
    assert {n.end for n in again.notes if n.fermata} == {n.end for n in chorale.notes if n.fermata}


@pytest.mark.parametrize(("bars", "voices", "cause"), [((30, 40), None, "bars 1 to 31"), ((2, 3), [3], "no voice 4")])
def test_a_rewrite_beyond_the_piece_is_refused(bars, voices, cause):
    with pytest.raises(FugueError, match=cause):
        rewrite(formats.load("fugue-c-minor"), bars, voices)


def test_a_short_phrase_before_a_rest_is_rewritten_and_not_dropped():
    tune = parse_melody("4/4 r:4 | r:2 G4 E4 | r:4 | C4:4")
    assert all(new_notes(rewrite(tune, (2, 2), settings=Settings(seed=seed))) for seed in range(5))


def test_a_melody_shorter_than_a_step_comes_back_alone_from_the_best_guess_too():
    blip = parse_melody("C4:1/16")
    assert harmonise(blip, best=True) == harmonise(blip)
    assert not new_notes(harmonise(blip, best=True))

import pytest

from fugue import formats
from fugue.compose.settings import Settings
from fugue.grid import Grid, choose_step
from fugue.lab.blind import deal
from fugue.score import Note

MODELS = [Settings("dummy", mode="raw")] * 2


@pytest.mark.parametrize("seed", range(3))
def test_only_the_notes_tell_the_excerpts_apart(seed):
    excerpts = deal(MODELS, seed).excerpts
    assert [excerpt.model for excerpt in excerpts].count("dummy") == 2 <= len(excerpts) - 2
    assert len({excerpt.bar for excerpt in excerpts}) == len(excerpts)
    assert len({(s.title, s.key, s.tempos, s.metres, len(s.bars)) for s, _, _ in excerpts}) == 1
    assert {note[3:] for excerpt in excerpts for note in excerpt.score.notes} == {Note(0, 1, 60)[3:]}


def test_bachs_excerpts_are_his_notes():
    title, excerpts = deal(MODELS, 1)
    piece = next(formats.load(name) for name in formats.library.names() if formats.library.title(name) == title)
    step = choose_step(piece)
    for score, _, bar in (excerpt for excerpt in excerpts if excerpt.model is None):
        heard, first = Grid.of(score, step).pitch, piece.bar(bar).start // step
        assert (heard == Grid.of(piece).pitch[first : first + len(heard)]).all()

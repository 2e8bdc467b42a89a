from fractions import Fraction

import pytest

from fugue import formats
from fugue.errors import FugueError
from fugue.score import Score
from tests.formats.music import bare, line

SCORE = Score((line(("1/2", 72), ("1/4", 74)), line(("1/4", None), ("1/2", 48))))


@pytest.mark.parametrize(
    "data",
    [
        b"72\t0\r\n72\t48\r\n74\t48\r\n",
        b"My fugue, no. 2\n\nsoprano,bass\n72,0\n,\n72,48\n74,48",
        b"\xef\xbb\xbfS;B;\n72,0;0,0;\n72,0;48,0;\n74,0;48,0;\n",
        b"Voice 1  Voice 2\n 72   0\n 72  48\n 74  48\n",
        b",0,1\n0,72,0\n1,72,48\n2,74,48\n",
        b'"0","72"\n"48","72"\n"48","74"\n',
        b"# saved by NumPy\n7.2e+01 0.0e+00\n7.2e+01 4.8e+01\n7.4e+01 4.8e+01\n",
        "72\t0\n72\t48\n74\t48\n".encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(data):
    assert bare(formats.read(data, "table.csv")) == bare(SCORE)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"72,48\n72,48\n74,48\n7", "line 4 has 1 columns"),
        (b"#N/A,48\n72,48\n74,48", "line 1: '#N/A' is not a pitch"),
        (b"72,48\n72.5,48\n74,48", "line 2: '72.5' is not a pitch"),
        (b"72,48\n440,48\n74,48", "line 2: '440' is not a pitch"),
        (b"60 61 62 63 64 65 66", "limit of 6 voices"),
        (b"Dear Anna Magdalena", "no row of numbers"),
        (b"0 0\n0 0", "no pitched notes"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(data, cause):
    with pytest.raises(FugueError, match=cause):
        formats.read(data, "table.txt")


def test_writing_says_what_a_table_cannot_hold():
    assert formats.encode(SCORE, ".txt") == b"72\t0\n72\t48\n74\t48\n"
    assert not formats.losses(SCORE, ".txt")
    assert "loses 1 note" in formats.losses(Score((line((Fraction(1), 60), (1, 60)),)), ".csv")[0]

"""Words survive every task."""

import pytest

from fugue.compose.bass import add_bass
from fugue.compose.continuation import continue_piece
from fugue.compose.harmonise import harmonise
from fugue.compose.rewrite import rewrite
from fugue.compose.settings import Settings
from fugue.formats.typed import parse_melody
from fugue.models.bach_prop import Design, pretrained
from fugue.words import sung, verses

QUICK = Settings(polish=0)
HYMN = parse_melody("""X:1
C:Anon
M:4/4
L:1/4
K:G
V:Treble
"G"G A B c | d3/2 d/ B2 | c B A A | G4 |]
w:One two three four five and six sev-en eight nine ten
w:Sec-ond * verse has few-er words_ to * sing
V:Bass
G,2 G, E, | D,2 G,2 | C,2 D,2 | G,4 |]
W:3. The last verse
""")
TASKS = {
    "continue": lambda: continue_piece(HYMN, QUICK, bars=1),
    "harmonise": lambda: harmonise(HYMN, QUICK),
    "add a bass": lambda: add_bass(HYMN, pretrained(Design("prop-both"), "all")),
    "rewrite": lambda: rewrite(HYMN, (1, 3), settings=QUICK),
    "rewrite by the dummy": lambda: rewrite(HYMN, (2, 4), settings=Settings("dummy")),
}


@pytest.mark.parametrize("task", TASKS)
def test_each_syllable_keeps_its_time_and_has_a_note(task):
    result = TASKS[task]()
    assert sung(result.voices[0]) == sung(HYMN.voices[0])
    assert not any(syllable.delay for note in result.notes for syllable in note.words)
    assert (result.composer, result.stanzas, result.chords) == (HYMN.composer, HYMN.stanzas, HYMN.chords)


def test_a_given_bass_takes_the_words_of_the_tune():
    result = harmonise(HYMN, QUICK, voice=3)
    assert verses(result.voices[3]) == verses(HYMN.voices[0])
    assert result.voice_names == ("Soprano", "Alto", "Tenor", "Bass")

"""A project that uses every part of the file. version-2.json is this one, as it was first saved."""

from dataclasses import replace
from fractions import Fraction as F

from fugue.compose.settings import Settings
from fugue.project import Choices, Project, Work
from fugue.project.value import SearchChoices
from fugue.score import ChordSymbol, Figures, Key, Metre, Note, Score, Syllable, Tempo

TUNE = (Note(F(2), F(1), 67), Note(F(3), F(1, 3), 70, -1, new=True), Note(F(4), F(2), 66, 1, fermata=True))
SCORE = Score((TUNE, (Note(F(2), F(4), 43),)), Key(-2, True), (Metre(3, 4),), (Tempo(72.0),), F(1), "Für <b>Anna</b>")
WORK = Work(SCORE).delete_note(0, 0).change_note(1, 0, pitch=50).lock_voices([0])
SUNG = replace(
    SCORE.with_voices(
        [
            [TUNE[0]._replace(words=(Syllable("A", 1, hyphen=True), Syllable("O", 2, held=True))), *TUNE[1:]],
            SCORE.voices[1],
        ]
    ),
    key=Key.parse("G dorian"),
    remarks=("The key is a guess.",),
    names=("Cantus", ""),
    composer="Anon.",
    lyricist="Trad.",
    rights="Public domain",
    stanzas=("3. Amen",),
    chords=(ChordSymbol(F(2), "G", "m7", "Bb"),),
    figures=(Figures(F(4), ("6", "#4")),),
)
PROJECT = (
    Project(
        "unfinished",
        "For Anna",
        SUNG,
        text="G4 Bb4 F#4",
        settings=Settings("ridge", 7, power=1.5, hyperparameters=(("window", 32.0),)),
        refits={"esn": (("leak", 0.5),)},
        choices=Choices(
            2, 8, True, 90, ("esn",), True, SearchChoices("esn", "in-turn"), 40, 3, pedal_point=True, key=Key(1, True)
        ),
        subjects=(TUNE,),
        plan="{}",
        plan_is_edited=True,
        work=Work(SUNG),
        stage="quick",
    )
    .keep("First try")
    .with_work("finish", Work(SUNG).delete_note(0, 1).change_note(1, 0, pitch=50).lock_voices([0]))
)

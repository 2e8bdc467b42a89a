"""Write the built-in pieces to assets/pieces: bare notes of public-domain works by J. S. Bach.

pip download --no-deps music21==1.9.3
python scripts/extract_pieces.py music21-1.9.3.tar.gz
"""

import json
import sys
import tarfile
import tempfile
from fractions import Fraction
from pathlib import Path

import music21

from fugue.formats.library import FOLDER
from fugue.formats.voices import fold
from fugue.score import Note

STRAY_NOTES = 20  # A part with fewer only fills out chords.
# Name: title, path in the archive, key, metre, quarters per minute.
FUGUES = {
    "contrapunctus-14": ("Contrapunctus XIV", "artOfFugue_bwv1080/21", "D minor", "4/4", 121),
    "contrapunctus-1": ("Contrapunctus I", "artOfFugue_bwv1080/01", "D minor", "2/2", 112),
    "fugue-c-minor": ("Fugue in C minor, BWV 847", "bwv847/02", "C minor", "4/4", 76),
    "fugue-d-minor": ("Fugue in D minor, BWV 851", "bwv851/02", "D minor", "3/4", 72),
    "fugue-f-major": ("Fugue in F major, BWV 856", "bwv856/02", "F major", "3/8", 84),
    "fugue-g-major": ("Fugue in G major, BWV 860", "bwv860/02", "G major", "6/8", 96),
    "fugue-b-major": ("Fugue in B major, BWV 868", "bwv868/02", "B major", "4/4", 63),
    "fugue-f-minor": ("Fugue in F minor, BWV 881", "bwv881/02", "F minor", "2/4", 80),
    "fugue-b-flat-minor": ("Fugue in B flat minor, BWV 891", "bwv891/02", "Bb minor", "3/2", 152),
}
CHORALES = {
    "chorale-g-major": ("Chorale: Was Gott tut, das ist wohlgetan, BWV 99/6", "bwv99.6", "G major", "4/4", 72),
    "chorale-a-major": ("Chorale: O Welt, sieh hier dein Leben, BWV 393", "bwv393", "A major", "4/4", 72),
    "chorale-c-major": ("Chorale: Ach Gott, wie manches Herzeleid, BWV 153/9", "bwv153.9", "C major", "3/4", 84),
    "chorale-f-major": ("Chorale: Wenn wir in höchsten Nöten sein, BWV 431", "bwv431", "F major", "4/4", 72),
    "chorale-b-minor": ("Chorale: Herzliebster Jesu, BWV 244/3", "bwv244.3", "B minor", "4/4", 66),
    "chorale-d-minor": ("Chorale: Vater unser im Himmelreich, BWV 90/5", "bwv90.5", "D minor", "4/4", 69),
}


def bare_notes(part: music21.stream.Part, shift: Fraction) -> list[Note]:
    notes = []
    for chord in part.stripTies().flatten().notes:
        start, length = Fraction(chord.offset) + shift, Fraction(chord.quarterLength)
        fermata = any(isinstance(mark, music21.expressions.Fermata) for mark in chord.expressions)
        notes += [Note(start, length, p.midi, int(p.alter), fermata) for p in chord.pitches if length]
    return notes


def extract(name: str, source: music21.stream.Score, title: str, key: str, metre: str, tempo: int) -> None:
    bar = Fraction(metre) * 4
    pickup = Fraction(source.parts[0].getElementsByClass("Measure")[0].highestTime) % bar
    voices = [bare_notes(part, -pickup % bar) for part in source.parts]
    strays = [note for voice in voices if len(voice) < STRAY_NOTES for note in voice]
    voices = fold([voice for voice in voices if len(voice) >= STRAY_NOTES], strays)
    rows = [[[str(n.start), str(n.length), n.pitch, n.alter, int(n.fermata)] for n in voice] for voice in voices]
    piece = {"title": title, "key": key, "metre": metre, "tempo": tempo, "pickup": str(pickup), "voices": rows}
    (FOLDER / f"{name}.json").write_text(json.dumps(piece, separators=(",", ":")) + "\n")


def main(archive: str) -> None:
    with tarfile.open(archive) as tar, tempfile.TemporaryDirectory() as scratch:
        tar.extractall(scratch, [member for member in tar if "/corpus/bach/" in member.name], filter="data")
        bach = Path(scratch, "music21-1.9.3/music21/corpus/bach")
        for name, (title, path, *facts) in FUGUES.items():
            source = music21.converter.parse(bach / f"{path}.zip", format="musedata", forceSource=True)
            extract(name, source, title, *facts)
        for name, (title, path, *facts) in CHORALES.items():
            extract(name, music21.corpus.parse(path), title, *facts)


if __name__ == "__main__":
    main(sys.argv[1])

"""Hymns, figured basses and fixed chords: `python benchmarks/hymns.py [hymns|figures|speed|pins]... [--every N]`."""

import argparse
import random
import re
import tempfile
import time
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from common import SHARED, judge, judged

from fugue import formats
from fugue.analysis.faults import find_faults
from fugue.compose.choir.demands import note_at
from fugue.compose.choir.numerals import parse_numeral
from fugue.compose.choir.options import BASS, STYLES, Pin, RefusedPinError
from fugue.compose.choir.pins import fitting_numerals
from fugue.compose.harmonise import harmonise, harmonising_task
from fugue.compose.settings import Settings
from fugue.formats.spelling import spell
from fugue.score import Metre
from fugue.words import sung

HYMNS = sorted((SHARED / "hymns").glob("*.abc"))
BASSES = sorted((SHARED / "labels" / "figured-bass").glob("*.mxl"))


def sounding(score, time):
    """From the bass up."""
    return [line[index].pitch for line in score.voices[::-1] if (index := note_at(line, time)) is not None]


def judged_parallels(score):
    """The judge takes only bars of one length."""
    return judge.parallels(judged(replace(score, metres=(Metre(),), pickup=Fraction(0))))


def hymns(every):
    """Each setting is read back from MusicXML before it is checked."""
    for style in STYLES:
        found, seconds = Counter(), []
        for path in HYMNS[::every]:
            tune = formats.load(path)
            for seed in range(4):
                start = time.process_time()
                setting = harmonise(tune, Settings(seed=seed), style=style)
                seconds.append(time.process_time() - start)
                with tempfile.TemporaryDirectory() as folder:
                    formats.save(setting, file := Path(folder) / "hymn.musicxml")
                    faults = find_faults(formats.load(file), rules="chorale")
                bass, *chord = sounding(setting, tune.voices[0][-1].start)
                wrong = {
                    "tunes changed": setting.voices[0] != tune.voices[0],
                    "voices with other words": sum(sung(line) != sung(tune.voices[0]) for line in setting.voices),
                    "parallels": judged_parallels(setting),
                    "errors": sum(fault.severity == "error" for fault in faults),
                    "inverted closes": {(pitch - bass) % 12 for pitch in chord} - {0, 7} not in ({3}, {4}),
                }
                found.update(wrong)
                if any(wrong.values()):
                    print(
                        f"  {path.stem}, seed {seed}:",
                        *(f.headline(setting.voice_names) for f in faults if f.severity == "error"),
                        +Counter(wrong),
                    )
        median = sorted(seconds)[len(seconds) // 2]
        print(f"{len(seconds)} settings as {style}, {median:.2f} s each: {dict(found)}   all 0", flush=True)


def figures(every):
    """A figure sounds if a voice has its letter above the bass, with its accidental or else that of the signature."""
    for style in STYLES:
        heard, total, parallels = 0, 0, 0
        for path in BASSES[::every]:
            source = formats.load(path, repeats=False)
            setting = harmonise(source, voice=BASS, style=style)
            places, parallels = spell(setting)[BASS], parallels + judged_parallels(setting)
            for start, stack in source.figures:
                if (index := note_at(setting.voices[BASS], start)) is not None:
                    classes = {pitch % 12 for pitch in sounding(setting, start)[1:]}
                    wanted = [
                        _meanings(figure, places[index], source.key.signature) for figure in stack if figure != "_"
                    ]
                    heard, total = heard + sum(bool(each & classes) for each in wanted), total + len(wanted)
        print(f"{total} figures as {style}: {heard / total:.1%} sound, {parallels} parallels   97%, 0", flush=True)


def _meanings(figure, bass, signature):
    sign, number, stroke = re.fullmatch(r"([#bn]*)(\d*)(\+?)", figure).groups()
    natural = (bass + 2 * (int(number or 3) - 1) + 1) % 7 - 1
    usual = (natural - signature + 1) % 7 + signature - 1
    places = {"": [usual + 7 * bool(stroke)], "n": [natural], "#": [natural + 7, usual + 7]}
    return {7 * place % 12 for place in places.get(sign, [natural - 7, usual - 7])}


def speed(every):
    """Beside music21's realiser on the opening of each bass, as far as it finds a way."""
    from music21 import key, note, pitch
    from music21.figuredBass import realizer

    from fugue.formats.typed import pitch_name

    seconds = Counter()
    for path in BASSES[:: 12 * every]:
        source = formats.load(path, repeats=False).before(16)
        stacks, line = (
            dict(source.figures),
            realizer.FiguredBassLine(key.Key(pitch.Pitch(source.key.tonic), "minor" if source.key.minor else "major")),
        )
        for index, each in enumerate(source.voices[-1]):
            name = pitch_name(source, -1, index)
            stack = ",".join(figure for figure in stacks.get(each.start, ()) if figure != "_")
            line.addElement(note.Note(name[0] + name[1:].replace("b", "-"), quarterLength=each.length), stack or None)
        harmonise(source, voice=BASS)
        jobs = {
            style: lambda style=style, source=source: harmonise(source, voice=BASS, style=style) for style in STYLES
        }
        for name, job in (jobs | {"music21": line.realize}).items():
            start = time.process_time()
            job()
            seconds[name] += time.process_time() - start
    for style in STYLES:
        print(f"As {style}: {seconds['music21'] / seconds[style]:.1f} times as fast as music21's realiser   2")


def pins(every):
    """Three chords on each tune, drawn from those that have its note."""
    for style in STYLES:
        rng, found = random.Random(0), Counter()
        for path in HYMNS[::every]:
            given = harmonising_task(tune := formats.load(path)).given
            starts = [note.start for note in rng.sample(given.voices[0], 3)]
            fixed = [Pin(at, rng.choice(fitting_numerals(given, at, given.key) or ["I"])) for at in starts]
            while fixed:
                try:
                    setting = harmonise(tune, style=style, pins=fixed)
                    break
                except RefusedPinError as error:
                    fixed.remove(error.pin)
                    found["refused"] += 1
            for start, numeral in fixed:
                chord = parse_numeral(numeral, given.key.minor)
                classes = [(pitch - given.key.tonic) % 12 for pitch in sounding(setting, start)]
                is_whole = set(chord.tones) - set(chord.tones[2:3]) <= set(classes) and set(classes[:3]) <= set(
                    chord.tones
                )
                found["obeyed" if is_whole and classes[0] == chord.tones[chord.inversion] else "neither"] += 1
        print(f"Fixed chords as {style}: {dict(found)}   neither 0", flush=True)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (hymns, figures, speed, pins)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=jobs)
    parser.add_argument("--every", type=int, default=1, help="take only every so many pieces")
    options = parser.parse_args()
    for name in options.jobs:
        jobs[name](options.every)

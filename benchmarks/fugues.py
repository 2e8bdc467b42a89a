"""Subjects, combinations, completions and new fugues, beside their targets. About ten minutes.

python benchmarks/fugues.py [subjects] [combination] [contrapunctus] [others] [plans] [keys] [speed]
"""

import csv
import sys
from itertools import count
from statistics import fmean, median
from time import perf_counter

from common import CORPUS, judge, judged, yardsticks

from fugue import formats
from fugue.analysis.key import estimate_key
from fugue.analysis.subjects import find_subjects
from fugue.compose.fugue.combinations import find_combinations
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME
from fugue.compose.fugue.planning import blank_page, broken_off, plan_completion, plan_fugue
from fugue.compose.fugue.writing import complete_fugue, take, write
from fugue.compose.phrasing import material
from fugue.compose.settings import Settings
from fugue.lab.corpus import HELD_OUT_FUGUES
from fugue.score import Key

FIRST_BAR, SEEDS = 239, 10
NOTTEBOHM = [(THEME, 0, 0, 74), ("II", 1, 4, 65), ("I", 3, 24, 50), ("III", 2, 40, 58)]  # Voice, sixteenth, pitch.


def show(name, figure, target):
    print(f"{name:58} {f'{figure:.3f}' if isinstance(figure, float) else figure!s:>10}   {target}", flush=True)


def fugue(name):
    return formats.load(CORPUS / "well-tempered-clavier" / f"{name}.krn")


def subjects():
    with (CORPUS / "subject-entries.csv").open() as file:
        rows = list(csv.DictReader(file))
    counts = {name: _matched(name, rows) for name in sorted({row["fugue"] for row in rows})}
    for label, names in (("all 23 fugues", counts), ("the 4 held out", counts.keys() & set(HELD_OUT_FUGUES))):
        found, labelled, right, reported = map(sum, zip(*(counts[name] for name in names), strict=True))
        show(f"Entries found, {label}", found / labelled, "at least 0.90, aim 0.97")
        show(f"Precision, {label}", right / reported, "at least 0.90, aim 0.97")
    piece = formats.load("contrapunctus-14")
    bars = [piece.bar_at(subject.notes[0].start).number for subject in find_subjects(piece).subjects]
    show("Subjects of Contrapunctus XIV start in bars", bars, "1, 114, 193")


def _matched(name, rows):
    """Exact entries found and labelled; entries right and reported. One to one, in a voice, within a quarter note."""
    unmatched, entries = [row for row in rows if row["fugue"] == name], find_subjects(fugue(name)).entries
    labelled, everything = sum(row["label"] == "S" for row in unmatched), len(unmatched)
    for entry in entries:
        near = [r for r in unmatched if int(r["voice"]) == entry.voice and abs(float(r["onset_q"]) - entry.onset) <= 1]
        unmatched = [row for row in unmatched if row not in near[:1]]
    missed = sum(row["label"] == "S" for row in unmatched)
    return labelled - missed, labelled, everything - len(unmatched), len(entries)


def combination():
    plan = plan_completion(formats.load("contrapunctus-14"))
    found = [
        [(e.subject, e.voice, 4 * (e.onset - plan.start), plan.notes(e)[0].pitch) for e in entries]
        for _, entries in find_combinations(plan, ["I", "II", "III", THEME])
    ]
    show(f"Rank of Nottebohm's combination among {len(found)} accepted", found.index(NOTTEBOHM) + 1, "is among them")


def contrapunctus():
    piece, first = formats.load("contrapunctus-14"), 16 * (FIRST_BAR - 1)
    written = (take(plan_completion(piece, seed), piece, Settings(seed=seed)) for seed in range(SEEDS))
    plans, scores, _ = zip(*written, strict=True)
    grids = list(map(judged, scores))
    reports = [judge.report([grid], grids[0].cut(0, first), first) for grid in grids]
    entries = [judge.entries(grid.cut(first)) for grid in grids]
    passed = {
        "every note of Bach's": [tuple(n for n in score.notes if not n.new) == tuple(piece.notes) for score in scores],
        "all four subjects together": map(judge.combines_all_four, entries),
        "the theme in every voice": [len({e["voice"] for e in es if e["subject"] == "theme"}) == 4 for es in entries],
        "no parallels": [each["parallels_per_100_bars"] == 0 for each in reports],
        "at most 1% of chords beyond two hands": [each["beyond_two_hands"] <= 0.01 for each in reports],
        "a close on D": [judge.closes_on(grid.cut(first), 2) for grid in grids],
    }
    for name, results in passed.items():
        show(f"Completions with {name}", sum(results), f"{SEEDS} of {SEEDS}")
    show("With an entry in a major key", sum(any(not e.key.minor for e in p.entries) for p in plans), "at least 5")
    show("Different plans in eight seeds", len({plan.entries for plan in plans[:8]}), "at least 7")
    show("Different endings", len({tuple(n.pitch for v in score.voices for n in v[-2:]) for score in scores}), "")
    show("Bars", f"{min(plan.bars for plan in plans)} to {max(plan.bars for plan in plans)}", "")
    show("Worst share of chords beyond two hands", max(each["beyond_two_hands"] for each in reports), "")


def others(names=HELD_OUT_FUGUES, seeds=(0,)):
    halves, new = [], []
    for name in names:
        whole = fugue(name)
        half = broken_off(whole, whole.bars[len(whole.bars) // 2].number)
        subject = whole.with_voices([find_subjects(whole).subjects[0].notes])
        for seed in seeds:
            halves.append(_musts(plan_completion(half, seed), half, seed))
            for voices in (2, 3, 4):
                new.append(_musts(plan_fugue(subject, voices, seed), blank_page(subject, voices), seed, is_new=True))
    for label, results in (("Completed halves", halves), ("New fugues", new)):
        for must in results[0]:
            show(f"{label} with {must}", sum(result[must] for result in results), f"{len(results)} of {len(results)}")


def _musts(plan, piece, seed, is_new=False):
    score = write(plan, piece, Settings(seed=seed, polish=0.3))
    grid, first = judged(score), int(4 * plan.start)
    stating = {
        entry.voice for entry in find_subjects(score, [plan.themes[0].notes]).entries if entry.onset >= plan.start
    }
    musts = {
        "the subject in every voice": len(stating) == plan.voices,
        "no parallels": judge.parallels(grid, first) == 0,
        "a cadence in the key": judge.closes_on(grid.cut(first), piece.key.tonic),
    }
    middle = [e for e in plan.entries if e.subject != COUNTERSUBJECT and e.form != "answer" and e.key != plan.key]
    return musts | (
        {
            "two entries in related keys": len(middle) >= 2,
            "a countersubject heard twice": sum(entry.subject == COUNTERSUBJECT for entry in plan.entries) >= 2,
        }
        if is_new
        else {}
    )


def plans(names=HELD_OUT_FUGUES):
    by_subject = [
        [plan_fugue(piece, min(len(piece.voices), 4), seed) for seed in range(8)] for piece in map(fugue, names)
    ]
    found = [plan for own in by_subject for plan in own]

    def comes_home(plan):
        whole = (e for e in plan.entries if (e.subject, e.key, e.form) == ("I", plan.key, "upright"))
        return any(entry.onset >= 0.75 * plan.end for entry in whole)

    show(
        "Fewest different plans in eight seeds", min(len({p.entries for p in own}) for own in by_subject), "at least 7"
    )
    show("New fugues with a tonic entry in the last quarter", fmean(map(comes_home, found)), "at least 0.85")
    for note, target in (("dominant", "at most 0.33"), ("tonic", "Bach 0.15")):
        show(f"Ending on a {note} pedal", fmean(bool(p.pedal) and p.pedal_note == note for p in found), target)
    show("Median crotchets", float(median(plan.end for plan in found)), "Bach 184")
    show("Median entries", median(sum(e.subject != COUNTERSUBJECT for e in p.entries) for p in found), "Bach 12")


def keys():
    """Each fugue of the Well-Tempered Clavier, cut at every other bar from 30% on, with no key signature to go by."""
    with (CORPUS / "keys.csv").open() as file:
        known = dict(csv.reader(file))
    right = []
    for path in sorted((CORPUS / "well-tempered-clavier").glob("*.krn")):
        piece, key = formats.load(path), Key.parse(known[path.stem])
        for bar in piece.bars[len(piece.bars) * 3 // 10 :: 2]:
            found = estimate_key(piece.before(bar.start))
            right.append((found.tonic, found.minor) == (key.tonic, key.minor))
    show(f"Keys right in {len(right)} cuts", fmean(right), "at least 0.99")


def speed():
    piece, seeds, waits = formats.load("contrapunctus-14"), count(), []

    def complete():
        seed = next(seeds)
        fresh, started, heard = piece.with_voices(piece.voices), perf_counter(), []
        material._remembered.cache_clear()

        def listen(share, music):
            if not heard and any(note.new and note.start < piece.end < note.end + 1 for note in music().notes):
                heard.append(perf_counter() - started)

        complete_fugue(fresh, Settings(seed=seed), progress=listen)
        waits.extend(heard)

    show("Yardsticks for a completion, from analysis to notes", round(yardsticks(complete, 3)), "at most 300")
    show("Seconds until its first bars are there", median(waits[1:]), "at most 1")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (subjects, combination, contrapunctus, others, plans, keys, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()

"""Subjects, combinations, completions and new fugues, beside their targets. About two minutes.

python benchmarks/fugues.py [subjects] [combination] [contrapunctus] [others] [speed]
"""

import csv
import sys

from common import CORPUS, judge, judged, yardsticks

from fugue import formats
from fugue.analysis.subjects import find_subjects
from fugue.compose.fugue.combinations import find_combinations
from fugue.compose.fugue.plan import COUNTERSUBJECT, THEME
from fugue.compose.fugue.planning import blank_page, broken_off, plan_completion, plan_fugue
from fugue.compose.fugue.writing import complete_fugue, write
from fugue.compose.settings import Settings
from fugue.lab.corpus import HELD_OUT_FUGUES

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
    grids = [judged(complete_fugue(piece, Settings(seed=seed))) for seed in range(SEEDS)]
    bach = grids[0].cut(0, first)
    takes, entries = [judge.report([grid], bach, first) for grid in grids], [judge.entries(g.cut(first)) for g in grids]
    passed = {
        "36 to 64 bars": [36 <= take["bars"] <= 64 for take in takes],
        "all four subjects together": map(judge.combines_all_four, entries),
        "also all four inverted": [
            judge.combines_all_four([e for e in es if e["form"] == "inverted"]) for es in entries
        ],
        "a close on D": [judge.closes_on(grid.cut(first), 2) for grid in grids],
        "the theme in every voice": [len({e["voice"] for e in es if e["subject"] == "theme"}) == 4 for es in entries],
    }
    for name, results in passed.items():
        show(f"Completions with {name}", sum(results), f"{SEEDS} of {SEEDS}")
    show("Fewest entries", min(map(len, entries)), "at least 12")
    for name, limit in {
        "parallels_per_100_bars": 0,
        "rest_share": 0.25,
        "beyond_two_hands": 0.01,
        "longest_note_bars": 3,
    }.items():
        show(f"Worst {name}", max(take[name] for take in takes), f"at most {limit}")
    pooled = judge.report(grids, bach, first)
    show("Pooled imitation", pooled["imitation"], "at least 0.55")
    show("Pooled divergence", pooled["divergence"]["mean"], "at most 0.03")
    limits = {"copied_bar_share": 0.15, "repeated_bar_share": 0.15, "non_chord_beats": 0.3}
    for name, limit in (limits | {"rough_dissonances_per_100_bars": "15, aim 6"}).items():
        show(f"Pooled {name}", pooled[name], f"at most {limit}")


def others(names=HELD_OUT_FUGUES, seeds=(0, 1)):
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
    score = write(plan, piece, Settings(seed=seed))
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
            "at least 24 bars": len(score.bars) >= 24,
            "two entries in related keys": len(middle) >= 2,
            "a countersubject heard twice": sum(entry.subject == COUNTERSUBJECT for entry in plan.entries) >= 2,
        }
        if is_new
        else {}
    )


def speed():
    piece = formats.load("contrapunctus-14")
    seeds = iter(range(SEEDS))
    cost = yardsticks(lambda: complete_fugue(piece, Settings(seed=next(seeds))))
    show("Yardsticks for a completion, from analysis to notes", round(cost), "at most 200, aim 60")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (subjects, combination, contrapunctus, others, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()

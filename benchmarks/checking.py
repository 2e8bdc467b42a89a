"""How many planted faults the checker marks, and how seldom it faults Bach."""

import sys
from collections import Counter
from pathlib import Path
from random import Random

from common import CORPUS, SHARED, yardsticks

from fugue import formats
from fugue.analysis.faults import find_faults
from fugue.lab.analyses import read_analyses
from fugue.lab.corpus import HELD_OUT

sys.path.append(str(Path(__file__).parents[1]))

from tests.analysis.planting import CLEAN, marked_shares  # noqa: E402


def plant(title, scores, rules):
    found = marked_shares(scores, rules, 40, Random(0))
    marks, worst = sum(found.values(), []), min(found, key=lambda kind: sum(found[kind]) / len(found[kind]))
    print(f"  {title}: {sum(marks) / len(marks):.1%} of {len(marks)}, of {len(found)} kinds", end="")
    print(f"; least, {worst}: {sum(found[worst])} of {len(found[worst])}")


def count(title, scores, rules):
    counts = Counter(fault.severity for score in scores for fault in find_faults(score, rules=rules))
    errors, warnings = (100 * counts[each] / sum(len(score.bars) for score in scores) for each in ("error", "warning"))
    print(f"  {len(scores)} {title}, {rules}: {errors:.2f} errors and {warnings:.1f} warnings")


def main():
    analyses = read_analyses(SHARED / "labels" / "harmony", CORPUS / "Jsb16thSeparated.json")
    chorales = [piece.score for piece in analyses["test"] + analyses["valid"]]
    print("Planted faults that are marked in the right bar and voices. Must: 95%")
    for rules, scores in CLEAN.items():
        plant(f"{len(scores)} clean exercises, {rules}", scores, rules)
    plant("10 held-out chorales", chorales[:10], "chorale")
    print("Bach, in 100 bars. Must, under the free rules: at most 2 errors")
    count("held-out chorales", chorales, "free")
    count("held-out fugues", [formats.load(p) for p in sorted(CORPUS.rglob("*.krn")) if p.stem in HELD_OUT], "free")
    count("fugues for reference", [formats.load(path) for path in sorted(SHARED.glob("reference/*.mid"))], "free")
    count("held-out chorales", chorales, "chorale")
    fugue = formats.load("contrapunctus-14")
    for title, score in ("a chorale", chorales[0]), ("Contrapunctus XIV", fugue):
        print(f"Checking {title}: {yardsticks(lambda score=score: find_faults(score)):.1f} yardsticks")


if __name__ == "__main__":
    main()

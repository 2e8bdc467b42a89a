"""Count Bach's habits: `python scripts/count_habits.py FOLDER...` writes them to assets/."""

import sys
from pathlib import Path

import msgspec

from fugue.analysis import habits
from fugue.compose.phrasing import odds
from fugue.compose.phrasing.material import Material
from fugue.grid import Grid
from fugue.lab.corpus import gather
from fugue.lab.critic import habits_of
from fugue.models.bach.critic import weights

if __name__ == "__main__":
    scores = gather([Path(name) for name in sys.argv[1:]]).training
    pieces = [Material.of(score, Grid.of(score)) for score in scores if len(score.voices) > 2]
    fugues, chorales = [each for each in pieces if each.statements], [each for each in pieces if each.is_hymn]
    odds.save(odds.count(fugues))
    weights.save(habits_of([each.score for each in fugues])._asdict())
    styles = {"fugues": fugues, "chorales": chorales}
    ranges = {style: habits.measure_ranges(each.grid for each in group) for style, group in styles.items()}
    habits.SHIPPED.write_bytes(msgspec.json.encode(ranges) + b"\n")
    print(f"{len(fugues)} fugues and {len(chorales)} chorales")

"""Count Bach's habits: `python scripts/count_habits.py FOLDER...` writes assets/phrases.json and assets/habits.json."""

import sys
from pathlib import Path

import msgspec

from fugue.analysis import habits
from fugue.compose.phrasing import odds
from fugue.compose.phrasing.material import Material
from fugue.grid import Grid
from fugue.lab.corpus import gather

if __name__ == "__main__":
    scores = gather([Path(name) for name in sys.argv[1:]]).training
    pieces = [Material.of(score, Grid.of(score)) for score in scores if len(score.voices) > 2]
    fugues, chorales = [each for each in pieces if each.statements], [each for each in pieces if each.is_hymn]
    odds.save(odds.count(fugues))
    styles = {"fugues": fugues, "chorales": chorales}
    ranges = {style: habits.measure_ranges(each.grid for each in group) for style, group in styles.items()}
    habits.SHIPPED.write_bytes(msgspec.json.encode(ranges) + b"\n")
    print(f"{len(fugues)} fugues and {len(chorales)} chorales")

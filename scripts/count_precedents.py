"""Rebuild assets/precedents.npz: `python scripts/count_precedents.py CHORALES.json`."""

import sys
from pathlib import Path

from fugue.grid import Grid
from fugue.lab.corpus import gather
from fugue.models.bach.precedents import count

if __name__ == "__main__":
    chorales = gather([Path(source) for source in sys.argv[1:]]).training
    count(map(Grid.of, chorales))
    print(f"Counted {len(chorales)} chorales")

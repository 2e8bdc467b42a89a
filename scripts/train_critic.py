"""Train the shipped critic further: `python scripts/train_critic.py fugue FOLDER... [--quick]`."""

import argparse
from pathlib import Path

import numpy as np

from fugue.compose.search import tuning
from fugue.compose.settings import Settings
from fugue.lab.corpus import gather, music21_chorales
from fugue.lab.critic import correction, fugue_correction, is_model_fugue
from fugue.models.bach.critic.weights import load_critic, save

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("style", choices=("fugue", "chorale", "whole fugue"))
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--quick", action="store_true", help="the critic of a quick take")
    parser.add_argument("--model", default="bach", help="weights that have not learned these sources")
    parser.add_argument("--steps", type=float, nargs="+", default=[0.08] * 10 + [0.04] * 4, help="one for each round")
    parser.add_argument("--passages", type=int, default=80, help="in a round")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chorales, name = options.style == "chorale", options.style + " quick" * options.quick
    pieces = gather(options.sources + music21_chorales() * chorales).training
    pieces = [piece for piece in pieces if (len(piece.voices) == 4 if chorales else len(piece.voices) > 2)]
    pieces = list(filter(is_model_fugue, pieces)) if name == "whole fugue" else pieces
    tuning.PLANS = (1, 1, 1)  # One plan is a third of the work, and its music errs in the same ways.
    for seed, step in enumerate(options.steps, options.seed):
        settings = Settings(model=options.model, seed=seed, polish=0 if options.quick else 1)
        if name == "whole fugue":
            weights, difference = fugue_correction(pieces, settings, options.passages)
        else:
            weights, difference = correction(pieces, chorales, settings, options.passages)
        save({name: (load_critic(name) + step * weights).astype(np.float16)})
        print(f"round {seed}: {difference:.1%} of events differ", flush=True)

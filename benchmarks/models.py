"""The paper's models against their targets. Name the parts to run: takes, accuracy, speed, esn, search, sizes."""

import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from common import CORPUS, SHARED, seconds, yardsticks

from fugue import formats
from fugue.compose.continuation import continue_piece
from fugue.compose.settings import Settings
from fugue.lab.evaluation import Split, evaluate, folds, study_grid
from fugue.lab.search import Search
from fugue.models import cache, registry
from fugue.models.encoding import Classes
from fugue.models.esn import Esn
from fugue.models.ridge import Ridge
from fugue.models.threads import one_thread
from fugue.score import Score

PIECE = formats.load("contrapunctus-14")
PITCH = study_grid(PIECE).pitch
CANDIDATES = int(os.environ.get("CANDIDATES", 6))  # The paper's 100 take scikit-learn ten minutes.


@contextmanager
def empty_cache() -> Iterator[None]:
    cache.forget()
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, FUGUE_CACHE=folder):
        yield


def takes() -> None:
    print("Eight takes, judged. Targets: divergence ≤ 0.015, no parallels, crossed ≤ 0.02, copied and repeated ≤ 0.1")
    for model in registry.PAPER:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{seed}.mid") for seed in range(8)]
            for seed, path in enumerate(paths):
                formats.save(continue_piece(PIECE, Settings(model, seed)), path)
            judging = [sys.executable, SHARED / "tools" / "judge.py", *paths, "--from-bar", "239", "--bars", "30"]
            found = json.loads(subprocess.check_output(judging))
        print(
            f"  {model:6} divergence {found['median_divergence']:.4f}  parallels {found['parallels_per_100_bars']:.0f}"
            f"  crossed {found['crossed_share']:.3f}  copied {found['copied_bar_share']:.3f}"
            f"  repeated {found['repeated_bar_share']:.3f}"
            f"  rough dissonances {found['rough_dissonances_per_100_bars']:.0f}"
        )


def accuracy() -> None:
    print("Accuracy. Targets: shuffled, ridge ≥ 86% and MLP ≥ 79% (aim 84.5%); chronological, ESN ≥ 45%")
    for model in registry.PAPER:
        for split in ("shuffled", "chronological"):
            found = evaluate(PIECE, model, split=split)
            print(
                f"  {model:6} {split:14} {found.accuracy:6.1%}  on changes {found.accuracy_on_changes:6.1%}"
                f"  training {found.training_accuracy:6.1%}  repeating {found.repeat_accuracy:.1%}"
            )


def speed() -> None:
    print("A 30-bar take, with its canvas and score. Target: ≤ 2.5 yardsticks (aim 1.5); the ESN ≤ 6")
    continue_piece(PIECE, Settings("dummy", mode="raw"), bars=1)  # Compiles.
    for model in registry.PAPER:
        with empty_cache():
            first = seconds(lambda model=model: continue_piece(PIECE, Settings(model)))
            cost = yardsticks(lambda model=model: continue_piece(PIECE, Settings(model)), 9)
        print(f"  {model:6} {cost:.2f} yardsticks; the first take, which fits model and tables, {first:.1f} s")


def esn() -> None:
    from reservoirpy.nodes import Reservoir
    from reservoirpy.nodes import Ridge as Readout

    print("The ESN against reservoirpy: 2,000 units, 1% dense, on one thread. Target: as fast (aim: twice)")
    classes, ours, steps, theirs = Classes.of(PITCH), Esn(), np.arange(1, len(PITCH)), {}
    inputs, targets = classes.inputs(PITCH[:-1]).astype(float), classes.targets(PITCH[1:]).astype(float)

    def fit() -> None:
        reservoir = Reservoir(2000, lr=0.1, sr=1.0, input_scaling=0.15, rc_connectivity=0.01, seed=0)
        theirs["model"] = reservoir >> Readout(ridge=100)
        theirs["model"].fit(inputs, targets, warmup=140)

    jobs = {"fit": (lambda: ours.fit(PITCH), fit)}
    jobs["run"] = lambda: ours.scores(PITCH, steps), lambda: theirs["model"].run(inputs)
    with one_thread():
        for name, pair in jobs.items():
            own, other = (median(seconds(job) for _ in range(3)) for job in pair)
            print(f"  {name}: {own:.2f} s against {other:.2f} s, {other / own:.1f} times as fast")


def search() -> None:
    print(f"Ridge search: {CANDIDATES} candidates, five folds, one thread. Target: 3 times as fast, the same scores")
    _search("shuffled")
    _search("chronological")


def _search(split: Split) -> None:
    from sklearn.linear_model import Ridge as TheirRidge
    from sklearn.model_selection import RandomizedSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    plan, longest = Search("ridge", split, CANDIDATES), Ridge(window=400)
    classes = longest.classes_ = Classes.of(PITCH)
    windows, width = longest.windows(PITCH), classes.inputs(PITCH[0]).size

    def last(steps: np.ndarray, window: int) -> np.ndarray:
        return windows[steps[:, 0], -window * width :].astype(float)

    def scorer(model: TheirRidge, steps: np.ndarray, _: np.ndarray) -> float:
        return (classes.likeliest(model.predict(steps)) == PITCH[steps[:, 0]]).mean()

    grid = [
        {"functiontransformer__kw_args": [{"window": each["window"]}], "ridge__alpha": [each["beta"] ** 2]}
        for each in plan.candidates()
    ]
    pipeline = make_pipeline(FunctionTransformer(last), TheirRidge(copy_X=False))
    theirs = RandomizedSearchCV(
        pipeline, grid, n_iter=len(grid), scoring=scorer, refit=False, cv=folds(len(PITCH), split)
    )
    trials = []
    with one_thread(), empty_cache(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # scikit-learn finds the smallest penalties ill-conditioned.
        own = seconds(lambda: trials.extend(plan.run(PITCH, jobs=1)))
        other = seconds(lambda: theirs.fit(np.arange(len(PITCH))[:, None], classes.targets(PITCH).astype(float)))
    scores = dict(zip(theirs.cv_results_["param_ridge__alpha"], theirs.cv_results_["mean_test_score"], strict=True))
    gap = max(abs(trial.accuracy - scores[trial.hyperparameters["beta"] ** 2]) for trial in trials)
    print(f"  {split}: {own:.1f} s against {other:.1f} s, {other / own:.1f} times as fast; scores differ by {gap:.1e}")


def sizes() -> None:
    print("Other pieces: the peak memory of the first take, which fits; the time of the next")
    bars = PIECE.bar(239).start
    repeats = ([n._replace(start=n.start + i * bars) for i in range(8) for n in v] for v in PIECE.before(bars).voices)
    pieces = {
        "two bars": PIECE.before(PIECE.bar(3).start),
        "triplets": formats.load(CORPUS / "well-tempered-clavier" / "wtc2f10.krn"),
        "six voices": formats.load(CORPUS / "other-works" / "ricercar6.krn"),
        "1,904 bars": PIECE.with_voices(repeats),
    }
    with empty_cache():
        for name, piece in pieces.items():
            print(f"  {name:11}", *(_cost(piece, model) for model in registry.PAPER), sep="  ")


def _cost(piece: Score, model: str) -> str:
    tracemalloc.start()
    continue_piece(piece, Settings(model))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{model} {peak >> 20:3} MB {seconds(lambda: continue_piece(piece, Settings(model))):.2f} s"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (takes, accuracy, speed, esn, search, sizes)}
    for name in sys.argv[1:] or parts:
        parts[name]()

"""Search for hyperparameters, and watch the trials come in."""

from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from typing import Any, get_args

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from fugue.lab.evaluation import Split, evaluate, study_grid
from fugue.lab.search import SEARCHABLE, TUNED_IN_TURN, Search, Trial, best_trial, trial_rows, tune_one_at_a_time
from fugue.models import registry
from fugue.score import Score
from fugue.ui import shell, state, tables, takes
from fugue.ui.feedback import working
from fugue.ui.pages.lab import parts
from fugue.ui.theme import GREY, PALETTE

QUICK, FULL, IN_TURN = "One-minute preset", "100 random candidates", "One parameter at a time"
CAPTIONS = {
    QUICK: "Fewer and smaller candidates.",
    FULL: "As in the paper. For the perceptron, some hours.",
    IN_TURN: "As the paper tuned it: by training accuracy, over five reservoirs.",
}
JOBS = 2  # The server is shared.
REDRAW_SECONDS = 2
SHOWN = 8
_serial = count()


@dataclass
class Run:
    """A search in this tab, as far as it has got."""

    piece: Score
    search: Search
    in_turn: bool
    trials: list[Trial] = field(default_factory=list)
    is_finished: bool = False


def section() -> None:
    with st.sidebar:
        run = _chosen_run()
        label = "Finished" if run.is_finished else "Resume" if run.trials else "Start"
        icon = ":material/done:" if run.is_finished else ":material/play_arrow:"
        started = st.button(
            label, key="search-go", type="primary", icon=icon, width="stretch", disabled=run.is_finished
        )
    pitch = study_grid(run.piece).pitch
    st.caption(
        "Which hyperparameters predict this piece best? Each dot is one candidate, with its spread over five "
        f"{'reservoirs' if run.in_turn else 'folds'}. "
        "You can stop a search at any time, and resume it later."
    )
    place = st.empty()
    if started:
        _carry_out(run, pitch, place)
    if run.trials:
        with place.container():
            _plots(run, pitch)
        _verdict(run, pitch)
    else:
        place.info("Choose a model in the sidebar, and press **Start**.", icon=":material/arrow_back:")


def _chosen_run() -> Run:
    kept: dict[str, Any] = {"persist_state": "session"}
    model = parts.model_choice("search-model", SEARCHABLE)
    methods = [QUICK, FULL, IN_TURN] if model == "esn" else [QUICK, FULL]
    method = st.radio("Method", methods, captions=[CAPTIONS[each] for each in methods], key="search-method", **kept)
    splits = get_args(Split)
    split = st.radio("Split", splits, format_func=str.title, help=parts.SPLIT_HELP, key="search-split", **kept)
    seed = st.number_input("Seed", 0, 9999, help="Chooses the candidates and the folds.", key="search-seed", **kept)
    run = Run(state.piece(), Search(model, split, seed=seed, quick=method == QUICK), method == IN_TURN)
    return takes.remembered("searches", (id(run.piece), run.search, run.in_turn), lambda: run)


def _carry_out(run: Run, pitch: np.ndarray, place: Any) -> None:
    drawn, due = 0, 0.0

    def watch(share: float, trials: list[Trial]) -> None:
        nonlocal drawn, due
        run.trials = list(trials)
        progress(share)
        if len(trials) > drawn and monotonic() > due:
            drawn, due = len(trials), monotonic() + REDRAW_SECONDS
            with place.container():
                _plots(run, pitch)

    with working("Searching") as progress:
        if run.in_turn:
            run.trials = tune_one_at_a_time(pitch, run.search.split, watch, run.search.seed)
        else:
            run.trials = run.search.run(pitch, watch, JOBS)
    run.is_finished = True
    st.rerun()


def _plots(run: Run, pitch: np.ndarray) -> None:
    """Accuracy against each hyperparameter."""
    abouts = registry.PAPER[run.search.model].hyperparameters()
    names = list(TUNED_IN_TURN if run.in_turn else run.search.candidates()[0])
    baseline = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GREY, "dash": "dash"}}
    label = {"text": "Repeat baseline", "textposition": "start", "font": {"color": GREY}}
    baseline |= {"y0": run.trials[0].repeat_accuracy, "y1": run.trials[0].repeat_accuracy, "label": label}
    with st.grid(min(len(names), 3) if len(names) != 4 else 2, min_column_width=260):
        for name in names:
            parts.plot(
                _dots([trial for trial in run.trials if trial.varied in ("", name)], name),
                abouts[name].label,
                "Accuracy",
                key=f"search-plot-{next(_serial)}",
                height=260,
                shapes=[baseline],
                xaxis={"type": "log" if abouts[name].log else "linear", "exponentformat": "power"},
                yaxis={"range": [0, 1.05], "tickformat": ".0%"},
            )


def _dots(trials: list[Trial], name: str) -> list[go.Scatter]:
    values, in_turn = [trial.hyperparameters[name] for trial in trials], any(trial.varied for trial in trials)
    spread = {"array": [trial.spread for trial in trials], "thickness": 1, "width": 0}
    mode, accuracies = "lines+markers" if in_turn else "markers", [trial.accuracy for trial in trials]
    dots = [go.Scatter(x=values, y=accuracies, error_y=spread, mode=mode, name="Validation", marker_color=PALETTE[0])]
    if in_turn:
        training = [trial.training_accuracy for trial in trials]
        dots.append(go.Scatter(x=values, y=training, name="Training", marker_symbol="diamond", line_dash="dot"))
    return dots


def _verdict(run: Run, pitch: np.ndarray) -> None:
    model, best, rows = run.search.model, best_trial(run.trials), trial_rows(run.trials)
    abouts, values = registry.PAPER[model].hyperparameters(), tuple(best.hyperparameters.items())
    columns = {"training_accuracy": "Training"} if run.in_turn else {}
    columns |= {"accuracy": f"Accuracy, {run.search.split}", "spread": "±", "repeat_accuracy": "Repeat baseline"}
    columns |= {name: abouts[name].label for name in (TUNED_IN_TURN if run.in_turn else best.hyperparameters)}
    st.subheader(f"The best of {len(rows)} {'trials' if len(rows) > 1 else 'trial'}", anchor=False)
    ranked = sorted(rows, key=lambda row: -row.get("training_accuracy", row["accuracy"]))
    st.table(parts.cells(ranked[:SHOWN], columns), hide_index=True)
    with st.container(horizontal=True):
        tables.csv_button(rows, "search", {"piece": run.piece.title, **vars(run.search), "in_turn": run.in_turn})
        text = "Compose, Compare and Refit will use these hyperparameters."
        if st.button("Hear the best on Compose", icon=":material/piano:", help=text):
            state.choose_model(model, values)
            st.switch_page(shell.link("compose"))
    unseen = parts.job(
        "Testing the best", (model, values), lambda tell: evaluate(run.piece, model, values, report=tell)
    )
    if unseen:
        st.markdown(
            f"On the last fifth of the piece, which it has not seen, the best candidate gets **{unseen.accuracy:.1%}** "
            f"right, and {unseen.accuracy_on_changes:.1%} of the changes. Repeating the last step gets "
            f"{unseen.repeat_accuracy:.1%}."
        )

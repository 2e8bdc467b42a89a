"""Search for hyperparameters, and watch the trials come in."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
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
from fugue.ui import controls, memory, state, tables, widgets
from fugue.ui.feedback import working
from fugue.ui.pages.lab import parts
from fugue.ui.theme import GREY, PALETTE

METHODS = {"quick": "One-minute preset", "full": "100 random candidates", "in-turn": "One parameter at a time"}
CAPTIONS = {
    "quick": "Fewer and smaller candidates.",
    "full": "As in the paper. For the perceptron, some hours.",
    "in-turn": "As the paper tuned it: by training accuracy, over five reservoirs.",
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

    @cached_property
    def planned(self) -> int:
        return sum(map(len, TUNED_IN_TURN.values())) if self.in_turn else len(self.search.candidates())

    @property
    def is_finished(self) -> bool:
        return len(self.trials) == self.planned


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
            _plots(run)
        _verdict(run)
    else:
        place.info("Choose a model in the sidebar, and press **Start**.", icon=":material/arrow_back:")


def _chosen_run() -> Run:
    def control(widget: Any, label: str, *shape: Any, name: str, **options: Any) -> None:
        def apply(new: Any) -> None:
            state.choose(f"The search's {name}", search=replace(state.choices().search, **{name: new}))

        widgets.control(widget, label, *shape, value=getattr(chosen, name), apply=apply, **options)

    chosen, piece = state.choices().search, state.project().source
    methods = [method for method in METHODS if method != "in-turn" or chosen.model == "esn"]
    chosen = chosen if chosen.method in methods else replace(chosen, method="quick")
    control(st.selectbox, "Model", SEARCHABLE, name="model", format_func=registry.label)
    control(st.radio, "Method", methods, name="method", format_func=METHODS.get, captions=[*map(CAPTIONS.get, methods)])
    control(st.radio, "Split", get_args(Split), name="split", format_func=str.title, help=parts.SPLIT_HELP)
    control(st.number_input, "Seed", 0, 9999, name="seed", help="Chooses the candidates and the folds.")
    search = Search(chosen.model, chosen.split, seed=chosen.seed, quick=chosen.method == "quick")
    return memory.remembered("searches", (id(piece), chosen), lambda: Run(piece, search, chosen.method == "in-turn"))


def _carry_out(run: Run, pitch: np.ndarray, place: Any) -> None:
    drawn, due = 0, 0.0

    def watch(share: float, trials: list[Trial]) -> None:
        nonlocal drawn, due
        run.trials = list(trials)
        progress(share)
        if len(trials) > drawn and monotonic() > due:
            drawn, due = len(trials), monotonic() + REDRAW_SECONDS
            with place.container():
                _plots(run)

    with working("Searching") as progress:
        if run.in_turn:
            run.trials = tune_one_at_a_time(pitch, run.search.split, watch, run.search.seed)
        else:
            run.trials = run.search.run(pitch, watch, JOBS)
    st.rerun()


def _plots(run: Run) -> None:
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


def _verdict(run: Run) -> None:
    model, best, rows = run.search.model, best_trial(run.trials), trial_rows(run.trials)
    abouts, values = registry.PAPER[model].hyperparameters(), tuple(best.hyperparameters.items())
    columns = {"training_accuracy": "Training"} if run.in_turn else {}
    columns |= {"accuracy": f"Accuracy, {run.search.split}", "spread": "±", "repeat_accuracy": "Repeat baseline"}
    columns |= {name: abouts[name].label for name in (TUNED_IN_TURN if run.in_turn else best.hyperparameters)}
    st.subheader(f"The best of {len(rows)} {'trials' if len(rows) > 1 else 'trial'}", anchor=False)
    if not run.is_finished:
        st.caption(f"The search was cut short after {len(rows)} of its {run.planned} trials. **Resume** goes on.")
    ranked = sorted(rows, key=lambda row: -row.get("training_accuracy", row["accuracy"]))
    st.table(parts.cells(ranked[:SHOWN], columns), hide_index=True)
    with st.container(horizontal=True):
        made = {"piece": run.piece.title, **vars(run.search), "count": len(rows), "in_turn": run.in_turn}
        tables.csv_button(rows, "search", made)
        text, hear = "Compose, Compare and Refit will use these.", partial(controls.hear_on_compose, model, values)
        widgets.button("Hear the best on Compose", hear, icon=":material/piano:", help=text)
    unseen = parts.job(
        "Testing the best", (model, values), lambda tell: evaluate(run.piece, model, values, report=tell)
    )
    if unseen:
        st.markdown(
            f"On the last fifth of the piece, which it has not seen, the best candidate gets **{unseen.accuracy:.1%}** "
            f"right, and {unseen.accuracy_on_changes:.1%} of the changes. Repeating the last step gets "
            f"{unseen.repeat_accuracy:.1%}."
        )

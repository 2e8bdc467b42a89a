"""Compare: the models side by side, with the same seed and sliders, and a blind test against Bach."""

from dataclasses import replace
from functools import partial
from itertools import cycle

import streamlit as st

from fugue.models import registry
from fugue.project import Work
from fugue.ui import controls, export, memory, piece, standing, state, takes, widgets, writing
from fugue.ui.blind import blind_test
from fugue.ui.charts import Line, charts, habits
from fugue.ui.feedback import working
from fugue.ui.messages import plain, reporting
from fugue.ui.player import player
from fugue.ui.ranking import ranking
from fugue.ui.takes import Request, Take
from fugue.ui.theme import DASHES, PALETTE

TABS = ("Side by side", "Blind test")


def page() -> None:
    project, is_blind = state.project(), state.view().blind
    with st.sidebar:
        models = _controls(is_blind)
    standing.heading("Compare the models", "On fugues dealt at random" if is_blind else f"On {project.title}")
    if len(models) < 2:
        st.info("Choose two or more models in the sidebar.", icon=":material/arrow_back:")
        return
    request, mode = takes.current(), "raw" if project.choices.raw else "steered"
    requests = [replace(request, settings=project.settings_for(model)).having(mode=mode) for model in models]
    binding = widgets.bound("compare-tab", TABS[is_blind], lambda tab: state.look(blind=tab == TABS[1]))
    with st.tabs(TABS, default=TABS[is_blind], **binding)[is_blind]:
        if is_blind:
            blind_test([request.settings for request in requests])
        else:
            _side_by_side(requests)


def _controls(is_blind: bool) -> list[str]:
    """The blind test chooses its own pieces, bars and seeds."""
    with st.container():
        if is_blind:
            st.caption("These set how the models write the next round.")
        else:
            piece.choose_piece()
    chosen = _models()
    controls.sliders(explained=False, model=chosen[0] if chosen and chosen[0] != "dummy" else registry.BACH)
    with st.container():
        if state.settings().power is None:
            st.caption("Until you move Power p, each model has the value that suits it.")
    with st.container():
        if not is_blind:
            controls.take_buttons(afresh=False)
            takes.passage_controls()
    with st.expander("More sliders"):
        controls.sliders([*controls.OTHER_SLIDERS, "polish"])
    return chosen


def _models() -> list[str]:
    def choose(models: list[str]) -> None:
        state.choose("The choice of models", models=tuple(name for name in names if name in models))

    def steer(is_on: bool) -> None:
        state.choose(controls.told("Post-processing", is_on), raw=not is_on)

    names, choices = registry.names(), state.choices()
    chosen = [name for name in names if choices.models is None or name in choices.models]
    looks = {"selection_mode": "multi", "format_func": registry.label, "help": controls.MODELS_HELP}
    widgets.control(st.pills, "Models", names, value=chosen, apply=choose, **looks)
    text = "Steering can make any model match the charts. Switch it off to hear where the models really differ."
    widgets.control(st.toggle, "Post-processing", value=not choices.raw, apply=steer, help=text)
    return chosen


def _side_by_side(requests: list[Request]) -> None:
    players, graphs, table, live = st.container(), st.container(), st.container(), st.container()
    stop, is_stopped = partial(memory.stop, requests), memory.is_stopped(requests)
    with live:
        shown = _first_takes(requests)
    if shown:
        with players, st.grid(2, min_column_width=380):
            for request, take in shown.items():
                _listen(request, take, is_provisional=not (is_stopped or writing.is_written(request)))
        with graphs:
            st.subheader("Against the piece", anchor=False)
            lines = [*map(_line, shown, shown.values(), cycle(DASHES))]
            charts("compare", takes.reference_name(), lines, wide=True)
            habits("compare", lines)
        with table:
            fill_table = ranking(list(shown), next(iter(shown.values())))
    if is_stopped:
        with table:
            memory.carry_on_button()
    elif unpolished := [request for request in shown if not writing.is_written(request)]:
        with live:
            writing.polished(unpolished[0], stop)
        st.rerun()
    elif shown:
        with live, working("Measuring eight takes of each model", on_stop=stop) as progress:
            fill_table(progress)


def _first_takes(requests: list[Request]) -> dict[Request, Take]:
    """The best that can be had at once from each model that can write this piece."""
    found = {}
    for request in requests:
        ready = request if writing.is_written(request) else request.quick
        if writing.is_written(ready) or not memory.is_stopped(requests):
            with reporting(), working(takes.activity(request), on_stop=partial(memory.stop, requests)) as progress:
                found[request] = takes.get(ready, progress)
    return found


def _listen(request: Request, take: Take, is_provisional: bool) -> None:
    name, label, score = f"compare-{request.settings.model}", controls.model_label(request.settings), take.at_tempo()
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(label)}**", width="stretch")
            text, action = (
                "Take this music to Compose, to edit it or rewrite a passage.",
                partial(_rework, request, take),
            )
            widgets.button("Rework", action, key=f"rework{name}", help=text, type="tertiary", icon=":material/edit:")
            export.buttons(name, [export.file("MIDI", ".mid")])
        player(
            name,
            replace(score, title=f"{label}, {score.title}"),
            bars=take.bars_heard(2),
            badge=takes.badge(request if writing.is_written(request) else request.quick),
            compact=True,
            of=score.title,
            is_provisional=is_provisional,
        )


def _rework(request: Request, take: Take) -> None:
    project = state.project().afresh().with_model(request.settings.model)
    state.do(f"Rework: {controls.model_label(request.settings)}", project.with_work("compose", Work(take.score)))
    state.go_to("compose")


def _line(request: Request, take: Take, dash: str) -> Line:
    """A model keeps its colour whichever others are chosen."""
    model = request.settings.model
    place = registry.names().index(model)
    return Line(controls.model_label(request.settings), take.comparison, PALETTE[place % (len(PALETTE) - 1)], dash)

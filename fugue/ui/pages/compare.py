"""Compare: the models side by side, with the same seed and sliders, and a blind test against Bach."""

from dataclasses import replace
from itertools import cycle

import streamlit as st

from fugue.models import registry
from fugue.project import Work
from fugue.ui import controls, export, piece, shell, state, takes
from fugue.ui.blind import blind_test
from fugue.ui.charts import Line, charts
from fugue.ui.feedback import plain, reporting, working
from fugue.ui.player import player
from fugue.ui.ranking import ranking
from fugue.ui.takes import Request, Take
from fugue.ui.theme import DASHES, PALETTE

TABS = ("Side by side", "Blind test")


def page() -> None:
    with st.sidebar:
        models = _controls()
    st.title("Compare the models", anchor=False)
    if len(models) < 2:
        st.info("Choose two or more models in the sidebar.", icon=":material/arrow_back:")
        return
    request, mode = takes.current(), "raw" if state.choice("raw") else "steered"
    requests = [replace(request, settings=state.settings_for(model)).having(mode=mode) for model in models]
    binding = controls.bound(
        "compare-tab", TABS[state.choice("blind", False)], lambda tab: state.choose("blind", tab == TABS[1])
    )
    side_by_side, blind = st.tabs(TABS, **binding)
    if blind.open:
        with blind:
            blind_test([request.settings for request in requests])
    else:
        with side_by_side:
            _side_by_side(requests)


def _controls() -> list[str]:
    piece.choose_piece()
    names = registry.names()
    chosen = [name for name in names if name in state.choice("models", ",".join(names)).split(",")]
    binding = controls.bound("models", chosen, lambda new: state.choose("models", ",".join(new)))
    st.pills("Models", names, selection_mode="multi", format_func=registry.label, help=controls.MODELS_HELP, **binding)
    text = "Steering can make any model match the charts. Switch it off to hear where the models really differ."
    binding = controls.bound("steering", not state.choice("raw"), lambda on: state.choose("raw", not on))
    st.toggle("Post-processing", help=text, **binding)
    controls.sliders(explained=False, model=chosen[0] if chosen and chosen[0] != "dummy" else registry.BACH)
    if state.settings().power is None:
        st.caption("Until you move Power p, each model has the value that suits it.")
    controls.take_buttons()
    takes.cadence_switch()
    takes.passage_controls()
    with st.expander("More sliders"):
        controls.sliders([*controls.OTHER_SLIDERS, "polish"])
    return chosen


def _side_by_side(requests: list[Request]) -> None:
    players, graphs, table, live = st.container(), st.container(), st.container(), st.container()
    with live:
        shown = _first_takes(requests)
    if shown:
        with players, st.grid(2, min_column_width=380):
            for request, take in shown.items():
                _listen(request, take)
        with graphs:
            st.subheader("Against the piece", anchor=False)
            charts("compare", takes.reference_name(), [*map(_line, shown, shown.values(), cycle(DASHES))], wide=True)
        with table:
            fill_table = ranking(list(shown), next(iter(shown.values())).comparison)
    with live:
        if takes.is_stopped(requests):
            table.button("Carry on", on_click=takes.stop, args=[None], icon=":material/resume:")
        elif unpolished := [request for request in shown if not takes.is_written(request)]:
            takes.polish(unpolished[0], on_stop=lambda: takes.stop(requests))
        elif shown:
            with working("Measuring eight takes of each model", on_stop=lambda: takes.stop(requests)) as progress:
                fill_table(progress)


def _first_takes(requests: list[Request]) -> dict[Request, Take]:
    """The best that can be had at once from each model that can write this piece."""
    found = {}
    for request in requests:
        ready = request if takes.is_written(request) else request.quick
        if takes.is_written(ready) or not takes.is_stopped(requests):
            with reporting(), working(takes.activity(request), on_stop=lambda: takes.stop(requests)) as progress:
                found[request] = takes.get(ready, progress)
    return found


def _listen(request: Request, take: Take) -> None:
    model, score = request.settings.model, take.at_tempo()
    label = registry.label(model)
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(label)}**", width="stretch")
            text = "Take this music to Compose, to edit it or rewrite a passage."
            if st.button("Rework", f"to-compose-{model}", text, type="tertiary", icon=":material/edit:"):
                _rework(model, take)
            export.button("MIDI", f"compare-{model}", replace(score, title=f"{label}, {score.title}"), ".mid")
        badge = takes.badge(request if takes.is_written(request) else request.quick)
        player(f"compare-{model}", score, bars=take.bars_heard(2), badge=badge, compact=True)


def _rework(model: str, take: Take) -> None:
    state.choose_model(model)
    state.do(state.project().start_afresh("compose").with_work("compose", Work(take.score)))
    st.switch_page(shell.link("compose"))


def _line(request: Request, take: Take, dash: str) -> Line:
    """A model keeps its colour whichever others are chosen."""
    model = request.settings.model
    place = registry.names().index(model)
    return Line(registry.label(model), take.comparison, PALETTE[place % (len(PALETTE) - 1)], dash)

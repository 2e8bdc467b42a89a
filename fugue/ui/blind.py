"""The blind test on Compare: hear unlabelled excerpts, guess, then see the answers and the score."""

import secrets
from dataclasses import dataclass, field
from string import ascii_uppercase

import streamlit as st

from fugue.compose.settings import Settings
from fugue.lab.blind import Excerpt, Round, deal
from fugue.models import registry
from fugue.ui import tables
from fugue.ui.feedback import plain, working
from fugue.ui.player import player

BACH, MODEL = "Bach", "A model"


@dataclass
class Game:
    seed: int = 0
    round: Round | None = None
    is_marked: bool = False
    answers: list[dict[str, object]] = field(default_factory=list)  # Of every marked round.


def blind_test(models: list[Settings]) -> None:
    game: Game = st.session_state.setdefault("game", Game())
    st.write(
        "Can you tell Bach from the machines? Every excerpt has the same sound, tempo and length, and comes from a "
        "fugue that no model has seen that far. Some are Bach's; each chosen model wrote one."
    )
    excerpts, ending = st.container(), st.container()
    with ending:
        may_deal = game.round is None or game.is_marked
        if may_deal and st.button("Next round" if game.round else "Start the test", type="primary"):
            _deal(game, models)
            st.rerun()
    if game.round is None:
        return
    with excerpts, st.grid(2, min_column_width=380):
        guesses = [_ask(game, index, excerpt) for index, excerpt in enumerate(game.round.excerpts)]
    with ending:
        if not game.is_marked:
            text = "Guess for every excerpt first." if None in guesses else None
            st.button(
                "Show the answers", help=text, on_click=_mark, args=[game, guesses], type="primary", disabled=bool(text)
            )
        else:
            _show_score(game, game.round)


def _deal(game: Game, models: list[Settings]) -> None:
    seed = secrets.randbelow(10**9)
    with working("Writing the excerpts") as progress:
        game.round, game.seed, game.is_marked = deal(models, seed, progress), seed, False


def _ask(game: Game, index: int, excerpt: Excerpt) -> str | None:
    with st.container():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Excerpt {ascii_uppercase[index]}**", width="content")
            guess = st.segmented_control(
                f"Who wrote excerpt {ascii_uppercase[index]}?",
                [BACH, MODEL],
                key=f"guess-{game.seed}-{index}",
                disabled=game.is_marked,
                label_visibility="collapsed",
                persist_state="session",
            )
            if game.is_marked:
                verdict = (
                    ":blue-badge[:material/check: Right]"
                    if _is_right(excerpt, guess)
                    else ":orange-badge[:material/close: Wrong]"
                )
                st.markdown(f"{verdict} {plain(_author(excerpt))}, from bar {excerpt.bar}", width="content")
        player(f"excerpt-{index}", excerpt.score, compact=True)
    return guess


def _mark(game: Game, guesses: list[str]) -> None:
    if game.round and not game.is_marked:
        game.is_marked = True
        game.answers += [
            {
                "piece": game.round.title,
                "bar": excerpt.bar,
                "author": _author(excerpt),
                "guess": guess,
                "right": _is_right(excerpt, guess),
                "seed": game.seed,
            }
            for excerpt, guess in zip(game.round.excerpts, guesses, strict=True)
        ]


def _show_score(game: Game, latest: Round) -> None:
    right, count = [bool(answer["right"]) for answer in game.answers], len(latest.excerpts)
    st.subheader(f"Your score: {sum(right[-count:])} of {count}", anchor=False)
    st.caption(f"The piece was {latest.title}. In all rounds: {sum(right)} of {len(right)}; guessing gets half.")
    guesses: dict[object, list[bool]] = {}
    for answer in game.answers:
        guesses.setdefault(answer["author"], []).append(answer["guess"] == BACH)
    rows = [{"Written by": plain(str(name)), "Taken for Bach": f"{sum(g)} of {len(g)}"} for name, g in guesses.items()]
    st.table(rows, hide_index=True, width=420)
    tables.csv_button(game.answers, "blind-test", {})


def _is_right(excerpt: Excerpt, guess: str | None) -> bool:
    return guess == (MODEL if excerpt.model else BACH)


def _author(excerpt: Excerpt) -> str:
    return registry.label(excerpt.model) if excerpt.model else "Bach himself"

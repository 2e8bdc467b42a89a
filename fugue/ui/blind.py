"""The blind test on Compare: hear unlabelled excerpts, guess, then see the answers and the score."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import streamlit as st

from fugue.compose.settings import Settings
from fugue.errors import FugueError
from fugue.lab.blind import Excerpt, Round, deal
from fugue.models import registry
from fugue.project.codec import from_json, to_json
from fugue.storage import atomic
from fugue.ui import state, tables, widgets
from fugue.ui.feedback import working
from fugue.ui.messages import plain
from fugue.ui.player import player

BACH, MODEL = "Bach", "A model"


@dataclass
class Game:
    """A browser's, on disk beside its projects."""

    seed: int = 0
    round: Round | None = None
    guesses: dict[int, str] = field(default_factory=dict)  # By excerpt.
    is_marked: bool = False
    answers: list[dict[str, Any]] = field(default_factory=list)  # Of every marked round.

    @classmethod
    def load(cls) -> "Game":
        with suppress(OSError, FugueError):
            return from_json(_path().read_bytes(), cls)
        return cls()

    def save(self) -> None:
        try:
            state.shelf().prepare()
            with atomic(_path()) as scratch:
                scratch.write_bytes(to_json(self))
        except OSError as error:
            raise FugueError(f"the test cannot be saved ({error.strerror})") from error


def blind_test(models: list[Settings]) -> None:
    game = Game.load()
    st.write(
        "Can you tell Bach from the machines? Every excerpt has the same sound, tempo and length, and comes from a "
        "fugue that no model has seen that far. Some are Bach's; each chosen model wrote one."
    )
    excerpts, ending = st.container(), st.container()
    if game.round:
        with excerpts, st.grid(2, min_column_width=380):
            for index, excerpt in enumerate(game.round.excerpts):
                _ask(game, index, excerpt)
    with ending:
        if game.round and not game.is_marked:
            text = "Guess for every excerpt first." if len(game.guesses) < len(game.round.excerpts) else None
            widgets.button("Show the answers", _mark, help=text, type="primary", disabled=bool(text))
            return
        is_dealing = st.button("Next round" if game.round else "Start the test", type="primary")
        if game.round:
            _show_score(game, game.round)
        if is_dealing:
            _deal(game, models)
            st.rerun()


def _path() -> Path:
    return state.shelf().folder / "blind-test" / "game.json"


def _deal(game: Game, models: list[Settings]) -> None:
    seed = secrets.randbelow(10**9)
    with working("Writing the excerpts") as progress:
        Game(seed, deal(models, seed, progress), answers=game.answers).save()


def _ask(game: Game, index: int, excerpt: Excerpt) -> None:
    guess, letter = game.guesses.get(index), ascii_uppercase[index]
    with st.container():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Excerpt {letter}**", width="content")
            looks = {"required": True, "disabled": game.is_marked, "label_visibility": "collapsed"}
            label, apply = f"Who wrote excerpt {letter}?", partial(_guess, game.seed, index)
            widgets.control(st.segmented_control, label, [BACH, MODEL], value=guess, apply=apply, **looks)
            if game.is_marked:
                right, wrong = ":blue-badge[:material/check: Right]", ":orange-badge[:material/close: Wrong]"
                verdict = right if _is_right(excerpt, guess) else wrong
                st.markdown(f"{verdict} {plain(_author(excerpt))}, from bar {excerpt.bar}", width="content")
        player(f"excerpt-{index}", excerpt.score, compact=True, of=str(game.seed))


def _guess(seed: int, index: int, guess: str) -> None:
    if (game := Game.load()).seed == seed and not game.is_marked:
        game.guesses[index] = guess
        game.save()


def _mark() -> None:
    game = Game.load()
    if not game.round or game.is_marked or len(game.guesses) < len(game.round.excerpts):
        return
    game.is_marked = True
    for index, excerpt in enumerate(game.round.excerpts):
        answer = {"piece": game.round.title, "bar": excerpt.bar, "author": _author(excerpt)}
        guess = game.guesses[index]
        game.answers.append(answer | {"guess": guess, "right": _is_right(excerpt, guess), "seed": game.seed})
    game.save()


def _show_score(game: Game, latest: Round) -> None:
    right, count = [bool(answer["right"]) for answer in game.answers], len(latest.excerpts)
    st.subheader(f"Your score: {sum(right[-count:])} of {count}", anchor=False)
    st.caption(f"The piece was {latest.title}. In all rounds: {sum(right)} of {len(right)}; guessing gets half.")
    guesses: dict[str, list[bool]] = {}
    for answer in game.answers:
        guesses.setdefault(answer["author"], []).append(answer["guess"] == BACH)
    rows = [{"Written by": plain(name), "Taken for Bach": f"{sum(g)} of {len(g)}"} for name, g in guesses.items()]
    st.table(rows, hide_index=True, width=420)
    tables.csv_button(game.answers, "blind-test", {})


def _is_right(excerpt: Excerpt, guess: str | None) -> bool:
    return guess == (MODEL if excerpt.model else BACH)


def _author(excerpt: Excerpt) -> str:
    if not excerpt.model:
        return "Bach himself"
    return registry.label(excerpt.model) if excerpt.model in registry.names() else excerpt.model

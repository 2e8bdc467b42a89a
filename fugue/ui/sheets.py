"""Engraved pages for the player. The browser fetches those it shows, so engraving never delays a slider."""

from secrets import token_urlsafe
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from fugue.formats.engraving import engrave
from fugue.score import Score

_offered: WeakValueDictionary[str, Score] = WeakValueDictionary()  # Each lives as long as a session holds it.


def offer(name: str, score: Score) -> str:
    """Where this session's player can fetch the score's pages: an address that cannot be guessed."""
    offers = st.session_state.setdefault("sheets", {})
    if name not in offers or offers[name][0].voices != score.voices or _frame(offers[name][0]) != _frame(score):
        offers[name] = score, token_urlsafe()
        _offered[offers[name][1]] = score
    return f"/studio/sheets/{offers[name][1]}"


def serve_sheets(request: Request) -> Response:
    score, query = _offered.get(request.path_params["token"]), request.query_params
    if score is None:
        return JSONResponse({"error": "this music is no longer on the page"}, 404)
    try:
        bars, width = (int(query["first"]), int(query["last"])), min(max(int(query["width"]), 300), 3000)
        pages = engrave(score, bars=bars, layout=query["layout"], width=width, colours={})
    except (KeyError, ValueError) as error:
        return JSONResponse({"error": str(error)}, 400)
    return JSONResponse({"pages": pages})


def _frame(score: Score) -> tuple[object, ...]:
    return score.key, score.metres, score.pickup

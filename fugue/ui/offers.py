"""Every score that a player holds is offered at an address, from which the browser fetches its pages and its files.

So engraving never delays a slider, and a download cannot be anything but the music in the player.
"""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from secrets import token_urlsafe
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from fugue import formats
from fugue.errors import FugueError
from fugue.formats.engraving import engrave
from fugue.formats.excerpt import all_bars, new_bars
from fugue.score import Score
from fugue.ui import session

Bars = tuple[int, int]
KEPT = 4  # For each player, since the browser may be a few behind.
GONE = {"error": "this music is no longer on the page"}

_offered: WeakValueDictionary[str, Score] = WeakValueDictionary()  # Each lives as long as a tab holds it.


@dataclass
class _Offers:
    by_player: dict[str, deque[tuple[Score, str]]] = field(default_factory=dict)


def offer(name: str, score: Score) -> str:
    """Where this tab's player can fetch the score: an address that cannot be guessed."""
    latest = session.get(_Offers).by_player.setdefault(name, deque(maxlen=KEPT))
    if not latest or latest[-1][0] != score:
        own, token = replace(score), token_urlsafe()  # A built-in piece would outlive the tab.
        _offered[token] = own
        latest.append((own, token))
    return f"/studio/music/{latest[-1][1]}"


def serve_sheets(request: Request) -> Response:
    score, query = _offered.get(request.path_params["token"]), request.query_params
    if score is None:
        return JSONResponse(GONE, 404)
    try:
        bars, width = (int(query["first"]), int(query["last"])), min(max(int(query["width"]), 300), 3000)
        pages = engrave(score, bars=bars, layout=query["layout"], width=width, colours={})
    except (KeyError, ValueError) as error:
        return JSONResponse({"error": str(error)}, 400)
    return JSONResponse({"pages": pages})


def serve_file(request: Request) -> Response:
    score, query = _offered.get(request.path_params["token"]), request.query_params
    if score is None:
        return JSONResponse(GONE, 404)
    try:
        bars, suffix = _bars(score, query), formats.check_suffix(query["suffix"])
        options = {name: query[name] for name in ("layout", "paper", "sound") if name in query}
        data = formats.encode(_without(score, query.get("silent", "")), suffix, bars=bars, **options)
    except (KeyError, ValueError) as error:
        return JSONResponse({"error": str(error)}, 400)
    name = quote(file_name(score.title, suffix, bars if bars != all_bars(score) else None))
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(data, media_type="application/octet-stream", headers=headers)


def file_name(title: str, suffix: str, bars: Bars | None = None) -> str:
    words = re.findall(r"[^\W_]+", title[:50]) or ["music"]
    return "-".join(words) + ("-bars-{}-{}".format(*bars) if bars else "") + suffix


def _bars(score: Score, query: Mapping[str, str]) -> Bars | None:
    """The buttons may have been drawn for a longer take."""
    if query.get("bars") == "new":
        if not (found := new_bars(score)):
            raise FugueError("there are no new bars yet")
        return found
    if "bars" not in query:
        return None
    first, last = map(int, query["bars"].split(","))
    return first, min(last, all_bars(score)[1])


def _without(score: Score, silent: str) -> Score:
    voices = tuple(() if str(voice) in silent.split(",") else notes for voice, notes in enumerate(score.voices))
    if not any(voices):
        raise FugueError("every voice is muted or empty")
    return replace(score, voices=voices)

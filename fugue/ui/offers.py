"""Every score that a player holds is offered at an address, from which the browser fetches its pages and its files.

So engraving never delays a slider, and a download cannot be anything but the music in the player.
"""

import re
import threading
from collections import deque
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from secrets import token_urlsafe
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from fugue import formats
from fugue.errors import FugueError
from fugue.formats.edition import EACH_PART, Edition
from fugue.formats.engraving import engrave
from fugue.formats.excerpt import all_bars, new_bars
from fugue.score import Score
from fugue.sound.playing import Playing
from fugue.ui import session

Bars = tuple[int, int]
KEPT = 4  # For each player, since the browser may be a few behind.
LOADING_SECONDS = 10  # The longest that a job waits for the page.
GONE = {"error": "this music is no longer on the page"}


@dataclass
class _Offer:
    score: Score
    arrived: threading.Event  # Its tab's.
    edition: Edition = Edition()


@dataclass
class _Offers:
    by_player: dict[str, deque[tuple[_Offer, str]]] = field(default_factory=dict)
    arrived: threading.Event = field(default_factory=threading.Event)  # Set once the browser has drawn a player.


_offered: WeakValueDictionary[str, _Offer] = WeakValueDictionary()  # Each lives as long as a tab holds it.


def offer(name: str, score: Score) -> str:
    """Where this tab's player can fetch the score: an address that cannot be guessed."""
    from fugue.ui import state  # Not above: the server is to listen before it loads the models' libraries.

    own, project = session.get(_Offers), state.project()
    score = replace(score, subjects=project.subjects) if project.subjects and not score.subjects else score
    latest = own.by_player.setdefault(name, deque(maxlen=KEPT))
    if not latest or latest[-1][0].score != score:
        latest.append((_Offer(score, own.arrived), token_urlsafe()))
    offered, token = latest[-1]
    offered.edition, _offered[token] = project.edition, offered
    return f"/studio/music/{token}"


def wait_for_a_player() -> None:
    """A browser that is still loading the page starts drawing it over at every message, such as a bar of progress."""
    arrived = session.get(_Offers).arrived
    for _ in range(10 * LOADING_SECONDS):
        if arrived.wait(0.1):
            break
        session.end_if_overtaken()
    arrived.set()


async def serve_arrival(request: Request) -> Response:
    if offered := _offered.get(request.path_params["token"]):
        offered.arrived.set()
    return Response(status_code=204)


def offered_score(request: Request) -> Score | None:
    offered = _offered.get(request.path_params["token"])
    return offered.score if offered else None


def serve_sheets(request: Request) -> Response:
    offered, query = _offered.get(request.path_params["token"]), request.query_params
    if offered is None:
        return JSONResponse(GONE, 404)
    try:
        bars, width = (int(query["first"]), int(query["last"])), min(max(int(query["width"]), 300), 3000)
        layout, harmony = query["layout"], query.get("harmony", "")
        pages = engrave(offered.score, bars=bars, width=width, colours={}, layout=layout, show=harmony)
    except (KeyError, ValueError) as error:
        return JSONResponse({"error": str(error)}, 400)
    return JSONResponse({"pages": pages})


def serve_file(request: Request) -> Response:
    offered, query = _offered.get(request.path_params["token"]), request.query_params
    if offered is None:
        return JSONResponse(GONE, 404)
    try:
        score, edition = offered.score, _edition(offered.edition, query)
        bars, suffix = _bars(score, query), formats.check_suffix(query["suffix"])
        data = formats.encode(score, suffix, bars=bars, sound=Playing.parse(query), **asdict(edition))
    except (KeyError, ValueError) as error:
        return JSONResponse({"error": str(error)}, 400)
    name = quote(file_name(_title(score, edition), suffix, bars if bars != all_bars(score) else None))
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(data, media_type="application/octet-stream", headers=headers)


def file_name(title: str, suffix: str, bars: Bars | None = None) -> str:
    words = re.findall(r"[^\W_]+", title[:50]) or ["music"]
    return "-".join(words) + ("-bars-{}-{}".format(*bars) if bars else "") + suffix


def _edition(own: Edition, query: Mapping[str, str]) -> Edition:
    """The print panel's files are as it says, and the others take only its credits. The harmony may be the player's."""
    edition = own if "edition" in query else Edition(title=own.title, composer=own.composer)
    return replace(edition, show=edition.show or tuple(filter(None, query.get("harmony", "").split(","))))


def _title(score: Score, edition: Edition) -> str:
    title = edition.credited(score).title
    return f"{title[:35]} {edition.part.replace(EACH_PART, 'parts')}" if edition.part else title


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

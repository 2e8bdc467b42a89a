"""Starts the studio, and decides who may reach it."""

from __future__ import annotations

import ipaddress
import os
import socket
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fugue.errors import FugueError
from fugue.ui import shell
from fugue.ui.components import STATIC, STATIC_URL
from fugue.ui.listening import serve_performance, serve_place, serve_tone
from fugue.ui.offers import serve_arrival, serve_file, serve_sheets
from fugue.ui.owners import Owners

_HERE = Path(__file__).parent
# A wheel carries the settings inside the package; a checkout has them where `streamlit run` looks.
CONFIG = _HERE / "config.toml" if (_HERE / "config.toml").is_file() else _HERE.parents[1] / ".streamlit/config.toml"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERYWHERE = ("0.0.0.0", "::")


def serve(host: str | None = None, port: int | None = None, *, open_browser: bool = True) -> None:
    """Serve until interrupted: to this computer alone, unless `host` is given."""
    options = dict(_dotted(tomllib.loads(CONFIG.read_text("utf-8"))))
    if host:
        options["server.address"] = host
    if port is not None:
        options["server.port"] = port
    _check_free(options["server.address"], port or 0)
    app = st.App(shell.main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
    app.state["open_browser"] = open_browser
    app.run(config=options)


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Load the first music while the browser loads the page."""
    threading.Thread(target=shell.warm_up, daemon=True).start()
    address, port = st.get_option("server.address"), st.get_option("server.port")
    url = f"http://{'localhost' if address in (*EVERYWHERE, '127.0.0.1') else _bracketed(address)}:{port}"
    print(f"Fugue Studio is at {url} (Ctrl+C stops it)", flush=True)
    if address in EVERYWHERE:
        print(
            f"Others on this network can open http://{socket.gethostname()}:{port}, or use your IP address", flush=True
        )
    if app.state.get("open_browser", _wants_browser()):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


class Gate:
    """Refuses requests that a foreign web site can make a browser send here, under its own name or from its pages."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif is_welcome(Headers(scope=scope), st.get_option("server.address")):
            del MutableHeaders(scope=scope)["accept-encoding"]  # So near, compressing takes longer than sending.
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("Open Fugue Studio at the address that it printed.", 403)(scope, receive, send)


class Preloading:
    """Has the browser fetch the studio's modules with the page. It would otherwise find them a few at a time."""

    LINKS = ", ".join(f"<{STATIC_URL}/{file.name}>; rel=modulepreload" for file in sorted(STATIC.glob("*.js")))

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_links(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("link", self.LINKS)
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in Headers(scope=scope).get("accept", "")
        await self.app(scope, receive, send_with_links if is_page else send)


def is_welcome(headers: Mapping[str, str], address: str) -> bool:
    """Whether a request names this server, which listens on `address`, and comes from no other site's page."""
    host = headers.get("host", "").lower()
    if headers.get("origin", f"//{host}").lower().partition("//")[2] != host:
        return False
    name = (host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]")
    if name in LOOPBACK or address in LOOPBACK:
        return name in LOOPBACK
    own = socket.gethostname().lower()
    return name in (address.lower(), own, f"{own}.local") or _is_numeric(name)


def _is_numeric(name: str) -> bool:
    """A foreign site can point its name at this computer, but cannot pass for an IP address."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _bracketed(address: str) -> str:
    return f"[{address}]" if ":" in address else address


def _check_free(address: str, port: int) -> None:
    try:
        socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise FugueError(f"cannot listen on {address}{f', port {port}' if port else ''}: {error}") from error


def _wants_browser() -> bool:
    """Under `streamlit run`: if there is a screen, unless the user asked for `--server.headless true`."""
    if st.get_option("server.headless") and not st.config.get_where_defined("server.headless").endswith(".toml"):
        return False
    return sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _serve_plotly(_: object) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), media_type="text/javascript")


MIDDLEWARE = [Middleware(Gate), Middleware(Owners), Middleware(Preloading)]
ROUTES = [
    Route("/studio/music/{token}/arrived", serve_arrival, methods=["POST"]),
    Route("/studio/music/{token}/sheets", serve_sheets),
    Route("/studio/music/{token}/file", serve_file),
    Route("/studio/music/{token}/performance", serve_performance),
    Route("/studio/sound/tone", serve_tone),
    Route("/studio/sound/place", serve_place),
    Route(f"{STATIC_URL}/plotly.js", _serve_plotly),
    Mount(STATIC_URL, StaticFiles(directory=STATIC)),
]

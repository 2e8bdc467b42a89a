"""Tells browsers apart by a cookie with a random secret, so that each has its own work."""

import re
from secrets import token_hex

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "fugue_browser"
SECONDS = 400 * 24 * 3600  # The longest that browsers allow. Every visit renews it.


class Owners:
    """Sets the cookie with every page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                secret = _or_new(HTTPConnection(scope).cookies.get(COOKIE))
                cookie = f"{COOKIE}={secret}; Max-Age={SECONDS}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        is_page = scope["type"] == "http" and "text/html" in HTTPConnection(scope).headers.get("accept", "")
        await self.app(scope, receive, send_with_cookie if is_page else send)


def current() -> str:
    """The secret of this tab's browser. One that takes no cookies is a new owner in every tab."""
    return _or_new(st.context.cookies.get(COOKIE))


def _or_new(secret: str | None) -> str:
    return secret if secret and re.fullmatch(r"[0-9a-f]{32}", secret) else token_hex(16)

"""Mounts the JavaScript modules in static/ as Streamlit components."""

import mimetypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from fugue.ui import session

STATIC = Path(__file__).parent / "static"
# The address changes with the files, so that no browser keeps those of an earlier release.
STATIC_URL = f"/studio/{max(int(file.stat().st_mtime) for file in STATIC.iterdir())}"

mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain, which browsers will not run.


@dataclass
class _Feeds:
    sent: int = 0


def feed(module: str, data: dict[str, Any]) -> None:
    """Send work in progress to a component that is already on the page: a run can draw each component only once."""
    session.get(_Feeds).sent = serial = feeds() + 1
    component(module)(key=f"feed-{serial}", data=data | {"streaming": True, "feeds": serial})


def feeds() -> int:
    """How many this session has sent. As part of a component's data, it tells which is newer, the data or a feed."""
    return session.get(_Feeds).sent


@cache
def component(module: str) -> Callable[..., Any]:
    """What mounts the default export of static/`module`.js."""
    loader = f"const {{ default: mount }} = await import(`${{location.origin}}{STATIC_URL}/{module}.js`);\n"
    script = loader + "export default (given) => mount({ ...given, data: given.data[0] });"
    mount = st.components.v2.component(f"fugue_{module}", js=script, isolate_styles=False)
    # In a bare dictionary Streamlit would look for data frames, and spend half a second importing pandas to do so.
    return lambda data=None, **options: mount(data=[data], **options)

"""Downloading a project as a file, and opening one."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from fugue.project import Project, encode
from fugue.project.file import MAX_BYTES
from fugue.ui import address, messages, widgets
from fugue.ui.offers import file_name


def download_button(label: str, project: Callable[[], Project], project_title: str, **options: Any) -> None:
    """The file is made on the click, of the project as it then is."""
    name = file_name(project_title, ".fugue.json")
    icon = ":material/download:"
    st.download_button(
        label, lambda: encode(project()), name, "application/json", on_click="ignore", icon=icon, **options
    )


def uploader(page: str) -> None:
    label = "Open a project"
    binding = widgets.bound(label, None, lambda file: address.open_file(file.getvalue(), page))
    st.file_uploader(label, "json", max_upload_size=MAX_BYTES // 10**6, **binding)
    messages.refusal(label)

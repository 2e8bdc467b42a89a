"""The address bar. On a tab's first run it says what to open; after that it is a link to the music as it stands."""

from dataclasses import dataclass, replace

import streamlit as st

from fugue import project as projects
from fugue.errors import FugueError
from fugue.project import Project
from fugue.project.document import Document
from fugue.project.starting import blank
from fugue.project.value import KINDS
from fugue.sound.playing import CHOICES
from fugue.ui import links, messages, session, state

BROWSERS_OWN = (*CHOICES, "view", "staves", "show")  # static/address.js reads and writes these.


@dataclass
class _Address:
    is_read: bool = False
    has_project: bool = False


def arrive(page: str) -> None:
    """Open the page's project."""
    address, owner = session.get(_Address), state.SHARING.get(page, page)
    address.has_project = owner in KINDS
    if not address.is_read:
        query = st.query_params.to_dict()
        state.look(**vars(links.read_view(query)))
        if owner in KINDS:
            _open(owner, query)
        address.is_read = True
    state.enter(page)


def write() -> None:
    now = st.query_params.to_dict()
    query = {name: now[name] for name in BROWSERS_OWN if name in now}
    if session.get(_Address).has_project:
        query |= links.write(state.project()) | links.write_view(state.view())
        query |= {"work": link} if (link := state.document().link) else {}
    if query != now:
        st.query_params.from_dict(query)


def open_file(data: bytes, page: str, query: links.Query | None = None) -> None:
    """Every project of a file goes to My work and to its page. If none is for this page, go to the first."""
    found = [_with_query(each, query or {}) for each in projects.decode(data)]
    for each in reversed(found):
        state.show(Document.brought(state.shelf(), each))
    if all(each.page != page for each in found):
        state.go_to(found[0].page)
    titles = "; ".join(f"{each.title} ({each.page.title()})" for each in found)
    messages.tell(f"Now in My work: {titles}.")


def _open(page: str, query: links.Query) -> None:
    """A link that leads nowhere says so, and gives as much as its settings can."""
    causes, draft = [], blank(KINDS[page][0])
    try:
        if "work" in query:
            _open_work(page, query)
            return
    except FugueError as error:
        causes.append(error)
    try:
        draft = links.begin(page, query)
    except FugueError as error:
        causes.append(error)
    state.show(Document(state.shelf(), links.read(query, draft)))
    if causes:
        messages.turn_to(page)
        text = f"This link cannot be opened: {causes[0]}. What you see instead is {draft.title}, written afresh."
        messages.refuse(messages.TOP, text)


def _open_work(page: str, query: links.Query) -> None:
    link = query["work"]
    if "-" not in link:
        open_file(state.shelf().autosave(link), page, query)
        return
    linked = Document.linked(state.shelf(), link)
    changed = links.read(query, linked.project)  # The address may have been edited by hand.
    state.show(linked if changed == linked.project else Document(state.shelf(), changed, link))
    if changed.page != page:
        state.go_to(changed.page)


def _with_query(project: Project, query: links.Query) -> Project:
    """In links of the first release, the settings were every page's, and the choices Compose's."""
    read = links.read(query, project)
    return read if project.page == "compose" else replace(project, settings=read.settings)

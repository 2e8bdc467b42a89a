"""The projects that a tab has open, and the steps that its user takes in them."""

from dataclasses import dataclass, field, replace
from typing import Any

from fugue.compose.settings import Settings
from fugue.models import registry
from fugue.project import Choices, Kind, Project
from fugue.project.document import Document
from fugue.project.history import Step
from fugue.project.shelf import Shelf
from fugue.project.starting import XIV, blank, built_in, following
from fugue.project.value import KINDS
from fugue.ui import messages, owners, session
from fugue.ui.links import View

SHARING = {"compare": "compose", "lab": "compose"}  # These pages work on Compose's project.


@dataclass
class _Tab:
    shelf: Shelf = field(default_factory=lambda: Shelf(owners.current()))
    page: str = ""  # Whose project is in hand.
    shown: dict[str, Kind] = field(default_factory=dict)  # By page.
    documents: dict[Kind, Document] = field(default_factory=dict)  # The latest of each kind.
    view: View = View()
    destination: str = ""


def shelf() -> Shelf:
    return session.get(_Tab).shelf


def document() -> Document:
    tab = session.get(_Tab)
    return tab.documents[tab.shown[tab.page]]


def project() -> Project:
    return document().project


def choices() -> Choices:
    return project().choices


def settings() -> Settings:
    """A link or a project may name a model that this studio lacks, or even a file."""
    own = project().settings
    return own if own.model in registry.names() else project().settings_for(Settings.model)


def view() -> View:
    return session.get(_Tab).view


def look(**changes: Any) -> None:
    session.get(_Tab).view = replace(view(), **changes)


def do(what: str, new: Project) -> None:
    """Take a step that can be undone. `what` names it to the user."""
    with session.lock():
        old, id = project(), document().id
        document().do(what, new)
    if document().id != id:
        messages.tell("Another tab has changed this project, so this one goes on in a copy. Both are in My work.")
    if len(new.takes) > len(old.takes) and not new.shows(new.takes[-1]):
        messages.tell("What you had edited is among the kept takes.")


def choose(what: str, **changes: Any) -> None:
    do(what, project().choosing(**changes))


def adjust(what: str, **changes: Any) -> None:
    do(what, project().adjusted(settings=replace(settings(), **changes)))


def written(asking: Project, new: Project) -> None:
    """The notes that a project asked for are there. They are dropped if its user has gone on meanwhile."""
    with session.lock():
        if project() is asking:
            document().amend(new)


def undo() -> None:
    if steps := document().history.past:
        document().undo()
        _after_travel(f"Undone: {steps[-1].what}")


def redo() -> None:
    if steps := document().history.future:
        document().redo()
        _after_travel(f"Done again: {steps[0].what}")


def bring_back(step: Step) -> None:
    """An abandoned version, beside the takes that have been kept since."""
    old, now = document().versions.get(step.version), project()
    takes = (*now.takes, *(take for take in old.takes if take not in now.takes))
    do(f"Bring back {step.what}", replace(old, name=now.name, takes=takes))


def enter(page: str) -> None:
    """Take up a page's project: the one that it last had in this tab, or else in this browser."""
    tab, page = session.get(_Tab), SHARING.get(page, page)
    if page in KINDS and page not in tab.shown:
        if latest := next((record for record in tab.shelf.records() if record.kind in KINDS[page]), None):
            with messages.attempting(messages.TOP):
                show(Document.open(tab.shelf, latest.id))
        if page not in tab.shown:
            finish_the_piece() if page == "finish" else turn_to(KINDS[page][0], is_fresh=True)
    if page in KINDS:
        tab.page = page
        if document().is_deleted:
            show(Document(tab.shelf, project()))
    messages.turn_to(page)


def show(opened: Document) -> None:
    """Put a project on its page. The one that was there stays as it is."""
    tab, page, kind = session.get(_Tab), opened.project.page, opened.project.kind
    if tab.documents.get(kind) is not opened or tab.shown.get(page) != kind:
        messages.forget_errors(page)
    tab.shown[page], tab.documents[kind] = kind, opened


def bring(new: Project) -> None:
    """Open a project on what the user has brought. It is saved at once."""
    _leave_for(Document.brought(shelf(), _with_sliders(new)))


def turn_to(kind: Kind, piece: str = "", *, is_fresh: bool = False) -> None:
    """Open the latest project of this kind, or on this built-in piece; failing that, a draft."""
    tab = session.get(_Tab)
    records = [] if is_fresh else [r for r in tab.shelf.records() if r.kind == kind and piece in ("", r.piece)]
    if not is_fresh and kind in tab.documents and piece in ("", tab.documents[kind].project.piece):
        show(tab.documents[kind])
    elif records:
        _leave_for(Document.open(tab.shelf, records[0].id))
    elif kind == "unfinished" and not piece and _on_compose().piece != XIV:
        finish_the_piece()
    else:
        _leave_for(Document(tab.shelf, _with_sliders(built_in(kind, piece) if piece else blank(kind))))


def finish_the_piece() -> None:
    """Open, for Finish, a project on the piece that Compose has."""
    composed, known = _on_compose(), session.get(_Tab).documents.get("unfinished")
    if composed.piece:
        turn_to("xiv" if composed.piece == XIV else "unfinished", composed.piece)
    elif known and known.project.source == composed.source:
        show(known)
    else:
        bring(Project("unfinished", source=composed.source))


def close(id: str) -> None:
    """Let go of a project that has been deleted."""
    tab = session.get(_Tab)
    tab.documents = {kind: each for kind, each in tab.documents.items() if each.id != id}
    tab.shown = {page: kind for page, kind in tab.shown.items() if kind in tab.documents}


def opened(id: str) -> Document:
    """One of this browser's projects as it was last saved, in place of any older copy in this tab."""
    tab = session.get(_Tab)
    fresh = Document.open(tab.shelf, id)
    tab.documents = {kind: fresh if each.id == id else each for kind, each in tab.documents.items()}
    return fresh


def go_to(page: str) -> None:
    session.get(_Tab).destination = page


def destination() -> str:
    """The page that was asked for. It says so once."""
    tab = session.get(_Tab)
    page, tab.destination = tab.destination, ""
    return page


def _after_travel(text: str) -> None:
    messages.forget_errors(project().page)
    messages.tell(text)


def _leave_for(new: Document) -> None:
    old = session.get(_Tab).documents.get(new.project.kind)
    if old and not old.is_draft and old.id != new.id:
        messages.tell(f"{old.project.title} is in My work.")
    show(new)


def _with_sliders(new: Project) -> Project:
    tab = session.get(_Tab)
    return following(new, project()) if tab.page in tab.shown else new


def _on_compose() -> Project:
    documents = session.get(_Tab).documents
    return documents["piece"].project if "piece" in documents else blank("piece")

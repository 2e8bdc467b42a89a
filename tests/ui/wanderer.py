"""A user who does things at random, and remembers what the studio must then be able to show."""

import random
import re
from collections import defaultdict
from dataclasses import replace

from fugue import formats
from fugue.project.document import Document
from fugue.project.shelf import Shelf
from fugue.ui.owners import COOKIE
from tests.ui.driver import outline

PAGES = ("compose", "finish", "harmonise", "check")
START = "?piece=fugue-d-minor&model=dummy&bars=2&polish=0"
FILES = {"MIDI": "take.mid", "MusicXML": "take.musicxml"}


def onsets(notes):
    """What every format keeps of notes."""
    return frozenset((voice, start, pitch) for voice, start, _, pitch in notes)


class Wanderer:
    """Each action is a method. `music` is the whole of what the page has, as its download gave it."""

    def __init__(self, seed, open_tab, restart):
        self.luck, self.restart_server = random.Random(seed), restart
        self.tab, self.stranger = open_tab(START), open_tab(START, stranger=True)
        self.past, self.future = defaultdict(list), defaultdict(list)  # By project.
        self.seen, self.latest, self.links, self.actions = defaultdict(set), {}, [], 0
        self.music = self.downloaded(self.tab)

    @property
    def page(self):
        return self.tab.link.partition("?")[0] or "compose"

    @property
    def version(self):
        """The project's id and that of its version; a draft has neither."""
        found = re.search(r"work=(\w+)-(\w+)", self.tab.link)
        return found.groups() if found else (None, None)

    def downloaded(self, tab):
        """Every download equals the player."""
        page, label = tab.link.partition("?")[0] or "compose", self.luck.choice(list(FILES))
        assert not tab.problems()
        if not tab.page.locator(f".st-key-player-{page}").count():
            return frozenset()
        notes, heard = (
            onsets(outline(formats.read(tab.download(label), FILES[label]))),
            onsets(tab.settle().heard(page)),
        )
        first = tab.player(page, "player.music.bars[0].start")
        assert {note for note in heard if note[1] >= first} == {note for note in notes if note[1] >= first}
        return notes

    def act(self, name, *arguments):
        """Actions return "step" if they may change the project in hand, and "same" if the music must stay."""
        (project, version), before = self.version, self.music
        self.actions += 1
        print(self.actions, name, *arguments, "at", self.tab.link)
        effect = getattr(self, name)(*arguments)
        self.music = self.downloaded(self.tab)
        now, new_version = self.version
        if effect == "same" or (effect == "step" and new_version == version):
            assert (now, self.music) == (project, before)
        elif effect == "step":
            assert project in (None, now)
            self.past[now].append(before)
            self.future[now].clear()
            self.seen[now].add(before)
        elif effect in ("undo", "redo"):
            back, forth = (self.past, self.future) if effect == "undo" else (self.future, self.past)
            assert (now, self.music) == (project, back[now].pop())
            forth[now].append(before)
        else:
            assert self.music == self.latest.get(now, self.music)
        if now:
            self.latest[now] = self.music
            self.seen[now].add(self.music)
            self.links.append((self.tab.link, self.music))
        self.check_nothing_is_lost()

    def check_nothing_is_lost(self):
        """All that any project has shown is still at some step that Undo, Redo or Bring back leads to."""
        shelf = Shelf(next(each["value"] for each in self.tab.page.context.cookies() if each["name"] == COOKIE))
        assert {record.id for record in shelf.records()} >= self.seen.keys()
        for project, shown in self.seen.items():
            document = Document.open(shelf, project)
            history = document.history
            steps = (*history.past, *history.future, *history.abandoned)
            versions = [document.project, *(document.versions.get(step.version) for step in steps)]
            reachable = [onsets(outline(version.score)) for version in versions]
            unwritten = [onsets(outline(version.source)) for version in versions if not version.work]
            assert all(music in reachable or any(music <= source for source in unwritten) for music in shown)

    def has(self, label):
        button = self.tab.button(label)
        return button.count() and button.is_enabled()

    def tool(self, name):
        tools = self.tab.page.get_by_role("radio", name=name)
        if tools.count() and not tools.is_checked():
            self.tab.press(name)
        return tools.count()

    def piece(self):
        """A short chorale with a title of its own."""
        score = formats.load(self.luck.choice(["chorale-g-major", "chorale-f-major"]))
        number, score = self.luck.randrange(10**6), score.before(score.bar(5).start)
        return f"{number}.musicxml", formats.encode(replace(score, title=f"Piece {number}"), ".musicxml")

    def tune(self):
        notes = " ".join(self.luck.choices(["C4", "D4", "E4", "F4", "G4", "A4"], k=6))
        return f"C major 4/4 C4 {notes} {self.luck.choice(['G4', 'G4', 'H9'])} C4:4"

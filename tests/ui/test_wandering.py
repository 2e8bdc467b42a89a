"""Whatever a user does, in whatever order, no music is lost and every download equals the player.

FUGUE_ROUNDS=20 FUGUE_SEED=1 pytest tests/ui/test_wandering.py    runs it long. A round has every action once.
"""

import os
from contextlib import ExitStack
from functools import partial
from urllib.parse import urlsplit

from fugue.ui.pages.my_work import SHOWN
from tests.ui.driver import PATIENCE_MS, start_server
from tests.ui.wanderer import PAGES, Wanderer

# Each action, and the pages on which it can be taken.
ACTIONS = {
    "upload": ("compose", "check"),
    "correct": ("compose", "check"),
    "slide": ("compose", "harmonise"),
    "edit": PAGES,
    "type": ("harmonise",),
    "plan": ("finish",),
    "new_take": ("compose", "finish", "harmonise"),
    "change_piece": ("compose", "finish", "harmonise"),
    "undo": PAGES,
    "redo": PAGES,
    "reload": PAGES,
    "restart": PAGES,
    "share": PAGES,
    "reopen": PAGES,
}
SOURCES = {"finish": ("Any unfinished fugue", "A new fugue"), "harmonise": ("Chorale", "Type")}


class User(Wanderer):
    def change_page(self, page):
        self.tab.visit(page.title())

    def change_piece(self, source=None):
        if self.page == "compose":
            title = self.luck.choice(["Fugue in D minor", "Fugue in C minor"])
            self.tab.click("Change piece").press("Open").choose("A piece by Bach", title).page.keyboard.press("Escape")
        else:
            self.tab.press(source or self.luck.choice(SOURCES[self.page]))

    def upload(self):
        (self.tab.upload if self.page == "compose" else self.tab.give)(*self.piece())

    def correct(self):
        opener = "Change piece" if self.page == "compose" else "Correct or transpose"
        self.tab.correct(opener, Transpose=self.luck.choice(["-2", "1"]))
        return "step"

    def slide(self):
        self.tab.slide(self.luck.choice(["Harmony", "Note length"]), self.luck.random())
        return "step"

    def edit(self):
        if self.tool("Edit notes"):
            self.tab.click(self.luck.choice([label for label in ("♭", "♯", "Delete", "Add note") if self.has(label)]))
        return "step"

    def type(self):
        self.tab.type("Your melody", self.tune())
        return "step"

    def plan(self):
        if self.tab.page.get_by_text("Entry or cadence").count():
            self.tab.remove_from_plan()
        return "step"

    def new_take(self):
        self.tab.click("New take")
        return "step"

    def undo(self, label="Undo"):
        steps = self.past if label == "Undo" else self.future
        assert bool(self.has(label)) == bool(steps[self.version[0]])
        return self.tab.click(label) and label.lower() if self.has(label) else "same"

    def redo(self):
        return self.undo("Redo")

    def reload(self):
        self.tab.reload()
        return "same"

    def restart(self):
        """The tab stays open, and must find its feet by itself."""
        player = self.tab.page.locator(f".st-key-player-{self.page}").count() and f"players.get('{self.page}')"
        old = player and self.tab.page.evaluate(f"fugueStudio.{player}.data.address")
        self.stranger.page.goto("about:blank")
        self.restart_server()
        if player:
            self.tab.page.wait_for_function(f"fugueStudio.{player}.data.address !== '{old}'", timeout=PATIENCE_MS)
        (self.tab.settle if player else self.tab.reload)()
        return "same"

    def share(self):
        """Any address that there has been gives the music that it had, to someone who then changes it."""
        if self.links:
            link, music = self.luck.choice(self.links)
            assert self.downloaded(self.stranger.go(link)) == music
            if self.stranger.button("New take").count():
                self.stranger.click("New take")
        return "same"

    def reopen(self):
        if self.latest:
            project = self.luck.choice(list(self.latest))
            self.tab.visit("My work")
            button, first = self.tab.page.locator(f".st-key-open-{project} button"), 1
            while not button.count():
                self.tab.choose("Show", f"From number {(first := first + SHOWN)}")
            button.first.click()
            self.tab.page.wait_for_url(f"**work={project}*")
            self.tab.settle()


def test_no_music_is_lost_and_every_download_equals_the_player(open_tab):
    with ExitStack() as running:
        url = running.enter_context(start_server()).url

        def restart():
            running.close()
            running.enter_context(start_server(port=urlsplit(url).port))

        user = User(int(os.environ.get("FUGUE_SEED", 0)), partial(open_tab, url=url), restart)
        for _ in range(int(os.environ.get("FUGUE_ROUNDS", 1))):
            for action in user.luck.sample(list(ACTIONS), len(ACTIONS)):
                if user.page not in ACTIONS[action]:
                    user.act("change_page", user.luck.choice(ACTIONS[action]))
                if action == "type":
                    user.act("change_piece", "Type")
                user.act(action)
        assert len(user.latest) > 1
        print(f"{user.actions} actions, {len(user.latest)} projects")

"""Drives the studio as a user does. The tests and the benchmarks share it."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
FUGUE = ["-c", "import sys, fugue.cli; sys.exit(fugue.cli.main())"]
STUDIO = [*FUGUE, "studio", "--no-browser", "--port"]
# Without the last two, Chromium imitates a graphics card on the processor.
FLAGS = ["--no-sandbox", "--mute-audio", "--disable-gpu", "--disable-software-rasterizer"]
PATIENCE_MS = 180_000  # The first run fits models and compiles.
# A busy server may take a while to begin a run, so the page is not idle until its last message has had an answer.
WATCH = """{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        window.asked = performance.now();
        window.idleSince = null;
        this.answered ??= this.addEventListener('message', () => (window.asked = window.idleSince = null)) ?? true;
        return send.call(this, message);
    };
}"""
IDLE = """() => {
    const isIdle = !(window.asked && performance.now() - window.asked < 10_000)
        && document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
        && document.querySelector('[data-testid=stMainBlockContainer] [data-testid=stElementContainer]');
    window.idleSince = isIdle ? window.idleSince ?? performance.now() : null;
    return isIdle && performance.now() - window.idleSince > 300;
}"""


class Server(NamedTuple):
    url: str
    process: subprocess.Popen


@contextmanager
def start_server(arguments=STUDIO, cwd=ROOT, port=0):
    """Run Python with these arguments and a port, by default a free one, until the block ends."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen([sys.executable, *arguments, str(port)], cwd=cwd, stdout=subprocess.DEVNULL)
    try:
        while not _listens(port):
            assert process.poll() is None, "the server did not start"
            time.sleep(0.02)
        yield Server(f"http://localhost:{port}", process)
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def launch(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        browser.close()


def _starting(words):
    return re.compile(f"^{re.escape(words)}")


def outline(score):
    lines = enumerate(score.voices)
    return {(v, round(float(n.start), 4), round(float(n.end), 4), n.pitch) for v, notes in lines for n in notes}


class Tab:
    """A Playwright page, as `page`, with the studio's own gestures. Each waits until the studio has answered."""

    def __init__(self, page, url):
        self.page, self.url, self._problems = page, url, []
        page.set_default_timeout(30_000)
        page.add_init_script(WATCH)
        page.on("pageerror", lambda error: self._problems.append(f"script error: {error.stack}"))
        page.on("request", self._check_request)

    def _check_request(self, request):
        if not request.url.removeprefix("blob:").startswith((self.url, "data:")):
            self._problems.append(f"left localhost: {request.url}")

    def problems(self):
        return self._problems + self.page.get_by_test_id("stException").all_inner_texts()

    def go(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def settle(self):
        self.page.evaluate("window.idleSince = null")
        self.page.wait_for_function(IDLE, polling=25, timeout=PATIENCE_MS)
        return self

    def visit(self, title, settle=True):
        """Go to a page by the navigation bar."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        return self.settle() if settle else self

    def reload(self):
        self.page.reload()
        return self.settle()

    @property
    def link(self):
        """The address, as `go` takes it."""
        return self.page.url.removeprefix(f"{self.url}/")

    def button(self, label):
        return self.page.get_by_role("button", name=label).first

    def click(self, label):
        self.button(label).click()
        return self.settle()

    def press(self, text):
        """Click a switch, a tab, a tool or any other choice by its words."""
        self.page.get_by_text(text, exact=True).first.click()
        return self.settle()

    def field(self, label):
        name = _starting(label)
        return self.page.get_by_role("textbox", name=name).or_(self.page.get_by_role("spinbutton", name=name)).first

    def type(self, label, text):
        self.field(label).fill(text)
        self.field(label).blur()
        return self.settle()

    def value(self, label):
        """What a slider shows."""
        return self._slider(label).get_by_test_id("stSliderThumbValue").inner_text()

    def text(self, part="stMain"):
        return self.page.get_by_test_id(part).inner_text().replace("\u2060", "")

    def errors(self):
        texts = self.page.get_by_test_id("stAlertContentError").filter(visible=True).all_inner_texts()
        return " ".join(texts).replace("\u2060", "")

    def _slider(self, label):
        return self.page.get_by_test_id("stSlider").filter(has=self.page.get_by_text(label, exact=True))

    def slide(self, label, share, settle=True):
        """Drag a slider to this share of its range."""
        slider = self._slider(label)
        slider.scroll_into_view_if_needed()
        track, thumb = slider.bounding_box(), slider.get_by_test_id("stSliderThumbValue").bounding_box()
        y = thumb["y"] + thumb["height"] + 6
        self.page.mouse.move(thumb["x"] + thumb["width"] / 2, y)
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + share * track["width"], y, steps=2)
        self.page.mouse.up()
        return self.settle() if settle else self

    def choose(self, label, option):
        """Pick from a drop-down list."""
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=_starting(option)).first.click()
        return self.settle()

    def upload(self, name, data):
        """Turn to a piece of one's own."""
        self.button("Change piece").click()
        self.page.get_by_role("tab", name="Open").click()
        self.give(name, data, "stPopoverBody").page.keyboard.press("Escape")
        return self

    def give(self, name, data, part="stSidebar"):
        """Put a file in the box that this part of the page has. The box is replaced once the file has been read."""
        box = self.page.get_by_test_id(part).locator("input[type=file]").element_handle()
        box.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})
        self.page.wait_for_function("box => !box.isConnected", arg=box, timeout=PATIENCE_MS)
        return self.settle()

    def correct(self, opener="Change piece", **fields):
        self.button(opener).click()
        panel = self.page.get_by_test_id("stPopoverBody")
        if opener == "Change piece":
            panel.get_by_text("Correct or transpose").click()
        for label, value in fields.items():
            panel.get_by_label(label, exact=True).fill(value)
            if label == "Key":
                self.page.get_by_role("option", name=value, exact=True).click()
        panel.get_by_role("button", name="Apply").click()
        self.settle().page.keyboard.press("Escape")
        return self

    def plan_editor(self):
        """Its form, opened if need be."""
        editor = self.page.locator("details").filter(has_text="Edit the plan")
        if not editor.evaluate("editor => editor.open"):
            editor.locator("summary").click()
        return editor.get_by_test_id("stForm")

    def remove_from_plan(self):
        self.plan_editor().get_by_role("button", name="Remove").click()
        return self.settle()

    def my_work(self):
        """The titles that My work lists."""
        return [
            title.replace("\u2060", "") for title in self.visit("My work").rows().locator("strong").all_inner_texts()
        ]

    def rows(self):
        return self.page.locator("[class*=st-key-project-]")

    def open_work(self, title):
        self.visit("My work").rows().filter(has=self.page.locator("strong", has_text=title)).first.get_by_role(
            "button", name="Open"
        ).click()
        self.page.wait_for_url(lambda url: "my-work" not in url)
        return self.settle()

    def download(self, label):
        """The bytes that a download button gives."""
        with self.page.expect_download() as waiting:
            self.button(label).click()
        return Path(waiting.value.path()).read_bytes()

    def player(self, name, expression):
        """Evaluate JavaScript about `player`, the object in static/player.js."""
        self.page.wait_for_function("name => window.fugueStudio?.players.get(name)?.music", arg=name)
        return self.page.evaluate(f"name => (player => {expression})(fugueStudio.players.get(name))", name)

    def notes(self, name):
        """What a player holds: dictionaries with voice, index, start, end, pitch, isNew and locked."""
        return self.player(name, "player.music.notes.map(({ group, mark, ...note }) => note)")

    def heard(self, name):
        """A player's notes, as `outline` gives a score's."""
        return {
            (note["voice"], round(note["start"], 4), round(note["end"], 4), note["pitch"]) for note in self.notes(name)
        }

    def point(self, name, time, pitch):
        """Where a time and a pitch are in a piano roll, for `page.mouse`."""
        script = f"""{{
            const roll = player.views.roll;
            roll.root.scrollIntoView({{ block: "center" }});
            roll.reveal({float(time)});
            const box = roll.surface.getBoundingClientRect();
            return [box.left + roll.x({float(time)}), box.top + roll.y({pitch} - 0.5)];
        }}"""
        return self.player(name, script)

    def click_note(self, name, note):
        self.page.mouse.click(*self.point(name, (note["start"] + note["end"]) / 2, note["pitch"]))
        return self.settle()

    def drag(self, name, start, end):
        """Select in a piano roll, from one (time, pitch) to another."""
        self.page.mouse.move(*self.point(name, *start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(name, *end), steps=3)
        self.page.mouse.up()
        return self.settle()

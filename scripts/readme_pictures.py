"""Make the README's two pictures again. Needs the `dev` extra and Chromium.

python scripts/readme_pictures.py
"""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[1]))

from fugue.cli import main  # noqa: E402
from tests.ui.driver import ROOT, Tab, launch, start_server  # noqa: E402

IMAGES = ROOT / "docs" / "images"
AROUND_THE_JOIN = """() => {
    const mark = [...document.querySelectorAll('.dir')].find(each => each.textContent.includes('ends here'));
    const own = mark.closest('.system');
    const systems = [...own.parentNode.querySelectorAll('.system')];
    const first = Math.max(0, Math.min(systems.indexOf(own) - 1, systems.length - 4));
    const boxes = systems.slice(first, first + 4).map(each => each.getBoundingClientRect());
    const [top, bottom] = [boxes[0], boxes.at(-1)];
    return { x: top.left - 16, y: top.top - 8, width: top.width + 32, height: bottom.bottom - top.top + 16 };
}"""


def completion(browser, folder: Path) -> None:
    edition = folder / "to-play.html"
    main(["complete", "--seed", "0", "--plain", "--entries", "--layout", "keyboard", "-o", str(edition)])
    page = browser.new_page(device_scale_factor=2)
    page.set_content(edition.read_text("utf-8"))
    page.screenshot(path=IMAGES / "completion.png", full_page=True, clip=page.evaluate(AROUND_THE_JOIN))


def compose(browser) -> None:
    with start_server() as server:
        page = Tab(browser.new_page(viewport={"width": 1440, "height": 900}), server.url).go().page
        page.wait_for_function("document.querySelectorAll('.js-line').length >= 5")
        page.screenshot(path=IMAGES / "compose.png")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, launch(shutil.which("chromium")) as browser:
        os.environ["FUGUE_DATA"] = folder
        completion(browser, Path(folder))
        compose(browser)

"""The synthesiser against FluidSynth and its recorded instruments, and the time from a click to sound.

python benchmarks/sound.py [timbre] [files] [tuning] [peaks] [click]
python benchmarks/sound.py notes    # draws single notes beside the recorded ones, into build/
"""

import io
import os
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
from browsing import CHROMIUM, FUGUE, ROOT, launch, new_tab, report, start_server
from common import CORPUS
from timbre import FONT, PROGRAMS, compare  # In the reference material's tools, which `common` puts on the path.

from fugue import formats
from fugue.score import Note, Score, Tempo
from fugue.sound.instruments import Touch, tone
from fugue.sound.mixing import KNEE
from fugue.sound.partials import RATE
from fugue.sound.playing import SOUNDS, Playing
from tests.sound.test_instruments import clicks, rendered
from tests.sound.test_tuning import SCALES, cents_off

RUNS = 3
STOPWATCH = """() => {
    window.stopwatch = new Promise(stop => addEventListener("click", ({ timeStamp }) => {
        const look = () => fugueStudio.level() > 0.002 ? stop(performance.now() - timeStamp) : setTimeout(look, 2);
        look();
    }, { capture: true, once: true }));
}"""


def run(*command) -> float:
    """Its seconds of processor time."""
    before = os.times()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def measure_timbre() -> None:
    for sound in PROGRAMS:
        gap = compare(sound)[2]
        report(f"Gap to the recorded {sound}", f"{gap:.1f} dB", "at most 3", gap <= 3)


def measure_files() -> None:
    """Whole commands, so that both pay for starting."""
    with tempfile.TemporaryDirectory() as folder:
        notes, wav = Path(folder) / "notes.mid", Path(folder) / "sound.wav"
        for piece, sound in [("contrapunctus-14", name) for name in PROGRAMS] + [("chorale-g-major", "organ")]:
            formats.save(formats.load(piece), notes, sound=sound)
            ours = [sys.executable, *FUGUE, "convert", notes, "--sound", sound, "-o", wav]
            peer = ["fluidsynth", "-ni", "-F", wav, FONT, notes]
            runs = [(run(*ours), run(*peer)) for _ in range(RUNS)]
            own, other = map(median, zip(*runs, strict=True))
            figure = f"{own:.1f} / {other:.1f} s = {own / other:.2f}"
            report(f"{piece}, {sound}, against FluidSynth", figure, "at most 1, aim 0.5", own <= other)


def measure_tuning() -> None:
    for temperament, pitch in zip(SCALES, (440, 415, 392, 466), strict=True):
        tones = ((key, tone(Playing(s, temperament, pitch), Touch(key))) for s in SOUNDS for key in range(36, 97))
        worst = max(abs(cents_off(found.samples[: 2 * RATE], key, temperament, pitch)) for key, found in tones)
        report(f"Worst key of any sound, {temperament} at {pitch}", f"{worst:.2f} cents", "at most 1", worst <= 1)


def measure_peaks() -> None:
    ricercar = formats.load(CORPUS / "other-works" / "ricercar6.krn")
    for sound in SOUNDS:
        samples = rendered(ricercar, Playing(sound, bring_out=True))
        peak, click = np.abs(samples).max(), 20 * np.log10(clicks(samples))
        figure, target = f"{peak:.2f}, {click:.0f} dB", f"under {KNEE}, -60 dB"
        report(f"Six voices, {sound}: peak, and above 18 kHz", figure, target, peak < KNEE and click < -60)


def measure_click() -> None:
    def time_click(tab) -> float:
        tab.page.wait_for_function("fugueStudio.level() < 1e-4")
        tab.page.evaluate(STOPWATCH)
        tab.button("Play").click()
        milliseconds = tab.page.evaluate("Promise.race([stopwatch, new Promise(stop => setTimeout(stop, 1e4, 1e4))])")
        tab.button("Pause").click()
        return milliseconds

    times = {"as the page first appears": [], "on a page at rest": [], "just after choosing another sound": []}
    with launch(CHROMIUM) as browser:
        for _ in range(RUNS):
            with start_server() as server:
                tab = new_tab(browser, server)
                tab.page.set_default_timeout(300_000)  # The first launch compiles.
                tab.page.goto(server.url, wait_until="commit")
                tab.page.wait_for_function("window.fugueStudio?.players.get('compose')?.music")
                first, rested, other = times.values()
                first.append(time_click(tab))
                rested.append(time_click(tab.settle().reload()))
                tab.page.wait_for_function("fugueStudio.level() < 1e-4")
                tab.page.get_by_label("Sound", exact=True).select_option("harpsichord")
                other.append(time_click(tab))
                tab.page.context.close()
    for name, found in times.items():
        report(f"Click to sound, {name}", f"{median(found):.0f} ms", "at most 300", median(found) <= 300)


def draw_notes() -> None:
    import matplotlib.pyplot as plt

    notes = tuple(Note(Fraction(4 * place), Fraction(2), key) for place, key in enumerate((38, 50, 62, 74, 84)))
    score, folder = Score((notes,), tempos=(Tempo(60),)), ROOT / "build"
    folder.mkdir(exist_ok=True)
    for sound in (*PROGRAMS, "flutes"):
        formats.save(score, folder / "notes.mid", sound=sound)
        run("fluidsynth", "-ni", "-F", folder / "notes.wav", FONT, folder / "notes.mid")
        ours = io.BytesIO(formats.encode(score, ".wav", sound=Playing(sound, as_written=True)))
        figure, axes = plt.subplots(2, figsize=(16, 11), layout="tight")
        for axis, file, title in zip(axes, (ours, folder / "notes.wav"), (sound, "recorded"), strict=True):
            samples = soundfile.read(file)[0][:, 0]
            samples = samples / samples.std() + np.random.default_rng(0).normal(0, 1e-6, len(samples))  # No log of 0.
            axis.specgram(samples, NFFT=2048, Fs=RATE, noverlap=1700, cmap="magma", vmin=-85, vmax=-15)
            axis.set(title=title, xlim=(0, 20), ylim=(0, 14_000))
        figure.savefig(folder / f"{sound}.png")


if __name__ == "__main__":
    os.chdir(ROOT)
    parts = {"timbre": measure_timbre, "files": measure_files, "tuning": measure_tuning, "peaks": measure_peaks}
    parts |= {"click": measure_click}
    for part in sys.argv[1:] or parts:
        (parts | {"notes": draw_notes})[part]()

"""The player sounds as its files do, and speaks MIDI."""

import io
import json

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate, find_peaks, stft

from fugue.sound.partials import RATE
from fugue.sound.tuning import cents

PIECE = "?piece=fugue-c-minor&model=dummy&from_bar=12&bars=1&tempo=150"
SECONDS = 1.7
RECORD = """async frames => {
    const { context } = fugueStudio.meter();
    const code = `registerProcessor("tape", class extends AudioWorkletProcessor {
        process([ears]) {
            if (ears.length === 2) this.port.postMessage(ears);
            return true;
        }
    })`;
    const module = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    if (!window.ears) await context.audioWorklet.addModule(module);
    const tape = new AudioWorkletNode(context, "tape", { channelCount: 2, channelCountMode: "explicit" });
    fugueStudio.meter().connect(tape).connect(context.destination);
    const ears = (window.ears = [[], []]);
    tape.port.onmessage = ({ data }) => {
        const isOn = ears[0].length ? ears[0].length < frames : data[0].some(sample => Math.abs(sample) > 1e-3);
        if (isOn) data.forEach((ear, side) => ears[side].push(...ear));
    };
}"""
# Web MIDI with one instrument, which notes what it is sent, and whose keys a test can press.
STAND_IN = """{
    const sent = [];
    const output = { id: "out", name: "Organ", state: "connected", send: (data, at) => sent.push([at, ...data]) };
    const input = { id: "in", name: "Organ", state: "connected" };
    const ports = { inputs: new Map([["in", input]]), outputs: new Map([["out", output]]) };
    navigator.requestMIDIAccess = async () => Object.assign(new EventTarget(), ports);
    window.standIn = { sent, play: (data, timeStamp) => input.onmidimessage({ data, timeStamp }) };
}"""


def wait_for_charts(tab):
    """Their first drawing holds up the page, and notes that fall due meanwhile are missed."""
    tab.page.wait_for_selector(".fs-charts .js-line", state="attached")


def recorded(tab):
    """What the player gives the speakers, from its first sound on."""
    tab.page.wait_for_function("fugueStudio.players.get('compose').transport.ready && fugueStudio.level() < 1e-5")
    tab.player("compose", "player.transport.ready")  # Even a busy server has then sent the tones.
    tab.page.evaluate(RECORD, frames := int((SECONDS + 0.1) * RATE))
    tab.button("Play").click()
    tab.page.wait_for_function(f"ears[0].length >= {frames}")
    tab.button("Pause").click()
    return np.pad(json.loads(tab.page.evaluate("JSON.stringify(ears)")), ((0, 0), (1000, 0)))


def features(ears):
    """The strongest frequency and the rise in level of each frame, and the decibels in each third of an octave."""
    hertz, _, frames = stft(ears, RATE, nperseg=2048, noverlap=2048 - 441)
    power = (np.abs(frames) ** 2).sum(axis=0)
    rises = np.diff(power**0.25).clip(0).sum(axis=0)
    bands = np.histogram(hertz, 100 * 2 ** (np.arange(21) / 3), weights=power.sum(axis=1))[0]
    return hertz[power.argmax(axis=0)], find_peaks(rises, prominence=0.3 * rises[5:].max())[0], 10 * np.log10(bands)


def check_against_its_file(tab):
    heard = recorded(tab)
    tab.button("Print and more").click()
    filed = soundfile.read(io.BytesIO(tab.download("WAV")))[0].T[:, : int(SECONDS * RATE)]
    tab.page.keyboard.press("Escape")
    delay = correlate(heard[0], filed[0], "valid").argmax()
    heard = heard[:, delay : delay + filed.shape[1]]
    (pitches, onsets, bands), (file_pitches, file_onsets, file_bands) = features(heard), features(filed)
    assert (pitches == file_pitches).mean() > 0.95 and len(set(pitches)) > 5
    assert len(onsets) > 5 and onsets == pytest.approx(file_onsets, abs=1)
    assert bands == pytest.approx(file_bands, abs=0.3)
    assert (heard - filed).std() < 0.1 * filed.std()
    return heard


def test_the_player_has_the_pitches_onsets_and_spectrum_of_its_file(open_tab):
    tab = open_tab(PIECE + "&sound=harpsichord&temperament=meantone&pitch=415&bring_out=true")
    wait_for_charts(tab)
    tab.button("Mute Upper voice").click()
    harpsichord = check_against_its_file(tab)
    tab.button("Tuning and more").click()
    tab.page.get_by_label("Sound", exact=True).select_option("organ")
    tab.page.get_by_label("Temperament").select_option("equal")
    tab.button("Back to the start").click()
    assert "temperament" not in tab.link and "pitch=415" in tab.link
    assert (check_against_its_file(tab) - harpsichord).std() > harpsichord.std()


def test_each_voice_plays_on_its_own_midi_channel_in_the_chosen_tuning(open_tab):
    tab = open_tab(PIECE + "&temperament=werckmeister&pitch=415", script=STAND_IN)
    wait_for_charts(tab)
    tab.button("Tuning and more").click()
    tab.page.get_by_label("Play through").select_option(label="MIDI instrument…")
    tab.page.get_by_label("Exactly as written").check()
    tab.button("Play").click()
    tab.page.wait_for_function("standIn.sent.length > 60")
    assert tab.page.evaluate("fugueStudio.level()") == 0
    tab.button("Pause").click()
    sent = sorted(tab.page.evaluate("standIn.sent"), key=lambda message: message[0])
    opening, struck, down, bends = tab.player("compose", "player.music.start"), [], set(), {}
    for at, status, key, value in sent:
        kind, channel = divmod(status, 16)
        if kind == 0xE:
            bends[channel] = (key + 128 * value - 8192) / 8192 * 200
        elif kind == 0x9:
            assert bends[channel] - 100 == pytest.approx(cents(key + 1, "werckmeister", 415), abs=0.1)
            struck.append((round(opening + (at - sent[0][0]) / 400, 2), channel, key + 1))
            down.add((channel, key))
        else:
            down.discard((channel, key))
    written = {(max(note["start"], opening), note["voice"], note["pitch"]) for note in tab.notes("compose")}
    assert sorted(struck) == sorted(note for note in written if note[0] <= struck[-1][0])
    assert not down and bends == {0: 0, 1: 0, 2: 0}


def test_a_tune_is_entered_on_a_midi_keyboard_and_on_the_screen(open_tab):
    tab = open_tab("harmonise?kind=typed-tune&version=Melody+alone", script=STAND_IN)
    tab.button("Enter on a keyboard").click()
    tab.button("As played").click()
    tab.button("MIDI keyboard").click()
    tab.page.get_by_text("Listening to Organ.").wait_for()
    for key, down in ((62, 0), (67, 690), (69, 1740), (71, 2110), (72, 2790)):
        for message, at in (([0x92, key, 64], down), ([0x92, key, 0], down + 300)):
            tab.page.evaluate("([message, at]) => standIn.play(message, at)", [message, at])
    for label in ("Take back", "Minim", "F♯4", "Fermata"):
        tab.page.get_by_role("button", name=label, exact=True).click()
    tab.page.wait_for_function("fugueStudio.level() > 0")
    tab.page.get_by_label("Time signature").select_option("3/4")
    tab.page.get_by_label("Length of the upbeat").select_option("1")
    tab.click("Use these notes")
    assert tab.field("Your melody").input_value().endswith("D4 | G4:3/2 A4:1/2 B4 | F#4:2^")
    assert tab.heard("harmonise") == {(0, 2, 3, 62), (0, 3, 4.5, 67), (0, 4.5, 5, 69), (0, 5, 6, 71), (0, 6, 8, 66)}

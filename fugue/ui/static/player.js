// The player. Each lives here under its name, so that it plays on while Streamlit redraws the page around it.

import * as address from "./address.js";
import { button, element, icon, isConnected, offer, swatch } from "./dom.js";
import { Music, noteId } from "./music.js";
import { Panel, learn, playing as chosen } from "./playing.js";
import { Roll } from "./roll.js";
import { Sheet } from "./sheet.js";
import { level, meter } from "./speakers.js";
import { Transport } from "./transport.js";

const FRAME_MS = 33; // Smooth enough for a cursor, and kind to a battery.
const MARK_MARGIN = 1; // Quarter notes heard before and after a marked place.
const TAKES_TEXT = "textarea, select, input:not([type=range], [type=checkbox], [type=radio], [type=file], [aria-expanded=false])";
export const players = new Map();
let latest; // The one that the space bar plays.
let wished = address.arrival; // By the link, for the first main player.
let isTabbing = false; // Whoever moves by the keyboard presses buttons with the space bar.

window.fugueStudio = { players, level, meter }; // For tests, and for the curious.

export default function mount({ data, parentElement, setTriggerValue, setStateValue }) {
  if (!players.has(data.name)) players.set(data.name, new Player());
  const player = players.get(data.name);
  if (data.stage) player.stage = parentElement;
  else if (data.streaming) player.stream(data);
  else player.place(parentElement, data, setTriggerValue, setStateValue);
}

function onKey(event) {
  isTabbing ||= event.key === "Tab";
  const isTaken = event.target.closest(isTabbing ? "input, textarea, select, button, summary, a, [role]" : TAKES_TEXT);
  const player = [latest, ...players.values()].find((each) => each?.root.isConnected);
  if (event.code !== "Space" || isTaken || !player) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "keydown" && !event.repeat) player.toggle();
}

for (const type of ["keydown", "keyup"]) addEventListener(type, onKey, true);
addEventListener("pointerdown", () => (isTabbing = false), true);

class Player {
  data = {};
  muted = new Set();
  soloed = new Set();
  report = () => {};
  waiting = [];

  constructor() {
    const tell = (text) => (this.hint.textContent = text);
    this.transport = new Transport(() => this.#refresh(), () => this.root.isConnected, tell);
    this.panel = new Panel(() => this.transport.renew(0), tell);
    this.views = { roll: new Roll(this), score: new Sheet(this) };
    this.root = element("div", { className: "fs-player" }, this.#toolbar(), this.#window(), this.#footer(), this.panel.root);
  }

  get accent() {
    return getComputedStyle(this.root).getPropertyValue("--st-primary-color") || "#5f80dd";
  }

  /** What a file needs to know in order to sound as this player does. */
  get manner() {
    return { ...chosen, silent: [...this.transport.silent] };
  }

  /** The selected bars, as times. */
  get stretch() {
    return this.selection && [this.music.bar(this.selection.bars[0]).start, this.music.bar(this.selection.bars[1]).end];
  }

  place(parent, data, report, tell) {
    Object.assign(this, { report, tell });
    if (this.root.parentNode !== parent) {
      parent.querySelector(".fs-player")?.remove();
      parent.append(this.root);
    }
    this.selection = data.selection;
    this.chosen = data.note && noteId(data.note);
    this.outlined = data.outlined && new Set(data.outlined.map(noteId));
    this.#show(data);
    this.noteView();
    if (data.provisional) navigator.sendBeacon(`${data.address}/arrived`); // The polish waits for that.
    if (this.waiting.length && data.answered !== this.asked) this.#ask();
    else if (!data.provisional) for (const resolve of this.waiting.splice(0)) resolve();
    if (data.cue && data.cue.serial !== this.cued) {
      this.cued = data.cue.serial;
      this.transport.play(data.cue.start, data.cue.end);
    }
  }

  stream(data) {
    if (data.feeds <= this.data.feeds) return;
    if (!this.root.isConnected) this.stage?.append(this.root);
    this.#show({ ...this.data, ...data });
  }

  /** Wait for the music of any change that is on its way to the server. Music being written is taken as it stands. */
  async caughtUp() {
    if (!isConnected()) throw new Error("the studio does not answer");
    if (this.data.provisional) return;
    this.#ask();
    await new Promise((resolve) => this.waiting.push(resolve));
  }

  #ask() {
    this.tell("asked", (this.asked = String(Math.random())));
  }

  noteView() {
    if (this.data.compact) return;
    const { layout } = this.views.score;
    const view = this.viewName === this.data.view ? null : this.viewName;
    address.note({ view, staves: layout.selectedIndex > 0 ? layout.value : null });
  }

  #show(data) {
    const isOther = data.of !== this.data.of && this.data.of !== undefined;
    const isAnotherStretch = isOther || data.opening !== this.data.opening || data.voices.length !== this.data.voices.length;
    if (isOther || String(data.voices) !== String(this.data.voices)) this.#listVoices(data);
    if (isOther) this.transport.unload();
    if (!this.music) this.#takeWishes(data);
    this.data = data;
    this.music = new Music(data);
    this.root.classList.toggle("fs-compact", Boolean(data.compact));
    this.badge.textContent = data.badge;
    learn(data.choices);
    this.panel.join();
    this.#listGroups();
    this.transport.load(this.music);
    this.transport.stretch = this.stretch;
    this.#setView(this.viewName ?? data.view ?? "roll", isAnotherStretch);
    this.#refresh(false);
  }

  #takeWishes({ layouts, compact }) {
    offer(this.views.score.layout, layouts);
    if (compact) return;
    if (Object.hasOwn(this.views, wished.view)) this.viewName = wished.view;
    if (Object.hasOwn(layouts, wished.staves)) this.views.score.layout.value = wished.staves;
    wished = {};
  }

  toggle() {
    latest = this;
    this.hint.textContent = "";
    if (this.transport.playing) this.transport.pause();
    else this.transport.play();
  }

  /** A click on a note or a mark. Returns whether it meant anything. */
  touch(note, mark, mayPick = true) {
    const picks = Boolean(note && mayPick && this.data.pickable && !mark);
    if (picks) {
      this.chosen = note.id;
      this.report("note", [note.voice, note.index]);
      this.view.draw();
    }
    mark ??= note?.mark;
    if (mark) {
      this.hint.textContent = mark.label;
      this.transport.play(mark.start - MARK_MARGIN, Math.min(mark.end + MARK_MARGIN, this.music.end));
    }
    return picks || Boolean(mark);
  }

  select(bars, notes) {
    const voices = notes.length ? [...new Set(notes.map((note) => note.voice))] : [...this.music.voices.keys()];
    this.#setSelection({ bars: [bars[0], Math.max(...bars)], voices: voices.sort() }, notes);
  }

  #setSelection(selection, notes = []) {
    this.selection = selection;
    this.transport.stretch = this.stretch;
    this.report("select", { ...selection, notes: notes.map((note) => [note.voice, note.index]) });
    this.view.draw();
    this.#refresh(false);
  }

  isSelected(note) {
    const stretch = this.outlined ? null : this.stretch;
    return Boolean(stretch) && this.selection.voices.includes(note.voice) && note.start >= stretch[0] && note.start < stretch[1];
  }

  #toolbar() {
    this.playButton = button("Play", () => this.toggle(), "fs-play", icon("play"), icon("pause"));
    this.loopButton = button("Loop", () => this.#toggleLoop(), "fs-icon", icon("loop"));
    const rewind = button("Back to the start", () => this.transport.seek(this.music.start), "fs-icon", icon("rewind"));
    this.seeker = element("input", { type: "range", step: "any", ariaLabel: "Position", className: "fs-seeker" });
    this.seeker.oninput = () => this.transport.seek(Number(this.seeker.value));
    this.time = element("span", { className: "fs-time" });
    this.badge = element("span", { className: "fs-badge", role: "status" });
    this.tabs = Object.entries({ roll: "Roll", score: "Score" }).map(([name, text]) =>
      Object.assign(button(text, () => this.#chooseView(name), "", text), { name }),
    );
    const tabs = element("span", { className: "fs-tabs" }, ...this.tabs);
    const parts = [this.playButton, rewind, this.loopButton, this.seeker, this.time, this.badge, tabs];
    return element("div", { className: "fs-toolbar" }, ...parts);
  }

  #window() {
    this.window = element("div", { className: "fs-window" });
    return this.window;
  }

  #footer() {
    this.voiceList = element("span", { className: "fs-voices" });
    this.groupList = element("span", { className: "fs-groups" });
    this.hint = element("span", { className: "fs-hint" });
    this.clear = button("Clear the selection", () => this.#setSelection(null), "fs-clear");
    const zoom = [
      button("Zoom out", () => this.view.zoomBy(1 / 1.5), "fs-icon", icon("minus")),
      button("Zoom in", () => this.view.zoomBy(1.5), "fs-icon", icon("plus")),
    ];
    const tools = element("span", { className: "fs-tools" }, this.clear, this.views.score.tools, this.panel.lists.sound, this.panel.opener, ...zoom);
    return element("div", { className: "fs-footer" }, this.voiceList, this.groupList, this.hint, tools);
  }

  #listVoices({ voices, palette }) {
    [this.muted, this.soloed] = [new Set(), new Set()];
    this.transport.setSilent(new Set());
    const chips = voices.map((name, voice) => {
      const mute = button(`Mute ${name}`, () => this.#toggleVoice(this.muted, voice, mute), "", "M");
      const solo = button(`Solo ${name}`, () => this.#toggleVoice(this.soloed, voice, solo), "", "S");
      return element("span", { className: "fs-voice" }, swatch(palette[voice]), element("span", {}, name), mute, solo);
    });
    this.voiceList.replaceChildren(...chips);
  }

  #listGroups() {
    const names = new Map(); // The shortest for each colour: "I", not "I inv."
    for (const { name, colour } of this.music.groups) if (!(names.get(colour)?.length <= name.length)) names.set(colour, name);
    const items = [...names].map(([colour, name]) => element("span", {}, swatch(colour), name));
    this.groupList.replaceChildren(...items);
    this.root.classList.toggle("fs-grouped", items.length > 0);
    this.hint.textContent = "";
  }

  #toggleVoice(set, voice, control) {
    if (!set.delete(voice)) set.add(voice);
    control.ariaPressed = set.has(voice);
    const isSilent = (each) => (this.soloed.size ? !this.soloed.has(each) : this.muted.has(each));
    this.transport.setSilent(new Set([...this.music.voices.keys()].filter(isSilent)));
    this.view.draw();
  }

  #toggleLoop() {
    this.loopButton.ariaPressed = this.transport.loop = !this.transport.loop;
  }

  #chooseView(name) {
    this.#setView(name, true);
    this.noteView();
  }

  #setView(name, isAnotherStretch) {
    [this.viewName, this.view] = [name, this.views[name]];
    this.root.dataset.view = name;
    for (const tab of this.tabs) tab.ariaPressed = tab.name === name;
    if (this.window.firstChild !== this.view.root) this.window.replaceChildren(this.view.root);
    this.view.show(isAnotherStretch);
  }

  /** Bring the cursor and the controls up to date, and again on every frame while the music plays. */
  #refresh(follow = true) {
    const { playing, position, clock } = this.transport;
    const { start, end } = this.music;
    const minutes = (time) => {
      const seconds = Math.max(0, Math.round(clock.seconds(time) - clock.seconds(start)));
      return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    };
    const { number } = this.music.barAt(position);
    const text = `${number ? `Bar ${number}` : "Upbeat"} · ${minutes(position)} / ${minutes(end)}`;
    if (this.time.textContent !== text) this.time.textContent = text;
    Object.assign(this.seeker, { min: start, max: end, value: position });
    this.playButton.title = this.playButton.ariaLabel = playing ? "Pause" : "Play";
    this.root.classList.toggle("fs-playing", playing);
    const [first, last] = this.data.selectable && this.selection ? this.selection.bars : [];
    const clear = first === undefined ? "" : first === last ? `Bar ${first} ×` : `Bars ${first}–${last} ×`;
    if (this.clear.textContent !== clear) this.clear.textContent = clear;
    if (follow && this.view?.isShowing(this.music)) this.view.follow(position);
    clearTimeout(this.frame);
    if (playing) this.frame = setTimeout(() => this.#refresh(), FRAME_MS);
  }
}

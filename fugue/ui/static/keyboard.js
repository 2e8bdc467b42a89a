// A keyboard on which to enter a line. Its notes stay here, to be corrected and added to, until the user sends them.

import { button, choice, element, icon, offer } from "./dom.js";
import { hasMidi, listen } from "./midi.js";
import { pitchName } from "./music.js";
import { learn, playing } from "./playing.js";
import { speakers, touchOf } from "./speakers.js";

const LENGTHS = { Semibreve: 4, Minim: 2, Crotchet: 1, Quaver: 0.5, Semiquaver: 0.25, "As played": null };
const UPBEATS = [0, 0.5, 1, 1.5, 2, 3];
const TEMPOS = [0, 50, 60, 72, 88, 104, 120, 144, 168];
const BLACK = [1, 3, 6, 8, 10];
const [LOWEST, HIGHEST] = [36, 84]; // On the screen.
const LOWEST_HEARD = 21; // On a MIDI keyboard: the bottom of a piano.
const SHORTEST_SECONDS = 0.15; // For which a key sounds.

const keyboards = new Map();
let isListening = false;

export default function mount({ data, parentElement, setTriggerValue }) {
  learn(data.choices);
  if (!keyboards.has(data.name)) keyboards.set(data.name, new Keyboard(data));
  const keyboard = Object.assign(keyboards.get(data.name), { report: setTriggerValue });
  if (keyboard.root.parentNode === parentElement) return;
  parentElement.append(keyboard.root);
  keyboard.warmUp();
}

const shown = () => [...keyboards.values()].find(({ root }) => root.checkVisibility());

async function connectMidi() {
  const tell = (text) => keyboards.forEach(({ status }) => (status.textContent = text));
  const onKey = (key, isDown, seconds) => shown()?.[isDown ? "press" : "release"](key, seconds);
  const onKeyboards = (names) => tell(names.length ? `Listening to ${names.join(", ")}.` : "No MIDI keyboard is connected.");
  if (!isListening) isListening = await listen(onKey, onKeyboards).then(() => true, (error) => tell(error.message));
}

class Keyboard {
  presses = []; // As `Press` in fugue/formats/keyed.py.
  length = 1; // Of the next note; null is as played.
  isDotted = false;
  #down = new Map(); // By key: its press, and a promise of its sound.

  constructor({ metres, most }) {
    this.most = most;
    this.draft = element("div", { className: "fs-draft", role: "log", ariaLabel: "Notes entered" });
    this.status = element("span", { role: "status" });
    this.root = element("div", { className: "fs-keyboard" }, this.#lengths(), this.#keys(), this.draft, ...this.#actions(metres));
    this.#show();
  }

  async warmUp() {
    for (const key of this.keys.keys()) if (this.root.isConnected) await this.#tuned(key).catch(() => {});
  }

  press(key, seconds) {
    if (key < LOWEST_HEARD) return;
    this.release(key, seconds);
    const press = this.#add(key, this.length && this.#chosenLength, seconds);
    speakers.wake();
    const sound = this.#tuned(key).then(([performance, stroke]) => speakers.strike(performance, stroke, speakers.now), () => {});
    this.#down.set(key, { press, sound });
    this.keys.get(key)?.classList.add("fs-down");
  }

  release(key, seconds) {
    const { press, sound } = this.#down.get(key) ?? {};
    if (!this.#down.delete(key)) return;
    press.up = seconds;
    sound.then((down) => down?.lift(Math.max(speakers.now, down.start + SHORTEST_SECONDS)));
    this.keys.get(key)?.classList.remove("fs-down");
  }

  get #chosenLength() {
    return (this.length ?? 1) * (this.isDotted ? 1.5 : 1);
  }

  /** A performance of one key, ready to sound. */
  async #tuned(key) {
    const performance = { playing: { ...playing }, place: "room", pans: [0] };
    const stroke = { voice: 0, gain: 1, touch: touchOf(key) };
    await speakers.prepare(performance, [stroke]);
    return [performance, stroke];
  }

  #add(key, length, seconds = 0) {
    const press = { key, length, down: seconds, up: seconds, fermata: false };
    if (this.presses.length < this.most) this.presses.push(press);
    else this.status.textContent = `A line entered here has at most ${this.most} notes.`;
    this.isDotted = false;
    this.#show();
    return press;
  }

  #button(label, action, text = label) {
    const act = () => {
      action();
      this.#show();
    };
    return button(label, act, "", text);
  }

  #lengths() {
    const choose = ([name, length]) => [length, this.#button(name, () => (this.length = length), length ? icon(name.toLowerCase()) : name)];
    this.lengths = new Map(Object.entries(LENGTHS).map(choose));
    this.dot = this.#button("Dot", () => (this.isDotted = !this.isDotted));
    const rest = this.#button("Rest", () => this.#add(null, this.#chosenLength));
    const fermata = this.#button("Fermata", () => this.presses.slice(-1).forEach((press) => (press.fermata = !press.fermata)));
    return element("div", { className: "fs-buttons" }, ...this.lengths.values(), this.dot, rest, fermata);
  }

  #keys() {
    this.keys = new Map();
    for (let key = LOWEST; key <= HIGHEST; key++) {
      const [press, release] = ["press", "release"].map((name) => (event) => this[name](key, event.timeStamp / 1000));
      const tap = (event) => event.detail || (press(event), release(event)); // By the computer's keyboard.
      const made = button(pitchName(key), tap, BLACK.includes(key % 12) ? "fs-black" : "fs-white", key % 12 ? "" : pitchName(key));
      this.keys.set(key, Object.assign(made, { onpointerdown: (event) => event.button || press(event), onpointerup: release, onpointerleave: release }));
    }
    return element("div", { className: "fs-keys" }, ...this.keys.values());
  }

  #actions(metres) {
    const [metre, upbeat, tempo] = ["Time signature", "Length of the upbeat", "Rough speed"].map((label) => choice(label, () => {}));
    offer(metre, Object.fromEntries(metres.map((name) => [name, name])));
    upbeat.append(...UPBEATS.map((length) => new Option(length ? `Upbeat of ${length} ♩` : "No upbeat", length)));
    tempo.append(...TEMPOS.map((speed) => new Option(speed ? `About ♩ = ${speed}` : "Any tempo", speed)));
    const send = () => this.report("entry", { presses: this.presses, metre: metre.value, upbeat: Number(upbeat.value), tempo: Number(tempo.value) || null });
    this.use = button("Use these notes", send, "fs-primary", "Use these notes");
    const back = this.#button("Take back", () => this.presses.pop());
    const clear = this.#button("Start again", () => (this.presses = []));
    const midi = hasMidi ? this.#button("MIDI keyboard", connectMidi) : "";
    return [[back, clear, midi, this.status], [metre, upbeat, tempo, this.use]].map((row) => element("div", { className: "fs-buttons" }, ...row));
  }

  #show() {
    for (const [length, control] of this.lengths) control.ariaPressed = length === this.length;
    this.dot.ariaPressed = this.isDotted;
    this.use.disabled = !this.presses.some(({ key }) => key);
    const word = ({ key, length, fermata }) => (key ? pitchName(key) : "r") + (length && length !== 1 ? `:${length}` : "") + (fermata ? "^" : "");
    const hint = "Choose a length, then a key. Or choose As played, and play in rhythm.";
    this.draft.textContent = this.presses.map(word).join(" ") || hint;
    this.draft.scrollTop = this.draft.scrollHeight;
  }
}

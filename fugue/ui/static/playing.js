// What a listener chooses, as in fugue/sound/playing.py, and where it sounds. All the players of a tab share it.

import * as address from "./address.js";
import { button, choice, element, icon, offer } from "./dom.js";
import { MidiOutput, connect, hasMidi } from "./midi.js";
import { speakers } from "./speakers.js";

const [SPEAKERS, LOOK] = ["", "look"];
const PITCHES = [392, 415, 430, 440, 442, 466];

export const playing = {};
export let output = speakers;
const panels = new Set();
let choices;
let midi; // The browser's access to it, once the user has asked for that.

/** Start from what the link wishes for, as far as it is on offer. */
export function learn(offered) {
  if (choices) return;
  choices = offered;
  for (const [name, usual] of Object.entries(choices.usual)) playing[name] = parse(name, address.arrival[name]) ?? usual;
}

function parse(name, text) {
  if (name === "pitch") return Number(text) >= choices.pitch[0] && Number(text) <= choices.pitch[1] ? Number(text) : null;
  return name in choices ? (Object.hasOwn(choices[name], text) ? text : null) : text === "true";
}

function choose(name, text) {
  playing[name] = parse(name, text) ?? playing[name];
  address.note({ [name]: playing[name] === choices.usual[name] ? null : String(playing[name]) });
  announce();
}

function route(id) {
  const port = midi?.outputs.get(id);
  if (port !== output.port) output = port ? new MidiOutput(port) : speakers;
  announce();
}

function announce() {
  for (const panel of panels) panel.show();
  for (const panel of panels) panel.onChange();
}

/** A player's list of sounds, and the row of further choices that a button beside it opens. */
export class Panel {
  constructor(onChange, tell) {
    Object.assign(this, { onChange, tell });
    const list = (name, label) => choice(label, (text) => choose(name, text));
    const box = (name) => element("input", { type: "checkbox", onchange: ({ target }) => choose(name, String(target.checked)) });
    const pitch = element("input", { type: "number", step: "any", ariaLabel: "Pitch of A", onchange: () => choose("pitch", pitch.value) });
    pitch.setAttribute("list", "fs-pitches");
    this.lists = { sound: list("sound", "Sound"), temperament: list("temperament", "Temperament"), acoustic: list("acoustic", "Acoustic") };
    this.boxes = { bring_out: box("bring_out"), as_written: box("as_written") };
    Object.assign(this, { pitch, outputs: choice("Play through", (id) => this.#route(id)) });
    this.root = element(
      "div",
      { className: "fs-playing-panel", hidden: true },
      this.lists.temperament,
      element("label", {}, "A =", pitch, "Hz"),
      element("datalist", { id: "fs-pitches" }, ...PITCHES.map((hertz) => new Option("", hertz))),
      this.lists.acoustic,
      element("label", { title: "Or the tune, if there is no subject" }, this.boxes.bring_out, "Bring out the subject"),
      element("label", { title: "No articulation, pauses or ritardando" }, this.boxes.as_written, "Exactly as written"),
      hasMidi ? this.outputs : "",
    );
    const toggle = () => (this.opener.ariaPressed = !(this.root.hidden = !this.root.hidden));
    this.opener = button("Tuning and more", toggle, "fs-icon fs-opener", icon("tune"));
  }

  /** Its player has music, and the choices are known. */
  join() {
    if (panels.has(this)) return;
    panels.add(this);
    for (const [name, list] of Object.entries(this.lists)) offer(list, choices[name]);
    [this.pitch.min, this.pitch.max] = choices.pitch;
    this.show();
  }

  show() {
    for (const [name, list] of Object.entries(this.lists)) list.value = playing[name];
    for (const [name, box] of Object.entries(this.boxes)) box.checked = playing[name];
    this.pitch.value = playing.pitch;
    const ports = [...(midi?.outputs.values() ?? [])].map(({ name, id }) => new Option(name, id));
    this.outputs.replaceChildren(new Option("Speakers", SPEAKERS), ...(ports.length ? ports : [new Option("MIDI instrument…", LOOK)]));
    this.outputs.value = output.port?.id ?? SPEAKERS;
  }

  async #route(id) {
    if (id !== LOOK) return route(id);
    try {
      midi = await connect();
      midi.onstatechange = () => route(output.port?.id);
      this.tell(midi.outputs.size ? "" : "No MIDI instrument is connected.");
    } catch (error) {
      this.tell(error.message);
    }
    route(midi?.outputs.keys().next().value);
  }
}

// What a player is given, unpacked for drawing and playing.

import { Clock } from "./clock.js";

const [NEW, LOCKED] = [1, 2];
const UNGROUPED = "#8b8f98";

export const noteId = ([voice, index]) => `${voice}-${index}`;
export const pitchName = (pitch) => "C C♯ D E♭ E F F♯ G G♯ A B♭ B".split(" ")[pitch % 12] + (Math.floor(pitch / 12) - 1);

export class Music {
  constructor(data) {
    this.voices = data.voices;
    this.palette = data.palette;
    this.bars = data.bars.map(([number, start, end]) => ({ number, start, end }));
    this.start = data.opening;
    this.cursor = data.start;
    this.end = this.bars.at(-1).end;
    this.clock = new Clock(data.clock);
    this.address = data.address;
    [this.isStreaming, this.isProvisional] = [data.streaming, data.provisional];
    this.notes = data.notes.map(unpack).sort((a, b) => a.start - b.start);
    this.byId = new Map(this.notes.map((note) => [note.id, note]));
    this.firstNew = this.notes.find((note) => note.isNew);
    this.groups = data.groups.map((group) => ({ ...group, notes: this.#find(group.notes) }));
    this.marks = data.marks.map((mark) => ({ ...mark, notes: this.#find(mark.notes) }));
    for (const note of this.notes) note.colour = this.groups.length ? UNGROUPED : this.palette[note.voice];
    for (const group of this.groups) for (const note of group.notes) note.group = group;
    for (const note of this.notes) note.colour = note.group?.colour ?? note.colour;
    for (const mark of this.marks) for (const note of mark.notes) if (note.mark?.severity !== "error") note.mark = mark;
  }

  #find(pairs) {
    return pairs.map((pair) => this.byId.get(noteId(pair))).filter(Boolean);
  }

  barAt(time) {
    return this.bars.findLast((bar) => bar.start <= time) ?? this.bars[0];
  }

  bar(number) {
    return this.bars[Math.min(Math.max(number - this.bars[0].number, 0), this.bars.length - 1)];
  }

  describe(note) {
    const facts = [`${this.voices[note.voice]} ${pitchName(note.pitch)}, bar ${this.barAt(note.start).number}`, note.group?.name];
    return [...facts, note.isNew && "new", note.locked && "locked", note.mark?.label].filter(Boolean).join(" · ");
  }
}

function unpack([voice, index, start, length, pitch, flags]) {
  return {
    id: noteId([voice, index]),
    voice,
    index,
    start,
    end: start + length,
    pitch,
    isNew: Boolean(flags & NEW),
    locked: Boolean(flags & LOCKED),
  };
}

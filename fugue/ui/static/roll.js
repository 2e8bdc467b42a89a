// The piano roll: a canvas as wide as its window, which slides over a surface as wide as the music.

import { element, watchPointer } from "./dom.js";

const RULER = 20;
const GUTTER = 28;
const NARROWEST_QUARTER = 3.5;
const WIDEST_QUARTER = 90;
const SEVERITIES = { error: "#e5484d", warning: "#e69f00" };
const BLACK_KEYS = [1, 3, 6, 8, 10];

export class Roll {
  zoom = 1;

  constructor(player) {
    this.player = player;
    this.canvas = element("canvas", { role: "img", ariaLabel: "Piano roll" });
    this.surface = element("div", { className: "fs-surface" }, this.canvas);
    this.root = element("div", { className: "fs-roll", onscroll: () => this.draw() }, this.surface);
    this.root.style.height = "var(--height, 200px)"; // Before the style sheet is there, it would grow with its canvas.
    this.root.ontransitionend = () => this.draw(); // The text colour has changed with the theme.
    this.canvas.onmousemove = (event) => this.#hover(event);
    new ResizeObserver(() => this.layOut()).observe(this.root);
    watchPointer(this.surface, {
      onClick: (point) => this.#click(point),
      onDrag: (box) => this.#drag(box),
      canDrag: () => player.data.selectable,
    });
  }

  isShowing(music) {
    return this.music === music && Boolean(this.width);
  }

  show(isAnotherStretch) {
    this.music = this.player.music;
    const { notes } = this.music;
    const low = notes.reduce((pitch, note) => Math.min(pitch, note.pitch), 58) - 1;
    const high = notes.reduce((pitch, note) => Math.max(pitch, note.pitch), 74) + 2;
    // The range only widens while takes of one stretch follow each other, so that nothing jumps.
    const kept = !isAnotherStretch && this.low !== undefined;
    [this.low, this.high] = kept ? [Math.min(low, this.low), Math.max(high, this.high)] : [low, high];
    this.layOut();
    const { data, transport } = this.player;
    if (data.streaming && !transport.playing) this.root.scrollLeft = this.x(notes.at(-1)?.end ?? 0) - 0.8 * this.width;
    else if (!kept) this.reveal(transport.position);
  }

  layOut() {
    const { clientWidth: width, clientHeight: height } = this.root;
    if (!width || !this.music) return;
    const quarters = this.music.end - this.music.bars[0].start;
    const whole = (width - GUTTER - 6) / quarters;
    const usual = Math.max(whole, NARROWEST_QUARTER);
    this.quarter = Math.max(whole, Math.min(usual * this.zoom, WIDEST_QUARTER));
    this.zoom = this.quarter / usual;
    this.row = (height - RULER) / (this.high - this.low + 1);
    this.surface.style.width = `${Math.max(width, Math.floor(this.x(this.music.end)) + 5)}px`;
    if (this.width !== width || this.height !== height) {
      Object.assign(this, { width, height });
      Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      this.canvas.style.cssText = `width:${width}px;height:${height}px`;
    }
    this.draw();
  }

  zoomBy(factor) {
    const centre = this.player.stretch?.[0] ?? this.player.transport.position;
    this.zoom *= factor;
    this.layOut();
    this.reveal(centre);
  }

  x(time) {
    return GUTTER + (time - this.music.bars[0].start) * this.quarter;
  }

  y(pitch) {
    return RULER + (this.high - pitch) * this.row;
  }

  time(x) {
    return this.music.bars[0].start + (x - GUTTER) / this.quarter;
  }

  reveal(time) {
    const x = this.x(time) - this.root.scrollLeft;
    if (x < GUTTER || x > 0.92 * this.width) this.root.scrollLeft = this.x(time) - GUTTER - 0.08 * this.width;
  }

  /** Called on every frame while the music plays, and whenever the cursor is moved. */
  follow(time) {
    this.reveal(time);
    this.draw();
  }

  draw() {
    if (!this.width || !this.root.isConnected) return;
    const pen = this.canvas.getContext("2d");
    const left = this.root.scrollLeft;
    const { color, fontFamily } = getComputedStyle(this.root);
    Object.assign(this, { pen, left, ink: color, from: this.time(left), to: this.time(left + this.width) });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, -left * devicePixelRatio, 0);
    pen.clearRect(left, 0, this.width, this.height);
    pen.font = `11px ${fontFamily}`;
    this.#drawPaper();
    this.#drawSelection();
    this.#drawNotes();
    this.#drawLabels();
    this.#fill(this.ink, 0.85, this.x(this.player.transport.position) - 0.75, 0, 1.5, this.height);
    this.#drawKeys();
  }

  #fill(colour, alpha, x, y, width, height) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha });
    this.pen.fillRect(x, y, width, height);
  }

  #write(text, colour, alpha, x, y) {
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha });
    this.pen.fillText(text, x, y);
  }

  #drawPaper() {
    const { bars } = this.music;
    for (let pitch = this.low; pitch <= this.high; pitch++) {
      if (BLACK_KEYS.includes(pitch % 12)) this.#fill(this.ink, 0.03, this.left, this.y(pitch), this.width, this.row);
    }
    const barWidth = (bars.at(-1).end - bars.at(-1).start) * this.quarter;
    const every = [1, 2, 5, 10].find((count) => count * barWidth > 36) ?? 20;
    for (const bar of bars.filter(({ start, end }) => end > this.from && start < this.to)) {
      const [x, numbered] = [Math.round(this.x(bar.start)), bar.number % every === 0];
      this.#fill(this.ink, numbered ? 0.16 : 0.07, x, numbered ? 4 : RULER, 1, this.height);
      if (numbered) this.#write(bar.number, this.ink, 0.7, x + 4, 14);
    }
    this.#fill(this.ink, 0.12, this.left, RULER, this.width, 1);
  }

  #drawKeys() {
    this.pen.clearRect(this.left, 0, GUTTER - 2, this.height);
    for (let pitch = 12 * Math.ceil(this.low / 12); pitch <= this.high; pitch += 12) {
      this.#write(`C${pitch / 12 - 1}`, this.ink, 0.6, this.left + 6, this.y(pitch) + this.row / 2 + 4);
    }
  }

  #drawSelection() {
    const { stretch, accent, outlined } = this.player;
    if (!stretch || outlined) return;
    const [x, width] = [this.x(stretch[0]), (stretch[1] - stretch[0]) * this.quarter];
    this.#fill(accent, 0.12, x, 0, width, this.height);
    this.#fill(accent, 1, x, RULER - 2, width, 3);
  }

  #drawNotes() {
    const { pen, player } = this;
    const { position, playing, silent } = player.transport;
    for (const note of this.music.notes) {
      if (note.start > this.to) break;
      if (note.end < this.from) continue;
      const heard = playing && note.start <= position && position < note.end && !silent.has(note.voice);
      const pale = this.music.groups.length ? !note.group : this.music.firstNew && !note.isNew;
      const height = Math.max(3, this.row - 0.5) + 2 * heard;
      const width = Math.max(1.5, (note.end - note.start) * this.quarter - 0.8);
      pen.beginPath();
      pen.roundRect(this.x(note.start), this.y(note.pitch) + (this.row - height) / 2, width, height, 1.5);
      pen.globalAlpha = silent.has(note.voice) ? 0.12 : pale && !heard ? 0.55 : 1;
      pen.fillStyle = note.colour;
      pen.fill();
      const [colour, lineWidth] = this.#outline(note, heard);
      if (!colour) continue;
      Object.assign(pen, { strokeStyle: colour, lineWidth, globalAlpha: 1 });
      pen.stroke();
    }
  }

  #outline(note, heard) {
    if (note.id === this.player.chosen || this.player.outlined?.has(note.id)) return [this.ink, 3];
    if (note.mark) return [SEVERITIES[note.mark.severity], 2];
    if (note.locked || heard) return [this.ink, 1.25];
    return this.player.isSelected(note) ? [this.player.accent, 1] : [];
  }

  /** Each on a tag above its first note, and higher still if another tag is in the way. */
  #drawGroupNames() {
    const tags = [];
    for (const { name, notes: [first], colour } of this.music.groups.filter(({ notes }) => notes.length)) {
      const tag = { x: this.x(first.start), y: this.y(first.pitch) - 15, width: this.pen.measureText(name).width + 8 };
      const hits = ({ x, y, width }) => x < tag.x + tag.width && tag.x < x + width && Math.abs(y - tag.y) < 14;
      while (tags.some(hits)) tag.y -= 7;
      tags.push(tag);
      this.#fill(colour, 0.9, tag.x, Math.max(tag.y, RULER), tag.width, 13);
      this.#write(name, "#000", 1, tag.x + 4, Math.max(tag.y, RULER) + 10);
    }
  }

  #drawLabels() {
    const { marks, firstNew, notes } = this.music;
    this.#drawGroupNames();
    for (const mark of marks) this.#write("▼", SEVERITIES[mark.severity], 1, this.x(mark.start) - 4, RULER + 9);
    if (firstNew && firstNew.start > notes[0].start) {
      const x = this.x(firstNew.start);
      for (let y = RULER + 2; y < this.height; y += 7) this.#fill(this.ink, 0.55, x - 0.5, y, 1, 4);
      this.#write("new music", this.ink, 0.7, x + 5, RULER + 13);
    }
  }

  #notesIn({ left, right, top, bottom }) {
    const [from, to] = [this.time(left), this.time(right)];
    const isInside = ({ start, end, pitch }) =>
      start < to && end > from && this.y(pitch) < bottom && this.y(pitch - 1) > top;
    return this.music.notes.filter(isInside);
  }

  #noteAt({ x, y }) {
    const near = (margin) => this.#notesIn({ left: x - margin, right: x + margin, top: y - margin, bottom: y + margin });
    return near(0)[0] ?? near(3)[0];
  }

  #markAt({ x, y }) {
    const isNear = (mark) => Math.abs(this.x(mark.start) - x) < 7 && Math.abs(y - RULER - 4) < 8;
    return this.music.marks.find(isNear);
  }

  #hover(event) {
    const point = { x: event.offsetX + this.root.scrollLeft, y: event.offsetY };
    const [note, mark] = [this.#noteAt(point), this.#markAt(point)];
    this.canvas.title = mark?.label ?? (note ? this.music.describe(note) : "");
    this.canvas.style.cursor = mark || note?.mark || (note && this.player.data.pickable) ? "pointer" : "";
  }

  #click(point) {
    const note = this.#noteAt(point);
    if (!this.player.touch(note, this.#markAt(point))) this.player.transport.seek(this.time(point.x));
  }

  #drag(box) {
    const bars = [box.left + 2, box.right - 2].map((x) => this.music.barAt(this.time(x)).number);
    this.player.select(bars, this.#notesIn(box));
  }
}

// The engraved score. The server engraves it a run of bars at a time; colours, marks and the cursor are added here.

import { button, choice, element, icon, watchPointer } from "./dom.js";
import { Columns, shape, stavesBox } from "./engraved.js";
import { HarmonyMenu } from "./harmony.js";

const RUN_BARS = 48;
const PADLOCK = "m-80 0h20v-30a60 60 0 0 1 120 0v30h20v120h-160zm48 0h64v-30a32 32 0 0 0-64 0z";
const SEVERITIES = { error: "#e5484d", warning: "#e69f00" };

export class Sheet {
  zoom = 1;
  runs = [];
  heard = new Set();

  constructor(player) {
    this.player = player;
    this.layout = choice("Staves", () => {
      this.show();
      player.noteView();
    });
    this.harmony = new HarmonyMenu(() => {
      this.show();
      if (!player.data.compact) this.harmony.note();
    });
    const enlarge = () => (document.fullscreenElement ? document.exitFullscreen() : player.root.requestFullscreen());
    const fullPage = button("Full page", enlarge, "fs-icon", icon("enlarge"));
    this.tools = element("span", { className: "fs-sheet-tools" }, this.harmony.root, this.layout, fullPage);
    this.surface = element("div", { className: "fs-surface" });
    this.root = element("div", { className: "fs-sheet", onscroll: () => this.#fetchShown() }, this.surface);
    new ResizeObserver(() => this.music && this.root.clientWidth && this.show()).observe(this.root);
    watchPointer(this.surface, {
      onClick: (point) => this.#click(point),
      onDrag: (box) => this.#drag(box),
      canDrag: () => player.data.selectable,
    });
  }

  isShowing(music) {
    return this.music === music;
  }

  /** Pages stay as they are until newer ones arrive, so nothing flickers. */
  show(isAnotherStretch) {
    this.harmony.offer(this.player.data);
    if (this.player.data.streaming || !this.root.clientWidth) return void (this.music ??= this.player.music);
    this.music = this.player.music;
    const { bars } = this.music;
    const count = Math.max(1, Math.round(bars.length / RUN_BARS));
    const width = 20 * Math.round(this.root.clientWidth / this.zoom / 20);
    const look = { layout: this.layout.value, harmony: this.harmony.value, width };
    this.runs = Array.from({ length: count }, (_, index) => {
      const [first, last] = [bars[index * RUN_BARS], index < count - 1 ? bars[(index + 1) * RUN_BARS - 1] : bars.at(-1)];
      const query = new URLSearchParams({ first: first.number, last: last.number, ...look });
      const run = this.runs[index] ?? { box: element("div", {}, element("p", { className: "fs-waiting" }, "Engraving…")) };
      return Object.assign(run, { first, last, wanted: `${this.player.data.address}/sheets?${query}` });
    });
    const boxes = this.runs.map(({ box }) => box);
    if (boxes.length !== this.surface.children.length) this.surface.replaceChildren(...boxes);
    this.draw();
    if (isAnotherStretch) this.bar = null;
    if (!this.bar) this.follow(this.player.transport.position);
    this.#fetchShown();
  }

  zoomBy(factor) {
    this.zoom = Math.min(Math.max(this.zoom * Math.sqrt(factor), 0.6), 2);
    this.show(true);
  }

  draw() {
    for (const run of this.runs) if (run.shown === run.wanted) this.#decorate(run);
  }

  /** Light up what sounds, and turn the page. */
  follow(time) {
    const { playing, silent } = this.player.transport;
    const isHeard = (note) => playing && note.start <= time && time < note.end && !silent.has(note.voice);
    const heard = new Set(this.music.notes.filter(isHeard).flatMap((note) => this.#drawingsOf(note)));
    for (const drawing of this.heard) drawing.classList.toggle("fs-heard", heard.has(drawing));
    for (const drawing of heard) drawing.classList.add("fs-heard");
    this.heard = heard;
    const bar = this.music.barAt(time);
    if (bar.number !== this.bar?.number) this.#turnTo(bar);
  }

  #turnTo(bar) {
    const run = this.#runOf(bar);
    if (!run) return;
    this.bar = bar;
    const measure = run.measures?.get(bar.number);
    const [window, shown] = [this.root, measure?.closest(".system") ?? run.box].map((each) => each.getBoundingClientRect());
    if (shown.top < window.top - 4 || (measure ? shown.bottom : shown.top + 50) > window.bottom + 4) {
      this.root.scrollBy({ top: shown.top - window.top - 8, behavior: measure && run.followed ? "smooth" : "instant" });
    }
    run.followed = Boolean(measure);
    this.current?.remove();
    if (measure) measure.prepend((this.current = shape("rect", "fs-current", stavesBox(measure.querySelectorAll(".staff")))));
  }

  #runOf(bar) {
    return this.runs.find(({ last }) => bar.number <= last.number);
  }

  #drawingsOf(note) {
    return this.runs.flatMap((run) => (run.shown === run.wanted && run.drawings?.get(note.id)) || []);
  }

  #fetchShown() {
    const window = this.root.getBoundingClientRect();
    for (const run of this.runs) {
      const { top, bottom } = run.box.getBoundingClientRect();
      if (bottom > window.top && top < window.bottom + 300) this.#fetch(run);
    }
  }

  async #fetch(run) {
    if (run.shown === run.wanted || run.isFetching) return;
    const address = run.wanted;
    run.isFetching = true;
    const { pages, error, status } = await fetchPages(address);
    run.isFetching = false;
    if (address !== run.wanted) return this.#fetchShown();
    if (!pages && run.shown && status === 404) return; // Newer music is on its way.
    if (pages) run.box.innerHTML = pages.join(""); // Our own engraver's SVG.
    else run.box.replaceChildren(element("p", { className: "fs-waiting" }, `The score could not be engraved: ${error}.`));
    Object.assign(run, { shown: address }, index(run.box));
    this.#decorate(run);
    if (this.bar && this.#runOf(this.bar) === run && (!run.followed || this.player.transport.playing)) this.#turnTo(this.bar);
  }

  #decorate(run) {
    const { music, player } = this;
    for (const old of run.box.querySelectorAll(".fs-added")) old.remove();
    for (const [id, drawings] of run.drawings) {
      const note = music.byId.get(id);
      if (note) for (const drawing of drawings) this.#decorateNote(note, drawing, drawing === drawings[0]);
    }
    this.#decorateBeats(run);
    const [first, last] = (!player.outlined && player.selection?.bars) || [];
    for (const [number, measure] of run.measures) {
      if (!(first <= number && number <= last)) continue;
      const staves = [...measure.querySelectorAll(".staff")];
      const own = staves.length === music.voices.length ? player.selection.voices.map((voice) => staves[voice]) : staves;
      for (const staff of own) measure.prepend(shape("rect", "fs-added fs-wash", stavesBox([staff])));
    }
  }

  /** The chosen beat is a band across the staves, and pins stand above them. */
  #decorateBeats(run) {
    const { beat, pins = [] } = this.player.data;
    const measureAt = (time) => time >= this.music.start && run.measures.get(this.music.barAt(time).number);
    const x = (time) => this.#columns(this.music.barAt(time)).x(time);
    const chosen = typeof beat === "number" && measureAt(beat);
    if (chosen) {
      const { y, height } = stavesBox(chosen.querySelectorAll(".staff"));
      chosen.prepend(shape("rect", "fs-added fs-wash fs-beat", { x: x(beat) - 130, y: y - 250, width: 490, height: height + 500, rx: 120 }));
    }
    const placed = pins.filter(([time]) => measureAt(time)).map(([time, text]) => {
      const measure = measureAt(time);
      return [measure, shape("text", "fs-added fs-pin", { x: x(time), y: measure.getBBox().y - 80 }, text)];
    });
    for (const [measure, pin] of placed) measure.append(pin);
  }

  #columns(bar) {
    const run = this.#runOf(bar);
    const struck = this.music.notes.filter(({ id, start }) => bar.start <= start && start < bar.end && run.drawings.has(id));
    const heads = struck.map(({ id, start }) => [start, run.drawings.get(id)[0]]);
    return new Columns(run.measures.get(bar.number), Math.max(bar.start, this.music.start), bar.end, heads);
  }

  #decorateNote(note, drawing, isFirst) {
    const isColoured = this.music.groups.length ? note.group : note.isNew;
    const inked = `color-mix(in oklab, ${note.colour} 85%, var(--st-text-color))`; // Thin lines need more contrast.
    const colour = note.mark ? SEVERITIES[note.mark.severity] : isColoured ? inked : "inherit";
    drawing.style.cssText = `color:${colour};fill:currentColor;--heard:${note.colour}`;
    drawing.classList.toggle("fs-chosen", note.id === this.player.chosen || Boolean(this.player.outlined?.has(note.id)));
    const opensNew = note === this.music.firstNew && note.start > this.music.notes[0].start;
    const isNamed = note.group?.notes[0] === note;
    if (isFirst && opensNew) markNewMusic(drawing);
    if (!isFirst || !(note.mark || note.locked || isNamed)) return;
    const { x, y, width, height } = drawing.querySelector(".notehead").getBBox();
    if (note.mark) {
      const ring = shape("circle", "fs-added fs-ring", { cx: x + width / 2, cy: y + height / 2, r: 1.25 * height });
      drawing.append(ring);
      ring.append(shape("title", "", {}, note.mark.label));
    }
    const staff = stavesBox([drawing.closest(".staff")]);
    const below = `M${x + width / 2} ${Math.max(staff.y + staff.height, y + height) + 150}`;
    if (note.locked) drawing.append(shape("path", "fs-added fs-lock", { d: below + PADLOCK }));
    if (isNamed) drawing.append(shape("text", "fs-added fs-label", { x, y: labelHeight(drawing, staff) }, note.group.name));
  }

  #boxOf(drawing) {
    const [box, origin] = [drawing, this.surface].map((each) => each.getBoundingClientRect());
    const [left, top] = [box.left - origin.left, box.top - origin.top];
    return { left, top, right: left + box.width, bottom: top + box.height };
  }

  #notesIn({ left, right, top, bottom }) {
    const isInside = (drawing) => {
      const box = this.#boxOf(drawing.querySelector(".notehead"));
      return box.left < right && box.right > left && box.top < bottom && box.bottom > top;
    };
    return this.music.notes.filter((note) => this.#drawingsOf(note).some(isInside));
  }

  #barNearest(x, y) {
    const distance = ([, measure]) => {
      const staves = [...measure.querySelectorAll(".staff > path")];
      const [first, last] = [this.#boxOf(staves[0]), this.#boxOf(staves.at(-1))];
      return Math.hypot(Math.max(first.left - x, x - first.right, 0), 3 * Math.max(first.top - y, y - last.bottom, 0));
    };
    const measures = this.runs.flatMap((run) => [...(run.measures ?? [])]).map((entry) => [distance(entry), entry[0]]);
    return measures.sort(([a], [b]) => a - b)[0]?.[1];
  }

  #click({ x, y }) {
    const [note] = this.#notesIn({ left: x - 3, right: x + 3, top: y - 3, bottom: y + 3 });
    const number = this.#barNearest(x, y);
    if (this.player.touch(note, null, this.player.data.editing) || number === undefined) return;
    const bar = this.music.bar(number);
    if (!this.player.data.takesBeats) return this.player.transport.play(bar.start);
    this.player.report("beat", this.#columns(bar).timeAt(x + this.surface.getBoundingClientRect().left));
  }

  #drag(box) {
    const bars = [this.#barNearest(box.left, box.top), this.#barNearest(box.right, box.bottom)].sort((a, b) => a - b);
    if (bars[0] !== undefined) this.player.select(bars, this.#notesIn(box));
  }
}

async function fetchPages(address) {
  try {
    const response = await fetch(address);
    return { status: response.status, ...(await response.json()) };
  } catch {
    return { error: "the studio does not answer" };
  }
}

/** The drawings of each note (more than one, if it is tied) and of each bar. */
function index(box) {
  const [drawings, measures] = [new Map(), new Map()];
  for (const drawing of box.querySelectorAll("g.note")) {
    const id = drawing.id.match(/\d+/g).slice(0, 2).join("-");
    drawings.set(id, [...(drawings.get(id) ?? []), drawing]);
  }
  for (const measure of box.querySelectorAll("g.measure")) measures.set(Number(measure.id.match(/\d+/)), measure);
  return { drawings, measures };
}

/** Above the staff, but below it for the lowest of several voices, so that two labels never meet. */
function labelHeight(drawing, staff) {
  const layers = [...drawing.closest(".staff").querySelectorAll(".layer")];
  const { y, height } = (drawing.closest(".beam") ?? drawing).getBBox();
  const isLowest = layers.length > 1 && layers.at(-1).contains(drawing);
  return isLowest ? Math.max(staff.y + staff.height, y + height) + 300 : Math.min(staff.y, y) - 70;
}

function markNewMusic(drawing) {
  const { y, height } = stavesBox(drawing.closest(".measure").querySelectorAll(".staff"));
  const x = drawing.getBBox().x - 90;
  const line = shape("path", "fs-added fs-join", { d: `M${x} ${y - 480}v${height + 480}` });
  drawing.closest(".measure").append(line, shape("text", "fs-added fs-join", { x: x + 80, y: y - 300 }, "new music"));
}

// Plays a performance, which the studio works out, on an output. Times are in quarter notes unless they are called seconds.

import { Clock } from "./clock.js";
import { ask } from "./dom.js";
import { output, playing } from "./playing.js";
import { touchOf } from "./speakers.js";

const LEAD_SECONDS = 0.03; // From sending the first notes to hearing them.
const [FIRST_SECONDS, NEAR_SECONDS] = [0.25, 4]; // Of music whose tones are fetched before it starts, and next.
const QUIET_MS = 300; // Music that has stood for so long is made ready, in case it is played.
// A worker keeps time, since a hidden tab's own timers are slow.
const TICKS = URL.createObjectURL(new Blob(["setInterval(() => postMessage(0), 30)"], { type: "text/javascript" }));

let sounding; // The one transport that plays.
addEventListener("pagehide", () => sounding?.pause());

/** One that `isSightRead` comes at once, and lacks only the breaths before entries. */
async function fetchPerformance(request, isSightRead) {
  const manner = { ...playing };
  const found = await (await ask(request + (isSightRead ? "&sight_read" : ""))).json();
  const strokes = found.strokes.map(([voice, time, start, end, gain, key, ...division]) => {
    const touch = touchOf(key, ...division);
    const id = [voice, time, touch, manner.sound, manner.temperament, manner.pitch, found.place].join();
    return { id, voice, start, end, gain, key, touch };
  });
  return { ...found, strokes, request, isSightRead, playing: manner, clock: new Clock(found.clock) };
}

/** Plays `music`, which may be replaced at any moment: notes common to the old and the new sound on unbroken. */
export class Transport {
  playing = false;
  loop = false;
  stretch = null; // [start, end] to loop, in place of all the music.
  silent = new Set(); // Voices.
  ready; // A promise that the tones of the next seconds are there. It is unset while a change waits its turn.
  #rest = 0; // The position while nothing sounds.
  #until = null; // Where an excerpt stops.
  #latest; // The performance last fetched.
  #run = null; // While it sounds: the performance, its output, and the output's second at which time 0 would have come.
  #down = new Map(); // The keys that have been struck, by their strokes' ids.
  #changes = 0;
  #isBusy = false;
  #isBehind = false;

  constructor(onChange, isShown, onFailure) {
    Object.assign(this, { onChange, isShown, onFailure });
  }

  get position() {
    if (!this.#run) return this.#rest;
    const { performance, output, origin } = this.#run;
    return Math.max(performance.clock.time(output.now - origin), this.#rest);
  }

  get clock() {
    return this.#latest?.request === this.#request ? this.#latest.clock : this.music.clock;
  }

  /** The next music is of another piece, and starts at its own cursor. */
  unload() {
    this.pause();
    this.#rest = this.music.cursor;
  }

  load(music) {
    const isUntouched = !this.playing && this.#rest === this.music?.cursor;
    const position = this.music && !isUntouched ? this.position : -Infinity;
    this.music = music;
    if (position < music.start - 0.5 || position >= music.end) this.seek(music.cursor);
    else this.renew();
  }

  /** The music, the position or the listener's choices have changed. */
  renew(quietMs = QUIET_MS) {
    clearTimeout(this.quiet);
    this.ready = undefined;
    this.#changes++;
    if (this.playing) this.#catchUp();
    else if (!this.music.isStreaming) this.quiet = setTimeout(() => this.isShown() && this.#catchUp(), quietMs);
  }

  setSilent(voices) {
    this.silent = voices;
    this.#cut(({ stroke }) => voices.has(stroke.voice));
  }

  play(from = this.position, until = null) {
    output.wake();
    sounding?.pause();
    sounding = this;
    this.playing = true;
    this.seek(from, until);
  }

  pause() {
    this.#stop(this.position);
    this.playing = false;
    this.onChange();
  }

  seek(time, until = null) {
    this.#stop(Math.min(Math.max(time, this.music.start), this.music.end));
    this.#until = until;
    this.renew();
    this.onChange();
  }

  #stop(position) {
    this.#cut(() => true);
    this.#run?.output.rest();
    this.#run?.ticks.terminate();
    [this.#run, this.#rest] = [null, position];
  }

  get #request() {
    const { address, start, end } = this.music;
    return `${address}/performance?${new URLSearchParams({ ...playing, start, end })}`;
  }

  get #end() {
    return this.#until ?? (this.loop && this.stretch ? this.stretch[1] : this.music.end);
  }

  /** One request at a time, however fast the music changes. */
  async #catchUp() {
    this.#isBehind = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#isBehind) {
      this.#isBehind = false;
      await this.#prepare(output).catch((error) => this.#isBehind || this.#fail(error));
    }
    this.#isBusy = false;
  }

  async #prepare(output) {
    const changes = this.#changes;
    if (this.#latest?.request !== this.#request) this.#latest = await fetchPerformance(this.#request, true);
    const performance = this.#latest;
    await output.prepare(performance, this.#coming(performance, FIRST_SECONDS));
    if (this.playing) this.#take(performance, output);
    const ready = this.#rehearse(performance, output).catch((error) => performance === this.#latest && this.#fail(error));
    if (changes === this.#changes) this.ready = ready;
  }

  /** The tones that come next; and while it plays, the full performance and then every other tone. */
  async #rehearse(performance, output) {
    const fetchTones = async (strokes) => {
      for (const stroke of strokes) if (performance === this.#latest) await output.prepare(performance, [stroke]);
    };
    await fetchTones(this.#coming(performance, NEAR_SECONDS));
    if (!this.playing || performance.request !== this.#request) return;
    if (performance.isSightRead && !this.music.isProvisional) return this.#study(performance);
    await fetchTones([...this.#coming(performance, Infinity), ...performance.strokes]);
  }

  async #study(sightRead) {
    const full = await (sightRead.full ??= fetchPerformance(sightRead.request, false));
    if (this.#latest !== sightRead) return;
    this.#latest = full;
    this.renew();
  }

  /** Music that is being written may be gone from the studio already, and the next is on its way. */
  #fail(error) {
    this.#latest = null;
    if (!this.playing || this.music.isProvisional) return;
    this.pause();
    this.onFailure(`It cannot be played: ${error.message}.`);
  }

  #coming({ strokes, clock }, seconds) {
    const now = clock.seconds(this.position);
    return strokes.filter(({ start, end }) => end > now && start < now + seconds);
  }

  /** Start on this performance, or go on with it from where the last has got to. */
  #take(performance, output) {
    if (this.#run && this.#run.output !== output) this.#stop(this.position);
    output.wake();
    const [now, last] = [output.now, this.#run];
    const time = last ? last.performance.clock.time(now - last.origin) : this.#rest;
    const origin = now + (last ? 0 : LEAD_SECONDS) - performance.clock.seconds(time);
    const ticks = last?.ticks ?? Object.assign(new Worker(TICKS), { onmessage: () => this.#tick() });
    this.#run = { performance, output, origin, ticks };
    const strokes = new Map(performance.strokes.map((stroke) => [stroke.id, stroke]));
    const isMoved = ({ stroke, start }) => start > now && Math.abs(origin + strokes.get(stroke.id).start - start) > 0.02;
    this.#cut((down) => !strokes.has(down.stroke.id) || isMoved(down));
    for (const [id, down] of this.#down) down.stroke = strokes.get(id);
    this.#schedule();
  }

  #tick() {
    if (!this.#run) return;
    if (!this.isShown()) return this.pause();
    this.#schedule();
    if (this.position < this.#end) return;
    const [excerpt, start] = [this.#until !== null, this.stretch?.[0] ?? this.music.start];
    if (this.loop && !excerpt) return this.seek(start);
    this.pause();
    this.seek(excerpt ? this.position : start);
  }

  #schedule() {
    const { performance, output, origin } = this.#run;
    const [now, last] = [output.now, origin + performance.clock.seconds(this.#end)];
    const [first, horizon] = [Math.max(now, origin + performance.clock.seconds(this.#rest)), now + output.ahead];
    const lift = (down) => {
      const end = Math.max(Math.min(origin + down.stroke.end, last), now);
      const isDue = down.end === undefined ? end < horizon : down.end > now && Math.abs(down.end - end) > 0.002;
      if (isDue) down.key.lift((down.end = end));
      if (down.end < now - 1) this.#down.delete(down.stroke.id);
    };
    this.#down.forEach(lift);
    for (const stroke of performance.strokes) {
      const start = Math.max(origin + stroke.start, first);
      if (start >= Math.min(horizon, last - 1e-6)) break;
      if (origin + stroke.end < first + 0.005 || this.silent.has(stroke.voice) || this.#down.has(stroke.id)) continue;
      const key = output.strike(performance, stroke, start);
      if (key) lift(this.#down.set(stroke.id, { stroke, start, key }).get(stroke.id));
    }
  }

  #cut(isUnwanted) {
    for (const [id, down] of this.#down) {
      if (!isUnwanted(down)) continue;
      down.key.lift(this.#run.output.now);
      this.#down.delete(id);
    }
  }
}

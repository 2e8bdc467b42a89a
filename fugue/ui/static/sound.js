// The synthesiser, and the transport that feeds it. Times are in quarter notes unless they are called seconds.

const AHEAD_SECONDS = 1.2; // Enough to ride out a redraw of the page, or a background tab's slow timers.
const TICK_MS = 30;

let output; // One context for the page, made on the first click, as browsers demand.
let sounding; // The one transport that plays.

function openOutput() {
  const context = new AudioContext();
  const [input, room, wet] = [new GainNode(context), new ConvolverNode(context), new GainNode(context, { gain: 0.22 })];
  const limiter = new DynamicsCompressorNode(context, { threshold: -6, ratio: 12 });
  const meter = new AnalyserNode(context);
  room.buffer = roomEcho(context, 1.6);
  input.connect(limiter);
  input.connect(room).connect(wet).connect(limiter);
  limiter.connect(meter).connect(context.destination);
  return { context, input, meter };
}

function roomEcho(context, seconds) {
  const echo = context.createBuffer(2, seconds * context.sampleRate, context.sampleRate);
  for (const channel of [0, 1]) {
    const samples = echo.getChannelData(channel);
    for (let i = 1; i < samples.length; i++) {
      const noise = (2 * Math.random() - 1) * Math.exp((-6.9 * i) / samples.length);
      samples[i] = 0.7 * samples[i - 1] + 0.3 * noise;
    }
  }
  return echo;
}

/** The peak of what is heard just now, from 0 to 1. */
export function level() {
  if (!output) return 0;
  const samples = new Float32Array(output.meter.fftSize);
  output.meter.getFloatTimeDomainData(samples);
  return Math.max(...samples.map(Math.abs));
}

/** Sound one note from `start` to `end` (seconds of the context). Returns a function that cuts it short. */
function strike(timbre, pitch, pan, start, end) {
  const { context, input } = output;
  const frequency = 440 * 2 ** ((pitch - 69) / 12);
  const damper = new GainNode(context, { gain: 0.16 });
  damper.connect(new StereoPannerNode(context, { pan })).connect(input);
  damper.gain.setTargetAtTime(0, end, timbre.release);
  const oscillators = timbre.layers.map((layer) => {
    layer.wave ??= new PeriodicWave(context, { imag: [0, ...layer.partials], disableNormalization: true });
    const oscillator = new OscillatorNode(context, { frequency, periodicWave: layer.wave });
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(1, start + layer.attack);
    envelope.gain.setTargetAtTime(layer.sustain, start + layer.attack, layer.decay);
    oscillator.connect(envelope).connect(damper);
    oscillator.start(start);
    oscillator.stop(end + 6 * timbre.release);
    return oscillator;
  });
  return () => {
    const now = context.currentTime;
    damper.gain.setTargetAtTime(0, now, 0.02);
    for (const oscillator of oscillators) oscillator.stop(now < start ? now : now + 0.2);
  };
}

/** Converts between quarter notes and seconds, under changes of tempo given as [start, quarters a minute]. */
export class Clock {
  constructor(tempos) {
    this.spans = [];
    for (const [time, perMinute] of tempos) {
      this.spans.push({ time, seconds: this.spans.length ? this.seconds(time) : 0, pace: 60 / perMinute });
    }
  }

  seconds(time) {
    const span = this.spans.findLast((each) => each.time <= time) ?? this.spans[0];
    return span.seconds + (time - span.time) * span.pace;
  }

  time(seconds) {
    const span = this.spans.findLast((each) => each.seconds <= seconds) ?? this.spans[0];
    return span.time + (seconds - span.seconds) / span.pace;
  }
}

/** Plays `music`, which may be replaced at any moment: notes common to the old and the new sound on unbroken. */
export class Transport {
  playing = false;
  loop = false;
  stretch = null; // [start, end] to loop, in place of all the music.
  silent = new Set(); // Voices.
  #rest = 0; // The position while paused.
  #origin = 0; // The context's second at which time 0 would have sounded.
  #until = null; // Where an excerpt stops.
  #struck = new Map();

  constructor(onChange, isShown) {
    Object.assign(this, { onChange, isShown });
  }

  get position() {
    return this.playing ? this.music.clock.time(output.context.currentTime - this.#origin) : this.#rest;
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
    else if (this.playing) this.#follow(position);
  }

  setTimbre(timbre) {
    this.timbre = timbre;
    this.#cut(() => true);
  }

  setSilent(voices) {
    this.silent = voices;
    this.#cut(({ note }) => voices.has(note.voice));
  }

  play(from = this.position, until = null) {
    output ??= openOutput();
    output.context.resume();
    sounding?.pause();
    sounding = this;
    this.playing = true;
    this.timer = setInterval(() => this.#tick(), TICK_MS);
    this.seek(from, until);
  }

  pause() {
    this.#rest = this.position;
    this.playing = false;
    clearInterval(this.timer);
    this.#cut(() => true);
    this.onChange();
  }

  seek(time, until = null) {
    this.#rest = Math.min(Math.max(time, this.music.start), this.music.end);
    this.#until = until;
    this.#cut(() => true);
    if (this.playing) {
      this.#origin = output.context.currentTime + 0.03 - this.music.clock.seconds(this.#rest);
      this.#schedule();
    }
    this.onChange();
  }

  /** Go on from `position` with music that has just changed. */
  #follow(position) {
    const { clock, notes } = this.music;
    const now = output.context.currentTime;
    this.#origin = now - clock.seconds(position);
    const kept = new Map(notes.map((note) => [note.sound, this.#origin + clock.seconds(note.end)]));
    this.#cut(({ note, start, end }) => start > now || !(Math.abs(kept.get(note.sound) - end) < 0.02));
    this.#schedule();
  }

  get #end() {
    return this.#until ?? (this.loop && this.stretch ? this.stretch[1] : this.music.end);
  }

  #tick() {
    if (!this.isShown()) return this.pause();
    if (this.position < this.#end) return this.#schedule();
    const [excerpt, start] = [this.#until !== null, this.stretch?.[0] ?? this.music.start];
    this.#struck.clear(); // The last notes ring on.
    if (this.loop && !excerpt) return this.seek(start);
    this.pause();
    this.seek(excerpt ? this.position : start);
  }

  #schedule() {
    const { clock, notes, voices } = this.music;
    const now = output.context.currentTime;
    const from = Math.max(this.position, this.#struck.size ? -Infinity : this.#rest);
    const to = Math.min(clock.time(now + AHEAD_SECONDS - this.#origin), this.#end);
    for (const note of notes) {
      if (note.start >= to) break;
      if (note.end <= from + 0.05 || this.silent.has(note.voice) || this.#struck.has(note.sound)) continue;
      const start = Math.max(now, this.#origin + clock.seconds(note.start));
      const end = Math.max(start, this.#origin + clock.seconds(Math.min(note.end, this.#end)));
      const pan = voices.length > 1 ? 0.35 - (0.7 * note.voice) / (voices.length - 1) : 0;
      this.#struck.set(note.sound, { note, start, end, cut: strike(this.timbre, note.pitch, pan, start, end) });
    }
    for (const [key, { end }] of this.#struck) if (end < now - 1) this.#struck.delete(key);
  }

  #cut(isUnwanted) {
    for (const [key, struck] of this.#struck) {
      if (!isUnwanted(struck)) continue;
      struck.cut();
      this.#struck.delete(key);
    }
  }
}

// Sounds the tones that the studio's synthesiser makes, mixed as fugue/sound/mixing.py mixes them for a file.
// Times are seconds of the audio context.

import { ask } from "./dom.js";

const RATE = 44_100;
const FADED = 7; // Time constants, after which a damped tone is over.

let graph; // One for the page.
let instrument; // The one last asked for. A performance on an earlier one keeps that alive while it needs it.
const places = new Map();

/** A key and where it is played, as a query. */
export const touchOf = (key, pedal = false, solo = false) => `key=${key}&pedal=${pedal}&solo=${solo}`;

function open() {
  const context = new AudioContext({ sampleRate: RATE });
  const meter = new AnalyserNode(context);
  meter.connect(context.destination);
  return { context, meter };
}

/** What `make` promises, made once unless it fails. */
function once(promises, name, make) {
  if (!promises.has(name)) {
    promises.set(name, make());
    promises.get(name).catch(() => promises.delete(name));
  }
  return promises.get(name);
}

function buffer(...channels) {
  const made = new AudioBuffer({ length: channels[0].length, numberOfChannels: channels.length, sampleRate: RATE });
  channels.forEach((samples, channel) => made.copyToChannel(samples, channel));
  return made;
}

/** The node into which tones are played. */
async function fetchPlace(acoustic) {
  const numbers = new Float32Array(await (await ask(`/studio/sound/place?acoustic=${acoustic}`)).arrayBuffer());
  const [headroom, points] = numbers;
  const [curve, ears] = [numbers.subarray(2, 2 + points), numbers.subarray(2 + points)];
  const echo = buffer(ears.subarray(0, ears.length / 2), ears.subarray(ears.length / 2));
  const { context, meter } = graph;
  const room = new ConvolverNode(context, { disableNormalization: true, buffer: echo });
  room.connect(new GainNode(context, { gain: 1 / headroom })).connect(new WaveShaperNode(context, { curve })).connect(meter);
  return room;
}

async function fetchTone(query) {
  const bytes = await (await ask(`/studio/sound/tone?${query}`)).arrayBuffer();
  const [length, loop, damping] = new Float32Array(bytes, 0, 3);
  const all = new Float32Array(new Int16Array(bytes, 12));
  for (let i = 0; i < all.length; i++) all[i] /= 2 ** 15;
  const release = all.length > length ? buffer(all.subarray(length)) : null;
  return { samples: buffer(all.subarray(0, length)), loop: loop / RATE, damping, release };
}

/** A start between two samples would be interpolated, which dulls a tone. */
const onSample = (seconds) => Math.round(seconds * RATE) / RATE;

class Instrument {
  #tones = new Map();
  #promises = new Map();

  constructor(query) {
    this.query = query;
  }

  load({ touch }) {
    return once(this.#promises, touch, async () => this.#tones.set(touch, await fetchTone(`${this.query}&${touch}`)));
  }

  tone({ touch }) {
    return this.#tones.get(touch);
  }
}

/** A key that is down. */
class Key {
  constructor(tone, gain, pan, room, start) {
    const { context } = graph;
    Object.assign(this, { tone, start: onSample(start), level: new GainNode(context, { gain }), damper: new GainNode(context) });
    const loopStart = tone.samples.duration - tone.loop;
    this.source = new AudioBufferSourceNode(context, { buffer: tone.samples, loop: tone.loop > 0, loopStart, loopEnd: tone.samples.duration });
    this.source.connect(this.damper).connect(this.level).connect(new StereoPannerNode(context, { pan })).connect(room);
    this.source.start(this.start);
  }

  /** It may be called again, with another time. Lifted before its start, it never sounds. */
  lift(seconds) {
    const { context } = graph;
    if (this.lifted <= context.currentTime) return;
    this.lifted = onSample(seconds);
    this.noise?.disconnect();
    if (this.lifted <= this.start) return this.source.stop();
    this.damper.gain.cancelScheduledValues(0).setTargetAtTime(0, this.lifted, this.tone.damping);
    this.source.stop(this.lifted + FADED * this.tone.damping);
    if (!this.tone.release) return;
    this.noise = new AudioBufferSourceNode(context, { buffer: this.tone.release });
    this.noise.connect(this.level);
    this.noise.start(this.lifted);
  }
}

/** An output, as is a MIDI instrument in midi.js. */
export const speakers = {
  ahead: 1.2, // Seconds for which notes are sent beforehand: enough to ride out a redraw of the page.

  get now() {
    return graph.context.currentTime;
  },

  /** Browsers allow it only after a click. */
  wake() {
    (graph ??= open()).context.resume();
  },

  rest() {},

  /** Be ready to sound these strokes of a performance. */
  async prepare(performance, strokes) {
    const { sound, temperament, pitch } = performance.playing;
    const query = String(new URLSearchParams({ sound, temperament, pitch }));
    graph ??= open();
    performance.instrument ??= instrument = instrument?.query === query ? instrument : new Instrument(query);
    const room = once(places, performance.place, () => fetchPlace(performance.place));
    [performance.room] = await Promise.all([room, ...strokes.map((stroke) => performance.instrument.load(stroke))]);
  },

  /** Returns the key, or nothing if its tone has yet to arrive. */
  strike({ instrument, room, pans }, stroke, start) {
    const tone = instrument.tone(stroke);
    return tone && new Key(tone, stroke.gain, pans[stroke.voice], room, start);
  },
};

/** The node through which everything that is heard passes, once there is one. */
export const meter = () => graph?.meter;

/** The peak of what is heard just now, from 0 to 1. */
export function level() {
  const samples = new Float32Array(graph?.meter.fftSize ?? 1);
  graph?.meter.getFloatTimeDomainData(samples);
  return Math.max(...samples.map(Math.abs));
}

// The user's own instrument, where the browser has Web MIDI. Times are seconds since the page was opened.

const [NOTE_OFF, NOTE_ON, BEND] = [0x80, 0x90, 0xe0];
const [UNBENT, BEND_CENTS] = [8192, 200]; // General MIDI's range.
const VELOCITY = 80;
const A = 9;

export const hasMidi = Boolean(navigator.requestMIDIAccess);
let access;

/** The browser asks its user the first time. */
export async function connect() {
  try {
    return (access ??= await navigator.requestMIDIAccess());
  } catch {
    throw new Error("The browser did not give the studio the use of MIDI.");
  }
}

/** Hear every keyboard, even one that is plugged in later. `onKey` gets the key, whether it went down, and when. */
export async function listen(onKey, onKeyboards) {
  const { inputs } = await connect();
  const onmidimessage = ({ data: [status, key, velocity], timeStamp }) => {
    const kind = status & 0xf0;
    if (kind === NOTE_ON || kind === NOTE_OFF) onKey(key, kind === NOTE_ON && velocity > 0, timeStamp / 1000);
  };
  const attend = () => onKeyboards([...inputs.values()].map((port) => Object.assign(port, { onmidimessage }).name));
  access.addEventListener("statechange", attend);
  attend();
}

/** An output like `speakers`, with a channel to a voice. It leaves the choice of sound to the instrument. */
export class MidiOutput {
  ahead = 0.25; // Short, since what has been sent cannot be called back.
  #bent = new Set(); // Channels.

  constructor(port) {
    this.port = port;
  }

  get now() {
    return performance.now() / 1000;
  }

  wake() {}

  prepare() {}

  /** Leave the instrument in its own tuning. */
  rest() {
    for (const channel of this.#bent) this.#bend(channel, 0, this.now + this.ahead);
  }

  /** Another pitch is the nearest transposition. The remainder, and the temperament, are bends. */
  strike({ cents }, { voice, key, gain }, start) {
    const semitones = Math.round(cents[A] / 100);
    const sent = Math.min(Math.max(key + semitones, 0), 127);
    this.#bend(voice, cents[key % 12] - 100 * semitones, start);
    this.#send([NOTE_ON | voice, sent, Math.round(VELOCITY * gain)], start);
    let lifted = Infinity;
    const lift = (seconds) => {
      if (seconds < lifted) this.#send([NOTE_OFF | voice, sent, 0], Math.max((lifted = seconds) - 0.001, start + 0.001));
    };
    return { lift };
  }

  #bend(channel, cents, seconds) {
    const bend = UNBENT + Math.round((UNBENT * cents) / BEND_CENTS);
    if (bend !== UNBENT) this.#bent.add(channel);
    else if (!this.#bent.delete(channel)) return;
    this.#send([BEND | channel, bend & 127, bend >> 7], seconds);
  }

  #send(message, seconds) {
    if (this.port.state === "connected") this.port.send(message, 1000 * seconds);
  }
}

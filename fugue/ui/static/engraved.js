// Measuring an engraved page, and drawing on it. Lengths are the engraver's, in which a staff is 720 high.

const REACH = 110; // A click so far to the left of a note still means its time.

/** Where the times of one bar stand. Between notes, time runs evenly. `struck` pairs times with drawings of notes. */
export class Columns {
  constructor(measure, start, end, struck) {
    const left = (drawing) => (drawing.querySelector(".notehead") ?? drawing).getBBox().x;
    const { x, width } = stavesBox(measure.querySelectorAll(".staff"));
    const first = Math.min(x + width / 2, ...[...measure.querySelectorAll("g.note, g.rest")].map(left));
    const places = new Map([[start, first], [end, x + width]]);
    for (const [time, drawing] of struck) places.set(time, Math.min(places.get(time) ?? Infinity, left(drawing)));
    this.points = [...places].sort(([a], [b]) => a - b);
    this.measure = measure;
  }

  x(time) {
    return interpolate(this.points, time);
  }

  timeAt(clientX) {
    const { x } = new DOMPoint(clientX, 0).matrixTransform(this.measure.getScreenCTM().inverse());
    return Math.min(interpolate(this.points.map(([time, place]) => [place, time]), x + REACH), this.points.at(-1)[0] - 1e-3);
  }
}

function interpolate(points, at) {
  const next = points.findIndex(([place]) => place > at);
  if (next <= 0) return points.at(next)[1];
  const [[from, low], [to, high]] = points.slice(next - 1);
  return low + ((high - low) * (at - from)) / (to - from);
}

export function stavesBox(staves) {
  const lines = [...staves].flatMap((staff) => [...staff.querySelectorAll(":scope > path")]);
  const [first, last] = [lines[0].getBBox(), lines.at(-1).getBBox()];
  return { x: first.x, y: first.y, width: first.width, height: last.y - first.y };
}

export function shape(tag, className, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

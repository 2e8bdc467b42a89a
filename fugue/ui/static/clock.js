/** Converts between quarter notes and seconds. It is given some moments as both, and time runs evenly between them. */
export class Clock {
  constructor(points) {
    this.points = points;
  }

  seconds(time) {
    return this.#convert(time, 0, 1);
  }

  time(seconds) {
    return this.#convert(seconds, 1, 0);
  }

  #convert(value, from, to) {
    const index = Math.min(Math.max(this.points.findLastIndex((point) => point[from] <= value), 0), this.points.length - 2);
    const [a, b] = this.points.slice(index, index + 2);
    return a[to] + ((value - a[from]) * (b[to] - a[to])) / (b[from] - a[from]);
  }
}

// Habits: for each, a band for Bach's range and a dot for each take.

import { element } from "./dom.js";

export default function mount({ data: { reference, rows, lines }, parentElement }) {
  const heading = element("p", {}, element("b", {}, "Habits."), ` The band is the range of ${reference}; a dot inside it is like Bach.`);
  parentElement.querySelector(".fs-habits")?.remove();
  parentElement.append(element("div", { className: "fs-habits" }, heading, ...rows.map((row) => habitRow(row, lines))));
}

function habitRow({ name, unit, meaning, range: [low, middle, high], values }, lines) {
  const end = Math.max(Math.min(1.5 * high, 100), ...values, 1);
  const place = (value) => `${(100 * value) / end}%`;
  const band = element("i", { className: "fs-habit-range", style: `left:${place(low)};width:${place(high - low)}` });
  const dots = values.map((value, line) =>
    element("i", { className: "fs-habit-take", style: `left:${place(value)};background:${lines[line].colour}`, title: `${lines[line].name}: ${Math.round(value)}` }),
  );
  const figures = `${values.length > 1 ? "" : `${Math.round(values[0])}, `}Bach ${Math.round(middle)} ${unit}`;
  const caption = element("div", { title: meaning }, element("b", {}, name), element("span", {}, figures));
  return element("div", { className: "fs-habit" }, caption, element("div", { className: "fs-habit-scale" }, band, ...dots));
}

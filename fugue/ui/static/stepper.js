// Buttons that count their clicks. Streamlit's own make one of two quick clicks.

import { button, element } from "./dom.js";

const steppers = new Map();

export default function mount({ data, parentElement, setStateValue }) {
  if (!steppers.has(data.name)) {
    const stepper = { total: 0, root: element("div", { className: "fs-buttons" }) };
    const press = (step) => stepper.report("total", (stepper.total += step));
    stepper.root.append(...data.buttons.map(([label, step, help]) => button(help, () => press(step), "", label)));
    steppers.set(data.name, stepper);
  }
  const stepper = Object.assign(steppers.get(data.name), { report: setStateValue });
  if (stepper.root.parentNode !== parentElement) parentElement.append(stepper.root);
}

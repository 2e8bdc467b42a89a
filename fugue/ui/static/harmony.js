// The menu that chooses what the score shows of its harmony.

import * as address from "./address.js";
import { element } from "./dom.js";

let wished = address.arrival.show?.split(",") ?? []; // By the link, for the first main player.

export class HarmonyMenu {
  constructor(onchange) {
    this.list = element("div", { onchange });
    this.root = element("details", { className: "fs-menu" }, element("summary", {}, "Harmony"), this.list);
    addEventListener("pointerdown", ({ target }) => this.root.contains(target) || (this.root.open = false));
  }

  /** The kinds that are ticked, as the server takes them. */
  get value() {
    return [...this.list.querySelectorAll(":checked")].map(({ value }) => value).join();
  }

  offer({ harmonies, compact }) {
    if (!harmonies || this.list.firstChild) return;
    const box = (value) => element("input", { type: "checkbox", value, checked: !compact && wished.includes(value) });
    this.list.append(...Object.entries(harmonies).map(([value, name]) => element("label", {}, box(value), name)));
    if (!compact) wished = [];
  }

  note() {
    address.note({ show: this.value || null });
  }
}

// Small helpers for the page. Text always goes in as text, never as markup.

export const app = () => document.querySelector("[data-testid=stApp]");
export const isConnected = () => app().dataset.testConnectionState === "CONNECTED";

/** Fetch from the studio, or throw an error that says why not. */
export async function ask(address) {
  const response = await fetch(address).catch(() => Promise.reject(new Error("the studio does not answer")));
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label, onclick, className = "", ...content) {
  return element("button", { type: "button", title: label, ariaLabel: label, onclick, className }, ...content);
}

export function choice(label, onchange) {
  return element("select", { title: label, ariaLabel: label, onchange: (event) => onchange(event.target.value) });
}

/** Give a choice its options, once. */
export function offer(select, options) {
  if (!select.length) select.append(...Object.entries(options).map(([value, text]) => new Option(text, value)));
}

export function swatch(colour) {
  return element("i", { className: "fs-swatch", style: `background:${colour}` });
}

const [HEAD, HOLE, STEM] = ["M6 19a4.5 3.3 0 1 0 9 0a4.5 3.3 0 1 0-9 0z", "M7.5 19a3 1.9 0 1 1 6 0a3 1.9 0 1 1-6 0z", "M13.6 1v18H15V1z"];
const flag = (top) => `M15 ${top}v3l5 5v-3z`;
const ICONS = {
  semibreve: HEAD + HOLE,
  minim: HEAD + HOLE + STEM,
  crotchet: HEAD + STEM,
  quaver: HEAD + STEM + flag(1),
  semiquaver: HEAD + STEM + flag(1) + flag(6.5),
  play: "M8 5v14l11-7z",
  pause: "M6 19h4V5H6zm8-14v14h4V5z",
  rewind: "M6 6h2v12H6zm3.5 6 8.5 6V6z",
  loop: "M7 7h10v3l4-4-4-4v3H5v6h2zm10 10H7v-3l-4 4 4 4v-3h12v-6h-2z",
  plus: "M19 13h-6v6h-2v-6H5v-2h6V5h2v6h6z",
  download: "M5 20h14v-2H5zM11 4v8.2L8.4 9.6 7 11l5 5 5-5-1.4-1.4-2.6 2.6V4z",
  print: "M19 8H5a3 3 0 0 0-3 3v6h4v4h12v-4h4v-6a3 3 0 0 0-3-3m-3 11H8v-5h8zM6 3v4h12V3z",
  enlarge: "M7 14H5v5h5v-2H7zM5 10h2V7h3V5H5zm12 7h-3v2h5v-5h-2zM14 5v2h3v3h2V5z",
  tune: "M3 17v2h6v-2zM3 5v2h10V5zm10 16v-2h8v-2h-8v-2h-2v6zM7 9v2H3v2h4v2h2V9zm14 4v-2H11v2zm-6-4h2V7h4V5h-4V3h-2z",
  minus: "M19 13H5v-2h14z",
};

export function icon(name) {
  const holder = element("template", { innerHTML: `<svg viewBox="0 0 24 24"><path d="${ICONS[name]}"/></svg>` });
  return holder.content.firstChild;
}

/**
 * Tell clicks from drags inside `surface`. Points and boxes are in the surface's own pixels.
 * A drag draws a band and ends in `onDrag(box)`, but only while `canDrag()`.
 */
export function watchPointer(surface, { onClick, onDrag, canDrag }) {
  const band = element("div", { className: "fs-band" });
  const locate = (event) => {
    const { left, top } = surface.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const boxOf = (a, b) => ({
    left: Math.min(a.x, b.x),
    right: Math.max(a.x, b.x),
    top: Math.min(a.y, b.y),
    bottom: Math.max(a.y, b.y),
  });
  let anchor = null;
  surface.onpointerdown = (event) => (anchor = event.button === 0 ? { ...locate(event), target: event.target } : null);
  surface.onpointermove = (event) => {
    if (!anchor || !event.buttons || !canDrag()) return;
    const { left, right, top, bottom } = boxOf(anchor, locate(event));
    if (!band.isConnected && right - left + bottom - top < 6) return;
    surface.setPointerCapture(event.pointerId);
    surface.append(band);
    band.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
  };
  surface.onpointerup = (event) => {
    if (band.isConnected) onDrag(boxOf(anchor, locate(event)));
    else if (anchor) onClick(anchor);
    surface.onpointercancel();
  };
  surface.onpointercancel = () => {
    anchor = null;
    band.remove();
  };
}

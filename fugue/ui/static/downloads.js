// Buttons that download or print what a player holds. They fetch it from the player's own address.

import { ask, element, icon } from "./dom.js";
import { players } from "./player.js";

const rows = new WeakMap();

export default function mount({ data, parentElement }) {
  const shown = JSON.stringify(data);
  if (rows.get(parentElement)?.shown === shown) return;
  const message = element("span", { className: "fs-refusal", role: "alert" });
  const buttons = data.files.map((file) => {
    const onclick = () => take(players.get(data.player), file, made, message);
    const made = element("button", { type: "button", title: file.help, onclick }, icon(file.prints ? "print" : "download"), file.label);
    return made;
  });
  rows.get(parentElement)?.root.remove();
  rows.set(parentElement, { shown, root: element("div", { className: "fs-buttons" }, ...buttons, message) });
  parentElement.append(rows.get(parentElement).root);
}

async function take(player, file, button, message) {
  if (button.ariaBusy === "true") return;
  [button.ariaBusy, message.textContent] = [true, ""];
  try {
    const response = await fetchFile(player, file);
    if (file.prints) print(await response.text());
    else save(await response.blob(), response.headers.get("content-disposition").split("''")[1]);
  } catch (error) {
    message.textContent = `No file was made: ${error.message}.`;
  }
  button.ariaBusy = false;
}

async function fetchFile(player, { query }) {
  await player.caughtUp();
  return ask(`${player.data.address}/file?${new URLSearchParams({ ...query, harmony: player.views.score.harmony.value, ...player.manner })}`);
}

function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: decodeURIComponent(name) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Open the browser's print dialogue, from a frame that is never seen. */
function print(page) {
  document.getElementById("fs-edition")?.remove();
  const frame = element("iframe", { id: "fs-edition", srcdoc: page });
  frame.sandbox = "allow-same-origin allow-modals";
  frame.style.cssText = "position:fixed;width:0;height:0;border:0";
  frame.onload = () => frame.contentWindow.print();
  document.body.append(frame);
}

// Runs first on every page, so that the player and the charts load while the first take is being written.

import "./player.js";
import "./charts.js";
import "./downloads.js";
import "./habits.js";
import { app, isConnected } from "./dom.js";

let rerun;

// A server that has been restarted knows nothing of this tab until the page runs again, and then reads its address.
new MutationObserver(() => isConnected() && rerun?.("reconnect", Date.now())).observe(app(), {
  attributeFilter: ["data-test-connection-state"],
});

export default function mount({ setTriggerValue }) {
  rerun = setTriggerValue;
}

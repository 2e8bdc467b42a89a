// Runs first on every page, so that the player and the charts load while the first take is being written.

import "./player.js";
import "./charts.js";

const push = history.pushState.bind(history);

// Every slider move changes the URL's query. Those changes replace each other, so that Back goes back a page.
history.pushState = (state, title, address) => {
  const isSamePage = new URL(address, location.href).pathname === location.pathname;
  return isSamePage ? history.replaceState(state, title, address) : push(state, title, address);
};

export default function mount() {}

// The parts of the address that only the browser knows: the sound, and how the page's main player shows its music.

const NAMES = ["sound", "temperament", "pitch", "acoustic", "bring_out", "as_written", "view", "staves", "show"];
const query = new URLSearchParams(location.search);

/** As the tab was opened. */
export const arrival = Object.fromEntries(NAMES.map((name) => [name, query.get(name)]));
const own = { ...arrival };
const [push, replace] = [history.pushState.bind(history), history.replaceState.bind(history)];

/** A null takes its name out of the address. */
export function note(values) {
  Object.assign(own, values);
  if (completed(location.href) !== location.href) replace(history.state, "", completed(location.href));
}

function completed(address) {
  const url = new URL(address, location.href);
  for (const [name, value] of Object.entries(own)) {
    if (value !== url.searchParams.get(name)) value ? url.searchParams.set(name, value) : url.searchParams.delete(name);
  }
  return url.href;
}

// Every step changes the query. Those changes replace each other, so that Back goes back a page.
history.pushState = (state, title, address) => {
  const isSamePage = new URL(address, location.href).pathname === location.pathname;
  (isSamePage ? replace : push)(state, title, completed(address));
};
history.replaceState = (state, title, address) => replace(state, title, completed(address ?? location.href));

// Every slider move changes the URL's query. Those changes replace each other, so that Back goes back a page.

const push = history.pushState.bind(history);

history.pushState = (state, title, address) => {
  const isSamePage = new URL(address, location.href).pathname === location.pathname;
  return isSamePage ? history.replaceState(state, title, address) : push(state, title, address);
};

// One action makes one entry in the browser's history. Streamlit changes the page and the query of
// an address one after the other, and Back would stop at the half-made address between them.

let acted = false;
for (const type of ["click", "keydown", "change", "drop"]) {
  addEventListener(type, () => (acted = true), true);
}
addEventListener("popstate", () => (acted = false));

const push = history.pushState.bind(history);
history.pushState = (...entry) => {
  if (acted) push(...entry);
  else history.replaceState(...entry);
  acted = false;
};

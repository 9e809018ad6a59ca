// A button acts for the page as it was last drawn. Where that may be out of date, as when a typed
// number was not yet entered, the click waits until the page has been drawn again.

const DOWNLOAD = '[data-testid="stDownloadButton"] button';
const BUTTON = `${DOWNLOAD}, [data-testid="stButton"] button`;
const POLL = 30;

/** @type {(id: number) => void} */
let ask = () => {};
let latest = 0;
let typed = false;

/** @param {typeof ask} sender */
export function connect(sender) {
  ask = sender;
}

/** @param {number | null} id */
export function answered(id) {
  latest = id ?? latest;
}

/** Resolves once the server has drawn the page for all that the controls now hold. */
async function refresh() {
  const id = Date.now();
  typed = false;
  ask(id);
  do await new Promise((resolve) => setTimeout(resolve, POLL));
  while (latest < id || !document.querySelector('[data-test-script-state="notRunning"]'));
}

/** Has the event "back", once the page has been drawn again after a lost connection. */
export const connection = Object.assign(new EventTarget(), { open: true });

export async function reconnected() {
  await refresh();
  connection.open = true;
  connection.dispatchEvent(new Event("back"));
}

/** Streamlit drops whatever is sent without a connection. @param {() => void} send */
export function whenConnected(send) {
  if (connection.open) send();
  else connection.addEventListener("back", send, { once: true });
}

/** @param {MouseEvent} event */
async function wait(event) {
  const button = event.target instanceof Element && event.target.closest(typed ? BUTTON : DOWNLOAD);
  if (!(button instanceof HTMLElement) || !event.isTrusted) return;
  event.stopPropagation();
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  await refresh();
  button.ariaBusy = null;
  // A button may have been drawn anew in the meantime.
  const twins = /** @type {HTMLElement[]} */ ([button, ...document.querySelectorAll(BUTTON)]);
  twins.find((twin) => twin.offsetParent && twin.textContent === button.textContent)?.click();
}

addEventListener("click", wait, true);
addEventListener("input", ({ target }) => {
  typed ||= target instanceof Element && target.matches('[data-testid="stNumberInput"] input');
});

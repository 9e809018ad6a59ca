// What a tab keeps in the browser. It ends with the tab, and holds no data.

const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));

/** Whether the page was reached by reload, Back or Forward, and not by a link or a typed address. */
export const returning = navigation?.type !== "navigate";

// Two apps can share one host, under different paths.
const app = new URL(".", document.baseURI).pathname;

/** @type {Record<string, string>} */
let storage = {};
try {
  storage = sessionStorage;
} catch {
  // The browser blocks site data, so nothing outlives this page.
}

/** @param {string} name */
export function recall(name) {
  return JSON.parse(storage[`mixviz ${app} ${name}`] ?? "null");
}

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  storage[`mixviz ${app} ${name}`] = JSON.stringify(value);
}

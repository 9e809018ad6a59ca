// Where each page's player was left. Stepping never tells the server, so the tab keeps this itself.

import { recall, remember, returning } from "./storage.js";

/**
 * @typedef {{ page: string, visit: string, run: string, frame: number, layers: object }} Cue
 * @typedef {{ cue: Cue, frame: number, layers: object }} Position
 */

// A link that is opened again shows its own frame.
if (!returning) remember("positions", null);

/** @param {Cue} cue @returns {Position | undefined} */
export function recallPosition({ page }) {
  return recall("positions")?.[page];
}

/** @param {HTMLElement} player @param {() => Cue} present */
export function watchPosition(player, present) {
  const note = () => {
    const { page, visit, run, frame, layers } = present();
    const shown = { frame: Number(player.dataset.frame), layers: JSON.parse(player.dataset.layers ?? "{}") };
    remember("positions", { ...recall("positions"), [page]: { cue: { visit, run, frame, layers }, ...shown } });
  };
  new MutationObserver(note).observe(player, { attributeFilter: ["data-frame"] });
}

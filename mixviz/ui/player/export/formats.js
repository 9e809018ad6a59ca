// The four exports. Each has make(player, { progress, signal }), which gives a Blob.

import { stateAt } from "../js/unpack.js";
import { imageOf, sheetFor, svgBlob, vectorOf, withSlide } from "./slide.js";

const PNG_SCALE = 2;
// With the glides, these stay within MOST_PICTURES of figures/film/gif.py.
const MOST_STEPS = 80;
const EARLY_STEPS = 30;
const MOST_EVENTS = 6;
const GLIDING_STEPS = 16;
const GLIDE = [0.35, 0.65, 0.85, 0.96];
const MOST_GLIDING_POINTS = 5000;
// Pictures being compressed while the next is painted.
const AHEAD = 8;
// In milliseconds.
const TICK = 60;
const SHORTEST_STEP = 120;
const LAST_PAUSE = 2500;

export const PNG = {
  extension: "png",
  about: "This frame, 2560 × 1440",
  still: true,
  make: (player) =>
    withSlide(player, async (slide) => {
      const pen = sheetFor(slide, PNG_SCALE);
      pen.drawImage(await imageOf(vectorOf(slide)), 0, 0);
      return pen.canvas.convertToBlob();
    }),
};

export const SVG = {
  extension: "svg",
  about: "This frame, as editable vectors",
  still: true,
  make: (player) => withSlide(player, (slide) => svgBlob(vectorOf(slide))),
};

// `address` is where the server joins pictures into a GIF.
export const gif = (address) => ({
  extension: "gif",
  about: "The whole run, as a loop",
  async make(player, { progress, signal }) {
    const parts = await withSlide(player, (slide) => shoot(slide, (share) => progress(0.8 * share), signal));
    const body = new Blob(parts, { type: "application/x-mixviz-pictures" });
    return (await ask(address, { method: "POST", body, signal })).blob();
  },
});

// `address` is the offline page, which lacks only its film; `bytes()` gives that.
export const html = (address, bytes) => ({
  extension: "html",
  about: "This player, in one offline file",
  async make(player, { signal }) {
    // As a data address, nothing in the film can be read as markup.
    const film = dataAddress(new Blob([bytes()]));
    const view = dataAddress(new Blob([JSON.stringify(player.view())]));
    const page = await (await ask(address, { signal })).text();
    const [head, middle, tail] = page.split(/@@FILM@@|@@VIEW@@/);
    return new Blob([head, await film, middle, await view, tail], { type: "text/html" });
  },
});

async function ask(address, options) {
  const response = await fetch(address, options).catch(() => null);
  if (response?.ok) return response;
  throw new Error(response?.status === 400 ? await response.text() : "The server did not answer. Reload the page.");
}

function dataAddress(blob) {
  return new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result) });
    reader.readAsDataURL(blob);
  });
}

// Every step of a short run. Of a long one, the early steps, events and an even selection to the end.
function positionsOf({ timeline: { length }, transport }) {
  const stride = Math.max((length - 1 - EARLY_STEPS) / (MOST_STEPS - 1 - EARLY_STEPS), 1);
  const position = (_, i) => (i < EARLY_STEPS ? i : Math.round(EARLY_STEPS + (i - EARLY_STEPS) * stride));
  const even = Array.from({ length: Math.min(length, MOST_STEPS) }, position);
  const events = transport.events.filter((one) => !even.includes(one)).slice(0, MOST_EVENTS);
  return [...new Set([...even, ...events])].sort((a, b) => a - b);
}

// Only movement is worth extra pictures. A change of colour is a cut.
function centresMove(plot) {
  const centres = plot.mark("Centres");
  return centres && stateAt(centres, plot.panel.from) !== stateAt(centres, plot.panel.slot);
}

// The run as PNGs, each after its size in bytes and its time on screen.
async function shoot(slide, progress, signal) {
  const pen = sheetFor(slide);
  const plots = slide.panels.filter(({ data }) => data.plot).map(({ plot }) => plot);
  const points = plots.reduce((sum, plot) => sum + (plot.mark("Points")?.xy.shape[0] ?? 0), 0);
  const positions = positionsOf(slide);
  const parts = [];
  if (positions.length < slide.timeline.length) {
    for (const { notes } of slide.panels) notes.append(" The animation skips some late steps.");
    await slide.layOut();
  }

  async function picture(backdrop, t, milliseconds) {
    const origin = slide.root.getBoundingClientRect();
    pen.drawImage(backdrop, 0, 0);
    for (const { panel, canvas } of plots) {
      panel.paint(t);
      const { x, y, width, height } = canvas.getBoundingClientRect();
      pen.drawImage(canvas, Math.round(x - origin.x), Math.round(y - origin.y), width, height);
    }
    parts.push(pen.canvas.convertToBlob().then((png) => [Uint32Array.of(png.size, milliseconds), png]));
    await parts.at(-AHEAD);
  }

  for (const [index, position] of positions.entries()) {
    signal.throwIfAborted();
    await slide.cutTo(position);
    const backdrop = await imageOf(vectorOf(slide, { plots: false }));
    const { interval } = slide.transport;
    const gliding = plots.length && points <= MOST_GLIDING_POINTS && index && index <= GLIDING_STEPS;
    const glide = gliding && interval > (GLIDE.length + 1) * TICK && plots.some(centresMove) ? GLIDE : [];
    for (const t of glide) await picture(backdrop, t, TICK);
    const last = index === positions.length - 1;
    await picture(backdrop, 1, last ? LAST_PAUSE : Math.max(interval - glide.length * TICK, SHORTEST_STEP));
    progress((index + 1) / positions.length);
  }
  return (await Promise.all(parts)).flat();
}

// A slide is a second player, out of sight, at 16:9 and without controls. It shows what the first
// shows, so an export looks the same from any window.

import { Player } from "../js/core.js";
import { el } from "../js/dom.js";
import { ignore } from "../js/keys.js";
import { paintMarks } from "../js/plot.js";
import { eachDot, pointRadius } from "../js/points.js";
import { add, hex, short, SvgPen } from "./pen.js";
import { svgOf } from "./vector.js";

// Calls `use` with a slide of the player's present view, and then takes the slide down.
export async function withSlide(source, use) {
  const { Plotly, themed } = source.host;
  const slide = new Player(source.root.parentElement, { Plotly, themed });
  const view = source.view();
  const workings = source.panels.map(({ chosen, working }) => ({ chosen, working }));
  ignore(slide);
  slide.root.classList.add("mv-slide");
  slide.root.removeAttribute("data-testid");
  slide.root.inert = true;
  slide.transport.speed.value = source.transport.speed.value;
  try {
    await slide.load(source.film, view);
    slide.panels.forEach((panel, index) => {
      Object.assign(panel, workings[index]);
      // Half a table is worse than none, unless the table is all there is.
      const { node } = panel.table;
      const cut = node.scrollHeight > node.clientHeight + 2 || node.scrollWidth > node.clientWidth + 2;
      if (cut && (panel.data.plot || panel.data.tiles)) node.hidden = true;
    });
    await slide.layOut();
    return await use(slide);
  } finally {
    slide.destroy();
  }
}

// The slide as SVG text. `plots: false` leaves the plots' marks out.
export function vectorOf(slide, { plots = true } = {}) {
  const [badge, title, sentence] = slide.panels[0].data.captions[slide.panels[0].slot];
  return svgOf(slide.root, `${title || badge}. ${sentence}`, (canvas, group, box) => {
    const panel = slide.panels.find(({ plot }) => plot.canvas === canvas);
    if (!panel) drawTile(group, canvas, box);
    else if (plots) drawPlot(group, panel);
  });
}

function drawPlot(group, { plot: view, slot }) {
  const { scene, camera, plot } = view;
  const points = view.mark("Points");
  const pen = new SvgPen(group);
  paintMarks(pen, scene, plot.marks, { from: slot, to: slot, t: 1 }, () => {
    if (!points) return;
    const radius = pointRadius(scene, points.xy.shape[0]);
    const dots = add(group, "g", { class: "dots" });
    eachDot(scene, plot.marks, slot, (i, outline, size, red, green, blue, opacity) => {
      const [x, y, reach] = [camera.x(points.xy[2 * i]), camera.y(points.xy[2 * i + 1]), 1.4 * radius * size];
      if (x < -reach || y < -reach || x > camera.width + reach || y > camera.height + reach) return;
      const transform = `translate(${short(x)} ${short(y)}) scale(${short(radius * size)})`;
      add(dots, "path", { d: outline, transform, fill: hex(red, green, blue), "fill-opacity": opacity });
    });
  });
  pen.globalAlpha = 1;
  view.gestures.paint(pen);
}

// A square for each pixel, in the middle of the tile.
function drawTile(group, canvas, box) {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const padding = 2 * parseFloat(getComputedStyle(canvas).padding);
  const side = Math.min((box.width - padding) / width, (box.height - padding) / height);
  const corner = [box.width - side * width, box.height - side * height].map((spare) => short(spare / 2));
  const squares = add(group, "g", {
    transform: `translate(${corner.join(" ")}) scale(${short(side)})`,
    fill: getComputedStyle(canvas).color,
    "shape-rendering": "crispEdges",
  });
  for (let i = 0; i < width * height; i++) {
    const square = { x: i % width, y: Math.floor(i / width), width: 1, height: 1 };
    if (data[4 * i + 3]) add(squares, "rect", { ...square, "fill-opacity": data[4 * i + 3] / 255 });
  }
}

export const svgBlob = (text) => new Blob([text], { type: "image/svg+xml" });

export async function imageOf(svg) {
  const image = el("img", { src: URL.createObjectURL(svgBlob(svg)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

// A pen on a blank canvas of the slide's shape.
export function sheetFor({ root }, scale = 1) {
  const canvas = new OffscreenCanvas(root.offsetWidth * scale, root.offsetHeight * scale);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.scale(scale, scale);
  return pen;
}

// A slide as pixels, picture after picture. Going through SVG for each would take many times longer.

import { tilePlace } from "./layout.js";
import { copySvg, imageOf, svgFile } from "./vector.js";

// The words of `changes`, which figures/film/gif.py reads.
const UNCHANGED = 2 ** 31;
const LONGEST_RUN = 127;

export const penOf = (width, height) => new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });

export class Raster {
  constructor(slide) {
    const { offsetWidth: width, offsetHeight: height } = slide.root;
    this.slide = slide;
    this.pen = penOf(width, height);
    this.bitmaps = new Map();
    this.before = new Int32Array(width * height);
    this.runs = new Uint32Array(width * height);
  }

  // Draws the items of layout.js.
  async draw(items) {
    const { pen } = this;
    for (const item of items) {
      const { kind, node, colour } = item;
      const { x, y, width, height } = item.box;
      pen.save();
      pen.beginPath();
      if (colour && kind !== "svg") pen.fillStyle = pen.strokeStyle = colour;
      if (kind === "fill") {
        pen.globalAlpha = item.opacity;
        pen.roundRect(x, y, width, height, item.radius);
        pen.fill();
      } else if (kind === "line") {
        pen.lineWidth = item.thickness;
        pen.roundRect(x, y, width, height, item.radius);
        pen.stroke();
      } else if (kind === "text") {
        pen.font = item.font;
        pen.fillText(item.text, x, item.baseline);
      } else if (kind === "svg") {
        if (width && height) pen.drawImage(await this.bitmapOf(item), Math.round(x), Math.round(y));
      } else if (kind === "clip") {
        pen.rect(x, y, width, height);
        pen.clip();
        await this.draw(item.items);
      } else if (this.slide.panels.some(({ plot }) => plot.canvas === node)) {
        pen.drawImage(node, Math.round(x), Math.round(y), width, height);
      } else {
        const tile = tilePlace(item);
        pen.imageSmoothingEnabled = false;
        pen.drawImage(node, tile.x, tile.y, tile.side * node.width, tile.side * node.height);
      }
      pen.restore();
    }
  }

  // Axes, curves and markers seldom change, so each becomes pixels once.
  async bitmapOf(item) {
    const [width, height] = [item.box.width, item.box.height].map(Math.ceil);
    const key = `${width} ${height} ${item.colour} ${item.node.outerHTML}`;
    if (!this.bitmaps.has(key)) {
      const pen = penOf(width, height);
      pen.drawImage(await imageOf(svgFile({ width, height }, (svg) => copySvg(svg, item))), 0, 0);
      this.bitmaps.set(key, pen.canvas);
    }
    return this.bitmaps.get(key);
  }

  // The picture since the last call, as runs of pixels. A word is UNCHANGED plus a length, or else
  // a length in its top byte and a colour in the rest.
  changes() {
    const { pen, before, runs } = this;
    const now = new Int32Array(pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data.buffer);
    let count = 0;
    for (let at = 0; at < now.length; ) {
      const start = at;
      const colour = now[at];
      if (colour === before[at]) {
        while (at < now.length && now[at] === before[at]) at++;
        runs[count++] = UNCHANGED + at - start;
      } else {
        while (at < now.length && now[at] === colour && at - start < LONGEST_RUN) at++;
        runs[count++] = ((at - start) << 24) | (colour & 0xffffff);
      }
    }
    this.before = now;
    return runs.slice(0, count);
  }
}

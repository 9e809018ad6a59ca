// Maps the plot's unit square, in which marks arrive, to pixels of the canvas.

import { clamp } from "./dom.js";

const ZOOM_RANGE = [0.25, 400];

export class Camera {
  constructor() {
    this.reset();
  }

  reset() {
    Object.assign(this, { zoom: 1, cx: 0.5, cy: 0.5 });
  }

  get moved() {
    return this.zoom !== 1 || this.cx !== 0.5 || this.cy !== 0.5;
  }

  get aim() {
    const { zoom, cx, cy, bounds } = this;
    return { zoom, cx, cy, bounds };
  }

  // The zoom outlasts a new run on the same axes.
  frame(plot, width, height) {
    if (String(plot.bounds) !== String(this.bounds)) this.reset();
    Object.assign(this, { bounds: plot.bounds, flat: plot.flat, width, height });
    this.spans = plot.bounds.map(([low, high]) => high - low);
    const shape = plot.aspect ? (plot.aspect * this.spans[1]) / this.spans[0] : height / width;
    this.unitWidth = Math.min(width, height / shape);
    this.unitHeight = this.unitWidth * shape;
  }

  get sx() {
    return this.unitWidth * this.zoom;
  }

  get sy() {
    return this.unitHeight * (this.flat ? 1 : this.zoom);
  }

  x(u) {
    return this.width / 2 + (u - this.cx) * this.sx;
  }

  y(v) {
    return this.height / 2 - (v - this.cy) * this.sy;
  }

  unit(x, y) {
    return [this.cx + (x - this.width / 2) / this.sx, this.cy - (y - this.height / 2) / this.sy];
  }

  // From the unit square to the numbers on the axes.
  plotted(point) {
    return point.map((value, axis) => this.bounds[axis][0] + value * this.spans[axis]);
  }

  // Where y = 0 lies in the unit square.
  get ground() {
    return -this.bounds[1][0] / this.spans[1];
  }

  ranges() {
    const [left, bottom] = this.plotted(this.unit(0, this.height));
    const [right, top] = this.plotted(this.unit(this.width, 0));
    return [[left, right], [bottom, top]];
  }

  pan(dx, dy) {
    this.cx -= dx / this.sx;
    if (!this.flat) this.cy += dy / this.sy;
  }

  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const [u, v] = this.unit(x, y);
    this.zoom = clamp(this.zoom * factor, ...ZOOM_RANGE);
    this.pan(x - this.x(u), y - this.y(v));
  }

  // The index of the nearest of some points, if it lies within reach of a pixel.
  nearest(xy, x, y, reach) {
    let best = -1;
    let least = reach * reach;
    for (let i = 0; 2 * i < xy.length; i++) {
      const distance = (this.x(xy[2 * i]) - x) ** 2 + (this.y(xy[2 * i + 1]) - y) ** 2;
      if (distance < least) [best, least] = [i, distance];
    }
    return best;
  }
}

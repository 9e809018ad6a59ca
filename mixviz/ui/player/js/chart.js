// The Plotly figure beside a plot. Stepping moves three plain elements over it, never Plotly.

import { clamp, el } from "./dom.js";

export class ChartView {
  constructor(panel) {
    this.panel = panel;
    this.title = el("span");
    this.readout = el("output.readout", { "aria-live": "off" });
    this.figure = el("div.figure");
    this.veil = el("div.veil");
    this.rule = el("div.rule");
    this.dot = el("div.dot");
    const seek = (event) => event.buttons === 1 && this.seek(event);
    const handlers = { onpointerdown: seek, onpointermove: seek, title: "Click to go to that step" };
    this.box = el("div.chart-box", handlers, this.figure, this.veil, this.rule, this.dot);
    const head = el("div.chart-head", {}, this.title, this.readout);
    this.node = el("div.chart", {}, head, this.box);
  }

  get chart() {
    return this.panel.data.chart;
  }

  async layOut() {
    const { player, look } = this.panel;
    const { data, layout } = this.chart.figure;
    this.title.textContent = this.chart.title;
    this.size = [this.box.clientWidth, this.box.clientHeight];
    const traces = data.filter((trace) => typeof trace.meta !== "string" || player.shown(trace.meta));
    const size = { width: Math.max(this.size[0], 60), height: Math.max(this.size[1], 60) };
    await player.drawFigure(this.figure, look, traces, { ...layout, ...size });
  }

  // A slot's cursor in pixels. This reads Plotly's private axis geometry.
  pixels(slot) {
    const { chart, panel } = this;
    const { xaxis, yaxis } = this.figure._fullLayout;
    const layered = chart.layer_y && panel.player.shown(chart.layer_y[0]);
    const ys = layered ? chart.layer_y[1] : chart.y;
    const along = (axis, values) => values && axis._offset + clamp(axis.c2p(values[slot]), 0, axis._length);
    return [along(xaxis, chart.x), along(yaxis, ys)];
  }

  show(slot) {
    const { chart, panel } = this;
    this.readout.textContent = panel.data.captions[slot][4];
    if (!this.figure._fullLayout) return;
    const { xaxis, yaxis } = this.figure._fullLayout;
    const [x, y] = this.pixels(slot);
    const [endX, endY] = this.pixels(panel.data.frames.length - 1);
    const [upright, level] = [x !== null, y !== null];
    const across = (from, to) => (upright
      ? [Math.min(from, to), yaxis._offset, Math.abs(to - from), yaxis._length]
      : [xaxis._offset, Math.min(from, to), xaxis._length, Math.abs(to - from)]);
    const [now, end] = upright ? [x, endX] : [y, endY];
    const beyond = end === now ? end : end + 4 * Math.sign(end - now);
    put(this.rule, (upright || level) && across(now - 0.75, now + 0.75));
    put(this.veil, (upright || level) && chart.reveal && across(now, beyond));
    put(this.dot, upright && level && Number.isFinite(y) && [x, y]);
  }

  seek(event) {
    const { chart, panel } = this;
    if (!chart.x && !chart.y) return;
    const box = this.box.getBoundingClientRect();
    const [axis, at] = chart.x ? [0, event.clientX - box.left] : [1, event.clientY - box.top];
    const gaps = Array.from(panel.data.frames, (_, slot) => Math.abs(this.pixels(slot)[axis] - at));
    panel.player.transport.pause();
    panel.player.goToFrame(panel.data.frames[gaps.lastIndexOf(Math.min(...gaps))]);
  }
}

function put(node, box) {
  node.hidden = !box;
  (box || []).forEach((value, i) => (node.style[["left", "top", "width", "height"][i]] = `${value}px`));
}

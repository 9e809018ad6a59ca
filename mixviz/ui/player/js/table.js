// A frame's table and tiles.

import { el, number, swatch } from "./dom.js";
import { channels } from "./look.js";
import { stateAt, stateOf } from "./unpack.js";

function rowsOf({ cells }, state) {
  if (!cells.shape) return cells[state];
  const [, rows, columns] = cells.shape;
  const values = stateOf(cells, state);
  return Array.from({ length: rows }, (_, row) => [...values.subarray(row * columns, (row + 1) * columns)]);
}

export class TableView {
  constructor() {
    this.node = el("div.table", { tabindex: "0", role: "region", "aria-label": "Table for this frame" });
  }

  load(table, look) {
    Object.assign(this, { table, look, state: null });
    this.body = el("tbody");
    const heading = ([title]) =>
      el("th", { scope: "col", title }, ...title.split("\n").map((line) => el("span", {}, line)));
    const corner = table.clusters && el("th", { "aria-label": "Cluster" });
    const head = el("thead", {}, el("tr", {}, corner, ...table.columns.map(heading)));
    this.node.replaceChildren(el("table", {}, head, this.body));
  }

  show(slot) {
    const { table, look, body } = this;
    const state = stateAt(table, slot);
    if (state === this.state) return;
    this.state = state;
    const rows = state < 0 ? [] : rowsOf(table, state);
    while (body.rows.length > rows.length) body.lastChild.remove();
    rows.forEach((values, row) => {
      const line = body.rows[row] ?? body.appendChild(this.emptyRow(row));
      values.forEach((value, column) => {
        const [, decimals, bar] = table.columns[column];
        const cell = line.cells[column + (table.clusters ? 1 : 0)];
        const words = typeof value === "string";
        cell.textContent = words ? value : number(value, decimals);
        cell.className = words ? "mv-words" : bar ? "mv-barred" : "";
        if (bar) cell.prepend(el("i", { style: `width:${100 * (value || 0)}%;background:${look.colour(row)}` }));
      });
    });
  }

  reveal(row) {
    const { node, body } = this;
    const [line, box] = [body.rows[row], node].map((part) => part?.getBoundingClientRect());
    const top = box.top + body.offsetTop;
    if (line && (line.bottom > box.bottom || line.top < top)) node.scrollTop += (line.top + line.bottom - top - box.bottom) / 2;
  }

  emptyRow(row) {
    const name = this.table.clusters && el("th", { scope: "row" }, swatch(this.look, row));
    return el("tr", {}, name, ...this.table.columns.map(() => el("td")));
  }
}

export class TilesView {
  constructor() {
    this.node = el("div.tiles");
  }

  load(tiles, look) {
    Object.assign(this, { tiles, look });
    const [, k, height, width] = tiles.images.shape;
    const tile = (_, j) => {
      const image = el("canvas", { width, height, role: "img", "aria-label": `Cluster ${j + 1}` });
      return el("figure", {}, image, el("figcaption", {}, swatch(look, j), el("span")));
    };
    this.node.replaceChildren(...Array.from({ length: k }, tile));
    this.node.style.setProperty("--across", Math.ceil(Math.sqrt(1.4 * k)));
  }

  show(slot) {
    const { tiles, look } = this;
    const state = Math.max(stateAt(tiles, slot), 0);
    const [, , height, width] = tiles.images.shape;
    const values = stateOf(tiles.images, state);
    const ink = channels(look.ink);
    [...this.node.children].forEach(({ firstChild: canvas, lastChild: caption }, j) => {
      const image = new ImageData(width, height);
      for (let i = 0; i < width * height; i++) image.data.set([...ink, values[j * width * height + i]], 4 * i);
      canvas.getContext("2d").putImageData(image, 0, 0);
      const weight = tiles.weights && stateOf(tiles.weights, state)[j];
      caption.lastChild.textContent = tiles.weights ? `${Math.round(100 * weight)}%` : "";
    });
  }
}

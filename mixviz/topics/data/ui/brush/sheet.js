// A canvas with equal scales, a grid, and points of the form [x, y, group].

const DOT = 3.5;
const GRID = "rgba(125,133,150,0.16)";
const MUTED = "#7d8596";

export class Sheet {
  cursor = null;

  constructor(canvas, colours, points) {
    Object.assign(this, { canvas, colours, points });
    this.resizer = new ResizeObserver(() => this.paint());
  }

  // Show at least [[left, right], [bottom, top]].
  frame(bounds) {
    this.bounds = bounds;
    this.resizer.observe(this.canvas);
  }

  close() {
    this.resizer.disconnect();
  }

  holds([x, y]) {
    return x >= 0 && y >= 0 && x <= this.width && y <= this.height;
  }

  toPixels([x, y]) {
    return [(x - this.left) * this.scale, (this.top - y) * this.scale];
  }

  // To about a hundredth of a pixel: short to write down, too fine to look rounded to a model.
  toData([x, y]) {
    const digits = Math.min(Math.max(Math.ceil(Math.log10(this.scale)) + 2, 0), 100);
    const place = [this.left + x / this.scale, this.top - y / this.scale];
    return place.map((value) => Number(value.toFixed(digits)));
  }

  paint() {
    const pen = this.#resize();
    if (!pen) return;
    this.#paintGrid(pen);
    pen.globalAlpha = 0.8;
    for (const point of this.points()) {
      pen.fillStyle = this.colours[point[2]] ?? MUTED;
      circle(pen, this.toPixels(point), DOT);
      pen.fill();
    }
    if (this.cursor) {
      pen.strokeStyle = MUTED;
      circle(pen, this.cursor.at, this.cursor.radius);
      pen.stroke();
    }
  }

  #resize() {
    const { canvas } = this;
    const [[left, right], [bottom, top]] = this.bounds;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    if (!this.width) return null;
    this.scale = Math.min(this.width / (right - left), this.height / (top - bottom));
    this.left = (left + right - this.width / this.scale) / 2;
    this.top = (bottom + top + this.height / this.scale) / 2;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  #paintGrid(pen) {
    const decade = 10 ** Math.floor(Math.log10(50 / this.scale));
    const step = decade * [1, 2, 5, 10].find((factor) => decade * factor * this.scale >= 50);
    const ticks = (low, pixels) =>
      Array.from({ length: Math.ceil(pixels / 50) }, (_, i) =>
        Number(((Math.ceil(low / step) + i) * step).toPrecision(12)),
      );
    pen.font = `12px ${getComputedStyle(this.canvas).fontFamily}`;
    const rule = (box, label, x, y) => {
      pen.fillStyle = GRID;
      pen.fillRect(...box);
      pen.fillStyle = MUTED;
      if (x > 30 || y < this.height - 24) pen.fillText(String(label).replace("-", "−"), x, y);
    };
    for (const tick of ticks(this.left, this.width)) {
      const x = Math.round(this.toPixels([tick, 0])[0]);
      rule([x, 0, 1, this.height], tick, x + 4, this.height - 6);
    }
    for (const tick of ticks(this.top - this.height / this.scale, this.height)) {
      const y = Math.round(this.toPixels([0, tick])[1]);
      rule([0, y, this.width, 1], tick, 6, y - 4);
    }
  }
}

function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

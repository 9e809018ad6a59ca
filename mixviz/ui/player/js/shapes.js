// Painters for paths, curves, bars and contours. Each takes (pen, scene, mark, blend), where
// blend is {from, to, t}: the states between which the picture is moving, and how far it has come.

import { HEIGHT_STEPS, stateOf } from "./unpack.js";

export const mix = (a, b, t) => a + (b - a) * t;

export function setLine(pen, { look }, { width, dashed }) {
  pen.lineWidth = width * look.scale;
  pen.setLineDash(dashed ? [6 * look.scale, 5 * look.scale] : []);
}

// Paints the old state fading out and the new one fading in.
function crossFade({ from, to, t }, paint) {
  if (from === to || t === 1) return to >= 0 && paint(to, 1);
  if (from >= 0) paint(from, 1 - t);
  if (to >= 0) paint(to, t);
}

function trace(pen, points, { closed, smooth }) {
  const count = points.length;
  pen.beginPath();
  pen.moveTo(...points[0]);
  for (let i = 1; i < count + (smooth ? 1 : 0); i++) {
    if (!smooth) pen.lineTo(...points[i]);
    else {
      const [a, b, c, d] = [-2, -1, 0, 1].map((step) => points[(i + step + count) % count]);
      pen.bezierCurveTo(
        ...[0, 1].map((axis) => b[axis] + (c[axis] - a[axis]) / 6),
        ...[0, 1].map((axis) => c[axis] - (d[axis] - b[axis]) / 6),
        ...c,
      );
    }
  }
  if (closed) pen.closePath();
}

export function arrow(pen, { look }, [x0, y0], [x1, y1]) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  // A shorter one would hide under its marker.
  if (length < 13 * look.scale) return;
  const head = Math.min(13 * look.scale, length / 2);
  const [dx, dy] = [((x1 - x0) / length) * head, ((y1 - y0) / length) * head];
  const shaft = pen.lineWidth;
  const colour = pen.fillStyle;
  for (const [stroke, extra] of [[look.paper, 3 * look.scale], [colour, 0]]) {
    pen.strokeStyle = stroke;
    pen.lineWidth = shaft + extra;
    trace(pen, [[x0, y0], [x1 - dx, y1 - dy]], {});
    pen.stroke();
    const barb = (side) => [x1 - dx + side * dy * 0.42, y1 - dy - side * dx * 0.42];
    trace(pen, [[x1, y1], barb(1), barb(-1)], { closed: true });
    if (extra) pen.lineWidth = extra;
    extra ? pen.stroke() : pen.fill();
  }
  pen.lineWidth = shaft;
}

export function Paths(pen, scene, mark, blend) {
  const { camera, look } = scene;
  const { xy, path_starts: starts, state_starts: states } = mark;
  setLine(pen, scene, mark);

  const paint = (to, alpha, from = to, t = 1) => {
    for (let path = states[to]; path < states[to + 1]; path++) {
      const before = path - states[to] + states[from];
      const shift = 2 * (starts[before] - starts[path]);
      const points = [];
      for (let i = 2 * starts[path]; i < 2 * starts[path + 1]; i += 2) {
        const u = mix(xy[i + shift], xy[i], t);
        points.push([camera.x(u), camera.y(mix(xy[i + shift + 1], xy[i + 1], t))]);
      }
      if (points.length < 2) continue;
      const opacity = alpha * (mark.opacity ? mix(mark.opacity[before], mark.opacity[path], t) : 1);
      pen.fillStyle = pen.strokeStyle = look.colour(mark.colours[path]);
      pen.globalAlpha = opacity * mark.stroke;
      if (mark.arrow) {
        arrow(pen, scene, points[0], points.at(-1));
        continue;
      }
      trace(pen, points, mark);
      if (mark.stroke) pen.stroke();
      pen.globalAlpha = opacity * mark.fill;
      if (mark.fill) pen.fill();
    }
  };

  if (mark.glide && blend.from >= 0 && blend.to >= 0) paint(blend.to, 1, blend.from, blend.t);
  else crossFade(blend, paint);
}

// Calls paint(height, alpha), where height(index) is in pixels and on its way between states.
function withHeights({ camera }, mark, blend, paint) {
  const between = (from, to, t) => {
    const [old, next] = [stateOf(mark.heights, from), stateOf(mark.heights, to)];
    return (index) => (mix(old[index], next[index], t) / HEIGHT_STEPS) * camera.sy;
  };
  if (blend.from >= 0 && blend.to >= 0) paint(between(blend.from, blend.to, blend.t), 1);
  else crossFade(blend, (state, alpha) => paint(between(state, state, 1), alpha));
}

export function Curves(pen, scene, mark, blend) {
  const { camera, look } = scene;
  const ground = camera.y(camera.ground);
  setLine(pen, scene, mark);
  withHeights(scene, mark, blend, (height, alpha) => {
    pen.globalAlpha = alpha;
    mark.colours.forEach((colour, curve) => {
      const offset = curve * mark.x.length;
      const points = Array.from(mark.x, (u, i) => [camera.x(u), ground - height(offset + i)]);
      pen.fillStyle = pen.strokeStyle = look.colour(colour);
      trace(pen, points, {});
      pen.stroke();
      for (const [x, y] of mark.dots ? points : []) {
        pen.beginPath();
        pen.arc(x, y, pen.lineWidth * 1.3, 0, 2 * Math.PI);
        pen.fill();
      }
    });
  });
}

export function Bars(pen, scene, mark, blend) {
  const { camera, look } = scene;
  const bins = mark.x.length - 1;
  withHeights(scene, mark, blend, (height, alpha) => {
    pen.globalAlpha = 0.38 * alpha;
    for (let bin = 0; bin < bins; bin++) {
      const left = camera.x(mark.x[bin]);
      const width = camera.x(mark.x[bin + 1]) - left;
      let top = camera.y(camera.ground);
      mark.colours.forEach((colour, part) => {
        const rise = height(part * bins + bin);
        pen.fillStyle = look.colour(colour);
        if (rise) pen.fillRect(left + 0.5, (top -= rise), Math.max(width - 1, 1), rise);
      });
    }
  });
}

// Marching squares: adds to the pen's path the places where a field crosses a level.
function crossings(pen, field, rows, columns, level, x, y) {
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const at = row * columns + column;
      const a = field[at] - level;
      const b = field[at + 1] - level;
      const c = field[at + columns + 1] - level;
      const d = field[at + columns] - level;
      if (a < 0 === b < 0 && b < 0 === c < 0 && c < 0 === d < 0) continue;
      const ends = [];
      if (a < 0 !== b < 0) ends.push([x(column + a / (a - b)), y(row)]);
      if (b < 0 !== c < 0) ends.push([x(column + 1), y(row + b / (b - c))]);
      if (c < 0 !== d < 0) ends.push([x(column + d / (d - c)), y(row + 1)]);
      if (d < 0 !== a < 0) ends.push([x(column), y(row + a / (a - d))]);
      ends.forEach((end, i) => (i % 2 ? pen.lineTo(...end) : pen.moveTo(...end)));
    }
  }
}

export function Contours(pen, scene, mark, blend) {
  const { camera, look } = scene;
  const [, count, rows, columns] = mark.fields.shape;
  const [left, bottom, right, top] = mark.xy;
  const x = (column) => camera.x(mix(left, right, column / (columns - 1)));
  const y = (row) => camera.y(mix(bottom, top, row / (rows - 1)));
  setLine(pen, scene, mark);
  pen.strokeStyle = look.colour(mark.colour);
  crossFade(blend, (state, alpha) => {
    const fields = stateOf(mark.fields, state);
    pen.globalAlpha = alpha * mark.stroke;
    pen.beginPath();
    for (let i = 0; i < count; i++) {
      const field = fields.subarray(i * rows * columns);
      for (const level of mark.levels) crossings(pen, field, rows, columns, level, x, y);
    }
    pen.stroke();
  });
}

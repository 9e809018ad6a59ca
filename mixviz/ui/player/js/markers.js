// Painters for what carries text: centres, callouts and the names of halos.

import { clamp } from "./dom.js";
import { mix, setLine } from "./shapes.js";
import { stateOf } from "./unpack.js";

const MOST_NUMBERED = 40;
const SPACING_ROUNDS = 12;

export function centreRadius({ camera, look }, k) {
  const crowded = k > 12 || camera.width < 400 * look.scale;
  return (k > MOST_NUMBERED ? 5 : crowded ? 8.5 : 11) * look.scale;
}

export function disc(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

export function marker(pen, scene, x, y, cluster, k) {
  const { look } = scene;
  const radius = centreRadius(scene, k);
  pen.setLineDash([]);
  for (const [colour, extra] of [[look.ink, 3], [look.paper, 1.8], [look.colour(cluster), 0]]) {
    pen.fillStyle = colour;
    disc(pen, x, y, radius + extra * look.scale);
    pen.fill();
  }
  if (k > MOST_NUMBERED) return;
  Object.assign(pen, { fillStyle: "#fff", textAlign: "center", textBaseline: "middle" });
  pen.font = look.font((1.27 * radius) / look.scale, 700);
  pen.fillText(String(cluster + 1), x, y + 0.5 * look.scale);
}

// Where to draw centres that are at `places`: nudged apart until no disc covers another's number.
// One that has faded away pushes none.
function spaced(scene, places, opacity) {
  const discs = places.map((place) => [...place]);
  if (places.length > MOST_NUMBERED) return discs;
  const apart = 1.75 * centreRadius(scene, places.length) + 2 * scene.look.scale;
  const seen = discs.filter((_, j) => opacity(j) > 0);
  for (let round = 0; round < SPACING_ROUNDS; round++) {
    seen.forEach((a, i) => {
      for (const b of seen.slice(0, i)) {
        const [dx, dy] = [a[0] - b[0] || 1e-6, a[1] - b[1]];
        const push = Math.max(apart / Math.hypot(dx, dy) - 1, 0) / 2;
        [a[0], a[1], b[0], b[1]] = [a[0] + push * dx, a[1] + push * dy, b[0] - push * dx, b[1] - push * dy];
      }
    });
  }
  return discs;
}

// A disc that was nudged off its centre's true place stays tied to it.
function tether(pen, scene, place, drawn) {
  if (Math.hypot(place[0] - drawn[0], place[1] - drawn[1]) < 1) return;
  pen.strokeStyle = pen.fillStyle = scene.look.ink;
  setLine(pen, scene, { width: 1.5 });
  pen.beginPath();
  pen.moveTo(...place);
  pen.lineTo(...drawn);
  pen.stroke();
  disc(pen, ...place, 2.5 * scene.look.scale);
  pen.fill();
}

const overlap = (a, b) => a[0] < b[0] + b[2] && b[0] < a[0] + a[2] && a[1] < b[1] + b[3] && b[1] < a[1] + a[3];

// Claims a box for a label: the first that is free at `gap` above (x, y), below it, then further off.
function room(pen, scene, text, x, y, gap) {
  const { camera, look, taken } = scene;
  pen.font = look.font(12.5);
  const width = Math.min(pen.measureText(text).width + 12 * look.scale, camera.width - 4);
  const height = 19 * look.scale;
  const left = clamp(x - width / 2, 2, camera.width - width - 2);
  const boxes = [0, 1, 2, 3].flatMap((tier) =>
    (camera.flat ? [-1] : [-1, 1]).map((side) => {
      const middle = y + side * (gap + tier * (height + 1));
      return [left, clamp(middle - height / 2, 2, camera.height - height - 2), width, height];
    }),
  );
  const box = boxes.find((one) => !taken.some((other) => overlap(one, other))) ?? boxes[0];
  taken.push(box);
  return box;
}

function plate(pen, { look }, text, [left, top, width, height], fill, ink) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.roundRect(left, top, width, height, 6 * look.scale);
  pen.fill();
  Object.assign(pen, { fillStyle: ink, textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, left + width / 2, top + height / 2 + 0.5, width - 6);
}

const inView = ({ camera }, x, y) => x >= 0 && y >= 0 && x <= camera.width && y <= camera.height;

function trails(pen, scene, mark, { from, to, t }, places) {
  const { camera, look } = scene;
  const passed = t < 1 ? Math.min(from, to) : to;
  places.forEach((place, cluster) => {
    setLine(pen, scene, { width: 1.8 });
    const stops = Array.from({ length: passed + 1 }, (_, state) => {
      const xy = stateOf(mark.xy, state);
      return [camera.x(xy[2 * cluster]), camera.y(xy[2 * cluster + 1])];
    });
    pen.globalAlpha = 0.55;
    pen.strokeStyle = look.ink;
    pen.beginPath();
    [...stops, place].forEach((stop) => pen.lineTo(...stop));
    pen.stroke();
    pen.globalAlpha = 1;
    pen.fillStyle = look.colour(cluster);
    pen.lineWidth = look.scale;
    for (const [i, stop] of stops.entries()) {
      // Stops that nearly touch would make a blot.
      const next = stops[i + 1] ?? place;
      if (Math.hypot(next[0] - stop[0], next[1] - stop[1]) < 7 * look.scale) continue;
      disc(pen, ...stop, 3.4 * look.scale);
      pen.fill();
      pen.stroke();
    }
  });
}

export function Centres(pen, scene, mark, blend) {
  const { camera, look, shown } = scene;
  const { to, t } = blend;
  if (to < 0) return;
  const from = blend.from < 0 ? to : blend.from;
  const now = (values, i) => mix(stateOf(values, from)[i], stateOf(values, to)[i], t);
  const k = mark.xy.shape[1];
  const places = Array.from({ length: k }, (_, j) => [
    camera.x(now(mark.xy, 2 * j)),
    camera.y(now(mark.xy, 2 * j + 1)),
  ]);
  if (mark.trail_layer && shown(mark.trail_layer)) trails(pen, scene, mark, { from, to, t }, places);

  const opacity = (j) => (mark.opacity ? now(mark.opacity, j) : 1);
  const radius = centreRadius(scene, k) + 2 * look.scale;
  const discs = (scene.discs = spaced(scene, places, opacity));
  const seen = discs.filter((_, j) => opacity(j) > 0);
  scene.taken.push(...seen.map(([x, y]) => [x - radius, y - radius, 2 * radius, 2 * radius]));
  if (mark.weights && shown(mark.weight_layer) && k <= MOST_NUMBERED) {
    discs.forEach(([x, y], j) => {
      if (!inView(scene, x, y) || !opacity(j)) return;
      const percent = 100 * now(mark.weights, j);
      const text = percent < 0.5 ? "<1%" : `${percent.toFixed(0)}%`;
      pen.globalAlpha = 0.9 * opacity(j);
      plate(pen, scene, text, room(pen, scene, text, x, y, radius + 12 * look.scale), look.paper, look.ink);
    });
  }
  discs.forEach((drawn, j) => {
    pen.globalAlpha = opacity(j);
    tether(pen, scene, places[j], drawn);
  });
  discs.forEach(([x, y], j) => {
    pen.globalAlpha = opacity(j);
    marker(pen, scene, x, y, j, k);
  });
}

export function Callout(pen, scene, mark, { from, to, t }) {
  const { camera, look } = scene;
  if (to < 0) return;
  const places = Array.from({ length: mark.xy.shape[0] }, (_, i) => [
    camera.x(mark.xy[2 * i]),
    camera.y(mark.xy[2 * i + 1]),
  ]).filter((place) => inView(scene, ...place));
  if (!places.length) return;
  const radius = 21 * look.scale;
  const [middleX, middleY] = [0, 1].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
  const spread = Math.max(...places.map((place) => Math.abs(place[1] - middleY)));
  // Keeping clear of other labels sends the pointer to the free side.
  if (!camera.flat && scene.taken.some((box) => overlap(box, [middleX, middleY - 1.4 * radius, 1, 1]))) {
    scene.taken.push([middleX, 0, 1, middleY]);
  }
  const box = room(pen, scene, mark.text, middleX, middleY, spread + 2.6 * radius);
  const [x, y] = [box[0] + box[2] / 2, box[1] + box[3] / 2];

  const colour = mark.tone === "alert" ? look.theme.alert : look.theme.accent;
  pen.globalAlpha = from < 0 ? t : 1;
  pen.strokeStyle = colour;
  setLine(pen, scene, { width: 2 });
  for (const [px, py] of places) {
    const inward = radius / Math.max(Math.hypot(x - px, y - py), radius);
    disc(pen, px, py, radius);
    pen.moveTo(mix(px, x, inward), mix(py, y, inward));
    pen.lineTo(x, y);
    pen.stroke();
  }
  plate(pen, scene, mark.text, box, colour, "#fff");
}

export function Halos(pen, scene, mark) {
  const { camera, look } = scene;
  if (mark.names.length > 12) return;
  mark.names.forEach((name, i) => {
    const [x, y] = [camera.x(mark.xy[2 * i]), camera.y(mark.xy[2 * i + 1])];
    const colour = look.palette[mark.colours[i] % look.palette.length];
    if (!inView(scene, x, y)) return;
    // A bare number would pass for one of the model's clusters.
    const text = /^\d+$/.test(name) ? `true ${name}` : name;
    plate(pen, scene, text, room(pen, scene, text, x, y, 34 * look.scale), colour, "#fff");
  });
}

// Painters for what carries text: centres, callouts and the names of halos.

import { clamp } from "./dom.js";
import { mix, setLine } from "./shapes.js";
import { stateOf } from "./unpack.js";

export const centreRadius = ({ look }, k) => (k > 40 ? 5 : k > 12 ? 8.5 : 11) * look.scale;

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
  if (k > 40) return;
  Object.assign(pen, { fillStyle: "#fff", textAlign: "center", textBaseline: "middle" });
  pen.font = look.font(k > 12 ? 10.5 : 14, 700);
  pen.fillText(String(cluster + 1), x, y + 0.5 * look.scale);
}

// Text on a rounded plate, centred as near to (x, y) as the plot's edges allow.
function plate(pen, { camera, look }, text, x, y, fill, ink) {
  pen.font = look.font(12.5);
  const width = Math.min(pen.measureText(text).width + 12 * look.scale, camera.width - 4);
  const height = 20 * look.scale;
  const left = clamp(x - width / 2, 2, camera.width - width - 2);
  const top = clamp(y - height / 2, 2, camera.height - height - 2);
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
  setLine(pen, scene, { width: 1.8 });
  places.forEach((place, cluster) => {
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
    for (const stop of stops.slice(0, 12)) {
      disc(pen, ...stop, 3.2 * look.scale);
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
  if (mark.weights && shown(mark.weight_layer) && k <= 40) {
    places.forEach(([x, y], j) => {
      if (!inView(scene, x, y)) return;
      const percent = 100 * now(mark.weights, j);
      const above = y - centreRadius(scene, k) - 15 * look.scale;
      pen.globalAlpha = 0.9 * opacity(j);
      plate(pen, scene, `${percent.toFixed(percent < 1 ? 1 : 0)}%`, x, above, look.paper, look.ink);
    });
  }
  places.forEach(([x, y], j) => {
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
  const heights = places.map((place) => place[1]);
  const x = places.reduce((sum, place) => sum + place[0], 0) / places.length;
  const gap = 3 * radius;
  let y = Math.min(...heights) > gap + radius ? Math.min(...heights) - gap : Math.max(...heights) + gap;
  const crowds = ([otherX, otherY]) => Math.abs(otherY - y) < radius && Math.abs(otherX - x) < 9 * radius;
  while (scene.labelled.some(crowds)) y += 1.1 * radius;
  y = Math.min(y, camera.height - radius / 2);
  scene.labelled.push([x, y]);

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
  plate(pen, scene, mark.text, x, y, colour, "#fff");
}

export function Halos(pen, scene, mark) {
  const { camera, look } = scene;
  if (mark.names.length > 12) return;
  mark.names.forEach((name, i) => {
    const [x, y] = [camera.x(mark.xy[2 * i]), camera.y(mark.xy[2 * i + 1])];
    const colour = look.palette[mark.colours[i] % look.palette.length];
    if (inView(scene, x, y)) plate(pen, scene, name, x, y + 30 * look.scale, colour, "#fff");
  });
}

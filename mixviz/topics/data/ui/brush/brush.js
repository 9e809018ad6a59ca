// A sheet to draw points on. It reports all of them after every stroke.

import { whenConnected } from "../../../../ui/static/refresh.js";
import { Sheet } from "./sheet.js";

const TOOLS = {
  brush: ["Brush", "Drag to spray points."],
  point: ["Point", "Click to add one point."],
  erase: ["Erase", "Click a point to remove it, or drag to wipe."],
};
const SPRAY_EVERY = 35; // milliseconds between bursts while the button is down
const CLICK_SLACK = 4; // pixels that a press may move and still be a click
const REACH = 14; // pixels within which a click finds a point
const UNDO_DEPTH = 100;

// Outlives the component, so that undo still works after a visit to another page.
const drawing = { revision: null, points: [], history: [], tool: "brush", group: 0, radius: 40 };

export default function brush({ data, parentElement, setStateValue }) {
  if (drawing.revision !== data.revision) {
    if (drawing.revision !== null) remember();
    Object.assign(drawing, { revision: data.revision, points: data.points });
  }
  const root = parentElement.querySelector(".mixviz-brush") ?? mount(parentElement, data);
  root.report = () => whenConnected(() => setStateValue("points", drawing.points));
  root.sheet.frame(data.bounds);
  root.refresh();
  return () => root.sheet.close();
}

function remember(points = drawing.points) {
  drawing.history = [...drawing.history, points].slice(-UNDO_DEPTH);
}

function mount(parent, { colours, limit }) {
  const root = element("div", { className: "mixviz-brush" });
  root.dataset.testid = "mixviz-brush";
  const canvas = element("canvas", { ariaLabel: "Drawing sheet", role: "img", tabIndex: 0 });
  const status = element("p", { role: "status" });
  const change = (update) => () => {
    update();
    root.refresh();
    root.report();
  };
  const undo = button("Undo", change(() => (drawing.points = drawing.history.pop())));
  const clear = button("Clear", change(() => (remember(), (drawing.points = []))));
  const choice = (field, value, control) => {
    control.onclick = () => ((drawing[field] = value), root.refresh());
    control.chosen = () => drawing[field] === value;
    return control;
  };
  const tools = Object.entries(TOOLS).map(([id, [label]]) => choice("tool", id, button(label)));
  const groups = colours.map((colour, group) => {
    const swatch = element("button", { className: "swatch", ariaLabel: `Group ${group + 1}` });
    swatch.style.background = colour;
    return choice("group", group, swatch);
  });
  const size = element("input", { type: "range", min: 10, max: 120, value: drawing.radius });
  size.oninput = () => (drawing.radius = size.valueAsNumber);
  const bar = element("div", { className: "bar" }, [
    element("span", { role: "group", ariaLabel: "Tool" }, tools),
    element("span", { role: "group", ariaLabel: "True group" }, groups),
    element("label", {}, ["Size", size]),
    element("span", {}, [undo, clear]),
  ]);
  root.append(bar, canvas, status);
  parent.append(root);

  root.sheet = new Sheet(canvas, colours, () => drawing.points);
  root.refresh = () => {
    const count = drawing.points.length;
    for (const control of [...tools, ...groups]) control.ariaPressed = control.chosen();
    undo.disabled = !drawing.history.length;
    clear.disabled = !count;
    const advice = count >= limit ? "The sheet is full." : TOOLS[drawing.tool][1];
    status.textContent = `${count.toLocaleString("en")} point${count === 1 ? "" : "s"}. ${advice}`;
    root.dataset.points = count;
    root.sheet.paint();
  };
  root.onkeydown = (event) => {
    if (event.key === "z" && (event.ctrlKey || event.metaKey)) undo.click();
  };
  listen(root, canvas, limit);
  return root;
}

function listen(root, canvas, limit) {
  const { sheet } = root;
  let stroke = null;

  const add = (pixels) => {
    const added = pixels.filter((at) => sheet.holds(at)).map((at) => sheet.toData(at));
    drawing.points = [...drawing.points, ...added.map((xy) => [...xy, drawing.group])];
    drawing.points.length = Math.min(drawing.points.length, limit);
  };
  const spray = () => {
    add([0, 1, 2].map(() => scatter(stroke.at, drawing.radius / 2)));
    root.refresh();
  };
  const distanceTo = (at) => (point) => distance(sheet.toPixels(point), at);
  const eraseNearest = (at) => {
    const distances = drawing.points.map(distanceTo(at));
    const nearest = distances.indexOf(Math.min(REACH, ...distances));
    drawing.points = drawing.points.filter((_, index) => index !== nearest);
  };

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || stroke) return;
    canvas.setPointerCapture(event.pointerId);
    const at = [event.offsetX, event.offsetY];
    stroke = { from: at, at, before: drawing.points, dragged: false };
    if (drawing.tool === "point") add([at]);
    if (drawing.tool === "brush") (stroke.timer = setInterval(spray, SPRAY_EVERY)), spray();
    root.refresh();
  };
  canvas.onpointermove = (event) => {
    const at = [event.offsetX, event.offsetY];
    sheet.cursor = drawing.tool === "point" ? null : { at, radius: drawing.radius };
    if (stroke) {
      stroke.dragged ||= distance(at, stroke.from) > CLICK_SLACK;
      // A quick stroke would leave gaps between the timed bursts.
      if (drawing.tool === "brush" && distance(at, stroke.at) > drawing.radius / 4) spray();
      if (drawing.tool === "erase" && stroke.dragged) {
        drawing.points = drawing.points.filter((point) => distanceTo(at)(point) > drawing.radius);
      }
      stroke.at = at;
    }
    root.refresh();
  };
  canvas.onpointerleave = () => ((sheet.cursor = null), sheet.paint());
  canvas.onlostpointercapture = () => {
    if (!stroke) return;
    clearInterval(stroke.timer);
    if (drawing.tool === "erase" && !stroke.dragged) eraseNearest(stroke.from);
    if (drawing.points.length !== stroke.before.length) {
      remember(stroke.before);
      root.report();
    }
    stroke = null;
    root.refresh();
  };
}

// A Gaussian draw about `at`, by Box and Muller's method.
function scatter([x, y], deviation) {
  const radius = deviation * Math.sqrt(-2 * Math.log(1 - Math.random()));
  const angle = 2 * Math.PI * Math.random();
  return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
}

function distance([x, y], [u, v]) {
  return Math.hypot(x - u, y - v);
}

function button(textContent, onclick) {
  return element("button", { textContent, onclick });
}

function element(tag, properties, children = []) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

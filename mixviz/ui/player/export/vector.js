// Copies laid-out elements into SVG: their boxes, their text and the SVG that they already hold.
// The style sheet thus lays out a slide as it does the player.

import { add, clipped, measure, paint, short } from "./pen.js";

// Characters that XML cannot hold, even escaped.
const UNWRITABLE = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|\p{Surrogate}/gu;

// `drawCanvas(canvas, group, box)` fills in each canvas, from the group's origin.
export function svgOf(root, title, drawCanvas) {
  const { x: left, y: top, width, height } = root.getBoundingClientRect();
  const within = ({ x, y, width, height }) => ({ x: x - left, y: y - top, width, height });
  const svg = add(null, "svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img" });
  add(svg, "title").textContent = title;

  function copy(node, outer) {
    const style = getComputedStyle(node);
    if (style.display === "none") return;
    const box = within(node.getBoundingClientRect());
    if (node instanceof SVGSVGElement) return copySvg(node, outer, box, style);
    copyBox(outer, box, style);
    if (node instanceof HTMLCanvasElement) return drawCanvas(node, movedTo(clipped(outer, box), box), box);
    const spills = node.scrollWidth > node.clientWidth + 1 || node.scrollHeight > node.clientHeight + 1;
    const parent = spills && style.overflow !== "visible" ? clipped(outer, box) : outer;
    for (const child of node.childNodes) {
      if (child instanceof Element) copy(child, parent);
      else for (const line of linesOf(child)) copyLine(parent, line.text, within(line.box), style);
    }
  }

  copy(root, svg);
  return new XMLSerializer().serializeToString(svg).replace(UNWRITABLE, "\ufffd");
}

const movedTo = (parent, { x, y }) => add(parent, "g", { transform: `translate(${short(x)} ${short(y)})` });

function copySvg(node, parent, box, style) {
  const group = movedTo(parent, box);
  const { x, y, width } = node.viewBox.baseVal ?? {};
  const transform = `scale(${short(box.width / width)}) translate(${short(-x)} ${short(-y)})`;
  const inner = width ? add(group, "g", { transform, ...paint("fill", style.fill) }) : group;
  inner.append(...node.cloneNode(true).childNodes);
}

function copyBox(parent, { x, y, width, height }, style) {
  const rounding = parseFloat(style.borderRadius) * (style.borderRadius.endsWith("%") ? width / 100 : 1);
  const grown = (by) => ({
    x: x - by,
    y: y - by,
    width: width + 2 * by,
    height: height + 2 * by,
    rx: rounding ? rounding + by : null,
  });
  const line = (colour, thickness) => ({ fill: "none", ...paint("stroke", colour), "stroke-width": thickness });

  const filling = paint("fill", style.backgroundColor, style.opacity);
  if (filling.fill !== "none") add(parent, "rect", { ...grown(0), ...filling });
  const border = parseFloat(style.borderTopWidth);
  if (border) {
    const shape = parseFloat(style.borderLeftWidth)
      ? ["rect", grown(-border / 2)]
      : ["line", { x1: x, x2: x + width, y1: y + border / 2, y2: y + border / 2 }];
    add(parent, shape[0], { ...shape[1], ...line(style.borderTopColor, border) });
  }
  if (style.outlineStyle === "solid") {
    const outline = parseFloat(style.outlineWidth);
    add(parent, "rect", { ...grown(outline / 2), ...line(style.outlineColor, outline) });
  }
}

// A text node's lines, as the browser broke them.
function linesOf(node) {
  const range = new Range();
  const lines = [];
  for (const { 0: letter, index } of node.data.matchAll(/./gsu)) {
    range.setStart(node, index);
    range.setEnd(node, index + letter.length);
    const box = range.getBoundingClientRect();
    const last = lines.at(-1);
    if (last && box.y < last.box.y + box.height / 2) last.text += letter;
    else if (letter.trim()) lines.push({ text: letter, box });
  }
  return lines;
}

function copyLine(parent, text, { x, y }, { fontStyle, fontWeight, fontSize, fontFamily, color }) {
  const { fontBoundingBoxAscent: ascent } = measure(`${fontStyle} ${fontWeight} ${fontSize} ${fontFamily}`, text);
  add(parent, "text", {
    x,
    y: y + ascent,
    "font-family": fontFamily,
    "font-size": parseFloat(fontSize),
    "font-weight": fontWeight > 500 ? "bold" : null,
    "font-style": fontStyle === "normal" ? null : fontStyle,
    ...paint("fill", color),
  }).textContent = text.trimEnd();
}

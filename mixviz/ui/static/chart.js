// Draws one Plotly figure, and reports clicks on it when asked to.

import { loadPlotly, themed } from "./plotly.js";

const CLICK_SLACK = 4; // pixels that a press may move and still be a click

export default async function chart({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".mixviz-chart") ?? mount(parentElement);
  plot.style.height = `${data.height}px`;
  plot.setAttribute("aria-label", data.alt);
  const Plotly = await loadPlotly();
  const figure = themed(data.figure, plot);
  await Plotly.react(plot, figure.data, { ...figure.layout, autosize: true }, data.config);

  plot.resizer ??= new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot));
  plot.resizer.observe(plot);
  listen(plot, data.clicks, (click) => setTriggerValue("click", click));
  return () => {
    plot.resizer.disconnect();
    Plotly.purge(plot);
  };
}

function mount(parent) {
  const plot = document.createElement("div");
  plot.className = "mixviz-chart";
  plot.dataset.testid = "mixviz-chart";
  plot.setAttribute("role", "figure");
  parent.append(plot);
  return plot;
}

function listen(plot, clicks, report) {
  plot.removeAllListeners("plotly_click");
  plot.onpointerdown = null;
  if (clicks === "point") {
    plot.on("plotly_click", ({ points: [point] }) =>
      report({ x: point.x, y: point.y, trace: point.curveNumber, custom: point.customdata }),
    );
  } else if (clicks === "anywhere") {
    plot.onpointerdown = (press) => reportPlace(plot, press, report);
  }
}

// Plotly covers the page while the button is down, so the release arrives at the window.
function reportPlace(plot, press, report) {
  if (!press.target.matches(".nsewdrag")) return;
  const area = press.target.getBoundingClientRect();
  const { xaxis, yaxis } = plot._fullLayout._plots[press.target.dataset.subplot];
  const onRelease = ({ clientX, clientY }) => {
    if (Math.hypot(clientX - press.clientX, clientY - press.clientY) > CLICK_SLACK) return;
    report({ x: xaxis.p2d(clientX - area.left), y: yaxis.p2d(clientY - area.top) });
  };
  window.addEventListener("pointerup", onRelease, { once: true });
}

// The one copy of Plotly that every chart and player on a page shares.

// INK and PAPER of figures/theme.py, and the page colours that they stand for.
const PLACEHOLDERS = { "#1c2130": "--st-text-color", "#fffffe": "--st-background-color" };

let loading;

export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL("../plotly.min.js", import.meta.url);
    // Streamlit may overwrite window.Plotly later, so take it now.
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => reject(new Error("The plotting library did not load."));
    document.head.append(script);
  });
  return loading;
}

// A copy of `figure` (an object or its JSON) in the colours of the page around `element`.
export function themed(figure, element) {
  const style = getComputedStyle(element);
  let json = typeof figure === "string" ? figure : JSON.stringify(figure);
  for (const [placeholder, variable] of Object.entries(PLACEHOLDERS)) {
    const colour = style.getPropertyValue(variable).trim() || placeholder;
    json = json.replaceAll(`"${placeholder}"`, `"${colour}"`);
  }
  return JSON.parse(json);
}

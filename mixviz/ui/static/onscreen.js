// Reports the player's frame and layers once. Stepping itself never tells the server.

export default function onscreen({ setStateValue }) {
  const shown = document.querySelector('[data-testid="mixviz-player"][data-frame]')?.dataset;
  const layers = JSON.parse(shown?.layers ?? "{}");
  setStateValue("shown", shown ? { frame: Number(shown.frame), layers } : {});
}

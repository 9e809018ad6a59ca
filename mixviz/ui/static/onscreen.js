// The browser's part of the Share panel.

// From the back of a hall, a QR code needs the whole screen.
addEventListener("click", ({ target }) => {
  if (!target.closest?.(".st-key-qr-code :is(img, .st-key-enlarge button)")) return;
  const code = document.querySelector(".st-key-qr-code img");
  if (document.fullscreenElement === code) document.exitFullscreen();
  else code.requestFullscreen?.().catch(() => {});
});

// Reports the player's frame and layers once. Stepping itself never tells the server.
export default function onscreen({ setStateValue }) {
  const shown = document.querySelector('[data-testid="mixviz-player"][data-frame]')?.dataset;
  const layers = JSON.parse(shown?.layers ?? "{}");
  setStateValue("shown", shown ? { frame: Number(shown.frame), layers } : {});
}

// A slide is a second player, out of sight, at 16:9 and without controls. It shows what the first
// shows, so an export looks the same from any window.

import { Player } from "../js/core.js";
import { ignore } from "../js/keys.js";

// Calls `use` with a slide of the player's present view, and then takes the slide down.
export async function withSlide(source, use) {
  const { Plotly, themed } = source.host;
  const slide = new Player(source.root.parentElement, { Plotly, themed, ratio: 1 });
  const view = source.view();
  const workings = source.panels.map(({ chosen, working }) => ({ chosen, working }));
  ignore(slide);
  slide.root.classList.add("mv-slide");
  slide.root.removeAttribute("data-testid");
  slide.root.inert = true;
  slide.transport.speed.value = source.transport.speed.value;
  try {
    await slide.load(source.film, view);
    slide.panels.forEach((panel, index) => {
      Object.assign(panel, workings[index]);
      // Half a table is worse than none, unless the table is all there is.
      const { node } = panel.table;
      const cut = node.scrollHeight > node.clientHeight + 2 || node.scrollWidth > node.clientWidth + 2;
      if (cut && (panel.data.plot || panel.data.tiles)) node.hidden = true;
    });
    await slide.layOut();
    return await use(slide);
  } finally {
    slide.destroy();
  }
}

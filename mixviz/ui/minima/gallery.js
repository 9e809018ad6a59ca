// Shows the gallery that Python drew, and reports the seed of whatever is pressed in it.

export default function gallery({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".mv-gallery") ?? mount(parentElement);
  if (root.markup !== data.markup) root.innerHTML = root.markup = data.markup;

  const tile = root.querySelector(`.mv-seeds [data-seed="${data.seed}"]`);
  for (const button of root.querySelectorAll("button")) {
    const isCard = button.matches(".mv-card");
    button.ariaPressed = String(isCard ? button.dataset.name === tile?.dataset.name : button === tile);
  }
  root.onclick = ({ target }) => {
    const seed = target.closest("button")?.dataset.seed;
    if (seed !== undefined) setTriggerValue("pick", Number(seed));
  };
  // Pointing at a card or a seed picks out all that belong with it.
  root.onpointerover = ({ target }) => light(root, target.closest("button")?.dataset.name);
  root.onpointerleave = () => light(root);

  if (root.replays !== undefined && root.replays !== data.replays) bringIntoView(".st-key-replay");
  root.replays = data.replays;
}

function mount(parent) {
  const root = document.createElement("div");
  root.className = "mv-gallery";
  root.dataset.testid = "mixviz-gallery";
  parent.append(root);
  return root;
}

function light(root, name) {
  for (const tile of root.querySelectorAll(".mv-seeds button")) {
    tile.classList.toggle("mv-dim", name !== undefined && tile.dataset.name !== name);
  }
}

// The player arrives a moment after the gallery, and the page is too short to scroll until then.
function bringIntoView(selector, framesLeft = 600) {
  const target = document.querySelector(selector);
  if (target?.querySelector("[data-frame]")) {
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    target.scrollIntoView({ behavior: calm ? "auto" : "smooth" });
  } else if (framesLeft) requestAnimationFrame(() => bringIntoView(selector, framesLeft - 1));
}

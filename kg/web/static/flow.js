// The flow graph: the server's picture, made to follow the pointer.

import { h } from "./dom.js";

export const NARROW = matchMedia("(max-width: 640px)");

/** Call `changed` when the screen has become narrow or wide, and stayed so: printing changes the width for a moment. */
export function onWidthChange(changed, signal) {
  let wasNarrow = NARROW.matches;

  function compare() {
    if (signal.aborted || NARROW.matches === wasNarrow) return;
    wasNarrow = NARROW.matches;
    changed();
  }

  NARROW.addEventListener("change", () => setTimeout(compare, 300), { signal });
}

/** `choose` hears the id of an ingredient or an action that is clicked, and `point` the nodes under the pointer. */
export function flowPicture(recipe, { choose, point }) {
  const svg = new DOMParser().parseFromString(recipe.svg, "image/svg+xml").documentElement;
  const element = h("div", { class: "flow", tabindex: 0, role: "group", "aria-label": "Flow graph" }, svg);
  // The picture fits its place only as far as its text stays readable, and then scrolls.
  const { width } = svg.viewBox.baseVal;
  Object.assign(svg.style, { minWidth: `${0.82 * width}px`, maxWidth: `${1.25 * width}px` });
  // A line is too thin for a finger, and a doubtful one is mostly gaps. So each gets a wide twin that is not seen.
  for (const edge of svg.querySelectorAll(".edge")) {
    const twin = edge.cloneNode();
    twin.setAttribute("class", "reach");
    edge.after(twin);
  }
  svg.addEventListener("click", (event) => {
    const node = event.target.closest(".ingredient") ?? event.target.closest(".action");
    const id = node?.dataset.node ?? event.target.dataset.to;
    if (id) choose(id);
  });
  svg.addEventListener("pointerover", (event) => point([event.target.closest("[data-node]")?.dataset.node]));
  svg.addEventListener("pointerleave", () => point([]));

  function mark(name, isMarked) {
    for (const node of svg.querySelectorAll("[data-node]")) node.classList.toggle(name, isMarked(node.dataset));
  }

  return {
    element,
    showStep: (step) => mark("pointed", (node) => node.step === String(step)),
    light: (nodes) => mark("lit", (node) => nodes.includes(node.node)),
    showVerdicts(verdicts) {
      for (const level of ["conflict", "unknown"]) mark(level, (node) => verdicts.get(node.node)?.verdict === level);
    },
    /** Bring out an ingredient and all that then happens to it; with no id, show everything alike. */
    follow(id) {
      const path = new Set([id]);
      for (const action of recipe.actions) if (action.inputs.some((input) => path.has(input))) path.add(action.id);
      mark("chosen", (node) => node.node === id);
      mark("faded", (node) => Boolean(id) && !node.node.startsWith("e") && !path.has(node.node));
    },
  };
}

// The flow graph: the server's picture, made to follow the pointer.

import { h } from "./dom.js";

/** `choose` is called with the id of an ingredient that is clicked. */
export function flowPicture(recipe, choose) {
  const svg = new DOMParser().parseFromString(recipe.svg, "image/svg+xml").documentElement;
  const element = h("div", { class: "flow", tabindex: 0, role: "group", "aria-label": "Flow graph" }, svg);
  svg.addEventListener("click", (event) => {
    const box = event.target.closest(".ingredient");
    if (box) choose(box.dataset.node);
  });
  const observer = new ResizeObserver(() => {
    if (!element.offsetWidth) return;
    observer.disconnect();
    crop(svg);
  });
  observer.observe(element);

  function mark(name, isMarked) {
    for (const node of svg.querySelectorAll("[data-node]")) node.classList.toggle(name, isMarked(node.dataset));
  }

  return {
    element,
    showStep: (step) => mark("pointed", (node) => node.step === String(step)),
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

/** The page shows the title already, and the picture leaves room for longer labels than most recipes have. */
function crop(svg) {
  for (const part of svg.querySelectorAll(":scope > text[font-size='20'], :scope > rect[width='100%']")) part.remove();
  const boxes = [...svg.querySelectorAll("text, .ingredient rect, circle")].map((part) => part.getBBox());
  const top = Math.min(...boxes.map((box) => box.y)) - 14;
  const width = Math.max(...boxes.map((box) => box.x + box.width)) + 16;
  const height = svg.viewBox.baseVal.height - top;
  for (const band of svg.querySelectorAll(":scope > rect")) band.setAttribute("width", width);
  svg.setAttribute("viewBox", `0 ${top} ${width} ${height}`);
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
}

// Correcting a flow: saying what a step acts on.

import { button, checkbox, h, notes } from "./dom.js";
import { attempt } from "./server.js";

/** `correct(step, holds)` makes a correction or, with no `holds`, takes it back. Unless `isAllowed`, one can only look. */
export function stepCorrector(recipe, { correct, isAllowed }) {
  const lines = [...new Set(recipe.ingredients.map(({ line }) => line))];
  const controls = [];
  let shown = null;

  function close() {
    shown?.panel.remove();
    controls[shown?.step]?.setAttribute("aria-expanded", "false");
    shown = null;
  }

  function toggle(step) {
    const wasOpen = shown?.step === step;
    close();
    if (wasOpen) return controls[step].focus();
    shown = { step, panel: panel(step) };
    controls[step].setAttribute("aria-expanded", "true");
    controls[step].parentNode.append(shown.panel);
    shown.panel.focus();
  }

  function panel(step) {
    const held = linesHeld(recipe, step);
    const boxes = lines.map((line) => checkbox(recipe.lines[line], held.has(line)));
    const ticked = () => lines.filter((_, n) => boxes[n].firstChild.checked);
    const trouble = h("div");
    const apply = button("Apply", () => attempt(trouble, () => correct(step, ticked())), { class: "primary" });
    const onkeydown = (event) => event.key === "Escape" && toggle(step);
    return h(
      "div",
      { class: "corrector", role: "region", "aria-label": `What step ${step + 1} acts on`, tabindex: -1, onkeydown },
      h("fieldset", { disabled: !isAllowed }, h("legend", {}, "This step acts on"), boxes),
      notes([isAllowed ? "Tick all of it, with what is in the pan or the bowl already." : "To correct it, start the server with --writable."]),
      h("p", { class: "row judge" }, isAllowed && apply, button("Close", () => toggle(step))),
      trouble,
    );
  }

  return {
    /** Make a step's element open its panel, and say whether it has been corrected. */
    attach(item, step) {
      const trouble = h("div");
      const undo = button("Undo", () => attempt(trouble, () => correct(step)), { "aria-label": `Undo the correction of step ${step + 1}` });
      controls[step] = button("✎", () => toggle(step), { class: "correct", "aria-label": `Correct step ${step + 1}`, "aria-expanded": "false" });
      item.prepend(controls[step]);
      if (recipe.corrections.some((each) => each.step === step && each.holds)) {
        item.append(h("p", { class: "row judge" }, h("span", { class: "badge clear" }, "corrected"), isAllowed && undo), trouble);
      }
      item.addEventListener("click", ({ target }) => {
        if ((target === item || target.matches(".mention")) && getSelection().isCollapsed) toggle(step);
      });
    },
    /** Open the step of an action. One that no step states goes with the next step, or with the last. */
    openAt(id) {
      const later = recipe.actions.slice(recipe.actions.findIndex((each) => each.id === id));
      if (controls.length) toggle(later.find(({ step }) => step != null)?.step ?? controls.length - 1);
    },
  };
}

/** The lines of all that is in the actions of a step. */
function linesHeld({ ingredients, actions }, step) {
  const inside = new Map(ingredients.map(({ id, line }) => [id, [line]]));
  for (const { id, holds, inputs } of actions) {
    inside.set(id, [...new Set((holds ?? inputs).flatMap((node) => inside.get(node) ?? []))]);
  }
  return new Set(actions.filter((each) => each.step === step).flatMap(({ id }) => inside.get(id)));
}

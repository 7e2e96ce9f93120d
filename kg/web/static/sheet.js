// A recipe in three columns: ingredients, steps and the flow graph, each pointing into the others.

import { button, h, load, sentence } from "./dom.js";
import { flowPicture } from "./flow.js";
import { post } from "./server.js";
import { judging, notes, saved, suggestion } from "./swaps.js";

export const VERDICTS = { conflict: "conflict", unknown: "not sure", clear: "clear" };

/** `avoided` gives the names to keep out of substitutes; `isNew` tells the lines and steps that a swap wrote. */
export function recipeSheet(source, recipe, { writable, avoided, isNew = () => false }) {
  const buttons = new Map();
  const remarks = new Map();
  const panel = h("div", { class: "swaps", role: "region" });
  const flow = flowPicture(recipe, (id) => {
    choose(id);
    buttons.get(id).focus();
  });
  const steps = recipe.steps.map((text, n) =>
    h(
      "li",
      { class: isNew(text) && "new", onpointerenter: () => flow.showStep(n), onpointerleave: () => flow.showStep() },
      text,
    ),
  );
  let chosen = null;

  function line(text, n) {
    const ingredients = recipe.ingredients.filter((each) => each.line === n);
    if (!ingredients.length) return text.trim() && h("li", { class: "heading" }, text);
    const parts = ingredients.map(({ id, name }) => {
      const label = ingredients.length > 1 ? name : text;
      buttons.set(id, button(label, () => choose(id), { class: "ingredient", "aria-expanded": "false" }));
      remarks.set(id, h("p", { class: "remark" }));
      return [buttons.get(id), remarks.get(id)];
    });
    return h("li", { class: isNew(text) && "new" }, ingredients.length > 1 && h("p", { class: "shared" }, text), parts);
  }

  function choose(id) {
    chosen = id === chosen ? null : id;
    for (const [each, control] of buttons) control.setAttribute("aria-expanded", String(each === chosen));
    flow.follow(chosen);
    markSteps([]);
    panel.remove();
    panel.replaceChildren();
    if (!chosen) return;
    panel.setAttribute("aria-label", `Instead of ${recipe.ingredients.find((each) => each.id === id).name}`);
    remarks.get(id).after(panel);
    suggest();
  }

  async function suggest(message) {
    const id = chosen;
    if (!id) return;
    await load(panel, async (signal) => {
      const answer = await post("substitute", { ...source, replace: id, avoid: avoided(), top: 4 }, signal);
      if (id === chosen) markSteps(answer.steps);
      const judge = writable ? judging(source, id, suggest) : null;
      return [
        saved(message),
        h("ol", {}, answer.substitutes.map((each) => h("li", {}, suggestion(each, judge)))),
        notes(answer.notes),
      ];
    });
    panel.querySelector(".saved")?.focus();
  }

  function markSteps(touched) {
    steps.forEach((step, n) => step.classList.toggle("touched", touched.includes(n)));
  }

  function closeOnEscape(event) {
    if (event.key !== "Escape" || !chosen) return;
    buttons.get(chosen).focus();
    choose(chosen);
  }

  /** Mark each ingredient with its verdict, or with none. Open substitutes are asked for again, to suit the diet. */
  function showCheck(check) {
    const verdicts = new Map(check?.ingredients.map((each, n) => [recipe.ingredients[n].id, each]));
    flow.showVerdicts(verdicts);
    for (const [id, remark] of remarks) {
      const { verdict = "clear", why } = verdicts.get(id) ?? {};
      const badge = h("span", { class: `badge ${verdict}` }, VERDICTS[verdict]);
      remark.replaceChildren(...(verdict === "clear" ? [] : [badge, " ", sentence(why)]));
    }
    suggest();
  }

  const element = h(
    "div",
    { class: "sheet", onkeydown: closeOnEscape },
    column("Ingredients", "Pick one to see what to use instead.", h("ul", { class: "lines" }, recipe.lines.map(line))),
    column("Steps", steps.length ? "" : "This recipe gives none.", h("ol", { class: "steps" }, steps)),
    column("How it comes together", "", [h("p", { class: "quiet sideways" }, "It scrolls sideways."), flow.element]),
  );
  return { element, showCheck };
}

function column(title, hint, content) {
  return h("section", {}, h("h2", {}, title), hint && h("p", { class: "quiet" }, hint), content);
}

// A recipe in three columns: ingredients, steps and the flow graph, each pointing into the others.

import { address, amend } from "./address.js";
import { stepCorrector } from "./correcting.js";
import { button, fill, h, load, notes, saved, sentence } from "./dom.js";
import { feedbackList } from "./feedback.js";
import { flowPicture } from "./flow.js";
import { post } from "./server.js";
import { judging, suggestion } from "./swaps.js";
import { verdictBadge } from "./verdicts.js";

/**
 * `source` names the recipe as the API does, and `size` has its servings and units. `avoided` gives the names to keep
 * out of substitutes. `isNew(part, index)` tells the lines and steps that an adaptation wrote. With `corrections`, the
 * flow can be corrected: see `stepCorrector`.
 */
export function recipeSheet(source, recipe, { size, writable, avoided, corrections, isNew = () => false }) {
  const buttons = new Map();
  const remarks = new Map();
  const panel = h("div", { class: "swaps", role: "region" });
  const flow = flowPicture(recipe, {
    choose(id) {
      if (!buttons.has(id)) return corrector?.openAt(id);
      toggle(id);
      buttons.get(id).focus();
    },
    point,
  });
  const corrector = corrections && !recipe.made_by ? stepCorrector(recipe, corrections) : null;
  const steps = recipe.steps.map(step);
  const lines = recipe.lines.map(line);
  let chosen = null;

  function step(text, n) {
    const item = h("li", { class: isNew("step", n) && "new" }, stepText(text, spansOf(recipe, n), point));
    corrector?.attach(item, n);
    item.addEventListener("pointerenter", () => flow.showStep(n));
    item.addEventListener("pointerleave", () => flow.showStep());
    return item;
  }

  function line(text, n) {
    const ingredients = recipe.ingredients.filter((each) => each.line === n);
    if (!ingredients.length) return text.trim() && h("li", { class: "heading" }, text);
    const parts = ingredients.map(({ id, name }) => {
      const control = button(ingredients.length > 1 ? name : text, () => toggle(id), {
        class: "ingredient",
        "aria-expanded": "false",
        onpointerenter: () => point([id]),
        onpointerleave: () => point([]),
      });
      buttons.set(id, control);
      remarks.set(id, h("p", { class: "remark" }));
      return [control, remarks.get(id)];
    });
    const shared = ingredients.length > 1 && h("p", { class: "shared" }, text);
    return h("li", { class: isNew("line", n) && "new" }, shared, parts);
  }

  /** Light some nodes wherever they show: in the steps, in the graph, and the lines of all that is in them. */
  function point(nodes, { withContents = false } = {}) {
    const contents = new Set(nodes);
    for (const action of withContents ? [...recipe.actions].reverse() : []) {
      if (contents.has(action.id)) action.inputs.forEach((input) => contents.add(input));
    }
    for (const [id, control] of buttons) control.classList.toggle("lit", contents.has(id));
    for (const word of element.querySelectorAll(".mention")) {
      word.classList.toggle("lit", word.dataset.nodes.split(" ").some((node) => nodes.includes(node)));
    }
    flow.light(nodes);
  }

  function toggle(id) {
    amend({ open: id === chosen ? "" : id }, { push: !chosen });
    open(id === chosen ? null : id);
    suggest();
  }

  function open(id) {
    chosen = id;
    for (const [each, control] of buttons) control.setAttribute("aria-expanded", String(each === chosen));
    flow.follow(chosen);
    markSteps([]);
    panel.remove();
    panel.replaceChildren();
    if (!chosen) return;
    panel.setAttribute("aria-label", `Instead of ${recipe.ingredients.find((each) => each.id === id).name}`);
    remarks.get(id).after(panel);
  }

  async function suggest(message) {
    const id = chosen;
    if (!id) return;
    await load(panel, async (signal) => {
      const [answer, { feedback }] = await Promise.all([
        post("substitute", { ...source, ...size, replace: id, avoid: avoided(), top: 4 }, signal),
        post("feedback/list", { ...source, replace: id }, signal),
      ]);
      if (id === chosen) markSteps(answer.steps);
      const judge = writable ? judging(source, id, suggest) : null;
      return [
        saved(message),
        answer.job_label && h("p", { class: "why" }, `Here it ${answer.job_label}.`),
        h("ol", {}, answer.substitutes.map((each) => h("li", {}, suggestion(each, judge)))),
        notes(answer.notes),
        feedbackList(feedback, { writable, then: suggest }),
      ];
    });
    panel.querySelector(".saved")?.focus();
  }

  function markSteps(touched) {
    steps.forEach((each, n) => each.classList.toggle("touched", touched.includes(n)));
  }

  function closeOnEscape(event) {
    if (event.key !== "Escape" || !chosen) return;
    buttons.get(chosen).focus();
    toggle(chosen);
  }

  /** Mark each ingredient with its verdict, or with none. Open substitutes are asked for again, to suit the diet. */
  function showCheck(check) {
    const verdicts = new Map(check?.ingredients.map((each, n) => [recipe.ingredients[n].id, each]));
    flow.showVerdicts(verdicts);
    for (const [id, remark] of remarks) {
      const { verdict = "clear", why } = verdicts.get(id) ?? {};
      fill(remark, verdict !== "clear" && [verdictBadge(verdict), " ", sentence(why)]);
    }
    return suggest();
  }

  const otherText = [...recipe.notes, ...recipe.unread.map((each) => each.text)];
  const element = h(
    "div",
    { class: "sheet", onkeydown: closeOnEscape },
    column("Ingredients", "Pick one to see what to use instead.", h("ul", { class: "lines" }, lines)),
    column("Steps", steps.length ? corrector && "Pick one to correct what it acts on." : "This recipe gives none.", [
      h("ol", { class: "steps" }, steps),
      otherText.length && h("div", { class: "notes" }, h("h3", {}, "Notes"), otherText.map((text) => h("p", {}, text))),
    ]),
    column("How it comes together", "", flow.element),
  );
  const asked = address().parameters.get("open");
  if (buttons.has(asked)) open(asked);
  return { element, showCheck, point };
}

/** The words of a step that stand for nodes, in order: its foods, mixtures and tools, and its verbs. */
function spansOf(recipe, step) {
  const verbs = recipe.actions
    .filter((action) => action.step === step && action.span)
    .map(({ id, span: [start, end] }) => ({ start, end, nodes: [id], isVerb: true }));
  return [...recipe.mentions.filter((each) => each.step === step), ...verbs].sort((one, other) => one.start - other.start);
}

function stepText(text, spans, point) {
  // The server counts code points, and a string counts UTF-16 units.
  const characters = [...text];
  const parts = [];
  let done = 0;
  for (const { start, end, nodes, isVerb } of spans) {
    if (start < done) continue;
    const attributes = {
      class: isVerb ? "mention verb" : "mention",
      "data-nodes": nodes.join(" "),
      onpointerenter: () => point(nodes, { withContents: !isVerb }),
      // A finger has to be lifted to see anything, so what it lit stays lit.
      onpointerleave: (event) => event.pointerType === "touch" || point([]),
    };
    parts.push(characters.slice(done, start).join(""), h("span", attributes, characters.slice(start, end).join("")));
    done = end;
  }
  return [parts, characters.slice(done).join("")];
}

function column(title, hint, content) {
  return h("section", {}, h("h2", {}, title), hint && h("p", { class: "quiet hint" }, hint), content);
}

// What an adaptation changed, and what it left unsolved.

import { recipeHref } from "./address.js";
import { button, counted, download, fill, h, notes, sentence } from "./dom.js";
import { amountOf } from "./figures.js";
import { write } from "./server.js";
import { saved, suggestion } from "./swaps.js";
import { doubt, doubtsElsewhere } from "./verdicts.js";

/** All that is not clear: what the adapter reports, and whatever else a second check of its text finds. */
export function leftUnsolved(adapted, check) {
  const found = [...check.ingredients.filter((each) => each.verdict !== "clear"), ...doubtsElsewhere(check)];
  const isReported = (each) =>
    adapted.unsolved.some(({ text, verdict }) => text === each.text && [each.verdict, "conflict"].includes(verdict));
  const reported = adapted.unsolved.map((each) => ({ ...each, place: each.step != null && `step ${each.step + 1}` }));
  return [...reported, ...found.filter((each) => !isReported(each))];
}

/** `judge(swap)` gives a swap's feedback buttons; `saving` is the request that stores the result, if one may. */
export function adaptationSummary(adapted, details) {
  const { unsolved, recipe, isResized, reminder, judge, message, feedback, saving, back } = details;
  const swaps = adapted.swaps.map((swap) =>
    h("li", {}, h("p", { class: "was" }, h("del", {}, swap.replace)), suggestion(swap.substitutes[0], judge(swap))),
  );
  const left = unsolved.length ? `, ${unsolved.length} left for you to settle` : "";
  const outcome = h("div");
  const save = () =>
    write("POST", "adaptations", saving, outcome, ({ id, title }) => {
      fill(outcome, saved("Saved to the collection as ", h("a", { href: recipeHref(id) }, title), "."));
      outcome.firstChild.focus();
    });
  const name = adapted.title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80) || "recipe";
  return h(
    "section",
    { class: left ? "adapted unsolved" : "adapted" },
    h(
      "div",
      { class: "row spread" },
      h("h2", { tabindex: -1 }, `Adapted: ${counted(swaps.length, "swap")}${left}`),
      h(
        "p",
        { class: "row" },
        saving && button("Save", save, { class: "primary" }),
        button("Download", () => download(`${name}.txt`, plainText(recipe, adapted, unsolved, reminder))),
        button("Print", () => print()),
        back,
      ),
    ),
    outcome,
    saved(message),
    unsolved.map(doubt),
    alternatives(adapted),
    swaps.length && h("ul", { class: "made" }, swaps),
    isResized && notes(["These swaps are for the recipe's own size and units. The lines below are converted."]),
    changedSteps(adapted.changes),
    nutritionChange(adapted.nutrition),
    notes([...new Set([...adapted.notes, reminder])]),
    feedback,
  );
}

/** Stored recipes to cook instead, where a conflict is left. */
export function alternatives({ similar }) {
  const links = similar.map(({ id, title }, n) => [n > 0 && ", ", h("a", { href: recipeHref(id) }, title || id)]);
  return links.length && h("p", {}, "Similar recipes that are clear: ", links, ".");
}

function changedSteps(changes) {
  const items = changes
    .filter(({ part }) => part === "step")
    .map(({ index, before, after }) =>
      h("li", {}, h("strong", {}, after == null ? "Dropped: " : `Step ${index + 1}: `), before && [h("del", {}, before), " "], after),
    );
  return items.length && h("details", {}, h("summary", {}, `${counted(items.length, "step")} changed`), h("ul", {}, items));
}

function nutritionChange(change) {
  if (!change) return null;
  const parts = ["kcal", "protein_g", "fat_g", "carbohydrate_g"].map(
    (name) => `${Math.round(change.before[name])} → ${amountOf(name, change.after[name])}`,
  );
  return h("p", { class: "quiet" }, `${change.per === "serving" ? "A serving" : "The dish"}: ${parts.join(", ")}.`);
}

/** The recipe as text that `cookgraph ingest` reads, with its warnings first. */
function plainText(recipe, adapted, unsolved, reminder) {
  const warnings = unsolved.map(({ text, why }) => `Not solved: ${text}. ${sentence(why)}`);
  const swaps = adapted.swaps.map(({ substitutes: [made] }) => made.tip).filter(Boolean);
  const blocks = [
    [recipe.title || "Untitled recipe"],
    warnings,
    recipe.servings ? [`Servings: ${recipe.servings}`] : [],
    ["Ingredients", ...recipe.lines],
    ["Method", ...recipe.steps.map((text, n) => `${n + 1}. ${text}`)],
    ["Notes", ...new Set([...swaps, ...adapted.notes, ...recipe.notes, reminder])],
  ];
  return `${blocks.filter((lines) => lines.length).map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

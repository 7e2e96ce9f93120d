// What an adaptation changed, and what it left unsolved.

import { recipeLink, recipeLinks } from "./address.js";
import { button, counted, download, fill, h, notes, saved, sentence } from "./dom.js";
import { amountOf } from "./figures.js";
import { attempt, write } from "./server.js";
import { suggestion } from "./swaps.js";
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
        saving && button("Save", () => save(saving, outcome), { class: "primary" }),
        button("Download", () => download(recipe.title, "md", markdown(recipe, unsolved, reminder))),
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

/** Store an adaptation. One that was saved earlier with other swaps stays, unless the cook says otherwise. */
function save(question, outcome, overwrite = false) {
  const SAID = { added: "Saved to the collection as ", unchanged: "It was saved already, as ", replaced: "Replaced " };
  return attempt(outcome, async () => {
    try {
      const made = await write("POST", `adaptations?overwrite=${overwrite}`, question);
      fill(outcome, saved(SAID[made.outcome], recipeLink(made), ".")).firstChild.focus();
    } catch (error) {
      if (error.status !== 409) throw error;
      const choices = [button("Replace it", () => save(question, outcome, true)), button("Keep that one", () => fill(outcome))];
      fill(outcome, h("p", { class: "warning row", role: "alert" }, error.message, choices));
    }
  });
}

/** Stored recipes to cook instead, where a conflict is left. */
export function alternatives({ similar }) {
  return similar.length && h("p", {}, "Similar recipes that are clear: ", recipeLinks(similar), ".");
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
  const isKnown = (name) => change.before[name] != null && change.after[name] != null;
  const parts = ["kcal", "protein_g", "fat_g", "carbohydrate_g"].filter(isKnown).map(
    (name) => `${Math.round(change.before[name])} → ${amountOf(name, change.after[name])}`,
  );
  return parts.length && h("p", { class: "quiet" }, `${change.per === "serving" ? "A serving" : "The dish"}: ${parts.join(", ")}.`);
}

/** The recipe as Markdown that `cookgraph ingest` reads, with its warnings first. */
function markdown(recipe, unsolved, reminder) {
  const { author, license } = recipe.source;
  const plain = (text) => text.replace(/[\\`*_[\]<]/g, "\\$&").replace(/\s*\n\s*/g, " ");
  // A path on the server means nothing elsewhere, so such a link goes by the title.
  const link = ({ name, target }) => `([${plain(name || "recipe")}](<${target.startsWith("/") && name ? name : target}>))`;
  const placeOf = ({ line, step }) => (line == null && step != null ? { step } : { line: line ?? 0 });
  const linked = (texts, part) =>
    texts.map((text, n) => {
      const links = recipe.sub_recipes.filter((each) => placeOf(each)[part] === n);
      return [plain(text), ...links.map(link)].join(" ");
    });
  const remarks = [...recipe.notes, ...recipe.unread.map(({ text }) => text), reminder];
  const blocks = [
    `# ${plain(recipe.title || "Untitled recipe")}`,
    ...unsolved.map(({ text, verdict, why }) => `> ${verdict === "conflict" ? "NOT SOLVED" : "CHECK"}: ${plain(`${text}: ${sentence(why)}`)}`),
    ...Object.entries({ Servings: recipe.servings, Author: author, License: license }).map(([name, text]) => text && `${name}: ${plain(text)}`),
    "## Ingredients",
    linked(recipe.lines, "line").map((text) => `- ${text}`).join("\n"),
    recipe.steps.length && "## Steps",
    linked(recipe.steps, "step").map((text, n) => `${n + 1}. ${text}`).join("\n"),
    "## Notes",
    [...new Set(remarks)].filter(Boolean).map((text) => `- ${plain(text)}`).join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

// One recipe: as written, checked against a diet, or adapted to it.

import { dietPicker, doubt, verdictSummary } from "./diets.js";
import { button, counted, fill, h, load } from "./dom.js";
import { about, post } from "./server.js";
import { recipeSheet } from "./sheet.js";
import { judging, notes, saved, suggestion } from "./swaps.js";

/** `source` names the recipe as the API does: `{recipe: id}` or `{text}`. */
export async function recipeView(source, signal) {
  const [server, recipe] = await Promise.all([about(), post("parse", source, signal)]);
  const picker = dietPicker(server, showWritten);
  const avoided = () => (picker.picked().length ? picker.picked() : ["none"]);
  const options = { writable: server.writable, avoided };
  const written = recipeSheet(source, recipe, options);
  const verdict = h("div", { class: "verdict-place" });
  const body = h("div", {}, written.element);

  function showWritten() {
    if (body.firstChild !== written.element) fill(body, written.element);
    return load(verdict, async (signal) => {
      let check = null;
      try {
        if (!picker.picked().length) return null;
        check = await post("check", { ...source, avoid: avoided() }, signal);
      } finally {
        if (!signal.aborted) written.showCheck(check);
      }
      const adapt = check.verdict !== "clear" && button("Adapt the recipe", () => showAdapted(), { class: "primary" });
      return h("div", { class: `verdict ${check.verdict}` }, verdictSummary(check, server.reminder), adapt);
    });
  }

  async function backToWritten() {
    await showWritten();
    verdict.querySelector("button")?.focus();
  }

  async function showAdapted(message) {
    await load(verdict, async (signal) => {
      const adapted = await post("adapt", { ...source, avoid: avoided() }, signal);
      const variant = { recipe: { title: adapted.title, ingredients: adapted.ingredients, steps: adapted.steps } };
      const isNew = (text) => !recipe.lines.includes(text) && !recipe.steps.includes(text);
      const sheet = recipeSheet(variant, await post("parse", variant, signal), { ...options, isNew });
      sheet.showCheck(await post("check", { ...variant, avoid: avoided() }, signal));
      fill(body, sheet.element);
      const judge = (swap) => (server.writable ? judging(source, ingredientOf(swap), showAdapted) : null);
      return adaptation(adapted, judge, message, button("Back to the original", backToWritten));
    });
    (verdict.querySelector(".saved") ?? verdict.querySelector("h2"))?.focus();
  }

  function ingredientOf(swap) {
    return recipe.ingredients.find((each) => each.text === swap.replace && each.name === swap.food)?.id ?? swap.replace;
  }

  showWritten();
  const details = [recipe.description, /^\d+$/.test(recipe.servings) ? `Serves ${recipe.servings}` : recipe.servings];
  return h(
    "article",
    {},
    h("h1", { tabindex: -1 }, recipe.title || "Untitled recipe"),
    details.some(Boolean) && h("p", { class: "lead" }, details.filter(Boolean).join(" · ")),
    picker.element,
    verdict,
    body,
    !server.writable && h("p", { class: "quiet" }, "To accept or reject swaps, start the server with --writable."),
  );
}

function adaptation(adapted, judge, message, back) {
  const swaps = adapted.swaps.map((swap) =>
    h("li", {}, h("p", { class: "was" }, h("del", {}, swap.replace)), suggestion(swap.substitutes[0], judge(swap))),
  );
  const left = adapted.unsolved.length ? `, ${adapted.unsolved.length} left for you to settle` : "";
  return h(
    "section",
    { class: left ? "adapted unsolved" : "adapted" },
    h("div", { class: "row" }, h("h2", { tabindex: -1 }, `Adapted: ${counted(swaps.length, "swap")}${left}`), back),
    saved(message),
    swaps.length && h("ul", { class: "made" }, swaps),
    adapted.unsolved.map(doubt),
    notes(adapted.notes),
  );
}

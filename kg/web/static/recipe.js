// One recipe: as written, checked against a diet, or adapted to it.

import { adaptationSummary, alternatives, leftUnsolved } from "./adapted.js";
import { address, amend } from "./address.js";
import { dietPicker } from "./diets.js";
import { button, duration, fill, h, load, notes, problem } from "./dom.js";
import { feedbackList } from "./feedback.js";
import { figures } from "./figures.js";
import { NARROW, onWidthChange } from "./flow.js";
import { get, post } from "./server.js";
import { recipeSheet } from "./sheet.js";
import { sizeControls, sizeInAddress } from "./size.js";
import { judging } from "./swaps.js";
import { verdictSummary } from "./verdicts.js";

/** `source` names the recipe as the API does: `{recipe}` or `{text}`. `preface(recipe)` may give a part to show first. */
export async function recipeView(source, signal, preface = () => null) {
  const [server, original] = await Promise.all([get("about", {}, signal), parse(source, {}, signal)]);
  const picker = await dietPicker(server, () => show(), signal);
  const options = { writable: server.writable, avoided: picker.avoided };
  const title = h("h1", { tabindex: -1 });
  const lead = h("div");
  const content = h("div", { class: "recipe" });

  function entitle(recipe) {
    title.textContent = recipe.title || "Untitled recipe";
    if (title.isConnected) document.title = `${title.textContent} · cookgraph`;
    fill(lead, recipe.description && h("p", { class: "lead" }, recipe.description), facts(recipe));
  }

  /** Show what the address and the chips ask for. Nothing of an earlier verdict stays if this fails. */
  function show(message) {
    if (!picker.picked().length) amend({ adapted: "" });
    const isAdapted = address().parameters.has("adapted");
    return load(content, (signal) =>
      isAdapted
        ? adapted(message, signal).catch(async (error) => [problem(error), await written(signal)])
        : written(signal),
    );
  }

  async function switchTo(isAdapted) {
    amend({ adapted: isAdapted && "1", open: "" }, { push: true });
    await show();
    content.querySelector(isAdapted ? "h2" : ".verdict [role=status]")?.focus();
  }

  async function written(signal) {
    const size = sizeInAddress(original);
    const recipe = await parse(source, size, signal);
    const verdict = h("div", { class: "verdict-place" });
    const sheet = recipeSheet(source, recipe, { ...options, size });
    let check = null;
    try {
      if (picker.picked().length) check = await post("check", { ...source, avoid: picker.avoided() }, signal);
    } catch (error) {
      fill(verdict, problem({ message: `The recipe was not checked. ${error.message}` }));
    }
    if (check) {
      const offer = h("div", { class: "offer" });
      fill(verdict, h("div", { class: `verdict ${check.verdict}` }, verdictSummary(check, server.reminder), offer));
      if (check.verdict !== "clear") load(offer, () => adaptOffer(signal));
    }
    sheet.showCheck(check);
    if (!signal.aborted) entitle(recipe);
    return [verdict, sheet.element, figures(source, size, { picker, point: sheet.point })];
  }

  /** The adaptation is tried first, so that it is offered only if it changes something. */
  async function adaptOffer(signal) {
    const tried = await post("adapt", { ...source, avoid: picker.avoided() }, signal);
    if (tried.changes.length) return button("Adapt the recipe", () => switchTo(true), { class: "primary" });
    const reasons = tried.unsolved.filter((each) => each.verdict === "conflict").map((each) => `${each.text}: ${each.why}.`);
    return h("div", { class: "refusal" }, h("p", {}, "No swap can settle this."), notes(reasons), alternatives(tried));
  }

  async function adapted(message, signal) {
    const avoid = picker.avoided();
    const size = sizeInAddress(original);
    const [made, { feedback }] = await Promise.all([
      post("adapt", { ...source, avoid }, signal),
      post("feedback/list", source, signal),
    ]);
    const { notes, unread, servings } = original;
    const variant = { recipe: { title: made.title, ingredients: made.ingredients, steps: made.steps, notes, unread, servings } };
    const [recipe, check] = await Promise.all([parse(variant, size, signal), post("check", { ...variant, avoid }, signal)]);
    const isNew = (part, index) => made.changes.some((each) => each.part === part && each.index === index);
    const sheet = recipeSheet(variant, recipe, { ...options, size, isNew });
    sheet.showCheck(check);
    const unsolved = leftUnsolved(made, check);
    // The title must claim no more than the second check bears out.
    const titled = made.solved && unsolved.length ? { ...recipe, title: `${original.title} (partly adapted)` } : recipe;
    if (!signal.aborted) entitle(titled);
    const summary = adaptationSummary(made, {
      unsolved,
      recipe: titled,
      isResized: Object.keys(size).length > 0,
      reminder: [...check.caveats, server.reminder].join(" "),
      judge: (swap) => (server.writable ? judging(source, ingredientOf(swap), afterFeedback) : null),
      message,
      feedback: feedbackList(feedback, { writable: server.writable, then: afterFeedback }),
      saving: server.writable && original.iri && made.changes.length > 0 && { ...source, avoid },
      back: button("Back to the original", () => switchTo(false)),
    });
    return [summary, sheet.element, figures(variant, size, { picker, point: sheet.point, original: source })];
  }

  async function afterFeedback(message) {
    await show(message);
    content.querySelector(".saved")?.focus();
  }

  function ingredientOf(swap) {
    return original.ingredients.find((each) => each.line === swap.line && each.name === swap.food)?.id ?? swap.replace;
  }

  entitle(original);
  await show();
  onWidthChange(show, signal);
  const { url, author } = original.source;
  return h(
    "article",
    {},
    h("header", { class: "row spread" }, h("div", { class: "grows" }, title, lead), sizeControls(original, show)),
    preface(original),
    picker.element,
    content,
    h(
      "footer",
      { class: "quiet row" },
      author && h("span", {}, `By ${author}`),
      /^https?:\/\//i.test(url) && h("a", { href: url, rel: "external noreferrer" }, "The source ↗"),
      original.iri && h("a", { href: `/resource?${new URLSearchParams({ iri: original.iri })}` }, "As linked data"),
      !server.writable && h("span", { class: "hint" }, "To save adaptations and judge swaps, start the server with --writable."),
    ),
  );
}

let lastParse = {};

/** The last answer is kept, since a change of diet needs the same flow again. */
async function parse(source, size, signal) {
  const question = { ...source, ...size, picture: NARROW.matches ? "narrow" : "wide" };
  const key = JSON.stringify(question);
  if (lastParse.key !== key || lastParse.source !== source) {
    lastParse = { key, source, recipe: await post("parse", question, signal) };
  }
  return lastParse.recipe;
}

function facts({ servings, source, total_minutes: total, hands_on_minutes: handsOn }) {
  const times = [
    ["Takes at least", total],
    ["Timed hands-on work", handsOn],
    ["Stated preparation", source.prep_minutes],
    ["Stated cooking", source.cook_minutes],
    ["Stated total", source.total_minutes],
  ];
  const all = [[/^[\d.]+$/.test(servings) ? "Serves" : "Yield", servings], ...times.map(([name, n]) => [name, n && duration(n)])];
  const known = all.filter(([, value]) => value);
  return known.length && h("dl", { class: "facts" }, known.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

// One recipe: as written, checked against a diet, or adapted to it.

import { adaptationSummary, alternatives, leftUnsolved } from "./adapted.js";
import { address, amend } from "./address.js";
import { dietPicker } from "./diets.js";
import { button, duration, fill, h, load, notes, problem } from "./dom.js";
import { feedbackList } from "./feedback.js";
import { figures } from "./figures.js";
import { NARROW, onWidthChange } from "./flow.js";
import { menuButton } from "./menu.js";
import { asJson } from "./reading.js";
import { get, post, write } from "./server.js";
import { recipeSheet } from "./sheet.js";
import { sizeControls, sizeInAddress } from "./size.js";
import { judging } from "./swaps.js";
import { verdictSummary } from "./verdicts.js";

/** A stored recipe, as `recipeView` takes it. */
export function storedRecipe(name) {
  return {
    source: { recipe: name },
    async correct(step, holds) {
      if (holds) return write("POST", "corrections", { recipe: name, step, holds });
      const { corrections } = await get("corrections", { recipe: name });
      const own = corrections.find((each) => each.id && each.step === step && each.holds && !each.flag);
      if (!own) throw new Error("The recipe's own file states this correction. Correct the step again, or edit the file.");
      await write("DELETE", `corrections/${own.id}`);
    },
  };
}

/**
 * `subject.source` names the recipe as the API does, and `subject.correct(step, holds)` corrects its flow or, with no
 * `holds`, takes that back. `subject.preface(recipe)` may give a part to show first.
 */
export async function recipeView(subject, signal) {
  let { source } = subject;
  let parse = parser(source);
  let [server, original] = await Promise.all([get("about", {}, signal), parse({}, signal)]);
  const picker = await dietPicker(server, () => show(), signal);
  const options = { writable: server.writable, avoided: picker.avoided };
  const title = h("h1", { tabindex: -1 });
  const lead = h("div");
  const preface = h("div");
  const toMenu = h("span");
  const content = h("div", { class: "recipe" });

  /** `dish` is what goes on the menu. */
  function entitle(recipe, dish = original.iri ? original.id : asJson(original)) {
    title.textContent = recipe.title || "Untitled recipe";
    if (title.isConnected) document.title = `${title.textContent} · cookgraph`;
    fill(lead, recipe.description && h("p", { class: "lead" }, recipe.description), facts(recipe));
    fill(preface, subject.preface?.(original));
    fill(toMenu, menuButton(title.textContent, dish));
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

  async function correct(step, holds) {
    await subject.correct(step, holds);
    source = subject.source;
    parse = parser(source);
    original = await parse({}, signal);
    await show();
    content.querySelectorAll(".steps .correct")[step]?.focus();
  }

  async function written(signal) {
    const size = sizeInAddress(original);
    const recipe = await parse(size, signal);
    const verdict = h("div", { class: "verdict-place" });
    const corrections = { correct, isAllowed: server.writable || !original.iri };
    const sheet = recipeSheet(source, recipe, { ...options, size, corrections });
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
    const { title, ingredients, steps, tips, unread, sub_recipes: links } = made;
    const variant = { recipe: { ...asJson(original), title, ingredients, steps, notes: tips, unread, sub_recipes: links } };
    // These describe the original, and may name what was taken out.
    for (const key of ["description", "corrections"]) delete variant.recipe[key];
    const [recipe, check] = await Promise.all([parser(variant)(size, signal), post("check", { ...variant, avoid }, signal)]);
    const isNew = (part, index) => made.changes.some((each) => each.part === part && each.index === index);
    const sheet = recipeSheet(variant, recipe, { ...options, size, isNew });
    sheet.showCheck(check);
    const unsolved = leftUnsolved(made, check);
    // The title must claim no more than the second check bears out.
    const titled = made.solved && unsolved.length ? { ...recipe, title: `${original.title} (partly adapted)` } : recipe;
    if (!signal.aborted) entitle(titled, variant.recipe);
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
    h("header", { class: "row spread" }, h("div", { class: "grows" }, title, lead), h("div", { class: "row size" }, sizeControls(original, show), toMenu)),
    preface,
    picker.element,
    content,
    h(
      "footer",
      { class: "quiet row" },
      author && h("span", {}, `By ${author}`),
      /^https?:\/\//i.test(url) && h("a", { href: url, rel: "external noreferrer" }, "The source ↗"),
      original.iri && h("a", { href: `/resource?${new URLSearchParams({ iri: original.iri })}` }, "As linked data"),
      !server.writable && h("span", { class: "hint" }, "To correct flows, save adaptations and judge swaps, start the server with --writable."),
    ),
  );
}

/** Gives a function that parses one recipe in some size. It keeps each answer, since a change of diet needs it again. */
function parser(source) {
  const answers = {};
  return async (size, signal) => {
    const question = { ...size, picture: NARROW.matches ? "narrow" : "wide" };
    return (answers[JSON.stringify(question)] ??= await post("parse", { ...source, ...question }, signal));
  };
}

function facts({ servings, serves, serves_estimated: isEstimate, source, total_minutes: total, hands_on_minutes: handsOn }) {
  const all = [
    [/^[\d.]+$/.test(servings) ? "Serves" : "Yield", servings],
    ["Serves", isEstimate && serves && `about ${Math.ceil(serves)}`, "estimate"],
    ["Takes", total && `about ${duration(total)}`, "estimate"],
    ["Hands on", handsOn && `about ${duration(handsOn)}`, "estimate"],
    ["Stated preparation", source.prep_minutes && duration(source.prep_minutes)],
    ["Stated cooking", source.cook_minutes && duration(source.cook_minutes)],
    ["Stated total", source.total_minutes && duration(source.total_minutes)],
  ];
  const item = ([name, value, style]) => value && h("div", {}, h("dt", {}, name), h("dd", { class: style }, value));
  return h("dl", { class: "facts" }, all.map(item));
}

// A recipe that is not in the collection: pasting it, seeing how it was read, and correcting that.

import { address, amend, href } from "./address.js";
import { button, counted, fill, h, load, submitOnControlEnter } from "./dom.js";
import { recipeView } from "./recipe.js";
import { post } from "./server.js";
import { keptInBrowser, keptInTab } from "./storage.js";

const EXAMPLE = `Lemon Drizzle Squares
Serves 9

Ingredients
1/2 cup butter, softened
3/4 cup sugar
2 eggs
1 cup all-purpose flour
1 teaspoon baking powder
1 lemon, juiced

Method
1. Preheat the oven to 350°F.
2. Cream the butter and sugar, then beat in the eggs.
3. Fold in the flour and baking powder.
4. Bake for 25 minutes, until golden.
5. Drizzle with the lemon juice.`;

// A draft is `{text, corrected}`, where `corrected` is the recipe as JSON. The example has one apart from the user's.
const own = keptInBrowser("draft", { text: "" });
const example = keptInTab("example", { text: EXAMPLE });

const isExample = () => address().parameters.has("example");
const draft = () => (isExample() ? example : own);
const stageHref = (stage) => href(`/paste${stage && "/"}${stage}`, { example: isExample() && "1" });
const sourceOf = ({ text, corrected }) => (corrected ? { recipe: corrected } : { text });

/** `stage` is empty for the text, `recipe` for what was read, or `correct`. */
export async function pasteView(stage, signal) {
  const { text } = draft().get();
  if (!stage || !text.trim()) return textForm();
  if (stage === "correct") return correctionForm(await post("parse", sourceOf(draft().get()), signal));
  return recipeView(sourceOf(draft().get()), signal, readingReport);
}

function textForm() {
  const box = h("textarea", { rows: 16, required: true, "aria-label": "The recipe", "data-first": true, oninput: keep });
  const other = button("", switchDraft);
  const outcome = h("div");

  function keep() {
    draft().set({ text: box.value });
  }

  function show() {
    box.value = draft().get().text;
    other.textContent = isExample() ? "Back to my draft" : "Try an example";
    fill(outcome);
  }

  function switchDraft() {
    amend({ example: !isExample() && "1" }, { push: true });
    example.set({ text: EXAMPLE });
    show();
  }

  function read(event) {
    event.preventDefault();
    load(outcome, async (signal) => {
      await post("parse", { text: box.value }, signal);
      if (box.value !== draft().get().text) keep();
      location.hash = stageHref("recipe");
    });
  }

  show();
  return h(
    "form",
    { class: "narrow", onsubmit: read, onkeydown: submitOnControlEnter },
    h("h1", { tabindex: -1 }, "Paste a recipe"),
    h("p", { class: "lead" }, "Plain text, Markdown, Cooklang, JSON or a page's HTML. It is not added to the collection."),
    box,
    h("p", { class: "row" }, h("button", { class: "primary" }, "Read the recipe"), other),
    outcome,
  );
}

/** What was read, and all that was not read as an ingredient or a step. */
function readingReport(recipe) {
  const withFood = new Set(recipe.ingredients.map((each) => each.line));
  const kinds = [
    ["Could not be placed", recipe.unread.map(({ place, text }) => `${text} (${place})`)],
    ["Taken as the description", recipe.description ? [recipe.description] : []],
    ["Taken as the author", recipe.source.author ? [recipe.source.author] : []],
    ["Taken as notes", recipe.notes],
    ["Taken as headings, with no food", recipe.lines.filter((text, n) => text.trim() && !withFood.has(n))],
    ["Listed, but in no step", recipe.steps.length ? recipe.ingredients.filter((each) => each.inferred).map((each) => each.name) : []],
    ["In the steps, but not listed", recipe.unlisted],
    ["Steps with no action that is known", recipe.steps.filter((_, n) => !recipe.actions.some((each) => each.step === n))],
  ].filter(([, texts]) => texts.length);
  const counts = `Read ${counted(withFood.size, "ingredient line")} and ${counted(recipe.steps.length, "step")}.`;
  return h(
    "section",
    { class: recipe.unread.length || !recipe.steps.length ? "reading doubtful" : "reading", "aria-label": "How it was read" },
    h(
      "p",
      { class: "row" },
      h("strong", { class: "grows" }, counts),
      h("a", { class: "button", href: stageHref("correct") }, "Correct it"),
      h("a", { class: "button", href: stageHref("") }, "Edit the text"),
    ),
    kinds.length && h("dl", {}, kinds.map(([kind, texts]) => [h("dt", {}, kind), texts.map((text) => h("dd", {}, text))])),
  );
}

function correctionForm(recipe) {
  const area = (lines) => h("textarea", { rows: Math.min(16, lines.length + 2) }, lines.map(oneLine).join("\n"));
  const [title, servings] = [recipe.title, recipe.servings].map((value) => h("input", { type: "text", value }));
  const description = area(recipe.description ? [recipe.description] : []);
  const [ingredients, steps, notes] = [recipe.lines, recipe.steps, recipe.notes].map(area);
  const unread = new Set(recipe.unread);
  const outcome = h("div");

  function corrected() {
    const lines = (box) => box.value.split("\n").map((line) => line.trim()).filter(Boolean);
    const single = { title: title.value, servings: servings.value, description: description.value };
    const lists = { ingredients: lines(ingredients), steps: lines(steps), notes: lines(notes), unread: [...unread] };
    // A sub-recipe still counts for allergies, though its line may have moved.
    const links = recipe.sub_recipes.map(({ target, name }) => ({ target, name }));
    return { ...recipe.source, ...single, ...lists, sub_recipes: links };
  }

  function keep() {
    if (ingredients.value.trim()) draft().set({ text: draft().get().text, corrected: corrected() });
  }

  function unreadItem(piece) {
    const moveTo = (box) => () => {
      if (box) box.value = `${box.value.trimEnd()}\n${piece.text}`.trim();
      unread.delete(piece);
      item.remove();
      keep();
      (box ?? title).focus();
    };
    const choices = [["An ingredient", ingredients], ["A step", steps], ["A note", notes], ["Not of the recipe", null]];
    const buttons = choices.map(([label, box]) => button(label, moveTo(box)));
    const item = h("li", {}, h("p", { class: "row judge" }, h("span", { class: "grows" }, piece.text), buttons));
    return item;
  }

  function read(event) {
    event.preventDefault();
    load(outcome, async (signal) => {
      await post("parse", { recipe: corrected() }, signal);
      keep();
      location.hash = stageHref("recipe");
    });
  }

  const field = (label, box) => h("label", { class: "field" }, h("span", {}, label), box);
  return h(
    "form",
    { class: "narrow", onsubmit: read, onkeydown: submitOnControlEnter, oninput: keep },
    h("h1", { tabindex: -1 }, "Correct the recipe"),
    unread.size && [
      h("p", { class: "lead" }, "This text could not be placed. Until you say what it is, it still counts for allergies."),
      h("ul", { class: "feedback" }, [...unread].map(unreadItem)),
    ],
    h("div", { class: "row" }, field("Title", title), field("Servings", servings)),
    field("Description", description),
    field("Ingredients, one a line", ingredients),
    field("Steps, one a line", steps),
    field("Notes", notes),
    h("p", {}, h("button", { class: "primary" }, "Read it again")),
    outcome,
  );
}

function oneLine(text) {
  return text.replace(/\s*\n\s*/g, " ");
}

// A recipe that is not in the collection: pasting it, seeing how it was read, and correcting that.

import { address, amend, href } from "./address.js";
import { button, counted, download, fill, h, load, notes, submitOnControlEnter } from "./dom.js";
import { draftList, shelfOf } from "./drafts.js";
import { asJson, followed, merged, textOf } from "./reading.js";
import { recipeView } from "./recipe.js";
import { post } from "./server.js";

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

// A draft has its `text`. After "Correct it", it also has the recipe as it was `read` and as it was `corrected`, and
// after a correction of the flow, that `flow`'s lines, steps and corrections. An edit of the text keeps them all.
const shelf = shelfOf("draft");

const stageHref = (stage, draft) => href(`/paste${stage && "/"}${stage}`, { draft: draft.id, example: !draft.id && draft.value.text && "1" });

function openDraft() {
  const { parameters } = address();
  const moved = (id) => amend({ draft: id, example: "" });
  return parameters.has("example") ? shelf.open(null, EXAMPLE, moved) : shelf.open(parameters.get("draft") ?? shelf.lastId(), "", moved);
}

/** `stage` is empty for the text, `recipe` for what was read, or `correct`. */
export async function pasteView(stage, signal) {
  const draft = openDraft();
  if (draft.id) amend({ draft: draft.id });
  const { text, read, corrected } = draft.value;
  if (!stage || !text.trim()) return textForm(draft);
  const fromText = await post("parse", { text }, signal);
  const plain = corrected ? { recipe: merged(read ?? textOf(fromText), corrected, textOf(fromText)) } : { text };
  const recipe = corrected ? await post("parse", plain, signal) : fromText;
  if (stage === "correct") return correctionForm(draft, recipe, textOf(fromText));

  let { corrections, lost } = followed(draft.value.flow ?? fromText, recipe);
  try {
    if (corrections.length) await post("parse", { ...plain, corrections }, signal);
  } catch (error) {
    if (error.status !== 400) throw error;
    [corrections, lost] = [[], lost + corrections.length];
  }
  const subject = {
    // A flow that was pasted whole takes no corrections, not even none.
    source: recipe.made_by ? plain : { ...plain, corrections },
    preface: (shown) => readingReport(draft, shown, lost),
    async correct(step, holds) {
      const others = subject.source.corrections.filter((each) => each.step !== step || !each.holds);
      const source = { ...plain, corrections: holds ? [...others, { step, holds }] : others };
      await post("parse", source, signal);
      draft.save({ flow: { lines: recipe.lines, steps: recipe.steps, corrections: source.corrections } });
      [subject.source, lost] = [source, 0];
    },
  };
  return recipeView(subject, signal);
}

function textForm(draft) {
  const box = h("textarea", { rows: 16, required: true, "aria-label": "The recipe", "data-first": true, oninput: keep });
  const [outcome, others] = [h("div"), h("div")];

  function keep() {
    draft.type(box.value);
    showOthers();
  }

  function showOthers() {
    const isCorrected = draft.value.corrected || draft.value.flow?.corrections.length;
    fill(
      others,
      notes([isCorrected && "Your corrections are kept, and applied to the text as you change it."]),
      draftList("Your other drafts", shelf, draft, (id) => href("/paste", { draft: id })),
    );
  }

  function read(event) {
    event.preventDefault();
    load(outcome, async (signal) => {
      await post("parse", { text: box.value }, signal);
      location.hash = stageHref("recipe", draft);
    });
  }

  box.value = draft.value.text;
  showOthers();
  return h(
    "form",
    { class: "narrow", onsubmit: read, onkeydown: submitOnControlEnter },
    h("h1", { tabindex: -1 }, "Paste a recipe"),
    h("p", { class: "lead" }, "Plain text, Markdown, Cooklang, JSON or a page's HTML. It is not added to the collection."),
    box,
    h(
      "p",
      { class: "row" },
      h("button", { class: "primary" }, "Read the recipe"),
      h("a", { class: "button", href: "#/paste?example=1" }, "Try an example"),
      h("a", { class: "button", href: "#/paste?draft=new" }, "Start another"),
    ),
    outcome,
    others,
  );
}

/** What was read, and all that was not read as an ingredient or a step. */
function readingReport(draft, recipe, lost) {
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
      h("a", { class: "button", href: stageHref("correct", draft) }, "Correct it"),
      h("a", { class: "button", href: stageHref("", draft) }, "Edit the text"),
      button("Download .json", () => download(recipe.title, "json", JSON.stringify(asJson(recipe), null, 2))),
    ),
    notes([lost && `Not applied, as the text has changed too much: ${counted(lost, "correction")} of the flow.`], "warning"),
    kinds.length && h("dl", {}, kinds.map(([kind, texts]) => [h("dt", {}, kind), texts.map((text) => h("dd", {}, text))])),
  );
}

/** `read` is the recipe as the text alone gives it. */
function correctionForm(draft, recipe, read) {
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
    return { ...textOf(recipe), ...single, ...lists };
  }

  function keep() {
    if (ingredients.value.trim()) draft.save({ read, corrected: corrected() });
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

  function readAgain(event) {
    event.preventDefault();
    load(outcome, async (signal) => {
      await post("parse", { recipe: corrected() }, signal);
      keep();
      location.hash = stageHref("recipe", draft);
    });
  }

  const field = (label, box) => h("label", { class: "field" }, h("span", {}, label), box);
  return h(
    "form",
    { class: "narrow", onsubmit: readAgain, onkeydown: submitOnControlEnter, oninput: keep },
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

// A recipe that is not in the collection.

import { button, h, load } from "./dom.js";
import { post } from "./server.js";

const EXAMPLE = `Lemon Drizzle Squares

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

export const pasted = () => sessionStorage.getItem("pasted") ?? "";

export function pasteView() {
  const box = h("textarea", { rows: 16, required: true, "aria-label": "The recipe", "data-first": true }, pasted());
  const outcome = h("div");

  function read(event) {
    event.preventDefault();
    load(outcome, async (signal) => {
      await post("parse", { text: box.value }, signal);
      sessionStorage.setItem("pasted", box.value);
      location.hash = "#/paste/recipe";
    });
  }

  return h(
    "form",
    { class: "narrow", onsubmit: read, onkeydown: submitOnControlEnter },
    h("h1", { tabindex: -1 }, "Paste a recipe"),
    h("p", { class: "lead" }, "A title, the ingredients one a line, and the steps. It is not added to the collection."),
    box,
    h(
      "p",
      { class: "row" },
      h("button", { class: "primary" }, "Read the recipe"),
      button("Try an example", () => (box.value = EXAMPLE)),
    ),
    outcome,
  );
}

export function submitOnControlEnter(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

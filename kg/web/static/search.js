// The collection.

import { button, counted, h, load } from "./dom.js";
import { get } from "./server.js";

const PAGE = 60;
let words = "";

export async function searchView() {
  const results = h("div");
  const count = h("p", { class: "quiet", role: "status" });

  async function search(offset = 0) {
    await load(results, async (signal) => {
      const found = await get("recipes", { words, offset, limit: PAGE }, signal);
      const earlier = offset ? [...results.querySelectorAll("li")] : [];
      const cards = [...earlier, ...found.recipes.map(card)];
      count.textContent = counted(found.total, "recipe");
      return [
        found.total ? h("ul", { class: "cards" }, cards) : nothing(),
        cards.length < found.total && button("Show more", () => search(cards.length)),
      ];
    });
    if (offset) results.querySelectorAll("a")[offset]?.focus();
  }

  let typing;
  const box = h("input", {
    type: "search",
    value: words,
    maxlength: 500,
    placeholder: "cake, soup, curry…",
    "aria-label": "Search the recipes",
    "data-first": matchMedia("(pointer: fine)").matches,
    oninput() {
      words = box.value;
      typing = search();
    },
    async onkeydown(event) {
      if (event.key !== "Enter") return;
      await typing;
      results.querySelector(".cards a")?.click();
    },
  });
  await search();
  return h(
    "div",
    { class: "narrow" },
    h("h1", { tabindex: -1 }, "What are you cooking?"),
    h("p", { class: "lead" }, "Pick a recipe to see how it comes together, and what to use instead of anything in it."),
    box,
    count,
    results,
  );
}

function card(recipe) {
  return h("li", {}, h("a", { href: `#/recipe/${encodeURIComponent(recipe.id)}` }, recipe.title || recipe.id));
}

function nothing() {
  const howToAdd = ["Add your own with ", h("code", {}, "cookgraph ingest"), "."];
  const why = words.trim() ? "No title has all these words." : howToAdd;
  return h("p", {}, why, " You can also ", h("a", { href: "#/paste" }, "paste a recipe"), ".");
}

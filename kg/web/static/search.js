// Finding a recipe.

import { address, amend, recipeLink } from "./address.js";
import { dietLabel, dietPicker } from "./diets.js";
import { button, counted, duration, fill, h, load, notes, select } from "./dom.js";
import { amountOf, NUTRIENTS } from "./figures.js";
import { menuButton } from "./menu.js";
import { get } from "./server.js";
import { verdictBadge } from "./verdicts.js";

const PAGE = 60;
const MOST_AT_ONCE = 1000;
const TYPING_PAUSE_MS = 150;
const TERMS = { have: "I have", food: "Ingredient", class: "FoodOn class", technique: "Technique" };
const VERDICT_CHOICES = [["clear", "only clear"], ["", "no known conflict"], ["conflict", "all, with conflicts"]];
/** A label, the API's parameter, a nutrient or nothing, and the bounds on offer. */
const BOUNDS = [
  ["Time", "max_minutes", "", [15, 30, 45, 60, 120]],
  ["Energy", "at_most", "kcal", [200, 400, 600, 800]],
  ["Protein", "at_least", "protein_g", [10, 20, 30]],
  ["Carbohydrate", "at_most", "carbohydrate_g", [10, 25, 50]],
  ["Sodium", "at_most", "sodium_mg", [150, 400, 800]],
];
const MORE_TERMS = ["food", "class", "technique"];
const MORE_FILTERS = [...MORE_TERMS, "max_minutes", "at_most", "at_least"];
const FILTERS = ["have", ...MORE_FILTERS];

export async function searchView(signal) {
  const server = await get("about", {}, signal);
  const picker = await dietPicker(server, () => search(), signal);
  const results = h("div");
  const count = h("p", { class: "quiet row", role: "status" });
  const terms = h("div", { class: "chips" });
  const now = () => address().parameters;
  const verdictChoice = select("Show", VERDICT_CHOICES, now().get("worst") ?? "", (worst) => filter({ worst }));
  let searching;

  async function fetchUpTo(wanted, signal) {
    const asked = [...now()].filter(([name]) => ["words", ...FILTERS].includes(name));
    asked.push(["worst", now().get("worst") || "unknown"], ...picker.avoided().map((name) => ["avoid", name]));
    const recipes = [];
    for (;;) {
      const limit = Math.min(MOST_AT_ONCE, wanted - recipes.length);
      const found = await get("recipes", [...asked, ["offset", recipes.length], ["limit", limit]], signal);
      recipes.push(...found.recipes);
      if (found.recipes.length < limit || recipes.length >= wanted) return { ...found, recipes };
    }
  }

  /** The server finishes each search that it is sent, so one that is being typed waits for a `pause`. */
  function search(pause = 0) {
    const shown = Math.max(PAGE, Math.floor(Number(now().get("shown"))) || 0);
    fill(terms, Object.keys(TERMS).map((kind) => now().getAll(kind).map((name) => termChip(kind, name))));
    return (searching = load(results, async (signal) => {
      await new Promise((resume) => setTimeout(resume, pause));
      const found = await fetchUpTo(shown, signal).catch((error) => {
        if (!signal.aborted) fill(count);
        throw error;
      });
      verdictChoice.hidden = !found.avoid.length;
      const verdicts = found.avoid.length && ` · verdicts for ${found.avoid.map(dietLabel).join(", ")}`;
      fill(
        count,
        h("span", {}, !found.total_is_exact && "Up to ", counted(found.total, "recipe"), verdicts),
        found.unsuitable && button(`Also show ${found.unsuitable.toLocaleString("en")} left out`, showAll, { class: "link" }),
      );
      const avoid = [...picker.linked(), ...found.avoid.filter((name) => !picker.picked().includes(name))];
      return [
        found.understood.length && h("p", { class: "understood row" }, "Read as", found.understood.map((text) => h("span", {}, text))),
        notes(found.notes, "warning"),
        found.total ? h("ul", { class: "cards" }, found.recipes.map((each) => card(each, avoid))) : nothing(found),
        found.recipes.length < found.total && button("Show more", () => showMore(found.recipes.length)),
        found.avoid.length && h("p", { class: "quiet" }, server.reminder),
      ];
    }));
  }

  async function showMore(shown) {
    amend({ shown: shown + PAGE });
    await search();
    results.querySelectorAll("a")[shown]?.focus();
  }

  function filter(changes) {
    amend({ ...changes, shown: "" }, { push: true });
    search();
  }

  function showAll() {
    verdictChoice.querySelector("select").value = "conflict";
    filter({ worst: "conflict" });
  }

  function termChip(kind, name) {
    const remove = () => filter({ [kind]: now().getAll(kind).filter((each) => each !== name) });
    const text = `${TERMS[kind]}: ${name.replace(/^(food|action):/, "")}`;
    return button(`${text} ✕`, remove, { class: "chip on", "aria-label": `Remove ${text}` });
  }

  function termForm(kind, label = TERMS[kind], placeholder = null) {
    const box = h("input", { type: "text", maxlength: 200, placeholder, onchange: add });

    function add(event) {
      event.preventDefault();
      // The label of a FoodOn class may hold a comma.
      const names = (kind === "class" ? [box.value] : box.value.split(/[,;]/)).map((name) => name.trim()).filter(Boolean);
      box.value = "";
      if (names.length) filter({ [kind]: [...new Set([...now().getAll(kind), ...names])] });
    }

    return h("form", { onsubmit: add }, h("label", {}, h("span", {}, label), box));
  }

  function boundChoice([label, parameter, nutrient, offered]) {
    const start = nutrient && `${nutrient}=`;
    const current = now().getAll(parameter).find((each) => each.startsWith(start)) ?? "";
    const amounts = [...new Set([...offered, ...(current ? [Number(current.slice(start.length))] : [])])];
    const text = (amount) => (nutrient ? `${amount} ${NUTRIENTS[nutrient][1]}` : duration(amount));
    const side = parameter === "at_least" ? "at least" : "up to";
    const others = () => now().getAll(parameter).filter((each) => !each.startsWith(start));
    const choices = [["", "any"], ...amounts.map((amount) => [`${start}${amount}`, `${side} ${text(amount)}`])];
    return select(label, choices, current, (value) => filter({ [parameter]: [...others(), value] }));
  }

  function nothing(found) {
    const isNarrowed = found.unsuitable || ["words", ...FILTERS].some((name) => now().has(name));
    const why = isNarrowed ? "No recipe fits." : ["Add your own with ", h("code", {}, "cookgraph ingest"), "."];
    return h("p", {}, why, " You can also ", h("a", { href: "#/paste" }, "paste a recipe"), ".");
  }

  const box = h("input", {
    type: "search",
    value: now().get("words") ?? "",
    maxlength: 500,
    placeholder: "eggless cake, chicken under 30 minutes…",
    "aria-label": "Search the recipes",
    "data-first": matchMedia("(pointer: fine)").matches,
    oninput() {
      amend({ words: box.value, shown: "" });
      search(TYPING_PAUSE_MS);
    },
    async onkeydown(event) {
      if (event.key !== "Enter") return;
      // On a phone, Enter only puts the keyboard away.
      if (!matchMedia("(pointer: fine)").matches) return box.blur();
      await searching;
      results.querySelector(".cards a")?.click();
    },
  });
  await search();
  return h(
    "div",
    { class: "narrow" },
    h("h1", { tabindex: -1 }, "What are you cooking?"),
    h("p", { class: "lead" }, "Ask in plain words: a dish, a food, a technique, a diet or a time."),
    h("div", { class: "asking" }, box, termForm("have", "What is in the fridge?", "leeks, potatoes, cheddar")),
    picker.element,
    h(
      "details",
      { class: "filters", open: MORE_FILTERS.some((name) => now().has(name)) },
      h("summary", {}, "Time, nutrition and more"),
      h("div", { class: "controls" }, BOUNDS.map(boundChoice), MORE_TERMS.map((kind) => termForm(kind))),
      h("p", { class: "quiet" }, "Nutrients are for a serving. A bound leaves out the recipes whose figure is not known."),
    ),
    terms,
    h("div", { class: "row spread inline" }, count, verdictChoice),
    results,
  );
}

function card(recipe, avoid) {
  const roughly = recipe.serves_estimated ? "about " : "";
  const amounts = Object.entries(recipe.per_serving).map(([name, amount]) => roughly + amountOf(name, amount));
  const facts = [recipe.minutes && `about ${duration(recipe.minutes)}`, ...amounts, ...recipe.matched];
  const swaps = Object.entries(recipe.swaps).map(([lacking, instead]) => `Use ${instead} for ${lacking}.`);
  const stock = recipe.missing && (recipe.missing.length ? `Missing: ${recipe.missing.join(", ")}.` : "You have it all.");
  return h(
    "li",
    {},
    recipeLink(recipe, { avoid }),
    menuButton(recipe.title || recipe.id, recipe.id, { isShort: true }),
    h("p", { class: "quiet" }, recipe.verdict && [verdictBadge(recipe.verdict), " "], facts.filter(Boolean).join(" · ")),
    stock && h("p", { class: "stock" }, [stock, ...swaps].join(" ")),
  );
}

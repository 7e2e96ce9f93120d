// Planning a meal. The menu, its settings and the ticks are kept in the browser, for every tab.

import { recipeLink } from "./address.js";
import { dietPicker } from "./diets.js";
import { button, checkbox, fill, h, load, notes, numberBox, select } from "./dom.js";
import { timeline } from "./figures.js";
import { get, post } from "./server.js";
import { MOST, UNITS } from "./size.js";
import { keptInBrowser } from "./storage.js";

const COUNTS = ["1", "2", "3", "4"].map((count) => [count, count]);

/** Each dish has a `title`, and its `recipe`: a stored one's id, or a pasted or adapted one whole. */
const dishes = keptInBrowser("menu", []);
const settings = keptInBrowser("meal", { serve_at: "19:00" });
const ticked = keptInBrowser("ticks", []);

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function putOnMenu(dish, isOn) {
  dishes.set([...dishes.get().filter((each) => !isSame(each.recipe, dish.recipe)), ...(isOn ? [dish] : [])]);
  if (!dishes.get().length) ticked.set([]);
}

/** A button that puts a recipe on the menu, or takes it off. */
export function menuButton(title, recipe, { isShort = false } = {}) {
  const isOn = () => dishes.get().some((each) => isSame(each.recipe, recipe));
  const control = button("", toggle, { "aria-label": `On the menu: ${title}` });

  function toggle() {
    putOnMenu({ title, recipe }, !isOn());
    show();
  }

  function show() {
    control.textContent = `${isOn() ? "✓" : "+"} ${isShort ? "Menu" : isOn() ? "On the menu" : "Add to the menu"}`;
    control.setAttribute("aria-pressed", isOn());
  }

  show();
  return control;
}

export async function menuView(signal) {
  const server = await get("about", {}, signal);
  const picker = await dietPicker(server, show, signal);
  const [list, controls, meal] = [h("ul", { class: "dishes" }), h("div", { class: "row fields" }), h("div", { class: "meal" })];

  function show() {
    fill(list, dishes.get().map(dishItem));
    return load(meal, async (signal) => {
      if (!dishes.get().length) return h("p", {}, "The menu is empty. ", h("a", { href: "#/" }, "Find a recipe"), ", and add it.");
      const question = { ...settings.get(), recipes: dishes.get().map(({ recipe }) => recipe), avoid: picker.avoided() };
      return planned(await post("plan", question, signal), show);
    });
  }

  function dishItem(dish) {
    const { title, recipe } = dish;
    const remove = () => (putOnMenu(dish, false), show());
    const name = typeof recipe === "string" ? recipeLink({ id: recipe, title }) : title;
    return h("li", { class: "row judge" }, h("span", { class: "grows" }, name), button("Remove", remove, { "aria-label": `Remove ${title}` }));
  }

  function showControls() {
    const now = settings.get();
    const set = (name) => (value) => (settings.set({ ...settings.get(), [name]: value || undefined }), show());
    const clock = h("input", { type: "time", value: now.serve_at, onchange: () => set("serve_at")(clock.value) });
    fill(
      controls,
      h("label", {}, h("span", {}, "Serve at"), clock),
      numberBox("Servings", now.servings, MOST.servings, set("servings")),
      select("Cooks", COUNTS, now.cooks, set("cooks")),
      select("Ovens", COUNTS, now.ovens, set("ovens")),
      select("Units", UNITS, now.units, set("units")),
      button("Print", () => print()),
    );
  }

  addEventListener("storage", ({ key }) => ["menu", "meal", "ticks"].includes(key) && (showControls(), show()), { signal });
  showControls();
  await show();
  return h("div", { class: "wide" }, h("h1", { tabindex: -1 }, "The menu"), list, controls, picker.element, meal);
}

function planned(plan, showAgain) {
  /** A row is known by what it says, so that an amount that has changed is not ticked. */
  function ticks(row) {
    const key = JSON.stringify(row);
    const others = () => ticked.get().filter((each) => each !== key);
    return [ticked.get().includes(key), ({ target }) => ticked.set([...others(), ...(target.checked ? [key] : [])])];
  }

  function item({ text, recipes }) {
    const users = plan.recipes.length > 1 && h("span", { class: "quiet" }, recipes.join(", "));
    return checkbox([text, " ", users], ...ticks(text));
  }

  const aisles = [...new Set(plan.shopping.map(({ aisle }) => aisle))];
  const inAisle = (name) => [h("h3", {}, name), plan.shopping.filter(({ aisle }) => aisle === name).map(item)];
  const swaps = plan.swaps.length && [h("h2", {}, "Swapped"), h("ul", {}, plan.swaps.map((text) => h("li", {}, text)))];
  const unsolved = notes(plan.unsolved.map((text) => `Not solved. ${text}`), "warning");
  const toList = button("To the shopping list ↓", () => document.querySelector(".shopping").scrollIntoView(), { class: "button" });
  return [
    h("div", { class: "notices" }, h("p", { class: "lead" }, plan.title), unsolved, swaps, toList),
    h("section", { "aria-label": "Timeline" }, h("h2", {}, "What to do when"), timeline(plan, { ticks })),
    h(
      "section",
      { class: "shopping", "aria-label": "Shopping list" },
      h("h2", {}, "What to buy"),
      h("div", {}, aisles.map(inAisle)),
      h("p", {}, button("Clear all ticks", () => (ticked.set([]), showAgain()))),
    ),
  ];
}

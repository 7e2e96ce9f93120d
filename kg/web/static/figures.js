// What is worked out about a recipe: its timeline, its nutrients, and the recipes that are like it.

import { recipeLink } from "./address.js";
import { dietLabel } from "./diets.js";
import { checkbox, duration, h, load, notes } from "./dom.js";
import { post } from "./server.js";

export const NUTRIENTS = {
  kcal: ["Energy", "kcal"],
  protein_g: ["Protein", "g"],
  fat_g: ["Fat", "g"],
  saturated_fat_g: ["Saturated fat", "g"],
  carbohydrate_g: ["Carbohydrate", "g"],
  sugar_g: ["Sugar", "g"],
  fiber_g: ["Fibre", "g"],
  sodium_mg: ["Sodium", "mg"],
};

/** "12 g protein", "300 kcal". */
export function amountOf(nutrient, amount) {
  const [label, unit] = NUTRIENTS[nutrient];
  return `${Math.round(amount)} ${unit}${nutrient === "kcal" ? "" : ` ${label.toLowerCase()}`}`;
}

/** `point` lights nodes on the sheet. Recipes like an adapted one are found from its `original`. */
export function figures(source, size, { picker, point, original = source }) {
  function section(title, name, question, show) {
    const place = h("div");
    load(place, async (signal) => show(await post(name, question, signal)));
    return h("section", {}, h("h2", {}, title), place);
  }

  return h(
    "div",
    { class: "figures" },
    section("What to do when", "timeline", { ...source, ...size }, (answer) => timeline(answer, { point })),
    section("Nutrition", "nutrition", { ...source, ...size }, nutrition),
    section("Similar recipes", "similar", { ...original, avoid: picker.avoided(), top: 5 }, (answer) => similar(answer, picker)),
  );
}

/** For a meal, `ticks(key)` gives whether a row is done and what hears of a change. Its rows then name their dish. */
export function timeline({ instructions, total_minutes: length, notes: remarks }, { point = () => {}, ticks }) {
  if (!length) return notes(["There are no steps to time."]);

  function row({ at, start, end, recipe, step, text, estimated, attended, cook, oven, actions }) {
    const bar = h("span", { class: `span${attended ? " attended" : ""}${estimated ? " estimated" : ""}` });
    bar.style.marginLeft = `${Math.min(98, (100 * start) / length)}%`;
    bar.style.width = `${(100 * (end - start)) / length}%`;
    const lasting = end - start >= 1 && `${estimated ? "about " : ""}${duration(end - start)}`;
    const details = [ticks && recipe, cook && `cook ${cook}`, oven && `oven ${oven}`, lasting].filter(Boolean).join(" · ");
    const words = [text, " ", h("span", { class: "quiet" }, details)];
    const [clock, days] = at.split(" -");
    return h(
      "li",
      { onpointerenter: () => point(actions), onpointerleave: () => point([]) },
      h("time", {}, clock, days && h("small", {}, days === "1d" ? "the day before" : `${parseInt(days)} days before`)),
      ticks ? checkbox(words, ...ticks([recipe, step, actions, text])) : h("span", {}, words),
      h("span", { class: "track" }, bar),
    );
  }

  return [
    h("ol", { class: "timeline" }, instructions.map(row)),
    notes([`About ${duration(length)} in all.`, ...remarks]),
    notes(["A full bar needs your hands, and a hollow one does not. A pale one is an estimate."], "quiet hint"),
  ];
}

function nutrition({ total, per_serving: serving, servings, servings_estimated: isEstimate, uncounted, reliable, doubts, published }) {
  const columns = [[isEstimate ? "A serving*" : "A serving", serving], ["The dish", total]].filter(([, amounts]) => amounts);
  const amount = (number, unit) =>
    number == null ? "not known" : `${number.toLocaleString("en", { maximumFractionDigits: number < 10 ? 1 : 0 })} ${unit}`;
  const rows = Object.entries(NUTRIENTS).map(([key, [label, unit]]) =>
    h("tr", {}, h("th", { scope: "row" }, label), columns.map(([, amounts]) => h("td", {}, amount(amounts[key], unit)))),
  );
  const head = h("tr", {}, h("th"), columns.map(([label]) => h("th", { scope: "col" }, label)));
  if (!reliable) return [notes(["There are no reliable figures for this recipe."], "warning"), notes(doubts)];
  return [
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows)),
    notes([
      isEstimate && `* An estimate: the recipe states no servings, and makes about ${servings}.`,
      uncounted.length && `Not counted: ${uncounted.join("; ")}.`,
      published.calories && `The source says ${published.calories} a serving.`,
      "Estimated from USDA Standard Reference 28.",
    ]),
  ];
}

function similar({ similar: found, avoiding }, picker) {
  const item = ({ id, title, shared_foods: foods }) =>
    h(
      "li",
      {},
      recipeLink({ id, title }, { avoid: picker.linked() }),
      foods.length && h("p", { class: "quiet" }, `Also has ${foods.slice(0, 4).join(", ")}`),
    );
  return [
    found.length ? h("ul", { class: "similar" }, found.map(item)) : notes(["There are none in the collection."]),
    avoiding.length && notes([`Only those that are clear: ${avoiding.map(dietLabel).join(", ")}.`]),
  ];
}

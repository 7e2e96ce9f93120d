// What is worked out about a recipe: its timeline, its nutrients, and the recipes that are like it.

import { recipeHref } from "./address.js";
import { dietLabel } from "./diets.js";
import { duration, h, load, notes } from "./dom.js";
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
    section("What to do when", "timeline", source, (answer) => timeline(answer, point)),
    section("Nutrition", "nutrition", { ...source, ...size }, nutrition),
    section("Similar recipes", "similar", { ...original, avoid: picker.avoided(), top: 5 }, (answer) => similar(answer, picker)),
  );
}

function timeline({ actions, one_cook_minutes: length }, point) {
  const name = (each) => each.action.replaceAll("_", " ");
  const untimed = actions.filter((each) => !each.timed);
  const slow = [...new Set(untimed.filter((each) => each.slow).map(name))];
  if (!length) return notes(["The steps state no times."]);

  // Actions with no stated time that start together share a row.
  const groups = [];
  for (const each of actions.filter(({ step, timed }) => step != null || timed)) {
    const last = groups.at(-1)?.[0];
    if (last && !last.timed && !each.timed && last.start === each.start) groups.at(-1).push(each);
    else groups.push([each]);
  }

  function row(group) {
    const [{ start, end, timed, attended, foods }] = group;
    const bar = h("span", { class: attended ? "span attended" : "span" });
    bar.style.marginLeft = `${Math.min(98, (100 * start) / length)}%`;
    bar.style.width = `${(100 * (end - start)) / length}%`;
    const minute = Math.round(start);
    const detail = timed ? [duration(end - start), foods].filter(Boolean).join(" · ") : "no stated time";
    return h(
      "li",
      { onpointerenter: () => point(group.map(({ id }) => id)), onpointerleave: () => point([]) },
      h("time", {}, `${Math.floor(minute / 60)}:${String(minute % 60).padStart(2, "0")}`),
      h("span", {}, h(timed ? "strong" : "span", {}, group.map(name).join(", ")), " ", h("span", { class: "quiet" }, detail)),
      h("span", {}, timed && bar),
    );
  }

  return [
    h("ol", { class: "timeline" }, groups.map(row)),
    notes([
      `At least ${duration(length)} for one cook with one oven. A full bar needs your hands; a hollow one does not.`,
      ...(slow.length ? [`Allow more for: ${slow.join(", ")}.`] : []),
    ]),
  ];
}

function nutrition({ total, per_serving: serving, uncounted, reliable, published }) {
  const columns = [["A serving", serving], ["The dish", total]].filter(([, amounts]) => amounts);
  const amount = (number, unit) => `${number.toLocaleString("en", { maximumFractionDigits: number < 10 ? 1 : 0 })} ${unit}`;
  const rows = Object.entries(NUTRIENTS).map(([key, [label, unit]]) =>
    h("tr", {}, h("th", { scope: "row" }, label), columns.map(([, amounts]) => h("td", {}, amount(amounts[key], unit)))),
  );
  const head = h("tr", {}, h("th"), columns.map(([label]) => h("th", { scope: "col" }, label)));
  return [
    !reliable && h("p", { class: "warning" }, "Too much of this recipe could not be counted to give figures."),
    reliable && h("table", {}, h("thead", {}, head), h("tbody", {}, rows)),
    notes(
      [
        uncounted.length && `Not counted: ${uncounted.join("; ")}.`,
        published.calories && `The source says ${published.calories} a serving.`,
        "Estimated from USDA Standard Reference 28.",
      ].filter(Boolean),
    ),
  ];
}

function similar({ similar: found, avoiding }, picker) {
  const item = ({ id, title, shared_foods: foods }) =>
    h(
      "li",
      {},
      h("a", { href: recipeHref(id, { avoid: picker.linked() }) }, title || id),
      foods.length && h("p", { class: "quiet" }, `Also has ${foods.slice(0, 4).join(", ")}`),
    );
  return [
    found.length ? h("ul", { class: "similar" }, found.map(item)) : notes(["There are none in the collection."]),
    avoiding.length && notes([`Only those that are clear: ${avoiding.map(dietLabel).join(", ")}.`]),
  ];
}

// Scaling a recipe, and converting its units.

import { address, amend } from "./address.js";
import { numberBox, select } from "./dom.js";

/** The parameters of the address that give a size. */
export const SIZE = ["servings", "factor", "units"];
export const UNITS = [["", "as written"], ["metric", "metric"], ["us", "US"]];
export const MOST = { servings: 1000, factor: 100 };

/** A recipe that states no servings is scaled by a factor. */
const measure = (recipe) => (recipe.serves && !recipe.serves_estimated ? "servings" : "factor");

/** The size that the address asks for, as the API takes it. */
export function sizeInAddress(recipe) {
  const { parameters } = address();
  const [name, units] = [measure(recipe), parameters.get("units")];
  const number = Number(parameters.get(name));
  return {
    ...(number > 0 && number <= MOST[name] && { [name]: number }),
    ...(["metric", "us"].includes(units) && { units }),
  };
}

export function sizeControls(recipe, changed) {
  const [name, size] = [measure(recipe), sizeInAddress(recipe)];
  const [label, own] = name === "servings" ? ["Servings", recipe.serves] : ["Batches", 1];

  function set(changes) {
    amend(changes);
    changed();
  }

  return [
    numberBox(label, size[name] ?? own, MOST[name], (number) => set({ [name]: number !== own && number })),
    select("Units", UNITS, size.units ?? "", (units) => set({ units })),
  ];
}

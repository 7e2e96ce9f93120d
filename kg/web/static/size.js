// Scaling a recipe, and converting its units.

import { address, amend } from "./address.js";
import { h, select } from "./dom.js";

const UNITS = [["", "as written"], ["metric", "metric"], ["us", "US"]];
const MOST = { servings: 1000, factor: 100 };

/** A recipe that states no servings is scaled by a factor. */
const measure = (recipe) => (recipe.serves ? "servings" : "factor");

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
  const [name, size, own] = [measure(recipe), sizeInAddress(recipe), recipe.serves ?? 1];
  const box = h("input", { type: "number", min: 0, max: MOST[name], step: "any", value: size[name] ?? own, onchange: resize });

  function resize() {
    if (!(box.valueAsNumber > 0 && box.valueAsNumber <= MOST[name])) box.value = own;
    set({ [name]: box.valueAsNumber !== own && box.value });
  }

  function set(changes) {
    amend(changes);
    changed();
  }

  return h(
    "div",
    { class: "row size" },
    h("label", {}, h("span", {}, recipe.serves ? "Servings" : "Batches"), box),
    select("Units", UNITS, size.units ?? "", (units) => set({ units })),
  );
}

// Choosing what to avoid, and the verdict on a recipe.

import { button, counted, h, sentence } from "./dom.js";
import { VERDICTS } from "./sheet.js";

const DIETS = ["vegetarian", "vegan", "pescatarian"];
const COMMON = [...DIETS, "milk", "egg", "gluten", "nut"];

/** The choice lasts from recipe to recipe. It starts as the household's saved list. */
export function dietPicker(server, changed) {
  const picked = new Set(JSON.parse(sessionStorage.getItem("avoid")) ?? server.avoid);

  function set(name, isPicked) {
    if (isPicked) picked.add(name);
    else picked.delete(name);
    sessionStorage.setItem("avoid", JSON.stringify([...picked]));
    changed();
  }

  function chip(name) {
    const box = h("input", { type: "checkbox", value: name, checked: picked.has(name) });
    box.addEventListener("change", () => set(name, box.checked));
    return h("label", { class: "chip" }, box, DIETS.includes(name) ? name : `no ${name.replaceAll("-", " ")}`);
  }

  function addOther(event) {
    event.preventDefault();
    const name = other.value.trim().toLowerCase();
    const box = [...element.querySelectorAll("[type=checkbox]")].find((each) => each.value === name);
    other.value = "";
    if (!name) return;
    set(name, true);
    if (box) box.checked = true;
    else form.before(chip(name));
  }

  function showAll() {
    const rest = Object.keys(server.diets).filter((name) => !shown.has(name));
    const chips = rest.map(chip);
    more.replaceWith(...chips, form);
    (chips[0]?.firstChild ?? other).focus();
  }

  const shown = new Set([...COMMON, ...picked]);
  const other = h("input", { type: "text", maxlength: 80, placeholder: "another food", "aria-label": "Avoid a food" });
  const form = h("form", { onsubmit: addOther }, other);
  const more = button("more…", showAll, { class: "chip" });
  const element = h("div", { class: "chips", role: "group", "aria-label": "Diet" }, [...shown].map(chip), more);
  return { element, picked: () => [...picked] };
}

/** The verdict in a sentence, with the doubtful foods that are on no ingredient line. */
export function verdictSummary(check, reminder) {
  const elsewhere = [...check.in_steps, ...check.in_notes].filter((each) => each.verdict !== "clear");
  const count = (level) => [...check.ingredients, ...elsewhere].filter((each) => each.verdict === level).length;
  const [conflicts, unknowns] = [count("conflict"), count("unknown")];
  const found = [conflicts && counted(conflicts, "conflict"), unknowns && `${counted(unknowns, "food")} to check`];
  const headline = check.verdict === "clear" ? "No conflicts" : found.filter(Boolean).join(" and ") || "Not sure";
  return h(
    "div",
    { role: "status" },
    h("p", {}, h("strong", {}, `${headline}.`), " ", h("span", { class: "quiet" }, reminder)),
    elsewhere.map((each) => doubt({ ...each, text: `${each.text} (not among the ingredients)` })),
  );
}

export function doubt({ text, verdict, why }) {
  return h("p", {}, h("span", { class: `badge ${verdict}` }, VERDICTS[verdict]), ` ${text}: ${why}.`);
}

// Showing verdicts.

import { counted, h, sentence } from "./dom.js";

const VERDICTS = { conflict: "conflict", unknown: "not sure", clear: "clear" };

export function verdictBadge(verdict) {
  return h("span", { class: `badge ${verdict}` }, VERDICTS[verdict]);
}

/** The foods of a check that are not clear, and that are on no ingredient line. */
export function doubtsElsewhere(check) {
  const placed = (list, place) => list.map((each) => ({ ...each, place: each.place || place }));
  const all = [...placed(check.in_steps, "in the steps"), ...placed(check.in_notes, "in the notes")];
  return all.filter((each) => each.verdict !== "clear");
}

export function doubt({ text, place, verdict, why }) {
  return h("p", { class: "doubt" }, verdictBadge(verdict), " ", h("strong", {}, text), place && ` (${place})`, `: ${sentence(why)}`);
}

/** The verdict in a sentence, with the doubts that no ingredient line shows. */
export function verdictSummary(check, reminder) {
  const elsewhere = doubtsElsewhere(check);
  const count = (level) => [...check.ingredients, ...elsewhere].filter((each) => each.verdict === level).length;
  const [conflicts, unknowns] = [count("conflict"), count("unknown")];
  const found = [conflicts && counted(conflicts, "conflict"), unknowns && `${counted(unknowns, "food")} to check`];
  const headline = check.verdict === "clear" ? "No conflicts" : found.filter(Boolean).join(" and ") || "Not sure";
  const caution = [...check.caveats, reminder].join(" ");
  return h(
    "div",
    { role: "status", tabindex: -1 },
    h("p", {}, h("strong", {}, `${headline}.`), " ", h("span", { class: "quiet" }, caution)),
    elsewhere.map(doubt),
  );
}

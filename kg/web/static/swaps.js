// Substitutes, and the cook's word on them.

import { recipeLinks } from "./address.js";
import { button, h, sentence } from "./dom.js";
import { attempt, write } from "./server.js";

const CONFIDENCE = { high: "good bet", medium: "worth a try", low: "long shot" };

/** One substitute with its amount, reasons and tip. `judge` gives its buttons, if the server takes feedback. */
export function suggestion(each, judge) {
  return [
    h(
      "p",
      { class: "swap-name" },
      h("strong", {}, each.name),
      each.check_label && !/label/i.test(each.tip) && h("span", { class: "badge unknown" }, "check the label"),
      h("span", { class: `badge ${each.confidence}` }, CONFIDENCE[each.confidence]),
    ),
    each.amount && h("p", { class: "amount" }, each.amount),
    each.tip && h("p", {}, each.tip),
    each.why.length && h("p", { class: "why" }, sentence(each.why.join("; "))),
    each.evidence.length && h("p", { class: "why evidence" }, "As in: ", recipeLinks(each.evidence), "."),
    judge?.(each.name),
  ];
}

/** Makes the buttons that accept or reject a swap for one ingredient. `then` hears what was saved. */
export function judging(source, replace, then) {
  return (name) => {
    const trouble = h("div");
    const judge = (accepted) =>
      attempt(trouble, async () => {
        await write("POST", "feedback", { ...source, replace, with: name, accepted });
        await then(`Saved: ${name} ${accepted ? "works" : "does not work"} here.`);
      });
    const choices = h(
      "p",
      { class: "row judge" },
      button("✓ Works", () => judge(true), { "aria-label": `Works: ${name}` }),
      button("✕ Not this", () => judge(false), { "aria-label": `Not this: ${name}` }),
    );
    return [choices, trouble];
  };
}

// Substitutes, and the cook's word on them.

import { button, fill, h, problem, sentence } from "./dom.js";
import { sendFeedback, token } from "./server.js";

const CONFIDENCE = { high: "good bet", medium: "worth a try", low: "long shot" };

/** One substitute with its amount, reasons and tip. `judge` gives its buttons, if the server takes feedback. */
export function suggestion(each, judge) {
  return [
    h(
      "p",
      { class: "swap-name" },
      h("strong", {}, each.name),
      h("span", { class: `badge ${each.confidence}` }, CONFIDENCE[each.confidence]),
    ),
    each.amount && h("p", { class: "amount" }, each.amount),
    each.tip && h("p", {}, each.tip),
    each.why.length && h("p", { class: "why" }, sentence(each.why.join("; "))),
    judge?.(each.name),
  ];
}

/** Makes the buttons that accept or reject a swap for one ingredient. `then` hears what was saved. */
export function judging(source, replace, then) {
  return (name) => {
    const trouble = h("div");

    async function judge(accepted) {
      try {
        await sendFeedback({ ...source, replace, with: name, accepted });
      } catch (error) {
        fill(trouble, error.status === 401 ? tokenForm(() => judge(accepted)) : problem(error));
        trouble.querySelector("input")?.focus();
        return;
      }
      await then(accepted ? `Saved: ${name} works here.` : `Saved: ${name} does not work here.`);
    }

    const choices = h(
      "p",
      { class: "row judge" },
      button("✓ Works", () => judge(true), { "aria-label": `Works: ${name}` }),
      button("✕ Not this", () => judge(false), { "aria-label": `Not this: ${name}` }),
    );
    return [choices, trouble];
  };
}

function tokenForm(retry) {
  const box = h("input", { type: "password", required: true, pattern: "[!-~]+", autocomplete: "off" });

  function keep(event) {
    event.preventDefault();
    token.set(box.value);
    retry();
  }

  const label = token.get() ? "That token is not this server's. Try another:" : "To save, give the server's token:";
  return h("form", { class: "row", onsubmit: keep }, h("label", {}, label, box), h("button", {}, "Save"));
}

export function notes(texts) {
  return texts.map((text) => h("p", { class: "quiet" }, text));
}

/** A line that says what was saved. It takes the focus, since the button that had it may be gone. */
export function saved(text) {
  return text && h("p", { class: "saved", role: "status", tabindex: -1 }, text);
}

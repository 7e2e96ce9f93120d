// What the cook has said of swaps, and taking it back.

import { recipeLink } from "./address.js";
import { button, h, load, saved } from "./dom.js";
import { attempt, get, post, write } from "./server.js";

/** A list of feedback. On a writable server each entry has an Undo, after which `then` hears what was undone. */
export function feedbackList(entries, { writable, then, withRecipe = false }) {
  function item(entry) {
    const trouble = h("div");
    const undo = () =>
      attempt(trouble, async () => {
        await write("DELETE", `feedback/${encodeURIComponent(entry.id)}`);
        await then(`Undone: ${entry.with}.`);
      });
    const recipe = entry.recipe ? recipeLink({ id: entry.recipe, title: entry.title }) : entry.title;
    return h(
      "li",
      {},
      h(
        "p",
        { class: "row judge" },
        h("span", { class: `badge ${entry.accepted ? "clear" : "low"}` }, entry.accepted ? "works" : "rejected"),
        h("span", { class: "grows" }, `${entry.with} for ${entry.replace}`, withRecipe && recipe && [" in ", recipe]),
        writable && button("Undo", undo, { "aria-label": `Undo: ${entry.with}` }),
      ),
      trouble,
    );
  }

  return entries.length && h("ul", { class: "feedback", "aria-label": "Your feedback" }, entries.map(item));
}

export async function feedbackView(signal) {
  const { writable } = await get("about", {}, signal);
  const list = h("div");

  async function show(message) {
    await load(list, async (signal) => {
      const { feedback } = await post("feedback/list", {}, signal);
      const section = (title, accepted) => {
        const entries = feedback.filter((each) => each.accepted === accepted);
        return entries.length && [h("h2", {}, title), feedbackList(entries, { writable, then: show, withRecipe: true })];
      };
      const none = h("p", {}, "None yet. Pick an ingredient of a recipe, and say whether a swap works.");
      return [saved(message), feedback.length ? [section("Rejected", false), section("Accepted", true)] : none];
    });
    list.querySelector(".saved")?.focus();
  }

  await show();
  return h(
    "div",
    { class: "narrow" },
    h("h1", { tabindex: -1 }, "Your feedback"),
    h("p", { class: "lead" }, "A rejected swap is not suggested there again, and an accepted one comes first."),
    list,
    !writable && h("p", { class: "quiet" }, "To give or undo feedback, start the server with --writable."),
  );
}

// Drafts of recipes and queries. Each is kept in the browser under a name of its own, until the user deletes it.
//
// A tab changes only the drafts that it made. Any other, and an example or a link, is copied at the first keystroke.

import { button, h, notes } from "./dom.js";
import { isUnsaved, keptInBrowser, keptInTab, keptNames } from "./storage.js";

const newId = () => Math.random().toString(36).slice(2, 10);
const thisTab = keptInTab("tab", "");
if (!thisTab.get()) thisTab.set(newId());

/** The drafts of one kind. */
export function shelfOf(kind) {
  const last = keptInTab(`last-${kind}`, "");

  function read(id) {
    const value = id?.split("-")[0] === kind ? keptInBrowser(id, null).get() : null;
    return typeof value === "string" ? { text: value } : value;
  }

  function all() {
    const drafts = keptNames().map((id) => ({ id, ...read(id) })).filter(({ text }) => text?.trim());
    return drafts.sort((one, other) => (other.time ?? 0) - (one.time ?? 0));
  }

  /** The draft with this id or, if there is none, one that starts as `text`. `moved` hears of each new id. */
  function open(id, text, moved) {
    const draft = { id: read(id) && id, value: read(id) ?? { text }, save, type };
    last.set(draft.id ?? (text ? last.get() : ""));

    function save(changes) {
      const isOurs = draft.value.tab === thisTab.get() && read(draft.id)?.time === draft.value.time;
      if (!isOurs) moveTo(`${kind}-${newId()}`);
      draft.value = { ...draft.value, ...changes, tab: thisTab.get(), time: Date.now() };
      keptInBrowser(draft.id).set(draft.value.text ? draft.value : null);
    }

    /** Take a new text. One that replaces the old leaves that, with its corrections, on the shelf. */
    function type(text) {
      if (!isRewritten(draft.value.text, text)) return save({ text });
      const same = all().find((each) => each.text === text);
      draft.value = read(same?.id) ?? { text };
      return same ? moveTo(same.id) : save({});
    }

    function moveTo(id) {
      last.set((draft.id = id));
      moved(id);
    }

    return draft;
  }

  return { all, open, lastId: last.get };
}

/** Whether a change does away with most of a text. It goes by pairs of words, since all recipes share single ones. */
function isRewritten(before, after) {
  const pairs = (text) => text.split(/\s+/).filter(Boolean).map((word, n, words) => `${word} ${words[n + 1]}`);
  const [old, kept] = [pairs(before), new Set(pairs(after))];
  return old.filter((pair) => !kept.has(pair)).length > Math.max(3, old.length / 2) || (!before && after.length > 1);
}

/** The drafts but for the current one, each with a link to `hrefOf(id)` and a way to delete it. */
export function draftList(heading, shelf, current, hrefOf) {
  function item({ id, text, time }) {
    const name = text.replace(/\s+/g, " ").trim().slice(0, 160);
    const kept = keptInBrowser(id, null);
    const value = kept.get();

    function toggle({ target }) {
      kept.set(kept.get() ? null : value);
      target.textContent = kept.get() ? "Delete" : "Undo";
      link.toggleAttribute("inert", !kept.get());
    }

    const link = h("a", { class: "grows", href: hrefOf(id) }, name);
    const when = time && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return h("li", { class: "row judge" }, link, h("span", { class: "quiet" }, when), button("Delete", toggle));
  }

  const others = shelf.all().filter(({ id }) => id !== current.id);
  return [
    notes([isUnsaved(current.id) && "This browser does not let the page keep your text. Copy it before you leave."], "warning"),
    others.length && [h("h2", {}, heading), h("ul", { class: "drafts", "aria-label": heading }, others.map(item))],
  ];
}

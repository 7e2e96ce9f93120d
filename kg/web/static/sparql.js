// Running SPARQL, from the library or written by hand.
//
// The address names a library query (`from`), or has a text (`query`) and the draft that it is kept as. `$food` and the
// like are the values of its parameters. A library query is only a text to start from: the first edit makes it a draft.

import { address, amend, href } from "./address.js";
import { button, fill, h, load, notes, problem, submitOnControlEnter } from "./dom.js";
import { draftList, shelfOf } from "./drafts.js";
import { queryEditor } from "./editor.js";
import { answer } from "./results.js";
import { get, post } from "./server.js";

const FIRST = "recipes-with";
const LONGEST_IN_ADDRESS = 8000;

const shelf = shelfOf("query");
/** The last answer with its question, so that it is still there after a look at one of its recipes. */
let last = {};

export async function sparqlView(signal) {
  const [server, { queries }, listing] = await Promise.all([
    get("about", {}, signal),
    get("queries", {}, signal),
    get("recipes", { limit: 1 }, signal),
  ]);
  const terms = get("terms").then((found) => found.terms, () => ({}));
  const editor = queryEditor({ prefixes: server.prefixes, terms, run, edited });
  const options = queries.map(({ name, summary }) => h("option", { value: name, title: summary }, name));
  const picker = h("select", { onchange: pick }, h("option", { value: "" }, "your own"), options);
  const boxes = h("div", { class: "row", oninput: valuesChanged });
  const [progress, others, results] = [h("div"), h("div"), h("div", { class: "results" })];
  let [draft, declaring, running] = [];

  /** Put in the editor what the address asks for. */
  function open() {
    const asked = address().parameters;
    const isOwn = asked.has("query") || asked.has("draft") || (!asked.has("from") && shelf.lastId());
    const named = isOwn ? null : (queries.find(({ name }) => name === asked.get("from")) ?? queries.find(({ name }) => name === FIRST));
    const id = named || (asked.has("query") && !asked.has("draft")) ? null : (asked.get("draft") ?? shelf.lastId());
    draft = shelf.open(id, named?.text ?? asked.get("query") ?? "", (id) => amend({ draft: id }));
    picker.value = named?.name ?? "";
    editor.set(draft.value.text);
    fill(boxes);
    return textChanged();
  }

  function pick() {
    const own = shelf.lastId() || shelf.all()[0]?.id || "new";
    const stale = Object.fromEntries([...address().parameters.keys()].map((name) => [name, ""]));
    amend({ ...stale, ...(picker.value ? { from: picker.value } : { draft: own }) }, { push: true });
    running?.abort();
    fill(results);
    open();
  }

  function edited() {
    const query = editor.text();
    draft.type(query);
    picker.value = "";
    const kept = Object.entries(values()).map(([name, value]) => [`$${name}`, value]);
    amend({ ...Object.fromEntries(kept), from: "", query: query.length <= LONGEST_IN_ADDRESS && query });
    results.classList.add("stale");
    textChanged();
  }

  function textChanged() {
    editor.showFault();
    fill(others, draftList("Your other queries", shelf, draft, (id) => href("/sparql", { draft: id })));
    // A run waits for this, and says if the server does not answer.
    return (declaring = showBoxes(editor.text()).catch(() => {}));
  }

  /** Give each parameter that the text declares a box. */
  async function showBoxes(query) {
    const declared = /#\s*\$/.test(query) ? (await post("query-parameters", { query }, signal)).parameters : [];
    if (query !== editor.text()) return;
    const [given, isLibrary] = [address().parameters, Boolean(picker.value)];
    fill(boxes, declared.map((each) => parameterBox(each, given.get(`$${each.name}`), isLibrary && listing.recipes[0])));
  }

  /** The values that differ from the query's own defaults. */
  function values() {
    const pairs = [...boxes.querySelectorAll("input")].map((box) => [box.name, box.value.trim(), box.dataset.default]);
    return Object.fromEntries(pairs.filter(([, value, preset]) => value && value !== preset));
  }

  function valuesChanged({ target }) {
    amend({ [`$${target.name}`]: target.value });
    results.classList.add("stale");
  }

  const question = () => ({ query: picker.value || editor.text(), parameters: values() });

  async function run(event) {
    event?.preventDefault();
    running?.abort();
    const current = (running = new AbortController());
    await declaring;
    const [text, asked] = [editor.text(), question()];
    if (!text.trim() || current.signal.aborted) return;
    results.classList.remove("stale");
    fill(results);
    const status = h("p", { class: "row", "aria-busy": "true" }, "Running…", button("Stop", () => current.abort("stopped")));
    fill(progress, status);
    const [shown, rows] = await outcome(text, asked, current.signal);
    status.remove();
    if (current.signal.aborted && current.signal.reason !== "stopped") return;
    const advice = h("div");
    last = { key: JSON.stringify(asked), shown: [advice, shown] };
    fill(results, last.shown);
    const hints = () => post("query-hints", { ...asked, rows }).catch(() => ({ hints: [] }));
    if (rows !== null) load(advice, async () => notes((await hints()).hints, "warning"));
  }

  /** What to show, and the rows to ask for hints with. A query that did not end may have a cause that they name. */
  async function outcome(text, asked, signal) {
    let sparql = text;
    try {
      if (boxes.firstChild) ({ sparql } = await post("queries", asked, signal));
      return await answer(sparql, server, signal);
    } catch (error) {
      if (signal.aborted) return [h("p", { role: "status" }, "Stopped."), 1];
      const line = /line (\d+)/.exec(error.message)?.[1] - 1;
      if (editor.text().split("\n")[line] === sparql.split("\n")[line]) editor.showFault(error.message);
      return [problem(error), [504, 507].includes(error.status) ? 1 : null];
    }
  }

  signal.addEventListener("abort", () => running?.abort());
  await open();
  if (last.key === JSON.stringify(question())) fill(results, last.shown);
  return h(
    "div",
    { class: "narrow" },
    h("h1", { tabindex: -1 }, "Ask in SPARQL"),
    h(
      "form",
      { onsubmit: run, onkeydown: submitOnControlEnter },
      h("div", { class: "row fields" }, h("label", {}, "Start from", picker), boxes),
      editor.element,
      h(
        "p",
        { class: "row" },
        h("button", { class: "primary" }, "Run"),
        h("span", { class: "quiet" }, "Ctrl+Enter runs it, and Ctrl+Space completes a term. cookgraph's prefixes are known."),
      ),
    ),
    progress,
    results,
    others,
  );
}

/** A library query's default for a recipe may name none that is stored, so the box opens with one that is. */
function parameterBox({ name, kind, description, default: preset }, given, someRecipe) {
  const value = given ?? (kind === "recipe" && someRecipe && preset !== "all" ? someRecipe.id : preset);
  return h("label", {}, `${name}: ${description}`, h("input", { type: "text", name, value, "data-default": preset }));
}

// Running SPARQL, from the library or written by hand.
//
// The address holds either a library query (`from`, and `$food` for its parameters) or the user's own text (`query`).
// Their own text is also kept in the browser, and only they replace it.

import { address, amend, href } from "./address.js";
import { button, fill, h, load, submitOnControlEnter } from "./dom.js";
import { queryEditor } from "./editor.js";
import { answer, prefixed } from "./results.js";
import { get, post } from "./server.js";
import { keptInBrowser } from "./storage.js";

const FIRST = "recipes-with";
const LONGEST_IN_ADDRESS = 8000;

const ownQuery = keptInBrowser("query", "");
/** The last answer with its query, so that it is still there after a look at one of its recipes. */
let last = { sparql: null };

export async function sparqlView(signal) {
  const [server, { queries }, listing] = await Promise.all([
    get("about", {}, signal),
    get("queries", {}, signal),
    get("recipes", { limit: 1 }, signal),
  ]);
  const asked = address().parameters;
  const terms = get("terms").then((found) => found.terms, () => ({}));
  const editor = queryEditor({ text: "", prefixes: server.prefixes, terms, run, edited });
  const options = queries.map(({ name, summary }) => h("option", { value: name, title: summary }, name));
  const picker = h("select", { onchange: () => pick() }, h("option", { value: "" }, "your own"), options);
  const parameters = h("div", { class: "row", onchange: () => prepare() });
  const trouble = h("div");
  const results = h("div", { class: "results" });
  /** The library query that the editor holds unchanged, as `{query, parameters}`; or null. */
  let fromLibrary = null;
  let preparing = { key: null };

  function changedParameters() {
    const boxes = [...parameters.querySelectorAll("input")].filter((box) => box.value !== box.dataset.default);
    return Object.fromEntries(boxes.map((box) => [box.name, box.value]));
  }

  function show(state, options) {
    if (signal.aborted) return;
    const stale = Object.fromEntries([...address().parameters.keys()].map((name) => [name, ""]));
    amend({ ...stale, ...state }, options);
  }

  /** Take away an answer, or a request under way, that is not for the text in the editor. */
  function clearResults() {
    last = { sparql: null };
    editor.showFault();
    return load(results, async () => null);
  }

  function edited() {
    const query = editor.text();
    // The first change to a library query, or to one from a link, would overwrite the user's own earlier one.
    const replaced = ownQuery.get();
    if (replaced.trim() && replaced !== shownOwn) offerBack(replaced);
    ownQuery.set((shownOwn = query));
    becomeOwn();
    results.classList.add("stale");
  }

  let shownOwn = null;

  function offerBack(query) {
    fill(trouble, h("p", { class: "quiet" }, h("a", { href: href("/sparql", { query }) }, "Back to your earlier query")));
  }

  function becomeOwn() {
    const query = editor.text();
    fromLibrary = null;
    preparing = { key: null };
    picker.value = "";
    fill(parameters);
    show({ query: query.length <= LONGEST_IN_ADDRESS && query });
  }

  function pick(given = new URLSearchParams()) {
    const query = queries.find((each) => each.name === picker.value);
    if (query) {
      fill(parameters, query.parameters.map((each) => parameterBox(each, given.get(`$${each.name}`), listing.recipes[0])));
      return prepare();
    }
    load(trouble, async () => null);
    editor.set(given.get("query") ?? ownQuery.get());
    shownOwn = editor.text();
    becomeOwn();
    return clearResults();
  }

  /** Put the library query in the editor, with the values that are in the boxes now. */
  function prepare() {
    const wanted = { query: picker.value, parameters: changedParameters() };
    const key = JSON.stringify(wanted);
    if (!wanted.query || key === preparing.key) return preparing.done;
    const named = Object.entries(wanted.parameters).map(([name, value]) => [`$${name}`, value]);
    show({ from: wanted.query, ...Object.fromEntries(named) }, { push: picker.isConnected && !fromLibrary });
    fromLibrary = shownOwn = null;
    clearResults();
    const done = load(trouble, async (signal) => {
      const { sparql } = await get(`queries/${wanted.query}`, wanted.parameters, signal);
      if (preparing.key !== key) return null;
      editor.set(tidied(sparql, server.prefixes));
      fromLibrary = wanted;
      return ownQuery.get().trim() && h("p", { class: "quiet" }, "Your own query is kept, at the top of “Start from”.");
    });
    preparing = { key, done };
    return done;
  }

  async function run(event) {
    event?.preventDefault();
    await prepare();
    const sparql = editor.text();
    if (!sparql.trim() || (picker.value && !fromLibrary)) return;
    const hints = async (rows) => (await post("query-hints", { query: sparql, ...fromLibrary, rows })).hints;
    const stop = () => load(results, async () => h("p", { role: "status" }, "Stopped."));
    clearResults();
    results.classList.remove("stale");
    fill(results, h("p", { class: "row" }, "Running…", button("Stop", stop)));
    load(results, async (signal) => {
      try {
        const shown = await answer(sparql, server, hints, signal);
        last = { sparql, shown };
        return shown;
      } catch (error) {
        if (!signal.aborted && editor.text() === sparql) editor.showFault(error.message);
        throw error;
      }
    });
  }

  const before = last;
  const isOwn = asked.has("query") || (!asked.has("from") && ownQuery.get().trim());
  picker.value = isOwn ? "" : (queries.find((each) => each.name === asked.get("from"))?.name ?? FIRST);
  await pick(asked);
  if (before.sparql === editor.text()) fill(results, (last = before).shown);
  return h(
    "div",
    { class: "narrow" },
    h("h1", { tabindex: -1 }, "Ask in SPARQL"),
    h(
      "form",
      { onsubmit: run, onkeydown: submitOnControlEnter },
      h("div", { class: "row fields" }, h("label", {}, "Start from", picker), parameters),
      editor.element,
      h(
        "p",
        { class: "row" },
        h("button", { class: "primary" }, "Run"),
        h("span", { class: "quiet" }, "Ctrl+Enter runs it, and Ctrl+Space completes a term. cookgraph's prefixes are known."),
      ),
    ),
    trouble,
    results,
  );
}

function parameterBox({ name, kind, description, default: preset }, given, someRecipe) {
  const value = given ?? preset ?? (kind === "recipe" ? someRecipe?.id : "");
  return h("label", {}, `${name}: ${description}`, h("input", { type: "text", name, value, "data-default": preset }));
}

/** The endpoint knows our prefixes, and the comments that declared the parameters are blank by now. */
function tidied(sparql, prefixes) {
  return sparql
    .replace(/^(PREFIX \w+: <[^>]*> )*/, "")
    .replace(/^#\n/gm, "")
    .replace(/"(?:[^"\\\n]|\\.)*"|<(\S+?)>/g, (whole, iri = "") => /^\w+:\w+$/.exec(prefixed(iri, prefixes))?.[0] ?? whole);
}

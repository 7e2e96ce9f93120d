// Running SPARQL, starting from the library.

import { button, counted, fill, h, load } from "./dom.js";
import { submitOnControlEnter } from "./paste.js";
import { about, get, request } from "./server.js";

const FIRST = "recipes-with";
const MOST_ROWS = 500;
const MOST_CHARACTERS = 200_000;
const ACCEPT = "application/sparql-results+json, text/turtle";

let kept;

/** Made once, so that a query and its rows are still there after a look at one of the recipes. */
export async function sparqlView() {
  return (kept ??= await newView());
}

async function newView() {
  const [server, { queries }, listing] = await Promise.all([about(), get("queries"), get("recipes", { limit: 1 })]);
  const options = queries.map((each) => h("option", { value: each.name, selected: each.name === FIRST }, each.name));
  const picker = h("select", { onchange: pick }, options);
  const summary = h("p", { class: "quiet" });
  const parameters = h("div", { class: "row", onchange: () => (preparing = prepare()) });
  const editor = h("textarea", { class: "code", rows: 15, spellcheck: "false", wrap: "off", "aria-label": "Query" });
  const trouble = h("div");
  const results = h("div", { class: "results" });
  const stop = () => load(results, async () => h("p", { role: "status" }, "Stopped."));
  let preparing;

  function pick() {
    const query = queries.find((each) => each.name === picker.value);
    summary.textContent = query.summary;
    fill(parameters, query.parameters.map((each) => parameterBox(each, listing.recipes[0])));
    preparing = prepare();
  }

  function prepare() {
    const given = [...parameters.querySelectorAll("input")].map((box) => [box.name, box.value]);
    editor.value = "";
    return load(trouble, async (signal) => {
      const { sparql } = await get(`queries/${picker.value}`, given, signal);
      // The endpoint knows our prefixes, and the comments that declared the parameters are blank by now.
      editor.value = sparql.replace(/^(PREFIX \w+: <[^>]*> )*/, "").replace(/^#\n/gm, "");
    });
  }

  async function run(event) {
    event.preventDefault();
    await preparing;
    if (!editor.value.trim()) return;
    fill(trouble);
    fill(results, h("p", { class: "row" }, "Running…", button("Stop", stop)));
    load(results, (signal) => answer(editor.value, server, signal));
  }

  pick();
  await preparing;
  return h(
    "div",
    { class: "narrow" },
    h("h1", { tabindex: -1 }, "Ask in SPARQL"),
    h(
      "form",
      { onsubmit: run, onkeydown: submitOnControlEnter },
      h("div", { class: "row fields" }, h("label", {}, "Start from", picker), parameters),
      summary,
      editor,
      h("p", { class: "row" }, h("button", { class: "primary" }, "Run"), h("span", { class: "quiet" }, "or Ctrl+Enter")),
    ),
    trouble,
    results,
  );
}

function parameterBox({ name, kind, description, default: given }, someRecipe) {
  const value = given ?? (kind === "recipe" ? someRecipe?.id : "");
  return h("label", {}, `${name}: ${description}`, h("input", { type: "text", name, value }));
}

function send(sparql, accept, signal) {
  const headers = { "Content-Type": "application/sparql-query", Accept: accept };
  return request("sparql", { method: "POST", headers, body: sparql, signal });
}

async function answer(sparql, server, signal) {
  const response = await send(sparql, ACCEPT, signal);
  if (!response.headers.get("Content-Type").includes("json")) {
    const turtle = await response.text();
    const cut = turtle.length > MOST_CHARACTERS;
    return [
      summaryRow(cut ? "RDF; the start is shown" : "RDF", sparql, "text/turtle", "ttl"),
      h("pre", { class: "scrolls", tabindex: 0 }, turtle.slice(0, MOST_CHARACTERS)),
    ];
  }
  const { head, results, boolean } = await response.json();
  if (!results) return h("p", { role: "status" }, h("strong", {}, boolean ? "Yes." : "No."));
  const rows = results.bindings;
  const shown = rows.slice(0, MOST_ROWS);
  const table = h(
    "table",
    {},
    h("thead", {}, h("tr", {}, head.vars.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, shown.map((row) => h("tr", {}, head.vars.map((name) => h("td", {}, cell(row[name], server)))))),
  );
  const count = counted(rows.length, "row") + (rows.length > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : "");
  return [summaryRow(count, sparql, "text/csv", "csv"), h("div", { class: "scrolls", tabindex: 0 }, table)];
}

function summaryRow(text, sparql, mediaType, suffix) {
  const trouble = h("div");

  async function download() {
    const href = URL.createObjectURL(await (await send(sparql, mediaType)).blob());
    h("a", { href, download: `answer.${suffix}` }).click();
    URL.revokeObjectURL(href);
  }

  const save = button(`Download .${suffix}`, () => load(trouble, download));
  return [h("p", { class: "row" }, h("strong", { role: "status" }, text), save), trouble];
}

/** An IRI is a link only to a page of this server, never to wherever the data points. */
function cell(term, { base, prefixes }) {
  if (term?.type !== "uri") return typeof term?.value === "object" ? JSON.stringify(term.value) : term?.value;
  const iri = term.value;
  const own = iri.startsWith(base) && iri.slice(base.length);
  const recipe = own && /^recipe\/([\w-]+)$/.exec(own)?.[1];
  if (recipe) return h("a", { href: `#/recipe/${recipe}` }, recipe);
  const [prefix, start] = Object.entries(prefixes).find(([, each]) => iri.startsWith(each)) ?? [];
  const name = own || (prefix && `${prefix}:${iri.slice(start.length)}`);
  return name ? h("a", { href: `/resource?${new URLSearchParams({ iri })}` }, name) : iri;
}

// The answer to a SPARQL query.

import { button, counted, h } from "./dom.js";
import { request } from "./server.js";

const MOST_ROWS = 500;
const MOST_CHARACTERS = 200_000;
const HEADERS = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };

export async function answer(sparql, server, signal) {
  const response = await request("sparql", { method: "POST", headers: HEADERS, body: sparql, signal });
  if (!response.headers.get("Content-Type").includes("json")) return rdf(await response.text());
  const { head, results, boolean } = await response.json();
  return results ? table(head.vars, results.bindings, server) : h("p", { role: "status" }, boolean ? "Yes." : "No.");
}

function rdf(turtle) {
  return [
    summary(turtle.length > MOST_CHARACTERS ? "RDF; the start is shown" : "RDF", "ttl", () => turtle),
    h("pre", { class: "scrolls", tabindex: 0 }, turtle.slice(0, MOST_CHARACTERS)),
  ];
}

function table(names, rows, server) {
  const head = h("tr", {}, names.map((name) => h("th", { scope: "col" }, name)));
  const line = (row) => h("tr", {}, names.map((name) => h("td", {}, cell(row[name], server))));
  const body = rows.slice(0, MOST_ROWS).map(line);
  const count = counted(rows.length, "row") + (rows.length > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : "");
  return [
    summary(count, "csv", () => csv([names, ...rows.map((row) => names.map((name) => plain(row[name])))])),
    h("div", { class: "scrolls", tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, body))),
  ];
}

function summary(text, suffix, content) {
  function download() {
    const href = URL.createObjectURL(new Blob([content()]));
    h("a", { href, download: `answer.${suffix}` }).click();
    URL.revokeObjectURL(href);
  }

  return h("p", { class: "row" }, h("strong", { role: "status" }, text), button(`Download .${suffix}`, download));
}

/** A spreadsheet would run a text that starts like a formula; an apostrophe keeps it text. */
function csv(rows) {
  const inert = (text) => (/^[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text);
  return rows.map((row) => `${row.map((text) => `"${inert(text).replaceAll('"', '""')}"`).join(",")}\r\n`).join("");
}

function plain(term) {
  return typeof term?.value === "object" ? JSON.stringify(term.value) : (term?.value ?? "");
}

/** Links lead to this server or to FoodOn's own pages, never to just any IRI in the data. */
function cell(term, { base, prefixes }) {
  if (term?.type !== "uri") return plain(term);
  const iri = term.value;
  const own = iri.startsWith(base) ? iri.slice(base.length) : "";
  const recipe = /^recipe\/([\w-]+)$/.exec(own)?.[1];
  if (recipe) return h("a", { href: `#/recipe/${recipe}` }, recipe);
  const name = own || prefixed(iri, prefixes);
  if (iri.startsWith(prefixes.obo)) return h("a", { href: iri }, name);
  const isDescribed = own || iri.startsWith(new URL(".", prefixes.cg).href);
  return isDescribed ? h("a", { href: `/resource?${new URLSearchParams({ iri })}` }, name) : name;
}

export function prefixed(iri, prefixes) {
  const [prefix, start] = Object.entries(prefixes).find(([, each]) => iri.startsWith(each)) ?? [];
  return prefix ? `${prefix}:${iri.slice(start.length)}` : iri;
}

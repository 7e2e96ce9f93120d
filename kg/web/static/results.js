// The answer to a SPARQL query.

import { button, counted, download, h } from "./dom.js";
import { request } from "./server.js";

const MOST_ROWS = 500;
const MOST_CHARACTERS = 200_000;
const HEADERS = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };

/** Run a query, and show what it gives. `hints(rows)` says why there are none, or not all. */
export async function answer(sparql, server, hints, signal) {
  const response = await request("sparql", { method: "POST", headers: HEADERS, body: sparql, signal });
  const advice = async (rows) => (await hints(rows).catch(() => [])).map((text) => h("p", { class: "warning" }, text));
  if (!response.headers.get("Content-Type").includes("json")) {
    const turtle = await response.text();
    return turtle.replace(/^@prefix .*/gm, "").trim() ? rdf(turtle) : [h("p", { role: "status" }, "No statements."), await advice(0)];
  }
  const { head, results, boolean } = await response.json();
  if (!results) return [h("p", { role: "status" }, boolean ? "Yes." : "No."), !boolean && (await advice(0))];
  return [await advice(results.bindings.length), table(head.vars, results.bindings, server)];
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
  const save = () => download(`answer.${suffix}`, content(), suffix === "csv" ? "text/csv" : "text/turtle");
  return h("p", { class: "row" }, h("strong", { role: "status" }, text), button(`Download .${suffix}`, save));
}

/**
 * CSV for a spreadsheet. Excel reads UTF-8 only after a byte order mark. It would run a text that starts like a
 * formula, and an apostrophe keeps that text.
 */
function csv(rows) {
  const inert = (text) => (/^[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text);
  const line = (row) => `${row.map((text) => `"${inert(text).replaceAll('"', '""')}"`).join(",")}\r\n`;
  return `\ufeff${rows.map(line).join("")}`;
}

function plain(term) {
  return typeof term?.value === "object" ? JSON.stringify(term.value) : (term?.value ?? "");
}

/** Links lead to this server's pages, never to just any IRI in the data. */
function cell(term, { base, prefixes }) {
  if (term?.type !== "uri") return plain(term);
  const iri = term.value;
  const own = iri.startsWith(base) ? iri.slice(base.length) : "";
  const recipe = /^recipe\/([\w-]+)$/.exec(own)?.[1];
  if (recipe) return h("a", { href: `#/recipe/${recipe}` }, recipe);
  const name = own || prefixed(iri, prefixes);
  const isDescribed = own || [new URL(".", prefixes.cg).href, prefixes.obo].some((start) => iri.startsWith(start));
  return isDescribed ? h("a", { href: `/resource?${new URLSearchParams({ iri })}` }, name) : name;
}

export function prefixed(iri, prefixes) {
  const [prefix, start] = Object.entries(prefixes).find(([, each]) => iri.startsWith(each)) ?? [];
  return prefix ? `${prefix}:${iri.slice(start.length)}` : iri;
}

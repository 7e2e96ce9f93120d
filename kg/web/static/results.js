// The answer to a SPARQL query.

import { button, counted, download, h } from "./dom.js";
import { post, request } from "./server.js";

const MOST_ROWS = 500;
const MOST_LABELS = 2000;
const MOST_CHARACTERS = 200_000;
const HEADERS = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };

/** Run a query. Gives what to show, and how many rows that counts as. */
export async function answer(sparql, server, signal) {
  const response = await request("sparql", { method: "POST", headers: HEADERS, body: sparql, signal });
  const status = (text) => h("p", { role: "status" }, text);
  if (!response.headers.get("Content-Type").includes("json")) {
    const turtle = await response.text();
    return turtle.replace(/^@prefix .*/gm, "").trim() ? [rdf(turtle), 1] : [status("No statements."), 0];
  }
  const { head, results, boolean } = await response.json();
  if (!results) return [status(boolean ? "Yes." : "No."), Number(boolean)];
  const labels = await labelsIn(results.bindings.slice(0, MOST_ROWS), server, signal);
  return [table(head.vars, results.bindings, { ...server, labels }), results.bindings.length];
}

/** The names of the IRIs that are only numbers: FoodOn's classes, USDA's records and a recipe's nodes. */
async function labelsIn(rows, { base, prefixes }, signal) {
  const isOpaque = ({ type, value }) => type === "uri" && [prefixes.obo, prefixes.usda, `${base}recipe/`].some((start) => value.startsWith(start));
  const iris = [...new Set(rows.flatMap(Object.values).filter(isOpaque).map(({ value }) => value))].slice(0, MOST_LABELS);
  return iris.length ? (await post("labels", { iris }, signal).catch(() => ({ labels: {} }))).labels : {};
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
  const save = () => download("answer", suffix, content(), suffix === "csv" ? "text/csv" : "text/turtle");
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
function cell(term, { base, prefixes, labels }) {
  if (term?.type !== "uri") return plain(term);
  const iri = term.value;
  const own = iri.startsWith(base) ? iri.slice(base.length) : "";
  const name = own || prefixed(iri, prefixes);
  if (!own && ![new URL(".", prefixes.cg).href, prefixes.obo].some((start) => iri.startsWith(start))) return name;
  if (/^recipe\/[\w-]+$/.test(own)) return h("a", { href: `#/${own}`, title: name }, labels[iri] || name);
  const href = `/resource?${new URLSearchParams({ iri })}`;
  return [h("a", { href }, labels[iri] ?? name), labels[iri] && [" ", h("span", { class: "quiet" }, name)]];
}

function prefixed(iri, prefixes) {
  const [prefix, start] = Object.entries(prefixes).find(([, each]) => iri.startsWith(each)) ?? [];
  return prefix ? `${prefix}:${iri.slice(start.length)}` : iri;
}

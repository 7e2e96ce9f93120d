// Running SPARQL, starting from the library.

import { button, fill, h, load } from "./dom.js";
import { submitOnControlEnter } from "./paste.js";
import { answer, prefixed } from "./results.js";
import { about, get } from "./server.js";

const FIRST = "recipes-with";

let kept;

/** Made once, so that a query and its rows are still there after a look at one of the recipes. */
export async function sparqlView() {
  return (kept ??= await newView());
}

async function newView() {
  const [server, { queries }, listing] = await Promise.all([about(), get("queries"), get("recipes", { limit: 1 })]);
  const options = queries.map((each) => h("option", { value: each.name, selected: each.name === FIRST }, each.name));
  const picker = h("select", { onchange: pick }, options);
  const parameters = h("div", { class: "row", onchange: () => (preparing = prepare()) });
  const editor = h("textarea", { class: "code", rows: 13, spellcheck: "false", wrap: "off", "aria-label": "Query" });
  const trouble = h("div");
  const results = h("div", { class: "results" });
  const stop = () => load(results, async () => h("p", { role: "status" }, "Stopped."));
  let preparing;

  function pick() {
    const query = queries.find((each) => each.name === picker.value);
    fill(parameters, query.parameters.map((each) => parameterBox(each, listing.recipes[0])));
    preparing = prepare();
  }

  function prepare() {
    const given = [...parameters.querySelectorAll("input")].map((box) => [box.name, box.value]);
    editor.value = "";
    return load(trouble, async (signal) => {
      const { sparql } = await get(`queries/${picker.value}`, given, signal);
      editor.value = tidied(sparql, server.prefixes);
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
      editor,
      h("p", { class: "row" }, h("button", { class: "primary" }, "Run"), h("span", { class: "quiet" }, "Ctrl+Enter")),
    ),
    trouble,
    results,
  );
}

function parameterBox({ name, kind, description, default: given }, someRecipe) {
  const value = given ?? (kind === "recipe" ? someRecipe?.id : "");
  return h("label", {}, `${name}: ${description}`, h("input", { type: "text", name, value }));
}

/** The endpoint knows our prefixes, and the comments that declared the parameters are blank by now. */
function tidied(sparql, prefixes) {
  return sparql
    .replace(/^(PREFIX \w+: <[^>]*> )*/, "")
    .replace(/^#\n/gm, "")
    .replace(/<(\S+?)>/g, (whole, iri) => /^\w+:\w+$/.exec(prefixed(iri, prefixes))?.[0] ?? whole);
}

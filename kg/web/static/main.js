// Shows the view that the address names.

import { h, load } from "./dom.js";
import { pasted, pasteView } from "./paste.js";
import { recipeView } from "./recipe.js";
import { searchView } from "./search.js";
import { token } from "./server.js";
import { sparqlView } from "./sparql.js";

const main = document.querySelector("main");

async function view(page, name, signal) {
  if (page === "recipe" && name) return recipeView({ recipe: decodeURIComponent(name) }, signal);
  if (page === "paste") return name && pasted() ? recipeView({ text: pasted() }, signal) : pasteView();
  return page === "sparql" ? sparqlView() : searchView();
}

async function route() {
  // `serve --writable` prints the token in the fragment, which no server or log sees. It leaves the address at once.
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    token.set(given);
    history.replaceState(null, "", "#/");
  }
  const [, page, name] = location.hash.split("/");
  for (const link of document.querySelectorAll("nav a")) {
    const here = link.dataset.page === (["paste", "sparql"].includes(page) ? page : "search");
    link.setAttribute("aria-current", here ? "page" : "false");
  }
  await load(main, (signal) => view(page, name, signal));
  const heading = main.querySelector("h1");
  if (!heading) main.append(h("p", {}, h("a", { href: "#/" }, "Back to the recipes")));
  document.title = heading ? `${heading.textContent} · cookgraph` : "cookgraph";
  scrollTo(0, 0);
  (main.querySelector("[data-first]") ?? heading)?.focus({ preventScroll: true });
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  const box = document.querySelector("input[type=search]");
  if (box) box.focus();
  else location.hash = "#/";
});
route();

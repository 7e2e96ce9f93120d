// Shows the view that the address names.

import { address, amend, rememberPlace } from "./address.js";
import { h, load } from "./dom.js";
import { feedbackView } from "./feedback.js";
import { menuView } from "./menu.js";
import { pasteView } from "./paste.js";
import { recipeView, storedRecipe } from "./recipe.js";
import { searchView } from "./search.js";
import { token } from "./server.js";
import { SIZE } from "./size.js";

const main = document.querySelector("main");

/** Each view gets a signal that is aborted when the next one starts. */
async function view({ page, name }, signal) {
  if (page === "recipe" && name) return recipeView(storedRecipe(name), signal);
  if (page === "menu") return menuView(signal);
  if (page === "paste") return pasteView(name, signal);
  if (page === "feedback") return feedbackView(signal);
  // The editor is the largest script by far, and cooks do not need it.
  if (page === "sparql") return (await import("./sparql.js")).sparqlView(signal);
  return searchView(signal);
}

async function route(event) {
  // `serve --writable` prints the token in the fragment, which no server or log sees. It leaves the address at once.
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    token.set(given);
    history.replaceState(null, "", "#/");
  }
  const now = address();
  // Back and Forward within a recipe close and open its parts, and leave its size as it is. A new entry has no state.
  const before = event && history.state && address(new URL(event.oldURL).hash);
  if (before?.path === now.path) amend(Object.fromEntries(SIZE.map((name) => [name, before.parameters.get(name)])));
  const top = history.state?.top ?? 0;
  for (const link of document.querySelectorAll("nav a[data-page]")) {
    const here = link.dataset.page === (["", "recipe"].includes(now.page) ? "search" : now.page);
    link.setAttribute("aria-current", here ? "page" : "false");
  }
  if (!(await load(main, (signal) => view(now, signal)))) return;
  const heading = main.querySelector("h1");
  if (!heading) main.append(h("p", {}, h("a", { href: "#/" }, "Back to the recipes")));
  document.title = heading ? `${heading.textContent} · cookgraph` : "cookgraph";
  scrollTo(0, top);
  (main.querySelector("[data-first]") ?? heading)?.focus({ preventScroll: true });
}

function rememberUnlessLoading() {
  if (!main.hasAttribute("aria-busy")) rememberPlace();
}

let scrolling;
history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(rememberUnlessLoading, 100);
});
// After Back, a late timer would note the last view's place as this one's.
addEventListener("popstate", () => clearTimeout(scrolling));
addEventListener("click", rememberUnlessLoading, true);
addEventListener("beforeunload", rememberUnlessLoading);
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const [target] = event.composedPath();
  const isTyping = target.isContentEditable || target.matches?.("input, textarea, select");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping) return;
  event.preventDefault();
  const box = document.querySelector("input[type=search]");
  if (box) box.focus();
  else location.hash = "#/";
});
route();

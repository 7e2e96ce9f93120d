// The state of a view lives in the address, as in `#/recipe/ID?avoid=egg&adapted=1`, so reload, Back and links work.

import { h } from "./dom.js";

/** The page, the name within it, and the parameters of an address: by default, the one that is shown. */
export function address(hash = location.hash) {
  const [, path, query] = /^#?([^?]*)\??(.*)$/s.exec(hash);
  const [, page = "", ...rest] = path.split("/");
  return { path: path || "/", page, name: decoded(rest.join("/")), parameters: new URLSearchParams(query) };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** An address within the page. A list gives a parameter several times, and an empty value leaves it out. */
export function href(path, changes = {}, parameters = new URLSearchParams()) {
  for (const [name, value] of Object.entries(changes)) {
    parameters.delete(name);
    for (const each of [value].flat()) if (each) parameters.append(name, each);
  }
  return `#${path}${String(parameters) && "?"}${parameters}`;
}

export function recipeLink({ id, title }, changes = {}) {
  return h("a", { href: href(`/recipe/${encodeURIComponent(id)}`, changes) }, title || id);
}

/** Links to some recipes, as part of a sentence. */
export function recipeLinks(recipes) {
  return recipes.map((each, n) => [n > 0 && ", ", recipeLink(each)]);
}

/** Change parameters of the address without showing the view anew. With `push`, Back undoes the change. */
export function amend(changes, { push = false } = {}) {
  const { path, parameters } = address();
  const next = href(path, changes, parameters);
  if (next === location.hash) return;
  if (push) rememberPlace();
  history[push ? "pushState" : "replaceState"](history.state, "", next);
}

/** Note in the history how far the page is scrolled, for Back and reload to return there. */
export function rememberPlace() {
  if (history.state?.top !== scrollY) history.replaceState({ top: scrollY }, "");
}

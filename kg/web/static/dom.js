// Building elements. Text only ever becomes text nodes, so nothing in a recipe can turn into markup.

/** An element. An attribute named `onclick` and the like is a listener; false and null leave one out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's children. Lists are flattened, and what is empty or false is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function problem(error) {
  return h("p", { class: "problem", role: "alert" }, error.message);
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}

const loads = new WeakMap();

/** Fill a place with what `work` gives, or with its error. A newer load of the same place cancels this one. */
export async function load(place, work) {
  loads.get(place)?.abort();
  const current = new AbortController();
  loads.set(place, current);
  place.setAttribute("aria-busy", "true");
  const content = await work(current.signal).catch(problem);
  if (current.signal.aborted) return;
  fill(place, content);
  place.removeAttribute("aria-busy");
}

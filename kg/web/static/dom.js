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

/** A paragraph for each text that is not empty. */
export function notes(texts, style = "quiet") {
  return texts.filter(Boolean).map((text) => h("p", { class: style }, text));
}

/** A line that says what was saved. It takes the focus, since the button that had it may be gone. */
export function saved(...content) {
  return content[0] && h("p", { class: "saved", role: "status", tabindex: -1 }, content);
}

export function checkbox(label, checked, onchange) {
  return h("label", { class: "tick" }, h("input", { type: "checkbox", checked, onchange }), h("span", {}, label));
}

export function problem(error) {
  return h("p", { class: "problem", role: "alert" }, error.message);
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]["”]?$/.test(text) ? "" : ".");
}

const loads = new WeakMap();

/**
 * Fill a place with what `work` gives, or with its error. A newer load of the same place cancels this one.
 * The result tells whether this load got to fill the place.
 */
export async function load(place, work) {
  loads.get(place)?.abort();
  const current = new AbortController();
  loads.set(place, current);
  place.setAttribute("aria-busy", "true");
  const content = await work(current.signal).catch(problem);
  if (current.signal.aborted) return false;
  fill(place, content);
  place.removeAttribute("aria-busy");
  return true;
}

/** Hand the user a file. */
export function download(title, suffix, content, type = "text/plain") {
  const name = `${title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80) || "recipe"}.${suffix}`;
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A labelled drop-down list. `choices` are pairs of a value and its text. */
export function select(label, choices, value, changed) {
  const options = choices.map(([each, text]) => h("option", { value: each, selected: each === value }, text));
  return h("label", {}, h("span", {}, label), h("select", { onchange: (event) => changed(event.target.value) }, options));
}

/** A labelled box for a number up to `most`, as people type one: " 4 ", "1,5", "1 1/2". An empty one gives null. */
export function numberBox(label, value, most, changed) {
  const box = h("input", { type: "text", inputmode: "decimal", class: "number", value, onchange: read });

  function read() {
    const text = box.value.trim();
    const [, whole = 0, over, under] = /^(?:(\d+)\s+)?(\d+)\s*\/\s*(\d+)$/.exec(text) ?? [];
    const number = over ? Number(whole) + over / under : Number(text.replace(/,(?=\d\d?$)/, "."));
    box.setCustomValidity(!text || (number > 0 && number <= most) ? "" : `Give a number above 0, up to ${most}.`);
    if (box.reportValidity()) changed(text ? number : null);
  }

  return h("label", {}, h("span", {}, label), box);
}

/** "1 h 20 min". */
export function duration(minutes) {
  if (minutes < 1) return `${Math.round(minutes * 60)}\u00a0s`;
  const whole = Math.round(minutes);
  const parts = [[Math.floor(whole / 1440), "d"], [Math.floor(whole / 60) % 24, "h"], [whole % 60, "min"]];
  return parts.filter(([number]) => number).map((part) => part.join("\u00a0")).join(" ");
}

export function submitOnControlEnter(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

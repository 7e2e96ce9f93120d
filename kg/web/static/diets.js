// Choosing what to avoid.
//
// Three lists add up: the household's saved one, the choices made in this browser, and those in the address. None
// hides another. A household entry can be switched off for one tab, and the page then says so.

import { address, amend } from "./address.js";
import { button, fill, h, problem } from "./dom.js";
import { get } from "./server.js";
import { keptInBrowser, keptInTab } from "./storage.js";

const DIETS = ["vegetarian", "vegan", "pescatarian"];
const COMMON = [...DIETS, "milk", "egg", "gluten", "nut"];
const NOT_NEGATED = /^(vegetarian|vegan|pescatarian|halal|kosher)$|vegetarian$|-free$/;
const HOUSEHOLD_POLL_MS = 15_000;

const chosen = keptInBrowser("avoid", []);
const switchedOff = keptInTab("household-off", []);

export function dietLabel(name) {
  return NOT_NEGATED.test(name) ? name : `no ${name.replaceAll("-", " ")}`;
}

/** The chips. `changed` is called when the list changes: here, in another tab, or on the server. */
export async function dietPicker(server, changed, signal) {
  const usual = new Map(Object.keys(server.diets).map((name) => [name, [name]]));
  const refused = new Map();
  const shown = new Set(COMMON);
  let household = server.avoid;
  let linked = address().parameters.getAll("avoid").slice(0, 50);
  let picked = [];

  const chips = h("span", { class: "contents" });
  const warnings = h("div");
  const trouble = h("div");
  const other = h("input", { type: "text", maxlength: 80, placeholder: "another food", "aria-label": "Avoid a food" });
  const form = h("form", { onsubmit: addOther }, other, h("button", { class: "chip" }, "Add"));
  const more = button("more…", showAll, { class: "chip" });

  /** Ask the server about each new name. One that it does not know is left out, and the others still count. */
  async function learn(names) {
    for (const name of new Set(names)) {
      if (usual.has(name) || refused.has(name)) continue;
      try {
        usual.set(name, (await get("avoid-names", { name }, signal)).names);
      } catch (error) {
        if (![400, 404, 422].includes(error.status)) throw error;
        refused.set(name, error.message.replace(/ `cookgraph avoid.*/, ""));
      }
    }
  }

  const usualNames = (names) => [...new Set(names.flatMap((name) => usual.get(name) ?? []))];

  /** Work out the list anew, show it, and tell whether it has changed. */
  async function update() {
    await learn([...household, ...chosen.get(), ...linked]);
    const before = String(picked);
    const own = usualNames([...chosen.get(), ...linked]);
    const saved = usualNames(household);
    picked = [...new Set([...saved.filter((name) => !switchedOff.get().includes(name)), ...own])];
    for (const name of [...saved, ...picked]) shown.add(name);
    for (const name of [...shown].slice(chips.children.length)) chips.append(chip(name));
    for (const box of chips.querySelectorAll("input")) {
      box.checked = picked.includes(box.value);
      box.parentNode.title = saved.includes(box.value) ? "On the household's saved list" : "";
    }
    const off = saved.filter((name) => !picked.includes(name));
    const unknown = [...new Set([...household, ...chosen.get(), ...linked])].filter((name) => refused.has(name));
    fill(
      warnings,
      off.length && h("p", { class: "warning" }, `Not checked in this tab, though on the household's list: ${off.join(", ")}.`),
      unknown.map((name) => h("p", { class: "warning row", role: "alert" }, `Not checked. ${refused.get(name)}`,
        !household.includes(name) && button("Forget it", () => set([name], false)))),
    );
    if (!signal.aborted) amend({ avoid: [...own, ...linked.filter((name) => refused.has(name))] });
    return String(picked) !== before;
  }

  async function refresh() {
    if (await update()) changed();
  }

  function set(names, isPicked) {
    const rest = (list) => list.filter((name) => ![name, ...usualNames([name])].some((each) => names.includes(each)));
    const saved = usualNames(household).filter((name) => names.includes(name));
    chosen.set([...rest(chosen.get()), ...(isPicked ? names.filter((name) => !saved.includes(name)) : [])]);
    switchedOff.set([...rest(switchedOff.get()), ...(isPicked ? [] : saved)]);
    linked = rest(linked);
    return refresh();
  }

  function chip(name) {
    const box = h("input", { type: "checkbox", value: name, onchange: () => set([name], box.checked) });
    return h("label", { class: "chip" }, box, dietLabel(name));
  }

  async function addOther(event) {
    event.preventDefault();
    const typed = other.value.trim();
    if (!typed) return;
    try {
      await learn([typed]);
      if (refused.has(typed)) throw new Error(`Not added. ${refused.get(typed)}`);
      other.value = "";
      fill(trouble);
      await set(usual.get(typed), true);
    } catch (error) {
      fill(trouble, problem(error));
    }
  }

  async function showAll() {
    const first = shown.size;
    for (const name of Object.keys(server.diets)) shown.add(name);
    more.replaceWith(form);
    await update();
    (chips.children[first]?.firstChild ?? other).focus();
  }

  async function askHousehold() {
    if (document.hidden) return;
    household = (await get("about", {}, signal).catch(() => ({ avoid: household }))).avoid;
    await refresh().catch(() => {});
  }

  await update();
  const timer = setInterval(askHousehold, HOUSEHOLD_POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  addEventListener("storage", askHousehold, { signal });
  addEventListener("focus", askHousehold, { signal });
  document.addEventListener("visibilitychange", askHousehold, { signal });
  const group = h("div", { class: "chips", role: "group", "aria-label": "Diet" }, chips, more);
  return {
    element: h("div", { class: "diets" }, group, trouble, warnings),
    picked: () => picked,
    /** For the API, where an empty list would mean the saved one. */
    avoided: () => ["none", ...picked],
    /** What a link should carry on: the household's own list follows by itself. */
    linked: () => address().parameters.getAll("avoid"),
  };
}

// What the browser keeps for the page. A browser may forbid or run out of storage; values then last until a reload.

const unsaved = new Map();

function kept(area, name, fallback) {
  return {
    get() {
      try {
        return unsaved.get(name) ?? JSON.parse(window[area].getItem(name)) ?? fallback;
      } catch {
        return fallback;
      }
    },
    /** With null, forget it. */
    set(value) {
      try {
        if (value === null) window[area].removeItem(name);
        else window[area].setItem(name, JSON.stringify(value));
        unsaved.delete(name);
      } catch {
        unsaved.set(name, value);
      }
    },
  };
}

/** A value that every tab shares, and that outlasts them. */
export const keptInBrowser = (name, fallback) => kept("localStorage", name, fallback);

/** A value that ends with the tab. */
export const keptInTab = (name, fallback) => kept("sessionStorage", name, fallback);

export const isUnsaved = (name) => unsaved.has(name);

/** The names of the values that are kept in the browser. */
export function keptNames() {
  try {
    return [...new Set([...Object.keys(localStorage), ...unsaved.keys()])];
  } catch {
    return [...unsaved.keys()];
  }
}

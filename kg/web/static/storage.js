// What the browser keeps for the page. A browser may forbid or run out of storage; values then last until a reload.

function kept(area, name, fallback) {
  let unsaved;
  return {
    get() {
      try {
        return unsaved ?? JSON.parse(window[area].getItem(name)) ?? fallback;
      } catch {
        return unsaved ?? fallback;
      }
    },
    set(value) {
      try {
        window[area].setItem(name, JSON.stringify(value));
        unsaved = undefined;
      } catch {
        unsaved = value;
      }
    },
  };
}

/** A value that every tab shares, and that outlasts them. */
export const keptInBrowser = (name, fallback) => kept("localStorage", name, fallback);

/** A value that ends with the tab. */
export const keptInTab = (name, fallback) => kept("sessionStorage", name, fallback);

// The SPARQL editor: CodeMirror, with completion of the store's terms.

import { h } from "./dom.js";
import * as cm from "./vendor/codemirror.js";

const KEYWORDS = `AS ASC ASK AVG BIND BOUND COALESCE CONCAT CONSTRUCT CONTAINS COUNT DESC DESCRIBE DISTINCT EXISTS FILTER
  GRAPH GROUP GROUP_CONCAT HAVING IF IN LCASE LIMIT MAX MIN MINUS NOT OFFSET OPTIONAL ORDER PREFIX REGEX ROUND SAMPLE SELECT
  STR STRSTARTS SUM UNION VALUES WHERE`.split(/\s+/).concat("GROUP BY", "ORDER BY");

const THEME = cm.EditorView.theme({
  "&": { border: "1px solid var(--edge)", borderRadius: "8px", background: "var(--card)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "2px solid var(--accent)" },
  ".cm-scroller": { maxHeight: "60vh", borderRadius: "8px", fontFamily: "ui-monospace, Menlo, Consolas, monospace" },
  ".cm-content": { minHeight: "14em", caretColor: "var(--ink)" },
  ".cm-gutters": { background: "var(--paper)", color: "var(--quiet)", borderColor: "var(--rule)" },
  ".cm-tooltip": { background: "var(--card)", borderColor: "var(--edge)" },
});
const COLOURS = cm.HighlightStyle.define([
  { tag: [cm.tags.keyword, cm.tags.standard(cm.tags.variableName)], color: "var(--accent)", fontWeight: "600" },
  { tag: cm.tags.local(cm.tags.variableName), color: "var(--blue)" },
  { tag: cm.tags.string, color: "var(--amber)" },
  { tag: cm.tags.atom, color: "var(--green)" },
  { tag: cm.tags.comment, color: "var(--quiet)" },
]);

/** `terms` is a promise of the prefixed names with their descriptions. `edited` hears of each change by the user. */
export function queryEditor({ prefixes, terms, run, edited }) {
  const element = h("div", { class: "editor" });
  // In a shadow root CodeMirror adopts its style sheets, and so needs no exception from the Content-Security-Policy.
  const root = element.attachShadow({ mode: "open" });
  let isSetting = false;

  async function complete(context) {
    const word = context.matchBefore(/[?$]?[\w:-]*/);
    const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
    const isInText = /[#"']|<\S*$/.test(before.replace(/<\S*>|"[^"]*"|'[^']*'/g, ""));
    if (isInText || (word.text.length < 2 && !context.explicit)) return null;
    const options = await optionsFor(word, context.state);
    // Enter takes the first option. After a word that is whole already, it must start a new line.
    const isWhole = options.some(({ label }) => label === word.text || label === word.text.toUpperCase());
    return isWhole && !context.explicit ? null : { from: word.from, options };
  }

  async function optionsFor({ text, from, to }, state) {
    const [prefix, local] = text.split(":");
    if (local !== undefined) {
      return Object.entries(await terms).filter(([name]) => name.startsWith(`${prefix}:`)).map(([label, info]) => ({ label, info }));
    }
    const variables = new Set(`${state.sliceDoc(0, from)} ${state.sliceDoc(to)}`.match(/[?$]\w+/g));
    const labels = [...variables, ...KEYWORDS, ...Object.keys(prefixes).map((name) => `${name}:`)];
    return labels.filter((label) => label.toLowerCase().startsWith(text.toLowerCase())).map((label) => ({ label }));
  }

  const runKeys = ["Ctrl-Enter", "Mod-Enter"].map((key) => ({ key, run: () => (run(), true) }));
  const view = new cm.EditorView({
    root,
    parent: root,
    extensions: [
      cm.keymap.of([...runKeys, ...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.lineNumbers(),
      cm.history(),
      cm.bracketMatching(),
      cm.closeBrackets(),
      cm.StreamLanguage.define(cm.sparql),
      cm.syntaxHighlighting(COLOURS),
      cm.autocompletion({ override: [complete], icons: false, activateOnCompletion: ({ label }) => label.endsWith(":") }),
      cm.EditorView.contentAttributes.of({ "aria-label": "Query" }),
      cm.EditorView.updateListener.of((update) => update.docChanged && !isSetting && edited()),
      cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      THEME,
    ],
  });

  return {
    element,
    text: () => view.state.doc.toString(),
    set(insert) {
      isSetting = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: cm.isolateHistory.of("full") });
      isSetting = false;
    },
    /** Underline the place that an error message names, and put the cursor there. With no message, underline nothing. */
    showFault(message = "") {
      const [, number, column] = /line (\d+), column (\d+)/.exec(message) ?? [];
      if (!number || number > view.state.doc.lines) return view.dispatch(cm.setDiagnostics(view.state, []));
      const line = view.state.doc.line(Number(number));
      const from = line.from + [...line.text].slice(0, column - 1).join("").length;
      const to = from + /^\S*/.exec(line.text.slice(from - line.from))[0].length;
      view.dispatch(cm.setDiagnostics(view.state, [{ from, to, severity: "error", message }]));
      view.dispatch({ selection: { anchor: from }, scrollIntoView: true });
    },
  };
}

/**
 * Replace a selection with what is typed, and do not leave that to the browser. Chromium would add an inline style,
 * which the Content-Security-Policy reports, and within a shadow root Firefox may keep the selected text.
 */
function typeOverSelection(event, view) {
  // CodeMirror wraps a selection in a bracket or a quote.
  if (event.inputType !== "insertText" || event.isComposing || /^[[({"']$/.test(event.data)) return false;
  const selection = view.root.getSelection?.();
  const range = selection?.rangeCount && selection.getRangeAt(0);
  const from = range ? view.posAtDOM(range.startContainer, range.startOffset) : view.state.selection.main.from;
  const to = range ? view.posAtDOM(range.endContainer, range.endOffset) : view.state.selection.main.to;
  if (from === to) return false;
  const insert = view.state.toText(event.data ?? "");
  view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, userEvent: "input.type" });
  return true;
}

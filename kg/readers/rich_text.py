"""Turn RTF into HTML. striprtf knows no formatting, and drops some groups that a viewer shows."""

import re
from html import escape

from striprtf.striprtf import rtf_to_text

from kg.core.decoding import decode

_SHOWN_GROUPS = re.compile(r"(?:\\\*)?\\(?:shp(?:inst|txt)?|do|dptxbxtext)(?![a-z])")
"""Text boxes."""
_TOKEN = re.compile(r"\\([a-z]{1,32})(-?\d{1,10})? ?|\\'\w\w|\\.|[{}]|[^\\{}]+", re.S)
_SWITCHES = {"strike", "striked", "deleted", "v"}
_ASIDE = re.compile(r"footnote|annotation|(?:header|footer)[lrf]?")
_REWRITTEN = {"fldinst": "\\*\\unknown ", "super": "\\super  ", "pntext": "", "listtext": ""}
"""striprtf would print a link's address, join a raised 1/2 to the number before it, and drop a list's bullets."""


def as_html(content: bytes) -> str:
    """Return the text. Footnotes, comments, margins and hidden text come last, as what is struck out does."""
    shown, apart = [], ["{"]
    groups: list[set[str]] = [set()]
    for token in _TOKEN.finditer(_SHOWN_GROUPS.sub(r"\\par ", decode(content))):
        text, word = _REWRITTEN.get(token[1], token[0]), token[1] or ""
        if text in ("{", "}"):
            groups[-1:] = groups[-1:] * (2 if text == "{" else len(groups) == 1)
        elif word in _SWITCHES:
            groups[-1] = groups[-1] - {word} if token[2] == "0" else groups[-1] | {word}
        elif word == "plain":
            groups[-1] = groups[-1] - _SWITCHES
        elif _ASIDE.fullmatch(word):
            groups[-1] = {"aside"}
        elif text == "\\*" or word in ("pict", "fldinst"):
            groups[-1] = groups[-1] | {"no text"}
        if groups[-1] and "no text" not in groups[-1] and (word == "u" or not (word or text in ("{", "}"))):
            apart.append(text)
        else:
            shown.append(text)
            apart.append("\\par " if word == "par" or word in _SWITCHES or _ASIDE.fullmatch(word) else "")
    text, left_out = (rtf_to_text("".join(part), errors="replace") for part in (shown, [*apart, "}"]))  # type: ignore[no-untyped-call]
    # A row of a table comes as "2|eggs|".
    lines = (line.rstrip("|").replace("|", "\t") if line.endswith("|") else line for line in text.split("\n"))
    asides = dict.fromkeys(left_out.split("\n"))
    return "".join([*(f"<p>{escape(line)}</p>" for line in lines), *(f"<s>{escape(line)}</s>" for line in asides)])

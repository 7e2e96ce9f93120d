"""Turn RTF into text. striprtf knows no formatting, and drops some groups that a viewer shows."""

import re

from striprtf.striprtf import rtf_to_text

from kg.core.decoding import decode

_ASIDES = re.compile(
    r"(?:\\\*)?\\(?:footnote|annotation|header[lrf]?|footer[lrf]?|shp(?:inst|txt)?|do|dptxbxtext)(?![a-z])"
)
"""Footnotes, comments, headers and text boxes."""
_TOKEN = re.compile(r"\\([a-z]{1,32})(-?\d{1,10})? ?|\\'\w\w|\\.|[{}]|[^\\{}]+", re.S)
_UNSHOWN = ("strike", "striked", "deleted", "v")


def as_text(content: bytes) -> tuple[str, str]:
    """Return the text, and apart from it what is struck out, deleted or hidden."""
    source = _ASIDES.sub(r"\\par ", re.sub(r"\\(?:pntext|listtext)\b", "", decode(content)))
    shown, struck = [], ["{"]
    groups: list[frozenset[str]] = [frozenset()]
    for token in _TOKEN.finditer(source):
        text, word = token[0], token[1]
        if text in ("{", "}"):
            groups[-1:] = groups[-1:] * 2 if text == "{" else groups[-1:] * (len(groups) == 1)
        elif word in (*_UNSHOWN, "plain"):
            groups[-1] = (
                frozenset() if word == "plain" else groups[-1] - {word} if token[2] == "0" else groups[-1] | {word}
            )
        elif word in ("fldinst", "super"):
            # striprtf prints a link's address, unless its field has an unknown name. A raised 1/2 is no part of "11/2".
            text = "\\*\\unknown " if word == "fldinst" else "\\super  "
        if groups[-1] and (word == "u" or (not word and text not in ("{", "}", "\\*"))):
            struck.append(text)
        else:
            shown.append(text)
            struck.append(" " if text == "}" or word == "par" else "")
    text, left_out = (rtf_to_text("".join(part), errors="replace") for part in (shown, [*struck, "}"]))  # type: ignore[no-untyped-call]
    # A row of a table comes as "2|eggs|".
    return re.sub(r"(?m)^.*\|$", lambda row: row[0].rstrip("|").replace("|", "\t"), text), left_out

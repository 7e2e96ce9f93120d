"""The text of HTML elements, as a browser lays it out."""

from collections.abc import Iterator
from itertools import groupby

from lxml import etree
from lxml.html import HtmlElement

from kg.readers import clues, fields, outline
from kg.readers.outline import Block

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"p", "div", "br", "li", "ul", "ol", "tr", "dt", "dd", "section", "article", "table", "hr", *_HEADINGS}
_UNSEEN = {"script", "style", "noscript", "template", "svg", "button", "select", "head", "nav", "footer", "figcaption"}


def lines(root: HtmlElement) -> Iterator[tuple[str, HtmlElement]]:
    """Each line of text, and the innermost heading or list item that it is in, or else `root`."""
    parts: list[str] = []
    holders = [root]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS or (element is root and event == "end"):
            if text := fields.squeeze("".join(parts)):
                yield text, holders[-1]
            parts.clear()
        is_holder = element.tag == "li" or element.tag in _HEADINGS
        if event == "end":
            if is_holder:
                holders.pop()
            parts += (" " if element.tag in ("td", "th") else "", element.tail or "")
            continue
        if is_holder:
            holders.append(element)
        if element.tag in _UNSEEN:
            walk.skip_subtree()
        else:
            parts.append(element.text or "")


def blocks(root: HtmlElement) -> Iterator[Block]:
    """The headings, items and paragraphs of a page."""
    for holder, group in groupby(lines(root), key=lambda line: line[1]):
        texts = [text for text, _ in group]
        if holder.tag in _HEADINGS:
            yield Block("heading", " ".join(texts), int(holder.tag[1]))
        elif holder.tag == "li":
            is_numbered = holder.getparent().tag == "ol"
            yield Block("numbered" if is_numbered else "bullet", fields.without_bullet(" ".join(texts)), 1)
        else:
            yield from _paragraphs(texts)


def _paragraphs(texts: list[str]) -> Iterator[Block]:
    """An amount that is laid out in a cell of its own belongs to the next line."""
    amount = ""
    for text in texts:
        if clues.part_named(text):
            yield Block("heading", text, outline.UNRANKED)
        elif text[0].isnumeric() and not any(map(str.isalpha, text)) and not amount:
            amount = f"{text} "
        else:
            yield Block("paragraph", amount + fields.without_bullet(text))
            amount = ""

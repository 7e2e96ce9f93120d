"""The text of HTML elements, as a browser lays it out."""

import re
from collections.abc import Iterator, Sized
from dataclasses import replace
from itertools import groupby

from lxml import etree, html
from lxml.html import HtmlElement

from kg.readers import clues, fields, limits, plain_text, table_rows, unread
from kg.readers.blocks import UNRANKED, Block

_BOLD_LINE = f"h{UNRANKED}"
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", _BOLD_LINE}
_BLOCKS = {"p", "div", "br", "li", "ul", "ol", "tr", "dt", "dd", "section", "article", "table", "hr", *_HEADINGS}
_BLOCKS |= {"pre", "blockquote", "header", "aside", "figure", "caption", "summary", "form", "main"}
_UNSEEN = {"script", "style", "noscript", "template", "svg", "button", "select", "head", "nav", "footer", "figcaption"}
_STRUCK = ("s", "del", "strike")


def parse(text: str) -> HtmlElement:
    """Return the tree of a page. The parser expands no declared entities and fetches nothing."""
    source = re.sub(r"(?i)</(?:body|html) *>", "", text).encode(errors="replace")  # lxml would drop what follows them.
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        etree.fromstring(source, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_AttributeCount()))
        return html.document_fromstring(source, parser)
    except etree.LxmlError:
        return html.Element("html")


class _AttributeCount:
    """A first pass that builds no tree, since building an element takes time quadratic in its attributes."""

    def start(self, _tag: str, attributes: Sized) -> None:
        limits.require(len(attributes), limits.ATTRIBUTES, "attributes in one tag")

    def close(self) -> None:
        pass


def lines(root: HtmlElement) -> list[str]:
    return [text for text, _ in _lines(root, ()) if text]


def _lines(root: HtmlElement, whole: tuple[str, ...]) -> Iterator[tuple[str, HtmlElement]]:
    """Yield each line with the innermost heading or list item that it is in, or else `root`.

    An empty paragraph gives an empty line. An element of `whole` comes as itself, without text.
    """
    parts, holders = list[str](), [root]
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS or (element is root and event == "end"):
            text = fields.squeeze("".join(parts))
            is_empty = element.tag in ("br", "p") and not len(element) and not (element.text or "").strip()
            if text or (event == "start" and is_empty):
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
        if element.tag in _UNSEEN or _is_struck(element):
            walk.skip_subtree()
        elif element.tag in whole and len(holders) == 1 and not _lays_out_page(element):
            walk.skip_subtree()
            yield "", element
        else:
            parts += (" " if element.tag == "sup" and (element.text or "")[:1].isdigit() else "", element.text or "")


def _is_struck(element: HtmlElement) -> bool:
    return element.tag in _STRUCK or (element.tag == "span" and "line-through" in element.get("style", ""))


def _lays_out_page(element: HtmlElement) -> bool:
    """Return True for a table whose cells hold sections, rather than amounts and names."""
    return element.tag == "table" and next(element.iterdescendants("table", "h1", "h2", "h3", "h4"), None) is not None


def blocks(root: HtmlElement) -> Iterator[Block]:
    """Yield the headings, items and paragraphs of a page. They have no line numbers."""
    for paragraph in list(root.iter("p")):
        if _is_bold_line(paragraph):
            paragraph.tag = _BOLD_LINE
    numbers, gap = dict[HtmlElement, int](), True
    for holder, group in groupby(_lines(root, ("table", "pre", "hr")), key=lambda line: line[1]):
        texts = [text for text, _ in group]
        text = " ".join(filter(None, texts))
        if holder.tag in _HEADINGS:
            yield Block("heading", text, int(holder.tag[1]), gap=True)
        elif holder.tag == "li":
            yield _item(holder, fields.without_bullet(text), numbers)
        elif holder is not root:
            yield from (replace(block, line=None) for block in _whole_blocks(holder))
        else:
            for text in texts:
                yield from plain_text.line_blocks(text, None, gap=gap)
                gap = not text
        gap = True
    # What is struck out may be ticked off, and not taken back. An amount alone is taken back.
    for text in (fields.squeeze(one.text_content()) for one in root.iter(*_STRUCK, "span") if _is_struck(one)):
        if unread.words(text) and not clues.is_only_measure(text) and not clues.is_control(text):
            yield Block("hidden", text)
    asides = (fields.squeeze(element.text_content()) for element in root.iter("figcaption", "footer"))
    yield from (Block("hidden", text) for text in asides if len(text) < 200 and clues.names_food_plainly(text))


def _is_bold_line(paragraph: HtmlElement) -> bool:
    if len(paragraph) != 1 or paragraph[0].tag not in ("b", "strong", "u") or paragraph[0].find("br") is not None:
        return False
    is_all = not f"{paragraph.text or ''}{paragraph[0].tail or ''}".strip(" :\n\xa0")
    text = fields.squeeze(paragraph.text_content())
    return is_all and paragraph.getparent().tag not in ("li", "td") and clues.may_head(text)


def _item(item: HtmlElement, text: str, numbers: dict[HtmlElement, int]) -> Block:
    parent = item.getparent()
    level = 2 if parent.getparent() is not None and parent.getparent().tag == "li" else 1
    if parent.tag != "ol":
        return Block("bullet", text, level)
    start = parent.get("start", "")
    numbers[parent] = numbers.get(parent, int(start) - 1 if start.isdecimal() and len(start) < 4 else 0) + 1
    return Block("numbered", text, level, number=numbers[parent])


def _whole_blocks(element: HtmlElement) -> Iterator[Block]:
    if element.tag == "hr":
        yield Block("rule")
    elif element.tag == "pre":
        yield from plain_text.blocks(element.text_content())
    else:
        rows = (["\n".join(lines(cell)) for cell in row.iterchildren("td", "th")] for row in element.iter("tr"))
        yield from table_rows.blocks((None, row) for row in rows)
        # Text between the rows is shown above the table.
        strays = element.xpath(".//text()[normalize-space()][not(ancestor::td or ancestor::th or ancestor::style)]")
        yield from (Block("paragraph", fields.squeeze(text)) for text in strays)

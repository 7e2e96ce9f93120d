"""schema.org microdata and RDFa, as the objects that JSON-LD would give.

extruct joins all the steps of a list into one string, with the words of its buttons, and reads a list twice when
its items are marked too.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from kg.readers import html_text

_LINKS = {"img": "src", "link": "href", "source": "src"}
_DEEPEST_ITEM = 8


def recipes(page: HtmlElement) -> Iterator[dict[str, Any]]:
    """Each outermost element that is typed as a Recipe."""
    walk = etree.iterwalk(page, events=("start",))
    for _, element in walk:
        if "Recipe" in _types(element):
            walk.skip_subtree()
            yield _item(element, 0)


def _names(element: HtmlElement, *attributes: str) -> list[str]:
    """The local names in an attribute, without the vocabulary's address or prefix."""
    value = next(filter(None, map(element.get, attributes)), "")
    return [name.rstrip("/").rpartition("/")[2].rpartition(":")[2] for name in value.split()[:8]]


def _types(element: HtmlElement) -> list[str]:
    return _names(element, "itemtype", "typeof")


def _item(scope: HtmlElement, depth: int) -> dict[str, Any]:
    item: dict[str, list[Any]] = {}
    open_names: dict[str, HtmlElement] = {}
    walk = etree.iterwalk(scope, events=("start", "end"))
    for event, element in islice(walk, 1, None):
        if event == "end":
            open_names = {name: holder for name, holder in open_names.items() if holder is not element}
            continue
        # A property within itself, as when both a list and its items are marked, would be read twice.
        names = [name for name in _names(element, "itemprop", "property") if name not in open_names]
        if is_scope := bool(_types(element)) and "Recipe" not in _types(element):
            walk.skip_subtree()
        for name in names[: 1 if is_scope else None] if max(len(open_names), depth) < _DEEPEST_ITEM else ():
            open_names[name] = element
            item.setdefault(name, []).extend([_item(element, depth + 1)] if is_scope else _values(element, name))
    if depth and item.keys().isdisjoint(("text", "name", "itemListElement", "value", "url")):
        item["text"] = html_text.lines(scope)
    return {name: values[0] if len(values) == 1 else values for name, values in item.items()} | {"@type": _types(scope)}


def _values(element: HtmlElement, name: str) -> list[str]:
    """An element may hold a whole list, or be one marked item among others."""
    attribute = "href" if element.tag == "a" and name in ("url", "image") else _LINKS.get(element.tag, "content")
    if value := element.get("content") or element.get(attribute):
        return [value]
    beside = (other.get("itemprop") for other in (element.getprevious(), element.getnext()) if other is not None)
    is_among = element.getparent().tag == "li" or element.get("itemprop") in beside
    is_item = element.tag in ("li", "tr") or (is_among and not element.xpath("boolean(.//li | .//br)"))
    is_list = name == "recipeInstructions" or (name in ("recipeIngredient", "ingredients") and not is_item)
    return html_text.lines(element) if is_list else [" ".join(html_text.lines(element))]

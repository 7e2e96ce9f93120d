"""schema.org microdata and RDFa, as the objects that JSON-LD would give.

extruct joins all the steps of a list into one string, with the words of its buttons, and reads a list twice when
its items are marked too.
"""

from collections.abc import Iterator
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from kg.readers import html_text

_LINKS = {"img": "src", "link": "href", "source": "src"}
_LISTS = {"recipeIngredient", "ingredients", "recipeInstructions"}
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
    item: dict[str, Any] = {}
    open_names: dict[str, HtmlElement] = {}
    walk = etree.iterwalk(scope, events=("start", "end"))
    for event, element in walk:
        names = _names(element, "itemprop", "property") if element is not scope else []
        if event == "end":
            open_names = {name: holder for name, holder in open_names.items() if holder is not element}
            continue
        is_scope = element is not scope and bool(_types(element)) and "Recipe" not in _types(element)
        if is_scope:
            walk.skip_subtree()
        # A property within itself, as when both a list and its items are marked, would be read twice.
        for name in names if len(open_names) < _DEEPEST_ITEM and depth < _DEEPEST_ITEM else ():
            if name not in open_names:
                open_names[name] = element
                item.setdefault(name, []).extend(
                    _values(element, name) if not is_scope else [_item(element, depth + 1)]
                )
                if is_scope:
                    break
    if depth and not any(name in item for name in ("text", "name", "itemListElement", "value", "url")):
        item["text"] = html_text.lines(scope)
    return {
        **{name: values[0] if len(values) == 1 else values for name, values in item.items()},
        "@type": _types(scope),
    }


def _values(element: HtmlElement, name: str) -> list[str]:
    attribute = "href" if element.tag == "a" and name in ("url", "image") else _LINKS.get(element.tag, "content")
    if value := element.get("content") or element.get(attribute):
        return [value]
    lines = html_text.lines(element)
    is_one_line = name != "recipeInstructions" and (element.tag in ("li", "tr") or _is_repeated(element))
    return lines if name in _LISTS and not is_one_line else [" ".join(lines)]


def _is_repeated(element: HtmlElement) -> bool:
    """Whether it is one marked item among others, rather than a whole list."""
    neighbours = (element.getprevious(), element.getnext())
    is_marked_alike = any(
        other is not None and other.get("itemprop") == element.get("itemprop") for other in neighbours
    )
    return (
        element.find(".//li") is None
        and element.find(".//br") is None
        and (is_marked_alike or element.getparent().tag == "li")
    )

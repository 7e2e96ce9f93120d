"""Web pages: by their schema.org markup; else by what recipe-scrapers knows of the site; else by their headings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from bs4.dammit import EncodingDetector
from lxml import etree
from lxml.html import HtmlElement

from kg.core import Recipe, Skipped
from kg.readers import fields, html_text, limits, outline, page_card, schema_org
from kg.readers.document import Document, Found, NoRecipeError, with_photos

_NO_RECIPE = 'no recipe found: the page has no schema.org Recipe and no amounts under a heading "Ingredients"'
_LINKS = {"img": "src", "link": "href", "source": "src"}
_DEEPEST_ITEM = 8


def read(document: Document) -> Iterator[Found]:
    declared = EncodingDetector.find_declared_encoding(document.head, is_html=True)
    return read_page(document.text(limits.RECORD_SIZE, declared), document)


def read_page(text: str, document: Document, saved_from: str = "") -> Iterator[Found]:
    """Yield the recipes in the HTML of a page, which `document` holds."""
    page, source = html_text.parse(text), saved_from or document.file
    stated = page.xpath('//link[@rel="canonical"]/@href') + page.xpath('//meta[@property="og:url"]/@content')
    address = fields.page_address(list(map(str, stated)), fields.is_url(source) and source)
    recipes = _marked_up(page) or [fields.NOTHING]
    etree.strip_elements(page, "script", "style", "svg", "template", with_tail=False)
    if len(recipes) == 1 and address and not (recipes[0].ingredients and recipes[0].steps):
        recipes = [_completed(recipes[0], _by_site(text, address))]
    [marked, *others] = recipes
    if others or marked.ingredients:
        with suppress(NoRecipeError):
            recipes = recipes if others or marked.steps else [_completed(marked, _by_headings(page, document)[0])]
        recipes = list(page_card.with_shown(recipes, page))
    elif len(recipes := _by_headings(page, document)) == 1 and marked.steps:
        recipes = list(page_card.with_shown([_completed(marked, replace(recipes[0], notes=(), unread=()))], page))
    if not any(recipe.ingredients for recipe in recipes):
        raise NoRecipeError(_NO_RECIPE)
    for recipe in recipes:
        title = recipe.title or fields.text(page.findtext(".//title")) or document.stem
        # Several recipes cannot all have the page's address, since that is their key.
        url = address or recipe.url if len(recipes) == 1 else None if recipe.url == address else recipe.url
        yield document.attempt(with_photos, replace(recipe, title=title, url=url), address or document.base)


def _marked_up(page: HtmlElement) -> list[Recipe]:
    """Pages often state one recipe twice, in JSON-LD and in microdata, or name other recipes without their text."""
    scripts = (script.text or "" for script in page.iter("script") if "ld+json" in script.get("type", "").lower())
    records = [*(record for script in scripts for record in schema_org.find(_json_ld(script))), *_microdata(page)]
    limits.require(len(records), limits.RECIPES_ON_A_PAGE, "recipes on one page")
    recipes: list[Recipe] = []
    for recipe in map(schema_org.to_recipe, records):
        twin = next((index for index, other in enumerate(recipes) if _is_same(recipe, other)), None)
        if twin is not None:
            recipes[twin] = _completed(recipes[twin], recipe)
        elif recipe.ingredients or recipe.steps:
            recipes.append(recipe)
    return recipes


def _is_same(recipe: Recipe, other: Recipe) -> bool:
    if recipe.title and other.title and recipe.title.casefold() != other.title.casefold():
        return bool(recipe.ingredients) and recipe.ingredients == other.ingredients
    words, others = (set(" ".join(one.ingredients).lower().split()) for one in (recipe, other))
    return 2 * len(words & others) >= min(len(words), len(others))


def _json_ld(script: str) -> object:
    """Sites wrap it in comments, end it with a semicolon, or leave a comma before a bracket."""
    source = re.split(r"(?=\{|\[\s*+\{)", script.replace("<![CDATA[", ""), maxsplit=1)[-1]
    for attempt in (source, re.sub(r",(?=\s{0,200}+[\]}])", "", source).replace("\\'", "'")):
        with suppress(ValueError, RecursionError):
            return fields.DECODER.raw_decode(attempt)[0]
    return None


def _completed(recipe: Recipe, other: Recipe) -> Recipe:
    """The recipe, with what it lacks taken from another reading of the page."""
    lacking = {name: getattr(other, name) for name in Recipe.__slots__ if not getattr(recipe, name)}
    return replace(replace(recipe, **lacking), step_images=(recipe if recipe.steps else other).step_images)


def _by_site(text: str, address: str) -> Recipe:
    """A site's scraper fails in any way at all once the site has changed."""
    from recipe_scrapers import scrape_html

    found = {}
    with suppress(Exception):
        scraper = scrape_html(text if len(text) <= limits.SCRAPED_SIZE else "", address)
        for key in ("ingredients", "instructions", "title"):
            with suppress(Exception):
                found[key] = getattr(scraper, key)()
    return schema_org.to_recipe(found)


def _by_headings(page: HtmlElement, document: Document) -> list[Recipe]:
    """Return the recipes that a page shows, each once, though it may be shown again for printing."""
    blocks, recipes = page_card.recipe_blocks(list(html_text.blocks(page))), dict[tuple[str, ...], Recipe]()
    try:
        found = list(outline.read(blocks, replace(document, name=""), unit="paragraph"))
    except NoRecipeError as error:
        raise error if "English" in str(error) or "shopping" in str(error) else NoRecipeError(_NO_RECIPE) from None
    for one in found:
        if isinstance(one, Skipped):
            raise NoRecipeError(one.reason)
        if isinstance(one, Recipe):
            recipes.setdefault(one.ingredients, one)
    return list(recipes.values())


def _microdata(page: HtmlElement) -> Iterator[dict[str, Any]]:
    """Yield each Recipe in microdata or RDFa, as the object that JSON-LD would give.

    extruct joins a list's steps into one string, buttons and all, and reads a list twice if its items are marked too.
    """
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

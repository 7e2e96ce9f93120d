"""Web pages: by their schema.org markup; else by what recipe-scrapers knows of the site; else by their headings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bs4.dammit import EncodingDetector
from lxml import etree, html

from kg.core.recipe import Recipe, Skipped
from kg.readers import fields, html_text, limits, microdata, outline, page_card, schema_org
from kg.readers.document import Document, Found, NoRecipeError, with_photos
from kg.readers.download import is_url
from kg.readers.fields import DECODER

_TRAILING_COMMA = re.compile(r",(?=\s{0,200}+[\]}])")
_JSON_START = re.compile(r"(?=\{|\[\s*+\{)")
_NOTHING = Recipe(ingredients=())
_NO_RECIPE = 'no recipe found: the page has no schema.org Recipe and no amounts under a heading "Ingredients"'


def read(document: Document) -> Iterator[Found]:
    """The recipes on a page."""
    declared = EncodingDetector.find_declared_encoding(document.head, is_html=True)
    return read_page(document.text(limits.RECORD_SIZE, declared), document)


def read_page(text: str, document: Document, saved_from: str = "") -> Iterator[Found]:
    """Yield the recipes in the HTML of a page, which `document` holds."""
    page, source = html_text.parse(text), saved_from or document.file
    stated = page.xpath('//link[@rel="canonical"]/@href') + page.xpath('//meta[@property="og:url"]/@content')
    address = fields.page_address(list(map(str, stated)), is_url(source) and source)
    recipes = _marked_up(page) or [_NOTHING]
    etree.strip_elements(page, "script", "style", "svg", "template", with_tail=False)
    if len(recipes) == 1 and address and not (recipes[0].ingredients and recipes[0].steps):
        recipes = [_completed(recipes[0], _by_site(text, address))]
    [marked, *others] = recipes
    if others or marked.ingredients:
        with suppress(NoRecipeError):
            recipes = recipes if others or marked.steps else [_completed(marked, _by_headings(page, document)[0])]
        recipes = [page_card.with_shown(one, page, [other for other in recipes if other is not one]) for one in recipes]
    elif len(recipes := _by_headings(page, document)) == 1 and marked.steps:
        recipes = [page_card.with_shown(_completed(marked, replace(recipes[0], notes=(), unread=())), page)]
    if not any(recipe.ingredients for recipe in recipes):
        raise NoRecipeError(_NO_RECIPE)
    for recipe in recipes:
        title = recipe.title or fields.text(page.findtext(".//title")) or document.stem
        # Several recipes cannot all have the page's address, since that is their key.
        url = address or recipe.url if len(recipes) == 1 else None if recipe.url == address else recipe.url
        yield document.attempt(partial(with_photos, replace(recipe, title=title, url=url), address or document.base))


def _marked_up(page: html.HtmlElement) -> list[Recipe]:
    """Pages often state one recipe twice, in JSON-LD and in microdata, or name other recipes without their text."""
    scripts = (script.text or "" for script in page.iter("script") if "ld+json" in script.get("type", "").lower())
    records = [record for script in scripts for record in schema_org.find(_json_ld(script))]
    records += microdata.recipes(page)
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
    source = _JSON_START.split(script.replace("<![CDATA[", ""), maxsplit=1)[-1]
    for attempt in (source, _TRAILING_COMMA.sub("", source).replace("\\'", "'")):
        with suppress(ValueError, RecursionError):
            return DECODER.raw_decode(attempt)[0]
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


def _by_headings(page: html.HtmlElement, document: Document) -> list[Recipe]:
    """Return the recipes that a page shows, each once, though it may be shown again for printing."""
    blocks, recipes = page_card.recipe_blocks(list(html_text.blocks(page))), dict[tuple[str, ...], Recipe]()
    try:
        found = list(outline.read(blocks, replace(document, name=""), unit="paragraph"))
    except NoRecipeError as error:
        raise error if "English" in str(error) or "shopping" in str(error) else NoRecipeError(_NO_RECIPE) from None
    for one in found:
        if isinstance(one, Skipped):
            raise NoRecipeError(one.reason)
        recipes.setdefault(one.ingredients, one)
    return list(recipes.values())

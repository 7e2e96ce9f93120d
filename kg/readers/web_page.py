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
_JSON_START = re.compile(r"\{|\[\s*+\{")
_NO_RECIPE = 'no recipe found: the page has no schema.org Recipe and no amounts under a heading "Ingredients"'


def read(document: Document) -> Iterator[Found]:
    """The recipes on a page."""
    declared = EncodingDetector.find_declared_encoding(document.head, is_html=True)
    return read_page(document.text(limits.RECORD_SIZE, declared), document)


def read_page(text: str, document: Document, saved_from: str = "") -> Iterator[Found]:
    """Yield the recipes in the HTML of a page, which `document` holds."""
    page = html_text.parse(text)
    address = _address(page, saved_from or document.file)
    recipes = _marked_up(page)
    etree.strip_elements(page, "script", "style", "svg", "template", with_tail=False)
    if len(recipes) <= 1 and not any(recipe.ingredients and recipe.steps for recipe in recipes):
        recipes = [_completed(recipes[0] if recipes else Recipe(ingredients=()), _by_site(text, address))]
    if not recipes[0].ingredients and len(recipes) == 1:
        recipes = _by_headings(page, document, recipes[0])
    else:
        if len(recipes) == 1 and not recipes[0].steps:
            with suppress(NoRecipeError):
                recipes = [_completed(recipes[0], _by_headings(page, document, Recipe(ingredients=()))[0])]
        recipes = [page_card.with_shown(one, page, [other for other in recipes if other is not one]) for one in recipes]
    if not any(recipe.ingredients for recipe in recipes):
        raise NoRecipeError(_NO_RECIPE)
    for recipe in recipes:
        title = recipe.title or fields.text(page.findtext(".//title")) or document.stem
        # Several recipes cannot all have the page's address, since that is their key.
        url = recipe.url if recipe.url != address and len(recipes) > 1 else None
        located = replace(recipe, title=title, url=address or recipe.url if len(recipes) == 1 else url)
        yield document.attempt(partial(with_photos, located, address or document.base))


def _address(page: html.HtmlElement, source: str) -> str | None:
    stated = page.xpath('//link[@rel="canonical"]/@href'), page.xpath('//meta[@property="og:url"]/@content')
    return fields.page_address([str(link) for links in stated for link in links], is_url(source) and source)


def _marked_up(page: html.HtmlElement) -> list[Recipe]:
    """Pages often state one recipe twice, in JSON-LD and in microdata, or name other recipes without their text."""
    records = [*schema_org.find(list(_json_ld(page))), *microdata.recipes(page)]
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


def _json_ld(page: html.HtmlElement) -> Iterator[object]:
    for script in page.iter("script"):
        source = (script.text or "").replace("<![CDATA[", "")
        if "ld+json" in script.get("type", "").lower() and (start := _JSON_START.search(source)):
            # Sites wrap it in comments, end it with a semicolon, or leave a comma before a bracket.
            for attempt in (
                source[start.start() :],
                _TRAILING_COMMA.sub("", source[start.start() :]).replace("\\'", "'"),
            ):
                with suppress(ValueError, RecursionError):
                    yield schema_org.linked(DECODER.raw_decode(attempt)[0])
                    break


def _completed(recipe: Recipe, other: Recipe | None) -> Recipe:
    """The recipe, with what it lacks taken from another reading of the page."""
    if other is None:
        return recipe
    method = recipe if recipe.steps else other
    lacking = {name: getattr(other, name) for name in Recipe.__slots__ if not getattr(recipe, name)}
    return replace(replace(recipe, **lacking), steps=method.steps, step_images=method.step_images)


def _by_site(text: str, address: str | None) -> Recipe | None:
    if address is None or len(text) > limits.SCRAPED_SIZE:
        return None
    from recipe_scrapers import scrape_html

    found: dict[str, object] = {}
    # A site's scraper fails in any way at all once the site has changed.
    with suppress(Exception):
        scraper = scrape_html(text, address)
        for key, ask in (
            ("ingredients", scraper.ingredients),
            ("steps", scraper.instructions),
            ("name", scraper.title),
        ):
            with suppress(Exception):
                found[key] = ask()
    return schema_org.to_recipe(found)


def _by_headings(page: html.HtmlElement, document: Document, marked: Recipe) -> list[Recipe]:
    """Return the recipes that a page shows, with what its markup gives besides ingredients."""
    try:
        found = list(
            outline.read(
                page_card.recipe_blocks(list(html_text.blocks(page))), replace(document, name=""), unit="paragraph"
            )
        )
    except NoRecipeError as error:
        raise error if "English" in str(error) or "shopping" in str(error) else NoRecipeError(_NO_RECIPE) from None
    # Pages show one recipe twice, as for printing.
    recipes = list({one.ingredients: one for one in reversed(found) if isinstance(one, Recipe)}.values())[::-1]
    if skipped := next((one for one in found if isinstance(one, Skipped)), None):
        raise NoRecipeError(skipped.reason)
    if len(recipes) == 1 and marked.steps:
        return [page_card.with_shown(_completed(marked, replace(recipes[0], notes=(), unread=())), page)]
    return recipes

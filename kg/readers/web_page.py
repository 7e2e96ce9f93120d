"""Web pages: by their schema.org markup; else by what recipe-scrapers knows of the site; else by their headings."""

import re
from collections.abc import Iterator, Sized
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lxml import etree, html

from kg.core.recipe import Recipe
from kg.readers import clues, fields, html_text, limits, microdata, outline, schema_org
from kg.readers.document import Document, Found, NoRecipeError, with_photos
from kg.readers.download import is_url
from kg.readers.json_lines import DECODER

_TRAILING_COMMA = re.compile(r",(?=\s{0,200}+[\]}])")
_JSON_START = re.compile(r"\{|\[\s*+\{")
_HEADINGS_TRIED = 10
_NO_RECIPE = 'no recipe found: the page has no schema.org Recipe and no amounts under a heading "Ingredients"'


def read(document: Document) -> Iterator[Found]:
    """The recipes on a page."""
    text = document.text(limits.RECORD_SIZE)
    page = _parse(text)
    address = _address(page, document)
    recipes = _marked_up(page)
    if len(recipes) <= 1 and not any(recipe.ingredients and recipe.steps for recipe in recipes):
        recipe = recipes[0] if recipes else Recipe(ingredients=())
        recipe = _completed(recipe, _by_site(text, address))
        recipes = [recipe if recipe.ingredients and recipe.steps else _completed(recipe, _by_headings(page))]
    if not any(recipe.ingredients for recipe in recipes):
        raise NoRecipeError(_NO_RECIPE)
    for recipe in recipes:
        title = recipe.title or fields.text(page.findtext(".//title")) or document.stem
        # Several recipes cannot all have the page's address, since that is their key.
        url = recipe.url if recipe.url != address and len(recipes) > 1 else None
        located = replace(recipe, title=title, url=address or recipe.url if len(recipes) == 1 else url)
        yield document.attempt(partial(with_photos, located, address or document.base))


def _parse(text: str) -> html.HtmlElement:
    """The HTML parser expands no declared entities and fetches nothing."""
    source = text.encode(errors="replace")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        etree.fromstring(source, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_AttributeCount()))
        return html.document_fromstring(source, parser)
    except etree.LxmlError as error:
        raise NoRecipeError(_NO_RECIPE) from error


class _AttributeCount:
    """A first pass that builds no tree, since building an element takes time quadratic in its attributes."""

    def start(self, _tag: str, attributes: Sized) -> None:
        limits.require(len(attributes), limits.ATTRIBUTES, "attributes in one tag")

    def close(self) -> None:
        pass


def _address(page: html.HtmlElement, document: Document) -> str | None:
    stated = page.xpath('//link[@rel="canonical"]/@href'), page.xpath('//meta[@property="og:url"]/@content')
    return fields.page_address(
        [str(link) for links in stated for link in links], is_url(document.file) and document.file
    )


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
    return replace(
        recipe,
        title=recipe.title or other.title,
        ingredients=recipe.ingredients or other.ingredients,
        steps=method.steps,
        step_images=method.step_images,
        servings=recipe.servings or other.servings,
    )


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


def _by_headings(page: html.HtmlElement) -> Recipe | None:
    """Blogs discuss the ingredients before they list them, so the heading above the most amounts is taken."""
    blocks = list(html_text.blocks(page))
    starts = [index for index, block in enumerate(blocks) if outline.part_of(block) == "ingredients"]
    lists = {start: outline.ingredient_lines(outline.section(blocks, start)) for start in starts[:_HEADINGS_TRIED]}
    amounts = {start: sum(map(clues.is_measured, lines)) for start, lines in lists.items()}
    start = max(amounts, key=amounts.__getitem__, default=None)
    if start is None or 4 * amounts[start] <= len(lists[start]):
        return None
    titles = (block.text for block in reversed(blocks[:start]) if block.kind == "heading" and block.level == 1)
    methods = (index for index in range(start, len(blocks)) if outline.part_of(blocks[index]) == "steps")
    method = next(methods, None)
    recipe = Recipe(ingredients=lists[start], title=next(titles, ""))
    return outline.with_steps(recipe, outline.section(blocks, method) if method else ())

"""Markdown, and its dialect RecipeMD (https://recipemd.org): a title, then ingredients and steps, each below a rule.

RecipeMD's reference library turns amounts into decimals, so the layout is read here and the lines stay as written.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it.token import Token

from kg.core.errors import InputError
from kg.core.recipe import Recipe, SubRecipe
from kg.readers import clues, details, facts, fields, front_matter, markdown_blocks, outline
from kg.readers.clues import Look, Section
from kg.readers.document import Document, Found
from kg.readers.recipe_links import recipe_links

_LISTS = ("bullet_list_open", "ordered_list_open")


def read_recipemd(document: Document) -> Iterator[Found]:
    """The one recipe in a RecipeMD file, or the way in which it breaks that format."""
    return read(document, is_recipemd=True)


def read(document: Document, *, is_recipemd: bool = False) -> Iterator[Found]:
    """The recipes in a file. One that is laid out as RecipeMD is read as that."""
    pairs, body = front_matter.split(document.text())
    body = markdown_blocks.expanded(body)
    tokens, stated = markdown_blocks.tokenize(body), front_matter.to_recipe(pairs)
    if is_recipemd:
        _check(tokens)
    if is_recipemd or _is_recipemd(tokens):
        yield document.attempt(_recipemd, body, tokens, stated, document)
        return
    found = (*markdown_blocks.blocks(tokens), *markdown_blocks.unshown(body, tokens))
    in_order = sorted(found, key=lambda block: block.line or 0) if found and found[-1].kind == "hidden" else found
    linked = (replace(block, links=recipe_links(block.links, document)) if block.links else block for block in in_order)
    yield from outline.read(linked, document, stated)


def with_method(recipe: Recipe, text: str) -> Recipe:
    """Return the recipe with the steps and notes of a method that is written in Markdown."""
    tokens = markdown_blocks.tokenize(text)
    found = (*markdown_blocks.blocks(tokens), *markdown_blocks.unshown(text, tokens))
    return outline.with_method(recipe, (replace(block, links=()) for block in found))


def _is_recipemd(tokens: Sequence[Token]) -> bool:
    """Return True if a file has RecipeMD's layout, rather than rules between sections or between recipes."""
    try:
        opening, listed, method = _sections(tokens)
    except InputError:
        return False
    around, labels = markdown_blocks.blocks([*opening[3:], *method]), markdown_blocks.blocks(listed)
    items = [markdown_blocks.words(item[0]) for item in _items(listed) if item]
    sections = [{clues.section_named(one.text) for one in part if one.kind == "heading"} for part in (around, labels)]
    return (
        any(token.type in _LISTS for token in listed)
        and Section.INGREDIENTS not in sections[0]
        and sections[1] <= {None, Section.INGREDIENTS}
        and 2 * sum(clues.look(item) in (Look.ORDER, Look.FACT) for item in items) <= len(items)
        and sum(block.is_item and clues.has_unit(block.text) for block in markdown_blocks.blocks(opening)) < 2
    )


def _recipemd(text: str, tokens: Sequence[Token], stated: Recipe, document: Document) -> Recipe:
    """Return the recipe in a file's text and tokens, with what its front matter has `stated`."""
    opening, listed, method = _sections(tokens)
    inlines = [token for token in opening[2:] if token.type == "inline"]
    tags, yields = (next(reversed(_wrapped(inlines, tag)), None) for tag in ("em", "strong"))
    about = list(markdown_blocks.blocks([token for token in opening[3:] if token is not tags and token is not yields]))
    lines = list(_lines(listed))
    links = (replace(link, line=index) for index, (_, its_links) in enumerate(lines) for link in its_links)
    recipe = replace(
        stated,
        ingredients=(*(line for line, _ in lines), *stated.ingredients),
        title=fields.squeeze(markdown_blocks.words(opening[1])),
        description=fields.squeeze(" ".join([*(block.text for block in about), stated.description or ""])),
        tags=(*(fields.LIST_COMMA.split(fields.squeeze(markdown_blocks.words(tags))) if tags else ()), *stated.tags),
        servings=fields.squeeze(markdown_blocks.words(yields)) if yields else stated.servings,
        image=next((photo for block in about for photo in block.photos), stated.image),
        sub_recipes=recipe_links(links, document, any_url=True),
    )
    recipe = details.described(recipe, (fact for block in about for fact in facts.stated_in(block.text)), "label")
    found = (*markdown_blocks.blocks(method), *markdown_blocks.unshown(text, tokens))
    return outline.with_method(recipe, (replace(block, links=recipe_links(block.links, document)) for block in found))


def _check(tokens: Sequence[Token]) -> None:
    """The finer rules, for when the user asks for RecipeMD. A file that only looks like it is let off them."""
    opening, listed, _ = _sections(tokens)
    tags, yields = (_wrapped(opening[2:], tag) for tag in ("em", "strong"))
    if len(tags) > 1 or len(yields) > 1:
        raise InputError("not valid RecipeMD: tags and yields may each be given only once")
    amounts = [amount for token in yields for amount in fields.LIST_COMMA.split(markdown_blocks.words(token))]
    for item in _items(listed):
        if len(item) <= 1 and _wrapped(item, "em") == item:
            raise InputError("not valid RecipeMD: an ingredient has no name")
        children = item[0].children or []
        amounts += [children[1].content] if children and children[0].tag == "em" else []
    for amount in amounts:
        if not amount.strip().lstrip("-.,")[:1].isnumeric():
            raise InputError(f"not valid RecipeMD: the amount {amount.strip()[:40]!r} does not start with a number")


def _items(listed: Sequence[Token]) -> Iterator[list[Token]]:
    """The inline tokens of each outermost item."""
    inlines: list[Token] = []
    for token in listed:
        if token.type == "inline" and token.level > 1:
            inlines.append(token)
        elif token.type == "list_item_close" and token.level == 1:
            yield inlines
            inlines = []


def _sections(tokens: Sequence[Token]) -> tuple[Sequence[Token], Sequence[Token], Sequence[Token]]:
    if not tokens or tokens[0].tag != "h1":
        raise InputError("not valid RecipeMD: it must start with a first-level heading")
    rules = [index for index, token in enumerate(tokens) if token.type == "hr" and token.level == 0]
    if not rules:
        raise InputError("not valid RecipeMD: there is no --- before the ingredients")
    start, end = [*rules, len(tokens)][:2]
    listed = tokens[start + 1 : end]
    if any(token.level == 0 and token.nesting >= 0 and token.type not in (*_LISTS, "heading_open") for token in listed):
        raise InputError("not valid RecipeMD: there is no --- between the ingredients and the instructions")
    return tokens[:start], listed, tokens[end + 1 :]


def _wrapped(tokens: Sequence[Token], tag: str) -> list[Token]:
    """The paragraphs that are all in italics (the tags) or all in bold (the yields)."""
    outermost = ([c.tag for c in one.children or () if not c.level and (c.tag or c.content)] for one in tokens)
    return [token for token, tags in zip(tokens, outermost, strict=True) if tags == [tag, tag]]


def _lines(listed: Sequence[Token]) -> Iterator[tuple[str, list[SubRecipe]]]:
    """Yield each line with its links. All that an item holds, its sublists too, is one ingredient."""
    parts: list[str] = []
    links: list[SubRecipe] = []
    for token in listed:
        parts.append(markdown_blocks.words(token))
        links += markdown_blocks.links(token)
        if (token.type, token.level) in (("heading_close", 0), ("list_item_close", 1)):
            line = fields.squeeze(" ".join(parts))
            if line and clues.heading_words(line) != "ingredients":
                yield fields.heading(line) if token.type == "heading_close" else line, links
            parts, links = [], []

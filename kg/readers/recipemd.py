"""RecipeMD (https://recipemd.org): a title, then ingredients and steps, each below a dividing rule.

Its reference library turns amounts into decimals, so the layout is read here and the lines stay as written.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it.token import Token

from kg.errors import InputError
from kg.readers import fields, front_matter, markdown, outline
from kg.readers.document import Document, Found
from kg.recipe import Recipe

_TAG_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_LISTS = ("bullet_list_open", "ordered_list_open")


def read(document: Document) -> Iterator[Found]:
    """The one recipe in a file, or the way in which it breaks the format."""
    pairs, body = front_matter.split(document.text())
    yield document.attempt(lambda: to_recipe(markdown.tokenize(body), front_matter.details(pairs)))


def matches(tokens: Sequence[Token]) -> bool:
    """Whether a Markdown file has this layout, rather than rules between sections with headings of their own."""
    try:
        opening, listed, method = _sections(tokens)
    except InputError:
        return False
    headings = (block.text for block in markdown.blocks([*opening, *method]) if block.kind == "heading")
    labels = (block.text for block in markdown.blocks(listed) if block.kind == "heading")
    return (
        any(token.type in _LISTS for token in listed)
        and not any(outline.part_named(heading) == "ingredients" for heading in headings)
        and not any(outline.part_named(label) == "steps" for label in labels)
    )


def to_recipe(tokens: Sequence[Token], details: Recipe) -> Recipe:
    """The recipe in a file's tokens, over the `details` of its front matter."""
    opening, listed, method = _sections(tokens)
    inlines = [token for token in opening[2:] if token.type == "inline"]
    tags, yields = (_wrapped(inlines, tag) for tag in ("em", "strong"))
    prose = (markdown.words(token) for token in inlines if token is not tags and token is not yields)
    photos = (photo for block in markdown.blocks(opening) for photo in block.photos)
    recipe = replace(
        details,
        ingredients=tuple(_lines(listed)),
        title=fields.squeeze(markdown.words(opening[1])),
        description=fields.squeeze(" ".join(prose)) or details.description,
        tags=tuple(map(fields.squeeze, _TAG_COMMA.split(markdown.words(tags)))) if tags else details.tags,
        servings=fields.squeeze(markdown.words(yields)) if yields else details.servings,
        image=next(photos, details.image),
    )
    return outline.with_steps(recipe, markdown.blocks(method))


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


def _wrapped(inlines: Sequence[Token], tag: str) -> Token | None:
    """The paragraph that is all in italics (the tags) or all in bold (the yields)."""
    found = []
    for inline in inlines:
        outermost = [child for child in inline.children or () if child.level == 0 and (child.tag or child.content)]
        if [child.tag for child in outermost] == [tag, tag]:
            found.append(inline)
    return found[-1] if found else None


def _lines(listed: Sequence[Token]) -> Iterator[str]:
    """All that an item holds, its sublists too, is one ingredient."""
    parts: list[str] = []
    for token in listed:
        if token.type == "inline":
            parts.append(markdown.words(token))
        elif token.type == "heading_close" and token.level == 0:
            yield fields.heading(fields.squeeze(parts.pop()))
        elif token.type == "list_item_close" and token.level == 1:
            yield from filter(None, [fields.squeeze(" ".join(parts))])
            parts.clear()

"""RecipeMD (https://recipemd.org): a title, then ingredients and steps, each below a dividing rule.

Its reference library turns amounts into decimals, so the layout is read here and the lines stay as written.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it.token import Token

from kg.core.errors import InputError
from kg.core.recipe import Recipe
from kg.readers import clues, fields, front_matter, markdown, outline
from kg.readers.document import Document, Found

_LISTS = ("bullet_list_open", "ordered_list_open")


def read(document: Document) -> Iterator[Found]:
    """The one recipe in a file, or the way in which it breaks the format."""
    pairs, body = front_matter.split(document.text())
    tokens = markdown.tokenize(body)
    _check(tokens)
    yield document.attempt(lambda: to_recipe(tokens, front_matter.to_recipe(pairs)))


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
        and not any(clues.part_named(heading) == "ingredients" for heading in headings)
        and not any(clues.part_named(label) == "steps" for label in labels)
    )


def to_recipe(tokens: Sequence[Token], details: Recipe) -> Recipe:
    """The recipe in a file's tokens, over the `details` of its front matter."""
    opening, listed, method = _sections(tokens)
    inlines = [token for token in opening[2:] if token.type == "inline"]
    tags, yields = (next(reversed(_wrapped(inlines, tag)), None) for tag in ("em", "strong"))
    prose = (markdown.words(token) for token in inlines if token is not tags and token is not yields)
    photos = (photo for block in markdown.blocks(opening) for photo in block.photos)
    recipe = replace(
        details,
        ingredients=tuple(_lines(listed)),
        title=fields.squeeze(markdown.words(opening[1])),
        description=fields.squeeze(" ".join(prose)) or details.description,
        tags=tuple(map(fields.squeeze, fields.LIST_COMMA.split(markdown.words(tags)))) if tags else details.tags,
        servings=fields.squeeze(markdown.words(yields)) if yields else details.servings,
        image=next(photos, details.image),
    )
    return outline.with_steps(recipe, markdown.blocks(method))


def _check(tokens: Sequence[Token]) -> None:
    """The finer rules, for when the user asks for this format. A file that only looks like it is let off them."""
    opening, listed, _ = _sections(tokens)
    tags, yields = (_wrapped(opening[2:], tag) for tag in ("em", "strong"))
    if len(tags) > 1 or len(yields) > 1:
        raise InputError("not valid RecipeMD: tags and yields may each be given only once")
    amounts = [amount for token in yields for amount in fields.LIST_COMMA.split(markdown.words(token))]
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
    found = []
    for inline in tokens:
        outermost = [child for child in inline.children or () if child.level == 0 and (child.tag or child.content)]
        if [child.tag for child in outermost] == [tag, tag]:
            found.append(inline)
    return found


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

"""Markdown, and its dialect RecipeMD (https://recipemd.org): a title, then ingredients and steps, each below a rule.

RecipeMD's reference library turns amounts into decimals, so the layout is read here and the lines stay as written.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from markdown_it.tree import SyntaxTreeNode as Node

from kg.core import InputError, Recipe
from kg.readers import clues, details, facts, fields, front_matter, outline
from kg.readers.blocks import Block
from kg.readers.clues import Look, Section
from kg.readers.document import Document, Found
from kg.readers.markdown_blocks import LISTS, blocks, expanded, links, parse, unshown, words
from kg.readers.recipe_links import recipe_links


def read_recipemd(document: Document) -> Iterator[Found]:
    """The one recipe in a RecipeMD file, or the way in which it breaks that format."""
    return read(document, is_recipemd=True)


def read(document: Document, *, is_recipemd: bool = False) -> Iterator[Found]:
    """The recipes in a file. One that is laid out as RecipeMD is read as that."""
    pairs, body = front_matter.split(document.text())
    nodes, stated = parse(body := expanded(body)), front_matter.to_recipe(pairs)
    hidden = list(unshown(body, nodes))
    if is_recipemd:
        _check(nodes)
    if is_recipemd or _is_recipemd(nodes):
        yield document.attempt(_recipemd, nodes, hidden, stated, document)
    else:
        found = sorted([*blocks(nodes), *hidden], key=lambda block: block.line or 0) if hidden else blocks(nodes)
        yield from outline.read(_with_recipe_links(found, document), document, stated)


def with_method(recipe: Recipe, text: str) -> Recipe:
    """Return the recipe with the steps and notes of a method that is written in Markdown."""
    found = (*blocks(nodes := parse(text)), *unshown(text, nodes))
    return outline.with_method(recipe, (replace(block, links=()) for block in found))


def _with_recipe_links(found: Iterable[Block], document: Document) -> Iterator[Block]:
    return (replace(block, links=recipe_links(block.links, document)) if block.links else block for block in found)


def _is_recipemd(nodes: list[Node]) -> bool:
    """Return True if a file has RecipeMD's layout, rather than rules between sections or between recipes."""
    try:
        about, listed, method = _sections(nodes)
    except InputError:
        return False
    items = [item for item in listed if item.type == "list_item"]
    looks = [clues.look(words(item[0])) for item in items if item.children]
    return (
        bool(items)
        and all(block.names_section() is not Section.INGREDIENTS for block in blocks([*about, *method]))
        and all(block.names_section() in (None, Section.INGREDIENTS) for block in blocks(listed))
        and 2 * sum(look in (Look.ORDER, Look.FACT) for look in looks) <= len(looks)
        and sum(block.is_item and clues.has_unit(block.text) for block in blocks(about)) < 2
    )


def _recipemd(nodes: list[Node], hidden: list[Block], stated: Recipe, document: Document) -> Recipe:
    """Return the recipe in a file, with what its front matter has `stated`. All that an item holds is one line."""
    about, listed, method = _sections(nodes)
    tags, yields = (_wrapped(about, tag)[-1:] for tag in ("em", "strong"))
    described = list(blocks(node for node in about if node not in (*tags, *yields)))
    lines = [(text, one) for one in listed if (text := _text(one)) and clues.heading_words(text) != "ingredients"]
    linked = (replace(link, line=index) for index, (_, one) in enumerate(lines) for link in links(one))
    own = (fields.heading(text) if one.type == "heading" else text for text, one in lines)
    recipe = replace(
        stated,
        ingredients=(*own, *stated.ingredients),
        title=_text(nodes[0]),
        description=fields.squeeze(" ".join([*(block.text for block in described), stated.description or ""])),
        tags=(*fields.LIST_COMMA.split(_text(*tags)), *stated.tags),
        servings=_text(*yields) or stated.servings,
        image=next((photo for block in described for photo in block.photos), stated.image),
        sub_recipes=recipe_links(linked, document, any_url=True),
    )
    recipe = details.described(recipe, (fact for block in described for fact in facts.stated_in(block.text)), "label")
    return outline.with_method(recipe, _with_recipe_links([*blocks(method), *hidden], document))


def _check(nodes: list[Node]) -> None:
    """The finer rules, for when the user asks for RecipeMD. A file that only looks like it is let off them."""
    about, listed, _ = _sections(nodes)
    tags, yields = (_wrapped(about, tag) for tag in ("em", "strong"))
    if len(tags) > 1 or len(yields) > 1:
        raise InputError("not valid RecipeMD: tags and yields may each be given only once")
    items = [item.children for item in listed if item.type == "list_item"]
    if any(len(item) <= 1 and _wrapped(item, "em") == item for item in items):
        raise InputError("not valid RecipeMD: an ingredient has no name")
    openings = (one for item in items if item[0].type == "paragraph" for one in item[0][0][:1])
    amounts = [part for one in yields for part in fields.LIST_COMMA.split(words(one))]
    for amount in map(str.strip, (*amounts, *(words(one) for one in openings if one.type == "em"))):
        if not amount.lstrip("-.,")[:1].isnumeric():
            raise InputError(f"not valid RecipeMD: the amount {amount[:40]!r} does not start with a number")


def _sections(nodes: list[Node]) -> tuple[list[Node], list[Node], list[Node]]:
    """Return what stands below the title, the headings and items of the list, and the method."""
    if not nodes or nodes[0].tag != "h1":
        raise InputError("not valid RecipeMD: it must start with a first-level heading")
    if not (rules := [index for index, node in enumerate(nodes) if node.type == "hr"]):
        raise InputError("not valid RecipeMD: there is no --- before the ingredients")
    start, end = [*rules, len(nodes)][:2]
    if any(node.type not in (*LISTS, "heading") for node in nodes[start + 1 : end]):
        raise InputError("not valid RecipeMD: there is no --- between the ingredients and the instructions")
    listed = [one for node in nodes[start + 1 : end] for one in (node.children if node.type in LISTS else [node])]
    return nodes[1:start], listed, nodes[end + 1 :]


def _wrapped(nodes: list[Node], tag: str) -> list[Node]:
    """The paragraphs that are all in italics (the tags) or all in bold (the yields)."""
    paragraphs = (node for node in nodes if node.type == "paragraph")
    return [node for node in paragraphs if [one.tag for one in node[0].children if one.tag or one.content] == [tag]]


def _text(*nodes: Node) -> str:
    return fields.squeeze(" ".join(map(words, nodes)))

"""Markdown, with or without front matter."""

from collections.abc import Iterator
from dataclasses import replace

from kg.core.recipe import Recipe
from kg.readers import front_matter, markdown_blocks, outline, recipemd
from kg.readers.document import Document, Found
from kg.readers.recipe_links import recipe_links


def read_recipemd(document: Document) -> Iterator[Found]:
    """The one recipe in a RecipeMD file, or the way in which it breaks that format."""
    return read(document, is_recipemd=True)


def read(document: Document, *, is_recipemd: bool = False) -> Iterator[Found]:
    """The recipes in a file. One that is laid out as RecipeMD is read as that."""
    pairs, body = front_matter.split(document.text())
    body = markdown_blocks.expanded(body)
    tokens, stated = markdown_blocks.tokenize(body), front_matter.to_recipe(pairs)
    if is_recipemd:
        recipemd.check(tokens)
    if is_recipemd or recipemd.matches(tokens):
        yield document.attempt(lambda: recipemd.to_recipe(body, tokens, stated, document))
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

"""Markdown, with or without front matter."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from kg.core.recipe import Recipe
from kg.readers import clues, fields, front_matter, outline, plain_text
from kg.readers.document import Document, Found
from kg.readers.outline import Block

_TABLE_HEADERS = {"amount": 0, "quantity": 0, "qty": 0, "unit": 1, "units": 1}


def read(document: Document) -> Iterator[Found]:
    """The recipes in a file. One that is laid out as RecipeMD is read as that."""
    from kg.readers import recipemd

    pairs, body = front_matter.split(document.text())
    tokens = tokenize(body)
    if recipemd.matches(tokens):
        yield document.attempt(lambda: recipemd.to_recipe(tokens, front_matter.to_recipe(pairs)))
        return
    yield from outline.read(list(blocks(tokens)), front_matter.to_recipe(pairs), document)


def method(text: str) -> Recipe:
    """The steps and notes of a method that is written in Markdown."""
    return outline.with_steps(Recipe(ingredients=()), blocks(tokenize(text)))


def tokenize(text: str) -> list[Token]:
    """The text as CommonMark tokens, with tables."""
    return _parser().parse(text)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    """The headings, items and paragraphs. A row of a table is an item."""
    lists: list[Literal["bullet", "numbered"]] = []
    table: list[list[str]] | None = None
    for index, token in enumerate(tokens):
        if token.type in ("bullet_list_open", "ordered_list_open"):
            lists.append("bullet" if token.tag == "ul" else "numbered")
        elif token.type in ("bullet_list_close", "ordered_list_close"):
            lists.pop()
        elif token.type == "tr_open":
            table = [*(table or [])[:1], []]
        elif token.type == "inline" and table is not None:
            table[-1].append(fields.squeeze(words(token)))
        elif token.type == "tr_close" and table and len(table) > 1:
            yield Block("bullet", _table_line(*table))
        elif token.type == "table_close":
            table = None
        elif token.type == "inline":
            yield from _inline_blocks(token, tokens[index - 1], lists)
        else:
            yield from _raw_blocks(token)


def words(inline: Token) -> str:
    """The text of an inline token without its markup, with its line breaks."""
    parts = []
    for child in inline.children or ():
        if child.type in ("text", "code_inline"):
            parts.append(child.content)
        elif child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
            parts.append("\n")
    return "".join(parts)


def _raw_blocks(token: Token) -> Iterator[Block]:
    if token.type == "hr":
        yield Block("rule")
    elif token.type in ("code_block", "fence"):
        yield from plain_text.blocks(token.content)
    elif token.type == "html_block" and not token.content.lstrip().startswith(("<!--", "<script", "<style")):
        yield from plain_text.blocks(fields.without_markup(token.content))


def _inline_blocks(inline: Token, opener: Token, lists: Sequence[Literal["bullet", "numbered"]]) -> Iterator[Block]:
    children = [child for child in inline.children or () if child.type != "text" or child.content.strip(" :")]
    photos = tuple(str(child.attrs["src"]) for child in children if child.type == "image")
    line = inline.map[0] + 1 if inline.map else None
    text = fields.squeeze(words(inline))
    in_bold = [child.type for child in children] == ["strong_open", "text", "strong_close"] and not text.endswith(".")
    if opener.type == "heading_open":
        yield Block("heading", text, int(opener.tag[1]), line, photos)
    elif in_bold and not clues.is_measured(text) and not lists:
        yield Block("heading", text, outline.UNRANKED, line)
    elif lists:
        # A label right below a list item, with no blank line between, is no part of that item.
        item, _, last = words(inline).rpartition("\n")
        labelled = bool(item and clues.part_named(last))
        text = fields.squeeze(item) if labelled else text
        yield Block(lists[-1], fields.without_bullet(f"- {text}"), len(lists), line, photos)
        if labelled:
            yield Block("heading", last, outline.UNRANKED, line)
    else:
        yield from (replace(block, line=line) for block in plain_text.blocks(words(inline), wrapped=True))
        if photos:
            yield Block("paragraph", photos=photos)


def _table_line(header: list[str], row: list[str]) -> str:
    """The cells of a row, with the amount and the unit first."""
    cells = sorted(zip(header, row, strict=False), key=lambda cell: _TABLE_HEADERS.get(cell[0].lower(), 2))
    return " ".join(text for _, text in cells if text)

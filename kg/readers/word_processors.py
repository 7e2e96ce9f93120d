"""Word, OpenDocument and RTF files. Each library is imported when a file of its kind turns up."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from kg.core.recipe import Recipe, Unread
from kg.readers import clues, fields, html_text, limits, office_files, outline, plain_text, rich_text, unread
from kg.readers.blocks import Block
from kg.readers.confinement import confined
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.office_files import NOTE_END, NOTE_START

_TAB = "␉"
"""Stands for a tab in HTML, where a real one is only a space."""
_NOTE = re.compile(f"{NOTE_START}([^{NOTE_START}{NOTE_END}]*){NOTE_END}")

Converted = tuple[str, list[Unread], tuple[str, ...]]
"""A document as HTML, the paragraphs that may be missing from that, and the doubts."""


def read_docx(document: Document) -> Iterator[Found]:
    """Yield the recipes in a Word file. Its headers, footers and comments are unread text."""
    return _read_page(confined("Word", _open_docx, document.content(limits.DOWNLOAD_SIZE)), document)


def read_odt(document: Document) -> Iterator[Found]:
    """Yield the recipes in an OpenDocument text."""
    return _read_page(confined("OpenDocument", _open_odt, document.content(limits.DOWNLOAD_SIZE)), document)


def read_rtf(document: Document) -> Iterator[Found]:
    """Yield the recipes in an RTF file."""
    text, apart = confined("RTF", rich_text.as_text, document.content())
    limits.require(len(text) + len(apart), limits.TEXT_SIZE, "characters of text")
    pieces = (block.text for line in dict.fromkeys(apart.split("\n")) for block in plain_text.struck_out(line))
    asides = tuple(Unread("beside the text", piece) for piece in pieces if not clues.is_control(piece))
    return outline.read(plain_text.text_blocks(text), document, Recipe(ingredients=(), unread=asides))


def _open_docx(content: bytes) -> Converted:
    from kg.readers import word_files

    return word_files.as_html(content)


def _open_odt(content: bytes) -> Converted:
    opened = office_files.OpenDocument(content)
    return opened.html(opened.body), list(office_files.paragraphs(opened.packed)), office_files.embedded(opened.packed)


def _read_page(converted: Converted, document: Document) -> Iterator[Found]:
    source, paragraphs, doubts = converted
    limits.require(len(re.findall("<(?:p|li|br|td)[ >]", source)), limits.TEXT_LINES, "lines or paragraphs")
    page = html_text.parse(source.replace("\t", _TAB))
    limits.require(len(page.text_content()), limits.TEXT_SIZE, "characters of text")
    missed = unread.missed(paragraphs, [*html_text.lines(page), *_NOTE.findall(source)], page.text_content())
    stated = Recipe(
        ingredients=(), unread=tuple(one for one in missed if not clues.is_control(one.text)), doubts=doubts
    )
    blocks = list(_in_columns(_with_notes_below(html_text.blocks(page))))
    if not any(block.text for block in blocks):
        raise NoRecipeError("no recipe found: the document has no text; pictures and scans are not read")
    return outline.read(blocks, document, stated, "paragraph")


def _with_notes_below(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield replace(block, text=_NOTE.sub("", block.text).strip())
        yield from (Block("paragraph", f"Note: {note.strip()}") for note in _NOTE.findall(block.text) if note.strip())


def _in_columns(blocks: Iterable[Block]) -> Iterator[Block]:
    """Read paragraphs that tabs divide as the columns of a typed text."""
    for has_tabs, group in groupby(blocks, key=lambda block: block.kind == "paragraph" and _TAB in block.text):
        if has_tabs:
            found = plain_text.text_blocks("\n".join(block.text.replace(_TAB, "\t") for block in group))
            yield from (replace(block, line=None, gap=False) for block in found)
        else:
            yield from (replace(block, text=fields.squeeze(block.text.replace(_TAB, " "))) for block in group)

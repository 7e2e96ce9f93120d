"""Word, OpenDocument and RTF texts, which are read as the web page that they would make."""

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


def read(document: Document) -> Iterator[Found]:
    """Yield the recipes in a file. Its headers, footers and comments are unread text."""
    source, paragraphs, doubts = confined("document", _as_html, document.content(limits.DOWNLOAD_SIZE))
    limits.require(len(re.findall("<(?:p|li|br|td)[ >]", source)), limits.TEXT_LINES, "lines or paragraphs")
    page = html_text.parse(source.replace("\t", _TAB))
    limits.require(len(page.text_content()), limits.TEXT_SIZE, "characters of text")
    missed = unread.missed(paragraphs, [*html_text.lines(page), *_NOTE.findall(source)], page.text_content())
    asides = tuple(piece for piece in missed if not clues.is_control(piece.text))
    blocks = list(_in_columns(_with_notes_below(html_text.blocks(page))))
    if not any(block.text for block in blocks):
        raise NoRecipeError("no recipe found: the document has no text; pictures and scans are not read")
    return outline.read(blocks, document, Recipe(ingredients=(), unread=asides, doubts=doubts), "paragraph")


def _as_html(content: bytes) -> tuple[str, list[Unread], tuple[str, ...]]:
    """Return a document as HTML, the paragraphs that may be missing from that, and the doubts."""
    if not content.startswith(b"PK"):
        return rich_text.as_html(content), [], ()
    if "content.xml" not in office_files.package(content).namelist():
        from kg.readers import word_files  # It loads mammoth.

        return word_files.as_html(content)
    opened = office_files.OpenDocument(content)
    return opened.html(opened.body), list(office_files.paragraphs(opened.packed)), office_files.embedded(opened.packed)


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

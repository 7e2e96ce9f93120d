"""Word, OpenDocument and RTF files. Each library is imported when a file of its kind turns up."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from kg.core.decoding import decode
from kg.core.recipe import Recipe
from kg.readers import fields, html_text, limits, office_files, outline, plain_text
from kg.readers.blocks import Block
from kg.readers.document import Document, Found, NoRecipeError

if TYPE_CHECKING:
    from odfdo import Element

_TAB = "␉"
"""Stands for a tab in HTML, where a real one is only a space."""
_WORD_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Heading 1'] => h2:fresh
p[style-name='Heading 2'] => h3:fresh
p[style-name='Heading 3'] => h4:fresh
p[style-name='Heading 4'] => h5:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
"""
_ODF_TAGS = {
    "text:p": "p",
    "text:list": "ul",
    "text:list-item": "li",
    "text:line-break": "br",
    "text:note-body": "div",
    "table:table": "table",
    "table:table-row": "tr",
    "table:table-cell": "td",
    "draw:text-box": "div",
}
_ODF_UNSEEN = ("text:tracked-changes", "text:note-citation", "office:binary-data", "dc:creator", "dc:date", "svg:title")
_RTF_ASIDES = re.compile(r"(?:\\\*)?\\(?:footnote|annotation|header[lrf]?|footer[lrf]?|shp(?:inst|txt)?)(?![a-z])")
"""Groups whose text striprtf would drop: footnotes, comments, headers and text boxes."""


def read_docx(document: Document) -> Iterator[Found]:
    """Yield the recipes in a Word file. Its headers, footers and comments are unread text."""
    import mammoth

    package = office_files.package(document)
    with office_files.library_errors("Word"):
        no_images = mammoth.images.img_element(lambda _: {})
        options = {"style_map": _WORD_STYLES, "ignore_empty_paragraphs": False, "include_embedded_style_map": False}
        page = mammoth.convert_to_html(package, convert_image=no_images, **options).value
        margins = office_files.margin_texts(package, r"word/(header|footer|comments)\d*\.xml")
    yield from _read_page(page, document, Recipe(ingredients=(), unread=margins))


def read_odt(document: Document) -> Iterator[Found]:
    """Yield the recipes in an OpenDocument text."""
    import odfdo

    package = office_files.package(document)
    with office_files.library_errors("OpenDocument"):
        page = "".join(_odf_html(odfdo.Document(package).body, 0))
        margins = office_files.margin_texts(package, r"(styles)\.xml")
    yield from _read_page(page, document, Recipe(ingredients=(), unread=margins))


def read_rtf(document: Document) -> Iterator[Found]:
    """Yield the recipes in an RTF file."""
    from striprtf.striprtf import rtf_to_text

    source = _RTF_ASIDES.sub(r"\\par ", decode(document.content()))
    with office_files.library_errors("RTF"):
        text = rtf_to_text(re.sub(r"\\pntext\b", "", source), errors="replace")  # type: ignore[no-untyped-call]
    limits.require(len(text), limits.TEXT_SIZE, "characters of text")
    # A row of a table comes as "2|eggs|".
    text = re.sub(r"(?m)^.*\|$", lambda row: row[0].rstrip("|").replace("|", "\t"), text)
    yield from outline.read(plain_text.text_blocks(text), document)


def _read_page(page: str, document: Document, stated: Recipe) -> Iterator[Found]:
    blocks = list(_in_columns(html_text.blocks(html_text.parse(page.replace("\t", _TAB)))))
    if not any(block.text for block in blocks):
        raise NoRecipeError("no recipe found: the document has no text; pictures and scans are not read")
    yield from outline.read(blocks, document, stated, "paragraph")


def _in_columns(blocks: Iterable[Block]) -> Iterator[Block]:
    """Read paragraphs that tabs divide as the columns of a typed text."""
    for has_tabs, group in groupby(blocks, key=lambda block: block.kind == "paragraph" and _TAB in block.text):
        if has_tabs:
            found = plain_text.text_blocks("\n".join(block.text.replace(_TAB, "\t") for block in group))
            yield from (replace(block, line=None, gap=False) for block in found)
        else:
            yield from (replace(block, text=fields.squeeze(block.text.replace(_TAB, " "))) for block in group)


def _odf_html(element: "Element", depth: int) -> Iterator[str]:
    if depth > limits.NESTING:
        raise limits.too_deep()
    tag = _ODF_TAGS.get(element.tag, "span")
    if element.tag == "text:h":
        tag = f"h{min(int(str(element.get_attribute('text:outline-level') or 1)) + 1, 6)}"
    elif tag == "p" and element.get_attribute("text:style-name") == "Title":
        tag = "h1"
    if element.tag in ("text:s", "text:tab"):
        yield " " if element.tag == "text:s" else "\t"
    elif tag == "br":
        yield "<br>"
    elif element.tag not in _ODF_UNSEEN:
        yield f"<{tag}>{escape(element.text or '')}"
        for child in element.children:
            yield from _odf_html(child, depth + 1)
        yield f"</{tag}>"
    yield escape(element.tail or "")

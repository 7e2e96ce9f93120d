"""PDF files that hold their text as text."""

import io
import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator

from pypdf import PdfReader

from kg.core.errors import InputError
from kg.readers import clues, limits, office_files, outline, plain_text
from kg.readers.document import Document, Found

_FEWEST_LETTERS = 20
"""On a page with a picture. A scanner may stamp a page's number or a date on it."""
_SCAN = "a scan or a picture, with no text to read; run it through OCR first"


def read(document: Document) -> Iterator[Found]:
    """Yield the recipes in a file, and a report for its pages that are only pictures."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    content = io.BytesIO(document.content(limits.DOWNLOAD_SIZE))
    pages: list[str] = []
    scans: list[str] = []
    size = 0
    with office_files.library_errors("PDF"):
        reader = PdfReader(content)
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError("the PDF is protected by a password")
        limits.require(len(reader.pages), limits.PDF_PAGES, "pages")
        for number, page in enumerate(reader.pages, 1):
            laid_out = (
                page.extract_text(extraction_mode="layout", layout_mode_strip_rotated=False)
                if "/Contents" in page
                else ""
            )
            pages.append(_whole(laid_out, page.extract_text()))
            size += len(pages[-1]) - pages[-1].count(" ")
            limits.require(size, limits.TEXT_SIZE, "characters of text")
            if sum(map(str.isalpha, pages[-1])) < _FEWEST_LETTERS and len(page.images):
                scans.append(str(number))
    if sum(map(str.isalpha, "".join(pages))) < _FEWEST_LETTERS or len(scans) == len(pages):
        raise InputError(f"the PDF is {_SCAN}")
    if scans:
        yield document.skip(f"page {', '.join(scans)} of the PDF is {_SCAN}")
    text = "\n".join(_without_margins(pages)).replace("\xa0", " ")
    yield from outline.read(plain_text.text_blocks(text), document)


def _whole(laid_out: str, plain: str) -> str:
    """Return a page with its columns and gaps, unless laying it out lost text, as it does that of embedded forms."""
    text = laid_out if sum(map(str.isalpha, laid_out)) >= sum(map(str.isalpha, plain)) else plain
    return "".join(unicodedata.normalize("NFKC", letter) if "ﬀ" <= letter <= "ﬆ" else letter for letter in text)


def _without_margins(pages: list[str]) -> Iterator[str]:
    """Yield the pages without their numbers, or a first or last line that most of them have."""
    split = [page.strip("\n").split("\n") for page in pages]
    edges = Counter(line.strip() for lines in split for line in {lines[0], lines[-1]})
    for lines in split:
        for edge in (-1, 0):
            text = lines[edge].strip() if lines else ""
            is_running = (
                edges[text] > max(1, len(pages) // 2) and not clues.names_food(text) and not clues.section_named(text)
            )
            if lines and (text.strip("- ").isdigit() or is_running):
                del lines[edge]
        yield "\n".join(lines).strip("\n")

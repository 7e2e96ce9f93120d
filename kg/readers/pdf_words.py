"""The words of a PDF with their places, as PDFium draws them: filled-in forms and typed annotations too."""

import ctypes
import math
import re
import statistics
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from kg.core import InputError
from kg.readers import fields, limits

Box = tuple[float, float, float, float]
LOST = "\ufffd"
"""Stands for a glyph whose letters the file does not give."""

_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx", re.I)
_MOST_SHAPES = 2_000
"""A page with more is a drawing, and its shapes are no bullets."""


class Word(NamedTuple):
    """A word, or several on one line. Places are in points, from the top left of the page as it is read."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False


class Page(NamedTuple):
    words: list[Word]
    asides: list[str]
    """Comments, and text that is struck out or runs another way."""
    top: float
    bottom: float
    has_picture: bool


def pages(content: bytes) -> list[Page]:
    """Return the pages of a file. One that is encrypted with an empty password opens like any other."""
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is protected by a password") from None
        raise
    with document:
        limits.require(len(document), limits.PDF_PAGES, "pages")
        document.init_forms()
        found = [_page(document, index) for index in range(len(document))]
    size = sum(len(word.text) for page in found for word in page.words)
    limits.require(size, limits.TEXT_SIZE, "characters of text")
    return found


def _page(document: pdfium.PdfDocument, index: int) -> Page:
    page = document[index]
    if notes := [note for note in _annotations(page, document) if note[0] != raw.FPDF_ANNOT_LINK]:
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)  # It makes what annotations show a part of the page.
        page.close()
        page = document[index]
    shapes = [shape.get_bounds() for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
    shapes = shapes if len(shapes) <= _MOST_SHAPES else []
    strokes = [box for box in shapes if box[3] - box[1] < 2.5]
    strokes += (box for kind, _, box in notes if kind == raw.FPDF_ANNOT_STRIKEOUT)
    turned = _words(page.get_textpage(), strokes)
    turn = statistics.mode([turn for turn, _ in turned if turn is not None] or [0])
    words = [word for its_turn, word in turned if its_turn == turn]
    asides = [" ".join(word.text for its_turn, word in turned if its_turn != turn)]
    for kind, text, box in notes:
        lines = list(filter(None, map(fields.squeeze, text.splitlines())))
        asides += lines
        left, top, right, bottom = _upright(box, turn)
        drawn = (left - 2 <= word.left <= right and top <= word.baseline <= bottom + 2 for word in words)
        if lines and kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT) and not any(drawn):
            words += (Word(line, left, left + 5 * len(line), top + 11 * n, 10) for n, line in enumerate(lines, 1))
    words += _bullets([_upright(box, turn) for box in shapes], words)
    _, top, _, bottom = _upright(page.get_bbox(), turn)
    has_picture = next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None) is not None
    page.close()
    return Page(words, asides, top, max(bottom, top + 1), has_picture)


def _annotations(page: pdfium.PdfPage, document: pdfium.PdfDocument) -> Iterator[tuple[int, str, Box]]:
    """Yield the kind, the text and the place of each annotation and form field."""
    buffer, rectangle = (ctypes.c_ushort * limits.RECIPE_LENGTH)(), raw.FS_RECTF()
    room = ctypes.sizeof(buffer)
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        sizes = [raw.FPDFAnnot_GetFormFieldValue(document.formenv, annotation, buffer, room) if document.formenv else 0]
        for key in (b"V", b"Contents", b"RC"):
            sizes += [raw.FPDFAnnot_GetStringValue(annotation, key, buffer, room)] if sizes[-1] <= 2 else []
        limits.require(sizes[-1] // 2, limits.RECIPE_LENGTH, "characters in an annotation")
        text = fields.without_markup(ctypes.string_at(buffer, max(sizes[-1] - 2, 0)).decode("utf-16-le", "replace"))
        raw.FPDFAnnot_GetRect(annotation, rectangle)
        box = rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
        yield raw.FPDFAnnot_GetSubtype(annotation), "" if text in ("Off", "On", "Yes") else text, box
        raw.FPDFPage_CloseAnnot(annotation)


def _upright(box: Box, turn: int) -> Box:
    """Return the left, top, right and bottom of a box, for a reader whose lines run `turn` quarters anticlockwise."""
    left, right, top, bottom = *sorted(box[::2]), *sorted((-box[1], -box[3]))
    for _ in range(turn):
        left, top, right, bottom = -bottom, left, -top, right
    return left, top, right, bottom


def _words(text: pdfium.PdfTextPage, strokes: list[Box]) -> list[tuple[int | None, Word]]:
    """Return each word with the direction of its line; None if it is aslant or struck out."""
    limits.require(text.count_chars(), limits.TEXT_SIZE, "characters of text")
    box, matrix, font = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    x, y, handle = ctypes.c_double(), ctypes.c_double(), text.raw
    words, letters = list[tuple[int | None, Word]](), ""
    for index in range(text.count_chars()):
        last = words[-1] if letters else None  # A space has none, and ends the word.
        if not (letters := _letters(text, index)):
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetMatrix(handle, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.a, matrix.b) or 1
        quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        turn = round(quarters) % 4
        left, _, right, _ = _upright((box.left, box.bottom, box.right, box.top), turn)
        baseline = _upright((x.value, y.value, x.value, y.value), turn)[1]
        across = (stroke for stroke in strokes if stroke[0] <= (left + right) / 2 <= stroke[2] and not turn)
        is_struck = any(0.15 < ((low + high) / 2 - y.value) / size < 0.5 for _, low, _, high in across)
        way = None if is_struck or abs(quarters - round(quarters)) > 0.1 else turn
        if last and last[0] == way and (way is None or _adjoins(last[1], left, baseline)):
            words[-1] = way, last[1]._replace(text=last[1].text + letters, right=max(right, last[1].right))
        else:
            font.value = b""
            raw.FPDFText_GetFontInfo(handle, index, font, len(font), None)
            words.append((way, Word(letters, left, right, baseline, size, bool(_BOLD.search(font.value)))))
    return words


def _adjoins(word: Word, left: float, baseline: float) -> bool:
    return abs(baseline - word.baseline) < 0.1 * word.size and word.left - 1 <= left < word.right + 0.25 * word.size


def _letters(text: pdfium.PdfTextPage, index: int) -> str:
    """Return what a glyph stands for; nothing for a space. A ligature may be given as a space that has ink."""
    code = raw.FPDFText_GetUnicode(text.raw, index)
    if 32 < code < 127:
        return chr(code)
    if raw.FPDFText_IsHyphen(text.raw, index) or code == 0xAD:
        return "-"
    letter = chr(code) if code < 0x110000 else LOST
    if letter.isspace() or 0xD800 <= code < 0xE000:  # Half of a pair is a picture, such as an emoji.
        left, bottom, right, top = text.get_charbox(index)
        has_ink = min(top - bottom, right - left) > 2 and not raw.FPDFText_IsGenerated(text.raw, index)
        return LOST if code == 32 and has_ink else ""
    if "ﬀ" <= letter <= "ﬆ":
        return unicodedata.normalize("NFKC", letter)
    return LOST if unicodedata.category(letter) in ("Cc", "Cn") else letter


def _bullets(shapes: list[Box], words: list[Word]) -> list[Word]:
    """Return a bullet for each dot or check box that is drawn just before a word, as browsers draw them."""
    dots = [box for box in shapes if 2 < box[2] - box[0] < 14 and abs(box[2] - box[0] - (box[3] - box[1])) < 1]
    found = {}
    for _, top, right, bottom in dots:
        level = [word for word in words if 0 < word.baseline - (top + bottom) / 2 < 0.7 * word.size]
        after = min((word for word in level if word.right > right + 2), key=lambda word: word.left, default=None)
        if after and 0 < after.left - right < 2 * after.size and after.text != "•":
            right = after.left - 0.2 * after.size
            found[after] = Word("•", right - 0.2 * after.size, right, after.baseline, after.size)
    return list(found.values())

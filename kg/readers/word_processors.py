"""Word, OpenDocument and RTF texts, which are read as the web page that they would make."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from html import escape
from itertools import groupby
from posixpath import join, normpath

from lxml import etree

from kg.core import Recipe, Unread
from kg.core.decoding import decode
from kg.readers import clues, fields, html_text, keys, limits, office_files, outline, plain_text, unread
from kg.readers.blocks import Block
from kg.readers.confinement import confined
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.office_files import NOTE_END, NOTE_START, attribute

_TAB = "␉"
"""Stands for a tab in HTML, where a real one is only a space."""
_NOTE = re.compile(f"{NOTE_START}([^{NOTE_START}{NOTE_END}]*){NOTE_END}")
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_WRAPPERS = ("fldSimple", "customXml", "moveTo", "dir", "bdo")
_NO_TEXT = ("moveFrom", "del", "proofErr", "bookmarkStart", "bookmarkEnd", "rFonts", "lang", "sz", "szCs", "color")
"""Deleted text, and formatting that would only make mammoth slower."""
_SHOWN_GROUPS = re.compile(r"(?:\\\*)?\\(?:shp(?:inst|txt)?|do|dptxbxtext)(?![a-z])")
"""The text boxes of RTF, which striprtf would drop."""
_TOKEN = re.compile(r"\\([a-z]{1,32})(-?\d{1,10})? ?|\\'\w\w|\\.|[{}]|[^\\{}]+", re.S)
_SWITCHES = {"strike", "striked", "deleted", "v"}
_ASIDE = re.compile(r"footnote|annotation|(?:header|footer)[lrf]?")
_REWRITTEN = {"fldinst": "\\*\\unknown ", "super": "\\super  ", "pntext": "", "listtext": ""}
"""striprtf would print a link's address, join a raised 1/2 to the number before it, and drop a list's bullets."""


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
        return _rtf_html(content), [], ()
    if "content.xml" not in office_files.package(content).namelist():
        return _word_html(content)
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


def _word_html(content: bytes) -> tuple[str, list[Unread], tuple[str, ...]]:
    """What mammoth would drop or misread is first rewritten as plain runs of text."""
    import mammoth

    packed = office_files.package(content)
    main = next(filter(re.compile(r"word/document\d*\.xml").fullmatch, packed.namelist()), "word/document.xml")
    body = office_files.xml(packed, main)
    chunks = _simplify(body, packed)
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as copy:
        copy.writestr(main, etree.tostring(body))
        for name in {"_rels/.rels", "word/styles.xml", "word/numbering.xml"}.intersection(packed.namelist()):
            copy.writestr(name, packed.read(name))
    options = {"style_map": keys.WORD_STYLES, "ignore_empty_paragraphs": False, "include_embedded_style_map": False}
    page = mammoth.convert_to_html(rewritten, **options).value
    page = re.sub(r"<p>␚(\d+)</p>", lambda found: chunks[int(found[1])], page)
    return page, list(office_files.paragraphs(packed, {main: body})), office_files.embedded(packed)


def _simplify(body: etree._Element, packed: zipfile.ZipFile) -> list[str]:
    """Rewrite the body, and return the HTML of the chunks that it has placeholders for."""
    etree.strip_elements(body, *(_W + name for name in (*_NO_TEXT, "commentReference")), "{*}blip", "{*}imagedata")
    etree.strip_tags(body, *(_W + name for name in (*_WRAPPERS, "hyperlink")))
    styles = office_files.xml(packed, "word/styles.xml")
    struck = {attribute(style, "styleId") for style in styles if _is_struck(style.find(f"{_W}rPr"))} - {""}
    for looks in body.iter(f"{_W}rPr"):
        if _is_struck(looks) or attribute(looks.find(f"{_W}rStyle"), "val") in struck:
            looks[:] = [etree.Element(f"{_W}strike")]
    for fraction in reversed(list(body.iter(f"{_MATH}f"))):
        _write(fraction, f" {'/'.join(_text(part) for part in fraction.iterchildren('{*}num', '{*}den'))} ")
    for equation in list(body.iter(f"{_MATH}oMathPara", f"{_MATH}oMath")):
        _write(equation, _text(equation))
    for kind in ("footnote", "endnote"):
        notes = {attribute(note, "id"): note for note in office_files.xml(packed, f"word/{kind}s.xml")}
        for anchor in list(body.iter(f"{_W}{kind}Reference")):
            _write(anchor, f"{NOTE_START}{' '.join(map(_text, notes.get(attribute(anchor, 'id'), ())))}{NOTE_END}")
    for choices in list(body.iter(f"{_W}ddList")):
        chosen = choices.findall(f"{_W}listEntry")[int(attribute(choices.find(f"{_W}result"), "val") or 0) :][:1]
        next(choices.iterancestors(f"{_W}r")).append(_write(choices, "".join(attribute(one, "val") for one in chosen)))
    for art in list(body.iterfind(".//{*}textpath[@string]")):
        next(art.iterancestors(f"{_W}r")).append(_write(art, f"{NOTE_START}{art.get('string')}{NOTE_END}"))
    targets = {link.get("Id"): link.get("Target") for link in office_files.xml(packed, "word/_rels/document.xml.rels")}
    chunks: list[str] = []
    for chunk in list(body.iter(f"{_W}altChunk")):
        name = normpath(join("word", targets[attribute(chunk, "id")])).lstrip("/")
        _write(chunk, f"␚{len(chunks)}").tag = f"{_W}p"
        chunks.append(_chunk_html(packed.read(name)))
    return chunks


def _is_struck(looks: etree._Element | None) -> bool:
    switches = () if looks is None else looks.iterchildren(f"{_W}strike", f"{_W}dstrike", f"{_W}vanish")
    return any(attribute(switch, "val") not in ("0", "false", "off") for switch in switches)


def _text(element: etree._Element) -> str:
    return "".join(element.itertext("{*}t"))


def _write(element: etree._Element, text: str) -> etree._Element:
    """Make an element a run with a text."""
    element.clear()
    element.tag = f"{_W}r"
    etree.SubElement(element, f"{_W}t").text = text
    return element


def _chunk_html(content: bytes) -> str:
    """Return a file that Word would merge into the text: another Word file, RTF, a saved page, HTML or plain text."""
    if content.startswith(b"PK"):
        page, paragraphs, _ = _word_html(content)
        return page + "".join(f"<p>{escape(piece.text)}</p>" for piece in paragraphs if escape(piece.text) not in page)
    if content.startswith(b"{\\rtf"):
        return _rtf_html(content)
    if (message := message_from_bytes(content, policy=policy.default)).is_multipart():
        from kg.readers.mail import body_html  # It loads the libraries for web pages.

        return body_html(message)
    text = decode(content)
    return text if re.search(r"</\w+>", text) else f"<pre>{escape(text)}</pre>"


def _rtf_html(content: bytes) -> str:
    """striprtf knows no formatting. Footnotes, comments, margins and hidden text come last, struck out."""
    from striprtf.striprtf import rtf_to_text

    shown, apart = [], ["{"]
    groups: list[set[str]] = [set()]
    for token in _TOKEN.finditer(_SHOWN_GROUPS.sub(r"\\par ", decode(content))):
        text, word = _REWRITTEN.get(token[1], token[0]), token[1] or ""
        if text in ("{", "}"):
            groups[-1:] = groups[-1:] * (2 if text == "{" else len(groups) == 1)
        elif word in _SWITCHES:
            groups[-1] = groups[-1] - {word} if token[2] == "0" else groups[-1] | {word}
        elif word == "plain":
            groups[-1] = groups[-1] - _SWITCHES
        elif _ASIDE.fullmatch(word):
            groups[-1] = {"aside"}
        elif text == "\\*" or word in ("pict", "fldinst"):
            groups[-1] = groups[-1] | {"no text"}
        if groups[-1] and "no text" not in groups[-1] and (word == "u" or not (word or text in ("{", "}"))):
            apart.append(text)
        else:
            shown.append(text)
            apart.append("\\par " if word == "par" or word in _SWITCHES or _ASIDE.fullmatch(word) else "")
    text, left_out = (rtf_to_text("".join(part), errors="replace") for part in (shown, [*apart, "}"]))  # type: ignore[no-untyped-call]
    # A row of a table comes as "2|eggs|".
    lines = (line.rstrip("|").replace("|", "\t") if line.endswith("|") else line for line in text.split("\n"))
    asides = dict.fromkeys(left_out.split("\n"))
    return "".join([*(f"<p>{escape(line)}</p>" for line in lines), *(f"<s>{escape(line)}</s>" for line in asides)])

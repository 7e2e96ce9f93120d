"""Turn a Word file into HTML. What mammoth would drop or misread is first rewritten as plain runs of text."""

import io
import re
import zipfile
from email import message_from_bytes, policy
from html import escape
from posixpath import join, normpath

import mammoth
from lxml import etree

from kg.core.decoding import decode
from kg.core.recipe import Unread
from kg.readers import mail, office_files, rich_text
from kg.readers.office_files import NOTE_END, NOTE_START, attribute

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Heading 1'] => h2:fresh
p[style-name='Heading 2'] => h3:fresh
p[style-name='Heading 3'] => h4:fresh
p[style-name='Heading 4'] => h5:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
"""
_WRAPPERS = ("fldSimple", "customXml", "moveTo", "dir", "bdo")
_NO_TEXT = ("moveFrom", "del", "proofErr", "bookmarkStart", "bookmarkEnd", "rFonts", "lang", "sz", "szCs", "color")
"""Deleted text, and formatting that would only make mammoth slower."""
_STRUCK = (f"{_W}strike", f"{_W}dstrike", f"{_W}vanish")
_CHUNK = re.compile(r"<p>␚(\d+)</p>")


def as_html(content: bytes) -> tuple[str, list[Unread], tuple[str, ...]]:
    """Return the page, every paragraph of the file for comparing with it, and the doubts."""
    packed = office_files.package(content)
    main = next(filter(re.compile(r"word/document\d*\.xml").fullmatch, packed.namelist()), "word/document.xml")
    body = office_files.xml(packed, main)
    chunks = _simplify(body, packed)
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as copy:
        copy.writestr(main, etree.tostring(body))
        for name in {"_rels/.rels", "word/styles.xml", "word/numbering.xml"}.intersection(packed.namelist()):
            copy.writestr(name, packed.read(name))
    options = {"style_map": _STYLES, "ignore_empty_paragraphs": False, "include_embedded_style_map": False}
    page = _CHUNK.sub(lambda found: chunks[int(found[1])], mammoth.convert_to_html(rewritten, **options).value)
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
    switches = () if looks is None else looks.iterchildren(*_STRUCK)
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
        page, paragraphs, _ = as_html(content)
        return page + "".join(f"<p>{escape(piece.text)}</p>" for piece in paragraphs if escape(piece.text) not in page)
    if content.startswith(b"{\\rtf"):
        return rich_text.as_html(content)
    if (message := message_from_bytes(content, policy=policy.default)).is_multipart():
        return mail.body_html(message)
    text = decode(content)
    return text if re.search(r"</\w+>", text) else f"<pre>{escape(text)}</pre>"

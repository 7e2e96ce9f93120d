"""What the readers of documents and spreadsheets share: both are zip files of XML."""

import io
import re
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from html import escape

from lxml import etree

from kg.core import InputError, Unread
from kg.readers import fields, keys, limits

NOTE_START, NOTE_END = "⟦", "⟧"
"""They enclose a footnote where it is anchored."""

_EMBEDDED = re.compile(r"/embeddings/|^Object \d+$")
_ODF_EMPTY: dict[str, str] = keys.FILES["odf_empty"]


def package(content: bytes) -> zipfile.ZipFile:
    """Return the zip file that a document is, once it is known to unpack within the limits."""
    packed = zipfile.ZipFile(io.BytesIO(content))
    most = limits.UNPACKED_SIZE + limits.UNPACKED_RATIO * len(content)
    limits.require(sum(entry.file_size for entry in packed.infolist()), most, "unpacked bytes")
    return packed


def xml(packed: zipfile.ZipFile, name: str) -> etree._Element:
    """Return the tree of a member; an empty one if there is no such member."""
    if name not in packed.namelist():
        return etree.Element("missing")
    limits.require(packed.getinfo(name).file_size, limits.RECORD_SIZE, "bytes of XML in one document")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(packed.read(name), parser)


def attribute(element: etree._Element | None, name: str) -> str:
    """Return an attribute by its name without the namespace, or nothing."""
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), "")


def paragraphs(packed: zipfile.ZipFile, trees: dict[str, etree._Element] | None = None) -> Iterator[Unread]:
    """Yield the text of headers, comments, drawings and a Word file's body. `trees` stand in for members."""
    for name in packed.namelist():
        place = next((place for pattern, place in keys.FILES["places"].items() if re.search(pattern, name)), None)
        if place and name.endswith(".xml"):
            root = deepcopy(trees[name]) if trees and name in trees else xml(packed, name)
            etree.strip_elements(root, "{*}instrText", "{*}del", "{*}posOffset", "{*}align", with_tail=False)
            for line_break in root.iter("{*}br", "{*}cr", "{*}line-break", "{*}tab", "{*}s"):
                line_break.text = " " if etree.QName(line_break).localname in ("tab", "s") else "\n"
            for paragraph in reversed(list(root.iter("{*}p", *("{*}text", "{*}v") * (name != "styles.xml")))):
                lines = map(fields.squeeze, "".join(paragraph.itertext()).split("\n"))
                yield from (Unread(place, line) for line in lines if any(map(str.isalpha, line)))
                paragraph.clear(keep_tail=True)  # It may stand within another.


def embedded(packed: zipfile.ZipFile) -> tuple[str, ...]:
    """Return a doubt if a document shows another program's file, other than the figures of a chart."""
    names = packed.namelist()
    is_shown = sum(bool(_EMBEDDED.search(name)) for name in names) > sum("charts/chart" in name for name in names)
    return ("it holds an embedded object, which is not read; paste that as text",) if is_shown else ()


class OpenDocument:
    """An OpenDocument file, whose text and cells it gives as HTML."""

    def __init__(self, content: bytes) -> None:
        self.packed = package(content)
        root = xml(self.packed, "content.xml")
        self.body = root.find("{*}body")
        if self.body is None:
            raise InputError("the OpenDocument file is damaged: it has no content")
        trees = (xml(self.packed, "styles.xml"), root)
        self._styles = {attribute(one, "name"): one for tree in trees for one in tree.iter("{*}style", "{*}list-style")}

    def html(self, element: etree._Element) -> str:
        """Return an element as HTML, without the text that follows it."""
        name = etree.QName(element).localname
        if name in _ODF_EMPTY:
            return _ODF_EMPTY[name]
        parts = (self.html(child) + escape(child.tail or "") for child in element.iterchildren(etree.Element))
        inner = escape(element.text or "") + "".join(parts)
        if name in ("note-body", "annotation", "title", "desc"):
            return f"{NOTE_START}{escape(fields.squeeze(fields.without_markup(inner)))}{NOTE_END}"
        inner = inner or escape(attribute(element, "current-value") or attribute(element, "label"))
        style = self._styles.get(attribute(element, "style-name"), etree.Element("none"))
        look = partial(attribute, style.find("{*}text-properties"))
        is_struck = look("text-line-through-style") not in ("", "none") or look("display") == "none"
        is_raised = look("text-position").startswith(("super", "33"))
        for tag, is_so in {"s": is_struck, "sup": is_raised, "b": look("font-weight") == "bold"}.items():
            inner = f"<{tag}>{inner}</{tag}>" if is_so and inner else inner
        tag = keys.FILES["odf_tags"].get(name, "")
        if name == "h":
            tag = f"h{min(int(attribute(element, 'outline-level') or 1) + 1, 6)}"
        elif "Title" in (attribute(element, "style-name"), attribute(style, "parent-style-name")):
            tag = "h1"
        elif name == "list" and attribute(style.find("{*}list-level-style-number[1]"), "level") == "1":
            tag = "ol"
        return f"<{tag}>{inner}</{tag}>" if tag else inner

"""What the readers of documents and spreadsheets share."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from kg.core.errors import InputError
from kg.core.recipe import Unread
from kg.readers import clues, fields, limits
from kg.readers.document import Document


@contextmanager
def library_errors(kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into an `InputError`, and keep its warnings from the user."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the {kind} file is damaged or cut short: {str(error)[:200] or type(error).__name__}"
        ) from error


def package(document: Document) -> io.BytesIO:
    """Return the zip file that a document is, once it is known to unpack within the limits."""
    content = io.BytesIO(document.content(limits.DOWNLOAD_SIZE))
    with library_errors(document.suffix or "zip"), zipfile.ZipFile(content) as packed:
        entries = packed.infolist()
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise InputError("it is packed by an unusual method; save it again")
    document.allowance.spend(sum(entry.file_size for entry in entries))
    parts = sum(entry.file_size for entry in entries if entry.filename.endswith(".xml") and "xl/" not in entry.filename)
    limits.require(parts, limits.RECORD_SIZE, "bytes of XML in one document")
    content.seek(0)
    return content


def margin_texts(content: io.BytesIO, members: str) -> tuple[Unread, ...]:
    """Return the paragraphs of headers, footers and comments, in the members of a zip file that match a pattern."""
    found: list[Unread] = []
    with zipfile.ZipFile(content) as packed:
        for name in packed.namelist():
            if member := re.fullmatch(members, name):
                root = etree.fromstring(packed.read(name), etree.XMLParser(resolve_entities=False))
                texts = (
                    fields.squeeze("".join(part.itertext()))
                    for part in root.iter("{*}p", "{*}comment" if "xl/" in name else "{*}p")
                )
                place = "comments" if member[1] == "comments" else "header or footer"
                found += (
                    Unread(place, text) for text in texts if any(map(str.isalpha, text)) and not clues.is_control(text)
                )
    return tuple(dict.fromkeys(found))

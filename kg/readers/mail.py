"""E-mail (.eml) and saved pages (.mhtml), which are MIME messages both."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import MIMEPart
from html import escape
from pathlib import PurePosixPath
from typing import NamedTuple

from kg.core import Recipe, Unread
from kg.core.decoding import decode
from kg.readers import clues, html_text, outline, plain_text, unread, web_page
from kg.readers.confinement import confined
from kg.readers.document import Document, Found, NoRecipeError

_NARROWEST = 60
"""No mail program breaks its lines sooner."""


class _Message(NamedTuple):
    subject: str
    address: str
    """That of a saved page."""
    text: str
    """The body, if all of it is there as plain text."""
    html: str
    attached: list[tuple[str, bytes]]


def read(document: Document) -> Iterator[Found | Document]:
    """Yield the recipes in a message's body, and then its attachments, for the caller to read."""
    message = confined("mail", _open, document.content())
    title = message.subject.rpartition(": ")[2].replace("/", " ").strip() or document.stem
    named = replace(document, name=f"{title}.eml", base=None)
    failure = NoRecipeError("no recipe found: the message has no text")
    for version in filter(None, (message.text, message.html)):
        try:
            if version is message.text:
                found: list[Found] = list(outline.read(plain_text.text_blocks(version), named))
            else:
                found = list(web_page.read_page(version, named, message.address))
        except NoRecipeError as error:
            failure = error
        else:
            yield from found if message.address else _with_the_rest(found, message)
            break
    else:
        if not message.attached:
            raise failure
    yield from (document.inner(io.BytesIO(content), name, name) for name, content in message.attached)


def _with_the_rest(found: list[Found], message: _Message) -> Iterator[Found]:
    """The plain text and the HTML need not say the same, and a long page is read only in part."""
    lines = (message.subject, *message.text.split("\n"), *html_text.lines(html_text.parse(message.html)))
    held = set().union(*(clues.foods_in(unread.text_held(one)) for one in found if isinstance(one, Recipe)))
    rest = [Unread("the message", line.strip()) for line in dict.fromkeys(lines) if not clues.foods_in(line) <= held]
    return (unread.with_more(one, rest) for one in found)


def _open(content: bytes) -> _Message:
    source = content.removeprefix(b"\xef\xbb\xbf").lstrip().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # The email package takes "base64 " for an unknown encoding, and leaves the body as it is.
    message = message_from_bytes(re.sub(rb"(?i)(-encoding: ?[\w-]++)[ \t]+", rb"\1", source), policy=policy.default)
    address = str(message.get("Snapshot-Content-Location", ""))
    parts = [part for part in message.walk() if not part.is_multipart() and part.get_content_maintype() != "image"]
    names = ((PurePosixPath(part.get_filename() or "").name, part) for part in parts if not _is_body(part))
    plain = list(_bodies(message, "plain"))
    return _Message(
        subject=str(message.get("Subject", "")),
        address=address,
        text="\n\n".join(map(_text, plain)) if all(part.get_content_subtype() != "html" for part in plain) else "",
        html=body_html(message) if any(part.get_content_subtype() == "html" for part in parts) else "",
        attached=[(name or "attachment", _bytes(part)) for name, part in names if not part.get("Content-Location")],
    )


def body_html(message: MIMEPart) -> str:
    """Return all the parts that a mail program shows, one below the other, as one page."""
    texts = ((part.get_content_subtype(), _text(part)) for part in _bodies(message, "html"))
    return "<br>".join(text if kind == "html" else f"<pre>{escape(text)}</pre>" for kind, text in texts)


def _is_body(part: MIMEPart) -> bool:
    """Exchange makes an attachment such as "ATT0001.htm" of what follows a picture in the body."""
    is_file = part.is_attachment() and not re.match(r"ATT\d+\.", part.get_filename() or "")
    return part.get_content_type() in ("text/plain", "text/html") and not is_file


def _bodies(part: MIMEPart, preferred: str) -> Iterator[MIMEPart]:
    """Yield the parts with text, also of forwarded messages. Of alternatives, the one of the preferred subtype."""
    if not part.is_multipart():
        yield from [part] * _is_body(part)
        return
    groups = [found for inner in part.get_payload() if (found := list(_bodies(inner, preferred)))]  # type: ignore[arg-type]
    if part.get_content_subtype() == "alternative":
        groups = sorted(groups, key=lambda found: any(one.get_content_subtype() == preferred for one in found))[-1:]
    # The further parts of a saved page, which have addresses, are its frames.
    yield from (one for n, found in enumerate(groups) for one in found if not (n and one.get("Content-Location")))


def _text(part: MIMEPart) -> str:
    text = decode(_bytes(part), part.get_content_charset()).replace("\r\n", "\n").replace("\xa0", " ")
    if str(part.get_param("format")).lower() != "flowed":
        return text
    # RFC 3676: a line that ends with a space goes on. People also leave one after "2 eggs" or "Method".
    space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    lines, last = list[str](), ""
    for line in text.split("\n"):
        marks, words = len(line) - len(line.lstrip(">")), line.lstrip(">").removeprefix(" ")
        is_full = len(last) + len(words.partition(" ")[0]) >= _NARROWEST or not space
        if last.endswith(" ") and is_full and words and marks == len(last) - len(last.lstrip(">")):
            lines[-1] = lines[-1][:-1] + space + words
        else:
            lines.append(line.removeprefix(" "))
        last = line
    return "\n".join(lines)


def _bytes(part: MIMEPart) -> bytes:
    return content if isinstance(content := part.get_payload(decode=True), bytes) else b""

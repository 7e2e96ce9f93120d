"""E-mail (.eml) and saved pages (.mhtml), which are MIME messages both."""

import io
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import MIMEPart
from pathlib import PurePosixPath

from kg.core.decoding import decode
from kg.readers import office_files, outline, plain_text, web_page
from kg.readers.document import Document, Found, NoRecipeError


def read(document: Document) -> Iterator[Found | Document]:
    """Yield the recipes in a message's text, and then its attachments, for the caller to read."""
    with office_files.library_errors("mail"):
        message = message_from_bytes(document.content().removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
        bodies = [body for kind in ("plain", "html") if (body := message.get_body((kind,))) is not None]
        texts = [(body.get_content_subtype(), _text(body)) for body in bodies]
        is_page = message.get_content_type() == "multipart/related"
        attached = [] if is_page else list(_attachments(message, bodies))
        subject = str(message.get("Subject", "")).rpartition(": ")[2].replace("/", " ").strip()
        address = str(message.get("Snapshot-Content-Location", ""))
    named = replace(document, name=f"{subject or document.stem}.eml", base=None)
    failure = NoRecipeError("no recipe found: the message has no text")
    for kind, text in texts:
        try:
            found = (
                web_page.read_page(text, named, address)
                if kind == "html"
                else outline.read(plain_text.text_blocks(text), named)
            )
            yield from list(found)
            break
        except NoRecipeError as error:
            failure = error
    else:
        if not attached:
            raise failure
    for name, content in attached:
        yield document.inner(io.BytesIO(content), name, name)


def _text(part: MIMEPart) -> str:
    """Return a part's text. Saved pages, and mail that was saved by hand, state no character set or only ASCII."""
    text: str = decode(_bytes(part)) if part.get_content_charset() in (None, "us-ascii") else part.get_content()
    text = text.replace("\r\n", "\n").replace("\xa0", " ")
    return text.replace(" \n", " ") if part.get_param("format") == "flowed" else text


def _bytes(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _attachments(message: MIMEPart, bodies: list[MIMEPart]) -> Iterator[tuple[str, bytes]]:
    for part in message.walk():
        is_text = part.get_content_type() == "text/plain" and all(part is not body for body in bodies)
        name = PurePosixPath(part.get_filename() or ("text.txt" if is_text else "")).name
        if name and not part.is_multipart() and part.get_content_maintype() != "image":
            yield name, _bytes(part)

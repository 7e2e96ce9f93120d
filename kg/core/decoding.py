"""Turn the bytes of a user's file into text."""

import codecs
from contextlib import suppress
from functools import partial

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""Among all the code pages, a short English text with one "½" or "é" is often taken for another language's."""


def encoding_of(content: bytes, declared: str | None = None) -> str:
    """Return the encoding of `content`: UTF-8, UTF-16, UTF-32, Windows-1252, or the one that it `declared`.

    A declaration may be wrong or unknown. "ISO-8859-1" is taken to mean Windows-1252, as browsers take it.
    """
    import chardet

    detect = partial(chardet.detect, content, max_bytes=len(content) + 1, compat_names=False)
    with suppress(LookupError, ValueError):
        if declared and (name := codecs.lookup(declared).name) not in ("ascii", "iso8859-1", *_ENCODINGS):
            return detect(include_encodings=(*_ENCODINGS[:-1], name))["encoding"] or name
    return detect(include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def decode(content: bytes, declared: str | None = None) -> str:
    """Return the text in `content`, without a byte order mark. A byte that fits no character becomes U+FFFD.

    >>> decode("½ cup crème".encode("cp1252")), decode("½ cup crème".encode("utf-16"))
    ('½ cup crème', '½ cup crème')
    """
    return content.decode(encoding_of(content, declared), "replace")

"""Turn the bytes of a user's file into text."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""Among all the code pages, a short English text with one "½" or "é" is often taken for another language's."""


def encoding_of(content: bytes, *also: str) -> str:
    """Return the encoding of `content`: UTF-8, UTF-16, UTF-32, Windows-1252, or one that `also` names."""
    import chardet

    candidates = (*_ENCODINGS, *also)
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=candidates, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(content: bytes, *also: str) -> str:
    """Return the text in `content`, without a byte order mark. A byte that fits no character becomes U+FFFD.

    >>> decode("½ cup crème".encode("cp1252")), decode("½ cup crème".encode("utf-16"))
    ('½ cup crème', '½ cup crème')
    """
    return content.decode(encoding_of(content, *also), "replace")

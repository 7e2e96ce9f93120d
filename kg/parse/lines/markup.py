"""Takes a line down to plain text, and cuts it at brackets and punctuation."""

import html
import re
import unicodedata
from contextlib import suppress

_FRACTION = re.compile(r"[¼-¾⅐-⅞]")
_SIGNS = str.maketrans(
    {"⁄": "/", "∕": "/", "–": "-", "‑": "-", "‐": "-", "−": "-", "—": " - ", "×": " x ", "”": '"', "″": '"', "“": '"'}
    | dict.fromkeys("®™©†‡", " ")
    | dict.fromkeys("\u200b\u200c\u200d\ufeff\u00ad", "")
)
_UNUSUAL = re.compile(
    r"[^!-%'-)+-;A-Za-z ]|^[^\w]|  | $|\d[.)]|[wW]/|[$#]|^l |[Nn]o\.? ?\d|\d %|per ?cent|\((?:plus|imp|met|[+UBAI])"
)
_MARKUP = re.compile(r"[<@\[{]")
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,200}>")
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\([^()\s]{0,500}\)")
_BOLD = re.compile(r"\*\*(\w[^*]{0,200})\*\*")
_COOKLANG = re.compile(r"@[?&+-]?([^@{}]{1,80})\{=?([^{}%]{0,30})%?([^{}]{0,30})\}")
_BULLET = re.compile(r"^(?:[-*+•·▢☐☑☒□■✓✔◦▪●○‣➤►] ?(?:\[[ xX]?\] )?(?=[\w(])|\d{1,2}[.)] (?=\d)|[,;.] )")
_BRACKET = re.compile(r"([()\[\]{}])")
_STOP = re.compile(r"[;:]|(?<!\d),|,(?!\d)| ?--+| -(?= ?[^\d ])|(?<=[a-z]{2}) - |(?<=[a-z]{4})\. (?=[A-Z])|\.{3}")
_INLINE_OR = re.compile(r"\((or (?!(?:more|less|so|to|as|about|an?|use)\b)[^\d(),]{2,40})\)(?= [^\W\d])", re.I)
_CLUTTER = re.compile(
    r"\(?[$£€] ?\d{1,4}(?:[.,]\d\d)?\**\)?|(?:(?<!\d)#|\bno\.? ?)\d{1,3}(?: 1/2)? (?=(?:size )?(?:can|tin)s?\b)", re.I
)
"""A price, or the number of an American can."""
_PERCENT = re.compile(r"(?<=\d)[ -]?(?:%|per ?cent\b)", re.I)
_LETTER_FOR_ONE = re.compile(r"^l (?=(?:cup|c|tsp|tbsp?|t|teaspoon|tablespoon|lb|pound|oz|can|large|medium|small)\b)")
_BRACKETED_SUM = re.compile(r"^([\d ./]{1,9}[a-z]{1,12}\.?) \(((?:plus|\+) ?\d[\d ./]{0,8}[a-z]{1,12})\.?\)", re.I)
_WHOSE_UNIT = re.compile(r"^([\d ./]{1,9})([a-z]{1,12})\.? \((UK|British|imperial|Australian|AU|metric)\)", re.I)
_BRACKETED_SIZE = re.compile(r"(?<=\d )(?:x )?\(([\d ./-]{1,12})\) (?=(?:pound|lb|ounce|oz))", re.I)
_WITH = re.compile(r"\b[wW]/(o\b|out\b)?")


def plain_text(line: str) -> str:
    """`line` without entities, tags, bullets, prices or typographic signs: "- 1&frac12; cups" gives "1 1/2 cups"."""
    if not _UNUSUAL.search(line):
        return line
    with suppress(ValueError):  # A numeric entity with thousands of digits.
        line = html.unescape(html.unescape(line))
    if not line.isascii():
        with suppress(UnicodeError):  # Only UTF-8 that was read as Windows-1252, as in "Â½", survives this.
            line = line.encode("cp1252").decode()
        line = _FRACTION.sub(lambda sign: " " + sign[0], line.translate(_SIGNS))
        line = unicodedata.normalize("NFKC", line).replace("⁄", "/")
    if _MARKUP.search(line):
        line = _COOKLANG.sub(r"\2 \3 \1", _LINK.sub(r"\1", _TAG.sub(" ", line))).replace("@", " ")
    line = _WITH.sub(lambda short: "without " if short[1] else "with ", _BOLD.sub(r"\1", line))
    line = _BULLET.sub("", " ".join(_PERCENT.sub("%", _CLUTTER.sub("", line)).split()))
    # These brackets belong to the amount, and are no asides.
    line = _BRACKETED_SIZE.sub(r"x \1 ", line)
    return _WHOSE_UNIT.sub(r"\1\3 \2", _BRACKETED_SUM.sub(r"\1 \2", _LETTER_FOR_ONE.sub("1 ", line)))


def without_asides(text: str) -> tuple[str, list[str]]:
    """The text outside brackets, and what each outer pair holds. A bracket that never closes runs to the end.

    The brackets of "chicken (or vegetable) stock" are no aside, and only vanish.
    """
    pieces = _BRACKET.split(_INLINE_OR.sub(r"\1", text) if "(" in text else text)
    if len(pieces) == 1:
        return pieces[0], []
    outside, asides, depth = list[str](), list[list[str]](), 0
    for piece in pieces:
        if piece in ("(", "[", "{"):
            if not depth:
                asides.append([])
            asides[-1].append(",")
            depth += 1
        elif piece in (")", "]", "}"):
            depth = max(depth - 1, 0)
        else:
            (asides[-1] if depth else outside).append(piece)
    return " ".join(" ".join(outside).split()), [" ".join(aside).strip(", ") for aside in asides]


def clauses_of(text: str) -> list[str]:
    """The stretches between commas, semicolons and dashes. The comma of "1,5 kg" divides nothing."""
    return [clause for piece in _STOP.split(text) if (clause := piece.strip(" *._"))]

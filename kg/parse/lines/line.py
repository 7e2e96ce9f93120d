"""Reads one ingredient line, whatever stands around it: down to plain text, and then into its amount and foods."""

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from kg.core import Food
from kg.foods.names import UNNAMED, Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import Words
from kg.parse.lines.amounts import NO_AMOUNT, Amount, Amounts, AmountSpan
from kg.parse.lines.naming import Item, ItemReader
from kg.parse.lines.phrases import Phrases
from kg.parse.lines.remarks import Remarks, clauses_of, without_asides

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
_TAKEN_FROM = re.compile(r"([^\d,;]{3,60}?) (?:of|from) (?=\d|an? |one |two |three |four |half )", re.I)
_LATE_AMOUNT = re.compile(r"(?<=[ ,:])(?:x ?)?(?=\d)")
_LAST_WORD = re.compile(r"\b([^\W\d]+)\W*$")
_EACH = re.compile(r"\beach\b", re.I)
_MOST_CLAUSES = 4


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


class LineReader:
    """Reads the amount and the foods of a line. Get it with `lexicon.view(LineReader)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._amounts, self._phrases = lexicon.view(Foods), lexicon.view(Amounts), lexicon.view(Phrases)
        self._lists, self._naming, self._remarks = self._foods.words, lexicon.view(ItemReader), lexicon.view(Remarks)
        self._food_units = {self._amounts.unit(word) for word in self._lists["unit_or_food"].single}
        # What follows the amount repeats far more often than whole lines do.
        self._items = lru_cache(1 << 14)(self._naming.items)

    def read(self, line: str) -> tuple[Item, ...]:
        """The one or more ingredients of a line of plain text."""
        text, asides = without_asides(line)
        items, end = self._read(text, asides), self._amounts.read(text).end if asides else 0
        is_nameless = items[0].food == UNNAMED or (end == len(text) and asides and self._amounts.read(asides[0]).end)
        named = next((n for n, each in enumerate(asides) if is_nameless and self._foods.find(each)), None)
        if named is None:
            return items
        # The name is in the brackets: "1 lb (26 to 30 count shrimp) 4 per person", "1 lb (450g cod".
        return self._read(f"{text[:end].strip()} {asides.pop(named)}, {text[end:]}".strip(" ,"), asides)

    def _read(self, text: str, asides: list[str]) -> tuple[Item, ...]:
        reading = self._amounts.read(text)
        if reading.units and (reading.units[-1] in self._food_units):
            reading = self._with_unit_as_name(text, reading, asides)
        if reading.amount.low is None and (taken := self._taken_from(text, asides)):
            return taken
        shared = bool(reading.end and _EACH.search(text, 0, reading.end))
        text = text[reading.end :]
        if reading.amount == NO_AMOUNT:
            reading, text, asides = self._late_amount(text, asides) or (reading, text, asides)
        amount = reading.amount
        container = next((unit for unit in reading.units if unit in self._lists["container"]), None)
        unit = amount.unit or ("piece" if amount.low else None)
        if unit and unit != "piece" and not self._naming.has_senses(text):
            unit = "cup"  # Any unit gives the same foods, so "1 cup milk" and "200 ml milk" are read only once.
        asides = [aside for aside in asides if not text or self._amounts.read(aside).end < len(aside)]
        first, *others = self._items(text, tuple(asides), unit, container)
        if amount.unit is None and amount.low is not None:
            amount = amount._replace(unit=first.amount.unit)
        rest = (item._replace(amount=amount) if shared and item.amount == NO_AMOUNT else item for item in others)
        return (first._replace(amount=amount), *rest)

    def _with_unit_as_name(self, text: str, reading: AmountSpan, asides: list[str]) -> AmountSpan:
        """Ends the amount before a unit that no name follows: "6 rolls or lettuce leaves", "2 lb ribs, cut apart"."""
        unit = _LAST_WORD.search(text, max(reading.end - 40, 0), reading.end)
        if not unit or self._lists.stem(unit[1].lower()) not in self._lists["unit_or_food"]:
            return reading
        rest = text[reading.end :] or next(iter(asides), "")
        words = self._lists.stems(rest)
        if words[:1] == ("or",):
            # "2 bars or 200 g chocolate" and "2 leaves or sheets gelatine" measure one food in two ways.
            other = self._amounts.read(rest[3:])
            is_name = not other.units or other.end == len(rest) - 3
        elif words[:1] == ("and",) or (words and self._lists["after_name"].at(words, 0)):
            is_name = not self._lists["examples"].at(words, 0)
        else:
            first = self._lists.stems(next(iter(clauses_of(rest)), ""))
            is_name = not self._foods.find(rest) and self._remarks.is_familiar(first)
        return self._amounts.read(text[: unit.start()])._replace(end=unit.start()) if is_name else reading

    def _late_amount(self, text: str, asides: list[str]) -> tuple[AmountSpan, str, list[str]] | None:
        """Takes the amount out of "stock 0.5 l", "flour: 200 g", "milk, warm, 1 cup", "eggs (2)"."""
        for late in islice(_LATE_AMOUNT.finditer(text), 3):
            reading = self._amounts.read(text, late.end())
            before, after = text[: late.start()], text[reading.end :]
            tail = self._lists.stems(after.partition(",")[0])
            ends_clause = self._phrases.is_idle(tail) or "," in text[late.end() : reading.end][-2:]
            if reading.amount.low is not None and ends_clause and len(clauses_of(before)) == 1:
                return reading, f"{before}, {after}", asides
        first, *later = clauses_of(text) or [""]
        for n, clause in enumerate(later[:_MOST_CLAUSES]):
            # "Oil for frying, about 3 cups", but not the size in "ginger, sliced, 2 mm".
            reading = self._amounts.read(clause)
            amount = reading.amount
            if amount.low and reading.end == len(clause) and not (n and self._amounts.is_length(amount)):
                return reading, ", ".join([first, *later[:n], *later[n + 1 :]]), asides
        whole = (each for aside in asides if (each := self._amounts.read(aside)).end == len(aside))
        return next(((each, text, asides) for each in whole if each.amount.low is not None), None)

    def _taken_from(self, text: str, asides: list[str]) -> tuple[Item, ...]:
        """Reads "juice of 1 lemon", "grated zest and juice of 2 limes", "leaves from 3 sprigs thyme"."""
        match = _TAKEN_FROM.match(text)
        words = self._phrases.core(self._lists.stems(match[1])) if match else ()
        if not match or not words or words[-1] not in self._lists["taken_from"]:
            return ()
        reading = self._amounts.read(text, match.end())
        whole, *others = self._items(text[reading.end :], tuple(asides), None, None)
        amount = reading.amount if reading.end > match.end() else Amount(1.0)
        named = {food for start, end, food in self._foods.spans(words) if words[start] not in self._lists["taken_from"]}
        whole = whole._replace(amount=amount, also_names=tuple(sorted({*whole.also_names, *named} - {whole.food})))
        items: dict[Food, Item] = {}
        for name in self._phrases.read(match[1]).names or [None]:
            part = words[-1:] if name is None else name.words[-1:]
            food = self._part_of(whole.food, part)
            doing = self._naming.preparation(name, self._foods.of_words(name.words)) if name else None
            offered = tuple(sorted({self._part_of(other, part) for other in whole.alternatives} - {food}))
            doing = doing or whole.preparation
            items.setdefault(food, whole._replace(food=food, alternatives=offered, preparation=doing))
        return (*items.values(), *others)

    def _part_of(self, food: Food, part: Words) -> Food:
        return self._foods.exact(self._lists.stems(food.name) + part) or food

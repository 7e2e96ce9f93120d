"""Ingredient lines: amount, unit, food, preparation, alternatives and section. No language model is needed."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from kg.core import Ingredient
from kg.foods.names import UNNAMED, Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import OrdinaryWords, Words
from kg.parse.lines.amounts import NO_AMOUNT, Amounts
from kg.parse.lines.line import LineReader, plain_text
from kg.parse.lines.naming import Item
from kg.parse.lines.phrases import Phrases
from kg.parse.lines.remarks import Remarks

_RULED = re.compile(r"#{1,6} |[-=~_]{2}.*[-=~_]{2}$")
_DANGLING = re.compile(r"(?:\b(?:or|and|with|in|into|of|such as|for|to)|[&+])$", re.I)
_COMPLETE = re.compile(r"\b(?:bone|left|stir) in$|, [a-z ]+ of$")  # Food.com writes "lemon, juice of".
_LABEL = re.compile(r"([^\d:,;()]{2,40}?(?:\(optional\))?) ?: ?(?=\S)", re.I)
_LONGEST_RUN = 6
_MULTIPLIER = re.compile(r"[\d/.]+x?|x(?=\d)", re.I)
_LONGEST_CONTROL = 200

LineKind = Literal[
    "food", "blank", "heading", "section", "component", "tools", "remark", "ending", "footnote", "amount"
]


class _ListedLine(NamedTuple):
    """`section` and `component` lines are headings, and `ending` lines continuations, if their neighbours agree."""

    kind: LineKind
    text: str
    measured: bool = False
    label: str | None = None
    open: bool = False
    """It breaks off, so the next line goes on with it."""


class Layout:
    """Tells ingredient lines from headings, continuations and clutter. Get it with `lexicon.view(Layout)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._amounts, self._phrases = lexicon.view(Foods), lexicon.view(Amounts), lexicon.view(Phrases)
        self._lists, self._remarks = self._foods.words, lexicon.view(Remarks)
        self._names_tool = lexicon.view(OrdinaryWords).names_tool
        self._line = lru_cache(1 << 14)(self._classified)
        self._items = lru_cache(1 << 14)(lexicon.view(LineReader).read)

    def items(self, written: Sequence[str]) -> list[tuple[int, str | None, Item]]:
        """Every item, with its line and section. If the lines all look like headings, they are foods after all."""
        lines = _with_amounts_joined([self._line(text) for text in written])
        worded = (n for n, line in enumerate(lines) if line.kind != "blank")
        as_foods = ((n, None, item) for n in worded for item in self._items(lines[n].text))
        return list(self._placed(lines)) or list(as_foods) or [(0, None, Item(UNNAMED))] * bool(lines)

    def _placed(self, lines: list[_ListedLine]) -> Iterator[tuple[int, str | None, Item]]:
        for start, section, text in self._entries(lines):
            label = lines[start].label
            # After a label, semicolons divide a list: "Garnish: mint; lime wedges".
            pieces = [piece for piece in text.split(";") if self._foods.find(piece)] if label else []
            listed = len(pieces) == text.count(";") + 1
            heading = label or section
            optional = bool(heading and "option" in heading.lower())
            for piece in pieces if listed else [text]:
                items = self._items(piece.strip())
                for item in () if all(map(self._is_tool, items)) else items:
                    yield start, heading, item._replace(optional=True) if optional else item

    def _is_tool(self, item: Item) -> bool:
        """Whether an item is something such as "12 toothpicks", with no food beside it."""
        foods = (item.food, *item.alternatives, *item.also_names)
        return all(not self._foods.known(food) and self._names_tool(self._lists.stems(food.name)) for food in foods)

    def _entries(self, lines: list[_ListedLine]) -> list[tuple[int, str | None, str]]:
        """Each ingredient line's index, section and text, with the lines that continue it."""
        entries: list[tuple[int, str | None, list[str]]] = []
        section, before = None, None
        for n, line in enumerate(lines):
            if line.kind in ("blank", "tools", "amount"):
                before = None
            elif line.kind != "food" and self._is_heading(lines, n):
                section, before = _undecorated(line.text), None
            elif line.kind == "footnote" and entries:
                starred = (entry for entry in entries[-50:] if "*" in entry[2][0])
                next(starred, entries[-1])[2].append(f" (see {line.text.replace(',', ' ')})")
            elif before and len(entries[-1][2]) < _LONGEST_RUN and (glue := self._glue(before, line)):
                entries[-1][2].append(glue + line.text)
                before = line
            else:
                entries.append((n, section, [line.text]))
                before = line
        return [(n, heading, "".join(pieces)) for n, heading, pieces in entries]

    def _glue(self, before: _ListedLine, line: _ListedLine) -> str:
        """What joins `line` to the one before, if it continues that one."""
        if line.label:
            return ""
        if before.text.count("(") > before.text.count(")") and line.text.count(")") > line.text.count("("):
            return " "
        if before.open and (not line.measured or before.text.lower().endswith("or")):
            return " "
        if line.kind == "remark" and (before.measured or " " in line.text or line.text.lower().endswith(("ed", "or"))):
            return " " if before.text.endswith((",", "-", ";")) or line.text.startswith("(") else ", "
        if line.kind == "ending" and before.measured:
            # "4 Chicken", then "Breast halves": but only where the two make a name.
            words = self._lists.stems(before.text)[-1:] + self._lists.stems(line.text)[:1]
            return " " if self._phrases.is_known(words) else ""
        return ""

    def _is_heading(self, lines: list[_ListedLine], n: int) -> bool:
        kind = lines[n].kind
        if kind not in ("section", "component"):
            return kind == "heading"
        following = lines[n + 1 : n + 3]
        if kind == "section":
            is_marked = lines[n].text.isupper() or lines[n].text.lower().startswith(("for ", "to "))
            return bool(following) and (is_marked or any(line.measured for line in following))
        opens_with_heading = lines[0].kind in ("heading", "section", "component")
        return opens_with_heading and len(following) == 2 and all(line.measured for line in following)

    def _classified(self, written: str) -> _ListedLine:
        text = plain_text(written)
        if not any(map(str.isalnum, text)):
            return _ListedLine("blank" if text.isascii() else "food", text)
        if self._is_control(text):
            return _ListedLine("blank", text)
        amount, end, _ = self._amounts.read(text)
        if end == len(text) and amount.low is not None and self._items(text)[0].food == UNNAMED:
            return _ListedLine("amount", text, True)
        if amount.low == 1 and text[0].isalpha() and self._kind(written, text) == "footnote":
            return _ListedLine("footnote", text)  # "*A thick yogurt, sold at..."
        if amount.low is not None and (amount.unit or not text.endswith(":")):
            return _ListedLine("food", text, True, open=self._breaks_off(text, measured=True))
        if text.rstrip("*_ ").endswith(":") or _RULED.match(text):
            return _ListedLine("heading", text)
        if (label := _LABEL.match(text)) and (labelled := self._labelled(label[1], text[label.end() :])):
            return labelled
        kind = self._kind(written, text) if amount == NO_AMOUNT else "food"
        return _ListedLine(kind, text, amount != NO_AMOUNT, open=self._breaks_off(text, measured=amount != NO_AMOUNT))

    def _is_control(self, text: str) -> bool:
        """Whether a line is a page's buttons or figures: "1x 2x 3x", "US Customary - Metric", "Serves 4"."""
        controls, last = self._lists["page_control"], text.rpartition(" ")[2].lower()
        if len(text) > _LONGEST_CONTROL or (last.isalpha() and self._lists.stem(last) not in controls.words):
            return False
        words = self._lists.stems(_MULTIPLIER.sub(" ", text))
        # "1 cup" is an amount, and "Cups | Grams" a switch.
        is_amount = len(words) == 1 and text[0].isdigit() and self._amounts.unit(words[0]) not in (None, "serving")
        return not controls.without(words) and not is_amount and (bool(words) or "x" in text.lower())

    def _labelled(self, label: str, text: str) -> _ListedLine | None:
        """Reads "Garnish: mint", but not "flour: 200 g"."""
        words = self._lists.stems(label)
        if self._lists["equipment_heading"].is_all(words):
            return _ListedLine("tools", text)
        if self._lists["footnote"].is_all(words):
            return _ListedLine("footnote", text)
        heads = self._lists["section"].within(words) or words[:1] == ("for",)
        is_component = self._lists["component"].within(words[-1:]) and not (words[1:] and self._foods.exact(words[-2:]))
        if heads or (is_component and self._foods.find(text)):
            return _ListedLine("food", text, self._amounts.read(text).amount != NO_AMOUNT, label.strip(" *_"))
        return None

    def _kind(self, written: str, text: str) -> LineKind:
        words = self._lists.stems(text)
        if not words:
            return "food"
        starred = written.startswith("*") and not written.startswith("* ")
        footnote, short = self._lists["footnote"], len(words) <= 5 and "," not in text
        if len(words) > 4 and (footnote.at(words, 0) or (starred and footnote.within(words))):
            return "footnote"
        is_purpose = words[0] == "for" and (len(words) == 2 or words[1:2] == ("the",))
        if short and (is_purpose or self._lists["section"].is_all(words)):
            return "section"
        is_component = short and words[-1] in self._lists["component"] and text[0].isupper()
        if is_component and not (len(words) > 1 and self._phrases.is_known(words)):
            return "component"
        if self._is_remark(text, words):
            return "remark"
        is_noun = words[0] in self._lists["part"] or words[0] in self._lists["shape"]
        return "ending" if is_noun and not self._foods.find(text) else "food"

    def _is_remark(self, text: str, words: Words) -> bool:
        """Whether a line cannot stand alone: "Finely chopped", "(about 2 cups)", "Or margarine"."""
        if words[0] == "or" or (text.startswith("(") and text.find(")") == len(text) - 1):
            return True
        if not self._remarks.is_familiar(words) or self._remarks.read(text).foods:
            return False
        # A noun may be a food that the lexicon lacks: "crystallised flowers".
        cores = (self._phrases.core(name.words) for name in self._phrases.read(text).names)
        return all(word.endswith(("ed", "ly")) or word in self._lists["remark"] for core in cores for word in core)

    def _breaks_off(self, text: str, *, measured: bool) -> bool:
        """Whether a line needs the next: "1 c Butter or", "3 tb Chopped stuffed green"."""
        last = text[-12:].rpartition(" ")[2].lower()
        if _DANGLING.match(last):
            return not _COMPLETE.search(text[-40:])
        if not measured or last not in self._lists["modifier"] or "," in text or "(" in text:
            return False
        words = self._lists.stems(text[self._amounts.read(text).end :])
        return self._phrases.is_modifier(words) and not self._phrases.is_known(words)


def _with_amounts_joined(lines: list[_ListedLine]) -> list[_ListedLine]:
    """Gives a line that holds only an amount to the unmeasured food after it, or else to the one before it."""
    # A list that ends in an amount has them after their foods.
    steps = (-1, 1) if lines and lines[-1].kind == "amount" else (1, -1)
    for n in [n for n, line in enumerate(lines) if line.kind == "amount"]:
        near = (n + step for step in steps if 0 <= n + step < len(lines) and not lines[n + step].measured)
        for at in [at for at in near if lines[at].kind in ("food", "ending", "component")][:1]:
            lines[at] = lines[at]._replace(kind="food", text=f"{lines[n].text} {lines[at].text}", measured=True)
            lines[n] = _ListedLine("blank", lines[n].text)
    return lines


def _undecorated(heading: str) -> str | None:
    text = heading.strip(" :-=~_*#")
    return (text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text) or None


def read_lines(lines: Sequence[str], lexicon: Lexicon) -> tuple[Ingredient, ...]:
    """The ingredients of a recipe's lines, in order.

    Every line gives at least one, except a heading, a tool, a page's control, a bare amount and the rest of an
    earlier line. Unless `lines` is empty, so does the whole list.
    """
    ingredients = []
    for number, (line, section, item) in enumerate(lexicon.view(Layout).items(lines)):
        fields = item._asdict()
        fields["amount"], fields["max_amount"], fields["unit"] = item.amount
        ingredients.append(Ingredient(id=f"i{number}", line=line, section=section, **fields))
    return tuple(ingredients)

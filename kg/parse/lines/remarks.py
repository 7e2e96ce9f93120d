"""Cuts a line at brackets and punctuation, and reads what follows the name: preparation, alternatives, other foods."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from kg.core import Food
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WORD, Words, labels
from kg.parse.lines.amounts import NO_AMOUNT, Amounts
from kg.vocabulary import CG

_BRACKET = re.compile(r"([()\[\]{}])")
_STOP = re.compile(r"[;:]|(?<!\d),|,(?!\d)| ?--+| -(?= ?[^\d ])|(?<=[a-z]{2}) - |(?<=[a-z]{4})\. (?=[A-Z])|\.{3}")
_INLINE_OR = re.compile(r"\((or (?!(?:more|less|so|to|as|about|an?|use)\b)[^\d(),]{2,40})\)(?= [^\W\d])", re.I)
_AFTERTHOUGHT = re.compile(
    r" (?:plus|divided|optional|to taste|to serve|to garnish|for (?:serving|garnish)|or (?:more|to taste|as needed))\b",
    re.I,
)
_MEASURED_OR = re.compile(r"(?<=[a-z]{2}ed) (?=or \d)")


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


class Remark(NamedTuple):
    """What one clause adds to a line."""

    words: Words
    preparation: str = ""
    offer: str = ""
    """The text that names alternatives."""
    foods: tuple[Food, ...] = ()
    optional: bool = False
    addition: str = ""
    """The text after an opening "plus"."""
    is_aside: bool = False


class Remarks:
    """Reads the clauses after a name. Get it with `lexicon.view(Remarks)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._amounts = lexicon.view(Foods), lexicon.view(Amounts)
        lists = self._lists = self._foods.words
        self._not_food = lists["taken_from"] | lists["shape"] | lists["remark"] | lists["preparation"]
        self._not_food |= lists["descriptor"]
        self._familiar = self._not_food | lists["after_name"] | lists["modifier"] | lists["manner"] | lists["part"]
        self._familiar |= lists["vague"] | lists["brand"] | lists["before_unit"] | lists["free_from"] | lists["section"]
        self._tools = labels(lexicon, CG.EquipmentKind)
        self.read = lru_cache(1 << 13)(self._read)

    def following(self, clauses: Iterable[str]) -> list[Remark]:
        """The remarks after a name. The "or" of "such as cod, hake, or ling" offers nothing in its place."""
        remarks, in_examples = [], False
        for clause in (part for whole in clauses if whole for part in _MEASURED_OR.split(whole)):
            remark = self.read(clause)
            if in_examples and remark.words[:1] == ("or",) and self._amounts.read(remark.offer).amount == NO_AMOUNT:
                remark, in_examples = remark._replace(offer=""), False
            in_examples = in_examples or self._lists["examples"].within(remark.words)
            remarks.append(remark)
        return remarks

    def bracketed(self, clauses: Iterable[str]) -> list[Remark]:
        """The remarks in a pair of brackets. "(or cod, hake)" offers two foods, "(red, green, or black)" none."""
        remarks: list[Remark] = []
        for remark in self.following(clauses):
            before = remarks[-1] if remarks else None
            if before and not before.offer and remark.words[:1] == ("or",) and len(before.words) <= 2:
                remark = remark if before.preparation or before.optional else remark._replace(offer="")
            elif before and before.offer and not remark.offer and self._foods.exact(remark.words):
                remark = remark._replace(offer=" ".join(remark.words))
            preparation = "" if before and before.offer else remark.preparation
            remarks.append(remark._replace(is_aside=True, preparation=preparation))
        return remarks

    def is_familiar(self, words: Words) -> bool:
        """Whether `words` are all ones that remarks use, and so name no food: "more to taste"."""
        return all(map(self._is_grammar, self._familiar.without(words)))

    def _read(self, clause: str) -> Remark:
        words = self._lists.stems(clause)
        offer = self._offer(clause, words)
        preparation = "" if offer else self._preparation(clause, words)
        addition = clause.partition(" ")[2] if words[:1] == ("plus",) else ""
        foods, optional = tuple(self._named(words)), self._lists["optional"].within(words)
        return Remark(words, preparation, offer, foods, optional, addition)

    def _preparation(self, clause: str, words: Words) -> str:
        """Keeps "peeled and diced", "seeds removed", "cut into strips"; not "divided" or "for frying"."""
        opens_otherwise = self._lists["after_name"].at(words, 0) and words[0] not in ("then", "left", "each")
        is_done = any(word in self._lists["preparation"] or self._is_participle(word) for word in words[:5])
        if opens_otherwise or not is_done or words[0] == "or":
            return ""
        text = _AFTERTHOUGHT.split(clause, 1)[0]
        return "" if self._lists["modifier"].is_all(words) and words[0] != "roasted" else text

    def _is_participle(self, word: str) -> bool:
        return len(word) > 4 and word.endswith("ed") and not word.endswith("eed") and word not in self._lists["no_work"]

    def _offer(self, clause: str, words: Words) -> str:
        """The text after "or" or "can substitute", or before "works too"."""
        cue, closing = self._lists["swap_cue"], self._lists["swap_after"]
        start = next((n + length for n in range(len(words)) if (length := cue.at(words, n))), None)
        end = next((n for n in range(1, len(words)) if closing.at(words, n)), None)
        if words[:1] == ("or",) and (start is None or start > 5 or start == len(words)):
            start = 1
        elif end is not None and (start is None or start > end):
            start = words.index("use") + 1 if "use" in words[:end] else 0
        if start is None or "not" in words[:start] or "dont" in words[:start]:
            return ""
        offsets = [word.start() for word in WORD.finditer(clause)]
        if start >= min(len(offsets), end or len(offsets)):
            return ""
        return clause[offsets[start] : offsets[end] if end and end < len(offsets) else None]

    def _named(self, words: Words) -> list[Food]:
        """The foods in a remark; not the seeds of "seeds removed", nor "not butter", "nut-free" or "cake tin"."""
        return [
            self._with_claim(words[:start], words[start:end]) or food
            for start, end, food in self._foods.spans(words)
            if (end - start > 1 or words[start] not in self._not_food)
            and words[:start] != ("not",)
            and words[end : end + 1] not in (("free",), ("sized",), ("size",), ("shaped",))
            and not (self._lists["brand"].at(words, start) == end - start and self._lists["examples"].within(words))
            and self._tools.at(words, start) <= end - start
        ]

    def _with_claim(self, before: Words, name: Words) -> Food | None:
        claims = (before[-n:] for n in (2, 1) if self._lists["free_from"].is_all(before[-n:]))
        return next((self._foods.of_words(claim + name) for claim in claims), None)

    def _is_grammar(self, word: str) -> bool:
        ending = len(word) > 3 and word.endswith(("ed", "ing", "ly")) and not word.endswith("eed")
        return (ending and not self._foods.exact((word,))) or word[0].isdigit() or bool(self._amounts.unit(word))

"""Reads what follows the name: preparation, alternatives, and other foods."""

import re
from functools import lru_cache
from typing import NamedTuple

from kg.foods.food import Food
from kg.foods.names import Foods
from kg.foods.spelling import WORD
from kg.foods.wordlists import Words
from kg.lexicon import Lexicon
from kg.text.lines.amounts import NO_AMOUNT, Amounts
from kg.text.lines.phrases import Phrases

_AFTERTHOUGHT = re.compile(
    r" (?:plus|divided|optional|to taste|to serve|to garnish|for (?:serving|garnish)|or (?:more|to taste|as needed))\b",
    re.I,
)
_LONGEST_UNKNOWN = 3


class Remark(NamedTuple):
    """What one clause adds to a line."""

    words: Words
    preparation: str = ""
    offer: str = ""
    """The text that names alternatives."""
    foods: tuple[Food, ...] = ()
    optional: bool = False


class Remarks:
    """Get it with `lexicon.view(Remarks)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._amounts = lexicon.view(Amounts)
        self._phrases = lexicon.view(Phrases)
        lists = self._lists = self._foods.words
        self._not_food = (
            lists["taken_from"] | lists["shape"] | lists["remark"] | lists["preparation"] | lists["descriptor"]
        )
        self._familiar = self._not_food | lists["after_name"] | lists["modifier"] | lists["manner"] | lists["part"]
        self._familiar |= lists["vague"] | lists["brand"] | lists["before_unit"] | lists["free_from"] | lists["section"]
        self.read = lru_cache(1 << 15)(self._read)

    def is_familiar(self, words: Words) -> bool:
        """Whether `words` are all ones that remarks use, and so name no food: "more to taste"."""
        at = 0
        while at < len(words):
            length = self._familiar.at(words, at) or self._is_grammar(words[at])
            if not length:
                return False
            at += length
        return True

    def _read(self, clause: str) -> Remark:
        words = self._lists.stems(clause)
        offer = self._offer(clause, words)
        foods = (*self._named(words), *(() if offer else self._unknown(clause, words)))
        preparation = "" if offer else self._preparation(clause, words)
        return Remark(words, preparation, offer, foods, self._lists["optional"].within(words))

    def _preparation(self, clause: str, words: Words) -> str:
        """ "peeled and diced", "seeds removed", "cut into strips"; not "divided" or "for frying"."""
        if (
            not words
            or words[0] == "or"
            or (self._lists["after_name"].at(words, 0) and words[0] not in ("then", "left"))
        ):
            return ""
        if not any(word in self._lists["preparation"] or self._is_participle(word) for word in words[:5]):
            return ""
        text = _AFTERTHOUGHT.split(clause, 1)[0]
        return "" if self._lists["modifier"].at(words, 0) == len(words) and words[0] != "roasted" else text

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
        """The lexicon's foods in a remark; but not the seeds of "seeds removed", nor the nuts of "nut-free"."""
        return [
            food
            for start, end, food in self._foods.spans(words)
            if (end - start > 1 or words[start] not in self._not_food) and words[end : end + 1] != ("free",)
        ]

    def _unknown(self, clause: str, words: Words) -> list[Food]:
        """A food that the lexicon lacks: "in zorblat sauce", or a remark that is nothing but a strange word."""
        if 0 < len(words) <= 2 and not any(self.is_familiar((word,)) for word in words) and not self.is_familiar(words):
            return [self._foods.of_words(words)]
        offsets = [word.end() for word in WORD.finditer(clause)]
        leads = [n for n, word in enumerate(words[: len(offsets)]) if word in self._lists["with_food"]]
        found = []
        for lead in leads[:_LONGEST_UNKNOWN]:
            text = clause[offsets[lead] : offsets[lead] + 100]
            reading = self._amounts.read(text)
            for name in self._phrases.read(text[reading.end :]).names:
                core = self._phrases.core(name.words)
                measured = reading.amount != NO_AMOUNT
                if 0 < len(core) <= _LONGEST_UNKNOWN and not self.is_familiar(core if measured else core[-1:]):
                    found.append(self._foods.of_words(name.words))
        return found

    def _is_grammar(self, word: str) -> bool:
        ending = (
            len(word) > 5
            and word.endswith(("ed", "ing", "ly"))
            and not self._foods.exact((word,))
            and not word.endswith("eed")
        )
        return ending or word[0].isdigit() or (self._amounts.unit(word) is not None)

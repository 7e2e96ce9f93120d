"""Finds the names in a clause, where they end, and the words that they share."""

import re
from functools import lru_cache
from typing import NamedTuple

from kg.core import Food
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WORD, Words, plain, singular
from kg.parse.lines.amounts import NO_AMOUNT, Amount, Amounts
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

_MASK = "\0"
_SIZE = (
    rf"{_MASK}+(?:[ -](?:thick|long|wide|square|round|deep)\b)?|\b\d{{2,3}}(?:[ -]to[ -]\d\d)?[ -]?(?:proof|count)\b"
    r"|\b(?:[1-9]\d ?[/-] ?[1-9]\d|u[ /-]?[1-9]\d)\b(?:[ -](?:count|ct)\b)?"  # The grade "80/20".
)
_TOKEN = re.compile(rf"({_SIZE})|and ?/ ?or\b|{WORD.pattern}|(?<=[^\W\d]{{2}}) ?/ ?(?=[^\W\d]{{2}})|,(?!\d)|\+", re.I)
_JOINTS = {"or": "or", "/": "or", "and/or": "or", "and": "and", "+": "and", ",": ","}
_MOST_NAMES = 24
_LONGEST = 8


class Name(NamedTuple):
    """The words for one food, as stems and as written, and the joint that led to them: "or", "and" or none."""

    words: Words
    written: Words
    joint: str = ""
    amount: Amount = NO_AMOUNT

    def plus(self, words: Words, written: Words) -> "Name":
        return self._replace(words=self.words + words, written=self.written + written)


class Phrase(NamedTuple):
    """The names that open a clause, and the text after them."""

    names: tuple[Name, ...]
    rest: str


class Phrases:
    """Splits a clause into names. Get it with `lexicon.view(Phrases)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._amounts = lexicon.view(Foods), lexicon.view(Amounts)
        self._quantities = lexicon.view(Quantities)
        lists = self._lists = self._foods.words
        self._after_name, self.doing = lists["after_name"], lists["preparation"] | lists["manner"]
        self._modifier = lists["modifier"] | lists["free_from"]
        self.read = lru_cache(1 << 13)(self._read)

    def _read(self, text: str) -> Phrase:
        """From "veal or chicken stock for basting": veal stock, chicken stock, and the rest "for basting"."""
        tokens = list(_TOKEN.finditer(self._sizes_masked(text)))
        written = tuple(text[token.start() : token.end()] for token in tokens)
        words = tuple("size" if token[1] else self._lists.stem(plain(token[0].replace(" ", ""))) for token in tokens)
        inside = {n for start, end, _ in self._foods.spans(words) for n in range(start + 1, end)}
        if "-" in text:  # The middle of "ready-to-serve" or "sweet-and-spicy".
            inside |= {n for n, each in enumerate(tokens) if text[each.start() - 1 : each.end() + 1] == f"-{each[0]}-"}
        idle = set(self._foods.idle_positions(words))
        names: list[Name] = []
        at, joint, amount = 0, "", NO_AMOUNT
        while True:
            end = self._name_end(words, at, inside, idle)
            if kept := [n for n in range(at, end) if words[n] not in (",", "/", "+")]:
                names.append(Name(tuple(words[n] for n in kept), tuple(written[n] for n in kept), joint, amount))
            if end == len(words) or words[end] not in _JOINTS or len(names) == _MOST_NAMES:
                break
            joint, at = _JOINTS[words[end]], end + 1
            amount, after, _ = self._amounts.read(text, tokens[end].end())
            while at < len(tokens) and tokens[at].start() < after:
                at += 1
        return Phrase(tuple(self._completed(names)), text[tokens[end].start() :] if end < len(tokens) else "")

    def _sizes_masked(self, text: str) -> str:
        """`text` with each size blotted out, so that "1/2-inch" and "6 oz" are one word of a name."""
        for each in self._quantities.read(text):
            unit = each.measure.unit
            if each.kind is QuantityKind.SIZE or (unit and unit.key in ("ounce", "pound")):
                text = text[: each.start] + _MASK * (each.end - each.start) + text[each.end :]
        return text

    def after(self, before: Name, name: Name) -> Name:
        """`name` with the words that it leaves unsaid because `before` has them."""
        if self.is_modifier(name.words) and singular(last := name.written[-1].lower()) != last:
            return name  # A plural is a noun: "1 cup sugar and 3 whites".
        words = self._with_shared_start(before, name)
        return name if words == name.words else name._replace(words=words, written=words)

    def is_known(self, words: Words) -> bool:
        """Whether `words` name a food of the lexicon."""
        return self._foods.known(self._foods.of_words(words))

    def is_idle(self, words: Words) -> bool:
        """Whether `words` say nothing about which food it is."""
        return len(self._foods.idle_positions(words)) == len(words)

    def is_modifier(self, words: Words) -> bool:
        """Whether `words` need a noun after them: "large red"."""
        idle, at = self._foods.idle_positions(words), 0
        while length := self._modifier.at(words, at) or at in idle:
            at += length
        return at == len(words)

    def needs_noun(self, words: Words) -> bool:
        """Whether `words` are a modifier, and no food as well, as "orange" is."""
        return self.is_modifier(words) and not self._foods.exact(words)

    def core(self, words: Words) -> Words:
        """`words` without the idle ones."""
        idle = set(self._foods.idle_positions(words))
        return tuple(word for n, word in enumerate(words) if n not in idle)

    def _name_end(self, words: Words, start: int, inside: set[int], idle: set[int]) -> int:
        """Where the name at `start` ends. It never ends at a word `inside` a lexicon name."""
        named = False
        for at in range(start, len(words)):
            word = words[at]
            if at not in inside and word in _JOINTS:
                # Between idle words it joins no names: "peeled and diced", "fresh or frozen".
                if named or at == start or (at + 1 not in idle and word != ","):
                    return at
                continue
            if at not in inside and at + 1 not in inside:
                if named and self._opens_remark(words, at, idle):
                    return at
                if not named and at not in idle and word != "any" and self._after_name.at(words, at):
                    return at
            named = named or at not in idle
        return len(words)

    def _opens_remark(self, words: Words, at: int, idle: set[int]) -> bool:
        """After a name: "for frying", "cooked and drained", "2 cups"; but not "toasted" in "honey toasted oats"."""
        if self._after_name.at(words, at):
            return True
        if words[at][0].isdigit():
            return any(self._amounts.unit(word.lstrip("0123456789")) for word in words[at : at + 4])
        if not self.doing.at(words, at):
            return False
        after = next((n for n in range(at, min(at + 8, len(words))) if n not in idle), None)
        if after is None or words[after] in _JOINTS or words[after] in self._lists["remark"]:
            return True
        return words[after][0].isdigit() or any(self._after_name.at(words, n) for n in (after - 1, after))

    def _completed(self, names: list[Name]) -> list[Name]:
        """Gives each name the joint of its list, and the words that it shares with its neighbours."""
        for n in range(len(names) - 2, 0, -1):
            if names[n].joint == ",":
                names[n] = names[n]._replace(joint=names[n + 1].joint)
        for n in range(len(names) - 2, -1, -1):
            first, second = names[n : n + 2]
            # A comma between adjectives divides no foods: "unsalted, cultured butter".
            if self.needs_noun(first.words) and second.joint == "," and second.amount == NO_AMOUNT:
                names[n : n + 2] = [first.plus(second.words, second.written)]
        for n in range(len(names) - 2, -1, -1):
            ending = self._shared_ending(names[n], names[n + 1])
            names[n] = names[n].plus(ending, ending)
        for n in range(1, len(names)):
            names[n] = self.after(names[n - 1], names[n])
        return names

    def _shared_ending(self, name: Name, following: Name) -> Words:
        """The words that `name` borrows from the next: stock, in "veal or chicken stock"."""
        own, theirs = name.words[-_LONGEST:], following.words[-_LONGEST:]
        endings = [theirs[cut:] for cut in range(len(theirs)) if theirs[cut] not in own]
        if self.is_modifier(own):
            return self._noun_for(own, theirs, endings)
        if following.amount != NO_AMOUNT:
            return ()
        if self._stands_alone(name):
            # Only a variety shares its noun: "butter or romaine lettuce".
            kind = theirs[-1:]
            is_group = len(theirs) > 1 and kind[0] in self._lists["group"] and kind[0] not in self._lists["component"]
            return kind if is_group and name.words[-1] in self._lists["alone"] and self._foods.exact(own + kind) else ()
        if len(own) == 1 and not self._foods.exact(own):
            # A prefix shares the end of a word: "low- or nonfat", "semi- or bittersweet".
            for cut in range(3, len(theirs[0]) - 2):
                if self._modifier.at((*own, theirs[0][cut:]), 0) == 2:
                    return (theirs[0][cut:], *theirs[1:])
        food = self._foods.of_words(own)
        is_food = self._foods.nearest(food) is not None
        if is_food and not self._lists["vague"].at(theirs, 0):
            # The next name needs a first part of its own: not so in "garlic or minced garlic paste".
            endings = [end for end in endings if self.core(theirs[: -len(end)]) not in ((), self.core(own))]
        endings = [end for end in endings if len(end) < len(theirs) and not self.is_idle(end)]
        if known := next((ending for ending in endings if self.is_known(own + ending)), None):
            return known
        if is_food:
            return next((end for end in endings if self._are_parallel(food, theirs[: -len(end)], end)), ())
        # An unknown word is a variety if the next name is one too: "Desiree or russet potatoes".
        kind = theirs[-1:]
        is_variety = kind in endings and (kind[0] in self._lists["group"] or kind[0] in self._lists["made_from"])
        return kind if is_variety and following.joint != "and" and len(self.core(own)) <= 2 else ()

    def _noun_for(self, modifier: Words, theirs: Words, endings: list[Words]) -> Words:
        """Wine for "red" in "red or dry white wine"."""
        nouns = [ending for ending in endings if not self.is_modifier(ending[:1])]
        fitting = [] if self.is_idle(modifier) else endings
        known = (ending for ending in fitting if self.is_known(modifier + ending))
        return next(known, None) or next(filter(self._foods.exact, nouns), nouns[0] if nouns else theirs[-1:])

    def _stands_alone(self, name: Name) -> bool:
        """A plural is no modifier: "tomatoes or pasta sauce"."""
        last = name.written[-1].lower()
        return name.words[-1] in self._lists["alone"] or singular(last) != last

    def _are_parallel(self, food: Food, start: Words, ending: Words) -> bool:
        if not self._lists["made_from"].is_all(ending):
            return False
        product = self._foods.exact(ending)
        kinds, others = set(self._foods.ancestors(food)), self._foods.ancestors(self._foods.of_words(start))
        return product not in kinds and not kinds.isdisjoint(others)

    def _with_shared_start(self, before: Name, name: Name) -> Words:
        """Completes "chicken breasts or thighs", "fresh basil or 1 tsp dried", "ground turkey or chicken"."""
        own, theirs, core = name.words, self.core(before.words[-_LONGEST:]), self.core(name.words)
        if self.is_modifier(own):
            if not core:
                return own + theirs
            endings = [theirs[cut:] for cut in range(len(theirs)) if not self.is_modifier(theirs[cut : cut + 1])]
            known = (ending for ending in endings if self.is_known(own + ending))
            return own + next(known, endings[0] if endings else ())
        if len(core) == 1 and (core[0] in self._lists["taken_from"] or core[0] in self._lists["shape"]):
            starts = [theirs[:n] for n in range(len(theirs), 0, -1) if theirs[n - 1] not in self._lists["taken_from"]]
            known = (start for start in starts if self.is_known(start + core))
            plain_enough = core[0] in ("clove", "powder", "paste", "roll") and len(starts) == len(theirs)
            return next(known, () if plain_enough or not starts else starts[0]) + core
        if name.amount != NO_AMOUNT:
            return own
        carried = tuple(word for word in before.words if word in self._lists["carried"])[:1]
        if carried and self._foods.exact(carried + own):
            return carried + own
        # "lemon juice (or lime)"
        product = theirs[-1:] if name.joint != "and" and len(theirs) > 1 and theirs[-1] not in own else ()
        fits = product and own != theirs[:-1] and not self._stands_alone(name) and self._foods.exact(own + product)
        return own + product if fits and self._are_parallel(self._foods.of_words(own), theirs[:-1], product) else own

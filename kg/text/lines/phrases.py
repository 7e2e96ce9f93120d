"""Finds the names in a clause, where they end, and the words that they share."""

import re
from typing import NamedTuple

from kg.foods.food import Food
from kg.foods.names import Foods
from kg.foods.spelling import WORD, plain, singular
from kg.foods.wordlists import Words
from kg.lexicon import Lexicon
from kg.text.lines.amounts import NO_AMOUNT, Amount, Amounts

_TOKEN = re.compile(rf"and ?/ ?or\b|{WORD.pattern}|(?<=[^\W\d]{{2}}) ?/ ?(?=[^\W\d]{{2}})|,(?!\d)|\+", re.I)
_JOINTS = {"or": "or", "/": "or", "and/or": "or", "and": "and", "+": "and", ",": ","}
_MOST_NAMES = 24


class Name(NamedTuple):
    """The words for one food, as stems and as written, and the joint that led to them: "or", "and" or none."""

    words: Words
    written: Words
    joint: str = ""
    amount: Amount = NO_AMOUNT


class Phrase(NamedTuple):
    """The names that open a clause, and the text after them."""

    names: list[Name]
    rest: str


class Phrases:
    """Get it with `lexicon.view(Phrases)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._amounts = lexicon.view(Amounts)
        lists = self._lists = self._foods.words
        self._after_name, self._doing = lists["after_name"], lists["preparation"] | lists["manner"]
        self._modifier = lists["modifier"] | lists["free_from"]

    def read(self, text: str) -> Phrase:
        """ "veal or chicken stock for basting" gives veal stock, chicken stock, and the rest "for basting"."""
        tokens = list(_TOKEN.finditer(text))
        written = tuple(token[0] for token in tokens)
        words = tuple(self._lists.stem(plain(word.replace(" ", ""))) for word in written)
        inside = {n for start, end, _ in self._foods.spans(words) for n in range(start + 1, end)}
        idle = set(self._foods.idle_positions(words))
        names: list[Name] = []
        at, joint, amount = 0, "", NO_AMOUNT
        while True:
            end = self._name_end(words, at, inside, idle)
            if end > at:
                kept = [n for n in range(at, end) if words[n] not in (",", "/", "+")]
                names.append(Name(tuple(words[n] for n in kept), tuple(written[n] for n in kept), joint, amount))
            if end == len(words) or words[end] not in _JOINTS or len(names) == _MOST_NAMES:
                break
            joint, at = _JOINTS[words[end]], end + 1
            amount, after, _ = self._amounts.read(text, tokens[end].end())
            while at < len(tokens) and tokens[at].start() < after:
                at += 1
        names = [name for name in names if name.words]
        return Phrase(
            self._completed(names) if len(names) > 1 else names,
            text[tokens[end].start() :] if end < len(tokens) else "",
        )

    def after(self, before: Name, name: Name) -> Name:
        """`name` with the words that it leaves unsaid because `before` has them."""
        words = self._with_shared_start(before, name)
        return name if words == name.words else name._replace(words=words, written=words)

    def is_idle(self, words: Words) -> bool:
        """Whether `words` say nothing about which food it is."""
        return len(self._foods.idle_positions(words)) == len(words)

    def is_modifier(self, words: Words) -> bool:
        """Whether `words` need a noun after them: "large red"."""
        core, at = self.core(words), 0
        while length := self._modifier.at(core, at):
            at += length
        return at == len(core)

    def core(self, words: Words) -> Words:
        """`words` without the idle ones."""
        idle = set(self._foods.idle_positions(words))
        return tuple(word for n, word in enumerate(words) if n not in idle)

    def _name_end(self, words: Words, start: int, inside: set[int], idle: set[int]) -> int:
        named = False
        at = start
        while at < len(words):
            word = words[at]
            if at in inside:
                named = True
            elif word in _JOINTS:
                # Between idle words it joins no names: "peeled and diced", "fresh or frozen".
                if named or at == start or (at + 1 not in idle and word != ","):
                    return at
            elif (
                (named or at not in idle)
                and at + 1 not in inside
                and self._after_name.at(words, at)
                and (named or word != "any")
            ):
                return at
            elif named and self._doing.at(words, at):
                after = at
                while after in idle:
                    after += 1
                if (
                    after == len(words)
                    or words[after] in _JOINTS
                    or self._ends_name(words, after)
                    or self._after_name.at(words, after - 1)
                ):
                    return at
                at = max(after - 1, at)
            elif named and word[0].isdigit() and at + 1 not in inside and self._is_measure(words, at):
                return at
            else:
                named = named or at not in idle
            at += 1
        return at

    def _ends_name(self, words: Words, at: int) -> bool:
        return bool(self._after_name.at(words, at)) or words[at] in self._lists["remark"] or words[at][0].isdigit()

    def _is_measure(self, words: Words, at: int) -> bool:
        return any(self._amounts.unit(word.lstrip("0123456789")) for word in words[at : at + 4])

    def _completed(self, names: list[Name]) -> list[Name]:
        """Gives each name the joint of its list, and the words that it shares with its neighbours."""
        for n in range(len(names) - 2, 0, -1):
            if names[n].joint == ",":
                names[n] = names[n]._replace(joint=names[n + 1].joint)
        for n in range(len(names) - 2, -1, -1):
            if ending := self._shared_ending(names[n], names[n + 1]):
                names[n] = names[n]._replace(words=names[n].words + ending, written=names[n].written + ending)
        for n in range(1, len(names)):
            names[n] = self.after(names[n - 1], names[n])
        return names

    def _shared_ending(self, name: Name, following: Name) -> Words:
        """The words that `name` borrows from the next: stock, in "veal or chicken stock"."""
        own, theirs = name.words[-8:], following.words[-8:]
        food, other = self._foods.of_words(own), self._foods.of_words(theirs)
        partial = self.is_modifier(own)
        whole = self._foods.nearest(food) is not None and not partial
        last = name.written[-1].lower()
        if whole and (following.amount != NO_AMOUNT or own[-1] in self._lists["alone"] or singular(last) != last):
            return ()
        if self._lists["vague"].at(theirs, 0) and whole:
            return ()
        cuts = [
            cut
            for cut in range(not partial, len(theirs))
            if theirs[cut] not in own and (partial or self.core(theirs[:cut]))
        ]
        for cut in cuts:
            joined = self._foods.of_words(own + theirs[cut:])
            if (
                self._foods.known(joined)
                and (self.is_idle(own) or joined != other)
                and (partial or not self.is_idle(theirs[cut:]))
            ):
                return theirs[cut:]
        if whole:
            return next((theirs[cut:] for cut in cuts if self._are_parallel(food, theirs[:cut], theirs[cut:])), ())
        if partial:
            return next((theirs[cut:] for cut in cuts if cut and self._foods.exact(theirs[cut:])), theirs[-1:])
        # An unknown word is a variety if the other name has one in its place: "Yukon or russet potatoes".
        kinds = (theirs[cut:] for cut in cuts if self._foods.exact(theirs[cut:]))
        return next(kinds, ()) if following.amount == NO_AMOUNT else ()

    def _are_parallel(self, food: Food, start: Words, ending: Words) -> bool:
        if self._lists["made_from"].at(ending, 0) != len(ending):
            return False
        product = self._foods.exact(ending)
        kinds, others = set(self._foods.ancestors(food)), self._foods.ancestors(self._foods.of_words(start))
        return product not in kinds and not kinds.isdisjoint(others)

    def _with_shared_start(self, before: Name, name: Name) -> Words:
        """ "chicken breasts or thighs", "fresh basil or 1 tsp dried", "ground turkey or chicken"."""
        own, theirs, core = name.words, self.core(before.words[-8:]), self.core(name.words)
        if self.is_modifier(own):
            if not core:
                return own + theirs
            endings = [theirs[cut:] for cut in range(len(theirs)) if not self.is_modifier(theirs[cut : cut + 1])]
            known = (ending for ending in endings if self._foods.known(self._foods.of_words(own + ending)))
            return own + next(known, endings[0] if endings else ())
        if len(core) == 1 and (core[0] in self._lists["taken_from"] or core[0] in self._lists["shape"]):
            starts = [
                theirs[:cut] for cut in range(len(theirs), 0, -1) if theirs[cut - 1] not in self._lists["taken_from"]
            ]
            known = (start for start in starts if self._foods.known(self._foods.of_words(start + core)))
            plain_enough = core[0] in ("clove", "powder", "paste", "roll") and len(starts) == len(theirs)
            return next(known, () if plain_enough or not starts else starts[0]) + core
        carried = tuple(word for word in before.words if word in self._lists["carried"])[:1]
        return carried + own if carried and name.amount == NO_AMOUNT and self._foods.exact(carried + own) else own

"""The listed ingredients that are still to be used, and which of them a mention means."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from kg.flow.kitchen import Mixture
from kg.text import grammar
from kg.text.clauses import Clause, Mention, Role
from kg.text.listing import Fit, Listing, Match
from kg.text.step_words import StepWords
from kg.text.terms import Kind

_LOOK_AHEAD = 100
_FRACTIONS = {"¼": 0.25, "½": 0.5, "¾": 0.75, "⅓": 1 / 3, "⅔": 2 / 3, "⅛": 0.125}


class Pantry:
    """It reads all clauses first, so that a vague name does not take what a later, exact one needs."""

    def __init__(
        self, listing: Listing, prepared: Sequence[Mixture], clauses: Sequence[Clause], vocabulary: StepWords
    ) -> None:
        self.listing = listing
        self.prepared = list(prepared)
        """Each ingredient as its line leaves it."""
        self.unused = dict.fromkeys(range(len(prepared)))
        self.opened: set[int] = set()
        """The ingredients of which only some has been used."""
        self._vocabulary = vocabulary
        self._last = -1
        self._best: dict[int, Fit] = {}
        mentions = [m for clause in clauses for m in clause.mentions if m.term.matches and counts(m)]
        for mention in mentions:
            for match in self._close(mention):
                self._best[match.ingredient] = max(match.fit, self._best.get(match.ingredient, match.fit))
        self._awaited = Counter(match.ingredient for mention in mentions for match in self.candidates(mention))

    def candidates(self, mention: Mention) -> list[Match]:
        """The best matches, and those nearly as good that no other mention names better."""
        matches = mention.term.matches
        if mention.term.kind is Kind.MIXTURE:
            # "The sauce" is not the soy sauce that an earlier step calls by its name.
            return [m for m in self._close(mention) if m.fit >= max(Fit.GROUP, self._best.get(m.ingredient, m.fit))]
        return [
            match
            for match in self._close(mention)
            if match.fit >= self._best.get(match.ingredient, match.fit) or match.fit == matches[0].fit >= Fit.NARROWER
        ]

    def note(self, mention: Mention) -> None:
        """The mention is being acted on, and so is no longer ahead."""
        if counts(mention):
            self._awaited.subtract(match.ingredient for match in self.candidates(mention))

    def is_awaited(self, ingredient: int) -> bool:
        """Whether a later clause names it."""
        return self._awaited[ingredient] > 0

    def pick(self, mention: Mention) -> list[int]:
        """The unused ingredients that the mention means: one for "sugar", several for "the sugars" or "the herbs"."""
        candidates = self.candidates(mention)
        fresh = [match for match in candidates if match.ingredient in self.unused]
        if len(fresh) < 2:
            return [match.ingredient for match in fresh]
        if fresh[0].fit is Fit.MARKED:
            return [match.ingredient for match in fresh]
        amount = _amount(mention.modifiers)
        ingredients = self.listing.ingredients
        first = min(fresh, key=lambda m: (amount is None or ingredients[m.ingredient].amount != amount, -m.fit))
        is_collective = mention.plural or first.fit is Fit.GROUP or not self.is_awaited(first.ingredient)
        if amount is not None or not is_collective or first.fit is Fit.FULL:
            return [first.ingredient]
        section = ingredients[first.ingredient].section
        distinct: dict[str, int] = {}
        for match in fresh:
            ingredient = ingredients[match.ingredient]
            if ingredient.section == section and (mention.plural or match.fit == first.fit):
                distinct.setdefault(ingredient.food.key, match.ingredient)
        return list(distinct.values())

    def take(self, ingredient: int, partly: bool = False) -> Mixture:
        """The ingredient, which now counts as used."""
        self.unused.pop(ingredient, None)
        self._last = ingredient
        if partly:
            self.opened.add(ingredient)
        return self.prepared[ingredient]

    def group(self, mention: Mention) -> list[int]:
        """ "all ingredients", "the first four ingredients", "the dry ingredients", "the sauce ingredients"."""
        words = {*mention.modifiers, mention.term.name}
        unused = list(islice(self.unused, _LOOK_AHEAD))
        count = next(filter(None, map(_count, reversed(mention.modifiers))), None)
        if count and "next" in words:
            return self._lines([index for index in unused if index > self._last], count)
        if count and words & {"first", "last", "remaining"}:
            return self._lines(unused if "first" in words else unused[::-1], count)
        if section := self._section(words, unused):
            return section
        free = [index for index in unused if not self.is_awaited(index)]
        if "dry" in words or words & {"wet", "liquid"}:
            dry, wet = (self._vocabulary.mixture_kinds[f"{k}_ingredients"].made_with for k in ("dry", "wet"))
            typical = dry if "dry" in words else wet
            free = [index for index in free if not typical.isdisjoint(self.listing.listed[index].kinds)]
        ingredients = self.listing.ingredients
        return [index for index in free if ingredients[index].section == ingredients[free[0]].section]

    def _lines(self, ingredients: list[int], count: int) -> list[int]:
        """Authors count lines, and "salt and pepper" is one."""
        lines = list(dict.fromkeys(self.listing.ingredients[index].line for index in ingredients))[:count]
        return [index for index in ingredients if self.listing.ingredients[index].line in lines]

    def _section(self, words: set[str], unused: list[int]) -> list[int]:
        names = words - grammar.FUNCTION_WORDS - {"ingredient"}
        return [index for index in unused if not names.isdisjoint(self.section_words(index))] if names else []

    def section_words(self, ingredient: int) -> list[str]:
        """The stems of the heading that it is listed under."""
        section = self.listing.ingredients[ingredient].section
        return self._vocabulary.stem(section.lower()).split() if section else []

    @staticmethod
    def _close(mention: Mention) -> list[Match]:
        matches = mention.term.matches
        if not matches:
            return []
        top = matches[0].fit
        least = top if top >= Fit.FULL or top < Fit.GROUP else Fit.GROUP if mention.plural else min(top, Fit.SHORT)
        return [match for match in matches if match.fit >= least]


def counts(mention: Mention) -> bool:
    """Whether the mention can bring an ingredient in."""
    return mention.role in (Role.OBJECT, Role.TARGET, Role.COMPANION, Role.SOURCE)


def is_share(mention: Mention) -> bool:
    """ "half of the sugar", "2 tablespoons of the marinade"."""
    return any(word in grammar.SHARES or word[:1].isnumeric() or word in grammar.NUMBERS for word in mention.modifiers)


def _count(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() else grammar.NUMBERS.get(word)


def _amount(words: Sequence[str]) -> float | None:
    """1.5 for "1 1/2 cups of the"."""
    total = 0.0
    for word in words:
        top, _, bottom = word.rstrip("gml").partition("/")
        if numerator := _count(top):
            total += numerator / (_count(bottom) or 1)
        total += _FRACTIONS.get(word, 0)
    return total or None

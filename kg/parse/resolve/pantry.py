"""The listed ingredients that are still to be used, and which of them a mention means."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.kitchen import Mixture
from kg.parse.steps.clauses import Clause
from kg.parse.steps.listing import LONGEST_LINE, Fit, Listing, Match
from kg.parse.steps.mentions import Mention, Role
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind

_LOOK_AHEAD = 100
_NEARBY_LINES = 3
_STRETCH = 6
"""Lines within one stretch of the list count as equally near, and then the earlier wins."""
_ACTIVE = (Role.OBJECT, Role.TARGET, Role.COMPANION, Role.SOURCE)


class Pantry:
    """It reads all clauses first, so that a vague name does not take what a later, exact one needs."""

    def __init__(
        self, listing: Listing, prepared: Sequence[Mixture], clauses: Sequence[Clause], vocabulary: StepWords
    ) -> None:
        self.listing = listing
        self.prepared = prepared
        """Each ingredient as its line leaves it."""
        self.unused = dict.fromkeys(range(len(prepared)))
        self.opened: set[int] = set()
        """The ingredients of which only some has been used."""
        self._vocabulary = vocabulary
        self._last = -1
        self._claims: dict[Mention, list[Match]] = {}
        self._best: dict[int, Fit] = {}
        for mention in (m for clause in clauses for m in clause.mentions if is_active(m)):
            for match in _close_matches(mention):
                self._best[match.ingredient] = max(match.fit, self._best.get(match.ingredient, match.fit))
        self._awaited = Counter(index for clause in clauses for index in self._brought_in(clause))

    def begin(self, clause: Clause) -> None:
        """The clause is being acted on, and so is no longer ahead."""
        self._awaited.subtract(self._brought_in(clause))

    def is_awaited(self, ingredient: int) -> bool:
        """Whether a later clause may bring it in."""
        return self._awaited[ingredient] > 0

    def is_divided(self, ingredient: int) -> bool:
        """Whether its line says that it is used more than once: "divided", "plus more for serving"."""
        line = self.listing.lines[self.listing.ingredients[ingredient].line][:LONGEST_LINE].lower()
        return "divided" in line or ", plus " in line

    def is_a(self, ingredient: int, kinds: frozenset[str]) -> bool:
        """Whether its food is one of these foods, is a kind of one, or has one of these roles."""
        return not kinds.isdisjoint(self.listing.listed[ingredient].kinds)

    def claims(self, mention: Mention) -> list[Match]:
        """The good matches that no other mention names better: "the sauce" is not the soy sauce of another step."""
        if mention not in self._claims:
            least = Fit.GROUP if mention.term.kind is Kind.MIXTURE else Fit.HEAD
            close = _close_matches(mention)
            self._claims[mention] = [m for m in close if m.fit >= max(least, self._best.get(m.ingredient, least))]
        return self._claims[mention]

    def used(self, mention: Mention) -> list[int]:
        """The ingredients already in use that the mention may look back to."""
        claimed = self.claims(mention)
        matches = _close_matches(mention)
        if mention.term.kind is Kind.MIXTURE:
            wants_rest = "remaining" in mention.modifiers or "rest" in mention.modifiers
            matches = [m for m in matches if m in claimed or (wants_rest and m.ingredient in self.opened)]
        return [m.ingredient for m in matches if m.ingredient not in self.unused and (m.fit > Fit.HEAD or m in claimed)]

    def pick(self, mention: Mention) -> list[int]:
        """The unused ingredients that the mention means: one for "sugar", several for "the sugars" or "the herbs"."""
        fresh = [match for match in self.claims(mention) if match.ingredient in self.unused]
        if not fresh and mention.term.kind is Kind.FOOD and not self.used(mention):
            fresh = [m for m in _close_matches(mention) if m.ingredient in self.unused and self._will_do(m, mention)]
        if len(fresh) < 2 or fresh[0].fit is Fit.MARKED:
            return [match.ingredient for match in fresh]
        amount = _amount(mention.modifiers)
        ingredients = self.listing.ingredients

        def unlikeliness(match: Match) -> tuple[bool, int, int]:
            """By the amount, then by the name, then by how far down the list the cook has come."""
            differs = amount is None or ingredients[match.ingredient].amount != amount
            return differs, -match.fit, abs(match.ingredient - self._last) // _STRETCH

        first = min(fresh, key=unlikeliness)
        is_collective = mention.plural or first.fit is Fit.GROUP or not self.is_awaited(first.ingredient)
        if amount is not None or not is_collective or first.fit is Fit.FULL:
            return [first.ingredient]
        return self._together(first, [match for match in fresh if mention.plural or match.fit == first.fit])

    def _will_do(self, match: Match, mention: Mention) -> bool:
        """For lack of better, "brisket" is the corned beef brisket. "Water" is never rose water that comes later."""
        food = mention.term.food
        if food and mention.term.name in self._vocabulary.plain_foods and match.fit < Fit.FOOD:
            return self.is_a(match.ingredient, frozenset({food.key}))
        return match.fit >= Fit.MODIFIER

    def _together(self, first: Match, matches: Sequence[Match]) -> list[int]:
        """ "the sugars" are those of the cake, not the icing sugar that is listed far below and named later."""
        ingredients = self.listing.ingredients
        leader = ingredients[first.ingredient]
        distinct = {leader.food.key: first.ingredient}
        for index in sorted(match.ingredient for match in matches):
            other = ingredients[index]
            is_near = any(abs(other.line - ingredients[near].line) <= _NEARBY_LINES for near in distinct.values())
            if other.section == leader.section and (is_near or not self.is_awaited(index)):
                distinct.setdefault(other.food.key, index)
        return sorted(distinct.values())

    def take(self, ingredient: int, partly: bool = False) -> Mixture:
        """The ingredient, which now counts as used."""
        self.unused.pop(ingredient, None)
        self._last = ingredient
        if partly:
            self.opened.add(ingredient)
        return self.prepared[ingredient]

    def next_unused(self) -> list[int]:
        """The unused ingredients, as far down the list as any step looks."""
        return list(islice(self.unused, _LOOK_AHEAD))

    def free(self) -> list[int]:
        """The unused ingredients that no later clause names."""
        return [index for index in self.next_unused() if not self.is_awaited(index)]

    def group(self, mention: Mention, typical: frozenset[str] | None = None) -> list[int]:
        """ "all ingredients", "the first four ingredients", "the sauce ingredients", or the `typical` ones."""
        words = {*mention.modifiers, mention.term.name}
        unused = self.next_unused()
        count = next(filter(None, map(_count, reversed(mention.modifiers))), None)
        if count and "next" in words:
            return self._lines([index for index in unused if index > self._last], count)
        if count and words & {"first", "last", "remaining"}:
            return self._lines(unused if "first" in words else unused[::-1], count)
        names = words - grammar.FUNCTION_WORDS - {"ingredient"}
        if names and (section := [index for index in unused if not names.isdisjoint(self.section_words(index))]):
            return section
        free = [index for index in self.free() if typical is None or self.is_a(index, typical)]
        ingredients = self.listing.ingredients
        return [index for index in free if ingredients[index].section == ingredients[free[0]].section]

    def section_words(self, ingredient: int) -> list[str]:
        """The stems of the heading that it is listed under."""
        section = self.listing.ingredients[ingredient].section
        return self._vocabulary.stem(section.lower()).split() if section else []

    def _lines(self, ingredients: list[int], count: int) -> list[int]:
        """Authors count lines, and "salt and pepper" is one."""
        lines = list(dict.fromkeys(self.listing.ingredients[index].line for index in ingredients))[:count]
        return [index for index in ingredients if self.listing.ingredients[index].line in lines]

    def _brought_in(self, clause: Clause) -> list[int]:
        """ "Remove the chicken" brings nothing in: an earlier "all ingredients" has to include it."""
        if looks_back(clause):
            return []
        return [match.ingredient for m in clause.mentions if is_active(m) for match in self.claims(m)]


def is_active(mention: Mention) -> bool:
    """Whether the thing takes part in its clause's action."""
    return mention.role in _ACTIVE


def looks_back(clause: Clause) -> bool:
    """Whether the clause's object is most likely something already in use."""
    return clause.manner is Manner.TAKES or clause.action in ("return", "transfer")


def _close_matches(mention: Mention) -> Sequence[Match]:
    matches = mention.term.matches
    if len(matches) < 2:
        return matches
    top = matches[0].fit
    least = top if top >= Fit.FULL or top < Fit.GROUP else Fit.GROUP if mention.plural else min(top, Fit.SHORT)
    return [match for match in matches if match.fit >= least]


def _count(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() else grammar.NUMBERS.get(word)


def _amount(words: Sequence[str]) -> float | None:
    """1.5 for "1 1/2 cups of the"."""
    total = 0.0
    for word in words:
        top, _, bottom = word.rstrip("gml").partition("/")
        if numerator := _count(top):
            total += numerator / (_count(bottom) or 1)
        elif len(word) == 1:
            total += unicodedata.numeric(word, 0)
    return total or None

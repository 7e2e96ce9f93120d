"""What is known of a recipe before any clause is resolved: its lines, and what the clauses ahead will name."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, dropwhile
from typing import NamedTuple

from kg.core import Food, Ingredient, Recipe
from kg.foods.units import Unit
from kg.parse import grammar
from kg.parse.resolve.kitchen import Mixture, bit_set, lines_of, members, union
from kg.parse.steps import Argument, Clause, Kind, LineFit, LineMatch, Role, StepWords, Term
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import LONGEST_LINE, IngredientIndex
from kg.quantities.spans import QuantityKind

_UPCOMING = 3
_SAME_AMOUNT = 0.04


class LineFacts(NamedTuple):
    """What the wording of one ingredient's line says about its use."""

    words: frozenset[str]
    section_words: frozenset[str]
    divided: bool
    """It says "divided", "plus more" or "to taste", and so may be used more than once."""
    purposes: set[str]
    """The actions that it is listed for: `fry` for "oil, for frying"."""
    preparations: Mapping[str, str]
    """The actions that it asks for, each with its verb as written."""


class StatedAmount(NamedTuple):
    """A number, and what it measures: `volume` in milliliters, `weight` in grams, a `count`, or a `share` of a line."""

    value: float
    dimension: str


class Outline:
    """Facts that hold in every reading of one recipe."""

    def __init__(self, recipe: Recipe, listing: IngredientIndex, sentences: Sequence[ParsedSentence]) -> None:
        self.recipe, self.listing, self.ingredients, self.sentences = recipe, listing, listing.ingredients, sentences
        self.clauses = clauses = [clause for sentence in sentences for clause in sentence.clauses]
        self.words = words = listing.vocabulary
        self.lines = list(map(self._line_facts, self.ingredients))
        self.prepared = [
            Mixture(each.id, 1 << n, 1 << n, 1 << n, 1 << n, done=frozenset(line.preparations), raw=True)
            for n, (each, line) in enumerate(zip(self.ingredients, self.lines, strict=True))
        ]
        """Each ingredient as its line leaves it."""
        self.marked = {mark.line: mark.step for mark in recipe.marks}
        """The step in which the author has marked each line up."""
        self.cues: dict[Argument | int, list[str]] = {}
        """A cache, by argument or by the number of a clause."""
        self._of_kinds: dict[tuple[str, ...], int] = {}
        self._by_kind: dict[str, int] = defaultdict(int)
        self._by_food: dict[Food, int] = defaultdict(int)
        self._sections: dict[str | None, int] = defaultdict(int)
        for index, ingredient in enumerate(self.ingredients):
            self._sections[ingredient.section] |= 1 << index
            self._by_food[ingredient.food] |= 1 << index
            for kind in listing.listed[index].kinds:
                self._by_kind[kind] |= 1 << index
        self._doubled = union(lines for lines in self._by_food.values() if lines.bit_count() > 1)
        self.everything = (1 << len(self.lines)) - 1
        self.reused, self.fats = self.of_kinds(*words.kind_lists["reused"]), self.of_kinds(*words.kind_lists["fat"])
        self.seasonings = self.of_kinds(*words.mixture_kinds["seasoning"].made_with)
        self.minor, self.media = self.reused | self.seasonings, self.reused | self.fats
        self.main, self.pasta = self.of_kinds("protein", "starch", "wrapper"), self.of_kinds("pasta", "noodle")
        self.solid = self.main | self.of_kinds("vegetable", "fruit")

        numbers = {argument: number for number, clause in enumerate(clauses) for argument in clause.arguments}
        self.close = {argument: _close_matches(argument) for argument in numbers}
        """The lines that an argument names about as well as its best one."""
        self.mentioned = {argument: lines_named(argument.term) for argument in numbers}
        """The lines by which an argument may name a mixture."""
        self.stated = {a: stated_amount(a.modifiers, words) if a.term.matches else None for a in numbers}
        self.best_fit: dict[int, LineFit] = {}
        """How well each line is named, at best, anywhere in the steps."""
        self.last_exact: dict[int, int] = {}
        """The last clause that names each line with its whole amount."""
        active = {a: number for a, number in numbers.items() if a.is_active and not self.is_tap_water(a)}
        for argument, number in active.items():
            for index, fit in self.close[argument]:
                self.best_fit[index] = max(fit, self.best_fit.get(index, fit))
                if is_all(self.share(argument, index)):
                    self.last_exact[index] = number
        self.last_called = {a.term.name: number for a, number in active.items() if a.term.kind is Kind.MIXTURE}
        """The last clause that uses each name of a mixture."""
        self.last_group = max((number for a, number in numbers.items() if a.term.kind is Kind.GROUP), default=None)
        """The last clause that speaks of "ingredients"."""
        self.eligible = {a: [match for match in a.term.matches if self._is_eligible(a, *match)] for a in numbers}
        """The lines that an argument may mean at all."""
        self.claims = {argument: self._claims(argument) for argument in numbers}
        """The lines that no other argument names better: "the sauce" is not the soy sauce of another step."""
        self.awaited, self.named_later = self._later(self._with_brought), self._later(self._with_recalled)
        """For each clause, the ingredients that a later one may bring in, and those that a later one names at all."""
        self.needed = self._later(self._with_needed)
        """For each clause, the ingredients that the later ones need, if each takes the last line that suits it."""
        self.named = bit_set(index for index, fit in self.best_fit.items() if fit >= LineFit.MODIFIER)
        self.not_food = bit_set(index for index in members(self.everything & ~self.named) if not listing.is_food(index))
        self.upcoming = self._upcoming()
        """For each clause, the next few ingredients that later ones name for the first time, and beyond doubt."""

    def of_kinds(self, *kinds: str) -> int:
        """Return the ingredients that are one of these foods, are a kind of one, or have one of these roles."""
        if kinds not in self._of_kinds:
            self._of_kinds[kinds] = union(filter(None, map(self._by_kind.get, kinds)))
        return self._of_kinds[kinds]

    def section_of(self, ingredient: int) -> int:
        """Return the ingredients that stand under the same heading."""
        return self._sections[self.ingredients[ingredient].section]

    def raw(self, ingredients: int) -> tuple[Mixture, ...]:
        """Return each of a set of ingredients as its line leaves it."""
        return tuple(map(self.prepared.__getitem__, members(ingredients)))

    def goes_by(self, mixture: Mixture, lines: int) -> bool:
        """Return True if a cook might call the whole mixture after these foods in it."""
        others = mixture.foods & ~lines & ~self.minor & ~self.fats
        if not lines & ~self.fats:
            return not others
        is_most = others.bit_count() <= (mixture.foods & lines).bit_count()
        return is_most or bool(mixture.foods & lines & (self.main | mixture.known_as | (others & -others) - 1))

    def twins(self, ingredients: int) -> int:
        """Return the other lines of the same foods."""
        if not ingredients & self._doubled:
            return 0
        foods = (self.ingredients[index].food for index in members(ingredients & self._doubled))
        return union(self._by_food[food] for food in foods) & ~ingredients

    def share(self, argument: Argument, index: int) -> float | None:
        """Return the part of the line that the argument's amount is, if it states one that can be compared."""
        stated, line = self.stated[argument], self.ingredients[index]
        if stated is None or stated.dimension == "share":
            return stated.value if stated else None
        whole = _sized(line.amount or 0, self.words.units.get(line.unit))
        return stated.value / whole.value if whole.value and whole.dimension == stated.dimension else None

    def is_tap_water(self, argument: Argument) -> bool:
        """Return True for "a pot of water" and "in salted water": plenty of it, and likely none that is listed."""
        modifiers = argument.modifiers
        if argument.term.name != "water" or "the" in modifiers:
            return False
        if any(word[0].isnumeric() for word in modifiers):
            return any("inch" in word for word in modifiers)
        described = {*modifiers, *argument.stems}
        is_bath = argument.role is Role.TARGET and not described.isdisjoint(self.words.word_lists["bath"])
        return is_bath or modifiers[:1] == ["of"] or "salted" in described or "running" in described

    def _line_facts(self, ingredient: Ingredient) -> LineFacts:
        words, text = self.words, self.listing.lines[ingredient.line][:LONGEST_LINE].lower()
        tokens = text.translate(grammar.PUNCTUATION_AS_SPACE).split()
        purpose = dropwhile(lambda token: token not in ("for", "to", "garnish"), tokens)
        actions = set(filter(None, (words.actions.labels.get(words.gerunds.get(token, token)) for token in purpose)))
        section = frozenset(words.stem(ingredient.section.lower()).split() if ingredient.section else ())
        said, asked = frozenset(tokens), words.preparations(ingredient.preparation or "")
        return LineFacts(said, section, bool(said & words.word_lists["division"]), actions - {"taste"}, asked)

    def _is_eligible(self, argument: Argument, index: int, fit: LineFit) -> bool:
        """Leave out rose water for "water" and cayenne for "pepper", if another step calls them by their names."""
        term, words = argument.term, self.words
        if fit >= min(self.best_fit.get(index, fit), LineFit.FOOD):
            return True
        is_plain = term.is_one_word and (term.name in words.plain_foods or term.name in words.staple_names)
        if term.food and is_plain and not argument.plural:
            return term.food.key in self.listing.listed[index].kinds
        return fit >= LineFit.MODIFIER

    def _claims(self, argument: Argument) -> int:
        least = LineFit.GROUP if argument.term.kind is Kind.MIXTURE else LineFit.HEAD
        return bit_set(i for i, fit in self.close[argument] if fit >= max(least, self.best_fit.get(i, least)))

    def _later(self, add: Callable[[int, Clause], int]) -> list[int]:
        """For each clause, gather the lines of the later ones, from the last backwards."""
        return list(accumulate(self.clauses[:0:-1], add, initial=0))[::-1]

    def _with_brought(self, lines: int, clause: Clause) -> int:
        brought = (a for a in clause.arguments if a.is_active and not (a.role is Role.OBJECT and clause.looks_back))
        return lines | union(self.claims[argument] for argument in brought)

    def _with_recalled(self, lines: int, clause: Clause) -> int:
        for argument in clause.having(Role.OBJECT, Role.TARGET, Role.COMPANION):
            lines |= lines_of(self.close[argument], LineFit.GROUP) & ~self.reused
            lines |= lines_of(argument.term.clues, LineFit.GROUP)
        return lines

    def _with_needed(self, lines: int, clause: Clause) -> int:
        for argument in () if clause.looks_back else reversed(clause.having(Role.OBJECT, Role.COMPANION)):
            claimed, stated = self.claims[argument], self.stated[argument]
            if stated or not clause.is_to_taste(argument):
                exact = bit_set(i for i in members(claimed) if is_all(self.share(argument, i))) if stated else 0
                is_new = stated or not claimed & lines or claimed & self.reused
                if is_new and (open_lines := (exact or claimed) & ~lines):
                    lines |= 1 << open_lines.bit_length() - 1
        return lines

    def _upcoming(self) -> list[Sequence[int]]:
        firsts: dict[int, None] = {}
        ends = []
        for clause in self.clauses:
            claims = [self.claims[argument] for argument in clause.arguments if argument.is_active]
            firsts |= {lines.bit_length() - 1: None for lines in claims if lines.bit_count() == 1}
            ends.append(len(firsts))
        order = list(firsts)
        return [order[end : end + _UPCOMING] for end in ends]


def is_all(share: float | None) -> bool:
    """Return True if the share is all of a line, give or take rounding."""
    return share is not None and abs(share - 1) < _SAME_AMOUNT


def lines_named(term: Term) -> int:
    """Return the lines by which a term may name a mixture."""
    return lines_of(term.matches + term.clues, LineFit.GROUP)


def _close_matches(argument: Argument) -> Sequence[LineMatch]:
    if len(argument.term.matches) < 2:
        return argument.term.matches
    least = argument.term.fit
    if LineFit.GROUP <= least < LineFit.FULL:
        least = LineFit.GROUP if argument.plural else min(least, LineFit.SHORT)
    return [match for match in argument.term.matches if match.fit >= least]


def stated_amount(modifiers: Sequence[str], words: StepWords) -> StatedAmount | None:
    """Return the amount in the words before a name: 354 ml for "remaining 1 1/2 cups of the"."""
    for quantity in words.quantities.read(" ".join(modifiers)):
        number, unit = quantity.measure.low, quantity.measure.unit
        if unit and unit.is_exact:
            return _sized(number, unit)
        is_article = number == 1 and {"1", "one"}.isdisjoint(modifiers)  # "A pinch" says nothing of what is left.
        if quantity.kind is QuantityKind.COUNT and number and not is_article:
            return StatedAmount(number, "share" if number < 1 else "count")
    # "the remaining tablespoon of oil", "another third of the sauce"
    unit = next((unit for unit in map(words.units.get, modifiers) if unit and unit.is_exact), None)
    return _sized(1, unit) if unit else StatedAmount(1 / 3, "share") if "third" in modifiers else None


def _sized(number: float, unit: Unit | None) -> StatedAmount:
    if unit and unit.is_exact:
        return StatedAmount(number * (unit.size or 1), unit.dimension)
    return StatedAmount(number, "count")

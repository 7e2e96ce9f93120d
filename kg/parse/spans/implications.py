"""Foods that words imply without naming them, and the dishes that a recipe can make from its own ingredients."""

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from kg.core.food import Food
from kg.foods.names import Foods
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.wordlists import WordList, Words
from kg.vocabulary import CG, RDF, SKOS


class _Rule(NamedTuple):
    food: Food
    unless: frozenset[str]
    in_line_of: frozenset[str]
    is_part: bool


class Implications:
    """The `cg:Implication` and `cg:MixtureKind` entries by their words. Get it with `lexicon.view(Implications)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        foods = self._foods = lexicon.view(Foods)
        self._rules: dict[Words, list[_Rule]] = defaultdict(list)
        for entry in lexicon.of_type(CG.Implication):
            unless, in_line_of = frozenset(entry.keys(CG.unlessListed)), frozenset(entry.keys(CG.inLineOf))
            is_part = CG.PartName.value in entry.values(RDF.type)
            for name in self._names(entry):
                self._rules[name] += (
                    _Rule(food, unless, in_line_of, is_part) for food in foods.listed(entry, CG.implies)
                )
        self.phrases = WordList(set(self._rules))
        self._made_with = {
            name: frozenset(entry.keys(CG.madeWith))
            for entry in lexicon.of_type(CG.MixtureKind)
            for name in self._names(entry)
        }

    def implied(self, words: Words, listed: Set[str], line: Set[str], *, as_name: bool) -> Iterator[Food]:
        """The foods that a phrase stands for.

        `listed` holds the keys of all kinds of food in the recipe, and `line` those in the phrase's own ingredient
        line. `as_name` says that the phrase is counted or offered, as in "with 3 whites".
        """
        for rule in self._rules.get(words, ()):
            applies = not rule.in_line_of or not rule.in_line_of.isdisjoint(line)
            if applies and (as_name or not rule.is_part) and rule.unless.isdisjoint(listed):
                yield rule.food

    def made_with(self, dish: Words) -> frozenset[str]:
        """The keys of the foods and roles of which a dish needs one. Empty if it can be made of anything."""
        return self._made_with.get(dish, frozenset())

    def _names(self, entry: Entry) -> list[Words]:
        names = (*entry.values(SKOS.prefLabel), *entry.values(SKOS.altLabel))
        return list(filter(None, map(self._foods.words.stems, names)))

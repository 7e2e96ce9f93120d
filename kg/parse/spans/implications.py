"""Foods that words imply without naming them, and the dishes that a recipe can make from its own ingredients."""

from collections import defaultdict
from collections.abc import Iterator, Set

from kg.core.food import Food
from kg.foods.names import Foods
from kg.foods.ordinary import names_of
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.wordlists import WordList, Words
from kg.vocabulary import CG


class Implications:
    """The `cg:Implication` and `cg:MixtureKind` entries by their words. Get it with `lexicon.view(Implications)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._parts = lexicon.view(Foods), set(lexicon.of_type(CG.PartName))
        self._rules: dict[Words, list[Entry]] = defaultdict(list)
        for name, entry in names_of(lexicon, CG.Implication):
            self._rules[name].append(entry)
        self.phrases = WordList(set(self._rules))
        self.of_packages = [
            food for rule in self._rules["package", "addition"] for food in self._foods.listed(rule, CG.implies)
        ]
        """What the directions on a package may call for."""
        self.made_with = {name: set(entry.keys(CG.madeWith)) for name, entry in names_of(lexicon, CG.MixtureKind)}
        """The keys of the foods and roles of which a dish needs one. Empty if it can be made of anything."""

    def implied(self, words: Words, listed: Set[str], line: Set[str]) -> Iterator[tuple[Food, bool]]:
        """The foods that a phrase stands for, and whether it does so only where it is put in: "with 3 whites".

        `listed` holds the keys of all kinds of food in the recipe, and `line` those in the phrase's own line.
        """
        for rule in self._rules[words]:
            in_line_of = rule.keys(CG.inLineOf)
            if (not in_line_of or not line.isdisjoint(in_line_of)) and listed.isdisjoint(rule.keys(CG.unlessListed)):
                yield from ((food, rule in self._parts) for food in self._foods.listed(rule, CG.implies))

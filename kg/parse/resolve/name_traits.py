"""The traits that say how well a name, such as "the flour mixture" or "the batter", suits a mixture."""

from collections.abc import Iterator
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.group_candidates import asked_sort
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, bit_set, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.step_words import MixtureKind
from kg.parse.steps.terms import Kind

NAMELESS = ("mixture", "liquid")
"""Anything may be called so, and the name does not stick."""
_MOST_COMPARED = 6


class NameSuitability:
    """Compares the names of one recipe with its mixtures."""

    def __init__(self, outline: RecipeOutline) -> None:
        self._outline = outline
        self._words = outline.words

    def traits(self, argument: Argument, mixture: Mixture) -> list[str]:
        """Return what speaks for and against the mixture being what the argument names."""
        term, words = argument.term, self._words
        traits = self._holding(argument, mixture)
        if (
            mixture.status is MixtureStatus.WHOLE
            and "remaining" in argument.modifiers
            and mixture.foods.bit_count() > 1
        ):
            traits.append("whole, though a rest is asked for")
        if term.clues:
            traits.append(self._named_after(argument, mixture))
        if term.part and not mixture.names.isdisjoint(words.separable):
            traits.append("has the part" if term.part in mixture.names else "has another part")
        if described := words.described(argument.modifiers):
            was_done = any(words.are_akin(one, other) for one in described for other in mixture.done)
            traits.append("was so treated" if was_done else "was not so treated")
        if shared := mixture.titles.intersection(argument.stems):
            traits.append("has the title" if len(shared) == len(argument.stems) else "has some of the title")
        if mixture.known_as & self._outline.mentioned[argument]:
            traits.append("known by it")
        if term.name in mixture.names:
            traits.append("has the name")
        elif term.kind is Kind.MIXTURE and (kind := words.mixture_kind(term.name)).key not in NAMELESS:
            traits += [self._agreement(kind, mixture), *self._typicality(kind, mixture)]
        if sort := asked_sort(words, argument):
            traits += self._typicality(sort, mixture)
        return traits

    def _holding(self, argument: Argument, mixture: Mixture) -> list[str]:
        """Describe how much of the mixture the named food is."""
        term, outline = argument.term, self._outline
        held = [match for match in term.matches if mixture.sources >> match.ingredient & 1]
        if not held or (term.kind is Kind.MIXTURE and held[0].fit < LineFit.NARROWER):
            if term.food is None or term.kind is not Kind.FOOD:
                return []
            foods = islice(members(mixture.foods), _MOST_COMPARED)
            is_akin = any(outline.listing.is_akin(index, term.food) for index in foods)
            if not is_akin and any(mixture.sources >> index & 1 for index in outline.listing.sources_of(term.food)):
                return ["holds its source"]
            return ["holds its kin" if is_akin else "holds nothing like it"]
        lines = bit_set(match.ingredient for match in held)
        traits = ["holds it" if mixture.foods & lines else "held it"]
        traits.append("holds the best fit" if held[0].fit == term.matches[0].fit else "holds a worse fit")
        if not outline.goes_by(mixture, lines):
            traits += ["lost in it"] if mixture.aside or mixture.lifted else ["lost in it", "lost in what goes on"]
        if (mixture.foods & ~lines & ~outline.minor & ~outline.fats).bit_count() > (0 if mixture.hot else 1):
            traits += self._mixed_in(argument)
        if not mixture.foods & ~lines:
            traits.append("is only it")
        elif not mixture.foods & ~lines & ~outline.reused:
            traits.append("is mainly it")
        elif not lines & ~outline.minor:
            traits.append("is flavoured with it")
        elif lines & mixture.foods & outline.main:
            traits.append("has it as a main food")
        return traits

    def _mixed_in(self, argument: Argument) -> Iterator[str]:
        """Yield what speaks against calling a stew "the remaining garlic" or "salt"."""
        if self._outline.stated.get(argument) or not grammar.REMAINDERS.isdisjoint(argument.modifiers):
            yield "mixed in, though measured out"
        if argument.term.name in self._words.staple_names and argument.role in (Role.OBJECT, Role.COMPANION):
            yield "mixed in, though a staple"

    @staticmethod
    def _named_after(argument: Argument, mixture: Mixture) -> str:
        clues = argument.term.clues
        close = bit_set(clue.ingredient for clue in clues if clue.fit >= min(clues[0].fit, LineFit.SHORT))
        if mixture.foods & close:
            return "begins with its namesake" if mixture.foods & -mixture.foods & close else "holds its namesake"
        return "held its namesake" if any(mixture.sources >> clue.ingredient & 1 for clue in clues) else "no namesake"

    def _agreement(self, kind: MixtureKind, mixture: Mixture) -> str:
        """Compare the mixture's names so far with the kind: a crust is a dough, and a frosting is not."""
        kinds = [other for other in map(self._words.mixture_kind, mixture.names) if other.key not in NAMELESS]
        if not kinds:
            return "has no name"
        if kind in kinds:
            return "has a like name"
        is_related = any("flour" in other.made_with and "flour" in kind.made_with for other in kinds)
        return "has a related name" if is_related else "has another name"

    def _typicality(self, kind: MixtureKind, mixture: Mixture) -> list[str]:
        if not kind.made_with:
            return []
        share = (mixture.foods & self._outline.of_kinds(kind.made_with)).bit_count() / (mixture.foods.bit_count() or 1)
        return [
            "very typical" if share > 0.6 else "typical" if share > 0.25 else "a bit typical" if share else "untypical"
        ]

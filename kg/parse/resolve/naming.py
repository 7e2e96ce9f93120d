"""Which of the things made so far is "the batter", "the flour mixture" or "the dry ingredients"."""

from collections.abc import Sequence

from kg.parse import grammar
from kg.parse.resolve.kitchen import Kitchen, Mixture
from kg.parse.resolve.pantry import Pantry
from kg.parse.steps.clauses import Clause
from kg.parse.steps.listing import Fit
from kg.parse.steps.mentions import Mention, Role
from kg.parse.steps.step_words import Manner, MixtureKind, StepWords
from kg.parse.steps.terms import Kind

_NAMELESS = ("mixture", "liquid")
"""Anything may be called so, and the name does not stick."""
_BASES = frozenset({"flour"})
_NEARLY = 0.55
"""A recent mixture is preferred to an older one if it is at least this much as typical."""


class Naming:
    """Resolves the names of mixtures. `taken` is what the clause has named so far, and so not what is meant."""

    def __init__(self, kitchen: Kitchen, pantry: Pantry, vocabulary: StepWords) -> None:
        self._kitchen = kitchen
        self._pantry = pantry
        self._vocabulary = vocabulary

    def mixture(self, mention: Mention, clause: Clause, taken: Sequence[Mixture]) -> Mixture | None:
        """By the foods that it is named after, else by its name, else by what such a thing is made with."""
        made = self._kitchen.made()
        if found := self._named_after(mention, made, taken):
            return found
        name = mention.term.name
        kind = self._vocabulary.mixture_kind(name)
        possible = self._possible(mention, clause, [mixture for mixture in made if mixture not in taken])
        if kind.key in _NAMELESS:
            return choose(possible, mention)
        if found := choose([mixture for mixture in possible if name in mixture.names], mention):
            return found
        found = (
            self._holding(mention, made, taken) or self._bought(kind, made) or self._typical(mention, kind, possible)
        )
        if found is None:
            # "Transfer the chicken and sauce" names one thing twice.
            is_same = mention.role is Role.OBJECT and name == kind.key and kind.key not in self._vocabulary.bought
            return next((mixture for mixture in made if name in mixture.names or (is_same and mixture in taken)), None)
        found.names |= {name}
        return found

    def of_sort(self, sort: MixtureKind, taken: Sequence[Mixture], least: float) -> Mixture | None:
        """The mixture that is most of the sort, if at least that share of it is."""
        mixed = [m for m in self._kitchen.made() if m not in taken and len(m.foods) > 1]
        best = max(mixed, key=lambda mixture: self._share(mixture, sort), default=None)
        return best if best and self._share(best, sort) >= least else None

    def _named_after(self, mention: Mention, made: Sequence[Mixture], taken: Sequence[Mixture]) -> Mixture | None:
        """ "the flour mixture", "the egg white mixture"."""
        clues = mention.term.clues
        if not clues:
            return None
        close = [clue.ingredient for clue in clues if clue.fit >= min(clues[0].fit, Fit.SHORT)]
        holding = [mixture for mixture in made if not mixture.foods.isdisjoint(close)]
        holding = [m for m in holding if mention.term.part in m.names] or holding
        if found := choose([mixture for mixture in holding if mixture not in taken] or holding, mention):
            return found
        free = next((index for index in self._pantry.free() if index in close), None)
        return None if free is None else self._pantry.take(free)

    def _holding(self, mention: Mention, made: Sequence[Mixture], taken: Sequence[Mixture]) -> Mixture | None:
        """ "the broth" is what the listed stock went into. "The sauce" is too common a name to go by the soy sauce."""
        if mention.term.name in self._vocabulary.mixture_kinds:
            return None
        listed = {match.ingredient for match in mention.term.matches if match.fit >= Fit.GROUP}
        holding = [mixture for mixture in made if mixture.foods & listed]
        return choose([mixture for mixture in holding if mixture not in taken] or holding, mention)

    def _bought(self, kind: MixtureKind, made: Sequence[Mixture]) -> Mixture | None:
        """ "the dough", where puff pastry is listed and no step names it."""
        pantry, labels = self._pantry, self._vocabulary.mixture_labels
        if any(self._share(mixture, kind) and len(mixture.foods) > 1 for mixture in made):
            return None
        for index in pantry.free() if made else pantry.next_unused():
            if pantry.is_a(index, kind.made_with) and any(
                head in labels for head in pantry.listing.listed[index].heads
            ):
                return pantry.take(index)
        return None

    def _typical(self, mention: Mention, kind: MixtureKind, others: list[Mixture]) -> Mixture | None:
        """Bread that no flour went into was bought, and is no mixture of the cook's."""
        shares = {mixture: self._share(mixture, kind) for mixture in others}
        typical = [mixture for mixture in others if shares[mixture]]
        if not typical:
            is_bought = mention.term.food and kind.key in self._vocabulary.bought
            return None if is_bought else choose(others, mention)
        agreement = {mixture: self._agreement(mixture, kind) for mixture in typical}
        unnamed = [mixture for mixture in typical if agreement[mixture] == max(agreement.values())]
        most = max(shares[mixture] for mixture in unnamed)
        return choose([mixture for mixture in unnamed if shares[mixture] >= most * _NEARLY], mention)

    def _agreement(self, mixture: Mixture, kind: MixtureKind) -> int:
        """Whether its names so far speak for the kind (1) or against it (-1): a crust is a dough, a frosting not."""
        kinds = [other for other in map(self._vocabulary.mixture_kind, mixture.names) if other.key not in _NAMELESS]
        if not kinds:
            return 0
        return 1 if any(other is kind or other.made_with & kind.made_with & _BASES for other in kinds) else -1

    def _possible(self, mention: Mention, clause: Clause, others: list[Mixture]) -> list[Mixture]:
        """In "pour over the cake" and "serve with the sauce", what is at hand is the unspoken object."""
        if mention.term.name not in self._vocabulary.liquids:
            others = [mixture for mixture in others if not mixture.medium] or others
        if clause.manner not in (Manner.ADDS, Manner.MIXES):
            return others
        has_object = any(m.role is Role.OBJECT and m.term.kind is not Kind.EQUIPMENT for m in clause.mentions)
        is_added = clause.action in ("add", "stir_in", "pour_in") and len(clause.mentions) == 1 and mention.term.food
        if (mention.role in (Role.TARGET, Role.COMPANION) and not has_object) or (is_added and len(others) == 1):
            at_hand = self._kitchen.at_hand
            wants_rest = not grammar.REMAINDERS.isdisjoint(mention.modifiers)
            return [mixture for mixture in others if mixture is not at_hand and (wants_rest or not mixture.left_over)]
        return others

    def _share(self, mixture: Mixture, kind: MixtureKind) -> float:
        """How much of the mixture is of the foods that are typical of the kind."""
        typical = [self._pantry.is_a(index, kind.made_with) for index in mixture.foods]
        return sum(typical) / len(typical) if typical else 0.0


def choose(fitting: Sequence[Mixture], mention: Mention) -> Mixture | None:
    """The first, unless the words ask for what was left or put by: "the remaining batter", "the reserved sauce"."""
    if "reserved" in mention.modifiers:
        preferred = [mixture for mixture in fitting if mixture.aside or mixture.left_over]
    elif not grammar.REMAINDERS.isdisjoint(mention.modifiers) or grammar.is_share(mention.modifiers):
        preferred = [mixture for mixture in fitting if mixture.left_over]
    else:
        preferred = [mixture for mixture in fitting if not mixture.lining]
    return next(iter(preferred or fitting), None)

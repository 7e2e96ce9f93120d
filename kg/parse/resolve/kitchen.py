"""The state of the kitchen between two clauses: what has been made, where it is, and which lines are used.

A set of ingredients is an integer whose bit n stands for the nth ingredient, so states are cheap to copy and compare.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import reduce
from operator import attrgetter, or_
from types import MappingProxyType
from typing import NamedTuple

from kg.parse.steps import LineFit, LineMatch

MEMORY = 12
"""How many mixtures, utensils and opened lines a step can refer back to. The bound keeps time linear."""


def members(bits: int) -> Iterator[int]:
    """Yield the ingredients of a set, in the order of the list."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def bit_set(ingredients: Iterable[int]) -> int:
    """Return the set of these ingredients."""
    return union([1 << index for index in ingredients])


def union(sets: Iterable[int]) -> int:
    """Return the ingredients that are in any of the sets."""
    return reduce(or_, sets, 0)


def lines_of(matches: Iterable[LineMatch], least: LineFit = LineFit.NONE) -> int:
    """Return the ingredients that are matched at least so well."""
    bits = 0
    for index, fit in matches:
        bits |= (fit >= least) << index
    return bits


def unbroken(lines: int, first: int) -> int:
    """Return the ingredients of a set from `first` up to the first gap."""
    return lines & ~(lines + (1 << first))


@dataclass(frozen=True, eq=False, slots=True)
class Utensil:
    """One piece of equipment."""

    node: str
    kind: str
    holds: bool
    """What goes in joins what is there: true of a bowl, false of an oven or a rack."""


class MixtureStatus(StrEnum):
    """How much of a mixture is still there."""

    WHOLE = "whole"
    REST = "rest"
    """What stayed when some was taken: half of the batter, or the fat in the pan."""
    SPENT = "spent"
    """It went into something else, though a later "remaining sauce" or "same pan" may show that some stayed."""


@dataclass(eq=False, slots=True)
class Mixture:
    """One ingredient, the result of actions, or a utensil that has been got ready. Readings share it unchanged."""

    node: str
    foods: int = 0
    """The ingredients that are in it now."""
    sources: int = 0
    """All ingredients that have flowed into its node, including those that were taken out again."""
    inside: int = 0
    """The ingredients that its node holds."""
    held: int = 0
    """Those of them that it passes on: for what stays in a pan, the fat without the meat."""
    coated: int = 0
    """The ingredients that went on the heat as one piece, such as a cutlet with its crumbs."""
    vessel: Utensil | None = None
    names: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()
    """The words of the headings that it was made under, and of the unlisted names that it has gone by."""
    known_as: int = 0
    """The ingredients by which steps have referred to it."""
    done: frozenset[str] = frozenset()
    """The actions that led to it."""
    last_action: str = ""
    clause: int = -1
    """The number of the clause that made it."""
    status: MixtureStatus = MixtureStatus.WHOLE
    raw: bool = False
    lining: bool = False
    """A greased tin or a hot oven, waiting for food."""
    hot: bool = False
    medium: bool = False
    """Hot fat or water, waiting for something to be cooked in it."""
    aside: bool = False
    lifted: bool = False
    """It was taken out of a pan, in which something stayed."""
    assembled: bool = False
    """Two mixtures have met in it."""
    traces: bool = False
    """It is only the fat or liquid that stayed in a vessel."""
    joined: bool = False
    """Its last action brought foods together."""
    traits: list[str] | None = field(default=None, init=False)
    """A cache for `own_traits`."""

    @property
    def is_whole(self) -> bool:
        """Whether nothing has been taken from it."""
        return self.status is MixtureStatus.WHOLE

    def only(self, part: int) -> "Mixture":
        """Return the same node as a mixture of some of its ingredients."""
        return replace(self, foods=self.foods & part, sources=self.sources & part, held=self.held & part)

    def left_as(self, status: MixtureStatus, names: Iterable[str] = ()) -> "Mixture":
        """Return a copy with another status, and more names. Most clauses need one, and `replace` is slow."""
        left = Mixture(*_FIELDS(self))
        left.status, left.names = status, self.names.union(names)
        return left


_FIELDS = attrgetter(*Mixture.__match_args__)


class Taken(NamedTuple):
    """What has been taken from a line that is used in parts."""

    share: float | None
    """None if a step took some without saying how much."""
    parts: frozenset[str] = frozenset()
    """Such as the yolk or the zest."""


class Kitchen(NamedTuple):
    """Mixtures and utensils, the most recently touched last."""

    mixtures: tuple[Mixture, ...] = ()
    spent: tuple[Mixture, ...] = ()
    utensils: tuple[Utensil, ...] = ()
    used: int = 0
    portions: Mapping[int, Taken] = MappingProxyType({})
    last_taken: int = -1
    """The ingredient that was last brought in."""
    in_step: int = 0
    """Within a corrected step, the ingredients that its actions have held so far."""

    @property
    def last(self) -> Mixture | None:
        """The result of the last action."""
        return self.mixtures[-1] if self.mixtures else None

    def made(self) -> list[Mixture]:
        """Return the mixtures that are more than ready equipment, the most recent first."""
        return [mixture for mixture in reversed(self.mixtures) if not mixture.lining]

    def inside(self, utensil: Utensil) -> Mixture | None:
        """Return what is in a vessel, or the readiness of other equipment."""
        return next((m for m in reversed(self.mixtures) if m.vessel is utensil and (utensil.holds or m.lining)), None)

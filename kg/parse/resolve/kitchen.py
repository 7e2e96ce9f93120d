"""The state of the kitchen between two clauses: what has been made, where it is, and what is at hand."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kg.parse import grammar
from kg.parse.steps.step_words import StepWords

MEMORY = 16
"""How many mixtures and utensils a step can refer back to. The bound keeps time linear."""
_MOST_FOODS = 100


@dataclass(eq=False, slots=True)
class Utensil:
    """One piece of equipment."""

    node: str
    kind: str
    holds: bool
    """What goes in joins what is there: true of a bowl, false of an oven or a rack."""


@dataclass(eq=False, slots=True)
class Mixture:
    """Something on the counter: one ingredient, the result of actions, or a utensil that has been got ready."""

    node: str
    foods: frozenset[int] = frozenset()
    """The ingredients that are in it now, by position in the list. Those that were taken out again are not."""
    vessel: Utensil | None = None
    names: frozenset[str] = frozenset()
    done: frozenset[str] = frozenset()
    """The actions that led to it."""
    last_action: str = ""
    raw: bool = False
    lining: bool = False
    """A greased tin or a hot oven, waiting for food."""
    hot: bool = False
    medium: bool = False
    """Hot fat or water, waiting for something to be cooked in it."""
    aside: bool = False
    left_over: bool = False
    """What stayed when some was taken."""


def pooled(mixtures: Iterable[Mixture]) -> frozenset[int]:
    """The ingredients of them all, or as many as it takes to tell what the whole is."""
    foods = frozenset(food for mixture in mixtures for food in mixture.foods)
    return foods if len(foods) <= _MOST_FOODS else frozenset(sorted(foods)[-_MOST_FOODS:])


class Kitchen:
    """Mixtures and utensils, the most recently touched last. `add_leaf` gives a new piece of equipment its id."""

    def __init__(self, add_leaf: Callable[[str], str], vocabulary: StepWords) -> None:
        self.mixtures: list[Mixture] = []
        self._utensils: list[Utensil] = []
        self._add_leaf = add_leaf
        self._vocabulary = vocabulary

    def latest(self, wanted: Callable[[Mixture], object]) -> Mixture | None:
        """The most recent mixture that is wanted."""
        return next(filter(wanted, reversed(self.mixtures)), None)

    @property
    def at_hand(self) -> Mixture | None:
        """What a verb with no object acts on."""
        return self.latest(lambda mixture: not mixture.lining)

    @property
    def is_getting_ready(self) -> bool:
        """Whether the last action was on empty equipment."""
        return bool(self.mixtures) and self.mixtures[-1].lining

    def made(self, with_empty: bool = False) -> list[Mixture]:
        """The mixtures of food, the most recent first. An empty one holds only what is not listed, such as water."""
        return [m for m in reversed(self.mixtures) if not m.lining and (m.foods or with_empty)]

    def inside(self, utensil: Utensil) -> Mixture | None:
        """What is in a vessel, or the readiness of other equipment."""
        return self.latest(lambda mixture: mixture.vessel is utensil and (utensil.holds or mixture.lining))

    def put(self, mixture: Mixture, used_up: list[Mixture]) -> None:
        """`mixture` is now at hand, and those that went into it are gone."""
        self.mixtures = [other for other in self.mixtures[-MEMORY:] if other not in used_up]
        self.mixtures.append(mixture)

    def utensil(self, kind: str, modifiers: Sequence[str] = ()) -> tuple[Utensil, bool]:
        """The utensil that is meant, and whether it is new. "The pan" may be the skillet; "another pan" is not."""
        holds = kind in self._vocabulary.holders or kind not in self._vocabulary.equipments
        known = None if holds and _is_new(modifiers) else self._recall(kind, modifiers)
        utensil = known or Utensil(self._add_leaf(kind), kind, holds)
        self._utensils = [*(other for other in self._utensils[-MEMORY:] if other is not utensil), utensil]
        return utensil, known is None

    def _recall(self, kind: str, modifiers: Sequence[str]) -> Utensil | None:
        equipments = self._vocabulary.equipments
        is_definite = "the" in modifiers or "prepared" in modifiers
        kin = [
            utensil
            for utensil in reversed(self._utensils)
            if equipments.is_a(utensil.kind, kind)
            or (is_definite and equipments.is_a(kind, utensil.kind))
            or (kind == "pan" and equipments.is_a(utensil.kind, "baking_dish"))
        ]
        is_tin = not kin and (kind in ("pan", "dish", "tray", "baking_pan", "baking_dish"))
        if is_tin or (kind in self._vocabulary.holders and any(word.endswith("ed") for word in modifiers)):
            # "The prepared dish" may have been called a pan when it was greased.
            ready = [m.vessel for m in reversed(self.mixtures) if m.lining and m.vessel and m.vessel.holds]
            if ready and (is_tin or "prepared" in modifiers or any(vessel in kin for vessel in ready)):
                return next((vessel for vessel in ready if vessel in kin), ready[0])
        if not kin and equipments.is_a(kind, "pan") and not equipments.is_a(kind, "baking_pan"):
            kin = [m.vessel for m in reversed(self.mixtures) if m.hot and m.vessel and "the" in modifiers]
        return next(iter(kin), None)


def _is_new(modifiers: Sequence[str]) -> bool:
    """ "a bowl", "another bowl" and "in large bowl" are new; "the large bowl" and "in bowl" are not."""
    if "same" in modifiers or "prepared" in modifiers:
        return False
    return grammar.is_indefinite(modifiers)

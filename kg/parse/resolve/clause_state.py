"""One clause while its arguments are being resolved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from kg.core import Food
from kg.parse.resolve.kitchen import Kitchen, Mixture, TakenPortion, Utensil, union
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps import Argument, Clause, Kind, StepWords
from kg.parse.steps.step_words import MixtureKind

_DRY, _WET = "dry_ingredients", "wet_ingredients"
_SORTS = {"dry": _DRY, "sifted": _DRY, "wet": _WET, "liquid": _WET, "creamed": _WET, "seasoning": "seasoning"}


@dataclass(slots=True, eq=False)
class ClauseState:
    """The mixtures and utensils that one reading gives to a clause, by their roles, and what comes of them."""

    outline: RecipeOutline
    words: StepWords
    number: int
    clause: Clause
    kitchen: Kitchen
    after: Kitchen
    """The kitchen before the clause, and the one that it leaves. No kitchen is changed, so readings can share one."""
    used: int
    last_taken: int
    """The two as they stand after the arguments so far."""
    portions: dict[int, TakenPortion] = field(default_factory=dict)
    objects: list[Mixture] = field(default_factory=list)
    targets: list[Mixture] = field(default_factory=list)
    companions: list[Mixture] = field(default_factory=list)
    shared: list[Mixture] = field(default_factory=list)
    """Those of which only some is used."""
    referents: dict[Argument, list[Mixture]] = field(default_factory=dict)
    guessed: int = 0
    """The ingredients that it takes although no word names them."""
    tools: dict[Argument, Utensil] = field(default_factory=dict)
    utensils: list[Utensil] = field(default_factory=list)
    vessel: Utensil | None = None
    """Where the result will be."""
    new_vessel: bool = False
    indefinite: bool = False
    """The vessel is "a bowl" or "another pan", and so surely empty."""
    handled: Utensil | None = None
    """The equipment that is itself the object: "grease a tin"."""
    emptied: Utensil | None = None
    """The vessel that it takes something out of: "remove from the pan"."""
    lining: bool = False
    """The clause only gets equipment ready."""
    unlisted_foods: list[Food] = field(default_factory=list)
    unlisted_object: bool = False
    vague: bool = False
    """It speaks of something made that could not be found."""
    withheld: dict[Mixture, int] = field(default_factory=dict)
    """The ingredients in a mixture's node that do not come along with it."""
    supplied: list[Mixture] = field(default_factory=list)
    restored: int | None = None
    forced: int = 0
    """Under corrections: what it takes unnamed, what may not be withheld, and how many changes were forced on it."""
    inputs: Sequence[str] = ()
    """Empty if the clause has nothing to act on, and so gives no action."""
    result: Mixture | None = None
    """None also for a setting, such as "lower the heat", which makes nothing."""

    @classmethod
    def begin(cls, outline: RecipeOutline, number: int, kitchen: Kitchen) -> Self:
        """Return a clause that has nothing yet."""
        clause = outline.clauses[number]
        return cls(outline, outline.words, number, clause, kitchen, kitchen, kitchen.used, kitchen.last_taken)

    @property
    def mixtures(self) -> list[Mixture]:
        """All that goes in, once each."""
        mixtures = self.objects + self.targets + self.companions
        return mixtures if len(mixtures) < 2 else list(dict.fromkeys(mixtures))

    @property
    def raw_lines(self) -> int:
        """The ingredients that go in straight from the list."""
        return union([mixture.foods for mixture in self.objects + self.targets + self.companions if mixture.raw])

    def exchange(self, old: Mixture, new: Mixture | None) -> None:
        """Put another mixture, or none, in all of a mixture's roles."""
        for role in (self.objects, self.targets, self.companions, self.shared, self.supplied, *self.referents.values()):
            role[:] = [kept for mixture in role if (kept := new if mixture is old else mixture)]
        if old.raw:
            self.used &= self.kitchen.used | ~old.foods
            self.guessed &= ~old.foods
            self.portions.pop(old.foods.bit_length() - 1, None)

    def is_pan(self, vessel: Utensil | None) -> bool:
        """Return True for a vessel that stands on the stove."""
        return vessel is not None and self.words.equipment_family(vessel.kind) == "pan"

    def portion(self, ingredient: int) -> TakenPortion | None:
        """Return what has been taken from a line that is used in parts."""
        return self.portions.get(ingredient) or self.kitchen.portions.get(ingredient)


class NameInClause:
    """One argument of a clause that is being read, and what the rules about names look at."""

    def __init__(self, state: ClauseState, argument: Argument) -> None:
        outline, number = state.outline, state.number
        self.state, self.outline, self.words = state, outline, state.words
        self.number, self.clause, self.kitchen, self.used = number, state.clause, state.kitchen, state.used
        self.argument, self.term, self.role, self.modifiers = argument, argument.term, argument.role, argument.modifiers
        self.claims, self.eligible = outline.claims[argument], outline.eligible[argument]
        self.stated = outline.stated[argument]
        self.awaited, self.needed = outline.awaited[number], outline.needed[number]

    def asked_sort(self) -> MixtureKind | None:
        """Return the sort of food that the name asks for: dry, wet, or seasoning."""
        is_named = self.term.kind is Kind.GROUP or self.term.name == "seasoning" or self.argument.plural
        said = (*self.modifiers, self.term.name) if is_named else self.modifiers
        key = next(filter(None, map(_SORTS.get, said)), None)
        return self.words.mixture_kinds[key] if key else None

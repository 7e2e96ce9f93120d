"""One clause while its arguments are being resolved."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kg.core.food import Food
from kg.parse.resolve.kitchen import Kitchen, Mixture, TakenPortion, Utensil
from kg.parse.steps.arguments import Argument
from kg.parse.steps.clauses import Clause


@dataclass(slots=True)
class ClauseArguments:
    """The mixtures and utensils that one reading gives to a clause, by their roles."""

    number: int
    clause: Clause
    kitchen: Kitchen
    """As it was before the clause."""
    used: int
    last_taken: int
    """The two as they stand after the arguments so far."""
    portions: dict[int, TakenPortion] = field(default_factory=dict)
    objects: list[Mixture] = field(default_factory=list)
    targets: list[Mixture] = field(default_factory=list)
    companions: list[Mixture] = field(default_factory=list)
    shared: list[Mixture] = field(default_factory=list)
    """Those of which only some is used."""
    referents: dict[Argument, tuple[Mixture, ...]] = field(default_factory=dict)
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

    @property
    def mixtures(self) -> list[Mixture]:
        """All that goes in, once each."""
        mixtures = self.objects + self.targets + self.companions
        return mixtures if len(mixtures) < 2 else list(dict.fromkeys(mixtures))

    def exchange(self, old: Mixture, new: Mixture | None) -> None:
        """Put another mixture, or none, in all of a mixture's roles."""

        def exchanged(mixtures: Sequence[Mixture]) -> list[Mixture]:
            return [kept for mixture in mixtures if (kept := new if mixture is old else mixture)]

        for role in (self.objects, self.targets, self.companions, self.shared, self.supplied):
            role[:] = exchanged(role)
        self.referents = {argument: tuple(exchanged(found)) for argument, found in self.referents.items()}
        if old.raw:
            self.used &= self.kitchen.used | ~old.foods
            self.guessed &= ~old.foods
            self.portions.pop(old.foods.bit_length() - 1, None)

    def portion(self, ingredient: int) -> TakenPortion | None:
        """Return what has been taken from a line that is used in parts."""
        return self.portions.get(ingredient) or self.kitchen.portions.get(ingredient)

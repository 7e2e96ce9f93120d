"""What one clause involves."""

from dataclasses import dataclass, field

from kg.core.food import Food
from kg.parse.resolve.kitchen import Mixture, Utensil
from kg.parse.steps.clauses import Clause


@dataclass(slots=True)
class Scene:
    """The mixtures and utensils of a clause, by their roles."""

    clause: Clause
    objects: list[Mixture] = field(default_factory=list)
    targets: list[Mixture] = field(default_factory=list)
    companions: list[Mixture] = field(default_factory=list)
    shared: list[Mixture] = field(default_factory=list)
    """Those of which only some is used."""
    named: set[int] = field(default_factory=set)
    """The ingredients that its objects name."""
    utensils: list[Utensil] = field(default_factory=list)
    vessel: Utensil | None = None
    """Where the result will be."""
    new_vessel: bool = False
    indefinite: bool = False
    """The vessel is "a bowl" or "another pan", and so surely empty."""
    handled: Utensil | None = None
    """The equipment that is itself the object: "grease a tin"."""
    emptied: bool = False
    """The clause takes something out of a vessel: "remove from the pan"."""
    lining: bool = False
    """The clause only gets equipment ready."""
    strangers: list[Food] = field(default_factory=list)
    """The foods that it names and the list does not."""
    discards: list[str] = field(default_factory=list)
    unlisted_object: bool = False
    vague: bool = False
    """It speaks of something made that could not be found."""

    @property
    def mixtures(self) -> list[Mixture]:
        """All that goes in, once each."""
        return list(dict.fromkeys(self.objects + self.targets + self.companions))

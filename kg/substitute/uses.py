"""What an ingredient is there for, as far as the flow shows it: what is done to it, and what it is mixed with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from kg.core.flow import Action, Flow, Ingredient
from kg.core.food import Food
from kg.flow.routes import contents, newcomers
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon

_MOST_ROUTES = 8
_GENTLE = ("melt", "warm", "parboil", "blanch")


@dataclass(frozen=True, slots=True)
class Use:
    """Butter that is melted and sautéed is a frying fat, even if the dish is baked afterwards."""

    routes: tuple[tuple[str, ...], ...]
    """For each portion of the ingredient, the keys of the actions that tell its job, in order."""
    companions: frozenset[Food]
    """The foods that it is mixed with by the time that it is first cooked."""

    @property
    def actions(self) -> tuple[str, ...]:
        """The actions of all portions."""
        return tuple(dict.fromkeys(action for route in self.routes for action in route))


def uses_of(flow: Flow, ingredients: Iterable[Ingredient], lexicon: Lexicon) -> Iterator[Use]:
    """How `flow` uses each of some ingredients."""
    inside, takers = contents(flow), defaultdict[str, list[Action]](list)
    for action in flow.actions:
        for node in action.inputs:
            takers[node].append(action)
    for ingredient in ingredients:
        tracer = _Tracer(ingredient.id, inside, takers, lexicon)
        routes = [list(tracer.telling(route)) for route in islice(tracer.routes(), _MOST_ROUTES)]
        met = {node for route in routes for node in tracer.mixture(route)} - {ingredient.id}
        yield Use(
            tuple(tuple(action.action for action in route if not tracer.is_coated(action)) for route in routes),
            frozenset(other.food for other in flow.ingredients if other.id in met),
        )


class _Tracer:
    """Follows one ingredient through a flow, given what is inside each node and the actions that take it."""

    def __init__(
        self, ingredient: str, inside: dict[str, frozenset[str]], takers: dict[str, list[Action]], lexicon: Lexicon
    ) -> None:
        self._ingredient, self._inside, self._takers = ingredient, inside, takers
        self._kinds, self._cooking = lexicon.view(Actions), lexicon.view(_cooking_actions)

    def routes(self) -> Iterator[list[Action]]:
        """Its ways to the dish. They fork where the ingredient itself is divided, not where a mixture is."""
        unfinished: list[list[Action]] = [[]]
        while unfinished:
            route = unfinished.pop()
            node = route[-1].id if route else self._ingredient
            takers = self._takers.get(node, [])[: None if len(self._inside[node]) == 1 else 1]
            unfinished += [[*route, action] for action in reversed(takers)]
            if not takers:
                yield route

    def telling(self, route: list[Action]) -> Iterator[Action]:
        """A route until it has been cooked and other food joins it: boil, drain, and mash with butter."""
        cooked = False
        for action in route:
            joined = cooked and bool(newcomers(action, self._ingredient, self._inside))
            if joined and self._cooks(action):
                return
            yield action
            if joined or (self._kinds.is_a(action.action, "grease") and not self.is_coated(action)):
                return
            cooked = cooked or self._cooks(action)

    def mixture(self, route: list[Action]) -> frozenset[str]:
        """What it was last mixed with before cooking, or else what it first meets. Filling a crust mixes nothing."""
        mixture: frozenset[str] = frozenset()
        for action in route:
            if len(mixture) < 2 or action.action == "add" or self._kinds.is_a(action.action, "mix"):
                mixture = self._inside[action.id]
            if self._cooks(action) and len(mixture) > 1:
                break
        return mixture

    def is_coated(self, action: Action) -> bool:
        """Whether the action puts something on it: an egg in the dough is not the egg that is brushed on top."""
        if not self._kinds.is_a(action.action, "coat"):
            return False
        held = [self._inside[node] for node in action.inputs if self._inside[node]]
        return min(len(each) for each in held if self._ingredient in each) > min(map(len, held))

    def _cooks(self, action: Action) -> bool:
        return action.action in self._cooking


def _cooking_actions(lexicon: Lexicon) -> frozenset[str]:
    """Heating the pan, melting the butter or parboiling the potatoes only gets things ready."""
    kinds = lexicon.view(Actions)
    heating = (key for key in kinds.all() if key != "heat" and kinds.is_a(key, "heat"))
    return frozenset(key for key in heating if not any(kinds.is_a(key, gentle) for gentle in _GENTLE))

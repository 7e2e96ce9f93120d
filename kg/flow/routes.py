"""Where each ingredient goes, what it is among at each action, and the states that it passes through."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_
from typing import ClassVar

from kg.core import Flow, Ingredient, Result
from kg.lexicon.loading import Actions, Lexicon, States

HEATED = "heated"
COMBINED = "combined"


def content_bits(flow: Flow, *, whole_inputs: bool = False) -> dict[str, int]:
    """By node id, a bit for each ingredient that flows in; unless `whole_inputs`, only for those that it holds."""
    inside = {each.id: 1 << n for n, each in enumerate(flow.ingredients)} | {tool.id: 0 for tool in flow.equipment}
    for action in flow.actions:
        nodes = action.inputs if whole_inputs or action.holds is None else action.holds
        inside[action.id] = reduce(or_, map(inside.__getitem__, nodes), 0)
    return inside


def contents(flow: Flow) -> dict[str, frozenset[str]]:
    """The same as `content_bits`, with the ids of the ingredients."""
    return {node: frozenset(each.id for each in members(flow, bits)) for node, bits in content_bits(flow).items()}


def members(flow: Flow, bits: int) -> Iterator[Ingredient]:
    while bits:
        lowest = bits & -bits
        yield flow.ingredients[lowest.bit_length() - 1]
        bits ^= lowest


def first_joins(flow: Flow) -> dict[str, str]:
    """Return, by ingredient id, the first action at which it is together with another ingredient."""
    inside, joins = content_bits(flow), dict[str, str]()
    for action in flow.actions:
        if (held := inside[action.id]).bit_count() > 1:
            for node in action.inputs:
                if (brought := inside[node] & held).bit_count() == 1:
                    joins.setdefault(flow.ingredients[brought.bit_length() - 1].id, action.id)
    return joins


def left_behind(flow: Flow) -> Iterator[tuple[str, str]]:
    """Yield each action with each ingredient that has a path to it but is not in it, as when a pan is used again."""
    if any(action.holds is not None for action in flow.actions):
        inside, upstream = content_bits(flow), content_bits(flow, whole_inputs=True)
        yield from ((a.id, each.id) for a in flow.actions for each in members(flow, upstream[a.id] & ~inside[a.id]))


@dataclass(frozen=True, slots=True, kw_only=True)
class StateChange(Result):
    """An action leaves an ingredient in a new state, or among new foods."""

    step: int | None
    """None before the first step, as for the preparation in the ingredient's line."""
    action: str
    """The id of the action."""
    state: str
    """The key of the state, such as `stir_fried`."""
    label: str
    joined: tuple[str, ...]
    """The names of the foods that it meets here."""

    not_in_json = ("label",)
    json_names: ClassVar = {"joined": "with"}


@dataclass(frozen=True, slots=True, kw_only=True)
class IngredientStates(Result):
    """The changes that one ingredient goes through, from raw (as bought) to the dish."""

    ingredient: Ingredient
    id: str
    name: str
    """The id of the ingredient, and the name of its food."""
    text: str
    """Its line, as written."""
    changes: tuple[StateChange, ...]
    heated: bool
    """Whether any of it meets heat."""

    not_in_json = ("ingredient",)


def states(flow: Flow, lexicon: Lexicon) -> tuple[IngredientStates, ...]:
    """Return the states of every ingredient, in the order of the lines."""
    actions, kinds = lexicon.view(Actions), lexicon.view(States)
    inside, steps, hot = content_bits(flow), dict[str, int | None](), 0
    changes: dict[str, list[StateChange]] = {ingredient.id: [] for ingredient in flow.ingredients}
    names = cache(lambda bits: tuple(dict.fromkeys(each.food.name for each in members(flow, bits))))
    for action in flow.actions:
        # An action that no step states happens as soon as its inputs are ready.
        earlier = [step for node in action.inputs if (step := steps.get(node)) is not None]
        steps[action.id] = max(earlier, default=None) if action.step is None else action.step
        usual, held = actions.state(action.action) or COMBINED, inside[action.id]
        mixtures = [inside[node] for node in action.inputs if inside[node].bit_count() > 1]
        for ingredient in members(flow, held):
            bit = inside[ingredient.id]
            joined = names(held & ~reduce(or_, (each for each in mixtures if each & bit), bit))
            # "Whisk over low heat" is the step that heats it, if none has before.
            is_heated_here = action.heats and not hot & bit and not kinds.is_a(usual, HEATED)
            state = HEATED if is_heated_here else usual
            if joined or state != COMBINED:
                label = kinds.label(state)
                change = StateChange(step=steps[action.id], action=action.id, state=state, label=label, joined=joined)
                changes[ingredient.id].append(change)
        hot |= held * action.heats
    return tuple(
        IngredientStates(
            ingredient=each,
            id=each.id,
            name=each.food.name,
            text=flow.recipe.ingredients[each.line],
            changes=tuple(changes[each.id]),
            heated=any(kinds.is_a(change.state, HEATED) for change in changes[each.id]),
        )
        for each in flow.ingredients
    )

"""Checks a flow against EaT-PIM's Definition 1, and that it is about food."""

from collections import Counter
from collections.abc import Iterator

from kg.core import Flow, InputError
from kg.foods.knowledge import Knowledge
from kg.quantities.reading import MOST_SERVINGS


def faults(flow: Flow) -> list[str]:
    """What keeps `flow` from being a flow graph; nothing when it is one.

    Two of the definition's four conditions hold by construction: a node has one action, and a leaf has no inputs.
    Inputs that come before their use rule out cycles. Then every node reaches the last one if all others are used.
    """
    if not flow.actions:
        return ["there is no action, and so no output"]
    leaves = [leaf.id for leaf in flow.ingredients] + [leaf.id for leaf in flow.equipment]
    nodes = leaves + [action.id for action in flow.actions]
    found = [f"{node} names {count} nodes" for node, count in Counter(nodes).items() if count > 1]
    earlier = set(leaves)
    for action in flow.actions:
        if not action.inputs:
            found.append(f"{action.id} has no input")
        if len(set(action.inputs)) < len(action.inputs):
            found.append(f"{action.id} takes an input twice")
        found += [f"{action.id} takes {n}, which is no earlier node" for n in action.inputs if n not in earlier]
        earlier.add(action.id)
    used = {node for action in flow.actions for node in action.inputs}
    found += [f"{node} does not reach the output, {nodes[-1]}" for node in nodes[:-1] if node not in used]
    return found or list(_faults_of_details(flow))


def _faults_of_details(flow: Flow) -> Iterator[str]:
    recipe, inside = flow.recipe, {each.id: {each.id} for each in flow.ingredients}
    yield from (f"{each.id} has no line" for each in flow.ingredients if not 0 <= each.line < len(recipe.ingredients))
    for action in flow.actions:
        arriving = set[str]().union(*(inside.get(node, ()) for node in action.inputs))
        inside[action.id] = arriving if action.holds is None else set(action.holds)
        yield from (f"{action.id} holds {node}, which does not reach it" for node in inside[action.id] - arriving)
        strange = (node for node in action.discards if inside.get(node) != {node})
        yield from (f"{action.id} discards {node}, which is no ingredient" for node in strange)
        if action.step is not None and not 0 <= action.step < len(recipe.steps):
            yield f"{action.id} is in step {action.step}, but the steps, counted from 0, are {len(recipe.steps)}"
        elif (span := action.span) and (action.step is None or not span[0] < span[1] <= len(recipe.steps[action.step])):
            yield f"{action.id} has a span that is not within its step"


def no_recipe_warning(flow: Flow, knowledge: Knowledge) -> str | None:
    """A warning if most of what a text lists is no kind of food, as in a lab protocol."""
    foods = knowledge.foods
    strange = [each for each in flow.ingredients if not foods.known(each.food) and not foods.ancestors(each.food)]
    if flow.supplied_by or len(strange) < 2 or len(strange) <= len(flow.ingredients) / 2:
        return None
    verdict = f"{flow.recipe.title[:80] or 'This'!r} does not seem to be a recipe"
    why = f"{len(strange)} of its {len(flow.ingredients)} ingredients are no known food"
    return f"{verdict}: {why}. Supply any other procedure as a flow with a domain."


def checked_servings(servings: float | None) -> float | None:
    """Return a number of servings that a user asked for, or raise InputError if it is out of range."""
    if servings is not None and not 0 < servings <= MOST_SERVINGS:
        raise InputError(f"The number of servings must be above 0 and at most {MOST_SERVINGS:,}, not {servings:g}.")
    return servings


def checked_dish(flow: Flow) -> Flow:
    """Return a flow, or raise InputError if it is some other procedure, which has no servings, nutrients or cook."""
    if flow.recipe.domain:
        raise InputError(f"{flow.recipe.title or 'This'} is a procedure of {flow.recipe.domain}, not a dish.")
    return flow

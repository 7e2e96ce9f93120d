"""The flow graphs of EaT-PIM's authors, one tree a line: `{output: {"pred bake": [leaf or tree, ...]}}`."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from kg.core import IMPLIED_ACTION, Action, Flow, Food, Ingredient, InputError, Recipe, Skipped, node_order
from kg.foods.names import Foods
from kg.lexicon.loading import load_lexicon
from kg.readers import fields, limits, records
from kg.readers.admission import storable
from kg.readers.document import Document, Found

FOOD_LIST = "ingredients.json"


def read(document: Document) -> Iterator[Found]:
    """A flow for each line, without the leaves that the authors' list of foods lacks: equipment and noise."""
    names, foods = _food_names(document), load_lexicon().view(Foods)

    @cache
    def food(name: str) -> Food:
        """The authors' names stay apart, though the lexicon would take "scallion" for "green onion"."""
        meant = foods.food(name)
        if meant.name == name and foods.known(meant) and meant.key.replace("_", " ") not in names:
            return meant
        key = fields.escaped(name := storable(name), "a-z0-9 ").replace(" ", "_")
        return foods.by_key(key) or Food(key, name)

    for number, value in records.line_values(document):
        build = partial(_flow, value, names, food, storable(document.file))
        yield value if isinstance(value, Skipped) else document.attempt(build, line=number)


def _food_names(document: Document) -> frozenset[str]:
    if not isinstance(document.base, Path) or not (path := document.base / FOOD_LIST).is_file():
        raise InputError(f"these flow graphs need {FOOD_LIST} in the same folder, to tell foods from other leaves")
    limits.require(path.stat().st_size, limits.RECORD_SIZE, f"bytes in {FOOD_LIST}")
    try:
        names = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON") from error
    if not isinstance(names, list | dict) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{path} must be a list of names")
    return frozenset(name for name in names if name.strip() and len(name) <= limits.LINE_LENGTH)


def _flow(value: object, names: frozenset[str], food: Callable[[str], Food], file: str) -> Flow:
    """A tree writes out a shared leaf or result wherever it is used. Here each becomes one node again."""
    leaves: dict[str, str] = {}
    actions: dict[tuple[str, tuple[str, ...]], Action] = {}

    def node(tree: object, depth: int) -> str | None:
        if isinstance(tree, str):
            return leaves.setdefault(tree, f"i{len(leaves)}") if tree in names else None
        if depth > limits.NESTING:
            raise limits.too_deep()
        predicate, branches = _only_pair(tree, list)
        inputs = tuple(sorted({root for branch in branches if (root := node(branch, depth + 1))}, key=node_order))
        verb = storable(predicate.removeprefix("pred "))
        limits.require(len(verb), limits.LINE_LENGTH, "characters in a verb")
        key = "_".join(re.findall("[a-z0-9]+", verb.lower())) or IMPLIED_ACTION
        action = Action(id=f"a{len(actions)}", action=key, inputs=inputs, verb=verb)
        return actions.setdefault((verb, inputs), action).id if inputs else None

    output, tree = _only_pair(value, object)
    if node(tree, 0) is None:
        raise InputError(f"{output[:80]!r} has no ingredients that {FOOD_LIST} lists")
    recipe = Recipe(ingredients=tuple(map(storable, leaves)), title=storable(output), id=storable(output), file=file)
    limits.check(recipe)
    limits.require(len(actions), limits.STEPS, "actions")
    ingredients = tuple(Ingredient(id=f"i{n}", line=n, food=food(name)) for n, name in enumerate(leaves))
    done = tuple(actions.values()) or (Action(id="a0", action=IMPLIED_ACTION, inputs=("i0",)),)
    return Flow(recipe=recipe, ingredients=ingredients, equipment=(), actions=done)


def _only_pair(value: object, kind: type) -> tuple[str, Any]:
    if not isinstance(value, Mapping) or len(value) != 1 or not isinstance(next(iter(value.values())), kind):
        raise InputError('not a flow graph of the form {"output": {"pred verb": [...]}}')
    return next(iter(value.items()))

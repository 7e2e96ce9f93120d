"""The flow graphs of EaT-PIM's authors, one tree a line: `{output: {"pred bake": [leaf or tree, ...]}}`."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from kg.core.errors import InputError
from kg.core.flow import IMPLIED_ACTION, Action, Flow, Ingredient, node_order
from kg.core.food import Food
from kg.core.recipe import Recipe, Skipped
from kg.foods.names import Foods
from kg.lexicon.loading import load_lexicon
from kg.readers import json_lines, limits
from kg.readers.admission import storable
from kg.readers.document import Document, Found
from kg.readers.formats import FOOD_LIST

_SHAPE = 'not a flow graph of the form {"output": {"pred verb": [...]}}'


def read(document: Document) -> Iterator[Found]:
    """A flow for each line, without the leaves that the authors' list of foods lacks: equipment and noise."""
    vocabulary = _Vocabulary(_food_names(document))
    for number, value in json_lines.values(document):
        try:
            yield value if isinstance(value, Skipped) else _flow(value, vocabulary, storable(document.file))
        except InputError as error:
            yield document.skip(error, number)


class _Vocabulary:
    """The authors' foods. Their names stay apart, though the lexicon would take "scallion" for "green onion"."""

    def __init__(self, names: frozenset[str]) -> None:
        self.names = names
        self._foods = load_lexicon().view(Foods)
        self.food = cache(self._food)

    def _food(self, name: str) -> Food:
        meant = self._foods.food(name)
        if meant.name == name and self._foods.known(meant) and meant.key.replace("_", " ") not in self.names:
            return meant
        name = storable(name)
        key = re.sub(r"[^a-z0-9 ]", lambda other: "%" + other[0].encode().hex("%").upper(), name).replace(" ", "_")
        return self._foods.by_key(key) or Food(key, name)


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


def _flow(value: object, vocabulary: _Vocabulary, file: str) -> Flow:
    output, tree = _only_pair(value)
    builder = _Builder(vocabulary.names)
    if builder.node(tree, 0) is None:
        raise InputError(f"{output[:80]!r} has no ingredients that {FOOD_LIST} lists")
    names = list(builder.leaves)
    recipe = Recipe(ingredients=tuple(map(storable, names)), title=storable(output), id=storable(output), file=file)
    limits.check(recipe)
    return Flow(
        recipe=recipe,
        ingredients=tuple(Ingredient(id=f"i{n}", line=n, food=vocabulary.food(name)) for n, name in enumerate(names)),
        equipment=(),
        actions=tuple(builder.actions) or (Action(id="a0", action=IMPLIED_ACTION, inputs=("i0",)),),
    )


class _Builder:
    """A tree writes out a shared leaf or result wherever it is used. Here each becomes one node again."""

    def __init__(self, foods: frozenset[str]) -> None:
        self._foods = foods
        self._results: dict[tuple[str, tuple[str, ...]], str] = {}
        self.leaves: dict[str, str] = {}
        self.actions: list[Action] = []

    def node(self, tree: object, depth: int) -> str | None:
        """The id of a tree's root; None when no food is left in it."""
        if isinstance(tree, str):
            return self.leaves.setdefault(tree, f"i{len(self.leaves)}") if tree in self._foods else None
        if depth > limits.NESTING:
            raise limits.too_deep()
        predicate, branches = _only_pair(tree)
        if not isinstance(branches, list):
            raise InputError(_SHAPE)
        inputs = tuple(sorted({node for branch in branches if (node := self.node(branch, depth + 1))}, key=node_order))
        return self._result(storable(predicate.removeprefix("pred ")), inputs) if inputs else None

    def _result(self, verb: str, inputs: tuple[str, ...]) -> str:
        if (verb, inputs) not in self._results:
            limits.require(len(self.actions) + 1, limits.STEPS, "actions")
            limits.require(len(verb), limits.LINE_LENGTH, "characters in a verb")
            node = self._results[verb, inputs] = f"a{len(self.actions)}"
            key = "_".join(re.findall("[a-z0-9]+", verb.lower())) or IMPLIED_ACTION
            self.actions.append(Action(id=node, action=key, inputs=inputs, verb=verb))
        return self._results[verb, inputs]


def _only_pair(value: object) -> tuple[str, object]:
    if not isinstance(value, Mapping) or len(value) != 1:
        raise InputError(_SHAPE)
    [(key, content)] = value.items()
    return str(key), content

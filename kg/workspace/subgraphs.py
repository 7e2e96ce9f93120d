"""Extracts from the store, by SPARQL, the flows and facts that the model learns from."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from embed.common.arrays import numbered
from embed.flow.corpus import MATCH, SUBCLASS, Corpus, FlowGraph, FoodFacts
from kg.core import Flow, Food, node_order
from kg.core.walks import steps_from
from kg.foods.names import Foods
from kg.lexicon.words import singular, words_of
from kg.store.flow_reader import read_foods
from kg.store.identity import last_part
from kg.store.sparql import scans
from kg.vocabulary import FOOD
from kg.workspace.workspace import Workspace

SCAN_FROM = 0.04
"""From this share of a store's recipes, scanning all flows costs less than reading the wanted ones."""
_NODES = 1 << 24
"""A node is coded as its number, plus this much for equipment and twice this much for an action."""
_COLUMNS = ("nodes", "edges", "grams", "minutes", "celsius", "until", "amounts", "units")
"""Each has a query of (node, value) rows."""


def corpus(workspace: Workspace, recipe_ids: Collection[str] | None = None) -> Corpus:
    """Return some stored flows, or all, in the order of their ids, with their titles and the facts of their foods."""
    flows = dict(flow_graphs(workspace, recipe_ids))
    named = ((last_part(iri), title) for iri, title, _ in workspace.select("recipes"))
    titles = {recipe_id: plain_words(title) for recipe_id, title in named if recipe_id in flows}
    keys = sorted({key for flow in flows.values() for key in flow.foods})
    foods = read_foods(workspace.store, (FOOD.iri + key for key in keys))
    links = {FOOD(food): iri for food, iri in workspace.select("subgraph-links")}
    parents: dict[str, list[str]] = defaultdict(list)
    for iri, parent in sorted(workspace.select("subgraph-classes")):
        parents[iri].append(parent)
    matches = [(key, MATCH, links[key]) for key in keys if key in links]
    classes = sorted({iri for _, _, linked in matches for iri in steps_from(linked, parents.__getitem__)})
    triples = matches + [(iri, SUBCLASS, parent) for iri in classes for parent in parents[iri]]
    return Corpus(flows, stored_facts(workspace, foods.values()), triples, titles)


def flow_graphs(workspace: Workspace, recipe_ids: Collection[str] | None = None) -> Iterator[tuple[str, FlowGraph]]:
    """Yield some stored flows, or all, with their ids and in the order of those. Rows are held only as numbers."""
    stored = workspace.recipe_ids()
    ids = stored if recipe_ids is None else sorted(recipe_ids)
    if len(ids) < SCAN_FROM * len(stored):
        yield from ((each.identity.id, graph_of(each.flow)) for each in workspace.flows(ids))
        return
    numbers = numbered(ids)
    with scans(workspace.store, *(f"subgraph-{name}" for name in _COLUMNS)) as tables:
        columns = [_NodeValues(name, rows, numbers) for name, rows in zip(_COLUMNS, tables, strict=True)]
    for recipe_id, number in numbers.items():
        kinds, edges, *values = (column.of(number) for column in columns)
        if kinds:  # On a server, a recipe may have been removed since the ids were read.
            yield recipe_id, _graph(dict(kinds), edges, *map(dict, values))


def graph_of(flow: Flow) -> FlowGraph:
    """Return the shape and numbers of one flow, as `corpus` would give them."""
    return _graph(
        {_code(node.id): node.food.key for node in flow.ingredients}
        | {_code(node.id): node.kind for node in flow.equipment}
        | {_code(node.id): node.action for node in flow.actions},
        [(_code(source), _code(action.id)) for action in flow.actions for source in action.inputs],
        {_code(node.id): node.grams for node in flow.ingredients if node.grams is not None},
        {_code(node.id): node.minutes[0] for node in flow.actions if node.minutes},
        {_code(node.id): node.celsius for node in flow.actions if node.celsius is not None},
        {_code(node.id): node.until for node in flow.actions if node.until is not None},
        {_code(node.id): node.amount for node in flow.ingredients if node.amount is not None},
        {_code(node.id): node.unit for node in flow.ingredients if node.unit is not None},
    )


def facts_of(foods: Iterable[Food], lexicon: Foods, supplied: Mapping[str, Sequence[str]] = {}) -> dict[str, FoodFacts]:
    """Return the facts of any foods, stored or not, by key. `supplied` has the kinds that came with a flow."""

    def kinds(food: Food) -> Sequence[str]:
        return supplied.get(food.key) or [kind.key for kind in (() if food.domain else lexicon.ancestors(food))]

    return {food.key: FoodFacts(tuple(food.name.split()), tuple(kinds(food))) for food in foods}


def flow_facts(flow: Flow, lexicon: Foods) -> dict[str, FoodFacts]:
    supplied = {each.food.key: each.kinds for each in flow.ingredients}
    return facts_of((each.food for each in flow.ingredients), lexicon, supplied)


def stored_facts(workspace: Workspace, foods: Iterable[Food]) -> dict[str, FoodFacts]:
    """Return the facts of some foods, with the kinds that stored flows give them."""
    supplied = defaultdict(list)
    for food, kind in sorted(workspace.select("subgraph-kinds")):
        supplied[FOOD(food)].append(FOOD(kind))
    return facts_of(foods, workspace.knowledge.foods, supplied)


def plain_words(text: str) -> tuple[str, ...]:
    """Return the words of a title or description as the model reads them: in the singular, without numbers."""
    return tuple(sys.intern(singular(word)) for word in words_of(text[:500]) if word.isalpha())


class _NodeValues:
    """The (node, value) rows of one query, grouped by recipe, in 12 bytes a row. Of an IRI, the last part is read."""

    def __init__(self, name: str, rows: Iterable[Sequence[str]], recipes: Mapping[str, int]) -> None:
        read = _code if name == "edges" else str if name in ("nodes", "until", "units") else float
        is_iri = name in ("nodes", "edges")
        node_ids: dict[str, int] = defaultdict(count().__next__)
        values: dict[str, int] = defaultdict(count().__next__)
        flat = array("i")
        for node, text in rows:
            _, recipe_id, node_id = node.rsplit("/", 2)
            if recipe_id in recipes:
                value = text.rpartition("/")[2] if is_iri else text
                flat.fromlist([recipes[recipe_id], node_ids[node_id], values[value]])
        table = np.frombuffer(flat, np.int32).reshape(-1, 3)
        self._rows = table[np.argsort(table[:, 0]), 1:]
        self._rows[:, 0] = np.array([*map(_code, node_ids)], np.int32)[self._rows[:, 0]]
        self._starts = [0, *np.bincount(table[:, 0], minlength=len(recipes)).cumsum().tolist()]
        self._values = [*map(read, values)]

    def of(self, recipe: int) -> list[tuple[int, Any]]:
        rows = self._rows[self._starts[recipe] : self._starts[recipe + 1]].tolist()
        return [(node, self._values[value]) for node, value in rows]


@lru_cache(4096)
def _code(node_id: str) -> int:
    kind, number = node_order(node_id)
    return kind * _NODES + number


def _graph(kinds: Mapping[int, str], edges: Iterable[tuple[int, int]], *details: Mapping[int, Any]) -> FlowGraph:
    grams, minutes, celsius, until, amounts, units = details
    number = {node: n for n, node in enumerate(sorted(kinds))}
    inputs = defaultdict(list)
    for source, result in edges:
        inputs[result].append(number[source])
    foods, equipment, actions = ([node for node in number if node // _NODES == kind] for kind in range(3))
    return FlowGraph(
        tuple([kinds[node] for node in foods]),
        tuple([kinds[node] for node in equipment]),
        tuple([kinds[node] for node in actions]),
        tuple([tuple(sorted(inputs[node])) for node in actions]),
        tuple([grams.get(node, 0.0) for node in foods]) if grams else (),
        tuple([minutes.get(node, 0.0) for node in actions]) if minutes else (),
        tuple([celsius.get(node) for node in actions]) if celsius else (),
        tuple([" ".join(plain_words(until[node])) if node in until else "" for node in actions]) if until else (),
        tuple([amounts.get(node, 0.0) for node in foods]) if amounts else (),
        tuple([units.get(node, "") for node in foods]) if units else (),
    )

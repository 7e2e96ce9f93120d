"""Store -> SPARQL -> the corpus that the flow models learn from."""

import sys
from collections import defaultdict
from collections.abc import Mapping

from embed.flow.corpus import Corpus, FlowGraph, FoodFacts
from kg.core.flow import Flow, node_order
from kg.core.food import Food
from kg.core.walks import steps_from
from kg.foods.knowledge import Knowledge
from kg.store.flow_reader import read_foods
from kg.store.iris import last_part
from kg.store.sparql import scans
from kg.vocabulary import FOOD
from kg.workspace.workspace import Workspace


def corpus(workspace: Workspace) -> Corpus:
    """Every stored flow, by recipe id and in the order of those ids, with what FoodOn says of its foods."""
    kinds: dict[str, dict[str, str]] = {recipe_id: {} for recipe_id in workspace.recipe_ids()}
    edges: dict[str, list[str]] = defaultdict(list)
    with scans(workspace.store, "subgraph-nodes", "subgraph-edges") as (node_rows, edge_rows):
        for node, kind in node_rows:
            _, recipe_id, node_id = node.rsplit("/", 2)
            if recipe_id in kinds:
                kinds[recipe_id][sys.intern(node_id)] = sys.intern(last_part(kind))
        for source, result in edge_rows:
            _, recipe_id, result_id = result.rsplit("/", 2)
            edges[recipe_id] += sys.intern(last_part(source)), sys.intern(result_id)
    flows = {recipe_id: _graph(nodes, edges.pop(recipe_id, [])) for recipe_id, nodes in kinds.items()}
    return _with_foodon(workspace, flows)


def graph_of(flow: Flow) -> FlowGraph:
    """The shape of one flow, as `corpus` would give it."""
    kinds = {node.id: node.food.key for node in flow.ingredients}
    kinds |= {node.id: node.kind for node in flow.equipment} | {node.id: node.action for node in flow.actions}
    return _graph(kinds, [end for action in flow.actions for source in action.inputs for end in (source, action.id)])


def facts_of(food: Food, knowledge: Knowledge) -> FoodFacts:
    """The facts of any food, stored or not."""
    return FoodFacts(tuple(food.name.split()), knowledge.classes(food))


def _graph(kinds: Mapping[str, str], ends: list[str]) -> FlowGraph:
    """`ends` holds the source and the result of each edge in turn: half the memory of a list of pairs."""
    number = {node: n for n, node in enumerate(sorted(kinds, key=node_order))}
    inputs = defaultdict(list)
    for source, result in zip(ends[::2], ends[1::2], strict=True):
        inputs[result].append(number[source])
    foods, equipment, actions = (tuple(kinds[node] for node in number if node[0] == letter) for letter in "iea")
    return FlowGraph(foods, equipment, actions, tuple(tuple(sorted(inputs[node])) for node in number if node[0] == "a"))


def _with_foodon(workspace: Workspace, flows: dict[str, FlowGraph]) -> Corpus:
    keys = sorted({key for flow in flows.values() for key in flow.foods})
    foods = read_foods(workspace.store, (FOOD.iri + key for key in keys))
    links = {FOOD(food): iri for food, iri in workspace.select("subgraph-links")}
    parents: dict[str, list[str]] = defaultdict(list)
    for iri, parent in sorted(workspace.select("subgraph-classes")):
        parents[iri].append(parent)
    lineages = {key: tuple(steps_from(iri, parents.__getitem__)) for key, iri in links.items()}
    facts = {food.key: FoodFacts(tuple(food.name.split()), lineages.get(food.key, ())) for food in foods.values()}
    classes = sorted({iri for fact in facts.values() for iri in fact.classes})
    triples = [(key, "match", links[key]) for key in keys if key in links]
    triples += [(iri, "subClassOf", parent) for iri in classes for parent in parents[iri]]
    return Corpus(flows, facts, triples)

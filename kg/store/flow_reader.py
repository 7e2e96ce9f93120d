"""RDF -> Flow."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pyoxigraph import NamedNode

from kg.core import Action, Correction, Equipment, Flow, Food, Ingredient, Mark, Recipe, StoreError, SubRecipe, Unread
from kg.store import layout
from kg.store.file_paths import folder_names, from_stored, with_paths
from kg.store.identity import Identity, last_part
from kg.store.interface import Store
from kg.store.layout import ACTION, ACTION_EXTRAS, EDGES, EQUIPMENT, INGREDIENT, ORIGINS, TEXT_NODE
from kg.store.sparql import Row, select
from kg.vocabulary import CG, FOOD, SCHEMA, expanded

_Node = dict[str, list[Any]]
"""The values of one node, by predicate."""
_Parts = dict[str, dict[str, _Node]]
"""A recipe's nodes in order, by the letter of their kind and by their id."""

_POINT_TO_FOODS = {term.value for term in (CG.food, CG.alternative, CG.alsoNames)}
_LINKS = {expanded(link) for link, _ in layout.PARTS.values()}
_OF_FLOWS = (INGREDIENT, EQUIPMENT, ACTION, ACTION_EXTRAS, EDGES, TEXT_NODE, ORIGINS)
_NEEDED = [NamedNode(iri) for iri in sorted({iri for fields in _OF_FLOWS for iri in fields.by_predicate})]
"""Two fifths of what is said of ingredients, actions and steps is there only for queries, and is not fetched."""


@dataclass(frozen=True, slots=True)
class StoredFlow:
    """A flow with its place in a store."""

    iri: NamedNode
    identity: Identity
    flow: Flow
    origins: tuple[tuple[str, str], ...]
    """For a variant: the id of each node (empty for the recipe itself) with the IRI that it was derived from."""
    given: bool = False
    """It was not parsed from the recipe's text."""
    seal: Sequence[str] = ()
    """The seal that it was written with. It is empty before format 3."""


def read_flows(store: Store, recipes: Sequence[NamedNode]) -> Iterator[StoredFlow]:
    """The flows of some stored recipes, in the order given. A few hundred at a time is a good number."""
    return flows_in(select(store, "flow-statements", recipes=recipes, needed=_NEEDED), recipes, store)


def flows_in(statements: Iterable[Row], recipes: Sequence[NamedNode], store: Store) -> Iterator[StoredFlow]:
    """The flows that some statements make. The store gives the names of their foods and folders."""
    nodes: dict[str, _Node] = defaultdict(dict)
    for subject, predicate, value in statements:
        nodes[subject].setdefault(predicate, []).append(value)
    named = [node[predicate] for node in nodes.values() for predicate in _POINT_TO_FOODS if predicate in node]
    foods = read_foods(store, {iri for iris in named for iri in iris})
    for iris in named:
        iris[:] = map(foods.__getitem__, iris)
    reveal = partial(from_stored, names=folder_names(store.folder))
    for iri in recipes:
        try:
            stored = _stored_flow(iri, nodes, reveal)
        except (LookupError, TypeError, ValueError) as error:
            raise StoreError(f"The graph of {iri.value} is incomplete: {error} is missing or wrong.") from None
        yield stored


def read_foods(store: Store, iris: Iterable[str]) -> dict[str, Food]:
    """The food that each IRI stands for."""
    names = {iri: FOOD(iri).replace("_", " ") for iri in iris}
    if names:
        names.update((iri, name) for iri, name in select(store, "food-names", foods=map(NamedNode, sorted(names))))
    return {iri: Food(FOOD(iri), name) for iri, name in names.items()}


def _stored_flow(iri: NamedNode, nodes: dict[str, _Node], reveal: Callable[[str], str]) -> StoredFlow:
    top = nodes[iri.value]
    parts: _Parts = {letter: {} for letter in layout.PARTS}
    by_id = {last_part(part): nodes[part] for link in _LINKS for part in top.get(link, ())}
    for name in sorted(by_id, key=lambda name: int(name[1:])):
        parts[name[0]][name] = by_id[name]
    [derived_from] = ORIGINS.by_predicate
    in_flow, inputs = parts["i"] | parts["e"] | parts["a"], defaultdict(list)
    for name, node in in_flow.items():
        for result in node.get(CG.flowsInto.value, ()):
            inputs[last_part(result)].append(name)
    steps = [TEXT_NODE.read(node) for node in parts["s"].values()]
    flow = Flow(
        recipe=with_paths(_recipe(top, parts, steps), reveal, is_adapted=derived_from in top),
        ingredients=tuple(Ingredient(id=name, **INGREDIENT.read(node)) for name, node in parts["i"].items()),
        equipment=tuple(Equipment(id=name, **EQUIPMENT.read(node)) for name, node in parts["e"].items()),
        actions=tuple(_action(name, node, inputs[name]) for name, node in parts["a"].items()),
        unread_instructions=tuple((n, a, b) for n, step in enumerate(steps) for a, b in step.get("unread", ())),
        nutrition=tuple(sorted(layout.NUTRITION.read(parts["c"].get("c0", {})).items())),
        **layout.FLOW.read(top),
    )
    origins = tuple((name, each) for name, node in ({"": top} | in_flow).items() for each in node.get(derived_from, ()))
    identity = Identity(last_part(iri.value), **layout.IDENTITY.read(top))
    return StoredFlow(iri, identity, flow, origins, **layout.STANDING.read(top))


def _recipe(top: _Node, parts: _Parts, steps: list[dict[str, Any]]) -> Recipe:
    lines = {int(node[CG.line.value][0]): node[SCHEMA.text.value][0] for node in (parts["i"] | parts["h"]).values()}
    published = parts["p"].get("p0", {})
    corrections = [layout.CORRECTION.read(node) for node in parts["k"].values()]
    for each in corrections:  # One that names no verb and no line says that its step holds nothing.
        each.setdefault("holds", None if "action" in each else ())
    return Recipe(
        ingredients=tuple(lines[n] for n in range(len(lines))),
        steps=tuple(step["text"] for step in steps),
        step_images=tuple((n, image) for n, step in enumerate(steps) for image in step.get("images", ())),
        marks=tuple(Mark(n, *numbers) for n, step in enumerate(steps) for numbers in step.get("marks", ())),
        notes=tuple(TEXT_NODE.read(node)["text"] for node in parts["n"].values()),
        unread=tuple(Unread(**TEXT_NODE.read(node)) for node in parts["u"].values()),
        sub_recipes=tuple(SubRecipe(**layout.SUB_RECIPE.read(node)) for node in parts["r"].values()),
        corrections=tuple(Correction(**each) for each in corrections),
        published_nutrition=tuple(sorted((SCHEMA(iri), texts[0]) for iri, texts in published.items() if iri in SCHEMA)),
        **layout.RATING.read(parts["g"].get("g0", {})),
        **layout.RECIPE.read(top),
    )


def _action(name: str, node: _Node, inputs: list[str]) -> Action:
    fields, extras = ACTION.read(node), ACTION_EXTRAS.read(node)
    if "least" in extras and "most" in extras:
        fields["minutes"] = extras["least"], extras["most"]
    if "holds_nothing" in extras:
        fields.setdefault("holds", ())
    return Action(id=name, inputs=tuple(inputs), **fields)

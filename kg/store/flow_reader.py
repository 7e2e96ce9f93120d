"""RDF -> Flow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pyoxigraph import NamedNode

from kg.errors import StoreError
from kg.flow.graph import Action, Equipment, Flow, Ingredient, node_order
from kg.foods.food import Food
from kg.recipe import Mark, Recipe
from kg.store.identity import Identity
from kg.store.interface import Store
from kg.store.iris import last_part
from kg.store.sparql import Row, select
from kg.vocabulary import CG, FOOD, PROV, SCHEMA


@dataclass(frozen=True, slots=True)
class StoredFlow:
    """A flow with its place in a store."""

    iri: NamedNode
    identity: Identity
    flow: Flow
    given: bool
    """It was not parsed from the recipe's text."""
    origins: tuple[tuple[str, str], ...]
    """For a variant: the id of each node (empty for the recipe itself) with the IRI that it was derived from."""


class _Node(dict[str, list[str]]):
    """The values of one node, by predicate."""

    def every(self, predicate: NamedNode) -> list[str]:
        return self.get(predicate.value, [])

    def maybe(self, predicate: NamedNode) -> str | None:
        values = self.get(predicate.value)
        return values[0] if values else None

    def one(self, predicate: NamedNode) -> str:
        return self[predicate.value][0]

    def number(self, predicate: NamedNode) -> float | None:
        value = self.maybe(predicate)
        return None if value is None else float(value)

    def foods(self, predicate: NamedNode, known: Mapping[str, Food]) -> tuple[Food, ...]:
        return tuple(sorted(known[iri] for iri in self.every(predicate)))


def read_flows(store: Store, recipes: Sequence[NamedNode]) -> Iterator[StoredFlow]:
    """The flows of some stored recipes, in the order given. A few hundred at a time is a good number."""
    return flows_in(select(store, "flow-statements", recipes=recipes), recipes, store)


def flows_in(statements: Iterable[Row], recipes: Sequence[NamedNode], store: Store) -> Iterator[StoredFlow]:
    """The flows that some statements make. The store gives the names of their foods."""
    nodes: dict[str, _Node] = defaultdict(_Node)
    food_iris = set()
    for subject, predicate, value in statements:
        nodes[subject].setdefault(predicate, []).append(value)
        if predicate in _POINT_TO_FOODS:
            food_iris.add(value)
    foods = read_foods(store, food_iris)
    for iri in recipes:
        try:
            yield _stored_flow(iri, nodes, foods)
        except (LookupError, ValueError) as error:
            raise StoreError(f"The graph of {iri.value} is incomplete: {error} is missing or wrong.") from None


def read_foods(store: Store, iris: Iterable[str]) -> dict[str, Food]:
    """The food that each IRI stands for."""
    names = {iri: FOOD(iri).replace("_", " ") for iri in iris}
    if names:
        names.update((iri, name) for iri, name in select(store, "food-names", foods=map(NamedNode, sorted(names))))
    return {iri: Food(FOOD(iri), name) for iri, name in names.items()}


_POINT_TO_FOODS = {term.value for term in (CG.food, CG.alternative, CG.alsoNames, CG.unlisted)}


def _stored_flow(iri: NamedNode, nodes: Mapping[str, _Node], foods: Mapping[str, Food]) -> StoredFlow:
    top = nodes[iri.value]

    def parts(predicate: NamedNode) -> dict[str, _Node]:
        by_id = {last_part(part): nodes[part] for part in top.every(predicate)}
        return dict(sorted(by_id.items(), key=lambda item: int(item[0][1:])))

    ingredients, equipment, actions = parts(CG.hasIngredient), parts(CG.hasEquipment), parts(CG.hasAction)
    inputs = defaultdict(list)
    for node_id, node in (ingredients | equipment | actions).items():
        for result in node.every(CG.flowsInto):
            inputs[last_part(result)].append(node_id)
    lines = [*ingredients.values(), *parts(CG.hasHeading).values()]
    flow = Flow(
        recipe=_recipe(top, lines, list(parts(SCHEMA.recipeInstructions).values())),
        ingredients=tuple(_ingredient(node_id, node, foods) for node_id, node in ingredients.items()),
        equipment=tuple(Equipment(id=id_, kind=last_part(node.one(CG.equipment))) for id_, node in equipment.items()),
        actions=tuple(_action(node_id, node, inputs[node_id]) for node_id, node in actions.items()),
        unlisted=top.foods(CG.unlisted, foods),
    )
    everything = {"": top} | ingredients | equipment | actions
    origins = tuple((id_, origin) for id_, node in everything.items() for origin in node.every(PROV.wasDerivedFrom))
    identity = Identity(last_part(iri.value), top.one(CG.key), top.one(CG.contentDigest), top.one(CG.revision))
    return StoredFlow(iri, identity, flow, bool(top.every(CG.flowGiven)), origins)


def _recipe(top: _Node, lines: list[_Node], steps: list[_Node]) -> Recipe:
    texts = {int(node.one(CG.line)): node.one(SCHEMA.text) for node in lines}
    return Recipe(
        ingredients=tuple(texts[index] for index in range(len(texts))),
        steps=tuple(step.one(SCHEMA.text) for step in steps),
        title=top.maybe(SCHEMA.name) or "",
        id=top.maybe(SCHEMA.identifier),
        url=top.maybe(SCHEMA.url),
        file=top.maybe(CG.file),
        description=top.maybe(SCHEMA.description),
        author=top.maybe(SCHEMA.author),
        servings=top.maybe(SCHEMA.recipeYield),
        tags=tuple(sorted(top.every(SCHEMA.keywords))),
        image=top.maybe(SCHEMA.image),
        step_images=tuple((n, image) for n, step in enumerate(steps) for image in sorted(step.every(SCHEMA.image))),
        marks=tuple(
            Mark(n, *numbers)
            for n, step in enumerate(steps)
            for numbers in sorted([int(word) for word in mark.split()] for mark in step.every(CG.mark))
        ),
    )


def _ingredient(node_id: str, node: _Node, foods: Mapping[str, Food]) -> Ingredient:
    return Ingredient(
        id=node_id,
        line=int(node.one(CG.line)),
        food=foods[node.one(CG.food)],
        amount=node.number(CG.amount),
        max_amount=node.number(CG.maxAmount),
        unit=node.maybe(CG.unit),
        preparation=node.maybe(CG.preparation),
        alternatives=node.foods(CG.alternative, foods),
        also_names=node.foods(CG.alsoNames, foods),
        optional=bool(node.every(CG.optional)),
        section=node.maybe(CG.section),
        inferred=bool(node.every(CG.inferred)),
    )


def _action(node_id: str, node: _Node, inputs: list[str]) -> Action:
    step = node.maybe(CG.step)
    return Action(
        id=node_id,
        action=last_part(node.one(CG.action)),
        inputs=tuple(sorted(inputs, key=node_order)),
        verb=node.maybe(CG.verb),
        step=None if step is None else int(last_part(step)[1:]),
        duration=node.maybe(CG.duration),
        temperature=node.maybe(CG.temperature),
        until=node.maybe(CG.until),
    )

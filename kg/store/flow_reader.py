"""RDF -> Flow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pyoxigraph import NamedNode

from kg.core.errors import StoreError
from kg.core.flow import Action, Equipment, Flow, Ingredient, node_order
from kg.core.food import Food
from kg.core.recipe import Correction, Mark, Recipe, SubRecipe, Unread
from kg.core.spans import unpack_spans
from kg.store.file_paths import from_stored
from kg.store.identity import Identity
from kg.store.interface import Store
from kg.store.iris import COMPUTED_NUTRITION, PUBLISHED_NUTRITION, RATING, last_part
from kg.store.nutrient_terms import NUTRIENT_TERMS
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
    seal: tuple[str, ...]
    """The seal that it was written with. It is empty before format 3."""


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

    def integer(self, predicate: NamedNode) -> int | None:
        value = self.maybe(predicate)
        return None if value is None else int(value)

    def key(self, predicate: NamedNode) -> str | None:
        value = self.maybe(predicate)
        return None if value is None else last_part(value)

    def keys_of(self, predicate: NamedNode) -> tuple[str, ...]:
        return tuple(sorted(map(last_part, self.every(predicate))))

    def ids(self, predicate: NamedNode) -> tuple[str, ...]:
        return tuple(sorted(map(last_part, self.every(predicate)), key=node_order))

    def step(self, predicate: NamedNode) -> int | None:
        node_id = self.key(predicate)
        return None if node_id is None else int(node_id[1:])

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
    steps = list(parts(SCHEMA.recipeInstructions).values())
    figures = defaultdict(_Node, parts(SCHEMA.nutrition) | parts(SCHEMA.aggregateRating))
    recipe = replace(
        _with_source_figures(_recipe(top, lines, steps), top, figures),
        notes=tuple(node.one(SCHEMA.text) for node in parts(CG.hasNote).values()),
        unread=tuple(Unread(node.one(CG.place), node.one(SCHEMA.text)) for node in parts(CG.hasUnread).values()),
        sub_recipes=tuple(map(_sub_recipe, parts(CG.hasSubRecipe).values())),
        doubts=tuple(sorted(top.every(CG.doubt))),
        locked=tuple(sorted(map(int, top.every(CG.lockedLine)))),
        corrections=tuple(map(_correction, parts(CG.obeys).values())),
    )
    flow = Flow(
        recipe=recipe,
        ingredients=tuple(_ingredient(node_id, node, foods) for node_id, node in ingredients.items()),
        equipment=tuple(Equipment(id=id_, kind=last_part(node.one(CG.equipment))) for id_, node in equipment.items()),
        actions=tuple(_action(node_id, node, inputs[node_id]) for node_id, node in actions.items()),
        spans=unpack_spans(top.maybe(CG.reading) or ""),
        supplied_by=top.maybe(CG.suppliedBy),
        serves=top.number(CG.serves),
        serves_estimated=bool(top.every(CG.servesEstimated)),
        stated_minutes=top.number(CG.statedMinutes),
        unread_instructions=tuple(
            (n, *span) for n, step in enumerate(steps) for span in sorted(map(_span, step.every(CG.unreadInstruction)))
        ),
        nutrition=_nutrition(figures[COMPUTED_NUTRITION]),
        total_minutes=top.number(CG.totalMinutes),
        hands_on_minutes=top.number(CG.handsOnMinutes),
    )
    everything = {"": top} | ingredients | equipment | actions
    origins = tuple((id_, origin) for id_, node in everything.items() for origin in node.every(PROV.wasDerivedFrom))
    identity = Identity(last_part(iri.value), top.one(CG.key), top.one(CG.contentDigest), top.one(CG.revision))
    return StoredFlow(
        iri, identity, flow, bool(top.every(CG.flowGiven)), origins, tuple((top.maybe(CG.seal) or "").split())
    )


def _recipe(top: _Node, lines: list[_Node], steps: list[_Node]) -> Recipe:
    texts = {int(node.one(CG.line)): node.one(SCHEMA.text) for node in lines}
    return Recipe(
        ingredients=tuple(texts[index] for index in range(len(texts))),
        steps=tuple(step.one(SCHEMA.text) for step in steps),
        title=top.maybe(SCHEMA.name) or "",
        id=top.maybe(SCHEMA.identifier),
        domain=top.maybe(CG.domain),
        url=top.maybe(SCHEMA.url),
        file=(file := top.maybe(CG.file)) and from_stored(file),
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


def _with_source_figures(recipe: Recipe, top: _Node, figures: Mapping[str, _Node]) -> Recipe:
    published = figures[PUBLISHED_NUTRITION]
    return replace(
        recipe,
        prep_minutes=top.number(CG.statedPrepMinutes),
        cook_minutes=top.number(CG.statedCookMinutes),
        total_minutes=top.number(CG.statedTotalMinutes),
        cuisines=tuple(sorted(top.every(SCHEMA.recipeCuisine))),
        categories=tuple(sorted(top.every(SCHEMA.recipeCategory))),
        published_nutrition=tuple(sorted((SCHEMA(iri), texts[0]) for iri, texts in published.items() if iri in SCHEMA)),
        rating=figures[RATING].number(SCHEMA.ratingValue),
        rating_count=figures[RATING].integer(SCHEMA.ratingCount),
        date_published=top.maybe(SCHEMA.datePublished),
        license=top.maybe(SCHEMA.license),
    )


def _sub_recipe(node: _Node) -> SubRecipe:
    return SubRecipe(
        target=node.one(CG.target),
        name=node.maybe(CG.targetName) or "",
        line=node.integer(CG.line),
        step=node.step(CG.inStep),
        times=node.number(CG.times),
    )


def _correction(node: _Node) -> Correction:
    action = node.key(CG.meansAction)
    return Correction(
        step=int(last_part(node.one(CG.correctedStep))[1:]),
        holds=tuple(sorted(map(int, node.every(CG.holdsLine)))) or (None if action else ()),
        verb=node.maybe(CG.correctedVerb),
        action=action,
        saved_as=node.maybe(PROV.wasDerivedFrom),
    )


def _span(text: str) -> tuple[int, int]:
    start, end = text.split()
    return int(start), int(end)


def _nutrition(node: _Node) -> tuple[tuple[str, float], ...]:
    amounts = ((name, node.number(CG[terms.total])) for name, terms in NUTRIENT_TERMS.items())
    return tuple(sorted((name, amount) for name, amount in amounts if amount is not None))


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
        grams=node.number(CG.grams),
        grams_method=node.maybe(CG.gramsMethod),
        job=node.key(CG.job),
        kinds=node.keys_of(CG.suppliedKind),
    )


def _action(node_id: str, node: _Node, inputs: list[str]) -> Action:
    span = node.maybe(CG.span)
    least, most = node.number(CG.minMinutes), node.number(CG.maxMinutes)
    return Action(
        id=node_id,
        action=last_part(node.one(CG.action)),
        inputs=tuple(sorted(inputs, key=node_order)),
        verb=node.maybe(CG.verb),
        step=node.step(CG.step),
        duration=node.maybe(CG.duration),
        temperature=node.maybe(CG.temperature),
        until=node.maybe(CG.until),
        span=_span(span) if span else None,
        minutes=None if least is None or most is None else (least, most),
        celsius=node.number(CG.celsius),
        target_celsius=node.number(CG.targetCelsius),
        confidence=node.number(CG.joinConfidence),
        discards=node.ids(CG.discards),
        holds=node.ids(CG.holds) or (() if node.every(CG.holdsNothing) else None),
        kinds=node.keys_of(CG.suppliedKind),
        heats=bool(node.every(CG.heats)),
        estimated_minutes=node.number(CG.estimatedMinutes),
    )

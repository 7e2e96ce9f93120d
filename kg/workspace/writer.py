"""Writing to a store while keeping it whole: recipes with all their nodes, and a description for every food in use."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode, Triple

from kg.core.batches import batched
from kg.core.food import Food
from kg.core.progress import Progress
from kg.foods.knowledge import Knowledge
from kg.foods.rdf import food_triples
from kg.store import graphs
from kg.store.change import Change
from kg.store.flow_writer import RecipeRdf
from kg.store.sparql import select
from kg.vocabulary import FOOD, RDF, SCHEMA

if TYPE_CHECKING:
    from kg.workspace.workspace import Workspace


def description(food: Food, knowledge: Knowledge) -> Iterator[Triple]:
    """All that is derived for a food: its link, its classes and its diet verdicts."""
    from kg.diets import verdict_triples

    yield from food_triples(food, knowledge)
    yield from verdict_triples(food, knowledge)


class Writer:
    """What `Workspace.writing` gives: the one way to change a store."""

    def __init__(self, workspace: "Workspace", progress: Progress) -> None:
        self.workspace = workspace
        self.progress = progress
        self._store = workspace.store
        self._described: set[str] = set()
        self._removed_something = False

    def commit(self, change: Change) -> None:
        """Apply a change, all or nothing, with descriptions of the foods that it brings in."""
        foods = {FOOD[food.key]: food for food in sorted(change.foods) if food.key not in self._described}
        if foods:
            for (iri,) in select(self._store, "foods-described", foods=foods.keys()):
                foods.pop(NamedNode(iri), None)
        for food in foods.values():
            change.add(graphs.FOODS, description(food, self.workspace.knowledge))
        if change:
            self._store.apply(change)
        self._described.update(food.key for food in change.foods)
        self._removed_something |= change.removes

    def put_recipes(self, recipes: Iterable[RecipeRdf], change: Change | None = None) -> None:
        """Store recipes, in one transaction that also removes those that they replace and applies `change`."""
        by_iri = {NamedNode(recipe.iri): recipe for recipe in recipes}
        change = self._removal(list(by_iri), Change() if change is None else change)
        for recipe in by_iri.values():
            change.add_statements(graphs.RECIPES, recipe.statements, recipe.foods)
        self.commit(change)

    def remove_recipes(self, recipes: Sequence[NamedNode]) -> None:
        """Remove recipes with their nodes and annotations. The user's own statements stay."""
        self.commit(self._removal(recipes, Change()))

    def refresh(self) -> None:
        """Bring all that is derived up to date. Call it after changing FoodOn, the lexicon or a link correction."""
        from kg.workspace.refresh import refresh

        self.workspace.reload_knowledge()
        refresh(self)

    def sweep(self) -> None:
        """Remove the descriptions of foods and ranking runs that this writer's removals have left without a use."""
        if self._removed_something:
            runs = [NamedNode(iri) for (iri,) in select(self._store, "ranking-runs-unused")]
            self.commit(Change().forget(graphs.ANNOTATIONS, runs))
            for unused in batched([NamedNode(iri) for (iri,) in select(self._store, "foods-unused")], 1000):
                self._store.apply(Change().forget(graphs.FOODS, unused))
            self._described.clear()
            self._removed_something = False

    def _removal(self, recipes: Sequence[NamedNode], change: Change) -> Change:
        nodes = [NamedNode(node) for (node,) in select(self._store, "recipe-nodes", recipes=recipes)] if recipes else []
        if nodes:
            annotations = [NamedNode(iri) for (iri,) in select(self._store, "annotations-on", nodes=[*recipes, *nodes])]
            # Without a transaction, a recipe first stops being one, and leads to its nodes until they are gone.
            change.remove(graphs.RECIPES, (Triple(recipe, RDF.type, SCHEMA.Recipe) for recipe in recipes))
            change.forget(graphs.ANNOTATIONS, annotations).forget(graphs.RECIPES, [*nodes, *recipes])
        return change

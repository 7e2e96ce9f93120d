"""Writes to a store and keeps it whole: recipes with all their nodes, and a description of every food in use."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Food, Progress, batched
from kg.diets import verdict_triples
from kg.foods.knowledge import Knowledge, food_triples
from kg.store import graphs
from kg.store.file_paths import remember_folders
from kg.store.flow_writer import RecipeRdf
from kg.store.folder import UNFINISHED
from kg.store.interface import Change, in_graph
from kg.store.sparql import select_nodes, solutions
from kg.vocabulary import CG, COLUMN, FOOD, INHERITED, RDF, SCHEMA, SKOS
from kg.workspace.reader import WorkspaceReader
from kg.workspace.saved_substitutes import carry_over, forget_citations
from kg.workspace.statements import distinct_verdicts, recipes_as_nquads
from kg.workspace.sub_recipes import relink, withdraw

_BULK = 60
"""More new recipes than this are streamed into the store."""
_USE_FOODS = (graphs.RECIPES, graphs.ANNOTATIONS, graphs.USER)
"""Removing from these graphs may leave a food or a ranking run without a use."""


def describe_food(food: Food, knowledge: Knowledge) -> Iterator[Triple]:
    """Yield all that is derived for a food: its link, its classes and its diet verdicts. A material has none."""
    if food.domain:
        stated = {RDF.type: CG.Material, CG.kindOf: FOOD[food.key], SKOS.prefLabel: Literal(food.name)}
        yield from (Triple(FOOD[food.key], predicate, value) for predicate, value in stated.items())  # type: ignore[arg-type]
        return
    yield from food_triples(food, knowledge)
    yield from verdict_triples(food, knowledge)


def inherit(workspace: WorkspaceReader) -> Change:
    """Return the change that gives each food in use the values that joined tables state for its nearest kind."""
    values: dict[NamedNode, dict[str, list[Triple]]] = defaultdict(lambda: defaultdict(list))
    for food, column, value in solutions(workspace.store, "loaded-columns"):
        if column.value in COLUMN:
            values[column][FOOD(food.value)].append(Triple(food, column, value))
    wanted = set[Triple]()
    for iri, name in workspace.select("foods-in-use") if values else ():
        food = Food(FOOD(iri), name or FOOD(iri))
        kinds = [food.key, *(kind.key for kind in workspace.knowledge.foods.ancestors(food))]
        for column, by_food in values.items():
            if (nearest := next((key for key in kinds if key in by_food), food.key)) != food.key:
                wanted.update(Triple(NamedNode(iri), column, stated.object) for stated in by_food[nearest])
                wanted.add(Triple(NamedNode(iri), INHERITED[COLUMN(column.value)], FOOD[nearest]))
    present = set(workspace.store.triples(graphs.INHERITED))
    return Change().remove(graphs.INHERITED, present - wanted).add(graphs.INHERITED, wanted - present)


class Writer:
    """The one way to change a store. `Workspace.writing` gives one."""

    def __init__(self, workspace: WorkspaceReader, progress: Progress) -> None:
        self.workspace = workspace
        self.progress = progress
        self._store = workspace.store
        self._described: set[str] = set()
        self._unfinished = workspace.folder / UNFINISHED

    def commit(self, change: Change) -> None:
        """Apply a change, all or nothing, with descriptions of the foods that it brings in."""
        remember_folders(self.workspace.folder, change.paths)
        change.add(graphs.FOODS, chain.from_iterable(self._descriptions(change.foods)))
        if change.cleared or any(change.forgotten.get(graph) or change.removed.get(graph) for graph in _USE_FOODS):
            self._unfinished.write_text("Something was removed.", encoding="utf-8")
        elif change.removes or graphs.RECIPES in change.added:
            self._unfinished.touch()
        if change:
            self._store.apply(change)
        self._described.update(food.key for food in change.foods)

    def put_recipes(self, recipes: Iterable[RecipeRdf], change: Change | None = None) -> None:
        """Store recipes, in one transaction that also removes the versions that they replace and applies `change`."""
        by_iri = {NamedNode(recipe.iri): recipe for recipe in recipes}
        change = Change() if change is None else change
        if nodes := select_nodes(self._store, "recipe-nodes", "recipes", list(by_iri)):
            replaced = sorted({node.value.rpartition("/")[0] for node in nodes})
            carry_over(self._store, [by_iri[NamedNode(iri)] for iri in replaced], change)
            self._forget(list(map(NamedNode, replaced)), nodes, change)
        remember_folders(self.workspace.folder, {path for recipe in by_iri.values() for path in recipe.paths})
        if not change and len(by_iri) > _BULK:
            foods = self._descriptions({food for recipe in by_iri.values() for food in recipe.foods})
            described = (in_graph("".join(f"{each} .\n" for each in food).encode(), graphs.FOODS) for food in foods)
            self.load(chain(described, recipes_as_nquads(by_iri.values())))
            return
        for recipe in by_iri.values():
            change.add_statements(graphs.RECIPES, recipe.statements, recipe.foods)
        self.commit(change.add_statements(graphs.VERDICTS, distinct_verdicts(by_iri.values())))

    def remove_recipes(self, recipes: Sequence[NamedNode]) -> None:
        """Remove recipes with their nodes and annotations. The user's own statements stay."""
        nodes = select_nodes(self._store, "recipe-nodes", "recipes", recipes)
        saved = select_nodes(self._store, "annotations-on", "nodes", [*recipes, *nodes])
        change = Change().forget(graphs.ANNOTATIONS, saved)
        self.commit(self._forget(recipes, nodes, forget_citations(self._store, recipes, change)))

    def load(self, nquads: Iterable[bytes], *, trusted: bool = True) -> None:
        """Bulk-load descriptions of foods, and then the new recipes that name them."""
        noted = self._unfinished.read_text(encoding="utf-8") if self._unfinished.exists() else ""
        self._unfinished.write_text("Foods were described in advance.", encoding="utf-8")
        self._store.load(nquads, trusted=trusted)
        self._unfinished.write_text(noted, encoding="utf-8")

    def finish(self) -> None:
        """Renew what depends on the changes so far, also on those of a writer that was cut short."""
        if is_due := self._unfinished.exists():
            self.commit(relink(self.workspace))
            if self._unfinished.stat().st_size:  # A note in it says that something may have lost its last use.
                self.commit(Change().forget(graphs.ANNOTATIONS, self._selected("ranking-runs-unused")))
                for unused in batched(self._selected("foods-unused"), 1000):
                    self.commit(Change().forget(graphs.FOODS, unused))
                self._described.clear()
            self.commit(Change().forget(graphs.VERDICTS, self._selected("diet-sets-unused")))
        if is_due or self._described:  # A substitute or a piece of feedback may have brought a food in.
            self.commit(inherit(self.workspace))
        self._unfinished.unlink(missing_ok=True)

    def _descriptions(self, foods: Iterable[Food]) -> Iterator[Iterator[Triple]]:
        """Return the description of each food that the store has none of yet."""
        new = {FOOD[food.key]: food for food in sorted(foods) if food.key not in self._described}
        described = set(select_nodes(self._store, "foods-described", "foods", list(new)))
        return (describe_food(food, self.workspace.knowledge) for iri, food in new.items() if iri not in described)

    def _selected(self, query: str) -> list[NamedNode]:
        return [NamedNode(iri) for (iri,) in self.workspace.select(query)]

    def _forget(self, recipes: Sequence[NamedNode], nodes: Sequence[NamedNode], change: Change) -> Change:
        # Without a transaction, a recipe first stops being one, and leads to its nodes until they are gone.
        change.remove(graphs.RECIPES, (Triple(recipe, RDF.type, SCHEMA.Recipe) for recipe in recipes))
        withdraw(self._store, change)
        return change.forget(graphs.VERDICTS, [*nodes, *recipes]).forget(graphs.RECIPES, [*nodes, *recipes])

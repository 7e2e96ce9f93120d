"""Finds the stored recipes that are nearest to a recipe or a description, and writes them into the graph."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import attrgetter

import numpy as np
from pyoxigraph import NamedNode

from embed.common.arrays import Floats, best, best_of_each, unit
from embed.flow.vectors import FLOW
from kg.core import Flow, Food, InputError, Progress, batched
from kg.diets import Avoid, Diets
from kg.similar.results import SimilarRecipe, SimilarRecipes
from kg.store import graphs
from kg.store.interface import Change
from kg.substitute.model import Model
from kg.vocabulary import CG, PROV, RDF, XSD
from kg.workspace.recipe_vectors import IndexEntry, embedded_flow, recipe_index
from kg.workspace.subgraphs import plain_words
from kg.workspace.workspace import Workspace
from kg.workspace.writer import Writer

SHARED_FOODS, SHARED_ACTIONS = 5, 3
_BLOCK = 256
_TEXT = attrgetter("title", "ingredients", "steps")
_SAME = 0.995
"""A recipe that is nearer than this may be the asked one itself, read from its file."""

ClearTest = Callable[[Sequence[str]], Sequence[bool]]
"""Says of each of some stored recipes, by id, whether its verdict is clear."""


class RecipeSearch:
    """Searches one store with one model, among the recipes that are clear of what is avoided."""

    def __init__(
        self, workspace: Workspace, model: Model, top: int, avoid: Avoid, are_clear: ClearTest, progress: Progress
    ) -> None:
        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}.")
        self._workspace, self._model, self._top, self._avoid = workspace, model, top, avoid
        self._are_clear, self._progress = are_clear, progress
        self._index = recipe_index(workspace.existing(), model.flow, progress)

    def near_flow(self, flow: Flow, stored_id: str | None) -> SimilarRecipes:
        """Search by a stored or unseen recipe."""
        index, recipe = self._index, flow.recipe
        vector, asked = embedded_flow(self._workspace, self._model.flow, flow)
        if not vector.any():
            raise InputError("The model knows none of this recipe's foods and actions, so it cannot place it.")
        scores = index.vectors @ vector
        if stored_id is None:
            twins = self._workspace.flows(index.entries[row].id for row in best(scores, 20) if scores[row] > _SAME)
            own = [each.identity.id for each in twins if _TEXT(each.flow.recipe) == _TEXT(recipe)]
        else:
            own = [stored_id]
        scores[[index.rows[key] for key in own if key in index.rows]] = -np.inf
        return self._result(stored_id or recipe.id, asked, self._nearest_clear(scores), scores)

    def near_text(self, description: str) -> SimilarRecipes:
        """Search by words such as a title has."""
        words, model = plain_words(description), self._model.flow
        if model.layout != FLOW:
            raise InputError("This model has learned no titles, so it cannot search by words. Use --model starter.")
        unknown = tuple(word for word in words if not model.title([word]).any())
        if len(unknown) == len(words):
            raise InputError(
                f"The model knows no word of {description[:80]!r}. Describe a dish as a title would: "
                '"creamy mushroom pasta". `cookgraph list WORDS` searches the titles themselves.'
            )
        scores = self._index.vectors @ unit(model.title([word for word in words if word not in unknown]))
        found = tuple(self._similar(row, scores, (), ()) for row in self._nearest_clear(scores))
        return SimilarRecipes(None, description, found, self._avoid.names, self._model.id, unknown)

    def all_recipes(self) -> Iterator[SimilarRecipes]:
        """Search by each stored recipe in turn, in the order of their ids."""
        index = self._index
        penalty = np.full(len(index.entries), -np.inf, np.float32)
        penalty[list(self._clear(range(len(index.entries)), _BLOCK))] = 0
        for start in range(0, len(index.entries), _BLOCK):
            self._progress("Finding similar recipes", start, len(index.entries))
            block = index.vectors[start : start + _BLOCK] @ index.vectors.T
            if self._avoid:
                block += penalty
            np.fill_diagonal(block[:, start:], -np.inf)
            for own, (scores, rows) in enumerate(zip(block, best_of_each(block, self._top), strict=True), start):
                yield self._result(index.entries[own].id, index.entries[own], rows, scores)

    def _nearest_clear(self, scores: Floats) -> list[int]:
        rows = best(scores, len(scores) if self._avoid else self._top)
        return list(islice(self._clear(rows[scores[rows] > -np.inf].tolist(), self._top + 2), self._top))

    def _clear(self, rows: Sequence[int], batch_size: int) -> Iterator[int]:
        """Yield the rows whose recipes are clear. Their foods rule most of the others out before any is read."""
        if not self._avoid:
            yield from rows
            return
        index, diets = self._index, Diets(self._workspace.knowledge)

        @cache
        def may_be_clear(key: str) -> bool:
            food = Food(key, index.food_names.get(key, key))
            return diets.food_verdict(food, self._avoid).verdict != "conflict"

        hopeful = (row for row in rows if all(map(may_be_clear, index.entries[row].foods.split())))
        for batch in batched(hopeful, batch_size):
            verdicts = self._are_clear([index.entries[row].id for row in batch])
            yield from (row for row, clear in zip(batch, verdicts, strict=True) if clear)

    def _result(self, recipe_id: str | None, asked: IndexEntry, rows: Sequence[int], scores: Floats) -> SimilarRecipes:
        foods, actions = asked.foods.split(), asked.actions.split()
        found = tuple([self._similar(row, scores, foods, actions) for row in rows])
        return SimilarRecipes(recipe_id, asked.title, found, self._avoid.names, self._model.id)

    def _similar(self, row: int, scores: Floats, foods: Sequence[str], actions: Sequence[str]) -> SimilarRecipe:
        entry, names = self._index.entries[row], self._index.food_names
        its_foods, its_actions = entry.foods.split(), entry.actions.split()
        return SimilarRecipe(
            entry.id,
            entry.title,
            round(min(max(float(scores[row]), -1.0), 1.0), 4),
            tuple([names.get(key, key) for key in foods if key in its_foods][:SHARED_FOODS]),
            tuple([key.replace("_", " ") for key in actions if key in its_actions][:SHARED_ACTIONS]),
        )


def save_neighbours(writer: Writer, results: Iterable[SimilarRecipes]) -> None:
    """State the neighbours of stored recipes, in the place of those that they had."""
    workspace = writer.workspace
    for batch in batched(results, 1000):
        old = workspace.select("neighbours-of", recipes=[workspace.iri(str(each.id)) for each in batch])
        change = Change().forget(graphs.ANNOTATIONS, [NamedNode(iri) for (iri,) in old])
        for result in batch:
            change.add_statements(graphs.ANNOTATIONS, _statements(result, workspace.base))
        writer.commit(change)


def _statements(result: SimilarRecipes, base: str) -> Iterator[str]:
    """As N-Triples text, which costs a fraction of what objects do."""
    recipe = f"{base}recipe/{result.id}"
    for rank, other in enumerate(result.similar, 1):
        node = f"<{recipe}/similar/{rank}>"
        yield f"{node} {CG.neighbourOf} <{recipe}> ."
        yield f"{node} {CG.neighbour} <{base}recipe/{other.id}> ."
        yield f"{node} {RDF.type} {CG.SimilarRecipe} ."
        yield f'{node} {CG.neighbourRank} "{rank}"^^{XSD.integer} .'
        yield f'{node} {CG.similarity} "{other.score:.4f}"^^{XSD.decimal} .'
        yield f"{node} {PROV.used} <{base}model/{result.model}> ."

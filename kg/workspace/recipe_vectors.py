"""The dish vector of every stored recipe, cached in the store's folder and renewed where recipes have changed."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from embed.common.arrays import Floats, numbered, unit
from embed.flow.bags import Facts
from embed.flow.corpus import FlowGraph
from embed.flow.vectors import FlowVectors
from kg.core import IMPLIED_ACTION, Flow, Food, Progress, log, silent
from kg.core.cache import Arrays, read_arrays, write_arrays
from kg.store.flow_reader import read_foods
from kg.store.identity import last_part
from kg.vocabulary import FOOD
from kg.workspace.subgraphs import flow_facts, flow_graphs, graph_of, stored_facts
from kg.workspace.workspace import Workspace

_CACHE, _MANY = "recipes-vectors", 5000
_LOADED: WeakKeyDictionary[Workspace, tuple[int, FlowVectors, "RecipeVectorIndex"]] = WeakKeyDictionary()


class IndexEntry(NamedTuple):
    """What a search needs of one recipe, beside its vector."""

    id: str = ""
    revision: str = ""
    title: str = ""
    foods: str = ""
    """Their keys, weightiest first, with spaces between: one string loads faster than a list."""
    actions: str = ""
    places: str = ""
    """For each leaf, with colons between: its food, the first action on it, the one in which it meets another food,
    and its share of the dish's weight, or 0."""


@dataclass(frozen=True)
class RecipeVectorIndex:
    """Row n of `vectors` belongs to `entries[n]`. The rows have length 1, and are in the order of the ids."""

    entries: Sequence[IndexEntry]
    vectors: Floats
    food_names: Mapping[str, str]

    @cached_property
    def rows(self) -> dict[str, int]:
        return numbered(entry.id for entry in self.entries)


def embedded(model: FlowVectors, flow: FlowGraph, facts: Facts) -> tuple[Floats, IndexEntry]:
    """Return a flow's vector at length 1, and its entry without the id, revision and title."""
    vectors, weights = model.nodes(flow, facts)
    sizes, total = (weights * np.linalg.norm(vectors, axis=1)).tolist(), sum(flow.grams)
    done = zip(flow.actions, sizes[-len(flow.actions) :], strict=True)
    actions = (pair for pair in done if pair[0] != IMPLIED_ACTION)
    shares = [f"{grams / total:.2g}" for grams in flow.grams] if total else ["0"] * len(flow.foods)
    ways = ([flow.actions[action] for action in path] or [""] for path in flow.paths())
    places = (
        f"{food}:{way[0]}:{way[min(alone, len(way) - 1)]}:{share}"
        for food, way, alone, share in zip(flow.foods, ways, flow.meetings(), shares, strict=True)
    )
    foods = _ranked(zip(flow.foods, sizes, strict=False))
    entry = IndexEntry(foods=foods, actions=_ranked(actions), places=" ".join(places))
    return unit(weights @ vectors).astype(np.float16).astype(np.float32), entry


def embedded_flow(workspace: Workspace, model: FlowVectors, flow: Flow) -> tuple[Floats, IndexEntry]:
    """As `embedded`, for any flow, with its title."""
    vector, entry = embedded(model, graph_of(flow), flow_facts(flow, workspace.knowledge.foods))
    return vector, entry._replace(title=flow.recipe.title)


def recipe_index(workspace: Workspace, model: FlowVectors, progress: Progress = silent) -> RecipeVectorIndex:
    """Return the index of the store as it is now. Only recipes that the cache lacks are read."""
    if _LOADED.get(workspace, ())[:2] != (workspace.generation, model):
        _LOADED[workspace] = workspace.generation, model, _renewed(workspace, model, progress)
    return _LOADED[workspace][2]


def _renewed(workspace: Workspace, model: FlowVectors, progress: Progress) -> RecipeVectorIndex:
    def read_revisions() -> dict[str, str]:
        return {last_part(iri): revision for iri, revision in workspace.select("subgraph-revisions")}

    revisions = workspace.compiled("revisions", read_revisions)
    key = zlib.crc32(model.arrays["scales"].tobytes()), sorted(workspace.select("subgraph-versions"))
    cached = _index(read_arrays(_CACHE, key, workspace.folder) or _arrays({}, [], model))
    if {entry.id: entry.revision for entry in cached.entries} == revisions:
        return cached
    pairs = zip(cached.entries, cached.vectors, strict=True)
    rows = {entry: vector for entry, vector in pairs if revisions.get(entry.id) == entry.revision}
    missing = revisions.keys() - {entry.id for entry in rows}
    progress("Reading the flows", 0)
    if progress is silent and len(missing) > _MANY:
        log.warning("Computing the vectors of %s recipes, once.", f"{len(missing):,}")
    foods = stored_foods(workspace)
    facts = stored_facts(workspace, foods)
    titles = {last_part(iri): title for iri, title, _ in workspace.select("recipes")}
    for done, (recipe_id, flow) in enumerate(flow_graphs(workspace, missing)):
        vector, entry = embedded(model, flow, facts)
        rows[entry._replace(id=recipe_id, revision=revisions[recipe_id], title=titles.get(recipe_id, ""))] = vector
        if done % 500 == 0:
            progress("Computing the recipes' vectors", done, len(missing))
    return _index(write_arrays(_CACHE, key, _arrays(rows, foods, model), workspace.folder))


def _arrays(rows: Mapping[IndexEntry, Floats], foods: Iterable[Food], model: FlowVectors) -> Arrays:
    entries = sorted(rows)
    table = np.array([rows[entry] for entry in entries], np.float16).reshape(-1, model.dimension)
    return {"json": [entries, {food.key: food.name for food in foods}], "vectors": table}


def _index(arrays: Arrays) -> RecipeVectorIndex:
    entries, food_names = arrays["json"]
    return RecipeVectorIndex([*map(IndexEntry._make, entries)], arrays["vectors"].astype(np.float32), food_names)


def stored_foods(workspace: Workspace) -> list[Food]:
    """Return every food that the store describes, sorted."""
    rows = list(workspace.select("foods-in-use"))
    named = {Food(FOOD(iri), name) for iri, name in rows if name}
    return sorted({*named, *read_foods(workspace.store, (iri for iri, name in rows if not name)).values()})


def _ranked(sized: Iterable[tuple[str, float]]) -> str:
    ranked = sorted((-size, key) for key, size in sized)
    return " ".join(dict.fromkeys(key for _, key in ranked))

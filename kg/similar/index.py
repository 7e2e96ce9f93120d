"""The dish vector of every stored recipe, cached in the store's folder and renewed where recipes have changed."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from embed.common.arrays import Floats, numbered, unit
from embed.common.files import write_atomically
from embed.flow.corpus import FlowGraph, FoodFacts
from embed.flow.dish import DishModel
from kg.core.flow import IMPLIED_ACTION
from kg.core.food import Food
from kg.core.progress import Progress
from kg.core.version import __version__
from kg.store.flow_reader import read_foods
from kg.store.iris import last_part
from kg.vocabulary import FOOD
from kg.workspace.subgraphs import flow_graphs, lexicon_facts
from kg.workspace.workspace import Workspace

CACHE = "cache"
CACHES_KEPT = 3


class IndexEntry(NamedTuple):
    """What a search needs of one recipe, beside its vector."""

    id: str
    revision: str
    title: str
    foods: str
    """Their keys, weightiest first, with spaces between: one string loads faster than a list."""
    actions: str


@dataclass(frozen=True)
class RecipeVectorIndex:
    """Row n of `vectors` belongs to `entries[n]`. The rows have length 1, and are in the order of the ids."""

    entries: Sequence[IndexEntry]
    vectors: Floats
    food_names: Mapping[str, str]

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each recipe's id."""
        return numbered(entry.id for entry in self.entries)


class FlowEmbedder:
    """Computes the vectors of flows, and ranks their foods and actions by how much they add."""

    def __init__(self, model: DishModel, facts: Mapping[str, FoodFacts]) -> None:
        self._model, self._facts = model, facts
        self._lengths = dict(
            zip(facts, np.linalg.norm(model.vectors(list(facts), facts), axis=1).tolist(), strict=True)
        )
        self._action_lengths = {key: float(np.linalg.norm(row)) for key, row in model.terms_under("does").items()}

    def embed(self, flow: FlowGraph) -> tuple[Floats, str, str]:
        """Return the vector at length 1, and the foods and actions as an `IndexEntry` has them."""
        dish = self._model.dish(flow, self._facts)
        weights = dish.weights.tolist()
        actions = zip(flow.actions, weights[-len(flow.actions) :], strict=True)
        return (
            unit(dish.vector).astype(np.float16),
            _ranked(zip(flow.foods, weights, strict=False), self._lengths),
            _ranked((pair for pair in actions if pair[0] != IMPLIED_ACTION), self._action_lengths),
        )


def recipe_index(workspace: Workspace, model: DishModel, progress: Progress) -> RecipeVectorIndex:
    """Return the index of the store as it is now. Only recipes that the cache lacks are read."""
    revisions = {last_part(iri): revision for iri, revision in workspace.select("subgraph-revisions")}
    path = _cache_path(workspace, model)
    cached = _read(path) or RecipeVectorIndex([], np.zeros((0, model.dimension), np.float32), {})
    kept = [row for row, entry in enumerate(cached.entries) if revisions.get(entry.id) == entry.revision]
    if len(kept) == len(cached.entries) == len(revisions):
        return cached
    entries, vectors = [cached.entries[row] for row in kept], list(cached.vectors[kept])
    missing = revisions.keys() - {entry.id for entry in entries}
    progress("Reading the flows", 0)
    foods = stored_foods(workspace)
    embedder = FlowEmbedder(model, {food.key: lexicon_facts(food, workspace.knowledge) for food in foods})
    titles = {last_part(iri): title for iri, title, _ in workspace.select("recipes")}
    for done, (recipe_id, flow) in enumerate(flow_graphs(workspace, missing)):
        vector, *parts = embedder.embed(flow)
        entries.append(IndexEntry(recipe_id, revisions[recipe_id], titles.get(recipe_id, ""), *parts))
        vectors.append(vector)
        if done % 500 == 0:
            progress("Computing the recipes' vectors", done, len(missing))
    order = sorted(range(len(entries)), key=entries.__getitem__)
    table = np.array(vectors, np.float32).reshape(-1, model.dimension)[order]
    index = RecipeVectorIndex([entries[row] for row in order], table, {food.key: food.name for food in foods})
    with suppress(OSError):  # A store in a read-only folder is searched without a cache.
        _write(index, path)
    return index


def stored_foods(workspace: Workspace) -> list[Food]:
    """Return every food that the store describes, sorted."""
    rows = list(workspace.select("foods-in-use"))
    named = {Food(FOOD(iri), name) for iri, name in rows if name}
    return sorted({*named, *read_foods(workspace.store, (iri for iri, name in rows if not name)).values()})


def _ranked(weighted: Iterable[tuple[str, float]], lengths: Mapping[str, float]) -> str:
    ranked = sorted((-weight * lengths.get(key, 0.0), key) for key, weight in weighted)
    return " ".join(dict.fromkeys(key for _, key in ranked))


def _cache_path(workspace: Workspace, model: DishModel) -> Path:
    versions = repr((__version__, sorted(workspace.select("subgraph-versions"))))
    weights = zlib.crc32(model.arrays["terms"].tobytes())
    return workspace.folder / CACHE / f"recipes-{weights:08x}{zlib.crc32(versions.encode()):08x}.safetensors"


def _read(path: Path) -> RecipeVectorIndex | None:
    try:
        arrays = load_file(path)
        entries, food_names = json.loads(arrays["text"].tobytes())
        return RecipeVectorIndex(list(map(IndexEntry._make, entries)), arrays["vectors"].astype(np.float32), food_names)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError):
        return None


def _write(index: RecipeVectorIndex, path: Path) -> None:
    text = np.frombuffer(json.dumps([index.entries, index.food_names]).encode(), np.uint8)
    write_atomically(path, save({"vectors": index.vectors.astype(np.float16), "text": text}))
    for old in sorted(path.parent.glob("recipes-*"), key=lambda each: each.stat().st_mtime)[:-CACHES_KEPT]:
        old.unlink()

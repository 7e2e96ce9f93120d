"""The dish vector of every stored recipe, cached in the store's folder and renewed where recipes have changed."""

import json
import logging
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from embed.common.arrays import Floats, numbered, unit
from embed.common.files import write_atomically
from embed.flow.bags import Facts
from embed.flow.corpus import FlowGraph
from embed.flow.vectors import FlowVectors
from kg.core.flow import IMPLIED_ACTION
from kg.core.food import Food
from kg.core.progress import Progress, silent
from kg.core.version import __version__
from kg.store.flow_reader import read_foods
from kg.store.iris import last_part
from kg.vocabulary import FOOD
from kg.workspace.subgraphs import flow_graphs, stored_facts
from kg.workspace.workspace import Workspace

CACHES_KEPT = 3
_MANY = 5000
_SHARE_FACTOR = 3
"""Two shares of a dish's weight agree while neither is this many times the other."""
_LOADED: WeakKeyDictionary[Workspace, tuple[int, FlowVectors, "RecipeVectorIndex"]] = WeakKeyDictionary()


class LeafPlace(NamedTuple):
    """Where a recipe has a food."""

    food: str
    first: str
    """The first action on it."""
    meeting: str
    """The action in which it first meets another food."""
    share: float
    """Of the dish's weight; 0 if that is not known."""

    def is_handled_like(self, other: "LeafPlace") -> bool:
        """Return True if the same is first done to both, or both meet other food in the same way."""
        return self.first == other.first or self.meeting == other.meeting

    def weighs_like(self, other: "LeafPlace") -> bool:
        """Return True unless the two shares are known to differ much."""
        low, high = sorted((self.share, other.share))
        return not low or high < _SHARE_FACTOR * low


class IndexEntry(NamedTuple):
    """What a search needs of one recipe, beside its vector."""

    id: str = ""
    revision: str = ""
    title: str = ""
    foods: str = ""
    """Their keys, weightiest first, with spaces between: one string loads faster than a list."""
    actions: str = ""
    places: str = ""
    """Each leaf's `LeafPlace`, in order."""

    def leaves(self) -> list[LeafPlace]:
        fields = (place.split(":") for place in self.places.split())
        return [LeafPlace(food, first, meeting, float(share)) for food, first, meeting, share in fields]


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


def recipe_index(workspace: Workspace, model: FlowVectors, progress: Progress = silent) -> RecipeVectorIndex:
    """Return the index of the store as it is now. Only recipes that the cache lacks are read."""
    if _LOADED.get(workspace, ())[:2] != (workspace.generation, model):
        _LOADED[workspace] = workspace.generation, model, _renewed(workspace, model, progress)
    return _LOADED[workspace][2]


def _renewed(workspace: Workspace, model: FlowVectors, progress: Progress) -> RecipeVectorIndex:
    revisions = {last_part(iri): revision for iri, revision in workspace.select("subgraph-revisions")}
    path = _cache_path(workspace, model)
    cached = _read(path) or RecipeVectorIndex([], np.zeros((0, model.dimension), np.float32), {})
    kept = [row for row, entry in enumerate(cached.entries) if revisions.get(entry.id) == entry.revision]
    if len(kept) == len(cached.entries) == len(revisions):
        return cached
    entries, vectors = [cached.entries[row] for row in kept], list(cached.vectors[kept])
    missing = revisions.keys() - {entry.id for entry in entries}
    progress("Reading the flows", 0)
    if progress is silent and len(missing) > _MANY:
        logging.getLogger("cookgraph").warning("Computing the vectors of %s recipes, once.", f"{len(missing):,}")
    foods = stored_foods(workspace)
    facts = stored_facts(workspace, foods)
    titles = {last_part(iri): title for iri, title, _ in workspace.select("recipes")}
    for done, (recipe_id, flow) in enumerate(flow_graphs(workspace, missing)):
        vector, entry = embedded(model, flow, facts)
        entries.append(entry._replace(id=recipe_id, revision=revisions[recipe_id], title=titles.get(recipe_id, "")))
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


def _ranked(sized: Iterable[tuple[str, float]]) -> str:
    ranked = sorted((-size, key) for key, size in sized)
    return " ".join(dict.fromkeys(key for _, key in ranked))


def _cache_path(workspace: Workspace, model: FlowVectors) -> Path:
    versions = repr((__version__, sorted(workspace.select("subgraph-versions"))))
    weights = zlib.crc32(model.arrays["scales"].tobytes())
    return workspace.folder / "cache" / f"recipes-{weights:08x}{zlib.crc32(versions.encode()):08x}.safetensors"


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

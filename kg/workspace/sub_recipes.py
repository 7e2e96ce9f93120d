"""Follows references to sub-recipes, on disk and in the store, and states them in the graph with their verdicts."""

import glob
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from kg.core.batches import batched
from kg.core.flow import Flow
from kg.core.recipe import Recipe, SubRecipe
from kg.diets import recipe_verdict_triples
from kg.diets.references import RecipeNames, ReferenceIndex, has_own_folder, is_address, is_path, paths_meant
from kg.store import graphs
from kg.store.change import Change
from kg.store.file_paths import from_stored, located
from kg.store.flow_reader import read_flows
from kg.store.interface import Store
from kg.store.iris import node_iri
from kg.store.sparql import select
from kg.vocabulary import CG
from kg.workspace.reader import WorkspaceReader
from kg.workspace.source_files import SourceFiles
from kg.workspace.verdicts import restate_verdicts, stated_verdicts

_MOST_NEIGHBOURS = 5_000
"""How many files beside a recipe are read in search of a title or an id."""


class SubRecipeFinder:
    """Finds the recipes that others refer to. It fetches no URL.

    Files are opened only with `on_disk`, which is for recipes that the user named by their path. The store comes
    after them. A stored recipe leads to stored recipes alone, so that `check` and the graph agree. Unless the result
    is `for_graph`, a stored recipe whose file has changed comes with that doubt.
    """

    def __init__(self, workspace: WorkspaceReader, *, on_disk: bool = False, for_graph: bool = False) -> None:
        self._sources = None if for_graph else SourceFiles(workspace)
        self._workspace = workspace
        self._on_disk = on_disk
        self._flows: dict[Recipe | str, Flow] = {}
        self._stored: set[Recipe] = set()
        self._files: dict[Path, list[Recipe | Flow]] = {}
        self._indexes: dict[tuple[Path, ...], ReferenceIndex[Recipe | Flow]] = {}
        self._neighbours: dict[tuple[Path, str], tuple[Path, ...]] = {}

    def find(self, flow: Flow, link: SubRecipe) -> Flow | None:
        """The flow of the recipe that `link` in `flow` leads to, or None if there is not just one."""
        user = flow.recipe
        if self._on_disk and user not in self._stored and (found := self._find_on_disk(user, link)):
            if isinstance(found, Recipe) and found not in self._flows:
                (self._flows[found],) = self._workspace.parser.parse([found])
            return self._flows[found] if isinstance(found, Recipe) else found
        iri = self.stored_iri(user, link)
        if iri and iri not in self._flows:
            [stored] = read_flows(self._workspace.store, [NamedNode(iri)])
            self._flows[iri] = self._sources.as_of_now(stored) if self._sources else stored.flow
            self._stored.add(self._flows[iri].recipe)
        return self._flows[iri] if iri else None

    def stored_iri(self, user: Recipe, link: SubRecipe) -> str | None:
        """The IRI of the stored recipe that a reference leads to."""
        return self._store_index.find(Recipe(ingredients=(), file=located(user.file)), link)

    @cached_property
    def _store_index(self) -> ReferenceIndex[str]:
        """The stored recipes, but for those that their files no longer have: a link means what is there now."""
        rows, left = self._workspace.select("recipe-references"), set(self._workspace.select("recipes-left"))
        return ReferenceIndex(
            (RecipeNames(from_stored(file), *names), iri) for iri, file, *names in rows if (iri,) not in left
        )

    def _find_on_disk(self, user: Recipe, link: SubRecipe) -> Recipe | Flow | None:
        if not user.file or not Path(user.file).is_file():
            return None
        file = Path(user.file).absolute()
        # A path above the working folder can be followed only from an absolute one.
        whole = Recipe(ingredients=(), file=str(file))
        named = () if is_address(link.target) else tuple(_files_named(file, link.target))
        near = (*named, *(() if is_path(link.target) else (file,)))
        found = self._index(near).find(whole, link)
        if found is None and not is_path(link.target):
            found = self._index(self._beside(file)).find(whole, link)
        return found

    def _beside(self, file: Path) -> tuple[Path, ...]:
        """The other files of the same export."""
        folder, pattern = (file.parent.parent, "*/*") if has_own_folder(str(file)) else (file.parent, "*")
        key = folder, pattern + glob.escape(file.suffix)
        if key not in self._neighbours:
            self._neighbours[key] = tuple(islice(filter(Path.is_file, folder.glob(key[1])), _MOST_NEIGHBOURS))
        return self._neighbours[key]

    def _index(self, files: tuple[Path, ...]) -> ReferenceIndex[Recipe | Flow]:
        from kg.readers import read  # The readers load their libraries, which a write to the store does not need.

        if files not in self._indexes:
            for file in files:
                if file not in self._files:
                    self._files[file] = [item for item in read([file]) if isinstance(item, Recipe | Flow)]
            self._indexes[files] = ReferenceIndex(
                (RecipeNames.of(item if isinstance(item, Recipe) else item.recipe), item)
                for file in dict.fromkeys(files)
                for item in self._files[file]
            )
        return self._indexes[files]


def relink(workspace: WorkspaceReader) -> Change:
    """Return the change after which each recipe with sub-recipes points to them, and has verdicts that cover them."""
    store, change, finder = workspace.store, Change(), SubRecipeFinder(workspace, for_graph=True)
    users = sorted(iri for (iri,) in workspace.select("recipes-with-sub-recipes"))
    for batch in batched(map(NamedNode, users), 200):
        wanted: set[Triple] = set()
        for stored in read_flows(store, batch):
            iri, recipe = stored.iri, stored.flow.recipe
            wanted.update(recipe_verdict_triples(stored.flow, iri, workspace.knowledge, finder.find))
            for number, link in enumerate(recipe.sub_recipes):
                if target := finder.stored_iri(recipe, link):
                    wanted.add(Triple(node_iri(iri, f"r{number}"), CG.refersTo, NamedNode(target)))
                    wanted.add(Triple(iri, CG.usesRecipe, NamedNode(target)))
        restate_verdicts(store, batch, wanted, change)
    return change


def withdraw(store: Store, change: Change) -> None:
    """Make `change` take back every `clear` that rests on another recipe, until `relink` states it again.

    It belongs in a transaction that removes or replaces recipes: one that is cut short then leaves no stale promise.
    """
    users = [NamedNode(iri) for (iri,) in select(store, "recipes-with-sub-recipes")]
    for batch in batched(users, 200):
        stated, promises = stated_verdicts(store, batch), (CG.clearSet, CG.onlyObstacleSet, CG.foodEvidence)
        change.remove(graphs.VERDICTS, (triple for triple in stated if triple.predicate in promises))


def _files_named(file: Path, target: str) -> Iterator[Path]:
    """The files that a reference names, with the suffix that it gives or else with that of `file`."""
    for key in paths_meant(str(file), target):
        paths = (key + suffix for suffix in (Path(target).suffix, file.suffix) if suffix)
        yield from islice(map(Path, filter(os.path.isfile, paths)), 1)

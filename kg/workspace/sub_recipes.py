"""Follows references to sub-recipes, on disk and in the store, and keeps recipes' links and verdicts in the graph."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from kg.core import Flow, Recipe, SubRecipe, batched
from kg.diets import recipe_verdict_triples
from kg.diets.references import RecipeNames, ReferenceIndex, has_own_folder, is_address, is_path, paths_meant
from kg.store import graphs
from kg.store.file_paths import folder_names, from_stored, located, names_in
from kg.store.flow_reader import StoredFlow, read_flows
from kg.store.identity import node_iri
from kg.store.interface import Change, Store
from kg.store.sparql import select, solutions
from kg.vocabulary import CG
from kg.workspace.catalogue import property_values
from kg.workspace.reader import WorkspaceReader
from kg.workspace.source_files import SourceFiles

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
        self._workspace, self._on_disk = workspace, on_disk
        self._stored: set[Recipe] = set()
        self._parsed = cache(lambda recipe: next(iter(workspace.parser.parse([recipe]))))
        self._stored_flow, self._recipes_in = cache(self._read_stored), cache(_recipes_in)
        self._index = cache(lambda *files: ReferenceIndex(each for file in files for each in self._recipes_in(file)))
        self._index_beside = cache(lambda folder, pattern: self._index(*_neighbours(folder, pattern)))

    def find(self, flow: Flow, link: SubRecipe) -> Flow | None:
        """The flow of the recipe that `link` in `flow` leads to, or None if there is not just one."""
        user = flow.recipe
        if self._on_disk and user not in self._stored and (found := self._find_on_disk(user, link)):
            return self._parsed(found) if isinstance(found, Recipe) else found
        return self._stored_flow(iri) if (iri := self.stored_iri(user, link)) else None

    def stored_iri(self, user: Recipe, link: SubRecipe) -> str | None:
        """The IRI of the stored recipe that a reference leads to."""
        file, target = (from_stored(path, self._folder_names) for path in (located(user.file) or "", link.target))
        return self._store_index.find(Recipe(ingredients=(), file=file), replace(link, target=target))

    def _read_stored(self, iri: str) -> Flow:
        [stored] = read_flows(self._workspace.store, [NamedNode(iri)])
        flow = self._sources.as_of_now(stored) if self._sources else stored.flow
        self._stored.add(flow.recipe)
        return flow

    @cached_property
    def _folder_names(self) -> dict[str, str]:
        """A store that was filled from an export has no record of them, but links and files name those that matter."""
        links = property_values(self._workspace, graphs.RECIPES, CG.target).values()
        files = property_values(self._workspace, graphs.RECIPES, CG.file).values()
        guessed = names_in([*links, *(f"{Path(file).stem}/" for file in set(files))])
        return guessed | folder_names(self._workspace.folder)

    @cached_property
    def _store_index(self) -> ReferenceIndex[str]:
        """The stored recipes, but for those that their files no longer have: a link means what is there now."""
        rows, left = self._workspace.select("recipe-references"), set(self._workspace.select("recipes-left"))
        kept, names = (row for row in rows if (row[0],) not in left), self._folder_names
        return ReferenceIndex((RecipeNames(from_stored(file, names), *rest), iri) for iri, file, *rest in kept)

    def _find_on_disk(self, user: Recipe, link: SubRecipe) -> Recipe | Flow | None:
        if not user.file or not Path(user.file).is_file():
            return None
        file = Path(user.file).absolute()
        # A path above the working folder can be followed only from an absolute one.
        whole = Recipe(ingredients=(), file=str(file))
        named = () if is_address(link.target) else tuple(_files_named(file, link.target))
        near = (*named, *(() if is_path(link.target) else (file,)))
        found: Recipe | Flow | None = self._index(*dict.fromkeys(near)).find(whole, link)
        if found is None and not is_path(link.target):  # It may be in another file of the same export.
            folder, pattern = (file.parent.parent, "*/*") if has_own_folder(str(file)) else (file.parent, "*")
            found = self._index_beside(folder, pattern + glob.escape(file.suffix)).find(whole, link)
        return found


def _files_named(file: Path, target: str) -> Iterator[Path]:
    """The files that a reference names, with the suffix that it gives or else with that of `file`."""
    for key in paths_meant(str(file), target):
        paths = (key + suffix for suffix in (Path(target).suffix, file.suffix) if suffix)
        yield from islice(map(Path, filter(os.path.isfile, paths)), 1)


def _neighbours(folder: Path, pattern: str) -> Iterator[Path]:
    return islice(filter(Path.is_file, folder.glob(pattern)), _MOST_NEIGHBOURS)


def _recipes_in(file: Path) -> list[tuple[RecipeNames, Recipe | Flow]]:
    from kg.readers import read  # The readers load their libraries, which a write to the store does not need.

    items = (item for item in read([file]) if isinstance(item, Recipe | Flow))
    return [(RecipeNames.of(item if isinstance(item, Recipe) else item.recipe), item) for item in items]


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
        _restate(store, batch, wanted, change)
    return change


def withdraw(store: Store, change: Change) -> None:
    """Make `change` take back every `clear` that rests on another recipe, until `relink` states it again.

    It belongs in a transaction that removes or replaces recipes: one that is cut short then leaves no stale promise.
    """
    for batch in batched([NamedNode(iri) for (iri,) in select(store, "recipes-with-sub-recipes")], 200):
        stated, promises = _stated_verdicts(store, batch), (CG.clearSet, CG.onlyObstacleSet, CG.foodEvidence)
        change.remove(graphs.VERDICTS, (triple for triple in stated if triple.predicate in promises))


def verdict_corrections(workspace: WorkspaceReader, recipes: Iterable[StoredFlow]) -> Change:
    """Return the change that gives some recipes their verdicts. Those with sub-recipes are left to `relink`."""
    plain = [each for each in recipes if not (each.flow.recipe.sub_recipes or each.flow.recipe.domain)]
    wanted = {triple for each in plain for triple in recipe_verdict_triples(each.flow, each.iri, workspace.knowledge)}
    return _restate(workspace.store, [each.iri for each in plain], wanted, Change())


def _stated_verdicts(store: Store, recipes: Sequence[NamedNode]) -> set[Triple]:
    """Return what `graphs.VERDICTS` says of some recipes and their nodes."""
    rows = solutions(store, "recipe-verdict-statements", recipes=recipes) if recipes else ()
    return {Triple(*row) for row in rows}


def _restate(store: Store, recipes: Sequence[NamedNode], wanted: set[Triple], change: Change) -> Change:
    """Add to `change` what makes the wanted statements all that is said of some recipes. Sets are shared, and stay."""
    present = _stated_verdicts(store, recipes)
    sets = {each.subject for each in wanted if each.predicate == CG.hasDiet and isinstance(each.subject, NamedNode)}
    rows = solutions(store, "diet-sets-described", sets=sets) if sets else ()
    described = {Triple(node, CG.hasDiet, diet) for node, diet in rows}
    return change.remove(graphs.VERDICTS, present - wanted).add(graphs.VERDICTS, wanted - present - described)

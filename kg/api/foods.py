"""FoodOn, the user's own lexicon files, and links."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from kg.api.base import Base
from kg.core import Food, InputError, NotFoundError, Progress, StoreError, log, silent
from kg.core.files import PathLike, replace_bytes
from kg.foods import extensions, review
from kg.foods.extensions import Extension
from kg.foods.foodon import LARGEST_RELEASE, OFFICIAL_RELEASE, FoodOn
from kg.foods.review import FoodLink
from kg.readers.fields import is_url
from kg.readers.sources import fetch
from kg.store import graphs
from kg.store.folder import FOODON_FILE, LEXICON_FOLDER, lexicon_sources
from kg.store.interface import Change
from kg.vocabulary import CG, FOOD, OWL
from kg.workspace.refresh import refresh
from kg.workspace.workspace import Workspace

_DOUBTFUL = 0.7
"""A link with less confidence is worth a person's look."""


@dataclass(frozen=True, slots=True)
class LoadedFoodOn:
    """The FoodOn that a store uses."""

    release: str
    classes: int


class Linking(Base):
    """What the store knows about foods. A change refreshes all that was derived from it, and tells `progress` so."""

    def load_foodon(self, source: PathLike | None = None, *, progress: Progress = silent) -> LoadedFoodOn:
        """Load FoodOn, and link the stored foods again. Its `owl:imports` are named in a warning, and not followed.

        Args:
            source: An RDF/XML file or URL, plain or gzipped; by default, the official release.

        Raises:
            InputError: It cannot be read, or holds no FoodOn classes.

        Example:
            >>> from pathlib import Path
            >>> _ = Path("small.owl").write_text(
            ...     '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
            ...     ' xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">'
            ...     '<owl:Class rdf:about="http://purl.obolibrary.org/obo/FOODON_03310351">'
            ...     "<rdfs:label>butter</rdfs:label></owl:Class></rdf:RDF>"
            ... )
            >>> graph.load_foodon("small.owl").classes
            1
        """
        workspace = self._unrefreshed_workspace
        foodon = _compiled(OFFICIAL_RELEASE if source is None else source, progress)
        index = workspace.folder / FOODON_FILE
        if index.exists():
            try:
                FoodOn.load(index)
            except StoreError:
                foodon.save(index)  # No writer can start while the index is unreadable.
        with workspace.writing(progress, loading_foodon=True) as writer:
            foodon.save(index)
            refresh(writer)
        return LoadedFoodOn(foodon.version, len(foodon))

    def extend_lexicon(self, file: PathLike, *, progress: Progress = silent) -> Extension:
        """Copy a Turtle file into the store's lexicon, and parse again the recipes that it touches.

        Args:
            file: Foods, names, actions or swaps. It takes the place of its own earlier version, and of no other file.

        Raises:
            InputError: It is not valid Turtle, or does not fit the lexicon.

        Example:
            >>> from pathlib import Path
            >>> _ = Path("own.ttl").write_text(
            ...     "<https://w3id.org/cookgraph/food/turnip> "
            ...     '<http://www.w3.org/2004/02/skos/core#altLabel> "zorblat" .'
            ... )
            >>> graph.extend_lexicon("own.ttl").name
            'own'
        """
        workspace, path = self._unrefreshed_workspace, Path(file)
        name = extensions.name_among(path, workspace.lexicon_files, lexicon_sources(workspace.folder))
        kept = workspace.folder / LEXICON_FOLDER / f"{name}.ttl"
        extensions.check(path, [other for other in workspace.lexicon_files if other != kept])
        content = path.read_bytes()
        _drop_if_broken(workspace, kept)
        with workspace.writing(progress) as writer:
            kept.parent.mkdir(exist_ok=True)
            replace_bytes(kept, content)
            _record_source(workspace, name, path)
            refresh(writer)
        if (usual := extensions.name_for(path)) != name and kept.with_stem(usual).exists():
            log.warning("Another file is kept as %s. Both apply; `cookgraph ontology remove` takes one out.", usual)
        return extensions.described(kept)

    def lexicon_extensions(self) -> list[Extension]:
        """List the user's lexicon files, in the order in which they apply.

        Raises:
            InputError: One of them is no longer valid Turtle.

        Example:
            >>> graph.lexicon_extensions()
            []
        """
        return [extensions.described(path) for path in self._opened.lexicon_files]

    def remove_lexicon_extension(self, name: str, *, progress: Progress = silent) -> None:
        """Take one of the user's lexicon files out again.

        Args:
            name: Its name, or that of the file that it came from.

        Raises:
            NotFoundError: There is no such file.
            InputError: Another of the user's files depends on it.

        Example:
            >>> from pathlib import Path
            >>> _ = Path("own.ttl").write_text(
            ...     "<https://w3id.org/cookgraph/food/turnip> "
            ...     '<http://www.w3.org/2004/02/skos/core#altLabel> "zorblat" .'
            ... )
            >>> graph.remove_lexicon_extension(graph.extend_lexicon("own.ttl").name)
        """
        workspace = self._unrefreshed_workspace
        names = {*lexicon_sources(workspace.folder), *(path.stem for path in workspace.lexicon_files)}
        files = {each: workspace.folder / LEXICON_FOLDER / f"{each}.ttl" for each in sorted(names)}
        kept = files.get(name) or files.get(extensions.name_for(Path(name)))
        if kept is None:
            workspace.refresh_if_stale(progress)  # Finishes a removal that was cut short.
            raise NotFoundError.among("lexicon extension", name, files, "`cookgraph ontology list` shows them.")
        extensions.check_without(kept, [other for other in workspace.lexicon_files if other != kept])
        _drop_if_broken(workspace, kept)
        with workspace.writing(progress) as writer:
            _record_source(workspace, kept.stem, None)
            kept.unlink(missing_ok=True)
            refresh(writer)

    def link(self, name: str, *, candidates: int = 5) -> FoodLink:
        """Return the food that a name means, its link, and the FoodOn classes with the most similar names.

        Args:
            name: A food, as a recipe would write it.
            candidates: How many classes to list. There are none until FoodOn is loaded.

        Raises:
            InputError: `name` names no food.

        Example:
            >>> graph.link("butter").link.iri
            'http://purl.obolibrary.org/obo/FOODON_03310351'
        """
        workspace = self._workspace
        food = review.food_named(name, workspace.knowledge)
        uses = sum(int(count) for (count,) in workspace.select("food-use-count", food=FOOD[food.key]))
        return review.reviewed(food, uses, workspace.knowledge, candidates)

    def doubtful_links(self, *, top: int = 20) -> list[FoodLink]:
        """List the most used foods whose link is missing or weak.

        Args:
            top: How many to list at most.

        Example:
            >>> len(graph.doubtful_links(top=3)) <= 3
            True
        """
        uses, knowledge = _uses(self._workspace), self._workspace.knowledge
        links = {food: knowledge.link(food) for food in uses if food.key not in knowledge.corrections}
        weak = sorted((-uses[food], food) for food, link in links.items() if not link or link.confidence < _DOUBTFUL)
        return [review.reviewed(food, uses[food], knowledge, 1) for _, food in weak[: max(top, 0)]]

    def link_corrections(self) -> list[FoodLink]:
        """List the links that the user has set.

        Example:
            >>> graph.link_corrections()
            []
        """
        uses, knowledge = _uses(self._workspace), self._workspace.knowledge
        foods = sorted(food for food in uses if food.key in knowledge.corrections)
        return [review.reviewed(food, uses[food], knowledge) for food in foods]

    def correct_link(self, name: str, to: str | None, *, progress: Progress = silent) -> FoodLink:
        """Set the link of a food. The correction outlives a new ingest and a new FoodOn.

        Args:
            name: A food, as a recipe would write it.
            to: The IRI, id or label of a class, or None for no link.

        Raises:
            InputError: `name` names no food, or `to` no class.

        Example:
            >>> graph.correct_link("leek", None).corrected
            True
        """
        workspace = self._workspace
        food = review.food_named(name, workspace.knowledge)
        target = OWL.Nothing if to is None else NamedNode(review.class_named(to, workspace.knowledge))
        _replace_correction(workspace, food, target, progress)
        return self.link(name, candidates=0)

    def remove_link_correction(self, name: str, *, progress: Progress = silent) -> FoodLink:
        """Let cookgraph choose the link of a food again.

        Args:
            name: A food, as a recipe would write it.

        Raises:
            InputError: `name` names no food.

        Example:
            >>> graph.remove_link_correction("leek").corrected
            False
        """
        workspace = self._workspace
        food = review.food_named(name, workspace.knowledge)
        if food.key in workspace.knowledge.corrections:
            _replace_correction(workspace, food, None, progress)
        return self.link(name, candidates=0)


def _compiled(source: PathLike, progress: Progress) -> FoodOn:
    if not isinstance(source, str) or not is_url(source):
        progress("Reading FoodOn", 0)
        return FoodOn.compile(source)
    progress("Downloading and reading FoodOn", 0)
    with ExitStack() as stack:
        try:
            body = stack.enter_context(fetch(source, max_bytes=LARGEST_RELEASE))
        except InputError as error:
            advice = "You can download it by other means, and run `cookgraph ontology load FILE`."
            raise InputError(f"{source}: {str(error).rstrip('.')}. {advice}") from None
        return FoodOn.compile(body, source)


def _drop_if_broken(workspace: Workspace, kept: Path) -> None:
    """Forget a lexicon file that is lost, empty or unreadable. No writer can start until then."""
    with suppress(InputError):
        if kept.exists() and extensions.described(kept).statements:
            return
    _record_source(workspace, kept.stem, None)
    kept.unlink(missing_ok=True)


def _record_source(workspace: Workspace, name: str, source: Path | None) -> None:
    sources = lexicon_sources(workspace.folder)
    if source:
        workspace.settings.set(lexicon=sources | {name: str(source.resolve())})
    elif sources.pop(name, None):
        workspace.settings.set(lexicon=sources)


def _uses(workspace: Workspace) -> dict[Food, int]:
    counts = {iri: count for iri, count in workspace.select("food-uses")}  # noqa: C416 - rows are not typed as pairs
    foods = workspace.knowledge.foods
    return {
        foods.by_key(FOOD(iri)) or Food(FOOD(iri), name): int(counts.get(iri, 0))
        for iri, name in workspace.select("foods-in-use")
    }


def _replace_correction(workspace: Workspace, food: Food, target: NamedNode | None, progress: Progress) -> None:
    subject = FOOD[food.key]
    with workspace.writing(progress) as writer:
        old = [NamedNode(iri) for of, iri in workspace.select("corrections") if of == subject.value]
        change = Change().remove(graphs.USER, [Triple(subject, CG.correctedLink, iri) for iri in old])
        if target:
            change.add(graphs.USER, [Triple(subject, CG.correctedLink, target)], foods=[food])
        writer.commit(change)
        refresh(writer)

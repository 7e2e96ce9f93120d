"""Lists and removes saved substitutes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pyoxigraph import NamedNode

from kg.core.batches import batched
from kg.store.change import Change
from kg.store.iris import last_part
from kg.vocabulary import CG, DCTERMS, OA, PROV, SCHEMA, SKOS
from kg.workspace.reader import WorkspaceReader
from kg.workspace.saved_substitutes import forget_annotations
from kg.workspace.writer import Writer


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedSubstitute:
    """One substitute that is stored as an annotation."""

    iri: str
    recipe: str
    """The recipe's id."""
    title: str
    line: str
    rank: int
    substitute: str
    amount: str | None
    confidence: str | None
    method: str
    model: str
    saved_at: str | None
    own: bool
    """True if the user saved it, and False if `annotate` computed it."""
    stale: str | None
    """Why it may no longer hold."""
    avoid_warning: str | None
    """Why it is not clear of the household's present avoid list."""
    evidence: tuple[str, ...] = ()
    """The ids of the stored recipes that it cites."""


def saved_substitutes(workspace: WorkspaceReader, recipe_ids: list[str], *, computed: bool) -> list[SavedSubstitute]:
    """Return the saved substitutes of some recipes, or of all: the user's own, or with `computed` the others."""
    if recipe_ids or computed:
        batches = batched(map(workspace.iri, recipe_ids or workspace.recipe_ids()), 500)
        rows = [row for batch in batches for row in workspace.select("saved-in-recipes", recipes=batch)]
    else:
        rows = list(workspace.select("saved-by-user"))
    found = (each for batch in batched(rows, 1000) for each in _described(workspace, [iri for (iri,) in batch]))
    wanted = (each for each in found if each.own != computed)
    return sorted(wanted, key=lambda each: (each.title, each.recipe, each.line, each.iri.rpartition("/")[0], each.rank))


def remove_saved(writer: Writer, saved: Iterable[SavedSubstitute]) -> None:
    """Remove some saved substitutes, in one transaction."""
    writer.commit(forget_annotations(writer.workspace.store, (NamedNode(each.iri) for each in saved), Change()))


def _described(workspace: WorkspaceReader, annotations: list[str]) -> Iterator[SavedSubstitute]:
    facts: dict[str, dict[NamedNode, str]] = defaultdict(dict)
    cited = defaultdict(list)
    for annotation, predicate, value in workspace.select("saved-details", annotations=map(NamedNode, annotations)):
        if predicate == CG.evidence.value:
            cited[annotation].append(last_part(value))
        earlier = facts[annotation].get(NamedNode(predicate)) if predicate == CG.avoidWarning.value else None
        facts[annotation][NamedNode(predicate)] = f"{earlier}; {value}" if earlier else value
    ids = {iri: iri.removeprefix(f"{workspace.base}recipe/").partition("/")[0] for iri in facts}
    rows = workspace.select("saved-titles", recipes=set(map(workspace.iri, ids.values())))
    titles = {last_part(recipe): title for recipe, title in rows}
    for iri, about in facts.items():
        yield SavedSubstitute(
            iri=iri,
            recipe=ids[iri],
            title=titles.get(ids[iri], ""),
            line=about.get(SCHEMA.text) or about[CG.savedFor],
            rank=int(about[CG.rank]),
            substitute=about.get(SKOS.prefLabel) or last_part(about[OA.hasBody]),
            amount=about.get(CG.amountToUse),
            confidence=about.get(CG.confidence),
            method=about[CG.method],
            model=last_part(about[PROV.used]),
            saved_at=about.get(DCTERMS.created),
            own=CG.savedFor in about,
            stale=about.get(CG.stale),
            avoid_warning=about.get(CG.avoidWarning),
            evidence=tuple(sorted(cited[iri])),
        )

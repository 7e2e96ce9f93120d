"""Deciding, before any parsing, whether a recipe is new, unchanged, a duplicate or a replacement."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Literal

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.parse.lines import read_lines
from kg.store.flow_reader import StoredFlow
from kg.store.identity import Identity, identify, make_id
from kg.store.iris import last_part
from kg.workspace.workspace import Workspace

Outcome = Literal["added", "replaced", "unchanged", "duplicate"]
Item = Recipe | Flow | StoredFlow
"""A recipe to parse, a ready-made flow, or a flow from another store."""

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True, slots=True)
class Admitted:
    """A recipe, or a ready-made flow, with what is to become of it."""

    item: Item
    identity: Identity
    outcome: Outcome

    @property
    def recipe(self) -> Recipe:
        """Its text."""
        return recipe_of(self.item)


def recipe_of(item: Item) -> Recipe:
    """The text of an item."""
    return item.flow.recipe if isinstance(item, StoredFlow) else item.recipe if isinstance(item, Flow) else item


class Admission:
    """The decisions of one ingest. It takes into account the recipes that are still on their way to the store."""

    def __init__(self, workspace: Workspace, source: str | None) -> None:
        self._workspace = workspace
        self._source = source
        self._on_their_way: dict[str, Admitted] = {}
        self._seen: set[str] = set()
        self._holders: dict[str, dict[str, Identity]] = {}
        self._contents: dict[str, set[str]] = {}

    def admit(self, items: Sequence[Item]) -> list[Admitted]:
        """Decide on a batch, in order."""
        identities = [
            item.identity if isinstance(item, StoredFlow) else identify(recipe_of(item), self._source) for item in items
        ]
        self._look_up(identities)
        decisions = []
        for item, identity in zip(items, identities, strict=True):
            decision = Admitted(item, *self._decide(recipe_of(item), identity))
            self._seen.add(decision.identity.id)
            if decision.outcome in ("added", "replaced"):
                self._on_their_way[decision.identity.id] = decision
                self._note(decision.identity)
            decisions.append(decision)
        return decisions

    def arrived(self, written: Iterable[Admitted]) -> None:
        """These are in the store now."""
        for admitted in written:
            if self._on_their_way.get(admitted.identity.id) is admitted:
                del self._on_their_way[admitted.identity.id]

    def _look_up(self, identities: Sequence[Identity]) -> None:
        self._holders, self._contents = defaultdict(dict), defaultdict(set)
        for key, iri, *digests in self._workspace.select("recipes-by-key", keys={each.key for each in identities}):
            self._note(Identity(last_part(iri), key, *digests))
        # What was found under its key needs no second search, which halves the cost of ingesting a file again.
        unknown = {each.content for each in identities} - self._contents.keys()
        for content, iri in self._workspace.select("recipes-by-content", contents=unknown) if unknown else ():
            if last_part(iri) not in self._on_their_way:
                self._contents[content].add(last_part(iri))
        for admitted in self._on_their_way.values():
            self._note(admitted.identity)

    def _note(self, identity: Identity) -> None:
        if before := self._holders[identity.key].get(identity.id):
            self._contents[before.content].discard(identity.id)
        self._holders[identity.key][identity.id] = identity
        self._contents[identity.content].add(identity.id)

    def _decide(self, recipe: Recipe, identity: Identity) -> tuple[Identity, Outcome]:
        holders = self._holders[identity.key]
        for holder in holders.values():
            if holder.content == identity.content:
                if holder.id in self._seen:
                    return holder, "duplicate"
                return replace(identity, id=holder.id), "unchanged" if holder == replace(
                    identity, id=holder.id
                ) else "replaced"
        if earlier := self._earlier_version(recipe, sorted(holders)):
            return replace(identity, id=earlier), "replaced"
        if twins := self._contents[identity.content]:
            return replace(identity, id=min(twins)), "duplicate"
        if holders and (recipe.url or recipe.id or recipe.title):
            _log.warning("%r has the key of a different recipe (%s), so both are kept.", recipe.title, identity.key)
        names = chain([identity.id], (make_id(identity.key, n) for n in count(1)))
        free = next(name for name in names if name not in holders)
        return replace(identity, id=free), "added"

    def _earlier_version(self, recipe: Recipe, holders: list[str]) -> str | None:
        """The holder of the same key that this recipe is an edit of."""
        # One input does not hold a recipe and its edit, unless it says so with an id or a URL.
        named = bool(recipe.url or recipe.id)
        rivals = {name: self._recipe(name) for name in holders if named or name not in self._seen}
        shares = {name: self._shared(recipe, rival) for name, rival in rivals.items()}
        for name in sorted(rivals, key=lambda name: -shares[name]):
            if shares[name] >= 0.5 or (name not in self._seen and self._is_rewrite(recipe, rivals[name])):
                return name
        return None

    def _is_rewrite(self, recipe: Recipe, rival: Recipe) -> bool:
        """Most ingredients differ, but it has the same title and comes from the same place."""
        same_place = bool(recipe.url or self._source) or (recipe.file == rival.file and recipe.file not in (None, "-"))
        return same_place and bool(recipe.title) and recipe.title.casefold() == rival.title.casefold()

    def _recipe(self, recipe_id: str) -> Recipe:
        admitted = self._on_their_way.get(recipe_id)
        return admitted.recipe if admitted else self._workspace.flow(recipe_id).recipe

    def _shared(self, one: Recipe, other: Recipe) -> float:
        first, second = (
            {item.food for item in read_lines(r.ingredients, self._workspace.lexicon)} for r in (one, other)
        )
        return len(first & second) / max(len(first), len(second), 1)

"""Decides, before any parsing, whether a recipe is new, unchanged, a duplicate or a replacement."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from kg.core.batches import batched
from kg.core.recipe import Recipe
from kg.ingest.known import KnownRecipes
from kg.ingest.versions import VersionRules
from kg.store.identity import Identity, alternative_ids, plain_title
from kg.workspace.statements import Submission

_LOOKED_UP_AT_ONCE = 200
_MOST_POSTPONED = 10_000
_MOST_COMPARED = 50
"""Of the recipes under one key, this many of the same title, and this many others, are candidates for replacement."""
_MOST_WARNINGS = 10

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True, slots=True)
class ReplacedRecipe:
    """A stored recipe that a new version has replaced. Its id and IRI stay."""

    id: str
    title: str
    old_title: str
    file: str | None


@dataclass
class _KeyHolders:
    """The recipes that hold one key."""

    by_id: dict[str, Identity] = field(default_factory=dict)
    by_content: dict[str, Identity] = field(default_factory=dict)
    unmet: set[str] = field(default_factory=set)
    """The ids of those that this ingest has not come across."""
    texts: dict[str, Recipe] = field(default_factory=dict)
    by_title: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """`texts` and `by_title` are filled only once the key is disputed."""

    def add(self, identity: Identity) -> None:
        if before := self.by_id.get(identity.id):
            self.by_content.pop(before.content, None)
        self.by_id[identity.id] = self.by_content[identity.content] = identity

    def add_text(self, recipe_id: str, recipe: Recipe) -> None:
        self.texts[recipe_id] = recipe
        self.by_title[plain_title(recipe)].append(recipe_id)


class Deduplicator:
    """Makes the decisions of one ingest. It also knows the recipes that are still on their way to the store."""

    def __init__(self, known: KnownRecipes, rules: VersionRules) -> None:
        self._known = known
        self._rules = rules
        self._in_flight: dict[str, Submission] = {}
        self._met: set[str] = set()
        self._holders: dict[str, _KeyHolders] = {}
        self._contents: dict[str, set[str]] = {}
        self._shared_keys = 0
        self.outcomes: Counter[str] = Counter()
        """How many recipes were `added`, `replaced`, `unchanged` or `duplicates`."""
        self.replacements: dict[str, ReplacedRecipe] = {}

    def to_write(self, submissions: Iterable[Submission]) -> Iterator[Submission]:
        """Yield the submissions that are new or changed, each with the id that it is to have.

        One that might replace a stored recipe waits until the end, since that recipe may yet come unchanged.
        """
        postponed: list[Submission] = []
        for batch in batched(submissions, _LOOKED_UP_AT_ONCE):
            yield from self._decide_all(batch, postponed)
            if len(postponed) >= _MOST_POSTPONED:
                yield from self._decide_postponed(postponed)
        yield from self._decide_postponed(postponed)
        if self._shared_keys > _MOST_WARNINGS:
            _log.warning(
                "%s recipes in all have the key of a different recipe. All are kept.", f"{self._shared_keys:,}"
            )

    def arrived(self, written: Iterable[Submission]) -> None:
        """Note that some submissions are among the known recipes now."""
        for submission in written:
            if (waiting := self._in_flight.get(submission.identity.id)) and waiting.identity == submission.identity:
                del self._in_flight[submission.identity.id]

    def _decide_postponed(self, postponed: list[Submission]) -> Iterator[Submission]:
        for batch in batched(postponed, _LOOKED_UP_AT_ONCE):
            yield from self._decide_all(batch, None)
        postponed.clear()

    def _decide_all(self, batch: Sequence[Submission], postponed: list[Submission] | None) -> list[Submission]:
        self._look_up([each.identity for each in batch])
        accepted = []
        for each in batch:
            holders = self._holders[each.identity.key]
            if postponed is not None and each.identity.content not in holders.by_content and holders.unmet:
                postponed.append(each)
                continue
            recipe_id, outcome = self._decide(each, holders)
            if recipe_id in holders.by_id or outcome == "added":
                self._met.add(recipe_id)
                holders.unmet.discard(recipe_id)
            self.outcomes[outcome] += 1
            if outcome in ("added", "replaced"):
                is_renamed = recipe_id != each.identity.id
                accepted.append(replace(each, identity=replace(each.identity, id=recipe_id)) if is_renamed else each)
                self._note_in_flight(accepted[-1])
                if holders.texts:
                    holders.add_text(recipe_id, each.recipe)
        return accepted

    def _look_up(self, identities: Sequence[Identity]) -> None:
        # A key that many recipes share stays in memory, or each batch would read them all again.
        crowded = {key: holders for key, holders in self._holders.items() if len(holders.by_id) > _MOST_COMPARED}
        self._holders, self._contents = defaultdict(_KeyHolders, crowded), defaultdict(set)
        if keys := {each.key for each in identities} - crowded.keys():
            for identity in self._known.with_keys(keys):
                self._holders[identity.key].add(identity)
                if identity.id not in self._met:
                    self._holders[identity.key].unmet.add(identity.id)
        # What was found under its key needs no second search, which halves the cost of ingesting a file again.
        if unknown := {each.content for each in identities if each.content not in self._holders[each.key].by_content}:
            for content, recipe_id in self._known.with_contents(unknown):
                if recipe_id not in self._in_flight:
                    self._contents[content].add(recipe_id)
        for submission in list(self._in_flight.values()):
            if submission.identity.key in keys or submission.identity.content in unknown:
                self._note_in_flight(submission)

    def _note_in_flight(self, submission: Submission) -> None:
        identity = submission.identity
        holders = self._holders[identity.key]
        if before := holders.by_id.get(identity.id):
            self._contents[before.content].discard(identity.id)
        holders.add(identity)
        self._contents[identity.content].add(identity.id)
        self._in_flight[identity.id] = submission

    def _decide(self, submission: Submission, holders: _KeyHolders) -> tuple[str, str]:
        recipe, identity = submission.recipe, submission.identity
        if same := holders.by_content.get(identity.content):
            if same.id in self._met:
                return same.id, "duplicates"
            # The same text again does not undo a flow that was supplied for it.
            if identity.revision in (same.revision, same.revision.partition("+")[0]):
                return same.id, "unchanged"
            self.replacements[same.id] = ReplacedRecipe(same.id, recipe.title, recipe.title, recipe.file)
            return same.id, "replaced"
        if earlier := self._earlier_version(recipe, holders):
            self.replacements[earlier] = ReplacedRecipe(
                earlier, recipe.title, holders.texts[earlier].title, recipe.file
            )
            return earlier, "replaced"
        if twins := self._contents[identity.content]:
            return min(twins), "duplicates"
        if not holders.by_id:
            return identity.id, "added"
        if recipe.url or recipe.id or recipe.title:
            self._shared_keys += 1
            if self._shared_keys <= _MOST_WARNINGS:
                _log.warning("%r has the key of a different recipe (%s), so both are kept.", recipe.title, identity.key)
        return self._free_id(submission, holders), "added"

    def _earlier_version(self, recipe: Recipe, holders: _KeyHolders) -> str | None:
        """Return the id of the holder of the same key that this recipe is an edit of."""
        if len(holders.texts) < len(holders.by_id):
            self._read_texts(holders)
        others = holders.by_id if len(holders.by_id) <= _MOST_COMPARED else ()
        matches = {}
        for name in sorted({*holders.by_title[plain_title(recipe)][-_MOST_COMPARED:], *others}):
            old = holders.texts[name]
            if self._rules.is_repeat(recipe, old) if name in self._met else self._rules.is_edit(recipe, old):
                matches[name] = self._rules.likeness(recipe, old)
        return max(matches, key=matches.__getitem__, default=None)

    def _read_texts(self, holders: _KeyHolders) -> None:
        missing = [name for name in holders.by_id if name not in holders.texts]
        known = [name for name in missing if name not in self._in_flight]
        texts = dict(zip(known, self._known.texts(known), strict=True))
        for name in missing:
            holders.add_text(name, texts[name] if name in texts else self._in_flight[name].recipe)

    def _free_id(self, submission: Submission, holders: _KeyHolders) -> str:
        identity, recipe = submission.identity, submission.recipe
        namesakes = len(holders.by_title[plain_title(recipe)])
        others = alternative_ids(identity.key, recipe.title, skipping=max(namesakes - _MOST_COMPARED, 0))
        return next(name for name in chain([identity.id], others) if name not in holders.by_id)

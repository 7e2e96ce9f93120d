"""What `ontology/timing.ttl` says about kinds of action."""

from functools import lru_cache

from pyoxigraph import NamedNode

from kg.foods.units import figure
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Entry, Lexicon
from kg.vocabulary import CG

_NO_KINDS: frozenset[str] = frozenset()
_YEAR = 365 * 24 * 60
_LONGEST_ATTENDED = 30


class ActionFacts:
    """Facts that a kind of action has or inherits. Get it with `lexicon.view(ActionFacts)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        kinds = lexicon.view(Actions)
        entries = {entry.key: entry for entry in lexicon.of_type(CG.ActionKind)}
        self._lineage = {
            key: [entries[kind] for kind in (key, *kinds.ancestors(key)) if kind in entries] for key in entries
        }
        self._kinds = {key: frozenset(entry.key for entry in lineage) for key, lineage in self._lineage.items()}
        self._stating = lru_cache(1 << 12)(self._find_stating)

    def kinds(self, key: str) -> list[str]:
        """Return the action's key, and those of the kinds that it is one of."""
        return [entry.key for entry in self._lineage.get(key, ())]

    def is_any(self, key: str, *kinds: str) -> bool:
        """Return whether the action is one of `kinds`, or a kind of one."""
        return not self._kinds.get(key, _NO_KINDS).isdisjoint(kinds)

    def is_attended(self, key: str) -> bool:
        """Return whether the action needs the cook. An unknown one does."""
        entry = self._stating(key, CG.attended)
        return entry is None or entry.value(CG.attended) == "true"

    def is_slow(self, key: str) -> bool:
        """Return whether the action takes too long to leave out of a recipe's time."""
        entry = self._stating(key, CG.slow)
        return entry is not None and entry.value(CG.slow) == "true"

    def stays_in_place(self, key: str) -> bool:
        """Return whether food stays in its oven or oil during the action."""
        entry = self._stating(key, CG.staysInPlace)
        return entry is not None and entry.value(CG.staysInPlace) == "true"

    def longest_minutes(self, key: str) -> float:
        """Return the longest time that is believed of the action."""
        entry = self._stating(key, CG.longestMinutes)
        return (entry and figure(entry, CG.longestMinutes)) or _YEAR

    def longest_attended_minutes(self, key: str) -> float:
        """Return the time beyond which an attended action is one that the cook starts and leaves."""
        entry = self._stating(key, CG.longestAttendedMinutes)
        return (figure(entry, CG.longestAttendedMinutes) or 0) if entry else _LONGEST_ATTENDED

    def usual_minutes(self, key: str, grams: float) -> float | None:
        """Return how long the action takes for so much food; None if that is learned. An unknown one takes a minute."""
        entry = self._stating(key, CG.usualMinutes)
        if entry is None:
            return None if key in self._lineage else 1.0
        return (figure(entry, CG.usualMinutes) or 0) + (figure(entry, CG.minutesPerKilo) or 0) * grams / 1000

    def _find_stating(self, key: str, predicate: NamedNode) -> Entry | None:
        return next((entry for entry in self._lineage.get(key, ()) if predicate in entry.statements), None)

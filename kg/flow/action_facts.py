"""What `ontology/timing.ttl` says about kinds of action."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from kg.core.flow import Action
from kg.foods.weights import Facts
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Entry, Lexicon
from kg.vocabulary import CG


class ActionKind:
    """The facts that a kind of action has or inherits. An unknown kind needs the cook for a minute."""

    def __init__(self, kinds: tuple[str, ...], entries: Mapping[str, Entry]) -> None:
        facts = Facts(tuple(entries[kind] for kind in kinds if kind in entries))
        self.kinds = frozenset(kinds)
        # Heating the pan, melting the butter or parboiling the potatoes only gets things ready.
        self.cooks = "heat" in kinds[1:] and {"melt", "warm", "parboil", "blanch"}.isdisjoint(kinds)
        self.attended, self.slow = facts.value(CG.attended) in (None, "true"), facts.value(CG.slow) == "true"
        self.stays_in_place = facts.value(CG.staysInPlace) == "true"  # Food stays in its oven or oil.
        self.longest_minutes = facts.number(CG.longestMinutes) or 365 * 24 * 60
        attended = facts.number(CG.longestAttendedMinutes)  # Any longer, and the cook starts it and leaves.
        self.longest_attended_minutes = 30 if attended is None else attended
        timed = Facts(tuple(entry for entry in facts.entries if entry.values(CG.usualMinutes))[:1])
        self.usual_minutes = timed.number(CG.usualMinutes) if facts.entries else 1  # None if its length is learned.
        self.minutes_per_kilo = timed.number(CG.minutesPerKilo) or 0


class ActionFacts:
    """`of` gives the `ActionKind` of a key. Get it with `lexicon.view(ActionFacts)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        actions, entries = lexicon.view(Actions), {entry.key: entry for entry in lexicon.of_type(CG.ActionKind)}
        self.of = lru_cache(1 << 12)(lambda key: ActionKind((key, *actions.ancestors(key)), entries))

    def does(self, action: Action, *kinds: str) -> bool:
        """Return whether an action is one of `kinds`, or a kind of one."""
        return not self.of(action.action).kinds.isdisjoint(kinds)

    def any_does(self, actions: Iterable[Action], *kinds: str) -> bool:
        return any(not self.of(action.action).kinds.isdisjoint(kinds) for action in actions)

"""What `ontology/timing.ttl` says about kinds of action."""

from functools import lru_cache
from typing import NamedTuple

from kg.core.flow import Action
from kg.foods.weights import Facts
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG

_YEAR = 365 * 24 * 60


class ActionKind(NamedTuple):
    """The facts that a kind of action has or inherits. An unknown kind needs the cook for a minute."""

    kinds: frozenset[str]
    """Its key, and those of the kinds that it is one of."""
    cooks: bool
    """Heating the pan, melting the butter or parboiling the potatoes does not: it only gets things ready."""
    attended: bool
    slow: bool
    stays_in_place: bool
    """Food stays in its oven or oil during the action."""
    longest_minutes: float
    longest_attended_minutes: float
    """An attended action that is longer is one that the cook starts and leaves."""
    usual_minutes: float | None
    """None if its length is learned."""
    minutes_per_kilo: float


class ActionFacts:
    """`of` gives the `ActionKind` of a key. Get it with `lexicon.view(ActionFacts)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._actions = lexicon.view(Actions)
        self._entries = {entry.key: entry for entry in lexicon.of_type(CG.ActionKind)}
        self.of = lru_cache(1 << 12)(self._of)

    def does(self, action: Action, *kinds: str) -> bool:
        """Return whether an action is one of `kinds`, or a kind of one."""
        return not self.of(action.action).kinds.isdisjoint(kinds)

    def _of(self, key: str) -> ActionKind:
        kinds = (key, *self._actions.ancestors(key))
        facts = Facts(tuple(self._entries[kind] for kind in kinds if kind in self._entries))
        timed = Facts(tuple(entry for entry in facts.entries if entry.values(CG.usualMinutes))[:1])
        attended = facts.number(CG.longestAttendedMinutes)
        return ActionKind(
            kinds=frozenset(kinds),
            cooks="heat" in kinds[1:] and {"melt", "warm", "parboil", "blanch"}.isdisjoint(kinds),
            attended=facts.value(CG.attended) in (None, "true"),
            slow=facts.value(CG.slow) == "true",
            stays_in_place=facts.value(CG.staysInPlace) == "true",
            longest_minutes=facts.number(CG.longestMinutes) or _YEAR,
            longest_attended_minutes=30 if attended is None else attended,
            usual_minutes=timed.number(CG.usualMinutes) if facts.entries else 1,
            minutes_per_kilo=timed.number(CG.minutesPerKilo) or 0,
        )

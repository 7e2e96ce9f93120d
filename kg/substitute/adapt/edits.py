"""The edits in `ontology/swaps/edits.ttl`: how a swap changes the words around it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kg.core.errors import InputError
from kg.core.food import Food
from kg.flow.conditions import stated_pattern
from kg.flow.uses import KitchenKinds
from kg.foods.units import figure
from kg.lexicon.loading import Entry, Lexicon
from kg.substitute.adapt.swaps import PlannedSwap
from kg.vocabulary import CG

OURS = "\ue000"
"""While a swap's edits run, this stands before the one character that holds the place of each of its mentions."""
SCOPES = ("mention", "own", "route", "recipe", "line")


@dataclass(frozen=True, slots=True)
class TextEdit:
    """One change to the sentences, or to the remarks of a line, that a swap touches."""

    iri: str
    scope: str
    pattern: re.Pattern[str] | None
    replacement: str | None
    drops: bool
    once: bool
    objection: str | None
    """Why the swap cannot be made if the pattern is found."""
    most_minutes: float | None
    unless: re.Pattern[str] | None

    @property
    def names_food(self) -> bool:
        """Whether the pattern looks for the replaced food, and not only for words around it."""
        return bool(self.pattern and OURS in self.pattern.pattern)

    def applied(self, text: str) -> str:
        """Return a sentence or a remark after the edit; empty if it is dropped."""
        if self.pattern and self.drops:
            return "" if self.pattern.search(text) else text
        if self.pattern is None or self.replacement is None:
            return text
        try:
            return self.pattern.sub(self._replaced, text)
        except (re.error, IndexError) as error:
            raise InputError(f"<{self.iri}> in the lexicon has a bad cg:replaceWith: {error}.") from None

    def _replaced(self, found: re.Match[str]) -> str:
        new = found.expand(self.replacement or "")
        return new[:1].upper() + new[1:] if found[0][:1].isupper() else new


def applies(entry: Entry, old: Food, job: str | None, new: Food | None, kinds: KitchenKinds) -> bool:
    """Return True if an edit or a balance is for replacing `old`, in this job, by `new`."""
    ours, jobs, using = kinds.of_food(old), entry.keys(CG.whereJob), entry.keys(CG.whenUsing)
    theirs = kinds.of_food(new) if new else frozenset()
    return (
        not ours.isdisjoint(entry.keys(CG.swapForAny))
        and ours.isdisjoint(entry.keys(CG.notFor))
        and (not jobs or job in jobs)
        and (not using or not theirs.isdisjoint(using))
        and theirs.isdisjoint(entry.keys(CG.unlessUsing))
    )


def stand_in(swap: PlannedSwap) -> Food | None:
    """Return the food by which rules know a swap. Vegan bacon is a kind of bacon by name, but cooks as none."""
    kinds = swap.context.uses.kinds
    main, is_labelled = swap.main, bool(swap.option.parts and swap.option.parts[0].claims)
    if main and is_labelled and "meat" in kinds.of_food(main) and swap.remakes:
        return kinds.foods.by_key("meat_substitute")
    return swap.option.parts[0].plain if main else None


class TextEdits:
    """All edits of a lexicon. Get it with `lexicon.view(TextEdits)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._kinds, self._entries = lexicon.view(KitchenKinds), lexicon.of_type(CG.TextEdit)
        self._edit = lru_cache(None)(_read_edit)
        self._found = lru_cache(1 << 12)(self._find)

    def for_swap(self, swap: PlannedSwap) -> tuple[TextEdit, ...]:
        """Return the edits that a swap calls for, in the order of the files."""
        return self._found(swap.ingredient.food, swap.ingredient.job, stand_in(swap)) if swap.main else ()

    def _find(self, old: Food, job: str | None, new: Food | None) -> tuple[TextEdit, ...]:
        return tuple(self._edit(entry) for entry in self._entries if applies(entry, old, job, new, self._kinds))


def _read_edit(entry: Entry) -> TextEdit:
    scope = entry.value(CG.editScope) or SCOPES[0]
    if scope not in SCOPES:
        raise InputError(f"<{entry.iri}> in the lexicon has cg:editScope {scope!r}: it needs {', '.join(SCOPES)}.")
    return TextEdit(
        iri=entry.iri,
        scope=scope,
        pattern=stated_pattern(entry, CG.textPattern, f"{OURS}."),
        replacement=entry.value(CG.replaceWith),
        drops=entry.value(CG.drops) == "true",
        once=entry.value(CG.onlyOnce) == "true",
        objection=entry.value(CG.rulesOutSwap),
        most_minutes=figure(entry, CG.mostMinutes),
        unless=stated_pattern(entry, CG.unlessMethodSays),
    )

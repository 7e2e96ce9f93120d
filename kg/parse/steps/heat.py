"""What the words of a clause say of the heat: "bring to a boil", "whisk over low heat", "take off the stove"."""

from collections.abc import Sequence
from typing import Literal

from kg.lexicon.wordlists import WordLists
from kg.parse import grammar

HeatSaid = Literal["on", "off"] | None

COOKING_WITH = {"stove": "cook", "oven": "bake", "mixer": "mix"}
"""What goes on at the new setting of each appliance."""
_PLACINGS = frozenset({"over", "on", "onto", "in", "into", "under", "to", "at"})
_UNTIL = frozenset({"until", "till", "til"})
_STATES = {"boil": "boil", "boiling": "boil", "simmer": "simmer", "simmering": "simmer"}


def heat_sense(action: str, words: Sequence[str], temperature: str | None) -> tuple[str, str | None]:
    """Return the action of a clause with these words, and the appliance if it sets one.

    "Bring to a boil" is `boil`, "bring to room temperature" is `rest`, and "reduce the heat" sets the `stove`.
    """
    if action not in ("bring", "return", "reduce", "adjust"):
        return action, None
    after_to = words[words.index("to") :] if "to" in words else ()
    if state := next((_STATES[word] for word in after_to if word in _STATES), None):
        return state, None
    if action == "bring":
        if "room" in words:
            return "rest", None
        is_heated = temperature or not {"heat", "temperature", "pressure", "bubble"}.isdisjoint(words)
        return "heat" if is_heated else "move", None
    if action != "adjust":
        return action, None
    if "speed" in words or "mixer" in words:
        return action, "mixer"
    if "oven" in words or (temperature and temperature[0].isdigit()):
        return action, "oven"
    return action, None if {"heat", "temperature", "flame", "low", "high"}.isdisjoint(words) else "stove"


def heat_said(stems: Sequence[str], lists: WordLists) -> HeatSaid:
    """Return `on` for "whisk over low heat" and "drop into hot oil", and `off` for "take off the stove"."""
    words = tuple(" ".join(stems).split())
    said: HeatSaid = "on" if lists["heat_program"].within(words) else None
    sources, hot, effects = lists["heat_source"], lists["heat_adjective"], lists["heat_effect"]
    opener = ""
    for at, word in enumerate(words):
        if length := sources.at(words, at):
            after = words[at + length : at + length + 1]
            if opener in ("from", "off", "out") or after == ("off",):
                return "off"
            if opener in _PLACINGS and words[at - 1] != "dutch" and after not in (("proof",), ("safe",), ("dish",)):
                said = "on"
        if word in hot and opener not in _UNTIL and lists["heat_carrier"].within(words[at + 1 : at + 3]):
            said = "on"
        if opener in _UNTIL and effects.at(words, at):
            said = "on"
        if word in _UNTIL or (word in grammar.PREPOSITIONS and word != "of") or word in ("off", ";"):
            opener = word
    return said

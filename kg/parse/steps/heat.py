"""What "bring", "return", "reduce" and "turn" do to the heat, which the words after them decide."""

from collections.abc import Sequence

COOKING_WITH = {"stove": "cook", "oven": "bake", "mixer": "mix"}
"""What goes on at the new setting of each appliance."""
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

"""Adds the minutes and degrees of each action, and the times of the dish."""

import re
from dataclasses import replace
from itertools import pairwise

from kg.core.flow import Action, Flow
from kg.flow.action_facts import ActionFacts
from kg.flow.durations import first_duration
from kg.flow.heat import heats
from kg.flow.passages import passages
from kg.flow.schedule import critical_path_minutes, hands_on_minutes
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon

_LASTING = ("heat", "chill", "wait")
_MERE_WAITING = ("wait", "rest", "set_aside", "chill", "refrigerate")
_TAKES = re.compile(r"\b(?:this|it|that|they|which)(?: \w+){0,2} takes? ", re.I)


def with_timing(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with the numbers for its times and temperatures."""
    lexicon, texts = knowledge.lexicon, passages(flow)
    heat = heats(flow, texts, lexicon)
    actions = []
    for action in _with_own_durations(flow.actions, texts, lexicon):
        minutes, (_, celsius, target) = _minutes(action, texts.get(action.id, ""), lexicon), heat[action.id]
        if (minutes, celsius, target) != (action.minutes, action.celsius, action.target_celsius):
            action = replace(action, minutes=minutes, celsius=celsius, target_celsius=target)
        actions.append(action)
    flow = replace(flow, actions=tuple(actions))
    total = critical_path_minutes(flow, lexicon) or None
    return replace(flow, total_minutes=total, hands_on_minutes=total and hands_on_minutes(flow, lexicon))


def _with_own_durations(actions: tuple[Action, ...], texts: dict[str, str], lexicon: Lexicon) -> list[Action]:
    """Give the hour in "put it in the fridge to marinate for an hour" to the marinating, not to the putting."""
    facts, result = lexicon.view(ActionFacts), list(actions)
    for n, (earlier, later) in enumerate(pairwise(actions)):
        words = result[n].duration
        if words and earlier.step == later.step and not later.duration and words in texts.get(later.id, ""):
            lasts = [facts.is_any(each.action, *_LASTING) for each in (earlier, later)]
            if (
                lasts[1]
                and (not lasts[0] or earlier.action in _MERE_WAITING)
                and words not in texts.get(earlier.id, words)
            ):
                result[n : n + 2] = replace(result[n], duration=None), replace(later, duration=words)
    return result


def _minutes(action: Action, text: str, lexicon: Lexicon) -> tuple[float, float] | None:
    """Read the action's own words, or else a remark after it: "This will take about 10 minutes"."""
    words = action.duration
    if words is None and "take" in text and (takes := _TAKES.search(text)):
        words = text[takes.end() :].partition(". ")[0]
    found = first_duration(words) if words else None
    if found is None or found.minutes is None:
        return None
    facts = lexicon.view(ActionFacts)
    # "Remove from the fridge an hour before cooking" says when, not how long.
    is_moment = f"{words} before" in text and f"for {words}" not in text
    if is_moment and facts.is_any(action.action, "move", "add", "mix_in", "preheat"):
        return None
    return found.minutes if found.minutes[1] <= facts.longest_minutes(action.action) else None

"""Adds the minutes and degrees of each action, and the times of the dish."""

import re
from dataclasses import replace
from itertools import pairwise

from kg.core.flow import IMPLIED_ACTION, Action, Flow, node_order
from kg.flow.action_facts import ActionFacts
from kg.flow.estimates import ActionCues
from kg.flow.heat import Heat, heats
from kg.flow.passages import passages, sentence_before
from kg.flow.tasks import scheduled, tasks_of
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists
from kg.quantities.reading import Quantities
from kg.quantities.spans import Quantity

_LASTING = ("heat", "chill", "wait")
_MERE_WAITING = ("wait", "rest", "set_aside", "chill", "refrigerate")
_TAKES = re.compile(r"\b(?:this|it|that|they|which)(?: \w+){0,2} takes? ", re.I)
_NEEDED = re.compile(r"\b(?:at least|minimum|before (?:serving|using|eating|opening))\b", re.I)
_LONGEST_OPEN_WAIT = 8 * 60
""" "Marinate for up to 2 hours" is part of the making, and "chill for up to 2 days" is keeping."""
_COMING_TO_THE_BOIL = re.compile(r"\b(?:bring|return|come|heat)\w*\b[^.;]*? to (?:\w+ ){0,3}(?:boil|simmer)", re.I)
_POT_OF_WATER = re.compile(r"(?:pot|pan|kettle) (?:of|with)\b")
_PAN_HEATS, _POT_BOILS = 4.0, 10.0
_FULLEST_POT, _MIXTURE_GRAMS = 4000, 300


def with_timing(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return a flow whose ingredients have their grams with the numbers for its times and temperatures."""
    lexicon, texts = knowledge.lexicon, passages(flow)
    heat, timer = heats(flow, texts, lexicon), _ActionTimer(flow, lexicon, texts)
    actions = tuple(timer.timed(each, heat[each.id]) for each in _with_own_durations(flow.actions, texts, lexicon))
    flow = replace(flow, actions=actions)
    if not (flow.supplied_by or any(action.step is not None or action.minutes for action in actions)):
        return replace(flow, total_minutes=None, stated_minutes=None, hands_on_minutes=None)
    tasks = scheduled(tasks_of(flow, lexicon, texts, heat))
    return replace(
        flow,
        total_minutes=whole_minutes(-tasks[0].start),
        stated_minutes=_stated_minutes(actions) or None,
        hands_on_minutes=whole_minutes(sum(task.seconds for task in tasks if task.attended)),
    )


def whole_minutes(seconds: int) -> float:
    """Return seconds as minutes, rounded up."""
    return float(-(-seconds // 60))


def _stated_minutes(actions: tuple[Action, ...]) -> float:
    """The longest chain of stated times, each at its least."""
    ends: dict[str, float] = {}
    for action in actions:
        least = action.minutes[0] if action.minutes and action.estimated_minutes is None else 0
        ends[action.id] = least + max((ends.get(node, 0) for node in action.inputs), default=0)
    return round(max(ends.values()), 2)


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


class _ActionTimer:
    """Finds how long each action of a flow takes."""

    def __init__(self, flow: Flow, lexicon: Lexicon, texts: dict[str, str]) -> None:
        self._flow, self._texts, self._cues = flow, texts, ActionCues(flow, lexicon)
        self._facts, self._words = lexicon.view(ActionFacts), lexicon.view(WordLists)
        self._quantities = lexicon.view(Quantities)

    def timed(self, action: Action, heat: Heat) -> Action:
        """Return the action with its minutes and degrees. Keeping is estimated at 0, whatever time it states."""
        text = self._texts.get(action.id, "")
        lasts = self._facts.is_any(action.action, *_LASTING)
        words = self._duration_words(action, text, lasts)
        said = self._quantities.duration(words) if words else None
        minutes, estimate = self._stated(action, text, words, said), None
        if self._flow.supplied_by:
            minutes = action.minutes or minutes
            heat = Heat(heat.source, action.celsius or heat.celsius, action.target_celsius or heat.target_celsius)
        if (lasts or said) and self._is_keeping(action, text, words, minutes):
            minutes, estimate = (minutes, 0.0) if lasts else (None, None)
        elif said and said.minutes_per_kilo:
            heaviest = max((each.grams or 0 for each in self._cues.held(action)), default=0)
            estimate = round(said.minutes_per_kilo * heaviest / 1000, 0) or None
        elif said and said.roughly:
            estimate = round(said.roughly, 2)
        if estimate is None and not (minutes and minutes[0]):
            estimate = self._estimate(action, text, heat)
            estimate = min(estimate, minutes[1]) if minutes else estimate
        _, celsius, target = heat
        return replace(action, minutes=minutes, estimated_minutes=estimate, celsius=celsius, target_celsius=target)

    def _duration_words(self, action: Action, text: str, lasts: bool) -> str | None:
        """The action's own words, or else a remark after it: "This will take 10 minutes", "About an hour"."""
        if action.duration:
            return action.duration
        if "take" in text and (takes := _TAKES.search(text)):
            return text[takes.end() :].partition(". ")[0]
        if lasts and action.step is not None and (found := self._quantities.duration(text)):
            words = text[found.start : found.end]
            others = (each.duration or "" for each in self._flow.actions if each.step == action.step)
            is_near = text.count(". ", 0, found.start) <= 1 and "(" not in text[: max(found.start - 12, 0)]
            if is_near and not text[found.end :].startswith(" before") and not any(words in each for each in others):
                return words
        return None

    def _stated(
        self, action: Action, text: str, words: str | None, found: Quantity | None
    ) -> tuple[float, float] | None:
        if found is None or found.minutes is None:
            return None
        # "Remove from the fridge an hour before cooking" says when, not how long.
        is_moment = f"{words} before" in text and f"for {words}" not in text
        if is_moment and self._facts.is_any(action.action, "move", "add", "mix_in", "preheat"):
            return None
        return found.minutes if found.minutes[1] <= self._facts.longest_minutes(action.action) else None

    def _is_keeping(self, action: Action, text: str, words: str | None, minutes: tuple[float, float] | None) -> bool:
        """Tell "it will keep for a month" and "chill until needed" from "store for at least a week before using"."""
        own = text.partition(words)[0] if words and words in text else text.partition(". ")[0]
        if minutes and (_NEEDED.search(own[-30:] + text[len(own) :][:60]) and minutes[0]):
            return False
        if minutes and not minutes[0] and minutes[1] > _LONGEST_OPEN_WAIT:
            return not self._facts.is_any(action.action, "heat", "soak")
        if action.action == "store" or (action.action == "keep" and minutes and minutes[0] > _LONGEST_OPEN_WAIT):
            return True
        opening = sentence_before(self._flow, action)
        if (minutes and minutes[0] <= _LONGEST_OPEN_WAIT) or self._facts.is_any(action.action, "heat"):
            own = ""  # "Cook until it can be cut with a fork, about 2 hours"
        return self._words["keeping"].within(self._words.stems(opening) + self._words.stems(own))

    def _estimate(self, action: Action, text: str, heat: Heat) -> float:
        facts, key = self._facts, action.action
        is_state = action.step is None and facts.is_any(key, "chill", "wait", "thaw", "soften")  # "1 cup peas, thawed"
        is_aside = not text and (action.verb or key == IMPLIED_ACTION)  # "Cook, stirring often"
        if (is_state or is_aside) and not self._flow.supplied_by:
            return 0.0
        if key == "preheat" and (heat.source is None or "broil" in text):
            return _PAN_HEATS
        if facts.is_any(key, *_LASTING):
            if (known := self._by_context(action, text)) is not None:
                return known
        elif text.count(" ") <= 4 and sentence_before(self._flow, action).endswith(" to "):
            return 0.0  # "Toss to coat"
        # Authors time stirring only on the heat, so "stir until combined" cannot be learned from them.
        is_open = action.until and (
            facts.is_any(key, "beat", "knead", "place", "set_aside") or (facts.is_any(key, "mix") and action.heats)
        )
        # Cutting up a food grows with its weight; cutting a cake into squares hardly does.
        grams = self._cues.grams(action) if len(self._cues.inside[action.id]) == 1 else _MIXTURE_GRAMS
        minutes = None if is_open else facts.usual_minutes(key, grams)
        if minutes is None:
            minutes = self._cues.of(replace(action, celsius=heat.celsius), text).estimate()
        step = 0.5 if minutes < 3 else 1 if minutes < 20 else 5
        return round(minutes / step) * float(step)

    def _by_context(self, action: Action, text: str) -> float | None:
        """The minutes of a wait or a heating whose words or place say more than its kind does."""
        facts, key = self._facts, action.action
        place, opening = node_order(action.id)[1], sentence_before(self._flow, action)
        if opening.endswith(" to ") and (said := self._flow.actions[place - 1].duration) and said in opening:
            return 0.0  # "Let stand for 10 minutes to marinate"
        later = (each for each in self._flow.actions[place + 1 :] if each.verb)
        if key == "cool":  # A dish that is only cooled and served is made.
            return 0.0 if all(facts.is_any(each.action, "serve", "keep", "move", "cool") for each in later) else None
        if facts.is_any(key, "boil") and _COMING_TO_THE_BOIL.search(opening[-40:] + text[:80]):
            grams = min(self._cues.grams(action), _FULLEST_POT) * (0.5 if self._cues.is_heated(action) else 1)
            return _POT_BOILS if _POT_OF_WATER.search(text) else float(round(facts.usual_minutes("bring", grams) or 0))
        then = next(later, None)
        if then is None or then.step != action.step or action.until or "." in text:
            return None
        # "Brown the meat and simmer for an hour" gives the time of both, or nearly; "chill and let set" is one wait.
        if facts.is_any(key, "heat"):
            return 1.0 if then.duration and facts.is_any(then.action, "heat") else None
        return 0.0 if facts.is_any(then.action, "chill", "rest", "firm") else None

"""The part of its step that speaks of each action."""

import re
from collections import defaultdict
from itertools import pairwise

from kg.core.flow import Action, Flow

_SENTENCE_END = re.compile(r"[.!?;]\)?\s+(?=[^\d\s(])")


def passages(flow: Flow) -> dict[str, str]:
    """Return the text of each stated action, by id: from its verb or sentence up to the next action's.

    A side action, as in "cook, stirring often, until soft", has none and ends none.
    """
    by_step: dict[int, list[tuple[int, Action]]] = defaultdict(list)
    texts = {}
    for action in flow.actions:
        if action.step is not None and action.span:
            by_step[action.step].append((action.span[0], action))
        elif action.verb:
            texts[action.id] = " ".join(filter(None, (action.verb, action.temperature and f"at {action.temperature}")))
    for step, verbs in by_step.items():
        text = flow.recipe.steps[step]
        verbs.sort(key=lambda pair: pair[0])
        main = [verbs[0], *(pair for pair in verbs[1:] if not _is_side_action(pair[1]))]
        starts = [0, *(_start(text, earlier[0], later[0]) for earlier, later in pairwise(main)), len(text)]
        texts |= {action.id: text[start:end] for (_, action), (start, end) in zip(main, pairwise(starts), strict=True)}
    return texts


def sentence_before(flow: Flow, action: Action) -> str:
    """Return the words of an action's sentence that stand before its verb."""
    if action.step is None or not action.span:
        return ""
    return re.split(r"[.!?]\)?\s", flow.recipe.steps[action.step][max(action.span[0] - 200, 0) : action.span[0]])[-1]


def _is_side_action(action: Action) -> bool:
    word = (action.verb or "").lower().partition(" ")[0]
    return word.endswith("ing") and word != "bring" and not (action.duration or action.temperature)


def _start(text: str, earlier_verb: int, verb: int) -> int:
    return max((end.end() for end in _SENTENCE_END.finditer(text, earlier_verb, verb + 1)), default=verb)

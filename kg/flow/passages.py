"""The sentences of a step, and the part of it that speaks of each action."""

import re
from functools import lru_cache
from itertools import groupby, pairwise

from kg.core.flow import Action, Flow

_SENTENCE_END = re.compile(r"[.!?]\)?\s+(?=[A-Z(])")
_CLAUSE_END = re.compile(r"[.!?;]\)?\s+(?=[^\d\s(])|(?:,|\band|\bthen) (?=(?:\w+ly|in an? \w+,?) \w$)")


@lru_cache(1 << 12)
def sentence_starts(text: str) -> tuple[int, ...]:
    """Return the offset of each sentence of a step."""
    return (0, *(found.end() for found in _SENTENCE_END.finditer(text)))


def passages(flow: Flow) -> dict[str, str]:
    """Return the text of each stated action, by id: from its verb or sentence up to the next action's.

    A side action, as in "cook, stirring often, until soft", has none and ends none.
    """
    texts, verbs = {}, []
    for action in flow.actions:
        if action.step is not None and action.span:
            verbs.append((action.step, action.span[0], action))
        elif action.verb:
            texts[action.id] = f"{action.verb} at {action.temperature}" if action.temperature else action.verb
    for step, (first, *others) in groupby(sorted(verbs, key=lambda verb: verb[:2]), key=lambda verb: verb[0]):
        text, main = flow.recipe.steps[step], [first, *(verb for verb in others if not _is_side_action(verb[2]))]
        starts = [0, *(_start(text, earlier[1], later[1]) for earlier, later in pairwise(main)), len(text)]
        texts |= {verb[2].id: text[start:end] for verb, (start, end) in zip(main, pairwise(starts), strict=True)}
    return texts


def _is_side_action(action: Action) -> bool:
    word = (action.verb or "").lower().partition(" ")[0]
    return word.endswith("ing") and word != "bring" and not (action.duration or action.temperature)


def _start(text: str, earlier_verb: int, verb: int) -> int:
    return max((end.end() for end in _CLAUSE_END.finditer(text, earlier_verb, verb + 1)), default=verb)

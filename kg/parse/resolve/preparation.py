"""The preparation in an ingredient line, as actions."""

import re

from kg.parse.resolve.draft import FlowDraft
from kg.parse.resolve.kitchen import Mixture
from kg.parse.steps.step_words import StepWords

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|[,;]")
_MOST = 8


def prepare_lines(draft: FlowDraft, vocabulary: StepWords) -> list[Mixture]:
    """Add what the lines ask for to the draft, before any step, and return each ingredient as its line leaves it."""
    prepared = []
    for index, ingredient in enumerate(draft.ingredients):
        bit = 1 << index
        mixture = Mixture(ingredient.id, foods=bit, sources=bit, inside=bit, held=bit, raw=True)
        for action, verb in _actions(ingredient.preparation, vocabulary) if ingredient.preparation else ():
            mixture.node = draft.add(action, [mixture.node], verb).id
            mixture.done |= {action}
        prepared.append(mixture)
    return prepared


def _actions(preparation: str, vocabulary: StepWords) -> list[tuple[str, str]]:
    """Return each action with its verb as written: "peeled and finely diced" gives (peel, "peeled"), (dice, "diced").

    Of "grated or chopped" only the first is done, and of "not drained" nothing.
    """
    written = _WORD.findall(preparation)
    words = [word.lower() for word in written]
    actions: dict[str, str] = {}
    skipping = False
    for index, word in enumerate(words):
        if word in ("or", "not", "if", "for", ",", ";", "and", "then"):
            skipping = word in ("not", "if", "for") or (word == "or" and bool(actions))
            continue
        base = vocabulary.participles.get(word)
        if base and not skipping and base in vocabulary.actions.labels and base != "pack":
            particle = words[index + 1] if index + 1 < len(words) else ""
            phrase = vocabulary.actions.labels.get(f"{base} {particle}") if particle in ("up", "out", "dry") else None
            verb = " ".join(written[index : index + 2]) if phrase else written[index]
            actions.setdefault(phrase or vocabulary.actions.labels[base], verb)
    return list(actions.items())[:_MOST]

"""Lets a user's corrections overrule which words of a step are verbs, and what they mean."""

from collections.abc import Sequence

from kg.core.errors import NotFoundError
from kg.core.recipe import Correction
from kg.parse.steps.sentences import Sentence, places_of
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.verbs import UNKNOWN_ACTION, Form, Verb, VerbFinder, action_of


def correct_verbs(found: Sequence[VerbFinder], corrections: Sequence[Correction], words: StepWords) -> None:
    """Change the verbs of the instructions of one step.

    The corrected words get their action wherever they were read as a verb, or else where they first stand. A step that
    is said to hold something gets a verb if it has none.
    """
    for correction in corrections:
        if correction.verb is None or correction.action is None:
            continue
        action = words.actions.known_as(correction.action)
        if action not in words.actions:
            raise NotFoundError.among("action", correction.action, words.actions.all())
        places = [(finder, *place) for finder in found for place in places_of(correction.verb, finder.sentence)]
        as_verbs = [(finder, start, end) for finder, start, end in places if finder.verbs_within(start, end)]
        for finder, start, end in as_verbs or places[:1]:
            finder.impose(Verb(start, end, action, Form.COMMAND, is_corrected=True))
    if any(correction.holds for correction in corrections) and not any(finder.verbs for finder in found):
        verbs = [(finder, verb) for finder in found if (verb := _likeliest_verb(finder.sentence, words))]
        finder, verb = verbs[0] if verbs else (found[0], Verb(0, 1, UNKNOWN_ACTION, Form.COMMAND))
        finder.impose(verb)


def _likeliest_verb(sentence: Sentence, words: StepWords) -> Verb | None:
    """Return "fried" for "The onions should be fried"."""
    verbs = (index for index, tag in enumerate(sentence.tags) if tag.startswith("VB"))
    actions = ((index, action_of(sentence.words[index], words)) for index in verbs)
    return next((Verb(index, index + 1, action, Form.COMMAND) for index, action in actions if action), None)

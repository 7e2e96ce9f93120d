"""What overrules the words alone: a user's corrections of verbs, and an author's markup, as in Cooklang."""

from collections.abc import Mapping, Sequence

from kg.core.errors import NotFoundError
from kg.core.recipe import Correction, Mark
from kg.lexicon.spelling import words_of
from kg.parse.steps.listing import IngredientIndex, LineFit, LineMatch
from kg.parse.steps.sentences import Sentence, places_of
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind, Term
from kg.parse.steps.verbs import UNKNOWN_ACTION, Verb, VerbFinder


def correct_verbs(found: Sequence[VerbFinder], corrections: Sequence[Correction], words: StepWords) -> None:
    """Change the verbs of the instructions of one step.

    The corrected words get their action wherever they were read as a verb, or else where they first stand. A step that
    is said to hold something gets a verb if it has none: "fried" for "The onions should be fried".
    """
    for correction in corrections:
        if correction.verb is None or correction.action is None:
            continue
        if (action := words.actions.known_as(correction.action)) not in words.actions:
            raise NotFoundError.among("action", correction.action, words.actions.all())
        places = [(finder, *place) for finder in found for place in places_of(correction.verb, finder.sentence)]
        as_verbs = [(finder, start, end) for finder, start, end in places if finder.verbs_within(start, end)]
        for finder, start, end in as_verbs or places[:1]:
            finder.impose(Verb(start, end, action, is_corrected=True))
    if any(correction.holds for correction in corrections) and not any(finder.verbs for finder in found):
        tagged = ((each, at) for each in found for at, tag in enumerate(each.sentence.tags) if tag.startswith("VB"))
        meant = ((each, at, key) for each, at in tagged if (key := words.action_of(each.sentence.words[at])))
        finder, start, action = next(meant, (found[0], 0, UNKNOWN_ACTION))
        finder.impose(Verb(start, start + 1, action))


def marked_terms(sentence: Sentence, marks: Mapping[tuple[int, int], Mark], listing: IngredientIndex) -> list[Term]:
    """Return a term for each of the marks, which go by step and start."""
    terms: list[Term] = []
    for start, (offset, _) in enumerate(sentence.spans):
        mark = marks.get((sentence.step, offset))
        if not mark or (terms and terms[-1].end > start):
            continue
        end = start + max(1, sum(span[0] < mark.end for span in sentence.spans[start:]))
        if mark.line is None:
            labels = filter(None, (listing.vocabulary.tools.at(sentence.stems[:end], at) for at in range(start, end)))
            own = "_".join(word for word in words_of(sentence.written(start, end)) if word.isascii())
            kind = next((key for label_end, key in labels if label_end == end), own or "tool")
            terms.append(Term(Kind.EQUIPMENT, start, end, kind))
        elif matches := tuple(LineMatch(index, LineFit.MARKED) for index in listing.on_line.get(mark.line, ())):
            terms.append(Term(Kind.FOOD, start, end, sentence.stems[end - 1], matches=matches))
    return terms

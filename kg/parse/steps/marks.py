"""Lets the author's markup, as in Cooklang, overrule what the words alone suggest."""

from collections.abc import Mapping

from kg.core.recipe import Mark
from kg.lexicon.spelling import words_of
from kg.parse.steps.listing import IngredientIndex, LineFit, LineMatch
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind, Term
from kg.parse.steps.verbs import Verb


def apply_marks(
    sentence: Sentence,
    verbs: list[Verb],
    terms: list[Term],
    marks: Mapping[tuple[int, int], Mark],
    listing: IngredientIndex,
    vocabulary: StepWords,
) -> tuple[list[Verb], list[Term]]:
    """Put a term for each mark in place of the verbs and terms that it overlaps. `marks` go by step and start."""
    marked: list[Term] = []
    for index, (start, _) in enumerate(sentence.spans):
        mark = marks.get((sentence.step, start))
        if mark and (not marked or marked[-1].end <= index):
            end = index + max(1, sum(span[0] < mark.end for span in sentence.spans[index:]))
            if term := _term(mark, sentence, index, end, listing, vocabulary):
                marked.append(term)
    taken = {index for term in marked for index in range(term.start, term.end)}
    free_verbs = [verb for verb in verbs if verb.start not in taken]
    free_terms = [term for term in terms if taken.isdisjoint(range(term.start, term.end))]
    return free_verbs, sorted(free_terms + marked, key=lambda term: term.start)


def _term(
    mark: Mark, sentence: Sentence, start: int, end: int, listing: IngredientIndex, vocabulary: StepWords
) -> Term | None:
    if mark.line is not None:
        matches = tuple(LineMatch(index, LineFit.MARKED) for index in listing.on_line.get(mark.line, ()))
        return Term(Kind.FOOD, start, end, sentence.stems[end - 1], matches=matches) if matches else None
    stems = sentence.stems[:end]
    labels = (vocabulary.tools.at(stems[index], stems, index) for index in range(start, end))
    known = next((label[1] for label in labels if label and label[0] == end), None)
    own = "_".join(word for word in words_of(sentence.written(start, end)) if word.isascii())
    return Term(Kind.EQUIPMENT, start, end, known or own or "tool")

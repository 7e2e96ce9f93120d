"""The sentences that seem to ask for something, but gave no action."""

from collections.abc import Container, Iterator, Sequence

from kg.parse import grammar
from kg.parse.steps import conditions
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.step_words import StepWords

_COOKING = ("heat", "chill", "mix", "cut", "soak", "rise", "drain", "add")


def unread_instructions(
    sentences: Sequence[ParsedSentence], done: Container[tuple[int, tuple[int, int]]], words: StepWords
) -> Iterator[tuple[int, int, int]]:
    """Yield the step, start and end of each such sentence. `done` has the step and span of each action's verb."""
    for parsed in sentences:
        sentence = parsed.sentence
        if sentence.purpose != "instruction" or any((each.step, each.span) in done for each in parsed.clauses):
            continue
        is_heated = conditions.heat_said(sentence.stems, words.lists) == "on"
        is_heated = is_heated and grammar.NEGATIONS.isdisjoint(sentence.words)
        stated = conditions.stated(words.quantities, sentence.text, sentence.written(0, len(sentence.words)))
        if is_heated or any(stated) or _has_cooking_verb(parsed, words):
            yield sentence.step, sentence.spans[0][0], sentence.spans[-1][1]


def _has_cooking_verb(parsed: ParsedSentence, words: StepWords) -> bool:
    """Return True for "the onions should be fried", but not for "do not boil", "the frying pan" or "a cool dip"."""
    sentence = parsed.sentence
    names = {index for term in parsed.terms for index in range(term.start, term.end)}
    for index, word in enumerate(sentence.words):
        if word in grammar.NEGATIONS - {"sure", "ensure"}:
            return False
        is_verb = index not in names and (sentence.tags[index].startswith("VB") or index == 0)
        if is_verb and words.is_a(words.action_of(word) or "", *_COOKING):
            return True
    return False

"""Steps as sentences of words, with notes and brackets told from instructions."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kg.core import Correction, InputError
from kg.parse import grammar
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.syntax import Dependency, dependencies

MAX_WORDS = 120
"""A longer sentence is cut, which keeps all work on a sentence bounded."""

_TOKEN = re.compile(
    r"[\d¼-¾⅐-⅞](?:[\w°º/⁄–-]|[.,](?=\d)){0,40}"  # 150g/5½oz, 9x13-inch
    r"|[^\W\d_]{1,40}(?:['’-][^\W\d_]{1,40}){0,6}(?:(?<=s)['’](?= ))?"  # stir-fry, don't
    r"|([^\w\s])\1{0,80}|\n"
)
_LONGEST_BRACKET = 60
_LONGEST_HEADING = 10
_LONGEST_NOTE = 300
_LAST_WORDS = frozenset({"well", "aside", "together", "again", "it", "them", "up", "needed", "desired", "more"})
_CLOSERS = {"(": ")", "[": "]"}

Spans = list[tuple[int, int]]
Purpose = Literal["instruction", "advice", "record"]


@dataclass(slots=True)
class Sentence:
    """Parallel lists, an item a word. Only instructions get spaCy's tags and dependencies."""

    step: int
    text: str
    """The whole step, which `spans` index."""
    spans: Spans
    words: list[str]
    """In lower case."""
    stems: list[str]
    purpose: Purpose = "instruction"
    heading_end: int = 0
    """Where an opening heading ends: "For the sauce,", "To make the icing:", "TOPPING:"."""
    tags: list[str] = field(default_factory=list)
    commands: Container[str] = ()
    """The words that may open a command."""
    _dependencies: list[Dependency] = field(default_factory=list)

    def dependency(self, index: int) -> Dependency:
        """Return how the word hangs on another. The first call parses the sentence, so rules ask for this last."""
        self._dependencies = self._dependencies or dependencies(self.words, self.commands)
        return self._dependencies[index]

    def word(self, index: int) -> str:
        """Return the word at `index`, or nothing beyond either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def tag(self, index: int) -> str:
        """Return the tag at `index`, or nothing beyond either end."""
        return self.tags[index] if 0 <= index < len(self.tags) else ""

    def written(self, start: int, end: int) -> str:
        """Return words `start` to `end` in the author's spelling."""
        return " ".join(self.text[self.spans[start][0] : self.spans[end - 1][1]].split())


def read_sentences(steps: Sequence[str], words: StepWords, corrections: Sequence[Correction] = ()) -> list[Sentence]:
    """Split the steps into sentences. What stands in brackets is advice, after the sentence that it interrupts."""
    sentences, in_notes = [], False
    for step, text in enumerate(steps):
        in_note = in_notes = in_notes or (step > 0 and text.strip(" :*").lower() in ("notes", "tips", "variations"))
        for spans, brackets in _split(text, words):
            if spans:
                sentence = _sentence(step, text, spans, words)
                sentence.purpose = _purpose(sentence, words)
                sentence.heading_end = _heading_end(sentence, words)
                in_note = in_note or _opens_note(sentence)
                if in_note and sentence.purpose == "instruction":
                    sentence.purpose = "advice"
                sentences.append(sentence)
            sentences += [_sentence(step, text, inside, words, "advice") for inside in brackets if inside]
    for correction in corrections:
        _make_instruction([sentence for sentence in sentences if sentence.step == correction.step], correction)
    return sentences


def places_of(text: str, sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of the sentence's words that spells the text."""
    words = [match.group().replace("’", "'") for match in _TOKEN.finditer(text.lower())]
    starts = (at for at in range(len(sentence.words)) if words and sentence.words[at : at + len(words)] == words)
    return ((start, start + len(words)) for start in starts)


def _make_instruction(step: Sequence[Sentence], correction: Correction) -> None:
    """Let a corrected step have an instruction, even if it reads like a tip."""
    meant = [s for s in step if correction.verb is None or any(places_of(correction.verb, s))]
    if not meant and (correction.holds or correction.verb is not None):
        lacks = "has no words" if correction.verb is None else f"does not have the words {correction.verb[:80]!r}"
        raise InputError(f"Step {correction.step + 1} cannot be corrected: it {lacks}.")
    if (correction.holds or correction.verb) and all(sentence.purpose != "instruction" for sentence in meant):
        meant[0].purpose = "instruction"


def _heading_end(sentence: Sentence, vocabulary: StepWords) -> int:
    """Return where an opening heading ends, or 0."""
    words, word = sentence.words[:_LONGEST_HEADING], sentence.word
    first = (2 if word(1) == "," else 1) if words[0] == "meanwhile" else 0
    if word(first) == "for" or (word(first) == "to" and word(first + 1) in grammar.ANNOUNCEMENTS):
        ends = range(first + 1, len(words))
        return next((at for at in ends if words[at] in (",", ":") or _is_command(sentence, at, vocabulary)), 0)
    end = words.index(":") if ":" in words else 0
    is_title = end <= 3 or all(sentence.text[start].isupper() for start, _ in sentence.spans[end - 2 : end])
    if words[0] in grammar.ANNOUNCEMENTS and end + 1 < len(sentence.words):  # "Cook the rice and beans: Boil ..."
        is_title |= sentence.text[sentence.spans[end + 1][0]].isupper()
    return end if is_title and word(end - 1) not in ("add", "in", "with", "together") else 0


def _is_command(sentence: Sentence, index: int, vocabulary: StepWords) -> bool:
    """Return True for "melt" in "For the sauce melt the butter", but not for "stir" in "For the beef stir fry,"."""
    word, before, after = sentence.words[index], sentence.word(index - 1), sentence.word(index + 1)
    if word not in vocabulary.actions.labels or before in ("for", "to", "the", "a", "and"):
        return False
    if after in grammar.ARTICLES or after == "together":
        return True
    is_last = not {",", ":"}.isdisjoint(sentence.words[index + 1 : index + 3])
    return not is_last and before not in grammar.ANNOUNCEMENTS and word not in vocabulary.ambiguous


def _opens_note(sentence: Sentence) -> bool:
    """Return True if the rest of the step is a note. A "Note:" early in a whole method in one step is not."""
    start = sentence.spans[0][0]
    is_last = start == 0 or len(sentence.text) - start < _LONGEST_NOTE
    is_note = sentence.purpose == "advice" and ":" in sentence.words[:3]
    return is_last and (is_note or {"can", "be", "ahead"} <= set(sentence.words))


def _sentence(step: int, text: str, spans: Spans, vocabulary: StepWords, purpose: Purpose = "instruction") -> Sentence:
    words = [text[start:end].lower().replace("’", "'") for start, end in spans]
    commands = vocabulary.actions.labels
    return Sentence(step, text, spans, words, list(map(vocabulary.stem, words)), purpose, commands=commands)


def _split(text: str, vocabulary: StepWords) -> Iterator[tuple[Spans, list[Spans]]]:
    """Yield the spans of each sentence, and those of the brackets in it."""
    matches, resume = list(_TOKEN.finditer(text)), 0
    tokens = [match.group() for match in matches]
    spans: Spans = []
    brackets: list[Spans] = []
    for index, token in enumerate(tokens):
        if index < resume:
            continue
        if token in _CLOSERS and _CLOSERS[token] in (ahead := tokens[index : index + _LONGEST_BRACKET]):
            resume = index + ahead.index(_CLOSERS[token]) + 1
            brackets.append([match.span() for match in matches[index + 1 : resume - 1]])
            continue
        is_caution = token == "(" and spans and tokens[index + 2 : index + 3] == [":"]  # It may close in the next step.
        if is_caution or (len(spans) > 1 and token.istitle() and _runs_on(tokens, index, vocabulary)):
            yield spans, brackets
            spans, brackets = [], []
        if token in (")", ".") and len(spans) == 1 and tokens[index - 1].isdigit():
            spans = []  # The number of a step.
            continue
        if not spans and token[:-1].isdigit() and token[-1] == "-":
            continue
        ends = token[0] in ".!?\n" and _ends_sentence(tokens, index, vocabulary)
        if token[0].isalnum() or (spans and token != "\n" and (ends or token != ".")):
            spans.append(matches[index].span())
        if ends or len(spans) >= MAX_WORDS or (token in ",;" and len(spans) > MAX_WORDS - 30):
            yield spans, brackets
            spans, brackets = [], []
    yield spans, brackets


def _runs_on(tokens: Sequence[str], index: int, vocabulary: StepWords) -> bool:
    """Return True where a sentence begins with no full stop before it: "Pour into pans Bake for 30 minutes"."""
    word = tokens[index].lower()
    if word not in vocabulary.actions.labels or index + 1 == len(tokens):
        return False
    before, after = tokens[index - 1], tokens[index + 1]
    is_open = before.lower() in grammar.FUNCTION_WORDS - _LAST_WORDS or before.lower() in grammar.MEASURES
    is_title = before.istitle() and before.isalpha() and len(before) > 1
    if is_open or is_title or not (before[-1].isalnum() or before == ")"):
        return False
    if after in grammar.ARTICLES or after in grammar.PRONOUNS:
        return True
    is_noun = word in vocabulary.mostly_nouns or word in vocabulary.mixture_labels or word in ("brown", "dry", "light")
    if is_noun or word in vocabulary.mostly_adjectives or before.lower() in vocabulary.actions.labels:
        return after in ("for", "at", "until", "completely", "together")
    return (after.islower() or after[0].isdigit()) and after != "of"


def _ends_sentence(tokens: Sequence[str], index: int, vocabulary: StepWords) -> bool:
    """Return False for the stop in "Add 2 tsp. salt", and for a line break in the middle of a sentence."""
    before = tokens[index - 1].lower() if index else ""
    after = tokens[index + 1] if index + 1 < len(tokens) else "."
    if tokens[index] == "\n":
        return after[0].isupper() and after.lower() in vocabulary.actions.labels
    is_degrees = before in ("f", "c", "deg") or (before[-1:] in ("f", "c") and before[0] in "0123456789°º")
    if tokens[index] == "." and is_degrees and (after[0].islower() or after.lower() in ("oven", "(")):
        return False  # "a 350°F. oven"
    if tokens[index] != "." or vocabulary.stem(before.rpartition("-")[2]) not in vocabulary.word_lists["abbreviation"]:
        return True
    return after[0].isupper() and (after.lower() in vocabulary.actions.labels or not before.startswith(("t", "o", "c")))


def _purpose(sentence: Sentence, vocabulary: StepWords) -> Purpose:
    """Classify the sentence: "Per serving: 85 calories" is a record, and "Tip: use a hot knife" is advice."""
    words = sentence.words
    if len(vocabulary.word_lists["nutrient"].intersection(sentence.stems)) >= 3:
        return "record"
    opening = vocabulary.openings.at(words, 0)
    if not opening or (words[0] in vocabulary.actions.labels and ":" not in words[:3] and opening[0] == 1):
        return "instruction"
    # "Serves 4 with rice" suggests a food.
    suggests = words[0] in ("makes", "serves") and "with" in words
    return "record" if opening[1] == "record" and not suggests else "advice"

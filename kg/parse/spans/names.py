"""Divides a sentence into names. Each word is part of one, an ordinary word, or not understood."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

from kg.core import Food, WordForm
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import OrdinaryWords, Words, labels, slips
from kg.parse import grammar
from kg.parse.spans.passage import REACH, Lead, LeadWords, Passage
from kg.parse.steps.sentences import Sentence, read_sentences
from kg.parse.steps.step_words import StepWords
from kg.vocabulary import CG

_ADDRESS = re.compile(
    r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]++@[\w-]+\.[\w.]+|&#?\w{1,8};|</?[a-zA-Z][^<>]{0,200}>"
)
_PIECE = re.compile(r"^\d[^a-zA-Z]*+(?:[a-zA-Z]{1,2}\b)?|[^\W\d_]{3,}(?:['’][^\W\d_]+)*|(?<![\d°º])\b[^\W\d_]+")


@dataclass
class FoundName:
    """Words `start` to `end` of a passage."""

    kind: Literal["food", "dish", "phrase", "brand", "unknown", "package", "tool", "likeness", "negated"]
    """A food; a cooked thing; an implication; a proper name; or what the sense of that name says."""
    passage: Passage
    start: int
    end: int
    food: Food | None = None
    form: WordForm = "noun"

    def __post_init__(self) -> None:
        self.words, self.after = self.passage.words[self.start : self.end], self.passage.word(self.end)
        self.head = self.words[-1]
        self.offsets = self.passage.offsets[self.start][0], self.passage.offsets[self.end - 1][1]

    @cached_property
    def lead(self) -> Lead:
        """What stands before it."""
        return self.passage.lead(self.start)


NamedSentences = Sequence[tuple[Passage, list[FoundName]]]


class NameFinder:
    """Finds names by the lexicon alone, whatever the recipe. Get it with `lexicon.view(NameFinder)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._ordinary = lexicon.view(Foods), lexicon.view(OrdinaryWords)
        self._leads, self._steps = lexicon.view(LeadWords), lexicon.view(StepWords)
        self._phrases, self._dishes = labels(lexicon, CG.Implication), labels(lexicon, CG.MixtureKind)
        self._claims, self._lists, tools = self._foods.claims, self._foods.words, self._ordinary.tools
        self._rare_names = self._phrases | self._lists["brand"] | self._claims
        self._names = self._rare_names | self._dishes | tools
        self._coatings = {verb + ending: verb for verb in self._steps.food_verbs for ending in ("ed", "ing")}
        self._common = self._steps.verb_forms.union(
            self._steps.places, self._steps.mixture_labels, grammar.FUNCTION_WORDS, self._leads.passed.single,
            tools.single, self._lists["often_misspelt"].single,
        )  # fmt: skip
        self._openings = {name[:2] for name in self._foods.labels.phrases} | tools.phrases | self._dishes.phrases
        """Two plain words may open a name together."""
        self._is_plain, self._mended = lru_cache(1 << 15)(self._find_is_plain), lru_cache(1 << 15)(self._find_mended)
        self._is_sound = lru_cache(1 << 15)(lambda stem: not _is_joined(stem) and self._mended(stem) == (stem,))
        self.of_short_text = lru_cache(1 << 13)(self.of_text)
        """Lines and tags repeat from recipe to recipe, so their names are kept."""

    def of_text(self, text: str) -> NamedSentences:
        """The sentences of a text that the parser has not divided, each with its names."""
        return [self.of_sentence(sentence) for sentence in read_sentences([text], self._steps)]

    def of_sentence(self, sentence: Sentence) -> tuple[Passage, list[FoundName]]:
        """The sentence's words, and its names from left to right. A reference to a package's directions comes last."""
        passage, lists, is_plain, openings = self._passage(sentence), self._lists, self._is_plain, self._openings
        words, text = passage.words, passage.text
        names: list[FoundName] = []
        for at, (pair, (offset, _)) in enumerate(zip(pairwise((*words, ".")), passage.offsets, strict=True)):
            is_notable = not is_plain(pair[0]) or pair in openings or (at and text[offset].isupper())
            if is_notable and not (names and at < names[-1].end):
                names += self._names_at(passage, at)
        is_package = lists["package"].within(words) and lists["package_directions"].within(words)
        if is_package or "directed" in words:
            names.append(FoundName("package", passage, 0, len(words)))
        return passage, names

    def _passage(self, sentence: Sentence) -> Passage:
        """The sentence's own words, but for those of an address or of markup."""
        text = sentence.text
        hidden = _addresses(text)
        if not hidden and all(map(self._is_sound, sentence.stems)):
            return Passage(text, tuple(sentence.stems), sentence.spans, self._leads)
        found: list[tuple[str, tuple[int, int]]] = []
        for stem, (start, end) in zip(sentence.stems, sentence.spans, strict=True):
            if start in hidden:
                continue
            if self._is_sound(stem):
                found.append((stem, (start, end)))
            elif not _is_joined(stem):
                is_proper = found and text[start:end].istitle()
                found += ((word, (start, end)) for word in ((stem,) if is_proper else self._mended(stem)))
            else:
                for piece in _PIECE.finditer(text[start:end]):
                    mended = self._mended(self._steps.stem(piece[0].lower()))
                    if not (stem[0].isnumeric() and piece.start()) or self._foods.has_word(mended[0]):  # not "2/3rds"
                        found += ((word, (start + piece.start(), start + piece.end())) for word in mended)
        return Passage(text, tuple(word for word, _ in found), [offset for _, offset in found], self._leads)

    def _find_is_plain(self, word: str) -> bool:
        """Whether a word needs no closer look. Most do not."""
        is_name = word in self._foods.labels or word in self._dishes or word in self._coatings
        return self._ordinary.has(word) and not is_name and not self._rare_names.begins(word)

    def _find_mended(self, word: str) -> Words:
        """What a misspelt word stands for: "stirrring", "untilthe". It is a food rather than a common word."""
        if word == "&":
            return ("and",)
        if self._ordinary.has(word) or self._foods.has_word(word) or self._names.begins(word):
            return (word,)
        if (food := self._foods.respelt(word)) != word:
            return (food,)
        near = slips(word)
        if near & self._common and self._foods.labels.words.isdisjoint(near - self._common):
            return (min(near & self._common),)
        return next(filter(self._is_run_together, ((word[:at], word[at:]) for at in range(2, len(word) - 1))), (word,))

    def _is_run_together(self, halves: Words) -> bool:
        first, second = sorted(halves, key=lambda half: half not in grammar.FUNCTION_WORDS)
        is_word = second in self._common or self._foods.exact((second,)) is not None
        return first in self._lists["runs_on"] and is_word and (len(second) > 4 or second in ("the", "into", "with"))

    def _names_at(self, passage: Passage, at: int) -> Iterator[FoundName]:
        """Yield what the longest name from `at` on is. It may be both a food and an implication."""
        words, span = passage.words, self._foods.span_at(passage.words, at)
        tool = phrase = dish = claim = 0
        if self._names.begins(words[at]):
            tool, phrase = self._ordinary.tools.at(words, at), self._phrases.at(words, at)
            dish, claim = self._dishes.at(words, at), self._claims.at(words, at)
            if span and self._lists["brand"].at(words, at) == span.end - at and not passage.is_last(span.end):
                span = None  # Kerrygold is butter, but Kerrygold cheddar is not.
        food_length = span.end - at if span else 0
        length = max(food_length, tool, phrase, dish, claim)
        end, food = at + length, span.food if span and food_length == length else None
        is_command = words[at] in self._steps.food_verbs and passage.opens_clause(at) and not dish  # "Butter pan."
        if claim and (claim > food_length or self._claims.at(words, at + claim)):
            yield self._claimed(passage, at)
        elif length <= 1 and not (food or phrase) and (verb := self._coatings.get(words[at])):
            form: WordForm = "participle" if words[at].endswith("ed") else "verb"
            yield FoundName("food", passage, at, at + 1, self._foods.food(verb), form)
        elif not length:
            yield from self._unknown(passage, at)
        elif tool > max(food_length, phrase, dish):
            command = span and is_command and FoundName("food", passage, at, at + 1, span.food, "verb")
            yield command or FoundName("tool", passage, at, end)
        elif not is_command and (tool_end := passage.tool_end(at, end, is_dish=dish == length or not food)):
            yield FoundName("tool", passage, at, tool_end)
        elif passage.word(end) == "free" and not self._lists["no_claim"].at(words, end):
            yield FoundName("negated", passage, at, end, food)
        elif passage.is_likeness(at, end):
            yield FoundName("likeness", passage, at, end, food)
        else:
            if (food or dish == length) and not phrase == dish == length:
                yield FoundName("dish" if dish == length else "food", passage, at, end, food)
            if phrase == length:
                yield FoundName("phrase", passage, at, end)

    def _claimed(self, passage: Passage, start: int) -> FoundName:
        """Keeps a claim with its food: "dairy-free milk" is not milk."""
        words, end = passage.words, start
        while more := self._claims.at(words, end):
            end += more
        if passage.word(start - 1) in ("not", "non"):
            return FoundName("food", passage, start, end, self._foods.exact(words[start : start + 1]))
        if span := self._foods.span_at(words, end):
            is_dish, food = self._dishes.at(words, end) == span.end - end, self._foods.of_words(words[start : span.end])
            return FoundName("dish" if is_dish else "food", passage, start, span.end, food)
        return FoundName("negated", passage, start, end, self._foods.exact(words[start : end - 1]))

    def _unknown(self, passage: Passage, at: int) -> Iterator[FoundName]:
        """A word that begins no name: a maker, an unknown word, or ordinary ones written as a name ("a Bounty")."""
        words, token, before = passage.words, passage.written(at), passage.before(at, 3 * REACH)
        if brand := self._lists["brand"].at(words, at):
            yield FoundName("brand", passage, at, at + brand)
        elif self._ordinary.has(words[at]):
            if token.istitle() and at and passage.written(at - 1).islower() and not self._leads.passed.at(words, at):
                after = passage.word(at + 1)
                goes_on = after != "." and self._is_plain(after) and words[at + 1 : at + 3] not in self._openings
                yield FoundName("brand", passage, at, at + (2 if goes_on and passage.written(at + 1).istitle() else 1))
        elif food := self._foods.exact(words[at : at + 2]) or self._foods.exact(words[at : at + 1]):
            yield FoundName("food", passage, at, at + 1, food)  # "hazel nuts", "hashbrowns"
        elif not (passage.tool_end(at, at + 1, is_dish=True) or self._lists["credit"].within(before)):
            is_first = not at and len(words) > 1 and passage.written(1).islower()
            is_name = token[0].isupper() and not is_first and not self._ordinary.actions.within(before[-REACH:])
            yield FoundName("brand" if is_name else "unknown", passage, at, at + 1)


def _is_joined(stem: str) -> bool:
    """Whether a token holds several words: "stir-fry", "2eggs"."""
    return " " in stem or (stem[0].isnumeric() and re.search(r"[^\W\d_]{3}", stem) is not None)


@lru_cache(16)
def _addresses(text: str) -> frozenset[int]:
    found = _ADDRESS.finditer(text) if any(sign in text for sign in ("://", "www", "@", "&", "<")) else ()
    return frozenset(at for each in found for at in range(*each.span()))

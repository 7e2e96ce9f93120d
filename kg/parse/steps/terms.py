"""Finds the names in a sentence: of listed and other foods, of mixtures, and of equipment."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import chain, takewhile, zip_longest

from kg.core import Food
from kg.foods.names import Foods
from kg.lexicon.words import Words
from kg.parse import grammar
from kg.parse.steps.listing import IngredientIndex, LineFit, LineMatch
from kg.parse.steps.sentences import Sentence

_BOUGHT_ROLES = frozenset({"starch", "wrapper", "melting"})
_MATERIAL_REACH = 7
_NO_FOODS = (" free", " size", " sized", " like", " shaped", " proof", " safe", " side")
"""A food's name before one of these words, or with one of these endings, only describes something."""
_AFTER_DISH = re.compile(r" (?:with|on|in) | \(")
_SILENT = grammar.JOINTS | grammar.PREPOSITIONS | {"a", "an", "the", "until"}
"""No name begins with one of these."""


class Kind(StrEnum):
    """What a name stands for."""

    FOOD = auto()
    MIXTURE = auto()
    """ "the batter", "the flour mixture". It may turn out to be a listed food: "the sauce"."""
    GROUP = auto()
    """ "the remaining ingredients"."""
    EQUIPMENT = auto()
    PRONOUN = auto()
    PART = auto()
    """ "the slices", or a noun that nothing else explains."""


@dataclass(slots=True, eq=False)
class Term:
    """Words `start` to `end` of a sentence."""

    kind: Kind
    start: int
    end: int
    name: str = ""
    """The key of equipment, or else the stem of the last word."""
    food: Food | None = None
    """The lexicon's food of this name."""
    matches: tuple[LineMatch, ...] = ()
    clues: tuple[LineMatch, ...] = ()
    """The listed foods that a mixture is named after."""
    part: str = ""
    """The part of a food that it names, where the parts go separate ways: yolk, zest."""
    foreign: bool = False
    """A mixture is named after `food`, which is not listed: "the peanut mixture"."""

    @property
    def fit(self) -> LineFit:
        """How well it names a line, at best."""
        return self.matches[0].fit if self.matches else LineFit.NONE

    @property
    def is_one_word(self) -> bool:
        """True for "sauce", and not for "soy sauce"."""
        return self.end == self.start + 1

    @property
    def is_edible(self) -> bool:
        """Whether it is a food or a mixture."""
        return self.kind in (Kind.FOOD, Kind.MIXTURE)

    @property
    def is_group(self) -> bool:
        """True for "the dry ingredients" and "everything"."""
        return self.kind is Kind.GROUP or self.name in ("everything", "all")


class TermFinder:
    """Finds terms in the sentences of one recipe."""

    def __init__(self, listing: IngredientIndex, title: str) -> None:
        self._listing, self._foods, self._vocabulary = listing, listing.foods, listing.vocabulary
        self._dish = dish_of(title, listing.foods)

    def find(self, sentence: Sentence, verbs: Collection[int]) -> list[Term]:
        """Return the terms from left to right, leaving out the words at `verbs`."""
        terms: list[Term] = []
        for term in self._simple_terms(sentence, verbs):
            if terms and terms[-1].end == term.start and (whole := self._compound(terms[-1], term)):
                terms[-1] = whole
            else:
                terms.append(term)
        return [term for term, later in zip_longest(terms, terms[1:]) if not self._is_idle(term, later, sentence)]

    def _is_idle(self, term: Term, later: Term | None, sentence: Sentence) -> bool:
        """Return True if the term names nothing: "the dough cycle", "the bowl of a mixer", "skin side up"."""
        after, is_tool = sentence.word(term.end), term.kind is Kind.EQUIPMENT
        if is_tool and after in ("or", ",") and sentence.words[term.end - 1] in self._vocabulary.word_lists["material"]:
            ahead = range(term.end + 1, min(term.end + _MATERIAL_REACH, len(sentence.words)))  # "a glass or metal bowl"
            phrase = list(takewhile(lambda index: sentence.words[index] not in grammar.PHRASE_ENDS, ahead))
            tools = filter(None, (self._vocabulary.tools.at(sentence.stems, index) for index in phrase[1:]))
            return any(kind in self._vocabulary.holders for _, kind in tools)
        if is_tool and after == "of" and later and later.kind is Kind.EQUIPMENT:
            return term.name in ("bowl", "pan") and later.start <= term.end + 3
        if after in ("side", "sides") and sentence.word(term.end + 1) in ("up", "down"):
            return not term.matches or term.is_one_word  # "the chicken skin side up"
        return after in self._vocabulary.word_lists["no_name"] or (term.name == "base" and after in ("of", "and"))

    def _simple_terms(self, sentence: Sentence, verbs: Collection[int]) -> Iterator[Term]:
        # The lexicon's names have no hyphens, so foods are looked for in the parts of words.
        parts = [(index not in verbs and stem.split()) or [";"] for index, stem in enumerate(sentence.stems)]
        words, owners = tuple(chain.from_iterable(parts)), [index for index, each in enumerate(parts) for _ in each]
        foods, at = {span.start: span for span in self._foods.spans(words)}, 0
        while at < len(words):
            index, span = owners[at], foods.get(at)
            if span is None and words[at] in _SILENT:
                at += 1
                continue
            end = max(span.end if span else at, at + self._listing.run_length(words, at))
            word_end = owners[end - 1] + 1 if end > at else index
            term = self._labelled(sentence, index, word_end)
            if not term and end > at:
                food = next((foods[n].food for n in range(at, end) if n in foods and foods[n].end == end), None)
                if term := self._food(sentence, index, word_end, words[at:end], food):
                    yield term
                    at = end
                    continue
            term = term or self._other(sentence, index)
            at = bisect_left(owners, term.end, at + 1) if term else at + 1
            if term:
                yield term

    def _labelled(self, sentence: Sentence, index: int, food_end: int) -> Term | None:
        """Return the equipment or mixture named here, unless a food's name is longer: "bread pan", but "pot roast"."""
        vocabulary, stems = self._vocabulary, sentence.stems
        tool, mixture = vocabulary.tools.at(stems, index), vocabulary.mixtures.at(stems, index)
        if stems[index] == "sheet" and sentence.word(index - 1) in ("prepared", "lined", "greased"):
            tool = tool or (index + 1, "baking_sheet")
        if mixture and mixture[0] > food_end:
            is_place = stems[index] == "dish" or not {"in", "into", "a"}.isdisjoint(sentence.words[:index][-5:])
            if mixture[0] >= (tool[0] if tool else 0) + is_place:
                return Term(Kind.MIXTURE, index, mixture[0], " ".join(stems[index : mixture[0]]))
        if not tool or tool[0] < food_end + (stems[index] in self._listing.heads):
            return None
        return Term(Kind.EQUIPMENT, index, *tool) if tool[0] > index + 1 or _is_tool(sentence, index) else None

    def _food(self, sentence: Sentence, start: int, end: int, words: Words, food: Food | None) -> Term | None:
        vocabulary, listing, last = self._vocabulary, self._listing, words[-1]
        if food is None and last not in listing.heads and not self._is_noun(sentence, end - 1):
            # The "red" of "red and green peppers" shares the later noun.
            ahead = sentence.stems[end + 2 : end + 6] if sentence.word(end) in ("and", "or", ",") else ()
            heads = [s for s in ahead if s in listing.heads and listing.run_length((*words, s), 0) > len(words)]
            if not heads:
                return None
            words = (*words, heads[0])
        is_short, is_part = len(words) == 1, len(words) == 1 and last in vocabulary.parts
        is_place = is_short and last in vocabulary.places and last not in listing.heads
        is_measure = is_part and food is None and sentence.word(end) == "of"
        if is_place or is_measure or sentence.stems[end - 1].endswith(_NO_FOODS):
            return None
        is_adjective = is_short and sentence.words[start] in vocabulary.lists["modifier"]
        if is_adjective and grammar.is_predicate(sentence.words, start):
            return None
        matches = listing.match(words, food, plural=sentence.words[end - 1].endswith("s"))
        if not is_short and not (matches and matches[0].fit >= LineFit.GROUP):
            matches = self._match_core(words) or matches
        if words == ("pepper",) and sentence.stems[max(0, start - 2) : start] == ["salt", "and"]:
            matches = tuple(match for match in matches if "bell_pepper" not in listing.listed[match.ingredient].kinds)
        if food is None and is_short and last in grammar.SHARES:
            matches = ()  # "Each half" is no half-and-half.
        part = last if last in vocabulary.separable else ""
        if not matches and is_short and last in vocabulary.wholes and (wholes := self._wholes(sentence, start)):
            return Term(Kind.FOOD, start, end, last, None, wholes, part=part)
        if not matches and last == self._dish and self._is_dish(food):
            return Term(Kind.MIXTURE, start, end, last, food)
        if last in vocabulary.mixture_labels:
            clues = () if is_short else self._match(words[:-1])
            is_food = not is_short and not clues and " ".join(words) not in vocabulary.mixture_labels
            return Term(Kind.FOOD if is_food else Kind.MIXTURE, start, end, last, food, matches, clues)
        if is_part and not matches:
            return Term(Kind.PART, start, end, last)
        return Term(Kind.FOOD, start, end, last, food, matches, part=part)

    def _match(self, words: Words) -> tuple[LineMatch, ...]:
        return self._listing.match(words, self._foods.exact(words))

    def _match_core(self, words: Words) -> tuple[LineMatch, ...]:
        """Match the words without their part, participle or claim: "lemon juice" to lemon, "cooked ham" to ham."""
        vocabulary, listed = self._vocabulary, self._listing.listed
        if len(words) > 2 and words[1] == "free":  # "Gluten-free pasta" is the listed gluten-free penne, and no other.
            return tuple(m for m in self._match(words[2:]) if listed[m.ingredient].words.issuperset(words[:2]))
        is_part = words[-1] in vocabulary.parts or words[-1] in vocabulary.separable
        is_described = words[0] in vocabulary.participles or words[0] in vocabulary.as_bought
        matches = self._match(words[:-1]) if is_part else self._match(words[1:]) if is_described else ()
        return tuple(LineMatch(m.ingredient, min(m.fit, LineFit.SHORT)) for m in matches if m.fit >= LineFit.MODIFIER)

    def _is_dish(self, food: Food | None) -> bool:
        """Return True if a title's food is what the cook makes: hummus is, fish and noodles are not."""
        return food is not None and self._foods.is_compound(food) and _BOUGHT_ROLES.isdisjoint(self._foods.roles(food))

    def _is_noun(self, sentence: Sentence, index: int) -> bool:
        """Return True for a noun that modifies no other. Without tags, as in advice, no word is taken for one."""
        if not sentence.tags or sentence.words[index] in self._vocabulary.mostly_adjectives:
            return False
        modifies = sentence.tags[index] == "NN" and sentence.tag(index + 1).startswith("NN")
        return sentence.word(index + 1) in grammar.FUNCTION_WORDS if modifies else sentence.tags[index].startswith("NN")

    def _other(self, sentence: Sentence, index: int) -> Term | None:
        vocabulary, stem = self._vocabulary, sentence.stems[index]
        before, word, after = sentence.word(index - 1), sentence.words[index], sentence.word(index + 1)
        if stem in ("ingredient", "ingred"):
            return Term(Kind.GROUP, index, index + 1, stem)
        if word in grammar.PRONOUNS or (word in ("this", "these", "all") and _stands_alone(word, after)):
            return Term(Kind.PRONOUN, index, index + 1, word)
        if word in grammar.FUNCTION_WORDS or stem in vocabulary.places or not word.isalpha():
            return None
        if wholes := self._wholes(sentence, index):
            return Term(Kind.FOOD, index, index + 1, stem, None, wholes, part=stem * (stem in vocabulary.separable))
        if not (stem in vocabulary.parts or self._is_noun(sentence, index)) or after == "of" or before[:1].isnumeric():
            return None
        is_dish = stem == self._dish and stem not in vocabulary.parts
        return Term(Kind.MIXTURE if is_dish else Kind.PART, index, index + 1, stem)

    def _wholes(self, sentence: Sentence, index: int) -> tuple[LineMatch, ...]:
        """Return the listed eggs for "the whites", and the listed fish for "each fillet", but not in "into fillets"."""
        kinds = self._vocabulary.wholes.get(sentence.stems[index])
        if not kinds or "into" in sentence.words[max(0, index - 3) : index] or not sentence.tags:
            return ()
        is_noun = sentence.words[index].endswith("s") or sentence.tags[index] == "NN"
        return self._listing.of_kinds(kinds) if is_noun else ()

    def _compound(self, first: Term, second: Term) -> Term | None:
        """Join two names that make one: "onion rings", "egg mixture", "pasta pot", "pan juices"."""
        if Kind.PRONOUN in (first.kind, second.kind) or first.kind is Kind.GROUP:
            return None
        if second.kind is Kind.EQUIPMENT or first.kind is Kind.PART:
            second.start = first.start
            return second
        if second.kind is Kind.GROUP:
            return Term(Kind.GROUP, first.start, second.end, first.name)
        if first.kind is Kind.EQUIPMENT:
            return None
        is_cut = second.food is None and second.name in self._vocabulary.wholes
        is_unlisted_part = first.matches and second.name in self._vocabulary.parts  # "lemon zest" for a listed lemon
        if second.kind is Kind.PART or (second.is_one_word and (is_cut or is_unlisted_part)):
            first.end, first.part = second.end, second.name if second.name in self._vocabulary.separable else first.part
            return first
        if second.kind is Kind.MIXTURE and (second.is_one_word or second.clues):
            matches = tuple(m for m in second.matches if any(m.ingredient == n.ingredient for n in first.matches))
            clues = first.clues + first.matches + second.clues
            # "peanut mixture" names peanuts even where the list does not.
            foreign = first.kind is Kind.FOOD and not first.matches
            food = first.food if foreign else second.food
            return Term(Kind.MIXTURE, first.start, second.end, second.name, food, matches, clues, first.part, foreign)
        return None


def dish_of(title: str, foods: Foods) -> str:
    """Return the stem of the noun that says what the dish is: "cake" for "Lemon Cake II with Berries"."""
    name = _AFTER_DISH.split(title[:200].lower())[0]
    return "".join([word for word in foods.words.stems(name) if word.strip("ivx")][-1:])


def _is_tool(sentence: Sentence, index: int) -> bool:
    """Return False for the measures in "1 cup milk" and "a tin of beans", and for "smooth the surface"."""
    stem, before = sentence.stems[index], sentence.word(index - 1)
    if stem == "surface":
        return before.endswith("ed") or before in ("work", "flat", "clean")
    is_counted = stem == "cup" and (before[:1].isnumeric() or before in grammar.NUMBERS or before in grammar.SHARES)
    is_measure = stem in ("cup", "spoon", "scoop", "ladle", "tin", "jar", "bottle", "bag", "glass", "container", "tub")
    return not is_counted and not (is_measure and sentence.word(index + 1) == "of")


def _stands_alone(word: str, after: str) -> bool:
    is_adverb = word == "all" and after in ("over", "around", "through")
    return not is_adverb and (after in ("", ".", ",", "together", "well", "with", "and") or after in grammar.TARGETS)

"""Finds the names in a sentence: of listed and other foods, of mixtures, and of equipment."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import zip_longest

from kg.core.food import Food
from kg.foods.names import Foods
from kg.lexicon.wordlists import Words
from kg.parse import grammar
from kg.parse.steps.listing import IngredientIndex, LineFit, LineMatch
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import StepWords

_BOUGHT_ROLES = frozenset({"starch", "wrapper", "melting"})
_MATERIAL_REACH = 7
_AFTER_DISH = re.compile(r" (?:with|on|in) | \(")
_SILENT = grammar.JOINTS | grammar.PREPOSITIONS | {"a", "an", "the", "until"}
"""No name begins with one of these."""


class Kind(Enum):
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


class TermFinder:
    """Finds terms in the sentences of one recipe."""

    def __init__(self, listing: IngredientIndex, title: str, foods: Foods, vocabulary: StepWords) -> None:
        self._listing = listing
        self._dish = dish_of(title, foods)
        self._foods = foods
        self._vocabulary = vocabulary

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
        """Return True if the term names nothing of its own, like the glass in "a glass or ceramic bowl"."""
        if term.kind is Kind.EQUIPMENT and sentence.words[term.end - 1] in self._vocabulary.materials:
            words, stems = sentence.words, sentence.stems
            for index in range(term.end + 1, min(term.end + _MATERIAL_REACH, len(words))):
                if words[index] in grammar.FUNCTION_WORDS - {"or", ","} or words[term.end] not in ("or", ","):
                    break
                tool = self._vocabulary.tools.at(stems[index], stems, index)
                if tool and index > term.end + 1 and tool[1] in self._vocabulary.holders:
                    return True
        return _is_empty(term, later, sentence)

    def _simple_terms(self, sentence: Sentence, verbs: Collection[int]) -> Iterator[Term]:
        # The lexicon's names have no hyphens, so foods are looked for in the parts of words.
        parts: list[str] = []
        owners: list[int] = []
        for index, stem in enumerate(sentence.stems):
            pieces = [";"] if index in verbs else stem.split() or [";"]
            parts += pieces
            owners += [index] * len(pieces)
        words = tuple(parts)
        foods = {span.start: span for span in self._foods.spans(words)}
        at = 0
        while at < len(words):
            index = owners[at]
            span = foods.get(at)
            if span is None and (words[at] == ";" or words[at] in _SILENT):
                at += 1
                continue
            food_end = span.end if span else at
            end = max(food_end, at + self._listing.run_length(words, at))
            term = self._labelled(sentence, index, owners[end - 1] + 1 if end > at else index)
            if term is None and end > at:
                food = next((foods[n].food for n in range(at, end) if n in foods and foods[n].end == end), None)
                term = self._food(sentence, index, owners[end - 1] + 1, words[at:end], food)
                if term:
                    yield term
                    at = end
                    continue
            if term := term or self._other(sentence, index):
                yield term
            at += 1
            while term and at < len(words) and owners[at] < term.end:
                at += 1

    def _labelled(self, sentence: Sentence, index: int, food_end: int) -> Term | None:
        """Return the equipment or mixture named here, unless a food's name is longer: "bread pan", but "pot roast"."""
        vocabulary, stems = self._vocabulary, sentence.stems
        tool = vocabulary.tools.at(stems[index], stems, index)
        if stems[index] == "sheet" and sentence.word(index - 1) in ("prepared", "lined", "greased"):
            tool = tool or (index + 1, "baking_sheet")
        mixture = vocabulary.mixtures.at(stems[index], stems, index)
        is_place = stems[index] == "dish" or not {"in", "into", "a"}.isdisjoint(
            sentence.words[max(0, index - 5) : index]
        )
        if mixture and mixture[0] > food_end and mixture[0] >= (tool[0] if tool else 0) + is_place:
            return Term(Kind.MIXTURE, index, mixture[0], " ".join(stems[index : mixture[0]]))
        if (
            tool
            and tool[0] >= food_end + (stems[index] in self._listing.heads)
            and self._is_tool(sentence, index, tool[0])
        ):
            return Term(Kind.EQUIPMENT, index, *tool)
        return None

    def _is_tool(self, sentence: Sentence, start: int, end: int) -> bool:
        """Return False for the measures in "1 cup milk" and "a tin of beans", and for "smooth the surface"."""
        if end > start + 1:
            return True
        stem, before = sentence.stems[start], sentence.word(start - 1)
        if stem == "surface":
            return before.endswith("ed") or before in ("work", "flat", "clean")
        if stem in ("cup", "spoon", "scoop", "ladle", "tin", "jar", "bottle", "bag", "glass", "container", "tub"):
            counted = before[:1].isnumeric() or before in grammar.NUMBERS or before in grammar.SHARES
            return sentence.word(end) != "of" and not (counted and stem == "cup")
        return True

    def _food(self, sentence: Sentence, start: int, end: int, words: Words, food: Food | None) -> Term | None:
        vocabulary, last = self._vocabulary, words[-1]
        if sentence.stems[end - 1].endswith(
            (" free", " size", " sized", " like", " shaped", " proof", " safe", " side")
        ):
            return None
        if food is None and last not in self._listing.heads and not self._is_noun(sentence, end - 1):
            if not (head := self._shared_head(sentence, end, words)):
                return None
            words = (*words, head)
        if len(words) == 1 and last in vocabulary.places and last not in self._listing.heads:
            return None
        if len(words) == 1 and last in vocabulary.parts and sentence.word(end) == "of" and food is None:
            return None
        matches = self._listing.match(words, food, plural=sentence.words[end - 1].endswith("s"))
        if len(words) > 1 and not (matches and matches[0].fit >= LineFit.GROUP):
            matches = self._match_core(words) or matches
        if words == ("pepper",) and sentence.stems[max(0, start - 2) : start] == ["salt", "and"]:
            matches = tuple(m for m in matches if "bell_pepper" not in self._listing.listed[m.ingredient].kinds)
        if food is None and len(words) == 1 and last in grammar.SHARES:
            matches = ()  # "Each half" is no half-and-half.
        if not matches and len(words) == 1 and last in vocabulary.wholes and (wholes := self._wholes(sentence, start)):
            return Term(Kind.FOOD, start, end, last, None, wholes, part=last * (last in vocabulary.separable))
        if not matches and last == self._dish and self._is_dish(food):
            return Term(Kind.MIXTURE, start, end, last, food)
        if last not in vocabulary.mixture_labels:
            part = last if last in vocabulary.separable else ""
            is_part = not matches and len(words) == 1 and last in vocabulary.parts
            return (
                Term(Kind.PART, start, end, last)
                if is_part
                else Term(Kind.FOOD, start, end, last, food, matches, part=part)
            )
        first = self._foods.exact(words[:-1])
        clues = self._listing.match(words[:-1], first) if len(words) > 1 else ()
        is_food = len(words) > 1 and not clues and " ".join(words) not in vocabulary.mixture_labels
        return Term(Kind.FOOD if is_food else Kind.MIXTURE, start, end, last, food, matches, clues)

    def _match_core(self, words: Words) -> tuple[LineMatch, ...]:
        """Match the words without their part, participle or claim: "lemon juice" to lemon, "cooked ham" to ham."""
        if len(words) > 2 and words[1] == "free":
            # "Gluten-free pasta" is the listed gluten-free penne, and no other.
            found = self._listing.match(words[2:], self._foods.exact(words[2:]))
            return tuple(m for m in found if self._listing.listed[m.ingredient].words.issuperset(words[:2]))
        if words[-1] in self._vocabulary.parts or words[-1] in self._vocabulary.separable:
            core = words[:-1]
        elif words[0] in self._vocabulary.participles or words[0] in self._vocabulary.as_bought:
            core = words[1:]
        else:
            return ()
        matches = self._listing.match(core, self._foods.exact(core))
        return tuple(LineMatch(m.ingredient, min(m.fit, LineFit.SHORT)) for m in matches if m.fit >= LineFit.MODIFIER)

    def _is_dish(self, food: Food | None) -> bool:
        """Return True if a title's food is what the cook makes: hummus is, fish and noodles are not."""
        return food is not None and self._foods.is_compound(food) and _BOUGHT_ROLES.isdisjoint(self._foods.roles(food))

    def _shared_head(self, sentence: Sentence, end: int, words: Words) -> str | None:
        """Return the noun that a modifier shares with a later one: "peppers" for "red" in "red and green peppers"."""
        if sentence.word(end) not in ("and", "or", ","):
            return None
        for stem in sentence.stems[end + 2 : end + 6]:
            if stem in self._listing.heads and self._listing.run_length((*words, stem), 0) > len(words):
                return stem
        return None

    def _is_noun(self, sentence: Sentence, index: int) -> bool:
        """Return True for a noun that modifies no other. Without tags, as in advice, no word is taken for one."""
        if not sentence.tags or sentence.words[index] in self._vocabulary.mostly_adjectives:
            return False
        after = sentence.word(index + 1)
        modifies = sentence.tags[index] == "NN" and sentence.tag(index + 1).startswith("NN")
        return sentence.tags[index].startswith("NN") and not (modifies and after not in grammar.FUNCTION_WORDS)

    def _other(self, sentence: Sentence, index: int) -> Term | None:
        word, stem = sentence.words[index], sentence.stems[index]
        if stem in ("ingredient", "ingred"):
            return Term(Kind.GROUP, index, index + 1, stem)
        if word in grammar.PRONOUNS or (word in ("this", "these", "all") and self._stands_alone(sentence, index)):
            return Term(Kind.PRONOUN, index, index + 1, word)
        if word in grammar.FUNCTION_WORDS or stem in self._vocabulary.places or not word.isalpha():
            return None
        if word == "one" and sentence.word(index - 1) == "each":
            return Term(Kind.PRONOUN, index, index + 1, word)
        if wholes := self._wholes(sentence, index):
            return Term(
                Kind.FOOD, index, index + 1, stem, None, wholes, part=stem * (stem in self._vocabulary.separable)
            )
        if stem in self._vocabulary.parts or self._is_noun(sentence, index):
            is_measure = sentence.word(index + 1) == "of" or sentence.word(index - 1)[:1].isnumeric()
            is_dish = stem == self._dish and stem not in self._vocabulary.parts
            return None if is_measure else Term(Kind.MIXTURE if is_dish else Kind.PART, index, index + 1, stem)
        return None

    def _wholes(self, sentence: Sentence, index: int) -> tuple[LineMatch, ...]:
        """Return the listed eggs for "the whites", and the listed fish for "each fillet", but not in "into fillets"."""
        kinds = self._vocabulary.wholes.get(sentence.stems[index])
        if not kinds or "into" in sentence.words[max(0, index - 3) : index] or not sentence.tags:
            return ()
        is_noun = sentence.words[index].endswith("s") or sentence.tags[index] == "NN"
        return self._listing.of_kinds(kinds) if is_noun else ()

    @staticmethod
    def _stands_alone(sentence: Sentence, index: int) -> bool:
        after = sentence.word(index + 1)
        if sentence.words[index] == "all" and after in ("over", "around", "through"):
            return False
        return after in ("", ".", ",", "together", "well") or after in grammar.TARGETS or after in ("with", "and")

    def _compound(self, first: Term, second: Term) -> Term | None:
        """Join two names that make one: "onion rings", "egg mixture", "pasta pot", "pan juices"."""
        if Kind.PRONOUN in (first.kind, second.kind) or first.kind is Kind.GROUP:
            return None
        if second.kind is Kind.EQUIPMENT or first.kind is Kind.PART:
            second.start = first.start
            return second
        if second.kind is Kind.GROUP:
            return Term(Kind.GROUP, first.start, second.end, first.name)
        is_short = second.end == second.start + 1
        is_part = second.kind is Kind.PART or (
            is_short and second.food is None and second.name in self._vocabulary.wholes
        )
        if first.kind is not Kind.EQUIPMENT and (is_part or self._is_part_of(first, second)):
            first.end = second.end
            first.part = second.name if second.name in self._vocabulary.separable else first.part
            return first
        if second.kind is Kind.MIXTURE and (is_short or second.clues) and first.kind is not Kind.EQUIPMENT:
            matches = tuple(m for m in second.matches if any(m.ingredient == n.ingredient for n in first.matches))
            clues = first.clues + first.matches + second.clues
            # "peanut mixture" names peanuts even where the list does not.
            foreign = first.kind is Kind.FOOD and not first.matches
            food = first.food if foreign else second.food
            return Term(Kind.MIXTURE, first.start, second.end, second.name, food, matches, clues, first.part, foreign)
        return None

    def _is_part_of(self, first: Term, second: Term) -> bool:
        """Return True for "lemon zest" where only lemons are listed."""
        return bool(first.matches) and second.name in self._vocabulary.parts and second.end == second.start + 1


def dish_of(title: str, foods: Foods) -> str:
    """Return the stem of the noun that says what the dish is: "cake" for "Lemon Cake II with Berries"."""
    name = _AFTER_DISH.split(title[:200].lower())[0]
    return "".join([word for word in foods.words.stems(name) if word.strip("ivx")][-1:])


def _is_empty(term: Term, later: Term | None, sentence: Sentence) -> bool:
    """Return True if the term names nothing of its own: "the dough cycle", "the bowl of a mixer", "skin side up"."""
    after = sentence.word(term.end)
    if term.kind is Kind.EQUIPMENT and after == "of" and later and later.kind is Kind.EQUIPMENT:
        return term.name in ("bowl", "pan") and later.start <= term.end + 3
    if term.name == "base" and after in ("of", "and"):
        return True
    if after in ("side", "sides") and sentence.word(term.end + 1) in ("up", "down"):
        return not (term.matches and term.end > term.start + 1)  # "the chicken skin side up"
    return after in ("cycle", "setting", "style", "fashion", "color", "colour")

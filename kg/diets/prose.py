"""Searches free text for food. Each word is a food, a phrase that implies one, an ordinary word, or not understood."""

import re
import unicodedata
from collections.abc import Container, Generator, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from kg.core.food import Food
from kg.diets.avoid import DietNames
from kg.diets.implications import Implications
from kg.foods.names import Foods
from kg.foods.ordinary import OrdinaryWords, labels
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import plain
from kg.lexicon.wordlists import Words
from kg.vocabulary import CG

_ADDRESS = re.compile(
    r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]++@[\w-]+\.[\w.]+|&#?\w{1,8};|</?[a-zA-Z][^<>]{0,200}>"
)
_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W\d_]+)*|[&,.;:!?()\n]")
_SENTENCE_ENDS = frozenset(".;!?\n")
_JOINTS = frozenset({"and", "or", ","})
_OBJECTS = frozenset({"the", "a", "an", "it", "them", "your", "each"})
_REACH = 10

SightingKind = Literal["food", "dish", "phrase", "brand", "word", "directions"]
Lead = Literal["", "counted", "offered", "served", "definite", "denied"]


class Sighting(NamedTuple):
    """Words of a text that name food, or may."""

    kind: SightingKind
    """A lexicon food; a cooked thing; an implication; a proper name; an unknown word; a package's directions."""
    words: Words
    written: str
    food: Food | None = None
    lead: Lead = ""
    """What stands before it: a number; "with" or "add"; the same in a sentence about serving; "the"; "no"."""
    last: bool = False
    """No further noun follows it, as one does in "white wine"."""
    has_object: bool = False
    """An article or a pronoun follows it, as after a verb: "toast the nuts"."""
    alone: bool = False
    """The text holds nothing else but words such as "chopped"."""
    unclaimed: Food | None = None
    """The food that it would be without its claims: parmesan for "vegan parmesan"."""


class _Tokens(NamedTuple):
    written: list[str]
    words: Words


class ProseScanner:
    """Finds what a text says about food. Get it with `lexicon.view(ProseScanner)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._ordinary = lexicon.view(OrdinaryWords)
        self._phrases = lexicon.view(Implications).phrases
        self._dishes = labels(lexicon, CG.MixtureKind)
        self._claims = lexicon.view(DietNames).claim_phrases
        lists = self._lists = self._foods.words
        self._passed = lists["descriptor"] | lists["preparation"] | lists["manner"] | lists["modifier"]
        self._passed |= lists["before_unit"] | lists["shape"] | self._ordinary.units
        self._tool_ends = lists["after_mention"] | lists["tool"]
        self._names = self._phrases | self._dishes | self._ordinary.tools | lists["brand"] | self._claims
        self._stem = lru_cache(1 << 16)(lambda token: lists.stem(plain(token)) or token)
        self._is_plain = lru_cache(1 << 16)(self._find_is_plain)

    def scan(self, text: str, listed: Container[Food]) -> tuple[Sighting, ...]:
        """All that is neither an ordinary word nor the name of a `listed` food, in order."""
        if "/" in text or "@" in text or "&" in text or "www" in text:
            text = _ADDRESS.sub(" ", text)
        written = _TOKEN.findall(text if text.isascii() else unicodedata.normalize("NFC", text))
        whole = _Tokens(written, tuple(map(self._stem, written)))
        return (*self._named(whole, listed), *self._directions(whole))

    def _find_is_plain(self, token: str) -> bool:
        """Whether a token needs no closer look. Most do not."""
        word = self._stem(token)
        return self._ordinary.has(word) and not (
            token.istitle() or self._foods.begins_name(word) or self._names.begins(word)
        )

    def _named(self, text: _Tokens, listed: Container[Food]) -> Iterator[Sighting]:
        words, end = text.words, 0
        for at in [n for n, token in enumerate(text.written) if not self._is_plain(token)]:
            if at < end:
                continue
            span = self._foods.span_at(words, at)
            if span and self._lists["brand"].at(words, at) == span.end - at and not self._is_last(words, span.end):
                span = None  # Kerrygold is butter, but Kerrygold cheddar is not.
            food_length = span.end - at if span else 0
            if not self._names.begins(words[at]):
                tool = phrase = dish = claim = 0
            else:
                tool, phrase = self._ordinary.tools.at(words, at), self._phrases.at(words, at)
                dish, claim = self._dishes.at(words, at), self._claims.at(words, at)
            length = max(food_length, tool, phrase, dish, claim)
            end = at + (length or 1)
            if claim and (claim > food_length or self._claims.at(words, at + claim)):
                end = yield from self._claimed(text, at, end)
            elif not length:
                yield from self._unknown(text, at)
            elif tool > max(food_length, phrase, dish) or (span and span.end == end and span.food in listed):
                continue
            elif not self._is_not_eaten(text, at, end):
                if phrase == length:
                    yield self._sighting("phrase", text, at, end)
                food = span.food if span and food_length == length else None
                if (food or dish == length) and not phrase == dish == length:
                    is_dish = dish == length or (words[end - 1] in ("sauce", "pie") and words[at - 1] in ("the", "a"))
                    yield self._sighting("dish" if is_dish else "food", text, at, end, food)

    def _claimed(self, text: _Tokens, start: int, end: int) -> Generator[Sighting, None, int]:
        """Keeps a claim with its food: "dairy-free milk" is not milk. Returns where the two end."""
        while more := self._claims.at(text.words, end):
            end += more
        span = self._foods.span_at(text.words, end)
        if span is None:
            return end
        kind: SightingKind = "dish" if self._dishes.at(text.words, end) == span.end - end else "food"
        food = self._foods.of_words(text.words[start : span.end])
        yield self._sighting(kind, text, start, span.end, food)._replace(unclaimed=span.food)
        return span.end

    def _unknown(self, text: _Tokens, at: int) -> Iterator[Sighting]:
        """A word that begins no name: a maker, an unknown word, or an ordinary one written as a name ("a Bounty")."""
        words, token = text.words, text.written[at]
        if brand := self._lists["brand"].at(words, at):
            yield self._sighting("brand", text, at, at + brand)
        elif self._ordinary.has(words[at]):
            if token.istitle() and at and text.written[at - 1].islower() and not self._passed.at(words, at):
                yield self._sighting("brand", text, at, at + 1)
        elif food := self._foods.exact(words[at : at + 2]) or self._foods.exact(words[at : at + 1]):
            yield self._sighting("food", text, at, at + 1, food)  # "hazel nuts", "hashbrowns"
        elif not self._tool_ends.at(words, at + 1):
            before = _sentence_before(words, at, 3 * _REACH)
            if not self._lists["credit"].within(before):
                is_first = not before and at + 1 < len(words) and text.written[at + 1].islower()
                is_name = token[0].isupper() and not is_first and not self._ordinary.actions.within(before[-_REACH:])
                yield self._sighting("brand" if is_name else "word", text, at, at + 1)

    def _is_not_eaten(self, text: _Tokens, start: int, end: int) -> bool:
        """Whether a food is only a comparison or a part of a tool's name: "size of a walnut", "cake pan"."""
        words = text.words
        if self._tool_ends.at(words, end):
            # A capital or a plural shows that two lines have run together: "1 cup walnuts Pan fry them".
            before, after = text.written[end - 1], text.written[end]
            return not ((before.islower() and after.istitle()) or before.lower() == words[end - 1] + "s")
        at = start
        while at and start - at < _REACH and not words[at - 1][0].isdigit():
            if any(self._lists["likeness"].at(words, at - n) == n for n in (1, 2) if at >= n):
                return True
            if words[at - 1] not in self._passed:
                break
            at -= 1
        return False

    def _sighting(self, kind: SightingKind, text: _Tokens, start: int, end: int, food: Food | None = None) -> Sighting:
        words = text.words
        last = self._is_last(words, end)
        has_object = end < len(words) and words[end] in _OBJECTS
        alone = len(words) < _REACH and all(w in self._passed or w in ",.:" for w in (*words[:start], *words[end:]))
        written = " ".join(text.written[start:end])
        return Sighting(kind, words[start:end], written, food, self._lead(words, start), last, has_object, alone)

    def _is_last(self, words: Words, end: int) -> bool:
        after = words[end] if end < len(words) else "."
        return not after.isalpha() or after in self._lists["after_name"] or after in ("and", "or", "over", "before")

    def _lead(self, words: Words, start: int) -> Lead:
        """Looks back from a name, past adjectives, units and the earlier foods of a list."""
        offering, in_list = self._lists["offering"], False
        found: Lead = ""
        if any(start >= n and self._lists["denying"].at(words, start - n) == n for n in (1, 2)):
            return "denied"
        for at in range(start - 1, max(start - _REACH, 0) - 1, -1):
            word = words[at]
            if word in ("use", "using") and at and words[at - 1] in ("i", "we"):
                break  # "olive oil (I use Bertolli)"
            if word in offering or (at and offering.at(words, at - 1) == 2):
                return "served" if self._lists["serving"].within(_sentence_before(words, start, _REACH)) else "offered"
            if not in_list and word in self._lists["definite"]:
                return found or "definite"
            if word[0].isnumeric():
                found = found if in_list else "counted"
            elif word in _JOINTS:
                in_list = True
                if at == start - 1 and words[start] in self._ordinary.actions and not self._foods.span_at(words, start):
                    break  # "drizzle with oil and roast"
            elif at == start - 1 and at and words[at - 1].isdigit() and word not in self._lists["after_name"]:
                continue  # "4 stiff whites"
            elif not (word in self._passed or (in_list and self._foods.begins_name(word))):
                break
        return found

    def _directions(self, text: _Tokens) -> Iterator[Sighting]:
        """Finds "as directed on the package". The sighting is the whole sentence."""
        words, lists = text.words, self._lists
        if lists["package"].single.isdisjoint(words) and "directed" not in words:
            return
        start = 0
        for end in (*(n for n, word in enumerate(words) if word in _SENTENCE_ENDS), len(words)):
            sentence = words[start:end]
            on_package = lists["package"].within(sentence) and lists["package_directions"].within(sentence)
            if on_package or "directed" in sentence:
                written = " ".join(text.written[start:end]).replace(" ,", ",")
                yield Sighting("directions", sentence, written)
            start = end + 1


def _sentence_before(words: Words, at: int, reach: int) -> Words:
    """The words of the sentence before `at`, at most `reach` of them."""
    start = at
    while start > max(at - reach, 0) and words[start - 1] not in _SENTENCE_ENDS:
        start -= 1
    return words[start:at]

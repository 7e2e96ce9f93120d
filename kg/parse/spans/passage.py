"""The words of a sentence, and what stands around a name in it."""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import OrdinaryWords, WordList, Words
from kg.parse import grammar

REACH = 10
"""How many words around a name can change its meaning."""
_BEFORE_VERB = grammar.JOINTS | grammar.ADVERBS | {"to", "not"}


class Lead(NamedTuple):
    """What stands before a name."""

    use: Literal["", "counted", "offered", "served", "target", "result"] = ""
    """A number; "with" or "add"; the same in a sentence about serving; "into" or "over"; "make" or "for"."""
    article: str = ""
    """Nothing, "a", "the" or "remaining"."""

    @property
    def is_put_in(self) -> bool:
        """Whether it goes into the dish or beside it."""
        return self.use in ("counted", "offered", "served")

    @property
    def is_definite(self) -> bool:
        """Whether the author takes it for known."""
        return self.article in ("the", "remaining")

    @property
    def is_new(self) -> bool:
        """Whether it is brought in as something that the recipe does not have yet."""
        return self.is_put_in and not self.is_definite


class LeadWords:
    """The words that may stand before a name. Get it with `lexicon.view(LeadWords)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.foods, ordinary = lexicon.view(Foods), lexicon.view(OrdinaryWords)
        self.actions, lists = ordinary.actions, self.foods.words
        self.passed = self.foods.idle | lists["modifier"] | lists["before_unit"] | lists["shape"] | ordinary.units
        """Adjectives and units, which stand between a name and what leads to it."""
        self.articles = dict.fromkeys(("a", "an", "your"), "a") | dict.fromkeys(lists["definite"].single, "the")
        self.articles |= dict.fromkeys(lists["pointing_back"].single, "remaining")


class Passage:
    """A sentence of the parser, with its hyphenated words taken apart and its misspelt ones mended."""

    def __init__(self, text: str, words: Words, offsets: Sequence[tuple[int, int]], known: LeadWords) -> None:
        self.text, self.words, self.offsets = text, words, offsets
        self._known, self._lists = known, known.foods.words

    def word(self, at: int) -> str:
        """The stem at `at`, or a full stop beyond either end."""
        return self.words[at] if 0 <= at < len(self.words) else "."

    def before(self, at: int, reach: int = REACH) -> Words:
        """The stems that lead up to `at`."""
        return self.words[max(at - reach, 0) : at]

    def written(self, at: int) -> str:
        """The word at `at` in the author's spelling."""
        return self.text[slice(*self.offsets[at])]

    def is_plural(self, at: int) -> bool:
        """Whether the word at `at` is written in the plural."""
        return self.written(at).lower().endswith("s") and not self.words[at].endswith("s")

    def opens_clause(self, at: int) -> bool:
        """Whether a command could begin at `at`."""
        return self.word(at - 1) in _BEFORE_VERB or self.word(at - 1).endswith("ly")

    def is_remark(self, at: int) -> bool:
        """Whether `at` is in a clause such as "until the milk is absorbed", which speaks of what is there."""
        before = self.before(at, REACH // 2)
        return not {"until", "till", "when", "once"}.isdisjoint(before) and grammar.JOINTS.isdisjoint(before[-2:])

    def lead(self, start: int) -> Lead:
        """Looks back from a name, past adjectives, units and the earlier foods of a list."""
        words, lists, in_list, is_counted, article = self.words, self._lists, False, False, ""
        for at in range(start - 1, max(start - REACH, 0) - 1, -1):
            word, is_nearest = words[at], at == start - 1
            if word in ("use", "using") and self.word(at - 1) in ("i", "we"):
                break  # "olive oil (I use Bertolli)"
            if _ends_with(lists["offering"], words, at + 1):
                return Lead("served" if lists["serving"].within(self.before(start)) else "offered", article)
            if word in lists["making"] or (word in grammar.TARGETS and not is_counted):
                if in_list:
                    break
                return Lead("result" if word in lists["making"] else "target", article)
            if word in self._known.articles:
                article = article if in_list or article in ("the", "remaining") else self._known.articles[word]
            elif word[0].isnumeric():
                is_counted |= not in_list
            elif word in ("and", "or", ","):
                in_list = True
                if is_nearest and words[start] in self._known.actions and not self._known.foods.span_at(words, start):
                    break  # "drizzle with oil and roast"
            elif word in self._known.passed or (in_list and self._known.foods.labels.begins(word)):
                continue
            elif not (is_nearest and self._is_adjective(at)):
                break
        return Lead("counted" if is_counted else "", article)

    def is_applied(self, start: int) -> bool:
        """Whether a food is put on or beside the dish, as unlisted ones are: "dust with flour", "fry in butter"."""
        before = self.before(start)
        return ("with" in before or "in" in before) and self._lists["applying"].within(before)

    def is_last(self, end: int, no_nouns: Container[str] = ()) -> bool:
        """Whether no further noun follows a name, as one does in "white wine"."""
        after = self.word(end)
        is_no_noun = after in self._lists["after_name"] or after in ("and", "or", "over", "before") or after in no_nouns
        return is_no_noun or not after.isalpha()

    def is_alone(self, start: int, end: int) -> bool:
        """Whether the sentence holds nothing else but words such as "chopped"."""
        others = (*self.words[:start], *self.words[end:])
        return len(others) < REACH and all(word in self._known.passed or word in ",.:" for word in others)

    def is_likeness(self, start: int, end: int) -> bool:
        """Whether a food is only compared with: "the size of a walnut", "walnut-sized"."""
        words, at = self.words, start
        if self.word(end) in self._lists["likeness_after"]:
            is_hyphenated = self.text[self.offsets[end - 1][1] : self.offsets[end][0]] == "-"
            is_adjective = words[end] != "like" and self.word(end + 1) not in grammar.PREPOSITIONS
            return is_hyphenated or (is_adjective and self._modifies(start, end))
        while at and start - at < REACH and not words[at - 1][0].isdigit():
            if _ends_with(self._lists["likeness"], words, at):
                return True
            at = at - 1 if words[at - 1] in self._known.passed else 0
        return False

    def tool_end(self, start: int, end: int, *, is_dish: bool) -> int:
        """Where the name of a tool ends that begins with these words, as "cake pan" does. 0 if there is none.

        A word such as "spoon" or "plate" makes a tool only of a dish, or after "a". A served cheese plate is food.
        """
        words, lists = self.words, self._lists
        length = lists["tool"].at(words, end)
        if not length and (length := lists["after_food"].at(words, end)):
            lead = self.lead(start)
            is_used = lead.use != "served" and (lead.use != "offered" or "with" in self.before(start, 2))
            length *= is_dish or words[end - 1] in lists["before_tool"] or (lead.article == "a" and is_used)
        if not length or self.word(end + length) == "by" or self._known.foods.span_at(words, end + length):
            return 0
        return end + length if self._modifies(start, end) else 0

    def _is_adjective(self, at: int) -> bool:
        """Whether a word only describes the name after it: "4 stiff whites", "the dipping sauce"."""
        word, before = self.words[at], self.word(at - 1)
        is_enclosed = (before in self._known.articles or before == "with") and not self._known.foods.has_word(word)
        is_placed = word.endswith("ed") or before.isdigit() or is_enclosed or word in self._lists["set_apart"]
        return is_placed and word not in self._lists["after_name"]

    def _modifies(self, start: int, end: int) -> bool:
        """False where two lines have run together, "1 cup walnuts Pan fry them", and in "add milk glass and all"."""
        last, lead = self.written(end - 1), self.lead(start)
        if (last.islower() and self.written(end).istitle()) or self.is_plural(end - 1):
            return False
        return lead.article == "a" or lead.use != "offered" or self.word(start - 1) in grammar.COMPANIONS


def _ends_with(phrases: WordList, words: Words, end: int) -> bool:
    return words[end - 1] in phrases.single or (end > 1 and phrases.at(words, end - 2) == 2)

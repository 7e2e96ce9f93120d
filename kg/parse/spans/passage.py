"""The words of a sentence, and what stands around a name in it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from kg.foods.names import Foods
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordList, Words
from kg.parse import grammar

REACH = 10
"""How many words around a name can change its meaning."""
_JOINTS = frozenset({"and", "or", ","})


class Passage(NamedTuple):
    """A sentence of the parser, with its hyphenated words taken apart and its misspelt ones mended."""

    text: str
    words: Words
    offsets: Sequence[tuple[int, int]]

    def word(self, at: int) -> str:
        """The stem at `at`, or a full stop beyond either end."""
        return self.words[at] if 0 <= at < len(self.words) else "."

    def written(self, at: int) -> str:
        """The word at `at` in the author's spelling."""
        return self.text[slice(*self.offsets[at])]

    def is_hyphenated(self, at: int) -> bool:
        """Whether a hyphen joins the word at `at` to the one before."""
        return self.text[self.offsets[at - 1][1] : self.offsets[at][0]] == "-"


class Lead(NamedTuple):
    """What stands before a name."""

    use: Literal["", "counted", "offered", "served", "target", "result"] = ""
    """A number; "with" or "add"; the same in a sentence about serving; "into" or "over"; "make" or "for"."""
    article: Literal["", "a", "the", "remaining"] = ""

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


class Context:
    """Reads the words around a name. Get it with `lexicon.view(Context)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, ordinary = lexicon.view(Foods), lexicon.view(OrdinaryWords)
        lists = self._lists = self._foods.words
        self._actions = ordinary.actions
        self.passed = lists["descriptor"] | lists["preparation"] | lists["manner"] | lists["modifier"]
        self.passed |= lists["before_unit"] | lists["shape"] | ordinary.units
        """Adjectives and units, which stand between a name and what leads to it."""

    def lead(self, passage: Passage, start: int) -> Lead:
        """Looks back from a name, past adjectives, units and the earlier foods of a list."""
        words, lists, in_list, lead = passage.words, self._lists, False, Lead()
        for at in range(start - 1, max(start - REACH, 0) - 1, -1):
            word = words[at]
            if word in ("use", "using") and passage.word(at - 1) in ("i", "we"):
                break  # "olive oil (I use Bertolli)"
            if _ends_with(lists["offering"], words, at + 1):
                is_served = lists["serving"].within(words[max(start - REACH, 0) : start])
                return Lead("served" if is_served else "offered", lead.article)
            if word in lists["making"] or (word in grammar.TARGETS and lead.use != "counted"):
                return lead if in_list else Lead("result" if word in lists["making"] else "target", lead.article)
            if word in lists["pointing_back"] or word in lists["definite"] or word in ("a", "an", "your"):
                article = "remaining" if word in lists["pointing_back"] else "the" if word in lists["definite"] else "a"
                lead = lead if in_list or lead.is_definite else lead._replace(article=article)  # type: ignore[arg-type]
            elif word[0].isnumeric():
                lead = lead if in_list else lead._replace(use="counted")
            elif word in _JOINTS:
                in_list = True
                if at == start - 1 and words[start] in self._actions and not self._foods.span_at(words, start):
                    break  # "drizzle with oil and roast"
            elif at == start - 1 and passage.word(at - 1).isdigit() and word not in lists["after_name"]:
                continue  # "4 stiff whites"
            elif not (word in self.passed or (in_list and self._foods.begins_name(word))):
                break
        return lead

    def is_last(self, passage: Passage, end: int) -> bool:
        """Whether no further noun follows a name, as one does in "white wine"."""
        after = passage.word(end)
        return not after.isalpha() or after in self._lists["after_name"] or after in ("and", "or", "over", "before")

    def is_alone(self, passage: Passage, start: int, end: int) -> bool:
        """Whether the sentence holds nothing else but words such as "chopped"."""
        others = (*passage.words[:start], *passage.words[end:])
        return len(others) < REACH and all(word in self.passed or word in ",.:" for word in others)

    def is_likeness(self, passage: Passage, start: int, end: int) -> bool:
        """Whether a food is only compared with: "the size of a walnut", "walnut-sized"."""
        words, at = passage.words, start
        if passage.word(end) in self._lists["likeness_after"]:
            is_adjective = words[end] != "like" and passage.word(end + 1) not in grammar.PREPOSITIONS
            return passage.is_hyphenated(end) or (is_adjective and self._modifies(passage, start, end))
        while at and start - at < REACH and not words[at - 1][0].isdigit():
            if _ends_with(self._lists["likeness"], words, at):
                return True
            if words[at - 1] not in self.passed:
                break
            at -= 1
        return False

    def tool_end(self, passage: Passage, start: int, end: int) -> int:
        """Where the name of a tool ends that begins with these words, as "cake pan" does. 0 if there is none."""
        words = passage.words
        length = self._lists["tool"].at(words, end) or self._lists["after_food"].at(words, end)
        if not length or passage.word(end + length) == "by" or self._foods.span_at(words, end + length):
            return 0
        return end + length if self._modifies(passage, start, end) else 0

    def _modifies(self, passage: Passage, start: int, end: int) -> bool:
        """False where two lines have run together, "1 cup walnuts Pan fry them", and in "add milk glass and all"."""
        last, lead = passage.written(end - 1), self.lead(passage, start)
        if (last.islower() and passage.written(end).istitle()) or last.lower() == passage.words[end - 1] + "s":
            return False
        is_added = lead.use == "offered" and passage.word(start - 1) not in grammar.COMPANIONS
        return lead.article == "a" or not is_added


def _ends_with(phrases: WordList, words: Words, end: int) -> bool:
    return words[end - 1] in phrases or (end > 1 and phrases.at(words, end - 2) == 2)

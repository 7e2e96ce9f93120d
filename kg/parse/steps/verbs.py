"""Finds the verbs of a sentence that tell the cook to do something.

The lexicon proposes, the place in the sentence decides, and spaCy's tags and dependencies settle what is left.
"""

from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import pairwise, takewhile

from kg.parse import grammar
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.remarks import RemarkFinder, RemarkSpan
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import Manner
from kg.parse.steps.syntax import Dependency, bundled_tags

UNKNOWN_ACTION = "prepare"
"""The action of a verb that the lexicon lacks."""

_HELPER_REACH = 8
_HOW = frozenset({"in", "over", "on", "at", "for", "until", "till", "about", "covered", "uncovered"})
_FRONTINGS = frozenset({("and", "in"), ("then", "in"), ("and", "with")})
_NO_COMMANDS = grammar.HELPERS | {"do", "see", "use"}
_FINITE = frozenset({"is", "are", "was", "were", "gets", "will", "should", "can", "makes", "works"})


class Form(StrEnum):
    """How a verb stands in its sentence."""

    COMMAND = auto()
    GERUND = auto()
    """As in "cook, stirring often" and "before serving"."""
    PURPOSE = auto()
    """As in "toss to coat"."""
    PASSIVE = auto()
    """As in "the eggs are added" and "serve topped with cream"."""


@dataclass(slots=True)
class Verb:
    """Words `start` to `end` of a sentence, and the action that they name."""

    start: int
    end: int
    action: str
    form: Form = Form.COMMAND
    known: bool = True
    is_corrected: bool = False
    """A user has said what it means."""


class VerbFinder(RemarkFinder):
    """Reads one sentence from left to right, and fills `verbs` and `remarks`. Its rules are about the word in hand."""

    def __init__(self, sentence: Sentence, listing: IngredientIndex) -> None:
        super().__init__(sentence, listing)
        self.verbs: list[Verb] = []
        self.remarks: list[RemarkSpan] = []
        self._helper: int | None = None
        sentence.tags, index = bundled_tags().tags(sentence.words), sentence.heading_end
        while index < len(sentence.words):
            index = self._read(index)
        if not self.verbs and not sentence.heading_end and self._may_be_command():
            self.verbs.append(Verb(0, 1, UNKNOWN_ACTION, known=False))

    def verbs_within(self, start: int, end: int) -> list[Verb]:
        """Return the verbs that have a word from `start` up to `end`."""
        return [verb for verb in self.verbs if verb.start < end and start < verb.end]

    def impose(self, verb: Verb) -> None:
        """Put a verb in place of those that it overlaps. A remark that it stands in ends before it."""
        for old in self.verbs_within(verb.start, verb.end):
            verb.start, verb.end, verb.form = min(verb.start, old.start), max(verb.end, old.end), old.form
            self.verbs.remove(old)
        self.verbs = sorted([*self.verbs, verb], key=lambda each: each.start)
        self.remarks = [remark for remark in self.remarks if not verb.start <= remark.start < verb.end]
        for remark in self.remarks:
            remark.end = min(remark.end, verb.start) if remark.start < verb.start else remark.end
        self.sentence.heading_end = min(self.sentence.heading_end, verb.start)

    def _read(self, index: int) -> int:
        """Take in the word at `index`, and return where to go on."""
        word = self.sentence.words[index]
        if remark := self.remark_at(index, bool(self.verbs)):
            self.remarks.append(remark)
            return remark.end
        if word in grammar.HELPERS and self._helps(index):
            self._helper = index
            return index + 1
        may_be_verb = word in self.vocabulary.verb_forms or self.sentence.tags[index] == "VB" or "-" in word
        if not may_be_verb or (word in grammar.FUNCTION_WORDS and word != "rest"):
            return index + 1
        self._take_in_hand(index)
        if not (verb := self._command() or self._gerund() or self._passive() or self._unknown()):
            return index + 1
        if self._helper is not None:
            if self.sentence.words[self._helper + 1 : index] in ([], ["to"]):
                verb.start = self._helper
            verb.form, self._helper = Form.COMMAND, None
        self.verbs.append(verb)
        return verb.end

    def _take_in_hand(self, index: int) -> None:
        """Look at a word. `before` is the nearest earlier one that is no adverb, and stands `at`."""
        sentence, self.index, self.at = self.sentence, index, index - 1
        while self.at >= 0 and grammar.is_adverb(sentence.words[self.at]):
            self.at -= 1
        self.word, self.stem, self.tag = sentence.words[index], sentence.stems[index], sentence.tags[index]
        self.before, self.after = sentence.word(self.at), sentence.word(index + 1)
        self.is_listed, self.is_noun = self.stem in self.listing.heads, self.word in self.vocabulary.nouns

    def _in_name(self) -> bool:
        """Return True if the word is part of a food's name. "Baking soda" and "brown sugar" are, even if unlisted."""
        word, pair = self.word, tuple(self.sentence.stems[self.index : self.index + 2])
        modifies = word.endswith("ing") or word in self.vocabulary.mostly_nouns or word in ("brown", "dry", "light")
        is_food = modifies and len(pair) == 2 and self.listing.foods.exact(pair) is not None
        return is_food or self.listing.is_in_name(self.sentence.stems, self.index)

    def _tool_end(self, index: int) -> int:
        """Return where the name of equipment that begins there ends, or 0."""
        tool = self.vocabulary.tools.at(self.sentence.stems, index)
        return tool[0] if tool else 0

    def _helps(self, index: int) -> bool:
        """Return True if a word only helps another verb: "let the dough rise", but not "leave for an hour"."""
        words, labels = self.sentence.words, self.vocabulary.actions.labels
        for before, word in pairwise(words[index : index + _HELPER_REACH]):
            if word in grammar.BREAKS or word in grammar.CONDITIONS or word == ",":
                break
            if word in labels and (words[index][:3] == "let" or before == "to"):
                return True
        return self.sentence.word(index + 1) in self.vocabulary.gerunds

    def _command(self) -> Verb | None:
        """Return the verb of "brown beef", "let it rise" or "toss to coat". To flash-fry is to fry."""
        words, vocabulary, index = self.sentence.words, self.vocabulary, self.index
        last = vocabulary.actions.labels.get(self.word.partition("-")[2], "")
        is_frying = last and last not in vocabulary.mostly_adjectives and vocabulary.is_a(last, "fry")
        if not (label := vocabulary.verbs.at(words, index) or ((index + 1, last) if is_frying else None)):
            return None
        if self._helper is not None:
            is_let = words[self._helper][:3] == "let" and self.before not in grammar.ARTICLES
            return Verb(index, *label) if (is_let or self.before == "to") and not self._in_name() else None
        if self.before == "to" and words[: self.at] != ["be", "sure"]:
            return Verb(index, *label, Form.PURPOSE) if self._is_purpose() else None
        return Verb(index, *label) if self._commands(label[0]) else None

    def _commands(self, end: int) -> bool:
        """Return True if the word is a command, whatever its tag: "Brown beef", but not "Add flour and cream"."""
        before = self.before
        if (end == self.index + 1 and self._is_noun_phrase()) or (self.verbs and self._ends_list(self.verbs[-1])):
            return False
        if not before or before in grammar.BREAKS or before == "to" or self.index == self.sentence.heading_end:
            return not self.verbs or not self._in_name() or self.sentence.word(end) in grammar.ARTICLES
        if before in grammar.JOINTS:
            return self.after in grammar.ARTICLES or self.after in grammar.PRONOUNS or self._goes_on(end)
        if before in grammar.ARTICLES or before in grammar.PREPOSITIONS or self._in_name():
            return False
        follows_remark = bool(self.remarks) and self.remarks[-1].end > self.at
        return follows_remark or (self._runs_on(end) if self.verbs else self._follows_opening())

    def _ends_list(self, last: Verb) -> bool:
        """Return True if the word is a listed food that ends a list: "Whisk the yolks and cream together"."""
        before, index = self.sentence.word(self.index - 1), self.index
        if (before, self.after) == ("and", "together"):
            is_open = last.end < index - 1 and "together" not in self.sentence.words[last.start : index]
            return self.is_listed and is_open and self.vocabulary.is_a(last.action, "mix")
        is_last = self.is_listed and before == "then" and self.after in (".", "")
        return is_last and self.vocabulary.manner(last.action) is Manner.ADDS

    def _is_noun_phrase(self) -> bool:
        """Return True if the word is no verb here: "rest of the oil", "cut side up", "a pan set over low heat"."""
        after, second = self.after, self.sentence.word(self.index + 2)
        if after in ("side", "sides"):
            return second in ("up", "down", "facing") and bool(self.verbs)
        if self.word == "set" and after in ("over", "on") and self.index and self._tool_end(self.index - 1):
            return True
        if self.word == "close":
            return after in ("together", "to")
        if after == "mixture":
            return bool(self.verbs) and self.is_listed
        return (second in _FINITE and self._in_name()) or after in _FINITE or after in ("of", ":")

    def _goes_on(self, end: int) -> bool:
        """Return True if the word after "and" or a comma is the next command, and not the next item of a list."""
        if self.verbs and self._in_name():
            return False
        follows_verb = bool(self.verbs) and self.verbs[-1].end >= self.at - (self.sentence.word(self.at - 1) == ",")
        if self.word in self.vocabulary.mostly_nouns:
            is_phrase = end > self.index + 1 and not (self.after == "in" and self.is_listed)
            return follows_verb or not self.verbs or is_phrase or self._acts()
        is_alternative, tool_end = self.before == "or" and not follows_verb, self._tool_end(self.index)
        return not (tool_end > end or self._describes() or (is_alternative and (tool_end or self._modifies())))

    def _acts(self) -> bool:
        """Return True if a word that is mostly a noun is a verb here: "..., and peel", "and rest for 5 minutes"."""
        is_verb, after = self.tag in ("VB", "VBP"), self.after
        if self.stem in self.listing.by_word or self.word in self.vocabulary.food_verbs:
            return (is_verb and after in ("lightly", "well", "generously", "liberally")) or self._lines_vessel()
        if self.word in self.vocabulary.places:
            return False  # "and pinch black pepper"
        has_object = bool(after) and self.sentence.stems[self.index + 1] in self.listing.heads
        is_food = self.listing.foods.exact((self.stem,)) or self.word in self.vocabulary.parts
        return is_verb or has_object or after in ("for", "until") or (not is_food and _says_how(after))

    def _lines_vessel(self) -> bool:
        """Return True for "butter and flour two pans", but not for "add butter and flour 1 cup at a time"."""
        word, food_verbs = self.sentence.word, self.vocabulary.food_verbs
        start = self.index + (3 if self.after in ("and", "&") and word(self.index + 2) in food_verbs else 1)
        is_counted = word(start) in ("a", "an", "the") or word(start) in grammar.NUMBERS or word(start)[:1].isdigit()
        phrase = takewhile(lambda at: word(at) and word(at) not in grammar.PHRASE_ENDS, range(start + 1, start + 6))
        has_tool = any(self._tool_end(at) and word(at) not in grammar.MEASURES for at in phrase)
        return self.word in food_verbs and is_counted and has_tool

    def _describes(self) -> bool:
        """Return True if the word is an adjective: "serve hot or warm", not "..., and cool for an hour"."""
        is_paired = self.sentence.tags[self.at - 1] == "JJ" or self.before == "or"
        if not is_paired or self.word not in self.vocabulary.mostly_adjectives:
            return False
        is_choice = self.sentence.word(self.at - 1) in ("hot", "cold", "chilled", "warm")
        return is_choice or (self.tag == "JJ" and self._modifies())

    def _modifies(self) -> bool:
        """Return True if the word describes the noun after it: "or roasting tin", but not "or grill chicken"."""
        is_before_noun = self.sentence.tag(self.index + 1).startswith(("NN", "JJ"))
        return is_before_noun and self.sentence.dependency(self.index).label in ("compound", "amod")

    def _follows_opening(self) -> bool:
        """Return True for a first verb with no comma before it: "In a Dutch oven brown the veal"."""
        after, index, at = self.after, self.index, self.at
        if after in grammar.ARTICLES:
            return True
        if self.is_noun or self._tool_end(index):
            return self._tool_end(at) == at + 1 and after not in grammar.JOINTS and self._tool_end(index) <= index + 1
        if self.sentence.words[0] in grammar.PREPOSITIONS and self.sentence.tags[at] not in ("JJ", "CD", "VBN"):
            return after not in grammar.JOINTS and not (after and self._tool_end(index + 1))
        return self.tag in ("VB", "VBP")

    def _runs_on(self, end: int) -> bool:
        """Return True if a new command follows with no joint: "pour into pans bake", "and in a small skillet cook"."""
        sentence, vocabulary, word, after = self.sentence, self.vocabulary, self.word, self.sentence.word(end)
        is_fronted = not _FRONTINGS.isdisjoint(pairwise(sentence.words[self.verbs[-1].end : self.at]))
        if is_fronted and self._tool_end(self.at) and self.tag in ("VB", "NN"):
            return not self.is_noun and not self._tool_end(self.index)
        if after in ("the", "a") and word not in vocabulary.places and word not in vocabulary.parts:
            return end == self.index + 1 and sentence.word(end + 1) not in grammar.SHARES
        is_cooking = vocabulary.actions.labels.get(word) in vocabulary.heating and not self._tool_end(self.index)
        is_plain = word not in vocabulary.ambiguous and word not in self.listing.by_word
        says_how = after in ("for", "at", "into", "until") or after.isdigit()
        is_verb = is_cooking or self.tag in ("VB", "VBP")
        return is_verb and is_plain and says_how and sentence.tags[self.at][:2] == "NN"

    def _is_purpose(self) -> bool:
        """Return True if the verb after "to" is done: "toss to coat", but not "add to cream" or "season to taste"."""
        vocabulary, word = self.vocabulary, self.word
        if self.is_listed or self._in_name():
            return False
        if "use" in self.sentence.words[self.verbs[-1].end if self.verbs else 0 : self.at]:
            return True
        if not self.verbs or word in vocabulary.word_lists["purpose"] or word in vocabulary.places:
            return False
        is_place = word in vocabulary.mixture_labels and vocabulary.manner(self.verbs[-1].action) is Manner.ADDS
        may_be_noun = is_place or self.is_noun or self._tool_end(self.index)
        return not may_be_noun or (self.tag == "VB" and self.after in grammar.ARTICLES)

    def _gerund(self) -> Verb | None:
        """Return the verb of "cook, stirring often" or "before serving", but none for "boiling water"."""
        sentence, vocabulary, index, before, after = self.sentence, self.vocabulary, self.index, self.before, self.after
        base = vocabulary.gerunds.get(self.word)
        label = vocabulary.verbs.at(sentence.words, index, base) if base else None
        if not label or base == "work" or self._in_name():
            return None
        if self._helper is not None or before in ("before", "after", "by", "while", "whilst"):
            is_verb = not self._tool_end(index)
        elif before == "," and after in grammar.ARTICLES:
            is_verb = True
        elif after == "time" or self._tool_end(index) or self.is_listed or self.stem in vocabulary.mixture_labels:
            is_verb = False
        elif grammar.is_adverb(after) or after in ("often", "once", "frequently"):
            is_verb = before not in grammar.PREPOSITIONS
        elif before in (",", "and", ""):
            is_verb = not (vocabulary.is_a(label[1], "heat", "soak") and self._modifies())  # ", simmering stock"
        else:
            may_be = sentence.tag(index - 1).startswith("NN") and self.tag == "VBG" and base != "run"
            is_verb = may_be and (after in grammar.ARTICLES or sentence.dependency(index).label in ("advcl", "xcomp"))
        return Verb(index, *label, Form.GERUND) if is_verb else None

    def _passive(self) -> Verb | None:
        """Return the verb of "the eggs are then added", "it was fried" or "serve topped with cream"."""
        sentence, index, before = self.sentence, self.index, self.before
        base = self.vocabulary.participles.get(self.word)
        if not base or not (label := self.vocabulary.verbs.at(sentence.words, index, base)):
            return None
        is_told = before in ("i", "we") or (before in ("and", "then", ",") and self.tag == "VBD")
        if is_told and not {"i", "we"}.isdisjoint(sentence.words[:index]) and base != "make":
            return Verb(index, *label)  # "I fried the onions and added the rice."
        is_served = bool(self.verbs) and self.verbs[-1].action == "serve" and self.after == "with"
        may_be_done = before in ("is", "are", "was", "were", "get", "gets", "then") and base != "make"
        subject, dependencies = Dependency("nsubjpass", index), map(sentence.dependency, range(len(sentence.words)))
        is_done = may_be_done and (_says_how(sentence.word(label[0])) or subject in dependencies)
        follows_passive = bool(self.verbs) and self.verbs[-1].form is Form.PASSIVE
        goes_on = follows_passive and before in ("and", "then", ",") and sentence.dependency(index).label == "conj"
        return Verb(index, *label, Form.PASSIVE) if is_served or is_done or goes_on else None

    def _unknown(self) -> Verb | None:
        """Return a command that the lexicon lacks, if spaCy tags it as one: "Tint the icing"."""
        is_other = self.word in _NO_COMMANDS or self.stem in self.listing.by_word
        opens = not self.before or (self.before in (";", "then", "and", ",") and self.after in grammar.ARTICLES)
        is_verb = self.tag == "VB" and self.word.isalpha() and opens and not is_other
        return Verb(self.index, self.index + 1, UNKNOWN_ACTION, known=False) if is_verb else None

    def _may_be_command(self) -> bool:
        """Return True if a sentence with no verb may begin with a misspelt one: "Wisk the eggs"."""
        self._take_in_hand(0)
        word, stem, listing = self.word, self.stem, self.listing
        is_bare = word.isalpha() and not word.endswith(("s", "ed", "ing")) and word not in grammar.FUNCTION_WORDS
        is_food = stem in listing.by_word or stem in self.vocabulary.mixture_labels or listing.foods.spans((stem,))
        is_subject = is_food or self.tag == "PRP" or self._tool_end(0) or self._in_name()
        said = self.sentence.tags[: self.remarks[0].start if self.remarks else None]
        return is_bare and not is_subject and {"VBZ", "VBD", "MD"}.isdisjoint(said)


def _says_how(word: str) -> bool:
    """Return True if the word begins to say how something is cooked: "in the butter", "for an hour", "gently"."""
    return word in _HOW or word[:1].isdigit() or grammar.is_adverb(word)

"""Finds the verbs of a sentence that tell the cook to do something.

The lexicon proposes, the place in the sentence decides, and spaCy's tags and dependencies settle what is left.
"""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from kg.foods.names import Foods
from kg.parse import grammar
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.remarks import RemarkFinder, RemarkSpan
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.syntax import Dependency, bundled_tags

UNKNOWN_ACTION = "prepare"
"""The action of a verb that the lexicon lacks."""

_HELPER_REACH = 8
_HOW = frozenset({"in", "over", "on", "at", "for", "until", "till", "about", "covered", "uncovered"})
_FINITE = frozenset({"is", "are", "was", "were", "gets", "will", "should", "can", "makes", "works"})


class Form(Enum):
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
    form: Form
    known: bool = True
    is_corrected: bool = False
    """A user has said what it means."""


def action_of(word: str, vocabulary: StepWords) -> str | None:
    """Return the action that a word is a form of: `fry` for "fry", "frying" and "fried"."""
    return vocabulary.actions.labels.get(vocabulary.gerunds.get(word) or vocabulary.participles.get(word, word))


class VerbFinder:
    """Reads one sentence, and fills `verbs` and `remarks`."""

    def __init__(self, sentence: Sentence, listing: IngredientIndex, foods: Foods, vocabulary: StepWords) -> None:
        self.verbs: list[Verb] = []
        self.remarks: list[RemarkSpan] = []
        self.sentence, sentence.tags = sentence, bundled_tags().tags(sentence.words)
        self._listing = listing
        self._foods = foods
        self._vocabulary = vocabulary
        self._remark_finder = RemarkFinder(sentence, listing, vocabulary)
        self._helper: int | None = None
        index = sentence.heading_end
        while index < len(sentence.words):
            index = self._read(index)
        if not self.verbs and self._may_be_command():
            self.verbs.append(Verb(0, 1, UNKNOWN_ACTION, Form.COMMAND, known=False))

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
        if remark := self._remark_finder.at(index, bool(self.verbs)):
            self.remarks.append(remark)
            return remark.end
        if word in grammar.HELPERS and self._helps(index):
            self._helper = index
            return index + 1
        if word not in self._vocabulary.verb_forms and self.sentence.tags[index] != "VB" and "-" not in word:
            return index + 1
        if word in grammar.FUNCTION_WORDS and word != "rest":
            return index + 1
        verb = self._command(index) or self._gerund(index) or self._passive(index) or self._unknown(index)
        if verb is None:
            return index + 1
        if self._helper is not None:
            if self.sentence.words[self._helper + 1 : index] in ([], ["to"]):
                verb.start = self._helper
            verb.form, self._helper = Form.COMMAND, None
        self.verbs.append(verb)
        return verb.end

    def _before(self, index: int) -> tuple[int, str]:
        """Return the nearest earlier word that is no adverb, with its index. It is empty at the start."""
        index -= 1
        while index >= 0 and grammar.is_adverb(self.sentence.words[index]):
            index -= 1
        return index, self.sentence.word(index)

    def _in_name(self, index: int) -> bool:
        """Return True if the word is part of a food's name. "Baking soda" and "brown sugar" are, even if unlisted."""
        stems, word = self.sentence.stems, self.sentence.words[index]
        if self._listing.is_in_name(stems, index):
            return True
        modifies = word.endswith("ing") or word in self._vocabulary.mostly_nouns or word in ("brown", "dry", "light")
        pair = tuple(stems[index : index + 2])
        return modifies and len(pair) == 2 and self._foods.exact(pair) is not None

    def _tool_end(self, index: int) -> int:
        """Return where the name of equipment that begins here ends, or 0."""
        stems = self.sentence.stems
        tool = self._vocabulary.tools.at(stems[index], stems, index)
        return tool[0] if tool else 0

    def _helps(self, index: int) -> bool:
        """Return True if the word only helps another verb: "let the dough rise", but not "leave for an hour"."""
        words, vocabulary = self.sentence.words, self._vocabulary
        if self.sentence.word(index + 1) in vocabulary.gerunds:
            return True
        for ahead in range(index + 1, min(index + _HELPER_REACH, len(words))):
            if words[ahead] in grammar.BREAKS or words[ahead] in grammar.CONDITIONS or words[ahead] == ",":
                break
            if words[ahead] in vocabulary.actions.labels and (words[index][:3] == "let" or words[ahead - 1] == "to"):
                return True
        return False

    def _label(self, index: int) -> tuple[int, str] | None:
        """Return the end and action of the label that begins here. To flash-fry is to fry."""
        words, vocabulary = self.sentence.words, self._vocabulary
        label = vocabulary.verbs.at(words[index], words, index)
        last = vocabulary.actions.labels.get(words[index].partition("-")[2], "")
        is_cooking = last not in vocabulary.mostly_adjectives and vocabulary.actions.is_a(last, "fry")
        return label or ((index + 1, last) if is_cooking else None)

    def _command(self, index: int) -> Verb | None:
        sentence = self.sentence
        label = self._label(index)
        if label is None:
            return None
        at, before = self._before(index)
        if self._helper is not None:
            is_helped = before == "to" or sentence.words[self._helper][:3] == "let"
            is_verb = is_helped and before not in grammar.ARTICLES and not self._in_name(index)
            return Verb(index, *label, Form.COMMAND) if is_verb else None
        if before == "to" and sentence.words[:at] != ["be", "sure"]:
            return Verb(index, *label, Form.PURPOSE) if self._is_purpose(index, at) else None
        return Verb(index, *label, Form.COMMAND) if self._commands(index, label[0]) else None

    def _commands(self, index: int, end: int) -> bool:
        """Return True if the word is a command, whatever its tag: "Brown beef", but not "Add flour and cream"."""
        at, before = self._before(index)
        if (end == index + 1 and self._is_noun_phrase(index)) or self._ends_list(index):
            return False
        if not before or before in grammar.BREAKS or before == "to" or index == self.sentence.heading_end:
            return not self.verbs or not self._in_name(index) or self.sentence.word(end) in grammar.ARTICLES
        if before in grammar.JOINTS:
            return self._goes_on(index, end, at)
        if before in grammar.ARTICLES or before in grammar.PREPOSITIONS or self._in_name(index):
            return False
        if self.remarks and self.remarks[-1].end > at:
            return True
        return self._runs_on(index, end, at) if self.verbs else self._follows_opening(index, at)

    def _ends_list(self, index: int) -> bool:
        """Return True if the word is a listed food that ends a list: "Whisk the yolks and cream together"."""
        sentence = self.sentence
        if not self.verbs or sentence.stems[index] not in self._listing.heads:
            return False
        before, after, last = sentence.word(index - 1), sentence.word(index + 1), self.verbs[-1]
        if (before, after) == ("and", "together"):
            is_open = last.end < index - 1 and "together" not in sentence.words[last.start : index]
            return is_open and self._vocabulary.actions.is_a(last.action, "mix")
        return before == "then" and after in (".", "") and self._vocabulary.manner(last.action) is Manner.ADDS

    def _is_noun_phrase(self, index: int) -> bool:
        """Return True if the word is no verb here: "rest of the oil", "cut side up", "a pan set over low heat"."""
        sentence = self.sentence
        after = sentence.word(index + 1)
        if after in ("side", "sides"):
            return sentence.word(index + 2) in ("up", "down", "facing") and bool(self.verbs)
        if sentence.words[index] == "set" and after in ("over", "on") and index and self._tool_end(index - 1):
            return True
        if sentence.words[index] == "close":
            return after in ("together", "to")
        if after == "mixture":
            return bool(self.verbs) and sentence.stems[index] in self._listing.heads
        is_subject = sentence.word(index + 2) in _FINITE and self._in_name(index)
        return is_subject or after in _FINITE or after in ("of", ":")

    def _goes_on(self, index: int, end: int, joint: int) -> bool:
        """Return True if the word after "and" or a comma is the next command, and not the next item of a list."""
        sentence, vocabulary = self.sentence, self._vocabulary
        word, after = sentence.words[index], sentence.word(index + 1)
        if after in grammar.ARTICLES or after in grammar.PRONOUNS:
            return True
        if self._in_name(index) and self.verbs:
            return False
        follows_verb = bool(self.verbs) and self.verbs[-1].end >= joint - (sentence.word(joint - 1) == ",")
        if word in vocabulary.mostly_nouns:
            is_phrase = end > index + 1 and not (after == "in" and sentence.stems[index] in self._listing.heads)
            return follows_verb or not self.verbs or is_phrase or self._acts(index)
        if word in vocabulary.mostly_adjectives and self._describes(index, joint):
            return False
        is_alternative = sentence.words[joint] == "or" and not follows_verb
        if is_alternative and self._modifies(index):
            return False
        tool_end = self._tool_end(index)
        return not (tool_end > end or (tool_end and is_alternative))

    def _acts(self, index: int) -> bool:
        """Return True if a word that is mostly a noun is a verb here: "..., and peel", "and rest for 5 minutes"."""
        sentence = self.sentence
        is_verb, after = sentence.tags[index] in ("VB", "VBP"), sentence.word(index + 1)
        if sentence.stems[index] in self._listing.by_word or sentence.words[index] in self._vocabulary.food_verbs:
            return is_verb and after in ("lightly", "well", "generously", "liberally")
        if sentence.words[index] in self._vocabulary.places:
            return False  # "and pinch black pepper"
        has_object = bool(after) and sentence.stems[index + 1] in self._listing.heads
        is_food = self._foods.exact((sentence.stems[index],)) or sentence.words[index] in self._vocabulary.parts
        return is_verb or has_object or after in ("for", "until") or (not is_food and self._says_how(index + 1))

    def _says_how(self, index: int) -> bool:
        """Return True if the words from here say how something is cooked: "in the butter", "for an hour", "gently"."""
        word = self.sentence.word(index)
        return word in _HOW or word[:1].isdigit() or grammar.is_adverb(word)

    def _describes(self, index: int, joint: int) -> bool:
        """Return True if the word is an adjective: "serve hot or warm", not "..., and cool for an hour"."""
        sentence = self.sentence
        if sentence.tags[joint - 1] != "JJ" and sentence.words[joint] != "or":
            return False
        before = sentence.word(joint - 1)
        return before in ("hot", "cold", "chilled", "warm") or (sentence.tags[index] == "JJ" and self._modifies(index))

    def _modifies(self, index: int) -> bool:
        """Return True if the word describes the noun after it: "or roasting tin", but not "or grill chicken"."""
        sentence = self.sentence
        is_before_noun = sentence.tag(index + 1).startswith(("NN", "JJ"))
        return is_before_noun and sentence.dependency(index).label in ("compound", "amod")

    def _follows_opening(self, index: int, at: int) -> bool:
        """Return True for a first verb with no comma before it: "In a Dutch oven brown the veal"."""
        sentence, vocabulary = self.sentence, self._vocabulary
        word, after = sentence.words[index], sentence.word(index + 1)
        if after in grammar.ARTICLES:
            return True
        if word in vocabulary.places or word in vocabulary.mostly_nouns or self._tool_end(index):
            return self._tool_end(at) == at + 1 and after not in grammar.JOINTS and self._tool_end(index) <= index + 1
        if sentence.words[0] in grammar.PREPOSITIONS and sentence.tags[at] not in ("JJ", "CD", "VBN"):
            return after not in grammar.JOINTS and not (after and self._tool_end(index + 1))
        return sentence.tags[index] in ("VB", "VBP")

    def _runs_on(self, index: int, end: int, at: int) -> bool:
        """Return True if a new command follows with no joint: "pour into pans bake for an hour"."""
        sentence, vocabulary = self.sentence, self._vocabulary
        word = sentence.words[index]
        if self._tool_end(at) and sentence.tags[index] in ("VB", "NN") and self._in_fronted_place(at):
            return word not in vocabulary.places and word not in vocabulary.mostly_nouns and not self._tool_end(index)
        if sentence.word(end) in ("the", "a") and word not in vocabulary.places and word not in vocabulary.parts:
            return end == index + 1 and sentence.word(end + 1) not in grammar.SHARES
        is_noun = word in vocabulary.mostly_nouns or word in vocabulary.places or word in vocabulary.mixture_labels
        is_cooking = vocabulary.actions.heats(vocabulary.actions.labels.get(word, "")) and not self._tool_end(index)
        is_plain = not is_noun and word not in vocabulary.mostly_adjectives and word not in self._listing.by_word
        is_verb = is_cooking or sentence.tags[index] in ("VB", "VBP")
        says_how = sentence.word(end) in ("for", "at", "into", "until") or sentence.word(end).isdigit()
        return is_verb and is_plain and says_how and sentence.tags[at][:2] == "NN"

    def _in_fronted_place(self, index: int) -> bool:
        """Return True if the word ends a place that comes before its verb: "... and in a small skillet cook"."""
        words = self.sentence.words[self.verbs[-1].end : index]
        return any(pair in (("and", "in"), ("then", "in"), ("and", "with")) for pair in pairwise(words))

    def _is_purpose(self, index: int, to: int) -> bool:
        """Return True if the verb after "to" is done: "toss to coat", but not "add to cream" or "season to taste"."""
        sentence, vocabulary = self.sentence, self._vocabulary
        word = sentence.words[index]
        if self._in_name(index) or sentence.stems[index] in self._listing.heads:
            return False
        if "use" in sentence.words[self.verbs[-1].end if self.verbs else 0 : to]:
            return True
        if not self.verbs or word in vocabulary.purposes or word in vocabulary.places:
            return False
        is_place = word in vocabulary.mixture_labels and vocabulary.manner(self.verbs[-1].action) is Manner.ADDS
        if is_place or word in vocabulary.mostly_nouns or self._tool_end(index):
            return sentence.tags[index] == "VB" and sentence.word(index + 1) in grammar.ARTICLES
        return True

    def _gerund(self, index: int) -> Verb | None:
        """Return the verb of "cook, stirring often" or "before serving", but none for "boiling water"."""
        sentence, vocabulary = self.sentence, self._vocabulary
        base = vocabulary.gerunds.get(sentence.words[index])
        label = vocabulary.verbs.at(base, sentence.words, index) if base else None
        if label is None or self._in_name(index) or base == "work":
            return None
        _, before = self._before(index)
        if self._helper is not None or before in ("before", "after", "by", "while", "whilst"):
            return None if self._tool_end(index) else Verb(index, *label, Form.GERUND)
        stem, after = sentence.stems[index], sentence.word(index + 1)
        if before == "," and after in grammar.ARTICLES:
            return Verb(index, *label, Form.GERUND)
        if after == "time" or self._tool_end(index) or stem in self._listing.heads or stem in vocabulary.mixture_labels:
            return None
        if grammar.is_adverb(after) or after in ("often", "once", "frequently"):
            is_verb = before not in grammar.PREPOSITIONS
        elif before in (",", "and", ""):
            may_describe = vocabulary.actions.heats(label[1]) or vocabulary.actions.is_a(label[1], "soak")
            is_verb = not (may_describe and self._modifies(index))  # ", simmering stock"
        else:
            may_be = sentence.tag(index - 1).startswith("NN") and sentence.tags[index] == "VBG" and base != "run"
            is_verb = may_be and (after in grammar.ARTICLES or sentence.dependency(index).label in ("advcl", "xcomp"))
        return Verb(index, *label, Form.GERUND) if is_verb else None

    def _passive(self, index: int) -> Verb | None:
        """Return the verb of "the eggs are then added", "it was fried" or "serve topped with cream"."""
        sentence = self.sentence
        base = self._vocabulary.participles.get(sentence.words[index])
        label = self._vocabulary.verbs.at(base, sentence.words, index) if base else None
        if label is None:
            return None
        is_served = bool(self.verbs) and self.verbs[-1].action == "serve" and sentence.word(index + 1) == "with"
        before = self._before(index)[1]
        is_told = before in ("i", "we") or (before in ("and", "then", ",") and sentence.tags[index] == "VBD")
        if is_told and not {"i", "we"}.isdisjoint(sentence.words[:index]) and base != "make":
            return Verb(index, *label, Form.COMMAND)  # "I fried the onions and added the rice."
        may_be_done = before in ("is", "are", "was", "were", "get", "gets", "then") and base != "make"
        dependencies = map(sentence.dependency, range(len(sentence.words)))
        is_done = may_be_done and (self._says_how(label[0]) or Dependency("nsubjpass", index) in dependencies)
        follows_passive = bool(self.verbs) and self.verbs[-1].form is Form.PASSIVE
        goes_on = follows_passive and before in ("and", "then", ",") and sentence.dependency(index).label == "conj"
        return Verb(index, *label, Form.PASSIVE) if is_served or is_done or goes_on else None

    def _may_be_command(self) -> bool:
        """Return True if a sentence with no verb may begin with a misspelt one: "Wisk the eggs"."""
        sentence, vocabulary = self.sentence, self._vocabulary
        word, stem = sentence.words[0], sentence.stems[0]
        if not word.isalpha() or word in grammar.FUNCTION_WORDS or sentence.heading_end or self._tool_end(0):
            return False
        if (
            stem in self._listing.by_word
            or stem in vocabulary.mixture_labels
            or self._foods.spans(tuple(sentence.stems[:1]))
        ):
            return False
        said = sentence.tags[: self.remarks[0].start if self.remarks else None]
        is_bare = {"VBZ", "VBD", "MD"}.isdisjoint(said) and not word.endswith(("s", "ed", "ing"))
        return not self._in_name(0) and is_bare and sentence.tags[0] != "PRP"

    def _unknown(self, index: int) -> Verb | None:
        """Return a command that the lexicon lacks, if spaCy tags it as one: "Tint the icing"."""
        sentence = self.sentence
        word = sentence.words[index]
        if sentence.tags[index] != "VB" or word in ("do", "see", "use") or word in grammar.HELPERS:
            return None
        if sentence.stems[index] in self._listing.by_word or not word.isalpha():
            return None
        before = self._before(index)[1]
        if not before or (before in (";", "then", "and", ",") and sentence.word(index + 1) in grammar.ARTICLES):
            return Verb(index, index + 1, UNKNOWN_ACTION, Form.COMMAND, known=False)
        return None

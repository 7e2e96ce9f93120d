"""Finds the verbs of a sentence that tell the cook to do something.

The lexicon proposes, the place in the sentence decides, and spaCy's tags and dependencies settle what is left.
"""

from dataclasses import dataclass
from enum import Enum, auto

from kg.text import grammar
from kg.text.listing import Listing
from kg.text.sentences import Sentence
from kg.text.step_words import StepWords

UNKNOWN_ACTION = "prepare"
"""The action of a verb that the lexicon lacks."""


class Form(Enum):
    """How a verb stands in its sentence."""

    COMMAND = auto()
    GERUND = auto()
    """ ", stirring often", "before serving"."""
    PURPOSE = auto()
    """ "toss to coat"."""
    PASSIVE = auto()
    """ "the eggs are added"."""


@dataclass(slots=True)
class Verb:
    """Words `start` to `end` of a sentence, and the action that they name."""

    start: int
    end: int
    action: str
    form: Form
    known: bool = True


@dataclass(slots=True)
class Remark:
    """Words that ask for nothing: "until the cheese melts", "do not stir". `opener` is the first."""

    start: int
    end: int
    opener: str


class VerbFinder:
    """One pass over one sentence, which fills `verbs` and `remarks`."""

    def __init__(self, sentence: Sentence, listing: Listing, vocabulary: StepWords) -> None:
        self.verbs: list[Verb] = []
        self.remarks: list[Remark] = []
        self._sentence = sentence
        self._listing = listing
        self._vocabulary = vocabulary
        self._helper: int | None = None
        index = 0
        while index < len(sentence.words):
            index = self._read(index)

    def _read(self, index: int) -> int:
        """Take in the word at `index`, and return where to go on."""
        word = self._sentence.words[index]
        if self._opens_remark(index):
            end = self._remark_end(index)
            self.remarks.append(Remark(index, end, word))
            return end
        if word in grammar.HELPERS and self._helps(index):
            self._helper = index
            return index + 1
        if word in grammar.FUNCTION_WORDS:
            return index + 1
        verb = self._command(index) or self._gerund(index) or self._passive(index) or self._unknown(index)
        if verb is None:
            return index + 1
        if self._helper is not None:
            if self._sentence.words[self._helper + 1 : index] in ([], ["to"]):
                verb.start = self._helper
            verb.form = Form.COMMAND
            self._helper = None
        self.verbs.append(verb)
        return verb.end

    def _before(self, index: int) -> tuple[int, str]:
        """The nearest earlier word that is no adverb, with its index. It is empty at the start of the sentence."""
        index -= 1
        while index >= 0 and grammar.is_adverb(self._sentence.words[index]):
            index -= 1
        return index, self._sentence.word(index)

    def _helps(self, index: int) -> bool:
        """ "Let the dough rise" and "continue cooking" are one action each. "Leave for an hour" has no helper."""
        vocabulary = self._vocabulary
        for ahead in range(index + 1, min(index + 8, len(self._sentence.words))):
            word = self._sentence.words[ahead]
            if word in grammar.BREAKS or word in grammar.CONDITIONS or word == ",":
                break
            if word in vocabulary.gerunds and ahead == index + 1:
                return True
            bare = self._sentence.words[index].startswith("let") or self._sentence.words[ahead - 1] == "to"
            if word in vocabulary.actions.labels and bare:
                return True
        return False

    def _command(self, index: int) -> Verb | None:
        sentence = self._sentence
        label = self._vocabulary.verbs.at(sentence.words[index], sentence.words, index)
        if label is None:
            return None
        at, before = self._before(index)
        if self._helper is not None and before not in grammar.ARTICLES and not self._in_name(index):
            return Verb(index, *label, Form.COMMAND)
        if before == "to":
            return Verb(index, *label, Form.PURPOSE) if self._is_purpose(index, at) else None
        return Verb(index, *label, Form.COMMAND) if self._commands(index, label[0]) else None

    def _commands(self, index: int, end: int) -> bool:
        """ "Brown beef" and "season with salt" are commands, whatever their tags. "Add flour and cream" has one."""
        sentence = self._sentence
        at, before = self._before(index)
        after = sentence.word(end)
        if after in ("of", "is", "are", "will", "should", ":") and end == index + 1:
            return False
        if not before or before in grammar.BREAKS:
            return before in ("", ";", "then") or not self._in_name(index)
        if before in grammar.JOINTS:
            return self._goes_on(index, end, at)
        if before in grammar.ARTICLES or before in grammar.PREPOSITIONS or self._in_name(index):
            return False
        return self._runs_on(index, end, at)

    def _goes_on(self, index: int, end: int, joint: int) -> bool:
        """After "and" or a comma stands either the next command or the next item of a list."""
        sentence, vocabulary = self._sentence, self._vocabulary
        word, after = sentence.words[index], sentence.word(index + 1)
        if after in grammar.ARTICLES or after in grammar.PRONOUNS:
            return True
        if self._in_name(index) and self.verbs:
            return False
        follows_verb = bool(self.verbs) and self.verbs[-1].end >= joint - (sentence.word(joint - 1) == ",")
        if word in vocabulary.mostly_nouns:
            return follows_verb or not self.verbs or after == "together" or self._acts(index)
        if word in vocabulary.mostly_adjectives and self._describes(index, end, joint):
            return False
        tool = vocabulary.tools.at(sentence.stems[index], sentence.stems, index)
        return not (tool and (tool[0] > end or (sentence.words[joint] == "or" and not follows_verb)))

    def _acts(self, index: int) -> bool:
        """ "..., and peel" or "and rest for 5 minutes", where no listed food has that name."""
        sentence = self._sentence
        if sentence.stems[index] in self._listing.by_word or sentence.words[index] in self._vocabulary.food_verbs:
            return sentence.word(index + 1) in ("lightly", "well", "generously", "liberally") and (
                sentence.tags[index] == "VB"
            )
        return sentence.tags[index] in ("VB", "VBP") or sentence.word(index + 1) in ("for", "until")

    def _describes(self, index: int, end: int, joint: int) -> bool:
        """ "until thick and smooth" and "a large, dry pan", but not "until thick, and cool for an hour"."""
        sentence = self._sentence
        after_remark = bool(self.remarks) and self.remarks[-1].end >= joint
        if after_remark and self.remarks[-1].opener.startswith(("unt", "til")):
            return end == index + 1 and sentence.word(end) not in ("for", "completely", "slightly", "to", "into")
        return sentence.deps[index] == "amod" and sentence.tags[joint - 1] == "JJ"

    def _runs_on(self, index: int, end: int, at: int) -> bool:
        """With no comma before it: "In a pan brown the veal", "Preheat to 180C Wrap the garlic"."""
        sentence, vocabulary = self._sentence, self._vocabulary
        word, after = sentence.words[index], sentence.word(index + 1)
        if self.remarks and self.remarks[-1].end > at:
            return True
        if not self.verbs:
            is_tool = vocabulary.tools.at(sentence.stems[index], sentence.stems, index) is not None
            modifies = sentence.tags[at] in ("JJ", "CD", "VBN") and at == index - 1
            nominal = word in vocabulary.places or word in vocabulary.mostly_nouns or is_tool or modifies
            if sentence.words[0] in grammar.PREPOSITIONS and not nominal and after not in grammar.JOINTS:
                return after not in ("bowl", "pan", "pot", "dish", "skillet", "saucepan")
            return after in grammar.ARTICLES or (sentence.tags[index] in ("VB", "VBP") and not nominal)
        written = sentence.text[slice(*sentence.spans[index])]
        capital = written.istitle() and sentence.written(at, at + 1)[-1:].islower() is False
        return (after in ("the", "a") and word not in vocabulary.places and word not in vocabulary.parts) or (
            capital and end < len(sentence.words) - 1 and sentence.written(end, end + 1).islower()
        )

    def _in_name(self, index: int) -> bool:
        """ "brown" in "brown sugar" and "mix" in "cake mix", where the recipe lists those."""
        stems, pairs = self._sentence.stems, self._listing.pairs
        return (index + 1 < len(stems) and (stems[index], stems[index + 1]) in pairs) or (
            index > 0 and (stems[index - 1], stems[index]) in pairs and stems[index - 1] not in grammar.JOINTS
        )

    def _is_purpose(self, index: int, to: int) -> bool:
        """ "toss to coat" and "use a fork to fluff", but not "bring to boil", "add to cream" or "season to taste"."""
        sentence, vocabulary = self._sentence, self._vocabulary
        word = sentence.words[index]
        if not self.verbs:
            return "use" in sentence.words[:to] and word not in vocabulary.mostly_nouns
        if word in vocabulary.purposes or word in vocabulary.places or self._in_name(index):
            return False
        if word in vocabulary.mostly_nouns or sentence.stems[index] in self._listing.heads:
            return False
        is_noun = word in vocabulary.mixture_labels or word in vocabulary.equipments.labels
        return not is_noun or (sentence.tags[index] == "VB" and self.verbs[-1].action not in ("add", "transfer"))

    def _gerund(self, index: int) -> Verb | None:
        """ ", stirring often" and "before serving", but not "boiling water" or "the topping"."""
        sentence, vocabulary = self._sentence, self._vocabulary
        base = vocabulary.gerunds.get(sentence.words[index])
        label = vocabulary.verbs.at(base, sentence.words, index) if base else None
        if label is None or self._in_name(index):
            return None
        _, before = self._before(index)
        if self._helper is None:
            if before not in (",", "before", "after", "by", "while", "and", "keep", "") and not (
                sentence.deps[index] in ("advcl", "xcomp") and before not in grammar.FUNCTION_WORDS
            ):
                return None
            stem = sentence.stems[index]
            tool = vocabulary.tools.at(stem, sentence.stems, index)
            is_noun = tool or stem in self._listing.heads or stem in vocabulary.mixture_labels
            if before not in ("before", "after", "by") and (is_noun or sentence.deps[index] in ("amod", "compound")):
                return None
        return Verb(index, *label, Form.GERUND)

    def _passive(self, index: int) -> Verb | None:
        """ "The eggs are then added", and "serve topped with cream"."""
        sentence = self._sentence
        base = self._vocabulary.participles.get(sentence.words[index])
        label = self._vocabulary.verbs.at(base, sentence.words, index) if base else None
        if label is None:
            return None
        if self.verbs and self.verbs[-1].action == "serve" and sentence.word(index + 1) == "with":
            return Verb(index, *label, Form.GERUND)
        is_passive = any(
            head == index and dep == "nsubjpass" for head, dep in zip(sentence.heads, sentence.deps, strict=True)
        )
        return Verb(index, *label, Form.PASSIVE) if is_passive else None

    def _unknown(self, index: int) -> Verb | None:
        """A command that the lexicon lacks is taken on spaCy's word: "Tint the icing"."""
        sentence = self._sentence
        if sentence.tags[index] != "VB" or self._before(index)[1] not in ("", ";", "then", "and", ","):
            return None
        word = sentence.words[index]
        if word in ("use", "do", "see") or word in grammar.HELPERS or sentence.stems[index] in self._listing.by_word:
            return None
        is_clear = index == 0 or sentence.word(index + 1) in grammar.ARTICLES
        return (
            Verb(index, index + 1, UNKNOWN_ACTION, Form.COMMAND, known=False) if is_clear and word.isalpha() else None
        )

    def _opens_remark(self, index: int) -> bool:
        sentence = self._sentence
        word = sentence.words[index]
        if word in grammar.CONDITIONS:
            if word == "once" and sentence.deps[index] != "mark" and self.verbs and sentence.word(index - 1) != "then":
                return sentence.word(index + 1) in grammar.ARTICLES
            return not (word == "while" and sentence.word(index + 1) in self._vocabulary.gerunds)
        if word in ("as", "after", "before", "that"):
            return sentence.deps[index] in ("mark", "nsubj") or sentence.word(index + 1) == "soon"
        if word in ("make", "making", "take", "taking"):
            return sentence.word(index + 1) in ("sure", "certain", "care")
        return word in grammar.NEGATIONS or word in grammar.MODALS

    def _remark_end(self, start: int) -> int:
        """A remark runs to the next command: "until golden and serve", "when hot add the oil"."""
        sentence, vocabulary = self._sentence, self._vocabulary
        fronted = not self.verbs and sentence.words[start] in grammar.CONDITIONS
        for index in range(start + 1, len(sentence.words)):
            word = sentence.words[index]
            if word in grammar.BREAKS or (word == "before" and sentence.word(index + 1) in vocabulary.gerunds):
                return index
            after = sentence.word(index + 1)
            if word == "," and (fronted or not self._continues_remark(index + 1)):
                return index
            if word == "and" and self._is_new_command(index + 1, start):
                return index
            is_command = word in vocabulary.actions.labels and word not in vocabulary.mostly_adjectives
            if (
                fronted
                and is_command
                and index > start + 1
                and "," not in sentence.words[index:]
                and (after in grammar.ARTICLES or word in ("add", "remove", "pour", "stir"))
            ):
                return index
        return len(sentence.words)

    def _continues_remark(self, index: int) -> bool:
        """ "until light, fluffy and pale"."""
        sentence = self._sentence
        word = sentence.word(index)
        is_adjective = index < len(sentence.words) and sentence.tags[index] == "JJ"
        return is_adjective and word not in self._vocabulary.actions.labels and word not in grammar.FUNCTION_WORDS

    def _is_new_command(self, index: int, remark: int) -> bool:
        """ "until tender and drain" has one. "until the onions soften and turn gold" has none."""
        sentence, vocabulary = self._sentence, self._vocabulary
        while grammar.is_adverb(sentence.word(index)):
            index += 1
        word = sentence.word(index)
        if word in ("let", "allow", "continue"):
            return True
        if word not in vocabulary.actions.labels or self._in_name(index):
            return False
        after = sentence.word(index + 1)
        if after in grammar.ARTICLES or after == "aside":
            return True
        if word in vocabulary.mostly_adjectives or word in vocabulary.mostly_nouns or word in vocabulary.places:
            return after == "with"
        head = sentence.heads[index]
        return not (remark < head < index and sentence.tags[head] in ("VBP", "VB") and sentence.deps[index] == "conj")

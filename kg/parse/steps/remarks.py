"""Finds the parts of a sentence that ask for nothing: "until the cheese melts", "do not stir", "it will thicken"."""

from dataclasses import dataclass

from kg.parse import grammar
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.sentences import Sentence

_LONGEST_SUBJECT = 5
_BEFORE_NO_COMMAND = grammar.ARTICLES | grammar.MODALS | grammar.COPULAS | {"to", "you", "not"}
_OPENERS = grammar.REMARK_OPENERS | {"enough", "the", "used", "beginning", "starting", "ending"}
_FRONTED = grammar.CONDITIONS | {"to", "before", "after"}


@dataclass(slots=True)
class RemarkSpan:
    """Words `start` to `end` of a sentence. `opener` is the first."""

    start: int
    end: int
    opener: str


class RemarkFinder:
    """Finds the remarks of one sentence."""

    def __init__(self, sentence: Sentence, listing: IngredientIndex) -> None:
        self.sentence, self.listing, self.vocabulary = sentence, listing, listing.vocabulary

    def remark_at(self, index: int, after_verb: bool) -> RemarkSpan | None:
        """Return the remark that begins at `index`, if one does."""
        if (word := self.sentence.words[index]) not in _OPENERS:
            return None
        before, after = self.sentence.word(index - 1), self.sentence.word(index + 1)
        if after_verb and self._is_aside(index, before, word, after):
            return RemarkSpan(index, self._end(index + 2, fronted=False), word)
        if word not in grammar.REMARK_OPENERS or not self._opens(index, before, word, after, after_verb):
            return None
        if after in self.vocabulary.word_lists["aside"] and after_verb and word in ("if", "when", "where", "as"):
            return RemarkSpan(index, index + 2, word)
        is_next = word in ("when", "once") and before in ("and", "then", ";")
        return RemarkSpan(index, self._end(index, fronted=is_next or (not after_verb and word in _FRONTED)), word)

    def _is_aside(self, index: int, before: str, word: str, after: str) -> bool:
        """Return True for "the pan used to brown the meat", "to keep it moist" and "; the dough will be soft"."""
        return (
            (word == "to" and before != "enough" and after in self.vocabulary.word_lists["aim"])
            or (word == "enough" and after == "to" and before in grammar.SIZES)
            or (word == "the" and before in grammar.BREAKS and before != "then" and self._is_statement(index))
            or (word == "used" and after in ("to", "for"))
            or (word in ("beginning", "starting", "ending") and after in ("and", "with"))
        )

    def _opens(self, index: int, before: str, word: str, after: str, after_verb: bool) -> bool:
        """Return True if the word opens a remark: "once it boils", but not "turning once" or "serve as a dip"."""
        sentence, is_gerund = self.sentence, after in self.vocabulary.gerunds
        if word == "once" and after_verb:
            return self._opens_clause(index) or after in grammar.ARTICLES or before == "then"
        is_idiom = (before, word) == ("or", "so") or sentence.words[: index + 2] == ["be", "sure", "to"]
        if is_idiom or (word in ("after", "before") and is_gerund):
            return False
        if word == "to":
            return index == 0 and (after in self.vocabulary.word_lists["aim"] or after in ("test", "check"))
        if word in ("while", "whilst"):
            return not is_gerund or sentence.word(index + 2) in grammar.COPULAS
        if word in ("as", "after", "before", "that"):
            return after == "soon" or (after not in ("much", "many") and self._opens_clause(index))
        if word in ("make", "making", "take", "taking"):
            return after in ("sure", "certain", "care")
        is_modal = after != "of" and sentence.tags[index] == "MD" and not before[:1].isnumeric()
        return is_modal or word not in grammar.MODALS

    def _opens_clause(self, index: int) -> bool:
        """Return True if a finite verb follows before any joint: "as it cools", but not "as a dip"."""
        for word, tag in zip(self.sentence.words[index + 1 :], self.sentence.tags[index + 1 :], strict=True):
            if word in grammar.JOINTS or word in grammar.CONDITIONS:
                break
            if tag in ("VBZ", "VBP", "VBD", "MD") or word in ("you", "they", "we"):
                return True
        return False

    def _end(self, start: int, fronted: bool) -> int:
        """Return where the remark ends, which is at the next command: "until golden and serve"."""
        sentence = self.sentence
        is_complete = fronted and "," not in sentence.words[start:]
        for index in range(start + 1, len(sentence.words)):
            word = sentence.words[index]
            if (
                word in grammar.BREAKS
                or (word == "before" and self._is_next_action(index))
                or (word == "," and (fronted or not (self._is_adjective(index + 1) or self._is_statement(index + 1))))
                or (word == "and" and self._is_new_command(index + 1, start))
                or (is_complete and index > start + 1 and self._is_plain_command(index))
            ):
                return index
            is_complete |= fronted and word in grammar.COPULAS
        return len(sentence.words)

    def _is_next_action(self, before: int) -> bool:
        """Return True for "until cool before slicing", but not for "until just before boiling"."""
        return self.sentence.word(before + 1) in self.vocabulary.gerunds and self.sentence.word(before - 2) != "until"

    def _is_adjective(self, index: int) -> bool:
        """Return True if the word goes on with a list of states: "until light, fluffy and pale"."""
        word = self.sentence.word(index)
        if not word or word in grammar.FUNCTION_WORDS:
            return False
        if word in self.vocabulary.actions.labels:
            return word in self.vocabulary.mostly_adjectives and self.sentence.word(index + 1) in ("and", ",")
        return self.sentence.tags[index] == "JJ"

    def _is_statement(self, start: int) -> bool:
        """Return True if a subject and its verb begin here: "until the rice is soft, and the stock has gone"."""
        sentence = self.sentence
        start += sentence.word(start) in ("and", "or")
        word = sentence.word(start)
        is_verb = word in self.vocabulary.verb_forms and sentence.stems[start] not in self.listing.heads
        if is_verb or not word.isalpha():
            return False
        for index in range(start, min(start + _LONGEST_SUBJECT, len(sentence.words))):
            is_finite = sentence.words[index] in grammar.COPULAS or sentence.tags[index] in ("VBZ", "MD")
            if index > start and is_finite:
                return word not in grammar.PREPOSITIONS and word not in grammar.HELPERS
            if sentence.words[index] in grammar.JOINTS or sentence.words[index] in grammar.REMARK_OPENERS:
                break
        return False

    def _is_plain_command(self, index: int) -> bool:
        """Return True for "add" in "When the fat is hot add the onion", but not for "add" in "ready to add the"."""
        word, vocabulary = self.sentence.words[index], self.vocabulary
        if word not in vocabulary.actions.labels or self.sentence.word(index - 1) in _BEFORE_NO_COMMAND:
            return False
        after = self.sentence.word(index + 1)
        if after in grammar.ARTICLES or after in grammar.PRONOUNS or word in ("add", "remove", "pour", "stir"):
            following = self.sentence.word(index + 2)
            return word not in vocabulary.mostly_adjectives or following not in vocabulary.actions.labels
        return word not in vocabulary.ambiguous and (after in ("with", "into") or after.endswith("ly"))

    def _is_new_command(self, index: int, remark: int) -> bool:
        """Return True for "drain" in "until tender and drain", not for "turn" in "until they soften and turn gold"."""
        sentence, vocabulary = self.sentence, self.vocabulary
        while grammar.is_adverb(sentence.word(index)):
            index += 1
        word, after = sentence.word(index), sentence.word(index + 1)
        if word in ("let", "allow", "continue"):
            return True
        if word not in vocabulary.actions.labels or self.listing.is_in_name(sentence.stems, index):
            return False
        if after in grammar.ARTICLES or after in ("aside", "into", "over", "onto"):
            return True
        if word in vocabulary.mostly_adjectives or word in vocabulary.nouns:
            return after == "with"
        has_subject = any(tag in ("VBP", "VB") for tag in sentence.tags[remark:index])
        return after not in grammar.COPULAS and not (has_subject and self._is_second_verb(index, remark))

    def _is_second_verb(self, index: int, remark: int) -> bool:
        label, head = self.sentence.dependency(index)
        return label == "conj" and remark < head < index and self.sentence.tags[head] in ("VBP", "VB")

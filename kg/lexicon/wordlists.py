"""The lists of words in `ontology/lines/` that names and ingredient lines are read with."""

from functools import lru_cache

from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import singular, words_of
from kg.vocabulary import CG, SKOS

Words = tuple[str, ...]


class WordList:
    """Phrases of one or more words, to be found in a sequence of words."""

    def __init__(self, phrases: set[Words]) -> None:
        self.phrases = phrases
        self.single = frozenset(phrase[0] for phrase in phrases if len(phrase) == 1)
        self.words = frozenset(word for phrase in phrases for word in phrase)
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len)}
        self._firsts = frozenset(self._longest)
        self.begins = self._firsts.__contains__
        """Whether a phrase opens with a word."""

    def __contains__(self, word: str) -> bool:
        return word in self.single

    def __or__(self, other: "WordList") -> "WordList":
        return WordList(self.phrases | other.phrases)

    def at(self, words: Words, start: int) -> int:
        """The length of the longest phrase that begins at `start`, or 0."""
        length = self._longest.get(words[start], 0) if start < len(words) else 0
        while length and (start + length > len(words) or words[start : start + length] not in self.phrases):
            length -= 1
        return length

    def within(self, words: Words) -> bool:
        """Whether any of the phrases occurs in `words`."""
        if self._firsts.isdisjoint(words):
            return False
        return not self.single.isdisjoint(words) or any(self.at(words, n) for n in range(len(words) - 1))

    def is_all(self, words: Words) -> bool:
        """Whether `words` are just one of the phrases."""
        return words in self.phrases

    def without(self, words: Words) -> Words:
        """`words` less the phrases in them."""
        kept, at = list[str](), 0
        while at < len(words):
            length = self.at(words, at)
            kept += words[at : at + (not length)]
            at += length or 1
        return tuple(kept)


class WordLists(dict[str, WordList]):
    """Each `cg:WordList` by its key, made when it is first asked for. Words are compared by their `stem`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._spellings = {
            singular(other): usual
            for entry in lexicon.of_type(CG.Spelling)
            for usual in entry.values(SKOS.prefLabel)
            for other in entry.values(SKOS.altLabel)
        }
        self.stem = lru_cache(1 << 15)(self._stem)
        self.stems = lru_cache(1 << 14)(self._stems)
        self._phrases = {entry.key: entry.values(CG.word) for entry in lexicon.of_type(CG.WordList)}

    def __missing__(self, key: str) -> WordList:
        return self.setdefault(key, WordList(set(filter(None, map(self.stems, self._phrases.get(key, ()))))))

    def _stem(self, word: str) -> str:
        """A plain word in the singular and in its usual spelling: "chillies" gives chili."""
        one = singular(word)
        return self._spellings.get(one, one)

    def _stems(self, text: str) -> Words:
        """The stem of each word of `text`."""
        return tuple(map(self.stem, words_of(text)))

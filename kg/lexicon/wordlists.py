"""The lists of words in `ontology/lines/` that names and ingredient lines are read with."""

from functools import cache, lru_cache

from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import singular, words_of
from kg.vocabulary import CG, SKOS

Words = tuple[str, ...]


class WordList:
    """Phrases of one or more words, to be found in a sequence of words."""

    def __init__(self, phrases: set[Words]) -> None:
        self._phrases = phrases
        self.single = frozenset(phrase[0] for phrase in phrases if len(phrase) == 1)
        self._words = frozenset(word for phrase in phrases for word in phrase)
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len)}

    def __contains__(self, word: str) -> bool:
        return word in self.single

    def __or__(self, other: "WordList") -> "WordList":
        return WordList(self._phrases | other._phrases)

    def begins(self, word: str) -> bool:
        """Whether a phrase opens with this word."""
        return word in self._longest

    def has(self, word: str) -> bool:
        """Whether any phrase has this word."""
        return word in self._words

    def at(self, words: Words, start: int) -> int:
        """The length of the longest phrase that begins at `start`, or 0."""
        if start >= len(words) or words[start] not in self._longest:
            return 0
        for length in range(min(self._longest[words[start]], len(words) - start), 0, -1):
            if words[start : start + length] in self._phrases:
                return length
        return 0

    def within(self, words: Words) -> bool:
        """Whether any of the phrases occurs in `words`."""
        return any(word in self._longest and self.at(words, n) for n, word in enumerate(words))


class WordLists:
    """Each `cg:WordList` by its key. Words are compared by their `stem`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._spellings = {
            singular(other): usual
            for entry in lexicon.of_type(CG.Spelling)
            for usual in entry.values(SKOS.prefLabel)
            for other in entry.values(SKOS.altLabel)
        }
        self.stem = lru_cache(1 << 16)(self._stem)
        self.stems = lru_cache(1 << 16)(self._stems)
        self._phrases = {entry.key: entry.values(CG.word) for entry in lexicon.of_type(CG.WordList)}
        self._list = cache(lambda key: WordList(set(filter(None, map(self.stems, self._phrases.get(key, ()))))))

    def __getitem__(self, key: str) -> WordList:
        return self._list(key)

    def _stem(self, word: str) -> str:
        """A plain word in the singular and in its usual spelling: "chillies" gives chili."""
        one = singular(word)
        return self._spellings.get(one, one)

    def _stems(self, text: str) -> Words:
        """The stem of each word of `text`."""
        return tuple(map(self.stem, words_of(text)))

"""Gives sentences spaCy's tags and dependencies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kg.text.sentences import Sentence
from kg.text.step_words import StepWords

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH = 128
_OPENERS = frozenset({"in", "on", "with", "using", "meanwhile", "when", "once", "after", "for", "to", "while", "if"})


def annotate(sentences: Sequence[Sentence], nlp: "Language", vocabulary: StepWords) -> None:
    """Fill in `tags`, `deps` and `heads`.

    spaCy takes many imperatives for nouns, so the paper parses a sentence with no verb again, behind "you".
    The lexicon shows beforehand where a command begins, so here "you" goes in at once and one parse is enough.
    """
    from spacy.tokens import Doc

    places = [_places(sentence, vocabulary) for sentence in sentences]
    # Without the zone, the vocabulary would keep every word of a large collection.
    with nlp.memory_zone():
        docs = (Doc(nlp.vocab, words=_words(*pair)) for pair in zip(sentences, places, strict=True))
        for sentence, place, doc in zip(sentences, places, nlp.pipe(docs, batch_size=_BATCH), strict=True):
            _copy(doc, place, sentence)


def _places(sentence: Sentence, vocabulary: StepWords) -> list[int]:
    """The index of each word that spaCy is to see, with -1 for an added "you": "In a pan, (you) brown beef"."""
    words = sentence.words
    places = []
    awaited, opens = words[0] in _OPENERS, True
    for index, word in enumerate(words):
        commands = word in vocabulary.actions.labels or word in ("let", "allow", "use")
        if opens and (commands or (word.endswith("ly") and sentence.word(index + 1) in vocabulary.actions.labels)):
            places.append(-1)
            awaited = False
        places.append(index)
        opens = word in (";", ":") or (awaited and word == ",")
    return places


def _words(sentence: Sentence, places: Sequence[int]) -> list[str]:
    words = ["you" if place < 0 else sentence.words[place] for place in places]
    # spaCy cannot store the lone surrogates that JSON may carry.
    return [word if word.isprintable() else "?" for word in words]


def _copy(doc: "Doc", places: Sequence[int], sentence: Sentence) -> None:
    tokens = [token for token, place in zip(doc, places, strict=True) if place >= 0]
    sentence.tags = [token.tag_ for token in tokens]
    sentence.deps = [token.dep_ for token in tokens]
    sentence.heads = [places[token.head.i] for token in tokens]

"""Gives sentences spaCy's tags and dependencies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING

from kg.parse import spacy_model
from kg.parse.steps.sentences import Dependency, Sentence
from kg.parse.steps.step_words import StepWords

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH = 64
"""Sentences at a time. With 512, each takes longer."""
_OPENERS = frozenset({"in", "on", "with", "using", "meanwhile", "when", "once", "after", "for", "to", "while", "if"})


@contextmanager
def analysed(sentences: Sequence[Sentence], vocabulary: StepWords) -> Iterator[None]:
    """Fill in `tags`, and within the block let each sentence be parsed when a rule first asks for a dependency.

    spaCy takes many imperatives for nouns, so the paper parses a sentence with no verb again, behind "you".
    The lexicon shows beforehand where a command begins, so here "you" goes in at once and one pass is enough.
    """
    if not sentences:
        yield
        return
    nlp = spacy_model.load()
    from spacy.tokens import Doc  # Only now: `load` chooses how spaCy is imported.

    alike: dict[tuple[str, ...], list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        alike[tuple(sentence.words)].append(sentence)
    places = [_places(first, vocabulary) for first, *_ in alike.values()]

    @cache
    def label(key: int) -> str:
        return nlp.vocab.strings[key]

    # Without the zone, the vocabulary would keep every word of a large collection.
    with nlp.memory_zone():
        docs = (Doc(nlp.vocab, words=_words(*pair)) for pair in zip(alike, places, strict=True))
        tagged = nlp.pipe(docs, batch_size=_BATCH, disable=["parser"])
        for group, place, doc in zip(alike.values(), places, tagged, strict=True):
            # An array costs far less than spaCy's tokens do.
            tags = [label(key) for key, index in zip(doc.to_array("TAG").tolist(), place, strict=True) if index >= 0]
            parse = partial(_parse, nlp, doc, place)
            for sentence in group:
                sentence.tags, sentence.parse = tags, parse
        try:
            yield
        finally:  # The zone frees what the docs point to.
            for sentence in sentences:
                sentence.parse = None


def _places(sentence: Sentence, vocabulary: StepWords) -> list[int]:
    """Return the index of each word that spaCy is to see, with -1 for an added "you": "(you) brown beef"."""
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


def _words(own: Sequence[str], places: Sequence[int]) -> list[str]:
    words = ["you" if place < 0 else own[place] for place in places]
    # spaCy cannot store the lone surrogates that JSON may carry.
    return [word if word.isprintable() else "?" for word in words]


def _parse(nlp: "Language", doc: "Doc", places: Sequence[int]) -> list[Dependency]:
    """Return the dependency of each of the author's words."""
    parsed = nlp.get_pipe("parser")(doc)
    return [Dependency(token.dep_, places[token.head.i]) for token in parsed if places[token.i] >= 0]

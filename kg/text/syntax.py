"""Gives sentences spaCy's tags and dependencies."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from kg.text.sentences import Sentence
from kg.text.step_words import StepWords

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH = 512
_OPENERS = frozenset({"in", "on", "with", "using", "meanwhile", "when", "once", "after", "for", "to", "while", "if"})


def annotate(sentences: Sequence[Sentence], nlp: "Language", vocabulary: StepWords) -> None:
    """Fill in `tags`, `deps` and `heads`.

    spaCy takes many imperatives for nouns, so the paper parses a sentence with no verb again, behind "you".
    The lexicon shows beforehand where a command begins, so here "you" goes in at once and one parse is enough.
    """
    from spacy.tokens import Doc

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
        for group, place, doc in zip(alike.values(), places, nlp.pipe(docs, batch_size=_BATCH), strict=True):
            analysis = _analysis(doc, place, label)
            for sentence in group:
                sentence.tags, sentence.deps, sentence.heads = analysis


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


def _words(own: Sequence[str], places: Sequence[int]) -> list[str]:
    words = ["you" if place < 0 else own[place] for place in places]
    # spaCy cannot store the lone surrogates that JSON may carry.
    return [word if word.isprintable() else "?" for word in words]


def _analysis(doc: "Doc", places: Sequence[int], label: Callable[[int], str]) -> tuple[list[str], list[str], list[int]]:
    """The tags, dependencies and heads of the author's words. An array costs far less than spaCy's tokens do."""
    table = doc.to_array(["TAG", "DEP", "HEAD"])
    tags, deps, offsets = table[:, 0].tolist(), table[:, 1].tolist(), table[:, 2].astype("int64").tolist()
    own = [index for index, place in enumerate(places) if place >= 0]
    return [label(tags[n]) for n in own], [label(deps[n]) for n in own], [places[n + offsets[n]] for n in own]

"""spaCy's tags and dependencies for the words of a sentence.

Recipes repeat themselves, so the tags that spaCy gives each word among its neighbours are remembered in
`kg/data/parser/tags.json`, which `benchmarks/fit_tags.py` writes. spaCy itself is run on a sentence only when a rule
needs a dependency: loading it takes longer than all the rest of a command.
"""

import json
from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from kg.parse import spacy_model
from kg.resources import bundled

_OPENERS = frozenset({"in", "on", "with", "using", "meanwhile", "when", "once", "after", "for", "to", "while", "if"})


class Dependency(NamedTuple):
    """How a word hangs on another."""

    label: str
    head: int


class TagMemory(NamedTuple):
    """The tags that each word may have, the usual one first, and the contexts in which it has another."""

    usual: Mapping[str, str]
    exceptions: Mapping[str, str]

    def tags(self, words: Sequence[str]) -> list[str]:
        """Return the tag of each word."""
        options, tags = self.options(words)
        found = tags[2:-1]
        for at in (at for at, each in enumerate(options) if "|" in each):
            found[at] = next(filter(None, map(self.exceptions.get, contexts(words, options, tags, at))), found[at])
        return found

    def options(self, words: Sequence[str]) -> tuple[list[str], list[str]]:
        """Return each word's possible tags, and the usual ones with two blanks before and one after."""
        usual = self.usual
        options = [usual.get(word) or usual.get(shape(word), "NN") for word in words]
        return options, ["", "", *[each.partition("|")[0] for each in options], ""]


def shape(word: str) -> str:
    """Return what stands for a rare word: "~ed" for "spatchcocked"."""
    return "~0" if word[0].isnumeric() else f"~{word[-2:]}"


def contexts(words: Sequence[str], options: Sequence[str], tags: Sequence[str], at: int) -> tuple[str, ...]:
    """Describe the place of a word in several ways, the most particular first."""
    word, own, before, after = words[at], options[at], tags[at + 1], tags[at + 3]
    return (
        f"{word} + {words[at + 1] if after else ''}",
        f"{words[at - 1] if before else ''} - {word}",
        f"{tags[at]} {before} {own} {after}",
        f"{before} {word} {after}",
        f"{before} {word}",
        f"{before} {own} {after}",
        f"{before} {own}",
    )


@cache
def bundled_tags() -> TagMemory:
    """Load the tags that ship with cookgraph. A missing spaCy model is fetched now, not in the middle of the work."""
    spacy_model.ensure()
    return TagMemory(**json.loads((bundled("parser") / "tags.json").read_bytes()))


def with_subjects(words: Sequence[str], commands: Container[str]) -> list[tuple[int, str]]:
    """Return the words for spaCy, each with its index, which is -1 for an added subject: "(you) brown beef".

    spaCy takes many imperatives for nouns, so the paper parses a sentence with no verb again, behind "you".
    The lexicon shows beforehand where a command begins, so here "you" goes in at once.
    """
    shown = []
    awaited, opens = words[0] in _OPENERS, True
    for index, (word, after) in enumerate(zip(words, [*words[1:], ""], strict=True)):
        if opens and (word in commands or word in ("let", "allow", "use") or (word[-2:] == "ly" and after in commands)):
            shown.append((-1, "you"))
            awaited = False
        shown.append((index, word if word.isprintable() else "?"))  # spaCy cannot store a lone surrogate.
        opens = word in (";", ":") or (awaited and word == ",")
    return shown


def dependencies(words: Sequence[str], commands: Container[str]) -> list[Dependency]:
    """Run spaCy's parser on a sentence."""
    nlp, (places, shown) = spacy_model.load(), zip(*with_subjects(words, commands), strict=True)
    from spacy.tokens import Doc  # Only now: `load` chooses how spaCy is imported.

    with nlp.memory_zone():  # Or the vocabulary would keep every word of a large collection.
        parsed = nlp(Doc(nlp.vocab, words=list(shown)), disable=["tagger"])
        return [Dependency(token.dep_, places[token.head.i]) for token in parsed if places[token.i] >= 0]

"""Runs spaCy's tagger over recipes, and writes what it says of each word to kg/data/parser/tags.json.

    python benchmarks/fit_tags.py CORPUS/train-4.jsonl.gz [--count 7000]

A word is remembered with its tags. From the most general context to the most particular, a context is then remembered
if it mends more tags than it spoils. Every twentieth sentence is held out, to measure the agreement with spaCy.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from flow_labels import rows

from kg.lexicon.loading import load_lexicon
from kg.parse import spacy_model
from kg.parse.steps.sentences import read_sentences
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.syntax import TagMemory, contexts, shape, with_subjects
from kg.resources import bundled

RAREST, SMALLEST_SHARE, LEAST_GAIN = 3, 0.04, 3
COMMON_NOUNS = {"NNP": "NN", "NNPS": "NNS"}
"""spaCy sees the words in lower case, so its proper nouns are only nouns that it does not know."""

Tagged = tuple[list[str], list[str]]


def tagged(corpus: Path, count: int) -> Iterator[Tagged]:
    """Yield the words of each instruction with spaCy's tags."""
    nlp, words = spacy_model.load(), load_lexicon().view(StepWords)
    from spacy.tokens import Doc

    sentences = (each for row in islice(rows(corpus), count) for each in read_sentences(row["steps"], words))
    texts = list(dict.fromkeys(tuple(each.words) for each in sentences if each.purpose == "instruction"))
    shown = [with_subjects(text, words.actions.labels) for text in texts]
    docs = nlp.pipe(
        (Doc(nlp.vocab, words=[word for _, word in each]) for each in shown), batch_size=64, disable=["parser"]
    )
    for text, pairs, doc in zip(texts, shown, docs, strict=True):
        tags = [token.tag_ for token, (index, _) in zip(doc, pairs, strict=True) if index >= 0]
        yield list(text), [COMMON_NOUNS.get(tag, tag) for tag in tags]


def usual_tags(sentences: list[Tagged]) -> dict[str, str]:
    """Return the tags of each frequent word, and of each shape of the others."""
    seen = Counter(word for words, _ in sentences for word in words)
    counts = defaultdict(Counter)
    for words, tags in sentences:
        for word, tag in zip(words, tags, strict=True):
            counts[word if seen[word] >= RAREST and not word[0].isnumeric() else shape(word)][tag] += 1
    usual = {}
    for word, found in sorted(counts.items()):
        first, *others = [tag for tag, count in found.most_common() if count >= SMALLEST_SHARE * found.total()]
        usual[word] = "|".join([first, *sorted(others)])
    return usual


def fit(sentences: list[Tagged]) -> TagMemory:
    """Return what is worth remembering of the sentences."""
    memory = TagMemory(usual_tags(sentences), {})
    places, right, guessed = [], [], []
    for words, tags in sentences:
        options, usual = memory.options(words)
        for at in (at for at in range(len(words)) if "|" in options[at]):
            places.append(contexts(words, options, usual, at))
            right.append(tags[at])
            guessed.append(usual[at + 2])
    for keys in reversed(list(zip(*places, strict=True))):
        already = Counter(key for key, tag, guess in zip(keys, right, guessed, strict=True) if tag == guess)
        gains = Counter(zip(keys, right, strict=True)).most_common()[::-1]
        found = {key: tag for (key, tag), count in gains if count - already[key] >= LEAST_GAIN}
        memory.exceptions.update(sorted(found.items()))
        guessed = list(map(found.get, keys, guessed))
    return memory


def main() -> None:
    """Fit, report and write."""
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("corpus", type=Path)
    options.add_argument("--count", type=int, default=7000)
    arguments = options.parse_args()
    sentences = list(tagged(arguments.corpus, arguments.count))
    memory = fit([each for number, each in enumerate(sentences) if number % 20])
    agrees = [a == b for words, tags in sentences[::20] for a, b in zip(memory.tags(words), tags, strict=True)]
    print(
        f"{len(memory.usual)} words, {len(memory.exceptions)} contexts; held out, {sum(agrees) / len(agrees):.3f} agree"
    )
    (bundled("parser") / "tags.json").write_text(json.dumps(memory._asdict(), indent=0, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()

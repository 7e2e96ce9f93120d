"""Words, and their frozen vectors: from a GloVe file, or else from spaCy's en_core_web_md."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from embed.prn.data import Floats
from kg.core.errors import InputError

WIDTH = 100
SPACY_MODEL = "en_core_web_md"
_WORD = re.compile(r"[^\W\d_]+|\d+")


def words_of(text: str) -> list[str]:
    """The runs of letters and of digits, in lower case."""
    return _WORD.findall(text.lower())


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A table in which several words may share a row. It is centred, so an unknown word's zeros are the mean."""

    rows: Mapping[str, int]
    table: Floats

    def of(self, words: Sequence[str]) -> Floats:
        """[words, width]"""
        rows = np.array([self.rows.get(word, -1) for word in words], dtype=np.int64)
        return np.asarray(self.table[rows] * (rows >= 0)[:, None], dtype=np.float32)


def load_vectors(glove: Path | None = None) -> WordVectors:
    """The vectors of a GloVe text file, or else spaCy's. Wider ones are reduced to 100 principal components."""
    if glove:
        return _read_glove(glove)
    from kg.parse import spacy_model

    return from_spacy(spacy_model.load(SPACY_MODEL).vocab)


def from_spacy(vocabulary: Any) -> WordVectors:
    """The vectors of a spaCy vocabulary."""
    rows = {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
    if not rows:
        raise InputError(f"That spaCy model has no word vectors. Install {SPACY_MODEL}, or give --glove FILE.")
    return _reduced({word: row for word, row in rows.items() if _is_word(word)}, np.asarray(vocabulary.vectors.data))


def _read_glove(path: Path) -> WordVectors:
    vectors: dict[str, Floats] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                word, *values = line.rstrip().split(" ")
                width = width or (len(values) if len(values) > 1 else 0)
                # Some releases have "words" with spaces in them, which make the line longer.
                if width and len(values) <= width and _is_word(word):
                    vectors.setdefault(word, _numbers(values, width, f"{path}:{number}"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if not vectors:
        raise InputError(f"{path} holds no word vectors. Each line should be a word and its numbers.")
    return _reduced({word: row for row, word in enumerate(vectors)}, np.stack(list(vectors.values())))


def _numbers(values: Sequence[str], width: int, place: str) -> Floats:
    try:
        vector = np.array(values, dtype=np.float32)
    except ValueError:
        vector = np.zeros(0, dtype=np.float32)
    if len(vector) != width or not np.isfinite(vector).all():
        raise InputError(f"{place} is not a word and {width} numbers, as a line of a GloVe file should be.")
    return vector


def _is_word(word: str) -> bool:
    return words_of(word) == [word]


def _reduced(rows: Mapping[str, int], table: Floats) -> WordVectors:
    table = table - table.mean(0)
    if table.shape[1] > WIDTH:
        table = table @ np.linalg.eigh(table.T @ table)[1][:, : -WIDTH - 1 : -1]
    # Rounded as in a saved model, so that saving changes no score.
    return WordVectors(rows, (table / max(float(table.std()), 1e-6)).astype(np.float16).astype(np.float32))

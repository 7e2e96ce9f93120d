"""Frozen word vectors: from a GloVe file, or else from spaCy's en_core_web_md."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from embed.common.arrays import Floats, numbered
from embed.prn.data import WordVectors, words_of
from kg.core.errors import InputError

WIDTH = 100


def load_vectors(glove: Path | None = None) -> WordVectors:
    """The vectors of a GloVe text file, or else spaCy's. Wider ones are reduced to 100 principal components."""
    if glove:
        return _read_glove(glove)
    from kg.parse import spacy_model

    vocabulary = spacy_model.load("en_core_web_md").vocab
    rows = {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
    if not rows:
        raise InputError("That spaCy model has no word vectors. Install en_core_web_md, or give --glove FILE.")
    plain = {word: row for word, row in rows.items() if words_of(word) == [word]}
    return _reduced(plain, np.asarray(vocabulary.vectors.data))


def _read_glove(path: Path) -> WordVectors:
    vectors: dict[str, Floats] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                word, *values = line.rstrip().split(" ")
                width = width or (len(values) if len(values) > 1 else 0)
                # Some releases have "words" with spaces in them, which make the line longer.
                if width and len(values) <= width and words_of(word) == [word]:
                    vectors.setdefault(word, _numbers(values, width, f"{path}:{number}"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if not vectors:
        raise InputError(f"{path} holds no word vectors. Each line should be a word and its numbers.")
    return _reduced(numbered(vectors), np.stack(list(vectors.values())))


def _numbers(values: Sequence[str], width: int, place: str) -> Floats:
    with suppress(ValueError):
        if len(values) == width and np.isfinite(vector := np.array(values, dtype=np.float32)).all():
            return vector
    raise InputError(f"{place} is not a word and {width} numbers, as a line of a GloVe file should be.")


def _reduced(rows: Mapping[str, int], table: Floats) -> WordVectors:
    table = table - table.mean(0)
    if table.shape[1] > WIDTH:
        table = table @ np.linalg.eigh(table.T @ table)[1][:, : -WIDTH - 1 : -1]
    # Rounded as in a saved model, so that saving changes no score.
    return WordVectors(rows, (table / max(float(table.std()), 1e-6)).astype(np.float16).astype(np.float32))

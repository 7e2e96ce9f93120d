"""Trains the PRN starter on the state task, with word vectors learned from the same recipes.

python benchmarks/prn_starter.py STORE --output kg/data/prn/starter.safetensors
"""

import argparse
import gc
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from embed.prn.data import words_of
from kg import CookGraph, Flow
from kg.workspace.workspace import Workspace

WORDS, WIDTH, WINDOW = 6000, 36, 2
"""With the 28 filters over a word's spelling, vectors of this width fill a slot."""


def write_word_vectors(flows: Sequence[Flow], path: Path) -> None:
    """Write GloVe's text form of the leading singular vectors of the words' positive pointwise mutual information."""
    texts = [words_of(text) for flow in flows for text in (*flow.recipe.steps, *flow.recipe.ingredients)]
    common = Counter(word for text in texts for word in text).most_common(WORDS)
    rows = {word: row for row, (word, _) in enumerate(common)}
    stream = np.array([rows.get(word, -1) for text in texts for word in (*text, *[""] * WINDOW)])
    blocks = []
    for gap in range(1, WINDOW + 1):
        pairs = np.stack([stream[:-gap], stream[gap:]])
        pairs = pairs[:, (pairs >= 0).all(0)]
        after = sparse.csr_array((np.ones(pairs.shape[1]), pairs), shape=(len(rows), len(rows)))
        blocks += [after, after.T]
    counts = sparse.hstack(blocks).tocoo()
    contexts = counts.sum(0) ** 0.75
    expected = counts.sum(1)[counts.row] * contexts[counts.col] / contexts.sum()
    counts.data = np.maximum(np.log(counts.data / expected), 0)
    left, weights, _ = randomized_svd(counts.tocsr(), WIDTH, random_state=0)
    vectors = left * np.sqrt(weights)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    path.write_text("".join(f"{word} {' '.join(f'{x:.5f}' for x in vectors[row])}\n" for word, row in rows.items()))


def train(flows: Sequence[Flow], output: Path, epochs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, CookGraph(Path(scratch, "store")) as graph:
        write_word_vectors(flows, words := Path(scratch, "words.txt"))
        print(graph.prn_train(*flows, model=output, objective="states", glove=words, epochs=epochs, progress=print))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    gc.disable()  # The collector would go through all the flows again and again.
    flows = [stored.flow for stored in Workspace(arguments.store).flows()]
    gc.freeze()
    gc.enable()
    train(flows, arguments.output, arguments.epochs)


if __name__ == "__main__":
    main()

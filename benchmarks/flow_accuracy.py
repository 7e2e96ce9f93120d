"""How often a sentence acts on exactly the right ingredients, and how often every sentence of a recipe does.

    python benchmarks/flow_accuracy.py LABELLED.jsonl...

Each line is a recipe with one sentence a step, and `acts_on`: for each step, the ingredient lines inside whatever it
acts on, or nothing if it is not to be scored. `tests/parse/long_recipes.jsonl` is such a file. The greedy row shows
what the search adds to the scores. `fit_parser.py --folds` cross-validates on the labelled training recipes.
"""

import argparse
from pathlib import Path

from flow_labels import LabelledRecipe, accuracy, with_own_labels

from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.parse.resolve.choices import bundled_weights
from kg.parse.resolve.search import BeamSearch


def main() -> None:
    """Print the shares for each file."""
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("files", nargs="+", type=Path)
    knowledge = Knowledge(load_lexicon())
    parsers = {"search": FlowParser(knowledge), "greedy": FlowParser(knowledge, BeamSearch(bundled_weights(), 1, 0))}
    for path in options.parse_args().files:
        labelled = with_own_labels(path)
        for name, parser in parsers.items():
            flows = parser.parse(item.recipe for item in labelled)
            print(f"{path.name}, {name}: {accuracy(map(LabelledRecipe.verdicts, labelled, flows))}")


if __name__ == "__main__":
    main()

"""Recipes with labels that say which ingredient lines each sentence acts on, and how a flow compares with them.

`flow_labels.jsonl` holds model-labelled training recipes by id, without their text. For each sentence, `acts_on`
lists the lines inside whatever it acts on (null where that is unclear), and `adds` the lines that go straight in. A pan
that is used again counts there with all that was cooked in it, so those labels are compared with what flows in.
"""

import gzip
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.flow.routes import contents

LABELS = Path(__file__).with_suffix(".jsonl")
_SENTENCE_END = re.compile(r"(?<=[a-z)\d]{2}[.!?])\s+(?=[A-Z])")


@dataclass(frozen=True)
class LabelledRecipe:
    """A recipe, where each of its sentences starts (step and character), and each sentence's labels."""

    recipe: Recipe
    starts: list[tuple[int, int]]
    acts_on: list[list[int] | None]
    adds: list[list[int]]
    by_inflow: bool = False
    """The labels list all that has flowed into a sentence, whatever it holds."""

    def sentence_at(self, step: int, start: int) -> int:
        """Return the number of the sentence that holds a character of a step."""
        return bisect_right(self.starts, (step, start)) - 1

    def found(self, flow: Flow) -> list[set[int]]:
        """Return, for each sentence, the lines inside the actions that it states."""
        if self.by_inflow:
            flow = replace(flow, actions=tuple(replace(action, holds=None) for action in flow.actions))
        inside, line = contents(flow), {ingredient.id: ingredient.line for ingredient in flow.ingredients}
        found: list[set[int]] = [set() for _ in self.starts]
        for action in flow.actions:
            if action.step is not None and action.span:
                found[self.sentence_at(action.step, action.span[0])].update(line[leaf] for leaf in inside[action.id])
        return found

    def verdicts(self, flow: Flow) -> dict[int, bool]:
        """Return whether each sentence that acts on food has exactly the right lines."""
        lines = {ingredient.line for ingredient in flow.ingredients}
        pairs = enumerate(zip(self.found(flow), self.acts_on, strict=True))
        return {number: found == lines.intersection(wanted) for number, (found, wanted) in pairs if wanted}


def rows(path: Path) -> Iterator[dict]:
    """Yield the objects of a JSON Lines file, which may be compressed."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def with_own_labels(path: Path) -> list[LabelledRecipe]:
    """Read recipes that have one sentence a step, and their own `acts_on`."""
    return [
        LabelledRecipe(_recipe(row, row["steps"]), [(n, 0) for n in range(len(row["steps"]))], row["acts_on"], [])
        for row in rows(path)
    ]


def with_bundled_labels(corpus: Iterable[Path]) -> list[LabelledRecipe]:
    """Find the labelled recipes in a corpus. Every second one gets a step a sentence, as some sites write them."""
    labels = {row["id"]: row for row in rows(LABELS)}
    texts = {row["id"]: row for path in corpus for row in rows(path) if row["id"] in labels}
    if missing := labels.keys() - texts.keys():
        raise SystemExit(f"The corpus lacks {len(missing)} of the labelled recipes, such as {min(missing)}.")
    labelled = []
    for number, (key, label) in enumerate(labels.items()):
        steps = [step for step in texts[key]["steps"] if step.strip()]
        if number % 2:
            steps = [sentence for step in steps for sentence in _SENTENCE_END.split(step)]
        starts = [
            (step, start)
            for step, text in enumerate(steps)
            for start in (0, *(end.end() for end in _SENTENCE_END.finditer(text)))
        ]
        labelled.append(LabelledRecipe(_recipe(texts[key], steps), starts, label["acts_on"], label["adds"], True))
    return labelled


def accuracy(verdicts: Iterable[dict[int, bool]]) -> str:
    """Describe the share of sentences that are right, and of recipes in which all are."""
    recipes = [list(found.values()) for found in verdicts]
    sentences = [right for recipe in recipes for right in recipe]
    return (
        f"{sum(sentences) / len(sentences):.3f} of {len(sentences)} sentences, "
        f"{sum(map(all, recipes)) / len(recipes):.3f} of {len(recipes)} whole recipes"
    )


def _recipe(row: dict, steps: Iterable[str]) -> Recipe:
    return Recipe(id=row["id"], title=row.get("title", ""), ingredients=tuple(row["ingredients"]), steps=tuple(steps))

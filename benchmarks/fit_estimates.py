"""Learn kg/data/estimates.json: how long actions take, and how many a dish serves.

    python benchmarks/fit_estimates.py RECIPES...

Lengths are learned from the actions that state one, and servings from the recipes that say "Serves 4" or "Makes 24".
The errors that it prints are those of every tenth recipe, from a fit without them.
"""

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.flow.nutrition import nutrition
from kg.flow.timing import ActionCues, Cues, serving_cues
from kg.flow.uses import FlowUses
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Lexicon, load_lexicon
from kg.parse.parser import FlowParser
from kg.quantities.reading import servings_in
from kg.readers import read

TARGET = Path(__file__).parent.parent / "kg" / "data" / "estimates.json"
YIELD = re.compile(r"\b(?:serves|makes|yields?:?|servings:) (?:about )?\d[^.;]{0,30}|\b\d+(?: to \d+)? servings", re.I)
TELLTALE = re.compile(
    r"\d.*|min|mins|minute|hr|hour|second|day|week|night|overnight|for|about|approximately|approx|around|to|or|at|least"
    r"|up|a|an|another|more|further|additional|longer|per|each|total|half|one|two|three|four|five|six|seven|eight|ten"
    r"|fifteen|twenty|thirty|couple|few|several|take|will|this|should|it|so|no|than|preferably|and|then|of|the"
)
"""Words that come with a stated time. An action that needs an estimate has none of them, so they may teach nothing."""
Example = tuple[int, Cues, float]


def lengths(flows: Iterable[Flow], lexicon: Lexicon) -> Iterator[Example]:
    """The recipe's number, the cues and the least minutes of each action that states them."""
    for number, flow in enumerate(flows):
        cues = ActionCues(FlowUses(flow, lexicon))
        for action in flow.actions:
            if action.minutes and action.minutes[0] and action.estimated_minutes is None:
                tables, values = cues.of(action, action.celsius)
                values = {cue: value for cue, value in values.items() if not TELLTALE.fullmatch(cue)}
                yield number, Cues(tables, values), action.minutes[0]


def servings(flows: Iterable[Flow], lexicon: Lexicon) -> Iterator[Example]:
    """The number, the cues and the servings of each recipe that states them and whose nutrients are known."""
    for number, flow in enumerate(flows):
        said = flow.recipe.servings or " ".join(YIELD.findall(" ".join((*flow.recipe.steps, *flow.recipe.notes))))
        if serves := servings_in(said, lexicon):
            found = nutrition(replace(flow, serves=serves, serves_estimated=False), lexicon)
            if found.reliable:
                yield number, serving_cues(FlowUses(flow, lexicon), found.grams, found.total["kcal"] or 0), serves


def fit(examples: list[Example], least_count: int, penalty: float) -> dict[tuple[str, str], float]:
    """Ridge regression on the logarithms, reweighted so that outliers count less. Small weights are dropped."""
    rows = [
        {(table, cue): value for table in cues.tables for cue, value in cues.values.items()} for _, cues, _ in examples
    ]
    names = [name for name, count in Counter(name for row in rows for name in row).items() if count >= least_count]
    wanted, trust = np.log([value for *_, value in examples]), np.ones(len(rows))
    for smallest in (0, 0.02, 0.04, 0.04):
        column = {name: n for n, name in enumerate(names)}
        # The constant and the logarithms are scaled up, which spares them most of the penalty.
        scale = np.array([5.0 if cue == "always" or cue.startswith("log:") else 1.0 for _, cue in names])
        cells = [
            (value, n, column[name]) for n, row in enumerate(rows) for name, value in row.items() if name in column
        ]
        values, *places = zip(*cells, strict=True)
        matrix = sparse.csr_array((values, places), shape=(len(rows), len(names))) * scale
        solution = lsqr(matrix * trust[:, None], wanted * trust, damp=math.sqrt(penalty), iter_lim=300)[0]
        trust = np.sqrt(0.5 / np.maximum(abs(matrix @ solution - wanted), 0.5))
        weights = dict(zip(names, map(float, solution * scale), strict=True))
        names = [name for name in names if abs(weights[name]) >= smallest or name[1] == "always"]
    return weights


def learn(name: str, examples: list[Example], least_count: int, penalty: float) -> dict[tuple[str, str], float]:
    """Print the held-out error, and return the weights of a fit to all examples."""
    weights = fit([each for each in examples if each[0] % 10], least_count, penalty)
    errors = [
        abs(
            sum(weights.get((table, cue), 0) * x for table in cues.tables for cue, x in cues.values.items())
            - math.log(y)
        )
        for number, cues, y in examples
        if not number % 10
    ]
    within = np.mean(np.array(errors) <= math.log(2))
    print(f"{name}: {len(examples):,} examples; off by a median factor of {math.exp(np.median(errors)):.2f}, "
          f"within a factor of 2 for {within:.0%}")  # fmt: skip
    return fit(examples, least_count, penalty)


def write(flows: list[Flow], lexicon: Lexicon) -> None:
    """Fit both estimates, and write their weights."""
    weights = learn("minutes", list(lengths(flows, lexicon)), 20, 15)
    weights |= learn("servings", list(servings(flows, lexicon)), 6, 6)
    tables: dict[str, dict[str, float]] = {}
    for (table, cue), weight in sorted(weights.items()):
        tables.setdefault(table, {})[cue] = round(weight, 2)
    lines = (f"{json.dumps(name)}:{json.dumps(table, separators=(',', ':'))}" for name, table in tables.items())
    TARGET.write_text("{" + ",\n".join(lines) + "}\n", encoding="utf-8")


if __name__ == "__main__":
    known = Knowledge(load_lexicon())
    write(
        list(FlowParser(known).parse([each for each in read(sys.argv[1:]) if isinstance(each, Recipe)])), known.lexicon
    )

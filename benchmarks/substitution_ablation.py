"""What each group of signals adds to the network, as the MRR for held-out "x or y" lines.

    python benchmarks/substitution_ablation.py STORE [GROUP...]

It trains on the store from nothing, and fits the network again without the signals whose names contain each GROUP.
"""

import sys
from dataclasses import replace
from statistics import mean
from unittest import mock

from embed.rank.fitting import fit_layers
from embed.rank.scorer import SIGNALS
from kg.training import learning
from kg.training.data import TrainingData
from kg.workspace.workspace import Workspace


def main(store: str, *groups: str) -> None:
    with mock.patch.object(learning, "fit_layers", wraps=fit_layers) as fitted:
        learning.Learner(TrainingData.of_store(Workspace(store), None, ()), None, False).model()
    if not fitted.called:
        sys.exit("These recipes offer too few alternatives.")
    signals, stands_for, settings = fitted.call_args.args
    for group in ("nothing", *(groups or ("vectors", "fits", "kinds", "offers"))):
        silenced = signals * [group not in name for name in SIGNALS]
        scores = (fit_layers(silenced, stands_for, replace(settings, seed=seed))[1]["mrr"] for seed in range(2))
        print(f"without {group}: {mean(scores):.3f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

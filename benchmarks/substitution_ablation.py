"""What each group of signals adds to the default ranker, on held-out "x or y" lines.

    python benchmarks/substitution_ablation.py STORE MORE_RECIPES...

STORE and MORE_RECIPES are as for `python -m kg.cli.starter`. The starter's flow models are used as they are;
counts and networks are made anew.
"""

import sys
from dataclasses import replace
from pathlib import Path

from embed.rank.fitting import fit
from embed.rank.lists import Lists
from embed.rank.model import RankModel
from kg.cli.starter import gather
from kg.core.progress import silent
from kg.substitute.learning import ON_OFFERS, RankerTrainer
from kg.substitute.model import starter
from kg.workspace.workspace import Workspace


def mrr_without(lists: Lists, groups: set[str]) -> float:
    """The held-out MRR of a network that is trained, briefly, without some groups of signals."""
    silenced = lists.without([name for name in lists.names if name.partition(":")[0] in groups])
    return fit(silenced, replace(ON_OFFERS, epochs=3)).mrr


def report(lists: Lists) -> None:
    """Print the table."""
    groups = {name.partition(":")[0] for name in lists.names}
    print(f"{len(lists.signals):,} lists; {lists.held_out.sum() + lists.missed:,} held-out examples")
    print(f"all signals: {mrr_without(lists, set()):.3f}\n\n| group | without it | alone |\n| --- | --- | --- |")
    for group in sorted(groups):
        print(
            f"| {group} | {mrr_without(lists, {group}):.3f} | {mrr_without(lists, groups - {group}):.3f} |", flush=True
        )


def main(store: str, *more: str) -> None:
    """Make the lists as the starter's training does."""
    workspace = Workspace(store)
    learner = RankerTrainer(replace(starter(), rank=RankModel()), workspace.knowledge, 0, silent)
    listed, offering = gather(workspace, map(Path, more), silent)
    learner.count(listed)
    report(learner.offer_lists(offering.items()) or sys.exit("These recipes offer too few alternatives."))


if __name__ == "__main__":
    main(*sys.argv[1:])

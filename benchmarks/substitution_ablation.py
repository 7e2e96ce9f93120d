"""What each group of signals adds to the default ranker, on held-out "x or y" lines.

    python benchmarks/substitution_ablation.py STORE [MORE_RECIPES...] [--seeds 3] [--without flow offers ...]

STORE and MORE_RECIPES are as for `python -m kg.cli.starter`, and every recipe has its flow. The starter's flow models
are used as they are; counts and networks are made anew. `flow` stands for eatpim, slot and dish together.

Each network is measured twice: by itself on lists of written names, as it is trained; and on the default path, where
`substitute` has no pantry and ranks foods with its rules. A silenced group still helps to draw up the shortlists.
"""

import argparse
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import mean, stdev
from unittest import mock

import numpy as np

from embed.rank.fitting import fit
from embed.rank.lists import Lists
from embed.rank.model import RankModel
from embed.rank.network import BlendNetwork
from kg.core.flow import Flow
from kg.core.progress import silent
from kg.diets.avoid import resolve
from kg.foods.knowledge import Knowledge
from kg.substitute import scoring
from kg.substitute.examples import FOLDS, without_fold
from kg.substitute.learning import ON_OFFERS, RankerTrainer
from kg.substitute.model import Model, starter
from kg.substitute.ranking import Asking, Ranker
from kg.training.starter import StarterData, parsed_files
from kg.workspace.workspace import Workspace

FLOW_MODELS = ("eatpim", "slot", "dish")
TOP = 10


def default_path_mrr(model: Model, network: BlendNetwork, knowledge: Knowledge, flows: Sequence[Flow]) -> float:
    """Hide each offer, ask as `substitute` does by default, and find the offered food among the first ten."""
    offers = replace(without_fold(model.rank.offers, 0), network=network)
    ranker = Ranker(replace(model, rank=replace(model.rank, offers=offers)), knowledge, resolve([], knowledge))
    asking, base, reciprocals = Asking(ranker, lambda food: (), TOP, "blend"), knowledge.foods.base, []
    for flow in flows:
        hidden = replace(flow, ingredients=tuple(replace(each, alternatives=()) for each in flow.ingredients))
        for asked, original in zip(hidden.ingredients, flow.ingredients, strict=True):
            if wanted := {base(food) for food in original.alternatives}:
                ((_, options),) = asking.ranked(hidden, [asked])
                found = (1 / rank for rank, option in enumerate(islice(options, TOP), 1) if base(option.food) in wanted)
                reciprocals.append(next(found, 0.0))
    return float(np.mean(reciprocals))


def report(
    trainer: RankerTrainer, lists: Lists, data: StarterData, groups: Collection[str], seeds: Sequence[int]
) -> None:
    """Print the mean and standard deviation over the seeds, with all signals and without each group."""
    held_out = [flow for digest, flow in data.offering.items() if digest % FOLDS == 0]
    print(f"{len(lists.signals):,} lists; {lists.held_out.sum() + lists.missed:,} held-out examples")
    print("| without | the network on names | the default path |\n| --- | --- | --- |")
    for group in ("nothing", *groups):
        gone = FLOW_MODELS if group == "flow" else (group,)
        silenced = lists.without([name for name in lists.names if name.partition(":")[0] in gone])
        fits = [fit(silenced, replace(ON_OFFERS, seed=seed)) for seed in seeds]
        # The default path also marks down what the slot model finds out of place.
        with mock.patch.object(scoring, "USUAL_GAP", np.inf if "slot" in gone else scoring.USUAL_GAP):
            paths = [default_path_mrr(trainer.model, each.network, trainer.knowledge, held_out) for each in fits]
        cells = (f"{mean(row):.3f} ± {stdev(row):.3f}" for row in ([each.mrr for each in fits], paths))
        print(f"| {group} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Make the lists as the starter's training does."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("more", nargs="*", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--without", nargs="+", default=["flow", "dish"])
    arguments = parser.parse_args()
    workspace = Workspace(arguments.store)
    flows = chain((each.flow for each in workspace.flows()), parsed_files(workspace, arguments.more))
    data = StarterData.of(flows, workspace.knowledge, silent)
    trainer = RankerTrainer(replace(starter(), rank=RankModel()), workspace.knowledge, 0, silent)
    trainer.count(list(data.listed.values()))
    if (lists := trainer.offer_lists(data.offering.items())) is None:
        parser.error("These recipes offer too few alternatives.")
    report(trainer, lists, data, arguments.without, range(max(arguments.seeds, 2)))


if __name__ == "__main__":
    main()

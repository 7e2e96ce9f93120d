"""Trains the starter model, from more recipes than a store needs to hold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from embed.flow.corpus import Corpus, FlowGraph, FoodFacts
from embed.flow.learn.dish import train_dish
from embed.flow.learn.eatpim import train_eatpim
from embed.flow.learn.slot import train_slot
from embed.rank.model import RankModel
from kg.core.batches import batched
from kg.core.flow import Flow
from kg.core.progress import Progress
from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.parse.parser import FlowParser
from kg.readers import read
from kg.store.identity import identify
from kg.substitute.learning import RankerTrainer
from kg.substitute.model import Model
from kg.substitute.usage import ListedFoods
from kg.training.train import CHECKPOINTS, part_record
from kg.workspace.subgraphs import corpus, graph_of, lexicon_facts, plain_words
from kg.workspace.workspace import Workspace

WITHOUT_STEPS = 7
"""One recipe in so many hides its steps from the ranker, which must also answer for a bare list of ingredients."""


@dataclass
class StarterData:
    """What the dish model and the ranker learn from. Each is keyed by a digest of the recipe."""

    flows: dict[str, FlowGraph] = field(default_factory=dict)
    titles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    facts: dict[str, FoodFacts] = field(default_factory=dict)
    listed: dict[int, ListedFoods] = field(default_factory=dict)
    offering: dict[int, Flow] = field(default_factory=dict)
    """The recipes with an "x or y" line."""

    @classmethod
    def of(cls, flows: Iterable[Flow], knowledge: Knowledge, progress: Progress) -> "StarterData":
        """Keep what is needed of each flow, and of a repeated recipe only the first."""
        data = cls()
        for done, flow in enumerate(flows):
            progress("Reading the recipes", done)
            listed = ListedFoods.of(flow, identify(flow.recipe).content)
            if data.listed.setdefault(listed.digest, listed) is not listed:
                continue
            data.flows[str(listed.digest)] = graph_of(flow)
            data.titles[str(listed.digest)] = plain_words(flow.recipe.title)
            new = (each.food for each in flow.ingredients if each.food.key not in data.facts)
            data.facts |= {food.key: lexicon_facts(food, knowledge) for food in new}
            if any(each.alternatives for each in flow.ingredients):
                data.offering[listed.digest] = flow if listed.digest % WITHOUT_STEPS else without_steps(flow, knowledge)
        return data

    @property
    def corpus(self) -> Corpus:
        """The flows and their titles."""
        return Corpus(self.flows, self.facts, (), self.titles)


def without_steps(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow that the recipe's ingredient lines alone give."""
    return next(FlowParser(knowledge).parse([replace(flow.recipe, steps=(), marks=())]))


def parsed_files(workspace: Workspace, files: Iterable[Path]) -> Iterator[Flow]:
    """Parse the recipes of some files without storing them."""
    for batch in batched((item for item in read(files) if isinstance(item, Recipe)), 200):
        yield from workspace.parser.parse(batch)


def build_starter(workspace: Workspace, more: Iterable[Flow], progress: Progress) -> Model:
    """Train from nothing: EaT-PIM and the slot model on a store, and the dish model and the ranker on `more` too."""
    flows, folder = corpus(workspace), workspace.folder / CHECKPOINTS
    eatpim = train_eatpim(flows, checkpoints=folder, resume=True, progress=progress).without_outputs()
    slot = train_slot(flows, checkpoints=folder, resume=True, progress=progress)
    data = StarterData.of(chain((stored.flow for stored in workspace.flows()), more), workspace.knowledge, progress)
    dish = train_dish(data.corpus, checkpoints=folder, resume=True, progress=progress)
    return with_new_ranker(
        Model(eatpim=eatpim, slot=slot, dish=dish, rank=RankModel()), data, workspace.knowledge, progress
    )


def with_new_ranker(model: Model, data: StarterData, knowledge: Knowledge, progress: Progress) -> Model:
    """Train a ranker from nothing on top of a model's flow models, and give the whole its record."""
    trainer = RankerTrainer(replace(model, rank=RankModel()), knowledge, 0, progress)
    trainer.count(list(data.listed.values()))
    trainer.learn_offers(data.offering.items())
    records = {name: part_record(getattr(model, name)) for name in ("eatpim", "slot", "dish")}
    return replace(trainer.model, record=records | trainer.record, run={"recipes": len(data.listed), "feedback": 0})

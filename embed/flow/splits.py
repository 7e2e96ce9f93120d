"""Dividing a corpus into what is learned from and what is held back."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import islice

from embed.flow.corpus import Corpus, FlowGraph
from embed.flow.errors import TooFewRecipesError

FEWEST_RECIPES = 10
VALIDATION_RECIPES = 500
"""Early stopping looks at no more than these, since it looks after every epoch."""
REVEALED = 0.7
"""The share of a held-back recipe's foods that the paper's protocol puts into training, as membership triples."""


def shuffled(corpus: Corpus, salt: str) -> list[str]:
    """The recipes that have foods, ordered by a hash of their ids: adding recipes never reorders the others."""
    usable = [recipe for recipe, flow in corpus.flows.items() if flow.foods]
    if len(usable) < FEWEST_RECIPES:
        raise TooFewRecipesError(len(usable), FEWEST_RECIPES)
    return sorted(usable, key=lambda recipe: hashlib.blake2b(f"{salt} {recipe}".encode(), digest_size=8).digest())


def hold_out(corpus: Corpus, unseen: Collection[str]) -> tuple[Corpus, dict[str, FlowGraph]]:
    """A training corpus, and for validation a tenth of the flows that no earlier model has seen, if there are ten."""
    usable = {recipe: flow for recipe, flow in corpus.flows.items() if flow.foods}
    new = Corpus({recipe: flow for recipe, flow in usable.items() if recipe in unseen}, {})
    order = shuffled(new, "validation") if len(new.flows) >= FEWEST_RECIPES else []
    validation = {recipe: usable.pop(recipe) for recipe in order[: min(max(len(order) // 10, 2), VALIDATION_RECIPES)]}
    return part(corpus, usable), validation


def reveal(flows: Mapping[str, FlowGraph], seed: int) -> dict[str, list[str]]:
    """For each flow, a random part of its foods."""
    draws = {recipe: random.Random(f"{seed} {recipe}") for recipe in flows}
    return {
        recipe: [food for food in dict.fromkeys(flow.foods) if draws[recipe].random() < REVEALED]
        for recipe, flow in flows.items()
    }


def part(corpus: Corpus, recipes: Iterable[str], more_foods: Iterable[str] = ()) -> Corpus:
    """The corpus of some recipes, with no trace of the others: not even the facts of foods that only they use."""
    flows = {recipe: corpus.flows[recipe] for recipe in recipes}
    foods = {*foods_of(flows), *more_foods}
    triples = defaultdict(list)
    for triple in corpus.triples:
        triples[triple[0]].append(triple)
    kept, waiting = [], list(foods)
    while waiting:
        found = triples.pop(waiting.pop(), [])
        kept += found
        waiting += [tail for _, _, tail in found]
    facts = {food: corpus.foods[food] for food in sorted(foods) if food in corpus.foods}
    return Corpus(
        flows, facts, sorted(kept), {recipe: corpus.titles[recipe] for recipe in flows if recipe in corpus.titles}
    )


def foods_of(flows: Mapping[str, FlowGraph]) -> list[str]:
    """The keys of the foods in the flows, sorted."""
    return sorted({food for flow in flows.values() for food in flow.foods})


def first(flows: Mapping[str, FlowGraph], count: int = VALIDATION_RECIPES) -> dict[str, FlowGraph]:
    """The first flows of a split, which are a random sample of it."""
    return dict(islice(flows.items(), count))

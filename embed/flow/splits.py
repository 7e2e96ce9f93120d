"""Dividing a corpus into what is learned from and what is held back."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from embed.flow.corpus import Corpus, FlowGraph

FEWEST_RECIPES = 10
VALIDATION_RECIPES = 500
"""Early stopping looks at no more than these, since it looks after every epoch."""


def shuffled(flows: Mapping[str, FlowGraph], salt: str) -> list[str]:
    """The recipes that have foods, ordered by a hash of their ids: adding recipes never reorders the others."""
    usable = (recipe for recipe, flow in flows.items() if flow.foods)
    return sorted(usable, key=lambda recipe: hashlib.blake2b(f"{salt} {recipe}".encode(), digest_size=8).digest())


def hold_out(corpus: Corpus, unseen: Collection[str]) -> tuple[Corpus, dict[str, FlowGraph]]:
    """A training corpus, and for validation a tenth of the flows that no earlier model has seen, if there are ten."""
    usable = {recipe: flow for recipe, flow in corpus.flows.items() if flow.foods}
    order = shuffled({recipe: flow for recipe, flow in usable.items() if recipe in unseen}, "validation")
    size = min(max(len(order) // 10, 2), VALIDATION_RECIPES) if len(order) >= FEWEST_RECIPES else 0
    validation = {recipe: usable.pop(recipe) for recipe in order[:size]}
    return part(corpus, usable), validation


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
    titles = {recipe: corpus.titles[recipe] for recipe in flows if recipe in corpus.titles}
    return Corpus(flows, facts, sorted(kept), titles)


def foods_of(flows: Mapping[str, FlowGraph]) -> list[str]:
    """The keys of the foods in the flows, sorted."""
    return sorted({food for flow in flows.values() for food in flow.foods})

"""The states that a trained PRN gives to ingredients, named with the help of the flow so that they can be searched."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np
from pyoxigraph import NamedNode

from embed.common.arrays import unit
from embed.prn.networks import Prn
from embed.prn.states import MemoryTrace, read_changes, traces
from kg.core import Flow, InputError, ModelError, Progress, batched, silent
from kg.flow.routes import COMBINED, states
from kg.lexicon.loading import Lexicon, States
from kg.prn.model import PrnModel
from kg.prn.own_recipes import by_sentence, procedure_of
from kg.prn.results import StateVector
from kg.prn.state_table import NamedState, StateTable
from kg.store.identity import node_iri, step_iri

Tag = TypeVar("Tag")


def follow(model: PrnModel, flows: Iterable[tuple[Flow, Tag]]) -> Iterator[tuple[Flow, Tag, MemoryTrace]]:
    """Each flow with whatever came with it, and the trace of the model's memory on it."""
    network = model.network
    if not isinstance(network, Prn):
        raise ModelError(f"A {network.kind} model has no memory that the steps update. Train one with --kind prn.")
    for batch in batched(flows, 256):
        tagged = {procedure_of(flow): (flow, tag) for flow, tag in batch}
        found = dict(traces(network, list(tagged)))
        yield from ((flow, tag, found[procedure]) for procedure, (flow, tag) in tagged.items())


def keyed_vectors(flow: Flow, recipe: NamedNode, trace: MemoryTrace) -> Iterator[StateVector]:
    """Every state of a stored recipe, under the IRIs that its ingredients and steps have in the store."""
    steps = [None, *(step_iri(recipe, index).value for index in range(len(flow.recipe.steps)))]
    for slot, ingredient in enumerate(flow.ingredients):
        iri = node_iri(recipe, ingredient.id).value
        for step, vector in zip(steps, trace.states[:, slot].astype(float).round(5).tolist(), strict=True):
            yield StateVector(ingredient=iri, step=step, vector=tuple(vector))


def learned_states(model: PrnModel, flows: Iterable[Flow], lexicon: Lexicon, progress: Progress = silent) -> StateTable:
    """Every state of the ingredients of some recipes. A vector is the food beside what has happened to it."""
    named, starts, changes, kinds = [], [], [], lexicon.view(States)
    for done, (flow, steps, trace) in enumerate(follow(model, map(by_sentence, flows)), 1):
        title = procedure_of(flow).name
        for slot, way in enumerate(states(flow, lexicon)):
            food, sentences = way.ingredient.food, sorted({each.step for each in way.changes if each.step is not None})
            named.append(NamedState(food, None, food.name, title, None, ""))
            for n in sentences:
                keys = [change.state for change in way.changes if change.step == n]
                key = next((key for key in reversed(keys) if key != COMBINED), COMBINED)
                name = f"{kinds.label(key)} {food.name}"
                named.append(NamedState(food, key, name, title, steps[n], flow.recipe.steps[n]))
            vectors = trace.states[[0, *(n + 1 for n in sentences)], slot]
            starts += [vectors[0].copy()] * len(vectors)
            changes.append(vectors - vectors[0])
        progress("Following ingredients", done)
    if not named:
        raise InputError("There are no recipes to take states from. Ingest some, or name them.")
    foods = np.stack(starts)
    vectors = np.hstack([unit(foods - foods.mean(0)), read_changes(model.network, np.concatenate(changes))])
    return StateTable(named, np.ones(len(named), dtype=int), vectors, model.state_accuracy)

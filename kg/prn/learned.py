"""The states that a trained PRN gives to ingredients, named with the help of the flow so that they can be searched."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

import numpy as np
from pyoxigraph import NamedNode

from embed.prn.data import Floats, unit
from embed.prn.networks import Prn
from embed.prn.states import MemoryTrace, read_changes, traces
from kg.core.batches import batched
from kg.core.errors import InputError, ModelError
from kg.core.flow import Flow
from kg.core.progress import Progress, silent
from kg.flow.states import COMBINED, states
from kg.lexicon.kinds import States
from kg.lexicon.loading import Lexicon
from kg.prn.model import PrnModel
from kg.prn.own_recipes import by_sentence, question_recipe
from kg.prn.question_set import QuestionSet
from kg.prn.results import StateVector
from kg.prn.state_table import NamedState, StateTable
from kg.store.iris import node_iri, step_iri


def follow(model: PrnModel, flows: Iterable[Flow]) -> Iterator[tuple[Flow, MemoryTrace]]:
    """Each flow, with the trace of the model's memory on it."""
    network = model.network
    if not isinstance(network, Prn):
        raise ModelError(f"A {network.kind} model has no memory that the steps update. Train one with --kind prn.")
    for batch in batched(flows, 256):
        question_set = QuestionSet(model.medium, tuple(map(question_recipe, batch)))
        yield from zip(batch, traces(network, question_set.library(model.vectors, None)), strict=True)


def keyed_vectors(recipe: NamedNode, flow: Flow, trace: MemoryTrace) -> Iterator[StateVector]:
    """Every state of a stored recipe, under the IRIs that its ingredients and steps have in the store."""
    steps = [None, *(step_iri(recipe, index).value for index in range(len(flow.recipe.steps)))]
    for slot, ingredient in enumerate(flow.ingredients):
        iri = node_iri(recipe, ingredient.id).value
        for step, vector in zip(steps, trace.states[:, slot].astype(float).round(5).tolist(), strict=True):
            yield StateVector(ingredient=iri, step=step, vector=tuple(vector))


class LearnedStates:
    """Every state of the ingredients of some recipes. A vector is the food beside what has happened to it."""

    def __init__(self, model: PrnModel, flows: Iterable[Flow], lexicon: Lexicon, progress: Progress = silent) -> None:
        self.states: list[NamedState] = []
        starts, changes = [], []
        split, again = tee(map(by_sentence, flows))
        followed = follow(model, (flow for flow, _ in again))
        for done, ((flow, trace), (_, steps)) in enumerate(zip(followed, split, strict=True), 1):
            for slot, state in _named(flow, lexicon):
                self.states.append(state if state.step is None else replace(state, step=steps[state.step]))
                starts.append(trace.states[0, slot].copy())
                changes.append(trace.states[0 if state.step is None else state.step + 1, slot] - starts[-1])
            progress("Following ingredients", done)
        if not starts:
            raise InputError("There are no recipes to take states from. Ingest some, or name them.")
        foods = np.stack(starts)
        self.vectors: Floats = np.hstack([unit(foods - foods.mean(0)), read_changes(model.network, np.stack(changes))])
        self.accuracy = model.state_accuracy

    def table(self) -> StateTable:
        """Gather the examples of each state."""
        return StateTable.of(self.states, self.vectors, self.accuracy)


def _named(flow: Flow, lexicon: Lexicon) -> Iterator[tuple[int, NamedState]]:
    title, kinds = question_recipe(flow).id, lexicon.view(States)
    for slot, way in enumerate(states(flow, lexicon)):
        food = way.ingredient.food
        yield slot, NamedState(food, None, food.name, title, None, "")
        for step in sorted({change.step for change in way.changes if change.step is not None}):
            keys = [change.state for change in way.changes if change.step == step]
            key = next((key for key in reversed(keys) if key != COMBINED), COMBINED)
            yield slot, NamedState(food, key, f"{kinds.label(key)} {food.name}", title, step, flow.recipe.steps[step])

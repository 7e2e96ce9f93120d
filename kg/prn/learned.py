"""The states that a trained PRN gives to ingredients, named with the help of the flow so that they can be searched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pyoxigraph import NamedNode

from embed.prn.data import Floats
from embed.prn.networks import Prn
from embed.prn.states import Trace, cosines, traces
from kg.core.batches import batched
from kg.core.errors import InputError, ModelError, NotFoundError
from kg.core.flow import Flow
from kg.core.food import Food
from kg.core.progress import Progress, silent
from kg.flow.states import COMBINED, states
from kg.foods.names import Foods
from kg.lexicon.kinds import States
from kg.lexicon.loading import Lexicon
from kg.prn.exam import Exam
from kg.prn.model import Model
from kg.prn.own_recipes import reading_of
from kg.prn.results import NearState, StateVector
from kg.store.iris import node_iri, step_iri

_SIGN = re.compile(r"(\+|−|(?<!\S)-(?!\S))")
"""A hyphen inside a word, as in stir-fried, is no minus."""


@dataclass(frozen=True, slots=True)
class State:
    """An ingredient before the first step, or after a step that does something to it."""

    food: Food
    changes: tuple[str, ...]
    """The keys of the states that the step leaves it in, in order."""
    name: str
    recipe: str
    step: int | None
    text: str


def follow(model: Model, flows: Iterable[Flow]) -> Iterator[tuple[Flow, Trace]]:
    """Each flow, with the trace of the model's memory on it."""
    network = model.network
    if not isinstance(network, Prn):
        raise ModelError(f"A {network.kind} model has no memory that the steps update. Train one with --kind prn.")
    for batch in batched(flows, 256):
        exam = Exam(model.medium, tuple(map(reading_of, batch)))
        yield from zip(batch, traces(network, exam.library(model.vectors, None)), strict=True)


def keyed_vectors(recipe: NamedNode, flow: Flow, trace: Trace) -> Iterator[StateVector]:
    """Every state of a stored recipe, under the IRIs that its ingredients and steps have in the store."""
    steps = [None, *(step_iri(recipe, index).value for index in range(len(flow.recipe.steps)))]
    for slot, ingredient in enumerate(flow.ingredients):
        iri = node_iri(recipe, ingredient.id).value
        for step, vector in zip(steps, trace.states[:, slot].astype(float).round(5).tolist(), strict=True):
            yield StateVector(ingredient=iri, step=step, vector=tuple(vector))


class LearnedStates:
    """The states of the ingredients of some recipes, and their vectors."""

    def __init__(self, model: Model, flows: Iterable[Flow], lexicon: Lexicon, progress: Progress = silent) -> None:
        self._lexicon = lexicon
        self._foods = lexicon.view(Foods)
        self._kinds = lexicon.view(States)
        self.states: list[State] = []
        vectors = []
        for done, (flow, trace) in enumerate(follow(model, flows), 1):
            for slot, state in self._named(flow):
                self.states.append(state)
                vectors.append(trace.states[0 if state.step is None else state.step + 1, slot].copy())
            progress("Following ingredients", done)
        if not vectors:
            raise InputError("There are no recipes to take states from. Ingest some, or name them.")
        self.vectors: Floats = np.stack(vectors)

    def nearest(self, expression: str, top: int) -> list[NearState]:
        """The best example of each of the states nearest to a sum, such as `chopped onion - onion + tomato`.

        As in word analogies, the states that the expression names are left out.
        """
        parts = [" ".join(part.split()) for part in _SIGN.split(expression)]
        if not all(parts):
            raise InputError(f"{expression!r} is not a state, or a sum like 'chopped onion - onion + tomato'.")
        terms = [self.examples(term) for term in parts[::2]]
        signs = [1] + [1 if sign == "+" else -1 for sign in parts[1::2]]
        target = np.sum([sign * self.vectors[rows].mean(0) for sign, rows in zip(signs, terms, strict=True)], 0)
        closeness = cosines(self.vectors, target)
        passed = {self.states[row].name for rows in terms for row in rows}
        found: list[NearState] = []
        for row in np.argsort(-closeness, kind="stable"):
            state = self.states[row]
            if len(found) >= top:
                break
            if state.name not in passed:
                passed.add(state.name)
                cosine = round(float(closeness[row]), 6)
                found.append(
                    NearState(state=state.name, cosine=cosine, recipe=state.recipe, step=state.step, text=state.text)
                )
        return found

    def examples(self, term: str) -> Sequence[int]:
        """The rows of a state such as `chopped onion`. A food alone means that food before the first step."""
        kind, name = self._read(term.lower())
        food = self._foods.food(name)
        in_state = [row for row, state in enumerate(self.states) if self._is(state, kind)]
        rows = [row for row in in_state if self.states[row].food == food]
        rows = rows or [row for row in in_state if food in self._foods.ancestors(self.states[row].food)]
        if not rows:
            names = {state.name for state in self.states}
            raise NotFoundError.among("state", term, names, "A state is a food of these recipes, after any one change.")
        return rows

    def _read(self, term: str) -> tuple[str | None, str]:
        """The key of the state and the name of the food. `ground beef` is a food, if a recipe lists it."""
        words = term.split()
        if not any(state.food.name == term for state in self.states):
            for cut in range(len(words) - 1, 0, -1):
                if kind := self._kinds.key(" ".join(words[:cut])):
                    return kind, " ".join(words[cut:])
        return None, term

    def _is(self, state: State, kind: str | None) -> bool:
        if kind in (None, "raw"):
            return state.step is None
        return any(self._kinds.is_a(change, kind) for change in state.changes)

    def _named(self, flow: Flow) -> Iterator[tuple[int, State]]:
        title = reading_of(flow).id
        for slot, way in enumerate(states(flow, self._lexicon)):
            food = way.ingredient.food
            yield slot, State(food, (), food.name, title, None, "")
            for step in sorted({change.step for change in way.changes if change.step is not None}):
                keys = tuple(dict.fromkeys(change.state for change in way.changes if change.step == step))
                telling = [key for key in keys if key != COMBINED] or keys
                name = f"{', '.join(self._kinds.label(key) for key in telling)} {food.name}"
                yield slot, State(food, keys, name, title, step, flow.recipe.steps[step])

"""The states that a trained PRN gives to ingredients, named with the help of the flow so that they can be searched."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pyoxigraph import NamedNode

from embed.common.arrays import best
from embed.prn.data import Floats
from embed.prn.networks import Prn
from embed.prn.states import MemoryTrace, cosines, traces
from kg.core.batches import batched
from kg.core.errors import InputError, ModelError, NotFoundError
from kg.core.flow import Flow
from kg.core.food import Food
from kg.core.progress import Progress, silent
from kg.flow.states import COMBINED, states
from kg.foods.names import Foods
from kg.lexicon.kinds import States
from kg.lexicon.loading import Lexicon
from kg.prn.model import PrnModel
from kg.prn.own_recipes import question_recipe
from kg.prn.question_set import QuestionSet
from kg.prn.results import NearState, StateVector
from kg.store.iris import node_iri, step_iri

_SIGN = re.compile(r"(\+|−|(?<!\S)-(?!\S))")
"""A hyphen inside a word, as in stir-fried, is no minus."""
USEFUL_ACCURACY = 0.4
"""A model that names fewer of the validation recipes' states than this gets a warning."""

_log = logging.getLogger("cookgraph")


@dataclass(frozen=True, slots=True)
class NamedState:
    """An ingredient before the first step, or after a step that does something to it."""

    food: Food
    change: str | None
    """The key of the last state that the step leaves it in; being combined counts only if there is no other."""
    name: str
    recipe: str
    step: int | None
    text: str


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
    """The states of the ingredients of some recipes, and their vectors."""

    def __init__(self, model: PrnModel, flows: Iterable[Flow], lexicon: Lexicon, progress: Progress = silent) -> None:
        self._lexicon = lexicon
        self._foods = lexicon.view(Foods)
        self._kinds = lexicon.view(States)
        self.states: list[NamedState] = []
        starts, changes = [], []
        for done, (flow, trace) in enumerate(follow(model, flows), 1):
            for slot, state in self._named(flow):
                self.states.append(state)
                starts.append(trace.states[0, slot].copy())
                changes.append(trace.states[0 if state.step is None else state.step + 1, slot] - starts[-1])
            progress("Following ingredients", done)
        if not starts:
            raise InputError("There are no recipes to take states from. Ingest some, or name them.")
        self.vectors: Floats = _standardised(np.stack(starts)) + _standardised(np.stack(changes))
        """The food and what has happened to it count equally, however large the network makes either."""
        _warn_if_weak(model)

    def nearest(self, expression: str, top: int) -> list[NearState]:
        """Return the states nearest to a sum such as `chopped onion - onion + tomato`, each with its best example.

        A state's vector is the mean of its examples. As in word analogies, those that the sum names are left out.
        """
        parts = [" ".join(part.split()) for part in _SIGN.split(expression)]
        if not all(parts):
            raise InputError(f"{expression!r} is not a state, or a sum like 'chopped onion - onion + tomato'.")
        terms = [self.examples(term) for term in parts[::2]]
        signs = [1] + [1 if sign == "+" else -1 for sign in parts[1::2]]
        target = np.sum([sign * self.vectors[rows].mean(0) for sign, rows in zip(signs, terms, strict=True)], 0)
        named = {self.states[row].name for rows in terms for row in rows}
        groups = defaultdict(list)
        for row, state in enumerate(self.states):
            if state.name not in named:
                groups[state.name].append(row)
        if not groups:
            return []
        members = list(groups.values())
        closeness = cosines(np.stack([self.vectors[rows].mean(0) for rows in members]), target)
        return [self._near(members[n], target, float(closeness[n])) for n in best(closeness, top)]

    def _near(self, rows: Sequence[int], target: Floats, cosine: float) -> NearState:
        state = self.states[rows[int(cosines(self.vectors[list(rows)], target).argmax())]]
        return NearState(
            state=state.name, cosine=round(cosine, 6), recipe=state.recipe, step=state.step, text=state.text
        )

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

    def _is(self, state: NamedState, kind: str | None) -> bool:
        if kind in (None, "raw"):
            return state.step is None
        return state.change is not None and self._kinds.is_a(state.change, kind)

    def _named(self, flow: Flow) -> Iterator[tuple[int, NamedState]]:
        title = question_recipe(flow).id
        for slot, way in enumerate(states(flow, self._lexicon)):
            food = way.ingredient.food
            yield slot, NamedState(food, None, food.name, title, None, "")
            for step in sorted({change.step for change in way.changes if change.step is not None}):
                keys = [change.state for change in way.changes if change.step == step]
                key = next((key for key in reversed(keys) if key != COMBINED), COMBINED)
                yield (
                    slot,
                    NamedState(
                        food, key, f"{self._kinds.label(key)} {food.name}", title, step, flow.recipe.steps[step]
                    ),
                )


def _standardised(vectors: Floats) -> Floats:
    centred = vectors - vectors.mean(0)
    return np.asarray(centred / max(float(np.linalg.norm(centred, axis=1).mean()), 1e-9), dtype=np.float32)


def _warn_if_weak(model: PrnModel) -> None:
    if model.state_accuracy is None:
        _log.warning(
            "This model was not trained on states, so its vectors say little about what was done to a food. "
            "`cookgraph prn train` on recipes with flows makes one that is."
        )
    elif model.state_accuracy < USEFUL_ACCURACY:
        _log.warning(
            "This model named only %.0f%% of the states in its validation recipes, so these results mean little. "
            "Train it for longer, or on a few thousand recipes.",
            100 * model.state_accuracy,
        )

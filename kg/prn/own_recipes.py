"""The user's recipes as a source of questions: each step is shown by its photos, or by its flow vector."""

import hashlib
import logging
import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from embed.flow.vectors import FlowVectors
from embed.prn.data import Floats
from kg.core.flow import Action, Flow
from kg.flow.routes import contents
from kg.foods.knowledge import Knowledge
from kg.prn.question_set import Item, QuestionRecipe, QuestionSet
from kg.prn.state_labels import StateLabeller
from kg.workspace.subgraphs import flow_facts, graph_of

log = logging.getLogger("cookgraph")
_SENTENCE = re.compile(r".+?(?:[.;!?]\s+|$)", re.DOTALL)


def question_recipe(flow: Flow, items: Sequence[Sequence[Item]] = ()) -> QuestionRecipe:
    """The recipe's steps, and one entity for each ingredient of its flow, in order."""
    names = tuple(ingredient.food.name for ingredient in flow.ingredients)
    return QuestionRecipe(flow.recipe.title or flow.recipe.id or "", flow.recipe.steps, names, tuple(map(tuple, items)))


def by_sentence(flow: Flow) -> tuple[Flow, list[int | None]]:
    """Return the flow with a step for each sentence, and the step that each comes from.

    A step that melts and then mixes hides the melted state, which its sentences show. The lines that state a
    preparation come first, from no step.
    """
    lines = {each.id: each.line for each in flow.ingredients}
    for action in flow.actions:
        if action.step is None and len(action.inputs) == 1 and action.inputs[0] in lines:
            lines[action.id] = lines[action.inputs[0]]
    prepared = sorted({lines[action.id] for action in flow.actions if action.id in lines})
    texts = {(-1, line): flow.recipe.ingredients[line] for line in prepared}
    for step, text in enumerate(flow.recipe.steps):
        texts |= {(step, found.start()): found[0] for found in _SENTENCE.finditer(text)}
    starts = list(texts)

    def sentence(action: Action) -> int | None:
        if action.step is None:
            return prepared.index(lines[action.id]) if action.id in lines else None
        return bisect(starts, (action.step, action.span[0] if action.span else len(flow.recipe.steps[action.step]))) - 1

    actions = tuple(replace(action, step=sentence(action)) for action in flow.actions)
    recipe = replace(flow.recipe, steps=tuple(texts.values()))
    return replace(flow, recipe=recipe, actions=actions), [step if step >= 0 else None for step, _ in starts]


def distinct(flows: Iterable[Flow]) -> list[Flow]:
    """The flows that have steps, without copies: a copy could land on both sides of a split."""
    return list({question_recipe(flow).fingerprint: flow for flow in flows if flow.recipe.steps}.values())


def photo_questions(flows: Sequence[Flow]) -> QuestionSet:
    """The recipes that have step photos on this disk."""
    readings, absent = [], []
    for flow in flows:
        photos: list[list[Item]] = [[] for _ in flow.recipe.steps]
        for step, link in flow.recipe.step_images:
            if 0 <= step < len(photos) and is_local(link):
                photos[step].append(Path(link))
            else:
                absent.append(link)
        if any(photos):
            readings.append(question_recipe(flow, photos))
    if absent:
        log.warning("Left out %d step photos that are not files on this disk, such as %s", len(absent), absent[0])
    return QuestionSet("photos", tuple(readings))


def is_local(link: str) -> bool:
    """Whether a photo's link is a file. Photos are never downloaded."""
    try:
        return Path(link).is_file()
    except OSError:
        return False


def flow_questions(flows: Sequence[Flow], labeller: StateLabeller) -> QuestionSet:
    """Return the recipes with their states, and with an item for each step in which something is done to food."""
    readings = []
    for number, flow in enumerate(flows):
        results = step_results(flow)
        steps = range(len(flow.recipe.steps))
        items = [[(number, step)] if step in results else [] for step in steps]
        readings.append(labeller.labelled(question_recipe(flow, items), flow))
    return QuestionSet("flows", tuple(readings))


def step_results(flow: Flow) -> dict[int, int]:
    """By step, the place among the actions of its last one that holds food. Heating an oven leaves nothing to show."""
    inside = contents(flow)
    return {each.step: place for place, each in enumerate(flow.actions) if each.step is not None and inside[each.id]}


class FlowFeatures:
    """The vector of a step's result by EaT-PIM's Algorithm 1: the mean of its inputs, plus its action's vector."""

    def __init__(self, flows: Sequence[Flow], model: FlowVectors, knowledge: Knowledge) -> None:
        self._flows = flows
        self._model = model
        self._knowledge = knowledge
        self.name = f"EaT-PIM {hashlib.sha256(model.arrays['scales'].tobytes()).hexdigest()[:12]}"

    def __call__(self, items: Sequence[tuple[int, int]]) -> Floats:
        vectors = {number: self._of_steps(self._flows[number]) for number in {number for number, _ in items}}
        return np.array([vectors[number][step] for number, step in items], dtype=np.float32)

    def _of_steps(self, flow: Flow) -> dict[int, Floats]:
        results = self._model.results(graph_of(flow), flow_facts(flow, self._knowledge.foods))[-len(flow.actions) :]
        return {step: results[place] for step, place in step_results(flow).items()}

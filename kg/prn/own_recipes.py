"""The user's recipes as a source of questions, and of the states that a trained PRN gives to their ingredients.

A step is shown by its photos, or by its flow vector. States are named from the flow, so that they can be searched.
"""

import os
import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from pyoxigraph import NamedNode

from embed.common.arrays import unit
from embed.prn.data import Procedure
from embed.prn.networks import MemoryTrace, Prn, read_changes, traces
from kg.core import Action, Flow, InputError, ModelError, Progress, batched, log, silent
from kg.flow.routes import COMBINED, contents, states
from kg.lexicon.loading import Lexicon, States
from kg.prn.encoders import ENOUGH, FlowEncoder, FlowStep, QuestionSet, ResNet
from kg.prn.model import PrnModel
from kg.prn.results import StateVector
from kg.prn.state_table import NamedState, StateTable
from kg.store.identity import node_iri, step_iri
from kg.substitute.model import model_in_use
from kg.vocabulary import CG
from kg.workspace.workspace import Workspace

_SENTENCE = re.compile(r".+?(?:[.;!?]\s+|$)", re.DOTALL)
Tag = TypeVar("Tag")


def procedure_of(flow: Flow) -> Procedure:
    """The recipe's steps, and one entity for each ingredient of its flow, in order."""
    names = [ingredient.food.name for ingredient in flow.ingredients]
    return Procedure(flow.recipe.steps, names, name=flow.recipe.title or flow.recipe.id or "")


def labelled(flow: Flow, lexicon: Lexicon, keys: Sequence[str]) -> Procedure:
    """Return the procedure with each ingredient's state after each step, numbered by `keys`, and what each acts on.

    The state is the last that a step has left it in; being combined counts only while it is still raw. What its
    line says ("1 onion, chopped") is left out, since the networks read only names and steps.
    """
    steps, inside = range(len(flow.recipe.steps)), contents(flow)
    columns = []
    for ingredient in states(flow, lexicon):
        state, column = 0, []
        for step in steps:
            for change in ingredient.changes:
                if change.step == step and change.state in keys and (change.state != COMBINED or not state):
                    state = keys.index(change.state)
            column.append(state)
        columns.append(column)
    touched = {(action.step, node) for action in flow.actions for node in inside[action.id]}
    acted_on = [[(step, each.id) in touched for each in flow.ingredients] for step in steps]
    return replace(procedure_of(flow), states=list(zip(*columns, strict=True)), acted_on=acted_on)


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


def step_results(flow: Flow) -> list[FlowStep]:
    """The steps that have a result to show, in order. Heating an oven has none."""
    inside = contents(flow)
    last = {each.step: place for place, each in enumerate(flow.actions) if each.step is not None and inside[each.id]}
    return [FlowStep(flow, step, place) for step, place in sorted(last.items())]


def own_questions(
    flows: Iterable[Flow], medium: str | None, workspace: Workspace, keys: tuple[str, ...], progress: Progress
) -> QuestionSet:
    """Return the recipes with their photos, if those are asked for or enough have some; else with flow vectors."""
    if medium == "titles":
        raise InputError("Only RecipeQA's steps have titles. Name its folder, or one of its files.")
    flows = distinct(flows)
    if medium != "flows":
        pictured = photo_questions(flows, progress)
        if medium or len(pictured.askable(pictured.recipes)) >= ENOUGH:
            return pictured
    return flow_questions(flows, FlowEncoder(model_in_use(workspace.folder).flow, workspace.knowledge), keys)


def distinct(flows: Iterable[Flow]) -> list[Flow]:
    """The flows that have steps, without copies: a copy could land on both sides of a split."""
    return list({procedure_of(flow).fingerprint: flow for flow in flows if flow.recipe.steps}.values())


def photo_questions(flows: Iterable[Flow], progress: Progress = silent) -> QuestionSet:
    """The recipes that have step photos on this disk. Photos are never downloaded."""
    recipes, absent = [], []
    rows: dict[Path, int] = {}
    for flow in flows:
        photos: list[list[int]] = [[] for _ in flow.recipe.steps]
        for step, link in flow.recipe.step_images:
            if 0 <= step < len(photos) and os.path.isfile(link):  # noqa: PTH113 - Path raises on a long URL
                photos[step].append(rows.setdefault(Path(link), len(rows)))
            else:
                absent.append(link)
        if any(photos):
            recipes.append(replace(procedure_of(flow), items=photos))
    if absent:
        log.warning("Left out %d step photos that are not files on this disk, such as %s", len(absent), absent[0])
    return QuestionSet("photos", recipes, list(rows), ResNet(progress))


def flow_questions(flows: Iterable[Flow], encoder: FlowEncoder, keys: tuple[str, ...] = ()) -> QuestionSet:
    """The recipes with their steps' results, labelled with a trained model's states or else the lexicon's."""
    lexicon = encoder.knowledge.lexicon
    keys = keys or ("raw", *sorted({entry.key for entry in lexicon.of_type(CG.State)} - {"raw"}))
    flow_of: dict[Procedure, Flow] = {}
    items: list[FlowStep] = []
    for flow in flows:
        results = step_results(flow)
        rows = [(len(items) + number,) for number in range(len(results))]
        flow_of[replace(labelled(flow, lexicon, keys), items=rows)] = flow
        items += results

    def retold(recipe: Procedure) -> Procedure:
        return labelled(by_sentence(flow_of[recipe])[0], lexicon, keys)

    return QuestionSet("flows", list(flow_of), items, encoder, states=keys, by_sentence=retold)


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

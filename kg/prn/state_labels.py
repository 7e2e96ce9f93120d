"""The labels of the state task, read from a recipe's flow."""

from collections.abc import Sequence
from dataclasses import replace

from kg.core.flow import Flow
from kg.flow.routes import contents
from kg.flow.states import COMBINED, states
from kg.lexicon.loading import Lexicon
from kg.prn.question_set import QuestionRecipe
from kg.vocabulary import CG

RAW = "raw"


class StateLabeller:
    """Labels recipes with the numbers of their states: those of a trained model's `keys`, or else the lexicon's."""

    def __init__(self, lexicon: Lexicon, keys: Sequence[str] = ()) -> None:
        self._lexicon = lexicon
        self.keys = tuple(keys) or (RAW, *sorted({entry.key for entry in lexicon.of_type(CG.State)} - {RAW}))
        self._numbers = {key: number for number, key in enumerate(self.keys)}

    def labelled(self, recipe: QuestionRecipe, flow: Flow) -> QuestionRecipe:
        """Return the recipe with each ingredient's state after each step, and whether the step acts on it.

        The state is the last that a step has left it in; being combined counts only while it is still raw. What its
        line says ("1 onion, chopped") is left out, since the networks read only names and steps.
        """
        steps, inside = range(len(flow.recipe.steps)), contents(flow)
        columns = []
        for ingredient in states(flow, self._lexicon):
            state, column = 0, []
            for step in steps:
                for change in ingredient.changes:
                    if change.step == step and (change.state != COMBINED or not state):
                        state = self._numbers.get(change.state, state)
                column.append(state)
            columns.append(column)
        touched = {(action.step, node) for action in flow.actions for node in inside[action.id]}
        acted_on = tuple(tuple((step, each.id) in touched for each in flow.ingredients) for step in steps)
        return replace(recipe, states=tuple(zip(*columns, strict=True)), acted_on=acted_on)

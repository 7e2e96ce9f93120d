import pytest

from kg.core.recipe import Recipe
from kg.flow.routes import contents
from kg.flow.validate import faults
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser


class Parsed:
    """A flow, asked about by the names of its foods and actions."""

    def __init__(self, flow):
        self.flow = flow
        self.leaves = {leaf.id: leaf.food.name for leaf in flow.ingredients}
        self.names = self.leaves | {leaf.id: leaf.kind for leaf in flow.equipment}
        self.names |= {action.id: action.action for action in flow.actions}
        self.inside = {node: {self.leaves[leaf] for leaf in held} for node, held in contents(flow).items()}
        self.actions = " ".join(action.action for action in flow.actions)
        self.unlisted = {food.name for food in flow.unlisted}
        self.inferred = {leaf.food.name for leaf in flow.ingredients if leaf.inferred}

    def action(self, key, nth=0):
        return [action for action in self.flow.actions if action.action == key][nth]

    def inputs(self, key, nth=0):
        """The foods, equipment and actions that go straight into an action."""
        return {self.names[node] for node in self.action(key, nth).inputs}

    def contents(self, key, nth=0):
        """The foods that an action holds."""
        return self.inside[self.action(key, nth).id]


@pytest.fixture(scope="session")
def parser():
    return FlowParser(Knowledge(load_lexicon()))


@pytest.fixture(scope="session")
def cook(parser):
    """Parses lines (divided by semicolons) and steps, and insists on a valid flow."""

    def parse(lines, *steps, **fields):
        (flow,) = parser.parse([Recipe(ingredients=tuple(lines.split("; ")), steps=steps, **fields)])
        assert faults(flow) == []
        return Parsed(flow)

    return parse

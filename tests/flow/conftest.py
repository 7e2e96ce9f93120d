import pytest

from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.parse.parser import FlowParser


@pytest.fixture(scope="session")
def parsed(lexicon):
    """The finished flow of some lines, divided by "|", and steps."""
    parser = FlowParser(Knowledge(lexicon))

    def parse(lines, *steps, servings=None, title="Dish"):
        recipe = Recipe(title=title, ingredients=tuple(lines.split("|")), steps=steps, servings=servings)
        return next(parser.parse([recipe]))

    return parse

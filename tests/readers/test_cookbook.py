import pytest

from kg.core.recipe import Recipe
from kg.foods.names import Foods
from kg.parse.lines import read_lines
from kg.readers import read
from kg.resources import bundled


@pytest.fixture(scope="module")
def cookbook():
    return list(read([bundled("cookbook")]))


def test_every_file_is_a_whole_recipe_with_its_own_title(cookbook):
    assert all(isinstance(recipe, Recipe) and recipe.description and recipe.steps for recipe in cookbook)
    assert len({recipe.title for recipe in cookbook}) == len(list(bundled("cookbook").glob("*.md"))) >= 40


def test_the_lexicon_knows_every_food(cookbook, lexicon):
    ingredients = [ingredient for recipe in cookbook for ingredient in read_lines(recipe.ingredients, lexicon)]
    named = {food for ingredient in ingredients for food in (ingredient.food, *ingredient.alternatives)}
    assert [food.name for food in named if not lexicon.view(Foods).known(food)] == []

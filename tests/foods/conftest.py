from pathlib import Path

import pytest

from kg.foods.foodon import FoodOn


@pytest.fixture(scope="session")
def release():
    return Path(__file__).parents[1] / "fixtures" / "foodon.owl"


@pytest.fixture(scope="session")
def foodon(release):
    return FoodOn.compile(release)

import re
from pathlib import Path

import pytest

from kg.foods.names import Foods
from kg.lexicon.loading import load_lexicon
from kg.lexicon.words import singular
from kg.vocabulary import CG, FOOD, SKOS

PACKAGE = Path(__file__).parents[2] / "kg"
FOODS = load_lexicon().view(Foods)


@pytest.mark.parametrize(
    "pair",
    "tomatoes:tomato berries:berry cookies:cookie leaves:leaf radishes:radish quiches:quiche chilies:chili "  # noqa: SIM905
    "olives:olive kiwis:kiwi sloes:sloe molasses:molasses asparagus:asparagus bass:bass greens:greens".split(" "),
)
def test_singular(pair):
    plural, one = pair.split(":")
    assert singular(plural) == one


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("Large ripe TOMATOES", "tomato"),
        ("crème fraîche", "creme fraiche"),
        ("corn starch", "cornstarch"),
        ("chilli powder", "chile powder"),
        ("aubergine", "eggplant"),
        ("mint sprigs", "mint"),
        ("Gouda cheese", "gouda"),
        ("dried linguine", "linguine"),
        ("unsalted_butter", "unsalted butter"),
        ("fresh zorblats", "Zorblat"),
    ],
)
def test_names_for_one_food(name, same):
    assert FOODS.food(name) == FOODS.food(same)


@pytest.mark.parametrize(
    ("name", "other"),
    [("ground beef", "beef"), ("dried apricot", "apricot"), ("peach leaves", "peach"), ("French zorblat", "zorblat")],
)
def test_names_for_different_foods(name, other):
    assert FOODS.food(name) != FOODS.food(other)


def test_every_lexicon_food_is_found_by_its_name():
    assert [food for food in FOODS.all() if FOODS.food(food.name) != food] == []


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("zorblat relish", "relish"),
        ("zorblat hot sauce", "hot sauce"),
        ("haunch of lamb", "lamb"),
        ("cod cheeks", "cod"),
    ],
)
def test_an_unknown_food_is_a_kind_of_its_head(name, kind):
    food = FOODS.food(name)
    assert not FOODS.known(food)
    assert FOODS.ancestors(food) == (FOODS.food(kind), *FOODS.ancestors(FOODS.food(kind)))


def test_roles_and_variants():
    assert "fat" in FOODS.roles(FOODS.food("zorblat butter"))
    assert FOODS.base(FOODS.food("unsalted butter")).name == "butter"
    assert FOODS.nearest(FOODS.food("zorblat")) is None


def test_the_verb_fry_is_no_food():
    assert [span.food.name for span in FOODS.find("Fry the carrot with french fries")] == ["carrot", "french fry"]


def test_find_gives_the_longest_names_and_stops_at_punctuation():
    text = "Add Peanut Butter, chicken, stock and jalapeños."
    assert [text[start:end] for start, end, _ in FOODS.find(text)] == ["Peanut Butter", "chicken", "stock", "jalapeños"]


@pytest.mark.parametrize("key", ["bread", "zucchini"])
def test_the_users_name_overrules_a_bundled_one(tmp_path, key):
    (tmp_path / "own.ttl").write_text(f'{FOOD[key]} {SKOS.altLabel} "aubergine" .')
    assert load_lexicon([tmp_path / "own.ttl"]).view(Foods).food("aubergines").key == key


def test_every_word_list_that_the_code_names_exists():
    code = "".join(path.read_text() for part in ("foods", "parse/lines") for path in (PACKAGE / part).glob("*.py"))
    asked = set(re.findall(r'(?:lists|words)\["(\w+)"\]', code))
    assert len(asked) > 20
    assert asked <= {entry.key for entry in load_lexicon().of_type(CG.WordList)}

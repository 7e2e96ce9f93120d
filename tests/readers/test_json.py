import gzip
import json

import pytest

from kg.core.errors import InputError
from kg.core.recipe import Recipe, Skipped
from kg.readers import read_json_lines, read_text, recipe_from_json

TOAST = {"id": "t", "title": "Toast", "ingredients": ["1 slice bread", "butter"], "steps": ["Toast the bread."]}
LINE = json.dumps(TOAST)


def test_a_record_is_kept_exactly_as_given():
    record = {"id": 7, "ingredients": [" 2 eggs ", "", "- salt &amp; pepper"], "steps": ["1. Beat.\n2. Fry.", ""]}
    assert recipe_from_json({**record, "rating": {"stars": 5}}) == Recipe(
        id="7", ingredients=(" 2 eggs ", "", "- salt &amp; pepper"), steps=("1. Beat.\n2. Fry.", "")
    )


def test_only_ingredients_are_required():
    assert recipe_from_json({"ingredients": ["rice"]}) == Recipe(ingredients=("rice",))


def test_nuls_and_lone_surrogates_are_cleaned():
    recipe = recipe_from_json({"id": "a\ud800", "title": "b\0c", "ingredients": ["egg\udc00"], "tags": ["\ud800x"]})
    assert (recipe.id, recipe.title, recipe.ingredients) == ("a\ufffd", "b c", ("egg\ufffd",))
    assert recipe.tags == ("\ufffdx",)


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ([], 'must be an object with "ingredients", not a list'),
        ({"title": "Toast"}, '"ingredients" is missing'),
        ({"ingredients": []}, "has no ingredients"),
        ({"ingredients": [" "]}, "has no ingredients"),
        ({"ingredients": 3}, '"ingredients" must be a list of strings, not a number'),
        ({"ingredients": ["egg", None]}, "but holds null"),
        ({"ingredients": ["egg"], "steps": [["Fry."]]}, '"steps" must be a list of strings, but holds a list'),
        ({"ingredients": ["egg"], "title": ["Egg"]}, '"title" must be a string'),
    ],
)
def test_a_faulty_record_names_its_fault(record, reason):
    with pytest.raises(InputError, match=reason):
        recipe_from_json(record)


@pytest.mark.parametrize("name", ["recipes.jsonl", "recipes"])
def test_bad_lines_are_named_and_the_rest_goes_on(read_file, name):
    found = read_file(name, f'{{"title": \n{LINE}\n\n[1]\n{LINE}\n{LINE}')
    assert [type(one) for one in found] == [Skipped, Recipe, Skipped, Recipe, Recipe]
    assert [(one.line, one.reason[:14]) for one in found[:3:2]] == [(1, "not valid JSON"), (4, "a recipe must ")]


def test_recipe1m_is_read_across_chunks(read_file):
    record = {"ingredients": [{"text": "1 c. rice 🍚"}], "instructions": [{"text": "Boil the rice. " * 20}]}
    found = read_file("layer1.json", json.dumps([{**record, "id": f"r{n}"} for n in range(1500)], indent=1))
    assert [recipe.id for recipe in found] == [f"r{n}" for n in range(1500)]
    assert (found[-1].ingredients, found[-1].steps) == (("1 c. rice 🍚",), ("Boil the rice. " * 20,))


def test_an_array_that_is_cut_short_gives_what_comes_before(read_file):
    toast, stray, cut = read_file("all.json", f"[\n{LINE},\n3,\n{LINE[:40]}")
    assert (toast.title, stray.line, cut.line) == ("Toast", 3, 4)
    assert "the rest of the file is not read" in cut.reason


def test_recipes_are_found_under_any_key(read_file):
    assert [one.title for one in read_file("a.json", json.dumps({"data": {"recipes": [TOAST] * 2}}))] == ["Toast"] * 2


def test_json_without_recipes_is_reported_once(read_file):
    [skipped] = read_file("tags.json", '["quick", "vegan", {"name": "easy"}]')
    assert skipped.reason.startswith("no recipe found")


def test_photos_of_steps_are_located_beside_the_file(read_file, tmp_path):
    (tmp_path / "one.jpg").touch()
    steps = [{"text": "Slice."}, {"text": "Toast.", "images": ["one.jpg", "lost.jpg", "https://example.org/2.jpg"]}]
    [recipe] = read_file("a.jsonl", json.dumps({**TOAST, "steps": steps}))
    assert recipe.step_images == ((1, str(tmp_path / "one.jpg")), (1, "https://example.org/2.jpg"))
    assert (
        recipe_from_json({**TOAST, "steps": [{"text": "Toast.", "image": recipe.step_images[0][1]}]}).step_images == ()
    )


def test_json_lines_come_with_their_numbers(tmp_path):
    path = tmp_path / "questions.jsonl.gz"
    path.write_bytes(gzip.compress(b'{"a": 1}\n\nnonsense\n[2]'))
    first, (number, skipped), last = read_json_lines(path)
    assert (first, last, number, skipped.line) == ((1, {"a": 1}), (4, [2]), 3, 3)
    with pytest.raises(InputError, match=r"lost\.jsonl: no such file"):
        list(read_json_lines(tmp_path / "lost.jsonl"))


@pytest.mark.parametrize(
    ("ingredient_ids", "action_ids", "said"),
    [
        (["egg", "oil"], ["mix", "mix"], "the id mix is used twice"),
        (["egg", "egg"], ["mix", "fry"], "egg names 2 nodes"),
    ],
)
def test_a_supplied_flow_that_uses_an_id_twice_is_refused(ingredient_ids, action_ids, said):
    flow = {
        "ingredients": [{"id": id_, "name": name} for id_, name in zip(ingredient_ids, ["egg", "oil"], strict=True)],
        "actions": [
            {"id": action_ids[0], "action": "mix", "inputs": ingredient_ids},
            {"id": action_ids[1], "action": "fry", "inputs": action_ids[:1]},
        ],
    }
    [skipped] = read_text(json.dumps(flow))
    assert said in skipped.reason

"""`check` and `avoid`, as a user runs them."""

import json
from functools import partial

import pytest

from kg import CookGraph
from tests import samples

SALAD = {"id": "salad", "title": "Salad", "ingredients": ["Base:", "2 tomatoes", "1 tbsp olive oil"]}
TOAST = {"id": "toast", "title": "Toast", "ingredients": ["2 slices bread", "1 tbsp butter"]}


@pytest.fixture
def run(tmp_path):
    return partial(samples.run, tmp_path / "store")


@pytest.fixture
def write(tmp_path):
    def written(*recipes):
        path = tmp_path / "recipes.jsonl"
        path.write_text("".join(json.dumps(recipe) + "\n" for recipe in recipes))
        return path

    return written


def test_json_lines(run, write):
    result = run("check", write(SALAD, TOAST), "--avoid", "dairy", "--format", "jsonl")
    salad, toast = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, salad["id"], salad["verdict"], toast["verdict"]) == (0, "salad", "clear", "conflict")
    assert [(each["text"], each["verdict"], each["why"]) for each in toast["ingredients"]] == [
        ("2 slices bread", "unknown", "some kinds or brands of bread contain milk"),
        ("1 tbsp butter", "conflict", "butter contains milk"),
    ]
    assert "read the label" in result.stderr


def test_text_puts_conflicts_first_and_ends_with_a_reminder(run, write):
    lines = run("check", write(TOAST), "--avoid", "milk").stdout.splitlines()
    assert lines[0] == "Toast: conflict (avoiding milk)"
    assert [line.split()[0] for line in lines[1:3]] == ["conflict", "unknown"]
    assert "read the label" in lines[-1]


@pytest.mark.parametrize(
    ("recipes", "avoid", "status"),
    [([SALAD], "milk", 0), ([SALAD, TOAST], "milk", 4), ([TOAST], "egg", 4), ([SALAD, {"title": "Empty"}], "milk", 4)],
)
def test_strict_passes_only_what_is_read_and_clear(run, write, recipes, avoid, status):
    assert run("check", write(*recipes), "--avoid", avoid, "--strict").exit_code == status


def test_a_skipped_recipe_is_named(run, write):
    result = run("check", write(SALAD, {"title": "Empty"}), "--avoid", "milk")
    assert result.exit_code == 3
    assert "Skipped" in result.stderr


def test_nothing_to_avoid_is_an_error_and_not_a_pass(run, write):
    result = run("check", write(SALAD), "--strict")
    assert result.exit_code == 1
    assert "--avoid" in result.stderr


def test_the_saved_list_grows_applies_and_shrinks(run, write):
    run("avoid", "dairy")
    assert run("avoid", "peanuts").stdout == "Avoiding: milk, peanut.\n"
    assert "conflict (avoiding milk, peanut)" in run("check", write(TOAST)).stdout
    assert "conflict (avoiding milk, peanut, fish)" in run("check", write(TOAST), "--avoid", "fish").stdout
    assert run("avoid", "egg", "glutten").exit_code == 1
    assert "not on the avoid list" in run("avoid", "--remove", "egg").stderr
    assert run("avoid", "--remove", "dairy").stdout == "Avoiding: peanut.\n"


def test_the_choices_are_listed(run):
    assert "crustacean, mollusc" in run("avoid", "--list").stdout


def test_a_food_that_only_a_step_names_counts_also_when_stored(tmp_path):
    recipe = SALAD | {"steps": ["Slice the tomatoes, drizzle with the oil and scatter with feta."]}
    with CookGraph(tmp_path / "store") as graph:
        graph.ingest(recipe)
        for result in (graph.check(recipe, "milk"), graph.check("Salad", "milk")):
            assert result.verdict == "conflict"
            assert [each.name for each in result.in_steps] == ["feta"]
            assert {each.verdict for each in result.ingredients} == {"clear"}

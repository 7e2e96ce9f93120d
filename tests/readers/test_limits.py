import json

import pytest

from kg.core.errors import InputError
from kg.readers import limits, read_text, recipe_from_json

LINE = '{"ingredients": ["egg"]}'


@pytest.mark.parametrize(
    ("build", "limit", "what"),
    [
        (lambda n: {"ingredients": ["egg"] * n}, limits.INGREDIENTS, "ingredient lines"),
        (lambda n: {"steps": ["Stir."] * n}, limits.STEPS, "steps"),
        (lambda n: {"ingredients": ["e" * n]}, limits.LINE_LENGTH, "characters in an ingredient line"),
        (lambda n: {"title": "e" * n}, limits.LINE_LENGTH, "characters in the title"),
        (lambda n: {"steps": ["Stir. " + "e" * n]}, limits.SENTENCE_LENGTH, "characters in a sentence"),
        (lambda n: {"steps": [("Stir. " * n)[: n - 3]]}, limits.RECIPE_LENGTH, "characters in one recipe"),
    ],
)
def test_a_recipe_may_reach_a_limit_and_not_pass_it(build, limit, what):
    assert recipe_from_json({"ingredients": ["egg"], **build(limit)}).ingredients
    with pytest.raises(InputError, match=f"{limit + 1:,} {what} is over the limit of {limit:,}"):
        recipe_from_json({"ingredients": ["egg"], **build(limit + 1)})


def test_an_overlong_line_is_passed_over(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_SIZE", 1000)
    long = json.dumps({"ingredients": ["egg"], "photo": "x" * 5000})
    first, skipped, bad, last = read_text(f"{LINE}\n{long}\nnonsense\n{LINE}", "a.jsonl")
    assert (skipped.line, skipped.reason, bad.line) == (2, "the line is over the limit of 1,000 bytes", 3)
    assert first == last
    assert "the record is over the limit" in list(read_text(f"[{LINE},\n{long}]", "a.json"))[-1].reason


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.cook"])
def test_an_overlong_text(name):
    [skipped] = read_text("Add @egg. " * limits.TEXT_SIZE, name)
    assert skipped.reason == "the file is over the limit of 1 MB"


@pytest.mark.parametrize("depth", [limits.NESTING + 5, 100_000])
def test_deep_nesting(depth):
    skipped, recipe = read_text(f'{{"recipeIngredient": {"[" * depth}"egg"{"]" * depth}}}\n{LINE}', "a.jsonl")
    assert "nesting is over the limit" in skipped.reason and recipe.ingredients == ("egg",)


def test_a_tag_with_too_many_attributes():
    [skipped] = read_text(f"<html><p {' '.join(f'a{n}' for n in range(limits.ATTRIBUTES + 1))}>")
    assert "attributes in one tag is over the limit" in skipped.reason

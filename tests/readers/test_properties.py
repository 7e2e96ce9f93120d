"""Seeded properties: what is written in a format is read back, and no damage gives anything but recipes and reports."""

import csv
import gzip
import io
import json
import random
import zipfile
from html import escape

import pytest

from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.recipe import Recipe, Skipped
from kg.flow.validate import faults
from kg.readers import FORMATS, read_text, recipe_from_json

FOODS = ["flour", "crème fraîche", "jalapeños", "cook's salt", "half & half", "olive oil", "eggs"]
VERBS = ["Stir in", "Chop", "Sauté", "Fold in"]


def invent(rng):
    items = [(rng.choice(["1", "12", "1/2", "1 1/2"]), rng.choice(["c", "oz", "g"]), food) for food in FOODS]
    items = rng.sample(items, rng.randint(2, len(items)))
    return items, [f"{rng.choice(VERBS)} the {food} for {rng.randint(1, 20)} minutes." for *_, food in items]


def lines(items):
    return [" ".join(item) for item in items]


def bullets(mark, texts):
    return "".join(f"{mark.format(n)}{text}\n" for n, text in enumerate(texts, 1))


def as_csv(items, steps, notation=repr):
    table = io.StringIO()
    csv.writer(table).writerows([["name", "ingredients", "steps"], ["Dish", notation(lines(items)), notation(steps)]])
    return table.getvalue()


def as_schema(items, steps):
    method = [{"@type": "HowToStep", "text": step} for step in steps]
    return json.dumps({"@type": "Recipe", "recipeIngredient": lines(items), "recipeInstructions": method}, indent=1)


def as_microdata(items, steps):
    listed = bullets('<li itemprop="recipeIngredient">', map(escape, lines(items)))
    method = bullets("<li>", map(escape, steps))
    body = f'<ul>{listed}</ul><ol itemprop="recipeInstructions">{method}</ol>'
    return f'<div itemscope itemtype="http://schema.org/Recipe">{body}</div>'


def as_cooklang(items, steps):
    pairs = zip(items, steps, strict=True)
    return "\n\n".join(step.replace(food, f"@{food}{{{amount}%{unit}}}") for (amount, unit, food), step in pairs)


def as_mealmaster(items, steps):
    cells = [f"{amount:>7} {unit:2} {food}" for amount, unit, food in items]
    half = (len(cells) + 1) // 2
    rows = [f"{left:41}{right}" for left, right in zip(cells[:half], [*cells[half:], ""], strict=False)]
    method = bullets("\n  ", steps)
    return f"MMMMM----- Recipe via Meal-Master\n\n      Title: Dish\n\n{bullets('', rows)}{method}\nMMMMM\n"


def as_tandoor(items, steps):
    parts = [{"amount": amount, "unit": {"name": unit}, "food": {"name": food}} for amount, unit, food in items]
    return json.dumps({"steps": [{"instruction": s, "ingredients": [p]} for s, p in zip(steps, parts, strict=True)]})


WRITERS = {
    "jsonl": lambda items, steps: json.dumps({"ingredients": lines(items), "steps": steps}),
    "schema": as_schema,
    "json-ld": lambda items, steps: f'<html><script type="application/ld+json">{as_schema(items, steps)}</script>',
    "microdata": as_microdata,
    "paprika": lambda i, s: json.dumps(
        {"uid": "1", "ingredients": bullets("", lines(i)), "directions": bullets("", s)}
    ),
    "mealie": lambda i, s: json.dumps({"recipe_ingredient": [{"note": x} for x in lines(i)], "recipe_instructions": s}),
    "tandoor": as_tandoor,
    "csv-python": as_csv,
    "csv-lines": lambda items, steps: as_csv(items, steps, "\n".join),
    "markdown": lambda i, s: f"---\ntitle: Dish\n---\n## Ingredients\n{bullets('- ', lines(i))}\n{bullets('{}. ', s)}",
    "recipemd": lambda i, s: f"# Dish\n\n*tag*\n\n---\n\n{bullets('- ', lines(i))}\n---\n\n{bullets('{}. ', s)}",
    "text": lambda items, steps: f"Dish\n\n{bullets('', lines(items))}\n{bullets('', steps)}",
    "cooklang": as_cooklang,
    "mealmaster": as_mealmaster,
}
DEBRIS = [
    *"\n\n\t\0\ud800\u2028\u0301²\\\"'`,;|:@#~%{}[]()<>&*-=",
    "\n---\n",
    "\n- ",
    "\n# ",
    "[-",
    "</ul>",
    "null",
    "\nMethod\n",
]
KEYS = "ingredients steps recipeIngredient recipe_ingredient recipeInstructions itemListElement instruction".split()  # noqa: SIM905
KEYS += [
    "@graph",
    "@id",
    "@type",
    "uid",
    "slug",
    "name",
    "text",
    "value",
    "food",
    "unit",
    "amount",
    "image",
    "url",
    "id",
]


def damage(rng, text):
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(DEBRIS) * rng.choice([0, 1, 1, 3]) + text[start + rng.choice([0, 0, 1, 30]) :]
    return text


def any_json(rng, depth):
    if depth and rng.random() < 0.5:
        return {key: any_json(rng, depth - 1) for key in rng.sample(KEYS, rng.randint(0, 7))}
    if depth and rng.random() < 0.5:
        return [any_json(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return rng.choice(["Recipe", "2 eggs", "", "http://[", "\ud800", None, True, 0, -1, 2.5, 10**30, float("nan")])


def check(found):
    assert found, "an input gave neither a recipe nor a report"
    for one in found:
        if isinstance(one, Skipped):
            assert str(one).encode()
            continue
        texts = [one.title, one.id or "", *one.ingredients, *one.steps, *one.tags]
        assert one.ingredients and b"\0" not in "".join(texts).encode()
        assert all(0 <= step < len(one.steps) for step, _ in one.step_images)
        for mark in one.marks:
            words = one.steps[mark.step][mark.start : mark.end]
            assert words and (mark.line is None or words.casefold() in one.ingredients[mark.line].casefold())


@pytest.mark.parametrize("writer", WRITERS)
def test_what_is_written_is_read_back(writer):
    rng = random.Random(writer)
    for _ in range(25):
        items, steps = invent(rng)
        [recipe] = read_text(WRITERS[writer](items, steps))
        assert (list(recipe.ingredients), list(recipe.steps)) == (lines(items), steps)


@pytest.mark.parametrize("writer", WRITERS)
def test_damaged_text_gives_recipes_or_reports(writer):
    rng = random.Random(writer)
    for _ in range(120):
        text = damage(rng, WRITERS[writer](*invent(rng)))
        check(list(read_text(text, input_format=rng.choice([None, None, rng.choice(FORMATS)]))))


def test_any_json_gives_a_recipe_or_an_input_error():
    rng = random.Random(1)
    outcomes = set()
    for _ in range(2000):
        try:
            check([recipe_from_json(any_json(rng, 4))])
            outcomes.add(Recipe)
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {Recipe, InputError}


def test_damaged_archives_give_recipes_or_reports(read_file):
    rng = random.Random(2)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        member = gzip.compress(WRITERS["paprika"](*invent(rng)).encode(), mtime=0)
        archive.writestr(zipfile.ZipInfo("é.paprikarecipe"), member)
    for _ in range(300):
        content = bytearray(buffer.getvalue())
        content[rng.randrange(len(content))] = rng.randrange(256)
        check(read_file("a.zip", bytes(content)))


def test_any_tree_gives_a_valid_flow_of_its_foods(read_file, tmp_path):
    rng = random.Random(3)

    def tree(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice([*FOODS, "bowl", "oven"])
        return {f"pred {rng.choice(VERBS)}": [tree(depth - 1) for _ in range(rng.randint(0, 3))]}

    (tmp_path / "ingredients.json").write_text(json.dumps(FOODS))
    rows = [json.dumps({"out": tree(4)}, ensure_ascii=False) for _ in range(200)]
    for row, flow in zip(rows, read_file("a.jsonl", "\n".join(rows), input_format="paper-graphs"), strict=True):
        foods = {food for food in FOODS if food in row}
        assert isinstance(flow, Flow) == bool(foods)
        assert not foods or (faults(flow) == [] and set(flow.recipe.ingredients) == foods)

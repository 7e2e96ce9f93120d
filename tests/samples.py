"""Recipes and small tools that tests share."""

import io
import json
import random
import sys
from pathlib import Path

from click.testing import CliRunner

from kg.cli import main

FOODON = Path(__file__).parent / "fixtures" / "foodon.owl"
COMMAND = [sys.executable, "-m", "kg.cli"]

TOAST = {
    "id": "1",
    "title": "Toast",
    "ingredients": ["2 slices bread", "1 tbsp butter", "1 tsp honey"],
    "steps": ["Toast the bread.", "Spread with the butter and honey."],
}
SALAD = {
    "id": "2",
    "title": "Salad",
    "ingredients": ["1 cucumber, sliced", "2 tomatoes", "1/3 cup olive oil or sunflower oil"],
    "steps": ["Toss the cucumber and tomatoes with the oil in a bowl."],
}
_FOODS = "rice onion carrot leek garlic salt lentils barley celery thyme cumin potato milk egg parsley"


def jsonl(path, *recipes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(recipe) + "\n" for recipe in recipes))
    return path


def many(count, steps=False):
    """Different recipes; with no steps they need no spaCy."""
    draw = random.Random(0)
    for n in range(count):
        foods = draw.sample(_FOODS.split(), 4)
        text = [f"Fry the {foods[0]} and {foods[1]}.", "Add the remaining ingredients and simmer."]
        yield {"id": f"r{n}", "title": f"Pot {n}", "ingredients": foods, "steps": text if steps else []}


def quads(graph, *names):
    """The store's statements as sorted N-Quads; only those of the named graphs, if any are named."""
    output = io.BytesIO()
    graph.export(output, "nquads")
    endings = tuple(f"/graph/{name}> ." for name in names) or " ."
    return sorted(line for line in output.getvalue().decode().split("\n") if line.endswith(endings))


def run(store, *words, **options):
    return CliRunner().invoke(main, ["--store", str(store), *map(str, words)], **options)


def printed(store, *words, status=0):
    """What a command prints, or its records with `--format jsonl`, once it has ended as it should."""
    result = run(store, *words)
    assert result.exit_code == status, result.output
    assert "fault in cookgraph" not in result.output
    return [json.loads(line) for line in result.stdout.splitlines()] if "jsonl" in words else result.output

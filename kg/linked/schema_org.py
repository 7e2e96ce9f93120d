"""Recipes as the schema.org JSON-LD that recipe apps import."""

import json
from typing import IO, Any

from kg.core.recipe import Recipe
from kg.linked.export import Selection


def write(selection: Selection, output: IO[bytes]) -> None:
    """Write one object if one recipe was chosen, and otherwise an array with a recipe on each line."""
    single = len(selection.recipe_ids or ()) == 1
    output.write(b"" if single else b"[\n")
    for n, stored in enumerate(selection.workspace.flows(selection.recipe_ids)):
        # With `<` escaped, the text can stand inside a page's script element.
        text = json.dumps(recipe_object(stored.flow.recipe, stored.iri.value), ensure_ascii=False).replace(
            "<", "\\u003c"
        )
        output.write(b",\n" * bool(n) + text.encode())
    output.write(b"\n" if single else b"\n]\n")


def recipe_object(recipe: Recipe, iri: str) -> dict[str, Any]:
    """One schema.org Recipe."""
    photos = dict(recipe.step_images)
    described = {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "@id": iri,
        "name": recipe.title,
        "identifier": recipe.id,
        "url": recipe.url,
        "description": recipe.description,
        "author": recipe.author and {"@type": "Person", "name": recipe.author},
        "image": recipe.image,
        "recipeYield": recipe.servings,
        "keywords": ", ".join(recipe.tags),
        "recipeIngredient": list(recipe.ingredients),
        "recipeInstructions": [
            {"@type": "HowToStep", "text": step} | ({"image": photos[n]} if n in photos else {})
            for n, step in enumerate(recipe.steps)
        ],
    }
    return {name: value for name, value in described.items() if value}

"""Recipes as the schema.org JSON-LD that recipe apps import."""

import json
from typing import IO, Any

from kg.core import Flow
from kg.linked.export.selection import Selection
from kg.store.layout import NUTRIENT_TERMS
from kg.vocabulary import SCHEMA

CONTEXT = {"@vocab": SCHEMA.iri, "schema.org": SCHEMA.iri}
"""The context that schema.org itself serves expands its terms to http://, which the graph does not use.

The second entry is for recipe-scrapers, which passes over an object unless "schema.org" is in its context.
"""
COMPUTED = "Computed by cookgraph from the ingredient lines and USDA's Standard Reference 28. It is an estimate."


def write(selection: Selection, output: IO[bytes]) -> None:
    """Write one object if one recipe was chosen, and otherwise an array with a recipe on each line."""
    single = len(selection.recipe_ids or ()) == 1
    output.write(b"" if single else b"[\n")
    for n, stored in enumerate(selection.flows()):
        # With `<` escaped, the text can stand inside a page's script element.
        text = json.dumps(recipe_object(stored.flow, stored.iri.value), ensure_ascii=False).replace("<", "\\u003c")
        output.write(b",\n" * bool(n) + text.encode())
    output.write(b"\n" if single else b"\n]\n")


def recipe_object(flow: Flow, iri: str) -> dict[str, Any]:
    """Return one schema.org Recipe. Addresses that are not on the web, such as a photo's local path, are left out."""
    recipe = flow.recipe
    photos, rating = dict(recipe.step_images), {"ratingValue": recipe.rating, "ratingCount": recipe.rating_count}
    steps = [_node("HowToStep", text=step, image=_on_the_web(photos.get(n))) for n, step in enumerate(recipe.steps)]
    return {"@context": CONTEXT, "@id": iri} | _node(
        "Recipe",
        name=recipe.title,
        identifier=recipe.id,
        url=_on_the_web(recipe.url),
        description=recipe.description,
        author=_node("Person", name=recipe.author),
        image=_on_the_web(recipe.image),
        datePublished=recipe.date_published,
        license=recipe.license,
        recipeYield=recipe.servings,
        prepTime=_duration(recipe.prep_minutes),
        cookTime=_duration(recipe.cook_minutes),
        totalTime=_duration(recipe.total_minutes),
        recipeCuisine=list(recipe.cuisines),
        recipeCategory=list(recipe.categories),
        keywords=", ".join(recipe.tags),
        aggregateRating=_node("AggregateRating", **rating),
        nutrition=_node("NutritionInformation", **(dict(recipe.published_nutrition) or _computed_nutrition(flow))),
        recipeIngredient=list(recipe.ingredients),
        recipeInstructions=steps,
        comment=[_node("Comment", text=note) for note in recipe.notes],
    )


def _node(kind: str, **properties: Any) -> dict[str, Any]:
    """An object of those properties that have a value; empty if none has."""
    kept = {name: value for name, value in properties.items() if value or value == 0}
    return {"@type": kind, **kept} if kept else {}


def _computed_nutrition(flow: Flow) -> dict[str, str]:
    """Apps take the figures to be for a serving, so there are none unless the recipe states its servings."""
    if not flow.nutrition or not flow.serves or flow.serves_estimated:
        return {}
    amounts = ((NUTRIENT_TERMS[name], amount / flow.serves) for name, amount in flow.nutrition)
    figures = {terms.per_serving: f"{amount:.0f} {terms.unit}" for terms, amount in amounts if terms.per_serving}
    return {"description": COMPUTED, "servingSize": "1 serving", **figures}


def _duration(minutes: float | None) -> str | None:
    if minutes is None:
        return None
    whole, seconds = divmod(round(minutes * 60), 60)
    return f"PT{whole}M" + (f"{seconds}S" if seconds else "")


def _on_the_web(address: str | None) -> str | None:
    return address if address and address.lower().startswith(("http://", "https://")) else None

"""A flow as the JSON object that `parse` prints."""

from dataclasses import asdict
from typing import Any

from kg.core.flow import Action, Flow, Ingredient
from kg.foods.knowledge import Knowledge


def flow_json(flow: Flow, knowledge: Knowledge) -> dict[str, Any]:
    """The flow, with each ingredient's FoodOn class."""
    recipe = flow.recipe
    return {
        "id": recipe.id,
        "file": recipe.file,
        "title": recipe.title,
        "ingredients": [_ingredient(item, recipe.ingredients[item.line], knowledge) for item in flow.ingredients],
        "equipment": [{"id": item.id, "name": item.name} for item in flow.equipment],
        "actions": [_action(action) for action in flow.actions],
        "lines": list(recipe.ingredients),
        "steps": list(recipe.steps),
        "unlisted": [food.name for food in flow.unlisted],
        "mentions": [{"step": m.index, "start": m.start, "end": m.end, "nodes": list(m.nodes)} for m in flow.mentions],
        "corrections": [each.to_json() for each in recipe.corrections],
        "made_by": flow.supplied_by,
        "domain": recipe.domain,
        "servings": recipe.servings,
        "description": recipe.description,
        "tags": list(recipe.tags),
        "url": recipe.url,
        "notes": list(recipe.notes),
        "unread": [asdict(piece) for piece in recipe.unread],
        "unread_instructions": [
            {"step": step, "text": recipe.steps[step][start:end]} for step, start, end in flow.unread_instructions
        ],
        "sub_recipes": [asdict(link) for link in recipe.sub_recipes],
        "serves": flow.serves,
        "serves_estimated": flow.serves_estimated,
        "total_minutes": flow.total_minutes,
        "stated_minutes": flow.stated_minutes,
        "hands_on_minutes": flow.hands_on_minutes,
    }


def _ingredient(ingredient: Ingredient, text: str, knowledge: Knowledge) -> dict[str, Any]:
    link = None if ingredient.food.domain else knowledge.link(ingredient.food)
    return {
        "id": ingredient.id,
        "line": ingredient.line,
        "text": text,
        "name": ingredient.food.name,
        "foodon": link and link.iri,
        "amount": ingredient.amount,
        "max_amount": ingredient.max_amount,
        "unit": ingredient.unit,
        "preparation": ingredient.preparation,
        "alternatives": [food.name for food in ingredient.alternatives],
        "optional": ingredient.optional,
        "section": ingredient.section,
        "inferred": ingredient.inferred,
        "grams": ingredient.grams,
        "grams_method": ingredient.grams_method,
        "job": ingredient.job,
    }


def _action(action: Action) -> dict[str, Any]:
    return {
        "id": action.id,
        "action": action.action,
        "verb": action.verb,
        "step": action.step,
        "inputs": list(action.inputs),
        "duration": action.duration,
        "temperature": action.temperature,
        "until": action.until,
        "span": action.span and list(action.span),
        "minutes": action.minutes and list(action.minutes),
        "celsius": action.celsius,
        "target_celsius": action.target_celsius,
        "confidence": action.confidence,
        "discards": list(action.discards),
        "heats": action.heats,
        "estimated_minutes": action.estimated_minutes,
    } | ({} if action.holds is None else {"holds": list(action.holds)})

"""The nutrients of a dish: of those ingredients, and those parts of them, that the flow brings to the table."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from kg.core.flow import Flow, Ingredient
from kg.flow.eaten import EatenPart, eaten_parts
from kg.flow.servings import checked_servings
from kg.foods.nutrients import NUTRIENTS, FoodNutrients
from kg.foods.weights import Weights
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG

_MOST_UNCOUNTED = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class IngredientNutrition:
    """What one ingredient adds to the dish, or why that is not known."""

    id: str
    text: str
    name: str
    grams: float | None
    eaten_grams: float | None
    ndb_number: str | None
    usda_name: str | None
    nutrients: Mapping[str, float] | None
    """None if it could not be counted."""
    note: str | None
    """Why it is not counted, or not counted in full."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Nutrition:
    """The nutrients of a recipe, by name: `kcal`, `protein_g`, `sodium_mg` and so on."""

    id: str | None
    title: str
    servings: float | None
    total: Mapping[str, float]
    per_serving: Mapping[str, float] | None
    uncounted: tuple[str, ...]
    """The lines that are missing from the figures."""
    reliable: bool
    """False if over a quarter of the ingredients that matter are uncounted. The graph then states no totals."""
    published: Mapping[str, str]
    """The source's own figures for a serving, if it gives any."""
    ingredients: tuple[IngredientNutrition, ...]

    def to_json(self) -> dict[str, Any]:
        """Return what `cookgraph nutrition --format jsonl` prints."""
        return asdict(self) | {"uncounted": list(self.uncounted), "ingredients": list(map(asdict, self.ingredients))}


def nutrition(flow: Flow, lexicon: Lexicon, servings: float | None = None) -> Nutrition:
    """Sum the nutrients of a flow whose ingredients have their grams. `servings` overrules the recipe's own."""
    servings = flow.serves if servings is None else checked_servings(servings)
    parts, nutrients = eaten_parts(flow, lexicon), lexicon.view(FoodNutrients)
    items = tuple(_item(flow, each, parts.get(each.id, EatenPart()), nutrients) for each in flow.ingredients)
    counted = [item.nutrients for item in items if item.nutrients]
    total = {name: sum(amounts[name] for amounts in counted) for name in NUTRIENTS}
    facts = lexicon.view(Weights).facts
    mattering = [
        item.nutrients is None
        for item, each in zip(items, flow.ingredients, strict=True)
        if facts(each.food).value(CG.negligible) != "true" and not (each.optional and each.grams is None)
    ]
    return Nutrition(
        id=flow.recipe.id,
        title=flow.recipe.title,
        servings=servings,
        total=_rounded(total),
        per_serving=_rounded(total, servings) if servings else None,
        uncounted=tuple(dict.fromkeys(item.text for item in items if item.nutrients is None)),
        reliable=bool(counted) and sum(mattering) <= _MOST_UNCOUNTED * len(mattering),
        published=dict(flow.recipe.published_nutrition),
        ingredients=items,
    )


def _item(flow: Flow, ingredient: Ingredient, part: EatenPart, nutrients: FoodNutrients) -> IngredientNutrition:
    text, food = flow.recipe.ingredients[ingredient.line], ingredient.food
    record, edible = nutrients.record(food, text, part.form), nutrients.edible_share(food, text, part.form)
    eaten, amounts, note = None, None, part.reason
    if not part.share:
        eaten, amounts = 0.0, dict.fromkeys(NUTRIENTS, 0.0)
    elif ingredient.grams is None:
        note = "no known weight" if ingredient.amount else "no amount"
    elif record is None:
        note = "no USDA record"
    else:
        eaten = round(ingredient.grams * edible * part.share, 2)
        amounts = _rounded(record.in_grams(eaten))
        note = note or ("without bone, shell or rind" if edible < 1 else None)
    return IngredientNutrition(
        id=ingredient.id,
        text=text,
        name=food.name,
        grams=ingredient.grams,
        eaten_grams=eaten,
        ndb_number=record.number if record else None,
        usda_name=record.name if record else None,
        nutrients=amounts,
        note=note,
    )


def _rounded(amounts: Mapping[str, float], servings: float = 1) -> dict[str, float]:
    return {name: round(amount / servings, 1) for name, amount in amounts.items()}

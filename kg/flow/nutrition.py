"""The nutrients of a dish: of those ingredients, and those parts of them, that the flow brings to the table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from kg.core import Flow, Ingredient, Recipe, Result
from kg.flow.eaten import DEEPEST, EatenPart, FindSubRecipe, SubRecipeShare, eaten_parts, sub_recipe_shares
from kg.flow.timing import serving_cues
from kg.flow.uses import FlowUses
from kg.flow.validate import checked_dish, checked_servings
from kg.foods.nutrients import NUTRIENTS, FoodNutrients
from kg.lexicon.loading import Lexicon
from kg.quantities.writing import rounded
from kg.vocabulary import CG

Nutrients = Mapping[str, float | None]
"""Amounts by name: `kcal`, `protein_g`, `sodium_mg` and so on. One that is not known is None."""

_WHOLE = EatenPart()
_MOST_UNCOUNTED, _HEAVIEST_UNCOUNTED = 0.25, 0.1
"""The share of a dish's ingredients that may be missing from reliable figures, and of its weight in one of them."""
_MOST_IN_A_SERVING = {"kcal": (2000, "kcal"), "sodium_mg": (4000, "mg of sodium")}
_HEARTIEST_KCAL = 1200
"""No serving is estimated to be larger."""
_USUAL_SERVINGS = {0: 1, 4: 2, 12: 4, 24: 6}
"""The steps of the numbers that recipes state: 3, 4, 6, 12, 16, 24, 30."""
_MOST_GRAMS_IN_A_SERVING = 900
_MOST_GRAMS_OF_PIECES = 5000
"""Where no servings are stated, a count that weighs more is taken for a misreading: "48 pastry squares"."""


@dataclass(frozen=True, slots=True, kw_only=True)
class IngredientNutrition:
    """What one ingredient adds to the dish, or why that is not known."""

    id: str
    text: str
    name: str
    grams: float | None
    eaten_grams: float | None
    ndb_number: str | None = None
    usda_name: str | None = None
    nutrients: Nutrients | None
    """None if it could not be counted."""
    note: str | None
    """Why it is not counted, or not counted in full."""
    basis: str | None = None
    """Where its figures come from, if not all from its USDA record: a near record, or a linked recipe."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Nutrition(Result):
    """The nutrients of a recipe."""

    id: str | None
    title: str
    servings: float | None
    servings_estimated: bool
    """The recipe states no servings, so they are estimated from the dish and its weight."""
    grams: float
    """The weight of what is counted, before cooking."""
    total: Nutrients
    per_serving: Nutrients | None
    uncounted: tuple[str, ...]
    """The lines that are missing from the figures."""
    reliable: bool
    """False if there are `doubts`. The graph then states no totals."""
    doubts: tuple[str, ...]
    """Why the figures may not describe the dish: what is missing or implausible, each with its line."""
    published: Mapping[str, str]
    """The source's own figures for a serving, if it gives any."""
    ingredients: tuple[IngredientNutrition, ...]


def nutrition(
    flow: Flow, lexicon: Lexicon, servings: float | None = None, find: FindSubRecipe | None = None
) -> Nutrition:
    """Sum the nutrients of a flow whose ingredients have their grams, and of the linked recipes that `find` finds.

    `servings` overrules the recipe's own.
    """
    return NutrientCounter(find).nutrition(FlowUses(checked_dish(flow), lexicon), checked_servings(servings))


class NutrientCounter:
    """Counts a dish, and each recipe that it leads to once."""

    def __init__(self, find: FindSubRecipe | None) -> None:
        self._find, self._counted, self._open = find, dict[Recipe, Nutrition](), list[Recipe]()

    def nutrition(self, uses: FlowUses, asked: float | None = None) -> Nutrition:
        """Return a dish's nutrients. Its own servings decide what is plausible, not those that are asked for."""
        flow, parts, doubts = uses.flow, dict(eaten_parts(uses)), list[str]()
        items = {each.id: _item(uses, each, parts.get(each.id, _WHOLE)) for each in flow.ingredients}
        self._open.append(flow.recipe)
        shares = list(sub_recipe_shares(uses, self._find))
        for number, share in enumerate(shares):
            node = share.ingredient.id if share.ingredient else f"r{number}"
            items[node] = self._linked(uses, node, share, parts.get(node, _WHOLE), doubts)
        self._open.pop()
        counted = [item for item in items.values() if item.nutrients]
        columns = zip(NUTRIENTS, zip(*[(item.nutrients or {}).values() for item in counted], strict=True), strict=False)
        total = dict.fromkeys(NUTRIENTS) | {name: sum(each) for name, each in columns if None not in each}
        grams = sum(item.eaten_grams or 0 for item in counted)
        doubts += _missing(uses, items, grams) if counted else ["No line could be counted."]
        serves, is_estimated = flow.serves, flow.serves_estimated or not flow.serves
        if is_estimated and (shares or not serves):
            likely = max(serving_cues(uses, grams, kcal := total["kcal"] or 0).estimate(), kcal / _HEARTIEST_KCAL, 1)
            serves = None if doubts else rounded(min(likely, 996), _USUAL_SERVINGS)
        doubts += [*_heavy(uses, items, None if is_estimated else serves), *_rich(counted, total, serves)]
        servings = asked or (None if doubts and is_estimated else serves)
        return Nutrition(
            id=flow.recipe.id,
            title=flow.recipe.title,
            servings=servings,
            servings_estimated=bool(servings and is_estimated and not asked),
            grams=round(grams, 1),
            total=_times(total, 1),
            per_serving=_times(total, 1 / servings) if servings else None,
            uncounted=tuple(dict.fromkeys(item.text for item in items.values() if item.nutrients is None)),
            reliable=not doubts,
            doubts=tuple(dict.fromkeys(doubts)),
            published=dict(flow.recipe.published_nutrition),
            ingredients=tuple(items.values()),
        )

    def _linked(
        self, uses: FlowUses, node: str, share: SubRecipeShare, part: EatenPart, doubts: list[str]
    ) -> IngredientNutrition:
        """Count a linked recipe by its share, and take over the doubts about it."""
        recipe = share.flow.recipe
        text = uses.line(share.ingredient) if share.ingredient else recipe.title
        if recipe not in self._counted and recipe not in self._open and len(self._open) <= DEEPEST:
            self._counted[recipe] = self.nutrition(FlowUses(share.flow, uses.lexicon))
        whole, times = self._counted.get(recipe), share.times * part.share
        if whole is None or not whole.reliable:
            doubts.append(f"{text}: " + (whole.doubts[0] if whole else "its links lead in a circle, or too deep."))
        return IngredientNutrition(
            id=node,
            text=text,
            name=recipe.title,
            grams=round(whole.grams * share.times, 2) if whole else None,
            eaten_grams=round(whole.grams * times, 2) if whole else None,
            nutrients=_times(whole.total, times) if whole and whole.grams else None,
            note=part.reason if whole and whole.grams else "its recipe could not be counted",
            basis=f"{share.times:.2g} × the recipe {recipe.title}",
        )


def _item(uses: FlowUses, ingredient: Ingredient, part: EatenPart) -> IngredientNutrition:
    text, food, nutrients = uses.line(ingredient), ingredient.food, uses.lexicon.view(FoodNutrients)
    # So many dried pieces hold what as many fresh ones did, so only a measure of them is concentrated.
    record = nutrients.record(food, text, part.form, ingredient.grams_method == "piece")
    eaten, amounts, note = None, None, part.reason
    if not part.share:
        eaten, amounts = 0.0, _times(dict.fromkeys(NUTRIENTS, 0.0), 1)
    elif ingredient.grams is None:
        note = "no known weight" if ingredient.amount else "no amount"
    elif record is None:
        note = "no USDA record"
    else:
        edible = nutrients.edible_share(food, text, part.form)
        eaten = round(ingredient.grams * edible * part.share, 2)
        amounts = _times(record.per_100_grams, eaten / 100)
        note = note or ("without bone, shell, rind or liquid" if edible < 1 else None)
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
        basis=record.basis if record and eaten else None,
    )


def _missing(uses: FlowUses, items: Mapping[str, IngredientNutrition], grams: float) -> Iterator[str]:
    """Name the uncounted lines, if they are many, or if one is heavy, meat, in the title or a recipe itself."""
    facts, stems, flow = uses.weights.facts, uses.words.stems, uses.flow
    given = (each for each in flow.ingredients if not (each.optional and each.grams is None))
    mattering = [each for each in given if facts(each.food).value(CG.negligible) != "true"]
    missing = [each for each in mattering if items[each.id].nutrients is None]
    linked, title = {link.line for link in flow.recipe.sub_recipes}, set(stems(uses.title))
    are_many = len(missing) > _MOST_UNCOUNTED * len(mattering)
    for each in missing:
        is_flesh, is_titled = uses.kinds.of_food(each.food) & {"meat", "seafood"}, title >= set(stems(each.food.name))
        unit = uses.units.get(each.unit)
        least_grams = each.grams or (each.amount or 0) * ((unit.size or unit.typical_grams or 0) if unit else 20)
        is_heavy = least_grams > _HEAVIEST_UNCOUNTED * (grams + least_grams)
        if (each.amount and (is_flesh or is_titled)) or is_heavy or each.line in linked or are_many:
            yield f"{items[each.id].text}: {items[each.id].note}."


def _heavy(uses: FlowUses, items: Mapping[str, IngredientNutrition], serves: float | None) -> Iterator[str]:
    """Name a line that weighs more than anyone would use."""
    for each in uses.members(uses.everything & ~uses.of_kinds({"water", "ice", "stock"})):
        grams, text = items[each.id].eaten_grams or 0, items[each.id].text
        if serves and grams > _MOST_GRAMS_IN_A_SERVING * serves:
            yield f"{text}: {grams / serves:,.0f} g in a serving is implausible."
        elif not serves and grams > _MOST_GRAMS_OF_PIECES * (1 if each.grams_method in ("piece", "typical") else 5):
            yield f"{text}: a weight of {grams / 1000:,.1f} kg is implausible."


def _rich(counted: Sequence[IngredientNutrition], total: Nutrients, serves: float | None) -> Iterator[str]:
    """Name the line that adds most to a total beyond belief."""
    for name, (most, unit) in _MOST_IN_A_SERVING.items():
        if serves and (amount := (total[name] or 0) / serves) > most:
            _, text = max(((item.nutrients or {})[name] or 0, item.text) for item in counted)
            yield f"{text}: {amount:,.0f} {unit} in a serving is implausible, and this line adds the most."


def _times(amounts: Nutrients, factor: float) -> dict[str, float | None]:
    return {name: None if (amount := amounts.get(name)) is None else round(amount * factor, 1) for name in NUTRIENTS}

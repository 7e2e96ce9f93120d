"""Flow -> RDF. Statements are written as N-Triples text, which is cheap to make, to send and to load."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import pairwise

from pyoxigraph import Literal, NamedNode

from kg.core.flow import Action, Flow, Ingredient
from kg.core.food import Food
from kg.core.recipe import Recipe
from kg.core.spans import pack_spans
from kg.flow.routes import first_joins, left_behind
from kg.store.file_paths import as_stored
from kg.store.identity import Identity, seal
from kg.store.iris import COMPUTED_NUTRITION, PUBLISHED_NUTRITION, RATING, recipe_iri
from kg.store.nutrient_terms import NUTRIENT_TERMS
from kg.vocabulary import PREFIXES

_Statement = tuple[str, str, str | None]
"""A node's id (empty for the recipe), a prefixed predicate, and a serialised value or None for no statement."""


@dataclass(frozen=True, slots=True)
class RecipeRdf:
    """All the statements about one recipe, and the foods that they point to."""

    iri: str
    statements: list[str]
    foods: frozenset[Food]


def flow_to_rdf(
    flow: Flow, identity: Identity, base: str, *, given: bool = False, origins: Iterable[tuple[str, str]] = ()
) -> RecipeRdf:
    """State a flow. It is `given` if it was not parsed from the recipe's text, and so must never be parsed anew."""
    iri = recipe_iri(base, identity.id).value
    statements = [
        *_about_recipe(flow.recipe, identity),
        ("", "cg:flowGiven", _flag(given)),
        ("", "cg:suppliedBy", _text(flow.supplied_by)),
        ("", "cg:seal", _text(" ".join(seal(flow)))),
        *_about_text(flow, iri),
        *_about_other_text(flow.recipe, iri),
        *_about_source_figures(flow.recipe, iri),
        *_about_flow(flow, iri),
        *_about_computed_figures(flow, iri),
        *((node, "prov:wasDerivedFrom", _address(origin)) for node, origin in origins),
    ]
    # This one comes last, so that a server without transactions never shows a part of a recipe as a recipe.
    statements += [("", "cg:revision", _text(identity.revision)), ("", "rdf:type", _term("schema:Recipe"))]
    lines = [
        f"<{iri}{node and '/'}{node}> {_term(predicate)} {value} ." for node, predicate, value in statements if value
    ]
    named = (food for item in flow.ingredients for food in (item.food, *item.alternatives, *item.also_names))
    return RecipeRdf(iri, list(dict.fromkeys(lines)), frozenset((*named, *flow.unlisted)))


def _about_recipe(recipe: Recipe, identity: Identity) -> Iterator[_Statement]:
    yield "", "cg:key", _text(identity.key)
    yield "", "cg:contentDigest", _text(identity.content)
    yield "", "cg:domain", _text(recipe.domain)
    yield "", "cg:file", _text(recipe.file and as_stored(recipe.file))
    yield "", "schema:name", _text(recipe.title or None)
    yield "", "schema:identifier", _text(recipe.id)
    yield "", "schema:url", _address(recipe.url)
    yield "", "schema:description", _text(recipe.description)
    yield "", "schema:author", _text(recipe.author)
    yield "", "schema:recipeYield", _text(recipe.servings)
    yield "", "schema:image", _address(recipe.image)
    for tag in recipe.tags:
        yield "", "schema:keywords", _text(tag)


def _about_text(flow: Flow, iri: str) -> Iterator[_Statement]:
    recipe, with_food = flow.recipe, {ingredient.line for ingredient in flow.ingredients}
    for index, line in enumerate(recipe.ingredients):
        if index in with_food:
            yield "", "schema:recipeIngredient", _text(line)
        else:
            yield from _part(iri, f"h{index}", "cg:hasHeading", "cg:Heading")
            yield f"h{index}", "cg:line", _number(index)
            yield f"h{index}", "schema:text", _text(line)
    for index, step in enumerate(recipe.steps):
        yield from _part(iri, f"s{index}", "schema:recipeInstructions", "schema:HowToStep")
        yield f"s{index}", "schema:position", _number(index + 1)
        yield f"s{index}", "schema:text", _text(step)
    for index, image in recipe.step_images:
        if index < len(recipe.steps):
            yield f"s{index}", "schema:image", _address(image)
    for mark in recipe.marks:
        yield (
            f"s{mark.step}",
            "cg:mark",
            _text(f"{mark.start} {mark.end} {'' if mark.line is None else mark.line}".strip()),
        )


def _about_other_text(recipe: Recipe, iri: str) -> Iterator[_Statement]:
    for index, note in enumerate(recipe.notes):
        yield from _part(iri, f"n{index}", "cg:hasNote", "cg:Note")
        yield f"n{index}", "schema:text", _text(note)
    for index, piece in enumerate(recipe.unread):
        yield from _part(iri, f"u{index}", "cg:hasUnread", "cg:Unread")
        yield f"u{index}", "cg:place", _text(piece.place)
        yield f"u{index}", "schema:text", _text(piece.text)
    yield from (("", "cg:doubt", _text(doubt)) for doubt in recipe.doubts)
    for index, link in enumerate(recipe.sub_recipes):
        node = f"r{index}"
        yield from _part(iri, node, "cg:hasSubRecipe", "cg:SubRecipe")
        yield node, "cg:target", _text(link.target)
        yield node, "cg:targetName", _text(link.name or None)
        yield node, "cg:line", _number(link.line)
        yield node, "cg:inStep", None if link.step is None else f"<{iri}/s{link.step}>"
        yield node, "cg:times", _decimal(link.times)
    yield from (("", "cg:lockedLine", _number(line)) for line in recipe.locked)
    for index, correction in enumerate(recipe.corrections):
        node = f"k{index}"
        yield from _part(iri, node, "cg:obeys", "cg:AppliedCorrection")
        yield node, "cg:correctedStep", f"<{iri}/s{correction.step}>"
        yield from ((node, "cg:holdsLine", _number(line)) for line in correction.holds or ())
        yield node, "cg:correctedVerb", _text(correction.verb)
        yield node, "cg:meansAction", correction.action and _term(f"action:{correction.action}")
        yield node, "prov:wasDerivedFrom", _address(correction.saved_as)


def _about_source_figures(recipe: Recipe, iri: str) -> Iterator[_Statement]:
    for as_text, as_number, minutes in (
        ("schema:prepTime", "cg:statedPrepMinutes", recipe.prep_minutes),
        ("schema:cookTime", "cg:statedCookMinutes", recipe.cook_minutes),
        ("schema:totalTime", "cg:statedTotalMinutes", recipe.total_minutes),
    ):
        if minutes is not None:
            yield "", as_text, _text(f"PT{minutes:.0f}M")
            yield "", as_number, _decimal(minutes)
    yield from (("", "schema:recipeCuisine", _text(cuisine)) for cuisine in recipe.cuisines)
    yield from (("", "schema:recipeCategory", _text(category)) for category in recipe.categories)
    yield "", "schema:datePublished", _text(recipe.date_published)
    yield "", "schema:license", _address(recipe.license)
    if recipe.rating is not None or recipe.rating_count is not None:
        yield from _part(iri, RATING, "schema:aggregateRating", "schema:AggregateRating")
        yield RATING, "schema:ratingValue", _decimal(recipe.rating)
        yield RATING, "schema:ratingCount", _number(recipe.rating_count)
    if recipe.published_nutrition:
        yield from _part(iri, PUBLISHED_NUTRITION, "schema:nutrition", "schema:NutritionInformation")
        yield from ((PUBLISHED_NUTRITION, f"schema:{name}", _text(text)) for name, text in recipe.published_nutrition)


def _about_computed_figures(flow: Flow, iri: str) -> Iterator[_Statement]:
    yield "", "cg:serves", _decimal(flow.serves)
    yield "", "cg:servesEstimated", _flag(flow.serves_estimated)
    yield "", "cg:statedMinutes", _decimal(flow.stated_minutes)
    yield "", "cg:totalMinutes", _decimal(flow.total_minutes)
    yield "", "cg:handsOnMinutes", _decimal(flow.hands_on_minutes)
    if flow.nutrition:
        node = COMPUTED_NUTRITION
        yield from _part(iri, node, "schema:nutrition", "schema:NutritionInformation")
        yield node, "cg:computed", _flag(True)
        yield node, "schema:servingSize", _text("1 serving" if flow.serves else "the whole dish")
        for name, amount in flow.nutrition:
            terms = NUTRIENT_TERMS[name]
            yield node, f"cg:{terms.total}", _decimal(amount)
            if terms.per_serving:
                yield node, f"schema:{terms.per_serving}", _text(f"{amount / (flow.serves or 1):.0f} {terms.unit}")


def _about_flow(flow: Flow, iri: str) -> Iterator[_Statement]:
    for ingredient in flow.ingredients:
        yield from _part(iri, ingredient.id, "cg:hasIngredient", "cg:Ingredient")
        yield from _about_ingredient(ingredient, flow.recipe.ingredients[ingredient.line])
    for equipment in flow.equipment:
        yield from _part(iri, equipment.id, "cg:hasEquipment", "cg:Equipment")
        yield equipment.id, "cg:equipment", _term(f"equipment:{equipment.kind}")
    for action in flow.actions:
        yield from _part(iri, action.id, "cg:hasAction", "cg:Action")
        yield from _about_action(action, iri)
    yield from ((action.id, "cg:order", _number(n)) for n, action in enumerate(flow.actions))
    yield from ((one.id, "cg:next", f"<{iri}/{following.id}>") for one, following in pairwise(flow.actions))
    yield from ((node, "cg:joinsAt", f"<{iri}/{action}>") for node, action in first_joins(flow).items())
    yield from ((action, "cg:lacks", f"<{iri}/{node}>") for action, node in left_behind(flow))
    yield "", "cg:output", f"<{iri}/{flow.actions[-1].id}>"
    yield "", "cg:reading", _text(pack_spans(flow.spans) or None)
    for food in flow.unlisted:
        yield "", "cg:unlisted", _food(food)
    for step, start, end in flow.unread_instructions:
        yield f"s{step}", "cg:unreadInstruction", _text(f"{start} {end}")
    for mention in flow.mentions:
        yield from ((f"s{mention.index}", "cg:mentions", f"<{iri}/{node}>") for node in mention.nodes)


def _about_ingredient(ingredient: Ingredient, text: str) -> Iterator[_Statement]:
    node = ingredient.id
    yield node, "cg:food", _food(ingredient.food)
    yield node, "cg:line", _number(ingredient.line)
    yield node, "schema:text", _text(text)
    yield node, "cg:amount", _decimal(ingredient.amount)
    yield node, "cg:maxAmount", _decimal(ingredient.max_amount)
    yield node, "cg:unit", _text(ingredient.unit)
    yield node, "cg:preparation", _text(ingredient.preparation)
    yield node, "cg:section", _text(ingredient.section)
    yield node, "cg:optional", _flag(ingredient.optional)
    yield node, "cg:inferred", _flag(ingredient.inferred)
    yield node, "cg:grams", _decimal(ingredient.grams)
    yield node, "cg:gramsMethod", _text(ingredient.grams_method)
    yield node, "cg:job", ingredient.job and _term(f"job:{ingredient.job}")
    yield from ((node, "cg:suppliedKind", _term(f"food:{key}")) for key in ingredient.kinds)
    for food in ingredient.alternatives:
        yield node, "cg:alternative", _food(food)
    for food in ingredient.also_names:
        yield node, "cg:alsoNames", _food(food)


def _about_action(action: Action, iri: str) -> Iterator[_Statement]:
    node, result = action.id, f"<{iri}/{action.id}>"
    yield node, "cg:action", _term(f"action:{action.action}")
    yield node, "cg:verb", _text(action.verb)
    yield node, "cg:step", None if action.step is None else f"<{iri}/s{action.step}>"
    yield node, "cg:duration", _text(action.duration)
    yield node, "cg:temperature", _text(action.temperature)
    yield node, "cg:until", _text(action.until)
    yield node, "rdfs:label", _text(action.action.replace("_", " "))
    yield node, "cg:span", action.span and _text(f"{action.span[0]} {action.span[1]}")
    if action.minutes:
        yield node, "cg:minMinutes", _decimal(action.minutes[0])
        yield node, "cg:maxMinutes", _decimal(action.minutes[1])
    yield node, "cg:estimatedMinutes", _decimal(action.estimated_minutes)
    yield node, "cg:heats", _flag(action.heats)
    yield from ((node, "cg:holds", f"<{iri}/{held}>") for held in action.holds or ())
    yield node, "cg:holdsNothing", _flag(action.holds == ())
    yield node, "cg:celsius", _decimal(action.celsius)
    yield node, "cg:targetCelsius", _decimal(action.target_celsius)
    yield node, "cg:joinConfidence", _decimal(action.confidence)
    yield from ((node, "cg:discards", f"<{iri}/{source}>") for source in action.discards)
    yield from ((node, "cg:suppliedKind", _term(f"action:{key}")) for key in action.kinds)
    for source in action.inputs:
        yield source, f"action:{action.action}", result
        yield source, "cg:flowsInto", result


def _part(iri: str, node: str, predicate: str, kind: str) -> Iterator[_Statement]:
    yield "", predicate, f"<{iri}/{node}>"
    yield node, "rdf:type", _term(kind)


@cache
def _term(prefixed: str) -> str:
    prefix, _, name = prefixed.partition(":")
    return str(NamedNode(PREFIXES[prefix] + name))


def _food(food: Food) -> str:
    return _term(f"food:{food.key}")


def _text(text: str | None) -> str | None:
    return None if text is None else str(Literal(text))


def _address(text: str | None) -> str | None:
    """An IRI where the text is one, and otherwise the text."""
    try:
        return None if text is None else str(NamedNode(text))
    except ValueError:
        return _text(text)


def _number(value: int | None) -> str | None:
    return None if value is None else f'"{value}"^^{_term("xsd:integer")}'


def _decimal(value: float | None) -> str | None:
    return None if value is None else f'"{Decimal(repr(value)):f}"^^{_term("xsd:decimal")}'


def _flag(value: bool) -> str | None:
    return f'"true"^^{_term("xsd:boolean")}' if value else None

"""The records of Mealie, Tandoor, KitchenOwl and Paprika, as each app's source writes them."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from kg.core import Recipe, SubRecipe
from kg.readers import details, facts, fields, keys, limits, schema_org, unread
from kg.readers.fields import Record

_TEMPLATE = re.compile(r"\{\{-?(.{0,200}?)-?\}\}|\{%.{0,200}?%\}", re.S)
_TEMPLATE_COMMENT = re.compile(r"\{#(.{0,2000}?)#\}", re.S)
_LOOKUP = re.compile(r"ingredients\[(\d{1,4})\](?:\.(\w{1,20}))?")
_PRODUCT = re.compile(r"(\d{1,9}(?:\.\d*)?)((?:[*/]\d{1,9}(?:\.\d*)?)*)")
_EMBEDDED = "step {} is empty, as Tandoor exports a step that stands for another recipe; add that recipe's ingredients"
_PILL = re.compile(r"(?<!\w)@(\w+)(?:\{([^{}]{0,200})\})?")
"""An ingredient within KitchenOwl's method: `@olive_oil{2 tbsp}`."""
_PAPRIKA_LINK = re.compile(r"\[(?:recipe:([^\[\]\n]{1,200})|photo:[^\[\]\n]{1,200})\]")
_BOLD_LINE = re.compile(r"^\*\*([^*:\d\n]{1,80}):?\*\*:? ?$", re.M)


def converter(record: Record) -> Callable[[Record], Recipe] | None:
    """Return what makes a recipe of a record, if it is an app's or a schema.org Recipe."""
    if "recipe_ingredient" in record or ("recipeIngredient" in record and "slug" in record and "@type" not in record):
        return _mealie
    steps = record.get("steps") if "ingredients" not in record else None
    if isinstance(steps, list) and any(isinstance(step, Mapping) and "instruction" in step for step in steps):
        return _tandoor
    if isinstance(record.get("items"), list) and "yields" in record and "description" in record:
        return _kitchenowl  # The household that holds the recipes has items too.
    if schema_org.matches(record):
        return schema_org.to_recipe
    is_text = isinstance(record.get("ingredients"), str) or isinstance(record.get("directions"), str)
    return _paprika if "uid" in record and is_text else None


def _mealie(record: Record) -> Recipe:
    """All but the ingredients follow schema.org. Its image is no address, and its comments are other users'."""
    given = {keys.plain(str(key)): value for key, value in record.items()}  # Exports and the API differ in case.
    lines, links, copies = list[str](), [], list[str]()
    for ingredient, other in _mealie_ingredients(record, 0):
        lines += _mealie_lines(ingredient, other)
        if other:
            name = fields.text(other.get("name"))
            target = fields.text(fields.first(other, "id", "slug")) or name
            times = None if ingredient.get("unit") else fields.times(ingredient.get("quantity"))
            links.append(SubRecipe(target=target, name=name, line=len(lines) - 1 if lines else None, times=times))
            copies += (f"{name}: {line}" for line in _mealie_copy(other, 0))
    amounts = ("recipeservings", "recipeyieldquantity", "recipeyield")
    servings, quantity, unit = (fields.amount(given.get(key)) for key in amounts)
    made = f"{quantity} {unit}".strip() if quantity or not servings or unit[:1].isdigit() else ""
    read_here = ("image", "comments", "recipeingredient", "recipeinstructions", *amounts)
    rest = {key: value for key, value in record.items() if keys.plain(str(key)) not in read_here}
    rest["servings"] = f"{servings} servings ({made})" if servings and made else servings or made
    recipe = schema_org.to_recipe(rest | {"recipeInstructions": [given.get("recipeinstructions")]})
    recipe = replace(recipe, ingredients=tuple(lines), sub_recipes=tuple(links), notes=(*recipe.notes, *copies))
    return unread.with_leftovers(recipe, {"recipeIngredient": given.get("recipeingredient")})


def _mealie_ingredients(record: Record, depth: int) -> Iterator[tuple[Record, Record | None]]:
    """Yield each ingredient, with the recipe that it stands for."""
    for ingredient in fields.objects([record.get("recipe_ingredient"), record.get("recipeIngredient")], "note", depth):
        other = fields.first(ingredient, "referencedRecipe", "referenced_recipe")
        yield ingredient, other if isinstance(other, Mapping) else None


def _mealie_copy(record: Record, depth: int) -> Iterator[str]:
    """Mealie writes out a linked recipe within the one that uses it. That recipe may be in no other file."""
    for ingredient, other in _mealie_ingredients(record, depth):
        yield from _mealie_lines(ingredient, other)
        yield from _mealie_copy(other, depth + 2) if other else ()


def _mealie_lines(ingredient: Record, other: Record | None) -> Iterator[str]:
    """A line that Mealie has not taken apart is all in the note, beside a quantity of 1 that means nothing."""
    yield from map(fields.heading, fields.texts(ingredient.get("title")))
    food = ingredient.get("food") or other
    whole = fields.text(fields.first(ingredient, "display", "note", "original_text", "originalText"))
    yield from filter(None, [schema_org.ingredient_line({**ingredient, "food": food}) if food else whole])


def _tandoor(record: Record) -> Recipe:
    """Each step has its own ingredients. A food or a whole step may stand for another recipe."""
    recipe, steps = Recipe(ingredients=()), fields.objects(record["steps"])
    limits.require(len(steps), limits.STEPS, "steps")
    links, doubts = list[SubRecipe](), []
    for number, step in enumerate(steps, 1):
        ingredients, instruction = fields.objects(step.get("ingredients")), step.get("instruction")
        lines = [*recipe.ingredients, *map(fields.heading, fields.texts(step.get("name")) if ingredients else ())]
        for ingredient in ingredients:
            lines += filter(None, [_tandoor_line(ingredient)])
            for food in fields.objects(ingredient.get("food")):
                links += _tandoor_link(food.get("recipe"), len(lines) - 1 if lines else None)
        links += _tandoor_link(other := fields.first(step, "step_recipe_data", "step_recipe"), None)
        if not (other or "step_recipe" in step or ingredients or fields.text(instruction)):
            doubts.append(_EMBEDDED.format(number))
        written = instruction if isinstance(instruction, str) else ""
        notes = (*recipe.notes, *fields.texts(_TEMPLATE_COMMENT.findall(written)))
        written = _TEMPLATE.sub(partial(_filled, ingredients), _TEMPLATE_COMMENT.sub("", written))
        recipe = _with_method(replace(recipe, ingredients=tuple(lines), notes=notes), written)
    work, wait = (facts.minutes(fields.text(record.get(key))) or 0 for key in ("working_time", "waiting_time"))
    servings = " ".join(fields.texts([record.get("servings"), record.get("servings_text")]))
    recipe = replace(recipe, sub_recipes=tuple(links), doubts=tuple(doubts), servings=servings)
    recipe = replace(recipe, cook_minutes=wait or None, total_minutes=work + wait or None)
    recipe = _described(recipe, record, "id", "steps", "servings", "servings_text")  # Its id is a row's number.
    others = [{key: step[key] for key in step if not str(key).startswith("instruction")} for step in steps]
    return unread.with_leftovers(recipe, {"steps": others})


def _tandoor_link(other: object, line: int | None) -> list[SubRecipe]:
    record = other if isinstance(other, Mapping) else {"id": other}
    name = fields.text(record.get("name"))
    target = name or fields.text(record.get("id"))
    return [SubRecipe(target=target, name=name, line=line)] if target else []


def _tandoor_line(ingredient: Record) -> str:
    if ingredient.get("is_header"):
        title = fields.text(fields.first(ingredient, "note", "food"))
        return title and fields.heading(title)
    unmeasured = {"amount": None, "unit": None} if ingredient.get("no_amount") else {}
    return schema_org.ingredient_line({**ingredient, **unmeasured})


def _filled(ingredients: list[Record], template: re.Match[str]) -> str:
    """Return what Tandoor shows for `{{ ingredients[0].food }}` or `{{ scale(ingredients[1].numeric_amount / 2) }}`.

    The template is looked up, never run. One of another form stays as it is written.
    """

    def looked_up(lookup: re.Match[str]) -> str:
        one = next(iter(ingredients[int(lookup[1]) :]), {})
        if lookup[2] == "numeric_amount":
            return fields.text(one.get("amount"))
        return (fields.amount(one.get(lookup[2])) if lookup[2] else _tandoor_line({**one, "note": None}))[:200]

    source = re.sub(r"^scale\((.*)\)$", r"\1", "".join((template[1] or "").split()))
    if lookup := _LOOKUP.fullmatch(source):
        return looked_up(lookup)
    if not (product := _PRODUCT.fullmatch(_LOOKUP.sub(looked_up, source))):
        return template[0]
    terms = re.findall(r"([*/])([\d.]+)", product[2])
    factors = (float(term) if sign == "*" else 1 / (float(term) or 1) for sign, term in terms)
    return fields.amount(math.prod(factors, start=float(product[1])))


def _kitchenowl(record: Record) -> Recipe:
    """The method is the description. An item's description is its amount, a remark, or both: "200 g, sifted"."""
    lines = []
    for item in fields.objects(record["items"], "name"):
        parts = list(filter(None, map(str.strip, fields.LIST_COMMA.split(fields.text(item.get("description"))))))
        amount = parts.pop(0) if parts and parts[0][0].isnumeric() else ""
        line = ", ".join([f"{amount} {fields.text(item.get('name'))}".strip(), *parts])
        lines.append(f"{line} (optional)" if item.get("optional") else line)
    written = record["description"] if isinstance(record["description"], str) else ""
    method = _PILL.sub(lambda pill: fields.measured(pill[1].replace("_", " "), pill[2] or ""), written)
    recipe = _with_method(Recipe(ingredients=tuple(lines)), method)
    return _described(recipe, record, "items", "description", "id", "household")


def _paprika(record: Record) -> Recipe:
    """Each part is one string, in which `[recipe:Pesto]` is a link to another recipe and `[photo:1]` places a photo."""
    parts = ("ingredients", "directions", "notes")
    written = ["\n".join(text for text in fields.flatten(record.get(key)) if isinstance(text, str)) for key in parts]
    listed, method, notes = (_PAPRIKA_LINK.sub(r"\1", text) for text in written)
    lines = tuple(fields.split_lines(fields.block(_BOLD_LINE.sub(r"\1:", listed))))
    steps = tuple(fields.split_steps(fields.block(method)))
    links = []
    for source, texts in zip(written, (lines, steps), strict=False):
        for name in dict.fromkeys(filter(None, map(fields.squeeze, _PAPRIKA_LINK.findall(source)))):
            index = next((index for index, text in enumerate(texts) if name in text), None)
            line, step = (index, None) if texts is lines else (None, index)
            links.append(SubRecipe(target=name, name=name, line=line, step=step))
            limits.require(len(links), limits.INGREDIENTS, "links to other recipes")
    rest = {"notes": notes, "author": record.get("source"), "image": fields.page_address(record.get("image_url"))}
    recipe = Recipe(ingredients=lines, steps=steps, sub_recipes=tuple(links))
    return _described(recipe, {**record, **rest}, "ingredients", "directions", "source", "photo", "image_url")


def _described(recipe: Recipe, record: Record, *read_already: str) -> Recipe:
    return details.described(recipe, (pair for pair in record.items() if pair[0] not in read_already))


def _with_method(recipe: Recipe, text: str) -> Recipe:
    from kg.readers import markdown  # It loads markdown-it.

    limits.require(sum(map(len, (text, *recipe.steps))), limits.RECIPE_LENGTH, "characters in the steps")
    return markdown.with_method(recipe, text)

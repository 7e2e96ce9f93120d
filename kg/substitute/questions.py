"""From what a user asks to the ingredient that is meant."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from kg.core import Flow, Ingredient, InputError, NotFoundError, Recipe, Skipped, batched
from kg.foods.names import Foods
from kg.workspace.reader import WorkspaceReader

LONGEST_NAME = 1000


class ParsedQuestion(NamedTuple):
    """One record of a batch or of a feedback file, with its recipe parsed."""

    record: Mapping[str, Any]
    flow: Flow
    ingredient: Ingredient


def ingredients_named(flow: Flow, name: str, foods: Foods) -> list[Ingredient]:
    """Return the ingredients that an id (`i2`), a line or a name may mean, likeliest first. There is at least one."""
    wanted, lines = " ".join(checked_name(name, "The ingredient").casefold().split()), flow.recipe.ingredients
    food, words = foods.food(name), set(foods.words.stems(name))
    tests: tuple[Callable[[Ingredient], bool], ...] = (
        lambda each: each.id == wanted,
        lambda each: " ".join(lines[each.line].casefold().split()) == wanted,
        lambda each: food in (each.food, foods.base(each.food)),
        lambda each: food in foods.ancestors(each.food) or foods.base(food) == foods.base(each.food),
        lambda each: bool(words) and words.issubset(foods.words.stems(lines[each.line])),
    )
    for test in tests:
        if found := [each for each in flow.ingredients if test(each)]:
            # "Butter" is the cup of butter that goes in, not the knob for the pan.
            found.sort(key=lambda each: (each.amount is None or " for " in lines[each.line], each.food != food))
            return found
    listed = list(dict.fromkeys(each.food.name for each in flow.ingredients))
    raise NotFoundError.among("ingredient", name, listed, f"The recipe has: {', '.join(listed[:40]) or 'none'}.")


def checked_name(name: object, what: str) -> str:
    """Return `name`, if it can name a food."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"{what} must be a name, not {repr(name)[:60]}.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"{what} is too long for a name: {name[:40]!r}...")
    return name.encode(errors="replace").decode().strip()


def pantry_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """Return the distinct names of a pantry, without its blank lines."""
    given = [names] if isinstance(names, str) else names
    distinct = dict.fromkeys(checked_name(name, "A pantry's line") for name in given if str(name).strip())
    if not distinct:
        raise InputError("The pantry is empty. It needs one name a line.")
    return tuple(distinct)


def read_questions(
    records: Iterable[object], workspace: WorkspaceReader, *, steps: bool = True
) -> Iterator[ParsedQuestion | InputError]:
    """Yield each `{"recipe": ..., "replace": ...}` in order, or its fault. Without `steps`, spaCy is spared."""
    foods = workspace.knowledge.foods
    for batch in batched(records, 200):
        recipes = [_recipe(record, steps) for record in batch]
        distinct = list(dict.fromkeys(recipe for recipe in recipes if isinstance(recipe, Recipe)))
        flows = dict(zip(distinct, workspace.parser.parse(distinct), strict=True))
        for record, recipe in zip(batch, recipes, strict=True):
            yield recipe if isinstance(recipe, InputError) else _question(record, flows[recipe], foods)


def _recipe(record: object, steps: bool) -> Recipe | InputError:
    from kg.readers import recipe_from_json

    if isinstance(record, Skipped):
        return InputError(record.reason)
    if not isinstance(record, Mapping) or not isinstance(record.get("recipe"), Mapping):
        return InputError('expected an object with "recipe" (an object) and "replace"')
    try:
        recipe = recipe_from_json(dict(record["recipe"]))
    except InputError as error:
        return error
    return recipe if steps else replace(recipe, steps=(), marks=())


def _question(record: Any, flow: Flow, foods: Foods) -> ParsedQuestion | InputError:
    try:
        name = checked_name(record.get("replace"), '"replace"')
        return ParsedQuestion(record, flow, ingredients_named(flow, name, foods)[0])
    except InputError as error:
        return error

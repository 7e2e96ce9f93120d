"""Makes ingredients of the foods that only the steps name, so that they can be swapped like any other."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from kg.core.flow import IMPLIED_ACTION, Action, Flow, Ingredient
from kg.core.food import Food
from kg.flow.uses import KitchenKinds, sentence_starts
from kg.foods.names import Foods
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import WORD
from kg.vocabulary import CG, RDF


def with_unlisted(flow: Flow, is_fine: Callable[[Food], bool], lexicon: Lexicon) -> Flow:
    """Return the flow with a line and a leaf for each unlisted food that is not fine. They join at the very end."""
    foods = [food for food in flow.unlisted if not is_fine(food)]
    made = _made_or_listed(flow, lexicon) if foods else set()
    listed = {lexicon.view(Foods).base(each.food) for each in flow.ingredients} if foods else set()
    foods = [food for food in foods if food.key not in made and not _is_made_from(food, listed, lexicon)]
    if not foods:
        return flow
    lines, count = flow.recipe.ingredients, len(flow.ingredients)
    sentences = list(_sentences(flow))
    added = tuple(
        Ingredient(id=f"i{count + n}", line=len(lines) + n, food=food, job=_job(food, sentences, lexicon))
        for n, food in enumerate(foods)
    )
    inputs = (*(each.id for each in added), *(action.id for action in flow.actions[-1:]))
    return replace(
        flow,
        recipe=replace(flow.recipe, ingredients=(*lines, *(food.name for food in foods))),
        ingredients=(*flow.ingredients, *added),
        actions=(*flow.actions, Action(id=f"a{len(flow.actions)}", action=IMPLIED_ACTION, inputs=inputs)),
    )


def _made_or_listed(flow: Flow, lexicon: Lexicon) -> set[str]:
    """Return the keys of foods that nobody has to buy: the dish, what the steps make, and wider names for a line."""
    kinds, steps = lexicon.view(KitchenKinds), flow.recipe.steps
    mixtures = (steps[each.step][each.start : each.end] for each in flow.mentions if each.nodes[0].startswith("a"))
    made = (span.food for text in (flow.recipe.title, *mixtures) for span in kinds.foods.find(text)[-1:])
    return {key for food in (*made, *(each.food for each in flow.ingredients)) for key in kinds.of_food(food)}


def _is_made_from(food: Food, listed: set[Food], lexicon: Lexicon) -> bool:
    """Return True for "the herb butter" in a recipe that lists butter."""
    foods = lexicon.view(Foods)
    entry = foods.entry(food)
    is_compound = entry is not None and CG.CompoundFood.value in entry.values(RDF.type)
    return is_compound and any(food.name.endswith(f" {each.name}") for each in listed)


def _sentences(flow: Flow) -> Iterator[str]:
    for step in flow.recipe.steps:
        starts = sentence_starts(step)
        yield from (step[start:end].casefold() for start, end in zip(starts, (*starts[1:], None), strict=True))


def _job(food: Food, sentences: list[str], lexicon: Lexicon) -> str | None:
    """Return the job that the verbs of its sentence show: the butter in "Butter a pan" greases."""
    kinds, actions = lexicon.view(KitchenKinds), lexicon.view(Actions)
    name = food.name.rpartition(" ")[2].casefold()
    words = WORD.findall(next((each for each in sentences if name in each), ""))
    keys = (actions.key(form) for word in words for form in (word, re.sub("e?d$", "", word), word.removesuffix("d")))
    done = {kind for key in keys if key for kind in kinds.of_action(key)}
    for job in lexicon.of_type(CG.Job):
        foods = job.keys(CG.unlistedFood)
        if not done.isdisjoint(job.keys(CG.unlistedAction)) and not (foods and kinds.of_food(food).isdisjoint(foods)):
            return job.key
    return None

"""What reaches the table: not what is thrown away or left behind, and only a share of each linked recipe."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from kg.core import Flow, Ingredient, Recipe, SubRecipe
from kg.flow.uses import FlowUses
from kg.foods.nutrients import FoodNutrients
from kg.quantities.reading import Quantities

FindSubRecipe = Callable[[Flow, SubRecipe], Flow | None]
DEEPEST = 8
"""Links are followed no further than this."""

_ABSORBED, _EXTRACTED = 0.1, 0.05
"""The oil that fried food takes up, and what meat and vegetables give to a stock, as a part of their own weight."""
_BRINED, _CURED = 0.006, 0.02
"""The salt that food takes up from a brine or a crust, and in hours under dry salt, as a part of its own weight."""
_BATH_GRAMS, _MUCH_SALT_GRAMS = 200, 15
"""So much oil mostly stays in the pan, and so much salt may be for more than seasoning."""
_MOST_SALTINGS = 8
_SODIUM_MG_IN_A_GRAM_OF_SALT = 388
_FRYING_FATS = frozenset({"oil", "shortening", "animal_fat", "ghee", "coconut_oil"})
_FLESH = frozenset({"meat", "seafood", "meat_substitute"})
_PLANTS = frozenset({"vegetable", "fruit", "legume"})
_OUT_OF_THE_COLD = re.compile("fridge|refrigerator|freezer|cover|wrap|film")
_KEPT, _USED_AGAIN = re.compile("reserv|sav(?:e|ing)|keep|retain"), re.compile("marinade|reserved", re.I)
_MOST_BATCHES = 3
"""A larger count, as in "8 tortillas", is of pieces."""


class EatenPart(NamedTuple):
    """The share of an ingredient that reaches the table, why it is not all, and the key of the form it is in then."""

    share: float = 1.0
    reason: str | None = None
    form: str | None = None


def eaten_parts(uses: FlowUses) -> Iterator[tuple[str, EatenPart]]:
    """Yield the part that is eaten of each ingredient that is not eaten whole, by id. Of two parts, the later holds."""
    discarded = {node for action in uses.flow.actions for node in action.discards}
    discarded.update(each.id for each in uses.members(_left_in_marinades(uses)))
    for each in uses.flow.ingredients:
        kinds = uses.kinds.of_food(each.food)
        part = _frying_oil(uses, each) if kinds & _FRYING_FATS else None
        if not part and each.id in discarded:
            part = _soaked_in(uses, each) or _one_use_less(uses, each, "thrown away")
        elif not part and ("water" in kinds or "salt" in kinds) and _is_drained_off(uses, each):
            part = _one_use_less(uses, each, "thrown away")
        elif "baking_soda" in kinds and _is_in_a_bath(uses, each):
            part = EatenPart(_EXTRACTED, "only what clings from the bath")
        part = part or (_rendered(uses, each) if "meat" in kinds else _soaked(uses, each) if "bean" in kinds else None)
        if part:
            yield each.id, part
    yield from _left_from_stock(uses)
    salts = uses.members(uses.of_kinds({"salt"}))
    for salt in [each for each in salts if (each.grams or 0) >= _MUCH_SALT_GRAMS][:_MOST_SALTINGS]:
        yield from _salting(uses, salt)


def _one_use_less(uses: FlowUses, ingredient: Ingredient, reason: str) -> EatenPart:
    share, grams = 1 - 1 / max(len(uses.takers[ingredient.id]), 1), ingredient.grams or 0
    if "salt" in uses.kinds.of_food(ingredient.food) and grams >= _MUCH_SALT_GRAMS:
        share = min(share, _MUCH_SALT_GRAMS / 3 / grams)  # What is not for the pot only seasons.
    return EatenPart(share, f"partly {reason}" if share else reason)


def _left_in_marinades(uses: FlowUses) -> int:
    """Return what stays behind when food is lifted out of a marinade that is not used again. A thin coat clings."""
    left, actions, does = 0, uses.flow.actions, uses.does
    solids = uses.of_kinds(_FLESH | _PLANTS) & ~uses.of_kinds({"fruit_juice", "sour_citrus_juice"})
    for soaking in (each for each in actions if does(each, "wait", "chill") and uses.inside[each.id] & solids):
        held, takers = uses.inside[soaking.id], uses.takers[soaking.id]
        lifting = next((each for each in takers if does(each, "remove", "drain")), None)
        if lifting is None or not uses.grams(held & ~solids) > _ABSORBED * uses.grams(held & solids) > 0:
            continue
        said, is_marinated = uses.passages[lifting.id].partition(". ")[0].lower(), soaking.action == "marinate"
        later = (a for a in actions[int(lifting.id[1:]) + 1 :] if not does(a, "discard", "shake", "drain", "pat"))
        if "marinade" in said or (is_marinated and (does(lifting, "drain") or not _OUT_OF_THE_COLD.search(said))):
            is_used = _KEPT.search(said) or any(_USED_AGAIN.search(uses.passages[each.id]) for each in later)
            left |= 0 if is_used else held & ~solids
    return left


def _is_in_a_bath(uses: FlowUses, soda: Ingredient) -> bool:
    """Tell the soda in the water that pretzels are dipped in from that in a dough."""
    mixture, grams = uses.mixture(soda), soda.grams or 0
    water = uses.grams(mixture & uses.of_kinds({"water"}))
    return _MUCH_SALT_GRAMS <= grams < water / 4 and water > 0.8 * uses.grams(mixture)


def _soaked_in(uses: FlowUses, seasoning: Ingredient) -> EatenPart | None:
    """Of a marinade that is thrown away, the salt has soaked in: as much as from a brine, and at most half."""
    is_salty = uses.kinds.of_food(seasoning.food) & {"salt", "flavored_salt", "sauce"}
    route = uses.route(seasoning) if is_salty and len(uses.takers[seasoning.id]) == 1 else []
    flesh = next(filter(None, (uses.inside[each.id] & uses.of_kinds(_FLESH) for each in route)), 0)
    nutrients = uses.lexicon.view(FoodNutrients).of(seasoning.food, seasoning.grams or 0) if flesh else None
    if not nutrients or not nutrients["sodium_mg"]:
        return None
    taken_up = _BRINED * uses.grams(flesh) * _SODIUM_MG_IN_A_GRAM_OF_SALT
    return EatenPart(min(taken_up / nutrients["sodium_mg"], 0.5), "only what soaks in from the marinade")


def _salting(uses: FlowUses, salt: Ingredient) -> Iterator[tuple[str, EatenPart]]:
    """Of a brine, a cure, or a crust or bed of salt, count only the salt that the food takes up."""
    inside, does, grams = uses.inside, uses.does, salt.grams or 0
    route = [action for action in uses.flow.actions if inside[action.id] & inside[salt.id]]
    flesh, plants = uses.of_kinds(_FLESH), uses.of_kinds(_PLANTS)
    meetings = ((sort, n) for sort in (flesh, plants) for n, action in enumerate(route) if inside[action.id] & sort)
    sort, at = next(meetings, (0, 0))
    if not sort:
        return
    meeting, foods = route[at], inside[route[at].id] & sort
    liquids = uses.members(inside[meeting.id] & uses.of_kinds({"water", "fruit_juice", "alcohol"}))
    weight, is_wet = uses.grams(foods) or 500, sum(each.grams or 500 for each in liquids) > 4 * grams
    cold = list(takewhile(lambda action: not (action.heats or does(action, "heat")), route[at:]))
    waits = [n for n, each in enumerate(cold) if each.minutes or does(each, "wait", "chill")]
    # "Remove from the fridge" leaves a rub on, but nothing is cooked in a brine or under a heavy cure.
    taking_off: tuple[str, ...] = ("drain", "wash", "wipe", "scrape", "discard", "squeeze", "brine")
    taking_off += ("remove", "dry", "pat", "brush") * (is_wet or grams > 0.04 * weight)
    is_taken_off = waits and uses.any_does(cold[waits[0] :], *taking_off)
    is_cooked_in = sort == flesh or uses.any_does(route[at:], "bake", "grill", "drain")
    if not (is_taken_off or (is_cooked_in and grams >= max(0.1 * weight, 4 * _MUCH_SALT_GRAMS))):
        return
    what = "brine" if is_wet else "cure" if waits else "crust or bed"
    for node in (meeting.id,) if waits else meeting.inputs:
        for each in uses.members(inside[node] & ~foods if inside[node] & inside[salt.id] else 0):
            yield each.id, _one_use_less(uses, each, f"left in the {what}")
    is_cured = not is_wet and any(each.minutes and each.minutes[0] >= 240 for each in cold)
    share = min(weight * (_CURED if is_cured else _BRINED) / grams, 1.0)
    yield salt.id, EatenPart(share, f"only the salt that the food takes up from the {what}")


def _left_from_stock(uses: FlowUses) -> Iterator[tuple[str, EatenPart]]:
    """Find what is simmered, and then strained from a stock or kept for another use."""
    words, does, simmered = uses.words, uses.does, 0
    title = words.stems(re.split(r" with | for |\(", uses.title)[0])
    is_stock = words["stock_name"].within(title[-1:]) and not {"in", "and"}.intersection(title)
    liquids = uses.of_kinds({"water", "stock"})
    solids = uses.of_kinds(_FLESH | _PLANTS | {"herb", "spice"} if is_stock else _FLESH)
    for action in uses.flow.actions if liquids and solids else ():
        held = uses.inside[action.id]
        simmered |= held if held & liquids and does(action, "boil", "cook") else 0
        if not (held & solids & simmered and does(action, "wait", "move", "drain", "chill", "discard")):
            continue
        said = words.stems(uses.passages[action.id])
        is_kept = words["other_use"].within(said) and not words["part_only"].within(said)
        is_strained = does(action, "strain") or not {"sieve", "strainer", "solid"}.isdisjoint(said)
        for each in uses.members(held & solids & simmered):
            kinds = uses.kinds.of_food(each.food)
            is_named = is_kept and kinds & _FLESH and not kinds.union(words.stems(each.food.name)).isdisjoint(said)
            if is_named or (is_stock and is_strained):
                yield each.id, EatenPart(_EXTRACTED, "only what goes into the stock")


def _soaked(uses: FlowUses, beans: Ingredient) -> EatenPart | None:
    """Beans are dried ones, although their line does not say, if they are soaked, or boiled alone for long."""
    first = next((each for each in uses.route(beans) if each.action == "soak" or each.minutes), None)
    said = uses.words.stems(uses.line(beans))
    if first is None or not {"can", "canned", "tin", "tinned", "jar", "frozen", "fresh", "cooked"}.isdisjoint(said):
        return None
    is_long = uses.does(first, "boil") and first.minutes and first.minutes[0] >= 45
    is_dried = first.action == "soak" or (is_long and uses.inside[first.id].bit_count() <= 3)
    return EatenPart(form="dried") if is_dried else None


def _frying_oil(uses: FlowUses, oil: Ingredient) -> EatenPart | None:
    """Count only what the fried food takes up of a bath of oil."""
    grams, words, does = oil.grams or 0, uses.words, uses.does
    if grams < _BATH_GRAMS / 2:
        return None
    is_named = words["for_frying"].within(words.stems(uses.line(oil)))
    route, bit = uses.route(oil), uses.inside[oil.id]
    frying = next((each for each in route if does(each, "fry", "cook") and uses.inside[each.id] != bit), None)
    is_heated_alone = any(does(each, "heat", "preheat") and uses.inside[each.id] == bit for each in route)
    is_lifted_out = grams >= 2 * _BATH_GRAMS or any(does(each, "drain") or each.action == "fry" for each in route)
    is_deep = frying and (frying.action == "deep_fry" or (is_heated_alone and is_lifted_out))
    if not (is_named or ((is_deep or "confit" in uses.title) and grams >= _BATH_GRAMS)):
        return None
    fried = uses.grams(uses.inside[(frying or uses.flow.actions[-1]).id] & ~bit)
    return EatenPart(min(_ABSORBED * (fried or grams) / grams, 1.0), "only the oil that the food takes up")


def _is_drained_off(uses: FlowUses, ingredient: Ingredient) -> bool:
    """Tell whether water, or the salt in it, is what something is boiled or soaked in and then drained of."""
    is_wet, route, does = False, uses.route(ingredient), uses.does
    for action in route if any(each.action == "drain" for each in route) else ():
        if does(action, "drain", "fry", "bake", "knead", "grill", "shape") and not does(action, "strain"):
            return is_wet and does(action, "drain")
        is_wet = is_wet or does(action, "boil", "soak") or "boiling" in uses.passages[action.id]
    return False


def _rendered(uses: FlowUses, meat: Ingredient) -> EatenPart | None:
    """Use the cooked record for bacon or mince that is cooked and then drained."""
    text, record = uses.line(meat), uses.lexicon.view(FoodNutrients).record
    is_cooked, does = False, uses.does
    for action in uses.route(meat) if record(meat.food, text, "rendered") != record(meat.food, text) else ():
        is_cooked = is_cooked or does(action, "heat")
        if is_cooked and does(action, "drain", "discard", "crumble", *["heat"] * (action.step is None)):
            return EatenPart(1.0, "without the fat that is drained off", "rendered")
    return None


class SubRecipeShare(NamedTuple):
    """A linked recipe, and how many times it is made."""

    link: SubRecipe
    flow: Flow
    times: float
    ingredient: Ingredient | None
    """What stands for it in the dish; None if only a step links to it."""


def sub_recipe_shares(uses: FlowUses, find: FindSubRecipe | None) -> Iterator[SubRecipeShare]:
    """Yield each recipe that a line or a step links to and that can be found. What it is only served with is none."""
    flow, linked = uses.flow, set[Recipe]()
    if not (find and flow.recipe.sub_recipes):
        return
    on_line, steps = {each.line: each for each in reversed(flow.ingredients)}, {each.step for each in flow.actions}
    only_serving = steps - {each.step for each in flow.actions if each.action != "serve"}
    for link in sorted(flow.recipe.sub_recipes, key=lambda link: link.line is None):
        ingredient = None if link.line is None else on_line.get(link.line)
        found = find(flow, link) if ingredient or (link.step is not None and link.step not in only_serving) else None
        if found and (ingredient or found.recipe not in linked):
            linked.add(found.recipe)
            yield SubRecipeShare(link, found, link.times or _times(ingredient, found, uses), ingredient)


def _times(ingredient: Ingredient | None, made: Flow, uses: FlowUses) -> float:
    """The line's amount over what the recipe makes: in servings, in the unit of its yield, or else by weight."""
    if ingredient is None or not (amount := ingredient.amount):
        return 1.0
    unit, serves = uses.units.get(ingredient.unit), None if made.serves_estimated else made.serves
    weight = sum(each.grams or 0 for each in made.ingredients)
    if unit and unit.is_exact:
        needed = amount * (unit.size or 0)
        for stated in (each.measure for each in uses.lexicon.view(Quantities).read(made.recipe.servings or "")):
            if stated.unit and stated.unit.is_exact and stated.low and bool(unit.grams) == bool(stated.unit.grams):
                return needed / (stated.middle * (stated.unit.size or 1))
        return (ingredient.grams or needed) / weight if weight else 1.0
    said = (made.recipe.servings or "").lower()
    makes_pieces = serves and any(map(str.isalpha, said)) and "serv" not in said  # "12 tortillas", not "serves 4"
    if unit.key == "recipe" if unit else amount <= _MOST_BATCHES and not makes_pieces:
        return amount
    if not unit or unit.key in ("serving", "slice", "piece"):
        return amount / (serves or made.serves or amount)
    return ingredient.grams / weight if ingredient.grams and weight else 1.0

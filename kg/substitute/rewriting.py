"""The lines, steps and flow of a recipe after some swaps."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from kg.core.flow import Flow, Ingredient, node_order
from kg.core.food import Food
from kg.foods.measures import mixed_number, unit_for
from kg.foods.names import Foods
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import WORD
from kg.parse.lines import read_lines
from kg.substitute.reasons import steps_touched

_PURPOSE = re.compile(r"\b((?:for|to serve)\b[^,;()]*)", re.IGNORECASE)
_EXTRA = re.compile(r"(?:[,(;] ?(?:plus\b|\+)[^,;()]*|\b(?:extra|more) )$", re.IGNORECASE)
_BEFORE_A_VERB = re.compile(r"(?:^|[.;:!]|\bthen|\b(?!only)\w+ly)\s*$", re.IGNORECASE)
_AFTER_A_VERB = re.compile(r"\s+(?:an?|the|each|two|your|it|them|together)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Replacement:
    """What takes the place of an ingredient, or of a food that only the steps name."""

    old: Food
    name: str
    foods: tuple[Food, ...]
    amounts: tuple[str | None, ...]
    ingredient: Ingredient | None = None


def rewritten(flow: Flow, replacements: Sequence[Replacement], lexicon: Lexicon) -> tuple[Flow, dict[str, str]]:
    """The same flow with the new foods as its leaves; and for each leaf, the id of the one that it comes from."""
    by_id = {each.ingredient.id: each for each in replacements if each.ingredient}
    lines, leaves = _lines(flow, by_id, lexicon)
    ingredients = tuple(replace(leaf, id=f"i{n}") for n, leaf in enumerate(leaves))
    origins = {new.id: leaf.id for new, leaf in zip(ingredients, leaves, strict=True)}

    def inputs(old: tuple[str, ...]) -> tuple[str, ...]:
        kept = [node for node in old if node[0] != "i"]
        return tuple(sorted([*(new for new, origin in origins.items() if origin in old), *kept], key=node_order))

    namer = _Namer(flow, replacements, lexicon)
    in_steps = {each.old: each.foods for each in replacements if not each.ingredient}
    variant = Flow(
        recipe=replace(
            flow.recipe, ingredients=lines, steps=tuple(map(namer.step, range(len(flow.recipe.steps)))), marks=()
        ),
        ingredients=ingredients,
        equipment=flow.equipment,
        actions=tuple(replace(action, inputs=inputs(action.inputs)) for action in flow.actions),
        unlisted=tuple(sorted({new for food in flow.unlisted for new in in_steps.get(food, (food,))})),
    )
    return variant, origins


def _lines(flow: Flow, by_id: Mapping[str, Replacement], lexicon: Lexicon) -> tuple[tuple[str, ...], list[Ingredient]]:
    """A changed line becomes one line a food. The leaves still have their old ids."""
    on_line = {line: list(group) for line, group in groupby(flow.ingredients, key=lambda each: each.line)}
    lines: list[str] = []
    leaves: list[Ingredient] = []
    for number, text in enumerate(flow.recipe.ingredients):
        listed = on_line.get(number, [])
        if not any(each.id in by_id for each in listed):
            leaves += (replace(each, line=len(lines)) for each in listed)
            lines.append(text)
            continue
        for each in listed:
            for line, leaf in _new_lines(each, by_id.get(each.id), lexicon):
                leaves.append(replace(leaf, line=len(lines)))
                lines.append(line + _purpose(text, lexicon.view(Foods)))
    return tuple(lines), leaves


def _new_lines(old: Ingredient, replacement: Replacement | None, lexicon: Lexicon) -> Iterator[tuple[str, Ingredient]]:
    if replacement is None or replacement.foods == (old.food,):
        kept = replace(old, alternatives=()) if replacement else old
        names = " or ".join(food.name for food in (kept.food, *kept.alternatives))
        yield " ".join(filter(None, (_quantity(old), names))) + _remarks(old, old.preparation), kept
        return
    foods = lexicon.view(Foods)
    for food, amount in zip(replacement.foods, replacement.amounts, strict=True):
        # Melted butter becomes melted margarine, but not melted oil.
        parents = [foods.ancestors(foods.base(each))[:1] for each in (food, old.food)]
        alike = len(replacement.foods) == 1 and (parents[0] == parents[1] or old.food in foods.ancestors(food))
        preparation = old.preparation if alike else None
        text = f"{amount} {food.name}" if amount else food.name
        unmeasured = Ingredient(id=old.id, line=old.line, food=food)
        measured = next(iter(read_lines([text], lexicon) if amount else ()), unmeasured)
        if not amount and old.amount:
            was = f"; it was {_quantity(old)}" if food == replacement.foods[0] else ""
            text += f" (adjust the amount{was})"
        leaf = Ingredient(
            id=old.id,
            line=old.line,
            food=food,
            amount=measured.amount,
            max_amount=measured.max_amount,
            unit=measured.unit,
            preparation=preparation,
            optional=old.optional,
            section=old.section,
            inferred=old.inferred,
        )
        yield text + _remarks(old, preparation), leaf


def _quantity(ingredient: Ingredient) -> str:
    ends = [end for end in (ingredient.amount, ingredient.max_amount) if end]
    number = " to ".join(map(mixed_number, ends))
    return f"{number} {unit_for(ends[-1], ingredient.unit)}" if ends and ingredient.unit else number


def _purpose(line: str, foods: Foods) -> str:
    """The ", for greasing" or ", plus more for the pan" of a line, unless it names a food, which may be what goes."""
    found = _PURPOSE.search(line)
    if not found or foods.find(found[1]):
        return ""
    is_extra = _EXTRA.search(line, 0, found.start())
    return f", {'plus more ' * bool(is_extra)}{found[1].strip()}"


def _remarks(ingredient: Ingredient, preparation: str | None) -> str:
    return (f", {preparation}" if preparation else "") + " (optional)" * ingredient.optional


class _Namer:
    """Puts the new foods' names into the steps."""

    def __init__(self, flow: Flow, replacements: Sequence[Replacement], lexicon: Lexicon) -> None:
        self._flow, self._foods, self._actions = flow, lexicon.view(Foods), lexicon.view(Actions)
        self._replacements = [each for each in replacements if each.foods != (each.old,)]
        changed = {each.ingredient for each in self._replacements}
        self._kept = [each for each in flow.ingredients if each not in changed]
        self._steps = {each: steps_touched(flow, each, self._foods) for each in flow.ingredients}

    def step(self, index: int) -> str:
        """One step, rewritten."""
        text = self._flow.recipe.steps[index]
        for start, end, food in reversed(self._mentions(text)):
            replacement = self._meant(food, index)
            if not replacement and (made := self._made_of(food, text[start:end], index)):
                start, replacement = end - len(text[start:end].split()[-1]), made
            if replacement:
                words = self._verb(text, start, end, index) or replacement.name
                text = text[:start] + (words.capitalize() if _opens_a_sentence(text, start) else words) + text[end:]
        return text

    def _mentions(self, text: str) -> list[tuple[int, int, Food]]:
        """Names of foods, "buttered", and names that only this recipe's lines have."""
        spans = [(start, end, food) for start, end, food in self._foods.find(text)]
        last_words = {each.old.name.rpartition(" ")[2]: each.old for each in self._replacements}
        for word in WORD.finditer(text):
            if not any(start < word.end() and word.start() < end for start, end, _ in spans):
                stem = self._foods.words.stem(word[0].casefold())
                greased = stem.endswith("ed") and self._actions.key(stem[:-2]) == "grease"
                if food := self._foods.food(stem[:-2]) if greased else last_words.get(stem):
                    spans.append((*word.span(), food))
        return sorted(spans)

    def _meant(self, named: Food, step: int) -> Replacement | None:
        """The replacement for what a name means in a step, or None if it means something that stays."""
        bids = [(self._bid(named, each.food, each, step), None) for each in self._kept]
        offers = [(self._bid(named, each.old, each.ingredient, step), each) for each in self._replacements]
        bid, meant = max([*offers, *bids], key=lambda pair: pair[0], default=((0, False), None))
        return meant if bid[0] else None

    def _made_of(self, named: Food, written: str, step: int) -> Replacement | None:
        """The "whipped cream" of a step is the heavy cream of the list, unless it is a food of its own there."""
        *done, noun = written.casefold().split()
        stays = named in self._flow.unlisted or any(each.food == named for each in self._kept)
        if stays or not done or not done[-1].endswith("ed"):
            return None
        return self._meant(self._foods.food(noun), step)

    def _bid(self, named: Food, food: Food, ingredient: Ingredient | None, step: int) -> tuple[int, bool]:
        """How surely a name means a food: "the cheese" may be the cheddar, most of all in a step that takes it."""
        foods = self._foods
        here = ingredient is not None and step in self._steps[ingredient]
        offered = ingredient.alternatives if ingredient else ()
        if foods.base(named) == foods.base(food) or named in offered:
            return 2, here
        shortened = named in foods.ancestors(food) or set(named.name.split()) < set(food.name.split())
        return int(shortened and (here or named not in self._flow.unlisted)), here

    def _verb(self, text: str, start: int, end: int, step: int) -> str | None:
        """The words for a name that is used as a verb: "Butter the pan" is "Grease the pan", and "Cream" stays."""
        word = text[start:end].casefold()
        if word.endswith("ed") and self._actions.key(word[:-2]) == "grease":
            return "greased"
        action = self._actions.key(word)
        leads = _BEFORE_A_VERB.search(text[max(0, start - 30) : start])
        if not action or not (leads or _AFTER_A_VERB.match(text, end)):
            return None
        # "Stir in the marjoram, then cream" looks the same, so the flow decides.
        if not any(each.step == step and word in (each.verb or "").casefold().split() for each in self._flow.actions):
            return None
        return "grease" if action == "grease" else "dust" if self._actions.is_a(action, "coat") else word


def _opens_a_sentence(text: str, start: int) -> bool:
    return text[start].isupper() and text[:start].rstrip()[-1:] in ("", ".", "!", ":")

"""Verdicts on foods, ingredients and recipes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.diets.avoid import Avoid, Concern, resolve
from kg.diets.evidence import Finding, ingredient_clues
from kg.diets.following import FindRecipe, with_sub_recipes
from kg.diets.judge import Judge
from kg.diets.verdicts import Clue, FoodCheck, Level, RecipeCheck, Verdict, worst
from kg.foods.contents import Contents
from kg.foods.knowledge import Knowledge


class Diets:
    """Says whether foods and recipes are without what someone avoids."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._verdict = lru_cache(1 << 17)(Judge(knowledge).verdict)

    def avoid(self, names: str | Iterable[str]) -> Avoid:
        """What `names` stand for: allergens, diets, foods, or FoodOn classes by id or label."""
        return resolve([names] if isinstance(names, str) else names, self._knowledge)

    def food_verdict(self, food: Food, avoid: Avoid) -> Verdict:
        """The worst verdict on `food` over all that is avoided."""
        found = worst(self._verdict(food, concern) for concern in avoid.concerns)
        return _clear(food.name) if found.verdict == "clear" else found

    def ingredient_verdict(self, ingredient: Ingredient, avoid: Avoid) -> Verdict:
        """The verdict on the foods that a line names. `check` also reads the line's other words."""
        return self._weighed(ingredient_clues(ingredient, self._knowledge), ingredient.food.name, avoid)

    def findings(self, flow: Flow, find: FindRecipe | None = None) -> list[Finding]:
        """All that a recipe and its sub-recipes say about what is in the dish."""
        return with_sub_recipes(flow, self._knowledge, find)

    def check(self, flow: Flow, avoid: Avoid, find: FindRecipe | None = None) -> RecipeCheck:
        """The verdict on all of a recipe's text. `find` leads to its sub-recipes; without it they are unknown."""
        findings = [] if flow.recipe.domain else self.findings(flow, find)
        verdicts = [self._weighed(finding.clues, finding.name, avoid) for finding in findings]
        for row, verdict in self.mixed(findings, avoid):
            verdicts[row] = worst([verdicts[row], verdict])
        rows: dict[str, list[FoodCheck]] = {"ingredients": [], "in_steps": [], "in_notes": []}
        for finding, verdict in zip(findings, verdicts, strict=True):
            if finding.always_shown or verdict.verdict != "clear":
                rows[finding.part].append(FoodCheck(finding.text, finding.name, *verdict, finding.place))
        return RecipeCheck(
            id=flow.recipe.id,
            title=flow.recipe.title,
            avoid=avoid.names,
            ingredients=tuple(rows["ingredients"]),
            in_steps=tuple(rows["in_steps"]),
            in_notes=tuple(rows["in_notes"]),
            caveats=("It is no recipe, so nothing in it was judged.",) if flow.recipe.domain else avoid.caveats,
        )

    def mixed(self, findings: Sequence[Finding], avoid: Avoid) -> Iterator[tuple[int, Verdict]]:
        """The findings, by index, that bring together what must be kept apart, such as milk in a dish with meat."""
        for first, second in avoid.apart:
            clues = [
                (row, clue.food, clue.sure) for row, each in enumerate(findings) for clue in each.clues if clue.food
            ]
            firsts = {
                food: level
                for _, food, sure in sorted(clues, key=lambda clue: clue[2])
                if (level := self._level(food, sure, first)) != "clear" and not self._is_plainly(food, second)
            }
            for row, food, sure in clues if firsts else ():
                level = self._level(food, sure, second)
                # One food that only may have each, such as a stock cube, is not taken to mix them.
                others = [other for other in firsts if other != food or "conflict" in (level, firsts[other])]
                if level != "clear" and others:
                    other = min(others, key=lambda each: firsts[each] != "conflict")
                    is_sure = level == firsts[other] == "conflict"
                    how = "brings" if is_sure else "may bring"
                    why = f"{food.name} {how} {second.label} together with {first.label} ({other.name})"
                    yield row, Verdict("conflict" if is_sure else "unknown", why)

    def _level(self, food: Food, sure: bool, concern: Concern) -> Level:
        level = self._verdict(food, concern).verdict
        return "unknown" if level == "conflict" and not sure else level

    def _is_plainly(self, food: Food, concern: Concern) -> bool:
        """Whether a food is that allergen's own kind. Cheese is milk, and its rennet does not make it meat."""
        foods = self._knowledge.foods
        own = foods.by_key(concern.key)
        kinds = {food, *foods.ancestors(food)}
        is_kind = own is not None and not kinds.isdisjoint(self._knowledge.lexicon.view(Contents).of(own).sources)
        return is_kind and self._verdict(food, concern).verdict == "conflict"

    def _weighed(self, clues: Iterable[Clue], name: str, avoid: Avoid) -> Verdict:
        found = worst(self._clue_verdict(clue, avoid) for clue in clues) if avoid else _clear(name)
        return _clear(name) if found.verdict == "clear" else found

    def _clue_verdict(self, clue: Clue, avoid: Avoid) -> Verdict:
        if clue.food is None:
            return Verdict("unknown", clue.why)
        level, why = self.food_verdict(clue.food, avoid)
        if clue.why and why.startswith("it is "):
            why = f"{clue.food.name} is avoided"
        return Verdict("unknown" if level == "conflict" and not clue.sure else level, clue.why + why)


def _clear(name: str) -> Verdict:
    return Verdict("clear", f"{name} has none of what is avoided")

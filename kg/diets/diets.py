"""Verdicts on foods, ingredients and recipes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from kg.core import Flow, Food
from kg.diets.avoid import Avoid, Concern, resolve
from kg.diets.findings import Finding, FindRecipe, Follower
from kg.diets.judge import Judge
from kg.diets.verdicts import CLEAR, Clue, FoodCheck, Level, RecipeCheck, Verdict, worst
from kg.foods.contents import Contents
from kg.foods.knowledge import Knowledge


class Diets:
    """Says whether foods and recipes are without what someone avoids."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self.judge = knowledge, Judge(knowledge)
        self.follower = lru_cache(2)(lambda find: Follower(knowledge, self.judge, find))
        self._on_clue, self._level = lru_cache(1 << 13)(self._clue_verdict), lru_cache(1 << 13)(self._find_level)

    def avoid(self, names: str | Iterable[str]) -> Avoid:
        """What `names` stand for: allergens, diets, foods, or FoodOn classes by id or label."""
        return resolve([names] if isinstance(names, str) else names, self._knowledge)

    def food_verdict(self, food: Food, avoid: Avoid) -> Verdict:
        """The worst verdict on `food` over all that is avoided."""
        return self.verdict([Clue(food, True)], food.name, avoid)

    def verdict(self, clues: Iterable[Clue], name: str, avoid: Avoid) -> Verdict:
        """The worst verdict on the clues of a line or a recipe, but for what must be kept apart."""
        found = worst(self._on_clue(clue, avoid.concerns) for clue in clues) if avoid else CLEAR
        return Verdict("clear", f"{name} has none of what is avoided") if found.verdict == "clear" else found

    def check(self, flow: Flow, avoid: Avoid, find: FindRecipe | None = None) -> RecipeCheck:
        """The verdict on all of a recipe's text. `find` leads to its sub-recipes; without it they are unknown."""
        findings = [] if flow.recipe.domain else self.follower(find).findings(flow)
        verdicts = [self.verdict(finding.clues, finding.name, avoid) for finding in findings]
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
        clues = [(row, food, sure) for row, each in enumerate(findings) for food, sure, _ in each.clues if food]
        for first, second in avoid.apart:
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

    def _find_level(self, food: Food, sure: bool, concern: Concern) -> Level:
        return self._clue_verdict(Clue(food, sure), (concern,)).verdict

    def _is_plainly(self, food: Food, concern: Concern) -> bool:
        """Whether a food is that allergen's own kind. Cheese is milk, and its rennet does not make it meat."""
        own = self._knowledge.lexicon.view(Contents).of(Food(concern.key, concern.label)).sources
        is_kind = not own.isdisjoint(self._knowledge.foods.lineage(food))
        return is_kind and self._level(food, True, concern) == "conflict"

    def _clue_verdict(self, clue: Clue, concerns: tuple[Concern, ...]) -> Verdict:
        if clue.food is None:
            return Verdict("unknown", clue.why)
        level, why = worst(self.judge.verdict(clue.food, concern) for concern in concerns)
        if clue.why and why.startswith("it is "):
            why = f"{clue.food.name} is avoided"
        return Verdict("unknown" if level == "conflict" and not clue.sure else level, clue.why + why)

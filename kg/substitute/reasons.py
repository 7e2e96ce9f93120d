"""Why a substitute is suggested, how sure that is, and how much to use, in plain words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.flow.routes import contents, newcomers
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.lexicon.kinds import Actions, States
from kg.substitute.amounts import amounts
from kg.substitute.answers import Confidence, SuggestedFood, Suggestion
from kg.substitute.model import Model
from kg.substitute.options import Option, Overrides
from kg.substitute.rules import Match

UNLIKELY, LIKELY, VERY_LIKELY = -4.6, -3.0, -1.6
"""Scores that say that about one author in a hundred, in twenty, or in five would name the substitute."""
OFTEN_OFFERED = 5

_BY_METHOD = {
    "eatpim": "keeps the dish's vector close to the original's",
    "eatpim-calculated": "keeps the dish's vector close to the original's",
    "slot": "is often found at such a place in a flow",
}


class _Kinship(NamedTuple):
    family: str
    above: tuple[str, ...]
    """The names of its ancestors, nearest first."""
    groups: tuple[str, ...]
    """The names of the two nearest ancestors of its family."""
    roles: frozenset[str]


class Explainer:
    """Every reason that it gives is a fact of the lexicon, the corpus, the flow or the feedback."""

    def __init__(self, model: Model, knowledge: Knowledge) -> None:
        self._model, self._lexicon, self._foods = model, knowledge.lexicon, knowledge.foods
        self._kinships: dict[str, _Kinship] = {}

    def explained(
        self, options: Iterable[Option], overrides: Overrides, flow: Flow, method: str
    ) -> Iterator[Suggestion]:
        """The options for one ingredient, as suggestions."""
        ingredient, listed = overrides.ingredient, {each.food.key for each in flow.ingredients}
        for option in options:
            parts, match = option.foods, option.match
            likeness = self._likeness(ingredient.food, parts[0]) if len(parts) == 1 else ""
            offers = self._offered(ingredient.food, parts[0]) if len(parts) == 1 else 0
            why = [
                _feedback(option.food, overrides),
                "the recipe itself offers it" * (option.food in ingredient.alternatives),
                _BY_METHOD.get(method, ""),
                likeness,
                self._rule(match, ingredient, flow) if match else "",
                f"offered by {offers:,} recipe{'s' * (offers > 1)}" if offers else "",
                "already in the recipe" * (option.food.key in listed),
            ]
            usable = match if match and match.fit != "unsuited" else None
            measures = amounts(usable.rule, ingredient, self._lexicon) if usable else (None,) * len(parts)
            yield Suggestion(
                parts=tuple(map(SuggestedFood, parts, measures)),
                source="rule" if usable else "model",
                name=option.name,
                foods=parts,
                score=round(option.score, 4 if method == "blend" else 9),
                confidence=_confidence(option, overrides, offers, bool(likeness), method == "blend"),
                why=tuple(filter(None, why)) or ("a guess from how recipes use the two",),
                amount=self._amount(usable, ingredient) if usable else None,
                tip=usable.rule.note or None if usable else None,
            )

    def _kinship(self, food: Food) -> _Kinship:
        if food.key not in self._kinships:
            family = self._foods.base(food)
            above, groups = (tuple(kind.name for kind in self._foods.ancestors(each)) for each in (food, family))
            self._kinships[food.key] = _Kinship(family.key, above, groups[:2], self._foods.roles(food))
        return self._kinships[food.key]

    def _likeness(self, food: Food, other: Food) -> str:
        ours, theirs = self._kinship(food), self._kinship(other)
        if ours.family == theirs.family:
            return f"another form of {self._foods.base(food).name}"
        if food.name in theirs.above:
            return f"a kind of {food.name}"
        if other.name in ours.above:
            return f"{food.name} is a kind of it"
        for group in ours.groups:
            if group in theirs.above[:3]:
                return f"also a kind of {group}"
        roles = ours.roles & theirs.roles
        return f"has the same role ({', '.join(sorted(roles))})" if roles else ""

    def _rule(self, match: Match, ingredient: Ingredient, flow: Flow) -> str:
        use = match.action and self._use(match.action, ingredient, flow)
        if match.fit == "unsuited":
            return f"does not work {use}" if use else "known to work only in other kinds of dish"
        if match.fit == "unsure":
            return "a known swap for some uses"
        return f"a known swap {use}" if use else "a known swap"

    def _use(self, action: str, ingredient: Ingredient, flow: Flow) -> str:
        """As in "where it is creamed with sugar", or "where it is used to grease"."""
        actions, inside = self._lexicon.view(Actions), contents(flow)
        state = actions.state(action)
        if actions.is_a(action, "coat"):
            return f"where it is used to {actions.label(action)}"
        if not state:
            return f"for the step '{actions.label(action)}'"
        done = next(each for each in flow.actions if each.action == action and ingredient.id in inside[each.id])
        met = newcomers(done, ingredient.id, inside)
        others = list(dict.fromkeys(each.food.name for each in flow.ingredients if each.id in met))
        company = f" with {' and '.join(others)}" if 0 < len(others) < 3 else ""
        return f"where it is {self._lexicon.view(States).label(state)}{company}"

    def _amount(self, match: Match, ingredient: Ingredient) -> str | None:
        if ingredient.amount is None:
            return None
        parts = list(zip(amounts(match.rule, ingredient, self._lexicon), match.rule.foods, strict=True))
        if not any(amount for amount, _ in parts):
            return None
        return " + ".join(f"{amount} {food.name}" if amount else food.name for amount, food in parts)

    def _offered(self, food: Food, other: Food) -> int:
        one, two = self._kinship(food).family, self._kinship(other).family
        return self._offers.get((one, two) if one < two else (two, one), 0) if one != two else 0

    @cached_property
    def _offers(self) -> Counter[tuple[str, str]]:
        """How many recipes offer a choice between two families, in either order."""
        offers = self._model.rank.offers
        families = [term.family for term in offers.swaps.terms]
        rows = zip(offers.swaps.source.tolist(), offers.swaps.target.tolist(), offers.recipes.tolist(), strict=True)
        pairs = ((families[source], families[target], recipe) for source, target, recipe in rows)
        return Counter((one, two) for one, two, _ in {(min(a, b), max(a, b), recipe) for a, b, recipe in pairs})


def _feedback(food: Food, overrides: Overrides) -> str:
    if verdict := overrides.verdict(food):
        return f"you {'accepted' if verdict[1] else 'rejected'} it{' in this recipe' * (verdict[0] == 'here')}"
    count = overrides.views.accepted_elsewhere.get(food, 0)
    return f"you accepted it in {count:,} other recipe{'s' * (count > 1)}" if count else ""


def _confidence(option: Option, overrides: Overrides, offers: int, alike: bool, blended: bool) -> Confidence:
    """High on the word of the user, the recipe or a rule that fits, or when many authors and the network agree."""
    if verdict := overrides.verdict(option.food):
        return "high" if verdict[1] else "low"
    fit = option.match and option.match.fit
    if fit in ("suits", "general") or option.food in overrides.ingredient.alternatives:
        return "high"
    if fit == "unsuited":
        return "low"
    likely = blended and option.score > LIKELY
    if blended and option.score > VERY_LIKELY and alike and offers >= OFTEN_OFFERED and not fit:
        return "high"
    offered = offers > 1 and (not blended or option.score > UNLIKELY)
    vouched = offered or overrides.views.accepted_elsewhere.get(option.food) or fit
    return "medium" if vouched or (likely and alike) else "low"


def steps_touched(flow: Flow, ingredient: Ingredient, foods: Foods) -> tuple[int, ...]:
    """The steps that act on an ingredient until it is part of a mixture, and those that name it afterwards."""
    inside, steps, later = contents(flow), set[int](), set[int]()
    for action in flow.actions:
        if action.step is not None and ingredient.id in inside[action.id]:
            alone = any(inside[node] == {ingredient.id} for node in action.inputs)
            (steps if alone else later).add(action.step)
    family = foods.base(ingredient.food)
    named = {
        n for n in later - steps if any(foods.base(span.food) == family for span in foods.find(flow.recipe.steps[n]))
    }
    return tuple(sorted(steps | named))

"""Why a substitute is suggested, how sure that is, and how much to use, in plain words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from kg.flow.graph import Flow, Ingredient
from kg.flow.kinds import Actions, States
from kg.flow.routes import contents, newcomers
from kg.foods.food import Food
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.substitute.amounts import amounts
from kg.substitute.answers import Confidence, Suggestion
from kg.substitute.model import Model
from kg.substitute.options import Option, Overrides
from kg.substitute.rules import Match

LIKELY = -3.0
"""A score above this says that about one author in twenty would name the substitute."""
OFTEN_OFFERED = 5

_BY_METHOD = {
    "eatpim": "keeps the dish's vector close to the original's",
    "eatpim-calculated": "keeps the dish's vector close to the original's",
    "slot": "is often found at such a place in a flow",
}


class Explainer:
    """Every reason that it gives is a fact of the lexicon, the corpus, the flow or the feedback."""

    def __init__(self, model: Model, knowledge: Knowledge) -> None:
        self._model, self._lexicon, self._foods = model, knowledge.lexicon, knowledge.foods

    def explained(
        self, options: Iterable[Option], overrides: Overrides, flow: Flow, method: str
    ) -> Iterator[Suggestion]:
        """The options for one ingredient, as suggestions."""
        listed = {each.food.key for each in flow.ingredients}
        for option in options:
            offers = 0 if len(option.foods) > 1 else self._offered(overrides.ingredient.food, option.food)
            match = option.match if option.match and option.match.fit != "unsuited" else None
            why = [
                *self._feedback(option.food, overrides),
                "the recipe itself offers it" * (option.food in overrides.ingredient.alternatives),
                _BY_METHOD.get(method, ""),
                self._likeness(overrides.ingredient.food, option.foods[0]),
                self._rule(option.match, overrides.ingredient, flow) if option.match else "",
                f"offered by {offers:,} recipe{'s' * (offers > 1)}" * (offers > 0),
                "already in the recipe" * (option.food.key in listed),
            ]
            yield Suggestion(
                name=option.name,
                foods=option.foods,
                score=round(option.score, 4 if method == "blend" else 9),
                confidence=self._confidence(option, overrides, offers, method),
                why=tuple(filter(None, why)) or ("a guess from how recipes use the two",),
                amount=match and self._amount(match, overrides.ingredient),
                tip=(match and match.rule.note) or None,
            )

    def _confidence(self, option: Option, overrides: Overrides, offers: int, method: str) -> Confidence:
        if verdict := overrides.verdict(option.food):
            return "high" if verdict[1] else "low"
        fit = option.match and option.match.fit
        if fit in ("suits", "general") or option.food in overrides.ingredient.alternatives:
            return "high"
        if fit == "unsuited":
            return "low"
        likely = method == "blend" and option.score > LIKELY
        if likely and offers >= OFTEN_OFFERED and not fit:
            return "high"
        vouched = offers > 1 or overrides.views.accepted_elsewhere[option.food] or fit
        alike = self._likeness(overrides.ingredient.food, option.food)
        return "medium" if vouched or (likely and alike) else "low"

    def _feedback(self, food: Food, overrides: Overrides) -> Iterator[str]:
        if verdict := overrides.verdict(food):
            yield f"you {'accepted' if verdict[1] else 'rejected'} it{' in this recipe' * (verdict[0] == 'here')}"
        elif count := overrides.views.accepted_elsewhere[food]:
            yield f"you accepted it in {count:,} other recipe{'s' * (count > 1)}"

    def _likeness(self, food: Food, other: Food) -> str:
        foods = self._foods
        if foods.base(food) == foods.base(other):
            return f"another form of {foods.base(food).name}"
        if food in (above := foods.ancestors(other)):
            return f"a kind of {food.name}"
        if group := next((kind for kind in foods.ancestors(foods.base(food))[:2] if kind in above[:3]), None):
            return f"also a kind of {group.name}"
        roles = sorted(foods.roles(food) & foods.roles(other))
        return f"has the same role ({', '.join(roles)})" if roles else ""

    def _rule(self, match: Match, ingredient: Ingredient, flow: Flow) -> str:
        use = match.action and self._use(match.action, ingredient, flow)
        if match.fit == "unsuited":
            return f"a known swap, but not {use or 'in a dish like this'}"
        if match.fit == "unsure":
            return "a known swap for some uses"
        return f"a known swap {use}" if use else "a known swap"

    def _use(self, action: str, ingredient: Ingredient, flow: Flow) -> str:
        """As in "where it is creamed with sugar", or "for a step such as 'grease'"."""
        actions, inside = self._lexicon.view(Actions), contents(flow)
        done = next((each for each in flow.actions if each.action == action and ingredient.id in inside[each.id]), None)
        met = newcomers(done, ingredient.id, inside) if done else frozenset()
        others = list(dict.fromkeys(each.food.name for each in flow.ingredients if each.id in met))
        state = actions.state(action)
        if state and actions.is_a(action, "mix"):
            return f"where it is {self._lexicon.view(States).label(state)}" + (
                f" with {' and '.join(others)}" if 0 < len(others) < 3 else ""
            )
        return f"where the step is to {actions.label(action)}"

    def _amount(self, match: Match, ingredient: Ingredient) -> str | None:
        if ingredient.amount is None:
            return None
        parts = list(zip(amounts(match.rule, ingredient, self._lexicon), match.rule.foods, strict=True))
        if not any(amount for amount, _ in parts):
            return None
        return " + ".join(f"{amount} {food.name}" if amount else food.name for amount, food in parts)

    def _offered(self, food: Food, other: Food) -> int:
        one, two = self._foods.base(food).key, self._foods.base(other).key
        return self._offers[min(one, two), max(one, two)] if one != two else 0

    @cached_property
    def _offers(self) -> Counter[tuple[str, str]]:
        """How many recipes offer a choice between two families, in either order."""
        offers = self._model.rank.offers
        families = [term.family for term in offers.swaps.terms]
        rows = zip(offers.swaps.source.tolist(), offers.swaps.target.tolist(), offers.recipes.tolist(), strict=True)
        pairs = ((families[source], families[target], recipe) for source, target, recipe in rows)
        return Counter((one, two) for one, two, _ in {(min(a, b), max(a, b), recipe) for a, b, recipe in pairs})


def steps_touched(flow: Flow, ingredient: Ingredient, foods: Foods) -> tuple[int, ...]:
    """The steps that act on an ingredient until it is part of a mixture, and those that name it afterwards."""
    inside, steps, later = contents(flow), set(), set()
    for action in flow.actions:
        if action.step is not None and ingredient.id in inside[action.id]:
            alone = any(inside[node] == {ingredient.id} for node in action.inputs)
            (steps if alone else later).add(action.step)
    family = foods.base(ingredient.food)
    named = {
        n for n in later - steps if any(foods.base(span.food) == family for span in foods.find(flow.recipe.steps[n]))
    }
    return tuple(sorted(steps | named))

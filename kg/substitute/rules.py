"""The curated swaps in `ontology/swaps/`, and how well each fits the way that a recipe uses an ingredient."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from kg.core.errors import InputError
from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.foods.names import Foods
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Entry, Lexicon
from kg.substitute.uses import Use, uses_of
from kg.vocabulary import CG, SKOS

Fit = Literal["suits", "general", "unsure", "unsuited"]
"""Best first: the rule names what happens here; is for any use; is for a use not seen here; rules this use out."""
_FITS = get_args(Fit)


@dataclass(frozen=True, slots=True)
class Part:
    """One food of a replacement."""

    food: Food
    iri: str
    """Where the lexicon states its amount."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SwapRule:
    """A replacement that goes one way. The sets hold keys of actions or foods, and cover narrower ones too."""

    iri: str
    parts: tuple[Part, ...]
    note: str
    suits: frozenset[str]
    does_not_suit: frozenset[str]
    only_with: frozenset[str]
    not_with: frozenset[str]
    not_for: frozenset[str]

    @property
    def key(self) -> str:
        """The last part of its IRI."""
        return self.iri.rpartition("/")[2]

    @property
    def food(self) -> Food:
        """The main part."""
        return self.parts[0].food

    @property
    def foods(self) -> tuple[Food, ...]:
        """All parts."""
        return tuple(part.food for part in self.parts)

    @property
    def name(self) -> str:
        """The parts in words: "milk and lemon juice"."""
        *others, last = (food.name for food in self.foods)
        return f"{', '.join(others)} and {last}" if others else last


@dataclass(frozen=True, slots=True)
class Match:
    """A rule, held against one use of an ingredient."""

    rule: SwapRule
    fit: Fit
    action: str | None = None
    """The key of the action in the flow that decided it, if one did."""


class SwapRules:
    """All rules of a lexicon: `lexicon.view(SwapRules)`. A rule is read when it is first needed."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._foods, self._actions = lexicon.view(Foods), lexicon.view(Actions)
        self._for: dict[str, list[Entry]] = {}
        self._for_any: dict[str, list[Entry]] = {}
        self._found: dict[Food, tuple[SwapRule, ...]] = {}
        for entry in lexicon.of_type(CG.SwapRule):
            for index, predicate in ((self._for, CG.swapFor), (self._for_any, CG.swapForAny)):
                for key in entry.keys(predicate):
                    index.setdefault(key, []).append(entry)

    @property
    def all(self) -> tuple[SwapRule, ...]:
        """Every rule, in the order of the files."""
        return tuple(map(self._rule, self._lexicon.of_type(CG.SwapRule)))

    def for_food(self, food: Food) -> tuple[SwapRule, ...]:
        """The rules for `food` itself, then for the food that it is a variant of, then for its groups.

        A food that the lexicon lacks has those of the food that it is a kind of.
        """
        if food not in self._found:
            known = self._foods.nearest(food) or food
            keys = [food.key, known.key, self._foods.base(known).key]
            entries = [entry for key in keys for entry in self._for.get(key, ())]
            entries += [entry for key in self._lineage(food) for entry in self._for_any.get(key, ())]
            rules = map(self._rule, dict.fromkeys(entries))
            self._found[food] = tuple(rule for rule in rules if self._replaces(rule, food))
        return self._found[food]

    def matches(self, flow: Flow, ingredient: Ingredient) -> list[Match]:
        """The rules for an ingredient, best first. Of several that offer the same foods, only the best is kept."""
        return self.all_matches(flow, [ingredient])[0]

    def all_matches(self, flow: Flow, ingredients: Sequence[Ingredient]) -> list[list[Match]]:
        """`matches` for each of some ingredients."""
        ruled = [ingredient for ingredient in ingredients if self.for_food(ingredient.food)]
        has_steps = any(action.step is not None for action in flow.actions)
        found = {
            ingredient.id: self._best(ingredient.food, use, stated=has_steps and not ingredient.inferred)
            for ingredient, use in zip(ruled, uses_of(flow, ruled, self._lexicon), strict=True)
        }
        return [found.get(ingredient.id, []) for ingredient in ingredients]

    def _best(self, food: Food, use: Use, *, stated: bool) -> list[Match]:
        rules = self.for_food(food)
        minds_company = any(rule.not_with or rule.only_with for rule in rules)
        among = {key for other in use.companions for key in self._lineage(other)} if minds_company else set()
        judged = [self._judge(rule, use if stated else None, among) for rule in rules]
        best: dict[tuple[Food, ...], Match] = {}
        for match in sorted(judged, key=lambda match: _FITS.index(match.fit)):
            best.setdefault(match.rule.foods, match)
        return list(best.values())

    def _judge(self, rule: SwapRule, use: Use | None, among: set[str]) -> Match:
        """Every portion of a divided ingredient has to bear the swap."""
        if rule.not_with & among or (rule.only_with and not rule.only_with & among):
            return Match(rule, "unsuited")
        routes = use.routes if use and (rule.suits or rule.does_not_suit) else ()
        verdicts = [verdict for route in routes if (verdict := self._first_named(rule, route))]
        if verdicts:
            return next((verdict for verdict in verdicts if verdict.fit == "unsuited"), verdicts[0])
        return Match(rule, "unsure" if rule.suits else "general")

    def _first_named(self, rule: SwapRule, route: tuple[str, ...]) -> Match | None:
        """The first action that the rule names decides: butter that is melted may well be beaten afterwards."""
        for action in route:
            for kind in (action, *self._actions.ancestors(action)):
                if kind in rule.does_not_suit:
                    return Match(rule, "unsuited", action)
                if kind in rule.suits:
                    return Match(rule, "suits", action)
        return None

    def _replaces(self, rule: SwapRule, food: Food) -> bool:
        """A group's rule may offer the very food that is to be replaced."""
        same = len(rule.parts) == 1 and rule.food in (food, self._foods.nearest(food))
        return not same and rule.not_for.isdisjoint(self._lineage(food))

    def _lineage(self, food: Food) -> list[str]:
        return [food.key, *(ancestor.key for ancestor in self._foods.ancestors(food))]

    def _rule(self, entry: Entry) -> SwapRule:
        return SwapRule(
            iri=entry.iri,
            parts=tuple(map(self._part, (entry.iri, *entry.values(CG.plus)))),
            note=entry.value(SKOS.note) or "",
            suits=frozenset(entry.keys(CG.suits)),
            does_not_suit=frozenset(entry.keys(CG.doesNotSuit)),
            only_with=frozenset(entry.keys(CG.onlyWith)),
            not_with=frozenset(entry.keys(CG.notWith)),
            not_for=frozenset(entry.keys(CG.notFor)),
        )

    def _part(self, iri: str) -> Part:
        keys = self._lexicon.entries[iri].keys(CG.swapIn) if iri in self._lexicon.entries else []
        if not keys:
            raise InputError(f"The swap <{iri}> in the lexicon has no cg:swapIn, to say which food to use.")
        return Part(self._foods.by_key(keys[-1]) or self._foods.food(keys[-1].replace("_", " ")), iri)

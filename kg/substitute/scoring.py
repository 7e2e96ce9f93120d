"""The default method: draw up a shortlist for a food, then let the networks blend its signals in a given recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from embed.common.arrays import Flags, Floats, Ints, best, unit
from embed.flow.dish import swap_effects
from embed.rank import swaps
from embed.rank.cooccurrence import CooccurrenceVectors
from embed.rank.model import RankModel
from embed.rank.network import BlendNetwork
from embed.rank.swaps import DishEvidence, SwapCounts, SwapEvidence, SwapTerm
from kg.core.errors import ModelError
from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.foods.names import Foods
from kg.substitute.candidates import Candidates, Facts, company_vectors, usual_name
from kg.substitute.rules import Match
from kg.substitute.signals import Likeness, Signals
from kg.substitute.spellings import spellings, term_of
from kg.workspace.subgraphs import graph_of, lexicon_facts

FITS = ("suits", "general", "unsure", "unsuited")
IN_DISH = ("company: suits the dish", "company: ours suits the dish", "recipe: has it", "recipe: has its family")
IN_FLOW = (
    *("slot: has steps", "slot: suits the slot", "slot: suits it better", "eatpim: keeps the output"),
    *("dish: keeps the dish", "dish: suits the rest", "dish: ours suits the rest", "dish: our share"),
    *(f"rules: {fit}" for fit in FITS),
)
"""These are all zero for a recipe without steps."""
_BELONGING = ("slot: suits it better", "kinds: common ancestor", "roles: share of ours")
USUAL_GAP, _UNRELATED = 2.0, 3.0
FIRST_SCORE = "offers: their network's score"


@dataclass(frozen=True)
class Shortlist:
    """The likeliest candidates for one name of one food, with the signals that hold in any recipe."""

    rows: Ints
    signals: Floats
    offers: DishEvidence
    feedback_signals: Floats | None
    feedback: DishEvidence | None


@dataclass(frozen=True)
class IngredientSignals:
    """One ingredient in its recipe, as the networks see it."""

    shortlist: Shortlist
    signals: Floats
    """(shortlist, `Scorer.names`)."""
    dish: Floats
    matches: list[Match]


class Scorer:
    """Scores those candidates that are `allowed`, `size` for each question. `rank` may stand in for the model's own."""

    def __init__(
        self, likeness: Likeness, size: int, allowed: Flags | None = None, rank: RankModel | None = None
    ) -> None:
        self.likeness, self.size = likeness, size
        self.candidates: Candidates = likeness.candidates
        self.rank = rank or self.candidates.model.rank
        self._allowed = np.arange(len(self.candidates)) if allowed is None else np.flatnonzero(allowed)
        self._offers = SwapCounts(self.rank.offers.swaps, self.candidates.terms, self.rank.company)
        feedback = self.rank.feedback.swaps
        self._feedback = (
            SwapCounts(feedback, self.candidates.written_terms, self.rank.company) if len(feedback) else None
        )
        self.shortlist = lru_cache(1_000_000 // max(size, 100))(self._shortlist)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The signals that the first network blends."""
        anything, _ = self.likeness.compared(self.candidates.terms[0], self.candidates.foods[0])
        offers = [f"offers: {name}" for name in (*swaps.SIGNALS, *swaps.DISH_SIGNALS)]
        return (*anything, "foodon: wpath", *offers, *IN_DISH, *IN_FLOW)

    @cached_property
    def feedback_names(self) -> tuple[str, ...]:
        """The signals that the second network blends. What needs steps reaches it only through the first's score."""
        feedback = [f"feedback: {name}" for name in (*swaps.SIGNALS, "name is listed", *swaps.DISH_SIGNALS)]
        return (*self.names[: -len(IN_FLOW)], *feedback, FIRST_SCORE)

    @cached_property
    def _networks(self) -> tuple[BlendNetwork | None, BlendNetwork | None]:
        """The two networks. One that was trained before a signal existed gives it no weight."""
        first, second = self.rank.offers.network, self.rank.feedback.network
        return first and _widened(first, self.names), second and _widened(second, self.feedback_names)

    def questions(self, flow: Flow, ingredients: Sequence[Ingredient]) -> list[IngredientSignals]:
        """The signals for some ingredients of one recipe."""
        shortlists = [self.shortlist(self._term(flow, ingredient), ingredient.food) for ingredient in ingredients]
        listed = np.unique(np.concatenate([shortlist.rows for shortlist in shortlists]))
        setting = _RecipeContext(self.candidates, flow, ingredients, listed)
        questions, ruled = [], self.likeness.rules.all_matches(flow, ingredients)
        for place, (shortlist, matches) in enumerate(zip(shortlists, ruled, strict=True)):
            dish, in_dish = setting.in_dish(place, shortlist.rows)
            parts = (
                shortlist.signals,
                shortlist.offers.signals(dish),
                in_dish,
                setting.in_flow(place, shortlist.rows, matches),
            )
            questions.append(
                IngredientSignals(shortlist, np.concatenate(parts, axis=1, dtype=np.float32), dish, matches)
            )
        return questions

    def scores(self, question: IngredientSignals) -> Floats:
        """The score of each candidate on the shortlist."""
        if second := self._networks[1]:
            return second.score(self.with_feedback(question))
        return self._first_scores(question.signals)

    def context_penalty(self, question: IngredientSignals) -> Floats:
        """Measure how far each candidate is from belonging here: stock in a cake is far, and so is mint for fruit."""
        better, kin, role = (question.signals[:, self.names.index(name)] for name in _BELONGING)
        penalty: Floats = np.maximum(-better - USUAL_GAP, 0) + _UNRELATED * ((kin == 0) & (role == 0))
        return penalty

    def with_feedback(self, question: IngredientSignals, positions: Ints | slice = slice(None)) -> Floats:
        """(shortlist, `feedback_names`), for some positions of the shortlist or all."""
        shortlist, signals = question.shortlist, question.signals[positions]
        assert shortlist.feedback is not None and shortlist.feedback_signals is not None
        feedback = shortlist.feedback_signals[positions], shortlist.feedback.signals(question.dish)[positions]
        return np.concatenate([signals[:, : -len(IN_FLOW)], *feedback, self._first_scores(signals)[:, None]], axis=1)

    def _term(self, flow: Flow, ingredient: Ingredient) -> SwapTerm:
        """Where the candidates are foods, not names, so is the ingredient, and all its spellings share a shortlist."""
        candidates, food = self.candidates, ingredient.food
        if candidates.by_name:
            return term_in(flow, ingredient, candidates.knowledge.foods)
        return term_of(usual_name(food, candidates.model), food, candidates.knowledge.foods)

    def _first_scores(self, signals: Floats) -> Floats:
        network = self._networks[0]
        if network is None:
            # Too few offers to learn from: the fixed weights of the shortlist have to do.
            return self.likeness.untrained_scores(dict(zip(self.names, signals.T, strict=True)))
        return network.score(signals)

    def _shortlist(self, term: SwapTerm, food: Food) -> Shortlist:
        likeness, hint = self.likeness.compared(term, food)
        company = unit(self.candidates.company_of([food])[0])
        offers = SwapEvidence(self._offers, term, company)
        feedback = self._feedback and SwapEvidence(self._feedback, term, company)
        hint = hint + offers.hint() + (4 * feedback.hint() if feedback else 0)
        rows = self._allowed[best(hint[self._allowed], self.size)]
        signals = np.column_stack([_at(likeness, rows), self.likeness.closeness(food, rows), offers.signals(rows)])
        if not feedback:
            return Shortlist(rows, signals.astype(np.float16), offers.by_dish(rows), None, None)
        listed = np.log1p([self.rank.feedback.names.get(self.candidates.terms[row].name, 0) for row in rows.tolist()])
        theirs = np.column_stack([feedback.signals(rows), listed]).astype(np.float16)
        return Shortlist(rows, signals.astype(np.float16), offers.by_dish(rows), theirs, feedback.by_dish(rows))


class _RecipeContext:
    """One recipe, as the surroundings of some of its ingredients. It is only asked about the sorted `rows`."""

    def __init__(self, candidates: Candidates, flow: Flow, ingredients: Sequence[Ingredient], rows: Ints) -> None:
        self._candidates, self._flow, self._rows = candidates, flow, rows
        foods, base = [each.food for each in flow.ingredients], candidates.knowledge.foods.base
        self._listed = candidates.keys.shared(food.key for food in foods)
        self._family_listed = candidates.families.shared(base(food).key for food in foods)
        self._own = candidates.company_of([ingredient.food for ingredient in ingredients])
        self._dishes = dish_without(flow, ingredients, candidates.model.rank.company, candidates.knowledge.foods)
        if flow.recipe.steps:
            model, graph, facts = candidates.model, graph_of(flow), Facts(foods, candidates.knowledge)
            slots = [flow.ingredients.index(ingredient) for ingredient in ingredients]
            query_vectors = model.slot.query_vectors(graph, facts)[slots]
            self._suits = query_vectors @ candidates.slot.columns[:, rows]
            self._ours_suits = (query_vectors * model.slot.vectors([graph.foods[slot] for slot in slots], facts)).sum(
                axis=1
            )
            self._gains = model.eatpim.gain(graph, candidates.eatpim.only(rows), facts, slots)
            plain = {food.key: lexicon_facts(food, candidates.knowledge) for food in foods}
            self._slots, self._dish = slots, model.dish.dish(graph, plain)
            self._present = model.dish.vectors([graph.foods[slot] for slot in slots], plain)

    def in_dish(self, place: int, rows: Ints) -> tuple[Floats, Floats]:
        """The vector of the recipe's other foods, and (rows, IN_DISH)."""
        dish, signals = self._dishes[place], np.empty((len(rows), len(IN_DISH)), np.float32)
        signals[:, 0], signals[:, 1] = self._candidates.company[rows] @ dish, self._own[place] @ dish
        signals[:, 2], signals[:, 3] = self._listed[rows], self._family_listed[rows]
        return dish, signals

    def in_flow(self, place: int, rows: Ints, matches: Sequence[Match]) -> Floats:
        """(rows, IN_FLOW)."""
        signals = np.zeros((len(rows), len(IN_FLOW)), np.float32)
        if self._flow.recipe.steps:
            columns = np.searchsorted(self._rows, rows)
            suits = self._suits[place, columns]
            signals[:, 0], signals[:, 1], signals[:, 2] = 1, suits, suits - self._ours_suits[place]
            signals[:, 3] = -np.log(np.maximum(-self._gains[place, columns], 0) + 0.01)
            signals[:, 4:8] = self._on_the_dish(place, rows)
            if whole := [match for match in matches if len(match.rule.parts) == 1]:
                named = [self._candidates.number_of(match.rule.food) for match in whole]
                listed, ruled = np.nonzero(np.equal.outer(self._candidates.food_numbers[rows], named))
                signals[listed, np.array([FITS.index(match.fit) - len(FITS) for match in whole])[ruled]] = 1
        return signals

    def _on_the_dish(self, place: int, rows: Ints) -> Floats:
        """The dish model's signals. The ingredient itself, and nothing at all, are measured beside the candidates."""
        present = self._present[place]
        swapped_in = np.vstack([self._candidates.dish[rows], present, np.zeros_like(present)])
        moved, suits = swap_effects(self._dish, self._slots[place], present, swapped_in)
        kept, everywhere = -np.log(moved + 1e-3), np.ones(len(rows), np.float32)
        return np.column_stack([kept[:-2], 3 * suits[:-2], 3 * suits[-2] * everywhere, kept[-1] * everywhere])


def term_in(flow: Flow, ingredient: Ingredient, foods: Foods) -> SwapTerm:
    """An ingredient under the fullest name that its line gives it."""
    name = spellings(flow.recipe.ingredients[ingredient.line], ingredient.food, foods)[-1]
    return term_of(name, ingredient.food, foods)


def dish_without(flow: Flow, ingredients: Sequence[Ingredient], company: CooccurrenceVectors, lexicon: Foods) -> Floats:
    """For each ingredient, the direction of the other foods. Telling foods have long vectors, and count most."""
    foods = sorted({each.food for each in flow.ingredients})
    others = np.array([[food != ingredient.food for food in foods] for ingredient in ingredients], np.float32)
    return unit(others @ company_vectors(foods, company, lexicon))


def _at(signals: Signals, rows: Ints) -> Floats:
    return np.stack([values[rows] for values in signals.values()], axis=1)


def _widened(network: BlendNetwork, given: tuple[str, ...]) -> BlendNetwork:
    if not set(network.signals) <= set(given):
        raise ModelError("The model was trained on other signals than this cookgraph gives. Run `cookgraph train`.")
    return network.widened(given)

"""From recipes to flow graphs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kg.core import Action, Flow, Ingredient, Recipe
from kg.flow.finishing import finished
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import Actions, Equipments
from kg.parse.lines import read_lines
from kg.parse.resolve.builder import FlowBuilder
from kg.parse.resolve.choices import bundled_weights
from kg.parse.resolve.corrections import CorrectedSearch, Wanted, better_places, lacking, wanted_by_step
from kg.parse.resolve.kitchen import Mixture, bit_set, members, union
from kg.parse.resolve.leftovers import Leftovers
from kg.parse.resolve.outline import Outline
from kg.parse.resolve.search import BeamSearch, Hypothesis
from kg.parse.spans.accounts import tie_terms
from kg.parse.spans.reader import SpanReader, with_spans
from kg.parse.steps.clauses import ClauseReader
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.sentences import read_sentences
from kg.parse.steps.step_words import StepWords

_MOST_ROUNDS = 6
"""So many corrections get a search each. Earlier ones share a search, which keeps time linear."""


def completed(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return a given flow with all that can be read off it. Nothing is made up for a procedure that is no recipe."""
    if flow.recipe.domain:
        return flow
    return finished(with_spans(_in_our_terms(flow, knowledge) if flow.supplied_by else flow, knowledge), knowledge)


def _in_our_terms(flow: Flow, knowledge: Knowledge) -> Flow:
    """Look the supplier's names up in the lexicon: "Scallions" are green onions, and "sauté" heats."""
    actions, tools, foods = knowledge.lexicon.view(Actions), knowledge.lexicon.view(Equipments), knowledge.foods

    def with_foods(ingredient: Ingredient) -> Ingredient:
        line = flow.recipe.ingredients[ingredient.line]
        if ingredient.food.name == line and (read := read_lines([line], knowledge.lexicon)):  # Only a text was given.
            measured = ingredient if ingredient.amount is not None else read[0]
            ingredient = replace(ingredient, food=read[0].food, amount=measured.amount, unit=measured.unit)
        offered = {foods.food(each.name) for each in ingredient.alternatives}
        return replace(ingredient, food=foods.food(ingredient.food.name), alternatives=tuple(sorted(offered)))

    def with_key(action: Action) -> Action:
        key = actions.known_as(action.action)
        return replace(action, action=key, heats=action.heats or actions.heats(key))

    ingredients = tuple(map(with_foods, flow.ingredients))
    equipment = tuple(replace(each, kind=tools.known_as(each.kind)) for each in flow.equipment)
    return replace(flow, ingredients=ingredients, equipment=equipment, actions=tuple(map(with_key, flow.actions)))


class FlowParser:
    """Turns any recipe into a valid flow. spaCy is loaded when the first sentence needs its dependencies."""

    def __init__(self, knowledge: Knowledge, search: BeamSearch | None = None) -> None:
        self._knowledge, self._search = knowledge, search or BeamSearch(bundled_weights())

    def parse(self, recipes: Iterable[Recipe]) -> Iterator[Flow]:
        """Yield one flow for each recipe, in order. A flow does not depend on the recipes around it."""
        return (finished(self._flow(self.read(recipe)), self._knowledge) for recipe in recipes)

    def read(self, recipe: Recipe) -> Outline:
        """Read the lines and clauses of a recipe: the half of parsing that needs no weights."""
        lexicon, foods = self._knowledge.lexicon, self._knowledge.foods
        words = lexicon.view(StepWords)
        listing = IngredientIndex(read_lines(recipe.ingredients, lexicon), recipe.ingredients, foods, words)
        sentences = read_sentences(recipe.steps, words, recipe.corrections)
        return Outline(recipe, listing, list(ClauseReader(listing, recipe).read_steps(sentences)))

    def build(self, outline: Outline, history: list[Hypothesis], settled: int = -1, refused: int = 0) -> FlowBuilder:
        """Write a reading down, and attach its leftovers.

        No food is added to the steps up to `settled`. A line whose guessed place was `refused` gets no second guess.
        """
        built = FlowBuilder(outline, history)
        unused = outline.everything & ~(history[-1].reading.after.used if history else 0)
        built.inferred.update(members(unused & refused))
        Leftovers(built, self._knowledge, self._search.weights, settled).attach(unused & ~refused)
        return built

    def _flow(self, outline: Outline) -> Flow:
        builder = self._resolve(outline) if outline.sentences else FlowBuilder(outline, ())
        tied = tie_terms(outline.sentences, builder, outline.listing)
        return builder.finish(SpanReader(outline.recipe, outline.listing, self._knowledge.lexicon).spans(tied))

    def _resolve(self, outline: Outline) -> FlowBuilder:
        """Return the best reading, with what the names have meant.

        Corrections are applied in the order of their steps, each to the flow that the earlier ones gave.
        """
        wanted, weights = wanted_by_step(outline), self._search.weights.confidence
        built, refused = self.build(outline, self._search.best(outline)), 0
        for last in list(wanted)[-_MOST_ROUNDS:]:
            so_far, held = {step: lines for step, lines in wanted.items() if step <= last}, built.held_by_step()
            unwanted = union(held[step] & ~lines for step, lines in so_far.items())
            refused |= unwanted & bit_set(built.inferred)
            if unwanted or any(lacking(outline, lines, held[step]) for step, lines in so_far.items()):
                built = self._corrected(built, so_far, unwanted, refused)
        for action in built.actions:
            if action.step not in wanted and (facts := action.evidence()):
                odds = sum(weights.get(name, 0) * value for name, value in facts.items())
                action.confidence = min(max(round(1 / (1 + math.exp(-odds)), 2), 0.01), 0.99)
        return built

    def _corrected(self, shown: FlowBuilder, wanted: Wanted, unwanted: int, refused: int) -> FlowBuilder:
        """Search again. The guesses of the flow that was shown are kept up to the last corrected step."""
        outline, last, guesses = shown.outline, max(wanted), defaultdict[int, list[Mixture]](list)
        for action, reading in shown.stated():
            if reading.clause.step <= last:
                guesses[reading.number] += (guess for guess in action.guesses if not guess.held & unwanted)
        accepted = [each.reading for each in shown.history if each.reading.clause.step < last]
        search = CorrectedSearch(self._search.weights, wanted, guesses, accepted)
        built = self.build(outline, search.best(outline), last, refused)
        moved = list(better_places(built, wanted, guesses))
        for number, mixture in moved:
            guesses[number].append(mixture)
        return self.build(outline, search.best(outline), last, refused) if moved else built

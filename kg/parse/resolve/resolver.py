"""From the clauses of a recipe to the draft of its flow, in obedience to its corrections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.parse.resolve.builder import FlowBuilder
from kg.parse.resolve.choices import bundled_weights
from kg.parse.resolve.confidence import confidence
from kg.parse.resolve.corrections import Constraints, CorrectedSearch, lacking, wanted_by_step
from kg.parse.resolve.draft import FlowDraft, StatedAction
from kg.parse.resolve.kitchen import Mixture, bit_set, members
from kg.parse.resolve.leftovers import attach_branches, attach_ingredients
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.placement import LikelyPlaces
from kg.parse.resolve.search import BeamSearch, Hypothesis
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.step_words import Manner
from kg.parse.steps.unread import unread_instructions

_MOST_ROUNDS = 6
"""So many corrections get a search each. Earlier ones share a search, which keeps time linear."""


class FlowResolver:
    """Searches for the best reading of a recipe, and finds a place for what it leaves over."""

    def __init__(self, knowledge: Knowledge, search: BeamSearch | None = None) -> None:
        self._knowledge = knowledge
        self._search = search or BeamSearch(bundled_weights())

    def resolve(self, recipe: Recipe, outline: RecipeOutline, sentences: Sequence[ParsedSentence]) -> FlowBuilder:
        """Return the builder of the best reading, with its `draft` and what the names have meant.

        Corrections are applied in the order of their steps, each to the flow that the earlier ones gave.
        """
        wanted, on_line = wanted_by_step(recipe, outline), outline.listing.on_line
        outline.marked = {
            i: mark.step for mark in recipe.marks if mark.line is not None for i in on_line.get(mark.line, ())
        }
        built, refused = self.build(outline, self._search.best(outline)), 0
        for last in list(wanted)[-_MOST_ROUNDS:]:
            so_far, held = {step: lines for step, lines in wanted.items() if step <= last}, built.draft.held_by_step()
            unwanted = reduce(or_, (held[step] & ~lines for step, lines in so_far.items()))
            refused |= unwanted & bit_set(built.draft.inferred)
            if unwanted or any(lacking(outline, lines, held[step]) for step, lines in so_far.items()):
                built = self._corrected(built, outline, so_far, unwanted, refused)
        stated = built.draft.stated()
        for action, _ in stated:
            action.confidence = None if action.step in wanted else confidence(action, self._search.weights.confidence)
        done = {(args.clause.step, args.clause.span) for _, args in stated}
        built.draft.unread = tuple(unread_instructions(sentences, done, outline.words))
        return built

    def build(
        self, outline: RecipeOutline, history: Sequence[Hypothesis], settled: int = -1, refused: int = 0
    ) -> FlowBuilder:
        """Write a reading down, and attach its leftovers.

        No food is added to the steps up to `settled`. A line whose guessed place was `refused` gets no second guess.
        """
        built = FlowBuilder(outline, history)
        unused = outline.everything & ~(history[-1].transition.kitchen.used if history else 0)
        places = LikelyPlaces(built.draft, outline, self._knowledge, self._search.weights, settled)
        built.draft.inferred.update(members(unused & refused))
        attach_ingredients(built.draft, outline, unused & ~refused, places)
        attach_branches(built.draft, outline.words, places)
        return built

    def _corrected(
        self, shown: FlowBuilder, outline: RecipeOutline, wanted: dict[int, int], unwanted: int, refused: int
    ) -> FlowBuilder:
        """Search again. The guesses of the flow that was shown are kept up to the last corrected step."""
        last = max(wanted)
        guesses = defaultdict[int, list[Mixture]](list)
        for action, args in shown.draft.stated():
            if args.clause.step <= last:
                guesses[args.number] += (guess for guess in action.guesses if not guess.held & unwanted)
        accepted = [each for each in shown.history if each.transition.arguments.clause.step < last]
        search = CorrectedSearch(self._search.weights, Constraints(wanted, guesses, accepted))
        built = self.build(outline, search.best(outline), last, refused)
        if moved := list(_better_places(built.draft, wanted, guesses)):
            for number, mixture in moved:
                guesses[number].append(mixture)
            built = self.build(outline, search.best(outline), last, refused)
        return built


def _better_places(
    draft: FlowDraft, wanted: dict[int, int], guesses: dict[int, list[Mixture]]
) -> Iterator[tuple[int, Mixture]]:
    """Yield an earlier clause for what a step was only given at its end: the milk goes in before the baking."""
    steps = defaultdict[int, list[StatedAction]](list)
    for action, args in draft.stated():
        if action.has_food and args.clause.step in wanted:
            steps[args.clause.step].append((action, args))
    for *earlier, (last, end) in steps.values():
        placed = {guess.node for guess in guesses[end.number]}
        whole = last.result.sources if last.result else 0
        feeding = [args for action, args in earlier if action.result and not action.result.sources & ~whole]
        for mixture in (mixture for mixture in end.supplied if mixture.node not in placed):
            rivals = [args for args in (*feeding, end) if args.number > mixture.clause]
            best = max(
                rivals,
                key=lambda args: (
                    bool(args.vague or args.unlisted_foods),
                    not mixture.raw
                    and args.clause.manner is Manner.ADDS
                    and len(args.mixtures) - len(args.supplied) < 2,
                    any(
                        other.raw and other.foods & (mixture.foods >> 1 | mixture.foods << 1) for other in args.mixtures
                    ),
                    args.clause.manner in (Manner.ADDS, Manner.MIXES, Manner.COOKS),
                ),
            )
            if best is not end:
                yield best.number, mixture

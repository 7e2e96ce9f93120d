"""From the clauses of a recipe to the draft of its flow."""

from collections.abc import Sequence

from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.parse.resolve.builder import FlowBuilder
from kg.parse.resolve.choices import bundled_weights
from kg.parse.resolve.confidence import confidence
from kg.parse.resolve.draft import FlowDraft
from kg.parse.resolve.leftovers import attach_branches, attach_ingredients
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.preparation import prepare_lines
from kg.parse.resolve.search import BeamSearch
from kg.parse.steps.clauses import ParsedSentence


class FlowResolver:
    """Searches for the best reading of a recipe, and finds a place for what it leaves over."""

    def __init__(self, knowledge: Knowledge, search: BeamSearch | None = None) -> None:
        self._knowledge = knowledge
        self._search = search or BeamSearch(bundled_weights())

    def resolve(self, recipe: Recipe, outline: RecipeOutline, sentences: Sequence[ParsedSentence]) -> FlowBuilder:
        """Return the builder of the best reading, with its `draft` and what the names have meant."""
        reading = next(iter(self._search.readings(outline)), None)
        draft = FlowDraft(outline.listing.ingredients)
        prepare_lines(draft, outline.words)
        builder = FlowBuilder(draft, outline)
        builder.build(reading.history() if reading else ())
        unused = outline.everything & ~(reading.transition.kitchen.used if reading else 0)
        attach_ingredients(draft, outline, unused, sentences, self._knowledge)
        attach_branches(draft, outline.words)
        for action in draft.actions:
            action.confidence = confidence(action, self._search.weights.confidence)
        return builder

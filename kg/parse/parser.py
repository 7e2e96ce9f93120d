"""From recipes to flow graphs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kg.core.flow import Flow, Ingredient
from kg.core.recipe import Recipe
from kg.flow.finishing import finished
from kg.foods.knowledge import Knowledge
from kg.parse.lines import read_lines
from kg.parse.resolve.builder import prepare_lines
from kg.parse.resolve.draft import FlowDraft
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.resolver import FlowResolver
from kg.parse.resolve.search import BeamSearch
from kg.parse.spans.reader import SpanReader, with_spans
from kg.parse.spans.ties import tie_terms
from kg.parse.steps.clauses import ClauseReader, ParsedSentence
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.sentences import read_sentences
from kg.parse.steps.step_words import StepWords


@dataclass(frozen=True, slots=True)
class RecipeClauses:
    """A recipe whose lines and clauses have been read, and whose references are still open."""

    recipe: Recipe
    ingredients: Sequence[Ingredient]
    sentences: Sequence[ParsedSentence]
    outline: RecipeOutline | None
    """None if the steps have no words."""


class FlowParser:
    """Turns any recipe into a valid flow. spaCy is loaded when the first sentence needs its dependencies."""

    def __init__(self, knowledge: Knowledge, search: BeamSearch | None = None) -> None:
        self._knowledge = knowledge
        self._resolver = FlowResolver(knowledge, search)

    def parse(self, recipes: Iterable[Recipe]) -> Iterator[Flow]:
        """Yield one flow for each recipe, in order. A flow does not depend on the recipes around it."""
        for clauses in self.read(recipes):
            yield finished(self._flow(clauses), self._knowledge)

    def read(self, recipes: Iterable[Recipe]) -> Iterator[RecipeClauses]:
        """Yield the lines and clauses of each recipe: the half of parsing that needs no weights."""
        return map(self._read, recipes)

    def _flow(self, clauses: RecipeClauses) -> Flow:
        recipe, outline = clauses.recipe, clauses.outline
        if outline is None:
            return with_spans(FlowDraft(clauses.ingredients).finish(recipe), self._knowledge)
        builder = self._resolver.resolve(recipe, outline, clauses.sentences)
        tied = tie_terms(clauses.sentences, builder, outline.listing)
        return builder.draft.finish(recipe, SpanReader(recipe, outline.listing, self._knowledge.lexicon).spans(tied))

    def _read(self, recipe: Recipe) -> RecipeClauses:
        lexicon, foods = self._knowledge.lexicon, self._knowledge.foods
        words, ingredients = lexicon.view(StepWords), read_lines(recipe.ingredients, lexicon)
        if not (sentences := read_sentences(recipe.steps, words, recipe.corrections)):
            return RecipeClauses(recipe, ingredients, (), None)
        listing = IngredientIndex(ingredients, recipe.ingredients, foods, words)
        parsed = list(ClauseReader(listing, recipe).read_steps(sentences))
        clauses = [clause for sentence in parsed for clause in sentence.clauses]
        outline = RecipeOutline(listing, prepare_lines(FlowDraft(ingredients), words), clauses, recipe.marks)
        return RecipeClauses(recipe, ingredients, parsed, outline)

"""From recipes to flow graphs."""

from collections.abc import Iterable, Iterator

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.flow.finishing import finished
from kg.foods.knowledge import Knowledge
from kg.parse.lines import read_lines
from kg.parse.resolve.builder import FlowBuilder
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.resolver import FlowResolver
from kg.parse.resolve.search import BeamSearch
from kg.parse.spans.reader import SpanReader
from kg.parse.spans.ties import tie_terms
from kg.parse.steps.clauses import ClauseReader
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.sentences import read_sentences
from kg.parse.steps.step_words import StepWords


class FlowParser:
    """Turns any recipe into a valid flow. spaCy is loaded when the first sentence needs its dependencies."""

    def __init__(self, knowledge: Knowledge, search: BeamSearch | None = None) -> None:
        self._knowledge = knowledge
        self._resolver = FlowResolver(knowledge, search)

    def parse(self, recipes: Iterable[Recipe]) -> Iterator[Flow]:
        """Yield one flow for each recipe, in order. A flow does not depend on the recipes around it."""
        return (finished(self._flow(self.read(recipe)), self._knowledge) for recipe in recipes)

    def read(self, recipe: Recipe) -> RecipeOutline:
        """Read the lines and clauses of a recipe: the half of parsing that needs no weights."""
        lexicon, foods = self._knowledge.lexicon, self._knowledge.foods
        words = lexicon.view(StepWords)
        listing = IngredientIndex(read_lines(recipe.ingredients, lexicon), recipe.ingredients, foods, words)
        sentences = read_sentences(recipe.steps, words, recipe.corrections)
        return RecipeOutline(recipe, listing, list(ClauseReader(listing, recipe).read_steps(sentences)))

    def _flow(self, outline: RecipeOutline) -> Flow:
        builder = self._resolver.resolve(outline) if outline.sentences else FlowBuilder(outline, ())
        tied = tie_terms(outline.sentences, builder, outline.listing)
        return builder.finish(SpanReader(outline.recipe, outline.listing, self._knowledge.lexicon).spans(tied))

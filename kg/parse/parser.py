"""From recipes to flow graphs."""

from collections.abc import Iterable, Iterator, Sequence

from kg.core.batches import batched
from kg.core.flow import Flow, Ingredient
from kg.core.recipe import Recipe
from kg.flow.finishing import finished
from kg.foods.knowledge import Knowledge
from kg.parse.lines import read_lines
from kg.parse.resolve.cook import Cook
from kg.parse.resolve.draft import Draft
from kg.parse.resolve.kitchen import Mixture
from kg.parse.resolve.loose_ends import join_branches, place_unnamed
from kg.parse.resolve.pantry import Pantry
from kg.parse.resolve.preparation import preparation_actions
from kg.parse.resolve.spans import tie_mentions
from kg.parse.steps.clauses import ClauseReader
from kg.parse.steps.listing import Listing
from kg.parse.steps.sentences import Sentence, read_sentences
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.syntax import analysed
from kg.parse.unlisted import UnlistedFoods

_BATCH = 200


class FlowParser:
    """Turns any recipe into a valid flow. spaCy is loaded when the first step needs it."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge

    def parse(self, recipes: Iterable[Recipe]) -> Iterator[Flow]:
        """One flow for each recipe, in order. A flow does not depend on the recipes around it."""
        vocabulary = self._knowledge.lexicon.view(StepWords)
        for batch in batched(recipes, _BATCH):
            texts = [read_sentences(recipe.steps, vocabulary) for recipe in batch]
            instructions = [sentence for text in texts for sentence in text if sentence.purpose == "instruction"]
            with analysed(instructions, vocabulary):
                flows = [self._flow(recipe, text, vocabulary) for recipe, text in zip(batch, texts, strict=True)]
            yield from (finished(flow, self._knowledge) for flow in flows)

    def _flow(self, recipe: Recipe, sentences: Sequence[Sentence], vocabulary: StepWords) -> Flow:
        knowledge = self._knowledge
        ingredients = read_lines(recipe.ingredients, knowledge.lexicon)
        draft = Draft(ingredients)
        if not sentences:
            return draft.finish(recipe)
        listing = Listing(ingredients, recipe.ingredients, knowledge.foods, vocabulary)
        reader = ClauseReader(listing, recipe, knowledge.foods, vocabulary)
        readings = [reader.read(sentence) for sentence in sentences]
        clauses = [clause for reading in readings for clause in reading.clauses]

        prepared = [_prepare(index, ingredient, draft, vocabulary) for index, ingredient in enumerate(ingredients)]
        pantry = Pantry(listing, prepared, clauses, vocabulary)
        cook = Cook(draft, pantry, vocabulary)
        for clause in clauses:
            cook.perform(clause)
        place_unnamed(draft, pantry, readings, knowledge)
        join_branches(draft, vocabulary)
        unlisted = UnlistedFoods(readings, cook.unmade, listing, knowledge.foods, vocabulary)
        return draft.finish(recipe, unlisted, tie_mentions(readings, cook.resolved, listing))


def _prepare(index: int, ingredient: Ingredient, draft: Draft, vocabulary: StepWords) -> Mixture:
    """Do what the line asks for, before any step."""
    mixture = Mixture(ingredient.id, foods=frozenset({index}), raw=True)
    for action, verb in preparation_actions(ingredient.preparation or "", vocabulary):
        mixture.node = draft.add(action, [mixture.node], verb).id
        mixture.done |= {action}
    return mixture

"""What to use instead."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from kg.api.base import NamedRecipe, Names, RecipeLike, listed
from kg.api.similarity import Similarity
from kg.core import Flow, InputError, Progress, Skipped, silent
from kg.diets import Avoid, claimed
from kg.diets.avoid import resolve
from kg.substitute import annotating
from kg.substitute.answers import METHODS, Adaptation, AnnotateReport, CitedRecipe, Substitutes, Unanswered
from kg.substitute.goals import NutrientGoal, nutrient_goal
from kg.substitute.questions import ingredients_named, pantry_names, read_questions
from kg.substitute.ranking import Ranker, SubstitutionSession
from kg.workspace.catalogue import find
from kg.workspace.household import asked_or_saved
from kg.workspace.workspace import Workspace

Goal = NutrientGoal | None


class Substitution(Similarity):
    """Substitutes. `avoid` names allergens, diets or foods, which add to the household's list.

    `less` and `more` name nutrients, such as sodium or protein.
    With a `pantry`, just those names are ranked. `method` is `blend`, `flow`, `eatpim`, `eatpim-calculated` or `slot`.
    """

    def substitute(
        self,
        recipe: RecipeLike,
        ingredient: str,
        *,
        top: int = 5,
        avoid: Names = (),
        less: Names = (),
        more: Names = (),
        pantry: Names | None = None,
        method: str = "blend",
        save: bool = False,
    ) -> Substitutes:
        """Find what does an ingredient's job in its recipe. The list is short or empty where little or nothing does.

        Args:
            recipe: A stored or unseen recipe.
            ingredient: Its name, its line or its id (`i2`).
            top: The most suggestions to return.
            save: Write them into the store as annotations.

        Raises:
            InputError: The recipe has no such ingredient, or `save` is asked of a recipe that is not stored.

        Example:
            >>> answer = graph.substitute("Pound Cake", "unsalted butter", avoid="milk")
            >>> answer.job_label, answer.suggestions[0].amount
            ('is creamed', '1 cup vegan butter')
        """
        workspace, goal = self._workspace, nutrient_goal(less, more)
        flow, stored_id, _ = self._resolve(recipe)
        meant, *others = ingredients_named(flow, ingredient, workspace.knowledge.foods)
        avoided = asked_or_saved(workspace, avoid)
        avoided = _with_claims(avoided, flow, workspace) if avoided and pantry is None else avoided
        if save:
            recipe_id = _stored(stored_id)
            with workspace.writing() as writer:
                if workspace.flow(find(workspace, recipe_id)) != flow:  # Another writer may have had its turn first.
                    raise InputError(f"The recipe {recipe_id} has just changed. Ask again.")
                session = self._session(top, avoided, pantry, method, goal)
                annotating.save(writer, session, recipe_id, answer := session.answer(flow, meant, recipe_id))
        else:
            answer = self._session(top, avoided, pantry, method, goal).answer(flow, meant, stored_id)
        lines = flow.recipe.ingredients
        also = (f"The recipe also has {lines[each.line]!r}: ask for {each.id}." for each in others[:5])
        return replace(answer, notes=(*answer.notes, *also))

    def substitute_batch(
        self,
        questions: Iterable[Mapping[str, Any] | Skipped],
        *,
        top: int = 5,
        avoid: Names = (),
        less: Names = (),
        more: Names = (),
        pantry: Names | None = None,
        method: str = "blend",
    ) -> Iterator[Substitutes | Unanswered]:
        """Answer many questions as `substitute` does, in order and streamed. A bad one gets an `Unanswered`.

        Args:
            questions: Objects of the form `{"recipe": {...}, "replace": name or line}`.

        Raises:
            InputError: An option is wrong.

        Example:
            >>> question = {"recipe": {"ingredients": ["1 cup pecans", "2 cups flour"]}, "replace": "pecans"}
            >>> [answer.suggestions[0].name for answer in graph.substitute_batch([question])]
            ['walnut']
        """
        workspace, goal = self._workspace, nutrient_goal(less, more)
        session = self._session(top, avoid, pantry, method, goal)
        return (
            Unanswered(str(asked)) if isinstance(asked, InputError) else session.answer(asked.flow, asked.ingredient)
            for asked in read_questions(questions, workspace)
        )

    def adapt(
        self,
        recipe: RecipeLike,
        avoid: Names = (),
        *,
        less: Names = (),
        more: Names = (),
        at_most: Mapping[str, float] | None = None,
        at_least: Mapping[str, float] | None = None,
        top: int = 3,
        pantry: Names | None = None,
        save: bool = False,
        overwrite: bool = False,
    ) -> Adaptation:
        """Rewrite a whole recipe without what is avoided, then check the new text and say what is left.

        Args:
            recipe: A stored or unseen recipe.
            at_most: Bounds for a serving, as in `{"sodium_mg": 600}`. One that is missed is listed as unsolved.
            at_least: The same, from below.
            top: How many suggestions to keep for each swap; the first is the one that is made.
            save: Store the result as a recipe of its own that is derived from the original.
            overwrite: Let it replace one that was saved with other swaps. Without this, that is an error.

        Raises:
            InputError: There is nothing to adapt it to, or `save` is asked of a recipe that is not stored.

        Example:
            >>> adapted = graph.adapt("Mashed Potatoes", "milk")
            >>> adapted.flow.recipe.title, adapted.solved
            ('Mashed Potatoes (no milk)', True)
        """
        adapt = self._adapter(top, avoid, pantry, nutrient_goal(less, more, at_most, at_least), save, overwrite)
        return adapt(self._resolve(recipe))

    def adapt_all(
        self,
        *recipes: RecipeLike,
        avoid: Names = (),
        less: Names = (),
        more: Names = (),
        at_most: Mapping[str, float] | None = None,
        at_least: Mapping[str, float] | None = None,
        top: int = 3,
        pantry: Names | None = None,
        save: bool = False,
        overwrite: bool = False,
    ) -> Iterator[Adaptation | Skipped]:
        """Adapt every recipe of every file or folder named, as `adapt` does. A bad record comes as `Skipped`.

        Args:
            recipes: Stored recipes, files or folders.

        Raises:
            InputError: There is nothing to adapt them to.

        Example:
            >>> [each.solved for each in graph.adapt_all("Hummus", "Scones", avoid="gluten")]
            [True, True]
        """
        adapt = self._adapter(top, avoid, pantry, nutrient_goal(less, more, at_most, at_least), save, overwrite)
        return self._each(adapt, recipes)

    def annotate(
        self,
        *recipes: str,
        top: int = 3,
        avoid: Names = (),
        method: str = "blend",
        workers: int | None = None,
        progress: Progress = silent,
    ) -> AnnotateReport:
        """Write the best substitutes for every ingredient of some stored recipes, or of all, as annotations.

        Recipes that have them from the same model, settings and feedback are passed over.

        Args:
            recipes: Ids or titles; with none, all stored recipes.
            top: The most substitutes for each ingredient.
            workers: How many processes rank; by default, one a core.

        Raises:
            InputError: The store has no recipes, or lacks one that is named.

        Example:
            >>> graph.annotate("Omelette").recipes
            1
        """
        workspace = self._workspace
        if not workspace.exists:
            raise InputError("The store has no recipes to annotate. Add some with `cookgraph ingest`.")
        with workspace.writing(progress) as writer:
            ids = list(dict.fromkeys(find(workspace, name) for name in recipes)) or workspace.recipe_ids()
            return annotating.annotate(writer, self._session(top, avoid, None, method), ids, workers)

    def _adapter(
        self, top: int, avoid: Names, pantry: Names | None, goal: Goal, save: bool, overwrite: bool
    ) -> Callable[[NamedRecipe], Adaptation]:
        from kg.substitute.adapt.adapter import Adapter

        workspace, avoid = self._workspace, listed(avoid)
        pantry = None if pantry is None else pantry_names(pantry)
        avoided = asked_or_saved(workspace, avoid)
        if not avoided and not goal:
            raise InputError("Name an ingredient to replace, or what to adapt the recipe to, as in `--avoid vegan`.")
        sessions = lru_cache(4)(lambda wider: self._session(top, wider, pantry, METHODS[0], goal))
        sessions(avoided)  # Wrong options are refused before the first recipe is read.

        def adapt(named: NamedRecipe) -> Adaptation:
            flow, stored_id, find = named
            recipe_id = _stored(stored_id) if save else stored_id
            session = sessions(_with_claims(avoided, flow, workspace))
            adapter = Adapter(session, avoided, flow, recipe_id, lambda new: next(workspace.parser.parse([new])), find)
            adaptation = adapter.adaptation()
            if avoided and workspace.exists and any(left.verdict == "conflict" for left in adaptation.unsolved):
                adaptation = replace(adaptation, similar=self._clear_instead(stored_id or flow, avoid))
            if not save:
                return adaptation
            with workspace.writing() as writer:
                return adapter.save(adaptation, writer, overwrite)

        return adapt

    def _clear_instead(self, recipe: RecipeLike, avoid: Names) -> tuple[CitedRecipe, ...]:
        """Return the stored recipes that are most like one that cannot be adapted, and are clear as they stand."""
        try:
            found = self.similar(recipe, top=3, avoid=avoid).similar
        except InputError:  # The store is empty, or the model knows nothing in the recipe.
            return ()
        return tuple(CitedRecipe(each.id, each.title) for each in found if each.score > 0)

    def _session(
        self, top: int, avoid: Names | Avoid, pantry: Names | None, method: str, goal: Goal = None
    ) -> SubstitutionSession:
        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}.")
        workspace, names = self._opened, None if pantry is None else pantry_names(pantry)
        avoided = avoid if isinstance(avoid, Avoid) else asked_or_saved(workspace, avoid)
        ranker = self._ranker(self._model(), workspace.knowledge, avoided, names)
        return SubstitutionSession.of(workspace, ranker, top, method, goal)

    @cached_property
    def _ranker(self) -> Callable[..., Ranker]:
        """Make rankers, keeping the last few. A new model or new knowledge makes a new one."""
        return lru_cache(4)(Ranker)


def _with_claims(avoid: Avoid, flow: Flow, workspace: Workspace) -> Avoid:
    """Add what a recipe's title says that it is without, since no substitute may bring that in."""
    more = [name for name in claimed(flow.recipe.title, workspace.knowledge).names if name not in avoid.names]
    return resolve([*avoid.names, *more], workspace.knowledge) if more else avoid


def _stored(recipe_id: str | None) -> str:
    if recipe_id is None:
        raise InputError("Only a stored recipe can be saved to. Ingest it first, then name it by its title or id.")
    return recipe_id

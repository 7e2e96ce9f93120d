"""Similar recipes, nearest foods and actions, and the vectors behind them."""

from collections.abc import Iterator, Sequence

from kg.api.base import Names, RecipeLike, listed
from kg.api.diets import Checking
from kg.api.training import Training
from kg.core import InputError, Progress, Skipped, silent
from kg.similar.results import Neighbour, SimilarRecipes
from kg.similar.search import RecipeSearch, save_neighbours
from kg.similar.spaces import VectorSpace
from kg.similar.vectors import Vectors, draw_map
from kg.workspace.household import asked_or_saved
from kg.workspace.recipe_vectors import stored_foods


class Similarity(Checking, Training):
    """What the flow model's vectors give. `model` names one of the store's models; by default the one in use."""

    def similar(
        self,
        recipe: RecipeLike,
        *,
        top: int = 10,
        avoid: Names = (),
        model: str | None = None,
        progress: Progress = silent,
    ) -> SimilarRecipes:
        """Find the stored recipes whose flows are most like a recipe's. Titles play no part.

        Args:
            recipe: A stored or unseen recipe.
            top: How many to return.
            avoid: Only recipes that are clear of these are listed. They add to the household's list.

        Raises:
            InputError: The recipe cannot be found or read, or the model knows nothing in it.

        Example:
            >>> [(each.title, each.shared_foods[0]) for each in graph.similar("Hummus", top=1).similar]
            [('Chana Masala', 'chickpea')]
        """
        flow, stored_id, _ = self._resolve(recipe)
        return self._recipe_search(top, avoid, model, progress).near_flow(flow, stored_id)

    def similar_to_text(
        self,
        description: str,
        *,
        top: int = 10,
        avoid: Names = (),
        model: str | None = None,
        progress: Progress = silent,
    ) -> SimilarRecipes:
        """Find the stored recipes whose flows best fit a description.

        Args:
            description: Words such as a title has. The others are as for `similar`.

        Raises:
            InputError: The model knows none of the words.

        Example:
            >>> graph.similar_to_text("creamy mushroom rice").similar[0].title
            'Mushroom Risotto'
        """
        return self._recipe_search(top, avoid, model, progress).near_text(description)

    def similar_all(
        self,
        *,
        top: int = 10,
        avoid: Names = (),
        model: str | None = None,
        save: bool = False,
        progress: Progress = silent,
    ) -> Iterator[SimilarRecipes]:
        """Find the similar recipes of every stored recipe, in the order of their ids.

        Args:
            save: Write them into the graph before returning, in the place of any that were saved. The others are as
                for `similar`.

        Raises:
            StoreError: There is no store.

        Example:
            >>> len(list(graph.similar_all(top=3))) == graph.search().total
            True
        """
        if not save:
            return self._recipe_search(top, avoid, model, progress).all_recipes()
        with self._workspace.existing().writing(progress) as writer:
            results = list(self._recipe_search(top, avoid, model, progress).all_recipes())
            save_neighbours(writer, results)
        return iter(results)

    def nearest(
        self, name: str, kind: str = "foods", *, top: int = 10, part: str | None = None, model: str | None = None
    ) -> list[Neighbour]:
        """List the foods, actions or equipment whose vectors are nearest to one's. They are not substitutes.

        Args:
            name: Any spelling of the food, action or piece of equipment.
            kind: `foods`, `actions` or `equipment`.
            part: As for `vectors`.

        Raises:
            NotFoundError: The model has no vector for the name.

        Example:
            >>> "pecan" in [each.name for each in graph.nearest("walnuts")]
            True
        """
        return self._vector_space(kind, part, model).nearest(name, top)

    def vectors(
        self, kind: str = "foods", *, part: str | None = None, model: str | None = None, progress: Progress = silent
    ) -> Vectors:
        """Return a model's vectors by full IRI.

        Args:
            kind: `foods`, `actions`, `equipment`, `recipes` or `classes` (FoodOn's).
            part: Which of its vectors: `slot`, `dish`, `eatpim` or `cooccurrence`. By default the first that it has.

        Raises:
            InputError: The part has no vectors of that kind.

        Example:
            >>> graph.vectors("foods", part="eatpim")["https://w3id.org/cookgraph/food/butter"].shape
            (128,)
        """
        return self._vector_space(kind, part, model).vectors(progress)

    def map(
        self,
        kind: str = "recipes",
        *,
        part: str | None = None,
        model: str | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> str:
        """Draw the store's recipes or foods, or a model's other vectors, as an SVG map. A notebook shows the picture.

        Args:
            kind: As for `vectors`, and so is `part`.
            seed: Chooses the layout, and the sample of a table with more than 2,000 vectors.

        Raises:
            InputError: There are fewer than four points.

        Example:
            >>> "Pound Cake" in graph.map("recipes")
            True
        """
        if not 0 <= seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
        space = self._vector_space(kind, part, model)
        vectors = space.of_foods(stored_foods(self._workspace)) if kind == "foods" else space.vectors(progress)
        progress("Laying out the map", 0)
        return draw_map(vectors, kind, seed)

    def _vector_space(self, kind: str, part: str | None, model: str | None) -> VectorSpace:
        return VectorSpace(self._workspace, kind, part, model, self._model)

    def _recipe_search(self, top: int, avoid: Names, model: str | None, progress: Progress) -> RecipeSearch:
        workspace, names = self._workspace, listed(avoid)

        def are_clear(ids: Sequence[str]) -> list[bool]:
            checks = self.check_all(*ids, avoid=names)
            return [not isinstance(check, Skipped) and check.verdict == "clear" for check in checks]

        return RecipeSearch(workspace, self._model(model), top, asked_or_saved(workspace, names), are_clear, progress)

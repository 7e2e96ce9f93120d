"""The vectors that a model has for foods, actions, equipment, FoodOn classes and recipes."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from embed.common.arrays import Floats, best, numbered, unit
from embed.flow.vectors import FLOW
from kg.core import Food, InputError, NotFoundError, Progress, silent
from kg.lexicon.loading import Actions, Equipments, Kinds, Lexicon
from kg.similar.results import Neighbour
from kg.similar.vectors import Vectors
from kg.store.identity import last_part
from kg.substitute.model import Model, model_in_use
from kg.vocabulary import ACTION, EQUIPMENT, FOOD
from kg.workspace.migrations import earlier_vectors
from kg.workspace.recipe_vectors import recipe_index, stored_foods
from kg.workspace.subgraphs import corpus, stored_facts
from kg.workspace.workspace import Workspace

PARTS = {
    "foods": {"slot": "", "dish": "has", "eatpim": "", "cooccurrence": "with"},
    "actions": {"slot": "step0", "dish": "does", "eatpim": "does"},
    "equipment": {"slot": "in", "dish": "uses", "eatpim": "uses"},
    "recipes": {"dish": "", "eatpim": ""},
    "classes": {"eatpim": "class"},
}
"""For each kind of thing, the parts that it plays in the model, with the terms of each. The first is the default."""
_FEWEST_USES = 5
"""A food that training met less often is placed mostly by its name, so it is not offered as a neighbour."""
_Loader = Callable[[str | None], Model] | None


class VectorSpace:
    """One part of a model's table, for one kind of thing. `load` gives the model of a name, or the one in use."""

    def __init__(
        self, workspace: Workspace, kind: str, part: str | None = None, model: str | None = None, load: _Loader = None
    ) -> None:
        if kind not in PARTS:
            raise NotFoundError.among("kind of vectors", kind, PARTS, f"Choose from {', '.join(PARTS)}.")
        if part not in (None, *PARTS[kind]):
            raise InputError(f"{part!r} has no vectors for {kind}. These parts do: {', '.join(PARTS[kind])}.")
        self._workspace, self._kind, self._part = workspace, kind, part or next(iter(PARTS[kind]))
        self._name, self._load = model, load or (lambda name: model_in_use(workspace.folder, name))
        self._namespace = ACTION if kind == "actions" else EQUIPMENT
        self._view: Callable[[Lexicon], Kinds] = Actions if kind == "actions" else Equipments
        self._earlier = earlier_vectors(workspace.folder, model, kind, self._part)

    def vectors(self, progress: Progress = silent) -> Vectors:
        """Return all its vectors. The foods are the store's and the lexicon's, but for those that it cannot place."""
        if self._kind == "foods":
            return self.of_foods({*stored_foods(self._workspace), *self._workspace.knowledge.foods.all()})
        if self._kind == "recipes":
            return self._recipes(progress)
        keys, array = self._earlier or self._table()
        if self._kind == "classes":
            foodon = self._workspace.knowledge.foodon
            return Vectors(keys, [(foodon and foodon.label(iri)) or last_part(iri) for iri in keys], array)
        namespace, names = self._namespace, self._workspace.knowledge.lexicon.view(self._view)
        return Vectors([namespace.iri + key for key in keys], [names.label(key) for key in keys], array)

    def of_foods(self, foods: Iterable[Food]) -> Vectors:
        """Return the vectors of some foods, sorted by key. One of which nothing is known has none."""
        by_key = {food.key: food for food in sorted(foods)}
        if self._earlier:
            rows = numbered(self._earlier[0])
            array = self._earlier[1][[rows.get(key, 0) for key in by_key]] * np.c_[[key in rows for key in by_key]]
        else:
            model, term = self._model.flow, PARTS["foods"][self._part]
            array = model.foods(by_key, stored_facts(self._workspace, by_key.values()))
            if term and model.layout == FLOW:
                array = model.look_up(f"{term} {key}" for key in by_key) + array * (self._part == "dish")
        known = np.asarray(array.any(axis=1))
        placed = [food for food, is_known in zip(by_key.values(), known, strict=True) if is_known]
        return Vectors([FOOD.iri + food.key for food in placed], [food.name for food in placed], array[known])

    def nearest(self, name: str, top: int) -> list[Neighbour]:
        """Return the nearest others to the food, action or piece of equipment of that name."""
        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}.")
        if self._kind == "foods":
            foods, uses = self._workspace.knowledge.foods, {} if self._earlier else self._model.flow.counts
            everything = {*foods.all(), *stored_foods(self._workspace)}
            materials = sorted(each for each in everything if each.domain and each.name == name.casefold())
            food = foods.food(name) if foods.known(foods.food(name)) or not materials else materials[0]
            common = [each for each in everything if uses.get(each.key, 0) >= _FEWEST_USES]
            others = (each for each in (common if len(common) > top else everything) if each.domain == food.domain)
            iri, pool = FOOD.iri + food.key, self.of_foods([food, *others])
            is_known = food in everything or foods.nearest(food) is not None
        elif self._kind in ("actions", "equipment"):
            key = self._workspace.knowledge.lexicon.view(self._view).key(name) or "_".join(name.lower().split())
            iri, pool, is_known = self._namespace.iri + key, self.vectors(), True
        else:
            raise InputError("`nearest` takes foods, actions or equipment. For recipes, use `cookgraph similar`.")
        if not is_known or iri not in pool:
            raise NotFoundError.among(f"vector among the {self._kind} for", name, pool.labels)
        scores = unit(pool.array) @ unit(pool[iri])
        rows = [row for row in best(scores, top + 1).tolist() if pool.iris[row] != iri][:top]
        return [Neighbour(pool.iris[row], pool.labels[row], round(float(scores[row]), 4)) for row in rows]

    @cached_property
    def _model(self) -> Model:
        return self._load(self._name)

    def _table(self) -> tuple[list[str], Floats]:
        """The keys and vectors of actions, equipment or classes. A model without places has one part only."""
        model = self._model.flow
        term = PARTS[self._kind][self._part if model.layout == FLOW else "eatpim"]
        keys = [each.removeprefix(f"{term} ") for each in model.terms if each.startswith(f"{term} ")]
        array = model.look_up(f"{term} {key}" for key in keys)
        if self._kind == "equipment" and model.layout == FLOW:  # As a food does, it has the vector of its kind too.
            kinds = self._workspace.knowledge.lexicon.view(self._view)
            array += model.look_up(f"{term} {''.join(kinds.ancestors(key)[:1])}" for key in keys)
        return keys, array

    def _recipes(self, progress: Progress) -> Vectors:
        workspace, model = self._workspace.existing(), self._model.flow
        if self._part == "dish":
            index = recipe_index(workspace, model, progress)
            ids, array = [each.id for each in index.entries], index.vectors
        else:
            stored = corpus(workspace)
            learned = ((model.learned_output(key, flow), flow) for key, flow in stored.flows.items())
            rows = [model.results(flow, stored.foods)[-1] if output is None else output for output, flow in learned]
            ids, array = list(stored.flows), np.array(rows, np.float32).reshape(-1, model.dimension)
        titles = {iri: title for iri, title, _ in workspace.select("recipes")}
        iris = [workspace.iri(recipe_id).value for recipe_id in ids]
        return Vectors(iris, [titles.get(iri) or last_part(iri) for iri in iris], array)

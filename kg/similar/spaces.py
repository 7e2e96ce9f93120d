"""The vectors that each part of a model has for foods, actions, equipment, FoodOn classes and recipes."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from embed.common.arrays import Floats, best, unit
from kg.core.errors import InputError, NotFoundError
from kg.core.food import Food
from kg.core.progress import Progress
from kg.lexicon.kinds import Actions, Equipments, Kinds
from kg.similar.index import recipe_index, stored_foods
from kg.similar.results import Neighbour
from kg.similar.vectors import Vectors
from kg.store.iris import last_part
from kg.substitute.candidates import Facts
from kg.substitute.model import Model
from kg.vocabulary import ACTION, EQUIPMENT, FOOD
from kg.workspace.subgraphs import corpus
from kg.workspace.workspace import Workspace

PARTS = {
    "foods": ("slot", "dish", "eatpim", "cooccurrence"),
    "actions": ("slot", "dish", "eatpim"),
    "equipment": ("slot", "dish", "eatpim"),
    "recipes": ("dish", "eatpim"),
    "classes": ("eatpim",),
}
"""The parts of a model that have vectors for each kind of thing. The first is the default."""
_FEWEST_USES = 5
"""A food that training met less often is placed mostly by its name, so it is not offered as a neighbour."""


class VectorSpace:
    """One part of a model, for one kind of thing."""

    def __init__(self, workspace: Workspace, model: Model, kind: str, part: str | None) -> None:
        if kind not in PARTS:
            raise NotFoundError.among("kind of vectors", kind, PARTS, f"Choose from {', '.join(PARTS)}.")
        if part not in (None, *PARTS[kind]):
            raise InputError(f"{part!r} has no vectors for {kind}. These parts do: {', '.join(PARTS[kind])}.")
        self._workspace, self._model, self._kind, self._part = workspace, model, kind, part or PARTS[kind][0]

    def vectors(self, progress: Progress) -> Vectors:
        """Return all its vectors. The foods are the store's and the lexicon's, but for those that it cannot place."""
        if self._kind == "foods":
            return self.of_foods({*stored_foods(self._workspace), *self._workspace.knowledge.foods.all()})
        if self._kind == "recipes":
            return self._recipes(progress)
        if self._kind == "classes":
            iris, foodon = self._model.eatpim.keys["classes"], self._workspace.knowledge.foodon
            labels = [(foodon and foodon.label(iri)) or last_part(iri) for iri in iris]
            return Vectors(iris, labels, self._model.eatpim.arrays["classes"].astype(np.float32))
        table, namespace = self._table(), ACTION if self._kind == "actions" else EQUIPMENT
        keys, names = sorted(table), self._names()
        width = getattr(self._model, self._part).dimension
        array = np.array([table[key] for key in keys], np.float32).reshape(-1, width)
        return Vectors([namespace.iri + key for key in keys], [names.label(key) for key in keys], array)

    def of_foods(self, foods: Iterable[Food]) -> Vectors:
        """Return the vectors of some foods, sorted by key. One of which nothing is known has none."""
        by_key = {food.key: food for food in sorted(foods)}
        if self._part == "cooccurrence":
            array = self._model.rank.company.of(by_key)
        else:
            facts = Facts(by_key.values(), self._workspace.knowledge)
            array = getattr(self._model, self._part).vectors(list(by_key), facts)
        known = np.asarray(array.any(axis=1))
        placed = [food for food, is_known in zip(by_key.values(), known, strict=True) if is_known]
        return Vectors([FOOD.iri + food.key for food in placed], [food.name for food in placed], array[known])

    def nearest(self, name: str, top: int, progress: Progress) -> list[Neighbour]:
        """Return the nearest others to the food, action or piece of equipment of that name."""
        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}.")
        if self._kind == "foods":
            foods, uses = self._workspace.knowledge.foods, self._model.rank.usage.foods
            food, everything = foods.food(name), {*foods.all(), *stored_foods(self._workspace)}
            common = [each for each in everything if uses.get(each.key, 0) >= _FEWEST_USES]
            iri, pool = FOOD.iri + food.key, self.of_foods([food, *(common if len(common) > top else everything)])
            is_known = food in everything or foods.nearest(food) is not None
        elif self._kind in ("actions", "equipment"):
            pool, key = self.vectors(progress), self._names().key(name) or "_".join(name.lower().split())
            iri, is_known = (ACTION if self._kind == "actions" else EQUIPMENT).iri + key, True
        else:
            raise InputError("`nearest` takes foods, actions or equipment. For recipes, use `cookgraph similar`.")
        if not is_known or iri not in pool:
            raise NotFoundError.among(f"vector among the {self._kind} for", name, pool.labels)
        scores = unit(pool.array) @ unit(pool[iri])
        rows = [row for row in best(scores, top + 1).tolist() if pool.iris[row] != iri][:top]
        return [Neighbour(pool.iris[row], pool.labels[row], round(float(scores[row]), 4)) for row in rows]

    def _names(self) -> Kinds:
        lexicon = self._workspace.knowledge.lexicon
        return lexicon.view(Actions) if self._kind == "actions" else lexicon.view(Equipments)

    def _table(self) -> Mapping[str, Floats]:
        """The vectors of actions or equipment, by key."""
        model, is_action = self._model, self._kind == "actions"
        if self._part == "dish":
            return model.dish.terms_under("does" if is_action else "uses")
        if self._part == "eatpim":
            return dict(zip(model.eatpim.keys[self._kind], model.eatpim.arrays[self._kind], strict=True))
        # What it says of a food that this is the first thing done to it, or the vessel that it is in.
        prefix = "step0 " if is_action else "in "
        features = zip(model.slot.keys["place_features"], model.slot.arrays["place_features"], strict=True)
        return {name.removeprefix(prefix): row for name, row in features if name.startswith(prefix)}

    def _recipes(self, progress: Progress) -> Vectors:
        workspace, eatpim = self._workspace.existing(), self._model.eatpim
        if self._part == "dish":
            index = recipe_index(workspace, self._model.dish, progress)
            return self._by_recipe([each.id for each in index.entries], index.vectors)
        flows = corpus(workspace)
        rows = [
            eatpim.learned_output(key) if eatpim.has_output(key, flow) else eatpim.calculated_output(flow, flows.foods)
            for key, flow in flows.flows.items()
        ]
        return self._by_recipe(list(flows.flows), np.array(rows, np.float32).reshape(-1, eatpim.dimension))

    def _by_recipe(self, ids: Sequence[str], array: Floats) -> Vectors:
        titles = {iri: title for iri, title, _ in self._workspace.select("recipes")}
        iris = [self._workspace.iri(recipe_id).value for recipe_id in ids]
        return Vectors(iris, [titles.get(iri) or last_part(iri) for iri in iris], array)

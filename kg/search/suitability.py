"""The verdicts of many stored recipes on one avoid list."""

from collections.abc import Sequence
from functools import cache

from kg.diets import Avoid
from kg.diets.avoid import DietNames
from kg.diets.rdf import evidence_verdict
from kg.diets.verdicts import Level
from kg.search.index import SearchIndex
from kg.store.iris import last_part
from kg.vocabulary import CG, DIET, FOOD


class Suitability:
    """Reads the stored verdicts for allergens and diets. A single food or class is judged on request, by recipe."""

    def __init__(self, index: SearchIndex, avoid: Avoid, found: Sequence[str], changed: set[str]) -> None:
        self._workspace, self._of_food = index.workspace, cache(lambda f: index.diets.food_verdict(f, avoid).verdict)
        self._conflicting, self._doubtful = set[str](), changed
        keys = {name: index.workspace.lexicon.view(DietNames).key_of(name) for name in avoid.names}
        for key in filter(None, keys.values()):
            self._conflicting |= index.with_verdict("conflictSet", DIET[key])
            self._doubtful |= set(found) - index.with_verdict("clearSet", DIET[key])
        self.unjudged: set[str] = set()
        """The recipes whose `level` may yet get worse."""
        if not all(keys.values()):
            avoided = (FOOD[concern.key] for concern in avoid.concerns if concern.kind == "food")
            kinds = (iri for food in avoided for iri in index.kinds_of(food))
            sure = (iri for iri in kinds if self._of_food(index.food(iri)) == "conflict")
            self._conflicting.update(*index.recipes_using(CG.food, sure).values())
            self.unjudged = set(found) - self._conflicting

    def level(self, recipe: str) -> Level:
        """Return the verdict that `check` gives; for one that is `unjudged`, the best that it can be."""
        return "conflict" if recipe in self._conflicting else "unknown" if recipe in self._doubtful else "clear"

    def judge(self, recipes: Sequence[str]) -> None:
        """Make the verdicts of some recipes exact."""
        asked = self.unjudged.intersection(recipes)
        rows = self._workspace.select("search-evidence", recipes=map(self._workspace.iri, asked)) if asked else ()
        knowledge = self._workspace.knowledge
        levels = {last_part(iri): evidence_verdict(evidence, knowledge, self._of_food) for iri, evidence in rows}
        self._conflicting.update(recipe for recipe in asked if levels.get(recipe) == "conflict")
        self._doubtful.update(recipe for recipe in asked if levels.get(recipe) != "clear")
        self.unjudged -= asked

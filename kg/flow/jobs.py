"""What each ingredient does in its recipe, by the rules in `ontology/jobs.ttl`."""

from functools import cache, lru_cache

from kg.core.flow import Ingredient
from kg.core.food import Food
from kg.flow.conditions import UseConditions
from kg.flow.uses import FlowUses, KitchenKinds
from kg.foods.units import figure
from kg.lexicon.loading import Entry, Lexicon
from kg.vocabulary import CG, SKOS


class IngredientJob:
    """Something that an ingredient does in a dish. Its `label` reads after "it": "is creamed", "binds"."""

    def __init__(self, entry: Entry) -> None:
        self.key, self.label = entry.key, entry.value(SKOS.prefLabel) or entry.key.replace("_", " ")
        self.needs = entry.value(CG.needs)
        """What a substitute must do. Only a rule that names such a job is trusted with it."""
        self.dispensable = entry.value(CG.dispensable) == "true"
        """The dish is still itself without it."""
        self.least_part = figure(entry, CG.mayReduceTo)
        """The share of its amount that still does the job, where less will do."""


class Jobs:
    """The jobs of a lexicon, and the rules that find them. Get it with `lexicon.view(Jobs)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._jobs = {entry.key: IngredientJob(entry) for entry in lexicon.of_type(CG.Job)}
        self._rules = [
            (job, entry, entry.keys(CG.forFood), entry.keys(CG.forRole), entry.keys(CG.exceptFood))
            for entry in lexicon.of_type(CG.JobRule)
            if (job := next((key for key in entry.keys(CG.givesJob) if key in self._jobs), None))
        ]
        self._kinds, self._conditions = lexicon.view(KitchenKinds), cache(UseConditions)
        self._rules_for = lru_cache(1 << 13)(self._find_rules)

    def get(self, key: str | None) -> IngredientJob | None:
        return self._jobs.get(key or "")

    def read(self, uses: FlowUses, ingredient: Ingredient) -> str | None:
        """Return the key of an ingredient's job. Of a divided one's jobs, it is the first in the lexicon."""
        rules, found = self._rules_for(ingredient.food), set[str]()
        if not rules or not rules[0][1]:
            return rules[0][0] if rules else None
        for portion in uses.portions(ingredient):
            for job, conditions in rules:
                if conditions.hold(uses, ingredient, portion):
                    found.add(job)
                    break
        return next(filter(found.__contains__, self._jobs), None)

    def _find_rules(self, food: Food) -> list[tuple[str, UseConditions]]:
        kinds, roles = self._kinds.of_food(food), self._kinds.foods.roles(food)
        return [
            (job, self._conditions(entry))
            for job, entry, foods, their_roles, exceptions in self._rules
            if not (kinds.isdisjoint(foods) and roles.isdisjoint(their_roles)) and kinds.isdisjoint(exceptions)
        ]

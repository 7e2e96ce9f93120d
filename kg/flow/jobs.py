"""What each ingredient does in its recipe, by the rules in `ontology/jobs.ttl`."""

from dataclasses import dataclass, replace
from functools import lru_cache

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.flow.conditions import UseConditions
from kg.flow.uses import FlowUses, KitchenKinds
from kg.foods.knowledge import Knowledge
from kg.foods.units import figure
from kg.lexicon.loading import Lexicon
from kg.vocabulary import CG, SKOS


@dataclass(frozen=True, slots=True)
class IngredientJob:
    """Something that an ingredient does in a dish."""

    key: str
    label: str
    """It reads after "it": "is creamed", "binds"."""
    needs: str | None
    """What a substitute must do. Only a rule that names such a job is trusted with it."""
    dispensable: bool
    """The dish is still itself without it."""
    least_part: float | None
    """The share of its amount that still does the job, where less will do."""


class Jobs:
    """The jobs of a lexicon, and the rules that find them. Get it with `lexicon.view(Jobs)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._kinds = lexicon.view(KitchenKinds)
        self._jobs = {
            entry.key: IngredientJob(
                entry.key,
                entry.value(SKOS.prefLabel) or entry.key.replace("_", " "),
                entry.value(CG.needs),
                entry.value(CG.dispensable) == "true",
                figure(entry, CG.mayReduceTo),
            )
            for entry in lexicon.of_type(CG.Job)
        }
        self._demand = {key: place for place, key in enumerate(self._jobs)}
        self._rules = [
            (job, entry, [frozenset(entry.keys(each)) for each in (CG.forFood, CG.forRole, CG.exceptFood)])
            for entry in lexicon.of_type(CG.JobRule)
            if (job := next((key for key in entry.keys(CG.givesJob) if key in self._jobs), None))
        ]
        self._conditions = lru_cache(None)(UseConditions)
        self._rules_for = lru_cache(1 << 16)(self._find_rules)

    def get(self, key: str | None) -> IngredientJob | None:
        return self._jobs.get(key or "")

    def read(self, uses: FlowUses, ingredient: Ingredient) -> str | None:
        """Return the key of an ingredient's job. Of a divided one's jobs, it is the first in the lexicon."""
        rules = self._rules_for(ingredient.food)
        if not rules or not rules[0][1]:
            return rules[0][0] if rules else None
        found = (
            next((job for job, conditions in rules if conditions.hold(uses, ingredient, portion)), None)
            for portion in uses.portions(ingredient)
        )
        return min(filter(None, found), key=self._demand.__getitem__, default=None)

    def _find_rules(self, food: Food) -> list[tuple[str, UseConditions]]:
        kinds, roles = self._kinds.of_food(food), self._kinds.foods.roles(food)
        return [
            (job, self._conditions(entry))
            for job, entry, (foods, their_roles, exceptions) in self._rules
            if (kinds & foods or roles & their_roles) and not kinds & exceptions
        ]


def with_jobs(flow: Flow, knowledge: Knowledge) -> Flow:
    """Return the flow with the job of each ingredient that a rule can place."""
    jobs, uses = knowledge.lexicon.view(Jobs), FlowUses(flow, knowledge.lexicon)
    return replace(flow, ingredients=tuple(replace(each, job=jobs.read(uses, each)) for each in flow.ingredients))

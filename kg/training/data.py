"""All that a model learns from, read from a store."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from embed.common.memory import release_freed_memory
from embed.flow.corpus import Corpus, FlowGraph, FoodFacts, Swap
from kg.core import Food
from kg.foods.names import Foods
from kg.store.flow_reader import read_foods
from kg.store.identity import last_part
from kg.substitute.candidates import name_in, name_of, spellings
from kg.substitute.feedback import context_key
from kg.substitute.model import short_digest
from kg.substitute.questions import ParsedQuestion, read_questions
from kg.workspace.subgraphs import corpus, facts_of, flow_facts, graph_of
from kg.workspace.workspace import Workspace


@dataclass
class TrainingData:
    """Flows, the names that their lines write, and swaps. Recipes are keyed by id, and `digests` tells seen ones."""

    lexicon: Foods
    corpus: Corpus
    digests: dict[str, int]
    names: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each food's key is written by each name. "Fresh basil" counts as "basil" too."""
    offers: list[Swap] = field(default_factory=list)
    feedback: list[Swap] = field(default_factory=list)
    """The swaps that the user accepted."""
    facts: dict[str, FoodFacts] = field(default_factory=dict)
    """Of the foods that only swaps have."""

    def __post_init__(self) -> None:
        self._spellings = lru_cache(1 << 16)(lambda line, food: spellings(line, food, self.lexicon))

    @classmethod
    def of_store(
        cls, workspace: Workspace, recipe_ids: Collection[str] | None, seen: Collection[int]
    ) -> "TrainingData":
        """Read some stored recipes, or all, by SPARQL. The names of recipes that were `seen` are not counted again."""
        flows = corpus(workspace, recipe_ids)
        data = cls(workspace.knowledge.foods, flows, stored_digests(workspace, flows.flows))
        foods = read_foods(workspace.store, (iri for iri, _ in workspace.select("foods-in-use")))
        offered = defaultdict(list)
        for ingredient, food in sorted(workspace.select("subgraph-alternatives")):
            offered[ingredient].append(foods[food])
        for ingredient, food, line in workspace.select("ingredient-lines"):
            _, recipe, node = ingredient.rsplit("/", 2)
            if recipe in flows.flows:
                place = data.digests[recipe], flows.flows[recipe], int(node[1:])
                data._add_line(*place, line, foods[food], offered.get(ingredient, ()), count=place[0] not in seen)
        data.offers.sort(key=lambda swap: (swap.recipe, swap.leaf, swap.target))
        release_freed_memory()
        return data

    def add_feedback(self, workspace: Workspace, records: Iterable[Mapping[str, Any]]) -> None:
        """Take in the accepted swaps. One that holds in general is placed in a recipe of its one ingredient."""
        accepted = (each for each in records if each["accepted"])
        placed = ({**each, "recipe": each["recipe"] or {"ingredients": [each["replace"]]}} for each in accepted)
        for asked in read_questions(placed, workspace):
            if isinstance(asked, ParsedQuestion):
                flow, old, name = asked.flow, asked.ingredient, asked.record["with"].casefold()
                new = self.lexicon.food(name)
                self.facts |= facts_of([new], self.lexicon) | flow_facts(flow, self.lexicon)
                source = name_in(flow.recipe.ingredients[old.line], old.food, self.lexicon)
                names = source, name_of(name, new, self.lexicon)
                digest = short_digest(context_key(flow.recipe))
                self.feedback.append(Swap(digest, graph_of(flow), flow.ingredients.index(old), *names))

    def with_swaps(self, part: Corpus, swaps: list[Swap]) -> Corpus:
        """Return a part of the corpus with some swaps, and the facts of all foods."""
        return replace(part, foods=self.facts | dict(self.corpus.foods), swaps=swaps)

    def _add_line(
        self, digest: int, flow: FlowGraph, leaf: int, line: str, food: Food, offered: Iterable[Food], *, count: bool
    ) -> None:
        if count:
            self.names.update([(food.key, name) for name in self._spellings(line, food)])
        for other in offered:
            self.facts |= facts_of([other], self.lexicon)
            names = (name_of(self._spellings(line, each)[-1], each, self.lexicon) for each in (food, other))
            self.offers.append(Swap(digest, flow, leaf, *names))


def stored_digests(workspace: Workspace, recipe_ids: Collection[str]) -> dict[str, int]:
    """Return the digest by which a model knows each of some stored recipes."""
    rows = ((last_part(iri), content) for iri, content in workspace.select("recipe-digests"))
    return {recipe: short_digest(content) for recipe, content in rows if recipe in recipe_ids}

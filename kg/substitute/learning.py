"""Training the ranker: first on what authors offer, then, where there is plenty, on the user's feedback."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from embed.common.arrays import Floats, numbered
from embed.rank.cooccurrence import learn_cooccurrence
from embed.rank.fitting import fit
from embed.rank.lists import Lists
from embed.rank.model import SwapTrainingData
from embed.rank.network import BlendNetwork
from embed.rank.settings import FitSettings
from embed.rank.swaps import Swaps, SwapTerm
from kg.core.flow import Flow, Ingredient
from kg.core.progress import Progress
from kg.foods.knowledge import Knowledge
from kg.substitute.candidates import Candidates
from kg.substitute.examples import FOLDS, SHORTLIST, Example, make_lists, without_fold
from kg.substitute.model import Model
from kg.substitute.scoring import Scorer, dish_without, term_in
from kg.substitute.signals import Likeness
from kg.substitute.spellings import normal, spellings, term_of
from kg.substitute.usage import ListedFoods, counted

LEAST_EXAMPLES = 500
"""With fewer, a held-out tenth could not tell a better network from a worse one."""
LEAST_WRITTEN = 3
"""A name is a candidate in training once so many lines have it."""
OFFERS_FOR_A_FOOD = 200
"""Without a limit, butter and stock would be most of what the network sees."""
ON_OFFERS = FitSettings(hidden=(48, 24), epochs=8, decay=0.5)
ON_FEEDBACK = FitSettings(hidden=(96, 48), epochs=5, batch=128)


@dataclass(frozen=True, slots=True)
class Tried:
    """One piece of feedback, in the recipe that it came with."""

    flow: Flow
    ingredient: Ingredient
    digest: int
    name: str
    accepted: bool


class RankerTrainer:
    """Improves a model step by step. `record` gathers the settings, data sizes and scores.

    `chosen` holds the user's own settings for `offers` and `feedback`.
    """

    def __init__(
        self,
        model: Model,
        knowledge: Knowledge,
        seed: int,
        progress: Progress,
        chosen: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        self.model, self.knowledge, self.seed, self.progress = model, knowledge, seed, progress
        self.chosen = {"offers": {}, "feedback": {}, **(chosen or {})}
        self.record: dict[str, dict[str, Any]] = {}

    def count(self, recipes: Sequence[ListedFoods]) -> None:
        """Take in how often foods and names are listed, and with what."""
        self.progress("Counting foods", 0)
        rank = self.model.rank
        bags = [{food.key for _, food in recipe.ingredients} for recipe in recipes]
        company = rank.company.extended(bags) if rank.company.foods else learn_cooccurrence(bags)
        self._update(usage=counted(rank.usage, recipes, self.knowledge.foods), company=company)

    def learn_offers(self, flows: Iterable[tuple[int, Flow]]) -> None:
        """Take in the "x or y" lines of some recipes, each with its digest, and train the first network on them."""
        lists, data = self.offer_lists(flows), self.model.rank.offers
        self.record["offers"] = {"settings": {}, "data": {"swaps": len(data.swaps)}, "scores": {}}
        if lists:
            start = data.network.widened(lists.names) if data.network else None
            widths = tuple(len(bias) for _, bias in start.layers[:-1]) if start else ()
            # Small steps from a trained network, which is kept unless the held-out lists find the new one better.
            if start and self.chosen["offers"].get("hidden", widths) == widths:
                network = self._fit("offers", lists, replace(ON_OFFERS, hidden=widths, epochs=3, rate=5e-4), start)
            else:
                network = self._fit("offers", lists, ON_OFFERS, None)
            self._update(offers=replace(data, network=network))

    def offer_lists(self, flows: Iterable[tuple[int, Flow]]) -> Lists | None:
        """Count the offers, and make lists of them if they are enough."""
        names = self._written_names()
        examples = self._thinned(self._count_offers(dict(flows), numbered(names)))
        if not _enough(examples):
            return None
        rank, likeness = self.model.rank, Likeness(Candidates(names, self.model, self.knowledge))

        def scorer_for(fold: int) -> Scorer:
            return Scorer(likeness, SHORTLIST, rank=replace(rank, offers=without_fold(rank.offers, fold)))

        return make_lists(examples, scorer_for, feedback=False, seed=self.seed, progress=self.progress)

    def learn_feedback(self, tried: Sequence[Tried]) -> None:
        """Train the second network if there is enough feedback. Less than that counts without any training."""
        lists = self.feedback_lists(tried)
        self.record["feedback"] = {"settings": {}, "data": {"swaps": len(tried)}, "scores": {}}
        data = self.model.rank.feedback
        network = self._fit("feedback", lists, ON_FEEDBACK, None) if lists else None
        self._update(feedback=replace(data, network=network) if network else SwapTrainingData())

    def feedback_lists(self, tried: Sequence[Tried]) -> Lists | None:
        """Count the feedback, and make lists of what was accepted if that is enough."""
        if not _enough([swap for swap in tried if swap.accepted]):
            return None
        recipes = {swap.digest: swap.flow for swap in tried}
        listed = Counter(
            term_in(flow, each, self.knowledge.foods).name for flow in recipes.values() for each in flow.ingredients
        )
        usual = self.model.rank.usage.usual_names
        common = {*listed, *(usual[food.key] for food in self.knowledge.foods.all() if food.key in usual)}
        names = sorted(common | {swap.name.casefold() for swap in tried})
        candidates = Candidates(names, self.model, self.knowledge)
        rows, likeness = numbered(candidates.names), Likeness(candidates)
        examples = [Example(swap.flow, swap.ingredient, swap.digest, rows[swap.name.casefold()]) for swap in tried]
        swaps = Swaps.of(
            [
                (self._source(each), candidates.written_terms[each.answer], self._dish(each), swap.accepted)
                for each, swap in zip(examples, tried, strict=True)
            ]
        )
        digests = np.array([swap.digest for swap in tried], np.uint32)
        self._update(feedback=SwapTrainingData(swaps, digests, dict(sorted(listed.items()))))
        rank, answers = self.model.rank, np.array([example.answer for example in examples])
        written = np.array([name in common for name in names])

        def scorer_for(fold: int) -> Scorer:
            # A name that only this fold's answers bring in would give those answers away.
            allowed = written.copy()
            allowed[answers[digests % FOLDS != fold]] = True
            return Scorer(likeness, SHORTLIST, allowed, replace(rank, feedback=without_fold(rank.feedback, fold)))

        accepted = [example for example, swap in zip(examples, tried, strict=True) if swap.accepted]
        return make_lists(accepted, scorer_for, feedback=True, seed=self.seed, progress=self.progress)

    def _written_names(self) -> list[str]:
        written = (name for name, count in self.model.rank.usage.names.items() if count >= LEAST_WRITTEN)
        known = (normal(food.name) for food in self.knowledge.foods.all())
        return list(dict.fromkeys([*written, *known]))

    def _count_offers(self, flows: dict[int, Flow], rows: dict[str, int]) -> list[Example]:
        data, foods = self.model.rank.offers, self.knowledge.foods
        swaps, digests, examples = data.swaps.rows(), data.recipes.tolist(), []
        known = set(digests)
        for digest, flow in sorted(flows.items()):
            for ingredient in flow.ingredients:
                for food in ingredient.alternatives:
                    names = spellings(flow.recipe.ingredients[ingredient.line], food, foods)
                    name = next((name for name in reversed(names) if name in rows), names[0])
                    example = Example(flow, ingredient, digest, rows.get(name, -1))
                    examples.append(example)
                    if digest not in known:
                        swaps.append((self._source(example), term_of(name, food, foods), self._dish(example), True))
                        digests.append(digest)
        self._update(offers=replace(data, swaps=Swaps.of(swaps), recipes=np.array(digests, np.uint32)))
        return [example for example in examples if example.answer >= 0]

    def _thinned(self, examples: Sequence[Example]) -> list[Example]:
        seen: Counter[str] = Counter()
        kept = []
        for example in sorted(examples, key=lambda example: not example.flow.recipe.steps):
            seen[example.ingredient.food.key] += 1
            if seen[example.ingredient.food.key] <= OFFERS_FOR_A_FOOD:
                kept.append(example)
        return kept

    def _source(self, example: Example) -> SwapTerm:
        return term_in(example.flow, example.ingredient, self.knowledge.foods)

    def _dish(self, example: Example) -> Floats:
        vectors = dish_without(example.flow, [example.ingredient], self.model.rank.company, self.knowledge.foods)
        return vectors.reshape(-1)

    def _fit(self, origin: str, lists: Lists, settings: FitSettings, start: BlendNetwork | None) -> BlendNetwork:
        settings = replace(settings, **{"seed": self.seed, **self.chosen[origin]})

        def report(epoch: int, loss: float) -> None:
            self.progress(f"Training the ranker on {origin}", epoch, settings.epochs, f"loss {loss:.3f}")

        fitted = fit(lists, settings, start=start, report=report)
        record = self.record[origin]
        record["settings"] = asdict(settings)
        record["data"] |= {"examples": len(lists.signals), "held_out": int(lists.held_out.sum()) + lists.missed}
        record |= {"scores": {"mrr": round(fitted.mrr, 4)}, "epochs": settings.epochs, "best_epoch": fitted.epochs}
        return fitted.network

    def _update(self, **parts: Any) -> None:
        self.model = replace(self.model, rank=replace(self.model.rank, **parts))


def _enough(examples: Sequence[Example | Tried]) -> bool:
    held_out = sum(example.digest % FOLDS == 0 for example in examples)
    return len(examples) >= LEAST_EXAMPLES and LEAST_EXAMPLES / FOLDS / 2 <= held_out < len(examples) / 2

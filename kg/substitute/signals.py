"""What speaks for a candidate whatever the recipe. Each signal is named "group: what it measures"."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

import numpy as np

from embed.common.arrays import Floats, Ints, unit
from embed.rank.swaps import SwapTerm
from kg.core.food import Food
from kg.substitute.candidates import Candidates, Facts
from kg.substitute.rules import SwapRules

Signals = dict[str, Floats]


class Likeness:
    """Compares the candidates with the foods that they might replace."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.knowledge = candidates.knowledge
        self.rules = self.knowledge.lexicon.view(SwapRules)
        self._closeness: dict[Food, Floats] = {}
        self.compared = lru_cache(1)(self._compared)

    @cached_property
    def own(self) -> Signals:
        """The signals of each candidate that do not depend on what it replaces."""
        candidates, lexicon = self.candidates, self.knowledge.foods
        usage, terms = candidates.model.rank.usage, candidates.terms
        columns = {
            "frequency: name": [usage.names.get(term.name, 0) for term in terms],
            "frequency: food": [usage.foods.get(term.food, 0) for term in terms],
            "frequency: family": [usage.foods.get(term.family, 0) for term in terms],
            "frequency: usual name": [usage.usual_names.get(term.food) == term.name for term in terms],
            "names: words": candidates.words.sizes,
            "names: idle words": [len(lexicon.idle_positions(lexicon.words.stems(term.name))) for term in terms],
            "kinds: in the lexicon": [lexicon.known(food) for food in candidates.foods],
            "kinds: variant": [term.food != term.family for term in terms],
            "kinds: breadth": [candidates.kind_sizes[term.food] for term in terms],
        }
        return {name: np.log1p(np.array(values, np.float32)) for name, values in columns.items()}

    @cached_property
    def name_shares(self) -> Floats:
        """Roughly, how often each candidate's family goes by that name."""
        shares: Floats = np.minimum(np.exp(self.own["frequency: name"] - self.own["frequency: family"]), 1)
        return np.where(self.own["kinds: in the lexicon"] > 0, shares, shares / 2)

    def _compared(self, term: SwapTerm, food: Food) -> tuple[Signals, Floats]:
        """For all candidates, the cheap signals, and a rough chance that is good enough to draw up a shortlist."""
        signals = self._vectors(food) | self._names(term, food) | self._kinds(term, food) | self._curated(food)
        signals = self.own | signals
        return signals, self._hint(signals)

    def _hint(self, signals: Mapping[str, Floats]) -> Floats:
        weighted = _weighted(signals)
        chances: Floats = np.exp(weighted - np.max(weighted)) * np.sqrt(self.name_shares)
        hint: Floats = 0.3 * chances / chances.sum() + 0.05 * (signals["rules: names it"] > 0) * self.name_shares
        return hint

    def untrained_scores(self, signals: Mapping[str, Floats]) -> Floats:
        """Scores from weights that were set, not learned, on about the scale of a network's."""
        return _weighted(signals) + 2 * signals["rules: names it"] + signals["offers: family to family"] - 13

    def closeness(self, food: Food, shortlist: Ints) -> Floats:
        """wpath, through FoodOn if it is loaded. It costs too much to work out for all candidates."""
        if food not in self._closeness:
            self._closeness[food] = np.full(len(self.candidates), np.nan, np.float16)
        known, foods = self._closeness[food], self.candidates.foods
        new = shortlist[np.isnan(known[shortlist])]
        known[new] = [self.knowledge.similarity(food, foods[row]) for row in new.tolist()]
        return known[shortlist].astype(np.float32)

    def _vectors(self, food: Food) -> Signals:
        candidates, facts = self.candidates, Facts([food], self.knowledge)
        model, company = candidates.model, candidates.company_of([food])[0]
        return {
            "slot: cosine": candidates.slot_directions @ unit(model.slot.vectors([food.key], facts)[0]),
            "eatpim: cosine": candidates.eatpim_directions @ unit(model.eatpim.vectors([food.key], facts)[0]),
            "dish: cosine": candidates.dish_directions @ unit(model.dish.vectors([food.key], facts)[0]),
            "company: cosine": candidates.company_directions @ unit(company),
            "company: product": candidates.company @ company,
        }

    def _names(self, term: SwapTerm, food: Food) -> Signals:
        candidates, words, written = self.candidates, food.key.split("_"), term.name.split()
        shared = candidates.food_words.shared(words)
        return {
            "names: share of its words": shared / candidates.food_words.sizes,
            "names: share of our words": shared / len(set(words)),
            "names: same last word": candidates.heads.shared([term.head]),
            "names: has our first word": candidates.food_words.shared(words[:1]),
            "names: has our last word": candidates.food_words.shared(words[-1:]),
            "names: same written words": candidates.words.shared(written) / np.maximum(candidates.words.sizes, 1),
            "names: same idle words": candidates.words.shared(set(written).difference(words)),
        }

    def _kinds(self, term: SwapTerm, food: Food) -> Signals:
        candidates, lexicon = self.candidates, self.knowledge.foods
        ancestors, roles = lexicon.ancestors(food), lexicon.roles(food)
        common = candidates.kinds.weightiest({kind.key: candidates.narrowness(kind) for kind in (food, *ancestors)})
        shared, everywhere = candidates.roles.shared(roles), np.ones(len(candidates), np.float32)
        return {
            "kinds: same food": candidates.keys.shared([food.key]),
            "kinds: same family": candidates.families.shared([term.family]),
            "kinds: same group": candidates.groups.shared([term.group]),
            "kinds: wider": candidates.keys.shared(kind.key for kind in ancestors),
            "kinds: narrower": candidates.kinds.shared([food.key]),
            "kinds: common ancestor": common,
            "kinds: our breadth": everywhere * np.log1p(candidates.kind_sizes[food.key], dtype=np.float32),
            "frequency: ours": everywhere
            * np.log1p(candidates.model.rank.usage.foods.get(food.key, 0), dtype=np.float32),
            "roles: share of ours": shared / max(len(roles), 1),
            "roles: share of its": shared / np.maximum(candidates.roles.sizes, 1),
        }

    def _curated(self, food: Food) -> Signals:
        candidates, rules = self.candidates, self.rules.for_food(food)
        whole = [rule.food for rule in rules if len(rule.parts) == 1]
        places = {food.key: 1 / place for place, food in enumerate(dict.fromkeys(whole), 1)}
        return {
            "rules: names it": candidates.keys.shared(part.key for rule in rules for part in rule.foods),
            "rules: its place": candidates.keys.weightiest(places),
            "rules: names its family": candidates.families.shared(
                self.knowledge.foods.base(food).key for food in whole
            ),
        }


_HINT_WEIGHTS = {
    "frequency: food": 0.45,
    "slot: cosine": 3.0,
    "company: cosine": 2.5,
    "names: share of our words": 1.0,
    "names: same last word": 1.0,
    "kinds: common ancestor": 0.5,
    "kinds: same family": -2.0,
    "roles: share of ours": 1.0,
}


def _weighted(signals: Mapping[str, Floats]) -> Floats:
    total: Floats = np.sum([weight * signals[name] for name, weight in _HINT_WEIGHTS.items()], axis=0)
    return total

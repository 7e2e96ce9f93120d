"""Verdicts as RDF: on each food in use, and on each stored recipe."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Flow, Food
from kg.diets.avoid import Concern, DietNames
from kg.diets.diets import Diets, FindRecipe
from kg.diets.verdicts import Clue
from kg.foods.knowledge import Knowledge
from kg.vocabulary import CG, FOOD, ROOT


class _AllDiets:
    """Verdicts for all allergens and diets at once. A set of them is an int, with one bit for each."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.diets = Diets(knowledge)
        by_iri = sorted(knowledge.lexicon.view(DietNames).by_iri.items())
        self.bits = {iri: 1 << number for number, (iri, _) in enumerate(by_iri)}
        self.every = (1 << len(by_iri)) - 1
        self.mixing = [(self.bits[iri], avoid) for iri, avoid in by_iri if avoid.apart]
        self._concerned = Counter[Concern]()
        for iri, avoid in by_iri:
            self._concerned.update(dict.fromkeys(avoid.concerns, self.bits[iri]))
        self.of_food = lru_cache(1 << 13)(self._of_food)
        self.members = lru_cache(1 << 12)(self._members)

    def _of_food(self, food: Food | None) -> tuple[int, int]:
        """The diets for which a food is not clear, and those that it conflicts with. No food is clear for none."""
        levels = {"clear": 0, "unknown": 0, "conflict": 0}
        for concern, diets in self._concerned.items():
            levels[self.diets.judge.verdict(food, concern).verdict if food else "unknown"] |= diets
        return levels["unknown"] | levels["conflict"], levels["conflict"]

    def _members(self, diets: int) -> tuple[NamedNode, list[Triple]]:
        """The node of a set, which is named after its members, and the statements of those."""
        iris = [iri for iri, bit in self.bits.items() if diets & bit]
        node = NamedNode(f"{ROOT}diets/{hashlib.sha256(' '.join(iris).encode()).hexdigest()[:16]}")
        return node, [Triple(node, CG.hasDiet, NamedNode(iri)) for iri in iris]


_all_diets = lru_cache(1)(_AllDiets)


def verdict_triples(food: Food, knowledge: Knowledge) -> Iterator[Triple]:
    """`cg:conflictsWith` or `cg:clearFor` for each allergen and diet; neither where the verdict is unknown."""
    diets = _all_diets(knowledge)
    doubtful, conflicts = diets.of_food(food)
    for iri, bit in diets.bits.items():
        if conflicts & bit or not doubtful & bit:
            yield Triple(FOOD[food.key], CG.conflictsWith if conflicts & bit else CG.clearFor, NamedNode(iri))


def recipe_verdict_triples(
    flow: Flow, iri: NamedNode, knowledge: Knowledge, find: FindRecipe | None = None
) -> Iterator[Triple]:
    """The verdicts of `Diets.check` for every allergen and diet, as shared sets, each with the diets in it."""
    diets = _all_diets(knowledge)
    findings = diets.diets.follower(find).findings(flow)
    doubts, conflicts, once, twice = [], 0, 0, 0
    for finding in findings:
        doubt = 0
        for food, sure, _ in finding.clues:
            doubtful, conflicting = diets.of_food(food)
            doubt, conflicts = doubt | doubtful, conflicts | (conflicting if sure else 0)
        doubts.append(doubt)
        once, twice = once | doubt, twice | (once & doubt)
    for bit, avoid in diets.mixing:
        # A substitute may be the very thing that must be kept apart, so no single swap is promised.
        twice |= bit
        levels = set() if conflicts & bit else {verdict.verdict for _, verdict in diets.diets.mixed(findings, avoid)}
        once |= bit if levels else 0
        conflicts |= bit if "conflict" in levels else 0
    has_food = any(finding.always_shown for finding in findings)
    sets = [(iri, CG.conflictSet, conflicts), (iri, CG.clearSet, diets.every & ~once if has_food else 0)]
    for ingredient, doubt in zip(flow.ingredients, doubts, strict=False):
        sets.append((NamedNode(f"{iri.value}/{ingredient.id}"), CG.onlyObstacleSet, doubt & ~twice))
    for subject, predicate, bits in sets:
        if bits:
            node, members = diets.members(bits)
            yield from (*members, Triple(subject, predicate, node))
    clues = {clue[:2] for finding in findings for clue in finding.clues} | ({(None, False)} if not has_food else set())
    yield Triple(iri, CG.foodEvidence, Literal("|".join(sorted(_mark(food, sure, knowledge) for food, sure in clues))))


def _mark(food: Food | None, sure: bool, knowledge: Knowledge) -> str:
    """Write a clue as "butter", "?milk" or "?": a food, one that may be there, or a doubt about everything."""
    name = "" if food is None else food.key if knowledge.foods.known(food) else f"{food.key}={food.name}"
    return name if sure and food else f"?{name}"


def evidence_clues(evidence: str, knowledge: Knowledge) -> Iterator[Clue]:
    """The clues that a recipe's `cg:foodEvidence` holds, for `Diets.verdict`."""
    for mark in evidence.split("|"):
        key, _, name = mark.removeprefix("?").partition("=")
        yield Clue(knowledge.foods.by_key(key) or Food(key, name or key) if key else None, not mark.startswith("?"))

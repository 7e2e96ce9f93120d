"""Keeps saved substitutes true when their recipe, the store's knowledge or the avoid list changes.

What the user saved is never removed here: it follows its ingredient, and is flagged once it may no longer hold.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from kg.core import Food, InputError, batched, log
from kg.diets import Diets
from kg.foods.knowledge import Knowledge
from kg.store import graphs
from kg.store.flow_reader import read_foods
from kg.store.flow_writer import RecipeRdf
from kg.store.interface import Change, Store
from kg.store.sparql import select
from kg.vocabulary import CG, FOOD, OA, PROV, RDF, SCHEMA, SKOS


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def series_of(method: str, model: str, avoiding: Iterable[str], *, by_user: bool) -> str:
    """Return the id shared by rankings whose results replace each other. All others stand side by side."""
    return digest_of(method, model.rpartition("/")[2], sorted(avoiding), by_user)[:8]


def forget_annotations(store: Store, annotations: Iterable[NamedNode], change: Change) -> Change:
    """Add to `change` the removal of some annotations, with the bodies and parts that belong to them."""
    for batch in batched(annotations, 5000):
        parts = (NamedNode(iri) for (iri,) in select(store, "annotation-parts", annotations=batch))
        change.forget(graphs.ANNOTATIONS, [*batch, *parts])
    return change


def forget_citations(store: Store, recipes: Sequence[NamedNode], change: Change) -> Change:
    """Add to `change` that no saved substitute cites some recipes as its evidence any longer."""
    rows = select(store, "annotation-citations", recipes=recipes) if recipes else ()
    return change.remove(graphs.ANNOTATIONS, (Triple(NamedNode(a), CG.evidence, NamedNode(b)) for a, b, _ in rows))


class _NewVersion:
    """What is needed of a recipe that is about to replace a stored one."""

    def __init__(self, recipe: RecipeRdf) -> None:
        values: dict[NamedNode, dict[str, str]] = defaultdict(dict)
        for quad in parse("\n".join(recipe.statements), RdfFormat.N_TRIPLES):
            values[quad.predicate][getattr(quad.subject, "value", "")] = getattr(quad.object, "value", "")
        self.digest, lines = values[CG.contentDigest][recipe.iri], values[SCHEMA.text]
        self.ingredients = [(NamedNode(node), lines[node], food) for node, food in values[CG.food].items()]

    def successor(self, target: str, line: str, food: str) -> tuple[NamedNode | None, bool]:
        """Return the ingredient that takes the place of an old one, and whether its line and food are the same."""
        likeness = {
            node: (text == line and kind == food, text == line, node.value == target)
            for node, text, kind in self.ingredients
            if text == line or kind == food
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best, best is not None and likeness[best][0]


def carry_over(store: Store, recipes: Sequence[RecipeRdf], change: Change) -> None:
    """Add to `change` what moves the saved substitutes of stored recipes over to the versions that replace them.

    Computed ones stay only if the text and the food are the same, as when a recipe is parsed again.
    """
    by_iri = {recipe.iri: recipe for recipe in recipes}
    version = cache(lambda iri: _NewVersion(by_iri[iri]))
    if not by_iri:
        return
    neighbours = select(store, "annotation-neighbours", recipes=map(NamedNode, by_iri))
    dropped = [NamedNode(node) for node, recipe, digest in neighbours if version(recipe).digest != digest]
    cited = {row[1:] for row in select(store, "annotation-citations", recipes=map(NamedNode, by_iri))}
    forget_citations(store, [NamedNode(recipe) for recipe, digest in cited if version(recipe).digest != digest], change)
    rows = select(store, "annotations-to-move", recipes=map(NamedNode, by_iri))
    for iri, recipe, digest, target, line, food, saved_for, stale in rows:
        annotation, new = NamedNode(iri), version(recipe)
        successor, is_same = new.successor(target, line or saved_for, food)
        is_current = is_same and new.digest == digest
        if not saved_for and not is_current:
            dropped.append(annotation)
            continue
        if (moved := successor or NamedNode(recipe)).value != target:
            change.remove(graphs.ANNOTATIONS, [Triple(annotation, OA.hasTarget, NamedNode(target))])
            change.add(graphs.ANNOTATIONS, [Triple(annotation, OA.hasTarget, moved)])
        reason = "the recipe has changed" if successor else "the recipe no longer has this ingredient"
        if not is_current and reason != stale:
            change.remove(graphs.ANNOTATIONS, [Triple(annotation, CG.stale, Literal(stale))] if stale else [])
            change.add(graphs.ANNOTATIONS, [Triple(annotation, CG.stale, Literal(reason))])
    forget_annotations(store, dropped, change)


def flag_stale(store: Store, changed: Collection[str] | None) -> Change:
    """Return the change that flags the saved substitutes which a change of knowledge reaches.

    `changed` holds the IRIs about which the knowledge now says something else; None if cookgraph itself changed.
    A food reaches the swaps that replace it or bring it in. Anything else, such as a swap rule, reaches all,
    and the saved neighbours of recipes too.
    """
    reason = Literal("cookgraph has been upgraded" if changed is None else "the knowledge behind it has changed")
    change = Change()
    if changed is None or not all(iri in FOOD for iri in changed):
        neighbours = (NamedNode(iri) for (iri,) in select(store, "annotation-neighbours-current"))
        change.add(graphs.ANNOTATIONS, (Triple(node, CG.stale, reason) for node in neighbours))
        reached = {iri for (iri,) in select(store, "annotations-current")}
    else:
        batches = batched(map(NamedNode, sorted(changed)), 500)
        reached = {iri for foods in batches for (iri,) in select(store, "annotations-reached", foods=foods)}
    if reached:
        log.warning(
            "Saved substitutes that are now marked as stale: %s. `cookgraph annotate` renews the computed ones, and "
            "`cookgraph saved` lists your own.",
            f"{len(reached):,}",
        )
    return change.add(graphs.ANNOTATIONS, (Triple(NamedNode(iri), CG.stale, reason) for iri in sorted(reached)))


def avoid_warner(knowledge: Knowledge, names: Sequence[str]) -> Callable[[Food], str | None]:
    """Return a function that says why a food is not clear of the household's avoid list, or None if it is."""
    diets = Diets(knowledge)
    try:
        avoid = diets.avoid(names)
    except InputError:
        return lambda food: "unknown: the avoid list has a name that the lexicon no longer knows"

    @cache
    def warning(food: Food) -> str | None:
        verdict, why = diets.food_verdict(food, avoid)
        return None if verdict == "clear" else f"{verdict}: {why}"

    return warning if names else lambda food: None


def flag_avoided(store: Store, knowledge: Knowledge, names: Sequence[str]) -> Change:
    """Return the change after which just the saved substitutes that are not clear of `names` carry a warning."""
    present = {(iri, text) for iri, text in select(store, "annotation-warnings")}
    wanted = set()
    if names:
        warning, rows = avoid_warner(knowledge, names), list(select(store, "annotation-foods"))
        foods = read_foods(store, {food for _, food in rows})
        wanted = {(iri, text) for iri, food in rows if (text := warning(foods[food]))}

    def triples(pairs: set[tuple[str, str]]) -> Iterator[Triple]:
        return (Triple(NamedNode(iri), CG.avoidWarning, Literal(text)) for iri, text in sorted(pairs))

    change = Change().remove(graphs.ANNOTATIONS, triples(present - wanted))
    return change.add(graphs.ANNOTATIONS, triples(wanted - present))


def upgrade_from_format_1(store: Store) -> Change:
    """Return the change that gives format 1's rankings a series, marks the user's own, and joins mixtures' bodies."""
    change, facts = Change(), defaultdict[str, dict[str, list[str]]](lambda: defaultdict(list))
    for run, predicate, value in select(store, "annotation-runs-format-1"):
        facts[run][predicate.rpartition("#")[2]].append(value)
    states = _past_feedback_states(store) if facts else []
    for run, about in facts.items():
        by_user = not any(run.endswith(_annotate_digest(about, state)) for state in states)
        series = series_of(about["method"][0], about["used"][0], about["avoiding"], by_user=by_user)
        change.add(graphs.ANNOTATIONS, [Triple(NamedNode(run), CG.series, Literal(series))])
        if by_user:
            rows = select(store, "annotation-lines", run=NamedNode(run))
            change.add(graphs.ANNOTATIONS, (Triple(NamedNode(iri), CG.savedFor, Literal(line)) for iri, line in rows))
    mixtures = defaultdict(list)
    for annotation, food in select(store, "annotations-of-several-bodies"):
        mixtures[NamedNode(annotation)].append(food)
    known = read_foods(store, {food for foods in mixtures.values() for food in foods})
    for node, foods in mixtures.items():
        change.remove(graphs.ANNOTATIONS, (Triple(node, OA.hasBody, NamedNode(food)) for food in foods))
        parts = sorted(known[food] for food in foods)
        change.add(graphs.ANNOTATIONS, mixture_body(node, " and ".join(food.name for food in parts), parts))
    return change


def _past_feedback_states(store: Store) -> list[str]:
    """Return each state that the feedback has passed through, as format 1 summed it up: its count and newest date."""
    states, count = [""], 0
    for given, number in select(store, "annotation-feedback-dates"):
        count += int(number)
        states.append(f"{count} {given}")
    return states


def _annotate_digest(about: dict[str, list[str]], feedback: str) -> str:
    """Return the end of the IRI that format 1's `annotate` gave a ranking.

    Nothing else tells it from one of `substitute --save`. A ranking that cannot be matched counts as the user's.
    """
    method, model, top, version = (about[key][0] for key in ("method", "used", "top", "knowledgeVersion"))
    terms = [CG.Ranking, PROV.Activity, Literal(method), NamedNode(model), Literal(int(top)), Literal(version)]
    terms += map(Literal, sorted(about["avoiding"]))
    return digest_of("annotate", [str(term) for term in terms], False, feedback)


def mixture_body(annotation: NamedNode, name: str, foods: Sequence[Food]) -> Iterator[Triple]:
    """State the body of a substitute that is several foods, or none."""
    body = NamedNode(f"{annotation.value}/body")
    yield Triple(annotation, OA.hasBody, body)
    yield Triple(body, RDF.type, CG.FoodMixture if foods else CG.Omission)
    yield Triple(body, SKOS.prefLabel, Literal(name))
    yield from (Triple(body, CG.includes, FOOD[food.key]) for food in foods)

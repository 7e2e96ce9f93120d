"""The HTML page of an IRI. It has no script, and the template escapes every text in it."""

from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from pyoxigraph import NamedNode

from kg.api.whole import Api
from kg.core.errors import InputError, NotFoundError
from kg.linked.resources import PAGE_SIZE
from kg.vocabulary import ACTION, CG, FOOD, OBO, PREFIXES, RDF, RDFS, ROOT, SCHEMA, SKOS, UNIT, prefixed

_TEMPLATES = Environment(loader=PackageLoader("kg.web", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_RECIPES_SHOWN = 24
_WEIGHTS = (UNIT.iri, f"{ROOT}size/", CG.gramsEach.value, CG.typicalGrams.value)
"""The properties whose values are grams: `food:butter unit:cup 227`."""
_INCOMING = {
    RDFS.subClassOf.value: "Children",
    SKOS.broader.value: "Children",
    CG.foodClass.value: "Foods in this class",
    CG.linkedClass.value: "Foods linked to it",
    SKOS.closeMatch.value: "Foods that match it",
    SKOS.broadMatch.value: "Foods that are narrower",
    CG.kindOf.value: "Kinds in use",
    CG.food.value: "Ingredient lines",
    RDF.type.value: "Instances",
}
"""Headings for the incoming links that people look for, in their order on the page."""
_SEARCH_FILTERS = ((FOOD, "foods", "food"), (OBO, "classes", "class"), (ACTION, "techniques", "technique"))
"""A namespace, and the name of its filter in Python and in the page's address."""


def resource_page(graph: Api, name: str, via: str | None, page: int) -> tuple[str, int]:
    """Return the page of an IRI, and its status. With `via`, it shows one page of that property's incoming links."""
    template, base, start = _TEMPLATES.get_template("resource.html"), graph.base, f"{graph.base}recipe/"
    try:
        found = graph.describe(name, via=via, page=page)
    except NotFoundError as error:
        advice = " `cookgraph ontology load` adds FoodOn's classes." if name in OBO else ""
        return template.render(iri=name, missing=f"{error}{advice}", outside=_is_known(name)), 404

    def recipe_of(iri: str) -> str | None:
        return start + iri.removeprefix(start).partition("/")[0] if iri.startswith(start) else None

    statements: dict[str, dict[str, list[object]]] = {found.iri: {}}
    for triple in found.triples:
        if triple.predicate not in (CG.conflictsWith, CG.clearFor):  # The verdicts say that, with their reasons.
            of_subject = statements.setdefault(getattr(triple.subject, "value", ""), {})
            of_subject.setdefault(triple.predicate.value, []).append(triple.object)
    iris = {term.value for triple in found.triples for term in triple if isinstance(term, NamedNode)}
    iris |= {found.iri, *(iri for each in found.incoming for iri in (each.predicate, *each.subjects))}
    labels = graph.labels(iris | set(filter(None, map(recipe_of, iris))))
    is_source = any(each.predicate == SCHEMA.url.value for each in found.incoming)
    food = labels.get(found.iri) if found.iri in FOOD and not via else None
    return template.render(
        iri=found.iri,
        via=via,
        statements=statements,
        incoming=sorted(found.incoming, key=lambda each: [*_INCOMING, each.predicate].index(each.predicate)),
        headings=_INCOMING,
        page_size=PAGE_SIZE,
        verdicts=food and list(_verdicts(graph, food)),
        searches=() if via else list(_searches(graph, found.iri)),
        outside=_is_known(found.iri) or (is_source and found.iri.startswith(("http://", "https://"))),
        labels=labels,
        label=lambda iri: labels.get(iri) or prefixed(iri.removeprefix(base) or iri),
        by_label=lambda some: sorted(some, key=lambda iri: (labels.get(iri) or iri).casefold()),
        path=lambda iri: path_of(iri, base),
        recipe_of=recipe_of,
        prefixed=prefixed,
        is_iri=lambda term: isinstance(term, NamedNode),
        weights=_WEIGHTS,
    ), 200


def path_of(iri: str, base: str) -> str:
    """Return the path at which this server shows an IRI."""
    for prefix in (base, ROOT):
        rest = iri.removeprefix(prefix)
        if rest != iri and rest[:1].isalnum() and not {"#", "?", "%"} & set(rest):
            return f"/{rest}"
    return f"/resource?{urlencode({'iri': iri})}"


def _is_known(iri: str) -> bool:
    """Only a well-known vocabulary's own page is linked to, or a recipe's source; never just any IRI in the data."""
    return iri.startswith((*PREFIXES.values(), "http://qudt.org/")) and not iri.startswith(ROOT)


def _verdicts(graph: Api, food: str) -> Iterator[tuple[str, str, str]]:
    """Yield each allergen and diet, with the verdict on a food and its reason."""
    with suppress(InputError):
        flow = graph.flow({"ingredients": [food]})
        for name in graph.diets():
            for row in graph.check(flow, ["none", name]).ingredients[:1]:
                yield name, row.verdict, row.why


def _searches(graph: Api, iri: str) -> Iterator[tuple[str, object]]:
    """Yield the address in the page of a search for the recipes that have a term, and the first that it finds."""
    for namespace, argument, parameter in _SEARCH_FILTERS:
        with suppress(InputError):
            if iri in namespace and (found := graph.search(limit=_RECIPES_SHOWN, **{argument: iri})).total:  # type: ignore[arg-type]
                yield f"/#/?{urlencode({parameter: prefixed(iri)})}", found

"""The HTML page of an IRI. It has no script, and every text in it is escaped."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import groupby
from string import Template
from urllib.parse import urlencode

from pyoxigraph import Literal, NamedNode, Triple

from kg.api import CookGraph
from kg.core.errors import InputError
from kg.linked.resources import PAGE_SIZE, IncomingLinks, ResourceDescription
from kg.vocabulary import ACTION, CG, FOOD, OBO, PREFIXES, RDF, RDFS, ROOT, SCHEMA, SKOS, prefixed
from kg.web.backend import STATIC

_RECIPES_SHOWN = 24
_OUTGOING = {RDFS.subClassOf.value: "parents", SKOS.broader.value: "parents"}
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


def resource_page(graph: CookGraph, name: str, via: str | None, page: int) -> str:
    """Return the page of an IRI. With `via`, it shows only one page of that property's incoming links."""
    found = graph.describe(name, via=via, page=page)
    links = _LinkWriter(graph, found)
    order = list(_INCOMING)
    incoming = sorted(found.incoming, key=lambda each: [*order, each.predicate].index(each.predicate))
    parts = [
        f'<p class="quiet"><code>{escape(found.iri)}</code></p>',
        f'<p class="row">{" ".join(_actions(found, links, via))}</p>',
        *([] if via else _statements(found, links)),
        *([] if via else _recipes(graph, found.iri)),
        *(part for each in incoming for part in _incoming(found.iri, each, links)),
    ]
    return _document(links.label(found.iri), parts)


def not_found_page(name: str, message: str) -> str:
    """Return the page for an IRI that the store lacks."""
    advice = " `cookgraph ontology load` adds FoodOn's classes." if name in OBO else ""
    return _document("Not in this store", [f"<p>{escape(message + advice)}</p><p>{_outside_link(name)}</p>"])


def path_of(iri: str, base: str) -> str:
    """Return the path at which this server shows an IRI."""
    for prefix in (base, ROOT):
        rest = iri.removeprefix(prefix)
        if rest != iri and rest[:1].isalnum() and not {"#", "?", "%"} & set(rest):
            return f"/{rest}"
    return f"/resource?{urlencode({'iri': iri})}"


class _LinkWriter:
    """Writes the terms of one page as labelled links. They all lead to this server."""

    def __init__(self, graph: CookGraph, found: ResourceDescription) -> None:
        self.base = graph.base
        terms = {term.value for triple in found.triples for term in triple if isinstance(term, NamedNode)}
        terms |= {found.iri, *(iri for each in found.incoming for iri in (each.predicate, *each.subjects))}
        self._labels = graph.labels(terms | set(filter(None, map(self.recipe_of, terms))))
        self._own_recipe = self.recipe_of(found.iri)

    def recipe_of(self, iri: str) -> str | None:
        """Return the IRI of the recipe that an IRI is, or is a node of."""
        start = f"{self.base}recipe/"
        return start + iri.removeprefix(start).partition("/")[0] if iri.startswith(start) else None

    def label(self, iri: str) -> str:
        text = self._labels.get(iri) or prefixed(iri.removeprefix(self.base) or iri)
        return text if len(text) <= 200 else f"{text[:199]}…"

    def term(self, term: object) -> str:
        if isinstance(term, NamedNode):
            return self.link(term.value)
        return escape(term.value if isinstance(term, Literal) else str(term))

    def link(self, iri: str) -> str:
        recipe = self.recipe_of(iri)
        context = self.label(recipe) if recipe and recipe not in (iri, self._own_recipe) else ""
        html = _anchor(path_of(iri, self.base), self.label(iri), title=prefixed(iri))
        return f'{html} <span class="quiet">in {escape(context)}</span>' if context else html

    def predicate(self, iri: str) -> str:
        """Link a property only if the store describes it."""
        return self.link(iri) if iri in self._labels else escape(prefixed(iri))


def _actions(found: ResourceDescription, links: _LinkWriter, via: str | None) -> Iterator[str]:
    if via:
        yield _anchor(path_of(found.iri, links.base), "All about it", "button")
    if recipe := links.recipe_of(found.iri):
        yield _anchor(f"/#/recipe/{recipe.rpartition('/')[2]}", "Open the recipe", "button primary")
    yield _anchor(f"/#/sparql?{urlencode({'query': f'DESCRIBE <{found.iri}>'})}", "Ask in SPARQL", "button")
    is_source = any(each.predicate == SCHEMA.url.value for each in found.incoming)
    yield _outside_link(found.iri, is_source)


def _outside_link(iri: str, is_source: bool = False) -> str:
    """Link to a well-known vocabulary's own page, or to a recipe's source; never to just any IRI in the data."""
    is_known = iri.startswith((*PREFIXES.values(), "http://qudt.org/")) and not iri.startswith(ROOT)
    if not is_known and not (is_source and iri.startswith(("http://", "https://"))):
        return ""
    return f'<a class="button" rel="external noreferrer" href="{escape(iri)}">On {escape(iri.split("/")[2])} ↗</a>'


def _statements(found: ResourceDescription, links: _LinkWriter) -> Iterator[str]:
    for subject, statements in groupby(found.triples, lambda triple: triple.subject):
        if isinstance(subject, NamedNode) and subject.value != found.iri:
            anchor = f' id="{escape(CG(subject.value))}"' if subject.value in CG else ""
            yield f"<h2{anchor}>{links.term(subject)}</h2>"
        yield from _definition_list(statements, links)


def _definition_list(statements: Iterable[Triple], links: _LinkWriter) -> Iterator[str]:
    yield '<dl class="statements">'
    for predicate, values in groupby(statements, lambda triple: triple.predicate.value):
        cells = " ".join(f"<span>{links.term(triple.object)}</span>" for triple in values)
        name = f'<span title="{prefixed(predicate)}">{_OUTGOING[predicate]}</span>' if predicate in _OUTGOING else ""
        yield f"<dt>{name or links.predicate(predicate)}</dt><dd>{cells}</dd>"
    yield "</dl>"


def _recipes(graph: CookGraph, iri: str) -> Iterator[str]:
    for namespace, argument, parameter in _SEARCH_FILTERS:
        with suppress(InputError):
            if iri in namespace and (found := graph.search(limit=_RECIPES_SHOWN, **{argument: iri})).total:  # type: ignore[arg-type]
                yield f'<h2>Recipes <span class="quiet">{found.total:,}</span></h2>'
                yield _list(_anchor(f"/#/recipe/{hit.id}", hit.title or hit.id) for hit in found.recipes)
                address = f"/#/?{urlencode({parameter: prefixed(iri)})}"
                yield f"<p>{_anchor(address, 'Search and filter all of them')}</p>"


def _incoming(iri: str, incoming: IncomingLinks, links: _LinkWriter) -> Iterator[str]:
    heading = _INCOMING.get(incoming.predicate) or f"Linked here by “{links.predicate(incoming.predicate)}”"
    name = escape(prefixed(incoming.predicate))
    yield f'<h2 title="{name}">{heading} <span class="quiet">{incoming.total:,}</span></h2>'
    yield _list(map(links.link, sorted(incoming.subjects, key=lambda each: links.label(each).casefold())))
    pages, page = -(-incoming.total // PAGE_SIZE), incoming.page

    def turn(number: int, text: str) -> str:
        address = f"/resource?{urlencode({'iri': iri, 'via': incoming.predicate, 'page': number})}"
        return _anchor(address, text, "button") if 1 <= number <= pages else ""

    if pages > 1:
        yield f'<p class="row">{turn(page - 1, "Previous")} Page {page:,} of {pages:,} {turn(page + 1, "Next")}</p>'


def _list(items: Iterable[str]) -> str:
    return f'<ul class="links">{"".join(f"<li>{item}</li>" for item in items)}</ul>'


def _anchor(address: str, text: str, style: str = "", title: str = "") -> str:
    extra = "".join(f' {name}="{escape(value)}"' for name, value in (("class", style), ("title", title)) if value)
    return f'<a href="{escape(address)}"{extra}>{escape(text)}</a>'


def _document(title: str, parts: Iterable[str]) -> str:
    template = Template((STATIC.parent / "resource.html").read_text(encoding="utf-8"))
    return template.substitute(title=escape(title), body="\n".join(parts))

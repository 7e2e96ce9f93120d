"""The namespaces and named graphs that cookgraph uses. Our own terms are defined in `ontology/`."""

import re

from pyoxigraph import NamedNode

ROOT = "https://w3id.org/cookgraph/"
DEFAULT_BASE = ROOT + "data/"
PREFIXES: dict[str, str] = {}
"""The IRI of each namespace below."""


class Namespace:
    """Makes terms that share a prefix: `CG.flowsInto`, or `FOOD[key]`."""

    def __init__(self, prefix: str, iri: str) -> None:
        self.iri = PREFIXES[prefix] = iri

    def __getitem__(self, name: str) -> NamedNode:
        return NamedNode(self.iri + name)

    def __getattr__(self, name: str) -> NamedNode:
        if name.startswith("_"):
            raise AttributeError(name)
        term = self.__dict__[name] = self[name]
        return term

    def __contains__(self, iri: str) -> bool:
        return iri.startswith(self.iri)

    def __call__(self, iri: str) -> str:
        """The name that `iri` has in this namespace."""
        return iri.removeprefix(self.iri)


CG = Namespace("cg", ROOT + "ns#")
ACTION = Namespace("action", ROOT + "action/")
COLUMN = Namespace("column", ROOT + "column/")
DIET = Namespace("diet", ROOT + "diet/")
EQUIPMENT = Namespace("equipment", ROOT + "equipment/")
FOOD = Namespace("food", ROOT + "food/")
GRAPH = Namespace("graph", ROOT + "graph/")
INHERITED = Namespace("inherited", ROOT + "inherited/")
JOB = Namespace("job", ROOT + "job/")
ROLE = Namespace("role", ROOT + "role/")
STATE = Namespace("state", ROOT + "state/")
SWAP = Namespace("swap", ROOT + "swap/")
UNIT = Namespace("unit", ROOT + "unit/")
USDA = Namespace("usda", ROOT + "usda/")
DCTERMS = Namespace("dcterms", "http://purl.org/dc/terms/")
OA = Namespace("oa", "http://www.w3.org/ns/oa#")
OBO = Namespace("obo", "http://purl.obolibrary.org/obo/")
OWL = Namespace("owl", "http://www.w3.org/2002/07/owl#")
P_PLAN = Namespace("p-plan", "http://purl.org/net/p-plan#")
PROV = Namespace("prov", "http://www.w3.org/ns/prov#")
QUDT = Namespace("qudt", "http://qudt.org/vocab/unit/")
RDF = Namespace("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#")
RDFS = Namespace("rdfs", "http://www.w3.org/2000/01/rdf-schema#")
SCHEMA = Namespace("schema", "https://schema.org/")
SKOS = Namespace("skos", "http://www.w3.org/2004/02/skos/core#")
VOID = Namespace("void", "http://rdfs.org/ns/void#")
XSD = Namespace("xsd", "http://www.w3.org/2001/XMLSchema#")

_RECIPE_NAMES = """
    name identifier url description author recipeYield image keywords recipeIngredient recipeInstructions position text
    prepTime cookTime totalTime recipeCuisine recipeCategory datePublished license aggregateRating nutrition
    ratingValue ratingCount
"""
RECIPE_TERMS = frozenset({RDF.type, PROV.wasDerivedFrom, *(SCHEMA[name] for name in _RECIPE_NAMES.split())})
"""The properties of other vocabularies that describe a stored recipe."""

_CLASS_ID = re.compile(r"(?:https?://purl\.obolibrary\.org/obo/|obo:)?([A-Za-z]{2,12})[_:]([0-9]{1,12})")


def prefixed(iri: str) -> str:
    """Return an IRI's prefixed name, such as `cg:flowsInto`, or the IRI if none of our prefixes fits."""
    names = (f"{prefix}:{iri.removeprefix(start)}" for prefix, start in PREFIXES.items() if iri.startswith(start))
    return next(names, iri)


def expanded(name: str) -> str:
    """Return the IRI that a name with one of our prefixes stands for."""
    prefix, _, local = name.partition(":")
    return PREFIXES[prefix] + local


def obo_class(name: str) -> str | None:
    """The IRI that a class's id stands for, however it is written: FOODON:00001256, foodon_00001256, or the IRI."""
    if not (match := _CLASS_ID.fullmatch(name)):
        return None
    prefix = match[1].upper() if match[1].islower() or match[1].lower() == "foodon" else match[1]
    return f"{OBO.iri}{prefix}_{match[2]}"

"""The namespaces and named graphs that cookgraph uses. Our own terms are defined in `ontology/`."""

import re

from pyoxigraph import NamedNode

ROOT = "https://w3id.org/cookgraph/"
DEFAULT_BASE = ROOT + "data/"


class Namespace:
    """Makes terms that share a prefix: `CG.flowsInto`, or `FOOD[key]`."""

    def __init__(self, iri: str) -> None:
        self.iri = iri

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


PREFIXES = {
    "cg": ROOT + "ns#",
    "action": ROOT + "action/",
    "column": ROOT + "column/",
    "diet": ROOT + "diet/",
    "equipment": ROOT + "equipment/",
    "food": ROOT + "food/",
    "graph": ROOT + "graph/",
    "inherited": ROOT + "inherited/",
    "job": ROOT + "job/",
    "role": ROOT + "role/",
    "state": ROOT + "state/",
    "swap": ROOT + "swap/",
    "unit": ROOT + "unit/",
    "usda": ROOT + "usda/",
    "dcterms": "http://purl.org/dc/terms/",
    "oa": "http://www.w3.org/ns/oa#",
    "obo": "http://purl.obolibrary.org/obo/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "p-plan": "http://purl.org/net/p-plan#",
    "prov": "http://www.w3.org/ns/prov#",
    "qudt": "http://qudt.org/vocab/unit/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "void": "http://rdfs.org/ns/void#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

CG = Namespace(PREFIXES["cg"])
ACTION = Namespace(PREFIXES["action"])
COLUMN = Namespace(PREFIXES["column"])
DIET = Namespace(PREFIXES["diet"])
EQUIPMENT = Namespace(PREFIXES["equipment"])
FOOD = Namespace(PREFIXES["food"])
GRAPH = Namespace(PREFIXES["graph"])
INHERITED = Namespace(PREFIXES["inherited"])
JOB = Namespace(PREFIXES["job"])
UNIT = Namespace(PREFIXES["unit"])
SWAP = Namespace(PREFIXES["swap"])
DCTERMS = Namespace(PREFIXES["dcterms"])
OA = Namespace(PREFIXES["oa"])
OBO = Namespace(PREFIXES["obo"])
OWL = Namespace(PREFIXES["owl"])
PROV = Namespace(PREFIXES["prov"])
RDF = Namespace(PREFIXES["rdf"])
RDFS = Namespace(PREFIXES["rdfs"])
SCHEMA = Namespace(PREFIXES["schema"])
SKOS = Namespace(PREFIXES["skos"])
VOID = Namespace(PREFIXES["void"])
XSD = Namespace(PREFIXES["xsd"])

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
    match = _CLASS_ID.fullmatch(name)
    if match is None:
        return None
    prefix = match[1].upper() if match[1].islower() or match[1].lower() == "foodon" else match[1]
    return f"{OBO.iri}{prefix}_{match[2]}"

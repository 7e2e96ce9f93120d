"""From what people type for a query's parameter to the RDF term that they mean."""

import re
from functools import partial

from pyoxigraph import Literal, NamedNode

from kg.core import InputError, NotFoundError
from kg.diets.avoid import DietNames
from kg.lexicon.loading import Actions, Equipments, Kinds
from kg.store.sparql import Value
from kg.vocabulary import ACTION, COLUMN, DIET, EQUIPMENT, FOOD, PREFIXES, XSD, Namespace, obo_class
from kg.workspace.workspace import Workspace


def guessed(text: str) -> Value:
    """For a parameter that is not declared: an IRI, a prefixed name, a number, or else text."""
    if re.fullmatch(r"-?[0-9]{1,18}", text):
        return int(text)
    if re.fullmatch(r"-?[0-9]+\.[0-9]+", text):
        return Literal(text, datatype=XSD.decimal)
    return _iri(text) or text


def integer(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise InputError(f"{text!r} is not a whole number.")
    return int(text)


def food(workspace: Workspace, name: str) -> NamedNode:
    """A food of the lexicon, or one that a stored recipe uses."""
    if iri := _iri(name):
        return iri
    foods = workspace.knowledge.foods
    found = foods.food(name)
    if foods.known(found) or list(workspace.select("foods-described", foods=FOOD[found.key])):
        return FOOD[found.key]
    raise NotFoundError.among("food", name, (spelling for each in foods.all() for spelling in foods.names(each)))


def diet(workspace: Workspace, name: str) -> NamedNode:
    diets = workspace.lexicon.view(DietNames)
    if key := diets.key_of(name.replace("_", " ")):
        return DIET[key]
    raise NotFoundError.among("allergen or diet", name, diets.by_name)


def column(workspace: Workspace, name: str) -> NamedNode:
    """A column of a joined table, by its header or its term."""
    from kg.linked.food_tables import column_term  # It brings the readers along.

    term, joined = _iri(name) or column_term(name), sorted(iri for (iri,) in workspace.select("loaded-column-names"))
    if joined and term.value in COLUMN and term.value not in joined:
        names = list(map(COLUMN, joined))
        raise NotFoundError.among("column", name, names, f"The columns are {', '.join(names)}.")
    return term


def foodon_class(workspace: Workspace, name: str) -> NamedNode:
    """A FoodOn class, by its IRI, its id or its label, or as the class of a food."""
    if iri := _iri(obo_class(name) or name):
        return iri
    if labelled := sorted(workspace.select("classes-labelled", label=name)):
        return NamedNode(labelled[0][0])
    knowledge = workspace.knowledge
    link = knowledge.link(knowledge.foods.food(name))
    if link is None or link.match != "close":
        raise NotFoundError(f"No FoodOn class {name!r}. Give its label or its id, such as FOODON_03000287.")
    return NamedNode(link.iri)


def _kind(what: str, view: type[Actions | Equipments], terms: Namespace, workspace: Workspace, name: str) -> NamedNode:
    """A kind of action or of equipment, by any of its names."""
    if iri := _iri(name):
        return iri
    kinds: Kinds = workspace.lexicon.view(view)
    if (key := name if name in kinds else kinds.key(name)) is None:
        raise NotFoundError.among(what, name, kinds.labels)
    return terms[key]


action = partial(_kind, "action", Actions, ACTION)
equipment = partial(_kind, "equipment", Equipments, EQUIPMENT)


def _iri(text: str) -> NamedNode | None:
    prefix, colon, rest = text.partition(":")
    if colon and prefix in PREFIXES:
        text = PREFIXES[prefix] + rest
    elif text.startswith("<") and text.endswith(">"):
        text = text[1:-1]
    elif prefix not in ("http", "https") or not colon:
        return None
    try:
        return NamedNode(text)
    except ValueError as error:
        raise InputError(f"{text!r} is not an IRI: {error}") from None

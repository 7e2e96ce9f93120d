"""The IRIs of recipes and their nodes. A recipe's id in the store is the last part of its IRI."""

from pyoxigraph import NamedNode


def recipe_iri(base: str, recipe_id: str) -> NamedNode:
    """`<base>recipe/pound-cake-1a2b3c4d`."""
    return NamedNode(f"{base}recipe/{recipe_id}")


def node_iri(recipe: NamedNode, node_id: str) -> NamedNode:
    """The IRI of an ingredient (`i0`), a piece of equipment (`e0`) or an action (`a0`)."""
    return NamedNode(f"{recipe.value}/{node_id}")


def step_iri(recipe: NamedNode, index: int) -> NamedNode:
    """The IRI of a step, counted from 0."""
    return node_iri(recipe, f"s{index}")


def last_part(iri: str) -> str:
    """The id of a recipe or a node, or the key of a food, an action or a piece of equipment."""
    return iri.rpartition("/")[2]

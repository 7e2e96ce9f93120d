"""Ties the names in the steps to the nodes of the flow."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from kg.parse.resolve.builder import FlowBuilder
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import IngredientIndex, LineFit
from kg.parse.steps.terms import Kind, Term


class Tie(NamedTuple):
    """A term, and the nodes that the parser takes it for."""

    term: Term
    nodes: tuple[str, ...] = ()
    parts: Set[int] = frozenset()
    """The ingredients in it, if it is a mixture of its own that its action joins with other food."""
    is_joined: bool = False
    """Its clause names another food or mixture."""


TiedSentences = Sequence[tuple[ParsedSentence, Sequence[Tie]]]


def tie_terms(readings: Sequence[ParsedSentence], builder: FlowBuilder, listing: IngredientIndex) -> TiedSentences:
    """Return each sentence with its ties.

    A name that took no part in an action, as in "until the onion is soft" or in a tip, means what it meant last.
    """
    inside = {leaf.id: {index} for index, leaf in enumerate(listing.ingredients)}
    separate, joined = set[Term](), set[Term]()
    for action in builder.actions:
        inputs = [inside[node] for node in set(action.inputs) if inside.get(node)]
        inside[action.id] = set().union(*inputs)
        terms = [argument.term for argument in action.clause.arguments] if action.clause else []
        separate.update(terms if len(inputs) > 1 else ())
        foods = [term for term in terms if term.kind in (Kind.FOOD, Kind.MIXTURE)]
        joined.update(foods if len(foods) > 1 and action.action != "season" else ())
    separate.difference_update(builder.unmade)
    last_named: dict[tuple[Kind, str], Sequence[str]] = {}
    last_seen: dict[str, int] = {}
    ties: list[list[Tie]] = [[] for _ in readings]
    for number, reading in enumerate(readings):
        for term in (term for term in reading.terms if term.kind is not Kind.PRONOUN):
            nodes = builder.meant.get(term) or (None if term.clues else last_named.get((term.kind, term.name)))
            nodes = nodes or _last_seen(term, listing, last_seen)
            if nodes and term.kind in (Kind.MIXTURE, Kind.EQUIPMENT) and not term.clues:
                last_named[term.kind, term.name] = nodes
            last_seen.update(dict.fromkeys(nodes, number))
            parts = {index for node in nodes for index in inside.get(node, ())} if term in separate else set()
            ties[number].append(Tie(term, tuple(nodes), parts, term in joined))
    return list(zip(readings, ties, strict=True))


def _last_seen(term: Term, listing: IngredientIndex, last_seen: Mapping[str, int]) -> Sequence[str]:
    matches = term.matches or term.clues
    if not matches or matches[0].fit < (LineFit.NARROWER if term.kind is Kind.FOOD else LineFit.SHORT):
        return ()
    rivals = [listing.ingredients[match.ingredient].id for match in matches if match.fit == matches[0].fit]
    return [max(rivals, key=lambda node: last_seen.get(node, -1))]

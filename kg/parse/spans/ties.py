"""Ties the names in the steps to the nodes of the flow."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kg.parse.resolve.builder import FlowBuilder
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import IngredientIndex, LineFit
from kg.parse.steps.terms import Kind, Term


class Tie(NamedTuple):
    """A term, and the nodes that the parser takes it for."""

    term: Term
    nodes: tuple[str, ...] = ()
    is_separate: bool = False
    """It is a mixture of its own, and its action takes other food besides."""


TiedSentences = Sequence[tuple[ParsedSentence, Sequence[Tie]]]


def tie_terms(readings: Sequence[ParsedSentence], builder: FlowBuilder, listing: IngredientIndex) -> TiedSentences:
    """Return each sentence with its ties.

    A name that took no part in an action, as in "until the onion is soft" or in a tip, means what it meant last.
    """
    draft = builder.draft
    meetings = (each for each in draft.actions if sum(node not in draft.equipment for node in each.inputs) > 1)
    separate = {argument.term for each in meetings if each.clause for argument in each.clause.arguments}
    separate.difference_update(builder.unmade)
    last_named: dict[tuple[Kind, str], Sequence[str]] = {}
    last_seen: dict[str, int] = {}
    ties: list[list[Tie]] = [[] for _ in readings]
    for number, reading in enumerate(readings):
        for term in (term for term in reading.terms if term.kind is not Kind.PRONOUN):
            nodes = builder.meant.get(term) or _passing(term, listing, last_named, last_seen)
            if nodes and term.kind in (Kind.MIXTURE, Kind.EQUIPMENT) and not term.clues:
                last_named[term.kind, term.name] = nodes
            last_seen.update(dict.fromkeys(nodes, number))
            ties[number].append(Tie(term, tuple(nodes), term in separate))
    return list(zip(readings, ties, strict=True))


def _passing(
    term: Term,
    listing: IngredientIndex,
    last_named: Mapping[tuple[Kind, str], Sequence[str]],
    last_seen: Mapping[str, int],
) -> Sequence[str]:
    if not term.clues and (nodes := last_named.get((term.kind, term.name))):
        return nodes
    matches = term.matches or term.clues
    if not matches or matches[0].fit < (LineFit.NARROWER if term.kind is Kind.FOOD else LineFit.SHORT):
        return ()
    rivals = [listing.ingredients[match.ingredient].id for match in matches if match.fit == matches[0].fit]
    return [max(rivals, key=lambda node: last_seen.get(node, -1))]

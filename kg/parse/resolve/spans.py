"""Ties the names in the steps to the nodes of the flow, by their character spans."""

from collections.abc import Iterator, Mapping, Sequence

from kg.core.flow import Mention
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import IngredientIndex, LineFit
from kg.parse.steps.terms import Kind, Term


def tie_mentions(
    readings: Sequence[ParsedSentence], resolved: Mapping[Term, Sequence[str]], listing: IngredientIndex
) -> Iterator[Mention]:
    """Yield a mention for each name that refers to a node.

    `resolved` has the names that took part in an action. Any other, as in "until the onion is soft" or in a tip,
    means what that name or food meant last.
    """
    last_named: dict[tuple[Kind, str], Sequence[str]] = {}
    last_seen: dict[str, int] = {}
    for number, reading in enumerate(readings):
        sentence = reading.sentence
        for term in reading.terms:
            nodes = resolved.get(term) or _passing(term, listing, last_named, last_seen)
            if not nodes or term.kind is Kind.PRONOUN:
                continue
            if term.kind in (Kind.MIXTURE, Kind.EQUIPMENT) and not term.clues:
                last_named[term.kind, term.name] = nodes
            last_seen.update(dict.fromkeys(nodes, number))
            start, end = sentence.spans[term.start][0], sentence.spans[term.end - 1][1]
            yield Mention(sentence.step, start, end, tuple(nodes))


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

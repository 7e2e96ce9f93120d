"""The cues of a choice: what the words of a clause and of its neighbours say, the same in every reading."""

from collections.abc import Sequence

from kg.parse import grammar
from kg.parse.resolve.choices import those_true
from kg.parse.resolve.clause_state import ClauseState, NameInClause
from kg.parse.steps import Clause, Kind, Manner, Role


def clause_cues(state: ClauseState) -> list[str]:
    """Return the cues to what a clause acts on without naming it."""
    clause, words, later = state.clause, state.words, state.outline.clauses[state.number + 1 : state.number + 4]
    roles = {a.role for a in clause.arguments if a.is_active and a.term.kind is not Kind.EQUIPMENT}
    cues = [*_verb_cues(state), " ".join([clause.action, *sorted(roles)]), f"followed by {clause.follower}"]
    cues += [f"says {word}" for word in clause.placings]
    for argument in clause.arguments:
        term, is_tool = argument.term, argument.term.kind is Kind.EQUIPMENT
        sort = words.equipment_family(term.name) if is_tool else term.kind
        cues.append(f"{argument.role} {sort}")
        if is_tool and term.name in words.holders:
            cues.append(f"{_article(argument.modifiers)} vessel")
    flags = {
        "opens sentence" if clause.opens_sentence else "goes on": True,
        "has degrees" if (clause.temperature or "")[:1].isdigit() else "has heat": clause.temperature,
        "passed on": later and _passes_on(later[0]),
        "near the end": len(later) < 3,
    }
    return sorted({*cues, *those_true(flags)})


def name_cues(name: NameInClause) -> list[str]:
    """Return the cues to what a name refers to."""
    argument, term, words = name.argument, name.term, name.words
    kind, role = term.kind, name.role
    cues = [*_verb_cues(name.state), f"kind {kind}", f"role {role}", f"{kind} as {role} of {name.clause.manner}"]
    cues += [f"says {word}" for word in grammar.POINTERS.intersection(name.modifiers)]
    if term.kind is Kind.MIXTURE:
        cues.append(f"name {words.mixture_kind(term.name).key}")
    flags = {
        f"name {term.name}": term.food and term.name in words.plain_foods,
        "plural": argument.plural,
        "remainder": argument.is_remainder,
        "share": argument.is_share,
        "amount": name.stated,
        f"unlisted {kind}": not term.matches,
        "staple": term.matches and name.outline.reused >> term.matches[0].ingredient & 1,
        "in a list": len(name.clause.having(name.role)) > 2,
        "unmeasured staple": term.name in words.staple_names and not name.stated,
    }
    return sorted({*cues, *those_true(flags)})


def _verb_cues(state: ClauseState) -> list[str]:
    clause = state.clause
    kinds = (clause.action, *state.words.actions.ancestors(clause.action))
    cues = ["always", f"manner {clause.manner}", f"verb {clause.action}", f"form {clause.form}"]
    return cues + [f"a kind of {kind}" for kind in kinds[-2:]] + ["apart"] * clause.apart


def _article(modifiers: Sequence[str]) -> str:
    if "same" in modifiers or "prepared" in modifiers:
        return "known"
    return "indefinite" if grammar.is_indefinite(modifiers) else "definite" if "the" in modifiers else "bare"


def _passes_on(clause: Clause) -> bool:
    """Return True if the clause adds the last result to something: "stir into the sauce", "pour over"."""
    is_placed = not {"into", "over", "to", "onto", "top"}.isdisjoint(clause.words)
    has_food = is_placed and any(a.term.kind is Kind.FOOD for a in clause.having(Role.OBJECT, Role.COMPANION))
    return is_placed and not has_food and clause.manner in (Manner.ADDS, Manner.MIXES)

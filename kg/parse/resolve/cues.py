"""The cues of a choice: what the words of a clause and of its neighbours say, the same in every reading."""

from collections.abc import Sequence

from kg.parse import grammar
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.clauses import Clause
from kg.parse.steps.step_words import Manner
from kg.parse.steps.terms import Kind


def clause_cues(outline: RecipeOutline, number: int) -> list[str]:
    """Return the cues to what a clause acts on without naming it."""
    clauses, words = outline.clauses, outline.words
    clause = clauses[number]
    cues = ["always", *verb_cues(outline, clause), f"form {clause.form.name.lower()}"]
    cues += [f"says {word}" for word in placings(clause)]
    roles = {a.role.name.lower() for a in clause.arguments if a.is_active and a.term.kind is not Kind.EQUIPMENT}
    cues.append(" ".join([clause.action, *sorted(roles)]))
    cues.append("opens sentence" if clause.opens_sentence else "goes on")
    cues.append(f"followed by {clause.follower}")
    if clause.apart:
        cues.append("apart")
    if clause.temperature:
        cues.append("has degrees" if clause.temperature[0].isdigit() else "has heat")
    for argument in clause.arguments:
        role, term = argument.role.name.lower(), argument.term
        if term.kind is Kind.EQUIPMENT:
            cues.append(f"{role} {words.equipment_family(term.name)}")
            if term.name in words.holders:
                cues.append(f"{_article(argument)} vessel")
        else:
            cues.append(f"{role} {term.kind.name.lower()}")
    if number + 1 < len(clauses) and _passes_on(clauses[number + 1]):
        cues.append("passed on")
    if number + 3 >= len(clauses):
        cues.append("near the end")
    return sorted(set(cues))


def argument_cues(outline: RecipeOutline, clause: Clause, argument: Argument) -> list[str]:
    """Return the cues to what a name refers to."""
    term, modifiers, words = argument.term, argument.modifiers, outline.words
    kind = term.kind.name.lower()
    cues = ["always", f"kind {kind}", f"role {argument.role.name.lower()}", *verb_cues(outline, clause)]
    cues += [f"form {clause.form.name.lower()}", f"{kind} as {argument.role.name.lower()} of {clause.manner.value}"]
    cues += [f"says {word}" for word in grammar.POINTERS.intersection(modifiers)]
    if term.kind is Kind.MIXTURE:
        cues.append(f"name {words.mixture_kind(term.name).key}")
    if term.food and term.name in words.plain_foods:
        cues.append(f"name {term.name}")
    flags = {
        "plural": argument.plural,
        "apart": clause.apart,
        "remainder": not grammar.REMAINDERS.isdisjoint(modifiers),
        "share": grammar.is_share(modifiers),
        "amount": outline.stated.get(argument),
        f"unlisted {kind}": not term.matches,
        "staple": term.matches and outline.reused >> term.matches[0].ingredient & 1,
        "in a list": sum(other.role is argument.role for other in clause.arguments) > 2,
        "unmeasured staple": term.name in words.staple_names and not outline.stated.get(argument),
    }
    return sorted({*cues, *(name for name, holds in flags.items() if holds)})


def placings(clause: Clause) -> set[str]:
    """Return the clause's words for where things go. Those of "over low heat" and "in half" are none."""
    words = clause.words
    return {word for at, word in enumerate(words) if word in grammar.PLACINGS and not _says_how(words[at : at + 5])}


def _says_how(words: Sequence[str]) -> bool:
    """Return True if the words begin with such as "over low heat"."""
    if words[0] in ("over", "on", "in"):
        for word in words[1:]:
            if word in grammar.NO_PLACES or word in grammar.JOINTS or word in grammar.PREPOSITIONS:
                return word in grammar.NO_PLACES
    return False


def verb_cues(outline: RecipeOutline, clause: Clause) -> list[str]:
    """Return the clause's manner, its action and that action's ancestors."""
    kinds = (clause.action, *outline.words.actions.ancestors(clause.action))
    return [f"manner {clause.manner.value}", f"verb {clause.action}", *(f"a kind of {kind}" for kind in kinds[-2:])]


def _article(argument: Argument) -> str:
    modifiers = argument.modifiers
    if "same" in modifiers or "prepared" in modifiers:
        return "known"
    return "indefinite" if grammar.is_indefinite(modifiers) else "definite" if "the" in modifiers else "bare"


def _passes_on(clause: Clause) -> bool:
    """Return True if the clause adds the last result to something: "stir into the sauce", "pour over"."""
    if clause.manner not in (Manner.ADDS, Manner.MIXES):
        return False
    if any(a.role in (Role.OBJECT, Role.COMPANION) and a.term.kind is Kind.FOOD for a in clause.arguments):
        return False
    return not {"into", "over", "to", "onto", "top"}.isdisjoint(clause.words)

"""The cues of a choice: what the words of a clause and of its neighbours say, the same in every reading."""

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
    cues += [f"says {word}" for word in grammar.PLACINGS.intersection(clause.words)]
    roles = {a.role.name.lower() for a in clause.arguments if a.is_active and a.term.kind is not Kind.EQUIPMENT}
    cues.append(" ".join([clause.action, *sorted(roles)]))
    cues.append("opens sentence" if clause.opens_sentence else "goes on")
    if clause.paragraph:
        cues.append(f"{clause.paragraph} paragraph")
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
    if number + 1 < len(clauses):
        following = clauses[number + 1]
        where = "next sentence" if following.opens_sentence else "next clause"
        cues.append(f"{where} {following.manner.value}")
        if _passes_on(following):
            cues += ["passed on", f"{where} passes on"]
    if number + 3 >= len(clauses):
        cues.append("near the end")
    return sorted(set(cues))


def argument_cues(outline: RecipeOutline, clause: Clause, argument: Argument) -> list[str]:
    """Return the cues to what a name refers to."""
    term, modifiers, words = argument.term, argument.modifiers, outline.words
    kind = term.kind.name.lower()
    cues = ["always", f"kind {kind}", f"role {argument.role.name.lower()}", *verb_cues(outline, clause)]
    cues.append(f"form {clause.form.name.lower()}")
    cues += [f"says {word}" for word in grammar.POINTERS.intersection(modifiers)]
    if term.kind is Kind.MIXTURE:
        cues.append(f"name {words.mixture_kind(term.name).key}")
    if term.food and term.name in words.plain_foods:
        cues.append(f"name {term.name}")
    flags = {
        "plural": argument.plural,
        "a part word": term.name in words.parts,
        "apart": clause.apart,
        "remainder": not grammar.REMAINDERS.isdisjoint(modifiers),
        "share": grammar.is_share(modifiers),
        "amount": outline.stated.get(argument),
        "described": words.described(modifiers),
        "part": term.part,
        "named after": term.clues,
        f"unlisted {kind}": not term.matches,
        "staple": term.matches and outline.reused >> term.matches[0].ingredient & 1,
        "in a list": sum(other.role is argument.role for other in clause.arguments) > 2,
        "sum": "plus" in modifiers,
        "new vessel": any(_article(a) == "indefinite" for a in clause.arguments if a.term.name in words.holders),
    }
    return sorted({*cues, *(name for name, holds in flags.items() if holds)})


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

"""What speaks against a reading as a whole. These let a later clause overturn an earlier choice."""

from collections.abc import Iterator

from kg.parse.resolve.kitchen import Kitchen, Mixture, MixtureStatus
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.transitions import Transition
from kg.parse.steps.arguments import Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.step_words import Manner
from kg.parse.steps.terms import Kind


def of_clause(outline: RecipeOutline, transition: Transition) -> Iterator[str]:
    """Yield the name of each oddity in the reading of one clause."""
    args = transition.arguments
    clause = args.clause
    seen: dict[Mixture, Role] = {}
    for argument, found in args.referents.items():
        term = argument.term
        if not found and term.matches and term.matches[0].fit >= LineFit.SHORT and term.kind is Kind.FOOD:
            yield "listed food not found"
        for mixture in found if argument.role is not Role.SOURCE and not argument.alternative else ():
            is_more = mixture.raw and mixture.foods & args.kitchen.used
            if mixture in seen and not is_more and (seen[mixture] is not argument.role or term.kind is Kind.MIXTURE):
                yield "one mixture named twice"
            seen[mixture] = argument.role
    is_put = clause.manner is Manner.ADDS or any(argument.role is Role.TARGET for argument in args.referents)
    if is_put and len(transition.inputs) == 1 and not args.unlisted_foods and not args.utensils:
        yield "added to nothing"
    if args.number == outline.last_group:
        yield from ["line left out of the last group"] * (outline.everything & ~outline.named & ~args.used).bit_count()


def of_ending(outline: RecipeOutline, kitchen: Kitchen) -> dict[str, float]:
    """Count what a finished reading leaves undone."""
    unused = outline.everything & ~kitchen.used
    loose = [m for m in kitchen.mixtures[:-1] if m.sources and m.status is MixtureStatus.WHOLE]
    dish = kitchen.last.sources if kitchen.last else 0
    return {
        "named line unused": (unused & outline.named).bit_count(),
        "unnamed line unused": (unused & ~outline.named).bit_count(),
        "part goes nowhere": sum(bool(mixture.sources & ~dish) for mixture in loose),
        "rest goes nowhere": sum(not mixture.sources & ~dish for mixture in loose),
        "line partly used": sum(
            portion.share is not None and portion.share < 0.9 for portion in kitchen.portions.values()
        ),
    }

"""Which whole ingredients each action throws away: a bay leaf, a marinade, a stock's vegetables."""

from collections.abc import Iterator, Sequence

from kg.parse import grammar
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import bit_set, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.transitions import Transition
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.terms import Kind


def discarded(outline: RecipeOutline, transitions: Sequence[Transition]) -> Iterator[int]:
    """Yield the ingredients that each clause throws away. One that is also used elsewhere, or named later, is kept."""
    seen = twice = gone = 0
    for transition in transitions:
        raw = bit_set(m.foods.bit_length() - 1 for m in transition.arguments.mixtures if m.raw)
        twice |= seen & raw
        seen |= raw
    for number, transition in enumerate(transitions):
        before = transitions[number - 1].arguments if not transition.arguments.clause.opens_sentence else None
        after = transitions[number + 1].arguments if number + 1 < len(transitions) else None
        found = _thrown_away(outline, transition.arguments, before, after) if transition.result else 0
        found &= ~(twice | gone | outline.named_later[number])
        gone |= found
        yield found


def _thrown_away(
    outline: RecipeOutline, args: ClauseArguments, before: ClauseArguments | None, after: ClauseArguments | None
) -> int:
    action, words = args.clause.action, outline.words
    inside = 0
    for mixture in args.objects:
        inside |= mixture.sources
    following = after.clause.action if after and not after.clause.opens_sentence else ""
    if action == "discard":
        speaker = args if _objects(args) or before is None else before
        found = 0
        for argument in _objects(speaker):
            found |= _named(outline, argument) or _by_sort(outline, args, before, argument)
        return found & inside
    if following in ("discard", "reserve", "set_aside"):
        return 0
    if action == "remove":
        named = bit_set(index for argument in _objects(args) for index in members(_named(outline, argument)))
        is_fished_out = not args.vessel and inside & ~named and any(not m.raw for m in args.objects)
        return named & inside & outline.of_kinds(words.fished_out) if is_fished_out else 0
    return 0


def _objects(args: ClauseArguments) -> list[Argument]:
    return [a for a in args.clause.arguments if a.role is Role.OBJECT and a.term.kind is not Kind.PRONOUN]


def _named(outline: RecipeOutline, argument: Argument) -> int:
    """Return the lines that the argument names whole: "the thyme sprigs", but not "the chicken skin" or "any clams"."""
    term = argument.term
    if term.kind is not Kind.FOOD or grammar.is_share(argument.modifiers) or {"any", "excess"} & {*argument.modifiers}:
        return 0
    last = outline.words.stem(argument.last_word)
    is_part = last in outline.words.trimmings
    return bit_set(
        index
        for index, fit in outline.close[argument]
        if fit >= LineFit.GROUP
        and not (fit is LineFit.GROUP and outline.lines[index].words & {"ground", "grated"})
        and (not is_part or last in outline.listing.listed[index].heads)
    )


def _by_sort(outline: RecipeOutline, args: ClauseArguments, before: ClauseArguments | None, argument: Argument) -> int:
    """Return what "the marinade" or "the solids" were made of."""
    words, name = outline.words, argument.term.name
    if argument.term.kind is not Kind.MIXTURE or not args.objects:
        return 0
    mixture = args.objects[0]
    if words.mixture_kind(name).key == "marinade":
        is_kept = any("reserv" in word for word in argument.modifiers) or outline.last_called[name] > args.number
        if is_kept or (any(words.actions.is_a(done, "heat") for done in mixture.done) and name == "marinade"):
            return 0
        steeped = outline.of_kinds(frozenset({"protein"}))
        for lifted in _objects(before) if before else ():
            steeped |= bit_set(match.ingredient for match in outline.close[lifted])
        return mixture.sources & ~steeped if mixture.sources & steeped else 0
    is_stock = not any(words.actions.is_a(done, "crush") or words.actions.is_a(done, "blend") for done in mixture.done)
    if name == "solid" and is_stock and any(words.action_family(done) == "boil" for done in mixture.done):
        return mixture.sources & outline.of_kinds(words.strained_out) & ~outline.of_kinds(frozenset({"liquid"}))
    return 0

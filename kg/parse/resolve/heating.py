"""Which actions heat their food: by their verb, by their words, or by the heat of what the food goes into."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import Mixture
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.transitions import Transition
from kg.parse.steps.step_words import Manner


class Warmth(IntEnum):
    """How hot a result is."""

    COLD = 0
    HOT = 1
    """It has just left the heat."""
    ON_HEAT = 2


def heated(outline: RecipeOutline, transitions: Sequence[Transition]) -> Iterator[bool]:
    """Yield whether each clause heats its food."""
    warmth: dict[str, Warmth] = {}
    for transition in transitions:
        args, result = transition.arguments, transition.result
        if result is None:
            if args.clause.heat == "off" and (last := args.kitchen.last):
                warmth[last.node] = min(warmth.get(last.node, Warmth.COLD), Warmth.HOT)
            yield False
        else:
            heats, warmth[result.node] = _stated(outline, args) or _implied(outline, args, warmth)
            yield heats and not result.lining


def _stated(outline: RecipeOutline, args: ClauseArguments) -> tuple[bool, Warmth] | None:
    """Decide for "fry" and for "whisk over low heat". What is baked or microwaved is out before the next clause."""
    clause, words = args.clause, outline.words
    if not words.actions.heats(clause.action) and clause.heat != "on":
        return None
    is_in_pan = clause.heat == "on" or (args.vessel and words.equipment_family(args.vessel.kind) == "pan")
    if clause.action == "melt" and not is_in_pan:
        return True, Warmth.COLD
    is_out = words.action_family(clause.action) in ("bake", "grill") or clause.action in ("microwave", "toast", "steam")
    return True, Warmth.HOT if is_out or clause.heat == "off" else Warmth.ON_HEAT


def _implied(outline: RecipeOutline, args: ClauseArguments, warmth: dict[str, Warmth]) -> tuple[bool, Warmth]:
    """Decide for "add the eggs" to a pan on the stove, and for "whisk the milk into the yolks" when it has boiled."""
    clause, words = args.clause, outline.words
    family = words.action_family(clause.action)
    if family in ("chill", "wait", "set_aside", "serve") or clause.action == "rinse":
        return False, Warmth.COLD
    hot = [mixture for mixture in args.mixtures if warmth.get(mixture.node)]
    is_worked_in = clause.manner in (Manner.ADDS, Manner.MIXES) and clause.action not in words.finishes
    is_taken_off = clause.heat == "off" or clause.manner is Manner.TAKES or family in ("drain", "separate")
    if not is_taken_off and any(_is_on_heat(outline, args, m, warmth) for m in args.targets or args.objects):
        is_tended = family == "cover" or words.actions.is_a(clause.action, "turn") or bool(args.targets)
        return is_worked_in or is_tended, Warmth.ON_HEAT
    # Off the heat, only eggs are changed by it, and a little melted butter is not enough for that.
    hot = [mixture for mixture in hot if mixture.last_action != "melt" and mixture.foods & ~outline.fats]
    has_egg = any(m.foods & outline.of_kinds(frozenset({"egg"})) for m in args.mixtures if m not in hot)
    return bool(hot) and is_worked_in and has_egg, Warmth.HOT if hot else Warmth.COLD


def _is_on_heat(outline: RecipeOutline, args: ClauseArguments, mixture: Mixture, warmth: dict[str, Warmth]) -> bool:
    """Return True if the mixture stays where it is heated. A frying pan is only greased to be cooked in."""
    if args.vessel not in (None, mixture.vessel) and (mixture.vessel or mixture not in args.targets):
        return False
    kind, is_a = mixture.vessel.kind if mixture.vessel else "", outline.words.equipments.is_a
    is_greased = mixture.lining and any(is_a(kind, pan) for pan in ("skillet", "wok", "griddle"))
    return is_greased or warmth.get(mixture.node) is Warmth.ON_HEAT

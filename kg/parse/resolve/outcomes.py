"""What the actions of the best reading do to their food: which ingredients they throw away, and which they heat."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from kg.parse.resolve.kitchen import Mixture, bit_set, lines_of, union
from kg.parse.resolve.outline import Outline
from kg.parse.resolve.reading import Reading
from kg.parse.steps import Argument, Kind, LineFit, Manner, Role

Warmth = IntEnum("Warmth", "COLD HOT ON_HEAT", start=0)
"""How hot a result is. What has just left the heat is `HOT`."""


def discarded(readings: Sequence[Reading]) -> Iterator[int]:
    """Yield the ingredients that each clause throws away. One that is also used elsewhere, or named later, is kept."""
    seen = kept = 0
    for lines in (reading.raw_lines for reading in readings):
        kept, seen = kept | seen & lines, seen | lines
    for number, reading in enumerate(readings):
        found = 0
        if reading.result and reading.clause.action == "discard":
            lifted = [] if reading.clause.opens_sentence else _objects(readings[number - 1])
            objects = _objects(reading) or lifted
            found = union(_named(reading.outline, each) or _by_sort(reading, lifted, each) for each in objects)
        elif reading.result and reading.clause.action == "remove":
            found = _fished_out(reading)
        if found:
            found &= union(m.sources for m in reading.objects) & ~(kept | reading.outline.named_later[number])
        kept |= found
        yield found


def _objects(reading: Reading) -> list[Argument]:
    return [argument for argument in reading.clause.having(Role.OBJECT) if argument.term.kind is not Kind.PRONOUN]


def _fished_out(reading: Reading) -> int:
    """Return the bay leaf of "remove the bay leaf", unless the sentence goes on to say what becomes of it."""
    outline, following = reading.outline, reading.outline.clauses[reading.number + 1 : reading.number + 2]
    goes_on = any(c.action in ("discard", "reserve", "set_aside") and not c.opens_sentence for c in following)
    if goes_on or reading.vessel:
        return 0
    named = union(_named(outline, argument) for argument in _objects(reading))
    has_more = any(m.sources & ~named for m in reading.objects) and not all(m.raw for m in reading.objects)
    return named & outline.of_kinds(*reading.words.kind_lists["fished_out"]) if has_more else 0


def _named(outline: Outline, argument: Argument) -> int:
    """Return the lines that the argument names whole: "the thyme sprigs", but not "the chicken skin" or "any clams"."""
    if argument.term.kind is not Kind.FOOD or argument.is_share or {"any", "excess"} & {*argument.modifiers}:
        return 0
    last = outline.words.stem(argument.last_word)
    return bit_set(
        index
        for index, fit in outline.close[argument]
        if fit > LineFit.GROUP or (fit is LineFit.GROUP and not outline.lines[index].words & {"ground", "grated"})
        if last not in outline.words.trimmings or last in outline.listing.listed[index].heads
    )


def _by_sort(reading: Reading, lifted: Sequence[Argument], argument: Argument) -> int:
    """Return what "the marinade" or "the solids" were made of. `lifted` are the objects of the clause before."""
    outline, words, name = reading.outline, reading.words, argument.term.name
    if argument.term.kind is not Kind.MIXTURE or not reading.objects:
        return 0
    sources, done = reading.objects[0].sources, reading.objects[0].done
    if words.mixture_kind(name).key == "marinade":
        is_kept = any("reserv" in word for word in argument.modifiers) or outline.last_called[name] > reading.number
        is_cooked = name == "marinade" and not words.heating.isdisjoint(done)
        steeped = outline.of_kinds("protein") | union(lines_of(outline.close[each]) for each in lifted)
        return sources & ~steeped if sources & steeped and not is_kept and not is_cooked else 0
    is_stock = "boil" in words.families(done) and not any(words.is_a(action, "crush", "blend") for action in done)
    solids = outline.of_kinds(*words.kind_lists["strained_out"]) & ~outline.of_kinds("liquid")
    return sources & solids if name == "solid" and is_stock else 0


def heated(readings: Sequence[Reading]) -> Iterator[bool]:
    """Yield whether each clause heats its food: by its verb, by its words, or by what the food goes into."""
    warmth: dict[str, Warmth] = {}
    for reading in readings:
        heats = False
        if reading.result:
            heats, warmth[reading.result.node] = _stated(reading) or _implied(reading, warmth)
        elif reading.clause.heat == "off" and (last := reading.kitchen.last):
            warmth[last.node] = min(warmth.get(last.node, Warmth.COLD), Warmth.HOT)
        yield heats and not reading.lining


def _stated(reading: Reading) -> tuple[bool, Warmth] | None:
    """Decide for "fry" and for "whisk over low heat". What is baked or microwaved is out before the next clause."""
    clause = reading.clause
    if clause.action not in reading.words.heating and clause.heat != "on":
        return None
    if clause.action == "melt" and clause.heat != "on" and not reading.is_pan(reading.vessel):
        return True, Warmth.COLD
    is_out = clause.family in ("bake", "grill") or clause.action in ("microwave", "toast", "steam")
    return True, Warmth.HOT if is_out or clause.heat == "off" else Warmth.ON_HEAT


def _implied(reading: Reading, warmth: dict[str, Warmth]) -> tuple[bool, Warmth]:
    """Decide for "add the eggs" to a pan on the stove, and for "whisk the milk into the yolks" when it has boiled."""
    clause, words, outline = reading.clause, reading.words, reading.outline
    if clause.family in ("chill", "wait", "set_aside", "serve") or clause.action == "rinse":
        return False, Warmth.COLD
    is_worked_in = clause.manner in (Manner.ADDS, Manner.MIXES) and clause.action not in words.finishes
    is_taken_off = clause.heat == "off" or clause.manner is Manner.TAKES or clause.family in ("drain", "separate")
    if not is_taken_off and any(_is_on_heat(reading, m, warmth) for m in reading.targets or reading.objects):
        is_tended = clause.family == "cover" or words.is_a(clause.action, "turn") or bool(reading.targets)
        return is_worked_in or is_tended, Warmth.ON_HEAT
    # Off the heat, only eggs are changed by it, and a little melted butter is not enough for that.
    hot = [m for m in reading.mixtures if warmth.get(m.node) and m.last_action != "melt" and m.foods & ~outline.fats]
    eggs = (mixture.foods & outline.of_kinds("egg") for mixture in reading.mixtures if mixture not in hot)
    return bool(hot) and is_worked_in and any(eggs), Warmth.HOT if hot else Warmth.COLD


def _is_on_heat(reading: Reading, mixture: Mixture, warmth: dict[str, Warmth]) -> bool:
    """Return True if the mixture stays where it is heated. A frying pan is only greased to be cooked in."""
    if reading.vessel not in (None, mixture.vessel) and (mixture.vessel or mixture not in reading.targets):
        return False
    kind, is_a = mixture.vessel.kind if mixture.vessel else "", reading.words.equipments.is_a
    is_greased = mixture.lining and any(is_a(kind, pan) for pan in ("skillet", "wok", "griddle"))
    return is_greased or warmth.get(mixture.node) is Warmth.ON_HEAT

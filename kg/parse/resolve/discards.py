"""Which whole ingredients each action throws away: a bay leaf, a marinade, a stock's vegetables."""

from collections.abc import Iterator, Sequence

from kg.parse.resolve.kitchen import bit_set, lines_of, union
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.reading import Reading
from kg.parse.steps import Argument, Kind, LineFit, Role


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


def _named(outline: RecipeOutline, argument: Argument) -> int:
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

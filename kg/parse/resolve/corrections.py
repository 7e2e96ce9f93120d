"""The search under a user's corrections: each corrected step holds exactly the lines that it is said to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from kg.core import InputError
from kg.parse.resolve.builder import FlowBuilder
from kg.parse.resolve.choices import Choose, ResolverWeights
from kg.parse.resolve.kitchen import Kitchen, Mixture, bit_set, members, union
from kg.parse.resolve.outline import Outline
from kg.parse.resolve.reading import Reading
from kg.parse.resolve.search import BeamSearch
from kg.parse.steps import Manner

_WIDTH, _MARGIN = 8, 6.0
"""The beam within a corrected step, where a reading that looks unlikely may be the one that obeys."""

Wanted = dict[int, int]
"""By corrected step, in order, the ingredients that it is to hold."""
Guesses = Mapping[int, list[Mixture]]
"""By clause, what it takes although no word names it."""


def wanted_by_step(outline: Outline) -> Wanted:
    """Return the ingredients that each corrected step is to hold, in the order of the steps."""
    recipe, wanted = outline.recipe, Wanted()
    for correction in sorted(recipe.corrections, key=lambda each: each.step):
        step, holds, on_line = correction.step, correction.holds, outline.listing.on_line
        if (line := next((line for line in holds or () if not on_line.get(line)), None)) is not None:
            text = repr(recipe.ingredients[line][:80]) if 0 <= line < len(recipe.ingredients) else f"line {line + 1}"
            raise InputError(f"Step {step + 1} cannot hold {text}, which is not an ingredient of the recipe.")
        lines = bit_set(index for line in holds or () for index in on_line[line])
        if holds is not None and wanted.setdefault(step, lines) != lines:
            raise InputError(f"Two corrections disagree on what step {step + 1} holds. Remove one.")
    return wanted


def lacking(outline: Outline, wanted: int, held: int) -> int:
    """Return the wanted ingredients on lines of which none is held: salt stands for all of "salt and pepper"."""
    lines = {outline.ingredients[index].line for index in members(held & wanted)}
    return bit_set(index for index in members(wanted & ~held) if outline.ingredients[index].line not in lines)


class CorrectedSearch(BeamSearch):
    """Finds the best of the readings that obey. One that has to be mended by force pays for each change.

    `accepted` are the clauses before the newest correction, as they were read when the user saw them.
    """

    def __init__(self, weights: ResolverWeights, wanted: Wanted, guesses: Guesses, accepted: list[Reading]) -> None:
        super().__init__(weights)
        self._wanted, self._guesses, self._accepted = wanted, guesses, accepted

    def bounds(self, outline: Outline, number: int) -> tuple[int, float]:
        """Return the width and the margin of the beam."""
        return (_WIDTH, _MARGIN) if outline.clauses[number].step in self._wanted else super().bounds(outline, number)

    def oddities(self, reading: Reading) -> Iterator[str]:
        """Yield also each forced change, and a change to a clause that the user has let stand."""
        yield from super().oddities(reading)
        yield from ["mended by force"] * reading.forced
        if reading.number < len(self._accepted) and _named(reading) != _named(self._accepted[reading.number]):
            yield "accepted clause changed"

    def merge_key(self, kitchen: Kitchen) -> object:
        """Keep readings apart that hold different lines, since a later correction tells them apart."""
        return super().merge_key(kitchen), kitchen.in_step, *(mixture.held for mixture in kitchen.mixtures)

    def read(self, outline: Outline, number: int, kitchen: Kitchen, choose: Choose) -> Reading:
        """Read the clause as usual, and then take out what its step must not hold and put in what it lacks."""
        reading, clauses = super().read(outline, number, kitchen, choose), outline.clauses
        step = reading.clause.step
        wanted, guesses = self._wanted.get(step), self._guesses.get(number, ())
        if wanted is None and not guesses:
            return reading
        mended = reading if reading.result else Reading.begin(outline, number, kitchen)
        mended.utensils = reading.utensils
        for guess in guesses:
            found = [m for m in kitchen.mixtures if m.node == guess.node and m.status is guess.status]
            for mixture in [guess] if guess.raw else found[-1:]:
                _supply(mended, mixture)
        held = kitchen.in_step if number and clauses[number - 1].step == step else 0
        if wanted is not None:
            mended.restored = wanted & ~held
            _exclude(mended, wanted)
            if number + 1 == len(clauses) or clauses[number + 1].step != step:
                _complete(mended, wanted, held)
            mended.guessed = 0
        if mended.mixtures or reading.result:
            reading = mended
            reading.carry_out()
        reading.after = reading.after._replace(in_step=held | (reading.result.held if reading.result else 0))
        return reading


def _named(reading: Reading) -> set[str]:
    return {mixture.node for mixture in reading.mixtures if mixture not in reading.supplied}


def _supply(reading: Reading, mixture: Mixture) -> None:
    """Let the clause take something that none of its words names. What is made receives the rest."""
    if mixture in reading.mixtures:
        return
    line = mixture.foods if mixture.raw else 0
    reading.guessed, reading.used = reading.guessed | line, reading.used | line
    (reading.companions if line else reading.targets).append(mixture)
    reading.supplied.append(mixture)
    is_greasing = line & reading.outline.minor or (line and reading.clause.manner is Manner.READIES)
    reading.lining &= mixture.lining or bool(is_greasing)


def _exclude(reading: Reading, wanted: int) -> None:
    """Leave out each mixture with unwanted lines, or take only the wanted part of it if nothing else has that."""
    available = union(m.held for m in (*reading.mixtures, *reading.kitchen.mixtures) if not m.held & ~wanted)
    for mixture in [mixture for mixture in reading.mixtures if mixture.held & ~wanted]:
        reading.forced += 1
        part = mixture.held & wanted
        is_needed = part & ~available and (part & ~reading.outline.minor or not mixture.is_whole)
        is_most = 2 * part.bit_count() > mixture.held.bit_count()
        reading.exchange(mixture, _split(reading, mixture, part) if is_needed or is_most else None)


def _split(reading: Reading, mixture: Mixture, part: int) -> Mixture:
    """Return a part of the mixture. The rest stays in the kitchen, unless other mixtures have all of it."""
    others, rest = [other for other in reading.kitchen.mixtures if other is not mixture], mixture.held & ~part
    stays = mixture in reading.kitchen.mixtures and all(rest & ~other.held for other in others)
    reading.kitchen = reading.kitchen._replace(mixtures=(*others, mixture.only(rest)) if stays else tuple(others))
    return mixture.only(part)


def _complete(reading: Reading, wanted: int, held: int) -> None:
    """At the end of the step, bring in the mixtures that have most of what it lacks, and then single lines."""
    missing = lacking(reading.outline, wanted, held | union(map(reading.passed, reading.mixtures)))
    while missing and (source := _best_source(reading, wanted, missing)):
        part = source.held & wanted
        _supply(reading, source if part == source.held else _split(reading, source, part))
        reading.forced += 1 + (part != source.held)
        missing = lacking(reading.outline, missing, part)
    reading.forced += bool(missing)
    for mixture in reading.outline.raw(missing):
        _supply(reading, mixture)


def _best_source(reading: Reading, wanted: int, missing: int) -> Mixture | None:
    """Return the mixture that best makes up for the missing lines. More salt comes from its line instead."""
    kitchen, merits = reading.kitchen, {}
    for mixture in (*reversed(kitchen.mixtures), *reversed(kitchen.spent)):
        gives, unwanted = (mixture.held & missing).bit_count(), (mixture.held & ~wanted).bit_count()
        is_worth_it = mixture.held & missing & ~reading.outline.minor or (mixture.is_whole and not unwanted)
        if is_worth_it and gives > unwanted and mixture not in reading.mixtures:
            merits[mixture] = not unwanted, gives, mixture in kitchen.mixtures
    return max(merits, key=merits.__getitem__, default=None)


def better_places(built: FlowBuilder, wanted: Wanted, guesses: Guesses) -> Iterator[tuple[int, Mixture]]:
    """Yield an earlier clause for what a step was only given at its end: the milk goes in before the baking."""
    steps = defaultdict[int, list[tuple[Reading, int]]](list)
    for _, reading in built.stated():
        if reading.result and not reading.lining and reading.clause.step in wanted:
            steps[reading.clause.step].append((reading, reading.result.sources))
    for readings in steps.values():
        end, whole = readings[-1]
        placed = {guess.node for guess in guesses[end.number]}
        for mixture in (mixture for mixture in end.supplied if mixture.node not in placed):
            rivals = [each for each, sources in readings if not sources & ~whole and each.number > mixture.clause]
            if (best := max(rivals, key=lambda each: _welcome(each, mixture))) is not end:
                yield best.number, mixture


def _welcome(reading: Reading, mixture: Mixture) -> tuple[bool, ...]:
    """Return the reasons for a clause to take a mixture that it does not name, the weightiest first."""
    manner, is_alone = reading.clause.manner, len(reading.mixtures) - len(reading.supplied) < 2
    return (
        bool(reading.vague or reading.unlisted_foods),
        not mixture.raw and manner is Manner.ADDS and is_alone,
        bool(reading.raw_lines & (mixture.foods >> 1 | mixture.foods << 1)),
        manner in (Manner.ADDS, Manner.MIXES, Manner.COOKS),
    )

"""The search under a user's corrections: each corrected step holds exactly the lines that it is said to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from kg.core.errors import InputError
from kg.core.recipe import Recipe
from kg.parse.resolve.choices import Choose, ResolverWeights
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import Kitchen, Mixture, MixtureStatus, bit_set, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.search import BeamSearch, Hypothesis
from kg.parse.resolve.transitions import ClausePerformer, Transition
from kg.parse.steps.step_words import Manner

_WIDTH, _MARGIN = 8, 6.0
"""The beam within a corrected step, where a reading that looks unlikely may be the one that obeys."""


@dataclass(slots=True)
class Constraints:
    """What one search has to keep to."""

    wanted: dict[int, int] = field(default_factory=dict)
    """By step, the ingredients of the lines that it holds."""
    guesses: Mapping[int, Sequence[Mixture]] = field(default_factory=dict)
    """By clause, what it takes although no word names it."""
    accepted: Sequence[Hypothesis] = ()
    """How the clauses before the newest correction were read when the user saw them."""


def wanted_by_step(recipe: Recipe, outline: RecipeOutline) -> dict[int, int]:
    """Return the ingredients that each corrected step is to hold, in the order of the steps."""
    wanted: dict[int, int] = {}
    for correction in sorted(recipe.corrections, key=lambda each: each.step):
        if correction.holds is None:
            continue
        step, on_line = correction.step, outline.listing.on_line
        if (line := next((line for line in correction.holds if not on_line.get(line)), None)) is not None:
            text = repr(recipe.ingredients[line][:80]) if 0 <= line < len(recipe.ingredients) else f"line {line + 1}"
            raise InputError(f"Step {step + 1} cannot hold {text}, which is not an ingredient of the recipe.")
        lines = bit_set(index for line in correction.holds for index in on_line[line])
        if wanted.setdefault(step, lines) != lines:
            raise InputError(f"Two corrections disagree on what step {step + 1} holds. Remove one.")
    return wanted


def lacking(outline: RecipeOutline, wanted: int, held: int) -> int:
    """Return the wanted ingredients on lines of which none is held: salt stands for all of "salt and pepper"."""
    ingredients = outline.listing.ingredients
    lines = {ingredients[index].line for index in members(held & wanted)}
    return bit_set(index for index in members(wanted & ~held) if ingredients[index].line not in lines)


class CorrectedSearch(BeamSearch):
    """Finds the best of the readings that obey. One that has to be mended by force pays for each change."""

    def __init__(self, weights: ResolverWeights, constraints: Constraints) -> None:
        super().__init__(weights)
        self._constraints = constraints

    def performer(self, outline: RecipeOutline) -> ClausePerformer:
        """Return a performer whose every reading obeys."""
        return _ObedientPerformer(outline, self._constraints)

    def bounds(self, step: int) -> tuple[int, float]:
        """Return the width and the margin of the beam."""
        return (_WIDTH, _MARGIN) if step in self._constraints.wanted else super().bounds(step)

    def oddities(self, outline: RecipeOutline, transition: Transition) -> Iterator[str]:
        """Yield also each forced change, and a change to a clause that the user has let stand."""
        yield from super().oddities(outline, transition)
        args, accepted = transition.arguments, self._constraints.accepted
        yield from ["mended by force"] * args.forced
        if args.number < len(accepted) and _named(args) != _named(accepted[args.number].transition.arguments):
            yield "accepted clause changed"

    def merge_key(self, hypothesis: Hypothesis) -> object:
        """Keep readings apart that hold different lines, since a later correction tells them apart."""
        kitchen = hypothesis.transition.kitchen
        return super().merge_key(hypothesis), kitchen.in_step, *(mixture.held for mixture in kitchen.mixtures)


def _named(args: ClauseArguments) -> set[str]:
    return {mixture.node for mixture in args.mixtures if mixture not in args.supplied}


class _ObedientPerformer(ClausePerformer):
    """Reads each clause as usual, and then takes out what its step must not hold and puts in what it lacks."""

    def __init__(self, outline: RecipeOutline, constraints: Constraints) -> None:
        super().__init__(outline)
        self._constraints = constraints

    def perform(self, number: int, kitchen: Kitchen, choose: Choose) -> Transition:
        transition, clauses = super().perform(number, kitchen, choose), self.outline.clauses
        args, step = transition.arguments, clauses[number].step
        wanted, guesses = self._constraints.wanted.get(step), self._constraints.guesses.get(number, ())
        if wanted is None and not guesses:
            return transition
        if transition.result is None:
            args = ClauseArguments(
                number, args.clause, kitchen, kitchen.used, kitchen.last_taken, utensils=args.utensils
            )
        for guess in guesses:
            found = [m for m in kitchen.mixtures if m.node == guess.node and m.status is guess.status]
            for mixture in [guess] if guess.raw else found[-1:]:
                self._supply(args, mixture, is_guess=wanted is None)
        before = kitchen.in_step if number and clauses[number - 1].step == step else 0
        if wanted is not None:
            args.restored, args.guessed = wanted & ~before, 0
            self._exclude(args, wanted)
            if number + 1 == len(clauses) or clauses[number + 1].step != step:
                self._complete(args, wanted, before)
        if args.mixtures or transition.result:
            transition = self.carry_out(args)
        held = before | (transition.result.held if transition.result else 0)
        return replace(transition, kitchen=replace(transition.kitchen, in_step=held))

    def _supply(self, args: ClauseArguments, mixture: Mixture, is_guess: bool = False) -> None:
        """Let the clause take something that none of its words names. What is made receives the rest."""
        if mixture in args.mixtures:
            return
        if mixture.raw:
            args.guessed |= mixture.foods if is_guess else 0
            args.used |= mixture.foods
        (args.companions if mixture.raw else args.targets).append(mixture)
        args.supplied.append(mixture)
        is_greasing = mixture.lining or (mixture.raw and mixture.foods & self.outline.minor)
        args.lining &= bool(is_greasing) or (mixture.raw and args.clause.manner is Manner.READIES)

    def _exclude(self, args: ClauseArguments, wanted: int) -> None:
        """Leave out each mixture with unwanted lines, or take only the wanted part of it if nothing else has that."""
        available = 0
        for mixture in (*args.mixtures, *args.kitchen.mixtures):
            available |= 0 if mixture.held & ~wanted else mixture.held
        for mixture in [mixture for mixture in args.mixtures if mixture.held & ~wanted]:
            args.forced += 1
            part = mixture.held & wanted
            is_needed = part & ~available and (part & ~self.outline.minor or mixture.status is not MixtureStatus.WHOLE)
            is_most = 2 * part.bit_count() > mixture.held.bit_count()
            args.exchange(mixture, self._split(args, mixture, part) if is_needed or is_most else None)

    @staticmethod
    def _split(args: ClauseArguments, mixture: Mixture, part: int) -> Mixture:
        """Return a part of the mixture. The rest stays in the kitchen, unless other mixtures have all of it."""
        others = [other for other in args.kitchen.mixtures if other is not mixture]
        rest = mixture.held & ~part
        is_elsewhere = any(not rest & ~other.held for other in others)
        stays = [] if is_elsewhere or mixture not in args.kitchen.mixtures else [mixture.only(rest)]
        args.kitchen = replace(args.kitchen, mixtures=(*others, *stays))
        return mixture.only(part)

    def _complete(self, args: ClauseArguments, wanted: int, held: int) -> None:
        """At the end of the step, bring in the mixtures that have most of what it lacks, and then single lines."""
        outline = self.outline
        for mixture in args.mixtures:
            held |= self.effects.passed(args, mixture)
        missing = lacking(outline, wanted, held)
        while missing and (source := self._best_source(args, wanted, missing)):
            part = source.held & wanted
            self._supply(args, source if part == source.held else self._split(args, source, part))
            args.forced += 1 + (part != source.held)
            missing = lacking(outline, missing, part)
        args.forced += bool(missing)
        for index in members(missing):
            self._supply(args, outline.prepared[index])

    def _best_source(self, args: ClauseArguments, wanted: int, missing: int) -> Mixture | None:
        """Return the mixture that best makes up for the missing lines. More salt comes from its line instead."""

        def merit(mixture: Mixture) -> tuple[bool, int, bool]:
            return not mixture.held & ~wanted, (mixture.held & missing).bit_count(), mixture in args.kitchen.mixtures

        def may_give(mixture: Mixture) -> bool:
            gives, unwanted = mixture.held & missing, mixture.held & ~wanted
            if unwanted:
                return bool(gives & ~self.outline.minor) and gives.bit_count() > unwanted.bit_count()
            return bool(gives & ~self.outline.minor or (gives and mixture.status is MixtureStatus.WHOLE))

        rivals = (*reversed(args.kitchen.mixtures), *reversed(args.kitchen.spent))
        return max((m for m in rivals if m not in args.mixtures and may_give(m)), key=merit, default=None)

"""Carries out one clause in one kitchen, and asks at each open choice which candidate is meant."""

from dataclasses import dataclass, replace
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.choices import Choose
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.effects import ActionEffects
from kg.parse.resolve.implicit import ImplicitArguments
from kg.parse.resolve.kitchen import Kitchen, Mixture, MixtureStatus, TakenPortion, members
from kg.parse.resolve.line_candidates import GUESS
from kg.parse.resolve.outline import RecipeOutline, is_whole
from kg.parse.resolve.references import ReferenceResolver
from kg.parse.resolve.traits import MixtureTraits
from kg.parse.resolve.utensils import UtensilResolver
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.step_words import Manner
from kg.parse.steps.terms import Kind

_MOST_UNNAMED = 100


@dataclass(frozen=True, slots=True)
class Transition:
    """One reading of one clause, and the kitchen that it leaves."""

    arguments: ClauseArguments
    kitchen: Kitchen
    inputs: tuple[str, ...] = ()
    """Empty if the clause has nothing to act on, and so gives no action."""
    result: Mixture | None = None
    """None also for a setting, such as "lower the heat", which makes nothing."""


class ClausePerformer:
    """Performs the clauses of one recipe. It changes no kitchen, so any number of readings can share one."""

    def __init__(self, outline: RecipeOutline) -> None:
        self.outline = outline
        traits = MixtureTraits(outline)
        self._references = ReferenceResolver(outline, traits)
        self._implicit = ImplicitArguments(outline, traits)
        self._utensils = UtensilResolver(outline)
        self.effects = ActionEffects(outline)
        self._orders = [sorted(clause.arguments, key=_vagueness) for clause in outline.clauses]

    def perform(self, number: int, kitchen: Kitchen, choose: Choose) -> Transition:
        """Return the reading of the clause that the answers of `choose` lead to."""
        clause = self.outline.clauses[number]
        args = ClauseArguments(number, clause, kitchen, kitchen.used, kitchen.last_taken)
        if clause.setting:
            return self._setting(args, clause.setting)
        for argument in self._orders[number]:
            if argument.term.kind is Kind.EQUIPMENT:
                self._utensils.bring(args, argument)
            elif self._takes_part(args, argument):
                self._bring_food(args, argument, choose)
        if self._is_idle(args) and not clause.is_corrected:
            return Transition(args, kitchen)
        args.lining = self._utensils.gets_ready(args)
        self._add_ready_equipment(args)
        if not args.lining:
            self._implicit.complete(args, choose)
            self._take_unnamed(args)
            self._settle_vessel(args)
        if clause.is_corrected and not args.mixtures and not args.utensils:
            args.objects += kitchen.mixtures[-1:]
            args.utensils += [] if args.objects else [self._utensils.find(args, "vessel")]
        return self.carry_out(args)

    def carry_out(self, args: ClauseArguments) -> Transition:
        """Return what comes of a clause whose arguments are settled."""
        mixtures = args.mixtures
        present = {mixture.vessel for mixture in mixtures}
        inputs = [mixture.node for mixture in mixtures] + [u.node for u in args.utensils if u not in present]
        if not inputs:
            return Transition(args, args.kitchen)
        after = self.effects.after(args)
        return Transition(args, after, tuple(inputs), after.last)

    def _setting(self, args: ClauseArguments, appliance: str) -> Transition:
        """Read "lower the heat" as an action on the stove alone, which leaves the food at hand."""
        kitchen = args.kitchen
        utensil = self._utensils.find(args, appliance)
        args.utensils.append(utensil)
        args.tools = {a: utensil for a in args.clause.arguments if a.term.name == appliance}
        if utensil not in kitchen.utensils:
            kitchen = replace(kitchen, utensils=(utensil, *kitchen.utensils))
        return Transition(args, kitchen, (utensil.node,))

    def _takes_part(self, args: ClauseArguments, argument: Argument) -> bool:
        if argument.role is Role.VERB:
            return bool(argument.term.matches)
        if argument.role is Role.TOPIC:
            return not args.objects and argument.term.kind in (Kind.FOOD, Kind.MIXTURE)
        return argument.is_active

    def _bring_food(self, args: ClauseArguments, argument: Argument, choose: Choose) -> None:
        term, role = argument.term, argument.role
        found, traits = self._references.resolve(args, argument, choose)
        args.referents[argument] = found
        is_guess = GUESS in traits
        if (not found or is_guess) and term.food and role is not Role.TOPIC:
            args.unlisted_foods.append(term.food)
        if not found:
            args.vague |= term.kind in (Kind.MIXTURE, Kind.GROUP)
            args.unlisted_object |= role is Role.OBJECT and term.kind is Kind.FOOD
            return
        for mixture in found:
            if mixture.raw:
                self._take(args, argument, mixture.foods.bit_length() - 1)
                args.guessed |= mixture.foods if is_guess else 0
            elif role is not Role.TARGET and self._is_partly_used(args, argument, mixture):
                args.shared.append(mixture)
        if role is Role.TARGET:
            args.targets += found
        elif role in (Role.COMPANION, Role.VERB):
            args.companions += found
        else:
            args.objects += (mixture for mixture in found if mixture not in args.objects)

    @staticmethod
    def _is_partly_used(args: ClauseArguments, argument: Argument, mixture: Mixture) -> bool:
        if args.clause.manner is Manner.WORKS and mixture.status is MixtureStatus.WHOLE and not args.vessel:
            return grammar.is_share(argument.modifiers) and "of" in argument.modifiers
        return grammar.is_share(argument.modifiers)

    def _take(self, args: ClauseArguments, argument: Argument, ingredient: int) -> None:
        """Count the line as used, and add up how much of it has been."""
        share, earlier, part = self.outline.share(argument, ingredient), args.portion(ingredient), argument.term.part
        is_some = not is_whole(share) and (share is not None or grammar.is_share(argument.modifiers))
        if earlier or part or is_some:
            if share is None and not is_some and not part and "remaining" in argument.modifiers:
                total: float | None = 1.0
            elif share is None or (earlier and earlier.share is None):
                total = None
            else:
                total = share + ((earlier and earlier.share) or 0)
            parts = (earlier.parts if earlier else frozenset()) | ({part} if part else set())
            args.portions[ingredient] = TakenPortion(total, parts)
        if not args.used >> ingredient & 1:
            args.last_taken = ingredient
        args.used |= 1 << ingredient

    @staticmethod
    def _is_idle(args: ClauseArguments) -> bool:
        """Return True for an unknown verb that clearly acts on nothing, and for "meanwhile, make the sauce"."""
        clause, mixtures = args.clause, args.mixtures
        if not clause.known:
            is_named = any(found and a.term.kind in (Kind.FOOD, Kind.MIXTURE) for a, found in args.referents.items())
            is_worked = is_named and clause.follower in ("the", "preposition")
            is_new = any(mixture.raw for mixture in mixtures)
            return len(mixtures) < 2 and not is_new and not (mixtures and (args.utensils or is_worked))
        is_announcement = clause.apart or any(argument.role is Role.RESULT for argument in clause.arguments)
        return clause.action == "prepare" and is_announcement and not mixtures and not args.utensils

    def _add_ready_equipment(self, args: ClauseArguments) -> None:
        """Add the greasing of the tin, and the heat of the oven, that the clause names."""
        for utensil in args.utensils:
            inside = args.kitchen.inside(utensil)
            if inside and inside.lining and inside not in args.targets:
                args.targets.append(inside)
        if args.lining and not args.utensils and not args.mixtures and args.clause.action == "preheat":
            args.utensils.append(self._utensils.find(args, "oven"))

    def _take_unnamed(self, args: ClauseArguments) -> None:
        """Give all that no step names to a method that opens with "mix well"."""
        if args.mixtures or args.unlisted_foods or any(mixture.foods for mixture in args.kitchen.made()):
            return
        if args.vague or args.clause.manner in (Manner.MIXES, Manner.COOKS, Manner.STARTS):
            outline = self.outline
            for index in islice(
                members(outline.everything & ~args.used & ~outline.awaited[args.number]), _MOST_UNNAMED
            ):
                args.objects.append(outline.prepared[index])
                args.used |= 1 << index
                args.guessed |= 1 << index

    @staticmethod
    def _settle_vessel(args: ClauseArguments) -> None:
        """Let "the pan" be the one that the chosen receiver is in, whatever it was called before."""
        named = args.vessel
        if named is None or args.indefinite or any(mixture.vessel is named for mixture in args.mixtures):
            return
        own = next((mixture.vessel for mixture in args.targets if mixture.vessel and mixture.vessel.holds), None)
        if own and (args.new_vessel or own.kind != named.kind):
            args.utensils = [own if utensil is named else utensil for utensil in args.utensils]
            args.tools = {argument: own if tool is named else tool for argument, tool in args.tools.items()}
            args.vessel = own


def _vagueness(argument: Argument) -> tuple[int, bool]:
    """Return the sort key that resolves exact names first: "pour the mixture over the meat" does not pour the meat."""
    term = argument.term
    if term.kind is Kind.EQUIPMENT:
        return 0, False
    is_counted = term.kind is Kind.GROUP and not {"first", "next"}.isdisjoint(argument.modifiers)
    is_exact = term.kind is Kind.FOOD or is_counted or bool(term.matches or term.clues)
    return 1 if is_exact and argument.is_active else 2, argument.role is not Role.OBJECT

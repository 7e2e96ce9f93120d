"""Carries out one clause in one kitchen, and asks at each open choice which candidate is meant."""

from itertools import islice

from kg.parse.resolve.candidates import GUESS
from kg.parse.resolve.choices import Choose
from kg.parse.resolve.effects import Effects
from kg.parse.resolve.implicit import ImplicitRules
from kg.parse.resolve.kitchen import TakenPortion, bit_set, members
from kg.parse.resolve.outline import is_all
from kg.parse.resolve.references import Reference
from kg.parse.resolve.utensils import UtensilRules
from kg.parse.steps import Argument, Kind, Manner, Role

_MOST_UNNAMED = 100


class Reading(UtensilRules, ImplicitRules, Effects):
    """One reading of one clause."""

    def perform(self, choose: Choose) -> None:
        """Read the clause as the answers of `choose` say."""
        clause, kitchen = self.clause, self.kitchen
        if clause.setting:
            self._set(clause.setting)
            return
        for argument in sorted(clause.arguments, key=_vagueness):
            if argument.term.kind is Kind.EQUIPMENT:
                self.bring_utensil(argument)
            elif argument.is_active or self._takes_part(argument):
                self._bring_food(argument, choose)
        if self._is_idle() and not clause.is_corrected:
            return
        self.lining = self.gets_ready()
        for inside in filter(None, map(kitchen.inside, self.utensils)):  # The greasing of the tin, the oven's heat.
            self.targets += [inside] if inside.lining and inside not in self.targets else []
        if not self.lining:
            self.complete(choose)
            self._take_unnamed()
            self.settle_vessel()
        elif clause.action == "preheat" and not self.utensils and not self.mixtures:
            self.utensils.append(self.utensil("oven"))
        if clause.is_corrected and not self.mixtures and not self.utensils:
            self.objects += kitchen.mixtures[-1:]
            self.utensils += [] if self.objects else [self.utensil("vessel")]
        self.carry_out()

    def _set(self, appliance: str) -> None:
        """Read "lower the heat" as an action on the stove alone, which leaves the food at hand."""
        utensil = self.utensil(appliance)
        self.utensils, self.inputs = [utensil], [utensil.node]
        self.tools = {argument: utensil for argument in self.clause.arguments if argument.term.name == appliance}
        if utensil not in self.kitchen.utensils:
            self.after = self.kitchen._replace(utensils=(utensil, *self.kitchen.utensils))

    def _takes_part(self, argument: Argument) -> bool:
        """Return True for the listed butter of "butter the toast", and the beets of "when the beets are cool, peel"."""
        is_topic = argument.role is Role.TOPIC and not self.objects and argument.term.is_edible
        return is_topic or (argument.role is Role.VERB and bool(argument.term.matches))

    def _bring_food(self, argument: Argument, choose: Choose) -> None:
        term, role = argument.term, argument.role
        found, traits = Reference(self, argument).resolve(choose)
        self.referents[argument] = list(found)
        if (not found or GUESS in traits) and term.food and role is not Role.TOPIC:
            self.unlisted_foods.append(term.food)
        if not found:
            self.vague |= term.kind in (Kind.MIXTURE, Kind.GROUP)
            self.unlisted_object |= role is Role.OBJECT and term.kind is Kind.FOOD
        for mixture in found:
            if mixture.raw:
                self._take(argument, mixture.foods.bit_length() - 1)
                self.guessed |= mixture.foods if GUESS in traits else 0
            elif role is not Role.TARGET and argument.is_share:
                is_worked_whole = self.clause.manner is Manner.WORKS and mixture.is_whole and not self.vessel
                self.shared += [mixture] if "of" in argument.modifiers or not is_worked_whole else []
        if role in (Role.TARGET, Role.COMPANION, Role.VERB):
            (self.targets if role is Role.TARGET else self.companions).extend(found)
        else:
            self.objects += (mixture for mixture in found if mixture not in self.objects)

    def _take(self, argument: Argument, ingredient: int) -> None:
        """Count the line as used, and add up how much of it has been."""
        share, portion, part = self.outline.share(argument, ingredient), self.portion(ingredient), argument.term.part
        is_some = argument.is_share if share is None else not is_all(share)
        if portion or part or is_some:
            before, parts = portion or TakenPortion(0)
            total = None if share is None or before is None else share + before
            self.portions[ingredient] = TakenPortion(total, parts | {part} if part else parts)
        if not self.used >> ingredient & 1:
            self.last_taken, self.used = ingredient, self.used | 1 << ingredient

    def _is_idle(self) -> bool:
        """Return True for an unknown verb that clearly acts on nothing, and for "meanwhile, make the sauce"."""
        clause = self.clause
        if not clause.known:
            is_named = any(found and argument.term.is_edible for argument, found in self.referents.items())
            is_worked = self.utensils or (is_named and clause.follower in ("the", "preposition"))
            return len(self.mixtures) < 2 and not any(mixture.raw or is_worked for mixture in self.mixtures)
        is_announcement = clause.action == "prepare" and bool(clause.apart or clause.having(Role.RESULT))
        return is_announcement and not self.mixtures and not self.utensils

    def _take_unnamed(self) -> None:
        """Give all that no step names to a method that opens with "mix well" or "chill overnight"."""
        outline = self.outline
        if self.mixtures or self.unlisted_foods or any(mixture.foods for mixture in self.kitchen.made()):
            return
        if self.vague or self.clause.duration or self.clause.is_cooking or self.clause.manner is Manner.MIXES:
            free = outline.everything & ~self.used & ~outline.awaited[self.number]
            lines = bit_set(islice(members(free), _MOST_UNNAMED))
            self.objects += outline.raw(lines)
            self.used, self.guessed = self.used | lines, self.guessed | lines


def _vagueness(argument: Argument) -> tuple[int, bool]:
    """Return the sort key that resolves exact names first: "pour the mixture over the meat" does not pour the meat."""
    term = argument.term
    if term.kind is Kind.EQUIPMENT:
        return 0, False
    is_counted = term.kind is Kind.GROUP and not {"first", "next"}.isdisjoint(argument.modifiers)
    is_exact = term.matches or term.clues or term.kind is Kind.FOOD or is_counted
    return 1 if is_exact and argument.is_active else 2, argument.role is not Role.OBJECT

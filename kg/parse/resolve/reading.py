"""Carries out one clause in one kitchen, and asks at each open choice which candidate is meant."""

from collections.abc import Sequence
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.candidates import GUESS
from kg.parse.resolve.choices import Choose
from kg.parse.resolve.implicit import ImplicitRules
from kg.parse.resolve.kitchen import Taken, Utensil, bit_set, members
from kg.parse.resolve.outline import is_all
from kg.parse.resolve.references import Reference
from kg.parse.steps import Argument, Form, Kind, Manner, Role

_MOST_UNNAMED = 100


class Reading(ImplicitRules):
    """One reading of one clause. Its equipment is resolved by rules, since the labelled recipes say nothing of it."""

    def perform(self, choose: Choose) -> None:
        """Read the clause as the answers of `choose` say."""
        clause, kitchen = self.clause, self.kitchen
        if clause.setting:
            self._set(clause.setting)
            return
        for argument in sorted(clause.arguments, key=_vagueness):
            if argument.term.kind is Kind.EQUIPMENT:
                self._bring_utensil(argument)
            elif argument.is_active or self._takes_part(argument):
                self._bring_food(argument, choose)
        if self._is_idle() and not clause.is_corrected:
            return
        self.lining = self._gets_ready()
        for inside in filter(None, map(kitchen.inside, self.utensils)):  # The greasing of the tin, the oven's heat.
            self.targets += [inside] if inside.lining and inside not in self.targets else []
        if not self.lining:
            self.complete(choose)
            self._take_unnamed()
            self._settle_vessel()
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
            before, parts = portion or Taken(0)
            total = None if share is None or before is None else share + before
            self.portions[ingredient] = Taken(total, parts | {part} if part else parts)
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

    def _bring_utensil(self, argument: Argument) -> None:
        """Add the utensil that the argument names to the clause."""
        if not argument.is_active or (argument.alternative and self.utensils):
            return
        kind, modifiers, role = argument.term.name, argument.modifiers, argument.role
        if argument.plural and kind in ("bowl", "plate", "glass") and "the" not in modifiers:
            modifiers = ["new"]  # "Ladle into bowls" does not mean the mixing bowl.
        self.tools[argument] = utensil = self.utensil(kind, modifiers)
        is_new = utensil not in self.kitchen.utensils
        if role is Role.SOURCE and utensil.holds:
            self.emptied = utensil
        if role is Role.SOURCE and not is_new:
            return
        if utensil not in self.utensils:
            self.utensils.append(utensil)
        if role is Role.OBJECT and self.handled is None:
            self.handled = utensil
        is_used = argument.preposition == "using" and self.words.equipments.is_a(utensil.kind, "pan")
        if utensil.holds and self.vessel is None and (is_used or role in (Role.OBJECT, Role.TARGET)):
            self.vessel, self.new_vessel, self.indefinite = utensil, is_new, is_new and grammar.is_indefinite(modifiers)

    def utensil(self, kind: str, modifiers: Sequence[str] = ()) -> Utensil:
        """Return the utensil that is meant, or a new one. "The pan" may be the skillet; "another pan" is not."""
        holds = kind in self.words.holders or kind not in self.words.equipments
        is_new = grammar.is_indefinite(modifiers) and "same" not in modifiers and "prepared" not in modifiers
        known = None if holds and is_new else self._recall(kind, modifiers)
        twin = next((other for other in self.utensils if other.kind == kind and not is_new), None)
        return known or twin or Utensil(f"e{self.number}.{len(self.tools)}", kind, holds)

    def _gets_ready(self) -> bool:
        """Return True if the clause only prepares equipment, as in "Grease a tin" and "... and line with paper"."""
        has_food = any(mixture.foods & ~self.outline.media for mixture in self.companions)
        if has_food or self.unlisted_object or self.objects or self.targets:
            return False
        return self._readies(self.handled) if self.handled else self._goes_on_readying()

    def _settle_vessel(self) -> None:
        """Let "the pan" be the one that the chosen receiver is in, whatever it was called before."""
        named = self.vessel
        if named is None or self.indefinite or any(mixture.vessel is named for mixture in self.mixtures):
            return
        own = next((mixture.vessel for mixture in self.targets if mixture.vessel and mixture.vessel.holds), None)
        if own and (self.new_vessel or own.kind != named.kind):
            self.vessel, self.utensils = own, [own if utensil is named else utensil for utensil in self.utensils]
            self.tools = {argument: own if tool is named else tool for argument, tool in self.tools.items()}

    def _recall(self, kind: str, modifiers: Sequence[str]) -> Utensil | None:
        is_a, mixtures = self.words.equipments.is_a, self.kitchen.mixtures[::-1]
        is_definite = "the" in modifiers or "prepared" in modifiers or "same" in modifiers

        def suits(own: str) -> bool:
            return is_a(own, kind) or (is_definite and is_a(kind, own)) or (kind == "pan" and is_a(own, "baking_dish"))

        kin = [utensil for utensil in reversed(self.kitchen.utensils) if suits(utensil.kind)]
        is_tin = not kin and kind in ("pan", "dish", "tray", "baking_pan", "baking_dish")
        if is_tin or (kind in self.words.holders and any(word.endswith("ed") for word in modifiers)):
            # "The prepared dish" may have been called a pan when it was greased.
            ready = [m.vessel for m in mixtures if m.lining and m.vessel and m.vessel.holds]
            kin = [each for each in ready if each in kin] or (ready if is_tin or "prepared" in modifiers else []) or kin
        if not kin and is_definite and self.words.equipment_family(kind) == "pan":
            kin = [mixture.vessel for mixture in mixtures if mixture.hot and mixture.vessel]
        return next(iter(kin), None)

    def _readies(self, handled: Utensil) -> bool:
        """Decide for "grease a tin", "heat a pan", "dust the board with flour" and "put a rack in the oven"."""
        inside, last, action = self.kitchen.inside(handled), self.kitchen.last, self.clause.action
        is_a, kinds = self.words.is_a, (handled.kind, *self.words.equipments.ancestors(handled.kind))
        if inside and not inside.lining:
            return False
        if self.clause.manner is Manner.READIES or is_a(action, "coat"):
            return True
        if not handled.holds and is_a(action, "sprinkle", "adjust"):
            return bool(last and last.lining) or "wrapping" not in kinds
        if self.companions:
            return action == "prepare"
        if action in ("heat", "warm", "prepare") or not self.kitchen.made():
            return True
        if action == "cover":
            return self.indefinite or (self.new_vessel and "baking_sheet" in kinds)
        # "Put a plate on top and flip" gets nothing ready.
        return "plate" not in kinds and is_a(action, "place") and (self.indefinite or "rack" in kinds)

    def _goes_on_readying(self) -> bool:
        """Decide for "... and line with paper" and "preheat to 400°F". The ready equipment becomes the target."""
        clause, last, is_a = self.clause, self.kitchen.last, self.words.is_a
        if last and last.lining and not is_a(clause.action, "bake", "grill", "fry"):
            is_lining = (clause.action == "sprinkle" and self.companions) or clause.form is Form.GERUND
            is_readying = clause.manner is Manner.READIES or clause.action in ("dust", "set_aside")
            goes_on = is_readying or not (clause.opens_sentence or self.vessel)
            may_line = clause.manner is not Manner.ADDS or self.unlisted_foods or is_a(clause.action, "coat", "place")
            if is_lining or (goes_on and may_line):
                self.targets.append(last)
                return True
        return clause.action == "preheat" or (clause.manner is Manner.READIES and not last)


def _vagueness(argument: Argument) -> tuple[int, bool]:
    """Return the sort key that resolves exact names first: "pour the mixture over the meat" does not pour the meat."""
    term = argument.term
    if term.kind is Kind.EQUIPMENT:
        return 0, False
    is_counted = term.kind is Kind.GROUP and not {"first", "next"}.isdisjoint(argument.modifiers)
    is_exact = term.matches or term.clues or term.kind is Kind.FOOD or is_counted
    return 1 if is_exact and argument.is_active else 2, argument.role is not Role.OBJECT

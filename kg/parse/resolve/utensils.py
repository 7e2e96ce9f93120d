"""Which utensil a name means, and whether a clause only gets equipment ready."""

from collections.abc import Sequence

from kg.parse import grammar
from kg.parse.resolve.clause_state import ClauseState
from kg.parse.resolve.kitchen import Utensil
from kg.parse.steps import Argument, Form, Manner, Role


class UtensilRules(ClauseState):
    """Resolves the equipment of a clause. These are rules: the labelled recipes say nothing of equipment."""

    def bring_utensil(self, argument: Argument) -> None:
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

    def gets_ready(self) -> bool:
        """Return True if the clause only prepares equipment, as in "Grease a tin" and "... and line with paper"."""
        has_food = any(mixture.foods & ~self.outline.media for mixture in self.companions)
        if has_food or self.unlisted_object or self.objects or self.targets:
            return False
        return self._readies(self.handled) if self.handled else self._goes_on_readying()

    def settle_vessel(self) -> None:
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

"""Which utensil a name means, and whether a clause only gets equipment ready."""

from collections.abc import Sequence

from kg.parse import grammar
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import Kitchen, Utensil
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.step_words import Manner
from kg.parse.steps.verbs import Form


class UtensilResolver:
    """Resolves the equipment of one recipe. These are rules: the labelled recipes say nothing of equipment."""

    def __init__(self, outline: RecipeOutline) -> None:
        self._outline = outline
        self._words = outline.words
        self._equipments = outline.words.equipments

    def bring(self, args: ClauseArguments, argument: Argument) -> None:
        """Add the utensil that the argument names to the clause."""
        if not argument.is_active or (argument.alternative and args.utensils):
            return
        kind, modifiers = argument.term.name, argument.modifiers
        if argument.plural and kind in ("bowl", "plate", "glass") and "the" not in modifiers:
            modifiers = ["new"]  # "Ladle into bowls" does not mean the mixing bowl.
        args.tools[argument] = utensil = self.find(args, kind, modifiers)
        is_new = utensil not in args.kitchen.utensils
        if argument.role is Role.SOURCE:
            args.emptied = utensil if utensil.holds else args.emptied
            if not is_new:
                return
        if utensil not in args.utensils:
            args.utensils.append(utensil)
        if argument.role is Role.OBJECT and args.handled is None:
            args.handled = utensil
        is_used = argument.preposition == "using" and self._equipments.is_a(utensil.kind, "pan")
        if utensil.holds and args.vessel is None and (is_used or argument.role in (Role.OBJECT, Role.TARGET)):
            args.vessel, args.new_vessel = utensil, is_new
            args.indefinite = is_new and grammar.is_indefinite(modifiers)

    def find(self, args: ClauseArguments, kind: str, modifiers: Sequence[str] = ()) -> Utensil:
        """Return the utensil that is meant, or a new one. "The pan" may be the skillet; "another pan" is not."""
        holds = kind in self._words.holders or kind not in self._equipments
        is_new = grammar.is_indefinite(modifiers) and "same" not in modifiers and "prepared" not in modifiers
        known = None if holds and is_new else self._recall(args.kitchen, kind, modifiers)
        twin = next((other for other in args.utensils if other.kind == kind and not is_new), None)
        return known or twin or Utensil(f"e{args.number}.{len(args.tools)}", kind, holds)

    def gets_ready(self, args: ClauseArguments) -> bool:
        """Return True if the clause only prepares equipment, as in "Grease a tin" and "... and line with paper"."""
        if args.unlisted_object or args.objects or args.targets:
            return False
        if any(mixture.foods & ~(self._outline.reused | self._outline.fats) for mixture in args.companions):
            return False
        return self._readies(args, args.handled) if args.handled else self._goes_on_readying(args)

    def _recall(self, kitchen: Kitchen, kind: str, modifiers: Sequence[str]) -> Utensil | None:
        equipments = self._equipments
        is_definite = "the" in modifiers or "prepared" in modifiers or "same" in modifiers
        kin = [
            utensil
            for utensil in reversed(kitchen.utensils)
            if equipments.is_a(utensil.kind, kind)
            or (is_definite and equipments.is_a(kind, utensil.kind))
            or (kind == "pan" and equipments.is_a(utensil.kind, "baking_dish"))
        ]
        is_tin = not kin and (kind in ("pan", "dish", "tray", "baking_pan", "baking_dish"))
        if is_tin or (kind in self._words.holders and any(word.endswith("ed") for word in modifiers)):
            # "The prepared dish" may have been called a pan when it was greased.
            ready = [m.vessel for m in reversed(kitchen.mixtures) if m.lining and m.vessel and m.vessel.holds]
            if ready and (is_tin or "prepared" in modifiers or any(vessel in kin for vessel in ready)):
                return next((vessel for vessel in ready if vessel in kin), ready[0])
        if not kin and is_definite and self._words.equipment_family(kind) == "pan":
            kin = [m.vessel for m in reversed(kitchen.mixtures) if m.hot and m.vessel]
        return next(iter(kin), None)

    def _is(self, args: ClauseArguments, *kinds: str) -> bool:
        return any(self._words.actions.is_a(args.clause.action, kind) for kind in kinds)

    def _readies(self, args: ClauseArguments, handled: Utensil) -> bool:
        """Decide for "grease a tin", "heat a pan", "dust the board with flour" and "put a rack in the oven"."""
        inside, clause = args.kitchen.inside(handled), args.clause
        if inside and not inside.lining:
            return False
        if clause.manner is Manner.READIES or self._is(args, "coat"):
            return True
        if not handled.holds and self._is(args, "sprinkle", "adjust"):
            return bool(args.kitchen.last and args.kitchen.last.lining) or not self._equipments.is_a(
                handled.kind, "wrapping"
            )
        if args.companions:
            return clause.action == "prepare"
        if clause.action in ("heat", "warm", "prepare") or not args.kitchen.made():
            return True
        if clause.action == "cover":
            return args.indefinite or (args.new_vessel and self._equipments.is_a(handled.kind, "baking_sheet"))
        if self._equipments.is_a(handled.kind, "plate"):
            return False  # "Put a plate on top and flip."
        return self._is(args, "place") and (args.indefinite or self._equipments.is_a(handled.kind, "rack"))

    def _goes_on_readying(self, args: ClauseArguments) -> bool:
        """Decide for "... and line with paper" and "preheat to 400°F". The ready equipment becomes the target."""
        clause, last = args.clause, args.kitchen.last
        goes_on = (
            clause.manner is Manner.READIES
            or clause.action in ("dust", "set_aside")
            or (clause.action == "sprinkle" and bool(args.companions))
            or clause.form is Form.GERUND
            or not (clause.opens_sentence or args.vessel)
        )
        is_dusted = clause.action == "sprinkle" and args.companions
        is_lining = args.unlisted_foods or is_dusted or clause.form is Form.GERUND or self._is(args, "coat", "place")
        is_food_added = clause.manner is Manner.ADDS and not is_lining
        if last and last.lining and goes_on and not is_food_added and not self._is(args, "bake", "grill", "fry"):
            args.targets.append(last)
            return True
        return clause.action == "preheat" or (clause.manner is Manner.READIES and not last)

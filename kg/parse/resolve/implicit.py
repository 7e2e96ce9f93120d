"""What a clause involves without naming it: "cook until crisp" needs an object, and "add the milk" a receiver."""

from collections.abc import Iterator

from kg.parse import grammar
from kg.parse.resolve.choices import NOTHING, Choose, OpenChoice, Question, Referent, those_true
from kg.parse.resolve.clause_state import ClauseState
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, Utensil, union
from kg.parse.resolve.traits import clause_cues, rival_traits
from kg.parse.steps import Form, Kind, Manner, Role

_RIVALS = 6


class ImplicitRules(ClauseState):
    """Completes a clause from the kitchen. Rules leave out what no cook would choose, and the weights do the rest."""

    def complete(self, choose: Choose) -> None:
        """Give the clause its object, if it names none, and then what that object joins."""
        is_implicit, last = not self.objects, self.kitchen.last
        if last and (not last.sources or last.lining) and self._fills_last(last):
            (self.objects if is_implicit else self.targets).append(last)
            return
        if is_implicit and not self._find_object(last, choose):
            return
        joined: tuple[Mixture, ...] = ()
        if self._may_join(is_implicit) and (receivers := self._receivers()):
            is_needed = self._goes_into(receivers)
            joined = choose(lambda: self._ask("receiver", receivers, is_needed, is_implicit)).mixtures
        self.targets += joined or self._waiting_pan()

    def _find_object(self, last: Mixture | None, choose: Choose) -> bool:
        """Give the clause an object if it needs one. Return False if it then lacks nothing more."""
        clause = self.clause
        if last is None or self._needs_no_object():
            return False
        if food := self._to_be_fried(last):
            self.objects += choose(lambda: self._ask("object", food, is_needed=True)).mixtures
            self.targets.append(last)
            return False
        is_named = last in self.mixtures and not last.lining and not clause.opens_sentence
        if is_named and (clause.form is not Form.COMMAND or last.foods.bit_count() > 1):
            return False  # "..., stirring it into the eggs", where the eggs are in the last result.
        if self._goes_on(last):
            self.objects.append(last)
        elif rivals := self._unnamed_mixtures(with_empty=True):
            self.objects += choose(lambda: self._ask("object", rivals, is_needed=False)).mixtures
        return True

    def _fills_last(self, last: Mixture) -> bool:
        """Return True if the clause goes on with the empty pan or the water: "heat a pan and add the oil"."""
        clause = self.clause
        is_waiting = last.hot or ((not last.lining or not clause.opens_sentence) and last.vessel and last.vessel.holds)
        if not is_waiting or self.targets or clause.apart or self.vessel not in (None, last.vessel):
            return False
        if self.objects:
            return clause.manner is Manner.ADDS and not self.companions and _are_raw(self.objects)
        return _are_raw(self.companions) and not clause.having(Role.OBJECT)

    def _needs_no_object(self) -> bool:
        """Return True for "fill a pot with water", "make a roux with flour" and "make a well in the flour"."""
        clause, objects = self.clause, self.clause.having(Role.OBJECT)
        if self.handled and self.handled is self.vessel:
            is_begun = clause.action == "line" or "bottom" in clause.words
            return (self.indefinite or (self.new_vessel and is_begun)) and bool(self.companions or self.unlisted_foods)
        if self.unlisted_object and self.new_vessel and "sides" not in clause.words:
            return any(argument.term.name in self.words.staple_names for argument in objects)
        if clause.action == "prepare" and clause.having(Role.RESULT):
            return _are_raw(self.companions)
        has_food = any(argument.term.is_edible for argument in objects)
        is_worked = clause.follower == "a" and clause.manner is Manner.WORKS and not has_food
        return is_worked and any(not mixture.raw and not mixture.lining for mixture in self.targets)

    def _to_be_fried(self, last: Mixture) -> list[Mixture]:
        """Return what "Heat the oil. Fry until golden" may fry: the food that was made before, and not the oil."""
        if self.clause.family != "fry" or not last.medium or not last.is_whole or self.mixtures:
            return []
        rivals = [m for m in self._unnamed_mixtures() if m is not last and m.is_whole and not m.lining]
        # Butter is browned too.
        return [m for m in rivals if self.clause.action != "brown" or (m.foods & self.outline.main and not m.hot)]

    def _goes_on(self, last: Mixture) -> bool:
        """Return True if the verb surely acts on the last result: "..., stirring often", "drain and cool"."""
        clause = self.clause
        if last.lining or self.handled or self.unlisted_object or clause.apart or last in self.mixtures:
            return False
        if clause.opens_sentence:
            is_bare = all(a.term.kind is Kind.EQUIPMENT and a.role is not Role.OBJECT for a in clause.arguments)
            return is_bare and not self.indefinite and len(self.kitchen.made()) == 1
        is_next = last.clause == self.number - 1 and not last.lifted
        return is_next and all(argument.term.kind is Kind.PRONOUN for argument in clause.having(Role.OBJECT))

    def _unnamed_mixtures(self, with_empty: bool = False) -> list[Mixture]:
        """Return the mixtures that the clause has not named, the most recent first, without empty pans and tins."""
        kitchen, named = self.kitchen, self.mixtures
        others = [mixture for mixture in reversed(kitchen.mixtures) if mixture not in named]
        rivals = [mixture for mixture in others if mixture.sources or (with_empty and not mixture.lining)]
        is_emptied = self.vessel and not self.new_vessel and not kitchen.inside(self.vessel)
        traces = [mixture for mixture in kitchen.spent if mixture.vessel is self.vessel][-1:] if is_emptied else []
        return rivals[:_RIVALS] + [m for m in traces if m.last_action != "boil"]  # Drained water leaves none.

    def _may_join(self, is_implicit: bool) -> bool:
        """Return False if the clause says where its object goes, or moves it nowhere."""
        clause, words, objects = self.clause, self.words, self.objects
        if not objects or self.indefinite or any(mixture.sources and not mixture.raw for mixture in self.targets):
            return False
        if self.vessel:
            return True
        roles = {argument.role for argument in self.referents}
        is_placed = any(argument.role is Role.TARGET for argument in self.tools) and "top" not in clause.words
        if is_placed or (clause.action in words.receives and Role.COMPANION in roles):
            return False
        has_target = any(argument.term.kind is not Kind.PART for argument in clause.having(Role.TARGET))
        if not is_implicit:
            if _are_raw(objects) and self._stays_apart():
                return False
            if clause.manner not in (Manner.WORKS, Manner.TAKES) or has_target or not clause.known:
                return not clause.stays_at_hand
            is_onward = bool(grammar.ONWARD & clause.placings) or words.is_a(clause.action, "soak")
            return is_onward and any(mixture.raw for mixture in objects)
        # "Add the cheese and stir it in."
        is_stirred_in = clause.family == "mix_in" and not has_target and objects[0].joined and not clause.opens_sentence
        if is_stirred_in or clause.form in (Form.GERUND, Form.PURPOSE) or self.targets or clause.action == "season":
            return False
        if clause.is_cooking:
            return not objects[0].hot and words.action_family(objects[0].last_action) != "bake"
        return (clause.manner is Manner.ADDS and Role.COMPANION not in roles) or Role.TARGET in roles

    def _stays_apart(self) -> bool:
        """Return True if the clause's new foods join nothing: "whip the cream", "spread the mustard on the bread"."""
        clause = self.clause
        if targets := [a for a, found in self.referents.items() if found and a.role is Role.TARGET]:
            # "Add the tomatoes in their juice" has not said where they go.
            return not clause.is_cooking and not (clause.is_put_in and targets[0].preposition == "in")
        if clause.action == "season":
            return bool(self.objects[0].foods & ~self.outline.minor)
        if clause.action not in self.words.alone or "top" in clause.words:
            return False
        return not grammar.TARGETS.intersection(clause.words) - ({"in", "on", "over"} - clause.placings) - {"to"}

    def _receivers(self) -> list[Mixture]:
        """Return the mixtures that suit the clause's vessel, and its way of cooking."""
        clause, first = self.clause, self.objects[0]
        rivals = [m for m in self._unnamed_mixtures() if not self.vessel or self._may_be_in(self.vessel, m)]
        if not clause.is_cooking or any(argument.role is Role.TARGET for argument in self.referents):
            return rivals
        if _are_raw(self.objects):
            return list(filter(self._may_cook_raw, rivals))
        if self.vessel or any(mixture.raw for mixture in self.objects):
            return rivals
        if not first.lifted and (first.hot or (self.is_pan(first.vessel) and first is self.kitchen.last)):
            # What is in its pan already can only move to fresh fat.
            return [m for m in rivals if m.medium and m.is_whole and m.clause > first.clause]
        is_dry_heat = clause.family == "bake" or self.words.is_a(clause.action, "warm")
        return [mixture for mixture in rivals if not is_dry_heat or mixture.is_whole]

    def _may_be_in(self, vessel: Utensil, mixture: Mixture) -> bool:
        """Return False if the vessel cannot hold the mixture: "place the ribs in roasting pan" finds no sauce there."""
        family, clause = self.words.equipment_family, self.clause
        if not self.new_vessel or grammar.ON_TOP & clause.placings:
            return True
        if mixture.vessel:
            return family(mixture.vessel.kind) == family(vessel.kind) or clause.family != "move"
        return mixture.hot if self.is_pan(vessel) else not self.words.is_a(clause.action, "place")

    def _may_cook_raw(self, mixture: Mixture) -> bool:
        """Return False if a new food cannot be cooked in the mixture: "fry the bacon" in a pot of boiled potatoes."""
        if self.clause.family in ("bake", "grill") or not (mixture.hot or self.is_pan(mixture.vessel)):
            return False
        is_boiled = self.clause.family == "fry" and self.words.families(mixture.done) & {"boil", "fry"} == {"boil"}
        is_fat = not any(other.foods & ~self.outline.fats for other in self.objects)
        return mixture.medium or not mixture.is_whole or not (is_fat or is_boiled)

    def _goes_into(self, rivals: list[Mixture]) -> bool:
        """Return True for "stir into the skillet", where the skillet holds something else: it has to join something."""
        if not self.vessel or any(mixture.vessel is self.vessel for mixture in self.mixtures):
            return False
        named = next(argument for argument, tool in self.tools.items() if tool is self.vessel)
        is_same = "same" in named.modifiers
        is_pointed_to = named.preposition in ("to", "into") or is_same or "the" in named.modifiers
        inside = next((m for m in rivals if m.vessel is self.vessel or (is_same and m.hot and not m.vessel)), None)
        if not is_pointed_to or named.role is not Role.TARGET or inside is None:
            return False
        return is_same or (inside.hot and inside.status is not MixtureStatus.SPENT)

    def _ask(self, question: Question, rivals: list[Mixture], is_needed: bool, is_implicit: bool = False) -> OpenChoice:
        outline, named = self.outline, self.mixtures
        foods, sources = union([m.foods for m in named]), union([m.sources for m in named])
        twins = outline.twins(foods & ~self.kitchen.used)
        candidates = [] if is_needed and not self.unlisted_object else [NOTHING]
        for mixture, traits in rival_traits(self, rivals):
            if foods and mixture.sources and not mixture.sources & ~sources:
                traits.append("adds nothing")
            if twins & mixture.sources:
                traits.append("has another line of it")
            candidates.append(Referent((mixture,), traits))
        cues = outline.cues.get(self.number) or outline.cues.setdefault(self.number, clause_cues(self))
        return OpenChoice(question, self.number, [*cues, *self._cues_of_names(foods, is_implicit)], candidates)

    def _cues_of_names(self, foods: int, is_implicit: bool) -> Iterator[str]:
        """Yield the cues that depend on what the clause's names turned out to mean."""
        outline, clause, last, named = self.outline, self.clause, self.kitchen.last, self.mixtures
        is_added, has_raw_target = clause.manner is Manner.ADDS, any(mixture.raw for mixture in self.targets)
        of_last = [a for a, found in self.referents.items() if found == [last] and a.role is Role.OBJECT]
        in_last = (outline.mentioned[argument] for argument in of_last if argument.term.kind is Kind.FOOD)
        flags = {
            "object hot": self.objects and self.objects[0].hot,
            "object just joined": last and last.joined and last in self.objects,
            "object only in part named": last and not all(outline.goes_by(last, lines) for lines in in_last),
            "boils pasta": not is_added and foods & ~self.kitchen.used & outline.pasta,
            "seasons a raw food": is_added and any(m.raw for m in self.objects) and clause.having(Role.COMPANION),
            "at hand is named": last in named,
            "raw target": has_raw_target,
            "works on a raw target": has_raw_target and (clause.manner is Manner.WORKS or self.unlisted_object),
            "made target": any(not mixture.raw and not mixture.lining for mixture in self.targets),
            "found companion": self.companions,
            "unlisted object": self.unlisted_object,
            "vague": self.vague,
            "empty pan waits": last and not last.sources and last.hot,
        }
        yield f"{clause.manner} {'raw' if all(m.raw for m in named) else 'made'} {min(len(named), 2)}"
        yield from those_true(flags)
        if is_implicit:
            is_placed = grammar.TARGETS & clause.placings
            yield "object unnamed, but placed" if is_placed else "neither object nor place named"

    def _waiting_pan(self) -> list[Mixture]:
        """Return the empty pan, tin or pot of water that the clause's food goes into, if one is waiting."""
        clause, kitchen, named = self.clause, self.kitchen, self.mixtures
        empty = [mixture for mixture in reversed(kitchen.mixtures) if not mixture.sources and mixture not in named]
        if self.indefinite or not empty:
            return []
        unlisted = {argument.term.name for argument in clause.having(Role.TARGET) if argument.term.kind is Kind.FOOD}
        meant = [m for m in empty if (self.vessel and m.vessel is self.vessel) or (m.hot and unlisted & m.names)]
        if meant or self.vessel or clause.apart or self.targets or any(m.hot or m.lining for m in named):
            return meant[:1]
        pan, is_added = empty[0], clause.manner is Manner.ADDS
        if pan is not kitchen.last:
            is_cooked = clause.manner is Manner.COOKS or clause.action == "boil"
            joins = is_cooked and pan.hot and pan in kitchen.mixtures[-3:]
        elif pan.hot:
            joins = ((is_added or clause.is_cooking) and not self.companions) or not self.objects
        else:
            joins = is_added and not self.companions and pan.vessel is not None and pan.vessel.holds
        return [pan] if joins else []


def _are_raw(mixtures: list[Mixture]) -> bool:
    """Return True if there are some, and all come straight from the list."""
    return bool(mixtures) and all(mixture.raw for mixture in mixtures)

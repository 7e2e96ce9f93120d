"""Carries out clauses in a `Kitchen`, and writes down each as an action of a `Draft`."""

from dataclasses import replace

from kg.parse import grammar
from kg.parse.resolve.draft import Draft
from kg.parse.resolve.kitchen import Kitchen, Mixture, pooled
from kg.parse.resolve.pantry import Pantry, is_active
from kg.parse.resolve.references import References
from kg.parse.resolve.scene import Scene
from kg.parse.resolve.unspoken import Unspoken
from kg.parse.steps.clauses import Clause
from kg.parse.steps.listing import LONGEST_LINE
from kg.parse.steps.mentions import Mention, Role
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term


class Cook:
    """Follows one recipe."""

    def __init__(self, draft: Draft, pantry: Pantry, vocabulary: StepWords) -> None:
        self._draft = draft
        self._pantry = pantry
        self._vocabulary = vocabulary
        self._kitchen = Kitchen(draft.add_equipment, vocabulary)
        self._references = References(self._kitchen, pantry, vocabulary)
        self._unspoken = Unspoken(self._kitchen, pantry, vocabulary)
        self.resolved: dict[Term, list[str]] = {}
        """The nodes that each name has meant."""
        self.unmade: list[Term] = []
        """The names of mixtures that nothing in the kitchen answered to: the bread in "serve with bread"."""

    def perform(self, clause: Clause) -> None:
        """Add the clause's action, unless it has nothing to act on."""
        self._pantry.begin(clause)
        scene = Scene(clause)
        topic: list[Mixture] = []
        for mention in sorted(clause.mentions, key=_vagueness):
            if mention.term.kind is Kind.EQUIPMENT:
                self._bring_utensil(mention, scene)
            elif is_active(mention):
                self._bring_food(mention, scene)
            elif mention.role is Role.VERB and self._is_on_food(scene):
                scene.companions += self._references.resolve(replace(mention, role=Role.COMPANION), clause, [])
            elif mention.role is Role.TOPIC and not scene.objects and mention.term.kind in (Kind.FOOD, Kind.MIXTURE):
                topic = self._references.resolve(mention, clause, [])
        if not clause.known and len(scene.mixtures) < 2 and not any(m.raw for m in scene.mixtures + topic):
            return
        if clause.action == "prepare" and clause.apart and not scene.mixtures and not scene.utensils:
            return  # "Meanwhile, make the sauce" only says what comes next.
        scene.objects += [mixture for mixture in topic if mixture.raw]
        self._unspoken.complete(scene, topic)
        if scene.vague and not scene.mixtures and not self._kitchen.made() and not scene.strangers:
            # A method that opens with "mix well" means all that it never names.
            unnamed = self._pantry.free()
            self._draft.inferred.update(unnamed)
            scene.objects += map(self._pantry.take, unnamed)
        if scene.mixtures or scene.utensils:
            self._act(scene)

    def _is_on_food(self, scene: Scene) -> bool:
        """ "Salt the meat" uses the listed salt. The butter of "butter a tin" is seldom the listed one."""
        return scene.handled is None and (bool(scene.objects) or not self._kitchen.is_getting_ready)

    def _bring_utensil(self, mention: Mention, scene: Scene) -> None:
        if not is_active(mention) or (mention.alternative and scene.utensils):
            return
        modifiers = mention.modifiers
        if mention.plural and not modifiers and mention.term.name in ("bowl", "plate", "glass"):
            modifiers = ["new"]  # "Ladle into bowls" does not mean the mixing bowl.
        utensil, new = self._kitchen.utensil(mention.term.name, modifiers)
        self.resolved[mention.term] = [utensil.node]
        if mention.role is Role.SOURCE:
            scene.emptied |= utensil.holds
            if not new:
                return
        scene.utensils.append(utensil)
        if mention.role is Role.OBJECT and scene.handled is None:
            scene.handled = utensil
        is_place = mention.role in (Role.OBJECT, Role.TARGET) or (
            mention.preposition == "using" and self._vocabulary.equipments.is_a(utensil.kind, "pan")
        )
        if utensil.holds and scene.vessel is None and is_place:
            scene.vessel, scene.new_vessel, scene.indefinite = utensil, new, grammar.is_indefinite(modifiers)

    def _bring_food(self, mention: Mention, scene: Scene) -> None:
        term, taken = mention.term, scene.mixtures
        if scene.vessel and term.kind is Kind.PART and mention.role is Role.TARGET:
            return
        if scene.vessel and scene.vessel is not scene.handled and scene.clause.manner is Manner.ADDS:
            taken += filter(None, [self._kitchen.inside(scene.vessel)])
        found = self._references.resolve(mention, scene.clause, taken)
        if not found:
            self._note_missing(mention, scene)
            return
        self.resolved[term] = [node for mixture in found for node in self._meant(term, mixture)]
        if (
            scene.clause.action == "discard"
            and mention.role is Role.OBJECT
            and term.kind is Kind.FOOD
            and not term.part
        ):
            scene.discards += [node for node in self.resolved[term] if node[0] == "i"]
        found = [self._as_described(mixture, mention, scene.clause) for mixture in found]
        if mention.role is Role.TARGET:
            scene.targets += found
            return
        if mention.role is Role.COMPANION:
            scene.companions += found
        else:
            scene.objects += found
        if mention.role is Role.OBJECT:
            scene.named.update(match.ingredient for match in term.matches)
        if grammar.is_share(mention.modifiers):
            scene.shared += [mixture for mixture in found if not mixture.raw]

    def _meant(self, term: Term, mixture: Mixture) -> list[str]:
        """Return the ingredients of the mixture that the term names, or else the mixture's own node."""
        inside = [match for match in term.matches if match.ingredient in mixture.foods]
        named = [m.ingredient for m in inside if m.fit == inside[0].fit and term.kind is Kind.FOOD]
        ingredients = self._pantry.listing.ingredients
        return [ingredients[index].id for index in (mixture.foods if mixture.raw else named)] or [mixture.node]

    def _note_missing(self, mention: Mention, scene: Scene) -> None:
        term = mention.term
        if term.food:
            scene.strangers.append(term.food)
        if term.kind is Kind.MIXTURE:
            self.unmade.append(term)
        scene.vague |= term.kind in (Kind.MIXTURE, Kind.GROUP)
        scene.unlisted_object |= mention.role is Role.OBJECT and term.kind is Kind.FOOD

    def _as_described(self, mixture: Mixture, mention: Mention, clause: Clause) -> Mixture:
        """ "Add the chopped onion" chops it, if neither its line nor a step has."""
        if not mixture.raw or mixture.done or mention.term.kind is not Kind.FOOD:
            return mixture
        listing, vocabulary = self._pantry.listing, self._vocabulary
        for action, verb in vocabulary.described(mention.modifiers).items():
            line = listing.lines[listing.ingredients[min(mixture.foods)].line]
            if (
                verb not in line[:LONGEST_LINE].lower()
                and verb not in vocabulary.as_bought
                and vocabulary.actions.state(action)
            ):
                mixture = replace(mixture, node=self._draft.add(action, [mixture.node], verb, clause.step).id)
        return mixture

    def _act(self, scene: Scene) -> None:
        clause, mixtures = scene.clause, scene.mixtures
        present = {mixture.vessel for mixture in mixtures}
        inputs = [mixture.node for mixture in mixtures] + [u.node for u in scene.utensils if u not in present]
        node = self._draft.add(clause.action, inputs, clause.verb, clause.step)
        node.scene, node.result = scene, (result := self._result(scene, node.id))
        used_up = [mixture for mixture in mixtures if mixture not in scene.shared]
        for mixture in scene.shared:
            mixture.left_over = True
        if rest := self._left_behind(scene, result):
            self._kitchen.put(rest, used_up)
        result.medium = self._is_medium(result)
        self._kitchen.put(result, used_up)

    def _result(self, scene: Scene, node: str) -> Mixture:
        clause, mixtures, vocabulary = scene.clause, scene.mixtures, self._vocabulary
        result = Mixture(
            node, pooled(mixtures), done=frozenset({clause.action}), last_action=clause.action, lining=scene.lining
        )
        result.aside = clause.action in vocabulary.puts_by
        for mixture in mixtures:
            result.names |= mixture.names
            result.done |= mixture.done
            if mixture.raw:
                result.names |= vocabulary.mixture_labels.keys() & self._pantry.section_words(min(mixture.foods))
        result.names |= {m.term.name for m in clause.mentions if m.role is Role.RESULT and m.term.kind is Kind.MIXTURE}
        vessels = [m.vessel for m in scene.targets + scene.objects if m.vessel and (m.vessel.holds or scene.lining)]
        result.vessel = scene.vessel or next(iter(vessels + (scene.utensils if scene.lining else [])), None)
        on_stove = clause.manner in (Manner.COOKS, Manner.STARTS) and not vocabulary.actions.is_a(clause.action, "bake")
        stays_hot = not result.aside and any(m.hot for m in mixtures if m.vessel in (result.vessel, None))
        is_heated = scene.lining and "heat" in (clause.temperature or "")
        result.hot = on_stove or stays_hot or is_heated or self._is_fat_in_pan(scene, result)
        return result

    def _is_fat_in_pan(self, scene: Scene, result: Mixture) -> bool:
        """ "Pour the oil into a skillet" is as good as heating it."""
        equipments, vessel = self._vocabulary.equipments, scene.vessel
        if vessel is None or not equipments.is_a(vessel.kind, "pan") or equipments.is_a(vessel.kind, "baking_pan"):
            return False
        is_fat = bool(result.foods) and all(self._pantry.is_a(index, self._vocabulary.fats) for index in result.foods)
        return is_fat and not scene.lining and not result.aside

    def _is_medium(self, mixture: Mixture) -> bool:
        reused = self._vocabulary.reused
        return mixture.hot and all(self._pantry.is_a(index, reused) for index in mixture.foods)

    def _left_behind(self, scene: Scene, result: Mixture) -> Mixture | None:
        """ "Remove the chicken" takes the chicken away, and leaves the rest in the pan: if nothing else, the fat."""
        source = scene.objects[0] if len(scene.objects) == 1 else None
        if source is None or source.raw or not self._takes_out(scene, source):
            return None
        named = source.foods & scene.named
        seasonings = self._vocabulary.mixture_kinds["seasoning"].made_with
        if named and all(self._pantry.is_a(index, seasonings) for index in named):
            # Fishing out a bay leaf leaves the stew at hand.
            result.aside, result.hot = False, source.hot
            return None
        result.vessel, result.hot = scene.vessel, False
        rest = source.foods - named if named else self._fat_in(source)
        if not rest:
            return None
        result.foods -= rest
        left = replace(source, foods=rest, left_over=True)
        left.medium = self._is_medium(left)
        return left

    @staticmethod
    def _takes_out(scene: Scene, source: Mixture) -> bool:
        action = scene.clause.action
        if action == "transfer":
            return source.hot and scene.handled is None and bool(scene.utensils) and scene.vessel is not source.vessel
        if action in ("remove", "reserve"):
            moves = scene.named or scene.emptied or (scene.utensils and scene.handled is None)
            return bool(moves and (source.hot or source.vessel))
        return (
            action == "drain"
            and not scene.named
            and source.hot
            and not any(m.role is Role.OBJECT for m in scene.clause.mentions)
        )

    def _fat_in(self, source: Mixture) -> frozenset[int]:
        fats = frozenset(index for index in source.foods if self._pantry.is_a(index, self._vocabulary.fats))
        return fats if source.hot and fats != source.foods else frozenset()


def _vagueness(mention: Mention) -> tuple[int, bool]:
    """Exact names are resolved first, so that "pour the mixture over the meat" does not pour the meat."""
    term = mention.term
    if term.kind is Kind.EQUIPMENT:
        return 0, False
    is_exact = term.kind is Kind.FOOD or bool(term.matches or term.clues)
    return 1 if is_exact and is_active(mention) else 2, mention.role is not Role.OBJECT

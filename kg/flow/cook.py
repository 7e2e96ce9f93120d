"""Carries out clauses in a `Kitchen`, and writes down each as an action of a `Draft`."""

from dataclasses import dataclass, field, replace

from kg.flow.draft import Draft
from kg.flow.kitchen import Kitchen, Mixture, Utensil, members
from kg.flow.pantry import Pantry, counts, is_share
from kg.flow.references import References
from kg.foods.food import Food
from kg.text import grammar
from kg.text.clauses import Clause, Mention, Role
from kg.text.step_words import Manner, StepWords
from kg.text.terms import Kind
from kg.text.verbs import Form


@dataclass(slots=True)
class Scene:
    """What one clause involves."""

    clause: Clause
    manner: Manner
    objects: list[Mixture] = field(default_factory=list)
    targets: list[Mixture] = field(default_factory=list)
    companions: list[Mixture] = field(default_factory=list)
    shared: list[Mixture] = field(default_factory=list)
    """Those of which only some is used."""
    named: int = 0
    """The ingredients that its objects name, a bit each."""
    utensils: list[Utensil] = field(default_factory=list)
    vessel: Utensil | None = None
    new_vessel: bool = False
    handled: Utensil | None = None
    """The equipment that is itself the object: "grease a tin"."""
    lacks: list[Food | None] = field(default_factory=list)
    unlisted_object: bool = False

    @property
    def mixtures(self) -> list[Mixture]:
        """All that goes in, once each."""
        return list(dict.fromkeys(self.objects + self.targets + self.companions))


class Cook:
    """Follows one recipe."""

    def __init__(self, draft: Draft, pantry: Pantry, vocabulary: StepWords) -> None:
        self._draft = draft
        self._pantry = pantry
        self._vocabulary = vocabulary
        self._kitchen = Kitchen(draft, vocabulary)
        self.references = References(self._kitchen, pantry, vocabulary)

    def perform(self, clause: Clause) -> None:
        """Add the clause's action, unless it has nothing to act on."""
        scene = Scene(clause, self._vocabulary.manner(clause.action))
        for mention in clause.mentions:
            self._pantry.note(mention)
        # Objects first, so that a target is not taken for the same mixture.
        for mention in sorted(clause.mentions, key=lambda m: (m.role is not Role.OBJECT, not m.term.matches)):
            if mention.term.kind is Kind.EQUIPMENT:
                self._bring_utensil(mention, scene)
            elif mention.role is Role.OTHER and mention.term.name in self._vocabulary.food_verbs:
                self._bring_verbal_food(mention, scene)
            elif counts(mention):
                self._bring_food(mention, scene)
        if not clause.known and not any(mixture.raw for mixture in scene.mixtures) and len(scene.mixtures) < 2:
            return
        lining = self._is_lining(scene)
        self._bring_unspoken(scene, lining)
        if scene.mixtures or scene.utensils:
            self._act(scene, lining)

    def _bring_utensil(self, mention: Mention, scene: Scene) -> None:
        if mention.role in (Role.TOPIC, Role.OTHER, Role.RESULT) or "or" in mention.modifiers:
            return
        utensil, new = self._kitchen.utensil(mention.term.name, mention.modifiers)
        if mention.role is Role.SOURCE and not new:
            return
        scene.utensils.append(utensil)
        if mention.role is Role.OBJECT and scene.handled is None:
            scene.handled = utensil
        if utensil.holds and scene.vessel is None and mention.role in (Role.OBJECT, Role.TARGET):
            scene.vessel, scene.new_vessel = utensil, new

    def _bring_verbal_food(self, mention: Mention, scene: Scene) -> None:
        """ "Salt the meat" uses the listed salt. The butter of "butter a tin" is seldom the listed one."""
        if scene.handled is None and mention.term.matches:
            scene.companions += self.references.resolve(replace(mention, role=Role.COMPANION), scene.clause, [])

    def _bring_food(self, mention: Mention, scene: Scene) -> None:
        term = mention.term
        found = self.references.resolve(mention, scene.clause, scene.mixtures)
        if not found:
            if term.kind in (Kind.FOOD, Kind.MIXTURE, Kind.GROUP):
                scene.lacks.append(term.food)
                scene.unlisted_object |= mention.role is Role.OBJECT and term.kind is Kind.FOOD
            return
        found = [self._as_described(mixture, mention, scene.clause) for mixture in found]
        if mention.role is Role.OBJECT:
            scene.objects += found
            scene.named |= sum(1 << match.ingredient for match in term.matches)
        elif mention.role is Role.TARGET:
            scene.targets += found
        elif mention.role is Role.COMPANION:
            scene.companions += found
        elif not scene.objects:
            scene.objects += found
        if is_share(mention) and mention.role is not Role.TARGET:
            scene.shared += [mixture for mixture in found if not mixture.raw]

    def _as_described(self, mixture: Mixture, mention: Mention, clause: Clause) -> Mixture:
        """ "Add the chopped onion" chops it, if neither its line nor a step has."""
        if not mixture.raw or mention.term.kind is not Kind.FOOD:
            return mixture
        index = next(members(mixture.foods))
        line = self._pantry.listing.lines[self._pantry.listing.ingredients[index].line].lower()
        for action, verb in self.references.participles(mention).items():
            if not mixture.done and verb not in line and self._vocabulary.actions.state(action):
                mixture = replace(mixture, node=self._draft.add(action, [mixture.node], verb, clause.step).id)
        return mixture

    def _is_lining(self, scene: Scene) -> bool:
        """Whether the clause only gets equipment ready: "grease a tin", "heat a pan", "and line with paper"."""
        if scene.objects or scene.targets or scene.unlisted_object:
            return False
        if scene.handled is None:
            last = self._kitchen.mixtures[-1] if self._kitchen.mixtures else None
            goes_on = scene.manner is Manner.READIES or (not scene.clause.opens_sentence and not scene.vessel)
            if (
                last
                and last.lining
                and goes_on
                and (scene.manner is not Manner.ADDS or scene.clause.action in ("dust", "coat", "brush", "place"))
            ):
                scene.targets.append(last)
                return True
            return scene.clause.action == "preheat" or (scene.manner is Manner.READIES and not last)
        inside = self._kitchen.inside(scene.handled)
        if inside and not inside.lining:
            return False
        if scene.manner is Manner.READIES or self._vocabulary.actions.is_a(scene.clause.action, "coat"):
            return True
        if scene.clause.action in ("heat", "warm", "prepare") or self._kitchen.at_hand is None:
            return not scene.companions
        is_placed = scene.clause.action in ("place", "arrange", "adjust", "remove") and not scene.companions
        return is_placed and (scene.new_vessel or self._vocabulary.equipments.is_a(scene.handled.kind, "rack"))

    def _bring_unspoken(self, scene: Scene, lining: bool) -> None:
        """What the clause involves without naming it: the contents of its vessel, and what is at hand."""
        kitchen = self._kitchen
        named = scene.mixtures
        for utensil in scene.utensils:
            inside = kitchen.inside(utensil)
            if inside and inside not in named and (inside.lining or utensil is scene.vessel):
                is_object = utensil is scene.handled and not inside.lining and not scene.objects
                (scene.objects if is_object else scene.targets).append(inside)
        if lining:
            if not scene.utensils and not scene.mixtures and scene.clause.action == "preheat":
                scene.utensils.append(kitchen.utensil("oven")[0])
        elif not scene.objects and not (scene.unlisted_object and self._starts_anew(scene)):
            self._bring_object(scene)
        elif self._needs_target(scene) and (target := self._unspoken_target(scene)):
            scene.targets.append(target)

    def _starts_anew(self, scene: Scene) -> bool:
        """ "Boil water in a pot" starts something, though water is not listed. "Add water" does not."""
        return scene.vessel is not None or bool(scene.targets) or scene.manner is Manner.STARTS or scene.clause.apart

    def _bring_object(self, scene: Scene) -> None:
        """ "Cook until crisp", "season with salt", "pour into the tin"."""
        kitchen, clause = self._kitchen, scene.clause
        topics = (m for m in clause.mentions if m.role is Role.TOPIC and m.term.kind in (Kind.FOOD, Kind.MIXTURE))
        topic = [mixture for mention in topics for mixture in self.references.resolve(mention, clause, [])]
        last = kitchen.mixtures[-1] if kitchen.mixtures else None
        if last and last.lining and last.hot and not scene.utensils and scene.manner is Manner.ADDS:
            topic = topic or [last]
        is_filled = scene.handled is not None and scene.handled is scene.vessel and bool(scene.companions)
        is_filled = is_filled or (scene.handled is not None and scene.new_vessel and scene.manner is Manner.STARTS)
        if is_filled or (clause.apart and scene.mixtures):
            return
        if found := topic or list(filter(None, [kitchen.at_hand])):
            scene.objects += found
        elif not scene.mixtures and scene.manner in (Manner.MIXES, Manner.COOKS, Manner.STARTS) and not scene.lacks:
            scene.lacks.append(None)

    def _needs_target(self, scene: Scene) -> bool:
        """Whether the objects join something that the clause does not name."""
        clause, manner = scene.clause, scene.manner
        if any(not target.raw for target in scene.targets) or clause.apart:
            return False
        if scene.vessel:
            # "Add to the pan" where no pan has been spoken of means the one on the heat.
            at_hand = self._kitchen.at_hand
            is_implied = at_hand is not None and at_hand.vessel is None and not at_hand.aside
            return (
                scene.new_vessel
                and is_implied
                and clause.action in ("add", "return", "stir", "stir_in")
                and (
                    not any(
                        m.term.kind is Kind.EQUIPMENT and {"a", "an", "another"} & set(m.modifiers)
                        for m in clause.mentions
                    )
                )
            )
        all_raw = all(mixture.raw for mixture in scene.mixtures)
        if manner is Manner.ADDS:
            if scene.targets or (
                scene.companions
                and not self._vocabulary.actions.is_a(clause.action, "mix_in")
                and clause.action != "add"
            ):
                return False
            if self._vocabulary.actions.is_a(clause.action, "move") and scene.utensils:
                return False
            return all_raw or clause.action not in ("serve", "season", "transfer", "place", "coat", "repeat")
        if manner is Manner.MIXES:
            return all_raw and len(scene.mixtures) == 1 and clause.action in ("stir", "mix", "fold", "toss", "blend")
        return manner in (Manner.COOKS, Manner.STARTS)

    def _unspoken_target(self, scene: Scene) -> Mixture | None:
        others = [mixture for mixture in reversed(self._kitchen.mixtures) if mixture not in scene.mixtures]
        if scene.manner in (Manner.COOKS, Manner.STARTS):
            pan = next((mixture for mixture in others[:2] if mixture.hot and not mixture.aside), None)
            if pan is None or scene.utensils or any(m.hot for m in scene.objects):
                return None
            is_waiting = pan.lining or not pan.foods
            return pan if is_waiting or (scene.manner is Manner.COOKS and pan is others[0]) else None
        usable = [
            mixture
            for mixture in others
            if not mixture.lining or (mixture.vessel and mixture.vessel.holds and mixture is others[0])
        ]
        if all(mixture.raw for mixture in scene.objects):
            return next(iter(usable), None)
        is_top = any(m.hot or m.vessel for m in scene.objects) and scene.objects[0] is self._kitchen.at_hand
        return (
            None
            if is_top and scene.clause.action not in ("add", "stir_in", "fold_in", "pour_over", "return")
            else next(iter(usable), None)
        )

    def _act(self, scene: Scene, lining: bool) -> None:
        clause, mixtures = scene.clause, scene.mixtures
        present = {mixture.vessel for mixture in mixtures}
        inputs = [mixture.node for mixture in mixtures] + [u.node for u in scene.utensils if u not in present]
        node = self._draft.add(clause.action, inputs, clause.verb, clause.step)
        node.clause, node.lacks, node.has_food = clause, scene.lacks, not lining
        result = self._result(scene, node.id, lining)
        used_up = [mixture for mixture in mixtures if mixture not in scene.shared]
        for mixture in scene.shared:
            mixture.left_over = True
        if rest := self._left_behind(scene, result):
            self._kitchen.put(rest, used_up)
        self._kitchen.put(result, used_up)

    def _result(self, scene: Scene, node: str, lining: bool) -> Mixture:
        clause, mixtures = scene.clause, scene.mixtures
        result = Mixture(node, lining=lining, aside=clause.action in self._vocabulary.puts_by)
        for mixture in mixtures:
            result.foods |= mixture.foods
            result.names |= mixture.names
            result.done |= mixture.done
        result.done |= {clause.action}
        result.names |= {m.term.name for m in clause.mentions if m.role is Role.RESULT and m.term.kind is Kind.MIXTURE}
        for mixture in mixtures:
            if mixture.raw:
                result.names |= self._vocabulary.mixture_labels.keys() & self._pantry.section_words(
                    next(members(mixture.foods))
                )
        base = next((m for m in scene.targets + scene.objects if m.vessel and (m.vessel.holds or lining)), None)
        result.vessel = scene.vessel or (base.vessel if base else None)
        if lining and result.vessel is None:
            result.vessel = next(iter(scene.utensils), None)
        on_stove = scene.manner in (Manner.COOKS, Manner.STARTS) and not self._vocabulary.actions.is_a(
            clause.action, "bake"
        )
        stays_hot = any(m.hot for m in mixtures if m.vessel is result.vessel) and not result.aside
        result.hot = on_stove or stays_hot or (lining and "heat" in (clause.temperature or ""))
        return result

    def _left_behind(self, scene: Scene, result: Mixture) -> Mixture | None:
        """ "Remove the chicken" leaves the oil in the pan, and takes the chicken away."""
        source = scene.objects[0] if len(scene.objects) == 1 else None
        if source is None or source.raw or not scene.named or not source.foods & ~scene.named:
            return None
        moves = scene.clause.action == "transfer" and scene.vessel is not source.vessel and source.hot
        if not (moves or scene.clause.action in ("remove", "reserve")) or not (source.hot or source.vessel):
            return None
        result.foods &= scene.named | ~source.foods
        result.vessel, result.hot = scene.vessel, False
        return replace(source, foods=source.foods & ~scene.named, left_over=True)

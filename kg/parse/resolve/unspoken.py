"""What a clause involves without naming it: "cook until crisp" needs an object, and "add the milk" a target."""

from kg.parse.resolve.kitchen import Kitchen, Mixture
from kg.parse.resolve.pantry import Pantry
from kg.parse.resolve.scene import Scene
from kg.parse.steps.mentions import Role
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind
from kg.parse.steps.verbs import Form

_HEATING = (Manner.COOKS, Manner.STARTS)


class Unspoken:
    """Completes scenes from the state of the kitchen."""

    def __init__(self, kitchen: Kitchen, pantry: Pantry, vocabulary: StepWords) -> None:
        self._kitchen = kitchen
        self._pantry = pantry
        self._vocabulary = vocabulary

    def complete(self, scene: Scene, topic: list[Mixture]) -> None:
        """`topic` is what the sentence says that it is about: "when the beets are cool, peel"."""
        scene.lining = self._gets_ready(scene) if scene.handled else self._goes_on_getting_ready(scene)
        self._add_contents(scene)
        if scene.lining:
            if not scene.utensils and not scene.mixtures and scene.clause.action == "preheat":
                scene.utensils.append(self._kitchen.utensil("oven")[0])
            return
        if not scene.objects and not self._stands_alone(scene):
            scene.objects += topic or self._object(scene)
            if not self._is_bare_addition(scene) and not self._is_frying(scene):
                return
        if self._needs_target(scene) and (target := self._target(scene)):
            scene.targets.append(target)

    def _is(self, scene: Scene, *kinds: str) -> bool:
        return any(self._vocabulary.actions.is_a(scene.clause.action, kind) for kind in kinds)

    def _has_food(self, scene: Scene) -> bool:
        """Whether more is involved than the fat or flour that a tin is got ready with."""
        reused = self._vocabulary.reused | self._vocabulary.fats
        foods = (index for mixture in scene.companions for index in mixture.foods)
        return bool(scene.objects or scene.targets) or not all(self._pantry.is_a(index, reused) for index in foods)

    def _gets_ready(self, scene: Scene) -> bool:
        """ "Grease a tin", "heat a pan", "dust the board with flour", "put a rack in the oven"."""
        assert scene.handled
        inside = self._kitchen.inside(scene.handled)
        if self._has_food(scene) or scene.unlisted_object or (inside and not inside.lining):
            return False
        equipments, kind = self._vocabulary.equipments, scene.handled.kind
        if scene.clause.manner is Manner.READIES or self._is(scene, "coat"):
            return True
        if not scene.handled.holds and not equipments.is_a(kind, "wrapping") and self._is(scene, "sprinkle", "adjust"):
            return True
        if scene.companions:
            return False
        if scene.clause.action in ("heat", "warm", "prepare") or self._kitchen.at_hand is None:
            return True
        if scene.clause.action == "cover":
            return scene.indefinite or (scene.new_vessel and equipments.is_a(kind, "baking_sheet"))
        if equipments.is_a(kind, "plate"):
            return False  # "Put a plate on top and flip."
        return self._is(scene, "place") and (scene.indefinite or equipments.is_a(kind, "rack"))

    def _goes_on_getting_ready(self, scene: Scene) -> bool:
        """ "... and line with paper", "preheat to 400°F"."""
        clause = scene.clause
        if self._has_food(scene) or scene.unlisted_object:
            return False
        last = self._kitchen.mixtures[-1] if self._kitchen.mixtures else None
        goes_on = (
            clause.manner is Manner.READIES
            or clause.action in ("dust", "set_aside")
            or not (clause.opens_sentence or scene.vessel)
        )
        is_food_added = clause.manner is Manner.ADDS and not (scene.strangers or self._is(scene, "coat", "place"))
        if last and last.lining and goes_on and not is_food_added and not self._is(scene, "bake", "grill", "fry"):
            scene.targets.append(last)
            return True
        return clause.action == "preheat" or (clause.manner is Manner.READIES and not last)

    def _add_contents(self, scene: Scene) -> None:
        """The vessel brings what is in it, and an oven its heat."""
        named = scene.mixtures
        for utensil in scene.utensils:
            inside = self._kitchen.inside(utensil)
            if inside and inside not in named and (inside.lining or utensil is scene.vessel):
                is_object = utensil is scene.handled and not inside.lining and not scene.objects
                (scene.objects if is_object else scene.targets).append(inside)

    def _stands_alone(self, scene: Scene) -> bool:
        """ "Boil water in a pot" and "line a tin with pastry" leave what is at hand alone. "Add water" does not."""
        clause = scene.clause
        if scene.unlisted_object:
            # Only what is already there can be transferred: in "slide the tortilla onto a plate", the dish itself.
            if self._is(scene, "transfer", "spoon", "invert", "divide", "spread") and not clause.apart:
                return False
            return bool(scene.vessel or scene.targets) or clause.manner is Manner.STARTS or clause.apart
        if scene.handled and scene.handled is scene.vessel and (scene.companions or scene.strangers):
            return True
        if scene.handled and scene.new_vessel and clause.manner is Manner.STARTS:
            return True
        return bool(scene.mixtures) and (clause.apart or (clause.action == "prepare" and not scene.targets))

    def _object(self, scene: Scene) -> list[Mixture]:
        """ "Cook until crisp", "season with salt", "pour into the tin"."""
        mixtures = self._kitchen.mixtures
        if mixtures and mixtures[-1].lining and mixtures[-1].hot and scene.clause.manner is Manner.ADDS:
            return [] if scene.utensils else mixtures[-1:]
        made = self._kitchen.made(with_empty=True)
        stays = scene.clause.manner is Manner.WORKS or (
            scene.clause.action == "return" and not scene.clause.opens_sentence
        )
        if made and made[0] in scene.targets and scene.vessel and stays:
            return []
        if self._is_frying(scene) or scene.targets:
            made = [m for m in made if m not in scene.targets and not (m.medium and self._is_frying(scene))] or made
        scene.vague |= not made and not scene.mixtures and scene.clause.manner in (Manner.MIXES, *_HEATING)
        return [m for m in made if not m.left_over][:1] if scene.targets else made[:1]

    def _is_frying(self, scene: Scene) -> bool:
        """ "Heat the oil. Fry until golden" fries what was made before, in the oil."""
        return self._is(scene, "fry") and scene.clause.action != "brown"

    def _is_bare_addition(self, scene: Scene) -> bool:
        """ "Crush the noodles and stir in", "sprinkle on top"."""
        if scene.targets or scene.companions or scene.utensils or scene.strangers or scene.clause.opens_sentence:
            return False
        is_added = any(self._vocabulary.manner(mixture.last_action) is Manner.ADDS for mixture in scene.objects)
        if is_added or scene.clause.form is not Form.COMMAND:
            return False
        return self._is(scene, "stir_in", "fold_in", "mix_in", "pour_over", "sprinkle", "scatter", "drizzle") or (
            scene.clause.action == "add"
        )

    def _needs_target(self, scene: Scene) -> bool:
        """Whether the objects join something that the clause does not name."""
        clause = scene.clause
        if clause.apart or any(not target.raw for target in scene.targets):
            return False
        if scene.vessel:
            # "Add to the pan", where no pan has been spoken of, means the one on the heat.
            pan = self._kitchen.latest(lambda mixture: mixture not in scene.mixtures and not mixture.lining)
            is_implied = pan is not None and pan.vessel is None and not pan.aside
            return is_implied and not scene.indefinite and clause.action in ("add", "return", "stir", "stir_in")
        is_raw = all(mixture.raw for mixture in scene.mixtures)
        if clause.manner is Manner.MIXES:
            return is_raw and len(scene.mixtures) == 1 and clause.action in ("stir", "mix", "fold", "toss", "blend")
        return self._adds_to_something(scene, is_raw) if clause.manner is Manner.ADDS else clause.manner in _HEATING

    def _adds_to_something(self, scene: Scene, is_raw: bool) -> bool:
        """ "Sprinkle the nuts" does. In "sprinkle the fish with salt" and "stuff the peppers", the object receives."""
        clause = scene.clause
        if scene.targets or (scene.utensils and self._is(scene, "move") and clause.action != "return"):
            return False
        if any(m.role is Role.COMPANION and m.term.kind is not Kind.EQUIPMENT for m in clause.mentions):
            return self._is(scene, "mix_in") or clause.action in ("add", "pour_in")
        if clause.action in self._vocabulary.receives:
            return False
        return is_raw or clause.action not in ("serve", "transfer", "place", "repeat")

    def _target(self, scene: Scene) -> Mixture | None:
        named = scene.mixtures
        others = [mixture for mixture in reversed(self._kitchen.mixtures) if mixture not in named]
        if scene.clause.manner in _HEATING:
            return self._hot_pan(scene, others)
        is_raw = all(mixture.raw for mixture in scene.objects)
        if not is_raw and scene.objects[0] is self._kitchen.at_hand:
            # "Spread the batter evenly" moves nothing.
            is_settled = scene.objects[0].hot or scene.objects[0].vessel
            if is_settled and not (self._is_bare_addition(scene) or self._is(scene, "mix_in", "top", "return", "add")):
                return None
        for mixture in others:
            is_ready = mixture is others[0] and mixture.vessel and mixture.vessel.holds
            if is_ready if mixture.lining else not mixture.left_over or mixture.hot or not is_raw:
                return mixture
        return None

    @staticmethod
    def _hot_pan(scene: Scene, others: list[Mixture]) -> Mixture | None:
        """ "Saute the onion" uses the pan that is on the heat. "Melt the butter" does so only if that is empty."""
        pan = next((mixture for mixture in others[:2] if mixture.hot and not mixture.aside), None)
        if pan is None or scene.utensils or any(mixture.hot for mixture in scene.objects):
            return None
        if pan.lining or not pan.foods:
            return pan
        is_free = pan is others[0] or pan.medium
        return (
            pan
            if is_free and (scene.clause.manner is Manner.COOKS or (pan.medium and scene.clause.action == "boil"))
            else None
        )

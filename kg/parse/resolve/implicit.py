"""What a clause involves without naming it: "cook until crisp" needs an object, and "add the milk" a receiver."""

from kg.parse import grammar
from kg.parse.resolve.choices import NOTHING, Choose, OpenChoice, Question, Referent
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.cues import clause_cues, placings
from kg.parse.resolve.kitchen import Mixture, MixtureStatus
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.receivers import ReceiverCandidates, unnamed_mixtures
from kg.parse.resolve.traits import MixtureTraits
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.step_words import Manner
from kg.parse.steps.terms import Kind
from kg.parse.steps.verbs import Form


class ImplicitArguments:
    """Completes the clauses of one recipe from the state of the kitchen."""

    def __init__(self, outline: RecipeOutline, traits: MixtureTraits) -> None:
        self._outline = outline
        self._words = outline.words
        self._traits = traits
        self._receivers = ReceiverCandidates(outline)
        self._cues: dict[int, list[str]] = {}

    def complete(self, args: ClauseArguments, choose: Choose) -> None:
        """Give the clause its object, if it names none, and then what that object joins."""
        is_implicit, last = not args.objects, args.kitchen.last
        if last and (not last.sources or last.lining) and self._fills_last(args, last):
            (args.objects if is_implicit else args.targets).append(last)
            return
        if is_implicit and self._needs_no_object(args):
            return
        if is_implicit and (food := self._to_be_fried(args)):
            args.objects += choose(lambda: self._choice("object", args, food)).mixtures
            args.targets += args.kitchen.mixtures[-1:]
            return
        if is_implicit:
            if self._goes_on(args):
                args.objects += args.kitchen.mixtures[-1:]
            elif self._has_last(args):
                return
            elif rivals := unnamed_mixtures(args, with_empty=True):
                args.objects += choose(lambda: self._choice("object", args, rivals)).mixtures
        joined: tuple[Mixture, ...] = ()
        if receivers := self._receivers.possible(args, is_implicit):
            joined = choose(lambda: self._choice("receiver", args, receivers, is_implicit)).mixtures
        args.targets += joined or self._waiting_pan(args)

    def _needs_no_object(self, args: ClauseArguments) -> bool:
        """Return True for "fill a pot with water", "make a roux with flour" and "make a well in the flour"."""
        clause = args.clause
        if args.handled and args.handled is args.vessel:
            is_medium = not any(m.foods & ~(self._outline.reused | self._outline.fats) for m in args.companions)
            is_begun = is_medium and clause.action in ("fill", "heat", "boil")
            is_begun |= clause.action == "line" or "bottom" in clause.words
            return (args.indefinite or (args.new_vessel and is_begun)) and bool(args.companions or args.unlisted_foods)
        if args.unlisted_object and args.new_vessel and "sides" not in clause.words:
            return any(a.role is Role.OBJECT and a.term.name in self._words.staple_names for a in clause.arguments)
        if clause.action == "prepare" and any(argument.role is Role.RESULT for argument in clause.arguments):
            return bool(args.companions) and all(mixture.raw for mixture in args.companions)
        has_food = any(a.role is Role.OBJECT and a.term.kind in (Kind.FOOD, Kind.MIXTURE) for a in clause.arguments)
        is_worked = clause.manner is Manner.WORKS and clause.follower == "a" and not has_food
        return is_worked and any(not m.raw and not m.lining for m in args.targets)

    def _to_be_fried(self, args: ClauseArguments) -> list[Mixture]:
        """Return what "Heat the oil. Fry until golden" may fry: the food that was made before, and not the oil."""
        last, action = args.kitchen.last, args.clause.action
        is_frying = self._words.action_family(action) == "fry"
        if not is_frying or last is None or not last.medium or last.status is not MixtureStatus.WHOLE or args.mixtures:
            return []
        rivals = unnamed_mixtures(args, with_empty=False)
        if action == "brown":  # Butter is browned too.
            rivals = [m for m in rivals if m.foods & self._outline.main and not m.hot]
        return [m for m in rivals if m is not last and m.status is MixtureStatus.WHOLE and not m.lining]

    def _fills_last(self, args: ClauseArguments, last: Mixture) -> bool:
        """Return True if the clause goes on with the empty pan or the water: "heat a pan and add the oil"."""
        clause = args.clause
        is_waiting = last.hot or ((not last.lining or not clause.opens_sentence) and last.vessel and last.vessel.holds)
        if not is_waiting or args.targets or clause.apart or args.vessel not in (None, last.vessel):
            return False
        if args.objects:
            return clause.manner is Manner.ADDS and not args.companions and all(m.raw for m in args.objects)
        is_seasoned = bool(args.companions) and all(mixture.raw for mixture in args.companions)
        return is_seasoned and all(argument.role is not Role.OBJECT for argument in clause.arguments)

    @staticmethod
    def _has_last(args: ClauseArguments) -> bool:
        """Return True for "..., stirring it into the eggs", where the eggs are in the last result: it lacks nothing."""
        last, clause = args.kitchen.last, args.clause
        if last is None or last not in args.mixtures or last.lining or clause.opens_sentence:
            return False
        return clause.form is not Form.COMMAND or last.foods.bit_count() > 1

    @staticmethod
    def _goes_on(args: ClauseArguments) -> bool:
        """Return True if the verb surely acts on the last result: "..., stirring often", "drain and cool"."""
        last, clause = args.kitchen.last, args.clause
        if last is None or last.lining or args.handled or args.unlisted_object or clause.apart:
            return False
        if last in args.mixtures:
            return False
        if clause.opens_sentence:
            is_bare = all(a.term.kind is Kind.EQUIPMENT and a.role is not Role.OBJECT for a in clause.arguments)
            return is_bare and not args.indefinite and len(args.kitchen.made()) == 1
        if last.clause != args.number - 1 or last.lifted:
            return False
        return all(a.role is not Role.OBJECT or a.term.kind is Kind.PRONOUN for a in clause.arguments)

    def _choice(
        self, question: Question, args: ClauseArguments, rivals: list[Mixture], is_implicit: bool = False
    ) -> OpenChoice:
        if args.number not in self._cues:
            self._cues[args.number] = clause_cues(self._outline, args.number)
        named = args.mixtures
        foods = sources = 0
        for mixture in named:
            foods, sources = foods | mixture.foods, sources | mixture.sources
        is_needed = _goes_into_contents(args, rivals) if question == "receiver" else self._to_be_fried(args)
        candidates = [] if is_needed and not args.unlisted_object else [NOTHING]
        for mixture, traits in zip(rivals, self._traits.ranked(args, rivals), strict=True):
            candidates.append(Referent((mixture,), traits + self._relation(args, foods, sources, mixture)))
        cues = self._cues[args.number] + self._state(args, foods)
        if is_implicit:
            is_placed = not grammar.TARGETS.isdisjoint(placings(args.clause))
            cues.append("object unnamed, but placed" if is_placed else "neither object nor place named")
        return OpenChoice(question, args.number, cues, candidates)

    def _state(self, args: ClauseArguments, foods: int) -> list[str]:
        """Return the cues that depend on what the clause's names turned out to mean."""
        outline, last = self._outline, args.kitchen.last
        named = args.mixtures
        raw = sum(mixture.raw for mixture in named)
        cues = [f"{args.clause.manner.value} {'raw' if raw == len(named) else 'made'} {min(len(named), 2)}"]
        flags = {
            "object hot": args.objects and args.objects[0].hot,
            "object just joined": any(mixture.joined and mixture is last for mixture in args.objects),
            "object only in part named": any(
                a.role is Role.OBJECT and a.term.kind is Kind.FOOD and found == (last,) and not self._is_called(a, last)
                for a, found in args.referents.items()
            ),
            "boils pasta": args.clause.manner is not Manner.ADDS and foods & ~args.kitchen.used & outline.pasta,
            "seasons a raw food": any(m.raw for m in args.objects)
            and args.clause.manner is Manner.ADDS
            and any(a.role is Role.COMPANION for a in args.clause.arguments),
            "at hand is named": last in named,
            "raw target": (has_raw_target := any(mixture.raw for mixture in args.targets)),
            "works on a raw target": has_raw_target and (args.clause.manner is Manner.WORKS or args.unlisted_object),
            "made target": any(not mixture.raw and not mixture.lining for mixture in args.targets),
            "found companion": args.companions,
            "unlisted object": args.unlisted_object,
            "vague": args.vague,
            "empty pan waits": last and not last.sources and last.hot,
        }
        return cues + [name for name, holds in flags.items() if holds]

    def _is_called(self, argument: Argument, mixture: Mixture | None) -> bool:
        return mixture is not None and self._outline.goes_by(mixture, self._outline.mentioned[argument])

    def _relation(self, args: ClauseArguments, foods: int, sources: int, mixture: Mixture) -> list[str]:
        """Describe how the mixture stands to the foods that the clause has so far."""
        if not foods or not mixture.sources:
            return []
        traits = [] if mixture.sources & ~sources else ["adds nothing"]
        if self._outline.twins(foods & ~args.kitchen.used) & mixture.sources:
            traits.append("has another line of it")
        return traits

    def _waiting_pan(self, args: ClauseArguments) -> list[Mixture]:
        """Return the empty pan, tin or pot of water that the clause's food goes into, if one is waiting."""
        clause, kitchen = args.clause, args.kitchen
        named = args.mixtures
        empty = [m for m in reversed(kitchen.mixtures) if not m.sources and m not in named]
        unlisted = {a.term.name for a in clause.arguments if a.term.kind is Kind.FOOD and a.role is Role.TARGET}
        if args.indefinite:
            return []
        for mixture in empty:
            if (args.vessel and mixture.vessel is args.vessel) or (mixture.hot and unlisted & mixture.names):
                return [mixture]
        if not empty or args.vessel or clause.apart or any(m.hot or m.lining for m in named) or args.targets:
            return []
        waiting = empty[0]
        if waiting is not kitchen.last:
            is_cooked = clause.manner is Manner.COOKS or clause.action == "boil"
            return [waiting] if is_cooked and waiting.hot and waiting in kitchen.mixtures[-3:] else []
        if waiting.hot:
            joins = clause.manner in (Manner.ADDS, Manner.COOKS, Manner.STARTS) and not args.companions
            return [waiting] if joins or not args.objects else []
        is_placed = clause.manner is Manner.ADDS and not args.companions
        return [waiting] if is_placed and waiting.vessel and waiting.vessel.holds else []


def _goes_into_contents(args: ClauseArguments, rivals: list[Mixture]) -> bool:
    """Return True for "stir into the skillet", where the skillet holds something else: it has to join something."""
    if not args.vessel or any(mixture.vessel is args.vessel for mixture in args.mixtures):
        return False
    named = next(argument for argument, tool in args.tools.items() if tool is args.vessel)
    is_same = "same" in named.modifiers
    is_pointed_to = named.preposition in ("to", "into") or is_same or "the" in named.modifiers
    inside = next((m for m in rivals if m.vessel is args.vessel or (is_same and m.hot and not m.vessel)), None)
    if not is_pointed_to or named.role is not Role.TARGET or inside is None:
        return False
    return is_same or (inside.hot and inside.status is not MixtureStatus.SPENT)

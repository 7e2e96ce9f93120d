"""What an action leaves in the kitchen: its result, and what stays behind."""

from dataclasses import replace
from itertools import islice

from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import MEMORY, Kitchen, Mixture, MixtureStatus, Utensil, bit_set, members
from kg.parse.resolve.name_traits import NAMELESS
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps.arguments import Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.step_words import Manner
from kg.parse.steps.terms import Kind

_DRIPPINGS = frozenset({"drippings", "dripping", "juices", "bits", "deglaze", "grease"})
_MOST_TITLES = 60
"""A mixture with more words than this starts afresh, which keeps time linear."""


class ActionEffects:
    """Computes the kitchen after each action of one recipe."""

    def __init__(self, outline: RecipeOutline) -> None:
        self._outline = outline
        self._words = words = outline.words
        self._seasonings = outline.of_kinds(words.mixture_kinds["seasoning"].made_with)
        self._liquids = outline.of_kinds(frozenset({"liquid"})) & ~outline.fats
        self._rendering = outline.of_kinds(frozenset({"bacon", "pancetta", "sausage", "chorizo", "salt_pork", "duck"}))
        self._boiled = outline.pasta | outline.of_kinds(frozenset({"water"}))

    def after(self, args: ClauseArguments) -> Kitchen:
        """Return the kitchen after the clause. Its last mixture is the result."""
        before, mixtures = args.kitchen, args.mixtures
        called = self._names(args)
        result = self._result(args, mixtures, called)
        stays = [
            replace(m, status=MixtureStatus.REST, names=m.names | called.get(m, frozenset()), clause=args.number)
            for m in dict.fromkeys(args.shared)
        ]
        if not stays and (rest := self._left_behind(args, result)):
            stays.append(rest)
        result.medium = self._is_medium(result)
        is_merge = sum(bool(mixture.sources) for mixture in mixtures) > 1
        result.joined = is_merge
        spent = [
            replace(m, status=MixtureStatus.SPENT, names=m.names | called.get(m, frozenset()), traces=not is_merge)
            for m in mixtures
            if not m.raw and m.foods and not stays and (m.vessel is not result.vessel or (is_merge and m in called))
        ]
        kept = [
            mixture
            for mixture in before.mixtures[-MEMORY:]
            if mixture not in mixtures and not _is_displaced(mixture, result)
        ]
        touched = [*args.utensils, *filter(None, [result.vessel])]
        utensils = dict.fromkeys([*(u for u in before.utensils[-MEMORY:] if u not in touched), *touched])
        portions = before.portions
        if args.portions:
            portions = dict([*portions.items()][-MEMORY:]) | args.portions
        return Kitchen(
            mixtures=(*kept, *stays, result),
            spent=(*before.spent, *spent)[-MEMORY:],
            utensils=tuple(utensils),
            used=args.used,
            portions=portions,
            last_taken=args.last_taken,
        )

    @staticmethod
    def _named_objects(args: ClauseArguments) -> int:
        """Return the ingredients that the clause's objects name."""
        return bit_set(
            match.ingredient
            for argument in args.referents
            if argument.role is Role.OBJECT and argument.term.kind is Kind.FOOD
            for match in argument.term.matches
            if match.fit >= min(argument.term.matches[0].fit, LineFit.GROUP)
        )

    def _names(self, args: ClauseArguments) -> dict[Mixture, frozenset[str]]:
        """Return what the clause calls each of the mixtures that it names."""
        called: dict[Mixture, frozenset[str]] = {}
        for argument, mixtures in args.referents.items():
            term = argument.term
            names = {term.part} if term.part else set()
            if term.kind is Kind.MIXTURE and self._words.mixture_kind(term.name).key not in NAMELESS:
                names.add(term.name)
            for mixture in mixtures:
                is_product = mixture.raw and not term.part and term.end > term.start + 1  # Soy sauce makes no sauce.
                called[mixture] = called.get(mixture, frozenset()).union(() if is_product else names)
        return called

    def _result(self, args: ClauseArguments, mixtures: list[Mixture], called: dict[Mixture, frozenset[str]]) -> Mixture:
        clause, words = args.clause, self._words
        result = Mixture(f"c{args.number}", last_action=clause.action, clause=args.number, lining=args.lining)
        names = {a.term.name for a in clause.arguments if a.role is Role.RESULT and a.term.kind is Kind.MIXTURE}
        done, held, args.withheld = {clause.action}, 0, {}
        for mixture in mixtures:
            passed = self.passed(args, mixture)
            args.withheld[mixture] = mixture.inside & ~passed
            held |= passed
            result.coated |= mixture.coated
            result.foods |= mixture.foods
            result.sources |= mixture.sources
            result.assembled |= mixture.assembled
            names.update(mixture.names, called.get(mixture, ()))
            done.update(mixture.done)
            result.known_as |= mixture.known_as
        result.inside = result.held = held
        result.titles = self._titles(args, mixtures)
        result.known_as |= self._named_made(args)
        for index in islice(members(result.foods & ~args.kitchen.used), 1):
            names.update(words.mixture_labels.keys() & self._outline.lines[index].section_words)
        if not result.sources:
            names.update(argument.term.name for argument in clause.arguments if argument.term.kind is Kind.FOOD)
        result.names, result.done = frozenset(names), frozenset(done)
        result.assembled |= sum(bool(m.foods) and not m.raw and not m.lining for m in mixtures) > 1
        result.aside = clause.action in words.puts_by
        result.vessel = self._vessel(args)
        on_stove = clause.manner in (Manner.COOKS, Manner.STARTS) and not words.actions.is_a(clause.action, "bake")
        stays_hot = not result.aside and any(m.hot for m in mixtures if m.vessel is result.vessel or not m.vessel)
        is_heated = args.lining and "heat" in (clause.temperature or "")
        result.hot = on_stove or stays_hot or is_heated or self._is_fat_in_pan(args, result)
        if not result.hot and held & self._outline.main and not any(map(words.actions.heats, done)):
            result.coated = held
        result.lifted = len(mixtures) == 1 and mixtures[0].lifted and not result.hot
        return result

    def passed(self, args: ClauseArguments, mixture: Mixture) -> int:
        """Return what the mixture brings along. "The drippings" are of the meat, but "the same pan" has none of it."""
        if mixture.status is MixtureStatus.WHOLE:
            return mixture.held
        if args.restored is not None:
            return mixture.held | (mixture.inside & args.restored)
        if mixture.hot and not _DRIPPINGS.isdisjoint(args.clause.words):
            return mixture.inside & mixture.sources
        if mixture.status is MixtureStatus.SPENT and not any(mixture in found for found in args.referents.values()):
            return mixture.held & ~self._lifted_out(mixture, 0)
        return mixture.held

    def _titles(self, args: ClauseArguments, mixtures: list[Mixture]) -> frozenset[str]:
        """Return the words that the result may go by, besides the names of its foods."""
        titles: frozenset[str] = frozenset()
        for mixture in mixtures:
            if len(mixture.titles) < _MOST_TITLES:
                titles = titles | mixture.titles if titles else mixture.titles
        if new := args.used & ~args.kitchen.used:
            titles = titles.union(args.clause.heading, self._outline.lines[new.bit_length() - 1].section_words)
        for argument in args.clause.arguments:
            is_name = args.referents.get(argument) and not argument.term.matches
            if is_name or argument.role is Role.RESULT or argument in args.tools:
                titles = titles.union(argument.stems)
        return titles - {"mixture"} if "mixture" in titles else titles

    def _named_made(self, args: ClauseArguments) -> int:
        """Return the ingredients by which the clause names something made, or that it works on alone."""
        named = 0
        for argument, mixtures in args.referents.items():
            for mixture in mixtures:
                if not mixture.raw or (argument.role is Role.OBJECT and len(args.objects) == 1 and not args.targets):
                    named |= mixture.foods & self._outline.mentioned[argument]
        return named

    @staticmethod
    def _vessel(args: ClauseArguments) -> Utensil | None:
        vessels = [m.vessel for m in args.targets + args.objects if m.vessel and (m.vessel.holds or args.lining)]
        return args.vessel or next(iter(vessels + (args.utensils if args.lining else [])), None)

    def _is_fat_in_pan(self, args: ClauseArguments, result: Mixture) -> bool:
        """Return True for "pour the oil into a skillet", which is as good as heating it."""
        if args.vessel is None or self._words.equipment_family(args.vessel.kind) != "pan":
            return False
        return bool(result.foods) and not result.foods & ~self._outline.fats and not args.lining and not result.aside

    def _is_medium(self, mixture: Mixture) -> bool:
        return mixture.hot and not mixture.foods & ~(self._outline.reused | self._outline.fats)

    def _left_behind(self, args: ClauseArguments, result: Mixture) -> Mixture | None:
        """Return what stays when "remove the chicken" takes the chicken away: if nothing else, the fat."""
        source = args.objects[0] if len(args.objects) == 1 else None
        if source is None or source.raw:
            return None
        named = source.foods & self._named_objects(args)
        if steeped := self._steeped(args, source, named):
            result.foods, result.names, result.lifted = steeped, result.names - {"marinade"}, True
            result.done = frozenset({args.clause.action})
            marinade = replace(source, foods=source.foods & ~steeped, held=source.held & ~steeped, clause=args.number)
            return replace(marinade, status=MixtureStatus.REST, names=source.names | {"marinade"}, vessel=None)
        if not self._takes_out(args, source, named):
            return None
        if named and not named & ~self._seasonings:
            # Fishing out a bay leaf leaves the stew at hand.
            result.aside, result.hot = False, source.hot
            return None
        if not args.targets:
            result.vessel, result.hot = args.vessel, False
        fats = source.foods & self._outline.fats
        rest = source.foods & ~named if named else fats if fats != source.foods else 0
        if not rest and not (source.hot and self._words.action_family(source.last_action) != "boil"):
            return None
        result.foods &= ~rest
        result.lifted = True
        left = replace(source, foods=rest, status=MixtureStatus.REST, clause=args.number, aside=False)
        left.held &= ~self._lifted_out(source, named)
        left.traces = not rest & ~self._outline.fats
        left.hot &= not (args.clause.action in ("drain", "set_aside") and self._is_boiled(source))
        left.medium = self._is_medium(left)
        return left

    def _lifted_out(self, source: Mixture, named: int) -> int:
        """Return what leaves no trace in its pan: what was fried, with its coating.

        A broth or a roasting pan keeps the juices of all that was cooked in it, and bacon leaves its own fat.
        """
        outline, families = self._outline, set(map(self._words.action_family, source.done))
        if not source.hot or not families.isdisjoint(("boil", "bake")) or source.foods & self._liquids & ~source.coated:
            return 0
        lifted = (named | source.coated if named & source.coated else named) or source.sources
        return lifted & ~outline.fats & ~self._rendering

    def _steeped(self, args: ClauseArguments, source: Mixture, named: int) -> int:
        """Return the foods that the clause takes out of a marinade: "drain the meat", "grill it" before any basting."""
        outline, words, clause = self._outline, self._words, args.clause
        is_spoken_of = outline.last_called.get("marinade", -1) >= args.number
        families = set(map(words.action_family, source.done))
        if source.hot or source.status is not MixtureStatus.WHOLE or not families.isdisjoint(("bake", "grill")):
            return 0
        if "marinate" not in source.done and not (is_spoken_of and families & {"chill", "wait", "set_aside"}):
            return 0
        is_along = any(a.term.name == "marinade" and a.role is not Role.SOURCE for a in clause.arguments)
        is_lifted = clause.action == "drain" or (clause.action == "remove" and (named or is_spoken_of))
        is_cooked = is_spoken_of and (words.actions.heats(clause.action) or clause.action in ("thread", "transfer"))
        lifted = named & outline.solid or source.foods & outline.main or source.foods & outline.solid
        is_taken = (is_lifted or is_cooked) and not (is_along and clause.action != "drain")
        return lifted if is_taken and lifted != source.foods else 0

    def _is_boiled(self, mixture: Mixture) -> bool:
        """Return True if what drains from the mixture is water, which is poured away, and not fat."""
        families = set(map(self._words.action_family, mixture.done))
        return "fry" not in families and ("boil" in families or bool(mixture.foods & self._boiled))

    def _takes_out(self, args: ClauseArguments, source: Mixture, named: int) -> bool:
        action = args.clause.action
        was_heated = source.hot or self._words.action_family(source.last_action) == "bake"
        is_moved = bool(args.utensils) and args.handled is None and args.vessel is not source.vessel
        is_fried = source.hot and args.clause.heat != "off" and not self._is_boiled(source)
        if action == "remove" and is_fried and all(a.term.kind is Kind.PRONOUN for a in args.clause.arguments):
            return True
        if action in ("remove", "reserve"):
            return bool((named or args.emptied or is_moved) and (was_heated or source.vessel))
        if action in ("transfer", "place", "set_aside"):
            is_put_by = action == "set_aside" and self._words.action_family(source.last_action) == "fry"
            return was_heated and (is_moved or ((bool(named) or is_put_by) and not args.targets))
        return action == "drain" and source.hot and not self._named_objects(args) & self._outline.fats


def _is_displaced(mixture: Mixture, result: Mixture) -> bool:
    """Return True for the rest of a pan's contents, once the pan is used for something else."""
    return mixture.status is MixtureStatus.REST and mixture.vessel is not None and mixture.vessel is result.vessel

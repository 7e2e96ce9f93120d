"""One clause while its arguments are being resolved, and what it then leaves: its result, and what stays behind."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from kg.core import Food
from kg.parse.resolve.kitchen import MEMORY, Kitchen, Mixture, MixtureStatus, Taken, Utensil, lines_of, members, union
from kg.parse.resolve.outline import Outline
from kg.parse.steps import Argument, Clause, Kind, LineFit, Role, StepWords

NAMELESS = ("mixture", "liquid")
"""Anything may be called so, and the name does not stick."""
_MOST_TITLES = 60
"""A mixture with more words than this starts afresh, which keeps time linear."""


@dataclass(slots=True, eq=False)
class ClauseState:
    """The mixtures and utensils that one reading gives to a clause, by their roles, and what comes of them."""

    outline: Outline
    words: StepWords
    number: int
    clause: Clause
    kitchen: Kitchen
    after: Kitchen
    """The kitchen before the clause, and the one that it leaves. No kitchen is changed, so readings can share one."""
    used: int
    last_taken: int
    """The two as they stand after the arguments so far."""
    portions: dict[int, Taken] = field(default_factory=dict)
    objects: list[Mixture] = field(default_factory=list)
    targets: list[Mixture] = field(default_factory=list)
    companions: list[Mixture] = field(default_factory=list)
    shared: list[Mixture] = field(default_factory=list)
    """Those of which only some is used."""
    referents: dict[Argument, list[Mixture]] = field(default_factory=dict)
    guessed: int = 0
    """The ingredients that it takes although no word names them."""
    tools: dict[Argument, Utensil] = field(default_factory=dict)
    utensils: list[Utensil] = field(default_factory=list)
    vessel: Utensil | None = None
    """Where the result will be."""
    new_vessel: bool = False
    indefinite: bool = False
    """The vessel is "a bowl" or "another pan", and so surely empty."""
    handled: Utensil | None = None
    """The equipment that is itself the object: "grease a tin"."""
    emptied: Utensil | None = None
    """The vessel that it takes something out of: "remove from the pan"."""
    lining: bool = False
    """The clause only gets equipment ready."""
    unlisted_foods: list[Food] = field(default_factory=list)
    unlisted_object: bool = False
    vague: bool = False
    """It speaks of something made that could not be found."""
    withheld: dict[Mixture, int] = field(default_factory=dict)
    """The ingredients in a mixture's node that do not come along with it."""
    supplied: list[Mixture] = field(default_factory=list)
    restored: int | None = None
    forced: int = 0
    """Under corrections: what it takes unnamed, what may not be withheld, and how many changes were forced on it."""
    inputs: Sequence[str] = ()
    """Empty if the clause has nothing to act on, and so gives no action."""
    result: Mixture | None = None
    """None also for a setting, such as "lower the heat", which makes nothing."""

    @classmethod
    def begin(cls, outline: Outline, number: int, kitchen: Kitchen) -> Self:
        """Return a clause that has nothing yet."""
        clause = outline.clauses[number]
        return cls(outline, outline.words, number, clause, kitchen, kitchen, kitchen.used, kitchen.last_taken)

    @property
    def mixtures(self) -> list[Mixture]:
        """All that goes in, once each."""
        mixtures = self.objects + self.targets + self.companions
        return mixtures if len(mixtures) < 2 else list(dict.fromkeys(mixtures))

    @property
    def raw_lines(self) -> int:
        """The ingredients that go in straight from the list."""
        return union([mixture.foods for mixture in self.objects + self.targets + self.companions if mixture.raw])

    def exchange(self, old: Mixture, new: Mixture | None) -> None:
        """Put another mixture, or none, in all of a mixture's roles."""
        for role in (self.objects, self.targets, self.companions, self.shared, self.supplied, *self.referents.values()):
            role[:] = [kept for mixture in role if (kept := new if mixture is old else mixture)]
        if old.raw:
            self.used &= self.kitchen.used | ~old.foods
            self.guessed &= ~old.foods
            self.portions.pop(old.foods.bit_length() - 1, None)

    def is_pan(self, vessel: Utensil | None) -> bool:
        """Return True for a vessel that stands on the stove."""
        return vessel is not None and self.words.equipment_family(vessel.kind) == "pan"

    def portion(self, ingredient: int) -> Taken | None:
        """Return what has been taken from a line that is used in parts."""
        return self.portions.get(ingredient) or self.kitchen.portions.get(ingredient)

    def carry_out(self) -> None:
        """Set `inputs`, `result` and `after`, once the arguments are settled."""
        mixtures, before = self.mixtures, self.kitchen
        present = {mixture.vessel for mixture in mixtures}
        self.inputs = [mixture.node for mixture in mixtures] + [u.node for u in self.utensils if u not in present]
        self.result, self.after = None, before
        if not self.inputs:
            return
        called = self._names()
        self.result = result = self._result(mixtures, called)
        stays = [m.left_as(MixtureStatus.REST, called.get(m, ())) for m in dict.fromkeys(self.shared)]
        if not stays and len(self.objects) == 1 and (rest := self._left_behind(self.objects[0], result)):
            stays.append(rest)
        result.medium = result.hot and not result.foods & ~self.outline.media
        result.joined = is_merge = sum(bool(mixture.sources) for mixture in mixtures) > 1
        moved = (m for m in mixtures if m.vessel is not result.vessel or (is_merge and m in called))
        spent = [m.left_as(MixtureStatus.SPENT, called.get(m, ())) for m in moved if m.foods and not (m.raw or stays)]
        for mixture in stays:
            mixture.clause = self.number
        for mixture in spent:
            mixture.traces = not is_merge
        # The rest of a pan's contents is gone once the pan is used for something else.
        gone = [m for m in before.mixtures if m.vessel is result.vessel and m.vessel and m.status is MixtureStatus.REST]
        kept = [mixture for mixture in before.mixtures[-MEMORY:] if mixture not in mixtures and mixture not in gone]
        touched = [*self.utensils, *filter(None, [result.vessel])]
        utensils = tuple(dict.fromkeys([*(u for u in before.utensils[-MEMORY:] if u not in touched), *touched]))
        portions = dict([*before.portions.items()][-MEMORY:]) | self.portions if self.portions else before.portions
        all_spent = (*before.spent, *spent)[-MEMORY:]
        self.after = Kitchen((*kept, *stays, result), all_spent, utensils, self.used, portions, self.last_taken)

    def passed(self, mixture: Mixture) -> int:
        """Return what the mixture brings along. "The drippings" are of the meat, but "the same pan" has none of it."""
        if mixture.is_whole:
            return mixture.held
        if self.restored is not None:
            return mixture.held | (mixture.inside & self.restored)
        if mixture.hot and not self.words.word_lists["drippings"].isdisjoint(self.clause.words):
            return mixture.inside & mixture.sources
        is_pan = mixture.status is MixtureStatus.SPENT and not any(mixture in each for each in self.referents.values())
        return mixture.held & ~self._lifted_out(mixture, 0) if is_pan else mixture.held

    def _names(self) -> dict[Mixture, list[str]]:
        """Return what the clause calls each of the mixtures that it names."""
        called: dict[Mixture, list[str]] = {}
        for argument, mixtures in self.referents.items():
            term = argument.term
            sticks = term.kind is Kind.MIXTURE and self.words.mixture_kind(term.name).key not in NAMELESS
            for mixture in mixtures:
                is_product = mixture.raw and not term.part and not term.is_one_word  # Soy sauce makes no sauce.
                names = called.setdefault(mixture, [])
                names += [term.part] if term.part else ()
                names += [term.name] if sticks and not is_product else ()
        return called

    def _result(self, mixtures: list[Mixture], called: dict[Mixture, list[str]]) -> Mixture:
        clause, words, outline = self.clause, self.words, self.outline
        result = Mixture(f"c{self.number}", last_action=clause.action, clause=self.number, lining=self.lining)
        names = {argument.term.name for argument in clause.having(Role.RESULT) if argument.term.kind is Kind.MIXTURE}
        done, self.withheld = {clause.action}, {}
        for mixture in mixtures:
            passed = self.passed(mixture)
            self.withheld[mixture] = mixture.inside & ~passed
            result.held |= passed
            result.coated |= mixture.coated
            result.foods |= mixture.foods
            result.sources |= mixture.sources
            result.assembled |= mixture.assembled
            result.known_as |= mixture.known_as
            names.update(mixture.names, called.get(mixture, ()))
            done.update(mixture.done)
        result.known_as |= self._named_made()
        if new := result.foods & ~self.kitchen.used:
            names.update(words.mixture_labels.keys() & outline.lines[next(members(new))].section_words)
        if not result.sources:
            names.update(argument.term.name for argument in clause.arguments if argument.term.kind is Kind.FOOD)
        result.names, result.done, result.titles = frozenset(names), frozenset(done), self._titles(mixtures)
        result.assembled |= sum(bool(m.foods) and not m.raw and not m.lining for m in mixtures) > 1
        result.inside, result.aside = result.held, clause.action in words.puts_by
        vessels = [m.vessel for m in self.targets + self.objects if m.vessel and (m.vessel.holds or self.lining)]
        result.vessel = self.vessel or next(iter(vessels + (self.utensils if self.lining else [])), None)
        result.hot = self._is_hot(result, mixtures)
        if not result.hot and result.held & outline.main and words.heating.isdisjoint(done):
            result.coated = result.held
        result.lifted = len(mixtures) == 1 and mixtures[0].lifted and not result.hot
        return result

    def _named_made(self) -> int:
        """Return the ingredients by which the clause names something made, or that it works on alone."""
        named, is_alone = 0, len(self.objects) == 1 and not self.targets
        for argument, found in self.referents.items():
            for mixture in found:
                if not mixture.raw or (is_alone and argument.role is Role.OBJECT):
                    named |= mixture.foods & self.outline.mentioned[argument]
        return named

    def _is_hot(self, result: Mixture, mixtures: list[Mixture]) -> bool:
        """Return True for what is on the stove. "Pour the oil into a skillet" is as good as heating it."""
        on_stove = self.clause.is_cooking and not self.words.is_a(self.clause.action, "bake")
        if on_stove or (self.lining and "heat" in (self.clause.temperature or "")):
            return True
        is_fat = result.foods and not result.foods & ~self.outline.fats and not self.lining
        stays_hot = any(mixture.hot for mixture in mixtures if mixture.vessel in (result.vessel, None))
        return not result.aside and (stays_hot or (bool(is_fat) and self.is_pan(self.vessel)))

    def _titles(self, mixtures: list[Mixture]) -> frozenset[str]:
        """Return the words that the result may go by, besides the names of its foods."""
        titles = {title for mixture in mixtures if len(mixture.titles) < _MOST_TITLES for title in mixture.titles}
        if new := self.used & ~self.kitchen.used:
            titles.update(self.clause.heading, self.outline.lines[new.bit_length() - 1].section_words)
        for argument in self.clause.arguments:
            is_name = not argument.term.matches and self.referents.get(argument)
            if is_name or argument in self.tools or argument.role is Role.RESULT:
                titles.update(argument.stems)
        return frozenset(titles - {"mixture"})

    def _named_objects(self) -> int:
        terms = [a.term for a in self.referents if a.role is Role.OBJECT and a.term.kind is Kind.FOOD]
        return union([lines_of(term.matches, min(term.fit, LineFit.GROUP)) for term in terms])

    def _left_behind(self, source: Mixture, result: Mixture) -> Mixture | None:
        """Return what stays when "remove the chicken" takes the chicken away: if nothing else, the fat."""
        if source.raw or not (self.clause.action in self.words.kind_lists["lifts"] or self._may_be_marinated(source)):
            return None
        outline, action, named = self.outline, self.clause.action, source.foods & self._named_objects()
        if steeped := self._steeped(source, named):
            result.foods, result.names, result.lifted = steeped, result.names - {"marinade"}, True
            result.done = frozenset({action})
            marinade = source.left_as(MixtureStatus.REST, ["marinade"])
            marinade.foods, marinade.held, marinade.vessel = source.foods & ~steeped, source.held & ~steeped, None
            return marinade
        if not self._takes_out(source, named):
            return None
        if named and not named & ~outline.seasonings:
            result.aside, result.hot = False, source.hot  # Fishing out a bay leaf leaves the stew at hand.
            return None
        if not self.targets:
            result.vessel, result.hot = self.vessel, False
        fats = source.foods & outline.fats
        rest = source.foods & ~named if named else fats if fats != source.foods else 0
        if not rest and not (source.hot and self.words.action_family(source.last_action) != "boil"):
            return None
        result.foods, result.lifted = result.foods & ~rest, True
        left = source.left_as(MixtureStatus.REST)
        left.foods, left.held, left.aside = rest, left.held & ~self._lifted_out(source, named), False
        left.hot &= not (action in ("drain", "set_aside") and self._is_boiled(source))
        left.traces, left.medium = not rest & ~outline.fats, left.hot and not rest & ~outline.media
        return left

    def _lifted_out(self, source: Mixture, named: int) -> int:
        """Return what leaves no trace in its pan: what was fried, with its coating.

        A broth or a roasting pan keeps the juices of all that was cooked in it, and bacon leaves its own fat.
        """
        outline, liquids = self.outline, self.outline.of_kinds("liquid") & ~self.outline.fats
        has_juices = self.words.families(source.done) & {"boil", "bake"} or source.foods & liquids & ~source.coated
        if has_juices or not source.hot:
            return 0
        lifted = (named | source.coated if named & source.coated else named) or source.sources
        return lifted & ~outline.fats & ~outline.of_kinds(*self.words.kind_lists["rendering"])

    def _may_be_marinated(self, source: Mixture) -> bool:
        return "marinate" in source.done or self.outline.last_called.get("marinade", -1) >= self.number

    def _steeped(self, source: Mixture, named: int) -> int:
        """Return the foods that the clause takes out of a marinade: "drain the meat", "grill it" before any basting."""
        outline, action = self.outline, self.clause.action
        is_spoken_of = outline.last_called.get("marinade", -1) >= self.number
        if source.hot or not source.is_whole or not self._may_be_marinated(source):
            return 0
        families = self.words.families(source.done)
        if families & {"bake", "grill"} or not ("marinate" in source.done or families & {"chill", "wait", "set_aside"}):
            return 0
        is_along = any(a.term.name == "marinade" and a.role is not Role.SOURCE for a in self.clause.arguments)
        is_cooked = is_spoken_of and (action in self.words.heating or action in ("thread", "transfer"))
        is_removed = action == "remove" and (named or is_spoken_of)
        is_taken = action == "drain" or (not is_along and (is_cooked or is_removed))
        lifted = named & outline.solid or source.foods & outline.main or source.foods & outline.solid
        return lifted if is_taken and lifted != source.foods else 0

    def _is_boiled(self, mixture: Mixture) -> bool:
        """Return True if what drains from the mixture is water, which is poured away, and not fat."""
        families, watery = self.words.families(mixture.done), self.outline.pasta | self.outline.of_kinds("water")
        return "fry" not in families and ("boil" in families or bool(mixture.foods & watery))

    def _takes_out(self, source: Mixture, named: int) -> bool:
        clause, action, before = self.clause, self.clause.action, self.words.action_family(source.last_action)
        was_heated = source.hot or before == "bake"
        is_moved = bool(self.utensils) and self.handled is None and self.vessel is not source.vessel
        is_bare = action == "remove" and all(argument.term.kind is Kind.PRONOUN for argument in clause.arguments)
        if is_bare and source.hot and clause.heat != "off" and not self._is_boiled(source):
            return True
        if action in ("remove", "reserve"):
            return bool((named or self.emptied or is_moved) and (was_heated or source.vessel))
        if action in ("transfer", "place", "set_aside"):
            is_put_by = action == "set_aside" and before == "fry"
            return was_heated and (is_moved or ((bool(named) or is_put_by) and not self.targets))
        return action == "drain" and source.hot and not self._named_objects() & self.outline.fats

"""The traits of a candidate mixture: what it is, and how it stands to the clause."""

from collections.abc import Sequence

from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import Mixture, MixtureStatus
from kg.parse.resolve.outline import RecipeOutline, lines_named
from kg.parse.steps.arguments import Role

_RANKS = ("most recent", "second most recent", "older")
_FLAGS = ("lining", "hot", "medium", "aside", "lifted", "assembled", "traces")
_AT_HAND = frozenset({"cooking", "aside", "lifted", "never heated"})
_HISTORY = frozenset({"was bake", "was boil", "was fry", "was heat", "was shape", "was chill", "was coat", "was mix"})


class MixtureTraits:
    """Describes the mixtures of one recipe."""

    def __init__(self, outline: RecipeOutline) -> None:
        self._outline = outline
        self._words = outline.words

    def own(self, mixture: Mixture) -> list[str]:
        """Return the traits that do not depend on the clause. The list is shared, and is not to be changed."""
        if mixture.traits is None:
            words, size = self._words, mixture.foods.bit_count()
            traits = [mixture.status.value, f"size {min(size.bit_length(), 4)}"]
            traits += sorted({f"was {words.action_family(action)}" for action in mixture.done} & _HISTORY)
            traits.append(f"last {words.action_family(mixture.last_action)}")
            traits.append(f"in {words.equipment_family(mixture.vessel.kind)}" if mixture.vessel else "in nothing")
            traits += [flag for flag in _FLAGS if getattr(mixture, flag)]
            if mixture.status is MixtureStatus.REST:
                traits.append("left in the pan" if mixture.hot else "left over")
            elif mixture.hot:
                traits.append("fresh medium" if mixture.medium else "cooking")
            if mixture.status is MixtureStatus.WHOLE and not any(
                words.actions.is_a(done, "heat") for done in mixture.done
            ):
                traits.append("never heated")
            mixture.traits = traits
        return mixture.traits

    def ranked(self, args: ClauseArguments, mixtures: Sequence[Mixture]) -> list[list[str]]:
        """Return all traits of each of some rival mixtures, which come the most recent first."""
        outline, named = self._outline, args.mixtures
        later, largest = outline.named_later[args.number], max((m.sources.bit_count() for m in mixtures), default=0)
        described, rank, remarked = [], 0, lines_named(*args.clause.remarked)
        for mixture in mixtures:
            traits = ["mixture", *self.own(mixture), self._age(args, mixture), *self._place(args, mixture)]
            if mixture in named:
                traits.append("named already")
            else:
                traits.append(_RANKS[min(rank, 2)])
                rank += 1
            if outline.clauses[mixture.clause].part != args.clause.part:
                traits.append("of an earlier part")
            if mixture.status is not MixtureStatus.WHOLE:
                traits.append(f"remnant {self._age(args, mixture)}")
            if args.handled and any(a.role is Role.OBJECT and mixture.titles.intersection(a.stems) for a in args.tools):
                traits.append("made with the object")
            if remarked:
                traits.append("remarked on" if mixture.foods & remarked else "not remarked on")
            if mixture is args.kitchen.last:
                traits += [f"at hand, {trait}" for trait in self.own(mixture) if trait in _AT_HAND]
            if mixture.sources.bit_count() == largest:
                traits.append("largest")
            if mixture.foods & later or any(outline.last_called.get(name, 0) > args.number for name in mixture.names):
                traits.append("named later")
            if mixture.status is not MixtureStatus.WHOLE and any(other.clause == mixture.clause for other in named):
                traits.append("left by the object")
            described.append(traits)
        return described

    def _age(self, args: ClauseArguments, mixture: Mixture) -> str:
        if mixture is args.kitchen.last:
            return "at hand"
        sentences = args.clause.sentence - self._outline.clauses[mixture.clause].sentence
        return "just made" if sentences < 2 else "made lately" if sentences < 5 else "made long ago"

    def _place(self, args: ClauseArguments, mixture: Mixture) -> list[str]:
        """Compare the mixture's vessel with the one that the clause names."""
        own, named = mixture.vessel, args.vessel
        traits = ["in the source"] if own and own is args.emptied else []
        if named is None:
            return traits
        if own is named:
            return [*traits, "in the named vessel"]
        if args.indefinite or (not args.new_vessel and args.kitchen.inside(named)):
            return [*traits, "in another vessel"]
        if own is None:
            return traits
        is_alike = self._words.equipment_family(own.kind) == self._words.equipment_family(named.kind)
        return [*traits, "in a like vessel" if is_alike else "in an unlike vessel"]

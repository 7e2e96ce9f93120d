"""What a name may refer to: listed ingredients, something that earlier steps have made, or nothing."""

from collections.abc import Iterator

from kg.parse import grammar
from kg.parse.resolve.choices import NOTHING, Choose, OpenChoice, Referent
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.cues import argument_cues
from kg.parse.resolve.group_candidates import GroupCandidates, asked_sort
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, bit_set, members
from kg.parse.resolve.line_candidates import LineCandidates
from kg.parse.resolve.name_traits import NameSuitability
from kg.parse.resolve.outline import RecipeOutline, is_whole, stays_at_hand
from kg.parse.resolve.traits import MixtureTraits
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import LineFit
from kg.parse.steps.terms import Kind

_SPENT_RIVALS = 3


class ReferenceResolver:
    """Resolves the names of foods, mixtures and groups in one recipe."""

    def __init__(self, outline: RecipeOutline, traits: MixtureTraits) -> None:
        self._outline = outline
        self._words = outline.words
        self._traits = traits
        self._lines = LineCandidates(outline)
        self._groups = GroupCandidates(outline)
        self._fit = NameSuitability(outline)
        self._cues: dict[Argument, list[str]] = {}

    def resolve(self, args: ClauseArguments, argument: Argument, choose: Choose) -> Referent:
        """Return what the argument means. `choose` is asked only where there is a real choice."""
        if certain := self._certain(args, argument):
            return Referent(tuple(self._outline.prepared[index] for index in members(certain)), [])
        term = argument.term
        if term.kind is Kind.FOOD and term.name in self._words.staple_names and self._is_unlisted(args, argument):
            return NOTHING
        if settled := self._settled_by_fellows(args, argument):
            return Referent(settled, [])
        if self._is_trimming(args, argument):
            return NOTHING
        if term.kind in (Kind.PART, Kind.PRONOUN) and not _is_group(argument) and not self._needs_own(args, argument):
            return NOTHING
        if (last := args.kitchen.last) and self._is_at_hand(args, argument, last):
            return Referent((last,), [])
        return choose(lambda: self._choice(args, argument))

    def _is_at_hand(self, args: ClauseArguments, argument: Argument, last: Mixture) -> bool:
        """Return True if only the last result can be meant: "turn the fish", where all of the fish is in it."""
        outline, term = self._outline, argument.term
        if last.lining or argument.role is Role.COMPANION or not {"the"}.issuperset(argument.modifiers):
            return False
        others = [mixture for mixture in args.kitchen.mixtures[:-1] if mixture.sources and not mixture.lining]
        if term.kind is Kind.MIXTURE:
            is_known = term.name in last.names or (term.name == "mixture" and not term.clues)
            return is_known and bool(last.sources) and not others and not term.matches and last not in args.mixtures
        if term.kind is not Kind.FOOD or term.part or len(term.matches) != 1:
            return False
        line = outline.claims[argument] & last.foods & ~outline.minor
        if not line or outline.lines[line.bit_length() - 1].divided or args.portion(line.bit_length() - 1):
            return False
        return not any(mixture.foods & line for mixture in others)

    def _certain(self, args: ClauseArguments, argument: Argument) -> int:
        """Return the lines that the author marked or counted, or the one unused line of a food that is listed once."""
        outline, term = self._outline, argument.term
        if _is_group(argument):
            return self._groups.stated(args, argument)
        close = outline.close[argument]
        if not close or args.used >> close[0].ingredient & 1:
            return 0
        index, fit = close[0]
        if fit is LineFit.MARKED:
            return bit_set(match.ingredient for match in close)
        if len(close) > 1 or fit < LineFit.SHORT or term.kind is not Kind.FOOD or not outline.claims[argument]:
            return 0
        if not self._lines.may_take(args, argument, index):
            return 0
        share = outline.share(argument, index)
        if share and share < 1 and outline.last_exact.get(index, -1) < args.number:
            return 1 << index
        # The salt and water of a pasta pot are not those that a later step measures.
        is_staple = (outline.reused & outline.awaited[args.number]) >> index & 1 or term.name == "water"
        return 0 if is_staple and not is_whole(share) else 1 << index

    def _settled_by_fellows(self, args: ClauseArguments, argument: Argument) -> tuple[Mixture, ...]:
        """Return the object for "take the fish from the marinade", and the butter for "butter or margarine"."""
        if argument.role is Role.SOURCE and argument.term.name not in self._words.staple_names:
            return tuple(mixture for mixture in args.objects[:1] if not mixture.raw)
        if not argument.alternative:
            return ()
        arguments = args.clause.arguments
        first = args.referents.get(arguments[arguments.index(argument) - 1], ())
        own = self._outline.claims[argument] & ~args.used & ~self._outline.needed[args.number]
        is_shared = any(mixture.foods & self._outline.claims[argument] for mixture in first)
        return first if is_shared or (not own and argument.term.kind is Kind.FOOD) else ()

    def _is_trimming(self, args: ClauseArguments, argument: Argument) -> bool:
        """Return True for "skim the fat", which names nothing of its own."""
        term = argument.term
        is_removed = self._words.action_family(args.clause.action) in ("separate", "drain", "remove")
        return is_removed and term.name in ("fat", "grease") and not any(fit >= LineFit.FOOD for _, fit in term.matches)

    def _is_unlisted(self, args: ClauseArguments, argument: Argument) -> bool:
        """Return True if no line may be the staple. Margarine that no step names may be "the butter"."""
        outline, food = self._outline, argument.term.food
        if outline.eligible[argument]:
            return False
        unnamed = outline.fats & ~outline.named & ~args.used
        return not (food and unnamed and outline.listing.is_akin(next(members(unnamed)), food))

    def _needs_own(self, args: ClauseArguments, argument: Argument) -> bool:
        """Return False for "it" or "the slices" where the implicit object or receiver will say what is meant."""
        term, modifiers = argument.term, argument.modifiers
        is_known = "the" in modifiers or "reserved" in modifiers or "remaining" in modifiers
        if term.kind is Kind.PART and term.name not in self._words.parts:
            return argument.role is not Role.TARGET or is_known
        if term.kind is Kind.PART and not is_known:
            return False
        fellows = (other for other in args.clause.arguments if other is not argument and other.role is argument.role)
        return argument.role is Role.COMPANION or any(other.term.kind in (Kind.FOOD, Kind.GROUP) for other in fellows)

    def _choice(self, args: ClauseArguments, argument: Argument) -> OpenChoice:
        term = argument.term
        candidates = list(self._made(args, argument))
        if not (candidates and argument.role is Role.TOPIC and self._outline.claims[argument] & args.used):
            candidates.append(NOTHING)
        is_listed = term.matches and term.matches[0].fit >= LineFit.FOOD and term.end > term.start + 1
        if _is_group(argument) or (term.kind is Kind.MIXTURE and not is_listed and asked_sort(self._words, argument)):
            candidates += () if stays_at_hand(args.clause) else self._groups.possible(args, argument)
        elif term.matches:
            candidates += self._lines.named(args, argument)
        if term.kind in (Kind.FOOD, Kind.MIXTURE, Kind.PART) and not (
            term.matches and term.matches[0].fit >= LineFit.GROUP
        ):
            candidates += self._lines.unnamed(args, argument)
        clues = (clue for clue in term.clues if not args.used >> clue.ingredient & 1 and clue.fit >= LineFit.SHORT)
        if clue := next(clues, None):
            candidates.append(Referent((self._outline.prepared[clue.ingredient],), ["the line that it is named after"]))
        if argument not in self._cues:
            self._cues[argument] = argument_cues(self._outline, args.clause, argument)
        unused = self._outline.claims[argument] & ~args.used
        state = ["a line to spare"] if unused & ~self._outline.needed[args.number] else []
        last = args.kitchen.last
        if last and last.foods & self._outline.mentioned[argument]:
            state.append("at hand has it")
        if any(m.raw for other, found in args.referents.items() if other.role is argument.role for m in found):
            state.append("beside a new food")
        return OpenChoice("reference", args.number, self._cues[argument] + state, candidates)

    def _made(self, args: ClauseArguments, argument: Argument) -> Iterator[Referent]:
        """Yield the mixtures that the argument may mean, one at a time, and all of them for a plural."""
        matches = self._outline.eligible[argument]
        held = bit_set(match.ingredient for match in matches if match.fit >= min(matches[0].fit, LineFit.GROUP))
        rivals = self._rivals(args, argument, held)
        for mixture, traits in zip(rivals, self._traits.ranked(args, rivals), strict=True):
            fit = self._fit.traits(argument, mixture) + _roles(args, argument, mixture)
            yield Referent((mixture,), traits + fit)
        is_several = argument.plural and (held or argument.term.kind is Kind.MIXTURE)
        if is_several or _is_group(argument) or (held and matches[0].fit is LineFit.GROUP):
            whole = tuple(m for m in rivals if m.status is MixtureStatus.WHOLE and m not in args.mixtures)
            if len(whole) > 1:
                is_pure = held and not any(mixture.foods & ~held for mixture in whole)
                yield Referent(whole, ["all holders" if held else "all mixtures", *["each only it"] * bool(is_pure)])

    def _rivals(self, args: ClauseArguments, argument: Argument, held: int) -> list[Mixture]:
        """Return the mixtures that may go by the name, the most recent first. `held` are the lines that it matches."""
        term, kitchen, matches = argument.term, args.kitchen, self._outline.eligible[argument]
        if self._is_from_cupboard(args, argument):
            return []
        rivals = [mixture for mixture in reversed(kitchen.mixtures) if mixture.sources and not mixture.lining]
        if stays_at_hand(args.clause):
            rivals = [mixture for mixture in rivals if mixture.clause >= args.number - 1 or mixture is kitchen.last]
        if term.name == "marinade" and (left := [m for m in rivals if m.held != m.inside and term.name in m.names]):
            return left
        is_food = term.kind is Kind.FOOD
        if is_food and term.name in ("salt", "pepper") and not argument.plural and not held & ~self._outline.reused:
            # No mixture goes by the name of the salt that is in it.
            rivals = [mixture for mixture in rivals if mixture.foods & held and mixture.foods.bit_count() < 3]
        elif is_food and (term.name in self._words.staple_names or (matches and matches[0].fit >= LineFit.GROUP)):
            rivals = [mixture for mixture in rivals if mixture.sources & held]
        else:
            rivals = [m for m in rivals if m.status is MixtureStatus.WHOLE or matches or not is_food]
            rivals = [mixture for mixture in rivals if self._may_be(argument, mixture)]
        if not grammar.REMAINDERS.isdisjoint(argument.modifiers) or grammar.is_share(argument.modifiers):
            named = held | bit_set(clue.ingredient for clue in term.clues)
            rivals += [m for m in reversed(kitchen.spent) if m.foods & named or term.name in m.names][:_SPENT_RIVALS]
        if self._is_solid(argument, held):
            rivals = [mixture for mixture in rivals if not mixture.traces]
        if self._is_measured_out(argument):
            rivals = [m for m in rivals if m is kitchen.last or self._outline.goes_by(m, held)]
        return rivals

    def _is_solid(self, argument: Argument, held: int) -> bool:
        """Return True for "the potatoes" and "the beef mixture", which are not what they have left in their pan."""
        term = argument.term
        if term.kind is Kind.MIXTURE:
            return term.name == "mixture" and bool(term.clues)
        is_part = term.name in self._words.trimmings or argument.last_word.removesuffix("s") in self._words.trimmings
        return term.kind is Kind.FOOD and not is_part and bool(held & self._outline.solid)

    def _is_measured_out(self, argument: Argument) -> bool:
        """Return True for "2 cups stock" and "the remaining oil", which no soup with some of it in is called."""
        term, modifiers = argument.term, argument.modifiers
        least = LineFit.SHORT if term.kind is Kind.FOOD else LineFit.FULL
        if not term.matches or term.matches[0].fit < least or "reserved" in modifiers:
            return False
        return bool(self._outline.stated.get(argument)) or not grammar.REMAINDERS.isdisjoint(modifiers)

    @staticmethod
    def _is_from_cupboard(args: ClauseArguments, argument: Argument) -> bool:
        """Return True for "a pot of water" and "season with salt and pepper", which name nothing made."""
        name = argument.term.name
        if name == "water":
            return args.indefinite and {"the", "reserved"}.isdisjoint(argument.modifiers) and not argument.term.clues
        names = {other.term.name for other in args.clause.arguments if not other.plural}
        return name in ("salt", "pepper") and not argument.plural and names >= {"salt", "pepper"}

    def _may_be(self, argument: Argument, mixture: Mixture) -> bool:
        """Return False for "bread" and a mixture without flour: that bread was bought, and counts for allergies."""
        term = argument.term
        kind = self._words.mixture_kind(term.name)
        if not term.food or kind.key not in self._words.bought or term.name in mixture.names or term.clues:
            return True
        return bool(mixture.sources & (self._outline.of_kinds(kind.made_with) | bit_set(m[0] for m in term.matches)))


def _roles(args: ClauseArguments, argument: Argument, mixture: Mixture) -> list[str]:
    """Return the traits of a mixture that would play two parts in the clause."""
    traits = []
    if any(mixture in found for other, found in args.referents.items() if other.role is not argument.role):
        traits.append("has another role")
    if mixture is args.kitchen.last and argument.role is not Role.OBJECT and not args.objects:
        traits.append("would be the object too")
    return traits


def _is_group(argument: Argument) -> bool:
    return argument.term.kind is Kind.GROUP or argument.term.name in ("everything", "all")

"""What a name may refer to: listed ingredients, something that earlier steps have made, or nothing."""

from collections.abc import Iterator

from kg.parse.resolve.candidates import LineCandidates
from kg.parse.resolve.choices import NOTHING, Choose, OpenChoice, Referent, those_true
from kg.parse.resolve.kitchen import Mixture, lines_of, members
from kg.parse.resolve.outline import is_all
from kg.parse.resolve.traits import name_cues, rival_traits
from kg.parse.steps import Kind, LineFit, Role

_SPENT_RIVALS = 3


class Reference(LineCandidates):
    """The name of a food, a mixture or a group."""

    def resolve(self, choose: Choose) -> Referent:
        """Return what it means. `choose` is asked only where there is a real choice."""
        if certain := self.stated_group() if self.term.is_group else self._certain_lines():
            return Referent(self.outline.raw(certain), [])
        if self._is_unlisted_staple():
            return NOTHING
        if settled := self._settled_by_fellows():
            return Referent(tuple(settled), [])
        if self._names_nothing():
            return NOTHING
        if (last := self.kitchen.last) and self._is_at_hand(last):
            return Referent((last,), [])
        return choose(self._choice)

    def _certain_lines(self) -> int:
        """Return the lines that the author marked, or the one unused line of a food that is listed once."""
        outline, term, close = self.outline, self.term, self.outline.close[self.argument]
        if not close or self.used >> close[0].ingredient & 1:
            return 0
        index, fit = close[0]
        if fit is LineFit.MARKED:
            return lines_of(close)
        is_plain = len(close) == 1 and fit >= LineFit.SHORT and term.kind is Kind.FOOD and self.claims
        if not is_plain or not self.may_take(index):
            return 0
        share = outline.share(self.argument, index)
        is_measured = is_all(share) or (share and share < 1 and outline.last_exact.get(index, -1) < self.number)
        # The salt and water of a pasta pot are not those that a later step measures.
        is_staple = (outline.reused & self.awaited) >> index & 1 or term.name == "water"
        return 0 if is_staple and not is_measured else 1 << index

    def _is_unlisted_staple(self) -> bool:
        """Return True if no line may be the staple. Margarine that no step names may be "the butter"."""
        outline, term = self.outline, self.term
        if self.eligible or term.kind is not Kind.FOOD or term.name not in self.words.staple_names:
            return False
        unnamed = outline.fats & ~outline.named & ~self.used
        return not (term.food and unnamed and outline.listing.is_akin(next(members(unnamed)), term.food))

    def _settled_by_fellows(self) -> list[Mixture]:
        """Return the object for "take the fish from the marinade", and the butter for "butter or margarine"."""
        if self.role is Role.SOURCE and self.term.name not in self.words.staple_names:
            return [mixture for mixture in self.state.objects[:1] if not mixture.raw]
        if not self.argument.alternative:
            return []
        first = self.state.referents.get(self.clause.arguments[self.clause.arguments.index(self.argument) - 1], [])
        has_own = self.claims & ~self.used & ~self.needed or self.term.kind is not Kind.FOOD
        return first if not has_own or any(mixture.foods & self.claims for mixture in first) else []

    def _names_nothing(self) -> bool:
        """Return True for "skim the fat", and for "it" or "the slices" where the implicit object says what is meant."""
        term, is_known = self.term, not {"the", "reserved", "remaining"}.isdisjoint(self.modifiers)
        is_removed = self.clause.family in ("separate", "drain", "remove")
        if is_removed and term.name in ("fat", "grease") and term.fit < LineFit.FOOD:
            return True
        if term.kind not in (Kind.PART, Kind.PRONOUN) or term.is_group:
            return False
        if term.kind is Kind.PART and term.name not in self.words.parts:
            return self.role is Role.TARGET and not is_known
        is_in_list = any(other.term.kind in (Kind.FOOD, Kind.GROUP) for other in self.clause.having(self.role))
        return (term.kind is Kind.PART and not is_known) or not (is_in_list or self.role is Role.COMPANION)

    def _is_at_hand(self, last: Mixture) -> bool:
        """Return True if only the last result can be meant: "turn the fish", where all of the fish is in it."""
        term = self.term
        if last.lining or self.role is Role.COMPANION or not {"the"}.issuperset(self.modifiers):
            return False
        others = [mixture for mixture in self.kitchen.mixtures[:-1] if mixture.sources and not mixture.lining]
        if term.kind is Kind.MIXTURE:
            is_known = term.name in last.names or (term.name == "mixture" and not term.clues)
            return is_known and bool(last.sources) and not (others or term.matches or last in self.state.mixtures)
        if term.kind is not Kind.FOOD or term.part or len(term.matches) != 1:
            return False
        line, index = self.claims & last.foods & ~self.outline.minor, term.matches[0].ingredient
        is_divided = self.outline.lines[index].divided or self.state.portion(index)
        return bool(line) and not is_divided and not any(mixture.foods & line for mixture in others)

    def _choice(self) -> OpenChoice:
        term, outline, argument, last = self.term, self.outline, self.argument, self.kitchen.last
        candidates = list(self._mixtures())
        if not (candidates and self.role is Role.TOPIC and self.claims & self.used):
            candidates.append(NOTHING)
        is_listed = term.fit >= LineFit.FOOD and not term.is_one_word
        if term.is_group or (term.kind is Kind.MIXTURE and not is_listed and self.asked_sort()):
            candidates += () if self.clause.stays_at_hand else self.groups()
        elif term.matches:
            candidates += self.named_lines()
        if term.kind in (Kind.FOOD, Kind.MIXTURE, Kind.PART) and term.fit < LineFit.GROUP:
            candidates += self.unnamed_lines()
        if clues := [index for index, fit in term.clues if not self.used >> index & 1 and fit >= LineFit.SHORT]:
            candidates.append(Referent((outline.prepared[clues[0]],), ["the line that it is named after"]))
        cues = outline.cues.get(argument) or outline.cues.setdefault(argument, name_cues(self))
        fellows = (found for other, found in self.state.referents.items() if other.role is self.role)
        flags = {
            "a line to spare": self.claims & ~self.used & ~self.needed,
            "at hand has it": last and last.foods & outline.mentioned[argument],
            "beside a new food": any(mixture.raw for found in fellows for mixture in found),
        }
        return OpenChoice("reference", self.number, cues + those_true(flags), candidates)

    def _mixtures(self) -> Iterator[Referent]:
        """Yield the mixtures that the name may mean, one at a time, and all of them for a plural."""
        fit = self.eligible[0].fit if self.eligible else LineFit.NONE
        held = lines_of(self.eligible, min(fit, LineFit.GROUP))
        rivals = [] if self._is_from_cupboard() else self._rivals(held, fit)
        for mixture, traits in rival_traits(self.state, rivals):
            yield Referent((mixture,), [*traits, *self.suitability(mixture)])
        is_several = self.argument.plural and (held or self.term.kind is Kind.MIXTURE)
        if is_several or self.term.is_group or fit is LineFit.GROUP:
            whole = tuple(mixture for mixture in rivals if mixture.is_whole and mixture not in self.state.mixtures)
            if len(whole) > 1:
                is_pure = bool(held) and not any(mixture.foods & ~held for mixture in whole)
                yield Referent(whole, ["all holders" if held else "all mixtures", *["each only it"] * is_pure])

    def _rivals(self, held: int, fit: LineFit) -> list[Mixture]:
        """Return the mixtures that may go by the name, the most recent first. It matches the lines `held` so well."""
        term, kitchen, is_food = self.term, self.kitchen, self.term.kind is Kind.FOOD
        rivals = [mixture for mixture in kitchen.made() if mixture.sources]
        if self.clause.stays_at_hand:
            rivals = [mixture for mixture in rivals if mixture.clause >= self.number - 1 or mixture is kitchen.last]
        if term.name == "marinade" and (left := [m for m in rivals if m.held != m.inside and term.name in m.names]):
            return left
        if is_food and term.name in ("salt", "pepper") and not self.argument.plural and not held & ~self.outline.reused:
            # No mixture goes by the name of the salt that is in it.
            rivals = [mixture for mixture in rivals if mixture.foods & held and mixture.foods.bit_count() < 3]
        elif is_food and (term.name in self.words.staple_names or fit >= LineFit.GROUP):
            rivals = [mixture for mixture in rivals if mixture.sources & held]
        else:
            rivals = [m for m in rivals if (fit or not is_food or m.is_whole) and self._may_be(m)]
        if self.argument.is_remainder or self.argument.is_share:
            named = held | lines_of(term.clues)
            rivals += [m for m in reversed(kitchen.spent) if m.foods & named or term.name in m.names][:_SPENT_RIVALS]
        # No soup with some of it in is called "2 cups stock" or "the remaining oil".
        is_measured = (self.stated or self.argument.is_remainder) and "reserved" not in self.modifiers
        if is_measured and term.fit >= (LineFit.SHORT if is_food else LineFit.FULL):
            rivals = [mixture for mixture in rivals if mixture is kitchen.last or self.outline.goes_by(mixture, held)]
        return [mixture for mixture in rivals if not (mixture.traces and self._is_solid(held))]

    def _is_solid(self, held: int) -> bool:
        """Return True for "the potatoes" and "the beef mixture", which are not what they have left in their pan."""
        term = self.term
        if term.kind is Kind.MIXTURE:
            return term.name == "mixture" and bool(term.clues)
        is_part = self.words.trimmings & {term.name, self.argument.last_word.removesuffix("s")}
        return term.kind is Kind.FOOD and not is_part and bool(held & self.outline.solid)

    def _is_from_cupboard(self) -> bool:
        """Return True for "a pot of water" and "season with salt and pepper", which name nothing made."""
        if self.term.name == "water":
            return self.state.indefinite and {"the", "reserved"}.isdisjoint(self.modifiers) and not self.term.clues
        is_either = self.term.name in ("salt", "pepper") and not self.argument.plural
        return is_either and {a.term.name for a in self.clause.arguments if not a.plural} >= {"salt", "pepper"}

    def _may_be(self, mixture: Mixture) -> bool:
        """Return False for "bread" and a mixture without flour: that bread was bought, and counts for allergies."""
        term, kind = self.term, self.words.mixture_kind(self.term.name)
        if not term.food or kind.key not in self.words.kind_lists["bought"] or term.name in mixture.names or term.clues:
            return True
        return bool(mixture.sources & (self.outline.of_kinds(*kind.made_with) | lines_of(term.matches)))

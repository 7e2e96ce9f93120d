"""The listed ingredients that a name may bring in: one line, several, or more of a line that is already in use."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.choices import Referent
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import bit_set, members, unbroken
from kg.parse.resolve.outline import RecipeOutline, is_tap_water, is_to_taste, is_whole, stays_at_hand
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import LineFit, LineMatch
from kg.parse.steps.step_words import Manner
from kg.parse.steps.terms import Kind

GUESS = "unnamed line"
"""The trait of a line that is taken although the words do not match it."""
_RIVALS = 6
_NEARBY_LINES = 3
_SPELT_ALIKE = 0.75


class LineCandidates:
    """Lists and describes the lines of one recipe."""

    def __init__(self, outline: RecipeOutline) -> None:
        self._outline = outline
        self._words = outline.words

    def named(self, args: ClauseArguments, argument: Argument) -> Iterator[Referent]:
        """Yield each line that the argument matches, and the sets of them that a plural may mean."""
        prepared, matches = self._outline.prepared, self._outline.eligible[argument]
        matches = [match for match in matches if self.may_take(args, argument, match.ingredient)]
        fresh = [match for match in matches if not args.used >> match.ingredient & 1]
        if fresh and self._is_loose(args, argument):
            outline = self._outline
            spoken_for = outline.awaited[args.number] & ~outline.claims[argument]
            fresh = [match for match in fresh if not spoken_for >> match.ingredient & 1]
        for match in fresh[:_RIVALS]:
            traits = ["line", *self._unused(args, argument, match)]
            yield Referent((prepared[match.ingredient],), traits + self._wording(args, argument, match))
        least = min(matches[0].fit, LineFit.SHORT) if matches else LineFit.SHORT
        used = sorted(match for match in matches if args.used >> match.ingredient & 1 and match.fit >= least)
        is_drained = argument.role is Role.OBJECT and self._words.action_family(args.clause.action) == "drain"
        if argument.role not in (Role.TOPIC, Role.SOURCE) and not (
            is_drained and "remaining" not in argument.modifiers
        ):
            for match in used[-3:]:
                traits = [
                    "more",
                    *self._used(args, argument, match),
                    "last used" if match is used[-1] else "used before",
                ]
                traits += [f"more, {trait}" for trait in self._wording(args, argument, match)]
                yield Referent((prepared[match.ingredient],), traits)
        if len(fresh) > 1:
            yield from self._several(args, argument, fresh)

    def unnamed(self, args: ClauseArguments, argument: Argument) -> Iterator[Referent]:
        """Yield the lines that no step names, for a name that matches none: "the dough" for puff pastry, or a typo."""
        outline, term = self._outline, argument.term
        kind = self._words.mixture_kind(term.name)
        typical = outline.of_kinds(kind.made_with)
        for index in islice(members(outline.everything & ~args.used & ~outline.named), _RIVALS):
            listed = outline.listing.listed[index]
            is_product = any(head in self._words.mixture_labels for head in listed.heads)
            traits = ["bought" if typical >> index & 1 and is_product else GUESS, self._distance(args, index)]
            if any(spelt_alike(term.name, word) for word in listed.words):
                traits.append("spelt alike")
            if term.food and outline.listing.is_akin(index, term.food):
                traits.append("akin")
            if term.kind is Kind.MIXTURE and traits[0] == GUESS and len(traits) == 2:
                continue
            yield Referent((outline.prepared[index],), traits)

    def may_take(self, args: ClauseArguments, argument: Argument, index: int) -> bool:
        """Return False for a measured line that "flour the tin", "salted water" or "salt to taste" does not use."""
        outline, line = self._outline, self._outline.lines[index]
        if not outline.reused >> index & 1 or line.divided or line.purposes or outline.stated.get(argument):
            return True
        is_needed = (args.used | outline.needed[args.number]) >> index & 1
        if is_tap_water(self._words, argument):
            is_mixed_in = args.clause.manner is Manner.MIXES or args.clause.action in ("soften", "sprinkle")
            return not is_needed or is_mixed_in or not line.words.isdisjoint(("boiling", "ice"))
        if not outline.listing.ingredients[index].amount:
            return True
        if is_needed and is_to_taste(args.clause, argument):
            return False
        last = args.kitchen.last
        others = [other for other in args.clause.arguments if other.is_active]
        is_ready = last and last.lining and all(other.role is not Role.OBJECT for other in others)
        is_for_vessel = argument.role is Role.VERB and all(other.term.kind is Kind.EQUIPMENT for other in others)
        is_lining = argument.role in (Role.VERB, Role.COMPANION) and bool(args.handled or is_ready)
        is_lining |= is_for_vessel and bool(outline.awaited[args.number] >> index & 1)
        if not is_lining or args.clause.action in ("fill", "heat"):
            return True
        return bool((outline.fats & ~args.used & ~outline.awaited[args.number]) >> index & 1)

    def _is_loose(self, args: ClauseArguments, argument: Argument) -> bool:
        """Return True if the name takes no line that a later step names better: "the leaves", "turn the vegetables"."""
        term = argument.term
        if term.matches[0].fit >= LineFit.FOOD or term.name in self._words.wholes:
            return False
        if term.end == term.start + 1 and term.name in self._words.parts:
            return True
        is_in_use = any(args.kitchen.used >> index & 1 and fit == term.matches[0].fit for index, fit in term.matches)
        is_brought = term.matches[0].fit is LineFit.GROUP and argument.role is not Role.TARGET
        return (is_in_use and not is_brought) or stays_at_hand(args.clause)

    def _unused(self, args: ClauseArguments, argument: Argument, match: LineMatch) -> list[str]:
        outline, index = self._outline, match.ingredient
        traits = [f"fit {match.fit.name.lower()}", self._distance(args, index)]
        if not outline.claims[argument] >> index & 1:
            traits.append("named better elsewhere")
        traits.append("awaited" if outline.awaited[args.number] >> index & 1 else "last chance")
        traits.append("needed later" if outline.needed[args.number] >> index & 1 else "spare")
        if outline.last_exact.get(index, -1) > args.number:
            traits.append("whole amount stated later")
        if index == 0 or args.used >> (index - 1) & 1:
            traits.append("follows a used line")
        if (share := outline.share(argument, index)) is not None:
            traits.append("whole amount" if is_whole(share) else "part of amount" if share < 1 else "over amount")
        return traits

    def _used(self, args: ClauseArguments, argument: Argument, match: LineMatch) -> list[str]:
        outline, index, part = self._outline, match.ingredient, argument.term.part
        portion, share = args.portion(index), outline.share(argument, index)
        traits = ["opened" if portion else "used up"]
        if portion and portion.share is not None:
            total = portion.share + (share or 0)
            if is_whole(total):
                traits.append("adds up" if share else "none left")
            else:
                traits.append("some left" if total < 1 else "overdrawn")
        if part and portion and portion.parts:
            traits.append("same part" if part in portion.parts else "other part")
        if outline.reused >> index & 1:
            traits.append("more of a staple")
        if not any(mixture.foods >> index & 1 for mixture in args.kitchen.mixtures):
            traits.append("gone")
        return traits

    def _wording(self, args: ClauseArguments, argument: Argument, match: LineMatch) -> list[str]:
        """Compare the line's own words, heading and place with the clause."""
        outline, index, clause = self._outline, match.ingredient, args.clause
        line = outline.lines[index]
        traits = ["best fit" if match.fit == argument.term.matches[0].fit else "worse fit"]
        if described := [word for word in argument.modifiers if word.isalpha() and word not in grammar.COMMON]:
            traits.append("described otherwise" if line.words.isdisjoint(described) else "described alike")
        if argument.term.name in line.words or f"{argument.term.name}s" in line.words:
            traits.append("in the line's words")
        if argument.term.part and not line.words.isdisjoint(self._words.separable):
            traits.append("lists the part" if argument.last_word in line.words else "lists another part")
        if line.divided:
            traits.append("divided")
        elif outline.listing.ingredients[index].amount and not outline.stated.get(argument):
            traits.append("measured only in the list")
        if line.purposes:
            is_for = any(self._words.are_akin(clause.action, purpose) for purpose in line.purposes)
            traits.append("for this" if is_for else "for something else")
        if line.section_words and args.last_taken >= 0:
            traits.append("same heading" if outline.section_of(index) >> args.last_taken & 1 else "other heading")
        beside = 0
        for other in args.clause.arguments:
            if other is not argument and len(close := outline.close[other]) == 1:
                beside |= 1 << close[0].ingredient
        if beside := beside & ~(1 << index):
            near = beside << 3 >> index
            traits.append("beside its fellows" if near & 0b10100 else "near its fellows" if near & 127 else "far off")
        return traits

    @staticmethod
    def _distance(args: ClauseArguments, index: int) -> str:
        gap = index - args.last_taken
        if gap < 0:
            return "just behind" if gap >= -_NEARBY_LINES else "far behind"
        return "next line" if gap == 1 else "just ahead" if gap <= _NEARBY_LINES + 1 else "far ahead"

    def _several(self, args: ClauseArguments, argument: Argument, fresh: Sequence[LineMatch]) -> Iterator[Referent]:
        """Yield "the sugars", "the herbs" or "the chicken pieces" as each of the sets that they may be."""
        outline = self._outline
        ingredients = outline.listing.ingredients
        good = bit_set(m.ingredient for m in fresh if m.fit >= min(fresh[0].fit, LineFit.GROUP))
        claimed = good & outline.claims[argument]
        if claimed and fresh[0].fit > LineFit.GROUP:
            good &= claimed | ~outline.awaited[args.number]
        first = next(members(claimed or good))
        section = outline.section_of(first)
        free = good & ~outline.awaited[args.number]
        sets: dict[int, list[str]] = {}
        for name, found in (
            ("all matching", good),
            ("all not awaited", free & section),
            ("all spare", claimed & section & ~outline.needed[args.number]),
            ("a run of matching", unbroken(good & section, first)),
        ):
            if found.bit_count() > 1:
                sets.setdefault(found, []).append(name)
        for found, names in sets.items():
            lines = list(members(found))
            is_one_food = len({ingredients[index].food for index in lines}) < len(lines)
            traits = ["several", *names, "one food twice" if is_one_food else "different foods"]
            traits.append("several, awaited" if found & ~free else "several, last chance")
            traits.append("several of a group" if fresh[0].fit is LineFit.GROUP else "several of a name")
            traits.append("several adjacent" if lines[-1] - lines[0] < len(lines) else "several apart")
            if found & ~claimed:
                traits.append("several, named better elsewhere")
            yield Referent(tuple(outline.prepared[index] for index in lines), traits)


def spelt_alike(one: str, other: str) -> bool:
    """Return True if one word may be a slip for the other."""
    matcher = SequenceMatcher(None, one, other) if abs(len(one) - len(other)) < 3 else None
    return bool(matcher and matcher.quick_ratio() >= _SPELT_ALIKE and matcher.ratio() >= _SPELT_ALIKE)

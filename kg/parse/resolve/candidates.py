"""The listed ingredients that a name may bring in: a line, several, more of one that is in use, or a whole group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.choices import Referent
from kg.parse.resolve.kitchen import Mixture, bit_set, lines_of, members, unbroken, union
from kg.parse.resolve.outline import is_all
from kg.parse.resolve.traits import NameInClause
from kg.parse.steps import Kind, LineFit, LineMatch, Manner, Role

GUESS = "unnamed line"
"""The trait of a line that is taken although the words do not match it."""
_RIVALS = 6
_NEARBY_LINES = 3
_SPELT_ALIKE = 0.75
_LOOK_AHEAD = 100
_MOST_PREPARED = 3


class LineCandidates(NameInClause):
    """Lists and describes the lines that a food's name may mean, or a group's: "the dry ingredients"."""

    def named_lines(self) -> Iterator[Referent]:
        """Yield each line that the name matches, and the sets of them that a plural may mean."""
        prepared = self.outline.prepared
        matches = [match for match in self.eligible if self.may_take(match.ingredient)]
        taken = self.used | (self.awaited & ~self.claims if self._is_loose() else 0)
        fresh = [match for match in matches if not taken >> match.ingredient & 1]
        for index, fit in fresh[:_RIVALS]:
            yield Referent((prepared[index],), ["line", *self._unused_traits(index, fit), *self._wording(index, fit)])
        least = min(matches[0].fit, LineFit.SHORT) if matches else LineFit.SHORT
        used = sorted(match for match in matches if self.used >> match.ingredient & 1 and match.fit >= least)
        for index, fit in () if self.role in (Role.TOPIC, Role.SOURCE) else used[-3:]:
            traits = ["more", *self._used_traits(index), "last used" if index == used[-1].ingredient else "used before"]
            yield Referent((prepared[index],), traits + [f"more, {trait}" for trait in self._wording(index, fit)])
        if len(fresh) > 1:
            yield from self._several(fresh)

    def unnamed_lines(self) -> Iterator[Referent]:
        """Yield the lines that no step names, for a name that matches none: "the dough" for puff pastry, or a typo."""
        outline, term = self.outline, self.term
        typical = outline.of_kinds(*self.words.mixture_kind(term.name).made_with)
        for index in islice(members(outline.everything & ~self.used & ~outline.named), _RIVALS):
            listed = outline.listing.listed[index]
            is_bought = typical >> index & 1 and any(head in self.words.mixture_labels for head in listed.heads)
            likeness = ["spelt alike"] * any(spelt_alike(term.name, word) for word in listed.words)
            likeness += ["akin"] if term.food and outline.listing.is_akin(index, term.food) else []
            if is_bought or likeness or term.kind is not Kind.MIXTURE:
                traits = ["bought" if is_bought else GUESS, self._distance(index), *likeness]
                yield Referent((outline.prepared[index],), traits)

    def may_take(self, index: int) -> bool:
        """Return False for a measured line that "flour the tin", "salted water" or "salt to taste" does not use."""
        outline, line, clause, last = self.outline, self.outline.lines[index], self.clause, self.kitchen.last
        if not outline.reused >> index & 1 or line.divided or line.purposes or self.stated:
            return True
        is_needed = (self.used | self.needed) >> index & 1
        if outline.is_tap_water(self.argument):
            is_mixed_in = clause.manner is Manner.MIXES or clause.action in ("soften", "sprinkle")
            return not is_needed or is_mixed_in or not line.words.isdisjoint(("boiling", "ice"))
        if not outline.ingredients[index].amount:
            return True
        if is_needed and clause.is_to_taste(self.argument):
            return False
        is_ready = self.state.handled or (last and last.lining and not clause.having(Role.OBJECT))
        is_lining = is_ready and self.role in (Role.VERB, Role.COMPANION)
        is_spare_fat = (outline.fats & ~self.used & ~self.awaited) >> index & 1
        return not is_lining or clause.action in ("fill", "heat") or bool(is_spare_fat)

    def _is_loose(self) -> bool:
        """Return True if the name takes no line that a later step names better: "the leaves", "turn the vegetables"."""
        term = self.term
        if term.fit >= LineFit.FOOD or term.name in self.words.wholes:
            return False
        is_part = term.is_one_word and term.name in self.words.parts
        is_in_use = self.kitchen.used & lines_of(term.matches, term.fit)
        is_brought = term.fit is LineFit.GROUP and self.role is not Role.TARGET
        return is_part or (bool(is_in_use) and not is_brought) or self.clause.stays_at_hand

    def _unused_traits(self, index: int, fit: LineFit) -> Iterator[str]:
        yield from (f"fit {fit.name.lower()}", self._distance(index))
        if not self.claims >> index & 1:
            yield "named better elsewhere"
        yield "awaited" if self.awaited >> index & 1 else "last chance"
        yield "needed later" if self.needed >> index & 1 else "spare"
        if self.outline.last_exact.get(index, -1) > self.number:
            yield "whole amount stated later"
        if index == 0 or self.used >> (index - 1) & 1:
            yield "follows a used line"
        if (share := self.outline.share(self.argument, index)) is not None:
            yield "whole amount" if is_all(share) else "part of amount" if share < 1 else "over amount"

    def _used_traits(self, index: int) -> Iterator[str]:
        portion, share = self.state.portion(index), self.outline.share(self.argument, index)
        yield "opened" if portion else "used up"
        if portion and portion.share is not None:
            total = portion.share + (share or 0)
            yield ("adds up" if share else "none left") if is_all(total) else "some left" if total < 1 else "overdrawn"
        if self.term.part and portion and portion.parts:
            yield "same part" if self.term.part in portion.parts else "other part"
        if self.outline.reused >> index & 1:
            yield "more of a staple"
        if not any(mixture.foods >> index & 1 for mixture in self.kitchen.mixtures):
            yield "gone"

    def _wording(self, index: int, fit: LineFit) -> Iterator[str]:
        """Compare the line's own words, heading and place with the clause."""
        outline, term, line, last_taken = self.outline, self.term, self.outline.lines[index], self.state.last_taken
        yield "best fit" if fit == term.fit else "worse fit"
        if described := [word for word in self.modifiers if word.isalpha() and word not in grammar.COMMON]:
            yield "described otherwise" if line.words.isdisjoint(described) else "described alike"
        if term.name in line.words or f"{term.name}s" in line.words:
            yield "in the line's words"
        if term.part and not line.words.isdisjoint(self.words.separable):
            yield "lists the part" if self.argument.last_word in line.words else "lists another part"
        if line.divided or (outline.ingredients[index].amount and not self.stated):
            yield "divided" if line.divided else "measured only in the list"
        if line.purposes:
            is_for = any(self.words.are_akin(self.clause.action, purpose) for purpose in line.purposes)
            yield "for this" if is_for else "for something else"
        if line.section_words and last_taken >= 0:
            yield "same heading" if outline.section_of(index) >> last_taken & 1 else "other heading"
        fellows = [outline.close[other] for other in self.clause.arguments if other is not self.argument]
        if gaps := {abs(close[0].ingredient - index) for close in fellows if len(close) == 1} - {0}:
            yield "beside its fellows" if 1 in gaps else "near its fellows" if min(gaps) <= _NEARBY_LINES else "far off"

    def _distance(self, index: int) -> str:
        if (gap := index - self.state.last_taken) < 0:
            return "just behind" if gap >= -_NEARBY_LINES else "far behind"
        return "next line" if gap == 1 else "just ahead" if gap <= _NEARBY_LINES + 1 else "far ahead"

    def _several(self, fresh: Sequence[LineMatch]) -> Iterator[Referent]:
        """Yield "the sugars", "the herbs" or "the chicken pieces" as each of the sets that they may be."""
        good = lines_of(fresh, min(fresh[0].fit, LineFit.GROUP))
        if (claimed := good & self.claims) and fresh[0].fit > LineFit.GROUP:
            good &= claimed | ~self.awaited
        first = next(members(claimed or good))
        section = self.outline.section_of(first)
        sets = {
            "all matching": good,
            "all not awaited": good & section & ~self.awaited,
            "all spare": claimed & section & ~self.needed,
            "a run of matching": unbroken(good & section, first),
        }
        for found, names in _distinct(sets, least=2):
            lines = list(members(found))
            is_one_food = len({self.outline.ingredients[index].food for index in lines}) < len(lines)
            traits = ["several", *names, "one food twice" if is_one_food else "different foods"]
            traits.append("several, awaited" if found & self.awaited else "several, last chance")
            traits.append("several of a group" if fresh[0].fit is LineFit.GROUP else "several of a name")
            traits.append("several adjacent" if lines[-1] - lines[0] < len(lines) else "several apart")
            if found & ~claimed:
                traits.append("several, named better elsewhere")
            yield Referent(self.outline.raw(found), traits)

    def stated_group(self) -> int:
        """Return the lines that leave no doubt: "the first four", "the next 3", or those under a named heading."""
        unused, words = self._unused(), {*self.modifiers, self.term.name}
        numbers = (int(w) if w.isascii() and w.isdigit() else grammar.NUMBERS.get(w) for w in reversed(self.modifiers))
        if (count := next(filter(None, numbers), None)) and "next" in words:
            return self._first_lines([index for index in unused if index > self.state.last_taken], count)
        if count and words & {"first", "last", "remaining"}:
            return self._first_lines(unused if "first" in words else unused[::-1], count)
        names = words - grammar.FUNCTION_WORDS - {"ingredient"}
        return bit_set(index for index in unused if names & self.outline.lines[index].section_words)

    def groups(self) -> Iterator[Referent]:
        """Yield each set of unused lines that the words may mean."""
        outline, start = self.outline, self.state.last_taken + 1
        if not (unused := bit_set(self._unused())):
            return
        free, spare = unused & ~self.awaited, unused & ~self.needed
        first = next(members(spare >> start << start or spare or unused))
        section = outline.section_of(first)
        extras = bit_set(index for index in members(unused) if outline.lines[index].purposes & self.words.finishes)
        ahead = unused >> first << first & section
        end = min((index for index in outline.upcoming[self.number] if index > first), default=0)
        sets = {
            "all unused": unused,
            "all free": free,
            "unused under one heading": unused & section,
            "free under one heading": free & section,
            "free but for garnishes": free & section & ~extras,
            "free and never named": free & section & ~outline.named,
            "a run of free lines": unbroken(ahead & free, next(members(ahead & free), first)),
            "spare under one heading": spare & section,
            "a run of spare lines": unbroken(ahead & spare, first),
            "a run of unused lines": unbroken(ahead, first),
            "up to the next named": ahead & (1 << end) - 1,
            "spare up to the next named": spare & ahead & (1 << end) - 1,
        }
        if sort := self.asked_sort():
            other = self.words.mixture_kinds["dry_ingredients" if sort.key == "wet_ingredients" else "wet_ingredients"]
            typical, run = outline.of_kinds(*sort.made_with), sets["a run of free lines"]
            sets = {f"typical, {name}": lines & typical for name, lines in sets.items()}
            sets["a run, typical or not"] = run
            sets["all free but the other sort"] = free & section & ~outline.of_kinds(*other.made_with)
        # "For the cucumber salad, mix all the ingredients" has the cucumber, although a later step names it.
        titled = union(outline.mentioned[heading] for heading in self.clause.having(Role.RESULT)[:1])
        above = range(max(first - 2, 0), first)
        lead = unused & bit_set(i for i in above if titled >> i & 1 or self.term.name in outline.lines[i].words)
        made = () if sort else tuple(self._prepared())
        for lines, names in _distinct({name: lines and lines | lead for name, lines in sets.items()}, least=1):
            traits = ["group", *names, "group of one" if lines.bit_count() == 1 else "group of many"]
            traits.append("group, needed" if lines & ~spare else "group, awaited" if lines & ~free else "group, free")
            yield Referent(outline.raw(lines), traits)
            if made:
                yield Referent(made + outline.raw(lines), [*traits, "with what is made"])

    def _prepared(self) -> Iterator[Mixture]:
        """Yield what "all the ingredients" takes in besides the unused lines: the onion that a step has chopped."""
        outline, is_everything = self.outline, self.term.name in ("ingredient", "everything")
        for mixture in self.kitchen.made() if is_everything and not self.argument.is_remainder else ():
            is_free = mixture.foods & ~self._excepted() and not mixture.foods & outline.named_later[self.number]
            is_simple = (mixture.foods & ~outline.minor).bit_count() <= _MOST_PREPARED
            is_here = mixture.is_whole and outline.clauses[mixture.clause].part == self.clause.part
            if is_free and is_simple and is_here and "mix" not in self.words.families(mixture.done):
                yield mixture

    def _excepted(self) -> int:
        return union(lines_of(self.outline.close[argument]) for argument in self.clause.having(Role.EXCEPTED))

    def _unused(self) -> list[int]:
        unused = self.outline.everything & ~self.outline.not_food & ~self.used & ~self._excepted()
        return list(islice(members(unused), _LOOK_AHEAD))

    def _first_lines(self, ingredients: Sequence[int], count: int) -> int:
        """Authors count lines, and "salt and pepper" is one."""
        listed = self.outline.ingredients
        lines = list(dict.fromkeys(listed[index].line for index in ingredients))[:count]
        return bit_set(index for index in ingredients if listed[index].line in lines)


def spelt_alike(one: str, other: str) -> bool:
    """Return True if one word may be a slip for the other."""
    matcher = SequenceMatcher(None, one, other) if abs(len(one) - len(other)) < 3 else None
    return bool(matcher and matcher.quick_ratio() >= _SPELT_ALIKE and matcher.ratio() >= _SPELT_ALIKE)


def _distinct(sets: Mapping[str, int], least: int) -> Iterable[tuple[int, list[str]]]:
    """Return each set of at least so many lines once, with all its names."""
    distinct = dict.fromkeys(lines for lines in sets.values() if lines.bit_count() >= least)
    return [(lines, [name for name in sets if sets[name] == lines]) for lines in distinct]

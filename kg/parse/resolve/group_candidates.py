"""The sets of lines that "all the sauce ingredients", "the dry ingredients" or "the first four" may mean."""

from collections.abc import Iterator, Sequence
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.choices import Referent
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, bit_set, members, unbroken
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.step_words import MixtureKind, StepWords
from kg.parse.steps.terms import Kind

_LOOK_AHEAD = 100
_MOST_PREPARED = 3
_SORTS = {
    "dry": "dry_ingredients",
    "sifted": "dry_ingredients",
    "wet": "wet_ingredients",
    "liquid": "wet_ingredients",
    "creamed": "wet_ingredients",
    "seasoning": "seasoning",
}


def asked_sort(words: StepWords, argument: Argument) -> MixtureKind | None:
    """Return the sort of food that the argument asks for: dry, wet, or seasoning."""
    is_named = argument.term.kind is Kind.GROUP or argument.term.name == "seasoning" or argument.plural
    said = (*argument.modifiers, argument.term.name) if is_named else argument.modifiers
    key = next((_SORTS[word] for word in said if word in _SORTS), None)
    return words.mixture_kinds[key] if key else None


class GroupCandidates:
    """Lists the groups of one recipe."""

    def __init__(self, outline: RecipeOutline) -> None:
        self._outline = outline

    def stated(self, args: ClauseArguments, argument: Argument) -> int:
        """Return the lines that leave no doubt: "the first four", "the next 3", or those under a named heading."""
        outline, unused = self._outline, self._unused(args)
        words = {*argument.modifiers, argument.term.name}
        count = next(filter(None, map(_count, reversed(argument.modifiers))), None)
        if count and "next" in words:
            return self._lines([index for index in unused if index > args.last_taken], count)
        if count and words & {"first", "last", "remaining"}:
            return self._lines(unused if "first" in words else unused[::-1], count)
        names = words - grammar.FUNCTION_WORDS - {"ingredient"}
        return bit_set(index for index in unused if not names.isdisjoint(outline.lines[index].section_words))

    def possible(self, args: ClauseArguments, argument: Argument) -> Iterator[Referent]:
        """Yield each set of unused lines that the words may mean."""
        outline = self._outline
        unused = bit_set(self._unused(args))
        free = unused & ~outline.awaited[args.number]
        if not unused:
            return
        spare = unused & ~outline.needed[args.number]
        first = next(members(spare >> (args.last_taken + 1) << (args.last_taken + 1) or spare or unused))
        section = outline.section_of(first)
        extras = bit_set(index for index in members(unused) if outline.lines[index].purposes & outline.words.finishes)
        ahead = unused >> first << first & section
        spans = {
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
        }
        following = outline.upcoming[args.number + 1] if args.number + 1 < len(outline.clauses) else ()
        if end := min((index for index in following if index > first), default=None):
            spans["up to the next named"] = ahead & (1 << end) - 1
            spans["spare up to the next named"] = spare & ahead & (1 << end) - 1
        if sort := asked_sort(outline.words, argument):
            typical = outline.of_kinds(sort.made_with)
            other = outline.words.mixture_kinds[
                "dry_ingredients" if sort.key == "wet_ingredients" else "wet_ingredients"
            ]
            spans = {f"typical, {name}": lines & typical for name, lines in spans.items()} | {
                "a run, typical or not": spans["a run of free lines"],
                "all free but the other sort": spans["free under one heading"] & ~outline.of_kinds(other.made_with),
            }
        headings = (outline.mentioned[other] for other in args.clause.arguments if other.role is Role.RESULT)
        titled = next(headings, 0) | bit_set(i for i in members(unused) if argument.term.name in outline.lines[i].words)
        if lead := titled & unused & (1 << first) - 1 & ~((1 << max(first - 2, 0)) - 1):
            # "For the cucumber salad, mix all the ingredients" has the cucumber, although a later step names it.
            spans = {name: lines and lines | lead for name, lines in spans.items()}
        sets: dict[int, list[str]] = {}
        for name, lines in spans.items():
            if lines:
                sets.setdefault(lines, []).append(name)
        made = () if sort else self._made(args, argument)
        for lines, names in sets.items():
            traits = ["group", *names, "group of one" if lines.bit_count() == 1 else "group of many"]
            traits.append("group, needed" if lines & ~spare else "group, awaited" if lines & ~free else "group, free")
            raw = tuple(outline.prepared[index] for index in members(lines))
            yield Referent(raw, traits)
            if made:
                yield Referent(made + raw, [*traits, "with what is made"])

    def _made(self, args: ClauseArguments, argument: Argument) -> tuple[Mixture, ...]:
        """Return what "all the ingredients" takes in besides the unused lines: the onion that a step has chopped."""
        if argument.term.name not in ("ingredient", "everything") or grammar.REMAINDERS.intersection(
            argument.modifiers
        ):
            return ()
        outline, excepted = self._outline, self._excepted(args)
        return tuple(
            mixture
            for mixture in args.kitchen.made()
            if mixture.status is MixtureStatus.WHOLE
            and mixture.foods & ~excepted
            and not mixture.foods & outline.named_later[args.number]
            and (mixture.foods & ~outline.minor).bit_count() <= _MOST_PREPARED
            and "mix" not in map(outline.words.action_family, mixture.done)
            and outline.clauses[mixture.clause].part == args.clause.part
        )

    def _excepted(self, args: ClauseArguments) -> int:
        excepted = (argument for argument in args.clause.arguments if argument.role is Role.EXCEPTED)
        return bit_set(match.ingredient for argument in excepted for match in self._outline.close[argument])

    def _unused(self, args: ClauseArguments) -> list[int]:
        """Return the unused lines, less those that the clause excepts."""
        outline = self._outline
        unused = outline.everything & ~outline.not_food & ~args.used & ~self._excepted(args)
        return list(islice(members(unused), _LOOK_AHEAD))

    def _lines(self, ingredients: Sequence[int], count: int) -> int:
        """Return the ingredients of the first lines. Authors count lines, and "salt and pepper" is one."""
        listed = self._outline.listing.ingredients
        lines = list(dict.fromkeys(listed[index].line for index in ingredients))[:count]
        return bit_set(index for index in ingredients if listed[index].line in lines)


def _count(word: str) -> int | None:
    return int(word) if word.isascii() and word.isdigit() else grammar.NUMBERS.get(word)

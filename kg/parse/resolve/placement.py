"""Where an ingredient goes in that no clause has taken: a scored choice among the actions near its neighbours'."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from kg.foods.knowledge import Knowledge
from kg.parse import grammar
from kg.parse.resolve.choices import NOTHING, OpenChoice, Referent
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.draft import DraftAction, StatedAction
from kg.parse.resolve.kitchen import bit_set, members
from kg.parse.resolve.line_candidates import spelt_alike
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps.terms import Kind

_REACH = 20
"""So many actions on either side of a neighbour's are tried, which keeps time linear."""
_MOST_COMPARED = 3
_ALIKE, _RELATED = 0.5, 0.3
"""Two degrees of wpath similarity between a listed food and one that only a step names."""
_TELLING = ("sweetener", "creamy", "liquid", "leavener", "acid", "egg", "flour", "herb", "cheese", "nut")


class LikelyPlaces:
    """Describes the places for the unused ingredients of one reading."""

    def __init__(self, stated: Sequence[StatedAction], outline: RecipeOutline, knowledge: Knowledge) -> None:
        self._outline, self._words, self._knowledge = outline, outline.words, knowledge
        self._stated = stated = [(action, args) for action, args in stated if action.has_food or args.lining]
        self._raw = [bit_set(m.foods.bit_length() - 1 for m in args.mixtures if m.raw) for _, args in stated]
        entries = {index: at for at in reversed(range(len(stated))) for index in members(self._raw[at])}
        self._entered = sorted(entries)
        self._entries = [entries[index] for index in self._entered]
        self._last_heat = max((at for at, (action, _) in enumerate(stated) if action.heats), default=-1)
        self._last = max((at for at, (action, _) in enumerate(stated) if action.has_food), default=0)
        self._last_entry = max(self._entries, default=0)
        self._fats = list(accumulate((raw & outline.fats for raw in self._raw), int.__or__))
        self._own: dict[int, tuple[list[str], list[str]]] = {}

    def choice(self, index: int) -> tuple[OpenChoice, list[DraftAction | None]]:
        """Return the question where an ingredient goes, and each candidate's action. None stands for no action."""
        rank = bisect_left(self._entered, index)
        above = self._entries[rank - 1] if rank else None
        below = self._entries[rank] if rank < len(self._entries) else None
        middle = above if above is not None else below or 0
        near = range(max(middle - _REACH, 0), min(middle + _REACH, len(self._stated)))
        places = [at for at in dict.fromkeys((*near, below, self._last)) if at is not None and self._stated]
        places = [at for at in places if self._stated[at][0].has_food or self._outline.reused >> index & 1]
        candidates = [Referent((), [*self._order(at, above, below), *self._suitability(index, at)]) for at in places]
        actions: list[DraftAction | None] = [self._stated[at][0] for at in places]
        if not self._outline.listing.is_known(index):  # It may be a tin, or an author's name.
            candidates, actions = [*candidates, NOTHING], [*actions, None]
        return OpenChoice("place", -1, self._cues(index, above, below), candidates), actions

    def _cues(self, index: int, above: int | None, below: int | None) -> list[str]:
        outline, words = self._outline, self._words
        line, ingredient = outline.lines[index], outline.listing.ingredients[index]
        kinds = {"fat": outline.fats, "staple": outline.reused, "minor": outline.minor, "main": outline.main}
        kinds |= {"solid": outline.solid, "named": outline.named, "no food": outline.not_food}
        flags = {
            "garnish": line.purposes & words.finishes or words.garnishes & (line.words | line.section_words),
            "has a purpose": line.purposes,
            "to taste": "taste" in line.words,
            "optional": ingredient.optional,
            "no amount": ingredient.amount is None,
            "unknown food": not outline.listing.is_known(index),
            "has a twin": outline.twins(1 << index),
            "heads the list": above is None,
            "ends the list": below is None,
            "neighbours together": above == below,
            "neighbours in order": above is not None and below is not None and above < below,
        }
        return [
            "always",
            *(name for name, lines in kinds.items() if lines >> index & 1),
            *(f"is {key}" for key in _TELLING if key in outline.listing.listed[index].kinds),
            *(name for name, holds in flags.items() if holds),
        ]

    def _order(self, at: int, above: int | None, below: int | None) -> Iterator[str]:
        """Compare the action's place with those of the lines above and below, since lists follow the order of use."""
        if above is not None:
            yield "with the line above" if at == above else "before the line above" if at < above else "after it"
            if at == above + 1:
                yield "next after the line above"
        if below is not None:
            yield "with the line below" if at == below else "after the line below" if at > below else "before it"
        if above is not None and below is not None and above < at < below:
            yield "between its neighbours"
        yield (
            "before the last heat" if at < self._last_heat else "last heat" if at == self._last_heat else "no more heat"
        )
        if at == self._last:
            yield "last action"
        if at == self._last_entry:
            yield "takes the last lines"

    def _suitability(self, index: int, at: int) -> Iterator[str]:
        """Compare the ingredient with what the action is, and with the words of its clause."""
        outline, (action, args), raw = self._outline, self._stated[at], self._raw[at]
        line, listed = outline.lines[index], outline.listing.listed[index]
        if at not in self._own:
            self._own[at] = list(self._traits(at, action, args)), self._loose_words(args)
        traits, loose = self._own[at]
        yield from traits
        if any(self._words.are_akin(action.action, purpose) for purpose in line.purposes):
            yield "listed for this"
        if line.section_words and raw:
            yield "same heading" if raw & outline.section_of(index) else "other heading"
        if raw & outline.twins(1 << index):
            yield "takes its twin"
        if outline.minor >> index & 1 and raw & outline.minor:
            yield "takes other seasonings"
        if not listed.heads.isdisjoint(loose):
            yield "says its name"
        elif not listed.words.isdisjoint(loose):
            yield "says a word of it"
        elif any(spelt_alike(word, own) for word in loose for own in listed.heads):
            yield "says a word spelt alike"
        for argument, found in args.referents.items():
            if any(match.ingredient == index for match in argument.term.matches):
                yield "a plural matches it" if argument.plural else "a name matches it" if found else "a lost name fits"
        food = outline.listing.ingredients[index].food
        likeness = (self._knowledge.similarity(food, other) for other in args.unlisted_foods[:_MOST_COMPARED])
        if (best := max(likeness, default=0.0)) >= _RELATED:
            yield "names a like food" if best >= _ALIKE else "names a related food"

    def _traits(self, at: int, action: DraftAction, args: ClauseArguments) -> Iterator[str]:
        words, clause, raw = self._words, args.clause, self._raw[at]
        yield from ("action", f"family {words.action_family(action.action)}", f"manner {clause.manner.value}")
        yield f"takes {min(raw.bit_count(), 3)} lines"
        flags = {
            "greases": action.action in ("grease", "spray"),
            "readies": args.lining,
            "garnishes": words.actions.is_a(action.action, "garnish"),
            "seasons with nothing": action.action == "season" and not args.companions,
            "fries dry": words.actions.is_a(action.action, "fry") and not self._fats[at],
            "names an unlisted food": args.unlisted_foods,
            "names what is not found": args.vague or args.unlisted_object,
            "names a group": any(argument.term.kind is Kind.GROUP for argument in args.referents),
            "joins nothing": len(args.mixtures) < 2,
            "opens a sentence": clause.opens_sentence,
        }
        yield from (name for name, holds in flags.items() if holds)

    def _loose_words(self, args: ClauseArguments) -> list[str]:
        """Return the stems of the clause's words, except those of names that have found their line."""
        found = (argument for argument, meant in args.referents.items() if any(mixture.raw for mixture in meant))
        taken = grammar.COMMON.union(*(argument.stems for argument in found))
        stems = map(self._words.stem, args.clause.words)
        return [stem for stem in stems if len(stem) > 2 and stem not in taken and stem not in self._words.verb_forms]

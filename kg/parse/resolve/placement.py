"""Where an ingredient or a result goes that no clause has taken: a scored choice among the actions nearby."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from kg.foods.knowledge import Knowledge
from kg.parse import grammar
from kg.parse.resolve.choices import NOTHING, OpenChoice, Referent, ResolverWeights
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.draft import DraftAction, FlowDraft
from kg.parse.resolve.kitchen import Mixture, bit_set, members
from kg.parse.resolve.line_candidates import spelt_alike
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.traits import MixtureTraits
from kg.parse.steps.terms import Kind

_REACH = 20
"""So many actions on either side of a neighbour's are tried, which keeps time linear."""
_MOST_COMPARED = 3
_ALIKE, _RELATED = 0.5, 0.3
"""Two degrees of wpath similarity between a listed food and one that only a step names."""
_NEARLY = (-1.5, -3.0, -4.5)
"""The log probabilities by which a candidate that lost counts as near."""
_TELLING = ("sweetener", "creamy", "liquid", "leavener", "acid", "egg", "flour", "herb", "cheese", "nut")


Placing = tuple[OpenChoice, list[DraftAction | None]]
"""A question, and each candidate's action. None stands for no action."""


class LikelyPlaces:
    """Describes the places for the leftovers of one reading. The steps up to `settled` take no more food."""

    def __init__(
        self,
        draft: FlowDraft,
        outline: RecipeOutline,
        knowledge: Knowledge,
        weights: ResolverWeights,
        settled: int = -1,
    ) -> None:
        self._outline, self._words, self._knowledge = outline, outline.words, knowledge
        self._weights, self._settled = weights, settled
        self._stated = stated = [(action, args) for action, args in draft.stated() if action.has_food or args.lining]
        self._raw = [bit_set(m.foods.bit_length() - 1 for m in args.mixtures if m.raw) for _, args in stated]
        entries = {index: at for at in reversed(range(len(stated))) for index in members(self._raw[at])}
        self._entered = sorted(entries)
        self._entries = [entries[index] for index in self._entered]
        self._last_heat = max((at for at, (action, _) in enumerate(stated) if action.heats), default=-1)
        self._last = max((at for at, (action, _) in enumerate(stated) if action.has_food), default=0)
        self._last_entry = max(self._entries, default=0)
        self._fats = list(accumulate((raw & outline.fats for raw in self._raw), int.__or__))

    def is_open(self, action: DraftAction | None) -> bool:
        """Return True if the action may take more food. So may the end of the recipe, which is None."""
        return action is None or (action.step or 0) > self._settled

    def best(self, choice: OpenChoice, actions: list[DraftAction | None]) -> DraftAction | None:
        """Answer a question."""
        scores = dict(zip(actions, self._weights.scores(choice), strict=True))
        return max(filter(self.is_open, actions), key=scores.__getitem__, default=None)

    def of_branch(self, loose: DraftAction, mixture: Mixture) -> Placing:
        """Ask which later action takes a result."""
        outline, start = self._outline, bisect_right(self._stated, loose.number, key=lambda pair: pair[0].number)
        near = dict.fromkeys((*range(start, min(start + _REACH, len(self._stated))), max(start, self._last)))
        places = [at for at in near if at < len(self._stated) and self._stated[at][0].has_food]
        candidates, seen = [], set[str]()
        for at in places:
            traits = [*self._traits(at), *self._meeting(at, mixture)]
            candidates.append(Referent((), traits + [f"first that {trait}" for trait in traits if trait not in seen]))
            seen.update(traits)
        cues = ["always", *MixtureTraits(outline).own(mixture)]
        cues += ["named later"] * bool(mixture.foods & outline.named_later[mixture.clause])
        return OpenChoice("branch", -1, cues, [*candidates, NOTHING]), [*(self._stated[at][0] for at in places), None]

    def _meeting(self, at: int, mixture: Mixture) -> Iterator[str]:
        """Compare a result with a later action, and with what the search thought of it there."""
        outline, (action, args) = self._outline, self._stated[at]
        held = action.result.held if action.result else 0
        if not mixture.held & ~held:
            yield "has it already"
        elif mixture.held & held & ~outline.minor:
            yield "has some of it"
        for argument, found in args.referents.items():
            if outline.mentioned[argument] & mixture.foods & ~outline.minor and not any(m.raw for m in found):
                yield "names a food in it"
            if argument.term.name in mixture.names | mixture.titles:
                yield "names it"
        for choice, _ in action.reading.choices if action.reading else ():
            for candidate, score in zip(choice.candidates, self._weights.log_probabilities(choice), strict=True):
                if any(each.node == mixture.node for each in candidate.mixtures):
                    yield from (f"nearly its {choice.question}" for least in _NEARLY if score > least)

    def of_line(self, index: int) -> Placing:
        """Ask where an ingredient goes."""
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

    def _suitability(self, index: int, at: int) -> Iterator[str]:
        """Compare the ingredient with what the action is, and with the words of its clause."""
        outline, (action, args), raw = self._outline, self._stated[at], self._raw[at]
        line, listed = outline.lines[index], outline.listing.listed[index]
        loose = self._loose_words(args)
        yield from self._traits(at)
        if any(self._words.are_akin(action.action, purpose) for purpose in line.purposes):
            yield "listed for this"
        if line.section_words and raw:
            yield "same heading" if raw & outline.section_of(index) else "other heading"
        if outline.minor >> index & 1 and raw & outline.minor:
            yield "takes other seasonings"
        if not listed.heads.isdisjoint(loose):
            yield "says its name"
        elif any(spelt_alike(word, own) for word in loose for own in listed.heads):
            yield "says a word spelt alike"
        for argument, found in args.referents.items():
            if any(match.ingredient == index for match in argument.term.matches):
                yield "a plural matches it" if argument.plural else "a name matches it" if found else "a lost name fits"
        food = outline.listing.ingredients[index].food
        likeness = (self._knowledge.similarity(food, other) for other in args.unlisted_foods[:_MOST_COMPARED])
        if (best := max(likeness, default=0.0)) >= _RELATED:
            yield "names a like food" if best >= _ALIKE else "names a related food"

    def _traits(self, at: int) -> Iterator[str]:
        """Describe an action, whatever it is to take."""
        (action, args), words, raw, heat = self._stated[at], self._words, self._raw[at], self._last_heat
        clause = args.clause
        yield "before the last heat" if at < heat else "last heat" if at == heat else "no more heat"
        yield from ("action", f"family {words.action_family(action.action)}", f"manner {clause.manner.value}")
        yield f"takes {min(raw.bit_count(), 3)} lines"
        flags = {
            "last action": at == self._last,
            "takes the last lines": at == self._last_entry,
            "joins mixtures": sum(not mixture.raw for mixture in args.mixtures) > 1,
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

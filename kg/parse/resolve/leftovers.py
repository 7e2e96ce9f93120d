"""Finds a place for what the steps leave over: unnamed ingredients, and results that nothing took."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import attrgetter

from kg.foods.knowledge import Knowledge
from kg.parse import grammar
from kg.parse.resolve.builder import DraftAction, FlowBuilder
from kg.parse.resolve.candidates import spelt_alike
from kg.parse.resolve.choices import NOTHING, OpenChoice, Referent, ResolverWeights, those_true
from kg.parse.resolve.kitchen import Mixture, members
from kg.parse.resolve.traits import own_traits

_REACH, _SETTING_REACH, _FILLING_REACH = 20, 3, 24
"""How many actions away a food, a setting and a greased tin may go. The first bound keeps time linear."""
_MOST_COMPARED = 3
_ALIKE, _RELATED = 0.5, 0.3
"""Two degrees of wpath similarity between a listed food and one that only a step names."""
_NEARLY = (-1.5, -3.0, -4.5)
"""The log probabilities by which a candidate that lost counts as near."""
_TELLING = ("sweetener", "creamy", "liquid", "leavener", "acid", "egg", "flour", "herb", "cheese", "nut")
_SORTS = {"baking": ("bake", "grill"), "heating": ("heat",), "moving": ("move",)}
_NUMBER = attrgetter("number")

Placing = tuple[OpenChoice, list[DraftAction | None]]
"""A question, and each candidate's action. None stands for the end, where the builder joins all that is loose."""
BySort = dict[str, list[DraftAction]]


class Leftovers:
    """Food goes by a scored choice among the actions nearby. The steps up to `settled` take no more of it."""

    def __init__(self, flow: FlowBuilder, knowledge: Knowledge, weights: ResolverWeights, settled: int) -> None:
        self._flow, self._outline, self._words, self._knowledge = flow, flow.outline, flow.outline.words, knowledge
        self._weights, self._settled = weights, settled
        self._stated = stated = [(action, reading) for action, reading in flow.stated() if reading.result]
        self._raw = [reading.raw_lines for _, reading in stated]
        self._entries = {index: at for at in reversed(range(len(stated))) for index in members(self._raw[at])}
        self._entered, self._last_entry = sorted(self._entries), max(self._entries.values(), default=0)
        self._last_heat = max((at for at, (action, _) in enumerate(stated) if action.heats), default=-1)
        self._last = max((at for at, (_, reading) in enumerate(stated) if not reading.lining), default=0)
        self._fats = list(accumulate((raw & flow.outline.fats for raw in self._raw), int.__or__))

    def attach(self, unused: int) -> None:
        """Attach each unused ingredient, then each result that nothing took: the paper's third way to join steps."""
        on_food = [action for action, reading in self._stated if not reading.lining]
        takers = list(filter(self._is_open, on_food))
        for index in members(unused):
            self._attach_line(index, takers)
        later = self._by_sort(on_food)
        unsettled = later if takers == on_food else self._by_sort(takers)
        for loose in self._flow.dangling():
            if result := loose.result:
                self._attach_result(loose, result, unsettled if result.held or loose.guesses else later)
            elif loose.clause:
                self._attach_setting(loose, loose.clause.setting == "oven", later)

    def of_branch(self, loose: DraftAction, mixture: Mixture) -> Placing:
        """Ask which later action takes a result."""
        stated, start = self._stated, bisect_right(self._stated, loose.number, key=lambda pair: pair[0].number)
        near = dict.fromkeys((*range(start, start + _REACH), max(start, self._last)))
        places = [at for at in near if at < len(stated) and not stated[at][1].lining]
        candidates, seen = [], set[str]()
        for at in places:
            traits = [*self._traits(at), *self._meeting(at, mixture)]
            candidates.append(Referent((), traits + [f"first that {trait}" for trait in traits if trait not in seen]))
            seen.update(traits)
        is_named = bool(mixture.foods & self._outline.named_later[mixture.clause])
        cues = ["always", *own_traits(mixture, self._words), *["named later"] * is_named]
        return OpenChoice("branch", -1, cues, [*candidates, NOTHING]), [*(stated[at][0] for at in places), None]

    def of_line(self, index: int) -> Placing:
        """Ask where an ingredient goes."""
        stated, rank = self._stated, bisect_left(self._entered, index)
        above = self._entries[self._entered[rank - 1]] if rank else None
        below = self._entries[self._entered[rank]] if rank < len(self._entered) else None
        middle, is_staple = above if above is not None else below or 0, self._outline.reused >> index & 1
        near = dict.fromkeys((*range(middle - _REACH, middle + _REACH), below, self._last))
        places = [at for at in near if at is not None and 0 <= at < len(stated)]
        places = [at for at in places if is_staple or not stated[at][1].lining]
        candidates = [Referent((), [*_order(at, above, below), *self._suitability(index, at)]) for at in places]
        actions: list[DraftAction | None] = [stated[at][0] for at in places]
        if not self._outline.listing.is_known(index):  # It may be a tin, or an author's name.
            candidates, actions = [*candidates, NOTHING], [*actions, None]
        return OpenChoice("place", -1, self._cues(index, above, below), candidates), actions

    def _is_open(self, action: DraftAction | None) -> bool:
        return action is None or (action.step or 0) > self._settled

    def _best(self, choice: OpenChoice, actions: list[DraftAction | None]) -> DraftAction | None:
        scores = dict(zip(actions, self._weights.of[choice.question].scores(choice), strict=True))
        return max(filter(self._is_open, actions), key=scores.__getitem__, default=None)

    def _by_sort(self, actions: list[DraftAction]) -> BySort:
        found = {sort: [a for a in actions if self._words.is_a(a.action, *kinds)] for sort, kinds in _SORTS.items()}
        return found | {"any": actions}

    def _attach_line(self, index: int, takers: list[DraftAction]) -> None:
        """A line that is marked up outside any clause goes into the last action up to there. Others are inferred."""
        mixture, marked = self._outline.prepared[index], self._outline.marked.get(self._outline.ingredients[index].line)
        if marked is not None and takers:
            action: DraftAction | None = takers[max(bisect_right(takers, marked, key=lambda a: a.step or 0) - 1, 0)]
        else:
            self._flow.inferred.add(index)
            action = self._best(*self.of_line(index))
        if action:
            action.inputs.append(self._flow.node_ids.get(mixture.node, mixture.node))
            action.guesses.append(mixture)
            action.guessed_ingredient |= marked is None

    def _attach_result(self, loose: DraftAction, result: Mixture, later: BySort) -> None:
        if result.sources and not result.lining:
            action = self._best(*self.of_branch(loose, result))
        elif result.vessel and result.vessel.holds and not result.hot:
            action = _filling(loose, later) or _next(loose, later, "moving", "baking", "any")
        else:
            action = _next(loose, later, "baking" if result.lining else "heating", "heating", "any")
        if action:
            action.inputs.append(loose.id)
            action.guesses += [result] if result.held or loose.guesses else []
            action.guessed_branch |= bool(result.sources)

    def _attach_setting(self, setting: DraftAction, is_oven: bool, later: BySort) -> None:
        """Lead "lower the heat" into the cooking that it is a setting of, which gets its words for the heat."""
        action = _next(setting, later, "baking" if is_oven else "heating", "heating")
        if action and (is_oven or action.number <= setting.number + _SETTING_REACH):
            action.temperature = action.temperature or setting.temperature
        else:
            action = _next(setting, later, "any")
        if action:
            action.inputs.append(setting.id)
        elif later["any"] and self._is_open(setting):
            setting.inputs.append(later["any"][-1].id)

    def _meeting(self, at: int, mixture: Mixture) -> Iterator[str]:
        """Compare a result with a later action, and with what the search thought of it there."""
        outline, (action, reading) = self._outline, self._stated[at]
        held = reading.result.held if reading.result else 0
        if not mixture.held & ~held:
            yield "has it already"
        elif mixture.held & held & ~outline.minor:
            yield "has some of it"
        for argument, found in reading.referents.items():
            if outline.mentioned[argument] & mixture.foods & ~outline.minor and not any(m.raw for m in found):
                yield "names a food in it"
            if argument.term.name in mixture.names | mixture.titles:
                yield "names it"
        for choice, _ in action.hypothesis.choices if action.hypothesis else ():
            scores = self._weights.of[choice.question].log_probabilities(choice)
            for candidate, score in zip(choice.candidates, scores, strict=True):
                if any(each.node == mixture.node for each in candidate.mixtures):
                    yield from (f"nearly its {choice.question}" for least in _NEARLY if score > least)

    def _cues(self, index: int, above: int | None, below: int | None) -> list[str]:
        outline, words = self._outline, self._words
        line, ingredient = outline.lines[index], outline.ingredients[index]
        sets = {"fat": outline.fats, "staple": outline.reused, "minor": outline.minor, "main": outline.main}
        sets |= {"solid": outline.solid, "named": outline.named, "no food": outline.not_food}
        sets |= {f"is {kind}": outline.of_kinds(kind) for kind in _TELLING}
        says_garnish = words.word_lists["garnish"] & (line.words | line.section_words)
        flags = {
            "garnish": says_garnish or line.purposes & words.finishes,
            "no amount": ingredient.amount is None,
            "unknown food": not outline.listing.is_known(index),
            "has a twin": outline.twins(1 << index),
            "ends the list": below is None,
            "neighbours together": above == below,
            "neighbours in order": above is not None and below is not None and above < below,
        }
        return ["always", *(name for name, lines in sets.items() if lines >> index & 1), *those_true(flags)]

    def _suitability(self, index: int, at: int) -> Iterator[str]:
        """Compare the ingredient with what the action is, and with the words of its clause."""
        outline, words, (action, reading), raw = self._outline, self._words, self._stated[at], self._raw[at]
        line, heads = outline.lines[index], outline.listing.listed[index].heads
        taken = {stem for a, meant in reading.referents.items() if any(m.raw for m in meant) for stem in a.stems}
        stems = set(map(words.stem, reading.clause.words)) - taken - grammar.COMMON - words.verb_forms
        loose = [stem for stem in stems if len(stem) > 2]
        yield from self._traits(at)
        if any(words.are_akin(action.action, purpose) for purpose in line.purposes):
            yield "listed for this"
        if line.section_words and raw:
            yield "same heading" if raw & outline.section_of(index) else "other heading"
        if outline.minor >> index & 1 and raw & outline.minor:
            yield "takes other seasonings"
        if any(spelt_alike(word, own) for word in loose for own in heads):
            yield "says a word spelt alike" if heads.isdisjoint(loose) else "says its name"
        for argument, found in reading.referents.items():
            if any(match.ingredient == index for match in argument.term.matches):
                yield "a plural matches it" if argument.plural else "a name matches it" if found else "a lost name fits"
        food = outline.ingredients[index].food
        likeness = (self._knowledge.similarity(food, other) for other in reading.unlisted_foods[:_MOST_COMPARED])
        if (best := max(likeness, default=0.0)) >= _RELATED:
            yield "names a like food" if best >= _ALIKE else "names a related food"

    def _traits(self, at: int) -> list[str]:
        """Describe an action, whatever it is to take."""
        reading, clause, heat = self._stated[at][1], self._stated[at][1].clause, self._last_heat
        traits = ["before the last heat" if at < heat else "last heat" if at == heat else "no more heat", "action"]
        traits += [f"family {clause.family}", f"manner {clause.manner}"]
        flags = {
            f"takes {min(self._raw[at].bit_count(), 3)} lines": True,
            "last action": at == self._last,
            "takes the last lines": at == self._last_entry,
            "seasons with nothing": clause.action == "season" and not reading.companions,
            "fries dry": self._words.is_a(clause.action, "fry") and not self._fats[at],
            "names an unlisted food": reading.unlisted_foods,
            "joins nothing": len(reading.mixtures) < 2,
            "opens a sentence": clause.opens_sentence,
        }
        return traits + those_true(flags)


def _order(at: int, above: int | None, below: int | None) -> Iterator[str]:
    """Compare an action's place with those of the lines above and below, since lists follow the order of use."""
    if above is not None:
        yield "with the line above" if at == above else "before the line above" if at < above else "after it"
        if at == above + 1:
            yield "next after the line above"
    if below is not None:
        yield "with the line below" if at == below else "after the line below" if at > below else "before it"
        if above is not None and above < at < below:
            yield "between its neighbours"


def _next(after: DraftAction, later: BySort, *sorts: str) -> DraftAction | None:
    """Return the next action of the first of the sorts that has one."""
    places = ((later[sort], bisect_right(later[sort], after.number, key=_NUMBER)) for sort in sorts)
    return next((actions[at] for actions, at in places if at < len(actions)), None)


def _filling(greasing: DraftAction, later: BySort) -> DraftAction | None:
    """Return the action that fills a greased tin: the last move before the baking."""
    baking, moves = _next(greasing, later, "baking"), later["moving"]
    if not baking or baking.number > greasing.number + _FILLING_REACH:
        return None
    before = bisect_right(moves, baking.number, key=_NUMBER)
    return moves[before - 1] if before and moves[before - 1].number > greasing.number else None

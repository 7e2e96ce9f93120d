"""Finds a place for what the steps leave over: unnamed ingredients, and results that nothing took."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from kg.foods.knowledge import Knowledge
from kg.parse.resolve.choices import ResolverWeights
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.draft import DraftAction, FlowDraft, StatedAction
from kg.parse.resolve.kitchen import Mixture, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.placement import LikelyPlaces
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind

_SETTING_REACH = 3
_BRANCH_REACH = 24


def attach_ingredients(
    draft: FlowDraft, outline: RecipeOutline, unused: int, weights: ResolverWeights, knowledge: Knowledge, settled: int
) -> None:
    """Attach each unused ingredient to the likeliest action after step `settled`, and mark it as inferred.

    One that suits none, such as a tin among the lines, is left for the end, where the draft joins it to the dish.
    """
    if not unused:
        return
    stated = draft.stated()
    places = LikelyPlaces(stated, outline, knowledge)
    on_food = [action for action, args in stated if action.has_food and args.clause.step > settled]
    for index in members(unused):
        if (marked := outline.marked.get(index)) is not None and on_food:
            # Its mark is outside any clause, so it goes into the last action up to there.
            action: DraftAction | None = on_food[max(bisect_right(on_food, marked, key=_step) - 1, 0)]
        else:
            draft.inferred.add(index)
            choice, actions = places.choice(index)
            scores = dict(zip(actions, weights.scores(choice), strict=True))
            allowed = (each for each in actions if each is None or _step(each) > settled)
            action = max(allowed, key=scores.__getitem__, default=None)
        if action:
            action.inputs.append(outline.prepared[index].node)
            action.guesses.append(outline.prepared[index])
            action.guessed_ingredient |= marked is None


def attach_branches(draft: FlowDraft, words: StepWords, settled: int) -> None:
    """Lead each result that nothing took into a later action: the paper's third way to join steps.

    No food goes into the steps up to `settled`. A part that no later action suits is left for the end.
    """
    on_food = [pair for pair in draft.stated() if pair[0].has_food]
    later = _LaterActions(on_food, words)
    unsettled = later if settled < 0 else _LaterActions([pair for pair in on_food if _step(pair[0]) > settled], words)
    for loose in draft.dangling():
        if loose.reading is None:
            continue
        if (result := loose.result) is None:
            _attach_setting(loose, later, may_take_food=_step(loose) > settled)
            continue
        takers = unsettled if result.held or loose.guesses else later
        if action := takers.taking(loose, result) or takers.first(loose, _suitable(result, words)):
            action.inputs.append(loose.id)
            action.guesses += [result] if result.held or loose.guesses else []
            action.guessed_branch |= bool(result.sources)


def _suitable(result: Mixture, words: StepWords) -> list[str]:
    """Return the sorts of action that may take the result, the likeliest first."""
    if result.lining:
        is_vessel = result.vessel and result.vessel.holds and not result.hot
        return ["moving", "baking", "any"] if is_vessel else ["baking", "heating", "any"]
    if any(words.actions.is_a(action, "heat") for action in result.done) and not result.medium:
        return ["vague", "serving"]
    if result.medium:
        return ["frying", "heating", "adding"]
    return ["grouping", "vague", *(["topping"] if result.aside else []), "adding", "mixing", "heating"]


def _attach_setting(setting: DraftAction, later: "_LaterActions", may_take_food: bool) -> None:
    """Lead "lower the heat" into the cooking that it is a setting of, which gets its words for the heat."""
    appliance = setting.clause.setting if setting.clause else None
    action = later.first(setting, ["baking", "heating"] if appliance == "oven" else ["heating"])
    if action is None or (appliance != "oven" and _position(action) > _position(setting) + _SETTING_REACH):
        action = later.first(setting, ["any"])
    else:
        action.temperature = action.temperature or setting.temperature
    if action:
        action.inputs.append(setting.id)
    elif later.last and may_take_food:
        setting.inputs.append(later.last.id)


class _LaterActions:
    """The actions on food, searchable by sort and position."""

    def __init__(self, stated: Sequence[StatedAction], words: StepWords) -> None:
        is_a = words.actions.is_a
        self.last = stated[-1][0] if stated else None
        self._stated = stated
        self._found: dict[str, list[DraftAction]] = {}
        self._sorts: dict[str, Callable[[str, ClauseArguments], object]] = {
            "any": lambda *_: True,
            "vague": lambda _, args: args.vague,
            "grouping": lambda _, args: any(argument.term.kind is Kind.GROUP for argument in args.referents),
            "adding": lambda action, _: words.manner(action) is Manner.ADDS,
            "mixing": lambda action, _: words.manner(action) is Manner.MIXES,
            # "Top with pico de gallo" may name what was made earlier, though the lexicon knows it only as bought.
            "topping": lambda action, args: action in ("top", "serve") and args.unlisted_foods,
            "serving": lambda action, args: is_a(action, "serve") and not any(args.referents.values()),
            "frying": lambda action, _: is_a(action, "fry") or action == "cook",
            "baking": lambda action, _: is_a(action, "bake") or is_a(action, "grill"),
            "heating": lambda action, _: is_a(action, "heat"),
            "moving": lambda action, _: is_a(action, "move"),
        }

    def taking(self, loose: DraftAction, result: Mixture) -> DraftAction | None:
        """Return a near action that has all of the result's foods already, or that fills the tin which it greased."""
        start = bisect_right(self._stated, _position(loose), key=lambda pair: _position(pair[0]))
        ahead = self._stated[start : start + _BRANCH_REACH]
        if result.lining:
            if not result.vessel or not result.vessel.holds or result.hot:
                return None
            baking = next(
                (n for n, (action, args) in enumerate(ahead) if self._sorts["baking"](action.action, args)), 0
            )
            filling = [action for action, args in ahead[:baking] if self._sorts["moving"](action.action, args)]
            return filling[-1] if filling else None
        return next((a for a, _ in ahead if a.result and result.sources and not result.held & ~a.result.held), None)

    def first(self, after: DraftAction, sorts: Sequence[str]) -> DraftAction | None:
        """Return the next action of the first of the sorts that has one."""
        for sort in sorts:
            if sort not in self._found:
                self._found[sort] = [action for action, args in self._stated if self._sorts[sort](action.action, args)]
            found = self._found[sort]
            if (index := bisect_right(found, _position(after), key=_position)) < len(found):
                return found[index]
        return None


def _position(action: DraftAction) -> int:
    return int(action.id[1:])


def _step(action: DraftAction) -> int:
    return action.step or 0

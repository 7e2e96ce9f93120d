"""Finds a place for what the steps leave over: unnamed ingredients, and results that nothing took."""

from bisect import bisect_right

from kg.parse.resolve.draft import DraftAction, FlowDraft
from kg.parse.resolve.kitchen import members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.resolve.placement import LikelyPlaces
from kg.parse.steps.step_words import StepWords

_SETTING_REACH = 3
_FILLING_REACH = 24


def attach_ingredients(draft: FlowDraft, outline: RecipeOutline, unused: int, places: LikelyPlaces) -> None:
    """Attach each unused ingredient to its likeliest action, and mark it as inferred.

    One that suits none, such as a tin among the lines, is left for the end, where the draft joins it to the dish.
    """
    on_food = [action for action in draft.actions if action.reading and action.has_food and places.is_open(action)]
    for index in members(unused):
        if (marked := outline.marked.get(index)) is not None and on_food:
            # Its mark is outside any clause, so it goes into the last action up to there.
            action: DraftAction | None = on_food[max(bisect_right(on_food, marked, key=lambda a: a.step or 0) - 1, 0)]
        else:
            draft.inferred.add(index)
            action = places.best(*places.of_line(index))
        if action:
            action.inputs.append(outline.prepared[index].node)
            action.guesses.append(outline.prepared[index])
            action.guessed_ingredient |= marked is None


def attach_branches(draft: FlowDraft, words: StepWords, places: LikelyPlaces) -> None:
    """Lead each result that nothing took into a later action: the paper's third way to join steps.

    A part that no later action suits is left for the end.
    """
    later, unsettled = _LaterActions(draft, words), _LaterActions(draft, words, places)
    for loose in (action for action in draft.dangling() if action.reading):
        if (result := loose.result) is None:
            _attach_setting(loose, later, may_take_food=places.is_open(loose))
            continue
        has_food = result.held or loose.guesses
        takers = unsettled if has_food else later
        if result.sources and not result.lining:
            action = places.best(*places.of_branch(loose, result))
        elif result.vessel and result.vessel.holds and not result.hot:
            action = takers.filling(loose) or takers.first(loose, "moving", "baking", "any")
        else:
            action = takers.first(loose, "baking" if result.lining else "heating", "heating", "any")
        if action:
            action.inputs.append(loose.id)
            action.guesses += [result] if has_food else []
            action.guessed_branch |= bool(result.sources)


def _attach_setting(setting: DraftAction, later: "_LaterActions", may_take_food: bool) -> None:
    """Lead "lower the heat" into the cooking that it is a setting of, which gets its words for the heat."""
    is_oven = setting.clause and setting.clause.setting == "oven"
    action = later.first(setting, "baking" if is_oven else "heating", "heating")
    if action is None or (not is_oven and action.number > setting.number + _SETTING_REACH):
        action = later.first(setting, "any")
    else:
        action.temperature = action.temperature or setting.temperature
    if action:
        action.inputs.append(setting.id)
    elif later.by_sort["any"] and may_take_food:
        setting.inputs.append(later.by_sort["any"][-1].id)


class _LaterActions:
    """The actions on food that ready equipment may flow into, searchable by sort and position."""

    def __init__(self, draft: FlowDraft, words: StepWords, places: LikelyPlaces | None = None) -> None:
        is_a = words.actions.is_a
        found = [a for a in draft.actions if a.reading and a.has_food and (not places or places.is_open(a))]
        self.by_sort = {
            "any": found,
            "baking": [each for each in found if is_a(each.action, "bake") or is_a(each.action, "grill")],
            "heating": [each for each in found if is_a(each.action, "heat")],
            "moving": [each for each in found if is_a(each.action, "move")],
        }

    def filling(self, greasing: DraftAction) -> DraftAction | None:
        """Return the action that fills a greased tin: the last move before the baking."""
        baking, moves = self.first(greasing, "baking"), self.by_sort["moving"]
        if not baking or baking.number > greasing.number + _FILLING_REACH:
            return None
        before = bisect_right(moves, baking.number, key=lambda each: each.number)
        return moves[before - 1] if before and moves[before - 1].number > greasing.number else None

    def first(self, after: DraftAction, *sorts: str) -> DraftAction | None:
        """Return the next action of the first of the sorts that has one."""
        for found in map(self.by_sort.__getitem__, sorts):
            if (index := bisect_right(found, after.number, key=lambda each: each.number)) < len(found):
                return found[index]
        return None

"""Finds a place for what the steps leave over: unnamed ingredients, and results that nothing took."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence

from kg.foods.knowledge import Knowledge
from kg.parse.resolve.clause_state import ClauseArguments
from kg.parse.resolve.draft import DraftAction, FlowDraft
from kg.parse.resolve.kitchen import Mixture, members
from kg.parse.resolve.outline import RecipeOutline
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import LineFit
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind

_ALIKE = 0.5
"""The least wpath similarity at which an unlisted food of a step is taken for a listed one."""
_MOST_COMPARED = 20
_SETTING_REACH = 3
_BRANCH_REACH = 24

StatedAction = tuple[DraftAction, ClauseArguments]


def attach_ingredients(
    draft: FlowDraft, outline: RecipeOutline, unused: int, sentences: Sequence[ParsedSentence], knowledge: Knowledge
) -> None:
    """Attach each unused ingredient at the likeliest action, and mark it as inferred."""
    if not unused:
        return
    places = _LikelyPlaces(draft, outline, knowledge)
    terms = ((term, parsed.sentence.step) for parsed in sentences for term in parsed.terms)
    marked = {match.ingredient: step for term, step in terms for match in term.matches if match.fit is LineFit.MARKED}
    for index in members(unused):
        if index in marked:
            action = places.in_step(marked[index])
        elif not outline.listing.is_food(index):
            # An author's name or a tin among the lines has no place before the end.
            draft.inferred.add(index)
            action = places.last
        else:
            draft.inferred.add(index)
            action = places.of_like_food(index) or places.of_its_kind(index) or places.among_neighbours(index)
        if action := action or places.fallback:
            action.inputs.append(outline.prepared[index].node)
            action.guessed_ingredient |= index not in marked


def _stated(draft: FlowDraft) -> list[StatedAction]:
    return [(action, action.reading.transition.arguments) for action in draft.actions if action.reading]


class _LikelyPlaces:
    """The ways to guess where an ingredient goes in, from the surest down."""

    def __init__(self, draft: FlowDraft, outline: RecipeOutline, knowledge: Knowledge) -> None:
        self._outline = outline
        self._knowledge = knowledge
        self._words = words = outline.words
        stated = _stated(draft)
        self._on_food = on_food = [action for action, _ in stated if action.has_food]
        self._unlisted = [(food, action) for action, args in stated for food in args.unlisted_foods][:_MOST_COMPARED]
        self._first = {action.action: action for action, _ in reversed(stated)}
        self._dry_fryings = [
            action
            for action, args in stated
            if words.actions.is_a(action.action, "fry") and not any(m.sources & outline.fats for m in args.mixtures)
        ]
        self._seasonings = [action for action, _ in stated if action.action == "season"]
        self._bare_seasonings = [a for a, args in stated if a.action == "season" and not args.companions]
        self.last = on_food[-1] if on_food else None
        self.fallback = next((action for action, args in stated if action.has_food and args.vague), self.last)
        entry = {source: action for action in reversed(on_food) for source in action.inputs}
        entries = [entry.get(mixture.node) for mixture in outline.prepared]
        foods = (ingredient.food for ingredient in outline.listing.ingredients)
        self._entries = {food: action for food, action in zip(foods, entries, strict=True) if action}
        self._before, self._after = _carried(entries), _carried(reversed(entries))[::-1]

    def in_step(self, step: int) -> DraftAction | None:
        """Return the last action of the step, or of an earlier one: for a food that is marked up outside any clause."""
        index = bisect_right(self._on_food, step, key=lambda action: action.step or 0)
        return self._on_food[max(index - 1, 0)] if self._on_food else None

    def of_like_food(self, index: int) -> DraftAction | None:
        """Return where a step names an unlisted food that is much like it, by wpath: "jam" for fruit preserves."""
        food = self._outline.listing.ingredients[index].food
        likeness = [(self._knowledge.similarity(food, other), action) for other, action in self._unlisted]
        similarity, action = max(likeness, key=lambda pair: pair[0], default=(0.0, None))
        return action if similarity >= _ALIKE else None

    def of_its_kind(self, index: int) -> DraftAction | None:
        """Return the garnishing for a garnish, the seasoning for salt, and the greasing or frying for oil."""
        outline, first, line = self._outline, self._first, self._outline.lines[index]
        if line.purposes & self._words.finishes or not self._words.garnishes.isdisjoint(
            line.words | line.section_words
        ):
            return first.get("garnish") or self.last
        if outline.fats >> index & 1:
            greasing = first.get("grease") or first.get("spray")
            return (
                greasing
                if "spray" in line.words or "grease" in line.purposes
                else self._nearest(index, self._dry_fryings)
            )
        if not self._is_typical(index, "seasoning"):
            return None
        before, after = self._before[index], self._after[index]
        if not outline.reused >> index & 1:
            # A herb or a spice goes in no earlier than the lines above it, and no later than those below.
            found = self._nearest(index, self._bare_seasonings)
            is_in_order = found and (not before or _position(before) <= _position(found)) and after is not before
            return found if is_in_order and after else None
        return self._nearest(index, self._bare_seasonings or (() if before and before is after else self._seasonings))

    def _nearest(self, index: int, actions: Sequence[DraftAction]) -> DraftAction | None:
        """Return the first of the actions from where the line above goes in, or else the last of them."""
        before = self._before[index]
        start = bisect_left(actions, _position(before), key=_position) if before else 0
        return actions[min(start, len(actions) - 1)] if actions else None

    def among_neighbours(self, index: int) -> DraftAction | None:
        """Return where the line before goes in, or else the line after, since lists follow the order of use."""
        before, after = self._before[index], self._after[index]
        twin = self._entries.get(self._outline.listing.ingredients[index].food)
        if twin and twin in (before, after):
            return twin
        # What ends the list is often a topping, but a last egg or spoonful of flour still has to be cooked.
        is_staple = self._is_typical(index, "batter") or self._is_typical(index, "wet_ingredients")
        return (before or after) if after or is_staple else None

    def _is_typical(self, index: int, mixture: str) -> bool:
        return bool(self._outline.of_kinds(self._words.mixture_kinds[mixture].made_with) >> index & 1)


def _carried(entries: Iterable[DraftAction | None]) -> list[DraftAction | None]:
    """Return, for each place, the last entry so far."""
    carried: list[DraftAction | None] = []
    for entry in entries:
        carried.append(entry or (carried[-1] if carried else None))
    return carried


def attach_branches(draft: FlowDraft, words: StepWords) -> None:
    """Lead each result that nothing took into a later action: the paper's third way to join steps.

    A part that no later action suits is left for the end, where the draft joins it to the dish.
    """
    later = _LaterActions([pair for pair in _stated(draft) if pair[0].has_food], words)
    for loose in draft.dangling():
        if loose.reading is None:
            continue
        result = loose.reading.transition.result
        if result is None:
            _attach_setting(loose, later)
        elif action := later.taking(loose, result) or later.first(loose, _suitable(result, words)):
            action.inputs.append(loose.id)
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


def _attach_setting(setting: DraftAction, later: "_LaterActions") -> None:
    """Lead "lower the heat" into the cooking that it is a setting of, which gets its words for the heat."""
    appliance = setting.clause.setting if setting.clause else None
    action = later.first(setting, ["baking", "heating"] if appliance == "oven" else ["heating"])
    if action is None or (appliance != "oven" and _position(action) > _position(setting) + _SETTING_REACH):
        action = later.first(setting, ["any"])
    else:
        action.temperature = action.temperature or setting.temperature
    if action:
        action.inputs.append(setting.id)
    elif later.last:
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
        made = ((action, action.reading.transition.result) for action, _ in ahead if action.reading)
        return next((a for a, m in made if m and result.sources and not result.held & ~m.held), None)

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

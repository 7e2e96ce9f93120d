"""Finds a place for what the steps leave over: unnamed ingredients, and results that nothing took."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence

from kg.foods.knowledge import Knowledge
from kg.parse.resolve.draft import Draft, Node
from kg.parse.resolve.pantry import Pantry
from kg.parse.steps.clauses import Reading
from kg.parse.steps.listing import Fit
from kg.parse.steps.step_words import Manner, StepWords

_ALIKE = 0.5
"""The least wpath similarity at which an unlisted food of a step is taken for a listed one."""
_MOST_COMPARED = 20


def place_unnamed(draft: Draft, pantry: Pantry, readings: Sequence[Reading], knowledge: Knowledge) -> None:
    """Attach each ingredient that no clause has brought in at the likeliest action, and mark it as inferred."""
    if not pantry.unused:
        return
    places = _Places(draft, pantry, knowledge)
    terms = ((term, reading.sentence.step) for reading in readings for term in reading.terms)
    marked = {match.ingredient: step for term, step in terms for match in term.matches if match.fit is Fit.MARKED}
    for index in pantry.unused:
        if index in marked:
            node = places.in_step(marked[index])
        else:
            draft.inferred.add(index)
            node = places.of_like_food(index) or places.of_its_kind(index) or places.among_neighbours(index)
        if node := node or places.fallback:
            node.inputs.append(pantry.prepared[index].node)


class _Places:
    """The ways to guess where an ingredient goes in, from the surest down."""

    def __init__(self, draft: Draft, pantry: Pantry, knowledge: Knowledge) -> None:
        self._pantry = pantry
        self._knowledge = knowledge
        self._vocabulary = vocabulary = knowledge.lexicon.view(StepWords)
        stated = [node for node in draft.nodes if node.scene]
        on_food = [node for node in stated if node.has_food]
        self._strangers = [(food, n) for n in stated if n.scene for food in n.scene.strangers][:_MOST_COMPARED]
        self._first = {node.action: node for node in reversed(stated)}
        self._frying = next((node for node in on_food if vocabulary.actions.is_a(node.action, "fry")), None)
        self._on_food = on_food
        self._last = on_food[-1] if on_food else None
        self.fallback = next((node for node in on_food if node.scene and node.scene.vague), self._last)
        entry = {source: node for node in reversed(on_food) for source in node.inputs}
        entries = [entry.get(mixture.node) for mixture in pantry.prepared]
        foods = (ingredient.food for ingredient in pantry.listing.ingredients)
        self._entries = {food: node for food, node in zip(foods, entries, strict=True) if node}
        self._before, self._after = _carried(entries), _carried(reversed(entries))[::-1]

    def in_step(self, step: int) -> Node | None:
        """The last action of the step, or else of an earlier one: for a food that is marked up outside any clause."""
        index = bisect_right(self._on_food, step, key=lambda node: node.step or 0)
        return self._on_food[max(index - 1, 0)] if self._on_food else None

    def of_like_food(self, index: int) -> Node | None:
        """Where a step names a food that is not listed but is much like it, by wpath: "jam" for fruit preserves."""
        food = self._pantry.listing.ingredients[index].food
        likeness = [(self._knowledge.similarity(food, other), node) for other, node in self._strangers]
        similarity, node = max(likeness, key=lambda pair: pair[0], default=(0.0, None))
        return node if similarity >= _ALIKE else None

    def of_its_kind(self, index: int) -> Node | None:
        """A garnish goes on last, salt goes where the cook seasons, and oil where the cook greases or fries."""
        pantry, first = self._pantry, self._first
        ingredient = pantry.listing.ingredients[index]
        words = f"{pantry.listing.lines[ingredient.line]} {ingredient.section or ''}".lower()
        if any(word in words for word in self._vocabulary.garnishes):
            return first.get("garnish") or self._last
        if pantry.is_a(index, self._vocabulary.fats):
            greasing = first.get("grease") or first.get("spray")
            return greasing if "spray" in words or "greas" in words else self._frying
        return (
            first.get("season") if pantry.is_a(index, self._vocabulary.mixture_kinds["seasoning"].made_with) else None
        )

    def among_neighbours(self, index: int) -> Node | None:
        """Lists follow the order of use, so it goes in with the line before, or else the line after."""
        before, after = self._before[index], self._after[index]
        twin = self._entries.get(self._pantry.listing.ingredients[index].food)
        if twin and twin in (before, after):
            return twin
        # What ends the list is often a topping, but a last egg or spoonful of flour still has to be cooked.
        kinds = self._vocabulary.mixture_kinds
        is_staple = self._pantry.is_a(index, kinds["batter"].made_with | kinds["wet_ingredients"].made_with)
        return (before or after) if after or is_staple else None


def _carried(entries: Iterable[Node | None]) -> list[Node | None]:
    """For each place, the last entry so far."""
    carried: list[Node | None] = []
    for entry in entries:
        carried.append(entry or (carried[-1] if carried else None))
    return carried


def join_branches(draft: Draft, vocabulary: StepWords) -> None:
    """Lead each result that nothing took into a later action: the paper's third way to join steps.

    A part that no later action suits is left for the end, where the draft joins it to the dish.
    """
    actions = vocabulary.actions
    stated = [node for node in draft.nodes if node.scene and node.has_food]
    vague = _Later(stated, lambda node: node.scene and node.scene.vague)
    adding = _Later(stated, lambda node: vocabulary.manner(node.action) is Manner.ADDS)
    mixing = _Later(stated, lambda node: vocabulary.manner(node.action) is Manner.MIXES)
    # "Top with pico de gallo" may name what was made earlier, though the lexicon knows it only as bought.
    topping = _Later(stated, lambda node: node.action in ("top", "serve") and node.scene and node.scene.strangers)
    serving = _Later(stated, lambda node: actions.is_a(node.action, "serve"))
    baking = _Later(stated, lambda node: actions.is_a(node.action, "bake") or actions.is_a(node.action, "grill"))
    heating = _Later(stated, lambda node: actions.is_a(node.action, "heat"))
    moving = _Later(stated, lambda node: actions.is_a(node.action, "move"))
    anything = _Later(stated, lambda _: True)
    for loose in draft.loose_ends():
        result = loose.result
        if result is None:
            continue
        if result.lining:
            is_vessel = result.vessel and result.vessel.holds and not result.hot
            choices = [moving, baking, anything] if is_vessel else [baking, heating, anything]
        elif any(actions.is_a(action, "heat") for action in result.done) and not result.medium:
            choices = [vague, serving]
        else:
            choices = [vague, *([topping] if result.aside else []), adding, mixing, heating]
        if node := next(filter(None, (choice.after(loose) for choice in choices)), None):
            node.inputs.append(loose.id)


class _Later:
    """The actions of some sort, searchable by position."""

    def __init__(self, nodes: list[Node], wanted: Callable[[Node], object]) -> None:
        self._nodes = [node for node in nodes if wanted(node)]

    def after(self, node: Node) -> Node | None:
        index = bisect_right(self._nodes, _position(node), key=_position)
        return self._nodes[index] if index < len(self._nodes) else None


def _position(node: Node) -> int:
    return int(node.id[1:])

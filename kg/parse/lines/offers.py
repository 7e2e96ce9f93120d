"""Tells the alternatives that an author offers from foods that a line merely names."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from kg.core.food import Food
from kg.foods.names import UNNAMED, Foods
from kg.lexicon.loading import Lexicon
from kg.parse.lines.amounts import NO_AMOUNT, Amount, Amounts
from kg.parse.lines.phrases import Name, Phrases
from kg.parse.lines.remarks import Remark, Remarks


class Item(NamedTuple):
    """An ingredient before it has a place in a recipe."""

    food: Food
    amount: Amount = NO_AMOUNT
    preparation: str | None = None
    alternatives: tuple[Food, ...] = ()
    also_names: tuple[Food, ...] = ()
    optional: bool = False


class Offers:
    """Adds alternatives and other named foods to an item. Get it with `lexicon.view(Offers)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._amounts = lexicon.view(Amounts)
        self._phrases = lexicon.view(Phrases)
        self._remarks = lexicon.view(Remarks)

    def with_remarks(self, item: Item, name: Name, remarks: Sequence[Remark], listed: Collection[Food]) -> Item:
        """`item` with all that its remarks say. `listed` foods are ingredients in their own right."""
        offered: list[Name] = []
        named: list[Food] = []
        doing = [item.preparation] if item.preparation else []
        is_own = True
        for remark in remarks:
            said: Sequence[Name] = ()
            names: list[Name] = []
            if remark.offer:
                amount, end, _ = self._amounts.read(remark.offer)
                said, rest = self._phrases.read(remark.offer[end:])
                names = [self._phrases.after(name, other) for other in said]
                named += self._remarks.read(rest).foods
                # In "1 lobster, halved, or 6 shrimp, peeled", the peeling is the alternative's.
                is_own = is_own and (remark.is_aside or not names or (amount == NO_AMOUNT and not doing))
            covered = {span.food for other in (*said, *names) for span in self._foods.spans(other.words)}
            offered += names
            foods = [food for food in remark.foods if food not in covered and food not in listed]
            named += [self._as_kind(food, name) for food in foods] if self._lists_kinds(remark) else foods
            if remark.preparation and is_own:
                doing.append(remark.preparation)
        optional = item.optional or any(remark.optional for remark in remarks)
        return self.offering(item._replace(preparation=", ".join(doing) or None, optional=optional), offered, named)

    def _lists_kinds(self, remark: Remark) -> bool:
        return not (remark.preparation or remark.offer or self._foods.words["with_food"].within(remark.words))

    def _as_kind(self, food: Food, name: Name) -> Food:
        """The oyster of "mushrooms, such as oyster" is an oyster mushroom."""
        return self._foods.exact(self._foods.words.stems(food.name) + name.words[-1:]) or food

    def offering(self, item: Item, offered: Sequence[Name], named: Iterable[Food]) -> Item:
        """`item` with more alternatives. "Or other firm fish" is too vague to be one, "or milk and lemon" too much."""
        alternatives, others = set(item.alternatives), {*item.also_names, *named}
        mixed = any(name.joint in ("and", ",") for name in offered)
        for name in offered:
            food = self._foods.of_words(name.words)
            if self._foods.words["vague"].within(name.words):
                others |= {span.food for span in self._foods.spans(name.words)}
            elif self._foods.known(food) or not self._remarks.is_familiar(name.words):
                (others if mixed else alternatives).add(food)
        if not alternatives and not others:
            return item
        alternatives.discard(item.food)
        others -= {item.food, UNNAMED, *alternatives}
        return item._replace(alternatives=tuple(sorted(alternatives)), also_names=tuple(sorted(others)))

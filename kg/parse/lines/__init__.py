"""Ingredient lines: amount, unit, food, preparation, alternatives and section. No language model is needed."""

from collections.abc import Sequence

from kg.core.flow import Ingredient
from kg.lexicon.loading import Lexicon
from kg.parse.lines.layout import Layout


def read_lines(lines: Sequence[str], lexicon: Lexicon) -> tuple[Ingredient, ...]:
    """The ingredients of a recipe's lines, in order.

    Every line gives at least one, except a heading, a tool, a page's control, a bare amount and the rest of an
    earlier line. Unless `lines` is empty, so does the whole list.
    """
    items = lexicon.view(Layout).items(lines)
    return tuple(
        Ingredient(
            id=f"i{number}",
            line=line,
            food=item.food,
            amount=item.amount.low,
            max_amount=item.amount.high,
            unit=item.amount.unit,
            preparation=item.preparation,
            alternatives=item.alternatives,
            also_names=item.also_names,
            optional=item.optional,
            section=section,
        )
        for number, (line, section, item) in enumerate(items)
    )

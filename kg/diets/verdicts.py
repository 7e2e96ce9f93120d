"""The three verdicts, and the result of checking a recipe."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from kg.core import Food, Result

Level = Literal["clear", "unknown", "conflict"]
"""From the best to the worst."""

REMINDER = "This is a guide, not a guarantee. With an allergy, read the label of everything you use."


class Verdict(NamedTuple):
    """Whether something suits, and the reason in plain words."""

    verdict: Level
    why: str


CLEAR = Verdict("clear", "")


class Clue(NamedTuple):
    """A food that is or may be in the dish. Without a food, it is a reason for doubt about everything."""

    food: Food | None
    sure: bool = False
    why: str = ""
    """The reason for doubt, or the words that go before the verdict on the food."""


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the gravest verdict, with every reason given for it."""
    given = [each for each in verdicts if each is not CLEAR] or [CLEAR]
    if len(given) == 1:
        return given[0]
    level = max((each.verdict for each in given), key=get_args(Level).index)
    return Verdict(level, "; ".join(dict.fromkeys(each.why for each in given if each.verdict == level and each.why)))


@dataclass(frozen=True, slots=True)
class FoodCheck:
    """The verdict on an ingredient, or on something that only a step or a note names."""

    text: str
    """The ingredient's line as written; for a food in the steps, its name; else the words around it."""
    name: str
    verdict: Level
    why: str
    place: str = ""
    """Where the text stands, if not among the ingredients: "step 3", "note 1", "line 12"."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RecipeCheck(Result):
    """The verdicts on a recipe. `ingredients` is in the order of the flow's."""

    also_in_json = ("verdict",)

    id: str | None
    title: str
    avoid: tuple[str, ...]
    ingredients: tuple[FoodCheck, ...]
    in_steps: tuple[FoodCheck, ...]
    in_notes: tuple[FoodCheck, ...] = ()
    """What is doubtful in all other text: notes, the description, headings, and what no reader could place."""
    caveats: tuple[str, ...] = ()
    """What the verdict does not cover, such as certification for halal and kosher."""

    @property
    def verdict(self) -> Level:
        """The worst of its foods' verdicts. A recipe in which no food was recognised is unknown."""
        checks = (*self.ingredients, *self.in_steps, *self.in_notes)
        return worst(Verdict(check.verdict, "") for check in checks).verdict if checks else "unknown"

"""The one reading of a recipe's words: which of them name foods, mixtures and tools, and which are not understood."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, get_args
from urllib.parse import quote, unquote

from kg.core.food import Food
from kg.core.recipe import Recipe

TextPart = Literal["line", "step", "note", "unread", "description", "title", "author", "servings", "tag"]

Sense = Literal["listed", "made", "tool", "unlisted", "choice", "implied", "likeness", "negated", "package", "unknown"]
"""What some words are to the dish.

- `listed`: an ingredient, in its own line or anywhere else. `nodes` are the ingredients.
- `made`: a mixture or a dish that the recipe makes: "the batter". `nodes` are the actions that made it, if known.
- `tool`: equipment. `nodes` are its leaves.
- `unlisted`: a food that goes in, although no line lists it: "top with feta". It may have `nodes` that the flow
  takes it for, but that do not account for it: "melt the butter" beside peanut butter.
- `choice`: a food that may go in: "or margarine", or one that only a note names.
- `implied`: a food that the words suggest without naming it: flour for "make a roux".
- `likeness`: a food that is only compared with: "the size of a walnut".
- `negated`: a food that is said to be absent: "egg-free", "made without butter".
- `package`: a food that the directions on a package may call for.
- `unknown`: a word that is not understood, and so may be any food.
"""

WordForm = Literal["noun", "modifier", "verb", "participle"]
"""How a food is named: "the butter", "the butter mixture", "butter a dish", "a buttered dish"."""


@dataclass(frozen=True, slots=True)
class Span:
    """The words at `[start:end]` of one of a recipe's texts. Ordinary words have no span.

    Nouns that have nodes never overlap. A modifier lies within a noun, and words that imply two foods have two spans.
    """

    part: TextPart
    index: int
    """Which line, step, note or tag it is in, from 0."""
    start: int
    end: int
    sense: Sense
    food: Food | None = None
    """The food that the words themselves name: oil for "the oil", although its node is the olive oil."""
    nodes: tuple[str, ...] = ()
    form: WordForm = "noun"

    @property
    def step(self) -> int | None:
        """The index of its step, if it is in one."""
        return self.index if self.part == "step" else None

    @property
    def is_mention(self) -> bool:
        """Whether it is a noun of a step that refers to nodes of the flow."""
        return self.part == "step" and self.form == "noun" and bool(self.nodes)

    def words(self, recipe: Recipe) -> str:
        """Its words, as written."""
        return texts(recipe, self.part)[self.index][self.start : self.end]


def texts(recipe: Recipe, part: TextPart) -> tuple[str, ...]:
    """The texts that the spans of one part point into. Categories and cuisines count as tags, and tags are sorted."""
    if part == "unread":
        return tuple(piece.text for piece in recipe.unread)
    if part == "tag":
        return tuple(sorted({*recipe.tags, *recipe.categories, *recipe.cuisines}))
    several = {"line": recipe.ingredients, "step": recipe.steps, "note": recipe.notes}
    return several[part] if part in several else (getattr(recipe, part) or "",)


def all_texts(recipe: Recipe) -> Iterator[tuple[TextPart, int, str]]:
    """Every text of a recipe that can name a food, with its part and index, in the order of a flow's spans."""
    return ((part, n, text) for part in get_args(TextPart) for n, text in enumerate(texts(recipe, part)) if text)


def pack_spans(spans: Iterable[Span]) -> str:
    r"""All spans of a recipe as one string: a line for each text, and a tab before each span.

    >>> pack_spans([Span("step", 0, 9, 12, "listed", Food("oil", "oil"), ("i1",)), Span("step", 0, 18, 21, "unknown")])
    'step 0\t9 12 listed oil i1\t18 21 unknown'
    """
    rows = groupby(spans, key=lambda span: f"{span.part} {span.index}")
    return "\n".join("\t".join((place, *map(_packed, in_text))) for place, in_text in rows)


def unpack_spans(packed: str) -> tuple[Span, ...]:
    """The spans that `pack_spans` was given."""
    rows = (row.split("\t") for row in packed.splitlines())
    return tuple(_unpacked(*place.split(), *cell.split(" ")) for place, *cells in rows for cell in cells)


def _packed(span: Span) -> str:
    food, form = span.food, "" if span.form == "noun" else span.form
    name = f"={quote(food.name)}" if food and food.name != food.key.replace("_", " ") else ""
    cells = span.start, span.end, span.sense, food.key + name if food else "", ",".join(span.nodes), form
    return " ".join(map(str, cells)).rstrip()


def _unpacked(part: Any, index: str, start: str, end: str, sense: Any, *more: Any) -> Span:
    named, nodes = (*more, "", "")[:2]
    key, _, name = named.partition("=")
    food = Food(key, unquote(name) or key.replace("_", " ")) if key else None
    ids = tuple(nodes.split(",") if nodes else ())
    return Span(part, int(index), int(start), int(end), sense, food, ids, *more[2:])

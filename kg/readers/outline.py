"""Find the recipes in a run of headings, list items and paragraphs. Markdown, plain text and bare pages share this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Literal

from kg.core.recipe import Recipe
from kg.readers import clues, fields
from kg.readers.document import Document, Found, NoRecipeError
from kg.readers.english import other_language

UNRANKED = 9
"""The level of a heading that is only a line in bold, in capitals or with a colon."""

_ITEMS = ("bullet", "numbered")
_SEARCHED = 500
"""Blocks at the top of a text in which a list without a heading is looked for."""


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, list item, paragraph or dividing rule, as plain text."""

    kind: Literal["heading", "bullet", "numbered", "paragraph", "rule"]
    text: str = ""
    level: int = 0
    """The rank of a heading, or how deep an item is nested."""
    line: int | None = None
    photos: tuple[str, ...] = ()


def read(blocks: Sequence[Block], details: Recipe, document: Document) -> Iterator[Found]:
    """The recipes in the blocks. `details` holds what is known from elsewhere, such as front matter."""
    pieces = _pieces(blocks)
    for piece in pieces:
        recipe = _recipe(piece, details if len(pieces) == 1 else Recipe(ingredients=()))
        if not recipe.ingredients and len(pieces) == 1:
            raise _no_recipe(blocks)
        titled = partial(replace, recipe, title=recipe.title or document.stem)
        yield document.attempt(titled, piece[0].line if len(pieces) > 1 else None)


def ingredient_lines(blocks: Sequence[Block]) -> tuple[str, ...]:
    """The lines of a list of ingredients, with its headings. Sentences among list items are only remarks."""
    lines = []
    itemised = any(block.kind in _ITEMS for block in blocks)
    kept = (block for block in blocks if block.text and not clues.is_fact(block.text))
    for block, following in pairwise([*kept, Block("rule")]):
        is_prose = itemised and block.kind == "paragraph"
        if block.kind == "heading":
            is_group = part_of(block) is None or block.text.lower().startswith("ingredients for the")
            lines += [fields.heading(block.text)] if is_group and following.kind != "rule" else []
        elif is_prose and following.kind in _ITEMS and not clues.is_measured(block.text):
            lines += [] if clues.is_sentence(block.text) else [fields.heading(block.text)]
        elif not (is_prose and clues.is_sentence(block.text)):
            lines.append(block.text)
    return tuple(lines)


def with_steps(recipe: Recipe, blocks: Iterable[Block]) -> Recipe:
    """The recipe with the steps in the blocks, and their photos. Notes and the like are not steps."""
    steps: list[str] = []
    photos: list[tuple[int, str]] = []
    aside = None
    for block in blocks:
        if block.kind == "heading":
            if clues.part_named(block.text) == "other":
                aside = block.level
            elif aside is not None and (block.level <= aside < UNRANKED or clues.part_named(block.text) == "steps"):
                aside = None
        elif aside is None:
            start = len(steps)
            steps += () if clues.is_fact(block.text) else fields.split_numbered(block.text)
            photos += ((min(start, len(steps) - 1), photo) for photo in block.photos if steps)
    return replace(recipe, steps=tuple(steps), step_images=tuple(photos))


def part_of(block: Block) -> clues.Part | None:
    """The part of a recipe that a block opens."""
    return clues.part_named(block.text) if block.kind == "heading" else None


def section(blocks: Sequence[Block], start: int) -> Sequence[Block]:
    """What stands under the heading at `start`, up to another part or a heading of its rank."""
    opening = blocks[start]
    for index in range(start + 1, len(blocks)):
        block = blocks[index]
        is_next = block.level <= opening.level and not block.text.lower().startswith(("for ", "to ", "step "))
        if block.kind == "heading" and part_of(block) != part_of(opening) and (part_of(block) or is_next):
            return blocks[start + 1 : index]
    return blocks[start + 1 :]


def _no_recipe(blocks: Sequence[Block]) -> NoRecipeError:
    if language := other_language(Recipe(ingredients=(), steps=tuple(block.text for block in blocks))):
        return NoRecipeError(f"no recipe in English found: the text seems to be in {language}")
    return NoRecipeError('no recipe found: there is no list of ingredients (put "Ingredients" above it)')


def _pieces(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    """A file of several recipes is cut at each title that outranks a second list of ingredients."""
    starts, title, filled = [0], None, False
    for index, block in enumerate(blocks):
        part = part_of(block)
        if part == "ingredients":
            if filled and title is not None and blocks[title].level < block.level:
                starts.append(title)
            title, filled = None, True
        elif block.kind == "heading" and part is None and (title is None or block.level <= blocks[title].level):
            title = index
    return [blocks[start:end] for start, end in pairwise([*starts, len(blocks)])]


def _recipe(blocks: Sequence[Block], details: Recipe) -> Recipe:
    labelled = any(part_of(block) == "ingredients" for block in blocks)
    opening, listed, method = _by_headings(blocks) if labelled else _by_shape(blocks)
    titles = [block for block in opening if block.kind == "heading" and not part_of(block)]
    # Of "# Family cookbook" and "## Pancakes", the title is the last that outranks the recipe's own headings.
    rank = next((block.level for block in blocks if part_of(block) == "ingredients"), 0)
    above = [block for block in titles if block.level < rank < UNRANKED]
    title = above[-1].text if above else next((block.text for block in titles), "")
    servings = filter(None, (clues.servings(block.text) for block in blocks))
    prose = (block.text for block in opening if block.kind == "paragraph" and not clues.is_fact(block.text))
    recipe = replace(
        details,
        ingredients=details.ingredients or ingredient_lines(listed),
        title=details.title or title,
        description=details.description or " ".join(prose),
        servings=details.servings or next(servings, None),
        image=details.image or next((photo for block in opening for photo in block.photos), None),
    )
    return (
        recipe
        if details.steps
        else with_steps(recipe, opening + method if details.ingredients and not method else method)
    )


def _by_headings(blocks: Sequence[Block]) -> tuple[list[Block], list[Block], list[Block]]:
    """The blocks before the recipe, those of its ingredients, and those of its method."""
    parts: dict[clues.Part | None, list[Block]] = {None: [], "ingredients": [], "steps": [], "other": []}
    current: clues.Part | None = None
    for block in blocks:
        current = part_of(block) or current
        parts[current].append(block)
    if parts["steps"]:
        return parts[None], parts["ingredients"], parts["steps"]
    end = _end_of_list(parts["ingredients"], 0)
    return parts[None], parts["ingredients"][:end], parts["ingredients"][end:]


def _by_shape(blocks: Sequence[Block]) -> tuple[list[Block], list[Block], list[Block]]:
    """Without a heading, it takes names of foods to tell ingredients from any other list."""
    stop = next((index for index, block in enumerate(blocks) if part_of(block) == "steps"), None)
    candidates = (index for index, block in enumerate(blocks[:stop][:_SEARCHED]) if _may_be_ingredient(block))
    start = next((index for index in candidates if _opens_list(blocks, index)), None)
    if start is not None:
        while start and _leads_into(blocks[start - 1], blocks[start]):
            start -= 1
        end = stop or _end_of_list(blocks, start)
        lines = [block.text for block in blocks[start:end][:_SEARCHED] if _may_be_ingredient(block)]
        if sum(map(clues.names_food, lines)) >= max(len(lines) / 2, 1 if blocks[end:] else 2):
            return list(blocks[:start]), list(blocks[start:end]), list(blocks[end:])
    return list(blocks[: stop or 0]), [], list(blocks[stop or 0 :])


def _opens_list(blocks: Sequence[Block], index: int) -> bool:
    """A bare name needs another below it, since "A quick tomato soup" may be a subtitle."""
    block = blocks[index]
    if block.kind == "bullet" or not block.text[0].isalpha():
        return clues.names_food(block.text)
    return clues.names_food(block.text) and any(_leads_into(block, below) for below in blocks[index + 1 : index + 2])


def _leads_into(above: Block, block: Block) -> bool:
    """Whether a block is the item or the heading right above another in one list."""
    if above.kind == "heading" or above.text.endswith(":"):
        return above.level != 1 and block.kind != "heading" and not clues.is_sentence(above.text)
    adjoins = above.kind == "bullet" or above.line is None or block.line in (above.line, above.line + 1)
    return above.kind == block.kind and adjoins and _may_be_ingredient(above) and _may_be_ingredient(block)


def _may_be_ingredient(block: Block) -> bool:
    text = block.text
    return block.kind in ("bullet", "paragraph") and bool(text) and not (clues.is_fact(text) or _reads_as_step(block))


def _reads_as_step(block: Block) -> bool:
    """Some people end every item of a list with a full stop, so an item needs a verb."""
    is_prose = clues.is_sentence(block.text) or len(block.text) > 200
    return (is_prose and block.kind == "paragraph") or clues.is_order(block.text)


def _end_of_list(blocks: Sequence[Block], start: int) -> int:
    """Where the steps begin, when no heading says so: at the first block that differs in kind and reads like one."""
    kind, end = None, start
    for index in range(start, len(blocks)):
        block = blocks[index]
        if block.kind in ("heading", "rule") or block.text.endswith(":") or not block.text or clues.is_fact(block.text):
            continue
        kind = kind or block.kind
        if block.kind != kind and not (block.kind != "numbered" and clues.is_measured(block.text)):
            return end
        if end > start and _reads_as_step(block):
            return end
        end = index + 1
    return end

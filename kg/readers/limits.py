"""How large an input may be. Each limit is far above real recipes, and keeps time and memory in proportion."""

import re

from kg.core import InputError, Recipe

MEGABYTE = 1_000_000

RECORD_SIZE = 32 * MEGABYTE
"""Characters in one JSON record, table row or web page. Some carry their photos with them."""
TEXT_SIZE = MEGABYTE
"""Characters in one Markdown, Cooklang or plain text file, one Meal-Master recipe, or one field of a record."""
TEXT_LINES = 30_000
"""Lines with text in one such file, or paragraphs in a document."""
SECTION_LINES = 3_000
"""Lines with text between one heading or rule and the next."""
MARKDOWN_NESTING = 20
PDF_PAGES = 500
PDF_COLUMNS = 30
"""Pieces of text that stand apart on the average page. A short file has the room of 30 pages more."""
OPENING_SECONDS = 3
SECONDS_A_MEGABYTE = 10
LONGEST_OPENING = 60
"""Processor time in which a library must open a document: at least, more for the size of the file, and at most."""
OPENING_MEMORY = 1_000 * MEGABYTE
SHEET_CELLS = 5_000_000
SCRAPED_SIZE = 4 * MEGABYTE
"""Characters in a page that is given to a site's own scraper, which is slow."""
RECIPES_ON_A_PAGE = 200
ATTRIBUTES = 1_000
INGREDIENTS = 500
STEPS = 500
LINE_LENGTH = 2_000
"""Characters in one ingredient line, title or id."""
SENTENCE_LENGTH = 5_000
RECIPE_LENGTH = 100_000
"""Characters in all the lines and steps of one recipe."""
LIST_LENGTH = 10_000
"""Members of any list within one record."""
NESTING = 100
"""Levels of lists and sections within one record."""
ARCHIVE_DEPTH = 4
"""Layers of packing. A Paprika export within a .tar.gz has four."""
UNPACKED_SIZE = 64 * MEGABYTE
UNPACKED_RATIO = 100
"""A source may unpack to `UNPACKED_SIZE` plus this many times its own size."""
UNPACKED_LINE = 100
"""Bytes that each line counts for besides its own, since millions of empty lines are small but slow."""
DOWNLOAD_SIZE = 100 * MEGABYTE
DOWNLOAD_SECONDS = 30.0

_FILLED_LINE = re.compile(r"\S.*")
_SECTION_START = re.compile(r"^(?=#{1,6} |[-=_*]{3,} *$|\W{0,9}ingredients\b)", re.I | re.M)


def require(amount: int, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` that is past its limit."""
    if amount > limit:
        raise InputError(f"{amount:,} {what} is over the limit of {limit:,}")


def too_large(what: str, limit: int) -> InputError:
    """The error for something that was not read to its end."""
    size = f"{limit // MEGABYTE:,} MB" if limit % MEGABYTE == 0 else f"{limit:,} bytes"
    return InputError(f"{what} is over the limit of {size}")


def too_deep(limit: int = NESTING) -> InputError:
    return InputError(f"the nesting is over the limit of {limit} levels")


def check_text(text: str) -> None:
    """Refuse a text that is past any limit, before time is spent on reading it."""
    require(len(_FILLED_LINE.findall(text)), TEXT_LINES, "lines")
    if len(text) > SECTION_LINES:
        sections = _SECTION_START.split(text)
        require(max(map(len, sections)), 2 * RECIPE_LENGTH, "characters under one heading")
        require(max(len(_FILLED_LINE.findall(one)) for one in sections), SECTION_LINES, "lines under one heading")


def check(recipe: Recipe) -> None:
    """Refuse a recipe that is past any limit."""
    require(len(recipe.ingredients), INGREDIENTS, "ingredient lines")
    require(len(recipe.steps), STEPS, "steps")
    require(max(map(len, recipe.ingredients), default=0), LINE_LENGTH, "characters in an ingredient line")
    require(len(recipe.title), LINE_LENGTH, "characters in the title")
    require(len(recipe.id or ""), LINE_LENGTH, "characters in the id")
    require(sum(map(len, (*recipe.ingredients, *recipe.steps))), RECIPE_LENGTH, "characters in one recipe")
    remarks = (*recipe.notes, *(piece.text for piece in recipe.unread))
    require(len(remarks), LIST_LENGTH, "notes and unread pieces")
    require(sum(map(len, remarks)), TEXT_SIZE, "characters of notes and unread text")
    require(len(recipe.sub_recipes), INGREDIENTS, "links to other recipes")
    for step in recipe.steps:
        if len(step) > SENTENCE_LENGTH:
            require(max(map(len, re.split(r"[.!?]\s|\n", step))), SENTENCE_LENGTH, "characters in a sentence")

"""Meal-Master archives: many recipes a file, with ingredients in one or two columns of fixed width."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from kg.core.errors import InputError
from kg.core.recipe import Recipe, Unread
from kg.readers import archives, clues, details, fields, figures, limits, unread
from kg.readers.admission import storable
from kg.readers.clues import Look
from kg.readers.document import Document, Found

_START = re.compile(r"\s{0,8}(?:MMMMM|-----).{0,80}Meal-?Master", re.I)
_END = re.compile(r"\s{0,8}(?:MMMMM|-----)")
_FIELD = re.compile(r"\s*+(title|categories|yield|servings) ?:(.*)", re.I)
_HEADING = re.compile(r"\s{0,12}(?:MMMMM|--)-++\s*+([^-\s].{0,200}?)-{2,}+")
_UNITS = "x|sm|md|lg|cn|pk|pn|dr|ds|ct|bn|sl|ea|t|ts|tb|fl|c|pt|qt|ga|oz|lb|ml|cb|cl|dl|l|mg|cg|dg|g|kg"
_COLUMNS = re.compile(r"[\d ./¼½¾-]{7} (?:[A-Za-z][A-Za-z ]|  ) .")
_SHIFTED = re.compile(rf" *+\d[\d ./-]{{0,8}} (?:(?:{_UNITS}) | )", re.I)
_SECOND_COLUMN = 41
_DANGLING = re.compile(r"(?:[,;&]|\b(?:and|or|of|into|in|to|with|for|plus|the|a|finely|thinly|coarsely))$", re.I)
_NOTE = re.compile(
    r"(?:source|from|recipe|date|exchanges|difficulty|serving size|per serving|nutrition\w{0,2}(?: \w{1,12})?) ?:"
    r"|(?:recipe|posted|submitted|shared|typed|contributed|formatted|converted|downloaded|reprinted|adapted)"
    r"(?: \w{1,12}){0,4} (?:by|from)\b|copyright\b|\(c\) \d|from (?:the )?(?-i:[A-Z])",
    re.I,
)
_NOTES_HEADING = re.compile(r"(?:notes?|variations?|tips?):?", re.I)
_DIVIDER = re.compile(r"~?[-=*_]{5,}")
_CREDIT_LENGTH = 250
_DOS_SIGNS = re.compile("[\udc81\udc82\udc84\udc8a\udca4\udcab\udcac\udcf8]")
_WINDOWS_SIGNS = re.compile("[\udc92\udcb0\udcba-\udcbe\udce0-\udcf6\udcfc]")
_UNDECODED = re.compile("[\udc80-\udcff]+")


def read(document: Document) -> Iterator[Found]:
    """Each recipe of an archive. Text between them is passed over, unless it reads like a line or a step of one."""
    last: Found | None = None
    strays: list[Unread] = []
    try:
        for start, lines, size in _records(document):
            if not size:
                strays += [
                    Unread(f"line {start}", text) for text in lines if len(strays) < limits.STEPS and _may_matter(text)
                ]
                continue
            if last:
                yield unread.with_more(last, strays)
                strays = []
            if size > limits.TEXT_SIZE:
                last = document.skip(limits.too_large("the recipe", limits.TEXT_SIZE), start)
            else:
                last = document.attempt(partial(_recipe, lines), start)
    except (InputError, *archives.DAMAGE):
        yield from filter(None, [last])
        raise
    if last:
        yield unread.with_more(last, strays)


def _may_matter(text: str) -> bool:
    """Return False for mail headers and chat."""
    text = fields.without_number(text.lstrip("#>-* "))
    look = clues.look(text)
    return (
        look is Look.NOTE or (":" not in text and look in (Look.AMOUNT, Look.ORDER, Look.NAME))
    ) and clues.names_food(text)


def _records(document: Document) -> Iterator[tuple[int, list[str], int]]:
    """The first line number, the lines and the size of each recipe. Its end line may be missing.

    A line outside any recipe comes with the size 0.
    """
    start, size, titled = 0, 0, False
    lines: list[str] = []
    for number, raw in enumerate(document.lines(_undecided), 1):
        line = raw.rstrip().replace("\x14", "").replace("\x1a", "")
        is_title = line.lstrip()[:6].lower() == "title:"
        if _START.match(line) or _END.fullmatch(line) or (is_title and not start):
            if titled:
                yield start, lines, size
            start, lines, size, titled = 0 if _END.fullmatch(line) else number, [], 0, False
        if start and not _START.match(line):
            titled = titled or is_title or bool(_COLUMNS.match(line))
            size += len(raw)
            lines += [line] if size <= limits.TEXT_SIZE else []
        elif not start and line:
            yield number, [storable(fields.squeeze(_decoded(line[: limits.LINE_LENGTH])))], 0
    if titled:
        yield start, lines, size


def _undecided(line: bytes) -> str:
    """Leave the bytes that are not UTF-8 for `_decoded`, which sees the whole recipe."""
    return line.decode("utf-8-sig", "surrogateescape")


def _recipe(raw: list[str]) -> Recipe:
    lines = [line.expandtabs() for line in _decoded("\n".join(raw)).split("\n")]
    header: dict[str, str] = {}
    body = len(lines)
    for index, line in enumerate(lines):
        if (field := _FIELD.match(line)) and field[1].lower() not in header:
            header[field[1].lower()] = fields.squeeze(field[2])
        elif line.strip():
            body = index
            break
    end = _end_of_ingredients(lines, body)
    later, method = _later_sections(lines[end:])
    notes = [fields.squeeze(line) for line in lines[body:end] if _NOTE.match(line.lstrip())]
    steps = []
    for text, is_note in _paragraphs(method):
        if is_note:
            notes.append(text)
        else:
            steps += fields.split_numbered(text)
    recipe = Recipe(ingredients=tuple(_ingredients(lines[body:end] + later)), steps=tuple(steps), notes=tuple(notes))
    categories = [name for name in fields.tags(header.pop("categories", None)) if name.lower() != "none"]
    nutrition = [note.partition(":")[2] for note in notes if note.lower().startswith(("per serving", "nutrition"))]
    recipe = replace(recipe, title=header.pop("title", ""))
    recipe = details.described(recipe, [*header.items(), ("categories", categories)])
    recipe = replace(recipe, published_nutrition=tuple(sorted(figures.nutrition(nutrition)[0].items())))
    held = unread.words_held(recipe) | {"mmmmm", "ingredients", "directions", "notes", "note", "variations", "tips"}
    headings = (fields.squeeze(line.strip().removeprefix("MMMMM").strip("-")) for line in lines[body:])
    return replace(recipe, notes=(*recipe.notes, *(text for text in headings if not unread.words(text) <= held)))


def _decoded(text: str) -> str:
    """Archives mix recipes typed under DOS and Windows, which have "½" and "°" at different bytes.

    chardet cannot tell the two apart in English text: given the choice, it takes DOS for both.
    """
    code_page = "cp437" if len(_DOS_SIGNS.findall(text)) > len(_WINDOWS_SIGNS.findall(text)) else "cp1252"
    return _UNDECODED.sub(lambda run: run[0].encode("ascii", "surrogateescape").decode(code_page, "replace"), text)


def _is_ingredient(line: str) -> bool:
    return bool(_COLUMNS.match(line) or _SHIFTED.match(line))


def _end_of_ingredients(lines: list[str], start: int) -> int:
    """The list ends at the first prose after it. Prose before it, or a stray line within it, does not end it."""
    end = start
    for index in range(start, len(lines)):
        line = lines[index]
        if _is_ingredient(line):
            end = index + 1
        elif line.strip() and not _HEADING.fullmatch(line) and end > start:
            is_stray = end == index and any(map(_is_ingredient, lines[index + 1 : index + 2]))
            if not is_stray:
                break
    return end


def _later_sections(lines: list[str]) -> tuple[list[str], list[str]]:
    """Some recipes go on, after their first steps, with a heading and more ingredients."""
    listed: list[str] = []
    method: list[str] = []
    heading, within = "", False
    for line in lines:
        if _HEADING.fullmatch(line):
            heading, within = line, True
            method.append("")
        elif within and _COLUMNS.match(line):
            listed += filter(None, (heading, line))
            heading = ""
        else:
            within = within and not line.strip()
            method.append(line)
    return listed, method


def _ingredients(lines: list[str]) -> Iterator[str]:
    """Two columns are read down, not across."""
    for is_heading, group in groupby(filter(str.strip, lines), key=lambda line: bool(_HEADING.fullmatch(line))):
        section = list(group)
        if is_heading:
            titles = (fields.squeeze(line.strip().removeprefix("MMMMM").strip("-")) for line in section)
            yield from (fields.heading(title) for title in titles if title.lower() != "ingredients")
        else:
            cells = [_cells(line) for line in section if not _NOTE.match(line.lstrip())]
            yield from _joined([left for left, _ in cells] + [right for _, right in cells if right])


def _cells(line: str) -> tuple[str, str]:
    for column in (_SECOND_COLUMN, _SECOND_COLUMN - 1, _SECOND_COLUMN + 1, _SECOND_COLUMN - 2):
        if line[column - 1 : column] == " " and _COLUMNS.match(line, column):
            return line[:column], line[column:]
    return line, ""


def _joined(cells: list[str]) -> Iterator[str]:
    """A line carries on the one before if it starts with a dash, or has no amount and plainly cannot stand alone."""
    parts: list[str] = []
    for cell in cells:
        text = fields.squeeze(cell)
        if not any(map(str.isalnum, text)):
            continue
        if text.startswith("--") and text.endswith("--"):
            text = fields.heading(text.strip("- "))
        elif parts and not parts[-1].endswith(":") and not cell[:10].strip() and _carries_on(parts[-1], text):
            parts.append(text.lstrip("- "))
            continue
        if parts:
            yield " ".join(parts)
        parts = [text.lstrip("- ")]
    if parts:
        yield " ".join(parts)


def _carries_on(before: str, text: str) -> bool:
    unclosed = before.count("(") > before.count(")") and ")" in text
    return (
        text.startswith(("-", "(", ";")) or unclosed or bool(_DANGLING.search(before[-12:])) or fields.is_remark(text)
    )


def _paragraphs(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph, and whether it is a note, a credit or nutrition facts rather than a step."""
    paragraphs: list[list[str]] = [[]]
    for line in lines:
        text = fields.squeeze(line).lstrip(":~")
        if not any(map(str.isalnum, text)):
            paragraphs.append([])
        elif paragraphs[-1] and paragraphs[-1][-1].endswith(".") and fields.without_number(text) != text:
            paragraphs.append([text])
        else:
            paragraphs[-1].append(text)
    texts = (part.strip() for paragraph in paragraphs for part in _DIVIDER.split(" ".join(paragraph)))
    in_notes = False
    for index, text in enumerate(filter(None, texts)):
        if index and _NOTES_HEADING.fullmatch(text):
            in_notes = True
        else:
            # A long paragraph that opens with a credit goes on with the method.
            yield text, in_notes or (len(text) <= _CREDIT_LENGTH and bool(_NOTE.match(text)))

"""Meal-Master archives: many recipes a file, with ingredients in one or two columns of fixed width."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise

from kg.core import InputError, Recipe, Unread
from kg.readers import clues, details, facts, fields, keys, limits, unread
from kg.readers.clues import Look
from kg.readers.document import Document, Found
from kg.readers.sources import DAMAGE

_START = re.compile(r"\s{0,8}(?:MMMMM|-----).{0,80}Meal-?Master", re.I)
_END = re.compile(r"\s{0,8}(?:MMMMM|-----)")
_TITLE = re.compile(r"\s*+title:", re.I)
_FIELD = re.compile(r"\s*+(title|categories|yield|servings) ?:(.*)", re.I)
_HEADING = re.compile(r"\s{0,12}(?:MMMMM|--)-++\s*+([^-\s].{0,200}?)-{2,}+")
_UNITS = "x|sm|md|lg|cn|pk|pn|dr|ds|ct|bn|sl|ea|t|ts|tb|fl|c|pt|qt|ga|oz|lb|ml|cb|cl|dl|l|mg|cg|dg|g|kg"
_COLUMNS = re.compile(r"[\d ./¼½¾-]{7} (?:[A-Za-z][A-Za-z ]|  ) .")
_SHIFTED = re.compile(rf" *+\d[\d ./-]{{0,8}} (?:(?:{_UNITS}) | )", re.I)
_SECOND_COLUMN = (41, 40, 42, 39)
_NOTE = keys.LINES["attributions"]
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
        for start, record in _records(document):
            if isinstance(record, str):
                strays += [Unread(f"line {start}", record)] if len(strays) < limits.STEPS and _matters(record) else []
                continue
            if last:
                yield unread.with_more(last, strays)
                strays = []
            last = document.attempt(_recipe, record, line=start)
    except (InputError, *DAMAGE):
        yield from filter(None, [last])
        raise
    yield from filter(None, [unread.with_more(last, strays)])


def _matters(text: str) -> bool:
    """Return False for mail headers and chat."""
    look = clues.look(text := fields.without_number(text.lstrip("#>-* ")))
    is_of_recipe = look is Look.NOTE or (":" not in text and look in (Look.AMOUNT, Look.ORDER, Look.NAME))
    return is_of_recipe and clues.names_food(text)


def _records(document: Document) -> Iterator[tuple[int, list[str] | str]]:
    """The lines of each recipe, whose end line may be missing, and each line between them, with the first's number."""
    start, size, lines = 0, 0, list[str]()
    undecided = document.lines(lambda line: line.decode("utf-8-sig", "surrogateescape"))  # `_decoded` sees it whole.
    for number, raw in enumerate(chain(undecided, ["MMMMM"]), 1):
        line = raw.rstrip().replace("\x14", "").replace("\x1a", "")
        if _START.match(line) or _END.fullmatch(line) or (_TITLE.match(line) and not start):
            if any(_TITLE.match(one) or _COLUMNS.match(one) for one in lines):
                yield start, lines
            start, size, lines = 0 if _END.fullmatch(line) else number, 0, []
        if start and not _START.match(line) and size <= limits.TEXT_SIZE:
            size += len(line) + 1
            lines.append(line)
        elif not start and line:
            yield number, fields.squeeze(_decoded(line[: limits.LINE_LENGTH]))


def _recipe(raw: list[str]) -> Recipe:
    if sum(map(len, raw)) + len(raw) > limits.TEXT_SIZE:
        raise limits.too_large("the recipe", limits.TEXT_SIZE)
    lines = _decoded("\n".join(raw)).expandtabs().split("\n")
    body = next((n for n, line in enumerate(lines) if line.strip() and not _FIELD.match(line)), len(lines))
    stated = (field for line in lines[:body] if (field := _FIELD.match(line)))
    header = fields.without_loss((field[1].lower(), fields.squeeze(field[2])) for field in stated)
    listed, method, notes = _parts(lines[body:])
    paragraphs = list(_paragraphs(method))
    notes += (text for text, is_note in paragraphs if is_note)
    steps = [step for text, is_note in paragraphs if not is_note for step in fields.split_numbered(text)]
    header["categories"] = [name for name in fields.tags(header.get("categories")) if name.lower() != "none"]
    nutrition = [note.partition(":")[2] for note in notes if note.lower().startswith(("per serving", "nutrition"))]
    recipe = Recipe(ingredients=tuple(listed), steps=tuple(steps), title=header.pop("title", ""), notes=tuple(notes))
    return details.described(recipe, [*header.items(), *facts.nutrition(nutrition)[0].items()])


def _decoded(text: str) -> str:
    """Archives mix recipes typed under DOS and Windows, which have "½" and "°" at different bytes.

    chardet cannot tell the two apart in English text: given the choice, it takes DOS for both.
    """
    code_page = "cp437" if len(_DOS_SIGNS.findall(text)) > len(_WINDOWS_SIGNS.findall(text)) else "cp1252"
    return _UNDECODED.sub(lambda run: run[0].encode("ascii", "surrogateescape").decode(code_page, "replace"), text)


def _parts(lines: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the ingredients, the lines of the method, and notes. A list stands at the top, or below a heading."""
    listed, method, notes = list[str](), list[str](), list[str]()
    starts = [index for index, line in enumerate(lines) if _HEADING.fullmatch(line)]
    for start, end in pairwise([-1, *starts, len(lines)]):
        title = fields.squeeze(lines[start].strip().removeprefix("MMMMM").strip("-")) if start >= 0 else ""
        section = lines[start + 1 : end]
        length = _list_length(section, is_late=any(method))
        notes += (fields.squeeze(line) for line in section[:length] if _NOTE.match(line.lstrip()))
        cells = [_cells(line) for line in section[:length] if not _NOTE.match(line.lstrip())]
        if title and length and title.lower() != "ingredients":
            listed.append(fields.heading(title))
        elif title and not clues.section_named(title):
            notes.append(title)
        listed += _joined([left for left, _ in cells] + [right for _, right in cells])  # Down, not across.
        method += ["", *map(fields.squeeze, section[length:])]
    return listed, method, notes


def _list_length(lines: list[str], *, is_late: bool) -> int:
    """A list ends at the first prose after it, unless that is one stray line. Prose may stand above the first list."""
    are_listed = [bool(_COLUMNS.match(line) or (not is_late and _SHIFTED.match(line))) for line in (*lines, "")]
    end = 0
    for index, line in enumerate(lines):
        if are_listed[index]:
            end = index + 1
        elif line.strip() and (end or is_late) and not (0 < end == index and are_listed[index + 1]):
            break
    return end


def _cells(line: str) -> tuple[str, str]:
    column = next((n for n in _SECOND_COLUMN if line[n - 1 : n] == " " and _COLUMNS.match(line, n)), len(line))
    return line[:column], line[column:]


def _joined(cells: list[str]) -> list[str]:
    """A line carries on the one before if it starts with a dash, or has no amount and plainly cannot stand alone."""
    lines: list[str] = []
    for cell in (cell for cell in cells if any(map(str.isalnum, cell))):
        text, before = fields.squeeze(cell), lines[-1][-200:] if lines else ":"
        is_open = (before.count("(") > before.count(")") and ")" in text) or fields.ends_open(before)
        carries_on = is_open or text.startswith(("-", "(", ";")) or fields.is_remark(text)
        if text.startswith("--") and text.endswith("--"):
            lines.append(fields.heading(text.strip("- ")))
        elif carries_on and not before.endswith(":") and not cell[:10].strip():
            lines[-1] += f" {text.lstrip('- ')}"
            limits.require(len(lines[-1]), limits.LINE_LENGTH, "characters in an ingredient line")
        else:
            lines.append(text.lstrip("- "))
    return lines


def _paragraphs(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph, and whether it is a note, a credit or nutrition facts rather than a step."""

    def goes_on(above: list[str], text: str) -> bool:
        return not above[-1].endswith(".") or fields.without_number(text) == text

    stripped = (line.lstrip(":~") for line in lines)
    runs = (list(run) for has_text, run in groupby(stripped, lambda text: any(map(str.isalnum, text))) if has_text)
    paragraphs = (paragraph for run in runs for paragraph in fields.grouped(run, goes_on))
    texts = (part.strip() for paragraph in paragraphs for part in _DIVIDER.split(" ".join(paragraph)))
    in_notes = False
    for index, text in enumerate(filter(None, texts)):
        if index and clues.section_named(text) is clues.Section.NOTES and " " not in text:
            in_notes = True
        else:
            # A long paragraph that opens with a credit goes on with the method.
            yield text, in_notes or (len(text) <= _CREDIT_LENGTH and bool(_NOTE.match(text)))

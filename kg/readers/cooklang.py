"""Cooklang (https://cooklang.org): steps in which ingredients, cookware and timers are marked.

The bindings to the official parser have no build for Windows, print a Rust backtrace on a typing error, and take
`@?thyme` for text, which would hide an ingredient. So the grammar is written out here.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from kg.core.recipe import Mark, Recipe, SubRecipe
from kg.readers import fields, front_matter, limits, unread
from kg.readers.document import Document, Found, NoRecipeError

_COMMENT = re.compile(r"\\.|\[-.*?(?:-\]|\Z)|(?<!-)--(?!-)[^\n]*", re.S)
_COMPONENT = re.compile(
    r"\\(?P<escaped>[^\w\s])"
    r"|(?P<sign>[@#~])(?P<flags>(?<=[@#])[@&?+-]{0,3}+(?:(?<=&)\([=~\d]{1,5}\))?|)"
    r"(?:(?P<name>[^\s@#~{}][^@#~{}]{0,200}+|(?<=~))\{(?P<quantity>[^{}]{0,200}+)\}"
    r"|(?P<word>[^\s!-/:-@\[-^`{-~¡«»¿\u2010-\u205e\u2e00-\u2e7f\u3001-\u3003]++))"
    r"(?:\((?P<note>[^()@#~]{0,200}+)\))?"
)
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png")


@dataclass(frozen=True, slots=True)
class Component:
    """An ingredient (`@`), a piece of cookware (`#`) or a timer (`~`)."""

    sign: str
    name: str
    quantity: str = ""
    unit: str = ""
    note: str = ""
    flags: str = ""
    alias: str = ""
    target: str = ""
    """The path or the name of the recipe that it stands for."""
    is_locked: bool = False
    """Whether its quantity starts with "=", and so is not to be scaled."""

    @property
    def measure(self) -> str:
        """The quantity with its unit."""
        return f"{self.quantity} {self.unit}".strip()

    @property
    def line(self) -> str:
        """An ingredient as a line of a list."""
        line = ", ".join(filter(None, (f"{self.measure} {self.name}".strip(), self.note)))
        return f"{line} (optional)" if "?" in self.flags else line


def read(document: Document) -> Iterator[Found]:
    """The one recipe in a file."""
    text = document.text()
    if "@" not in text:
        raise NoRecipeError("no recipe found: no ingredient is marked with @")
    yield document.attempt(partial(_recipe, text, document))


def paragraphs(body: str) -> Iterator[str]:
    """The steps, and each line that is a section (`=`), a note (`>`) or metadata (`>>`), without comments."""
    lines: list[str] = []
    # A comment leaves a NUL, so that a line with nothing else does not end the step.
    uncommented = _COMMENT.sub(lambda found: found[0] if found[0][0] == "\\" else "\0", body.replace("\0", " "))
    for line in map(str.strip, [*uncommented.split("\n"), ""]):
        if not line or line.startswith(("=", ">")):
            yield from filter(None, (fields.squeeze(" ".join(lines)), fields.squeeze(line.replace("\0", ""))))
            lines.clear()
        else:
            lines.append(line.replace("\0", "").removesuffix("\\"))


def items(step: str) -> Iterator[str | Component]:
    """The texts and components of a step."""
    position = 0
    while found := _COMPONENT.search(step, position):
        yield step[position : found.start()]
        position = found.end()
        if found["escaped"]:
            yield found["escaped"]
        elif found["word"] and found["sign"] != "@" and found["word"][0].isdigit():
            yield found[0]  # "~5 minutes" and "a #10 can" are prose.
        else:
            yield _component(found)
    yield step[position:]


def _component(found: re.Match[str]) -> Component:
    quantity, _, unit = (found["quantity"] or "").partition("%")
    name, _, alias = map(str.strip, (found["name"] or found["word"] or "").partition("|"))
    is_path = found["sign"] == "@" and name.replace("\\", "/").startswith(("./", "../", "/"))
    target = name.replace("\\", "/") if is_path or "@" in found["flags"] else ""
    name = target.rpartition("/")[2].removesuffix(".cook") or name
    note = (found["note"] or "").strip()
    amount, is_locked = _first_size(quantity).strip(" =*"), quantity.lstrip().startswith("=")
    return Component(found["sign"], name, amount, unit.strip(), note, found["flags"], alias, target, is_locked)


def _first_size(text: str) -> str:
    """Under `servings: 2|4|8`, a quantity such as `100|200|400` has an amount for each. The first of each is read."""
    return text.partition("|")[0].strip()


def _recipe(text: str, document: Document) -> Recipe:
    pairs, body = front_matter.split(text)
    metadata = dict(pairs)
    writer = _StepWriter()
    for paragraph in paragraphs(body):
        key, colon, value = map(str.strip, paragraph.removeprefix(">>").partition(":"))
        if paragraph.startswith(">>") and key.lower() in ("[mode]", "[define]"):
            writer.mode = value.lower()
        elif paragraph.startswith(">>") and colon:
            if not key.startswith("["):
                metadata[key.lower()] = f"{metadata[key.lower()]}, {value}" if key.lower() in metadata else value
        elif paragraph.startswith("="):
            writer.start_section(paragraph.strip("= "))
        elif paragraph.startswith(">") or writer.mode == "text":
            writer.notes.append(paragraph.lstrip("> "))
        elif writer.mode in ("components", "ingredients"):
            writer.declare(paragraph)
        else:
            writer.add_step(fields.without_number(paragraph))
    writer.start_section("")
    comments = (
        found[0].removeprefix("[").removesuffix("]").strip("- ")
        for found in _COMMENT.finditer(body)
        if found[0][0] != "\\"
    )
    stated = front_matter.to_recipe(metadata)
    photos = ((index, _photo(document, f".{index + 1}")) for index in range(len(writer.steps)))
    return replace(
        stated,
        title=stated.title or document.stem,
        ingredients=(*writer.lines, *stated.ingredients),
        steps=(*writer.steps, *stated.steps),
        servings=stated.servings and _first_size(stated.servings).replace("%", " "),
        marks=tuple(writer.marks),
        locked=tuple(writer.locked),
        notes=tuple(filter(None, map(fields.squeeze, (*stated.notes, *writer.notes, *comments)))),
        sub_recipes=tuple(writer.links),
        image=stated.image or _photo(document, ""),
        step_images=tuple((index, photo) for index, photo in photos if photo),
    )


def _photo(document: Document, infix: str) -> str | None:
    """Pancakes.jpg shows the dish of Pancakes.cook, and Pancakes.2.jpg its second step."""
    folder = document.base
    names = (document.stem + infix + suffix for suffix in _PHOTO_SUFFIXES)
    return next((name for name in names if isinstance(folder, Path) and os.path.isfile(folder / name)), None)  # noqa: PTH113


class _StepWriter:
    """Writes out the list of ingredients and the plain steps, with a mark wherever a step names a component."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.steps: list[str] = []
        self.marks: list[Mark] = []
        self.notes: list[str] = []
        self.links: list[SubRecipe] = []
        self.locked: list[int] = []
        self.mode = "all"
        self._section = ""
        self._declared: set[str] = set()
        self._line_of: dict[str, int] = {}

    def start_section(self, name: str) -> None:
        """Begin a section. The name of the last one is a note if it heads no ingredients."""
        self.notes.append(self._section)
        self._section = name

    def declare(self, paragraph: str) -> None:
        """Add the ingredients of a paragraph that is a list and no step, as under `[mode]: components`."""
        prose = []
        for item in items(paragraph):
            if isinstance(item, str) or item.sign != "@":
                prose.append(item if isinstance(item, str) else item.name)
            else:
                self._line(item)
                self._declared.add(item.name.casefold())
        if any(map(str.isalpha, note := "".join(prose))):
            self.notes.append(note.strip(" -*,"))

    def add_step(self, step: str) -> None:
        """Add a paragraph of Cooklang."""
        limits.require(len(self.steps) + 1, limits.STEPS, "steps")
        parts: list[str] = []
        length = 0
        for item in items(step):
            words = item if isinstance(item, str) else item.measure or item.name if item.sign == "~" else item.name
            if isinstance(item, Component) and item.sign != "~" and words and "(" not in item.flags:
                line = self._line(item) if item.sign == "@" else None
                self.marks.append(Mark(len(self.steps), length, length + len(words), line))
            elif isinstance(item, Component) and item.sign == "~" and item.measure:
                self.notes.append(item.name and f"Timer: {item.name}")
            if isinstance(item, Component) and item.note and (item.sign != "@" or "(" in item.flags):
                words += f" ({item.note})"
            parts.append(words)
            length += len(words)
        if length:
            self.steps.append("".join(parts))

    def _line(self, ingredient: Component) -> int:
        """A name that comes again without an amount is the same ingredient; with one, it is more of it."""
        name = ingredient.name.casefold()
        is_declared = self.mode == "steps" and name in self._declared and "+" not in ingredient.flags
        if name not in self._line_of or (ingredient.quantity and not is_declared) or ingredient.note:
            if self._section:
                self.lines.append(fields.heading(self._section))
                self._section = ""
            self._line_of[name] = len(self.lines)
            self.locked += [len(self.lines)] * ingredient.is_locked
            self.lines.append(ingredient.line)
        line, times = self._line_of[name], None if ingredient.unit else fields.times(ingredient.quantity)
        if ingredient.target and all(link.line != line for link in self.links[-limits.INGREDIENTS :]):
            self.links.append(SubRecipe(target=ingredient.target, name=ingredient.name, line=line, times=times))
        if not unread.words(ingredient.alias) <= unread.words(name):
            self.notes.append(f"{ingredient.name}: {ingredient.alias}")
        return self._line_of[name]

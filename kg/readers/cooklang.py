"""Cooklang (https://cooklang.org): steps in which ingredients, cookware and timers are marked.

The bindings to the official parser have no build for Windows, print a Rust backtrace on a typing error, and take
`@?thyme` for text, which would hide an ingredient. So the grammar is written out here.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from kg.core import Mark, Recipe, SubRecipe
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


def read(document: Document) -> Iterator[Found]:
    text = document.text()
    if "@" not in text:
        raise NoRecipeError("no recipe found: no ingredient is marked with @")
    yield document.attempt(_recipe, text, document)


def _recipe(text: str, document: Document) -> Recipe:
    pairs, body = front_matter.split(text)
    metadata, writer = dict(pairs), _StepWriter()
    for paragraph in _paragraphs(body):
        key, colon, value = map(str.strip, paragraph.removeprefix(">>").partition(":"))
        if paragraph.startswith(">>") and key.lower() in ("[mode]", "[define]"):
            writer.mode = value.lower()
        elif paragraph.startswith(">>") and colon:
            if not (key := key.lower()).startswith("["):
                metadata[key] = f"{metadata[key]}, {value}" if key in metadata else value
        elif paragraph.startswith("="):
            writer.notes.append(writer.section)  # It headed no ingredients.
            writer.section = paragraph.strip("= ")
        elif paragraph.startswith(">") or writer.mode == "text":
            writer.notes.append(paragraph.lstrip("> "))
        else:
            writer.add(paragraph)
    comments = (one.removeprefix("[").removesuffix("]").strip("- ") for one in _COMMENT.findall(body) if one[0] != "\\")
    sizes = [_first_size(fields.text(metadata.get(key))).replace("%", " ") for key in ("servings", "yield")]
    if sizes[0].isdigit() and sizes[1]:
        metadata["servings"] = f"{sizes[0]} serving{'s' * (sizes[0] != '1')} ({sizes[1]})"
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
        notes=tuple(map(fields.squeeze, (*stated.notes, *writer.notes, writer.section, *comments))),
        sub_recipes=tuple(writer.links.values()),
        image=stated.image or _photo(document, ""),
        step_images=tuple((index, photo) for index, photo in photos if photo),
    )


def _paragraphs(body: str) -> Iterator[str]:
    """The steps, and each line that is a section (`=`), a note (`>`) or metadata (`>>`), without comments."""
    lines: list[str] = []
    # A comment leaves a NUL, so that a line with nothing else does not end the step.
    uncommented = _COMMENT.sub(lambda found: found[0] if found[0][0] == "\\" else "\0", body)
    for line in map(str.strip, [*uncommented.split("\n"), ""]):
        if not line or line.startswith(("=", ">")):
            yield from filter(None, (fields.squeeze(" ".join(lines)), fields.squeeze(line.replace("\0", ""))))
            lines.clear()
        else:
            lines.append(line.replace("\0", "").removesuffix("\\"))


def _first_size(text: str) -> str:
    """Under `servings: 2|4|8`, a quantity such as `100|200|400` has an amount for each. The first of each is read."""
    return text.partition("|")[0].strip()


def _photo(document: Document, infix: str) -> str | None:
    """Pancakes.jpg shows the dish of Pancakes.cook, and Pancakes.2.jpg its second step."""
    folder = document.base
    names = (document.stem + infix + suffix for suffix in (".jpg", ".jpeg", ".png"))
    return next((name for name in names if isinstance(folder, Path) and os.path.isfile(folder / name)), None)  # noqa: PTH113


class _StepWriter:
    """Writes out the list of ingredients and the plain steps, with a mark wherever a step names a component."""

    def __init__(self) -> None:
        self.lines, self.steps, self.notes = list[str](), list[str](), list[str]()
        self.marks, self.locked, self.links = list[Mark](), list[int](), dict[int, SubRecipe]()
        self.mode, self.section = "all", ""
        self._line_of, self._declared = dict[str, int](), set[str]()

    def add(self, paragraph: str) -> None:
        """Add a step; or under `[mode]: components` a list of ingredients, whose other words are a note."""
        limits.require(len(self.steps) + 1, limits.STEPS, "steps")
        is_list = self.mode in ("components", "ingredients")
        source = paragraph if is_list else fields.without_number(paragraph)
        text, position = "", 0
        for found in _COMPONENT.finditer(source):
            text += source[position : found.start()]
            position = found.end()
            is_prose = found["word"] and found["sign"] != "@" and found["word"][0].isdigit()  # "a #10 can"
            text += found["escaped"] or (found[0] if is_prose else self._shown(found, None if is_list else len(text)))
        text += source[position:]
        if is_list and any(map(str.isalpha, text)):
            self.notes.append(text.strip(" -*,"))
        elif text and not is_list:
            self.steps.append(text)

    def _shown(self, found: re.Match[str], start: int | None) -> str:
        """Return the words for an ingredient (`@`), cookware (`#`) or a timer (`~`) at `start` of the next step."""
        sign, flags, note = found["sign"], found["flags"], (found["note"] or "").strip()
        quantity, _, unit = map(str.strip, (found["quantity"] or "").partition("%"))
        name, _, alias = map(str.strip, (found["name"] or found["word"] or "").partition("|"))
        amount, path = _first_size(quantity).strip(" =*"), name.replace("\\", "/")
        target = path if "@" in flags or (sign == "@" and path.startswith(("./", "../", "/"))) else ""
        name, measure = target.rpartition("/")[2].removesuffix(".cook") or name, f"{amount} {unit}".strip()
        aside = note and f" ({note})"
        if sign == "~":
            self.notes.append(measure and name and f"Timer: {name}")
            return (measure or name) + aside
        if "(" in flags or not name:  # It is the result of an earlier step.
            return name + aside
        line = self._line(name, measure, note, flags, quantity) if sign == "@" else None
        if target and line is not None:
            times = None if unit else fields.times(amount)
            self.links.setdefault(line, SubRecipe(target=target, name=name, line=line, times=times))
        if not unread.words(alias) <= unread.words(name):
            self.notes.append(f"{name}: {alias}")
        if start is None:
            self._declared.add(name.casefold())
            return "" if sign == "@" else name + aside
        self.marks.append(Mark(len(self.steps), start, start + len(name), line))
        return name if sign == "@" else name + aside

    def _line(self, name: str, measure: str, note: str, flags: str, quantity: str) -> int:
        """A name that comes again without an amount is the same ingredient; with one, it is more of it."""
        key, text = name.casefold(), ", ".join(filter(None, (f"{measure} {name}".strip(), note)))
        is_declared = self.mode == "steps" and key in self._declared and "+" not in flags
        if key not in self._line_of or (quantity and not is_declared) or note:
            self.lines += [fields.heading(self.section)] if self.section else []
            self.section, self._line_of[key] = "", len(self.lines)
            self.locked += [len(self.lines)] if quantity.startswith("=") else []
            self.lines.append(f"{text} (optional)" if "?" in flags else text)
        return self._line_of[key]

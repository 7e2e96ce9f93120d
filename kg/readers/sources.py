"""From files, folders, archives, URLs and standard input to the reader of each format."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import unquote, urlsplit

from kg.core.errors import InputError
from kg.core.recipe import Skipped
from kg.readers import archives, formats
from kg.readers.admission import storable
from kg.readers.document import HEAD_SIZE, Document, Found, NoRecipeError, UnpackingError
from kg.readers.download import fetch, is_url

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"}
_NEVER_RECIPES = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|heic|svg|ico|bmp|tiff?|mp[34]|mov|webm|woff2?|ttf|css|js)$", re.I
)
_BOILERPLATE = re.compile(
    r"(licen[cs]e|copying|notice|readme|changelog|contributing|authors|manifest|_?index|package|requirements|robots)\b",
    re.I,
)
_OFFICE_SUFFIXES = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".epub"}
_SPREADSHEET_SUFFIXES = {".xls", ".xlsx", ".ods", ".numbers"}


@contextmanager
def opened(source: str | Path) -> Iterator[Document]:
    """A file, a URL or standard input ("-") as a document."""
    if isinstance(source, str) and is_url(source):
        with fetch(source) as body:
            yield Document(body, source, unquote(PurePosixPath(urlsplit(source).path).name), base=source)
    elif str(source) == "-":
        yield Document(sys.stdin.buffer, "-", "", base=Path())
    elif "\0" in str(source):
        raise InputError("a path cannot hold a NUL")
    else:
        path = Path(source)
        with path.open("rb") as stream:
            yield Document(stream, str(source), path.name, base=path.parent)


def reason(error: Exception) -> str:
    """Why a source could not be read, in the user's terms."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, FileNotFoundError):
        return "no such file or folder"
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read: {error.strerror.lower()}"
    return f"it is damaged or cut short: {error}"


@dataclass(frozen=True)
class SourceReader:
    """One pass over sources, with the user's choices."""

    input_format: str | None
    columns: Mapping[str, str]

    def sources(self, sources: Iterable[str | Path]) -> Iterator[Found]:
        """Everything in the sources, in order."""
        for source in sources:
            if str(source) != "-" and os.path.isdir(source):  # noqa: PTH112  (Path.is_dir raises on long names)
                nothing = Skipped(storable(str(source)), "no recipe found in this folder")
                yield from _or_else(self._folder(str(source)), nothing)
            else:
                yield from self._source(source, named=True)

    def document(self, document: Document, *, named: bool) -> Iterator[Found]:
        """Everything in a document. One that the user did not name is reported only if it should hold recipes."""
        document.columns = self.columns
        try:
            document = archives.uncompressed(document)
            expected = named or _should_hold_recipes(document)
            try:
                yield from _or_else(self._contents(document, expected), NoRecipeError("no recipe found"))
            except NoRecipeError as error:
                if expected:
                    yield document.skip(error)
        except (InputError, *archives.DAMAGE) as error:
            if isinstance(error, UnpackingError) and document.member:
                raise
            yield document.skip(reason(error))

    def _folder(self, folder: str) -> Iterator[Found]:
        failures: list[OSError] = []
        seen = {os.path.realpath(folder)}
        for parent, folders, files in os.walk(folder, onerror=failures.append, followlinks=True):
            # A link may lead back to a folder that was read already.
            targets = {os.path.realpath(Path(parent, name)): name for name in sorted(folders) if _wanted(Path(name))}
            folders[:] = [name for target, name in targets.items() if target not in seen]
            seen.update(targets)
            for name in sorted(files):
                path = os.path.join(parent, name)  # noqa: PTH118  (Path would drop the "./" that the user gave)
                if _wanted(Path(name)) and os.path.isfile(path):  # noqa: PTH113
                    yield from self._source(path, named=False)
        yield from (Skipped(storable(failure.filename), reason(failure)) for failure in failures)

    def _source(self, source: str | Path, *, named: bool) -> Iterator[Found]:
        try:
            with opened(source) as document:
                yield from self.document(document, named=named)
        except (InputError, OSError) as error:
            yield Skipped(storable(str(source)), reason(error))

    def _contents(self, document: Document, expected: bool) -> Iterator[Found]:
        if document.suffix in _OFFICE_SUFFIXES or document.head.startswith((b"%PDF", b"{\\rtf")):
            raise NoRecipeError("PDF and word processor files are not read; save it as plain text")
        if document.suffix in _SPREADSHEET_SUFFIXES and (archives.is_archive(document) or formats.is_binary(document)):
            raise NoRecipeError("spreadsheets are not read; save it as CSV")
        if archives.is_archive(document):
            for member in archives.members(document, _wanted):
                yield from [member] if isinstance(member, Skipped) else self.document(member, named=False)
        elif formats.is_binary(document):
            raise NoRecipeError("no recipe found: it is not a text file")
        elif not document.opening.strip() and len(document.head) < HEAD_SIZE:
            raise NoRecipeError("no recipe found: it is empty")
        else:
            chosen = None if _is_boilerplate(document) and not expected else self.input_format
            name = chosen or formats.detect(document)
            # Source code and settings are easily taken for loose text, so such files need a name that says otherwise.
            if expected or chosen or name not in formats.LOOSE or document.suffix in ("", *formats.SUFFIXES):
                yield from formats.reader(name)(document)


def _wanted(path: PurePath) -> bool:
    hidden = any(part in _CLUTTER or (part.startswith((".", "~$")) and part != "..") for part in path.parts)
    return not hidden and not _NEVER_RECIPES.search(path.name)


def _should_hold_recipes(document: Document) -> bool:
    suffixes = {*formats.SUFFIXES, *_OFFICE_SUFFIXES, *_SPREADSHEET_SUFFIXES, ".zip", ".paprikarecipes"}
    return document.suffix in suffixes and not _is_boilerplate(document)


def _is_boilerplate(document: Document) -> bool:
    return bool(_BOILERPLATE.match(document.name)) or document.name == formats.FOOD_LIST


def _or_else(found: Iterator[Found], nothing: Skipped | InputError) -> Iterator[Found]:
    first = next(found, nothing)
    if isinstance(first, InputError):
        raise first
    yield first
    yield from found

"""One input, whether a file, a download, standard input or a member of an archive."""

import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, TypeVarTuple
from urllib.parse import unquote, urljoin

from kg.core import Flow, InputError, Recipe, Skipped
from kg.core.decoding import decode, encoding_of
from kg.readers import fields, limits
from kg.readers.admission import admit, composed, storable

Found = Recipe | Flow | Skipped
Parts = TypeVarTuple("Parts")
Readable = IO[bytes] | io.BufferedIOBase

HEAD_SIZE = 65_536
_LONGEST_CHARACTER = 4
_LINE_END = re.compile("\r\n?")


class NoRecipeError(InputError):
    """A file holds nothing like a recipe, as opposed to a faulty one."""


class UnpackingError(InputError):
    """A source unpacks to too much, so none of the rest of it is read."""


class Allowance:
    """How much more may be unpacked from one source, through all its layers. The source's own bytes earn more."""

    def __init__(self) -> None:
        self._left = limits.UNPACKED_SIZE

    def earn(self, packed: int) -> None:
        self._left += packed * limits.UNPACKED_RATIO

    def spend(self, unpacked: int) -> None:
        self._left -= unpacked
        if self._left < 0:
            size = f"{limits.UNPACKED_SIZE // limits.MEGABYTE} MB plus {limits.UNPACKED_RATIO} times its own size"
            raise UnpackingError(f"it unpacks to more than the limit of {size}; unpack it yourself if you trust it")


class _Replay(io.RawIOBase):
    """The head that was read to tell the format, and then the rest of a stream that cannot go back."""

    def __init__(self, head: bytes, more: Callable[[int], bytes]) -> None:
        self._head = io.BytesIO(head)
        self._more = more

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._head.read(len(buffer)) or self._more(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@dataclass
class Document:
    """A stream that is read once, and where it came from."""

    stream: Readable
    file: str
    """The path or URL as the user gave it."""
    name: str
    """Its own file name, which hints at its format and title."""
    member: str = ""
    """Its place within the archive `file`."""
    base: Path | str | None = None
    """The folder or URL that its links are relative to."""
    depth: int = 0
    allowance: Allowance = field(default_factory=Allowance)
    columns: Mapping[str, str] = field(default_factory=dict)
    notes_by_folder: dict[Path, dict[str, list[Path]]] = field(default_factory=dict)
    """The Markdown files that wikilinks may name. One pass over the sources lists each folder once."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        """Its name without the suffix: the title of a recipe that states none."""
        return PurePosixPath(self.name).stem

    @cached_property
    def head(self) -> bytes:
        head = b""
        try:
            while len(head) < HEAD_SIZE and (more := self._read(HEAD_SIZE - len(head))):
                head += more
        except EOFError:
            # What comes before the cut in a compressed file is still read. The next read reports the cut.
            if not head:
                raise
        return head

    @cached_property
    def opening(self) -> str:
        return _LINE_END.sub("\n", self.head.decode(self.encoding, "replace"))

    @cached_property
    def encoding(self) -> str:
        return encoding_of(self.head)

    def binary(self) -> io.BufferedReader:
        """All its bytes, as a stream."""
        return io.BufferedReader(_Replay(self.head, self._read), HEAD_SIZE)

    def content(self, limit: int = limits.RECORD_SIZE) -> bytes:
        """All its bytes."""
        content = self.binary().read(limit + 1)
        if len(content) > limit:
            raise limits.too_large("the file", limit)
        return content

    def text(self, limit: int = limits.TEXT_SIZE, declared: str | None = None) -> str:
        """All its text, without what copying from a page, a terminal or a chat leaves behind."""
        text = _LINE_END.sub("\n", decode(self.binary().read(_LONGEST_CHARACTER * (limit + 2)), declared))
        if len(text) > limit:
            raise limits.too_large("the file", limit)
        text = fields.without_colours(text).replace("\0", " ").replace("\xa0", " ")
        fence, _, fenced = text.strip().partition("\n")
        if fence.startswith("```") and fenced.endswith("\n```") and fenced.count("```") == 1:
            text = "\n" + fenced.removesuffix("```")
        return composed(text)

    def lines(self, decoder: Callable[[bytes], str] = decode) -> Iterator[str]:
        """Its lines. One that is over the size of a record is cut one character past it.

        Each is decoded by itself, since the first "½" may lie gigabytes into a stream.
        """
        is_wide = self.encoding.startswith(("utf-16", "utf-32"))
        characters = io.TextIOWrapper(self.binary(), self.encoding if is_wide else "latin-1")
        while line := characters.readline(limits.RECORD_SIZE + 1):
            if self.depth:
                self.allowance.spend(limits.UNPACKED_LINE)
            is_decoded = is_wide or line.isascii() or len(line) > limits.RECORD_SIZE
            text = line.replace("\0", " ")  # One stray NUL would make a line look like UTF-16.
            yield text if is_decoded else decoder(text.encode("latin-1"))
            while len(line) > limits.RECORD_SIZE and not line.endswith("\n"):
                line = characters.readline(limits.RECORD_SIZE + 1)

    def inner(self, stream: Readable, name: str, member: str = "") -> "Document":
        """A document that was packed in this one."""
        if self.depth >= limits.ARCHIVE_DEPTH:
            raise InputError(f"archives within archives are over the limit of {limits.ARCHIVE_DEPTH} layers")
        place = "/".join(filter(None, (self.member, member)))
        base = None if member else self.base
        return replace(self, stream=stream, name=name, member=place, base=base, depth=self.depth + 1)

    def skip(self, reason: object, line: int | None = None) -> Skipped:
        """The report that this document, or the record at one of its lines, is left out."""
        return Skipped(storable("/".join(filter(None, (self.file, self.member)))), storable(str(reason)), line)

    def attempt(self, build: Callable[[*Parts], Recipe | Flow], *parts: *Parts, line: int | None = None) -> Found:
        """What `build` makes of the parts, fit to parse and store, or why it is left out."""
        try:
            built = build(*parts)
            return admit(with_photos(built, self.base), self.file) if isinstance(built, Recipe) else built
        except InputError as error:
            return self.skip(error, line)

    def _read(self, size: int) -> bytes:
        data: bytes = getattr(self.stream, "read1", self.stream.read)(size)
        (self.allowance.spend if self.depth else self.allowance.earn)(len(data))
        return data


def with_photos(recipe: Recipe, base: Path | str | None) -> Recipe:
    """The recipe with each photo as a URL or an absolute path. Those that cannot be located are left out."""
    if not recipe.image and not recipe.step_images:
        return recipe
    photos = tuple((step, place) for step, link in recipe.step_images if (place := _locate(link, base)))
    return replace(recipe, image=_locate(recipe.image or "", base), step_images=photos)


def _locate(link: str, base: Path | str | None) -> str | None:
    with suppress(ValueError, OSError):
        if isinstance(base, Path) and not fields.is_url(link):
            paths = (base.absolute() / spelling for spelling in (link, unquote(link)))
            return next((os.path.normpath(path) for path in paths if path.is_file()), None)
        address = link if fields.is_url(link) else link and urljoin(str(base or ""), link)
        return address if fields.is_url(address) else None
    return None

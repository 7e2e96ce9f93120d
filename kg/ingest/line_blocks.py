"""Cuts JSON Lines files into blocks that workers can read, since reading is most of what a coordinator would do."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from kg.core.errors import InputError
from kg.core.recipe import Skipped
from kg.ingest.intake import Item, submission_of
from kg.readers import archives, formats, json_lines
from kg.readers.document import Document
from kg.readers.sources import opened, reason

_BYTES_A_BLOCK = 500_000


@dataclass(frozen=True, slots=True)
class LineBlock:
    """Some whole lines of a JSON Lines file."""

    file: str
    folder: Path
    lines_before: int
    content: bytes

    def read(self, source: str | None) -> list[Item]:
        """Read and identify its recipes. A bad record is named by its line in the whole file."""
        document = Document(io.BytesIO(self.content), self.file, Path(self.file).name, base=self.folder)
        return [
            replace(item, line=self.lines_before + (item.line or 1))
            if isinstance(item, Skipped)
            else submission_of(item, source)
            for item in json_lines.read(document)
        ]


def is_json_lines(source: str | os.PathLike[str]) -> bool:
    """Tell whether a source is a local file that is JSON Lines by its name and by its content."""
    if not os.path.isfile(source):  # noqa: PTH113 - a long title
        return False
    with suppress(InputError, *archives.DAMAGE), opened(os.fspath(source)) as packed:
        document = archives.uncompressed(packed)
        is_named = formats.SUFFIXES.get(document.suffix) == "jsonl"
        return is_named and not formats.is_binary(document) and formats.detect(document) == "jsonl"
    return False


def line_blocks(file: str) -> Iterator[LineBlock | Skipped]:
    """Yield the blocks of a file, and last a `Skipped` if it is damaged or cut short."""
    folder, lines, size, before, damage = Path(file).parent.absolute(), list[bytes](), 0, 0, None
    try:
        with opened(file) as packed:
            # The bytes pass through as they are, for the worker to decode.
            for line in archives.uncompressed(packed).lines(lambda raw: raw.decode(errors="surrogateescape")):
                lines.append(line.removesuffix("\n").encode(errors="surrogateescape") + b"\n")
                size += len(line)
                if size >= _BYTES_A_BLOCK:
                    yield LineBlock(file, folder, before, b"".join(lines))
                    lines, size, before = [], 0, before + len(lines)
    except (InputError, *archives.DAMAGE) as error:
        damage = Skipped(file, reason(error))
    if lines:
        yield LineBlock(file, folder, before, b"".join(lines))
    if damage:
        yield damage

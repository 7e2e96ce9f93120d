"""Read recipes as people keep them. There is one module a format, and its libraries are imported on need."""

import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePath

from kg.core import Flow, InputError, Recipe, Skipped
from kg.readers.admission import admit, storable
from kg.readers.document import Document, with_photos
from kg.readers.formats import FORMATS
from kg.readers.records import line_values, to_recipe
from kg.readers.sources import DAMAGE, SourceReader, opened, reason, uncompressed
from kg.readers.unread import UnreadSummary, describe_unread

__all__ = ["FORMATS", "UnreadSummary", "describe_unread", "read", "read_json_lines", "read_text", "recipe_from_json"]


def read(
    sources: Iterable[str | Path], *, input_format: str | None = None, columns: Mapping[str, str] | None = None
) -> Iterator[Recipe | Flow | Skipped]:
    """Stream the recipes in files, folders, archives, URLs and standard input ("-").

    Whatever cannot be read is a `Skipped`, and the rest goes on. Only the EaT-PIM authors' graphs give a `Flow`.
    `columns` maps a recipe's fields to the headers of a table: `{"ingredients": "What you need"}`.
    """
    return SourceReader(input_format, columns or {}).sources([sources] if isinstance(sources, str | Path) else sources)


def read_text(
    text: str, name: str = "text", *, input_format: str | None = None, columns: Mapping[str, str] | None = None
) -> Iterator[Recipe | Flow | Skipped]:
    """Like `read`, for pasted text in any format. It opens no file and no URL; `name` stands for a file's name."""
    document = Document(io.BytesIO(storable(text).encode()), name, PurePath(name).name if "." in name else "")
    return SourceReader(input_format, columns or {}).document(document, named=True)


def recipe_from_json(value: object) -> Recipe:
    """The recipe in a decoded JSON object, or an `InputError` that names its fault."""
    return admit(with_photos(to_recipe(value), None))


def read_json_lines(source: str | Path) -> Iterator[tuple[int, object | Skipped]]:
    """Stream the line number and the value of each line that is not blank, with a `Skipped` for one that is not JSON.

    The source may be compressed, a URL or "-". One that cannot be read raises `InputError`.
    """
    try:
        with opened(source) as document:
            yield from line_values(uncompressed(document))
    except (InputError, *DAMAGE) as error:
        raise InputError(f"{source}: {reason(error)}") from error

"""Compressed files and archives. Members are read as streams: nothing is ever written under a member's name."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO

from kg.core.recipe import Skipped
from kg.readers.document import Document, Readable

DAMAGE = (OSError, EOFError, UnicodeDecodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
"""What reading a damaged or unreadable stream raises."""

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Readable]] = {
    b"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    **{b"BZh%d1AY&SY" % level: bz2.BZ2File for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.LZMAFile,
}
_ZIP = (b"PK\3\4", b"PK\5\6")


def uncompressed(document: Document) -> Document:
    """The document without its gzip, bzip2 or xz compression, if it has any."""
    for magic, unpack in _COMPRESSIONS.items():
        if document.head.startswith(magic):
            name = document.stem if document.suffix in (".gz", ".bz2", ".xz") else document.name
            return uncompressed(document.inner(unpack(document.binary()), name))
    return document


def is_archive(document: Document) -> bool:
    """Whether it is a zip or tar file."""
    return document.head.startswith(_ZIP) or document.head[257:263] in (b"ustar\0", b"ustar ")


def members(archive: Document, wanted: Callable[[PurePosixPath], bool]) -> Iterator[Document | Skipped]:
    """The wanted files of an archive, each open until the next is asked for."""
    if archive.head.startswith(_ZIP):
        yield from _zip_members(archive, wanted)
        return
    with tarfile.open(fileobj=archive.binary(), mode="r|") as packed:
        for entry in packed:
            if entry.isfile() and wanted(path := PurePosixPath(entry.name)) and (stream := packed.extractfile(entry)):
                yield archive.inner(stream, path.name, str(path))


def _zip_members(archive: Document, wanted: Callable[[PurePosixPath], bool]) -> Iterator[Document | Skipped]:
    with tempfile.SpooledTemporaryFile(1 << 24) as copy:
        if not archive.depth and isinstance(archive.stream, io.BufferedReader) and archive.stream.seekable():
            source: IO[bytes] = archive.stream
            archive.allowance.earn(source.seek(0, io.SEEK_END) - len(archive.head))
        else:  # A zip file is read from its end, which a pipe or a member of another archive does not allow.
            shutil.copyfileobj(archive.binary(), source := copy)
        try:
            packed = zipfile.ZipFile(source)
        except (NotImplementedError, ValueError) as error:
            raise zipfile.BadZipFile(error) from error
        for entry in sorted(packed.infolist(), key=lambda entry: entry.filename):
            if not wanted(path := PurePosixPath(entry.filename.replace("\\", "/"))) or entry.filename.endswith("/"):
                continue
            if entry.flag_bits & 1:
                yield archive.skip(f"{path} is protected by a password; unpack the archive first")
            elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile unpacks the other methods without any bound on memory.
                yield archive.skip(f"{path} is packed by an unusual method; unpack the archive first")
            else:
                try:
                    yield archive.inner(packed.open(entry), path.name, str(path))
                except (*DAMAGE, NotImplementedError, ValueError) as error:
                    yield archive.skip(f"{path} is damaged: {error}")

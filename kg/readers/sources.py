"""From files, folders, archives, URLs and standard input to the reader of each format."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tarfile
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from kg.core import InputError, NotFoundError, Skipped
from kg.readers import fields, formats, limits
from kg.readers.admission import storable
from kg.readers.document import HEAD_SIZE, Document, Found, NoRecipeError, Readable, UnpackingError
from kg.readers.formats import FORMATS
from kg.readers.keys import HEADERS, LINES

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"}
DAMAGE = (OSError, EOFError, UnicodeDecodeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
"""What reading a damaged or unreadable stream raises."""

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Readable]] = {
    b"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    **{b"BZh%d1AY&SY" % level: bz2.BZ2File for level in range(1, 10)},
    b"\xfd7zXZ\0": lzma.LZMAFile,
}
_ZIP = (b"PK\3\4", b"PK\5\6")
_TAR = (b"ustar\0", b"ustar ")
_REDIRECTS = 10
_SLOWEST = 50_000
"""Bytes a second. A download earns time at this rate, so that a large file may finish and a trickle may not."""
_REQUEST_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; cookgraph)", "Accept-Encoding": "identity"}


@contextmanager
def opened(source: str | Path) -> Iterator[Document]:
    """A file, a URL or standard input ("-") as a document."""
    if isinstance(source, str) and fields.is_url(source):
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
    notes_by_folder: dict[Path, dict[str, list[Path]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (name := self.input_format) is not None and name not in FORMATS:
            raise NotFoundError.among("input format", name, FORMATS, f"The formats are {', '.join(FORMATS)}.")
        if unknown := [name for name in self.columns if name not in HEADERS]:
            raise NotFoundError.among("recipe field", unknown[0], HEADERS, f"The fields are {', '.join(HEADERS)}.")

    def sources(self, sources: Iterable[str | Path]) -> Iterator[Found]:
        for source in sources:
            if str(source) != "-" and os.path.isdir(source):  # noqa: PTH112  (Path.is_dir raises on long names)
                nothing = Skipped(storable(str(source)), "no recipe found in this folder")
                yield from _or_else(self._folder(str(source)), [nothing])
            else:
                yield from self._source(source, named=True)

    def document(self, document: Document, *, named: bool) -> Iterator[Found]:
        """Everything in a document. One that the user did not name is reported only if it should hold recipes."""
        document.columns, document.notes_by_folder = self.columns, self.notes_by_folder
        expected = named
        try:
            document = uncompressed(document)
            expected = named or _should_hold_recipes(document)
            nothing = [document.skip("no recipe found: there are no records in it")] if expected else []
            yield from _or_else(self._contents(document, expected), nothing)
        except NoRecipeError as error:
            yield from [document.skip(error)] if expected else []
        except (InputError, *DAMAGE) as error:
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
        if document.opening.lstrip().startswith("```") and len(document.head) < HEAD_SIZE:
            # As copied from a chat or a README. Its text is without the fence.
            document = replace(document, stream=io.BytesIO(document.text().encode(errors="replace")))
        if office := formats.office_format(document):
            yield from self._read(office, document)
        elif refusal := None if self.input_format and not formats.is_binary(document) else formats.refusal(document):
            raise NoRecipeError(refusal)
        elif (is_zip := document.head.startswith(_ZIP)) or document.head[257:263] in _TAR:
            for member in _zip_members(document) if is_zip else _tar_members(document):
                yield from [member] if isinstance(member, Skipped) else self.document(member, named=False)
        elif formats.is_binary(document):
            is_picture = re.search(r"(?i)\.(jpe?g|png|webp|heic|tiff?|bmp)$", document.name)
            advice = "; a scan or a photo must be run through OCR first" if is_picture else ""
            raise NoRecipeError(f"no recipe found: it is not a text file{advice}")
        elif not document.opening.strip() and len(document.head) < HEAD_SIZE:
            raise NoRecipeError("no recipe found: it is empty")
        else:
            chosen = None if LINES["boilerplate"].match(document.name) and not expected else self.input_format
            name = chosen or formats.detect(document)
            # Source code and settings are easily taken for loose text, so such files need a name that says otherwise.
            if expected or chosen or name not in formats.LOOSE or document.suffix in ("", *formats.SUFFIXES):
                yield from self._read(name, document)

    def _read(self, name: str, document: Document) -> Iterator[Found]:
        for found in formats.read(name, document):
            yield from self.document(found, named=False) if isinstance(found, Document) else [found]


def _wanted(path: PurePath) -> bool:
    hidden = any(part in _CLUTTER or (part.startswith((".", "~$")) and part != "..") for part in path.parts)
    return not hidden and not LINES["media"].search(path.name)


def _should_hold_recipes(document: Document) -> bool:
    suffixes = {*formats.SUFFIXES, *formats.REFUSED, ".zip", ".paprikarecipes"}
    is_document = document.suffix in suffixes or formats.office_format(document) or formats.refusal(document)
    return bool(is_document) and not LINES["boilerplate"].match(document.name)


def _or_else(found: Iterator[Found], nothing: list[Skipped]) -> Iterator[Found]:
    return chain(list(islice(found, 1)) or nothing, found)


def uncompressed(document: Document) -> Document:
    """The document without its gzip, bzip2 or xz compression, if it has any."""
    for magic, unpack in _COMPRESSIONS.items():
        if document.head.startswith(magic):
            name = document.stem if document.suffix in (".gz", ".bz2", ".xz") else document.name
            return uncompressed(document.inner(unpack(document.binary()), name))
    return document


def _tar_members(archive: Document) -> Iterator[Document]:
    """The wanted files of an archive, each open until the next is asked for. None is written under its name."""
    with tarfile.open(fileobj=archive.binary(), mode="r|") as packed:
        for entry in packed:
            if entry.isfile() and _wanted(path := PurePosixPath(entry.name)) and (stream := packed.extractfile(entry)):
                yield archive.inner(stream, path.name, str(path))


def _zip_members(archive: Document) -> Iterator[Document | Skipped]:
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
            if not _wanted(path := PurePosixPath(entry.filename.replace("\\", "/"))) or entry.filename.endswith("/"):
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


@contextmanager
def fetch(
    url: str, *, max_bytes: int = limits.DOWNLOAD_SIZE, timeout: float = limits.DOWNLOAD_SECONDS
) -> Iterator[IO[bytes]]:
    """The body of a URL as a temporary file, open at its start. Any failure is an `InputError`.

    `timeout` is the longest silence, in seconds, and also how far the download may fall behind 50 kB a second.
    """
    import httpx

    with tempfile.NamedTemporaryFile(prefix="cookgraph-") as body:
        try:
            with httpx.Client(timeout=timeout, headers=_REQUEST_HEADERS) as client:
                _download(client, url, body, max_bytes, time.monotonic() + timeout)
        except (httpx.TimeoutException, TimeoutError) as error:
            raise InputError(f"the download timed out after {timeout:g} seconds") from error
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, zlib.error) as error:
            raise InputError(f"the download failed: {error}") from error
        body.seek(0)
        yield body


def _download(client: Any, url: str, body: IO[bytes], max_bytes: int, deadline: float) -> None:
    # httpx would read the whole body of each redirect into memory, so they are followed here.
    request = client.build_request("GET", url)
    for _ in range(_REDIRECTS):
        response = client.send(request, stream=True)
        if (request := response.next_request) is None:
            break
        response.close()
    else:
        raise InputError(f"the download failed: more than {_REDIRECTS} redirects")
    if not response.is_success:
        raise InputError(f"the download failed: the server answered {response.status_code} {response.reason_phrase}")
    if int(response.headers.get("Content-Length", 0)) > max_bytes:
        raise limits.too_large("the download", max_bytes)
    # Some servers compress though asked not to. httpx would unpack that with no regard to the cap.
    packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for chunk in response.iter_raw():
        body.write(unpacker.decompress(chunk, max_bytes + 1) if packed else chunk)
        if max(body.tell(), response.num_bytes_downloaded) > max_bytes:
            raise limits.too_large("the download", max_bytes)
        if time.monotonic() > deadline + body.tell() / _SLOWEST:
            raise TimeoutError

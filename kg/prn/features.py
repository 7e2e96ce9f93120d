"""Features of photos and texts, computed once and kept under the hash of their content."""

import hashlib
import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from platformdirs import user_cache_path

from embed.prn.data import Floats
from kg.core.errors import InputError
from kg.core.files import replacing
from kg.core.progress import Progress, silent
from kg.prn.encoders import SIDE, MiniLm, ResNet, Siglip
from kg.prn.extra import require

if TYPE_CHECKING:
    from PIL.Image import Image

Thing = TypeVar("Thing")
BATCH = 16


def photo_features(paths: Sequence[Path], encoder: ResNet | Siglip, progress: Progress = silent) -> Floats:
    """One row for each photo. A renamed photo has the same row; a changed one is read again."""
    files = [_cache_file(encoder.name, "photo", _content(path)) for path in paths]
    return _cached(
        paths, files, lambda some: encoder.photos([_open(path) for path in some]), "Reading photos", progress
    )


def text_features(texts: Sequence[str], encoder: MiniLm | Siglip, progress: Progress = silent) -> Floats:
    """One row for each text."""
    contents = [text.encode(errors="replace") for text in texts]
    files = [_cache_file(encoder.name, "text", content) for content in contents]
    return _cached([content.decode() for content in contents], files, encoder.texts, "Reading texts", progress)


def _cached(
    things: Sequence[Thing],
    files: Sequence[Path],
    compute: Callable[[Sequence[Thing]], Floats],
    task: str,
    progress: Progress,
) -> Floats:
    by_file = dict(zip(files, things, strict=True))
    rows = {file: row for file in by_file if (row := _recall(file)) is not None}
    missing = [file for file in by_file if file not in rows]
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        for file, row in zip(batch, compute([by_file[file] for file in batch]), strict=True):
            rows[file] = row
            _keep(file, row)
        progress(task, start + len(batch), len(missing))
    return np.stack([rows[file] for file in files])


def _cache_file(model: str, kind: str, content: bytes) -> Path:
    digest = hashlib.sha256(f"{model}\0{kind}\0".encode() + content).hexdigest()
    return user_cache_path("cookgraph") / "features-1" / digest[:2] / f"{digest[2:]}.npy"


def _recall(file: Path) -> Floats | None:
    try:
        return np.asarray(np.load(file, allow_pickle=False), dtype=np.float32)
    except (OSError, ValueError, EOFError):
        return None


def _keep(file: Path, row: Floats) -> None:
    # A cache that cannot be written only costs time.
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as draft, draft.open("wb") as stream:
            np.save(stream, row, allow_pickle=False)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the photo {path}: {error.strerror}.") from error


def _open(path: Path) -> "Image":
    images, operations = require("PIL.Image", "Reading photos"), require("PIL.ImageOps", "Reading photos")
    try:
        with images.open(io.BytesIO(_content(path))) as photo:
            photo.draft("RGB", (2 * SIDE, 2 * SIDE))
            upright: Image = operations.exif_transpose(photo).convert("RGB")
    except (OSError, ValueError, SyntaxError, images.DecompressionBombError) as error:
        raise InputError(f"{path} is not a photo that can be read: it is damaged, or in an unknown format.") from error
    return upright

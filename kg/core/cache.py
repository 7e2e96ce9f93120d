"""What is slow to work out and depends only on versions, kept on disk as JSON or safetensors.

A file's name holds a digest of its key and of cookgraph's own code, so nothing stale is read. Files appear whole, and
one that is missing or damaged is made again. Where nothing can be written, the work is done each time.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

from kg.core.files import replace_bytes

Value = TypeVar("Value")
Arrays = dict[str, Any]
"""NumPy arrays by name. Under the name `json` there may be plain values."""

_KEPT_IN_STORE, _KEPT_FOR_USER = 2, 12
"""How many versions of one thing are kept. The user's cache serves all their stores and installations."""
_CHECKSUM_BYTES = 4


def cached(name: str, key: object, build: Callable[[], Value], folder: Path | None = None) -> Value:
    """Return `build()`, which gives plain lists, dictionaries, texts and numbers. Tuples come back as lists.

    `key` is all that the result depends on, and has the same `repr` in every process. What holds a user's recipes
    belongs in their store's `folder`; the default is the user's cache.
    """
    path = _path(name, key, folder)
    if (content := _read(path)) is None:
        _write(path, content := _as_json(build()), folder)
    return cast(Value, json.loads(content))


def cached_arrays(name: str, key: object, build: Callable[[], Arrays], folder: Path | None = None) -> Arrays:
    """As `cached`, for NumPy arrays by name."""
    return read_arrays(name, key, folder) or write_arrays(name, key, build(), folder)


def read_arrays(name: str, key: object, folder: Path | None) -> Arrays | None:
    """Return what `write_arrays` kept under a key, if it is still there."""
    content = _read(_path(name, key, folder))
    return _unpacked(content) if content else None


def write_arrays(name: str, key: object, arrays: Arrays, folder: Path | None) -> Arrays:
    """Keep some arrays under a key, and return them as they will be read."""
    import numpy as np
    from safetensors.numpy import save

    arrays = arrays | {"json": np.frombuffer(_as_json(arrays.get("json")), np.uint8)}
    content = save({each: np.ascontiguousarray(array) for each, array in arrays.items()})
    _write(_path(name, key, folder), content, folder)
    return _unpacked(content)


def _unpacked(content: bytes) -> Arrays:
    from safetensors.numpy import load

    arrays = load(content)
    return arrays | {"json": json.loads(arrays["json"].tobytes())}


def _as_json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _path(name: str, key: object, folder: Path | None) -> Path:
    home = folder / "cache" if folder else user_cache_path("cookgraph") / "compiled"
    return home / f"{name}.{hashlib.sha256(repr((key, _code_version())).encode()).hexdigest()[:16]}"


def _read(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        checksum, content = file.read(_CHECKSUM_BYTES), file.read()
        if checksum == zlib.crc32(content).to_bytes(_CHECKSUM_BYTES):
            with suppress(OSError):
                os.utime(path)  # The versions that were used last are kept.
            return content
    return None


def _write(path: Path, content: bytes, folder: Path | None) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=not folder, exist_ok=True)  # A store that does not exist is not made.
        replace_bytes(path, zlib.crc32(content).to_bytes(_CHECKSUM_BYTES) + content)
        kept = _KEPT_IN_STORE if folder else _KEPT_FOR_USER
        for old in sorted(path.parent.glob(f"{path.stem}.*"), key=os.path.getmtime)[:-kept]:
            old.unlink()


@cache
def _code_version() -> list[tuple[str, int, int]]:
    """The state of each source file. The release's number would not do for a clone that is being edited."""
    root = Path(__file__).parents[2]
    walks = (each for package in ("kg", "embed") for each in os.walk(root / package))
    paths = sorted(f"{folder}/{name}" for folder, _, names in walks for name in names if name.endswith(".py"))
    return [(path, state.st_size, state.st_mtime_ns) for path, state in zip(paths, map(os.stat, paths), strict=True)]

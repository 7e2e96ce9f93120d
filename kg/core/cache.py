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
from typing import Any, TypeVar

from platformdirs import user_cache_path

from kg.core.files import replacing

Value = TypeVar("Value")

_KEPT_IN_STORE, _KEPT_FOR_USER = 2, 12
"""How many versions of one thing are kept. The user's cache serves all their stores and installations."""
_CHECKSUM_BYTES = 4


def cached(name: str, key: object, build: Callable[[], Value], folder: Path | None = None) -> Value:
    """Return `build()`, which gives plain lists, dictionaries, texts and numbers. Tuples come back as lists.

    `key` is all that the result depends on, and has the same `repr` in every process. What holds a user's recipes
    belongs in their store's `folder`; the default is the user's cache.
    """
    value: Value = json.loads(_content(name, key, lambda: json.dumps(build(), separators=(",", ":")).encode(), folder))
    return value


def cached_arrays(
    name: str, key: object, build: Callable[[], dict[str, Any]], folder: Path | None = None
) -> dict[str, Any]:
    """As `cached`, for NumPy arrays by name."""
    import numpy as np
    from safetensors.numpy import load, save

    return load(_content(name, key, lambda: save({k: np.ascontiguousarray(v) for k, v in build().items()}), folder))


def _content(name: str, key: object, build: Callable[[], bytes], folder: Path | None) -> bytes:
    home = folder / "cache" if folder else user_cache_path("cookgraph") / "compiled"
    path = home / f"{name}.{hashlib.sha256(repr((key, _code_version())).encode()).hexdigest()[:16]}"
    with suppress(OSError), path.open("rb") as file:
        checksum, content = file.read(_CHECKSUM_BYTES), file.read()
        if checksum == zlib.crc32(content).to_bytes(_CHECKSUM_BYTES):
            with suppress(OSError):
                os.utime(path)  # The versions that were used last are kept.
            return content
    content = build()
    with suppress(OSError):
        home.mkdir(parents=not folder, exist_ok=True)  # A store that does not exist is not made.
        with replacing(path) as draft:
            draft.write_bytes(zlib.crc32(content).to_bytes(_CHECKSUM_BYTES) + content)
        kept = _KEPT_IN_STORE if folder else _KEPT_FOR_USER
        for old in sorted(home.glob(f"{name}.*"), key=os.path.getmtime)[:-kept]:
            old.unlink()
    return content


@cache
def _code_version() -> list[tuple[str, int, int]]:
    """The state of each source file. The release's number would not do for a clone that is being edited."""
    root = Path(__file__).parents[2]
    walks = (each for package in ("kg", "embed") for each in os.walk(root / package))
    paths = sorted(f"{folder}/{name}" for folder, _, names in walks for name in names if name.endswith(".py"))
    return [(path, state.st_size, state.st_mtime_ns) for path, state in zip(paths, map(os.stat, paths), strict=True)]

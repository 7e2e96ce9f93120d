"""A folder of N-Quads shards, which together are the graph that an ingest into an empty store gives.

    recipes-<digest>.nq   some recipes; the digest covers their identities and all that their statements depend on
    foods-<digest>.nq     the descriptions of some of their foods
    knowledge.nq          the vocabulary, the lexicon, FoodOn and the versions; written last, when the set is whole

Each file starts with a comment line, which holds JSON. Each may also be gzipped.
"""

import gzip
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from kg.core import Food, InputError
from kg.core.files import replacing
from kg.store.about import StoreMetadata
from kg.store.settings import refuse_newer

KNOWLEDGE = "knowledge"

_MARK = b"# cookgraph shard "


def write_shard(path: Path, header: Mapping[str, Any], nquads: Iterable[bytes]) -> None:
    """Write a shard, which appears all at once. Its bytes depend on its content alone."""
    with replacing(path) as draft, draft.open("wb") as plain:
        packed = gzip.GzipFile("", "wb", 3, plain, mtime=0) if path.suffix == ".gz" else plain
        with packed as file:
            file.writelines(chain([_MARK, json.dumps(header).encode(), b"\n"], nquads))


def read_shard(path: Path) -> bytes:
    with _opened(path) as file:
        return file.read()


def read_header(path: Path) -> Any:
    """Return the JSON in a shard's first line."""
    with _opened(path) as file:
        return json.loads(file.readline().removeprefix(_MARK))


def is_shard(path: Path) -> bool:
    with suppress(OSError, EOFError), _opened(path) as file:
        return file.read(len(_MARK)) == _MARK
    return False


def shards_in(folder: Path, name: str = "[!.]*") -> list[Path]:
    return sorted(path for end in (".nq", ".nq.gz") for path in folder.glob(name + end) if is_shard(path))


def _opened(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def foods_in(paths: list[Path]) -> list[Food]:
    """List the foods that some shards of recipes point to, sorted."""
    foods = {key: name for path in reversed(paths) for key, name in read_header(path)["foods"].items()}
    return sorted(Food(key, name) for key, name in foods.items())


@dataclass(frozen=True)
class ShardSet:
    """A whole set of shards."""

    knowledge: Path
    recipes: list[Path]
    foods: list[Path]
    versions: StoreMetadata
    count: int
    """The number of recipes."""

    @classmethod
    def read(cls, folder: Path) -> "ShardSet":
        """Find the set in a folder. It raises `InputError` if a file is missing."""
        advice = "Run the `cookgraph parse` that made it again; it goes on where it stopped."
        if not (knowledge := shards_in(folder, KNOWLEDGE)):
            raise InputError(f"The shards in {folder} are not finished. {advice}")
        header = read_header(knowledge[0])
        refuse_newer(f"The set of shards in {folder}", header["versions"]["format"])
        recipes, foods = ([folder / Path(name).name for name in header[kind]] for kind in ("recipes", "foods"))
        if missing := [path.name for path in (*recipes, *foods) if not path.exists()]:
            raise InputError(f"The shards in {folder} lack {missing[0]}. {advice}")
        return cls(knowledge[0], recipes, foods, StoreMetadata(**header["versions"]), header["count"])

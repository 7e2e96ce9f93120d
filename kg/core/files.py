"""Writing files whole or not at all, and never over what cookgraph did not write."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kg.core.errors import InputError

PathLike = str | os.PathLike[str]

_OPENING_BYTES = 16_384
_ZIP = r"PK\x03\x04.{26}"
_OPENINGS = {
    "a backup": _ZIP + r"manifest\.json",
    "a Neo4j export": _ZIP + r"nodes\.csv|id:ID,|:START_ID,",
    "an RDF export": (
        r"(@prefix [^\n]*\n)*@prefix graph: <https://w3id\.org/cookgraph/|\{\"@context\": \{\"cg\": "
        r"|<\?xml [^\n]*\n<rdf:RDF [^>]*w3id\.org/cookgraph/graph/"
        r"|<\S+> <\S+> .*(cookgraph/ns#formatVersion|/recipeIngredient)> "
    ),
    "a schema.org export": r'\[\n+\]|(\[\n)?\{"@context": \{"@vocab": "https://schema\.org/", "schema\.org"',
    "an SSSOM export": r"#curie_map:\n.*#mapping_tool: cookgraph",
    "a GraphML export": r'<\?xml [^\n]*\n<graphml [^\n]*\n<key id="kind" for="node"',
    "an event log": r'case:concept:name,case:title,|<\?xml [^\n]*\n<log .*<string key="source" value="cookgraph"/>',
    "an export of triples": r"(\w+:\S+\t){2}https://w3id\.org/cookgraph/",
    "a file of vectors": _ZIP + r"iris\.npy|\d+ \d+\n(\S+ [-\d]|\Z)|(-?\d[\d.e+-]*\t){7}|label\tiri\n",
    "a reasoning network": r'.{8}\{"__metadata__":\{"cookgraph\.prn"',
    "a picture": (
        r'<svg xmlns="http://www\.w3\.org/2000/svg" [^>]*role="img" font-family='
        r"|digraph flow \{|flowchart TD\n  [iea]\d"
        r"|(\x89PNG|<\?xml ).*[Mm]atplotlib|%PDF-1\.4\n%\xac\xdc \xab\xba"
        r'|\{"title": [^\n]*?"actions": \[\{"id": "a\d+", "action"|\{"actions": \[\{"recipe"'
        # In UTF-8: the end of a flow's line, and the heading of a timeline.
        r"|.*(\xe2\x94\x80\xe2\x97[\x8f\x8b] |\n *start +step\n)"
    ),
}
"""How each kind of output begins, as Latin-1. A recipe, or a user's own Turtle or SVG, begins like none of them."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path. When the block ends without an error, the draft takes the place of `path`."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        yield path
        return
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(path.parent))
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_text(path: Path, text: str) -> None:
    """Give `path` a new content, all at once."""
    replace_bytes(path, text.encode())


def replace_bytes(path: Path, content: bytes) -> None:
    """As `replace_text`, for bytes."""
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def writing_output(path: PathLike, *, overwrite: bool = False, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a draft's path. When the block ends without an error, the draft takes the place of `path`.

    Unless `overwrite` is true, it replaces only an earlier output of its own kind, and none of `inputs`.
    """
    check_output(path, overwrite=overwrite, inputs=inputs)
    target = Path(path).resolve() if Path(path).is_file() else Path(path)  # A link stays a link.
    try:
        with replacing(target) as draft:
            yield draft
            if not overwrite and _has_content(target) and (kind := _kind(target)) != _kind(draft):
                raise _refusal(path, f"holds {kind}")
    except OSError as error:
        if isinstance(error, BrokenPipeError) or not error.strerror:
            raise
        raise InputError(f"Cannot write {path}: {error.strerror}. Nothing was changed.") from None


def write_output(path: PathLike, text: str, *, overwrite: bool = False, inputs: Iterable[PathLike] = ()) -> None:
    """Write a text in UTF-8, as `writing_output` does."""
    with writing_output(path, overwrite=overwrite, inputs=inputs) as draft:
        draft.write_bytes(text.encode())


def check_output(path: PathLike, *, overwrite: bool = False, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse what can be refused before the output is made. Call it ahead of slow work."""
    target = Path(path)
    if target.is_dir() or not target.absolute().parent.is_dir():
        why = "it is a folder" if target.is_dir() else "its folder does not exist"
        raise InputError(f"Cannot write {path}: {why}.")
    if overwrite or not _has_content(target):
        return
    if any(os.path.isfile(each) and target.samefile(each) for each in inputs):  # noqa: PTH113 - it may be a long title
        raise _refusal(path, "is also an input")
    if _kind(target) is None:
        raise _refusal(path, "exists, and cookgraph did not write it")


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _kind(path: Path) -> str | None:
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES).decode("latin-1")
    return next((kind for kind, pattern in _OPENINGS.items() if re.match(pattern, opening, re.DOTALL)), None)


def _refusal(path: PathLike, why: str) -> InputError:
    return InputError(f"{path} {why}. Name another file, or add --overwrite.")

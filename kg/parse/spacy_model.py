"""Finds spaCy's English model, and fetches it when it is nowhere: its models are not on PyPI.

`python -m kg.parse.spacy_model` fetches it ahead of time and prints where it is.
"""

import importlib.util
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

from kg.core import ModelError
from kg.core.process import hidden

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT = "en_core_web_sm"
VARIABLE = "COOKGRAPH_SPACY_MODEL"
_SERIES = "3.8"
"""A model works only with the series of spaCy that it was trained for."""
UNUSED = ("attribute_ruler", "lemmatizer", "ner", "senter")
_FETCH_SECONDS = 900

log = logging.getLogger(__name__)


def load(name: str = DEFAULT) -> "Language":
    """Load the model's tagger and parser, once a process."""
    return _open(ensure(name))


def ensure(name: str = DEFAULT) -> Path:
    """Return the model's folder: the one that the user names, else one installed or cached, else one fetched now.

    COOKGRAPH_SPACY_MODEL stands in for the default model only. A model asked for by another name is that model.
    """
    if name == DEFAULT and (chosen := os.environ.get(VARIABLE)):
        if folder := _model_in(Path(chosen).expanduser()) or _installed(chosen):
            return folder
        raise ModelError(
            f"{VARIABLE} is {chosen!r}, which is neither the folder of a spaCy model nor an installed package. "
            "Correct it, or unset it to let cookgraph fetch a model."
        )
    cached = user_cache_path("cookgraph") / "spacy" / f"{name}-{_SERIES}"
    return _installed(name) or _model_in(cached) or _fetch_once(name, cached)


@cache
def _open(folder: Path) -> "Language":
    # spaCy imports torch if it can, which takes longer than all the rest. Only a transformer uses it.
    with nullcontext() if b"transformer" in (folder / "config.cfg").read_bytes() else hidden("torch"):
        import spacy

    try:
        return spacy.load(folder, exclude=UNUSED)
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(f"The spaCy model in {folder} cannot be loaded; delete or replace it. {error}") from error


def _model_in(folder: Path) -> Path | None:
    """Return `folder` if it is a model, or the model inside it if it is a model's Python package."""
    configs = [folder / "config.cfg", *sorted(folder.glob("*/config.cfg"))]
    return next((config.parent for config in configs if config.is_file()), None)


def _installed(package: str) -> Path | None:
    spec = importlib.util.find_spec(package) if package.isidentifier() else None
    return _model_in(Path(spec.origin).parent) if spec and spec.origin else None


def _fetch_once(name: str, cached: Path) -> Path:
    """Fetch the model under a lock, so that other processes that miss it wait."""
    from filelock import FileLock  # It imports asyncio, which no other part of parsing needs.

    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{cached}.lock"):
            return _model_in(cached) or _fetch(name, cached)
    except OSError as error:
        raise ModelError(_advice(name, [f"{cached.parent} cannot be written: {error}"])) from error


def _fetch(name: str, cached: Path) -> Path:
    failures = []
    with tempfile.TemporaryDirectory(dir=cached.parent, prefix="fetching-") as scratch:
        for source, command, target in _sources(name, Path(scratch)):
            log.warning("Fetching the spaCy model %s with %s. This happens once.", name, source)
            failure = _run(command)
            if not failure and (models := sorted(target.rglob(f"{name}/*/config.cfg"))):
                shutil.rmtree(cached, ignore_errors=True)
                # A rename, so that a process that does not hold the lock never sees half a model.
                return models[0].parent.rename(cached)
            failures.append(f"{source}: {failure or 'it left no model'}")
    raise ModelError(_advice(name, failures))


def _sources(name: str, scratch: Path) -> Iterator[tuple[str, list[str], Path]]:
    """Yield each way to fetch the model: what it is called, its command, and the folder that it fills."""
    for tool in ("micromamba", "mamba", "conda"):
        if program := shutil.which(tool):
            target = scratch / tool
            options = ["--yes", "--prefix", str(target), "--override-channels", "--channel", "conda-forge", "--no-deps"]
            yield tool, [program, "create", *options, f"spacy-model-{name}={_SERIES}"], target
    target = scratch / "pip"
    download = [sys.executable, "-m", "spacy", "download", name, "--no-deps", "--target", str(target)]
    yield "spaCy's download", download, target


def _run(command: list[str]) -> str | None:
    """Run the command, and return why it failed, or None. Its output is held back: ours may be JSON."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=_FETCH_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    said = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
    return (said[:200] or f"exit status {done.returncode}") if done.returncode else None


def _advice(name: str, failures: list[str]) -> str:
    return (
        f"The spaCy model {name} is not installed and could not be fetched ({'; '.join(failures)}). "
        f"With a network, run: python -m spacy download {name}. Or set {VARIABLE} to the folder of a copy."
    )


if __name__ == "__main__":
    try:
        print(ensure(*sys.argv[1:2]))
    except ModelError as problem:
        sys.exit(str(problem))

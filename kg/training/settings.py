"""Turns `--set KEY=VALUE` and a TOML file into checked settings for each part of a model."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, get_type_hints

from pydantic import TypeAdapter, ValidationError

from embed.experiment import SETTINGS
from embed.flow.settings import LearningError, RankerSettings, TrainingSettings
from kg.core import InputError, NotFoundError
from kg.training.runs import dotted

Chosen: TypeAlias = dict[str, dict[str, Any]]
"""For each part, the settings that the user gave."""

TRAINING_PARTS: Mapping[str, Any] = {
    "flow": TrainingSettings(),
    "offers": RankerSettings(),
    "feedback": RankerSettings(hidden=(64, 32), batch=128, decay=0.1),
}
EVALUATION_PARTS: Mapping[str, Any] = {**SETTINGS, **TRAINING_PARTS}
"""It has the parts of `train` too, so that one file serves both commands."""


def choose(parts: Mapping[str, Any], given: Mapping[str, Any] | None, file: str | os.PathLike[str] | None) -> Chosen:
    """Check the settings of a file and those `given`, which go before the file's, and sort them by part.

    A key is `part.name`, or a bare name for every part that has it, the rankers last. Values may be text.
    """
    chosen: Chosen = {part: {} for part in parts}
    for source in (_read(Path(file)) if file is not None else {}, given or {}):
        for key, value in sorted(dotted(source), key=lambda pair: "." in pair[0]):
            for part, name in _targets(key, parts):
                chosen[part][name] = _converted(key, value, get_type_hints(type(parts[part]))[name])
    for part, values in chosen.items():
        try:
            replace(parts[part], **values)
        except LearningError as error:
            raise InputError(str(error)) from error
    return chosen


def defaults(parts: Mapping[str, Any]) -> dict[str, Any]:
    """Return every `part.name` with its default."""
    names = ((part, name) for part, settings in parts.items() for name in get_type_hints(type(settings)))
    return {f"{part}.{name}": getattr(parts[part], name) for part, name in names}


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"The settings file {path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"The settings file {path} is not TOML in UTF-8: {error}.") from error


def _targets(key: str, parts: Mapping[str, Any]) -> list[tuple[str, str]]:
    known = defaults(parts)
    pairs = [(part, name) for part, _, name in (each.partition(".") for each in known)]
    found = [(part, name) for part, name in pairs if key in (name, f"{part}.{name}")]
    if not found:
        names = sorted({name for _, name in pairs})
        advice = f"The settings are {', '.join(names)}. PART.NAME sets one for one of {', '.join(parts)}."
        raise NotFoundError.among("setting", key, known if "." in key else names, advice)
    return [pair for pair in found if not isinstance(parts[pair[0]], RankerSettings)] or found


def _converted(key: str, value: Any, kind: Any) -> Any:
    if kind == tuple[int, ...] and isinstance(value, str | int):
        value = str(value).strip("[]() ").split(",")
    try:
        return TypeAdapter(kind).validate_python(value.strip() if isinstance(value, str) else value)
    except ValidationError as error:
        raise InputError(f"The setting '{key}' cannot be {value!r}. {error.errors()[0]['msg']}.") from None

"""The models that a store keeps: keeping, listing, comparing, choosing and removing them."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kg.core.errors import InputError, ModelError
from kg.core.progress import Progress, silent
from kg.substitute.model import Model, model_in_use, publish, starter
from kg.training.records import record_models
from kg.training.reports import ModelSummary, TrainReport
from kg.workspace.model_folders import STARTER, ModelIndex, read_manifest, refuse_newer_model
from kg.workspace.workspace import Workspace


def check_name(name: str) -> None:
    """Raise InputError unless a training run may have this name."""
    if name == STARTER or not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InputError(
            f"A model cannot be called {name[:80]!r}. Use up to 64 letters, digits, '.', '-' and '_', "
            f"and not {STARTER!r}."
        )


def keep(
    workspace: Workspace,
    model: Model,
    name: str,
    recipe_ids: Iterable[str],
    notes: Sequence[str],
    *,
    use: bool,
    progress: Progress = silent,
) -> TrainReport:
    """Keep a new model under a name, put it on record, and report which answers it changes in some recipes."""
    from kg.training.changes import changed_answers

    refuse_newer_model(workspace.folder)
    before, created = starter(), datetime.now(UTC).isoformat(timespec="seconds")
    with suppress(ModelError):
        before = model_in_use(workspace.folder)
    with workspace.writing(progress) as writer:
        progress("Comparing the answers", 0)
        compared, changed = changed_answers(workspace, before, model, {*recipe_ids} & {*workspace.recipe_ids()})
        publish(replace(model, run={**model.run, "name": name, "created": created}), workspace.folder, name, use=use)
        record_models(writer, summaries(workspace.folder))
        kept = summary(workspace.folder, name)
    facts = {key: getattr(kept, key) for key in ("name", "in_use", "started_from", "recipes", "feedback", "parts")}
    return TrainReport(model=kept.id, compared=compared, changed=tuple(changed), notes=tuple(notes), **facts)


def summary(store_folder: Path, name: str | None = None) -> ModelSummary:
    """Describe a model by its name, or else the one in use."""
    index = ModelIndex.read(store_folder)
    name = index.in_use if name is None else name
    manifest = read_manifest(index.folder(store_folder, name))
    run = {key: value for key, value in manifest["run"].items() if key != "name"}
    return ModelSummary(name=name, id=manifest["id"], in_use=name == index.in_use, parts=manifest["record"], **run)


def summaries(store_folder: Path) -> list[ModelSummary]:
    """Describe the store's own models by name, after the starter if that is in use. A damaged one has no id."""
    index = ModelIndex.read(store_folder)
    found = []
    for name in [STARTER] * (index.in_use == STARTER) + sorted(index.folders):
        found.append(ModelSummary(name=name, id="", in_use=name == index.in_use))
        with suppress(ModelError):
            found[-1] = summary(store_folder, name)
    return found


def comparison(models: Sequence[ModelSummary]) -> dict[str, list[Any]]:
    """Set models side by side: all their scores, and the other facts in which they differ."""
    facts = [dict(_facts(model)) for model in models]
    rows = {key: [each.get(key) for each in facts] for own in facts for key in own}
    return {key: row for key, row in rows.items() if ".scores." in key or any(value != row[0] for value in row)}


def use_model(workspace: Workspace, name: str) -> None:
    """Put a kept model, or the starter, into use. It is read first, so a damaged one is refused."""
    with workspace.writing() as writer:
        model_in_use(workspace.folder, name)
        replace(ModelIndex.read(workspace.folder), in_use=name).write(workspace.folder)
        record_models(writer, summaries(workspace.folder))


def remove_model(workspace: Workspace, name: str) -> None:
    """Delete a model. If it was in use, the starter is from now on."""
    if name == STARTER:
        raise InputError("The starter model comes with cookgraph, and cannot be removed.")
    with workspace.writing() as writer:
        index = ModelIndex.read(workspace.folder)
        folder = index.folder(workspace.folder, name)
        others = {key: kept for key, kept in index.folders.items() if key != name}
        ModelIndex(others, STARTER if name == index.in_use else index.in_use).write(workspace.folder)
        record_models(writer, summaries(workspace.folder))
        if folder.name.startswith("model-"):
            shutil.rmtree(folder, ignore_errors=True)


def _facts(model: ModelSummary) -> Iterator[tuple[str, Any]]:
    yield from ((key, getattr(model, key)) for key in ("id", "recipes", "feedback", "query", "started_from"))
    for name, part in model.parts.items():
        for key, value in part.items():
            if isinstance(value, Mapping):
                yield from ((f"{name}.{key}.{inner}", figure) for inner, figure in value.items())
            else:
                yield f"{name}.{key}", value

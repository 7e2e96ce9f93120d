"""What training reports, and what is known of a kept model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kg.core.results import Result


@dataclass(frozen=True, slots=True)
class ChangedAnswer:
    """An ingredient for which a new model's first three substitutes differ from those of the one that was in use."""

    recipe: str
    """The recipe's id."""
    title: str
    line: str
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainReport(Result):
    """What `train` made, or `add_model` kept."""

    model: str
    """The model's id."""
    started_from: str | None
    recipes: int
    feedback: int
    parts: Mapping[str, Mapping[str, Any]]
    """The `settings`, `data` and `scores` of `flow`, `offers` and `feedback`, or of `pykeen`; of the vectors, also
    `epochs` and `best_epoch`. A ranker with no scores was not trained, and only counts its swaps."""
    name: str = ""
    in_use: bool = True
    compared: int = 0
    """How many ingredients both this model and the one before were asked about."""
    changed: tuple[ChangedAnswer, ...] = ()
    """Those that have a new first substitute come first."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelSummary(Result):
    """A model that a store keeps, or the starter."""

    name: str
    id: str
    """Empty if its files cannot be read."""
    in_use: bool
    recipes: int = 0
    """How many were selected."""
    feedback: int = 0
    query: str | None = None
    """The SPARQL that selected the recipes; None for all."""
    created: str | None = None
    started_from: str | None = None
    parts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """As in `TrainReport`."""
    outdated: bool = False
    """An earlier cookgraph made it, so it is trained again when it is next needed."""

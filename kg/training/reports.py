"""What training reports, and what is known of a kept model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

PART_NAMES = {
    "eatpim": "EaT-PIM model",
    "slot": "slot model",
    "dish": "dish model",
    "offers": "offers ranker",
    "feedback": "feedback ranker",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainReport:
    """What `train` made."""

    model: str
    """The model's id."""
    started_from: str | None
    recipes: int
    feedback: int
    parts: Mapping[str, Mapping[str, Any]]
    """The `settings`, `data`, `scores`, `epochs` and `best_epoch` of `eatpim`, `slot`, `dish`, `offers` and `feedback`.
    One with no scores had too little to learn from, and is as it was."""
    name: str = ""
    in_use: bool = True
    notes: tuple[str, ...] = ()
    """Which parts learned nothing, and which could not start from the starter model."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelSummary:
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


def outcome(part: Mapping[str, Any]) -> str:
    """Say in plain words what training did for one part."""
    if not part["scores"]:
        return "too little data: not trained"
    if "best_epoch" not in part:
        return "trained"
    return f"kept epoch {part['best_epoch']} of {part['epochs']}" if part["best_epoch"] else "no epoch beat the start"

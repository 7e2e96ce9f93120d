"""A trained model as named arrays and lists of keys, and its two files: safetensors and JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from embed.common.files import write_atomically
from embed.flow.errors import ModelFileError

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class TrainingRecord:
    """How a model was trained, on how much, and how well it did."""

    settings: dict[str, Any] = field(default_factory=dict)
    data: dict[str, int] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    epochs: int = 0
    best_epoch: int = 0
    """The epoch whose weights were kept. It is 0 when none did better than the model that training began with."""
    seconds: float = 0.0
    """CPU time, summed over threads."""
    parameters: int = 0
    device: str = "cpu"


@dataclass(frozen=True, eq=False)
class SavedModel:
    """The base of the trained models. They need NumPy alone."""

    name: ClassVar[str]
    """The stem of the model's files."""
    tables: ClassVar[tuple[str, ...]]
    """The arrays that have one row for each of the keys of the same name."""

    keys: Mapping[str, Sequence[str]]
    arrays: Mapping[str, NDArray[Any]]
    record: TrainingRecord = field(default_factory=TrainingRecord)

    @property
    def foods(self) -> Sequence[str]:
        """The keys of the foods that it has learned."""
        return self.keys["foods"]

    @property
    def dimension(self) -> int:
        """The length of its vectors."""
        return int(self.arrays["foods"].shape[1])

    def with_record(self, record: TrainingRecord) -> Self:
        """The same weights under another record."""
        return replace(self, record=record)

    def save(self, folder: Path) -> None:
        """Write the model's two files into the folder."""
        write_atomically(folder / f"{self.name}.safetensors", save(dict(self.arrays)))
        described = {"format": FORMAT, "record": asdict(self.record), "keys": dict(self.keys)}
        write_atomically(folder / f"{self.name}.json", json.dumps(described, separators=(",", ":")).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        try:
            described = json.loads((folder / f"{cls.name}.json").read_bytes())
            if described["format"] != FORMAT:
                raise ValueError(f"it has format {described['format']}, and this version reads format {FORMAT}")
            model = cls(
                described["keys"], load_file(folder / f"{cls.name}.safetensors"), TrainingRecord(**described["record"])
            )
            if any(len(model.keys[table]) != len(model.arrays[table]) for table in cls.tables):
                raise ValueError("its two files do not belong together")
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise ModelFileError(f"The {cls.name} model in {folder} cannot be read: {error}") from error
        return model

"""The frozen, pretrained networks that turn a photo or a title into a vector."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from embed.prn.data import Floats, unit
from kg.core.errors import ModelError
from kg.prn.extra import require

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 224


class PhotoEncoder(Protocol):
    """Sees pixels, and nothing else of a photo."""

    name: str

    def photos(self, photos: Sequence["Image"]) -> Floats:
        """One row for each RGB photo."""


class TextEncoder(Protocol):
    """Reads short texts."""

    name: str

    def texts(self, texts: Sequence[str]) -> Floats:
        """One row for each text."""


class ResNet:
    """The 2048 values of ResNet-50's last pooling layer, as in the paper."""

    def __init__(self) -> None:
        self.name = os.environ.get("COOKGRAPH_RESNET_MODEL") or "microsoft/resnet-50"

    @cached_property
    def _network(self) -> Any:
        return _pretrained("ResNetModel", self.name, "COOKGRAPH_RESNET_MODEL")

    def photos(self, photos: Sequence["Image"]) -> Floats:
        """One row for each RGB photo, from its middle, scaled as for ImageNet."""
        import torch

        pixels = _pixels([_middle(photo) for photo in photos], mean=(0.485, 0.456, 0.406), spread=(0.229, 0.224, 0.225))
        with torch.inference_mode():
            return _rows(self._network(torch.from_numpy(pixels)).pooler_output)


class Siglip:
    """Photos and texts in one space, in which a photo lies near its description."""

    def __init__(self) -> None:
        self.name = os.environ.get("COOKGRAPH_SIGLIP_MODEL") or "google/siglip-base-patch16-224"

    @cached_property
    def _network(self) -> Any:
        return _pretrained("SiglipModel", self.name, "COOKGRAPH_SIGLIP_MODEL")

    @cached_property
    def _tokenizer(self) -> Any:
        require("sentencepiece", "SigLIP")
        require("google.protobuf", "SigLIP")
        return _pretrained("AutoTokenizer", self.name, "COOKGRAPH_SIGLIP_MODEL")

    def photos(self, photos: Sequence["Image"]) -> Floats:
        """One row for each RGB photo."""
        import torch

        pixels = _pixels(photos, mean=(0.5, 0.5, 0.5), spread=(0.5, 0.5, 0.5))
        with torch.inference_mode():
            return _rows(self._network.vision_model(torch.from_numpy(pixels)).pooler_output)

    def texts(self, texts: Sequence[str]) -> Floats:
        """One row for each text, from its first 64 tokens."""
        import torch

        # SigLIP reads its last position, so it must be padded to the length that it was trained on.
        tokens = self._tokenizer(list(texts), padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            return _rows(self._network.text_model(tokens["input_ids"]).pooler_output)


class MiniLm:
    """A sentence encoder, which is to a step's title what ResNet-50 is to its photo."""

    def __init__(self) -> None:
        self.name = os.environ.get("COOKGRAPH_TITLE_MODEL") or "sentence-transformers/all-MiniLM-L6-v2"

    @cached_property
    def _parts(self) -> list[Any]:
        return [_pretrained(kind, self.name, "COOKGRAPH_TITLE_MODEL") for kind in ("AutoTokenizer", "AutoModel")]

    def texts(self, texts: Sequence[str]) -> Floats:
        """One row for each text: the direction of its tokens' mean."""
        import torch

        tokenizer, network = self._parts
        tokens = tokenizer(list(texts), padding=True, max_length=64, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            return unit(_rows((network(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)))


def _pretrained(kind: str, name: str, variable: str) -> Any:
    transformers = require("transformers", "Reading photos and titles")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {} if kind == "AutoTokenizer" else {"use_safetensors": True}
    try:
        return getattr(transformers, kind).from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"Cannot load {name}: {cause} Without a network, set {variable} to a copy.") from error


def _middle(photo: "Image") -> "Image":
    side = max(1, round(0.875 * min(photo.size)))
    left, top = (photo.width - side) // 2, (photo.height - side) // 2
    return photo.crop((left, top, left + side, top + side))


def _pixels(photos: Sequence["Image"], mean: Sequence[float], spread: Sequence[float]) -> Floats:
    values = np.stack([np.asarray(photo.resize((SIDE, SIDE))) for photo in photos]) / 255
    return np.ascontiguousarray(((values - mean) / spread).transpose(0, 3, 1, 2), dtype=np.float32)


def _rows(pooled: Any) -> Floats:
    return np.asarray(pooled.flatten(1), dtype=np.float32)

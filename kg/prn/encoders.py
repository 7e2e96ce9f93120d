"""The frozen, pretrained networks that turn a photo or a title into a vector."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from embed.prn.data import Floats, unit
from kg.core.errors import ModelError
from kg.prn.extra import require

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 224


class PretrainedEncoder:
    """A network from Hugging Face, or from the copy that an environment variable names."""

    default: str
    variable: str
    kind = "AutoModel"

    def __init__(self) -> None:
        self.name = os.environ.get(self.variable) or self.default

    @cached_property
    def _network(self) -> Any:
        return self._load(self.kind, use_safetensors=True).requires_grad_(False)

    @cached_property
    def _tokenizer(self) -> Any:
        return self._load("AutoTokenizer")

    def _load(self, kind: str, **options: bool) -> Any:
        transformers = require("transformers", "Reading photos and titles")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            return getattr(transformers, kind).from_pretrained(self.name, **options)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            cure = f"Without a network, set {self.variable} to a copy."
            raise ModelError(f"Cannot load {self.name}: {cause} {cure}") from error


class ResNet(PretrainedEncoder):
    """The 2048 values of ResNet-50's last pooling layer, as in the paper."""

    default, variable, kind = "microsoft/resnet-50", "COOKGRAPH_RESNET_MODEL", "ResNetModel"

    def photos(self, photos: Sequence["Image"]) -> Floats:
        """One row for each RGB photo, from its middle, scaled as for ImageNet."""
        pixels = _pixels([_middle(photo) for photo in photos], mean=(0.485, 0.456, 0.406), spread=(0.229, 0.224, 0.225))
        return _rows(self._network(pixels).pooler_output)


class Siglip(PretrainedEncoder):
    """Photos and texts in one space, in which a photo lies near its description."""

    default, variable, kind = "google/siglip-base-patch16-224", "COOKGRAPH_SIGLIP_MODEL", "SiglipModel"

    def photos(self, photos: Sequence["Image"]) -> Floats:
        """One row for each RGB photo."""
        return _rows(self._network.vision_model(_pixels(photos, mean=[0.5] * 3, spread=[0.5] * 3)).pooler_output)

    def texts(self, texts: Sequence[str]) -> Floats:
        """One row for each text, from its first 64 tokens."""
        require("sentencepiece", "SigLIP")
        require("google.protobuf", "SigLIP")
        # SigLIP reads its last position, so it must be padded to the length that it was trained on.
        tokens = self._tokenizer(list(texts), padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        return _rows(self._network.text_model(tokens["input_ids"]).pooler_output)


class MiniLm(PretrainedEncoder):
    """A sentence encoder, which is to a step's title what ResNet-50 is to its photo."""

    default, variable = "sentence-transformers/all-MiniLM-L6-v2", "COOKGRAPH_TITLE_MODEL"

    def texts(self, texts: Sequence[str]) -> Floats:
        """One row for each text: the direction of its tokens' mean."""
        tokens = self._tokenizer(list(texts), padding=True, max_length=64, truncation=True, return_tensors="pt")
        return unit(_rows((self._network(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)))


def _middle(photo: "Image") -> "Image":
    side = max(1, round(0.875 * min(photo.size)))
    left, top = (photo.width - side) // 2, (photo.height - side) // 2
    return photo.crop((left, top, left + side, top + side))


def _pixels(photos: Sequence["Image"], mean: Sequence[float], spread: Sequence[float]) -> torch.Tensor:
    values = np.stack([np.asarray(photo.resize((SIDE, SIDE))) for photo in photos]) / 255
    return torch.from_numpy((values - mean) / spread).permute(0, 3, 1, 2).float().contiguous()


def _rows(pooled: Any) -> Floats:
    return np.asarray(pooled.flatten(1), dtype=np.float32)

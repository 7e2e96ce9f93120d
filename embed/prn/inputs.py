"""The input module: vectors for words, and for the items of questions and answers."""

import torch
from torch import Tensor, nn

from embed.prn.batches import ALPHABET, QuestionBatch, Texts
from embed.prn.layers import BiLSTM, Highway, perceptron
from embed.prn.settings import NetworkSettings


class WordEncoder(nn.Module):
    """A character CNN beside the frozen word vector, then two highway layers: -> [words of the batch, width]."""

    def __init__(self, settings: NetworkSettings, vector_width: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(ALPHABET, settings.character_width, padding_idx=0)
        self.filters = nn.Conv1d(settings.character_width, settings.filters, settings.filter_width)
        joined = settings.filters + vector_width
        self.fit = nn.Identity() if joined == settings.width else nn.Linear(joined, settings.width)
        self.highway = nn.Sequential(Highway(settings.width), Highway(settings.width))

    def forward(self, texts: Texts) -> Tensor:
        spelled = self.filters(self.characters(texts.spellings).mT).amax(-1).relu()
        words: Tensor = self.highway(self.fit(torch.cat([spelled, texts.vectors], -1)))
        return words


class ItemEncoder(nn.Module):
    """An MLP over each item's features, and BiLSTMs over the items of a question and of an ordering."""

    centre: Tensor
    spread: Tensor

    def __init__(self, settings: NetworkSettings, features: int) -> None:
        super().__init__()
        size = settings.item_layers[-1]
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(()))
        self.layers = perceptron((features, *settings.item_layers), settings.dropout)
        self.blank = nn.Parameter(torch.randn(size))
        self.question = BiLSTM(size, settings.units)
        self.order = BiLSTM(size, size // 2)

    def calibrate(self, items: Tensor) -> None:
        """Take the scale of the features from the training items."""
        self.centre.copy_(items.mean(0))
        self.spread.copy_((items - items.mean(0)).square().mean().sqrt().clamp_min(1e-6))

    def forward(self, batch: QuestionBatch) -> tuple[Tensor, Tensor]:
        """The question Q' [B, M, width], and the answers [B, C, size]."""
        shown = torch.where(batch.blanks[..., None], self.blank, self._encode(batch.shown))
        question, _ = self.question(shown)
        choices = self._encode(batch.choices)
        if batch.task != "ordering":
            return question, choices[:, :, 0]
        outputs, _ = self.order(choices.flatten(0, 1))
        return question, outputs.sum(1).unflatten(0, choices.shape[:2])

    def _encode(self, features: Tensor) -> Tensor:
        encoded: Tensor = self.layers((features - self.centre) / self.spread)
        return encoded

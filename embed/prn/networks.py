"""PRN and the three networks that it is compared with. They differ only in how they read the recipe."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, embedding

from embed.prn.addressed_memory import AddressedMemory, SlotReader
from embed.prn.batches import QuestionBatch, Texts
from embed.prn.data import TASKS
from embed.prn.inputs import ItemEncoder, WordEncoder
from embed.prn.layers import AttentionFlow, BiLSTM, mask_of, masked_softmax, perceptron
from embed.prn.memory import RelationalMemory
from embed.prn.settings import Kind, NetworkSettings


class ChoiceNetwork(nn.Module):
    """Scores each choice by cos(o, a): `o` sums up the recipe and the question, and `a` encodes the choice.

    Each task has its own output MLP, because cloze seeks the item that fits the recipe and coherence the one that
    does not.
    """

    kind: Kind
    summaries = 1
    """How many vectors of `settings.width` `read` joins."""

    def __init__(self, settings: NetworkSettings, vector_width: int, features: int) -> None:
        super().__init__()
        self.settings = settings
        self.words = WordEncoder(settings, vector_width)
        self.items = ItemEncoder(settings, features)
        self.dropout = nn.Dropout(settings.dropout)
        sizes = (self.summaries * settings.width, settings.width, settings.item_layers[-1])
        self.outputs = nn.ModuleDict({task: perceptron(sizes, settings.dropout) for task in TASKS})

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.items.blank.device

    def forward(self, batch: QuestionBatch) -> Tensor:
        """[B, choices]"""
        question, answers = self.items(batch)
        summary = self.read(batch.texts, self.dropout(self.words(batch.texts)), question)
        return cosine_similarity(self.outputs[batch.task](summary)[:, None], answers, dim=-1)

    def read(self, texts: Texts, words: Tensor, question: Tensor) -> Tensor:
        """Words [words, width] and the question [B, M, width] -> [B, summaries * width]."""
        raise NotImplementedError


class ImpatientReader(ChoiceNetwork):
    """Attends to the recipe again after each item of the question (Hermann et al., 2015).

    r_j = softmax(w . tanh(A y + B r_(j-1) + C q_j)) y + tanh(D r_(j-1)), where y is a BiLSTM over the words.
    """

    kind: Kind = "impatient"
    summaries = 2

    def __init__(self, settings: NetworkSettings, vector_width: int, features: int) -> None:
        super().__init__(settings, vector_width, features)
        width = settings.width
        self.reader = BiLSTM(width, settings.units)
        self.of_word = nn.Linear(width, width, bias=False)
        self.of_query = nn.Linear(2 * width, width)
        self.relevance = nn.Linear(width, 1, bias=False)
        self.carry = nn.Linear(width, width)

    def read(self, texts: Texts, words: Tensor, question: Tensor) -> Tensor:
        recipe, _ = self.reader(embedding(texts.words, words), texts.word_counts)
        keys, mask = self.of_word(recipe), mask_of(texts.word_counts, recipe.shape[1])
        reading = torch.zeros_like(question[:, 0])
        for item in question.unbind(1):
            match = (keys + self.of_query(torch.cat([reading, item], -1))[:, None]).tanh()
            attention = masked_softmax(self.relevance(match)[..., 0], mask)
            reading = (attention[:, None] @ recipe)[:, 0] + self.carry(reading).tanh()
        units = self.settings.units
        return torch.cat([reading, question[:, -1, :units], question[:, 0, units:]], -1)


class Bidaf(ChoiceNetwork):
    """Attention between the recipe's words and the question, read by a two-layer BiLSTM (Seo et al., 2017)."""

    kind: Kind = "bidaf"

    def __init__(self, settings: NetworkSettings, vector_width: int, features: int) -> None:
        super().__init__(settings, vector_width, features)
        self.word_attention = AttentionFlow(settings.width)
        self.word_modelling = BiLSTM(4 * settings.width, settings.units, 2, settings.dropout)

    def read(self, texts: Texts, words: Tensor, question: Tensor) -> Tensor:
        aware = self.word_attention(embedding(texts.words, words), texts.word_counts, question)
        summary: Tensor = self.word_modelling(aware, texts.word_counts)[1]
        return summary


class StaticBidaf(Bidaf):
    """BiDAF with the same attention and modelling over the ingredients, whose slots no step changes.

    For the state task it has all of PRN's layers and reads each step as PRN does, but remembers nothing of the last.
    """

    kind: Kind = "bidaf-static"
    summaries = 2
    remembers = False

    def __init__(self, settings: NetworkSettings, vector_width: int, features: int) -> None:
        super().__init__(settings, vector_width, features)
        self.slot_attention = AttentionFlow(settings.width)
        self.slot_modelling = BiLSTM(4 * settings.width, settings.units, 2, settings.dropout)
        if self.remembers or settings.states:
            self.step_reader = BiLSTM(settings.width, settings.units)
            if settings.addressed:
                self.slot_reader = SlotReader(settings.width)
            self.memory = (AddressedMemory if settings.addressed else RelationalMemory)(settings.width, settings.heads)
        if settings.states:
            self.state_head = nn.Linear(settings.width, 1 + settings.states)

    def read(self, texts: Texts, words: Tensor, question: Tensor) -> Tensor:
        aware = self.slot_attention(self.slots(texts, words), texts.entity_counts, question)
        _, summary = self.slot_modelling(aware, texts.entity_counts)
        return torch.cat([super().read(texts, words, question), summary], -1)

    def slots(self, texts: Texts, words: Tensor) -> Tensor:
        """Return the slots that the questions attend to: [B, K, width]."""
        return _names(texts, words)

    def follow(self, texts: Texts, words: Tensor) -> tuple[Tensor, Tensor]:
        """Return the slots around each step [B, T + 1, K, width], and the attention [B, T, heads, K, K + 1]."""
        names = _names(texts, words)
        in_context, summaries = self.step_reader(embedding(texts.steps, words), texts.step_lengths)
        steps = summaries[texts.step_rows]
        if not self.settings.addressed:
            states, attention = self.memory(names, texts.entity_counts, steps, remembers=self.remembers)
            return states, attention
        owners = torch.repeat_interleave(texts.step_counts)
        readings = self.slot_reader(names[owners], in_context, texts.step_lengths, summaries, _matches(texts, owners))
        histories, attention = self.memory(
            names, texts.entity_counts, readings[texts.step_rows], steps, remembers=self.remembers
        )
        return names[:, None] + histories, attention

    def state_logits(self, texts: Texts) -> Tensor:
        """Return [B, T, K, 1 + states]: the logit of being acted on by the step, then those of the state after it.

        They are read from how far the slot is from its start, so that this difference means the same for every food.
        """
        states, _ = self.follow(texts, self.words(texts))
        return self.read_movement(states[:, 1:] - states[:, :1])

    def read_movement(self, movement: Tensor) -> Tensor:
        """[..., width] -> [..., 1 + states]"""
        logits: Tensor = self.state_head(movement)
        return 2 * logits


class Prn(StaticBidaf):
    """The Procedural Reasoning Network: each step updates the ingredients' slots (Amac et al., 2019)."""

    kind: Kind = "prn"
    remembers = True

    def slots(self, texts: Texts, words: Tensor) -> Tensor:
        """Return the memory after each recipe's last step: [B, K, width]."""
        states, _ = self.follow(texts, words)
        return states[torch.arange(len(states), device=states.device), texts.step_counts]


def _names(texts: Texts, words: Tensor) -> Tensor:
    """Return the mean of the words of each ingredient's name: [B, K, width]."""
    mask = mask_of(texts.entity_lengths, texts.entities.shape[-1])[..., None]
    return (embedding(texts.entities, words) * mask).sum(2) / mask.sum(2).clamp_min(1)


def _matches(texts: Texts, owners: Tensor) -> Tensor:
    """Return [steps, K, words, 2]: whether a step's word is the last word of a slot's name, and whether it is any."""
    inside = mask_of(texts.entity_lengths, texts.entities.shape[-1])
    names = texts.stems[texts.entities].masked_fill(~inside, -2)
    last = names.gather(-1, (texts.entity_lengths[..., None] - 1).clamp_min(0))
    words = texts.stems[texts.steps].masked_fill(~mask_of(texts.step_lengths, texts.steps.shape[1]), -3)[:, None]
    return torch.stack([words == last[owners], (words[..., None] == names[owners][:, :, None]).any(-1)], -1).float()


NETWORKS: dict[Kind, type[ChoiceNetwork]] = {
    network.kind: network for network in (Prn, StaticBidaf, Bidaf, ImpatientReader)
}


def hinge_loss(scores: Tensor, answers: Tensor, margin: float) -> Tensor:
    """Equation 4: max(0, margin - cos(o, right) + cos(o, wrong)), summed over wrong choices, mean over questions."""
    return nn.functional.multi_margin_loss(scores, answers, margin=margin) * scores.shape[1]

"""PRN and the three networks that it is compared with, and what their memories hold of each ingredient.

The networks differ only in how they read the recipe. The state task teaches a memory: it asks after each step which
state each ingredient is in, and whether the step acted on it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, cross_entropy, embedding

from embed.common.arrays import Flags, Floats
from embed.prn import layers
from embed.prn.data import ChoiceQuestion, Procedure, Texts, WordVectors, recipe_batches, texts_of
from embed.prn.layers import BiLSTM, mask_of, masked_softmax
from embed.prn.settings import TASKS, NetworkSettings

_PADDING = -100


class ChoiceNetwork(nn.Module):
    """Scores each choice by cos(o, a): `o` sums up the recipe and the question, and `a` encodes the choice.

    Each task has its own output MLP, because cloze seeks the item that fits the recipe and coherence the one that
    does not.
    """

    kind: str
    summaries = 1
    """How many vectors of `settings.width` `read` joins."""

    def __init__(self, settings: NetworkSettings, vectors: WordVectors, features: int) -> None:
        super().__init__()
        self.settings, self.vectors = settings, vectors
        self.words = layers.WordEncoder(settings, vectors.table.shape[1])
        self.items = layers.ItemEncoder(settings, features)
        self.dropout = nn.Dropout(settings.dropout)
        sizes = (self.summaries * settings.width, settings.width, settings.item_layers[-1])
        self.outputs = nn.ModuleDict({task: layers.perceptron(sizes, settings.dropout) for task in TASKS})

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.items.blank.device

    def texts(self, procedures: Sequence[Procedure]) -> Texts:
        """The tensors of some recipes."""
        return texts_of(procedures, self.vectors, self.settings, self.device)

    def forward(self, questions: Sequence[ChoiceQuestion], items: Floats) -> Tensor:
        """B questions of one task and shape -> [B, choices]"""
        question, answers = self.items(questions, items)
        texts = self.texts([each.procedure for each in questions])
        summary = self.read(texts, self.dropout(self.words(texts)), question)
        return cosine_similarity(self.outputs[questions[0].task](summary)[:, None], answers, dim=-1)

    def read(self, texts: Texts, words: Tensor, question: Tensor) -> Tensor:
        """Words [words, width] and the question [B, M, width] -> [B, summaries * width]."""
        raise NotImplementedError


class ImpatientReader(ChoiceNetwork):
    """Attends to the recipe again after each item of the question (Hermann et al., 2015).

    r_j = softmax(w . tanh(A y + B r_(j-1) + C q_j)) y + tanh(D r_(j-1)), where y is a BiLSTM over the words.
    """

    kind = "impatient"
    summaries = 2

    def __init__(self, settings: NetworkSettings, vectors: WordVectors, features: int) -> None:
        super().__init__(settings, vectors, features)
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

    kind = "bidaf"

    def __init__(self, settings: NetworkSettings, vectors: WordVectors, features: int) -> None:
        super().__init__(settings, vectors, features)
        self.word_attention = layers.AttentionFlow(settings.width)
        self.word_modelling = BiLSTM(4 * settings.width, settings.units, 2, settings.dropout)

    def read(self, texts: Texts, words: Tensor, question: Tensor) -> Tensor:
        aware = self.word_attention(embedding(texts.words, words), texts.word_counts, question)
        summary: Tensor = self.word_modelling(aware, texts.word_counts)[1]
        return summary


class StaticBidaf(Bidaf):
    """BiDAF with the same attention and modelling over the ingredients, whose slots no step changes.

    For the state task it has all of PRN's layers and reads each step as PRN does, but remembers nothing of the last.
    """

    kind = "bidaf-static"
    summaries = 2
    remembers = False

    def __init__(self, settings: NetworkSettings, vectors: WordVectors, features: int) -> None:
        super().__init__(settings, vectors, features)
        self.slot_attention = layers.AttentionFlow(settings.width)
        self.slot_modelling = BiLSTM(4 * settings.width, settings.units, 2, settings.dropout)
        if self.remembers or settings.states:
            self.step_reader = BiLSTM(settings.width, settings.units)
            if settings.addressed:
                self.slot_reader = layers.SlotReader(settings.width)
            memory = layers.AddressedMemory if settings.addressed else layers.RelationalMemory
            self.memory = memory(settings.width, settings.heads)
        if settings.states:
            self.state_head = nn.Linear(settings.width, 1 + settings.states)

    def read(self, texts: Texts, words: Tensor, question: Tensor) -> Tensor:
        if self.remembers:  # The questions attend to the memory after each recipe's last step.
            slots = self.follow(texts, words)[0][torch.arange(len(question), device=self.device), texts.step_counts]
        else:
            slots = _names(texts, words)
        _, summary = self.slot_modelling(self.slot_attention(slots, texts.entity_counts, question), texts.entity_counts)
        return torch.cat([super().read(texts, words, question), summary], -1)

    def follow(self, texts: Texts, words: Tensor) -> tuple[Tensor, Tensor]:
        """Return the slots around each step [B, T + 1, K, width], and the attention [B, T, heads, K, K + 1]."""
        names, counts = _names(texts, words), texts.entity_counts
        in_context, summaries = self.step_reader(embedding(texts.steps, words), texts.step_lengths)
        steps = summaries[texts.step_rows]
        if not self.settings.addressed:
            states, attention = self.memory(names, counts, steps, remembers=self.remembers)
            return states, attention
        owners = torch.repeat_interleave(texts.step_counts)
        readings = self.slot_reader(names[owners], in_context, texts.step_lengths, summaries, _matches(texts, owners))
        histories, attention = self.memory(names, counts, readings[texts.step_rows], steps, remembers=self.remembers)
        return names[:, None] + histories, attention

    def state_logits(self, movement: Tensor | Floats) -> Tensor:
        """[..., width] -> [..., 1 + states]: the logit of being acted on by the step, then those of the state after it.

        They are read from how far a slot is from its start, so that this movement means the same for every food.
        """
        logits: Tensor = self.state_head(torch.as_tensor(movement, device=self.device))
        return 2 * logits


class Prn(StaticBidaf):
    """The Procedural Reasoning Network: each step updates the ingredients' slots (Amac et al., 2019)."""

    kind = "prn"
    remembers = True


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


NETWORKS = {network.kind: network for network in (Prn, StaticBidaf, Bidaf, ImpatientReader)}


def hinge_loss(scores: Tensor, answers: Tensor, margin: float) -> Tensor:
    """Equation 4: max(0, margin - cos(o, right) + cos(o, wrong)), summed over wrong choices, mean over questions."""
    return nn.functional.multi_margin_loss(scores, answers, margin=margin) * scores.shape[1]


@dataclass(frozen=True, eq=False)
class MemoryTrace:
    """The memory while it reads one recipe of T steps and K ingredients."""

    states: Floats
    """[T + 1, K, width]. Row 0 is before the first step."""
    attention: Floats
    """[T, heads, K, K + 1]: from each ingredient to each ingredient and, last, to the step."""


@torch.no_grad()
def traces(network: StaticBidaf, procedures: Sequence[Procedure]) -> Iterator[tuple[Procedure, MemoryTrace]]:
    """Yield each procedure with its trace, the short ones first."""
    network.eval()
    for batch in recipe_batches(procedures, network.settings.batch_size):
        texts = network.texts(batch)
        followed = (part.cpu().numpy() for part in network.follow(texts, network.words(texts)))
        for procedure, states, attention in zip(batch, *followed, strict=True):
            steps, slots = len(procedure.steps), len(procedure.entities)
            trace = MemoryTrace(states[: steps + 1, :slots].copy(), attention[:steps, :, :slots, [*range(slots), -1]])
            yield procedure, trace


@torch.no_grad()
def read_changes(network: ChoiceNetwork, changes: Floats) -> Floats:
    """Return what some movements of slots say has happened, as vectors of length 1 or less.

    A network that was trained on states reads them itself: each vector is the root of its belief in each state, and
    no movement is no vector. Any other network's movements are only scaled.
    """
    if not isinstance(network, Prn) or not network.settings.states:
        return np.asarray(changes / max(float(np.linalg.norm(changes, axis=1).mean()), 1e-9), dtype=np.float32)
    beliefs = network.state_logits(changes)[:, 1:].softmax(-1).sqrt().numpy()
    return np.asarray(beliefs * changes.any(1, keepdims=True), dtype=np.float32)


def trackable(procedures: Iterable[Procedure], settings: NetworkSettings) -> list[Procedure]:
    """Return the procedures that have labels, and no step so long that the memory would miss its end."""
    return [each for each in procedures if each.states and max(map(len, each.words)) <= settings.words_remembered]


def state_loss(network: StaticBidaf, procedures: Sequence[Procedure]) -> Tensor:
    """Return the cross-entropy of the states plus that of being acted on, as the mean over steps and ingredients."""
    texts = network.texts(procedures)
    slots, _ = network.follow(texts, network.words(texts))
    logits = network.state_logits(slots[:, 1:] - slots[:, :1])
    labels = np.full((2, *logits.shape[:3]), _PADDING)
    for row, procedure in enumerate(procedures):
        labels[:, row, : len(procedure.steps), : len(procedure.entities)] = procedure.states, procedure.acted_on
    states, acted_on = torch.from_numpy(labels).to(logits.device)
    real = states != _PADDING
    of_states = cross_entropy(logits[real][:, 1:], states[real])
    return of_states + binary_cross_entropy_with_logits(logits[real][:, 0], acted_on[real].float())


@torch.no_grad()
def state_marks(network: StaticBidaf, procedures: Sequence[Procedure]) -> list[Flags]:
    """Return for each procedure whether each state is named rightly, from an ingredient's first change on.

    Before that, "raw" is too easy.
    """
    marks = {}
    for procedure, trace in traces(network, procedures):
        guesses = network.state_logits(trace.states[1:] - trace.states[0])[..., 1:].argmax(-1).cpu().numpy()
        truth = np.array(procedure.states)
        marks[procedure] = (guesses == truth)[truth != 0]
    return [marks[procedure] for procedure in procedures]

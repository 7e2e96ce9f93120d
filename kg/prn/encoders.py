"""What makes a vector of a word or an item, and the set of recipes and questions that those items belong to.

The flow model encodes a step's result, and frozen networks the rest.
"""

import hashlib
import io
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from platformdirs import user_cache_path

from embed.common.arrays import Floats, numbered, unit
from embed.flow.vectors import FlowVectors
from embed.prn.data import NO_ITEMS, ChoiceQuestion, Procedure, WordVectors, words_of
from embed.prn.measures import AVERAGE
from embed.prn.settings import TASKS, Task
from kg.core import Flow, InputError, ModelError, NotFoundError, Progress, batched, silent
from kg.foods.knowledge import Knowledge
from kg.prn import require
from kg.workspace.subgraphs import flow_facts, graph_of

WIDTH = 100
SIDE = 224
MEDIA = {"photos": "visual", "titles": "textual", "flows": "flow"}
"""What can stand for a step in a question, and how the names of its tasks begin."""
STATE_TASK = "state"
ENOUGH = 8
"""The fewest recipes that leave some to train on, two to validate on and two to test on."""


def load_vectors(glove: Path | None = None) -> WordVectors:
    """The vectors of a GloVe text file, or else spaCy's. Wider ones are reduced to 100 principal components."""
    if glove:
        return _read_glove(glove)
    from kg.parse import spacy_model

    vocabulary = spacy_model.load("en_core_web_md").vocab
    rows = {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
    if not rows:
        raise InputError("That spaCy model has no word vectors. Install en_core_web_md, or give --glove FILE.")
    plain = {word: row for word, row in rows.items() if words_of(word) == [word]}
    return _reduced(plain, np.asarray(vocabulary.vectors.data))


def _read_glove(path: Path) -> WordVectors:
    vectors: dict[str, Floats] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                word, *values = line.rstrip().split(" ")
                width = width or (len(values) if len(values) > 1 else 0)
                # Some releases have "words" with spaces in them, which make the line longer.
                if width and len(values) <= width and words_of(word) == [word]:
                    vectors.setdefault(word, _numbers(values, width, f"{path}:{number}"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if not vectors:
        raise InputError(f"{path} holds no word vectors. Each line should be a word and its numbers.")
    return _reduced(numbered(vectors), np.stack(list(vectors.values())))


def _numbers(values: Sequence[str], width: int, place: str) -> Floats:
    with suppress(ValueError):
        if len(values) == width and np.isfinite(vector := np.array(values, dtype=np.float32)).all():
            return vector
    raise InputError(f"{place} is not a word and {width} numbers, as a line of a GloVe file should be.")


def _reduced(rows: Mapping[str, int], table: Floats) -> WordVectors:
    table = table - table.mean(0)
    if table.shape[1] > WIDTH:
        table = table @ np.linalg.eigh(table.T @ table)[1][:, : -WIDTH - 1 : -1]
    # Rounded as in a saved model, so that saving changes no score.
    return WordVectors(rows, (table / max(float(table.std()), 1e-6)).astype(np.float16).astype(np.float32))


class FlowStep(NamedTuple):
    """A step in which something is done to food, and the place among the actions of its last one that does."""

    flow: Flow
    step: int
    action: int

    def __str__(self) -> str:
        return f"{self.flow.recipe.title or self.flow.recipe.id or ''}, step {self.step + 1}"


class FlowEncoder:
    """The vector of a step's result by EaT-PIM's Algorithm 1: the mean of its inputs, plus its action's vector."""

    def __init__(self, model: FlowVectors, knowledge: Knowledge) -> None:
        self._model, self.knowledge = model, knowledge
        self.name = f"EaT-PIM {hashlib.sha256(model.arrays['scales'].tobytes()).hexdigest()[:12]}"

    def features(self, items: Sequence[FlowStep]) -> Floats:
        """One row for each step."""
        rows: list[Floats] = []
        for flow, steps in groupby(items, lambda item: item.flow):
            results = self._model.results(graph_of(flow), flow_facts(flow, self.knowledge.foods))[-len(flow.actions) :]
            rows += (results[step.action] for step in steps)
        return np.array(rows, dtype=np.float32)


class PretrainedEncoder:
    """A network from Hugging Face, or from the copy that an environment variable names."""

    default: str
    variable: str
    kind = "AutoModel"

    def __init__(self, progress: Progress = silent) -> None:
        self.name, self._progress = os.environ.get(self.variable) or self.default, progress

    def features(self, things: Sequence[Path | str]) -> Floats:
        """One row for each photo, or for each text. Rows are kept by hash of content, so a renamed photo is known."""
        kind = "photo" if isinstance(things[0], Path) else "text"
        digests = (hashlib.sha256(f"{self.name}\0{kind}\0".encode() + _content(thing)).hexdigest() for thing in things)
        files = [user_cache_path("cookgraph") / "features-1" / digest[:2] / f"{digest[2:]}.npy" for digest in digests]
        rows: dict[Path, Floats] = {}
        for file in files:
            with suppress(OSError, ValueError, EOFError):  # A file that was cut short is made again.
                rows[file] = np.load(file, allow_pickle=False)
        missing = {file: thing for file, thing in zip(files, things, strict=True) if file not in rows}
        known = len(rows)
        for batch in batched(missing, 16):
            rows.update(zip(batch, self.encode([missing[file] for file in batch]), strict=True))
            for file in batch:
                with suppress(OSError):  # A cache that cannot be written only costs time.
                    file.parent.mkdir(parents=True, exist_ok=True)
                    np.save(file, rows[file], allow_pickle=False)
            self._progress(f"Reading {kind}s", len(rows) - known, len(missing))
        return np.stack([rows[file] for file in files])

    def encode(self, things: Sequence[Path | str]) -> Floats:
        """Work out the rows of a few photos or texts."""
        raise NotImplementedError

    def _tokens(self, texts: Sequence[Path | str], padding: str) -> Any:
        readable = [_content(text).decode() for text in texts]
        return self._tokenizer(readable, padding=padding, max_length=64, truncation=True, return_tensors="pt")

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

    def encode(self, things: Sequence[Path | str]) -> Floats:
        """From the middle of each photo, scaled as for ImageNet."""
        middle = require("PIL.ImageOps", "Reading photos").fit
        photos = [middle(_photo(path), (SIDE, SIDE), bleed=1 / 16) for path in things]
        return _rows(self._network(_pixels(photos, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))).pooler_output)


class Siglip(PretrainedEncoder):
    """Photos and texts in one space, in which a photo lies near its description."""

    default, variable, kind = "google/siglip-base-patch16-224", "COOKGRAPH_SIGLIP_MODEL", "SiglipModel"

    def encode(self, things: Sequence[Path | str]) -> Floats:
        """From each photo, or from the first 64 tokens of each text."""
        if isinstance(things[0], Path):
            pixels = _pixels(list(map(_photo, things)), mean=[0.5] * 3, spread=[0.5] * 3)
            return _rows(self._network.vision_model(pixels).pooler_output)
        require("sentencepiece", "SigLIP")
        require("google.protobuf", "SigLIP")
        # SigLIP reads its last position, so it must be padded to the length that it was trained on.
        return _rows(self._network.text_model(self._tokens(things, "max_length")["input_ids"]).pooler_output)


class MiniLm(PretrainedEncoder):
    """A sentence encoder, which is to a step's title what ResNet-50 is to its photo."""

    default, variable = "sentence-transformers/all-MiniLM-L6-v2", "COOKGRAPH_TITLE_MODEL"

    def encode(self, things: Sequence[Path | str]) -> Floats:
        """The direction of the mean of each text's tokens."""
        tokens = self._tokens(things, "longest")
        return unit(_rows((self._network(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)))


def _content(thing: Path | str) -> bytes:
    try:
        return thing.read_bytes() if isinstance(thing, Path) else thing.encode(errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read the photo {thing}: {error.strerror}.") from error


def _photo(path: Path | str) -> Any:
    images, operations = require("PIL.Image", "Reading photos"), require("PIL.ImageOps", "Reading photos")
    try:
        with images.open(io.BytesIO(_content(path))) as photo:
            photo.draft("RGB", (2 * SIDE, 2 * SIDE))
            return operations.exif_transpose(photo).convert("RGB")
    except (OSError, ValueError, SyntaxError, images.DecompressionBombError) as error:
        raise InputError(f"{path} is not a photo that can be read: it is damaged, or in an unknown format.") from error


def _pixels(photos: Sequence[Any], mean: Sequence[float], spread: Sequence[float]) -> torch.Tensor:
    values = np.stack([np.asarray(photo.resize((SIDE, SIDE))) for photo in photos]) / 255
    return torch.from_numpy((values - mean) / spread).permute(0, 3, 1, 2).float().contiguous()


def _rows(pooled: Any) -> Floats:
    return np.asarray(pooled.flatten(1), dtype=np.float32)


@dataclass(frozen=True)
class QuestionSet:
    """Recipes, and any questions that came with them."""

    medium: str
    recipes: Sequence[Procedure]
    items: Sequence[Any]
    """What each row stands for: a photo's path, a title, or a step of a flow."""
    encoder: FlowEncoder | PretrainedEncoder
    tasks: tuple[Task, ...] = TASKS
    given: Sequence[ChoiceQuestion] = ()
    parts: Sequence[Sequence[Procedure]] = ()
    """The recipes of each RecipeQA file."""
    states: tuple[str, ...] = ()
    """The keys of the states that the recipes are labelled with; none if they have no labels."""
    by_sentence: Callable[[Procedure], Procedure] | None = None
    """Gives a labelled recipe again, with a step for each sentence."""

    @cached_property
    def features(self) -> Floats:
        """[items, features]"""
        return self.encoder.features(self.items) if self.items else NO_ITEMS

    def askable(self, recipes: Sequence[Procedure]) -> list[Procedure]:
        """Leave out the recipes on which no question can be made, unless questions are given."""
        return [recipe for recipe in recipes if self.given or recipe.can_be_asked]


def task_name(task: str, medium: str) -> str:
    """The name that RecipeQA gives a task, such as `visual_cloze`; on flow vectors, `flow_cloze`."""
    return task if task == AVERAGE else f"{MEDIA[medium]}_{task}"


def check_names(kind: str, known: Collection[str], *names: str | None) -> None:
    """Refuse a name that is not known."""
    for name in names:
        if name is not None and name not in known:
            raise NotFoundError.among(kind, name, known)

"""Procedural Reasoning Networks: training, answering questions on recipes, and the ingredient states they learn."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from kg.api.base import Base, RecipeLike
from kg.core.errors import InputError
from kg.core.flow import Flow
from kg.core.progress import Progress, silent
from kg.core.recipe import Skipped
from kg.prn.results import ChoiceAnswer, NearState, PrnTrainReport, StateVector, TaskScore
from kg.workspace.catalogue import find

if TYPE_CHECKING:
    from kg.prn.answering import QuestionAnswerer
    from kg.prn.learned import LearnedStates
    from kg.prn.model import PrnModel
    from kg.prn.sources import QuestionLoader

PathLike: TypeAlias = str | os.PathLike[str]
MODEL_FILE = "prn.safetensors"
_HELD_BACK = [("test",), ("val",)]
log = logging.getLogger("cookgraph")


class Reasoning(Base):
    """`sources` are one RecipeQA folder or file, or any recipes; with none, the store's recipes are used.

    `model` is the model's file, by default one in the store's folder. `images` is where RecipeQA's photos are, if not
    beside its files. `items` is what questions show of a step: `photos`, `titles` or `flows`.
    """

    def prn_train(
        self,
        *sources: RecipeLike,
        model: PathLike | None = None,
        items: str | None = None,
        tasks: Sequence[str] = (),
        images: PathLike | None = None,
        kind: str = "prn",
        size: str = "small",
        objective: str = "both",
        glove: PathLike | None = None,
        epochs: int | None = None,
        minutes: float | None = None,
        seed: int = 0,
        device: str = "auto",
        progress: Progress = silent,
    ) -> PrnTrainReport:
        """Train a network on some tasks (by default all), and save it as it was after its best epoch."""
        from kg.prn.model import refuse_other_file
        from kg.prn.pictures import check_writable
        from kg.prn.training import PrnPlan, train_model

        plan = PrnPlan.of(kind, size, Path(glove) if glove else None, epochs, minutes, seed, device, objective)
        workspace, path = self._workspace, self._prn_path(model)
        data = self._prn_loader(sources, images, progress).data([("train", "val"), ("train",), ("val",)], items, tasks)
        if model is not None:
            check_writable(path)
        refuse_other_file(path)
        trained, report = train_model(data, plan, path, progress)
        # Only a new store needs the writer, to be made. Waiting for its lock otherwise could cost the trained model.
        with workspace.writing(progress) if model is None and not workspace.exists else nullcontext():
            trained.save(path)
        return report

    def prn_evaluate(
        self,
        *sources: RecipeLike,
        model: PathLike | None = None,
        items: str | None = None,
        images: PathLike | None = None,
        siglip: bool = False,
        progress: Progress = silent,
    ) -> list[TaskScore]:
        """The accuracy of the model on recipes that it has not seen, beside Hasty Student's and, if asked, SigLIP's."""
        return self._prn_answerer(sources, model, items, images, progress).evaluate(siglip)

    def prn_answer(
        self,
        *sources: RecipeLike,
        model: PathLike | None = None,
        items: str | None = None,
        images: PathLike | None = None,
        siglip: bool = False,
        progress: Progress = silent,
    ) -> list[ChoiceAnswer]:
        """The answer to each question. SigLIP answers those on photos if it is asked to, or if no model is for them."""
        from kg.prn.answering import QuestionAnswerer

        if siglip:
            if model is not None or items not in (None, "photos"):
                raise InputError("SigLIP needs no model, and answers only questions that show photos.")
            data = self._prn_loader(sources, images, progress).data(_HELD_BACK, "photos")
            return QuestionAnswerer(data, None, progress).answer()
        return self._prn_answerer(sources, model, items, images, progress).answer()

    def prn_nearest(
        self,
        expression: str,
        *recipes: RecipeLike,
        model: PathLike | None = None,
        top: int = 5,
        picture: PathLike | None = None,
        progress: Progress = silent,
    ) -> list[NearState]:
        """The states nearest to one (`chopped onion`) or to a sum (`chopped onion - onion + tomato`)."""
        from kg.prn.pictures import check_picture, draw_nearest

        if picture:
            check_picture(Path(picture))
        found = self._prn_states(recipes, model, progress).nearest(expression, top)
        if picture:
            draw_nearest(expression, found, Path(picture))
        return found

    def prn_attention(self, recipe: RecipeLike, picture: PathLike, *, model: PathLike | None = None) -> None:
        """Draw what each ingredient attends to at each step."""
        from kg.prn.learned import follow
        from kg.prn.pictures import check_picture, draw_attention

        check_picture(Path(picture))
        draw_attention(*next(follow(self._prn_model(model), [self._flow(recipe)])), Path(picture))

    def prn_map(
        self, picture: PathLike, *recipes: RecipeLike, model: PathLike | None = None, progress: Progress = silent
    ) -> None:
        """Draw the states of the recipes' ingredients in two dimensions, by t-SNE."""
        from kg.prn.pictures import check_picture, draw_map

        check_picture(Path(picture))
        draw_map(self._prn_states(recipes, model, progress), Path(picture))

    def prn_vectors(self, *recipes: str, model: PathLike | None = None) -> Iterator[StateVector]:
        """The state of every ingredient after every step of some stored recipes, or of all, streamed."""
        from kg.prn.learned import follow, keyed_vectors

        workspace = self._workspace
        stored, again = tee(workspace.flows([find(workspace, recipe) for recipe in recipes] or None))
        followed = follow(self._prn_model(model), (each.flow for each in again))
        for (flow, trace), each in zip(followed, stored, strict=True):
            yield from keyed_vectors(each.iri, flow, trace)

    def _prn_path(self, model: PathLike | None) -> Path:
        return Path(model) if model is not None else self._workspace.folder / MODEL_FILE

    def _prn_model(self, model: PathLike | None) -> "PrnModel":
        from kg.prn.model import PrnModel

        return PrnModel.load(self._prn_path(model))

    def _prn_flows(self, recipes: Sequence[RecipeLike]) -> Iterator[Flow]:
        if not recipes:
            yield from (stored.flow for stored in self._workspace.flows())
        for found in self._resolve_all(recipes):
            if isinstance(found, Skipped):
                log.warning("Skipped %s", found)
            else:
                yield found[0]

    def _prn_loader(
        self, sources: Sequence[RecipeLike], images: PathLike | None, progress: Progress
    ) -> "QuestionLoader":
        from kg.prn.sources import QuestionLoader

        return QuestionLoader(
            workspace=self._workspace,
            sources=sources,
            flows=lambda: self._prn_flows(sources),
            images=Path(images) if images else None,
            progress=progress,
        )

    def _prn_states(self, recipes: Sequence[RecipeLike], model: PathLike | None, progress: Progress) -> "LearnedStates":
        from kg.prn.learned import LearnedStates

        return LearnedStates(self._prn_model(model), self._prn_flows(recipes), self._workspace.lexicon, progress)

    def _prn_answerer(
        self,
        sources: Sequence[RecipeLike],
        model: PathLike | None,
        items: str | None,
        images: PathLike | None,
        progress: Progress,
    ) -> "QuestionAnswerer":
        from kg.prn.answering import QuestionAnswerer

        trained = self._prn_model(model) if model is not None or self._prn_path(None).exists() else None
        loader = self._prn_loader(sources, images, progress)
        if trained and (items not in (None, trained.medium) or not loader.offers(_HELD_BACK, trained.medium)):
            if model is not None:
                raise InputError(f"The model in {model} answers questions that show {trained.medium}; these do not.")
            log.info("Not using the store's model, which answers questions that show %s.", trained.medium)
            trained = None
        medium, tasks = (trained.medium, trained.tasks) if trained else (items, ())
        loader = replace(loader, states=trained.states if trained else ())
        return QuestionAnswerer(loader.data(_HELD_BACK, medium, tasks), trained, progress)

"""Procedural Reasoning Networks: training, answering questions on recipes, and the ingredient states they learn."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from embed.prn.settings import TASKS
from kg.api.base import Base, RecipeLike
from kg.core import Flow, InputError, ModelError, Progress, Skipped, log, silent
from kg.core.files import PathLike, check_output
from kg.prn import STARTER
from kg.prn.results import ChoiceAnswer, NearState, PrnTrainReport, StateVector, TaskScore
from kg.prn.state_table import StateTable, check_picture, draw_attention, draw_map, draw_nearest, warn_if_weak
from kg.store import graphs
from kg.vocabulary import CG
from kg.workspace.catalogue import find, property_values

if TYPE_CHECKING:
    from kg.prn.encoders import QuestionSet
    from kg.prn.model import PrnModel

_Recipes = Sequence[RecipeLike]
_TRAINING, _HELD_BACK = [("train", "val"), ("train",), ("val",)], [("test",), ("val",)]
"""The files of a RecipeQA folder to read, by preference."""


class Reasoning(Base):
    """Trains and uses Procedural Reasoning Networks."""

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
        from_scratch: bool = False,
        progress: Progress = silent,
    ) -> PrnTrainReport:
        """Train a network, and save it as it was after its best epoch.

        Args:
            sources: One RecipeQA folder or file, or any recipes; by default, the store's.
            model: The model's file; by default, the one in the store's folder.
            items: What a question shows of a step: `photos`, `titles` or `flows`.
            images: Where RecipeQA's photos are, if not beside its files.
            tasks: Which of `cloze`, `coherence` and `ordering` to ask; by default, all.
            kind: `prn`, `bidaf-static`, `bidaf` or `impatient`.
            size: `small`, or the `paper`'s sizes and memory.
            objective: `paper` for the questions alone, `states` for the state task alone, or `both`.
            glove: A file of word vectors; by default, the starter's or else spaCy's are used.
            epochs: The most passes.
            minutes: Stop after training for so long.
            seed: For the split and the weights.
            device: A torch device, or `auto`.
            from_scratch: Do not go on from the starter, as a small PRN on flows does unless `glove` is given.

        Raises:
            InputError: An option is not known, or the recipes are too few.
            ModelError: The model's file holds something else.

        Example:
            >>> report = graph.prn_train(objective="states", epochs=1)
            >>> report.tasks
            ('state',)
        """
        from kg.prn.model import refuse_other_file
        from kg.prn.training import PrnPlan, train_model

        glove = Path(glove) if glove else None
        plan = PrnPlan(kind, size, objective, glove, epochs, minutes, seed, device, from_scratch)
        workspace, path = self._workspace, self._prn_path(model)
        data = self._prn_questions(sources, _TRAINING, items, tasks, images, plan.start, progress)
        refuse_other_file(path)
        if model is not None:
            check_output(path)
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
        """Measure the model on recipes that it has not seen, beside Hasty Student.

        Args:
            sources: As for `prn_train`; so are `model`, `items` and `images`.
            siglip: Also measure SigLIP, which matches photos to steps with no training.

        Raises:
            InputError: The questions have no answers, or the model has seen all the recipes.

        Example:
            >>> report = graph.prn_train(objective="states", epochs=1)
            >>> [(score.method, score.task) for score in graph.prn_evaluate()]
            [('prn', 'state')]
        """
        from kg.prn.training import evaluate

        return list(evaluate(*self._prn_test(sources, model, items, images, progress), siglip, progress))

    def prn_answer(
        self,
        *sources: RecipeLike,
        model: PathLike | None = None,
        items: str | None = None,
        images: PathLike | None = None,
        siglip: bool = False,
        progress: Progress = silent,
    ) -> list[ChoiceAnswer]:
        """Answer each question. Without a model, SigLIP answers those that show photos.

        Args:
            sources: As for `prn_train`; so are `model`, `items` and `images`.
            siglip: Let SigLIP answer even if there is a model.

        Raises:
            ModelError: The questions need a model, and none was trained on such questions.

        Example:
            >>> report = graph.prn_train(tasks=["cloze"], epochs=1)
            >>> graph.prn_answer()[0].task
            'flow_cloze'
        """
        from kg.prn.training import answer

        if not siglip:
            return answer(*self._prn_test(sources, model, items, images, progress), progress)
        if model is not None or items not in (None, "photos"):
            raise InputError("SigLIP needs no model, and answers only questions that show photos.")
        return answer(self._prn_questions(sources, _HELD_BACK, "photos", (), images, None, progress), None, progress)

    def prn_nearest(
        self,
        expression: str,
        *recipes: RecipeLike,
        model: PathLike | None = None,
        top: int = 5,
        picture: PathLike | None = None,
        overwrite: bool = False,
        progress: Progress = silent,
    ) -> list[NearState]:
        """List the learned states nearest to a state, or to a sum of states.

        Args:
            expression: Such as `chopped onion`, or `chopped onion - onion + tomato`.
            recipes: The recipes to take states from; by default, the store's.
            model: The model's file; by default, the one in the store's folder, or else the starter.
            top: How many states.
            picture: A .png, .svg or .pdf to write.
            overwrite: Replace that file even if it is no earlier picture.

        Raises:
            NotFoundError: The recipes do not show one of the states.
            ModelError: The model has no memory that the steps update.

        Example:
            >>> len(graph.prn_nearest("onion", top=3))
            3
        """
        if picture:
            check_picture(Path(picture), overwrite)
        workspace, path = self._workspace, self._prn_path(model, or_starter=True)
        if recipes or not path.is_file():
            table = self._prn_states(recipes, path, progress).gathered()
        else:
            seals = sorted(property_values(workspace, graphs.RECIPES, CG.seal).items())
            key = hashlib.sha256(path.read_bytes()).digest(), workspace.metadata(), seals
            table = StateTable.cached(key, lambda: self._prn_states((), path, progress).gathered(), workspace.folder)
        warn_if_weak(table.accuracy)
        found = table.nearest(expression, top, workspace.lexicon)
        if picture:
            draw_nearest(expression, found, Path(picture))
        return found

    def prn_attention(
        self, recipe: RecipeLike, picture: PathLike, *, model: PathLike | None = None, overwrite: bool = False
    ) -> None:
        """Draw what each ingredient attends to at each step.

        Args:
            recipe: A stored recipe, a file or a recipe's JSON.
            picture: As for `prn_nearest`; so are `model` and `overwrite`.

        Raises:
            ModelError: The model has no memory that the steps update.

        Example:
            >>> graph.prn_attention("Omelette", "attention.svg")
            >>> "THE STEP" in open("attention.svg", encoding="utf-8").read()
            True
        """
        from kg.prn.own_recipes import follow

        check_picture(Path(picture), overwrite)
        [(flow, _, trace)] = follow(self._prn_model(model), [self._resolve(recipe)[:2]])
        draw_attention(flow, trace.attention, Path(picture))

    def prn_map(
        self,
        picture: PathLike,
        *recipes: RecipeLike,
        model: PathLike | None = None,
        overwrite: bool = False,
        progress: Progress = silent,
    ) -> None:
        """Draw the states of the recipes' ingredients in two dimensions, by t-SNE.

        Args:
            picture: As for `prn_nearest`; so are the others.

        Raises:
            ModelError: The model has no memory that the steps update.

        Example:
            >>> graph.prn_map("states.svg", "Omelette")
            >>> "t-SNE" in open("states.svg", encoding="utf-8").read()
            True
        """
        check_picture(Path(picture), overwrite)
        draw_map(learned := self._prn_states(recipes, model, progress), Path(picture))
        warn_if_weak(learned.accuracy)

    def prn_vectors(self, *recipes: str, model: PathLike | None = None) -> Iterator[StateVector]:
        """Yield the vector of every ingredient before the first step and after each.

        Args:
            recipes: Ids or titles of stored recipes; by default, all.
            model: The model's file; by default, the one in the store's folder, or else the starter.

        Raises:
            ModelError: The model has no memory that the steps update.

        Example:
            >>> len(next(graph.prn_vectors("Omelette")).vector)
            64
        """
        from kg.prn.own_recipes import follow, keyed_vectors

        workspace = self._workspace
        stored = workspace.flows([find(workspace, recipe) for recipe in recipes] or None)
        for followed in follow(self._prn_model(model), ((each.flow, each.iri) for each in stored)):
            yield from keyed_vectors(*followed)

    def _prn_path(self, model: PathLike | None, *, or_starter: bool = False) -> Path:
        path = self._workspace.folder / "prn.safetensors" if model is None else Path(model)
        return STARTER if or_starter and model is None and not path.exists() else path

    def _prn_model(self, model: PathLike | None) -> "PrnModel":
        from kg.prn.model import PrnModel

        return PrnModel.load(self._prn_path(model, or_starter=True))

    def _prn_flows(self, recipes: _Recipes) -> Iterator[Flow]:
        if not recipes:
            yield from (stored.flow for stored in self._workspace.flows())
        for found in self._resolve_all(recipes):
            if isinstance(found, Skipped):
                log.warning("Skipped %s", found)
            else:
                yield found.flow

    def _prn_states(self, recipes: _Recipes, model: PathLike | None, progress: Progress) -> StateTable:
        from kg.prn.own_recipes import learned_states

        return learned_states(self._prn_model(model), self._prn_flows(recipes), self._workspace.lexicon, progress)

    def _prn_questions(
        self,
        sources: _Recipes,
        splits: Sequence[Sequence[str]],
        medium: str | None,
        tasks: Sequence[str],
        images: PathLike | None,
        model: "PrnModel | None",
        progress: Progress,
    ) -> "QuestionSet":
        """Return the questions of RecipeQA, or else the recipes, labelled with the states that the model knows."""
        from kg.prn.encoders import MEDIA, check_names
        from kg.prn.own_recipes import own_questions
        from kg.prn.recipeqa import files_among, read_questions

        check_names("kind of item", MEDIA, medium)
        check_names("task", TASKS, *tasks)
        workspace = self._workspace
        if files := files_among(sources, splits):
            return read_questions(files, medium, tasks, workspace.lexicon, Path(images) if images else None, progress)
        data = own_questions(self._prn_flows(sources), medium, workspace, model.states if model else (), progress)
        return replace(data, tasks=tuple(task for task in TASKS if task in (tasks or TASKS)))

    def _prn_test(
        self, sources: _Recipes, model: PathLike | None, items: str | None, images: PathLike | None, progress: Progress
    ) -> tuple["QuestionSet", "PrnModel | None"]:
        """Return the questions to put, and the model if there is one that fits them."""
        from kg.prn.recipeqa import files_among, media_of

        trained = self._prn_model(model) if model is not None or self._prn_path(None).exists() else None
        if trained:
            files = files_among(sources, _HELD_BACK)
            offered = media_of(files[0]) if files else {"photos", "flows"}
            if items not in (None, trained.items) or trained.items not in offered:
                fact = f"answers questions that show {trained.items}"
                if model is not None:
                    raise InputError(f"The model in {model} {fact}; these do not.")
                log.info("Not using the store's model, which %s.", fact)
                trained = None
        medium, tasks = (trained.items, trained.tasks) if trained else (items, ())
        data = self._prn_questions(sources, _HELD_BACK, medium, tasks, images, trained, progress)
        if trained and trained.tasks and trained.features != data.encoder.name:
            raise ModelError(
                f"The model learned from the features of {trained.features}, and those in use are of "
                f"{data.encoder.name}. Run `cookgraph prn train` again."
            )
        return data, trained

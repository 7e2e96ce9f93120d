"""Training the models, and measuring them by the missing-ingredient experiment of the EaT-PIM paper."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from embed.flow.rows import CPU_SECONDS, PROTOCOLS, QUICK_ROWS, EvaluationResult
from kg.api.base import Base
from kg.core import CookgraphError, InputError, Progress, log, silent
from kg.core.files import PathLike
from kg.linked.library import select_recipes
from kg.substitute.model import Model, model_in_use
from kg.training.runs import TrainReport, check_name, summary

if TYPE_CHECKING:
    from embed.pykeen import FlowTriplesFactory

_EARLIER_DEFAULTS = {"dimension": 64, "epochs": 16, "seed": 0}
"""The settings of formats 1 and 2 that still mean the same. A model that had these values gets the present ones."""


class Training(Base):
    """Training on the stored recipes and feedback."""

    def train(
        self,
        *,
        select: PathLike | None = None,
        parameters: Mapping[str, str] | None = None,
        name: str = "default",
        settings: Mapping[str, Any] | None = None,
        config: PathLike | None = None,
        use: bool = True,
        seed: int = 0,
        resume: bool = False,
        from_scratch: bool = False,
        progress: Progress = silent,
    ) -> TrainReport:
        """Train a model on the store's recipes and feedback, keep it under a name, and put it into use.

        Args:
            select: A SELECT whose first column is the recipes to train on: a library name, a file or text.
            parameters: The value of each `$name` in that query.
            name: The model takes the place of any with this name. Others are kept.
            settings: Hyper-parameters, such as `{"dimension": 32, "flow.epochs": 4}`; see `training_settings`.
            config: A TOML file of the same. `settings` go before it.
            use: Whether the model answers from now on.
            seed: The same seed gives the same model.
            resume: Go on from the checkpoints of a run that was interrupted.
            from_scratch: Do not start from the starter model.

        Raises:
            InputError: A setting is unknown or out of range, the name is not allowed, or the selection is empty.
            ModelError: There is too little to learn from, or another run is under way.

        Example:
            >>> graph.train(settings={"dimensions": 32})  # doctest: +ELLIPSIS
            Traceback (most recent call last):
            kg.core.errors.NotFoundError: No setting 'dimensions'. Nearest: 'dimension'...
        """
        from kg.training.settings import TRAINING_PARTS, choose

        if not 0 <= seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
        check_name(name)
        workspace, chosen = self._workspace, choose(TRAINING_PARTS, settings, config)
        selected = select_recipes(workspace, select, parameters)
        # Importing torch takes seconds, so all that can be refused has been by now.
        from kg.training.train import train

        options = {"resume": resume, "from_scratch": from_scratch, "use": use}
        return train(workspace, selected.ids, selected.sparql, name, chosen, progress, seed=seed, **options)

    def evaluate(
        self,
        rows: Iterable[str] = (),
        protocols: Iterable[str] = tuple(PROTOCOLS),
        *,
        select: PathLike | None = None,
        parameters: Mapping[str, str] | None = None,
        model: str | None = None,
        name: str | None = None,
        settings: Mapping[str, Any] | None = None,
        config: PathLike | None = None,
        seed: int = 0,
        cpu_seconds: float = CPU_SECONDS,
        device: str = "auto",
        progress: Progress = silent,
    ) -> Iterator[EvaluationResult]:
        """Hide each ingredient of 15% of the recipes in turn, and yield how well each row finds it in each protocol.

        Each row is trained from nothing on another 70%. The store and its models are left as they are.

        Args:
            rows: The rankers to measure, or `"all"`. By default the two that count, and without `model` also
                `eatpim` and `slot`.
            protocols: `paper`, `inductive` or both.
            select: The recipes, as for `train`; so are `parameters`, `settings` and `config`. A row's name is a part.
            model: A kept model to measure too, as it is. All rows are then in the inductive protocol.
            name: A label that each result carries.
            seed: Chooses the split, and seeds training.
            cpu_seconds: The most that each row may train for.

        Raises:
            InputError: A row, protocol or setting is unknown, or the selection is empty.
            ModelError: There are fewer than ten recipes.

        Example:
            >>> [each.row for each in graph.evaluate(["popularity"], ["inductive"], select="no-oven")]
            ['popularity']
        """
        from kg.training.evaluation import evaluate
        from kg.training.settings import EVALUATION_PARTS, choose

        workspace, chosen = self._workspace, choose(EVALUATION_PARTS, settings, config)
        ids = select_recipes(workspace, select, parameters).ids
        options = {"seed": seed, "cpu_seconds": cpu_seconds, "device": device, "chosen": chosen}
        kept, rows = (model, self._model(model)) if model else None, rows or QUICK_ROWS[: 2 if model else None]
        results = evaluate(workspace, ids, rows, protocols, progress, kept, **options)
        return (replace(each, name=name) for each in results)

    def training_settings(self) -> dict[str, Any]:
        """Return every setting of `train` as `part.name`, with its default.

        Example:
            >>> graph.training_settings()["flow.dimension"]
            128
        """
        from kg.training.settings import TRAINING_PARTS, defaults

        return defaults(TRAINING_PARTS)

    def triples_factory(
        self, select: PathLike | None = None, parameters: Mapping[str, str] | None = None, *, layout: str = "eatpim"
    ) -> "FlowTriplesFactory":
        """Return the flows as a PyKEEN triples factory with IRIs as labels.

        Args:
            select: The recipes, as for `train`; by default all.
            parameters: The value of each `$name` in that query.
            layout: `eatpim` for stock models and `EatPimModel`, or `flow` for `FlowModel`, which `train` trains.

        Raises:
            InputError: The selection is empty.

        Example:
            >>> "https://w3id.org/cookgraph/food/butter" in graph.triples_factory("no-oven").entity_to_id
            True
        """
        workspace = self._workspace
        selected = select_recipes(workspace, select, parameters)
        from kg.training.pipelines import triples_factory

        return triples_factory(workspace, selected.ids, selected.sparql, layout)

    def add_model(self, result: Any, *, name: str, use: bool = True) -> TrainReport:
        """Keep a model that you trained with PyKEEN, with its provenance. A stock model counts by its food vectors.

        Args:
            result: What `pipeline` returned, or the folder that its `save_to_directory` wrote.
            name: The model takes the place of any with this name.
            use: Whether it answers from now on.

        Raises:
            InputError: The name is not allowed, the folder cannot be read, or the model has no vectors for foods.

        Example:
            >>> graph.add_model("results/", name="starter")  # doctest: +ELLIPSIS
            Traceback (most recent call last):
            kg.core.errors.InputError: A model cannot be called 'starter'...
        """
        check_name(name)
        workspace = self._workspace
        from kg.training.pipelines import add_model

        return add_model(workspace, result, name, use=use)

    def _model(self, name: str | None = None) -> Model:
        """Return a model to answer with. One of an earlier format is first trained again on its selection."""
        folder = self._workspace.folder
        if (kept := summary(folder, name)).outdated:
            log.warning("An earlier cookgraph made the model %r. Training it again, once.", kept.name)
            was = kept.parts.get("slot", {}).get("settings", {})
            from_scratch = bool(kept.created) and not kept.started_from
            settings = {key: was[key] for key, default in _EARLIER_DEFAULTS.items() if was.get(key, default) != default}
            try:
                self.train(select=kept.query, name=kept.name, settings=settings, use=False, from_scratch=from_scratch)
            except (CookgraphError, OSError) as error:
                log.warning("That failed, so the starter model answers: %s", error)
        return model_in_use(folder, name)

"""Training the models."""

import logging
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kg.api.base import Base
from kg.core.errors import CookgraphError, InputError
from kg.core.progress import Progress, silent
from kg.linked.library import select_recipes
from kg.training.reports import TrainReport

if TYPE_CHECKING:
    from embed.pykeen import FlowTriplesFactory
    from kg.substitute.model import Model

_EARLIER_DEFAULTS = {"dimension": 64, "epochs": 16, "seed": 0}
"""The settings of formats 1 and 2 that still mean the same. A model that had these values gets the present ones."""
_log = logging.getLogger("cookgraph")


class Training(Base):
    """Training on the stored recipes and feedback."""

    def train(
        self,
        *,
        select: str | os.PathLike[str] | None = None,
        parameters: Mapping[str, str] | None = None,
        name: str = "default",
        settings: Mapping[str, Any] | None = None,
        config: str | os.PathLike[str] | None = None,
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
        from kg.training.runs import check_name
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

    def training_settings(self) -> dict[str, Any]:
        """Return every setting of `train` as `part.name`, with its default.

        Example:
            >>> graph.training_settings()["flow.dimension"]
            128
        """
        from kg.training.settings import TRAINING_PARTS, defaults

        return defaults(TRAINING_PARTS)

    def triples_factory(
        self,
        select: str | os.PathLike[str] | None = None,
        parameters: Mapping[str, str] | None = None,
        *,
        layout: str = "eatpim",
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
        from kg.training.runs import check_name

        check_name(name)
        workspace = self._workspace
        from kg.training.pipelines import add_model

        return add_model(workspace, result, name, use=use)

    def _model(self, name: str | None = None) -> "Model":
        """Return a model to answer with. One of an earlier format is first trained again on its selection."""
        from kg.substitute.model import model_in_use
        from kg.training.runs import summary

        folder = self._workspace.folder
        if (kept := summary(folder, name)).outdated:
            _log.warning("An earlier cookgraph made the model %r. Training it again, once.", kept.name)
            was = kept.parts.get("slot", {}).get("settings", {})
            from_scratch = bool(kept.created) and not kept.started_from
            settings = {key: was[key] for key, default in _EARLIER_DEFAULTS.items() if was.get(key, default) != default}
            try:
                self.train(select=kept.query, name=kept.name, settings=settings, use=False, from_scratch=from_scratch)
            except (CookgraphError, OSError) as error:
                _log.warning("That failed, so the starter model answers: %s", error)
        return model_in_use(folder, name)

"""The store's trained models."""

from typing import Any

from kg.api.base import Base
from kg.core import InputError
from kg.training import runs
from kg.training.runs import ModelSummary


class Models(Base):
    """Manages the models that `train` made. `starter` names the one that comes with cookgraph."""

    def models(self) -> list[ModelSummary]:
        """List the store's models by name, after the starter if that is in use.

        Example:
            >>> [(each.name, each.in_use) for each in graph.models()]
            [('starter', True)]
        """
        return runs.summaries(self._workspace.folder)

    def model(self, name: str | None = None) -> ModelSummary:
        """Describe one model: its selection, and the settings, data and scores of each part.

        Args:
            name: By default the model in use.

        Raises:
            NotFoundError: No model has the name.

        Example:
            >>> graph.model("starter").parts["flow"]["settings"]["dimension"]
            128
        """
        return runs.summary(self._workspace.folder, name)

    def compare_models(self, *names: str) -> dict[str, list[Any]]:
        """Set models side by side: each score, and each other fact in which they differ, with a value for each model.

        Args:
            names: Two or more. Their scores are comparable only if they were trained on the same selection.

        Raises:
            InputError: There are fewer than two names, or no model has one of them.

        Example:
            >>> len(graph.compare_models("starter", "starter")["flow.scores.validation_mrr"])
            2
        """
        if len(names) < 2:
            raise InputError("Name two models or more to compare. `starter` is the one that comes with cookgraph.")
        return runs.comparison([self.model(name) for name in names])

    def use_model(self, name: str) -> ModelSummary:
        """Make a model the one that answers, and describe it.

        Args:
            name: One of `models()`, or `starter`.

        Raises:
            NotFoundError: No model has the name.
            ModelError: Its files cannot be read.

        Example:
            >>> graph.use_model("starter").in_use
            True
        """
        runs.use_model(self._workspace.existing(), name)
        return self.model(name)

    def remove_model(self, name: str) -> None:
        """Delete a model's files. Its record stays in the graph for as long as an annotation cites it.

        Args:
            name: One of `models()`. If it was in use, the starter takes over.

        Raises:
            InputError: No model has the name, or it is the starter.

        Example:
            >>> for each in graph.models():
            ...     if not each.in_use:
            ...         graph.remove_model(each.name)
        """
        runs.remove_model(self._workspace.existing(), name)

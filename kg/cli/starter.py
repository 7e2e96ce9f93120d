"""Rebuilds the starter model: `python -m kg.cli.starter --help`."""

from dataclasses import replace
from pathlib import Path

import click

from kg.cli.output import progress_bar, say
from kg.resources import bundled
from kg.training.data import TrainingData
from kg.training.learning import Learner
from kg.workspace.workspace import Workspace


@click.command()
@click.argument("store")
@click.option("--output", type=click.Path(path_type=Path), default=bundled("starter"), help="Where the model goes.")
def main(store: str, output: Path) -> None:
    """Train the starter model on all recipes of STORE, as `train --from-scratch` does, but without its feedback."""
    data = TrainingData.of_store(Workspace(store).existing(), None, ())
    with progress_bar() as progress:
        model = Learner(data, None, False, progress=progress).model()
    saved = replace(model, run={"recipes": len(data.digests), "feedback": 0}).save(output, "starter")
    say(f"Wrote {saved.id} to {output}.")


if __name__ == "__main__":
    main()

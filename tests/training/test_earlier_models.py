"""The models of formats 1 and 2."""

import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from kg import CookGraph
from kg.vocabulary import FOOD

RELEASES = Path(__file__).parents[1] / "releases"


@pytest.mark.slow
@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_a_model_keeps_its_name_record_and_vectors_until_it_is_needed_and_trained_again(release, tmp_path):
    with tarfile.open(RELEASES / release / "store.tar.xz") as archive:
        archive.extractall(tmp_path)
    store, in_use = tmp_path / "store", json.loads((RELEASES / release / "facts.json").read_text())["model"]
    [old] = store.glob(f"models/{in_use}*")
    row = json.loads((old / "slot.json").read_text())["keys"]["foods"].index("butter")
    butter, record = load_file(old / "slot.safetensors")["foods"][row], json.loads((old / "model.json").read_text())
    with CookGraph(store) as graph:
        before = graph.model()
        assert (before.id, before.parts, before.outdated) == (in_use, record["record"], True)
        np.testing.assert_array_equal(graph.vectors("foods")[FOOD.butter.value], butter)
        backup = zipfile.ZipFile(store / "backups" / f"{release}.zip")
        assert f"files/models/{old.name}/slot.safetensors" in backup.namelist()
        assert list(graph.query("SELECT ?json { ?model cg:settings|cg:dataSize|cg:scores ?json }")) == []
        assert list(graph.query("SELECT ?score { ?part cg:hasScore ?score }"))

        answer, after = graph.substitute("Scones", "butter"), graph.model()
        assert (after.name, after.query, after.outdated) == (before.name, before.query, False)
        assert answer.model == after.id != in_use

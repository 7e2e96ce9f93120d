"""What users stored with a release keeps opening."""

import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest

from kg import CookGraph
from kg.resources import bundled
from tests.releases.freeze import HERE, facts, facts_since_format_2, facts_since_format_3
from tests.samples import TOAST, quads

FORMATS = sorted(HERE.glob("format-*"))


@pytest.fixture(params=["store", "backup"])
def opened(request, frozen, tmp_path):
    if request.param == "store":
        with tarfile.open(frozen / "store.tar.xz") as archive:
            archive.extractall(tmp_path)
    with CookGraph(tmp_path / "store") as graph:
        if request.param == "backup":
            graph.restore(frozen / "backup.zip")
        yield graph


@pytest.mark.parametrize("frozen", FORMATS, ids=lambda folder: folder.name)
@pytest.mark.slow
def test_what_an_earlier_release_stored_opens_whole(frozen, opened):
    found, wanted = facts(opened), json.loads((frozen / "facts.json").read_text())
    version = int(frozen.name.removeprefix("format-"))
    for more in (facts_since_format_2, facts_since_format_3)[: version - 1]:
        found |= more(opened)
    assert found.pop("state") == pytest.approx(wanted.pop("state"), abs=1e-3)
    for numbers in ("slot scores", "eatpim scores"):
        if version < 3:  # Asking for them has trained the model again.
            assert found.pop(numbers).keys() == wanted.pop(numbers).keys()
        else:
            assert found.pop(numbers) == pytest.approx(wanted.pop(numbers), abs=1e-3)
    assert found == wanted

    statements = zipfile.ZipFile(frozen / "backup.zip").read("graph.nq").decode().split("\n")
    kept = [line for line in quads(opened, "user") if version > 2 or not line.startswith(f"<{opened.base}source/")]
    assert kept == sorted(line for line in statements if line.endswith("/graph/user> ."))
    if version < 3:
        assert [(each.name, each.statements) for each in opened.status().sources] == [("earlier", 1)]
    names = [each.name for each in opened.substitute("Scones", "butter", top=20).suggestions]
    assert names[0] == "duck fat"
    assert "lard" not in names
    assert opened.link("leek").link is None
    assert opened.ingest(TOAST).added == 1
    assert opened.annotate("Toast").model == opened.status().model
    assert (opened.status().model == wanted["model"]) == (version > 2)


def unpacked(frozen, folder):
    with tarfile.open(frozen / "store.tar.xz") as archive:
        archive.extractall(folder)
    return CookGraph(folder / "store")


@pytest.mark.slow
def test_a_recipe_of_format_1_is_read_again_or_else_not_clear(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(bundled("cookbook"), "cookbook")
    [guacamole], [hummus] = (Path("cookbook").glob(f"{name}.*") for name in ("guacamole", "hummus"))
    guacamole.write_text(guacamole.read_text() + "\n## Notes\n\nGood with chopped peanuts on top.\n")
    text = hummus.read_text()
    hummus.unlink()
    with unpacked(FORMATS[0], tmp_path) as graph:
        assert graph.check("Pound Cake", "sesame").verdict == "clear"
        assert graph.check("Guacamole", "peanut").verdict != "clear"
        assert graph.flow("Guacamole").recipe.doubts == ()
        [doubt] = graph.check("Hummus", "fish").in_notes
        assert (doubt.verdict, "ingest" in doubt.why) == ("unknown", True)
        hummus.write_text(text)
        assert (graph.ingest("cookbook").replaced, graph.check("Hummus", "fish").verdict) == (1, "clear")

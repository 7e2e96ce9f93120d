"""The two promises: programs keep working, and what users stored keeps opening."""

import json
import tarfile
import zipfile

import pytest

from kg import CookGraph, settings
from tests.releases.freeze import HERE, facts, facts_since_format_2, surface
from tests.samples import TOAST, quads

FORMATS = [HERE / f"format-{number}" for number in range(1, settings.FORMAT + 1)]


def test_nothing_that_was_released_is_gone():
    assert sorted(set((HERE / "surface.txt").read_text().splitlines()) - surface()) == []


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
    if frozen != FORMATS[0]:
        found |= facts_since_format_2(opened)
    for numbers in ("slot scores", "eatpim scores", "state"):
        assert found.pop(numbers) == pytest.approx(wanted.pop(numbers), abs=1e-3)
    assert found == wanted

    statements = zipfile.ZipFile(frozen / "backup.zip").read("graph.nq").decode().split("\n")
    assert quads(opened, "user") == sorted(line for line in statements if line.endswith("/graph/user> ."))
    names = [each.name for each in opened.substitute("Scones", "butter", top=20).suggestions]
    assert names[0] == "duck fat"
    assert "lard" not in names
    assert opened.link("leek").link is None
    assert opened.ingest(TOAST).added == 1
    assert opened.annotate("Toast").model == wanted["model"]

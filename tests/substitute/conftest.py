import json
import shutil

import pytest

from kg import CookGraph
from kg.resources import bundled


@pytest.fixture(scope="session")
def cookbook_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cookbook") / "store"
    with CookGraph(folder) as graph:
        graph.ingest(bundled("cookbook"), workers=1)
    return folder


@pytest.fixture(scope="session")
def cookbook(cookbook_folder):
    """The bundled cookbook, for tests that only read."""
    with CookGraph(cookbook_folder) as graph:
        yield graph


@pytest.fixture
def folder(cookbook_folder, tmp_path):
    """A copy of the cookbook's store, for tests that write."""
    return shutil.copytree(cookbook_folder, tmp_path / "store")


@pytest.fixture
def graph(folder):
    with CookGraph(folder) as graph:
        yield graph


@pytest.fixture
def jsonl(tmp_path):
    """Writes records to a file; a string stands as it is."""

    def write(*records, name="records.jsonl"):
        path = tmp_path / name
        path.write_text("".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in records))
        return path

    return write

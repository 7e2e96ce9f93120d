import shutil

import pytest

from kg import CookGraph
from kg.resources import bundled
from tests.samples import FOODON, SALAD, TOAST


@pytest.fixture(scope="session")
def _blank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blank")
    with CookGraph(folder) as graph:
        graph.ingest()
    return folder


@pytest.fixture
def store(_blank, tmp_path):
    """The folder of a store that holds only the lexicon."""
    return shutil.copytree(_blank, tmp_path / "store")


@pytest.fixture
def graph(store):
    with CookGraph(store) as opened:
        yield opened


@pytest.fixture
def stocked(graph):
    graph.ingest(TOAST, SALAD, source="notes")
    return graph


@pytest.fixture(scope="session")
def cookbook_store(tmp_path_factory):
    """The bundled cookbook, linked and annotated. Tests only read it."""
    folder = tmp_path_factory.mktemp("cookbook")
    with CookGraph(folder) as graph:
        graph.load_foodon(FOODON)
        odd = {"id": "odd", "title": "Odd", "ingredients": ["1 zorblat", "1 tsp salt"], "steps": ["Boil the zorblat."]}
        graph.ingest(bundled("cookbook"), odd)
        graph.annotate()
    return folder


@pytest.fixture(scope="session")
def cookbook(cookbook_store):
    with CookGraph(cookbook_store) as graph:
        yield graph

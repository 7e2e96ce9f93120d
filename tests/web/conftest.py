import shutil

import pytest

from kg import CookGraph
from kg.resources import bundled
from tests.web.serving import HOSTILE, TOKEN, counting_endpoint, serving


@pytest.fixture(scope="session")
def _stocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web") / "store"
    with CookGraph(folder) as graph:
        graph.ingest(*(bundled("cookbook") / f"{name}.md" for name in ("pound-cake", "omelette", "hummus")), HOSTILE)
    return folder


@pytest.fixture(scope="session")
def client(_stocked):
    """Of a read-only server with the default settings."""
    with serving(_stocked) as opened:
        yield opened


@pytest.fixture
def store(_stocked, tmp_path):
    """A copy of the store, free to change."""
    return shutil.copytree(_stocked, tmp_path / "store", ignore=shutil.ignore_patterns("*.pin"))


@pytest.fixture
def writable(store):
    with serving(store, token=TOKEN) as opened:
        yield opened


@pytest.fixture
def mock():
    with counting_endpoint() as url_and_requests:
        yield url_and_requests

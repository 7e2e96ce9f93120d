"""The examples in the docstrings of `CookGraph`. Each runs in an empty folder, with `graph` on the bundled cookbook."""

import doctest
import inspect
import shutil

import pytest

from kg import CookGraph
from kg.resources import bundled

pytestmark = pytest.mark.slow

METHODS = {
    name: each for name, each in inspect.getmembers(CookGraph, inspect.isfunction) if ">>>" in (each.__doc__ or "")
}


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    with CookGraph(folder) as graph:
        graph.ingest(bundled("cookbook"))
    return folder


@pytest.mark.parametrize("name", METHODS)
def test_the_example_gives_what_it_says(name, ingested, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    with CookGraph(shutil.copytree(ingested, tmp_path / "store")) as graph:
        names = {"graph": graph, "CookGraph": CookGraph}
        example = doctest.DocTestParser().get_doctest(inspect.getdoc(METHODS[name]), names, name, None, 0)
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        assert runner.run(example).failed == 0

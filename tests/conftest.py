import shutil

import pytest

from kg import CookGraph
from kg.core.flow import Action, Equipment, Flow, node_order
from kg.core.recipe import Recipe
from kg.lexicon.loading import load_lexicon
from kg.parse.lines import read_lines
from kg.resources import bundled
from tests.samples import FOODON, SALAD, TOAST


def pytest_collection_modifyitems(items):
    """Whatever needs a store on disk is slow, since making one takes seconds."""
    for item in items:
        if {"_blank", "cookbook_store", "cookbook_folder"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_users_stores(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data-home")))
        patch.setenv("PYKEEN_HOME", str(tmp_path_factory.mktemp("pykeen")))
        patch.setenv("PYSTOW_HOME", str(tmp_path_factory.mktemp("pystow")))
        for name in ("STORE", "UPDATE_URL", "USER", "PASSWORD", "TOKEN"):
            patch.delenv(f"COOKGRAPH_{name}", raising=False)
        yield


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


@pytest.fixture(scope="session")
def lexicon():
    return load_lexicon()


@pytest.fixture(scope="session")
def make_flow(lexicon):
    """A flow from ingredient lines and one step for each action, written as "cream i0 i1 e0". No parser is needed."""

    def make(lines, *actions, tools=(), title="Test dish"):
        ingredients = read_lines(lines, lexicon)
        return Flow(
            recipe=Recipe(title=title, ingredients=tuple(lines), steps=actions),
            ingredients=ingredients,
            equipment=tuple(Equipment(id=f"e{n}", kind=kind) for n, kind in enumerate(tools)),
            actions=tuple(
                Action(id=f"a{n}", action=key, verb=key, step=n, inputs=tuple(sorted(inputs, key=node_order)))
                for n, (key, *inputs) in enumerate(map(str.split, actions))
            ),
        )

    return make

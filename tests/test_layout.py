"""Rules of the layout that the import contracts in pyproject.toml cannot state."""

import ast
import inspect
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from kg import CookGraph

ROOT = Path(__file__).parents[1]
SOURCES = [path for package in ("kg", "embed") for path in sorted((ROOT / package).rglob("*.py"))]


@pytest.fixture(scope="module")
def imports():
    """Each pair of importer and imported, type-only imports too, less the public names."""
    graph = grimp.build_graph("kg", "embed", cache_dir=None)
    pairs = {(module, other) for module in graph.modules for other in graph.find_modules_directly_imported_by(module)}
    return {(a, b) for a, b in pairs if a != "kg"}


@pytest.mark.parametrize("depth", [2, 3, 4, 5])
def test_no_modules_or_packages_import_each_other_in_a_cycle(imports, depth):
    needs = defaultdict(set)
    for pair in imports:
        importer, imported = (".".join(module.split(".")[:depth]) for module in pair)
        if importer != imported:
            needs[importer].add(imported)
    assert len(list(TopologicalSorter(needs).static_order())) >= len(needs)  # A cycle raises CycleError.


def test_at_most_two_modules_lie_loose_in_kg():
    assert len([path for path in (ROOT / "kg").glob("*.py") if path.stem != "__init__"]) <= 2


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in SOURCES:
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_every_public_method_has_an_example_and_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    public = {name: each for name, each in inspect.getmembers(CookGraph, inspect.isfunction) if name[0] != "_"}
    assert [name for name, method in public.items() if ">>>" not in (method.__doc__ or "")] == []
    assert [name for name in public if f"`{name}`" not in manual] == []

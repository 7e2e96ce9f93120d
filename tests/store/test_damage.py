"""A damaged store is mended from what is left, or refused. It is never taken for a new one."""

import shutil
from contextlib import suppress

import pytest
from pyoxigraph import Literal, NamedNode, Triple

from kg import CookGraph, CookgraphError, InputError, StoreError
from kg.core.progress import silent
from kg.store import graphs
from kg.store.embedded import EmbeddedStore
from kg.store.interface import Change
from tests.samples import run

OWN = """@prefix cg: <https://w3id.org/cookgraph/ns#> .
<https://w3id.org/cookgraph/food/%s> cg:contains <https://w3id.org/cookgraph/diet/peanut> ."""


def delete(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def empty(path):
    for each in path.iterdir() if path.is_dir() else ():
        delete(each)
    path.is_dir() or path.write_bytes(b"")


def truncate(path):
    for each in path.rglob("*") if path.is_dir() else [path]:
        if each.is_file():
            each.write_bytes(each.read_bytes()[: each.stat().st_size // 2])


def damaged_copies(folder, copy, paths):
    for path in paths:
        for harm in (delete, empty, truncate):
            shutil.rmtree(copy, ignore_errors=True)
            harm(shutil.copytree(folder, copy) / path.relative_to(folder))
            yield f"{harm.__name__} {path.relative_to(folder)}"


def write(folder, text):
    store = EmbeddedStore(folder)
    with store.writing(silent):
        store.apply(Change().add(graphs.USER, [Triple(NamedNode("urn:a"), NamedNode("urn:b"), Literal(text))]))


def written(folder):
    return {triple.object.value for triple in EmbeddedStore(folder).triples(graphs.USER)}


@pytest.mark.slow
@pytest.mark.parametrize("has_sizes", [True, False], ids=["format 3", "format 2"])
def test_the_graph_outlives_harm_to_any_one_file_or_folder(tmp_path, has_sizes):
    folder, copy = tmp_path / "whole", tmp_path / "copy"
    folder.mkdir()
    write(folder, "first")
    write(folder, "second")
    for newer in () if has_sizes else (*folder.glob("snapshots/*/sizes.json"), folder / "made"):
        newer.unlink()
    # The database's tables are all alike, so one of each folder stands for them.
    paths = {(path.parent, path.suffix == ".sst" or path.name): path for path in sorted(folder.rglob("*"))}
    vital = [path for path in paths.values() if path.name.startswith(("CURRENT", "MANIFEST"))]
    for harm in damaged_copies(folder, copy, paths.values() if has_sizes else vital):
        if "snapshots" not in harm:  # A reader does not look at the database.
            write(copy, "first")
        assert written(copy) == {"first", "second"}, harm


@pytest.mark.parametrize("lost", [("graph", "snapshots"), ("graph/CURRENT", "snapshots/latest")])
def test_a_store_that_has_lost_both_copies_is_refused_until_it_is_restored(stocked, store, tmp_path, lost):
    stocked.backup(backup := tmp_path / "b.zip")
    for name in lost:
        delete(store / name)
    left = set(store.rglob("*.sst"))
    for command in (["avoid", "egg"], ["avoid", "egg"], ["list"], ["restore", backup], ["backup", backup]):
        assert "is damaged" in run(store, *command).stderr
    assert set(store.rglob("*.sst")) == left
    assert "Restored 2 recipes" in run(store, "restore", "--overwrite", backup).output
    assert CookGraph(store).status().recipes == 2


def test_harm_to_any_other_file_gives_the_same_verdict_or_a_refusal(stocked, store, tmp_path):
    (own := tmp_path / "own.ttl").write_text(OWN % "cucumber")
    stocked.extend_lexicon(own)
    stocked.avoid("peanut")
    stocked.backup(backup := tmp_path / "b.zip")
    copy = tmp_path / "copy"
    paths = [path for path in store.rglob("*") if path.relative_to(store).parts[0] in ("cookgraph.json", "lexicon")]
    for harm in damaged_copies(store, copy, paths):
        with suppress(CookgraphError):
            assert CookGraph(copy).check("Salad", "fish").verdict == "conflict", harm
        with pytest.raises(StoreError, match="--overwrite"):
            CookGraph(copy).restore(backup)
    for harm in (delete, truncate):
        harm(store / "cookgraph.json")
        CookGraph(store).restore(backup, overwrite=True)
    assert CookGraph(store).check("Salad").verdict == "conflict"


def test_a_lost_lexicon_file_can_be_added_again_or_removed(graph, store, tmp_path):
    (own := tmp_path / "own.ttl").write_text(OWN % "cucumber")
    graph.extend_lexicon(own)
    for cure in (["extend", own], ["remove", "own"]):
        delete(store / "lexicon")
        assert "lexicon/own.ttl is missing" in run(store, "list").stderr
        assert run(store, "ontology", *cure).exit_code == run(store, "list").exit_code == 0


def test_a_lexicon_file_replaces_its_own_earlier_version_and_no_namesake(graph, tmp_path):
    for name, food in (("mum/my-foods.ttl", "turnip"), ("gran/My Foods.ttl", "leek"), ("gran/My Foods.ttl", "pear")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(OWN % food)
        graph.extend_lexicon(tmp_path / name)
    verdicts = [graph.check({"ingredients": [food]}, "peanut").verdict for food in ("turnip", "leek", "pear")]
    assert verdicts == ["conflict", "clear", "conflict"]


def test_a_store_without_recipes_does_not_replace_a_backup_with_some(stocked, tmp_path):
    stocked.backup(backup := tmp_path / "b.zip")
    before = backup.read_bytes()
    stocked.remove("Toast", "Salad")
    with pytest.raises(InputError, match="holds no recipes"):
        stocked.backup(backup)
    assert backup.read_bytes() == before
    stocked.backup(backup, overwrite=True)
    stocked.backup(backup)

import json
import zipfile

import pytest
from pyoxigraph import Literal, Triple

from kg import CookGraph, InputError, StoreError, settings
from kg.store import backup, graphs, migrations
from kg.store.change import Change
from kg.store.iris import node_iri
from kg.vocabulary import CG
from kg.workspace.workspace import Workspace
from tests.samples import FOODON, TOAST, quads, run


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_restored_store_gives_the_same_answers(stocked, tmp_path):
    stocked.load_foodon(FOODON)
    stocked.avoid("milk")
    stocked.add_feedback("honey", "agave syrup")
    stocked.train()
    stocked.annotate()
    stocked.backup(tmp_path / "b.zip")
    restored = CookGraph(tmp_path / "new")
    restored.restore(tmp_path / "b.zip")
    assert quads(restored) == quads(stocked)
    assert restored.substitute("Toast", "butter").to_json() == stocked.substitute("Toast", "butter").to_json()
    assert restored.status().model == stocked.status().model is not None


def test_restore_never_overwrites_unasked(stocked, tmp_path):
    stocked.backup(tmp_path / "b.zip")
    stocked.remove("Toast")
    with pytest.raises(StoreError, match="--overwrite"):
        stocked.restore(tmp_path / "b.zip")
    assert stocked.status().recipes == 1
    stocked.restore(tmp_path / "b.zip", overwrite=True)
    assert stocked.status().recipes == 2


def test_a_restore_that_was_cut_short_is_finished_by_the_next_read(stocked, store, tmp_path):
    stocked.backup(tmp_path / "b.zip")
    stocked.remove("Toast")
    backup.stage_restore(tmp_path / "b.zip", store)
    assert CookGraph(store).status().recipes == 2


@pytest.mark.parametrize("fault", ["cut", "graph", "newer", "swollen"])
def test_a_bad_backup_changes_nothing(stocked, tmp_path, fault):
    stocked.backup(file := tmp_path / "b.zip")
    if fault == "cut":
        file.write_bytes(file.read_bytes()[:-200])
    else:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("manifest.json", json.dumps({"format": 2 if fault == "newer" else 1}))
            archive.writestr("graph.nq", {"graph": "<a> oops", "swollen": "\n" * 110_000_000}.get(fault, ""))
            archive.writestr("files/cookgraph.json", '{"format": 1}')
    with pytest.raises((InputError, StoreError), match="Nothing was changed"):
        stocked.restore(file, overwrite=True)
    assert stocked.status().recipes == 2


def test_members_of_a_backup_stay_inside_the_store(stocked, tmp_path):
    stocked.backup(file := tmp_path / "b.zip")
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("files/../../../../escaped.txt", "out")
    CookGraph(tmp_path / "deep" / "er" / "new").restore(file)
    assert all(path.is_relative_to(tmp_path / "deep" / "er" / "new") for path in tmp_path.rglob("escaped.txt"))


def test_a_newer_store_is_refused_and_left_untouched(store):
    (store / "cookgraph.json").write_text('{"format": 2}')
    before = files(store)
    result = run(store, "ingest", "-", input=json.dumps(TOAST))
    assert (result.exit_code, "Upgrade cookgraph" in result.stderr) == (1, True)
    assert files(store) == before


def test_an_older_store_is_migrated_after_a_backup(stocked, store, tmp_path, monkeypatch):
    before, mark = quads(stocked), Triple(CG.Node, CG.key, Literal("migrated"))
    with monkeypatch.context() as later_version:
        later_version.setattr(settings, "FORMAT", 2)
        later_version.setitem(migrations.STEPS, 1, lambda *_: Change().add(graphs.USER, [mark]))
        migrated = CookGraph(store)
        assert (migrated.status().format, migrated.status().recipes, len(quads(migrated, "user"))) == (2, 2, 1)
    old = CookGraph(tmp_path / "old")
    old.restore(store / "backups" / "format-1.zip")
    assert quads(old) == before


@pytest.mark.parametrize(
    ("subject", "predicate", "value", "said"),
    [
        ("a1", CG.flowsInto, "a0", "a0"),
        ("i0", CG.line, Literal("zero"), "Toast|Value"),
        ("i77", CG.flowsInto, "a0", "belong to no recipe"),
        ("i0", CG.amount, Literal(-1), "Value"),
    ],
)
def test_verify_finds_damage(stocked, store, subject, predicate, value, said):

    workspace = Workspace(store)
    toast = workspace.iri(stocked.find("Toast"))
    damage = Triple(node_iri(toast, subject), predicate, node_iri(toast, value) if isinstance(value, str) else value)
    with workspace.writing() as writer:
        writer.commit(Change().add(graphs.RECIPES, [damage]))
    result = run(store, "status", "--verify")
    assert result.exit_code == 1
    assert any(words in result.stderr for words in said.split("|"))

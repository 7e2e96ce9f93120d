import json
import zipfile

import pytest
from pyoxigraph import Literal, Triple

from kg import CookGraph, InputError, StoreError
from kg.store import graphs, settings
from kg.store.embedded import EmbeddedStore
from kg.store.identity import node_iri
from kg.store.interface import Change
from kg.store.snapshots import Snapshots
from kg.vocabulary import CG
from kg.workspace import migrations, restoring
from kg.workspace.workspace import Workspace
from tests.samples import FOODON, TOAST, quads, run


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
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


@pytest.fixture
def saved(stocked, store):
    """A backup of two recipes, kept in the folder of a store that has since lost one and gained a lexicon file."""
    stocked.backup(store / "b.zip")
    stocked.remove("Toast")
    stocked.avoid("milk")
    (store / "lexicon").mkdir()
    (store / "lexicon" / "own.ttl").write_text("")
    return store / "b.zip"


def state(store):
    graph = CookGraph(store)
    return graph.status().recipes, len(graph.avoided()), (store / "lexicon" / "own.ttl").exists()


def fail_once(monkeypatch, owner, name, error):
    real = getattr(owner, name)

    def failing(*_, **__):
        monkeypatch.setattr(owner, name, real)
        raise error

    monkeypatch.setattr(owner, name, failing)


def test_a_restore_leaves_other_files_alone(saved, store):
    others = [store / "notes.txt", store / "lexicon" / "README", store / "models" / "mine" / "notes.json"]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    assert "Restored 2 recipes" in run(store, "restore", "--overwrite", saved).output
    assert state(store) == (2, 0, False)
    assert all(path.exists() for path in (saved, *others))


def test_a_backup_replaces_only_a_backup_unless_told_to(saved, store, tmp_path):
    (recipe := tmp_path / "my-recipe.md").write_text("# Mine")
    assert "--overwrite" in run(store, "backup", recipe).stderr
    assert recipe.read_text() == "# Mine"
    assert run(store, "backup", saved).exit_code == run(store, "backup", recipe, "--overwrite").exit_code == 0


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_restore_that_fails_before_its_commit_changes_nothing_and_says_so(saved, store, monkeypatch, error):
    fail_once(monkeypatch, EmbeddedStore, "load", error)
    result = run(store, "restore", "--overwrite", saved)
    assert (result.exit_code, "Nothing was changed" in result.stderr) == (1, True)
    assert state(store) == (1, 1, True)
    assert not list(store.glob(".restoring*"))


def test_ctrl_c_after_the_commit_comes_too_late(saved, store, monkeypatch):
    fail_once(monkeypatch, Snapshots, "adopt", KeyboardInterrupt())
    assert "Restored 2 recipes" in run(store, "restore", "--overwrite", saved).output
    assert not restoring.is_pending(store)
    assert state(store) == (2, 0, False)


def test_a_restore_that_is_killed_after_its_commit_is_finished_aloud(saved, store, monkeypatch):
    fail_once(monkeypatch, Snapshots, "adopt", SystemExit())
    run(store, "restore", "--overwrite", saved)
    assert "Finishing a restore" in run(store, "list").stderr
    assert state(store) == (2, 0, False)


@pytest.mark.parametrize("fault", ["cut", "graph", "newer", "swollen"])
def test_a_bad_backup_changes_nothing(stocked, tmp_path, fault):
    stocked.backup(file := tmp_path / "b.zip")
    if fault == "cut":
        file.write_bytes(file.read_bytes()[:-200])
    else:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("manifest.json", json.dumps({"format": settings.FORMAT + 1 if fault == "newer" else 1}))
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
    (store / "cookgraph.json").write_text(json.dumps({"format": settings.FORMAT + 1}))
    before = files(store)
    result = run(store, "ingest", "-", input=json.dumps(TOAST))
    assert (result.exit_code, "Upgrade cookgraph" in result.stderr) == (1, True)
    assert files(store) == before


def test_an_older_store_is_migrated_after_a_backup(stocked, store, tmp_path, monkeypatch):
    before, mark = quads(stocked), Triple(CG.Node, CG.key, Literal("migrated"))
    now = settings.FORMAT
    with monkeypatch.context() as later_version:
        later_version.setattr(settings, "FORMAT", now + 1)
        later_version.setitem(migrations.STEPS, now, [lambda _: Change().add(graphs.USER, [mark])])
        migrated = CookGraph(store)
        assert (migrated.status().format, migrated.status().recipes, len(quads(migrated, "user"))) == (now + 1, 2, 1)
    old = CookGraph(tmp_path / "old")
    old.restore(store / "backups" / f"format-{now}.zip")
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
@pytest.mark.slow
def test_verify_finds_damage(stocked, store, subject, predicate, value, said):
    workspace = Workspace(store)
    toast = workspace.iri(stocked.find("Toast"))
    damage = Triple(node_iri(toast, subject), predicate, node_iri(toast, value) if isinstance(value, str) else value)
    with workspace.writing() as writer:
        writer.commit(Change().add(graphs.RECIPES, [damage]))
    result = run(store, "status", "--verify")
    assert result.exit_code == 1
    assert any(words in result.stderr for words in said.split("|"))


def test_a_write_leaves_no_log_and_each_table_once(stocked, store):
    assert not list(store.rglob("*.log"))
    tables = [path.stat() for path in store.glob("snapshots/*/*.sst")]
    assert tables and all(each.st_nlink > 1 for each in tables)

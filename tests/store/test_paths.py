"""The graph is served and exported, so it names none of this machine's folders."""

import shutil

import pytest

from kg import CookGraph
from kg.store.file_paths import as_stored, from_stored, names_in
from tests.samples import quads

TOAST = "---\ntitle: Toast\n---\nToast the @bread{2%slices} with @honey{1%tsp}, and add @./spreads/plain{}.\n"


@pytest.fixture
def book(tmp_path):
    folder = tmp_path / "private" / "cookbook"
    (folder / "spreads").mkdir(parents=True)
    (folder / "toast.cook").write_text(TOAST)
    for photo in ("toast.jpg", "toast.1.jpg"):
        (folder / photo).touch()
    (folder / "spreads" / "plain.cook").write_text("Beat @butter{50%g} with @salt{1%pinch}.")
    (folder.parent / "prices.csv").write_text("Food,Price\nbutter,9.50\n")
    return folder


@pytest.mark.parametrize("path", ["/srv/ann/pie.md", "/pie.md", "/home/ann/a b/\udcff/pie.md", "/a/b.zip/c/pie.md"])
def test_a_path_comes_back_only_with_the_names_of_its_folders(path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    stored = as_stored(path)
    assert stored.endswith("/pie.md") and "ann" not in stored and as_stored(stored) == stored
    assert from_stored(stored, names_in([path])) == path


def test_only_the_store_and_its_backup_know_where_the_files_are(graph, book, tmp_path):
    graph.ingest(book)
    graph.join(book.parent / "prices.csv")
    graph.adapt("Toast", "honey", save=True)
    assert graph.status().recipes == 3
    assert not [line for line in quads(graph) if "/private/" in line or tmp_path.name in line]
    assert [each.name for each in graph.status().sources] == [str(book.parent / "prices.csv")]

    graph.backup(tmp_path / "backup.zip")
    (book / "spreads" / "plain.cook").write_text("Beat @peanut butter{50%g}.")
    with CookGraph(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup.zip")
        toast = restored.flow("Toast").recipe
        assert (toast.file, toast.step_images[0][1]) == (str(book / "toast.cook"), str(book / "toast.1.jpg"))
        assert restored.status().changed == 3


def test_links_between_folders_hold_in_a_store_that_an_export_filled(graph, book, tmp_path):
    other = shutil.copytree(graph.status().folder, tmp_path / "other")
    graph.ingest(book)
    graph.export(tmp_path / "all.nq", recipes=["Toast"])
    shutil.rmtree(book)
    with CookGraph(other) as filled:
        filled.ingest(tmp_path / "all.nq")
        assert filled.check("Toast", "milk").verdict == "conflict"
        assert len(list(filled.query("SELECT * { ?toast cg:usesRecipe ?spread }"))) == 1

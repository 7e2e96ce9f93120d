import gzip
import json

import pytest

from kg import CookGraph, InputError, NotFoundError, Recipe, StoreError
from kg.ingest import pipeline
from kg.store import embedded
from tests.samples import SALAD, TOAST, jsonl, many, quads, run

JAM_TOAST = TOAST | {"ingredients": ["2 slices bread", "1 tbsp butter", "1 tsp jam"], "steps": ["Spread the bread."]}


def titles(graph):
    return [listing.title for listing in graph.search().recipes]


def test_the_same_file_again_changes_nothing(graph, tmp_path):
    file = jsonl(tmp_path / "a.jsonl", TOAST, SALAD)
    assert graph.ingest(file).added == 2
    before = quads(graph)
    report = graph.ingest(file)
    assert (report.added, report.replaced, report.unchanged) == (0, 0, 2)
    assert quads(graph) == before


@pytest.mark.slow
def test_a_store_is_compacted_when_it_has_doubled(tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "_COMPACT_FROM", 1)
    graph, first, second = CookGraph(tmp_path), [], []
    graph.ingest(*many(5), progress=lambda task, *_: first.append(task))
    graph.ingest(TOAST, progress=lambda task, *_: second.append(task))
    assert "Compacting the store" in first
    assert "Compacting the store" not in second
    assert CookGraph(tmp_path).search().total == 6


@pytest.mark.slow
def test_an_edit_replaces_and_leaves_no_stale_triple(graph, tmp_path):
    file = tmp_path / "a.jsonl"
    graph.ingest(jsonl(file, TOAST))
    graph.annotate()
    [before] = graph.search().recipes
    assert graph.ingest(jsonl(file, JAM_TOAST)).replaced == 1
    fresh = CookGraph(tmp_path / "fresh")
    fresh.ingest(file)
    assert quads(graph) == quads(fresh)
    assert [each.iri for each in graph.search().recipes] == [before.iri]


def test_removing_keeps_only_the_users_own_statements(graph):
    empty = quads(graph, "recipes", "annotations", "foods")
    graph.ingest(TOAST)
    graph.annotate()
    graph.remove("Toast")
    assert quads(graph, "recipes", "annotations", "foods") == empty
    graph.ingest(TOAST)
    graph.add_feedback("honey", "maple syrup", recipe="Toast")
    graph.correct_link("honey", None)
    own = quads(graph, "user")
    graph.remove("Toast")
    assert quads(graph, "user") == own != []


def test_a_key_held_by_another_recipe_keeps_both_and_stays_stable(graph, tmp_path, caplog):
    file = tmp_path / "a.jsonl"
    graph.ingest(jsonl(file, TOAST))
    assert graph.ingest(jsonl(file, SALAD | {"id": "1"})).added == 1
    assert "both are kept" in caplog.text
    assert graph.ingest(file).unchanged == 1
    assert titles(graph) == ["Salad", "Toast"]


def test_the_same_id_in_two_sources_is_two_recipes(graph, tmp_path):
    graph.ingest(jsonl(tmp_path / "a.jsonl", TOAST), jsonl(tmp_path / "b.jsonl", JAM_TOAST))
    assert titles(graph) == ["Toast", "Toast"]
    with pytest.raises(InputError, match="2 recipes are called 'Toast'"):
        graph.flow("Toast")


def test_a_named_source_joins_files(graph, tmp_path):
    graph.ingest(jsonl(tmp_path / "a.jsonl", TOAST), source="mine")
    assert graph.ingest(jsonl(tmp_path / "b.jsonl", JAM_TOAST), source="mine").replaced == 1


def test_namesakes_in_one_file_both_survive(graph, tmp_path):
    file = jsonl(tmp_path / "a.jsonl", *({**each, "id": None} for each in (TOAST, JAM_TOAST)))
    assert graph.ingest(file).added == 2
    assert graph.ingest(file).unchanged == 2


def test_namesakes_from_files_of_one_name_both_survive(graph, tmp_path):
    for folder, recipe in (("mum", TOAST), ("dad", SALAD | {"title": "Toast", "id": "1"})):
        assert graph.ingest(jsonl(tmp_path / folder / "recipes.jsonl", recipe)).added == 1


def test_the_same_content_under_another_key_is_a_duplicate(graph):
    report = graph.ingest(TOAST, TOAST | {"id": "9"})
    assert (report.added, report.duplicates) == (1, 1)
    assert graph.ingest(TOAST | {"id": "10"}).duplicates == 1


def test_a_bad_record_is_named_and_the_rest_goes_in(store, graph, tmp_path):
    file = tmp_path / "a.jsonl.gz"
    file.write_bytes(gzip.compress(f'{json.dumps(TOAST)}\n{{"title": oops\n{json.dumps(SALAD)}\n'.encode()))
    result = run(store, "ingest", file)
    assert result.exit_code == 3
    assert f"{file}:2:" in result.stderr
    assert titles(graph) == ["Salad", "Toast"]


def test_recipes_that_a_program_gives_pass_the_checks_of_a_file(graph):
    report = graph.ingest(
        {"title": "Empty"},
        Recipe(title="Long", ingredients=("1 egg",) * 900),
        Recipe(title="Bare string", ingredients="1 fig"),
        Recipe(title="Half a character", ingredients=["1 egg \ud800"]),
    )
    assert [str(each) for each in report.skipped] == [
        'Empty: "ingredients" is missing',
        "Long: 900 ingredient lines is over the limit of 500",
        'Bare string: "ingredients" must be a list of strings',
    ]
    assert graph.flow("Half a character").recipe.ingredients == ("1 egg \ufffd",)


@pytest.mark.slow
def test_workers_give_the_graph_that_one_process_does(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH", 10)
    file = jsonl(tmp_path / "a.jsonl", TOAST, *many(45), JAM_TOAST)
    alone = CookGraph(tmp_path / "alone")
    assert graph.ingest(file, workers=2) == alone.ingest(file, workers=1)
    assert quads(graph) == quads(alone)
    assert graph.flow("Toast").recipe.steps == ("Spread the bread.",)


def test_a_recipe_is_found_by_id_title_or_near_spelling(stocked):
    toast = stocked.search("toast").recipes[0]
    assert {stocked.find(name) for name in ("1", "Toast", " toast!", toast.id, toast.iri)} == {toast.id}
    with pytest.raises(NotFoundError, match="Nearest: 'Toast'"):
        stocked.find("Taost")


def test_the_base_is_set_when_the_store_is_made(tmp_path):
    CookGraph(tmp_path / "s", base="https://example.org/kitchen").ingest(TOAST)
    assert CookGraph(tmp_path / "s").search().recipes[0].iri.startswith("https://example.org/kitchen/recipe/")
    with pytest.raises(InputError, match="set when it is made"):
        CookGraph(tmp_path / "s", base="https://example.org/other/").ingest(SALAD)


def test_reading_makes_no_store_and_a_full_folder_is_not_taken(tmp_path):
    graph = CookGraph(tmp_path / "none")
    assert graph.flow(TOAST).actions and not graph.status().exists and not (tmp_path / "none").exists()
    with pytest.raises(StoreError, match="no store at"):
        graph.query("common-foods")
    (tmp_path / "letter.txt").write_text("Dear all")
    with pytest.raises(StoreError, match="holds other files"):
        CookGraph(tmp_path).ingest(TOAST)

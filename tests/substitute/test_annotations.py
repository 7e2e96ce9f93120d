import pytest

from kg import CookGraph, InputError
from kg.substitute import annotating
from kg.vocabulary import FOOD, SKOS

pytestmark = pytest.mark.slow


def count(graph, pattern):
    return next(iter(graph.query(f"SELECT (COUNT(*) AS ?n) WHERE {{ {pattern} }}")))["n"]


def test_saved_substitutes_come_out_with_their_classes(graph):
    answer = graph.substitute("Omelette", "butter", top=2, save=True)
    rows = list(graph.query("substitutions"))
    assert [(row["rank"], row["substitute"], row["score"]) for row in rows] == [
        (rank, each.name, pytest.approx(each.score)) for rank, each in enumerate(answer.suggestions, 1)
    ]
    assert {(row["title"], row["line"], row["method"]) for row in rows} == {("Omelette", answer.line, "blend")}
    assert all("FOODON" in row["ingredientClass"] and row["model"].endswith(answer.model) for row in rows)
    assert [(row["confidence"], row["amount"]) for row in rows] == [
        (s.confidence, s.amount) for s in answer.suggestions
    ]
    assert count(graph, "?note oa:motivatedBy oa:editing ; dcterms:created ?when ; cg:reasons ?why") == 2


def test_a_mixture_is_one_body_with_its_parts(graph):
    answer = graph.substitute("Buttermilk Pancakes", "buttermilk", top=5, save=True)
    mixtures = [each for each in answer.suggestions if len(each.foods) > 1]
    assert mixtures
    assert [row["substitute"] for row in graph.query("substitutions")] == [each.name for each in answer.suggestions]
    assert count(graph, "?note oa:hasBody/cg:includes ?food") == sum(len(each.foods) for each in mixtures)
    graph.remove("Buttermilk Pancakes")
    assert count(graph, "GRAPH graph:annotations { ?s ?p ?o }") == 0


def test_saving_again_replaces_the_same_method_under_the_same_iris_and_keeps_others(graph):
    graph.substitute("Omelette", "butter", top=5, save=True)
    first = graph.saved_substitutes()[0].iri
    graph.substitute("Omelette", "butter", top=1, save=True)
    assert [each.iri for each in graph.saved_substitutes()] == [first]
    graph.substitute("Omelette", "butter", top=2, method="eatpim", save=True)
    assert [row["method"] for row in graph.query("substitutions")] == ["blend", "eatpim", "eatpim"]
    assert count(graph, "?run a cg:Ranking") == 2


def test_only_a_stored_recipe_can_be_saved_to(graph):
    with pytest.raises(InputError, match="Ingest it first"):
        graph.substitute({"ingredients": ["butter"]}, "butter", save=True)


def test_annotate_agrees_with_substitute(graph):
    graph.annotate("Scones", top=1)
    rows, flow = list(graph.query("substitutions")), graph.flow("Scones")
    answers = [graph.substitute("Scones", each.id, top=1) for each in flow.ingredients]
    wanted = {(answer.line, each.name) for answer in answers for each in answer.suggestions}
    assert {(row["line"], row["substitute"]) for row in rows} == wanted


def test_an_interrupted_run_goes_on_where_it_stopped(graph, monkeypatch):
    monkeypatch.setattr(annotating, "BATCH", 1)
    monkeypatch.setattr(annotating, "BATCHES_A_TRANSACTION", 1)

    def interrupt(task, done, total=None, note=""):
        if task.startswith("Annotating") and done == 2:
            raise KeyboardInterrupt

    recipes = "Omelette", "Scones", "Hummus"
    with pytest.raises(KeyboardInterrupt):
        graph.annotate(*recipes, workers=1, progress=interrupt)
    report = graph.annotate(*recipes)
    assert (report.recipes, report.up_to_date) == (1, 2)


def test_workers_write_what_one_process_does(graph, monkeypatch):
    monkeypatch.setattr(annotating, "BATCH", 1)
    recipes = "Omelette", "Scones", "Hummus"
    graph.add_feedback("butter", "duck fat")
    graph.annotate(*recipes, avoid="nuts", workers=1)
    alone = list(graph.query("substitutions"))
    graph.remove_saved_substitutes(computed=True)
    assert graph.annotate(*recipes, avoid="nuts", workers=2).recipes == 3
    assert list(graph.query("substitutions")) == alone
    assert "duck fat" in {row["substitute"] for row in alone}


def test_other_settings_or_new_feedback_annotate_anew(graph):
    assert [graph.annotate("Omelette", top=top).recipes for top in (3, 3, 1)] == [1, 0, 1]
    assert count(graph, "?annotation a oa:Annotation") == 6
    graph.add_feedback("butter", "duck fat")
    assert graph.annotate("Omelette", top=1).recipes == 1
    assert "duck fat" in {row["substitute"] for row in graph.query("substitutions")}


def test_annotations_go_with_their_recipe(graph):
    graph.annotate("Omelette")
    graph.remove("Omelette")
    assert count(graph, "?annotation a oa:Annotation") == 0


def test_workers_see_the_refresh_that_came_first(graph, folder, monkeypatch):
    monkeypatch.setattr(annotating, "BATCH", 1)
    graph.ingest({"title": "Odd", "ingredients": ["1 cup zorblat"]})
    (folder / "lexicon").mkdir()
    (folder / "lexicon" / "mine.ttl").write_text(f'{FOOD.butter} {SKOS.altLabel} "zorblat" .')
    graph.annotate("Odd", "Hummus", "Omelette", workers=2)
    query = 'ASK { ?r schema:name "Odd" ; cg:hasIngredient ?i . ?note oa:hasTarget ?i ; oa:hasBody food:margarine }'
    assert list(graph.query(query)) == [{"boolean": True}]


def test_workers_find_the_store_after_a_change_of_directory(folder, monkeypatch):
    monkeypatch.setattr(annotating, "BATCH", 1)
    monkeypatch.chdir(folder.parent)
    with CookGraph(folder.name) as graph:
        monkeypatch.chdir(folder)
        assert graph.annotate("Scones", "Hummus", "Omelette", workers=2).annotations > 0

import pytest

from kg import CookGraph, InputError, NotFoundError
from tests.samples import quads

SALAD = {"title": "Salad", "ingredients": ["1 cup walnuts", "1 lettuce"]}


def ranked(graph, recipe="Omelette", ingredient="butter", **options):
    return [each.name for each in graph.substitute(recipe, ingredient, top=10, **options).suggestions]


def test_an_accepted_swap_counts_at_once_even_for_a_food_that_nothing_knows(graph):
    graph.add_feedback("butter", "Zorblat spread")
    for recipe in ("Omelette", "Pound Cake"):
        first = graph.substitute(recipe, "butter").suggestions[0]
        assert (first.name, first.confidence, first.why[0]) == ("zorblat spread", "high", "you accepted it")
    assert "zorblat spread" not in ranked(graph, avoid="milk")


def test_a_rejected_swap_goes_but_stays_last_in_a_pantry(graph):
    best = ranked(graph)[0]
    graph.add_feedback("butter", best, accepted=False)
    assert best not in ranked(graph)
    assert ranked(graph, pantry=[best, "thyme"]) == ["thyme", best]


def test_removed_feedback_leaves_nothing_behind(graph):
    before, stored = ranked(graph), quads(graph)
    graph.add_feedback("butter", "zorblat", recipe="Omelette")
    graph.add_feedback("butter", before[0], recipe="Omelette", accepted=False)
    with pytest.raises(NotFoundError, match="with --recipe"):
        graph.remove_feedback("butter", "zorblat")
    with pytest.raises(NotFoundError, match="Nearest: 'zorblat'"):
        graph.remove_feedback("butter", "zorblt", recipe="Omelette")
    graph.remove_feedback("butter", "Zorblat", recipe="Omelette")
    assert {"zorblat", before[0]}.isdisjoint(ranked(graph))
    assert any("#lines>" in line for line in quads(graph, "user"))
    graph.remove_feedback("butter", before[0], recipe="Omelette")
    assert (ranked(graph), quads(graph)) == (before, stored)


def test_a_swap_of_several_parts_can_be_rejected_without_its_parts(graph):
    question = {"ingredients": ["1 cup buttermilk"]}, "buttermilk"
    assert "milk and lemon juice" in ranked(graph, *question)
    graph.add_feedback("buttermilk", "milk and lemon juice", accepted=False)
    after = ranked(graph, *question)
    assert "milk and lemon juice" not in after
    assert any(name.startswith("milk") for name in after)


def test_a_word_on_one_recipe_beats_one_in_general(graph):
    graph.add_feedback("butter", "duck fat", recipe="Omelette")
    graph.add_feedback("butter", "duck fat", accepted=False)
    assert ranked(graph)[0] == "duck fat"
    assert "duck fat" not in ranked(graph, "Scones")


def test_a_later_word_replaces_the_earlier(graph):
    graph.add_feedback("butter", "duck fat", accepted=False)
    graph.add_feedback("butter", "Duck fat")
    assert ranked(graph)[0] == "duck fat"
    assert [row["verdict"] for row in graph.query("SELECT ?verdict { ?feedback cg:accepted ?verdict }")] == [True]


def test_feedback_outlives_a_change_of_its_recipe_and_its_removal(graph):
    graph.ingest(SALAD | {"id": "s"})
    graph.add_feedback("walnuts", "crouton", recipe="Salad")
    graph.ingest(SALAD | {"id": "s", "ingredients": ["1 pear", *SALAD["ingredients"]]})
    assert graph.substitute("Salad", "walnuts").suggestions[0].why[0] == "you accepted it in this recipe"
    graph.remove(graph.find("Salad"))
    assert [row["name"] for row in graph.query("SELECT ?name { [] cg:swappedIn/skos:prefLabel ?name }")] == ["crouton"]


def test_swaps_in_other_recipes_count_too_and_their_recipes_stay_out(tmp_path, jsonl):
    swaps = [{"recipe": SALAD | {"title": f"Salad {n}"}, "replace": "walnuts", "with": "croutons"} for n in range(5)]
    with CookGraph(tmp_path / "store") as graph:
        assert "crouton" not in ranked(graph, SALAD, "walnuts")
        assert graph.import_feedback(jsonl(*swaps)).added == 5
        assert "crouton" in ranked(graph, SALAD, "walnuts")[:3]
        assert graph.search().total == 0
        again = graph.import_feedback(jsonl(*swaps))
        assert (again.added, again.unchanged) == (0, 5)


def test_bad_lines_are_named_and_the_rest_goes_in(graph, jsonl):
    good = {"recipe": SALAD, "replace": "walnuts", "with": "pecans", "accepted": False}
    faults = {"with": None}, {"with": "?!"}, {"accepted": "no"}, {"replace": "eel"}, {"recipe": "Salad"}
    report = graph.import_feedback(jsonl("{", good, *(good | fault for fault in faults)))
    assert (report.added, [each.line for each in report.skipped]) == (1, [1, 3, 4, 5, 6, 7])
    assert "true or false" in report.skipped[3].reason
    assert "pecan" not in ranked(graph, SALAD, "walnuts")


@pytest.mark.parametrize("name", ["missing.jsonl", "empty.jsonl"])
def test_a_file_without_swaps_makes_no_store(tmp_path, name):
    (tmp_path / "empty.jsonl").touch()
    with CookGraph(tmp_path / "store") as graph, pytest.raises(InputError, match=name):
        graph.import_feedback(tmp_path / name)
    assert not (tmp_path / "store").exists()


def test_rejections_are_listed_and_undone_even_when_their_recipe_is_gone(graph):
    graph.add_feedback("butter", "lard", accepted=False)
    graph.add_feedback("butter", "ghee", recipe="Omelette", accepted=False)
    graph.add_feedback("milk", "water")
    assert [each.substitute for each in graph.feedback(recipe="Scones", accepted=False)] == ["lard"]
    graph.remove(graph.find("Omelette"))
    newest, _ = graph.feedback("butter")
    assert (newest.substitute, newest.title) == ("ghee", "Omelette")
    graph.forget_feedback(newest.id)
    assert [each.substitute for each in graph.feedback()] == ["water", "lard"]
    with pytest.raises(NotFoundError, match="feedback list"):
        graph.forget_feedback("no such> id")

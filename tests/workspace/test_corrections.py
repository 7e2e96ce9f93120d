"""A correction is the user's data."""

import json

import pytest

from kg import CookGraph, InputError, NotFoundError
from kg.flow.routes import contents
from tests.samples import jsonl, printed, run

SUPPER = {
    "title": "Supper",
    "ingredients": ["1 onion", "2 carrots", "1 tbsp peanut oil"],
    "steps": ["Fry the onion in the oil.", "Sweat the carrots.", "Serve."],
}


def held(graph, step):
    flow = graph.flow("Supper")
    inside = set().union(*(contents(flow)[action.id] for action in flow.actions if action.step == step))
    return {each.food.name for each in flow.ingredients if each.id in inside}


@pytest.fixture
def corrected(graph):
    graph.ingest(SUPPER)
    assert held(graph, 0) == {"onion", "peanut oil"}
    graph.correct("Supper", 0, ["onion"], by="me")
    assert held(graph, 0) == {"onion"}
    return graph


def test_it_is_listed_with_its_provenance_and_can_be_undone(corrected):
    [saved] = corrected.corrections()
    assert (saved.holds_text, saved.by, saved.flag, bool(saved.created)) == (("1 onion",), "me", None, True)
    assert corrected.check("Supper", "peanut").verdict == "conflict"
    assert corrected.verify() == []
    corrected.undo_correction(saved.id)
    assert (held(corrected, 0), corrected.corrections()) == ({"onion", "peanut oil"}, [])
    with pytest.raises(NotFoundError):
        corrected.undo_correction(saved.id)


def test_it_survives_an_upgrade_a_backup_an_export_and_a_removal(corrected, store, tmp_path, monkeypatch):
    corrected.backup(tmp_path / "a.zip")
    corrected.export(tmp_path / "a.ttl")
    monkeypatch.setattr("kg.store.about.PARSER_VERSION", "next")
    restored, loaded = CookGraph(tmp_path / "restored"), CookGraph(tmp_path / "loaded")
    restored.restore(tmp_path / "a.zip")
    loaded.ingest(tmp_path / "a.ttl")
    for graph in (CookGraph(store), restored, loaded):
        assert (held(graph, 0), [each.flag for each in graph.corrections()]) == ({"onion"}, [None])
    loaded.remove("Supper")
    assert [each.flag for each in loaded.corrections()] == ["its recipe is no longer stored"]
    loaded.ingest(SUPPER)
    assert held(loaded, 0) == {"onion"}


def test_it_follows_an_edit_and_is_flagged_if_its_step_changes(corrected):
    assert corrected.ingest(SUPPER).unchanged == 1
    moved = {
        "ingredients": ["2 carrots", "2 onions", "1 tbsp peanut oil"],
        "steps": ["Wash the carrots.", *SUPPER["steps"]],
    }
    assert corrected.ingest(SUPPER | moved).replaced == 1
    [saved] = corrected.corrections()
    assert (held(corrected, 1), saved.step, saved.holds, saved.flag) == ({"onion"}, 1, (1,), None)
    corrected.ingest(SUPPER | {"steps": ["Fry the onion slowly in the oil.", *SUPPER["steps"][1:]]})
    assert [each.flag for each in corrected.corrections()] == ["the text of its step has changed"]
    assert held(corrected, 0) == {"onion", "peanut oil"}


@pytest.mark.parametrize(
    ("step", "said", "words"),
    [
        (9, {"holds": [0]}, "no such step"),
        (0, {"holds": [7]}, "the recipe has 3 lines"),
        (0, {"holds": ["leek"]}, "No ingredient 'leek'"),
        (0, {"verb": "boil", "action": "boil"}, "does not say 'boil'"),
        (1, {"verb": "sweat", "action": "sotay"}, "No action"),
        (1, {}, "either"),
    ],
)
def test_an_impossible_one_changes_nothing(corrected, step, said, words):
    with pytest.raises(InputError, match=words):
        corrected.correct("Supper", step, **said)
    assert len(corrected.corrections()) == 1


def test_the_commands_and_the_labels(graph, store, tmp_path):
    graph.ingest(SUPPER)
    assert "acts on 1 onion." in printed(store, "correct", "Supper", "--step", "1", "--holds", "1")
    printed(store, "correct", "Supper", "--step", "2", "--verb", "sweat", "--action", "steam")
    assert "means steam by 'sweat'" in printed(store, "corrections", "list")
    assert "steam" in [action.action for action in graph.flow("Supper").actions]
    labels = json.loads(printed(store, "corrections", "labels"))
    assert labels["acts_on"] == [[0], None, None]
    other = tmp_path / "other"
    assert run(other, "ingest", jsonl(tmp_path / "labels.jsonl", labels)).exit_code == 0
    assert [(each.id, each.step) for each in CookGraph(other).corrections()] == [(None, 0), (None, 1)]
    assert (held(CookGraph(other), 0), CookGraph(other).flow("Supper").recipe.unread) == ({"onion"}, ())

import inspect
import json
import subprocess
import sys

import pytest

import kg
from kg import CookGraph
from kg.api.upkeep import Upkeep
from kg.cli import open_graph
from tests.samples import TOAST, jsonl, run

HEAVY = {"torch", "pykeen", "spacy", "owlready2", "rdflib", "scipy", "fastapi"}


@pytest.mark.parametrize(
    ("words", "unused"),
    [
        (["--help"], {"kg.api.base"}),
        (["query", "no-oven"], {"kg.parse", "kg.readers", "kg.workspace.writer"}),
        (["show", "Omelette"], {"kg.parse.parser", "kg.readers"}),
        (["check", "Omelette", "--avoid", "peanut"], {"kg.parse.parser", "kg.readers"}),
        (["substitute", "Omelette", "butter"], {"kg.readers"}),
    ],
)
def test_everyday_commands_import_only_what_they_use(cookbook_store, words, unused):
    run(cookbook_store, "status")  # The first command after a change imports everything, and fills the cache.
    work = f"from kg.cli import main; main({['--store', str(cookbook_store), *words]}, standalone_mode=False)"
    modules = subprocess.check_output([sys.executable, "-c", f"{work}; import sys; print(*sys.modules)"], text=True)
    assert (HEAVY | unused) & set(modules.split()) == set()


def test_a_command_can_call_any_method_in_any_order(tmp_path):
    names = [name for name, _ in inspect.getmembers(kg.CookGraph, inspect.isfunction) if name[0] != "_"]
    for order in (names, names[::-1]):
        graph = open_graph(str(tmp_path), None)
        assert [getattr(graph, name).__func__ for name in order] == [getattr(kg.CookGraph, name) for name in order]


@pytest.mark.slow
def test_a_command_parses_without_torch_but_a_program_keeps_it_for_spacy(tmp_path):
    file = jsonl(tmp_path / "toast.jsonl", {**TOAST, "steps": ["The eggs are then added."]})
    report = "import thinc.compat, torch; print(thinc.compat.has_torch)"
    for work, has_torch in [
        (f"from kg.cli import main; main(['parse', {str(file)!r}], standalone_mode=False)", "False"),
        (f"from kg import CookGraph; list(CookGraph().parse({str(file)!r}))", "True"),
    ]:
        done = subprocess.run([sys.executable, "-c", f"{work}; {report}"], capture_output=True, text=True, check=True)
        assert done.stdout.split()[-1] == has_torch


@pytest.mark.slow
def test_the_demo_runs_the_main_job(tmp_path):
    result = run(tmp_path / "demo", "demo")
    assert result.exit_code == 0, result.output
    assert "Instead of 1 cup unsalted butter" in result.stdout and "Eggplant Parmesan" in result.stdout
    status = CookGraph(tmp_path / "demo").status()
    assert status.recipes > 40 and status.annotated and status.model


def test_parse_prints_the_documented_fields(store, tmp_path):
    flow = json.loads(run(store, "parse", "--format", "jsonl", file := jsonl(tmp_path / "a.jsonl", TOAST)).stdout)
    assert (flow["id"], flow["file"], flow["title"]) == ("1", str(file), "Toast")
    assert {"id": "i1", "line": 1, "text": "1 tbsp butter", "name": "butter"}.items() <= flow["ingredients"][1].items()
    assert {"action": "toast", "verb": "Toast", "step": 0, "inputs": ["i0"]}.items() <= flow["actions"][0].items()


def test_exit_statuses(store, tmp_path):
    good, missing = jsonl(tmp_path / "a.jsonl", TOAST), tmp_path / "missing.md"
    calls = (["ingest", good], ["ingest", missing], ["ingest"], ["ingest", good, missing])
    assert [run(store, *words).exit_code for words in calls] == [0, 1, 2, 3]


def test_a_query_file_may_be_in_utf_16(stocked, store, tmp_path):
    (tmp_path / "query.rq").write_text('SELECT ("crème" AS ?word) {}', encoding="utf-16")
    assert run(store, "query", tmp_path / "query.rq").stdout.split() == ["word", "crème"]


def test_saving_substitutes_does_not_change_them(graph):
    graph.ingest({"title": "Nut-free Porridge", "ingredients": ["1 cup milk", "1 cup oats"], "steps": ["Boil both."]})
    shown, saved = (graph.substitute("Nut-free Porridge", "milk", avoid="milk", save=each) for each in (False, True))
    assert saved.suggestions == shown.suggestions and "almond milk" not in [each.name for each in saved.suggestions]


def test_no_traceback_without_debug(store, monkeypatch):
    monkeypatch.setattr(Upkeep, "status", lambda self: 1 / 0)
    assert "ZeroDivisionError" in run(store, "status").stderr
    assert isinstance(run(store, "--debug", "status").exception, ZeroDivisionError)


def test_a_title_cannot_steer_the_terminal(store, graph):
    graph.ingest(kg.Recipe(title="Tea\x1b]0;owned\x07\u202e", ingredients=("1 tea bag",)))
    assert not set("\x1b\x07\u202e") & set(run(store, "list", color=False).stdout)


def test_status_says_that_foodon_is_not_loaded(store):
    assert "bundled lexicon" in run(store, "status").stdout


@pytest.mark.parametrize(
    ("words", "nearest"),
    [
        (["chek"], "check"),
        (["show", "Tost"], "Toast"),
        (["substitute", "Toast", "bttr"], "butter"),
        (["check", "Toast", "--avoid", "diary"], "dairy"),
        (["check", "Toast", "--avoid", "vegann"], "vegan"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(stocked, store, words, nearest):
    assert f"Nearest: {nearest!r}" in run(store, *words).stderr


def test_the_shell_completes_commands(store):
    asked = {"_COOKGRAPH_COMPLETE": "bash_complete", "COMP_WORDS": "cookgraph subs", "COMP_CWORD": "1"}
    assert run(store, env=asked, prog_name="cookgraph").stdout == "plain,substitute\n"


def test_every_public_name_exists():
    assert all(getattr(kg, name).__name__ == name for name in kg.__all__)

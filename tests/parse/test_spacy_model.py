"""Where the model comes from. No test here runs a real installer."""

import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from kg.core.errors import ModelError
from kg.parse import spacy_model

NAME = "xx_test_model"


def make_model(package):
    folder = package / f"{package.name}-3.8.0"
    folder.mkdir(parents=True)
    (folder / "config.cfg").write_text("")
    (package / "__init__.py").write_text("")
    return folder


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An empty cache, the `programs` on PATH, and the installers that are `working`."""
    machine = SimpleNamespace(programs=set(), working=set(), ran=[], cache=tmp_path / "cache")

    def run(command, **_):
        tool = "spacy" if "spacy" in command else Path(command[0]).name
        machine.ran.append(tool)
        if tool not in machine.working:
            return subprocess.CompletedProcess(command, 1, "", f"Traceback\n{tool} is offline")
        target = Path(command[command.index("--target" if tool == "spacy" else "--prefix") + 1])
        make_model(target / "site-packages" / NAME)
        return subprocess.CompletedProcess(command, 0, "", "")

    monkeypatch.setattr(spacy_model, "user_cache_path", lambda _: machine.cache)
    monkeypatch.setattr(spacy_model.shutil, "which", lambda tool: tool if tool in machine.programs else None)
    monkeypatch.setattr(spacy_model.subprocess, "run", run)
    return machine


def test_the_user_may_name_a_model_its_package_folder_or_a_package(machine, tmp_path, monkeypatch):
    model = make_model(tmp_path / "xx_chosen")
    monkeypatch.syspath_prepend(tmp_path)
    for choice in (model, model.parent, "xx_chosen"):
        monkeypatch.setenv(spacy_model.VARIABLE, str(choice))
        assert spacy_model.ensure() == model
    assert machine.ran == []


def test_a_wrong_choice_is_an_error_and_no_reason_to_fetch(machine, monkeypatch):
    monkeypatch.setenv(spacy_model.VARIABLE, "no/such.model")
    with pytest.raises(ModelError, match=r"COOKGRAPH_SPACY_MODEL is 'no/such\.model'"):
        spacy_model.ensure()
    assert machine.ran == []


def test_an_installed_model_is_used(machine, tmp_path, monkeypatch):
    model = make_model(tmp_path / NAME)
    monkeypatch.syspath_prepend(tmp_path)
    assert spacy_model.ensure(NAME) == model
    assert machine.ran == []


@pytest.mark.parametrize(
    ("programs", "working", "ran"),
    [
        ({"micromamba", "conda"}, {"micromamba", "spacy"}, ["micromamba"]),
        ({"mamba", "conda"}, {"conda"}, ["mamba", "conda"]),
        ({"conda"}, {"spacy"}, ["conda", "spacy"]),
        (set(), {"spacy"}, ["spacy"]),
    ],
)
def test_sources_are_tried_in_order_and_the_model_is_cached(machine, programs, working, ran):
    machine.programs, machine.working = programs, working
    folder = spacy_model.ensure(NAME)
    assert (folder / "config.cfg").is_file()
    assert spacy_model.ensure(NAME) == folder
    assert machine.ran == ran
    assert [path for path in folder.parent.iterdir() if path.is_dir()] == [folder]


def test_if_all_fail_one_message_says_why_and_what_to_run(machine):
    machine.programs = {"conda"}
    with pytest.raises(ModelError, match=rf"conda is offline.*spacy is offline.*python -m spacy download {NAME}"):
        spacy_model.ensure(NAME)


def test_a_cache_that_cannot_be_written_is_named(machine):
    machine.cache.write_text("a file is in the way")
    with pytest.raises(ModelError, match="cannot be written"):
        spacy_model.ensure(NAME)


def test_of_several_who_miss_the_model_one_fetches_it(machine, monkeypatch):
    machine.working = {"spacy"}
    all_missed, fetch_once, found = threading.Barrier(3), spacy_model._fetch_once, []

    def fetch_together(*arguments):
        all_missed.wait()
        return fetch_once(*arguments)

    monkeypatch.setattr(spacy_model, "_fetch_once", fetch_together)
    threads = [threading.Thread(target=lambda: found.append(spacy_model.ensure(NAME))) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(found) == 3 and len(set(found)) == 1
    assert machine.ran == ["spacy"]


def test_a_damaged_model_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setenv(spacy_model.VARIABLE, str(make_model(tmp_path / NAME)))
    with pytest.raises(ModelError, match="cannot be loaded"):
        spacy_model.load()


def test_only_the_tagger_and_parser_run():
    assert spacy_model.load().pipe_names == ["tok2vec", "tagger", "parser"]

"""A user's own PyKEEN result, brought back as a model."""

import os
import shutil

import pytest
import torch
from pykeen.pipeline import pipeline

from embed.pykeen import EatPimModel, FlowModel, FlowNegativeSampler
from embed.pykeen.results import _inert
from kg import CookGraph, InputError
from tests.samples import run

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(cookbook_store, tmp_path):
    return shutil.copytree(cookbook_store, tmp_path / "copy")


def trained(graph, model):
    factory = graph.triples_factory("no-oven", layout="flow" if model is FlowModel else "eatpim")
    training, testing = factory.split(0.9, random_state=0)
    return pipeline(
        training=training,
        testing=testing,
        model=model,
        model_kwargs={"embedding_dim": 8},
        negative_sampler="basic" if isinstance(model, str) else FlowNegativeSampler,
        training_kwargs={"num_epochs": 1, "batch_size": 256},
        evaluation_kwargs={"batch_size": 64},
        random_seed=0,
        use_tqdm=False,
        device="cpu",
    )


@pytest.mark.parametrize("model", [FlowModel, EatPimModel, "ComplEx"])
def test_a_result_answers_evaluates_and_annotates_as_does_its_saved_folder(folder, tmp_path, model):
    with CookGraph(folder) as graph:
        result = trained(graph, model)
        report = graph.add_model(result, name="mine")
        assert graph.model().query == graph.sparql("no-oven")
        assert report.parts["pykeen"]["settings"]["model"] == getattr(model, "__name__", model)
        answer = graph.substitute("Omelette", "butter", method="flow")
        assert answer.suggestions and answer.model == report.model == graph.annotate("Omelette").model
        assert len(graph.similar("Hummus").similar) == len(graph.nearest("butter")) == 10
        assert [each.row for each in graph.evaluate(model="mine")] == ["popularity", "cooccurrence", "mine"]
        assert graph.verify() == []
        if model is not FlowModel:
            with pytest.raises(InputError, match="learned no titles"):
                graph.similar_to_text("mushroom rice")
    result.save_to_directory(tmp_path / "result")
    assert run(folder, "models", "import", tmp_path / "result", "--name", "saved").exit_code == 0
    with CookGraph(folder) as graph:
        assert graph.model("saved").query == graph.sparql("no-oven")
        assert graph.substitute("Omelette", "butter", method="flow").suggestions == answer.suggestions


def test_what_is_no_result_is_refused(graph, tmp_path):
    with pytest.raises(InputError, match="save_to_directory"):
        graph.add_model(tmp_path, name="mine")
    with pytest.raises(InputError, match="Give what `pipeline` returned"):
        graph.add_model({}, name="mine")


def test_nothing_that_a_saved_result_names_is_run(tmp_path):
    class Making:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    torch.save(Making(), tmp_path / "model.pkl", pickle_protocol=5)
    assert type(_inert(tmp_path / "model.pkl")).__name__ == "mkdir" and not (tmp_path / "made").exists()

"""The flow models under stock PyKEEN."""

import numpy as np
import pytest
import torch
from pykeen.hpo import hpo_pipeline
from pykeen.pipeline import pipeline
from pykeen.predict import predict_target

from embed.flow.corpus import Corpus, FlowGraph
from embed.pykeen import (
    EatPimLoss,
    EatPimModel,
    FlowLabels,
    FlowModel,
    FlowNegativeSampler,
    FlowTriplesFactory,
    WeightedFlowModel,
)
from embed.pykeen.representation import swapped_ids

LABELS = FlowLabels(food="", action="")
SOUP = FlowGraph(("leek", "salt"), ("pot",), ("chop", "boil"), ((0,), (1, 2, 3)))
TEA = FlowGraph(("mint",), (), ("steep",), ((0,),))
QUIET = {"device": "cpu", "evaluation_kwargs": {"use_tqdm": False, "batch_size": 256}}


@pytest.fixture(scope="module")
def factory():
    return FlowTriplesFactory.from_corpus(Corpus({"soup": SOUP, "tea": TEA}, {}), LABELS)


def vectors_of(model):
    entities = model.entity_representations[0]
    return {term.split()[1]: row for term, row in zip(entities.terms, entities.table.detach(), strict=True)}


def test_the_interaction_computes_algorithm_1_also_with_a_food_replaced(factory):
    model = EatPimModel(triples_factory=factory, embedding_dim=6, random_seed=0)
    v, ids = vectors_of(model), factory.entity_to_id
    triple = torch.tensor([[ids["soup/a1"], factory.relation_to_id["boil"], ids["soup"]]] * 2)
    triple[1, 0] = swapped_ids(ids["soup/a1"], ids["mint"], 0, factory.num_entities)
    heads = [(v[food] + v["chop"] + v["salt"] + v["pot"]) / 3 for food in ("leek", "mint")]
    expected = [-(head + v["boil"] - v["soup"]).norm().item() for head in heads]
    np.testing.assert_allclose(model.score_hrt(triple).detach()[:, 0], expected, rtol=1e-5)
    np.testing.assert_allclose(model.entity_vectors()[ids["soup/a1"]], heads[0], atol=1e-6)
    assert model.score_t(triple[:1, :2])[0, ids["soup"]].item() == pytest.approx(expected[0], rel=1e-5)
    assert model.score_h(triple[:1, 1:])[0, ids["soup/a1"]].item() == pytest.approx(expected[0], rel=1e-5)


def test_a_held_out_ingredient_is_not_in_the_training_flow(factory):
    ids, triples = factory.entity_to_id, factory.mapped_triples
    training = factory.clone_and_exchange_triples(triples[triples[:, 2] != ids["leek"]])
    model = EatPimModel(triples_factory=training, embedding_dim=6, random_seed=0)
    v = vectors_of(model)
    np.testing.assert_allclose(
        model.entity_vectors()[ids["soup/a1"]], (v["chop"] + v["salt"] + v["pot"]) / 3, atol=1e-6
    )


def test_a_flows_negatives_are_other_recipes_and_replaced_foods(factory):
    triples, size = factory.mapped_triples, factory.num_entities
    sampler = FlowNegativeSampler(mapped_triples=triples, num_entities=size, num_negs_per_pos=200)
    member, flow = triples[0], triples[triples[:, 1] == factory.relation_to_id["boil"]][0]
    of_flow, of_member = sampler.corrupt_batch(torch.stack([flow, member]))
    assert {factory.entity_id_to_label[row] for row in of_flow[:, 2].tolist()} == {"soup", "tea"}
    swapped_in = (of_flow[of_flow[:, 0] >= size, 0] // size - 1) % size
    assert {factory.entity_id_to_label[row] for row in swapped_in.tolist()} == {"leek", "salt", "mint"}
    assert (of_member[:, :2] == member[:2]).all()
    assert (of_flow[:, 0] % size == flow[0]).all() and 50 < (of_flow[:, 0] >= size).sum() < 150


@pytest.mark.slow
@pytest.mark.parametrize("model", [EatPimModel, WeightedFlowModel])
def test_it_learns_under_the_stock_pipeline_with_a_stopper(corpus, model, tmp_path):
    training, testing, validation = FlowTriplesFactory.from_corpus(corpus, LABELS).split(
        [0.8, 0.1, 0.1], random_state=0
    )
    result = pipeline(
        training=training,
        testing=testing,
        validation=validation,
        model=model,
        model_kwargs={"embedding_dim": 16},
        loss=EatPimLoss,
        negative_sampler=FlowNegativeSampler,
        negative_sampler_kwargs={"num_negs_per_pos": 8},
        optimizer_kwargs={"lr": 0.1},
        training_kwargs={"num_epochs": 8, "batch_size": 64, "use_tqdm": False},
        stopper="early",
        stopper_kwargs={"frequency": 4, "best_model_path": tmp_path / "best.pt", "evaluation_batch_size": 256},
        random_seed=0,
        **QUIET,
    )
    assert result.losses[-1] < result.losses[0] and len(result.stopper.results) == 2
    assert result.get_metric("tail.realistic.adjusted_arithmetic_mean_rank") < 0.5
    found = predict_target(result.model, head="red-0", relation="hasIngredient", triples_factory=training).df
    assert set(found.tail_label[:10]) & set(corpus.flows["red-0"].foods)


@pytest.mark.slow
def test_it_runs_under_hpo_with_the_stock_sampler(corpus):
    training, testing, validation = FlowTriplesFactory.from_corpus(corpus, LABELS).split(
        [0.8, 0.1, 0.1], random_state=0
    )
    result = hpo_pipeline(
        training=training,
        testing=testing,
        validation=validation,
        model=EatPimModel,
        n_trials=1,
        training_kwargs={"num_epochs": 1, "batch_size": 256, "use_tqdm": False},
        negative_sampler_kwargs={"num_negs_per_pos": 1},
        **QUIET,
    )
    assert "model.embedding_dim" in result.study.best_params


@pytest.mark.slow
def test_the_flow_model_is_split_by_recipes_and_beats_popularity_under_the_stock_pipeline(corpus):
    training, testing = FlowTriplesFactory.from_corpus(corpus, layout="flow").split(0.8, random_state=0)
    recipes = [{label.split("/")[0] for label in part.triples[:, 0]} for part in (training, testing)]
    assert len(recipes[1]) == 30 and recipes[0].isdisjoint(recipes[1])
    result = pipeline(
        training=training,
        testing=testing,
        model=FlowModel,
        model_kwargs={"embedding_dim": 16},
        loss="crossentropy",
        negative_sampler=FlowNegativeSampler,
        optimizer_kwargs={"lr": 0.03},
        training_kwargs={"num_epochs": 5, "batch_size": 64, "use_tqdm": False},
        random_seed=0,
        **QUIET,
    )
    assert result.get_metric("tail.realistic.inverse_harmonic_mean_rank") > 0.5, "among 24 foods, chance has 0.16"


def test_a_model_names_the_layout_that_it_needs(factory):
    with pytest.raises(ValueError, match='layout="flow"'):
        FlowModel(triples_factory=factory)

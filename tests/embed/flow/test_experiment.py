import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from pykeen.nn.modules import ConvKBInteraction

from embed.experiment import Experiment
from embed.flow.corpus import FlowGraph
from embed.flow.hidden import Ranks, by_cooccurrence, rank_hidden
from embed.flow.rows import ROWS
from embed.pykeen.baselines import Convolution, TripleGraph
from kg import CookGraph
from kg.core.errors import NotFoundError
from tests.samples import run

pytestmark = pytest.mark.slow


def small(corpus, epochs=1):
    experiment = Experiment(corpus, device="cpu")
    for row, settings in experiment.settings.items():
        experiment.settings[row] = replace(settings, dimension=16, epochs=epochs, batch_size=64, negatives=8)
    return experiment


def mixed(*foods):
    return FlowGraph(foods, (), ("mix",), (tuple(range(len(foods))),))


def test_other_ingredients_are_filtered_and_ties_get_their_expected_rank():
    scores = np.array([[1.0, 9.0, 2.0, 1.0, 1.0], [0.0, 0.0, 0.0, 0.0, 0.0]])
    ranks = rank_hidden(lambda *_: scores, {"dish": mixed("a", "b")}, list("abcde"))
    assert ranks.reciprocals() == pytest.approx([(1 / 2 + 1 / 3 + 1 / 4) / 3, (1 + 1 / 2 + 1 / 3 + 1 / 4) / 4])
    assert ranks.hits(1) == pytest.approx([0, 1 / 4])
    assert ranks.hits(3) == pytest.approx([2 / 3, 3 / 4])


def test_intervals_resample_whole_recipes():
    better = np.repeat([0, 50] * 20, 10)
    apart, together = (Ranks(np.arange(400) // size, better, np.ones(400, int)).estimates(0) for size in (1, 10))
    assert together["hits@1"].low < apart["hits@1"].low < 0.5 < apart["hits@1"].high < together["hits@1"].high
    assert apart["hits@1"].high == pytest.approx(0.5 + 1.96 * 0.025, abs=0.01)


def test_cooccurrence_sums_conditional_probabilities():
    ranker = by_cooccurrence([mixed("a", "b"), mixed("a", "c"), mixed("a", "b", "c")], list("abcd"))
    assert ranker("", mixed("d", "a", "c"))[0, [1, 3]] == pytest.approx([2 / 3 + 1 / 2, 0])


def test_the_split_is_70_15_15_and_follows_the_seed(make_corpus):
    one, again, other = (Experiment(make_corpus(100), seed=seed) for seed in (0, 0, 1))
    assert [len(one.training.flows), len(one.validation), len(one.test)] == [70, 15, 15]
    assert len({*one.training.flows, *one.validation, *one.test}) == 100
    assert one.test == again.test != other.test


@pytest.fixture(scope="module")
def twins(make_corpus):
    """Two experiments that differ in one ingredient of one test recipe. In the second, no other recipe has it."""
    corpus = make_corpus(40)
    one = small(corpus)
    recipe, flow = next(iter(one.test.items()))
    other = small(replace(corpus, flows={**corpus.flows, recipe: replace(flow, foods=("truffle", *flow.foods[1:]))}))
    one.candidates = other.candidates = sorted({*one.candidates, *other.candidates})
    return recipe, one, other


def first_scores(twins, row, protocol):
    recipe, *experiments = twins
    return [each.ranker(row, protocol)[0](recipe, each.test[recipe])[0] for each in experiments]


@pytest.mark.parametrize("row", ROWS)
def test_inductive_scores_do_not_depend_on_the_hidden_ingredient(twins, row):
    one, other = first_scores(twins, row, "inductive")
    assert len(set(one)) > 1
    np.testing.assert_array_equal(one, other)


def test_in_the_papers_protocol_they_do(twins):
    recipe, _, other = twins
    assert "truffle" in other.revealed[recipe]
    assert not np.array_equal(*first_scores(twins, "eatpim", "paper"))


def test_the_papers_protocol_finds_what_it_has_seen(corpus):
    result = small(corpus, epochs=3).run("eatpim", "paper")
    assert result.seen.questions + result.unseen.questions == result.overall.questions
    assert result.seen.questions / result.overall.questions == pytest.approx(0.7, abs=0.15)
    assert result.seen.estimates["mrr"].value > result.unseen.estimates["mrr"].value


def test_the_baselines_never_train_on_the_triple_that_is_asked_for(corpus):
    experiment = small(corpus)
    graph = TripleGraph(experiment.training, experiment.test, experiment.revealed)
    held = min(graph.others[recipe, 0] for recipe in experiment.test)
    from_foods = graph.flow_edges[graph.flow_edges[:, 0] < len(graph.foods)]
    assert from_foods[:, 2].max() < held < graph.flow_edges[:, 2].max()


@pytest.mark.parametrize("row", ["transe", "rotate", "distmult", "complex", "gat"])
def test_the_baselines_learn(make_corpus, row):
    experiment = small(make_corpus(60), epochs=10)
    chance = np.mean(1 / np.arange(1, len(experiment.candidates) - 1))
    assert experiment.run(row, "paper").overall.estimates["mrr"].value > 1.3 * chance


def test_the_convolution_gives_pykeens_own_scores():
    convolution = Convolution(embedding_dim=4, num_filters=3)
    vectors = torch.randn(1, 5, 4), torch.randn(2, 1, 4), torch.randn(2, 1, 4)
    torch.testing.assert_close(convolution(*vectors), ConvKBInteraction.forward(convolution, *vectors))


@pytest.fixture(scope="module")
def store(tmp_path_factory, make_corpus):
    """Graphs in the authors' format, which need no parser."""
    folder = tmp_path_factory.mktemp("graphs")
    corpus = make_corpus(30)
    with (folder / "graphs.jsonl").open("w") as lines:
        for number, flow in enumerate(corpus.flows.values()):
            parts = [
                {f"pred {verb}": [food.replace("_", " ")]} for food, verb in zip(flow.foods, flow.actions, strict=False)
            ]
            print(json.dumps({f"RECIPE_OUTPUT_{number}": {"pred mix": parts}}), file=lines)
    (folder / "ingredients.json").write_text(json.dumps([food.replace("_", " ") for food in corpus.foods]))
    assert run(folder / "store", "ingest", folder / "graphs.jsonl").exit_code == 0
    return folder / "store"


def test_the_command_names_the_protocol_in_its_table(store):
    text = run(store, "evaluate", "--cpu-seconds", 0.2).stdout
    assert "21 training, 5 validation, 4 test" in text
    paper, inductive = text.split("Protocol 'inductive'")
    assert "Protocol 'paper'" in paper
    assert "MRR unseen" in paper
    assert [line.split()[0] for line in inductive.splitlines()[2:]] == ["popularity", "cooccurrence", "eatpim", "slot"]


def test_the_command_gives_json(store):
    lines = run(store, "evaluate", "--row", "cooccurrence", "--format", "jsonl").stdout.splitlines()
    paper, inductive = map(json.loads, lines)
    assert (paper["protocol"], inductive["protocol"]) == ("paper", "inductive")
    assert paper["mrr"] == inductive["mrr"]
    assert paper["mrr"]["low"] <= paper["mrr"]["value"] <= paper["mrr"]["high"]
    assert paper["seen"]["questions"] + paper["unseen"]["questions"] == paper["questions"] == 12
    assert inductive["seen"] is None


def test_an_empty_store_and_an_unknown_row_are_explained(store, tmp_path):
    empty = run(tmp_path / "empty", "evaluate")
    assert empty.exit_code == 1
    assert "cookgraph ingest" in empty.stderr
    with CookGraph(store) as graph, pytest.raises(NotFoundError, match="Nearest: 'transe'"):
        graph.evaluate(["transee"])

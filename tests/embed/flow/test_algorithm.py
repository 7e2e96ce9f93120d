"""The sparse product and the closed forms, against the paper's literal recursion."""

from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from embed.flow.corpus import Corpus, FlowGraph
from embed.flow.learn.eatpim_network import EatPimNetwork, PathNetwork
from embed.flow.learn.loop import seeded
from embed.flow.learn.slot import build
from embed.flow.settings import EatPimSettings, SlotSettings
from embed.flow.shape import node_weights, with_distinct_foods

FOODS = [f"food{n}" for n in range(8)]


@st.composite
def flows(draw):
    """A random DAG in which every node reaches the last. Foods may repeat, and nodes may be used several times."""
    foods = draw(st.lists(st.sampled_from(FOODS), min_size=1, max_size=6))
    equipment = draw(st.lists(st.sampled_from(["pan", "bowl"]), max_size=2))
    actions = draw(st.lists(st.sampled_from(["mix", "fry", "cut"]), min_size=1, max_size=6))
    leaves = len(foods) + len(equipment)
    inputs = [draw(st.sets(st.integers(0, leaves + n - 1), min_size=1, max_size=3)) for n in range(len(actions))]
    for node in sorted(set(range(leaves + len(actions) - 1)).difference(*inputs)):
        inputs[draw(st.integers(max(node - leaves + 1, 0), len(actions) - 1))].add(node)
    return FlowGraph(tuple(foods), tuple(equipment), tuple(actions), tuple(tuple(sorted(each)) for each in inputs))


def recursive_agg(flow, vector, node=None):
    """Algorithm 1, with the last action added."""
    keys = [*flow.foods, *flow.equipment, *flow.actions]
    node = len(keys) - 1 if node is None else node
    action = node - len(flow.foods) - len(flow.equipment)
    if action < 0:
        return vector[keys[node]]
    incoming = [recursive_agg(flow, vector, other) for other in flow.inputs[action]]
    return sum(incoming) / len(incoming) + vector[keys[node]]


def network_of(*graphs, kind=EatPimNetwork):
    pantry = FlowGraph(tuple(FOODS), (), ("mix",), (tuple(range(len(FOODS))),))
    corpus = Corpus({str(n): flow for n, flow in enumerate([*graphs, pantry])}, {})
    with seeded(0):
        network = kind(corpus, EatPimSettings(dimension=6), {})
        network.vectors.table.data = torch.randn_like(network.vectors.table).half().float()
    table = network.vectors.table.detach().double().numpy()
    return network, {key: table[row] for rows in network.layout.rows.values() for key, row in rows.items()}


def swapped(flow, slot, food):
    return replace(flow, foods=(*flow.foods[:slot], food, *flow.foods[slot + 1 :]))


def cosine(a, b):
    return a @ b / np.sqrt((a @ a) * (b @ b))


@settings(max_examples=60, deadline=None)
@given(st.lists(flows(), min_size=1, max_size=3))
def test_a_batch_in_torch_and_a_flow_in_numpy_equal_the_recursion(graphs):
    network, vector = network_of(*graphs)
    numbers = torch.arange(len(graphs))
    outputs = network.layout.spans["outputs"].start + numbers
    triples = torch.stack([network.layout.size + numbers, network.last_actions[numbers], outputs], dim=1)
    scores, model = network.score_hrt(triples).detach().numpy()[:, 0], network.export()
    for n, flow in enumerate(graphs):
        expected = recursive_agg(flow, vector)
        assert scores[n] == pytest.approx(-np.linalg.norm(expected - vector[str(n)]), rel=1e-4)
        np.testing.assert_allclose(model.calculated_output(flow, {}), expected, atol=1e-12)
        np.testing.assert_allclose(model.node_vectors(flow, {})[-1], expected, atol=1e-12)


@settings(max_examples=25, deadline=None)
@given(flows(), st.booleans())
def test_scores_are_the_cosines_of_recomputed_flows(flow, learned):
    network, vector = network_of(flow)
    model = network.export()
    original = vector["0"] if learned else recursive_agg(flow, vector)
    expected = [
        [cosine(recursive_agg(swapped(flow, slot, food), vector), original) for food in FOODS]
        for slot in range(len(flow.foods))
    ]
    arguments = {"candidates": model.candidates(FOODS, {}), "facts": {}, "recipe": "0" if learned else None}
    np.testing.assert_allclose(model.score(flow, **arguments), expected, atol=1e-10)
    np.testing.assert_allclose(model.score(flow, slots=[0], **arguments), expected[:1], atol=1e-10)


@pytest.mark.parametrize("recipe", ["0", None])
def test_the_order_holds_at_the_far_end_of_a_long_chain(recipe):
    steps = 70
    inputs = ((0, 1), *((1, 2 + n) for n in range(steps - 1)))
    flow = FlowGraph(("food0", "food1"), (), ("mix",) * steps, inputs)
    assert node_weights(flow)[0] < 1e-20
    network, vector = network_of(flow)
    with localcontext(prec=120):
        exact = {key: np.array([Decimal(x) for x in values]) for key, values in vector.items()}
        original = exact["0"] if recipe else recursive_agg(flow, exact)
        expected = np.argsort([cosine(recursive_agg(swapped(flow, 0, food), exact), original) for food in FOODS])
    model = network.export()
    gains = model.gain(flow, model.candidates(FOODS, {}), {}, [0], recipe)[0]
    assert np.argsort(gains).tolist() == expected.tolist()


def test_the_loss_is_the_papers():
    flow = FlowGraph(("food0", "food1", "food2"), (), ("cut", "mix"), ((0, 1), (2, 3)))
    network, vector = network_of(flow)
    gamma, calculated = network.settings.margin, recursive_agg(flow, vector)

    def log_sigmoid(x):
        return -np.log1p(np.exp(-x))

    def rows(*vectors):
        return torch.tensor(np.array(vectors))

    corrupted = [recursive_agg(swapped(flow, 1, food), vector) for food in FOODS[3:]]
    expected = (
        -log_sigmoid(gamma - np.linalg.norm(calculated - vector["0"]))
        - log_sigmoid(np.linalg.norm(calculated - vector["1"]) - gamma)
        - np.mean([log_sigmoid(np.linalg.norm(head - vector["0"]) - gamma) for head in corrupted])
    )
    triple = rows(calculated - vector["mix"]), rows(vector["mix"]), rows(vector["0"])
    wrong = rows(vector["1"]), rows(*(vector[food] for food in FOODS[3:]))
    assert network.flow_loss(*triple, rows([0.25]), rows(vector["food1"]), *wrong).item() == pytest.approx(expected)


def test_a_path_is_a_food_and_its_actions_with_no_mean():
    flow = FlowGraph(("food0", "food1"), (), ("cut", "mix", "fry"), ((0,), (1, 2), (3,)))
    network, vector = network_of(flow, kind=PathNetwork)
    heads = network.vectors(network.layout.size + torch.arange(2)).detach().numpy()
    expected = [vector["food0"] + vector["cut"] + vector["mix"], vector["food1"] + vector["mix"]]
    np.testing.assert_allclose(heads, expected, atol=1e-5)


@settings(max_examples=25, deadline=None)
@given(st.lists(flows(), min_size=2, max_size=3), st.sampled_from(["attention", "mean"]), st.booleans())
def test_the_slot_model_is_the_same_in_torch_and_numpy(graphs, aggregation, flow_features):
    corpus = Corpus({str(n): flow for n, flow in enumerate(graphs * 4)}, {})
    network = build(
        corpus, SlotSettings(dimension=8, heads=2, aggregation=aggregation, flow_features=flow_features)
    ).eval()
    with seeded(0):
        for weights in network.parameters():
            weights.data = (weights + 0.3 * torch.randn_like(weights)).half().float()
    model, recipes = network.export(), torch.arange(len(graphs))
    foods = torch.from_numpy(model.vectors(model.foods, {}))
    np.testing.assert_allclose(foods, network.foods(None).detach(), atol=2e-3)
    query_vectors = network.query_vectors(recipes, foods[network.answers[network.slots(recipes)[0]]])
    expected = (network.interaction(query_vectors[:, None], (), foods[None]) + network.priors).detach()
    scores = [model.score(flow, model.candidates(model.foods, {}), {}) for flow in graphs]
    np.testing.assert_allclose(np.concatenate(scores), expected, atol=1e-3)


@settings(max_examples=30, deadline=None)
@given(flows())
def test_merging_repeated_foods_keeps_a_whole_flow(flow):
    merged = with_distinct_foods(flow)
    weights = node_weights(merged)
    assert merged.foods == tuple(dict.fromkeys(flow.foods))
    assert min(weights) > 0
    assert sum(weights[: len(merged.foods) + len(merged.equipment)]) == pytest.approx(1)


def test_a_step_leaves_untouched_rows_alone(corpus):
    network = EatPimNetwork(corpus, EatPimSettings(dimension=8, negatives=2), {})
    before, optimizer = network.vectors.table.detach().clone(), network.optimizer()
    network.batch_loss(torch.tensor([0, 1])).backward()
    optimizer.step()
    moved = (network.vectors.table != before).any(dim=1)[network.layout.spans["outputs"]]
    assert network.vectors.table.grad.is_sparse
    assert moved[:2].all()
    assert moved.sum() <= 4

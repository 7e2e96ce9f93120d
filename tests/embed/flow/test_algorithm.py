"""The sparse product and the closed forms, against the paper's literal recursion."""

from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from embed.common.arrays import unit
from embed.flow.bags import output_term
from embed.flow.corpus import Corpus, FlowGraph, FoodName, Swap
from embed.flow.hidden import by_place
from embed.pykeen import EatPimLoss, EatPimModel, FlowModel, FlowTriplesFactory
from embed.pykeen.results import vectors_of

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


def random_model(corpus, layout, **options):
    """A model whose random table survives being kept in one byte a number, with its factory and its NumPy form."""
    factory = FlowTriplesFactory.from_corpus(corpus, layout=layout)
    kind = FlowModel if layout == "flow" else EatPimModel
    model = kind(triples_factory=factory, embedding_dim=6, random_seed=0, **options).eval()
    entities = model.entity_representations[0]
    entities.table.data = torch.randn_like(entities.table)
    entities.gates.data = torch.randn_like(entities.gates).round(decimals=1) * (layout == "flow")
    vectors = vectors_of(model)
    entities.table.data = torch.from_numpy(vectors.look_up(vectors.terms))
    return model, factory, vectors


def eatpim_of(*graphs, layout="eatpim"):
    """Also returns the vector of each food, tool, action and recipe by its key."""
    pantry = FlowGraph(tuple(FOODS), (), ("mix",), (tuple(range(len(FOODS))),))
    model, factory, vectors = random_model(
        Corpus({str(n): flow for n, flow in enumerate([*graphs, pantry])}, {}), layout
    )
    table = vectors.look_up(vectors.terms).astype(np.float64)
    return model, factory, vectors, {term.split()[1]: row for term, row in zip(vectors.terms, table, strict=True)}


def swapped(flow, slot, food):
    return replace(flow, foods=(*flow.foods[:slot], food, *flow.foods[slot + 1 :]))


def cosine(a, b):
    return a @ b / np.sqrt((a @ a) * (b @ b))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(flows(), min_size=1, max_size=3))
def test_a_batch_in_torch_and_a_flow_in_numpy_equal_the_recursion(graphs):
    model, factory, vectors, vector = eatpim_of(*graphs)
    labels = [(f"{n}/a{len(flow.actions) - 1}", f"action/{flow.actions[-1]}", str(n)) for n, flow in enumerate(graphs)]
    triples = [[factory.entity_to_id[h], factory.relation_to_id[r], factory.entity_to_id[t]] for h, r, t in labels]
    scores = model.score_hrt(torch.tensor(triples)).detach().numpy()[:, 0]
    for n, flow in enumerate(graphs):
        expected = recursive_agg(flow, vector)
        assert scores[n] == pytest.approx(-np.linalg.norm(expected - vector[str(n)]), rel=1e-3)
        nodes, weights = vectors.nodes(flow, {})
        np.testing.assert_allclose([weights @ nodes, vectors.results(flow, {})[-1]], [expected] * 2, atol=1e-5)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(flows(), st.sampled_from(["0", None]))
def test_scores_are_the_cosines_of_recomputed_flows(flow, recipe):
    *_, vectors, vector = eatpim_of(flow)
    original = vector["0"] if recipe else recursive_agg(flow, vector)
    for leaf in range(len(flow.foods)):
        expected = [cosine(recursive_agg(swapped(flow, leaf, food), vector), original) for food in FOODS]
        cosines, gains = vectors.swapped(flow, leaf, vectors.foods(FOODS, {}), {}, recipe)
        np.testing.assert_allclose(cosines, expected, atol=1e-5)
        assert np.diff(cosines[np.argsort(gains)]).min() > -1e-6


@pytest.mark.parametrize("recipe", ["0", None])
def test_the_order_holds_at_the_far_end_of_a_long_chain(recipe):
    steps = 70
    inputs = ((0, 1), *((1, 2 + n) for n in range(steps - 1)))
    flow = FlowGraph(("food0", "food1"), (), ("mix",) * steps, inputs)
    assert flow.node_weights()[0] < 1e-20
    *_, vectors, vector = eatpim_of(flow)
    with localcontext(prec=120):
        exact = {key: np.array([Decimal(x) for x in values]) for key, values in vector.items()}
        original = exact["0"] if recipe else recursive_agg(flow, exact)
        expected = np.argsort([cosine(recursive_agg(swapped(flow, 0, food), exact), original) for food in FOODS])
    _, gains = vectors.swapped(flow, 0, vectors.foods(FOODS, {}), {}, recipe)
    assert np.argsort(gains).tolist() == expected.tolist()


def test_a_learned_output_is_not_used_for_a_recipe_that_has_changed():
    flow = FlowGraph(("food0",), ("pan",), ("fry",), ((0, 1),))
    vectors = eatpim_of(flow)[2]
    np.testing.assert_array_equal(vectors.learned_output("0", flow), vectors.look_up([output_term("0", flow)])[0])
    assert vectors.learned_output("0", replace(flow, equipment=("bowl",))) is None


def test_the_loss_is_the_papers_halved():
    right, wrong = torch.tensor([[-2.0]]), torch.tensor([[-5.0, -9.0]])
    expected = -torch.sigmoid(6 + right).log() - torch.sigmoid(-wrong - 6).log().mean()
    assert EatPimLoss(6).process_slcwa_scores(right, wrong).item() == pytest.approx(expected.item() / 2)


def test_a_path_is_a_food_and_its_actions_with_no_mean():
    flow = FlowGraph(("food0", "food1"), (), ("cut", "mix", "fry"), ((0,), (1, 2), (3,)))
    model, factory, _, vector = eatpim_of(flow, layout="paths")
    heads = model.entity_vectors()[[factory.entity_to_id[label] for label in ("0/i0", "0/i1")]]
    expected = [vector["food0"] + vector["cut"] + vector["mix"], vector["food1"] + vector["mix"]]
    np.testing.assert_allclose(heads, expected, atol=1e-5)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(flows())
def test_places_dishes_and_swaps_are_the_same_in_torch_and_numpy(flow):
    old, new = (FoodName(*[food] * 4) for food in (flow.foods[0], "food7"))
    titles = dict.fromkeys("ab", ("red", "soup"))
    corpus = Corpus(dict.fromkeys("ab", flow), {}, titles=titles, swaps=[Swap(0, flow, 0, old, new)] * 2)
    model, factory, vectors = random_model(corpus, "flow")

    def in_torch(head, relation, tail):
        ids = factory.entity_to_id[head], factory.relation_to_id[relation], factory.entity_to_id[tail]
        return model.score_hrt(torch.tensor([ids])).item()

    places = by_place(vectors, flow.foods, {})("a", flow).diagonal()
    expected = [in_torch(f"a/i{leaf}", "food", f"food/{food}") for leaf, food in enumerate(flow.foods)]
    np.testing.assert_allclose(places, expected, atol=1e-3)
    nodes, weights = vectors.nodes(flow, {})
    dish = unit(weights @ nodes) @ vectors.title(titles["a"])
    assert dish + np.log(1.5) == pytest.approx(in_torch("a", "title", "a/title"), abs=1e-3)
    swap = vectors.names([new], vectors.foods(["food7"], {})) @ vectors.replacements(flow, 0, old, {})
    assert swap[0] + np.log(2.5) == pytest.approx(in_torch("swap/0", "swap", "name/food7/food7"), abs=1e-3)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(flows())
def test_merging_repeated_foods_keeps_a_whole_flow(flow):
    merged = flow.with_distinct_foods()
    weights = merged.node_weights()
    assert merged.foods == tuple(dict.fromkeys(flow.foods))
    assert min(weights) > 0
    assert sum(weights[: len(merged.foods) + len(merged.equipment)]) == pytest.approx(1)

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence

from embed.prn.data import BLANK, ChoiceQuestion, Procedure, WordVectors
from embed.prn.layers import AttentionFlow, BiLSTM, RelationalMemory
from embed.prn.measures import right_answers
from embed.prn.networks import NETWORKS, hinge_loss, traces
from embed.prn.settings import KINDS, SIZES, TASKS, NetworkSettings
from embed.prn.training import Lessons, round_robin, score, train

TINY = NetworkSettings(filters=4, units=8, item_layers=(16,), dropout=0, learning_rate=0.01, margin=0.5, batch_size=16)
WORDS = ("red", "green", "brown", "white", "stir", "the", "pot", "averylongwordwithümlauts")
VECTORS = WordVectors({word: row for row, word in enumerate(WORDS)}, np.random.default_rng(0).normal(size=(8, 6)))
ITEMS, FEATURES = ((0,), (1,), (2,), (3,)), np.eye(7, dtype=np.float32)


def question(task, recipe):
    if task == "ordering":
        return ChoiceQuestion(task, recipe, (), ((0, 1, 2, 3), (3, 2, 1, 0), (1, 0, 2, 3), (0, 2, 1, 3)), 0)
    return ChoiceQuestion(task, recipe, (4, BLANK, 5, 6) if task == "cloze" else (0, 1, 2, 3), ITEMS, 0)


def untrained(kind, settings=TINY):
    torch.manual_seed(0)
    return NETWORKS[kind](settings, VECTORS, 7)


UNEVEN = [
    Procedure(("green brown", "white"), ("green",)),
    Procedure(
        (f"stir the pot {WORDS[7]} green brown", "", "the the the", WORDS[7]), ("a big pot", "brown", "white pot")
    ),
    Procedure(("pot pot brown",), ()),
    Procedure((), ("", "red")),
]


@pytest.mark.parametrize(("kind", "addressed"), [*((kind, False) for kind in KINDS), ("prn", True)])
def test_padding_changes_no_score(kind, addressed):
    network = untrained(kind, replace(TINY, addressed=addressed))
    questions = [question(task, recipe) for task in TASKS for recipe in UNEVEN]
    together = np.array(score(network, FEATURES, questions))
    alone = np.array([score(network, FEATURES, [each])[0] for each in questions])
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together, alone, atol=1e-5)
    assert np.abs(together[0] - together[1]).max() > 1e-4


@pytest.fixture(scope="module")
def colours():
    """All questions look the same, and one word in the recipe says which choice is right."""
    random = np.random.default_rng(0)
    questions = []
    for number in range(176):
        steps = random.integers(4, 8, (3, 3))
        steps[random.integers(3), random.integers(3)] = number % 4
        recipe = Procedure([" ".join(WORDS[row] for row in step) for step in steps], ["pot"])
        questions.append(replace(question("cloze", recipe), answer=number % 4))
    return questions


def trained(kind, settings, training, validation, **options):
    return train(kind, settings, VECTORS, Lessons(FEATURES, lambda random: training, validation), **options)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_each_network_learns_a_task_that_needs_the_text(kind, colours):
    questions = colours
    settings = replace(TINY, epochs=14, patience=4)
    network, _ = trained(kind, settings, questions[:112], questions[112:136])
    test = questions[136:]
    assert right_answers(test, score(network, FEATURES, test)).mean() >= 0.9
    misled = [replace(each, procedure=before.procedure) for before, each in pairwise(questions[135:])]
    assert right_answers(misled, score(network, FEATURES, misled)).mean() <= 0.1


@pytest.mark.slow
def test_training_stops_early_keeps_its_best_epoch_and_repeats(colours):
    questions = colours
    contrary = [replace(each, answer=(each.answer + 1) % 4) for each in questions[112:]]
    settings = replace(TINY, patience=2, dropout=0.1)
    network, epochs = trained("impatient", settings, questions[:64], contrary)
    best = max(epochs, key=lambda epoch: epoch.accuracy)
    assert len(epochs) == best.number + 2
    assert right_answers(contrary, score(network, FEATURES, contrary)).mean() == best.accuracy > epochs[-1].accuracy
    assert trained("impatient", settings, questions[:64], contrary)[1] == epochs


def test_a_time_limit_ends_training(colours):
    questions = colours
    assert len(trained("bidaf", TINY, questions, questions[:4], seconds=0)[1]) == 1


def test_tasks_take_turns_and_every_question_is_taught_once():
    questions = [question(task, recipe) for task in TASKS for recipe in UNEVEN]
    batches = list(round_robin(questions, replace(TINY, batch_size=2), np.random.default_rng(0)))
    assert [{each.task for each in batch} for batch in batches] == [{task} for task in TASKS * 2]
    assert sorted(map(repr, questions)) == sorted(repr(each) for batch in batches for each in batch)


def test_an_ordering_is_scored_alike_wherever_it_is_among_the_choices():
    asked = question("ordering", UNEVEN[1])
    first, second = score(untrained("prn"), FEATURES, [asked, replace(asked, choices=asked.choices[::-1])])
    np.testing.assert_allclose(first, second[::-1], atol=1e-6)


def test_the_bilstm_agrees_with_packed_sequences():
    ours, theirs = BiLSTM(3, 4, layers=2), torch.nn.LSTM(3, 4, 2, batch_first=True, bidirectional=True)
    theirs.load_state_dict(
        {
            f"{name[:-1]}{depth}{suffix}": value
            for layers, suffix in ((ours.onward, ""), (ours.backward, "_reverse"))
            for depth, layer in enumerate(layers)
            for name, value in layer.state_dict().items()
        }
    )
    values, lengths = torch.randn(3, 5, 3), torch.tensor([5, 3, 1])
    last = theirs(pack_padded_sequence(values, lengths, batch_first=True))[1][0]
    torch.testing.assert_close(ours(values, lengths)[1], torch.cat([last[-2], last[-1]], -1))


def test_attention_flow_is_equations_2_and_3():
    flow, words, items = AttentionFlow(4), torch.randn(5, 4), torch.randn(3, 4)
    affinity = torch.stack(
        [torch.stack([flow.weights.flatten() @ torch.cat([r, q, r * q]) for q in items]) for r in words]
    )
    asked, focus = affinity.softmax(1) @ items, affinity.amax(1).softmax(0) @ words
    expected = torch.cat([words, asked, words * asked, words * focus], 1)
    torch.testing.assert_close(flow(words[None], torch.tensor([5]), items[None])[0], expected)


def test_the_loss_is_equation_4():
    loss = hinge_loss(torch.tensor([[0.5, 0.45, 0.7, -1.0], [0.0, 0.9, 0.0, 0.0]]), torch.tensor([0, 1]), 0.1)
    assert float(loss) == pytest.approx((0.05 + 0.3) / 2)


def test_gradients_reach_the_first_step_through_the_memory():
    steps = torch.randn(1, 6, 8, requires_grad=True)
    states, _ = RelationalMemory(8, 2)(torch.randn(1, 3, 8), torch.tensor([3]), steps)
    states[:, -1].square().sum().backward()
    assert steps.grad[0, 0].abs().sum() > 0


def test_a_state_depends_on_the_steps_so_far_and_on_no_later_one():
    first = Procedure(("green brown", "white", "stir"), ("green", "brown white"))
    second = replace(first, steps=("green brown", "pot", "stir"))
    one, other = map(dict(traces(untrained("prn"), [first, second, UNEVEN[1]])).get, (first, second))
    assert (one.states.shape, one.attention.shape) == ((4, 2, 16), (3, 2, 2, 3))
    np.testing.assert_allclose(one.attention.sum(-1), 1, atol=1e-5)
    np.testing.assert_allclose(one.states[:2], other.states[:2], atol=1e-6)
    assert (np.abs(one.states[2:] - other.states[2:]).max((1, 2)) > 1e-4).all()


def test_the_papers_configuration_has_its_sizes():
    network = NETWORKS["prn"](SIZES["paper"], replace(VECTORS, table=np.ones((8, 100))), 2048)
    layers = [layer.out_features for layer in network.items.layers if isinstance(layer, torch.nn.Linear)]
    assert layers == [1024, 512, 256, 128]
    assert next(traces(network, UNEVEN[:1]))[1].states.shape == (3, 1, 200)
    assert score(network, np.eye(7, 2048, dtype=np.float32), [question("ordering", UNEVEN[1])])[0].shape == (4,)

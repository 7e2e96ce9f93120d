from types import SimpleNamespace

import numpy as np
import pytest

from embed.prn.data import BLANK, ChoiceQuestion, Procedure
from embed.prn.measures import estimates, hasty_student, match_steps, right_answers
from embed.prn.questions import QuestionMaker, TrainingSplit, split
from embed.prn.settings import TASKS
from kg import InputError
from kg.prn.encoders import QuestionSet
from kg.prn.training import _questions

STEPS = 6
RECIPES = [Procedure((), (), [(n * STEPS + step,) for step in range(STEPS)]) for n in range(120)]


@pytest.fixture(scope="module")
def items():
    """Row r is step r % 6 of recipe r // 6. The items of a recipe resemble each other, as its photos would."""
    random = np.random.default_rng(0)
    return np.float32(np.repeat(random.normal(size=(120, 6)), STEPS, 0) + random.normal(size=(120 * STEPS, 6)))


def made(items, tasks=TASKS, recipes=RECIPES, count=5, **options):
    return QuestionMaker(items, recipes, **options).make(tasks, count, np.random.default_rng(0))


def test_the_marked_answer_is_the_true_one(items):
    questions = made(items)
    for question in questions:
        right = question.choices[question.answer]
        own = [RECIPES[choice[0] // STEPS] is question.procedure for choice in question.choices]
        assert len(set(question.choices)) == 4
        if question.task == "coherence":
            assert own == [place != question.answer for place in range(4)]
        elif question.task == "cloze":
            filled = [right[0] if row == BLANK else row for row in question.shown]
            assert (filled, sum(own)) == (sorted(filled), 1)
            assert own[question.answer]
        else:
            assert [choice for choice in question.choices if list(choice) == sorted(choice)] == [right]
    for task in TASKS:
        places = np.bincount([question.answer for question in questions if question.task == task])
        assert places / places.sum() == pytest.approx([0.25] * 4, abs=0.06)


@pytest.mark.parametrize("task", ["cloze", "coherence"])
def test_matched_distractors_leave_likeness_no_shortcut(items, task):
    def hasty(questions):
        return right_answers(questions, [hasty_student(items, each) for each in questions]).mean()

    assert hasty(made(items, [task], matched=False)) > 0.55
    # Some true items are closer than any stranger, so chance itself is out of reach.
    assert 0.2 < hasty(made(items, [task])) < 0.38


def test_matched_distractors_come_from_the_same_stage(items):
    assert all(len({row % STEPS for (row,) in each.choices}) == 1 for each in made(items, ["cloze"]))


def test_no_item_crosses_a_split(items):
    parts = split(RECIPES, (0.7, 0.1, 0.2))
    assert [len(part) for part in parts] == [84, 12, 24]
    training_split = TrainingSplit(RECIPES, items, TASKS)
    sets = (
        training_split.epoch_questions(parts[0])(np.random.default_rng(0)),
        training_split.fixed_questions(parts[1]),
        training_split.fixed_questions(parts[2]),
    )
    for recipes, questions in zip(parts, sets, strict=True):
        rows = {row for each in questions for group in (each.shown, *each.choices) for row in group} - {BLANK}
        assert {RECIPES[row // STEPS] for row in rows} == set(recipes)
    assert training_split.fixed_questions(parts[2]) == sets[2]


def test_a_given_question_is_dropped_if_its_distractor_belongs_to_a_held_back_recipe(items):
    bare = [Procedure((), ()) for _ in range(3)]
    fair = ChoiceQuestion("cloze", bare[0], (0, BLANK), ((1,), (99,), (10,)), 0)
    leaky = ChoiceQuestion("cloze", bare[1], (10, BLANK), ((11,), (21,)), 0)
    held_back = ChoiceQuestion("coherence", bare[2], (20, 21, 1), ((20,), (21,), (1,)), 2)
    sides = TrainingSplit(bare, items, TASKS, [fair, leaky, held_back])
    assert sides.epoch_questions(bare[:2])(np.random.default_rng(0)) == [fair]


def test_a_copy_of_a_recipes_own_item_is_never_its_distractor(items):
    items = items.copy()
    items[STEPS : 2 * STEPS] = items[:STEPS]
    questions = made(items, ["cloze", "coherence"], RECIPES[:4], count=20)
    offered = {row // STEPS for each in questions if each.procedure is RECIPES[0] for (row,) in each.choices}
    assert offered == {0, 2, 3}


def test_a_lone_recipe_gives_only_ordering_and_a_short_one_nothing(items):
    assert {question.task for question in made(items, recipes=RECIPES[:1])} == {"ordering"}
    assert made(items, recipes=[Procedure((), (), ((0,), (), (1,), (2,)))]) == []


def test_hasty_student_goes_by_likeness():
    angles = np.array([0.0, 0.2, 0.4, 0.6, 3.0])
    items = np.stack([np.cos(angles), np.sin(angles)], 1).astype(np.float32)
    questions = [
        ChoiceQuestion("cloze", RECIPES[0], (0, BLANK, 2), ((4,), (1,), (3,))),
        ChoiceQuestion("coherence", RECIPES[0], (0, 4, 2, 3), ((0,), (4,), (2,), (3,))),
        ChoiceQuestion("ordering", RECIPES[0], (), ((0, 2, 1, 3), (0, 1, 2, 3), (1, 3, 0, 2))),
    ]
    assert [hasty_student(items, question).argmax() for question in questions] == [1, 1, 1]


def test_matching_items_to_steps_answers_every_task(items):
    questions = made(items, recipes=RECIPES[:10])
    items = np.eye(10 * STEPS, dtype=np.float32)
    scores = [match_steps(items, items[np.ravel(each.procedure.items)], each) for each in questions]
    assert right_answers(questions, scores).all()
    assert np.isfinite(match_steps(items, items[:2], questions[0])).all()


def test_ties_share_the_mark():
    question = ChoiceQuestion("cloze", RECIPES[0], (), ((0,), (1,), (2,), (3,)), 0)
    assert right_answers([question] * 2, [np.zeros(4), np.array([1, 0, 1, 0])]).tolist() == [0.25, 0.5]


def test_repeating_a_recipes_questions_does_not_narrow_the_interval():
    questions, marks = [ChoiceQuestion("cloze", recipe, (), ()) for recipe in RECIPES[:100]], np.arange(100) % 2.0
    once, tenfold = estimates(questions, marks)["cloze"], estimates(questions * 10, np.tile(marks, 10))["cloze"]
    assert (once.low, once.value, once.high) == (tenfold.low, tenfold.value, tenfold.high)
    assert (once.low, once.high) == pytest.approx((0.4, 0.6), abs=0.015)


def test_too_few_unseen_recipes_are_named_as_the_cause():
    recipes = [Procedure(["Mix."] * 4, ["egg"], [(4 * n + step,) for step in range(4)]) for n in range(3)]
    data = QuestionSet("flows", recipes, range(12), SimpleNamespace(features=lambda items: np.eye(12)))
    with pytest.raises(InputError, match="has seen too many"):
        _questions(data, [])

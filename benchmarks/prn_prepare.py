"""Prepares one of the three PRN experiments for `prn_run.py`: features, folds, test questions and untrained baselines.

python benchmarks/prn_prepare.py titles recipeqa/val.json titles.safetensors
python benchmarks/prn_prepare.py flows recipes.jsonl.gz flows.safetensors --recipes 3000
python benchmarks/prn_prepare.py photos photos/recipes.jsonl photos.safetensors
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from prn_experiment import Fold, PrnExperiment

from embed.flow.corpus import Corpus
from embed.flow.settings import EatPimSettings
from embed.prn.data import SHOWN, ChoiceQuestion, Procedure, in_order
from embed.prn.measures import hasty_student, right_answers
from embed.prn.questions import QuestionMaker, TrainingSplit, questions_on, split
from embed.pykeen.training import train_vectors
from kg.core.flow import Flow
from kg.core.progress import silent
from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.prn.encoders import FlowEncoder, QuestionSet, load_vectors
from kg.prn.own_recipes import distinct, flow_questions, photo_questions, step_results
from kg.prn.recipeqa import read_questions
from kg.prn.training import siglip_scores
from kg.readers import read
from kg.workspace.subgraphs import facts_of, graph_of

FOLDS = 3


def titles(source: Path, knowledge: Knowledge) -> PrnExperiment:
    """Textual cloze. The same 15% of the recipes validate every fold, so that tuning sees no test question."""
    data = read_questions([source], "titles", ["cloze"], knowledge.lexicon)
    first, validation, last = split(data.recipes, (0.65, 0.15, 0.2))
    tests = split(first + last, [1] * FOLDS)
    return experiment(data, [(without(first + last, test), validation, test) for test in tests])


def flows(source: Path, knowledge: Knowledge, count: int) -> PrnExperiment:
    """The three tasks on flow vectors, from an EaT-PIM model that has seen the training recipes alone."""
    found = distinct(islice((flow for flow in parsed(source, knowledge) if len(step_results(flow)) >= SHOWN), count))
    shares = (0.7, 0.1, 0.2)
    training = split(range(len(found)), shares)[0]
    foods = {ingredient.food for number in training for ingredient in found[number].ingredients}
    corpus = Corpus(
        {str(number): graph_of(found[number]) for number in training},
        {food.key: facts_of(food, knowledge) for food in sorted(foods)},
    )
    data = flow_questions(found, FlowEncoder(train_vectors(corpus, "eatpim", EatPimSettings(), None)[0], knowledge))
    return experiment(data, [split(data.recipes, shares)])


def photos(source: Path, knowledge: Knowledge) -> PrnExperiment:
    """The three tasks on photos, cross-validated."""
    data = photo_questions(distinct(parsed(source, knowledge)))
    tests = split(data.recipes, [1] * FOLDS)
    return experiment(data, [(*split(without(data.recipes, test), (0.8, 0.2)), test) for test in tests])


def without(recipes: Sequence[Procedure], others: Sequence[Procedure]) -> list[Procedure]:
    return [recipe for recipe in recipes if recipe not in others]


def parsed(source: Path, knowledge: Knowledge) -> Iterator[Flow]:
    """The flows of the recipes that have enough steps."""
    recipes = (each for each in read([source]) if isinstance(each, Recipe) and len(each.steps) >= SHOWN)
    return FlowParser(knowledge).parse(recipes)


def experiment(data: QuestionSet, folds: Sequence[Sequence[list[Procedure]]]) -> PrnExperiment:
    """Each fold is the recipes for training, validation and the test."""
    sides = TrainingSplit(data.recipes, data.features, data.tasks, data.given)
    return PrnExperiment(sides, load_vectors(), [fold(data, sides, *parts) for parts in folds])


def fold(
    data: QuestionSet,
    sides: TrainingSplit,
    training: list[Procedure],
    validation: list[Procedure],
    test: list[Procedure],
) -> Fold:
    """The test, and two controls: the same questions on the wrong recipe, and questions with random distractors."""
    tests = {"test": questions_on(test, data.given) if data.given else sides.fixed_questions(test)}
    tests["wrong recipe"] = with_wrong_recipes(tests["test"], test)
    if not data.given:
        count = round(len(tests["test"]) / len(test) / len(data.tasks))
        maker = QuestionMaker(data.features, test, matched=False)
        tests["random distractors"] = maker.make(data.tasks, count, np.random.default_rng(1))
    methods = {"hasty": lambda questions: [hasty_student(data.features, each) for each in questions]}
    if data.medium == "photos":
        methods["siglip"] = lambda questions: siglip_scores(data, questions, silent)
    untrained = {
        method: {name: right_answers(questions, scores(questions)).tolist() for name, questions in tests.items()}
        for method, scores in methods.items()
    }
    return Fold(training, validation, tests, untrained)


def with_wrong_recipes(questions: Sequence[ChoiceQuestion], recipes: list[Procedure]) -> list[ChoiceQuestion]:
    """What a model still gets right here, it does not get from the text."""
    shuffled = in_order(recipes, np.random.default_rng(0).permutation(len(recipes)))
    other = dict(zip(shuffled, shuffled[1:] + shuffled[:1], strict=True))
    return [replace(question, procedure=other[question.procedure]) for question in questions]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("experiment", choices=["titles", "flows", "photos"])
    parser.add_argument("source", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--recipes", type=int, default=3000, help="how many to use, for flows")
    arguments = parser.parse_args()
    prepare = {"titles": titles, "flows": partial(flows, count=arguments.recipes), "photos": photos}
    prepared = prepare[arguments.experiment](arguments.source, Knowledge(load_lexicon()))
    prepared.save(arguments.output)
    print(f"{len(prepared.sides.procedures)} recipes, {len(prepared.sides.items)} items")


if __name__ == "__main__":
    main()

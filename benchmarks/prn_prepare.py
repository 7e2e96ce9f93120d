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
from embed.prn.data import SHOWN, TASKS, ChoiceQuestion
from embed.prn.measures import right_answers
from embed.prn.questions import QuestionMaker, split
from embed.prn.splits import TrainingSplit
from embed.prn.untrained import hasty_student
from embed.pykeen.training import train_vectors
from kg.core.flow import Flow
from kg.core.progress import silent
from kg.core.recipe import Recipe
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import load_lexicon
from kg.parse.parser import FlowParser
from kg.prn.answering import siglip_scores
from kg.prn.encoders import MiniLm, ResNet
from kg.prn.features import photo_features, text_features
from kg.prn.own_recipes import FlowFeatures, distinct, flow_questions, photo_questions, step_results
from kg.prn.question_set import QuestionSet
from kg.prn.recipeqa import read_questions
from kg.prn.state_labels import StateLabeller
from kg.prn.words import load_vectors
from kg.readers import read
from kg.workspace.subgraphs import facts_of, graph_of

FOLDS = 3


def titles(source: Path, knowledge: Knowledge) -> PrnExperiment:
    """Textual cloze. The same 15% of the recipes validate every fold, so that tuning sees no test question."""
    question_set, _ = read_questions([source], "titles", ["cloze"], knowledge.lexicon)
    library = question_set.library(load_vectors(), partial(text_features, encoder=MiniLm()))
    training_split = TrainingSplit(library, ["cloze"], question_set.questions())
    first, validation, last = split(range(len(question_set.recipes)), (0.65, 0.15, 0.2))
    parts = split(first + last, [1] * FOLDS)
    folds = [fold(question_set, training_split, sorted({*first, *last} - {*test}), validation, test) for test in parts]
    return PrnExperiment(library, ["cloze"], list(training_split.given), folds)


def flows(source: Path, knowledge: Knowledge, count: int) -> PrnExperiment:
    """The three tasks on flow vectors, from an EaT-PIM model that has seen the training recipes alone."""
    found = distinct(islice((flow for flow in parsed(source, knowledge) if len(step_results(flow)) >= SHOWN), count))
    training, validation, test = split(range(len(found)), (0.7, 0.1, 0.2))
    foods = {ingredient.food for number in training for ingredient in found[number].ingredients}
    corpus = Corpus(
        {str(number): graph_of(found[number]) for number in training},
        {food.key: facts_of(food, knowledge) for food in sorted(foods)},
    )
    question_set = flow_questions(found, StateLabeller(knowledge.lexicon))
    library = question_set.library(
        load_vectors(), FlowFeatures(found, train_vectors(corpus, "eatpim", EatPimSettings(), None)[0], knowledge)
    )
    return PrnExperiment(
        library, list(TASKS), [], [fold(question_set, TrainingSplit(library, TASKS), training, validation, test)]
    )


def photos(source: Path, knowledge: Knowledge) -> PrnExperiment:
    """The three tasks on photos, cross-validated."""
    question_set = photo_questions(distinct(parsed(source, knowledge)))
    library = question_set.library(load_vectors(), partial(photo_features, encoder=ResNet()))
    everything, folds = range(len(question_set.recipes)), []
    for test in split(everything, [1] * FOLDS):
        training, validation = split(sorted({*everything} - {*test}), (0.8, 0.2))
        folds.append(fold(question_set, TrainingSplit(library, TASKS), training, validation, test))
    return PrnExperiment(library, list(TASKS), [], folds)


def parsed(source: Path, knowledge: Knowledge) -> Iterator[Flow]:
    """The flows of the recipes that have enough steps."""
    recipes = (each for each in read([source]) if isinstance(each, Recipe) and len(each.steps) >= SHOWN)
    return FlowParser(knowledge).parse(recipes)


def fold(
    question_set: QuestionSet,
    training_split: TrainingSplit,
    training: list[int],
    validation: list[int],
    test: list[int],
) -> Fold:
    """The test, and two controls: the same questions on the wrong recipe, and questions with random distractors."""
    tests = {"test": training_split.test(test)}
    tests["wrong recipe"] = with_wrong_recipes(tests["test"], test)
    if not training_split.given:
        count = round(len(tests["test"]) / len(test) / len(training_split.tasks))
        maker = QuestionMaker(training_split.library, test, matched=False)
        tests["random distractors"] = maker.make(training_split.tasks, count, np.random.default_rng(1))
    methods = {"hasty": lambda questions: [hasty_student(training_split.library.items, each) for each in questions]}
    if question_set.medium == "photos":
        methods["siglip"] = lambda questions: siglip_scores(question_set, questions, silent)
    untrained = {
        method: {name: right_answers(questions, scores(questions)).tolist() for name, questions in tests.items()}
        for method, scores in methods.items()
    }
    return Fold(training, validation, tests, untrained)


def with_wrong_recipes(questions: Sequence[ChoiceQuestion], recipes: list[int]) -> list[ChoiceQuestion]:
    """What a model still gets right here, it does not get from the text."""
    shuffled = np.random.default_rng(0).permutation(recipes).tolist()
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
    experiment = prepare[arguments.experiment](arguments.source, Knowledge(load_lexicon()))
    experiment.save(arguments.output)
    print(f"{len(experiment.library.procedures)} recipes, {len(experiment.library.items)} items")


if __name__ == "__main__":
    main()

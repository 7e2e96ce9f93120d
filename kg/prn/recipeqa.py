"""Reads RecipeQA (Yagcioglu et al., 2018) as it comes: `SPLIT.json` and `images/images-qa/SPLIT/images-qa/`."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from embed.prn.data import TASKS, Task
from kg.core.errors import InputError
from kg.foods.names import Foods
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.prn.question_set import GivenQuestion, Item, Medium, QuestionRecipe, QuestionSet, task_name

PLACEHOLDER = "@placeholder"
SPLITS = ("train", "val", "test")
Record = dict[str, Any]
_TASKS: dict[str, tuple[Task, Medium]] = {task_name(task, "photos"): (task, "photos") for task in TASKS}
_TASKS["textual_cloze"] = ("cloze", "titles")


def split_file(folder: Path, split: str) -> Path | None:
    """The file of a split in a RecipeQA folder, plain or compressed."""
    return next((path for path in (folder / f"{split}.json", folder / f"{split}.json.gz") if path.is_file()), None)


def is_recipeqa(path: Path) -> bool:
    """Whether a path is RecipeQA's folder or one of its files, rather than recipes."""
    if os.path.isdir(path):  # noqa: PTH112 - Path raises on a recipe's title that is too long for a file name
        return any(file and is_recipeqa(file) for file in (split_file(path, split) for split in SPLITS))
    if not path.name.endswith((".json", ".json.gz")) or not path.is_file():
        return False
    return b'"choice_list"' in _content(path, 1 << 20)


def read_questions(
    files: Sequence[Path], medium: Medium, tasks: Collection[Task], lexicon: Lexicon, images: Path | None = None
) -> tuple[QuestionSet, list[list[int]]]:
    """The questions of those tasks, and for each file the numbers of the recipes that it adds."""
    recipes: dict[str, QuestionRecipe] = {}
    numbers: dict[str, int] = {}
    asked: list[GivenQuestion] = []
    parts = []
    for file in files:
        before = len(recipes)
        item: Callable[[str], Item] = _photo_finder(file, images) if medium == "photos" else str
        for place, record in _records(file):
            try:
                task, own_medium = _task(record)
                wanted = own_medium == medium and task in tasks
                # Visual questions give all of a recipe's titles, from which more textual questions can be made.
                if wanted or medium == "titles":
                    name = _text(record["recipe_id"])
                    recipes[name] = _recipe(record, medium, lexicon, recipes.get(name))
                    number = numbers.setdefault(name, len(numbers))
                if wanted:
                    asked.append(_asked(record, task, number, item, default_id=str(place)))
            except (KeyError, TypeError, ValueError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise InputError(f"Question {place} of {file} is not in RecipeQA's form: {cause}.") from error
        parts.append(list(range(before, len(recipes))))
    return QuestionSet(medium, tuple(recipes.values()), tuple(asked)), parts


def media_of(file: Path) -> set[Medium]:
    """What the questions of a file show."""
    return {_TASKS[name][1] for _, record in _records(file) if (name := str(record.get("task"))) in _TASKS}


def entities_in(steps: Sequence[str], lexicon: Lexicon) -> tuple[str, ...]:
    """The foods that the steps name, in order of first mention. "Fry" is a verb, and "butter" may be either."""
    foods, actions = lexicon.view(Foods), lexicon.view(Actions)
    found = ((step[span.start : span.end].lower(), span.food.name) for step in steps for span in foods.find(step))
    return tuple(dict.fromkeys(name for words, name in found if words == name or not actions.key(words)))


def _content(file: Path, limit: int = -1) -> bytes:
    try:
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as stream:
            return stream.read(limit)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}.") from error


def _records(file: Path) -> Iterator[tuple[int, Record]]:
    try:
        document = json.loads(_content(file))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not valid JSON: {error}.") from error
    records = document.get("data", [document]) if isinstance(document, dict) else document
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise InputError(f'{file} is not in RecipeQA\'s form: {{"data": [question, ...]}}.')
    return enumerate(records, 1)


def _task(record: Record) -> tuple[Task, Medium]:
    if record["task"] not in _TASKS:
        raise ValueError(f"its task is {record['task']!r}, not one of {', '.join(_TASKS)}")
    return _TASKS[record["task"]]


def _recipe(record: Record, medium: Medium, lexicon: Lexicon, known: QuestionRecipe | None) -> QuestionRecipe:
    context = _list(record["context"], "context")
    if not context or not all(isinstance(step, dict) for step in context):
        raise ValueError("its context is not a list of steps")
    titles = [_text(step.get("title") or "").strip() for step in context]
    if known is None:
        steps = tuple(_text(step["body"] or "") for step in context)
        if medium == "photos":
            # Only here may a model read the titles: in textual cloze they are the answers.
            steps = tuple(f"{title}. {body}" if title else body for title, body in zip(titles, steps, strict=True))
        known = QuestionRecipe(record["recipe_id"], steps, entities_in(steps, lexicon))
    if medium == "titles" and any(titles):
        return replace(known, items=tuple((title,) if title else () for title in titles))
    return known


def _asked(record: Record, task: Task, recipe: int, item: Callable[[str], Item], default_id: str) -> GivenQuestion:
    listed = _list(record["choice_list"], "choice_list")
    names = [[_text(name) for name in (_list(one, "choice") if task == "ordering" else [one])] for one in listed]
    shown = [] if task == "ordering" else [_text(name) for name in _list(record["question"], "question")]
    if len(names) < 2:
        raise ValueError("it has fewer than two choices")
    if task == "ordering" and (len(names[0]) < 2 or len(set(map(len, names))) > 1):
        raise ValueError("its orderings are not of one length, of two or more")
    if task != "ordering" and (len(shown) < 2 or shown.count(PLACEHOLDER) != (task == "cloze")):
        raise ValueError(f"it must show two or more items, with {'one' if task == 'cloze' else 'no'} {PLACEHOLDER}")
    answer = record.get("answer")
    if answer is not None and (type(answer) is not int or not 0 <= answer < len(names)):
        raise ValueError(f"its answer, {answer!r}, is not the index of a choice")
    return GivenQuestion(
        str(record.get("qid", default_id)),
        task,
        recipe,
        tuple(None if name == PLACEHOLDER else item(name) for name in shown),
        tuple(tuple(map(item, choice)) for choice in names),
        answer,
    )


def _photo_finder(file: Path, images: Path | None) -> Callable[[str], Path]:
    """Finds a photo by name. A distractor may lie in the folder of another split."""
    roots = [images] if images else [file.parent / "images", file.parent]
    inner = [Path("images-qa", split, "images-qa") for split in sorted(SPLITS, key=lambda s: s not in file.name)]
    folders = [root / folder for root in roots for folder in (*inner, Path()) if (root / folder).is_dir()]

    @cache
    def find(name: str) -> Path:
        for folder in folders:
            if (folder / name).is_file():
                return folder / name
        raise InputError(
            f"{file} names the photo {name}, which is not under {roots[0]}. "
            "Give the photos' folder with --images, or use --items titles for textual cloze."
        )

    return find


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{str(value)[:40]} should be text")
    return value


def _list(value: object, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError(f"its {name} should be a list")
    return value

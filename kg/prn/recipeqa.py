"""Reads RecipeQA (Yagcioglu et al., 2018) as it comes: `SPLIT.json` and `images/images-qa/SPLIT/images-qa/`."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from embed.prn.data import BLANK, ChoiceQuestion, Procedure
from embed.prn.settings import TASKS, Task
from kg.core import InputError, Progress, silent
from kg.foods.names import Foods
from kg.lexicon.loading import Actions, Lexicon
from kg.prn.encoders import MiniLm, QuestionSet, ResNet, task_name

PLACEHOLDER = "@placeholder"
SPLITS = ("train", "val", "test")
Record = dict[str, Any]
RowOf = Callable[[str], int]
Kind = TypeVar("Kind")
_TASKS: dict[str, tuple[Task, str]] = {task_name(task, "photos"): (task, "photos") for task in TASKS}
_TASKS["textual_cloze"] = ("cloze", "titles")


def files_among(sources: Sequence[object], splits: Sequence[Sequence[str]]) -> list[Path]:
    """RecipeQA's files, or none if the sources are recipes. Of a folder, the first of `splits` that is all there."""
    path = next(filter(_is_recipeqa, (Path(each) for each in sources if isinstance(each, str | os.PathLike))), None)
    if path and len(sources) > 1:
        raise InputError(f"{path} is in RecipeQA's form, and cannot be joined with other sources. Name it alone.")
    if not path or not path.is_dir():
        return [path] if path else []
    there = _split_files(path)
    for names in splits:
        if there.keys() >= set(names):
            return [there[name] for name in names]
    raise InputError(f"{path} has no {' or '.join(dict.fromkeys(f'{names[0]}.json' for names in splits))}.")


def _split_files(folder: Path) -> dict[str, Path]:
    return {name: file for end in (".json.gz", ".json") for name in SPLITS if (file := folder / (name + end)).is_file()}


def _is_recipeqa(path: Path) -> bool:
    if os.path.isdir(path):  # noqa: PTH112 - Path raises on a recipe's title that is too long for a file name
        return any(map(_is_recipeqa, _split_files(path).values()))
    return path.name.endswith((".json", ".json.gz")) and path.is_file() and b'"choice_list"' in _content(path, 1 << 20)


def read_questions(
    files: Sequence[Path],
    medium: str | None,
    tasks: Sequence[str],
    lexicon: Lexicon,
    images: Path | None = None,
    progress: Progress = silent,
) -> QuestionSet:
    """The questions of some tasks, or of all. Unless told, those that show photos if there are any."""
    medium = medium or ("photos" if "photos" in media_of(files[0]) else "titles")
    if medium == "flows":
        raise InputError("RecipeQA's questions show photos or titles, not flow vectors. Name recipes instead.")
    recipes: dict[str, Procedure] = {}
    rows: dict[Path | str, int] = {}
    given, parts = [], []
    for file in files:
        before, item = len(recipes), _photo_finder(file, images) if medium == "photos" else str

        def row(name: str, item: Callable[[str], Path | str] = item) -> int:
            return rows.setdefault(item(_typed(name, str, "item")), len(rows))

        for place, record in _records(file):
            try:
                if record["task"] not in _TASKS:
                    raise ValueError(f"its task is {record['task']!r}, not one of {', '.join(_TASKS)}")
                task, shows = _TASKS[record["task"]]
                wanted = shows == medium and task in (tasks or TASKS)
                # Visual questions give all of a recipe's titles, from which more textual questions can be made.
                if wanted or medium == "titles":
                    recipe = _recipe(record, medium, lexicon, recipes, row)
                if wanted:
                    given.append(_question({"qid": place} | record, task, recipe, row))
            except (KeyError, TypeError, ValueError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise InputError(f"Question {place} of {file} is not in RecipeQA's form: {cause}.") from error
        parts.append(list(recipes.values())[before:])
    if not given:
        raise InputError(f"{files[0]} has no {' or '.join(tasks) or 'such'} questions that show {medium}.")
    present = tuple(task for task in TASKS if any(question.task == task for question in given))
    encoder = ResNet(progress) if medium == "photos" else MiniLm(progress)
    return QuestionSet(medium, list(recipes.values()), list(rows), encoder, present, given, parts)


def media_of(file: Path) -> set[str]:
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


def _recipe(record: Record, medium: str, lexicon: Lexicon, known: dict[str, Procedure], row: RowOf) -> Procedure:
    """Return the record's recipe, which joins the `known` ones if it is new."""
    name, context = _typed(record["recipe_id"], str, "recipe_id"), _typed(record["context"], list, "context")
    if not context or not all(isinstance(step, dict) for step in context):
        raise ValueError("its context is not a list of steps")
    titles = [_typed(step.get("title") or "", str, "title").strip() for step in context]
    if name not in known:
        steps = tuple(_typed(step["body"] or "", str, "body") for step in context)
        if medium == "photos":
            # Only here may a model read the titles: in textual cloze they are the answers.
            steps = tuple(f"{title}. {body}" if title else body for title, body in zip(titles, steps, strict=True))
        known[name] = Procedure(steps, entities_in(steps, lexicon), name=name)
    if medium == "titles" and any(titles):
        known[name].items = [(row(title),) if title else () for title in titles]
    return known[name]


def _question(record: Record, task: Task, recipe: Procedure, row: RowOf) -> ChoiceQuestion:
    listed = _typed(record["choice_list"], list, "choice_list")
    names = [_typed(one, list, "choice") if task == "ordering" else [one] for one in listed]
    shown = [] if task == "ordering" else _typed(record["question"], list, "question")
    if len(names) < 2:
        raise ValueError("it has fewer than two choices")
    if task == "ordering" and (len(names[0]) < 2 or len(set(map(len, names))) > 1):
        raise ValueError("its orderings are not of one length, of two or more")
    if task != "ordering" and (len(shown) < 2 or shown.count(PLACEHOLDER) != (task == "cloze")):
        raise ValueError(f"it must show two or more items, with {'one' if task == 'cloze' else 'no'} {PLACEHOLDER}")
    rows = tuple(BLANK if name == PLACEHOLDER else row(name) for name in shown)
    choices, answer = tuple(tuple(map(row, one)) for one in names), record.get("answer")
    if answer is not None and (type(answer) is not int or not 0 <= answer < len(names)):
        raise ValueError(f"its answer, {answer!r}, is not the index of a choice")
    return ChoiceQuestion(task, recipe, rows, choices, answer, str(record["qid"]))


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


def _typed(value: object, kind: type[Kind], name: str) -> Kind:
    if not isinstance(value, kind):
        raise TypeError(f"its {name} should be {'text' if kind is str else 'a list'}, not {str(value)[:40]}")
    return value

"""Adapted recipes as Markdown: on standard output, or as a folder of files."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path, PurePath
from urllib.parse import quote

from kg.cli.output import counted, is_jsonl, say, say_records, say_table, visible, without_skipped
from kg.core.outputs import write_output
from kg.core.recipe import Skipped, SubRecipe
from kg.diets.references import is_address
from kg.diets.verdicts import REMINDER
from kg.substitute.answers import Adaptation, Unsolved
from kg.substitute.goals import nutrient_amount, nutrient_name

_PAGES = (".md", ".cook", ".json", ".html", ".txt", ".org")
_NOTABLE_CHANGE = 0.05


def say_adaptations(items: Iterable[Adaptation | Skipped], folder: Path | None) -> None:
    """Print each recipe; or write each into a folder, and print what is left to do in it."""
    rows = []
    for number, item in enumerate(without_skipped(items, "There is no recipe to adapt in what was named.")):
        if folder:
            path, verdicts = _write(item, folder), [left.verdict for left in item.unsolved]
            say_records([item.to_json() | {"file": path}])
            rows.append((path.name, len(item.swaps), verdicts.count("conflict"), verdicts.count("unknown")))
        elif is_jsonl():
            say_records([item])
        else:
            say("\n" * bool(number) + _markdown(item))
    if rows:
        say_table(("file", "swapped", "not solved", "to check"), rows)
        say(f"\nWrote {counted(len(rows), 'recipe')} to {folder}. Each file opens with what is left. {REMINDER}")


def _write(adaptation: Adaptation, folder: Path) -> Path:
    """Write a recipe under a free name. A file with other content may be the original, or hold the cook's changes."""
    text = _markdown(adaptation, folder) + "\n"
    name = "-".join(re.findall(r"[^\W_]+", adaptation.flow.recipe.title.casefold()))[:60] or "recipe"
    paths = (folder / (f"{name}-{number}.md" if number > 1 else f"{name}.md") for number in count(1))
    path = next(path for path in paths if not path.exists() or (path.is_file() and path.read_bytes() == text.encode()))
    folder.mkdir(parents=True, exist_ok=True)
    write_output(path, text, overwrite=True)
    return path


def _markdown(adaptation: Adaptation, folder: Path | None = None) -> str:
    """Return the recipe, ready to print: first what is not solved, last what was changed. It is to lie in `folder`."""
    from kg.readers.change_report import mark  # The readers are slow to import.

    recipe = adaptation.flow.recipe
    ingredients, steps, notes = [*recipe.ingredients], [*recipe.steps], [*recipe.notes]
    notes += [f"From {recipe.url}"] if recipe.url else []
    for link in recipe.sub_recipes:
        texts, index = (steps, link.step) if link.line is None and steps else (ingredients, link.line)
        texts[-1 if index is None else index] = _linked(texts[-1 if index is None else index], link, folder)
    lines = [f"# {recipe.title or 'Recipe'}\n"]
    lines += (f"> {_flag(left)}: {left.text}: {left.why}\n" for left in adaptation.unsolved)
    if similar := ", ".join(each.title for each in adaptation.similar):
        lines.append(f"> Similar stored recipes that are clear: {similar}.\n")
    facts = {"Servings": recipe.servings, "Author": recipe.author, "License": recipe.license}
    lines += (f"{name}: {text}\n" for name, text in facts.items() if text)
    on_line = {left.line: f" [{_flag(left)}]" for left in reversed(adaptation.unsolved)}
    on_step = {left.step: f" [{_flag(left)}]" for left in reversed(adaptation.unsolved)}
    lines += ["## Ingredients\n", *(f"- {line}{on_line.get(n, '')}" for n, line in enumerate(ingredients))]
    if steps:
        lines += ["\n## Steps\n", *(f"{n + 1}. {step}{on_step.get(n, '')}" for n, step in enumerate(steps))]
    if kept := (*notes, *(each.text for each in recipe.unread)):
        lines += ["\n## Notes\n", *(f"- {note}" for note in kept)]
    report = [visible(f"- {note}") for note in _report(adaptation) if note not in notes]
    return visible("\n".join([*lines, f"\n## Changes\n\n{mark(report)}\n", *report]), keep="\n")


def _linked(text: str, link: SubRecipe, folder: Path | None) -> str:
    """Write a link into a text. Printed text may be saved anywhere, so its links keep their whole paths."""
    target = link.target
    if not is_address(target):
        path = PurePath(os.path.relpath(target, folder) if folder and target.startswith("/") else target)
        # The reader takes a link to any other kind of file for a picture or a download.
        target = quote((path if path.suffix in _PAGES or " " in path.suffix else path.with_suffix("")).as_posix())
    name = re.sub(r"[][]", "", link.name or PurePath(link.target).stem)
    linked, found = re.subn(re.escape(name), lambda words: f"[{words[0]}]({target})", text, count=1, flags=re.I)
    label = f"{name} recipe" if is_address(target) else name
    return linked if found and not is_address(target) else f"{text} ([{label}]({target}))"


def _flag(left: Unsolved) -> str:
    return "NOT SOLVED" if left.verdict == "conflict" else "CHECK"


def _report(adaptation: Adaptation) -> Iterator[str]:
    for swap in adaptation.swaps:
        chosen = swap.suggestions[0]
        yield f"Swapped: {swap.line} -> {chosen.name} ({chosen.confidence} confidence)."
    if change := adaptation.nutrition:
        figures = (
            f"{nutrient_name(key)} {nutrient_amount(key, old)} -> {nutrient_amount(key, new)}"
            for key, old in change.before.items()
            if abs((new := change.after.get(key, 0)) - old) > _NOTABLE_CHANGE * old
        )
        whole = "a serving" if change.per == "serving" else "the whole dish"
        yield f"Estimated nutrition of {whole}: {', '.join(figures) or 'much the same'}."
    yield from adaptation.notes
    if adaptation.saved_as:
        yield f"Saved as {adaptation.saved_as}."

"""Adapted recipes as Markdown: on standard output, or as a folder of files."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from kg.cli.output import counted, exit_if_skipped, say, say_json, say_table, tell, visible
from kg.core.errors import InputError
from kg.core.recipe import Skipped
from kg.substitute.answers import Adaptation


def say_adaptations(items: Iterable[Adaptation | Skipped], form: str, folder: Path | None) -> None:
    """Print each recipe; or write each into a folder, and print what is left to do in it."""
    from kg.diets.verdicts import REMINDER

    rows, done, skipped = [], 0, 0
    for item in items:
        if isinstance(item, Skipped):
            tell(f"Skipped {item}")
            skipped += 1
            continue
        path = folder and _write(item, folder)
        if form == "jsonl":
            say_json(item.to_json() | ({"file": str(path)} if path else {}))
        elif path:
            verdicts = [left.verdict for left in item.unsolved]
            rows.append((path.name, len(item.swaps), verdicts.count("conflict"), verdicts.count("unknown")))
        else:
            say("\n" * bool(done) + _markdown(item))
        done += 1
    if not done and not skipped:
        raise InputError("There is no recipe to adapt in what was named.")
    if rows:
        say_table(("file", "swapped", "not solved", "to check"), rows)
        say(f"\nWrote {counted(done, 'recipe')} to {folder}. Each file's notes name what is left. {REMINDER}")
    exit_if_skipped(skipped, done)


def _write(adaptation: Adaptation, folder: Path) -> Path:
    """A file with other content keeps its name: it may be the original, or hold the cook's own changes."""
    content = (_markdown(adaptation) + "\n").encode()
    name = "-".join(re.findall(r"[^\W_]+", adaptation.flow.recipe.title.casefold()))[:60] or "recipe"
    paths = (folder / (f"{name}-{number}.md" if number > 1 else f"{name}.md") for number in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _markdown(adaptation: Adaptation) -> str:
    """The recipe, ready to print, and then what was changed and what was not."""
    recipe = adaptation.flow.recipe
    lines = [f"# {recipe.title or 'Recipe'}\n\n## Ingredients\n", *(f"- {line}" for line in recipe.ingredients)]
    if recipe.steps:
        lines += ["\n## Steps\n", *(f"{number}. {step}" for number, step in enumerate(recipe.steps, 1))]
    lines += ["\n## Notes\n", *(f"- {note}" for note in _notes(adaptation))]
    return visible("\n".join(lines), keep="\n")


def _notes(adaptation: Adaptation) -> Iterator[str]:
    for swap in adaptation.swaps:
        chosen = swap.suggestions[0]
        yield f"Swapped: {swap.line} -> {chosen.name} ({chosen.confidence} confidence). {chosen.tip or ''}".rstrip()
    for left in adaptation.unsolved:
        yield f"{'NOT SOLVED' if left.verdict == 'conflict' else 'CHECK'}: {left.text}: {left.why}"
    yield from adaptation.notes
    if adaptation.saved_as:
        yield f"Saved as {adaptation.saved_as}."

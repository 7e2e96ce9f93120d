"""What commands print: results on standard output; progress, warnings and errors on standard error.

A command gives its results twice: to `say` and `say_table` for people, and to `say_records` for programs. Only one of
the two is printed, by `--format`.
"""

import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from typing import Any, TypeVar

import click

from kg.core import InputError, Progress, Skipped, log, silent
from kg.core.files import write_output

Value = TypeVar("Value")

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str, keep: str = "") -> str:
    """Users' text with nothing left in it that a terminal would obey, apart from the characters in `keep`."""
    return _CONTROL.sub(lambda match: match[0] if match[0] in keep else " " if match[0].isspace() else "\ufffd", text)


def is_jsonl() -> bool:
    """Tell whether the results are for a program."""
    return click.get_current_context().meta.get("format") == "jsonl"


def say(*texts: str) -> None:
    """Print results for people, each on a line of its own."""
    for text in () if is_jsonl() else texts:
        click.echo(visible(text, keep="\n"))


def tell(*texts: str) -> None:
    """Print what is not a result."""
    for text in texts:
        click.echo(visible(text, keep="\n"), err=True)


def say_records(results: Iterable[object]) -> None:
    """Print results for programs, as JSON Lines."""

    def plain(value: Any) -> object:
        if hasattr(value, "to_json"):
            return value.to_json()
        return asdict(value) if is_dataclass(type(value)) else str(value)

    for result in results if is_jsonl() else ():
        click.echo(json.dumps(result, default=plain))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, if_empty: str = "") -> None:
    """Print aligned columns. Nothing is cut or wrapped, so that the output can be searched and copied from."""
    if is_jsonl():
        return
    cells = [list(header), *([visible("" if cell is None else str(cell)) for cell in row] for row in rows)]
    if if_empty and len(cells) == 1:
        tell(if_empty)
        return
    widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
    for n, row in enumerate(cells):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        click.echo(line if n else click.style(line, bold=True))


def say_document(text: str, form: str, output: str | None, overwrite: bool, inputs: Iterable[str] = ()) -> None:
    """Write a picture or a plan into a file, or print it."""
    if output and output != "-":
        write_output(output, text, overwrite=overwrite, inputs=inputs)
    else:
        # The other formats are files that declare no encoding, so they are UTF-8 whatever the terminal uses.
        click.echo(text if form == "text" else text.encode(), nl=False)


def counted(number: int, noun: str) -> str:
    """`1 recipe`, `20,000 recipes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def set_status(status: int) -> None:
    """Choose the status with which the command will end."""
    click.get_current_context().meta["status"] = status


def count_skipped(skipped: int, done: int) -> None:
    """End with status 3 if some inputs were skipped, or with 1 if all were."""
    if skipped:
        set_status(3 if done else 1)


def without_skipped(items: Iterable[Value | Skipped], if_empty: str = "") -> Iterator[Value]:
    """Yield the results, and name and count the inputs that gave none."""
    done = skipped = 0
    for item in items:
        if isinstance(item, Skipped):
            tell(f"Skipped {item}")
            skipped += 1
        else:
            yield item
            done += 1
    if if_empty and not done + skipped:
        raise InputError(if_empty)
    count_skipped(skipped, done)


class _Warnings(logging.Handler):
    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) != self._last:
            tell(message)
        self._last = message
        if click.get_current_context(silent=True):  # A server's threads have none.
            count_skipped(sum(isinstance(value, Skipped) for value in record.args or ()), done=1)


def show_warnings() -> None:
    """Send what the library logs to the `cookgraph` logger to standard error."""
    log.handlers = [_Warnings()]
    log.setLevel(logging.INFO)


def with_progress(work: Callable[..., Value], *arguments: object, **options: object) -> Value:
    """Call a method that takes `progress`, with a bar for as long as it runs."""
    with progress_bar() as progress:
        return work(*arguments, progress=progress, **options)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` that draws on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:

        def show(task: str, done: int, total: int | None = None, note: str = "") -> None:
            if display.tasks and display.tasks[0].description != task:
                display.remove_task(display.tasks[0].id)
            bar = display.tasks[0].id if display.tasks else display.add_task(task, total=total, count="", note="")
            count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
            display.update(bar, completed=done, total=total, count=count, note=visible(note))

        yield show

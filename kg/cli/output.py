"""What commands print: results on standard output; progress, warnings and errors on standard error."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from kg.core.progress import Progress, silent
from kg.core.recipe import Skipped

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str, keep: str = "") -> str:
    """Users' text with nothing left in it that a terminal would obey, apart from the characters in `keep`."""
    return _CONTROL.sub(lambda match: match[0] if match[0] in keep else " " if match[0].isspace() else "\ufffd", text)


def say(text: str = "") -> None:
    """Print a result."""
    click.echo(visible(text, keep="\n"))


def tell(text: str) -> None:
    """Print something that is not a result."""
    click.echo(visible(text, keep="\n"), err=True)


def say_json(value: object) -> None:
    """Print one line of JSON Lines."""
    click.echo(json.dumps(value))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. Nothing is cut or wrapped, so that the output can be searched and copied from."""
    cells = [list(header), *([visible("" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [min(max(map(len, column)), 60) for column in zip(*cells, strict=True)]
    for n, row in enumerate(cells):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        click.echo(line if n else click.style(line, bold=True))


def counted(number: int, noun: str) -> str:
    """`1 recipe`, `20,000 recipes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def exit_if_skipped(skipped: int, done: int) -> None:
    """End with status 3 if some inputs were skipped, or with 1 if all were."""
    if skipped:
        click.get_current_context().exit(3 if done else 1)


@contextmanager
def minding_skipped() -> Iterator[None]:
    """End with status 3 if the work logs that it skipped an input. For results that have no place to say so."""
    skipped: list[Skipped] = []

    def note(record: logging.LogRecord) -> bool:
        skipped.extend(value for value in record.args or () if isinstance(value, Skipped))
        return True

    log = logging.getLogger("cookgraph")
    log.addFilter(note)
    try:
        yield
    finally:
        log.removeFilter(note)
    exit_if_skipped(len(skipped), done=1)


class _Warnings(logging.Handler):
    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) != self._last:
            tell(message)
        self._last = message


def show_warnings() -> None:
    """Send what the library logs to the `cookgraph` logger to standard error."""
    log = logging.getLogger("cookgraph")
    log.handlers = [_Warnings()]
    log.setLevel(logging.INFO)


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

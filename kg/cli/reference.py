"""The command-line reference, made from the commands' own help: `python -m kg.cli.reference > docs/cli.md`."""

from collections import Counter
from collections.abc import Iterator

import click

from kg.cli import main

_OPENING = "# Command line\n\nThis page is made from `--help` by `make docs`. Several commands share these options:\n"


def reference() -> str:
    """The help of every command, as Markdown. An option that three commands have is described once."""
    top = click.Context(main, info_name="cookgraph", terminal_width=110, help_option_names=[])
    options = {context: _options(context) for context in _contexts(top)}
    uses, formatter = Counter(each for some in options.values() for each in some), top.make_formatter()
    formatter.write_dl(shared := [each for each, count in uses.items() if count > 2])
    sections = [_OPENING, f"```text\n{formatter.getvalue()}```\n"]
    for context, some in options.items():
        context.command.format_usage(context, formatter := context.make_formatter())
        context.command.format_help_text(context, formatter)
        formatter.write_paragraph()
        if own := [each for each in some if each not in shared]:
            formatter.write_dl(own)
        formatter.write_text("  ".join(term for term, text in some if (term, text) in shared))
        if context is top:
            main.format_commands(top, formatter)
        sections.append(f"## {context.command_path}\n\n```text\n{formatter.getvalue().rstrip()}\n```\n")
    return "\n".join(sections)


def _options(context: click.Context) -> list[tuple[str, str]]:
    options = (each for each in context.command.params if isinstance(each, click.Option))
    return [record for each in options if (record := each.get_help_record(context))]


def _contexts(context: click.Context) -> Iterator[click.Context]:
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from _contexts(click.Context(command, context, name, **command.context_settings))


if __name__ == "__main__":
    print(reference(), end="")

"""The command-line reference, made from the commands' own help: `python -m kg.cli.reference > docs/cli.md`."""

from collections.abc import Iterator

import click

from kg.cli import main


def reference() -> str:
    """The help of every command, as Markdown."""
    top = click.Context(main, info_name="cookgraph", terminal_width=110, **main.context_settings)
    return "\n".join(["# Command line\n\nThis page is made from `--help` by `make docs`.\n", *_sections(top)])


def _sections(context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n"
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from _sections(click.Context(command, parent=context, info_name=name))


if __name__ == "__main__":
    print(reference(), end="")

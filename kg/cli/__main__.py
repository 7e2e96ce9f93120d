"""`python -m kg.cli` is the `cookgraph` command."""

from kg.cli import main

main(prog_name="cookgraph")

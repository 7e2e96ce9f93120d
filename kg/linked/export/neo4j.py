"""Flows as the two CSV files that `neo4j-admin database import` reads."""

import csv
import tempfile
import zipfile
from pathlib import Path
from typing import IO

from kg.core.errors import InputError
from kg.core.outputs import writing_output
from kg.linked.answer import inert
from kg.linked.export.property_graph import NODE_PROPERTIES, edges_of, nodes_of
from kg.linked.export.selection import Selection

NODES, RELATIONSHIPS = "nodes.csv", "relationships.csv"


def write_folder(selection: Selection, folder: Path, *, overwrite: bool = False) -> None:
    """Write `nodes.csv` and `relationships.csv` into a folder, which is made if need be."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"The Neo4j export is two files, and {folder} is not a folder. Name a folder or a .zip file.")
    folder.mkdir(exist_ok=True)
    with (
        writing_output(folder / NODES, overwrite=overwrite) as node_draft,
        writing_output(folder / RELATIONSHIPS, overwrite=overwrite) as edge_draft,
        node_draft.open("w", encoding="utf-8", newline="") as node_file,
        edge_draft.open("w", encoding="utf-8", newline="") as edge_file,
    ):
        nodes, edges = csv.writer(node_file, lineterminator="\n"), csv.writer(edge_file, lineterminator="\n")
        nodes.writerow(["id:ID", *(f"{name}:{kind}" for name, kind in NODE_PROPERTIES.items()), ":LABEL"])
        edges.writerow([":START_ID", ":END_ID", "action:string", ":TYPE"])
        for stored in selection.workspace.flows(selection.recipe_ids):
            for node_id, properties in nodes_of(stored.flow, stored.iri.value):
                nodes.writerow(
                    [node_id, *(_cell(properties.get(name)) for name in NODE_PROPERTIES), properties["kind"]]
                )
            edges.writerows([*edge, "FLOWS_INTO"] for edge in edges_of(stored.flow, stored.iri.value))


def write_zip(selection: Selection, output: IO[bytes]) -> None:
    """Write a zip archive of the two files."""
    with tempfile.TemporaryDirectory(prefix="cookgraph-") as folder:
        write_folder(selection, Path(folder))
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in (NODES, RELATIONSHIPS):
                archive.write(Path(folder, name), name)


def _cell(value: str | float | None) -> object:
    """Neo4j refuses a field with a line break unless it is told to expect one."""
    return inert(" ".join(value.splitlines()) if isinstance(value, str) else value)

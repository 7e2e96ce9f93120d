"""Converts the annotated wet-lab protocols of WLP-MSTG (Kulkarni et al., 2021) to supplied flows.

python benchmarks/protocols.py wlp-mstg.tar.gz > protocols.jsonl

Nothing is parsed: the graph is the annotators'. A reagent that no action produced is a leaf, and a name's last word
is its kind, so that "wash buffer" is a buffer.
"""

import json
import re
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

import networkx as nx

INPUTS = ("Acts-on", "Site", "Using")
TOOLS = ("Location", "Device", "Seal")


def read_brat(annotations: str) -> tuple[dict, dict, dict]:
    """Return each entity's type, offset and words; each event's arguments; and the events that made each product."""
    things, events, made_by = {}, {}, defaultdict(list)
    for key, described, *words in (line.split("\t") for line in annotations.splitlines() if "\t" in line):
        if key.startswith("T"):
            things[key] = described.split()[0], int(described.split()[1]), " ".join(words[0].lower().split())
        elif key.startswith("E"):
            events[key] = [(role.rstrip("0123456789"), to) for role, to in (a.split(":") for a in described.split())]
    for event, arguments in events.items():
        for product in (to for role, to in arguments if role == "Product"):
            made_by[product].append(event)
    return things, events, made_by


def flow_of(name: str, text: str, annotations: str) -> dict | None:
    things, events, made_by = read_brat(annotations)
    graph, leaves = nx.DiGraph(), {}
    for event, arguments in events.items():
        graph.add_node(event)
        used = [to for role, to in arguments if role in INPUTS]
        for source in (*made_by[event], *(each for thing in used for each in made_by[thing] or [thing])):
            kind, _, words = things.get(source, ("Event", 0, ""))
            if kind == "Reagent" or kind in TOOLS:
                leaves[f"{kind}: {words}"] = kind, words
                graph.add_edge(f"{kind}: {words}", event)
            elif source in events and source != event and not (source in graph and nx.has_path(graph, event, source)):
                graph.add_edge(source, event)
    graph = graph.subgraph({node for leaf in leaves for node in (leaf, *nx.descendants(graph, leaf))})
    reagents = {key: words for key, (kind, words) in leaves.items() if kind == "Reagent"}
    if not reagents:
        return None
    title, *steps = text.splitlines()
    actions = []
    for event in (node for node in nx.topological_sort(graph) if node in events):
        _, start, verb = things[events[event][0][1]]
        step = text.count("\n", 0, start) - 1
        inputs = list(graph.predecessors(event))
        actions.append(
            {"id": event, "action": verb, "verb": verb, "inputs": inputs, "step": step if step >= 0 else None}
        )
    if len(ends := [each["id"] for each in actions if not graph.out_degree(each["id"])]) > 1:
        actions.append({"id": "end", "action": "finish", "inputs": ends})
    return {
        "id": name,
        "title": title,
        "domain": "wet lab",
        "made_by": "the annotators of WLP-MSTG",
        "steps": steps,
        "ingredients": [{"id": key, "name": words} for key, words in reagents.items()],
        "equipment": [{"id": key, "name": words} for key, (kind, words) in leaves.items() if kind in TOOLS],
        "actions": actions,
        "hierarchy": {words: last[1] for words in reagents.values() if (last := re.search(r" ([a-z]{3,})$", words))},
    }


def flows(archive_path: str) -> Iterator[dict]:
    with tarfile.open(archive_path) as archive:
        texts = {each.name: file.read().decode() for each in archive if (file := archive.extractfile(each))}
    for name in sorted(name for name in texts if name.endswith(".ann")):
        if flow := flow_of(PurePath(name).stem, texts[name.removesuffix("ann") + "txt"], texts[name]):
            yield flow


if __name__ == "__main__":
    for record in flows(sys.argv[1]):
        print(json.dumps(record))

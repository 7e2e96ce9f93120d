"""Flows that come as RDF: in an export, perhaps edited, or from another extractor in cookgraph's vocabulary."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Triple

from kg.core.errors import InputError, StoreError
from kg.core.recipe import Skipped
from kg.flow.validate import faults
from kg.ingest.pipeline import Item
from kg.readers.records import to_flow
from kg.store import graphs
from kg.store.change import Change
from kg.store.flow_reader import StoredFlow, read_flows
from kg.store.identity import identify, seal, with_graph
from kg.store.interface import Store
from kg.store.sparql import select
from kg.vocabulary import ACTION, CG, DCTERMS, PROV, RDFS, SCHEMA, SKOS, prefixed
from kg.workspace.loaded_sources import stated_about
from kg.workspace.reader import WorkspaceReader
from kg.workspace.statements import Submission

_PARTS = (CG.hasIngredient, CG.hasEquipment, CG.hasAction, SCHEMA.recipeInstructions, CG.hasNote)
_MAKERS = (CG.suppliedBy, PROV.wasAttributedTo, DCTERMS.creator)


def exported_recipes(scratch: Store, path: Path, *, parse_again: bool) -> Iterator[Submission | Skipped]:
    """Yield the recipes of an export. An edited text is parsed again, and an edited flow is kept as given."""
    for iri in sorted(iri for (iri,) in select(scratch, "recipe-iris")):
        try:
            [stored] = read_flows(scratch, [NamedNode(iri)])
            problem = "; ".join(faults(stored.flow))
        except StoreError as error:
            problem = str(error)
        yield Skipped(str(path), f"{iri}: {problem}") if problem else _submission(stored, path, parse_again)


def _submission(stored: StoredFlow, path: Path, parse_again: bool) -> Submission:
    flow, identity = stored.flow, stored.identity
    text, graph = seal(flow)
    if stored.seal and stored.seal[0] != text:
        identity, parse_again = replace(identify(flow.recipe), id=identity.id, key=identity.key), True
    if not stored.seal or stored.seal[-1] == graph:
        return Submission.of(replace(stored, identity=identity), parse_again=parse_again)
    maker = flow.supplied_by or f"an edit of {path.name}"
    flow = replace(flow, recipe=replace(flow.recipe, corrections=()), supplied_by=maker)
    return Submission(flow, with_graph(identity, flow), given=True, origins=stored.origins)


def take_supplied_flows(scratch: Store, path: Path) -> list[Item]:
    """Return the flows among some statements, and take them out. The nodes get cookgraph's IRIs."""
    recipes = {iri for iri, _ in select(scratch, "property-values", graph=graphs.USER, predicate=CG.hasAction)}
    if not recipes:
        return []
    nodes, flows = _Described(scratch), list[Item]()
    for iri in sorted(recipes):
        scratch.apply(Change().forget(graphs.USER, map(NamedNode, (iri, *nodes.values(iri, *_PARTS, literals=False)))))
        try:
            flows.append(to_flow(nodes.record(iri), str(path)))
        except InputError as error:
            flows.append(Skipped(str(path), f"{iri}: {error}"))
    return flows


def refuse_contradictions(scratch: Store, workspace: WorkspaceReader) -> None:
    """Refuse statements in cookgraph's own terms about stored recipes: SPARQL would see them, and no answer would."""
    own = f"{workspace.base}recipe/"

    def is_about_a_flow(triple: Triple) -> bool:
        is_edge = triple.predicate == CG.flowsInto or triple.predicate.value in ACTION
        ends = (triple.subject, triple.object) if is_edge else (triple.subject,) if triple.predicate.value in CG else ()
        return any(isinstance(end, NamedNode) and end.value.startswith(own) for end in ends)

    claimed = set(filter(is_about_a_flow, scratch.triples(graphs.USER)))
    if new := sorted(claimed - stated_about(workspace.store, claimed), key=str):
        raise InputError(
            f"its {prefixed(new[0].predicate.value)} of {new[0].subject} would contradict a stored recipe. "
            "Use `cookgraph correct`, or edit a whole export and ingest that"
        )
    scratch.apply(Change().remove(graphs.USER, claimed))


class _Described:
    """The statements of a file, by subject."""

    def __init__(self, scratch: Store) -> None:
        self._about: dict[str, list[tuple[NamedNode, Any]]] = defaultdict(list)
        for subject, predicate, value in scratch.triples(graphs.USER):
            self._about[subject.value].append((predicate, value))

    def values(self, iri: str, *predicates: NamedNode, literals: bool = True) -> list[str]:
        found = (value for each, value in self._about[iri] if each in predicates)
        return sorted(value.value for value in found if literals or isinstance(value, NamedNode))

    def record(self, iri: str) -> dict[str, Any]:
        """Return a recipe's flow as `parse` would print it. Its other texts keep the names of their properties."""
        leaves, tools, actions = (self._ordered(iri, each) for each in _PARTS[:3])
        steps, inputs = self._ordered(iri, SCHEMA.recipeInstructions), defaultdict(list)
        for node in (*leaves, *tools, *actions):
            edges = {to.value for each, to in self._about[node] if each == CG.flowsInto or each.value in ACTION}
            if stray := edges.difference(actions):
                raise InputError(f"{node} flows into {min(stray)}, which is no cg:hasAction of the recipe")
            for action in edges:
                inputs[action].append(node)
        kinds = [kind for node in (*leaves, *actions) for kind in self.values(node, CG.food, CG.action)]
        texts = defaultdict(list)
        for predicate, value in self._about[iri]:
            if isinstance(value, Literal) and predicate.value not in CG and predicate not in (*_PARTS, *_MAKERS):
                texts[_local_name(predicate.value)].append(value.value)
        listed = [self._one(node, SCHEMA.text) for node in leaves]
        others = [line for line in texts.pop("recipeIngredient", ()) if line not in listed]
        return {name: found[0] if len(found) == 1 else found for name, found in texts.items()} | {
            "id": iri,
            "made_by": self._one(iri, *_MAKERS),
            "domain": self._one(iri, CG.domain),
            "steps": [self._one(step, SCHEMA.text) or step for step in steps],
            "notes": [*others, *(self._one(note, SCHEMA.text) or note for note in self.values(iri, CG.hasNote))],
            "hierarchy": dict(self._hierarchy(kinds)),
            "ingredients": [self._ingredient(node) for node in leaves],
            "equipment": [{"id": node, "name": self._kind(node, CG.equipment)} for node in tools],
            "actions": [self._action(node, inputs[node], steps) for node in actions],
        }

    def _ingredient(self, node: str) -> dict[str, Any]:
        stated = {name: self._one(node, CG[name]) for name in ("amount", "unit", "preparation", "grams")}
        return stated | {"id": node, "name": self._kind(node, CG.food), "text": self._one(node, SCHEMA.text)}

    def _action(self, node: str, inputs: list[str], steps: list[str]) -> dict[str, Any]:
        stated = {name: self._one(node, CG[name]) for name in ("verb", "duration", "temperature", "until", "celsius")}
        step, minutes = self._one(node, CG.step), self.values(node, CG.minMinutes, CG.maxMinutes)
        return stated | {
            "id": node,
            "action": self._kind(node, CG.action),
            "inputs": inputs,
            "step": steps.index(step) if step in steps else None,
            "minutes": (minutes[0], minutes[-1]) if minutes else None,
            "holds": self.values(node, CG.holds) or None,
            "discards": self.values(node, CG.discards),
            "heats": self._one(node, CG.heats) or False,
        }

    def _hierarchy(self, kinds: list[str]) -> Iterator[tuple[str, str]]:
        seen = set(kinds)
        for kind in kinds:
            if parent := self._one(kind, SKOS.broader, RDFS.subClassOf):
                yield self._name(kind), self._name(parent)
                kinds += {parent} - seen
                seen.add(parent)

    def _ordered(self, iri: str, predicate: NamedNode) -> list[str]:
        def place(node: str) -> tuple[int, str]:
            stated = self._one(node, SCHEMA.position, CG.line, CG.order) or ""
            return int(stated) if stated.isdecimal() else 0, re.sub(r"\d+", lambda digits: digits[0].zfill(9), node)

        return sorted(self.values(iri, predicate), key=place)

    def _kind(self, node: str, predicate: NamedNode) -> str | None:
        kind = self._one(node, predicate)
        return kind and self._name(kind)

    def _name(self, term: str) -> str:
        label = self._one(term, SKOS.prefLabel, RDFS.label)
        return label or (unquote(_local_name(term)).replace("_", " ") if "://" in term else term)

    def _one(self, iri: str, *predicates: NamedNode) -> str | None:
        return next(iter(self.values(iri, *predicates)), None)


def _local_name(iri: str) -> str:
    return re.split("[/#]", iri)[-1]

"""Keeping what is derived in step with the knowledge that it came from.

The recorded versions change last, so a refresh that is cut short is taken up again by the next command.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pyoxigraph import Literal, NamedNode, Triple

from kg.core.batches import batched
from kg.core.food import Food
from kg.core.version import __version__
from kg.foods.knowledge import Knowledge
from kg.lexicon.kinds import ancestry_triples
from kg.store import graphs, settings
from kg.store.about import About
from kg.store.change import Change
from kg.store.flow_reader import read_flows
from kg.store.flow_writer import flow_to_rdf
from kg.store.interface import Store
from kg.store.sparql import select
from kg.vocabulary import FOOD, RDFS, SKOS
from kg.workspace.writer import Writer, description

PARSER_VERSION = "2"
"""Raise it when the same text gives other flows, so that stores parse their recipes again."""

_log = logging.getLogger("cookgraph")


def versions(base: str, knowledge: Knowledge) -> About:
    """What a store that is up to date records."""
    foodon = knowledge.foodon
    return About(
        base=base,
        format=settings.FORMAT,
        parser=PARSER_VERSION,
        lexicon=knowledge.lexicon.version,
        foodon=foodon.digest if foodon else "",
        foodon_release=foodon.version if foodon else "",
        knowledge=f"{__version__}+{knowledge.version}",
    )


def refresh(writer: Writer) -> None:
    """Parse again what a changed lexicon or parser touches, relink every food, and drop the annotations."""
    workspace, store = writer.workspace, writer.workspace.store
    knowledge, recorded = workspace.knowledge, About.read(store)
    wanted = versions(workspace.base, knowledge)
    if recorded == wanted:
        return
    writer.progress("Updating the store's knowledge", 0)
    recorded = recorded or About(base=wanted.base, format=wanted.format)
    # Names are read first: a food that has left the lexicon would have none afterwards.
    foods = _foods_in_use(store, knowledge)
    _drop_annotations(writer)
    change = Change()
    if (recorded.lexicon, recorded.parser) != (wanted.lexicon, wanted.parser):
        lexicon = {*knowledge.lexicon.triples, *ancestry_triples(knowledge.lexicon)}
        changed = _rewrite(store, graphs.ONTOLOGY, lexicon, change)
        _parse_again(
            writer, _all_recipes(store) if recorded.parser != wanted.parser else _recipes_saying(store, changed)
        )
        foods |= _foods_in_use(store, knowledge)
    if (recorded.foodon, recorded.lexicon) != (wanted.foodon, wanted.lexicon):
        hierarchy = set(knowledge.foodon.triples()) if knowledge.foodon else set()
        _rewrite(store, graphs.FOODON, hierarchy.difference(knowledge.lexicon.triples), change)
    _rewrite(store, graphs.FOODS, {triple for food in foods for triple in description(food, knowledge)}, change)
    if recorded.knowledge:
        change.remove(graphs.ABOUT, recorded.triples())
    writer.commit(change.add(graphs.ABOUT, wanted.triples()))


def _rewrite(store: Store, graph: NamedNode, wanted: set[Triple], change: Change) -> set[Triple]:
    """Add to `change` what makes `graph` hold just the wanted triples, and return those that come or go."""
    present = set(store.triples(graph))
    change.remove(graph, present - wanted).add(graph, wanted - present)
    return present ^ wanted


def _foods_in_use(store: Store, knowledge: Knowledge) -> set[Food]:
    rows = select(store, "foods-in-use")
    return {knowledge.foods.by_key(FOOD(iri)) or Food(FOOD(iri), name or FOOD(iri)) for iri, name in rows}


def _drop_annotations(writer: Writer) -> None:
    annotations = [
        NamedNode(iri) for (iri,) in select(writer.workspace.store, "graph-subjects", graph=graphs.ANNOTATIONS)
    ]
    for batch in batched(annotations, 10_000):
        writer.commit(Change().forget(graphs.ANNOTATIONS, batch))
    if annotations:
        _log.warning(
            "Removed the saved substitutes: the knowledge behind them has changed. Run `cookgraph annotate` again."
        )


def _all_recipes(store: Store) -> set[str]:
    return {recipe for (recipe,) in select(store, "recipe-iris")}


def _recipes_saying(store: Store, changed: Iterable[Triple]) -> set[str]:
    """The recipes with a line or step that has all the words of a name that came into the lexicon, or left it."""
    names: dict[str, list[frozenset[str]]] = defaultdict(list)
    for triple in changed:
        is_name = isinstance(triple.object, Literal) and triple.predicate not in (RDFS.comment, RDFS.label, SKOS.note)
        if is_name and (stems := _stems(getattr(triple.object, "value", ""))):
            names[max(stems, key=len)].append(stems)
    recipes = set()
    for node, text in select(store, "texts") if names else ():
        stems = _stems(text)
        if any(name <= stems for stem in stems & names.keys() for name in names[stem]):
            recipes.add(node.rpartition("/")[0])
    return recipes


def _stems(text: str) -> frozenset[str]:
    """Crude on purpose: a recipe that is matched by mistake is only parsed once more."""
    return frozenset(
        re.sub("(?:ies|ves|es|ed|ing|[seyf])$", "", word)[:6] for word in re.findall(r"\w{1,40}", text.lower())
    )


def _parse_again(writer: Writer, recipes: set[str]) -> None:
    workspace, done = writer.workspace, 0
    for batch in batched(map(NamedNode, sorted(recipes)), 200):
        stored = [old for old in read_flows(workspace.store, batch) if not old.given]
        parsed = workspace.parser.parse([old.flow.recipe for old in stored])
        renewed = [replace(old, flow=flow) for old, flow in zip(stored, parsed, strict=True) if flow != old.flow]
        writer.put_recipes(flow_to_rdf(new.flow, new.identity, workspace.base) for new in renewed)
        done += len(batch)
        writer.progress("Parsing recipes again", done, len(recipes))

"""Keeps what is derived in step with the knowledge that it came from.

The recorded versions change last, so a refresh that is cut short is taken up again by the next command.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Food, Recipe, StoreError, batched, log
from kg.core.version import __version__
from kg.foods.knowledge import Knowledge
from kg.lexicon.loading import alignment_triples, ancestry_triples
from kg.store import graphs
from kg.store.about import StoreMetadata
from kg.store.file_paths import folder_names, from_stored, holder_of, located
from kg.store.flow_reader import StoredFlow
from kg.store.folder import FOODON_FILE
from kg.store.identity import identify, is_rewording, last_part, plain_title
from kg.store.interface import Change, Store
from kg.vocabulary import CG, FOOD, RDFS, SKOS, XSD
from kg.workspace.catalogue import property_values
from kg.workspace.household import saved_names
from kg.workspace.reader import WorkspaceReader
from kg.workspace.saved_substitutes import flag_avoided, flag_stale
from kg.workspace.source_files import UNKNOWN_STAMP, SourceFiles
from kg.workspace.statements import Submission, state_batches
from kg.workspace.sub_recipes import verdict_corrections
from kg.workspace.writer import Writer, describe_food

_BATCH = 200


def refresh(writer: Writer, *, loading_foodon: bool = False) -> None:
    """Bring all that is derived up to date. Call it after changing FoodOn, the lexicon or a link correction."""
    workspace, store = writer.workspace, writer.workspace.store
    knowledge, recorded = workspace.reload_knowledge(), workspace.metadata()
    if recorded and recorded.lacks_foodon(knowledge):
        if loading_foodon:
            return
        raise StoreError(
            f"The store's foods are linked to FoodOn ({recorded.foodon_release}), but {workspace.folder / FOODON_FILE} "
            "is missing. Run `cookgraph ontology load` here before writing."
        )
    wanted = StoreMetadata.of(workspace.base, knowledge)
    if recorded == wanted:
        return
    writer.progress("Updating the store's knowledge", 0)
    recorded = recorded or StoreMetadata(base=wanted.base, format=wanted.format)
    is_upgrade = recorded.parser != wanted.parser or not recorded.knowledge.startswith(f"{__version__}+")
    # Names are read first: a food that has left the lexicon would have none afterwards.
    foods, change = _foods_in_use(workspace), Change()
    changed, rewritten = set[Triple](), set[str]()
    if (recorded.lexicon, recorded.parser) != (wanted.lexicon, wanted.parser):
        changed = _rewrite(store, graphs.ONTOLOGY, ontology_triples(knowledge), change)
        if recorded.parser != wanted.parser:
            rewritten = _parse_again(writer, _all_submissions(workspace, change), len(workspace.recipe_ids()))
        else:
            reached = _recipes_saying(workspace, changed) | _recipes_pointing_to(workspace, _subjects(changed))
            rewritten = _parse_again(writer, map(_resubmitted, workspace.flows(sorted(reached))), len(reached))
        foods |= _foods_in_use(workspace)
    if (recorded.foodon, recorded.lexicon) != (wanted.foodon, wanted.lexicon):
        _rewrite(store, graphs.FOODON, foodon_triples(knowledge), change)
    described = {triple for food in foods for triple in describe_food(food, knowledge)}
    changed |= _rewrite(store, graphs.FOODS, described, change)
    if is_upgrade or (recorded.foodon, recorded.lexicon) != (wanted.foodon, wanted.lexicon):
        _renew_verdicts(writer, set(workspace.recipe_ids()) - rewritten)
    elif changed:
        # Notes, a description or unread text may name any food.
        free_text = {_recipe_id(workspace, iri) for (iri,) in workspace.select("recipes-with-free-text")}
        _renew_verdicts(writer, _recipes_pointing_to(workspace, _subjects(changed)) | free_text)
    if recorded.knowledge:
        writer.commit(flag_stale(store, None if is_upgrade else _subjects(changed)))
        writer.commit(flag_avoided(store, knowledge, saved_names(workspace)))
        change.remove(graphs.ABOUT, recorded.triples())
    writer.commit(change.add(graphs.ABOUT, wanted.triples()))


def ontology_triples(knowledge: Knowledge) -> set[Triple]:
    """Return what `graphs.ONTOLOGY` holds."""
    return {*knowledge.lexicon.triples, *ancestry_triples(knowledge.lexicon), *alignment_triples(knowledge.lexicon)}


def foodon_triples(knowledge: Knowledge) -> set[Triple]:
    """Return what `graphs.FOODON` holds."""
    return set(knowledge.foodon.triples()).difference(knowledge.lexicon.triples) if knowledge.foodon else set()


def _rewrite(store: Store, graph: NamedNode, wanted: set[Triple], change: Change) -> set[Triple]:
    """Add to `change` what makes `graph` hold just the wanted triples, and return those that come or go."""
    present = set(store.triples(graph))
    # A store may write the same number another way, and that is no change.
    same = {_by_value(triple): triple for triple in present - wanted}
    added = {triple for triple in wanted - present if not same.pop(_by_value(triple), None)}
    change.remove(graph, same.values()).add(graph, added)
    return {*same.values(), *added}


def _foods_in_use(workspace: WorkspaceReader) -> set[Food]:
    foods, rows = workspace.knowledge.foods, workspace.select("foods-in-use")
    return {foods.by_key(FOOD(iri)) or Food(FOOD(iri), name or FOOD(iri)) for iri, name in rows}


def _parse_again(writer: Writer, submissions: Iterable[Submission], total: int) -> set[str]:
    """Derive some recipes' flows again, replace those that differ, and return their ids."""
    workspace, done, replaced = writer.workspace, 0, set[str]()
    if total > _BATCH:
        log.info("Parsing %s recipes again, since cookgraph or its lexicon has changed.", f"{total:,}")
    with closing(state_batches(workspace, batched(submissions, _BATCH))) as results:
        for batch, recipes in results:
            writer.put_recipes(recipes)
            done += len(batch)
            replaced.update(last_part(recipe.iri) for recipe in recipes)
            writer.progress("Parsing recipes again", done, total)
    return replaced


def _renew_verdicts(writer: Writer, recipe_ids: Collection[str]) -> None:
    for number, batch in enumerate(batched(sorted(recipe_ids), _BATCH)):
        writer.progress("Renewing diet verdicts", number * _BATCH, len(recipe_ids))
        writer.commit(verdict_corrections(writer.workspace, writer.workspace.flows(batch)))


def _by_value(triple: Triple) -> tuple[object, object, object]:
    """Return a key that is equal for statements that differ only in how a number is written, to six digits."""
    value = triple.object
    if isinstance(value, Literal) and value.datatype in (XSD.integer, XSD.decimal, XSD.double, XSD.float, XSD.boolean):
        with suppress(ValueError):
            number = float({"true": 1, "false": 0}.get(value.value, value.value))
            return triple.subject, triple.predicate, f"{number:.6g}"
    return triple.subject, triple.predicate, value


def _subjects(triples: Iterable[Triple]) -> set[str]:
    return {triple.subject.value for triple in triples if isinstance(triple.subject, NamedNode)}


def _recipes_pointing_to(workspace: WorkspaceReader, terms: Collection[str]) -> set[str]:
    """Return the ids of the recipes that use one of some foods, actions or tools, or a kind of such a food."""
    batches = batched(map(NamedNode, sorted(terms)), 500)
    rows = (row for batch in batches for row in workspace.select("recipes-pointing-to", terms=batch))
    return {_recipe_id(workspace, node) for (node,) in rows}


def _recipes_saying(workspace: WorkspaceReader, changed: Collection[Triple]) -> set[str]:
    """Return the ids of the recipes whose text has all the words of a name that came, went or means something new."""
    terms = _subjects(changed)
    labels = (each for each in workspace.lexicon.triples if each.predicate in (SKOS.prefLabel, SKOS.altLabel))
    names: dict[str, list[frozenset[str]]] = defaultdict(list)
    for triple in (*changed, *(each for each in labels if _subjects([each]) <= terms)):
        is_name = isinstance(triple.object, Literal) and triple.predicate not in (RDFS.comment, RDFS.label, SKOS.note)
        if is_name and (stems := _stems(getattr(triple.object, "value", ""))):
            names[max(stems, key=len)].append(stems)
    recipes = set()
    for node, text in workspace.select("texts") if names else ():
        stems = _stems(text)
        if any(name <= stems for stem in stems & names.keys() for name in names[stem]):
            recipes.add(_recipe_id(workspace, node))
    return recipes


def _recipe_id(workspace: WorkspaceReader, node: str) -> str:
    return node.removeprefix(f"{workspace.base}recipe/").partition("/")[0]


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"\w{1,40}", text.lower())
    return frozenset(re.sub("(?:ies|ves|es|ed|ing|[seyf])$", "", word)[:6] for word in words)


def _all_submissions(workspace: WorkspaceReader, change: Change) -> Iterator[Submission]:
    """Yield every stored recipe for parsing, as its file has it if that file was never stamped. `change` stamps it.

    Earlier readers dropped text, and kept no stamps.
    """
    files, by_file, others = SourceFiles(workspace), defaultdict(list), set(workspace.recipe_ids())
    names = folder_names(workspace.folder)
    for iri, text in property_values(workspace, graphs.RECIPES, CG.file).items():
        if (file := from_stored(text, names)) not in files.recorded and file != "-" and "://" not in file:
            by_file[holder_of(file) or file].append(last_part(iri))
            others.discard(last_part(iri))
    yield from map(_resubmitted, workspace.flows(sorted(others)))
    stamps: dict[str, str] = {}
    for holder, recipe_ids in by_file.items():
        by_content = {identify(each).content: each for each in _recipes_in(holder)}
        by_title = {plain_title(each): each for each in by_content.values()}
        for stored in workspace.flows(sorted(recipe_ids)):
            old = stored.flow.recipe
            # An edited recipe is taken only in place of a text that is known to be incomplete.
            edit = by_title.get(plain_title(old)) if old.doubts else None
            found = by_content.get(stored.identity.content, edit if edit and is_rewording(edit, old) else None)
            if stored.given or stored.origins:
                yield _resubmitted(stored)
            elif found and found.file:
                stamps.setdefault(found.file, files.stamp(found.file))
                yield Submission(found, replace(identify(found), id=stored.identity.id, key=stored.identity.key))
            else:
                stamps[old.file or holder] = UNKNOWN_STAMP
                yield _resubmitted(stored)
    for file, stamp in stamps.items():
        files.record(change, file, stamp)


def _resubmitted(stored: StoredFlow) -> Submission:
    """Submit a stored recipe to be parsed again, and stated only if its flow differs or has an old format."""
    return replace(Submission.of(stored, parse_again=True), unless=stored.flow if stored.seal else None)


def _recipes_in(file: str) -> list[Recipe]:
    from kg.readers import read  # The readers load their libraries, which few refreshes need.

    return [each for each in read([located(file) or file]) if isinstance(each, Recipe)] if holder_of(file) else []

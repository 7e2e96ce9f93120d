"""The user's accepted and rejected swaps, as RDF in the user's graph."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Flow, Food, Ingredient, InputError, NotFoundError, Progress, Recipe, Skipped, batched
from kg.foods.names import UNNAMED, Foods
from kg.store import graphs
from kg.store.identity import digest, last_part
from kg.store.interface import Change
from kg.substitute.answers import FeedbackEntry, FeedbackReport
from kg.substitute.questions import ParsedQuestion, checked_name, read_questions
from kg.vocabulary import CG, DCTERMS, FOOD, RDF, SCHEMA, XSD
from kg.workspace.reader import WorkspaceReader
from kg.workspace.workspace import Workspace
from kg.workspace.writer import Writer

SWAPS_A_TRANSACTION = 2000
_TRUE = ("true", "1")
_InRecipe = tuple[Flow, Ingredient]
_WithId = tuple[Recipe, str | None]


class JudgedSwap(NamedTuple):
    """One swap that the user judged, in a recipe or in general."""

    replaced: Food
    replaced_as: str
    """The ingredient's line, or the name given."""
    substitute: Food
    substitute_as: str
    accepted: bool
    recipe: Recipe | None
    stored_id: str | None


class FeedbackVerdict(NamedTuple):
    """Feedback on replacing some food, as ranking needs it."""

    given: str
    """When, in a form that sorts."""
    name: str
    accepted: bool
    context: str
    """The `context_key` of its recipe; empty if it holds in general."""
    stored_id: str


def judged(
    replaced: str | _InRecipe, substitute: object, accepted: object, foods: Foods, stored_id: str | None = None
) -> JudgedSwap:
    """Return feedback on a name in general, or on an ingredient of a recipe."""
    if not isinstance(accepted, bool):
        raise InputError(f'"accepted" must be true or false, not {repr(accepted)[:60]}.')
    name = checked_name(substitute, 'The substitute ("with")')
    if isinstance(replaced, tuple):
        recipe, food, line = replaced[0].recipe, replaced[1].food, replaced[0].recipe.ingredients[replaced[1].line]
    else:
        line = checked_name(replaced, 'The food to replace ("replace")')
        recipe, food = None, foods.food(line)
    if UNNAMED in (food, foods.food(name)):
        raise InputError(f"{line if food == UNNAMED else name!r} names no food.")
    return JudgedSwap(food, line, foods.food(name), name, accepted, recipe, stored_id)


def import_feedback(source: str, workspace: Workspace, progress: Progress) -> FeedbackReport:
    """Store the swaps of a JSON Lines file, a batch a transaction. Importing it again changes nothing."""
    from kg.readers import read_json_lines

    batches = batched(read_json_lines(source), SWAPS_A_TRANSACTION)
    first, skipped, read, added = next(batches, None), [], 0, 0
    if first is None:
        raise InputError(f"{source} holds no swaps.")
    with workspace.writing(progress) as writer:
        for batch in chain([first], batches):
            progress("Importing feedback", read)
            swaps, records = [], [record for _, record in batch]
            for (line, record), asked in zip(batch, read_questions(records, workspace, steps=False), strict=True):
                try:
                    swaps.append(_of_record(record, asked, workspace.knowledge.foods))
                except InputError as error:
                    skipped.append(Skipped(source, str(error), line))
            added, read = added + store_feedback(writer, swaps), read + len(batch)
    return FeedbackReport(added, read - added - len(skipped), tuple(skipped))


def _of_record(record: Any, asked: ParsedQuestion | InputError, foods: Foods) -> JudgedSwap:
    """A record without a recipe holds in general."""
    if isinstance(asked, InputError) and (not isinstance(record, Mapping) or record.get("recipe") is not None):
        raise asked
    replaced = record.get("replace") if isinstance(asked, InputError) else (asked.flow, asked.ingredient)
    return judged(replaced, record.get("with"), record.get("accepted", True), foods)


def context_key(recipe: Recipe) -> str:
    """Return a key that tells recipes apart by their title and lines, which is all that feedback keeps of them."""
    return digest(recipe.title, recipe.ingredients)[:20]


def store_feedback(writer: Writer, feedback: Iterable[JudgedSwap], *, renew: bool = False) -> int:
    """Write feedback in one transaction, and return how much was new. A later word on a swap replaces the earlier.

    What is stored already with the same verdict keeps its date, unless told to `renew`.
    """
    workspace, change, now = writer.workspace, Change(), datetime.now(UTC).isoformat(timespec="microseconds")
    by_iri = {_iri(workspace.base, each): each for each in feedback}
    stored = _verdicts(workspace, list(by_iri)) if by_iri else {}
    new = {iri: each for iri, each in by_iri.items() if renew or stored.get(iri) != each.accepted}
    change.forget(graphs.USER, [iri for iri in new if iri in stored])
    for iri, each in new.items():
        change.add(graphs.USER, _triples(iri, each, now, workspace), (each.replaced, each.substitute))
    writer.commit(change)
    return len(new)


def remove_feedback(writer: Writer, feedback: JudgedSwap | str) -> None:
    """Remove the word on a swap, or the one with an id, and what was kept of its recipe if no other word needs that."""
    workspace = writer.workspace
    if isinstance(feedback, str):
        iri = NamedNode(f"{workspace.base}feedback/{quote(feedback, safe='', errors='replace')}")
    else:
        iri = _iri(workspace.base, feedback)
    if _verdicts(workspace, [iri]):
        unneeded = [NamedNode(context) for (context,) in workspace.select("feedback-own-context", feedback=iri)]
        writer.commit(Change().forget(graphs.USER, [iri, *unneeded]))
    elif isinstance(feedback, str):
        advice = "`cookgraph feedback list` shows the ids."
        raise NotFoundError(f"There is no feedback with the id {feedback[:40]!r}. {advice}")
    else:
        where = "that recipe" if feedback.recipe else "general"
        context = context_key(feedback.recipe) if feedback.recipe else ""
        others = [each.name for each in opinions(workspace, feedback.replaced) if each.context == context]
        advice = "Feedback on one recipe is removed with --recipe, and feedback in general without."
        what = f"feedback in {where} on replacing {feedback.replaced.name} with"
        raise NotFoundError.among(what, feedback.substitute_as, others, advice)


def list_feedback(workspace: WorkspaceReader, food: Food | None, recipe: _WithId | None) -> list[FeedbackEntry]:
    """Return the verdicts, newest first: all, or those that apply to a food, and to a recipe with its stored id."""
    keys = food and {food.key, workspace.knowledge.foods.base(food).key}
    wanted = recipe and context_key(recipe[0])
    entries = (
        FeedbackEntry(
            id=last_part(iri),
            ingredient=line,
            food=last_part(replaced),
            substitute=name,
            accepted=accepted in _TRUE,
            recipe=last_part(stored) or None,
            title=title if context else None,
            given=_sortable(given),
        )
        for iri, replaced, line, name, accepted, given, context, title, stored in workspace.select("feedback-entries")
        if not recipe or not context or last_part(context) == wanted or last_part(stored) == recipe[1]
        if not keys or last_part(replaced) in keys
    )
    return sorted(entries, key=lambda entry: (entry.given, entry.id), reverse=True)


def opinions(workspace: WorkspaceReader, food: Food) -> list[FeedbackVerdict]:
    """Return all feedback on replacing a food or the one that it is a variant of, oldest first."""
    foods = {food, workspace.knowledge.foods.base(food)}
    rows = workspace.select("feedback-on", foods=[FOOD[each.key] for each in foods])
    return sorted(
        FeedbackVerdict(_sortable(given), name, accepted in _TRUE, last_part(context), last_part(recipe))
        for name, accepted, given, context, recipe in rows
    )


def all_feedback(workspace: WorkspaceReader) -> tuple[list[dict[str, Any]], str]:
    """Return every swap as a record that `feedback import` reads, in a fixed order, and the newest one's time."""
    contexts = {iri: (title, lines) for iri, title, lines in workspace.select("feedback-contexts")}
    records, newest = [], ""
    for context, line, name, accepted, given in sorted(workspace.select("feedback")):
        title, lines = contexts.get(context, ("", ""))
        recipe = {"title": title, "ingredients": lines.split("\n")} if lines else None
        records.append({"recipe": recipe, "replace": line, "with": name, "accepted": accepted in _TRUE})
        newest = max(newest, _sortable(given))
    return records, newest


def feedback_state(workspace: WorkspaceReader) -> str:
    """Return a text that changes whenever the feedback does; empty when there is none."""
    count, newest = next(workspace.select("feedback-state"), ("0", ""))
    return f"{count} {newest}" if int(count) else ""


def _verdicts(workspace: WorkspaceReader, iris: Sequence[NamedNode]) -> dict[NamedNode, bool]:
    return {NamedNode(iri): said in _TRUE for iri, said in workspace.select("feedback-verdicts", feedback=iris)}


def _iri(base: str, feedback: JudgedSwap) -> NamedNode:
    context = feedback.recipe and context_key(feedback.recipe)
    key = digest(context, feedback.replaced.key, feedback.substitute_as.casefold())
    return NamedNode(f"{base}feedback/{key[:20]}")


def _triples(iri: NamedNode, feedback: JudgedSwap, now: str, workspace: WorkspaceReader) -> Iterator[Triple]:
    yield Triple(iri, RDF.type, CG.Feedback)
    yield Triple(iri, CG.swappedOut, FOOD[feedback.replaced.key])
    yield Triple(iri, CG.swappedOutAs, Literal(feedback.replaced_as))
    yield Triple(iri, CG.swappedIn, FOOD[feedback.substitute.key])
    yield Triple(iri, CG.swappedInAs, Literal(feedback.substitute_as))
    yield Triple(iri, CG.accepted, Literal(feedback.accepted))
    yield Triple(iri, DCTERMS.created, Literal(now, datatype=XSD.dateTime))
    if feedback.stored_id:
        yield Triple(iri, CG.givenFor, workspace.iri(feedback.stored_id))
    if recipe := feedback.recipe:
        context = NamedNode(f"{workspace.base}feedback/context/{context_key(recipe)}")
        yield Triple(iri, CG.context, context)
        yield Triple(context, CG.lines, Literal("\n".join(" ".join(line.split()) for line in recipe.ingredients)))
        if recipe.title:
            yield Triple(context, SCHEMA.name, Literal(recipe.title))


def _sortable(moment: str) -> str:
    """Return a time in one form. Stores write an xsd:dateTime back without trailing zeros, or with Z."""
    try:
        return datetime.fromisoformat(moment).astimezone(UTC).isoformat(timespec="microseconds")
    except ValueError:
        return ""

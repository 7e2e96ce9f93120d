"""Correcting the flows of stored recipes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from kg.api.base import Base
from kg.core import Correction, Flow, InputError, NotFoundError, Recipe, Result
from kg.lexicon.loading import Actions
from kg.readers.admission import storable
from kg.store import graphs
from kg.store.flow_reader import StoredFlow
from kg.store.identity import last_part
from kg.store.interface import Change
from kg.substitute.questions import ingredients_named
from kg.workspace.catalogue import find
from kg.workspace.corrections import CorrectionRecord, saved_corrections, with_corrections
from kg.workspace.statements import Submission, state_recipes
from kg.workspace.workspace import Workspace
from kg.workspace.writer import Writer


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedCorrection(Result):
    """A correction of a stored recipe's flow. Steps and lines count from 0."""

    id: str | None
    """None if the recipe's own source states it."""
    recipe: str
    title: str
    step: int
    step_text: str
    holds: tuple[int, ...] | None
    holds_text: tuple[str, ...] | None
    verb: str | None
    action: str | None
    created: str | None = None
    by: str | None = None
    flag: str | None = None
    """Why the flow does not obey it now; None if it does."""


class Corrections(Base):
    """Corrections are kept through every refresh, upgrade, backup and ingest."""

    def correct(
        self,
        recipe: str,
        step: int,
        holds: Iterable[int | str] | None = None,
        *,
        verb: str | None = None,
        action: str | None = None,
        by: str | None = None,
    ) -> SavedCorrection:
        """Say what a step of a stored recipe acts on, or what one of its verbs means. The flow is read again to fit.

        A later correction of the same thing replaces the earlier one.

        Args:
            recipe: A stored recipe's title or id.
            step: The step, counted from 0.
            holds: All that the step acts on: ingredient lines counted from 0, or the ingredients' names.
            verb: Instead of `holds`, words of the step that stand for `action`.
            action: A kind of action in the lexicon.
            by: Who says so.

        Raises:
            InputError: No flow can obey it, together with the earlier ones. Then nothing is changed.

        Example:
            >>> _ = graph.ingest({"title": "Two", "ingredients": ["1 leek", "1 egg"], "steps": ["Boil.", "Mix."]})
            >>> graph.correct("Two", 0, ["egg"]).holds
            (1,)
        """
        workspace = self._workspace
        with workspace.writing() as writer:
            [stored] = workspace.flows([find(workspace, recipe)])
            if stored.given:
                raise InputError("This flow is kept as it was given. Change it in its source, and ingest that again.")
            correction = _checked(workspace, stored.flow, step, holds, verb, action)
            made = datetime.now(UTC).isoformat(), by and storable(by[:200])
            new = CorrectionRecord.of(correction, stored.flow.recipe, stored.iri.value, workspace.base, made)
            obeyed = {each.saved_as for each in stored.flow.recipe.corrections} - {new.node.value}
            earlier = (e for e in saved_corrections(workspace).get(stored.identity.id, ()) if e.node.value in obeyed)
            wanted = with_corrections(stored.flow.recipe, [*earlier, new])
            [flow] = workspace.parser.parse([wanted])
            change = Change().forget(graphs.USER, [new.node]).add(graphs.USER, new.triples())
            _store(writer, Submission(wanted, stored.identity), change)
        return _listed(new, flow.recipe)

    def corrections(self, recipe: str | None = None) -> list[SavedCorrection]:
        """List the corrections of one stored recipe or of all, with a flag on those that no longer apply.

        Args:
            recipe: A stored recipe's title or id.

        Example:
            >>> graph.corrections("Hummus")
            []
        """
        workspace = self._workspace
        saved = saved_corrections(workspace)
        ids = {find(workspace, recipe)} if recipe else {*saved, *_corrected_ids(workspace)}
        stored = ids if recipe else ids.intersection(workspace.recipe_ids() if ids else ())
        texts = {each.identity.id: each.flow.recipe for each in workspace.flows(sorted(stored))}
        found: list[SavedCorrection] = []
        for recipe_id in sorted(ids):
            if text := texts.get(recipe_id):
                found += (_described(each, recipe_id, text) for each in text.corrections if not each.saved_as)
            found += (_listed(record, text) for record in saved.get(recipe_id, ()))
        return found

    def undo_correction(self, correction_id: str) -> None:
        """Take back a correction, and read its recipe's flow again.

        Args:
            correction_id: The id that `correct` and `corrections` give.

        Raises:
            NotFoundError: No correction has this id.

        Example:
            >>> graph.undo_correction(graph.correct("Omelette", 0, verb="whisk", action="beat").id)
        """
        workspace = self._workspace
        with workspace.existing().writing() as writer:
            records = {last_part(each.node.value): each for each in chain(*saved_corrections(workspace).values())}
            if correction_id not in records:
                raise NotFoundError.among("correction", correction_id, records, "See `cookgraph corrections list`.")
            record = records.pop(correction_id)
            change = Change().forget(graphs.USER, [record.node])
            if last_part(record.recipe) not in _corrected_ids(workspace):
                writer.commit(change)
                return
            [stored] = workspace.flows([last_part(record.recipe)])
            others = (each for each in records.values() if each.recipe == record.recipe)
            _store(writer, Submission(with_corrections(stored.flow.recipe, others), stored.identity), change)

    def correction_labels(self) -> Iterator[dict[str, Any]]:
        """Yield each corrected recipe as JSON that `ingest` reads, with `acts_on`: each step's lines, or None.

        Example:
            >>> list(graph.correction_labels())
            []
        """
        workspace = self._workspace
        return map(_labels, workspace.flows(sorted(_corrected_ids(workspace))))


def _checked(
    workspace: Workspace, flow: Flow, step: int, holds: Iterable[int | str] | None, verb: str | None, action: str | None
) -> Correction:
    steps = flow.recipe.steps
    if not 0 <= step < len(steps):
        raise InputError(f"The recipe has no such step: it has {len(steps)}.")
    if (holds is None) == (verb is None) or (verb is None) != (action is None):
        raise InputError("Say either what the step holds, or a verb with the action that it means.")
    if holds is not None:
        names = [holds] if isinstance(holds, str) else holds
        return Correction(step=step, holds=tuple(sorted({_line(workspace, flow, name) for name in names})))
    if not verb or not verb.strip() or verb.casefold() not in steps[step].casefold():
        raise InputError(f"The step does not say {(verb or '')[:80]!r}. It says: {steps[step][:300]}")
    actions = workspace.lexicon.view(Actions)
    if (key := actions.known_as(action or "")) not in actions:
        raise NotFoundError.among("action", key[:80], actions.labels)
    return Correction(step=step, verb=verb.strip(), action=key)


def _line(workspace: Workspace, flow: Flow, name: int | str) -> int:
    if isinstance(name, int):
        if all(each.line != name for each in flow.ingredients):
            texts = flow.recipe.ingredients
            cause = f"{texts[name][:80]!r} is none" if 0 <= name < len(texts) else f"the recipe has {len(texts)} lines"
            raise InputError(f"A step can hold only ingredients, and {cause}.")
        return name
    lines = sorted({each.line for each in ingredients_named(flow, name, workspace.knowledge.foods)})
    if len(lines) > 1:
        shown = "; ".join(flow.recipe.ingredients[line] for line in lines)
        raise InputError(f"{name!r} may mean several lines ({shown}). Give the whole line, or its number.")
    return lines[0]


def _store(writer: Writer, submission: Submission, change: Change) -> None:
    workspace = writer.workspace
    writer.put_recipes(state_recipes(workspace.knowledge, workspace.base, [submission]), change)


def _corrected_ids(workspace: Workspace) -> set[str]:
    return {last_part(iri) for (iri,) in workspace.select("flow-corrections-applied")}


def _listed(record: CorrectionRecord, recipe: Recipe | None) -> SavedCorrection:
    about = {"created": record.created, "by": record.creator}
    for each in recipe.corrections if recipe else ():
        if recipe and each.saved_as == record.correction.saved_as:
            return _described(each, last_part(record.recipe), recipe, **about)
    placed = record.placed_in(recipe) if recipe else "its recipe is no longer stored"
    flag = placed if isinstance(placed, str) else "no flow of the recipe as it is now can obey it"
    steps = (record.step_text,) * (record.correction.step + 1)
    then = Recipe(title=recipe.title if recipe else "", ingredients=record.lines, steps=steps)
    return _described(record.correction, last_part(record.recipe), then, **about, flag=flag)


def _described(correction: Correction, recipe_id: str, recipe: Recipe, **more: str | None) -> SavedCorrection:
    return SavedCorrection(
        id=correction.saved_as and last_part(correction.saved_as),
        recipe=recipe_id,
        title=recipe.title,
        step=correction.step,
        step_text=recipe.steps[correction.step],
        holds=correction.holds,
        holds_text=None if correction.holds is None else tuple(recipe.ingredients[n] for n in correction.holds),
        verb=correction.verb,
        action=correction.action,
        **more,
    )


def _labels(stored: StoredFlow) -> dict[str, Any]:
    recipe = stored.flow.recipe
    held: dict[int, Sequence[int]] = {each.step: each.holds for each in recipe.corrections if each.holds is not None}
    return {
        "id": recipe.id or stored.identity.id,
        "title": recipe.title,
        "ingredients": list(recipe.ingredients),
        "steps": list(recipe.steps),
        "corrections": [each.to_json() for each in recipe.corrections],
        "acts_on": [list(held[step]) if step in held else None for step in range(len(recipe.steps))],
    }

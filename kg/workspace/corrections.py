"""The user's corrections of flows: kept in the user's graph, and applied whenever their recipe is parsed."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from pyoxigraph import Literal, NamedNode, Triple

from kg.core import Correction, Recipe
from kg.store.identity import digest, last_part, overlap
from kg.vocabulary import ACTION, CG, DCTERMS, RDF, XSD
from kg.workspace.reader import WorkspaceReader


@dataclass(frozen=True, slots=True)
class CorrectionRecord:
    """A correction with the text that it was made for, so that it can be placed in a later version of the recipe."""

    recipe: str
    """The recipe's IRI."""
    correction: Correction
    step_text: str
    lines: tuple[str, ...]
    created: str
    creator: str | None

    @classmethod
    def of(
        cls, correction: Correction, recipe: Recipe, iri: str, base: str, made: tuple[str, str | None]
    ) -> "CorrectionRecord":
        """Record a new correction, with when and by whom it was `made`. A later one of the same thing has its IRI."""
        text = recipe.steps[correction.step]
        about = digest(last_part(iri), text, recipe.steps[: correction.step].count(text), _subject(correction)[1])
        return cls(iri, replace(correction, saved_as=f"{base}correction/{about[:8]}"), text, recipe.ingredients, *made)

    @property
    def node(self) -> NamedNode:
        """Its IRI."""
        return NamedNode(self.correction.saved_as or "")

    def triples(self) -> Iterator[Triple]:
        correction = self.correction
        stated = [
            (RDF.type, CG.Correction),
            (CG.corrects, NamedNode(self.recipe)),
            (CG.stepIndex, Literal(correction.step)),
            (CG.stepText, Literal(self.step_text)),
            (CG.linesThen, Literal(json.dumps(self.lines, ensure_ascii=False))),
            (DCTERMS.created, Literal(self.created, datatype=XSD.dateTime)),
            *((CG.holdsLine, Literal(line)) for line in correction.holds or ()),
            *([(DCTERMS.creator, Literal(self.creator))] if self.creator else ()),
        ]
        if correction.verb and correction.action:
            stated += [(CG.correctedVerb, Literal(correction.verb)), (CG.meansAction, ACTION[correction.action])]
        return (Triple(self.node, predicate, value) for predicate, value in stated)  # type: ignore[arg-type]

    def placed_in(self, recipe: Recipe) -> Correction | str:
        """Return the correction with the indexes that a version of its recipe has, or why it does not apply there."""
        steps = [index for index, text in enumerate(recipe.steps) if text == self.step_text]
        if not steps:
            return "the text of its step has changed"
        now, held = _line_places(self.lines, recipe.ingredients), self.correction.holds
        if lost := [self.lines[line] for line in held or () if line not in now]:
            return f"the recipe no longer has the line {lost[0]!r}"
        step = min(steps, key=lambda index: abs(index - self.correction.step))
        return replace(self.correction, step=step, holds=held and tuple(sorted(now[line] for line in held)))


def saved_corrections(workspace: WorkspaceReader) -> dict[str, list[CorrectionRecord]]:
    """Read all saved corrections, oldest first, by the id of their recipe."""
    nodes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for iri, predicate, value in workspace.select("flow-corrections"):
        nodes[iri][predicate].append(value)
    by_recipe = defaultdict(list)
    for record in sorted(filter(None, map(_record, nodes, nodes.values())), key=lambda each: each.created):
        by_recipe[last_part(record.recipe)].append(record)
    return dict(by_recipe)


def with_corrections(recipe: Recipe, records: Iterable[CorrectionRecord]) -> Recipe:
    """Return a recipe with its source's corrections and the saved ones that apply, which overrule those."""
    stated = (each for each in recipe.corrections if not each.saved_as)
    placed = (each for record in records if isinstance(each := record.placed_in(recipe), Correction))
    parts = (part for each in (*stated, *placed) for part in _parts(each))
    return replace(recipe, corrections=tuple({_subject(each): each for each in parts}.values()))


def _parts(correction: Correction) -> Iterator[Correction]:
    """Split a correction that says both what a step holds and what a verb means."""
    if correction.holds is not None:
        yield replace(correction, verb=None, action=None)
    if correction.verb:
        yield replace(correction, holds=None)


def _subject(correction: Correction) -> tuple[int, str]:
    return correction.step, (correction.verb or "").casefold()


def _record(iri: str, values: dict[str, list[str]]) -> CorrectionRecord | None:
    """Read one record; None if someone's own RDF has only called itself a correction."""

    def one(predicate: NamedNode) -> str | None:
        return next(iter(values[predicate.value]), None)

    action = one(CG.meansAction)
    try:
        lines = tuple(map(str, json.loads(values[CG.linesThen.value][0])))
        holds = tuple(sorted(map(range(len(lines)).index, map(int, values[CG.holdsLine.value]))))
        step, verb = int(values[CG.stepIndex.value][0]), one(CG.correctedVerb)
        meant = action and last_part(action)
        correction = Correction(step=step, holds=None if action else holds, verb=verb, action=meant, saved_as=iri)
        recipe, text, created = (values[term.value][0] for term in (CG.corrects, CG.stepText, DCTERMS.created))
        return CorrectionRecord(recipe, correction, text, lines, created, one(DCTERMS.creator))
    except (LookupError, TypeError, ValueError):
        return None


def _line_places(then: Sequence[str], now: Sequence[str]) -> dict[int, int]:
    """Return where each earlier line stands now, also if it has moved or has another amount."""
    blocks = SequenceMatcher(None, then, now, autojunk=False).get_matching_blocks()
    places = {old + offset: new + offset for old, new, size in blocks for offset in range(size)}
    free = {index: _words(line) for index, line in enumerate(now) if index not in places.values()}
    for old, line in enumerate(then):
        if old not in places and free:
            likeness, new = max((overlap(_words(line), words), -index) for index, words in free.items())
            if likeness > 0.5:
                places[old] = -new
                del free[-new]
    return places


def _words(line: str) -> list[str]:
    return [word.removesuffix("s") for word in line.casefold().replace(",", " ").split() if word.isalpha()]

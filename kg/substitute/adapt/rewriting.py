"""Puts together the new text of a recipe from its new lines and steps, and records what has changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from kg.core.flow import Flow
from kg.core.recipe import Recipe
from kg.flow.editing import Edit, EditedText, article_edits
from kg.substitute.adapt.lines import LineRewriter
from kg.substitute.adapt.planning import SwapPlan
from kg.substitute.adapt.steps import Written
from kg.substitute.answers import TextChange
from kg.substitute.free_from import FreeFrom

_Part = Literal["line", "step"]


class RecipeRewriter:
    """Applies a plan to one flow's text."""

    def __init__(self, flow: Flow, plan: SwapPlan, free_from: FreeFrom) -> None:
        self._flow, self._plan, self._free_from = flow, plan, free_from
        rewriter, lines = LineRewriter(plan.uses, plan.swaps, plan.is_clear), range(len(flow.recipe.ingredients))
        new = [(n if not place else None, *each) for n in lines for place, each in enumerate(rewriter.rewritten(n))]
        self.origins = [origin for _, text, origin in new if text]
        """For each new line, the ingredient that it comes from."""
        self._new_lines: Written = [(number, text) for number, text, _ in new]
        self._new_steps, self._notes = plan.steps.rewritten(plan.swaps, plan.is_clear)
        self._lines, self._steps = (tuple(text for _, text in it if text) for it in (self._new_lines, self._new_steps))
        self.has_changes = bool(plan.swaps) and any(self.changes(self._steps))

    def recipe(self, title: str, remarks: Sequence[str]) -> Recipe:
        """Return the new text. The source's figures, pictures and praise are of another dish, and are left behind."""
        old, lines = self._flow.recipe, _numbers(self._new_lines)
        # A link whose step is dropped must still count in full, so it moves to the last one.
        moved: dict[int | None, int] = {step: len(self._steps) - 1 for step in range(len(old.steps)) if self._steps}
        moved |= _numbers(self._new_steps)
        links = (replace(link, line=lines.get(link.line), step=moved.get(link.step)) for link in old.sub_recipes)
        return Recipe(
            ingredients=self._lines,
            steps=self._steps,
            title=title,
            author=old.author,
            license=old.license,
            servings=old.servings,
            notes=(*self._notes, *(each for each in remarks if each not in self._notes)),
            unread=old.unread,
            doubts=old.doubts,
            sub_recipes=tuple(links),
            locked=tuple(lines[line] for line in old.locked if line in lines),
        )

    def relabelled(self, variant: Flow) -> tuple[str, ...]:
        """Return the steps with a claim before each name that no longer reads as the recipe's own: "the meringue"."""
        gone = {node for node, swap in self._plan.swaps.items() if not swap.keeps_food} | {*self._plan.refusals}
        spans = (span for span in self._plan.uses.flow.spans if span.part == "step")
        own = {span.food for span in spans if span.sense in ("made", "listed") and gone.isdisjoint(span.nodes)}
        edits = defaultdict[int, list[Edit]](list)
        for span in reversed(variant.spans):
            is_lost = span.part == "step" and span.sense in ("unlisted", "choice") and span.form in ("noun", "modifier")
            if is_lost and span.food and span.food in own:
                claims, text = " ".join(self._free_from.claims_for(span.food)), self._steps[span.index]
                if claims and claims not in text[max(span.start - len(claims) - 1, 0) : span.end]:
                    words = f"{claims} {text[span.start : span.end]}"
                    edits[span.index] += [Edit(span.start, span.end, words), *article_edits(text, span.start, words)]
        return tuple(EditedText(text, edits[n]).text for n, text in enumerate(self._steps))

    def changes(self, steps: Sequence[str]) -> Iterator[TextChange]:
        """Yield what has changed in the lines, and in the steps as they are at last."""
        yield from _changes("line", self._new_lines, self._flow.recipe.ingredients, self._lines)
        yield from _changes("step", self._new_steps, self._flow.recipe.steps, steps)


def _numbers(written: Written) -> dict[int | None, int]:
    """By the number of an old line or step that is kept, its new one."""
    return {was: now for now, was in enumerate(n for n, text in written if text) if was is not None}


def _changes(part: _Part, written: Written, old: Sequence[str], new: Sequence[str]) -> Iterator[TextChange]:
    numbered = enumerate(new)
    for origin, text in written:
        (number, after), before = next(numbered) if text else (None, None), None if origin is None else old[origin]
        if (after or "").strip() != (before or "").strip():
            yield TextChange(part, number, before, after)

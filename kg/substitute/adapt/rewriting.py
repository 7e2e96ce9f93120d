"""Puts together the new text of a recipe from its new lines and steps, and records what has changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kg.core.flow import Flow, Ingredient
from kg.core.recipe import Recipe
from kg.substitute.adapt.lines import LineRewriter
from kg.substitute.adapt.planning import SwapPlan
from kg.substitute.answers import TextChange
from kg.substitute.free_from import FreeFrom


class RecipeRewriter:
    """Applies a plan to one flow's text."""

    def __init__(self, flow: Flow, plan: SwapPlan, free_from: FreeFrom) -> None:
        self._flow, self._plan, self._free_from = flow, plan, free_from
        self._line_changes: list[TextChange] = []
        self.origins: list[Ingredient | None] = []
        """For each new line, the ingredient that it comes from."""
        self._line_numbers: dict[int | None, int] = {}
        """By the number of an old line, its new one."""
        self._lines = tuple(self._new_lines())
        lines_of = Counter(each.line for each in self.origins if each)
        self._written, self._notes = plan.steps.rewritten(plan.swaps, lines_of, plan.is_clear)
        self._steps = tuple(text for _, text in self._written if text)
        self.has_changes = bool(plan.swaps) and any(self.changes(self._steps))

    def recipe(self, title: str, remarks: Sequence[str]) -> Recipe:
        """Return the new text. The source's figures, pictures and praise are of another dish, and are left behind."""
        old, lines = self._flow.recipe, self._line_numbers
        # A link whose step is dropped must still count in full, so it moves to the last one.
        moved: dict[int | None, int] = {step: len(self._steps) - 1 for step in range(len(old.steps)) if self._steps}
        moved |= {was: now for now, was in enumerate(n for n, text in self._written if text) if was is not None}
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
        steps, end = list(self._steps), (len(self._steps), 0)
        for span in reversed(variant.spans):
            is_lost = span.part == "step" and span.sense in ("unlisted", "choice") and span.form in ("noun", "modifier")
            if is_lost and span.food and span.food in own and (span.index, span.end) <= end:
                claims, text = " ".join(self._free_from.claims_for(span.food)), steps[span.index]
                if claims and claims not in text[max(span.start - len(claims) - 1, 0) : span.end]:
                    steps[span.index] = f"{text[: span.start]}{claims} {text[span.start :]}"
                    end = span.index, span.start
        return tuple(steps)

    def changes(self, steps: Sequence[str]) -> Iterator[TextChange]:
        """Yield what has changed in the lines, and in the steps as they are at last."""
        yield from self._line_changes
        numbers = iter(range(len(steps)))
        for origin, text in self._written:
            before = None if origin is None else self._flow.recipe.steps[origin]
            number = next(numbers) if text else None
            if (after := None if number is None else steps[number]) != ((before or "").strip() or None):
                yield TextChange("step", number, before, after)

    def _new_lines(self) -> Iterator[str]:
        flow, swaps = self._flow, self._plan.swaps
        rewriter = LineRewriter(flow, self._plan.is_clear, self._plan.uses.lexicon)
        on_line = defaultdict[int, list[Ingredient]](list)
        for each in flow.ingredients:
            on_line[each.line].append(each)
        for number, text in enumerate(flow.recipe.ingredients):
            self._line_numbers[number] = len(self.origins)
            if not any(each.id in swaps for each in on_line[number]):
                self.origins.append(next(iter(on_line[number]), None))
                yield text
                continue
            before: str | None = text
            for new, origin in rewriter.rewritten(number, on_line[number], swaps):
                self._line_changes.append(TextChange("line", len(self.origins), before, new))
                self.origins.append(origin)
                before = None
                yield new
            if before is not None:
                del self._line_numbers[number]
                self._line_changes.append(TextChange("line", None, before, None))

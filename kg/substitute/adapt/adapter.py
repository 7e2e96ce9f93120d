"""Adapts a recipe, then reads the new text again to see what is left."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from kg.core.flow import Flow, Ingredient
from kg.core.food import Food
from kg.core.recipe import Recipe
from kg.diets import RecipeCheck
from kg.diets.verdicts import REMINDER
from kg.store.identity import identify
from kg.store.iris import node_iri
from kg.substitute.adapt.counts import LineCounts
from kg.substitute.adapt.lines import LineRewriter
from kg.substitute.adapt.planning import SwapPlan
from kg.substitute.adapt.unlisted import with_unlisted
from kg.substitute.amounts import is_metric
from kg.substitute.answers import Adaptation, NutritionChange, Substitutes, SuggestedFood, TextChange, Unsolved
from kg.substitute.ranking import Asking
from kg.substitute.rules import listed
from kg.vocabulary import CG, SKOS
from kg.workspace.statements import Submission, state_recipes
from kg.workspace.writer import Writer

_STEP = re.compile(r"step (\d+)$")


class Adapter:
    """Adapts one flow. `parse` and `check` are the ones that any other recipe goes through."""

    def __init__(
        self,
        asking: Asking,
        flow: Flow,
        stored_id: str | None,
        parse: Callable[[Recipe], Flow],
        check: Callable[[Flow], RecipeCheck],
    ) -> None:
        self._asking, self._flow, self._stored_id = asking, flow, stored_id
        self._ranker, self._lexicon = asking.ranker, asking.ranker.knowledge.lexicon
        self._plan = SwapPlan(asking, with_unlisted(flow, self._is_left_alone, self._lexicon), stored_id)
        self._changes: list[TextChange] = []
        self._origins: list[Ingredient | None] = []
        """For each new line, the ingredient that it comes from."""
        self._line_numbers: dict[int, int] = {}
        """By the number of an old line that stays as it is, its new number."""
        recipe = self._rewritten() if self._plan.swaps else flow.recipe
        self._variant = parse(recipe) if self._changes else flow
        self._check = check(self._variant) if self._ranker.avoid else None
        if self._changes:
            self._variant = replace(self._variant, recipe=self._renamed(recipe))

    def adaptation(self) -> Adaptation:
        """Return the result. What is unsolved comes from checking the new text, so nothing passed over goes unsaid."""
        notes = list(dict.fromkeys(self._plan.notes))
        if self._asking.goal and not self._changes:
            notes.append(f"No known swap gives {self._asking.goal} here.")
        elif not self._changes and not self._unsolved:
            notes.append("The recipe needs no change.")
        swaps = self._plan.swaps.values()
        new = (each.labelled for swap in swaps for each in (*swap.new_foods(), *swap.additions))
        if labelled := list(dict.fromkeys(each.name for each in new if each.claims)):
            notes.append(f"Check the label of the {listed(labelled)}: not every brand will do.")
        if self._check:
            notes += [*self._check.caveats, REMINDER]
        return Adaptation(
            flow=self._variant,
            swaps=tuple(self._answers()),
            unsolved=self._unsolved,
            notes=tuple(notes),
            changes=tuple(self._changes),
            nutrition=self._nutrition(),
        )

    def save(self, writer: Writer) -> str | None:
        """Store the variant beside its original, and return its id; None if nothing was changed."""
        if not self._changes or self._stored_id is None:
            return None
        workspace = writer.workspace
        identity, original = identify(self._variant.recipe, "variant"), workspace.iri(self._stored_id)
        origins = [("", original.value)]
        for each in self._variant.ingredients:
            if origin := self._origins[each.line]:
                origins.append((each.id, node_iri(original, origin.id).value))
        submission = Submission(self._variant, identity, given=True, origins=tuple(origins))
        writer.put_recipes(state_recipes(workspace.knowledge, workspace.base, [submission]))
        return identity.id

    def _is_clear(self, food: Food) -> bool:
        return self._ranker.is_clear([food])

    def _is_left_alone(self, food: Food) -> bool:
        """Return True for a food of the steps that is clear, or is too vague a word to ask for a product."""
        return self._is_clear(food) or (self._ranker.candidates.is_vague(food) and not self._ranker.is_conflict(food))

    def _rewritten(self) -> Recipe:
        """Return the new text. The source's figures, pictures and praise are of another dish, and are left behind."""
        old, lines = self._flow.recipe, tuple(self._lines())
        steps, step_numbers = list[str](), dict[int | None, int]()
        counts = LineCounts(self._flow, self._origins)
        for origin, text in self._plan.steps.rewritten(self._plan.swaps):
            before = None if origin is None else old.steps[origin]
            text = text if origin is None else counts.renumbered(origin, text)
            if text != (before or "").strip():
                self._changes.append(TextChange("step", len(steps) if text else None, before, text or None))
            if text:
                step_numbers[origin] = len(steps)
                steps.append(text)
        lines += tuple(self._lines_for_unlisted(lines, steps))
        links = (
            replace(link, line=self._line_numbers.get(link.line), step=step_numbers.get(link.step))
            if link.line is not None
            else replace(link, step=None if link.step is None else step_numbers.get(link.step))
            for link in old.sub_recipes
            if link.line is None or link.line in self._line_numbers
        )
        return Recipe(
            ingredients=lines,
            steps=tuple(steps),
            title=old.title,
            file=old.file,
            servings=old.servings,
            notes=old.notes,
            unread=old.unread,
            sub_recipes=tuple(links),
        )

    def _lines(self) -> Iterator[str]:
        flow, swaps = self._flow, self._plan.swaps
        rewriter = LineRewriter(flow, is_metric(flow), self._is_clear, self._lexicon)
        on_line = defaultdict[int, list[Ingredient]](list)
        for each in flow.ingredients:
            on_line[each.line].append(each)
        for number, text in enumerate(flow.recipe.ingredients):
            if not any(each.id in swaps for each in on_line[number]):
                self._line_numbers[number] = len(self._origins)
                self._origins.append(next(iter(on_line[number]), None))
                yield text
                continue
            before: str | None = text
            for new, origin in rewriter.rewritten(number, on_line[number], swaps):
                self._changes.append(TextChange("line", len(self._origins), before, new))
                self._origins.append(origin)
                before = None
                yield new
            if before is not None:
                self._changes.append(TextChange("line", None, before, None))

    def _lines_for_unlisted(self, lines: Sequence[str], steps: Sequence[str]) -> Iterator[str]:
        """List what replaces a food that only the steps named, since the cook now has to shop for it."""
        listing, method = "\n".join(lines).casefold(), "\n".join(steps).casefold()
        for swap in self._plan.swaps.values():
            for each in swap.new_foods() if swap.ingredient.line >= len(self._flow.recipe.ingredients) else ():
                name = each.name(self._ranker.knowledge.foods)
                words = (*each.labelled.claims, each.labelled.name.casefold().split()[-1])
                if name.casefold() not in listing and all(word in method for word in words):
                    listing += name.casefold()
                    self._changes.append(TextChange("line", len(self._origins), None, f"{name}, as needed"))
                    self._origins.append(None)
                    yield f"{name}, as needed"

    def _answers(self) -> Iterator[Substitutes]:
        for swap in self._plan.swaps.values():
            if swap.option.foods != (swap.ingredient.food,) or swap.option.standing.source == "omission":
                answer = self._asking.explained(swap.context, [swap.option, *swap.others][: self._asking.top])
                chosen, *others = answer.suggestions
                made = (each for each in (*swap.new_foods(), *swap.additions))
                metric = swap.context.metric
                parts = tuple(
                    SuggestedFood(each.labelled.food, each.amount and each.amount.words(metric)) for each in made
                )
                chosen = replace(chosen, parts=parts, foods=tuple(part.food for part in parts))
                yield replace(answer, suggestions=(chosen, *others), notes=())

    @cached_property
    def _unsolved(self) -> tuple[Unsolved, ...]:
        """All that the check does not clear, conflicts first, each with the reason why no swap was made."""
        if self._check is None:
            return ()
        found: dict[tuple[int | None, str], Unsolved] = {}
        refused = {each.food.name: self._plan.refusals.get(each.id) for each in self._plan.uses.flow.ingredients}
        for ingredient, row in zip(self._variant.ingredients, self._check.ingredients, strict=False):
            origin = self._origins[ingredient.line] if self._changes else ingredient
            why = _with_reason(row.why, self._plan.refusals.get(origin.id) if origin else None)
            if row.verdict != "clear":
                found.setdefault((ingredient.line, row.verdict), Unsolved(row.text, row.verdict, why, ingredient.line))
        for row in (
            *self._check.ingredients[len(self._variant.ingredients) :],
            *self._check.in_steps,
            *self._check.in_notes,
        ):
            if row.verdict != "clear":
                step = _STEP.match(row.place)
                why = _with_reason(row.why, refused.get(row.name))
                left = Unsolved(row.text, row.verdict, why, step=int(step[1]) - 1 if step else None)
                found.setdefault((None, f"{row.place} {row.text} {row.name}"), left)
        if not found and self._check.verdict != "clear":
            return (Unsolved(self._flow.recipe.title, "unknown", "no food was recognised in the recipe"),)
        return tuple(sorted(found.values(), key=lambda left: left.verdict != "conflict"))

    def _nutrition(self) -> NutritionChange | None:
        before, after, serves = self._flow.nutrition, self._variant.nutrition, self._flow.serves
        if not (self._changes and before and after):
            return None
        old, new = ({key: round(value / (serves or 1), 1) for key, value in each} for each in (before, after))
        return NutritionChange("serving" if serves else "dish", old, new)

    def _renamed(self, recipe: Recipe) -> Recipe:
        """Return the recipe under a title that claims only what the check has found."""
        foods = self._ranker.knowledge.foods
        diets = (entry.value(SKOS.prefLabel) or "" for entry in self._lexicon.of_type(CG.Diet))
        ways = {name for name in diets if not foods.exact(foods.words.stems(name))}
        claims = [name if name in ways else f"no {name}" for name in sorted(self._ranker.avoid.names)]
        aim = ", ".join(filter(None, (*claims, str(self._asking.goal or ""))))
        label = "partly adapted" if self._unsolved else ", ".join(filter(None, (*claims, self._goal_reached())))
        variant_id = f"{self._stored_id} {aim}" if self._stored_id else None
        return replace(recipe, title=f"{recipe.title or 'Recipe'} ({label or 'adapted'})", id=variant_id, file=None)

    def _goal_reached(self) -> str:
        goal, before = self._asking.goal, dict(self._flow.nutrition)
        return str(goal) if goal and goal.is_met(before, dict(self._variant.nutrition), before) else ""


def _with_reason(why: str, refusal: str | None) -> str:
    return f"{why}. {refusal}" if refusal else why

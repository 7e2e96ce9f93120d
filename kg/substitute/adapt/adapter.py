"""Adapts a recipe, then reads the new text again to see what is left."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

from kg.core import ExistsError, Flow, Recipe, SubRecipe
from kg.diets import Avoid, FindRecipe, RecipeCheck, claimed
from kg.diets.references import is_address, is_path
from kg.diets.verdicts import REMINDER
from kg.flow.editing import Edit, EditedText, article_edits
from kg.flow.nutrition import Nutrition, nutrition
from kg.store.identity import identify, node_iri
from kg.substitute.adapt.lines import LineRewriter
from kg.substitute.adapt.planning import SwapPlan
from kg.substitute.adapt.steps import Written
from kg.substitute.answers import Adaptation, NutritionChange, Substitutes, SuggestedFood, TextChange, Unsolved
from kg.substitute.free_from import FreeFrom
from kg.substitute.goals import nutrient_amount
from kg.substitute.ranking import SubstitutionSession
from kg.substitute.rules import listed
from kg.vocabulary import CG, SKOS
from kg.workspace.statements import Submission, state_recipes
from kg.workspace.writer import Writer

Parse = Callable[[Recipe], Flow]
_Part = Literal["line", "step"]
_PLACE = re.compile(r"(step|note) (\d+)$")
_LABEL = re.compile(r"(.*?) ?\(([^()]+)\)$")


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


class Adapter:
    """Adapts one flow. `stored` is its id, `parse` is what any recipe goes through, and `find` leads to sub-recipes."""

    def __init__(
        self, session: SubstitutionSession, avoid: Avoid, flow: Flow, stored: str | None, parse: Parse, find: FindRecipe
    ) -> None:
        self._session, self._avoid, self._flow, self._stored_id = session, avoid, flow, stored
        self._ranker, self._lexicon, self._find = session.ranker, session.ranker.knowledge.lexicon, find
        self._goal, self._bounds = session.goal, session.goal.bounds if session.goal else ()
        self._figures = nutrition(flow, self._lexicon, find=find)
        self._plan = SwapPlan(session, avoid, flow, stored, self._figures)
        self._text = RecipeRewriter(flow, self._plan, self._ranker.free_from)
        self._links = {link: find(flow, link) for link in flow.recipe.sub_recipes}
        self._variant, self._check = flow, self._checked(flow)
        if self._text.has_changes:
            self._read(parse, self._text.recipe(self._title(solved=True), self._remarks()))
        links = tuple(map(self._located, self._variant.recipe.sub_recipes))
        self._variant = replace(self._variant, recipe=replace(self._variant.recipe, sub_recipes=links))

    def adaptation(self) -> Adaptation:
        """Return the result. What is unsolved comes from checking the new text, so nothing passed over goes unsaid."""
        notes = list(dict.fromkeys(self._plan.notes))
        if not self._text.has_changes and self._goal and not self._bounds:
            notes.append(f"No known swap gives {self._goal} here.")
        elif not self._text.has_changes and not self._unsolved:
            notes.append("The recipe needs no change.")
        notes += self._label_warning()
        if self._bounds and self._new_figures.servings_estimated:
            notes.append(f"The recipe states no servings; {self._new_figures.servings:g} are estimated.")
        if self._check:
            notes += [*self._check.caveats, REMINDER]
        return Adaptation(
            flow=self._variant,
            swaps=tuple(self._answers()),
            unsolved=self._unsolved,
            notes=tuple(notes),
            changes=tuple(self._text.changes(self._variant.recipe.steps)) if self._text.has_changes else (),
            nutrition=self._nutrition(),
        )

    def save(self, adaptation: Adaptation, writer: Writer, overwrite: bool) -> Adaptation:
        """Store the variant beside its original, if anything was changed. One with other swaps needs `overwrite`."""
        if not self._text.has_changes or self._stored_id is None:
            return adaptation
        workspace, new, outcome = writer.workspace, self._variant.recipe, "added"
        identity, original = identify(new, "variant"), workspace.iri(self._stored_id)
        if list(workspace.select("recipe-nodes", recipes=[workspace.iri(identity.id)])):
            old = workspace.flow(identity.id).recipe
            outcome = "unchanged" if (old.ingredients, old.steps) == (new.ingredients, new.steps) else "replaced"
            if outcome == "replaced" and not overwrite:
                raise ExistsError(f"An adaptation with other swaps is saved already: {old.title}.")
        derived = ((each.id, self._text.origins[each.line]) for each in self._variant.ingredients)
        origins = ((node, node_iri(original, origin.id).value) for node, origin in derived if origin)
        submission = Submission(self._variant, identity, origins=(("", original.value), *origins))
        writer.put_recipes(state_recipes(workspace.knowledge, workspace.base, [submission]))
        return replace(adaptation, saved_as=identity.id, outcome=outcome)

    def _read(self, parse: Parse, recipe: Recipe) -> None:
        """Parse and check the new text. Mend once what that shows, and let the title claim no more than it finds."""
        recipe = replace(recipe, id=f"{self._stored_id} {self._aim(with_goal=True)}" if self._stored_id else None)
        self._check = self._checked(variant := parse(recipe))
        if self._check and self._check.verdict != "clear":
            # Advice that was written for any cook may name what this one avoids.
            places = filter(None, (_PLACE.match(row.place) for row in self._check.in_notes if row.verdict != "clear"))
            doubtful = {int(place[2]) - 1 for place in places}.difference(range(len(self._flow.recipe.notes)))
            notes = tuple(note for n, note in enumerate(recipe.notes) if n not in doubtful)
            # Claims in the steps read badly, so they are kept only if they make the verdict better.
            was = self._check.verdict
            is_in_lines = any(row.verdict == was for row in self._check.ingredients[: len(variant.ingredients)])
            for steps in dict.fromkeys((recipe.steps if is_in_lines else self._text.relabelled(variant), recipe.steps)):
                mended = replace(recipe, steps=steps, notes=notes)
                self._check = self._checked(flow := variant if mended == recipe else parse(mended))
                if self._check and self._check.verdict not in (was, "conflict"):
                    break
            variant = flow
        self._variant = variant
        if (title := self._title(solved=not self._unsolved, is_read=True)) != recipe.title:
            self._variant = parse(replace(variant.recipe, title=title))

    def _checked(self, flow: Flow) -> RecipeCheck | None:
        return self._ranker.diets.check(flow, self._avoid, self._follow) if self._avoid else None

    def _follow(self, flow: Flow, link: SubRecipe) -> Flow | None:
        """Follow a link. The new text has no file, so its links lead where the original's do."""
        if flow.recipe.file or flow.recipe in (each.recipe for each in self._links.values() if each):
            return self._find(flow, link)
        return next((found for old, found in self._links.items() if old.target == link.target), None)

    def _located(self, link: SubRecipe) -> SubRecipe:
        """Return a link that leads to the same recipe from anywhere: by its file's whole path, or else by its title."""
        found = self._follow(replace(self._flow, recipe=Recipe(ingredients=())), link)
        if found is None:
            folder = os.path.dirname(os.path.abspath(self._flow.recipe.file or "."))  # noqa: PTH100, PTH120
            is_near = self._flow.recipe.file and link.target.startswith(("./", "../"))
            return replace(link, target=os.path.normpath(f"{folder}/{link.target}")) if is_near else link
        file, title = found.recipe.file, found.recipe.title
        target = file if not file or is_address(file) else os.path.abspath(file)  # noqa: PTH100
        name = link.name if is_path(link.target) and file else title  # A file of many recipes is told by the title.
        return replace(link, target=target or title or link.target, name=name or link.name)

    def _remarks(self) -> list[str]:
        """Return what the new text has to carry wherever it is kept: tips, label warnings and its source."""
        ruled = ((swap.option.name, swap.rule.note) for swap in self._plan.swaps.values() if swap.rule)
        tips = (f"{name[0].upper()}{name[1:]}: {note[0].lower()}{note[1:]}" for name, note in ruled if note)
        if self._goal and "sodium_mg" in self._goal.less:
            tips = (tip for tip in tips if not re.search(r"\b(?:season|salt)", tip.partition(":")[2]))
        source = [f"Adapted from {url}"] if (url := self._flow.recipe.url) else []
        return list(dict.fromkeys((*tips, *self._label_warning(), *source)))

    def _label_warning(self) -> list[str]:
        new = (each for swap in self._plan.swaps.values() for each in (*swap.new_foods(), *swap.additions))
        names = list(dict.fromkeys(each.name for each in new if each.labelled.claims))
        return [f"Check the label of the {listed(names)}: not every brand will do."] if names else []

    def _answers(self) -> Iterator[Substitutes]:
        for swap in self._plan.swaps.values():
            if swap.option.foods != (swap.ingredient.food,) or swap.option.source.label == "omission":
                answer = self._session.explained(swap.context, [swap.option, *swap.others][: self._session.top])
                chosen, *others = answer.suggestions
                new = (*swap.new_foods(), *swap.additions)
                parts = tuple(SuggestedFood(each.labelled.food, each.quantity or None) for each in new)
                chosen = replace(chosen, parts=parts, foods=tuple(part.food for part in parts))
                yield replace(answer, suggestions=(chosen, *others), notes=())

    @cached_property
    def _unsolved(self) -> tuple[Unsolved, ...]:
        """All that the check does not clear and each bound that is missed, conflicts first."""
        found = (*self._not_clear(self._check), *self._missed()) if self._check else self._missed()
        return tuple(sorted(found, key=lambda left: left.verdict != "conflict"))

    def _not_clear(self, check: RecipeCheck) -> Iterator[Unsolved]:
        """Yield the rows that are not clear, each with the reason why no swap was made."""
        found: dict[tuple[int | None, str], Unsolved] = {}
        variant, refusals = self._variant, self._plan.refusals
        refused = {each.food.name: refusals.get(each.id) for each in self._plan.uses.flow.ingredients}
        linked = {link.line: "Adapt that recipe too." for link in variant.recipe.sub_recipes}
        for ingredient, row in zip(variant.ingredients, check.ingredients, strict=False):
            origin = self._text.origins[ingredient.line] if self._text.has_changes else ingredient
            reason = linked.get(ingredient.line) if row.verdict == "conflict" else None
            if row.verdict != "clear":
                why = _with_reason(row.why, reason or refusals.get(origin.id if origin else ""))
                found.setdefault((ingredient.line, row.verdict), Unsolved(row.text, row.verdict, why, ingredient.line))
        for row in (*check.ingredients[len(variant.ingredients) :], *check.in_steps, *check.in_notes):
            if row.verdict != "clear":
                place = _PLACE.match(row.place)
                step = int(place[2]) - 1 if place and place[1] == "step" else None
                left = Unsolved(row.text, row.verdict, _with_reason(row.why, refused.get(row.name)), step=step)
                found.setdefault((None, f"{row.place} {row.text} {row.name}"), left)
        if not found and check.verdict != "clear":
            yield Unsolved(self._flow.recipe.title, "unknown", "no food was recognised in the recipe")
        yield from found.values()

    def _missed(self) -> Iterator[Unsolved]:
        for bound in self._bounds:
            figures = self._new_figures
            amount = (figures.per_serving or {}).get(bound.key)
            if amount is not None and bound.gap(amount):
                why = f"the nearest that swaps get is about {nutrient_amount(bound.key, amount)}"
                yield Unsolved(f"{bound} a serving", "conflict", why)
            elif amount is None or not figures.reliable:
                why = " ".join(figures.doubts) or "The recipe states no servings, or a food has no such figure."
                yield Unsolved(f"{bound} a serving", "unknown", f"the figures do not settle it. {why}")

    @cached_property
    def _new_figures(self) -> Nutrition:
        """The nutrients of the new text, in as many servings as the original has."""
        new = nutrition(self._variant, self._lexicon, self._figures.servings, self._follow)
        return replace(new, servings_estimated=self._figures.servings_estimated)

    def _nutrition(self) -> NutritionChange | None:
        if not (self._text.has_changes and self._figures.reliable and self._new_figures.reliable):
            return None
        per_serving = self._figures.servings and (self._bounds or not self._figures.servings_estimated)
        old, new = ((f.per_serving if per_serving else f.total) or {} for f in (self._figures, self._new_figures))
        known = [key for key in old if old[key] is not None and new.get(key) is not None]
        before, after = ({key: each[key] or 0.0 for key in known} for each in (old, new))
        return NutritionChange("serving" if per_serving else "dish", before, after)

    def _aim(self, *, with_goal: bool) -> str:
        foods, goal = self._ranker.knowledge.foods, self._goal
        diets = (entry.value(SKOS.prefLabel) or "" for entry in self._lexicon.of_type(CG.Diet))
        ways = {name for name in diets if not foods.exact(foods.words.stems(name))}
        claims = [name if name in ways else f"no {name}" for name in sorted(self._avoid.names)]
        return ", ".join([*claims, str(goal)] if goal and with_goal else claims)

    def _title(self, *, solved: bool, is_read: bool = False) -> str:
        """Return a title that claims only what the new text bears out, beside what the old title claims."""
        goal, title = self._goal, self._flow.recipe.title or "Recipe"
        is_met = True
        if goal and is_read and not goal.bounds:
            change = self._nutrition()
            is_met = bool(change and goal.is_met(change.before, change.after, change.before))
        label = (self._aim(with_goal=is_met) or "adapted") if solved else "partly adapted"
        earlier = _LABEL.match(title)
        if earlier and (earlier[2] == "partly adapted" or claimed(title, self._ranker.knowledge)):
            title, kept = earlier[1], earlier[2].removesuffix("partly adapted").rstrip(", ")
            label = ", ".join(dict.fromkeys(filter(None, (*kept.split(", "), *label.split(", ")))))
        return f"{title} ({label})"


def _with_reason(why: str, refusal: str | None) -> str:
    return f"{why}. {refusal}" if refusal else why

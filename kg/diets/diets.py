"""Verdicts on foods and recipes. A recipe is first folded into findings: what may be in it, whatever is avoided."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Literal, NamedTuple, TypeAlias

from kg.core import Flow, Food, Recipe, SubRecipe
from kg.core.spans import Span, texts
from kg.diets.avoid import Avoid, Concern, claimed, resolve
from kg.diets.judge import Judge
from kg.diets.verdicts import CLEAR, Clue, FoodCheck, RecipeCheck, Verdict, worst
from kg.foods.contents import Contents
from kg.foods.knowledge import Knowledge

FindRecipe: TypeAlias = Callable[[Flow, SubRecipe], Flow | None]
"""Gives the recipe that a flow's reference leads to, or None. The same recipe must come as an equal flow."""
_QUOTED = 60
_MOST_UNKNOWN = 10
"""Past this many words of one text that are not understood, more tell the reader nothing new."""


class Finding(NamedTuple):
    """A piece of a recipe with its clues: one row of a check."""

    part: Literal["ingredients", "in_steps", "in_notes"]
    text: str
    name: str
    clues: tuple[Clue, ...]
    place: str = ""
    always_shown: bool = False
    """It is a row even if it is clear."""


class Diets:
    """Says whether foods and recipes are without what someone avoids."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self.judge = knowledge, Judge(knowledge)
        self.follower = lru_cache(2)(lambda find: Follower(knowledge, self.judge, find))
        self._on_clue = lru_cache(1 << 13)(self._clue_verdict)
        self._level = lru_cache(1 << 13)(lambda food, sure, one: self._clue_verdict(Clue(food, sure), (one,)).verdict)

    def avoid(self, names: str | Iterable[str]) -> Avoid:
        """What `names` stand for: allergens, diets, foods, or FoodOn classes by id or label."""
        return resolve([names] if isinstance(names, str) else names, self._knowledge)

    def food_verdict(self, food: Food, avoid: Avoid) -> Verdict:
        """The worst verdict on `food` over all that is avoided."""
        return self.verdict([Clue(food, True)], food.name, avoid)

    def verdict(self, clues: Iterable[Clue], name: str, avoid: Avoid) -> Verdict:
        """The worst verdict on the clues of a line or a recipe, but for what must be kept apart."""
        found = worst(self._on_clue(clue, avoid.concerns) for clue in clues) if avoid else CLEAR
        return Verdict("clear", f"{name} has none of what is avoided") if found.verdict == "clear" else found

    def check(self, flow: Flow, avoid: Avoid, find: FindRecipe | None = None) -> RecipeCheck:
        """The verdict on all of a recipe's text. `find` leads to its sub-recipes; without it they are unknown."""
        recipe = flow.recipe
        findings = [] if recipe.domain else self.follower(find).findings(flow)
        verdicts = [self.verdict(finding.clues, finding.name, avoid) for finding in findings]
        for row, verdict in self.mixed(findings, avoid):
            verdicts[row] = worst([verdicts[row], verdict])
        rows: dict[str, list[FoodCheck]] = {"ingredients": [], "in_steps": [], "in_notes": []}
        for finding, verdict in zip(findings, verdicts, strict=True):
            if finding.always_shown or verdict.verdict != "clear":
                rows[finding.part].append(FoodCheck(finding.text, finding.name, *verdict, finding.place))
        parts = {part: tuple(checks) for part, checks in rows.items()}
        caveats = ("It is no recipe, so nothing in it was judged.",) if recipe.domain else avoid.caveats
        return RecipeCheck(id=recipe.id, title=recipe.title, avoid=avoid.names, caveats=caveats, **parts)

    def mixed(self, findings: Sequence[Finding], avoid: Avoid) -> Iterator[tuple[int, Verdict]]:
        """The findings, by index, that bring together what must be kept apart, such as milk in a dish with meat."""
        clues = [(row, food, sure) for row, each in enumerate(findings) for food, sure, _ in each.clues if food]
        for first, second in avoid.apart:
            firsts = {
                food: level
                for _, food, sure in sorted(clues, key=lambda clue: clue[2])
                if (level := self._level(food, sure, first)) != "clear" and not self._is_plainly(food, second)
            }
            for row, food, sure in clues if firsts else ():
                level = self._level(food, sure, second)
                # One food that only may have each, such as a stock cube, is not taken to mix them.
                others = [other for other in firsts if other != food or "conflict" in (level, firsts[other])]
                if level != "clear" and others:
                    other = min(others, key=lambda each: firsts[each] != "conflict")
                    is_sure = level == firsts[other] == "conflict"
                    how = "brings" if is_sure else "may bring"
                    why = f"{food.name} {how} {second.label} together with {first.label} ({other.name})"
                    yield row, Verdict("conflict" if is_sure else "unknown", why)

    def _is_plainly(self, food: Food, concern: Concern) -> bool:
        """Whether a food is that allergen's own kind. Cheese is milk, and its rennet does not make it meat."""
        own = self._knowledge.lexicon.view(Contents).of(Food(concern.key, concern.label)).sources
        is_kind = not own.isdisjoint(self._knowledge.foods.lineage(food))
        return is_kind and self._level(food, True, concern) == "conflict"

    def _clue_verdict(self, clue: Clue, concerns: tuple[Concern, ...]) -> Verdict:
        if clue.food is None:
            return Verdict("unknown", clue.why)
        level, why = worst(self.judge.verdict(clue.food, concern) for concern in concerns)
        if clue.why and why.startswith("it is "):
            why = f"{clue.food.name} is avoided"
        return Verdict("unknown" if level == "conflict" and not clue.sure else level, clue.why + why)


class _Gathered:
    """The clues of a recipe and of all that it leads to. Of those from deeper recipes, one stands for each food."""

    def __init__(self, own: list[Clue]) -> None:
        self.clues, self._foods = list(dict.fromkeys(own)), {clue[:2] for clue in own}
        self._users: list[tuple[_Gathered, bool]] = []

    def flow_into(self, user: "_Gathered", *, is_sure: bool) -> None:
        """Give another recipe these clues, and all that come later. A cycle adds nothing twice."""
        self._users.append((user, is_sure))
        passing = [(user, is_sure, clue) for clue in self.clues]
        for to, is_used, (food, sure, why) in passing:
            if (clue := Clue(food, sure and is_used, why))[:2] not in to._foods:
                to._foods.add(clue[:2])
                to.clues.append(clue)
                passing += ((*further, clue) for further in to._users)


class Follower:
    """Follows references with one `find`, and reads each recipe that they lead to once."""

    def __init__(self, knowledge: Knowledge, judge: Judge, find: FindRecipe | None) -> None:
        self._knowledge, self._judge, self._find = knowledge, judge, find
        self._contents: dict[Recipe, _Gathered] = {}

    def findings(self, flow: Flow) -> list[Finding]:
        """The findings of a recipe, with those of all recipes that it leads to."""
        rows, targets = self._read(flow)
        for link, target in targets:
            clues = tuple(self._reached(target, link) if target else [_not_found(link)])
            if (row := _row_of(flow, link)) is not None:
                rows[row] = rows[row]._replace(clues=(*rows[row].clues, *clues))
            elif _is_used(link):
                place = "" if link.step is None else f"step {link.step + 1}"
                rows.append(Finding("in_steps", _name(link), _name(link), clues, place, True))
            else:
                offered = tuple(clue._replace(sure=False) for clue in clues)
                rows.append(Finding("in_notes", _name(link), _name(link), offered, "linked recipe"))
        return rows

    def _read(self, flow: Flow) -> tuple[list[Finding], list[tuple[SubRecipe, Flow | None]]]:
        """The recipe's own findings and its links. A line that leads to a recipe is judged by that, not by its name."""
        found = ((link, self._find(flow, link) if self._find else None) for link in flow.recipe.sub_recipes)
        # A recipe that leads to itself, as "starter" may, says nothing about that line.
        targets = [(link, target) for link, target in found if not target or target.recipe != flow.recipe]
        rows = _own_findings(flow, self._knowledge, self._judge)
        for row in {_row_of(flow, link) for link, target in targets if target}:
            if row is not None:
                rows[row] = rows[row]._replace(clues=rows[row].clues[1:])
        return rows, targets

    def _reached(self, start: Flow, first: SubRecipe) -> list[Clue]:
        """The clues of all recipes that one reference leads to, however deep."""
        waiting: list[tuple[_Gathered | None, SubRecipe, Flow]] = [(None, first, start)]
        new: dict[Recipe, _Gathered] = {}  # Kept only when whole: `find` may raise, and a part could pass as clear.
        for user, via, flow in waiting:
            if (contents := self._contents.get(flow.recipe) or new.get(flow.recipe)) is None:
                (rows, targets), where = self._read(flow), f'in "{flow.recipe.title or _name(via)}", '
                own = [clue._replace(why=where + clue.why) for finding in rows for clue in finding.clues]
                own += [] if flow.ingredients else [Clue(None, why=f"{where}no ingredient was recognised")]
                own += (_not_found(link) for link, target in targets if not target)
                contents = new[flow.recipe] = _Gathered(own)
                waiting += ((contents, link, target) for link, target in targets if target)
            if user:
                contents.flow_into(user, is_sure=_is_used(via))
        self._contents |= new
        return self._contents[start.recipe].clues


def _not_found(link: SubRecipe) -> Clue:
    return Clue(None, why=f'the recipe "{_name(link)}" was not found, so what is in it is not known')


def _is_used(link: SubRecipe) -> bool:
    """Whether a line or a step has the reference. One in a note is only offered."""
    return link.line is not None or link.step is not None


def _row_of(flow: Flow, link: SubRecipe) -> int | None:
    """The index of the ingredient that a reference stands for: of several in its line, the one of its name."""
    rows = [n for n, ingredient in enumerate(flow.ingredients) if ingredient.line == link.line]
    if len(rows) > 1:
        rows = [n for n in rows if flow.ingredients[n].food.name in _name(link).lower()]
    return rows[0] if rows else None


def _name(link: SubRecipe) -> str:
    """The name to show. A whole path would tell of the server's folders."""
    return link.name or (PurePath(link.target).name if PurePath(link.target).is_absolute() else link.target)


def _own_findings(flow: Flow, knowledge: Knowledge, judge: Judge) -> list[Finding]:
    """One finding for each ingredient, in order and with its own food first, then those of all other text."""
    recipe, lists, contents = flow.recipe, knowledge.foods.words, knowledge.lexicon.view(Contents)
    by_text: dict[tuple[str, int], dict[Clue, Finding]] = defaultdict(dict)
    written: dict[str, tuple[str, ...]] = {}
    if not flow.spans:
        from kg.parse.spans.reader import with_spans  # It loads the parser, which a stored flow does not need.

        flow = with_spans(flow, knowledge)
    for span in flow.spans:
        if span.nodes or span.sense not in ("choice", "implied", "package", "unknown"):
            continue
        denied = claimed(recipe.title, knowledge).concerns if span.part == "title" else ()
        if span.food and any(judge.verdict(span.food, concern).verdict != "clear" for concern in denied):
            continue  # The title denies a food that it names: "Chicken Pasta (vegan)".
        clues = by_text[span.part, span.index]
        if span.food or len(clues) <= _MOST_UNKNOWN or all(clue.food for clue in clues):
            written[span.part] = written.get(span.part) or texts(recipe, span.part)
            finding = _finding(span, written[span.part][span.index], recipe)
            clues.setdefault(finding.clues[0], finding)
    rows = []
    for each in flow.ingredients:
        # The bare "sauce" of "hot sauce (such as Acme Sauce)" says nothing more.
        wider = knowledge.foods.ancestors(each.food) if each.also_names else ()
        others = (food for food in each.also_names if contents.of(food).complete or food not in wider)
        own = [Clue(food, True) for food in (each.food, *others)]
        own += (Clue(food, False, "it depends on your choice: ") for food in each.alternatives)
        if each.preparation and lists["adding"].within(lists.stems(each.preparation)):
            own.append(Clue(None, why=f'"{each.preparation}" may bring in other food'))
        own += by_text.pop(("line", each.line), ())  # The first ingredient of a line answers for its other words.
        rows.append(Finding("ingredients", recipe.ingredients[each.line], each.food.name, tuple(own), "", True))
    rows += (Finding("in_steps", food.name, food.name, (Clue(food, True),), "", True) for food in flow.unlisted)
    rows += (finding for clues in by_text.values() for finding in clues.values())
    rows += (Finding("in_notes", recipe.title, recipe.title, (Clue(None, why=why),), "source") for why in recipe.doubts)
    return rows


def _finding(span: Span, text: str, recipe: Recipe) -> Finding:
    """The doubt that a span of `text` raises."""
    words, number = text[span.start : span.end], span.index + 1
    if span.food:
        how = {"implied": f'"{words}" suggests', "package": "the directions on the package may call for"}
        why = f"{how.get(span.sense, 'it names')} {span.food.name}, and "
    elif words.lstrip()[:1].isnumeric():
        why = "it is an amount, but its food is missing"
    else:
        why = f'"{words}" may be a food, and what is in it is not known'
    places = {"line": "among the ingredients", "tag": "tags", "step": f"step {number}", "note": f"note {number}"}
    place = f"unread, {recipe.unread[span.index].place}" if span.part == "unread" else places.get(span.part, span.part)
    clues = (Clue(span.food, False, why),)
    return Finding("in_steps" if span.part == "step" else "in_notes", _quoted(text, span.start), words, clues, place)


def _quoted(text: str, at: int) -> str:
    """The words around an offset, or all of a short text."""
    if len(text) <= 2 * _QUOTED:
        return text
    start, end = text.rfind(" ", 0, max(at - _QUOTED, 0)) + 1, text.find(" ", at + _QUOTED)
    start, end = max(start, at - 2 * _QUOTED), min(end if end > 0 else len(text), at + 2 * _QUOTED)
    return f"{'...' if start else ''}{text[start:end]}{'...' if end < len(text) else ''}"

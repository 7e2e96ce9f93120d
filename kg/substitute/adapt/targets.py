"""Picks from a flow's spans the words that swaps have to change. Nothing here looks for foods in the text."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kg.core import IMPLIED_ACTION, Action, Flow, Food, Ingredient, Span, WordForm
from kg.flow.editing import FlowText
from kg.flow.uses import KitchenKinds, sentence_starts
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import WORD
from kg.vocabulary import CG

DOING = ("preparation", "manner", "serving_temperature")
"""The lists of the words before a name that hold for its substitute too."""


class Target(NamedTuple):
    """Words that ask for some ingredients: "butter", "Butter the pan", "the first 3 ingredients"."""

    text: int
    """Its index among the steps, which the notes follow."""
    start: int
    end: int
    ingredients: tuple[str, ...]
    named: Food | None
    form: WordForm

    @property
    def is_name(self) -> bool:
        """Whether it names a food or one ingredient, as "the first 3 ingredients" does not."""
        return self.named is not None or len(self.ingredients) == 1


def with_unlisted(flow: Flow, wanted: Sequence[Ingredient], is_fine: Callable[[Food], bool], lexicon: Lexicon) -> Flow:
    """Return the flow with a node for each food of its steps that may have to change, so that it can be swapped.

    It is a line of `wanted` where the words can mean one, and else a new leaf, which joins at the very end.
    """
    kinds, added, spans = lexicon.view(KitchenKinds), dict[Food, Ingredient](), list[Span]()
    for span in flow.spans:
        if span.part == "step" and span.sense in ("unlisted", "choice") and (food := span.food):
            is_fat = "animal_fat" in kinds.of_food(food)  # "The bacon drippings" are those of the listed bacon.
            near = (each for each in wanted if each.id in span.nodes or (is_fat and "meat" in kinds.of_food(each.food)))
            same = (each for each in wanted if kinds.foods.base(food).key in kinds.of_food(each.food))
            if found := next(filter(None, (_tied(span, each, flow, kinds) for each in near)), None):
                span = found
            elif line := next(same, None):
                span = replace(span, sense="listed", nodes=(line.id,))
            elif not is_fine(food):
                node, number = len(flow.ingredients) + len(added), len(flow.recipe.ingredients) + len(added)
                job = _job(span, food, flow, lexicon)
                leaf = Ingredient(id=f"i{node}", line=number, food=food, job=job, optional=job == "tops")
                span = replace(span, sense="listed", nodes=(added.setdefault(food, leaf).id,))
        spans.append(span)
    inputs = (*(each.id for each in added.values()), *(action.id for action in flow.actions[-1:]))
    joining = [Action(id=f"a{len(flow.actions)}", action=IMPLIED_ACTION, inputs=inputs)] if added else []
    recipe = replace(flow.recipe, ingredients=(*flow.recipe.ingredients, *(food.name for food in added)))
    ingredients, actions = (*flow.ingredients, *added.values()), (*flow.actions, *joining)
    return replace(flow, recipe=recipe, ingredients=ingredients, actions=actions, spans=tuple(spans))


def _tied(span: Span, line: Ingredient, flow: Flow, kinds: KitchenKinds) -> Span | None:
    """Return the words that mean the line which the flow takes a food for: the "cream" of "whipped cream"."""
    words, own = kinds.foods.words, kinds.foods.words_of(line.food)
    found = WORD.finditer(flow.recipe.steps[span.index], span.start, span.end)
    if not (shared := [word for word in found if words.stem(word[0].casefold()) in own]):
        return None
    start, end = shared[0].start(), shared[-1].end()
    form = "modifier" if end < span.end else span.form
    return replace(span, start=start, end=end, sense="listed", food=line.food, nodes=(line.id,), form=form)


def _job(span: Span, food: Food, flow: Flow, lexicon: Lexicon) -> str | None:
    """Return the job that the actions of its sentence show: the butter in "Butter a pan" greases."""
    kinds, starts = lexicon.view(KitchenKinds), sentence_starts(flow.recipe.steps[span.index])
    sentence = bisect_right(starts, span.start)
    near = (each for each in flow.actions if each.step == span.index and each.span)
    keys = [each.action for each in near if each.span and bisect_right(starts, each.span[0]) == sentence]
    if span.form in ("verb", "participle"):
        keys = [kinds.actions.key(food.name) or ""]
    done = {kind for key in keys for kind in kinds.of_action(key).kinds}
    for job in lexicon.of_type(CG.Job):
        foods = job.keys(CG.unlistedFood)
        if not done.isdisjoint(job.keys(CG.unlistedAction)) and not (foods and kinds.of_food(food).isdisjoint(foods)):
            return job.key
    return None


def targets(uses: FlowText, wanted: Collection[str]) -> Iterator[Target]:
    """Yield the words of the steps and notes that refer to some ingredients, in order and without overlaps."""
    recipe, by_id, kinds = uses.flow.recipe, uses.by_id, uses.kinds
    for index, text in enumerate((*recipe.steps, *recipe.notes)):
        spans = uses.spans("step", index) + uses.spans("note", index - len(recipe.steps))
        spans, end = [span for span in spans if span.sense == "listed"], 0
        # Of "English muffin half", the inner span names the food. Of "Kraft Parmesan", the outer one does.
        named = {at for span in spans if span.food for at in range(span.start, span.end)}
        for span in sorted(spans, key=lambda span: (span.start, -span.end)):
            lines = [by_id[node] for node in span.nodes if node in by_id and not _is_beside(span, by_id[node], kinds)]
            is_own = span.start >= end and (span.food or named.isdisjoint(range(span.start, span.end)))
            if is_own and any(each.id in wanted for each in lines) and not _is_adjective(text, span, uses):
                start, stop = _own_words(text, span, lines, uses)
                form = "modifier" if stop < span.end else span.form
                yield Target(index, start, stop, tuple(each.id for each in lines), span.food, form)
            end = span.end if is_own else end


def _is_adjective(text: str, span: Span, uses: FlowText) -> bool:
    """Return True for the last word of "cook until tender", which the flow may take for the chicken tenders."""
    is_noun = span.food or text[max(span.start - 5, 0) : span.start].lower().endswith(("the ", "each ", " a ", "one "))
    return not is_noun and text[span.start : span.end].lower().rpartition(" ")[2] in uses.words["modifier"]


def _is_beside(span: Span, line: Ingredient, kinds: KitchenKinds) -> bool:
    """Return True for a food that a line only names beside its own: the water of "tuna in water"."""
    key = span.food.key if span.food else None
    return key not in kinds.of_food(line.food) and any(key in kinds.of_food(each) for each in line.also_names)


def _own_words(text: str, span: Span, lines: Sequence[Ingredient], uses: FlowText) -> tuple[int, int]:
    """Return where the food's own words are: "finely chopped" and "strips" hold for its substitute too."""
    foods, lists = uses.kinds.foods, uses.words
    words = [(lists.stem(word[0].casefold()), *word.span()) for word in WORD.finditer(text, span.start, span.end)]
    named = {stem for each in lines for stem in lists.stems(each.food.name)}
    own = named.union(*(foods.words_of(food) for food in (span.food, *(each.food for each in lines)) if food))
    in_line = {stem for each in lines for stem in lists.stems(uses.line(each))}
    own -= lists["shape"].single
    lead = (own | in_line).difference(*(lists[key].single for key in (*DOING, "shape")))
    starts = (start for stem, start, _ in words if stem in named or stem in lead)
    ends = [end for stem, _, end in words if stem in named or stem in own or stem in lists["piece_of_food"]]
    start, end = next(starts, span.start), ends[-1] if ends else span.end
    is_whole_word = start < end and text[start - 1 : start] != "-" and text[end : end + 1] != "-"
    return (start, end) if is_whole_word else (span.start, span.end)

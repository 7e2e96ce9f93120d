"""Ties names to the nodes that account for them. Only such a node keeps a food out of a verdict."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from kg.core import Food
from kg.core.batches import lists_by_key
from kg.foods.contents import TRACES, Contents, Makeup
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import Words, entries_by_name
from kg.parse.resolve.builder import FlowBuilder
from kg.parse.spans.names import FoundName, NamedSentences
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import IngredientIndex, LineFit, LineMatch
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind, Term
from kg.vocabulary import CG


class Tie(NamedTuple):
    """A term, and the nodes that the parser takes it for."""

    term: Term
    nodes: tuple[str, ...] = ()
    parts: Set[int] = frozenset()
    """The ingredients in it, if it is a mixture of its own that its action joins with other food."""
    is_joined: bool = False
    """Its clause names another food or mixture."""


TiedSentences = Sequence[tuple[ParsedSentence, Sequence[Tie]]]


def tie_terms(readings: Sequence[ParsedSentence], builder: FlowBuilder, listing: IngredientIndex) -> TiedSentences:
    """Return each sentence with its ties.

    A name that took no part in an action, as in "until the onion is soft" or in a tip, means what it meant last.
    """
    inside = {leaf.id: {index} for index, leaf in enumerate(listing.ingredients)}
    separate, joined = set[Term](), set[Term]()
    for action in builder.actions:
        inputs = [inside[node] for node in set(action.inputs) if inside.get(node)]
        inside[action.id] = set().union(*inputs)
        terms = [argument.term for argument in action.clause.arguments] if action.clause else []
        separate.update(terms if len(inputs) > 1 else ())
        foods = [term for term in terms if term.kind in (Kind.FOOD, Kind.MIXTURE)]
        joined.update(foods if len(foods) > 1 and action.action != "season" else ())
    separate.difference_update(builder.unmade)
    last_named: dict[tuple[Kind, str], Sequence[str]] = {}
    last_seen: dict[str, int] = {}
    ties: list[list[Tie]] = [[] for _ in readings]
    for number, reading in enumerate(readings):
        for term in (term for term in reading.terms if term.kind is not Kind.PRONOUN):
            nodes = builder.meant.get(term) or (None if term.clues else last_named.get((term.kind, term.name)))
            nodes = nodes or _last_seen(term, listing, last_seen)
            if nodes and term.kind in (Kind.MIXTURE, Kind.EQUIPMENT) and not term.clues:
                last_named[term.kind, term.name] = nodes
            last_seen.update(dict.fromkeys(nodes, number))
            parts = {index for node in nodes for index in inside.get(node, ())} if term in separate else set()
            ties[number].append(Tie(term, tuple(nodes), parts, term in joined))
    return list(zip(readings, ties, strict=True))


def _last_seen(term: Term, listing: IngredientIndex, last_seen: Mapping[str, int]) -> Sequence[str]:
    matches = term.matches or term.clues
    if not matches or matches[0].fit < (LineFit.NARROWER if term.kind is Kind.FOOD else LineFit.SHORT):
        return ()
    rivals = [listing.ingredients[match.ingredient].id for match in matches if match.fit == matches[0].fit]
    return [max(rivals, key=lambda node: last_seen.get(node, -1))]


class Cover(IntEnum):
    """How far an ingredient accounts for a name."""

    NONE = 0
    SHORT = 1
    """The name may be short for it, but alone it means another food: "flour" for almond flour."""
    WIDER = 2
    """The name adds no allergen that is sure: "oil" for olive oil."""
    SAME = 3


class Accounts:
    """What the ingredients of one recipe account for. They are given by their positions in the list."""

    def __init__(self, listing: IngredientIndex, steps: NamedSentences, lexicon: Lexicon) -> None:
        self._listing, self._foods, self._contents = listing, lexicon.view(Foods), lexicon.view(Contents)
        self._dishes, self._steps = entries_by_name(lexicon, CG.MixtureKind), lexicon.view(StepWords)
        self.all, self.steps = range(len(listing.ingredients)), steps
        self.touched: set[int] = set()
        """The ingredients that the words so far have named."""
        self.by_food = lists_by_key((key, index) for index, each in enumerate(listing.listed) for key in each.foods)

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The keys of all the recipe's foods and of their ancestors."""
        return self.kinds_of(self.all)

    @cached_property
    def wet(self) -> set[int]:
        """The ingredients that leave a liquid in a pan."""
        kinds = self._foods.words["wet"].single
        return {index for index, listed in enumerate(self._listing.listed) if not listed.kinds.isdisjoint(kinds)}

    @cached_property
    def has_group(self) -> bool:
        """Whether the steps take ingredients without naming them."""
        return any("everything" in passage.words or "ingredient" in passage.words for passage, _ in self.steps)

    @cached_property
    def mentions(self) -> tuple[set[int], Counter[int]]:
        """The ingredients that steps name in full, and how often a short name brings each in, less its "remaining"s."""
        in_full, introductions = set[int](), Counter[int]()
        for name in (name for _, names in self.steps for name in names):
            if name.food and name.kind in ("food", "dish") and name.form == "noun":
                cover, lines = self.covers(name.words, name.food)
                if cover is Cover.SAME:
                    in_full.update(lines)
                elif cover is Cover.SHORT and not name.passage.is_remark(name.start) and name.after != "mixture":
                    introductions.update(dict.fromkeys(lines, -1 if name.lead.article == "remaining" else 1))
        return in_full, introductions

    def kinds_of(self, ingredients: Iterable[int]) -> frozenset[str]:
        """The same for some ingredients."""
        return frozenset(kind.key for food in self.foods_of(ingredients) for kind in self._foods.lineage(food))

    def foods_of(self, ingredients: Iterable[int]) -> list[Food]:
        """All foods that some ingredients name."""
        named = (self._listing.ingredients[index] for index in ingredients)
        return [food for each in named for food in (each.food, *each.alternatives, *each.also_names)]

    def at_hand(self, name: FoundName) -> Sequence[int]:
        """The ingredients that a dish can have been made of by now: all, where it is only announced."""
        is_announced = name.after == ":" or self._foods.words["making"].within(name.passage.before(name.start, 4))
        later = set() if is_announced or self.has_group else set[int]().union(*self.mentions) - self.touched
        return [index for index in self.all if index not in later] if later else self.all

    def covers(self, words: Words, food: Food, more: Sequence[LineMatch] = ()) -> tuple[Cover, list[int]]:
        """The ingredients that account best for a name. `more` are those that the parser found in a longer one."""
        if same := self.by_food.get(food.key) or self.by_food.get(self._foods.base(food).key):
            return Cover.SAME, same
        found = {match.ingredient: self._cover(match, words, food) for match in self._listing.match(words, food, False)}
        for index in (index for index, fit in more if fit >= LineFit.NARROWER and not found.get(index)):
            # The juice or the yolk is a part of an ingredient.
            own, makeup = self._foods.nearest(self._listing.ingredients[index].food), self._contents.of(food)
            is_part = own and makeup.simple and self._foods.base(own) in makeup.sources
            found[index] = Cover.WIDER if is_part and not self.added(food, index) else Cover.NONE
        found |= {index: found.get(index) or Cover.SHORT for index in self.wholes(words)}
        best = max(found.values(), default=Cover.NONE)
        if best < Cover.WIDER and food.key in self.kinds:
            also = ((n, other) for n, each in enumerate(self._listing.ingredients) for other in each.also_names)
            if lines := [index for index, other in also if food in self._foods.lineage(other)]:
                return Cover.WIDER, lines
        return best, [index for index, cover in found.items() if cover == best and best]

    def wholes(self, words: Words) -> list[int]:
        """The listed fish for "the steaks", and the macaroni for "the noodles". Tofu accounts for no steak."""
        matches = self._listing.of_kinds(self._steps.wholes.get(" ".join(words), frozenset()))
        groups = self._foods.words["named_by_piece"].single
        return [index for index, _ in matches if not groups.isdisjoint(self._listing.listed[index].kinds)]

    def added(self, food: Food, index: int) -> dict[str, bool]:
        """The allergens of a food that an ingredient lacks, and whether the food is sure to have each."""
        has = {} if self._foods.is_imitation(self._listing.ingredients[index].food) else self._makeup(index).allergens
        return {key: sure for key, sure in self._contents.of(food).allergens.items() if key not in has}

    def lacks(self, food: Food) -> bool:
        """Whether a food is sure to have an allergen that no ingredient can have brought."""
        sure = (key for key, is_sure in self._contents.of(food).allergens.items() if is_sure and key not in TRACES)
        return any(all(key not in self._makeup(index).allergens for index in self.all) for key in sure)

    def needs(self, dish: Words) -> list[str]:
        """The keys of the foods and roles of which a dish needs one. Empty if it can be made of anything."""
        return self._dishes[dish][-1].keys(CG.madeWith) if dish in self._dishes else []

    def can_make(self, dish: Words, food: Food | None, ingredients: Iterable[int]) -> bool:
        """Whether some ingredients include what such a dish is made with."""
        if needs := self.needs(dish) or self.needs(dish[-1:]):
            return any(not self._listing.listed[index].kinds.isdisjoint(needs) for index in ingredients)
        parts = self._foods.parts(food) if food else ()
        return any(not parts or not self._makeup(index).sources.isdisjoint(parts) for index in ingredients)

    def _cover(self, match: LineMatch, words: Words, food: Food) -> Cover:
        listed = self._listing.listed[match.ingredient]
        if match.fit in (LineFit.NARROWER, LineFit.HEAD) and not listed.words.issuperset(words):
            return Cover.NONE
        if not self._foods.known(food):
            return Cover.WIDER  # It has a claim, and so has the line.
        added, sources = self.added(food, match.ingredient), self._makeup(match.ingredient).sources
        is_kind, is_head = food.key in listed.kinds and food in sources, words[-1] in listed.heads
        if not any(added.values()):
            is_sibling = is_head and not sources.isdisjoint(self._foods.ancestors(food)[:1])
            return Cover.WIDER if food in sources or (is_sibling and not added) else Cover.SHORT
        is_trace = TRACES.issuperset(key for key, sure in added.items() if sure)
        return Cover.SHORT if is_kind or is_head or is_trace else Cover.NONE

    def _makeup(self, index: int) -> Makeup:
        own = self._listing.ingredients[index].food
        return self._contents.of(self._foods.nearest(own) or own)

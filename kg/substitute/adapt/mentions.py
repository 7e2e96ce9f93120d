"""Finds the words of the steps that ask for the ingredients that are to be replaced."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from kg.core.flow import Ingredient
from kg.core.food import Food
from kg.core.spans import Span
from kg.flow.uses import FlowUses
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.lexicon.spelling import WORD

_HEADING = re.compile(r"(?:^|(?<=[.!] ))(?:(?:For|To \w+) [^.:;,]{1,50}|(?:[\w&'-]+ ){0,3}[\w'-]+):(?!\d)")
_BEFORE_A_VERB = re.compile(r"(?:^|[.;:!]|\bthen|\b(?!only)\w+ly|\b(?:grease|butter|oil) and)\s*$", re.IGNORECASE)
_AFTER_A_VERB = re.compile(r"\s+(?:an?|the|each|two|your|it|them|together|\d)\b", re.IGNORECASE)
_NEAR = 40
"""How many characters around a name can change its meaning."""

Form = Literal["noun", "verb", "participle"]


class FoodMention(NamedTuple):
    """Words at `steps[step][start:end]` that ask for some ingredients: "butter", "Butter the pan", "buttered"."""

    step: int
    start: int
    end: int
    ingredients: tuple[str, ...]
    named: Food | None
    form: Form = "noun"


class MentionFinder:
    """Reads one flow's steps. The parser's mentions say which line is meant, and every food's name is looked at too."""

    def __init__(
        self, uses: FlowUses, wanted: Sequence[Ingredient], is_clear: Callable[[Food], bool], lexicon: Lexicon
    ) -> None:
        self._uses, self._flow, self._is_clear = uses, uses.flow, is_clear
        self._foods, self._actions = uses.kinds.foods, lexicon.view(Actions)
        self._wanted = {each.id: each for each in wanted}
        self._by_id = {each.id: each for each in self._flow.ingredients}
        self._kept = {self._foods.base(each.food) for each in self._flow.ingredients if each.id not in self._wanted}
        self._by_food = defaultdict[Food, list[Ingredient]](list)
        for each in wanted:
            self._by_food[each.food].append(each)
        self._parsed = {(m.step, at): m for m in self._flow.mentions for at in range(m.start, m.end)}
        self._listed = {stem for line in self._flow.recipe.ingredients for stem in self._foods.words.stems(line)}
        self._verbs = {(action.step, action.span[0]) for action in self._flow.actions if action.span}

    def mentions(self) -> Iterator[FoodMention]:
        """Yield them in order, without overlaps."""
        for step, text in enumerate(self._flow.recipe.steps):
            headings = {at for found in _HEADING.finditer(text) for at in range(*found.span())}
            end = 0
            for start, stop, named in self._names(step, text):
                if start >= end and start not in headings and not self._is_not_the_food(step, start, stop):
                    found = self._mention(step, start, stop, named)
                    if found := found and self._widened(found, text, end):
                        end = found.end
                        yield found

    def _names(self, step: int, text: str) -> list[tuple[int, int, Food | None]]:
        """Return the names of foods, "buttered", and other words that the parser ties to a line: "the fillets"."""
        spans: list[tuple[int, int, Food | None]] = list(self._foods.find(text))
        covered = {at for start, end, _ in spans for at in range(start, end)}
        for word in WORD.finditer(text):
            if word.start() not in covered:
                if self._coating(word[0].casefold().removesuffix("ed")) and word[0].casefold().endswith("ed"):
                    spans.append((*word.span(), self._foods.food(word[0][:-2])))
                elif self._is_word_of_line(word[0], self._parsed.get((step, word.start()))):
                    spans.append((*word.span(), None))
                elif part := self._part_named(word[0], text[max(0, word.start() - 4) : word.start()]):
                    spans.append((*word.span(), part))
        return sorted(spans, key=lambda span: span[0])

    def _part_named(self, word: str, before: str) -> Food | None:
        """Return the food that "the whites" or "yolks" stands for, if it is a part of one that is to be replaced."""
        stem = self._foods.words.stem(word.casefold())
        if stem not in self._foods.words["piece_of_food"] or (stem == word.casefold() and before.casefold() != "the "):
            return None
        wholes = (self._foods.words.stems(food.name)[:1] for food in self._by_food)
        return next(filter(None, (self._foods.exact((*whole, stem)) for whole in wholes)), None)

    def _is_word_of_line(self, word: str, parsed: Span | None) -> bool:
        if parsed is None or not all(node in self._wanted for node in parsed.nodes):
            return False
        stems, text = self._foods.words.stems, self._flow.recipe.steps[parsed.step]
        head = stems(text[parsed.start : parsed.end])[-1:]
        ingredient = self._wanted[parsed.nodes[0]]
        is_part = any(name in self._foods.words["piece_of_food"] for name in head)
        return stems(word) == head and (is_part or head[0] in stems(ingredient.food.name))

    def _is_not_the_food(self, step: int, start: int, end: int) -> bool:
        """Return True for a comparison, the name of a tool, or a set phrase such as "Easter eggs"."""
        words, text = self._foods.words, self._flow.recipe.steps[step]
        before = words.stems(re.split(r"[.,;:]", text[max(0, start - _NEAR) : start])[-1])
        own, after = words.stems(text[start:end]), words.stems(re.split(r"[.,;:]", text[end : end + _NEAR])[0])
        is_tool = words["not_eaten"].at(after, 0) and not ((step, start) in self._parsed and after[0] in self._listed)
        if is_tool or words["not_the_food"].within((*before[-1:], *own, *after[:1])):
            return True
        idle = set(self._foods.idle_positions(before))
        while before and len(before) - 1 in idle:
            before = before[:-1]
        return any(words["likeness"].at(before, len(before) - n) == n for n in (1, 2, 3) if len(before) >= n)

    def _mention(self, step: int, start: int, end: int, named: Food | None) -> FoodMention | None:
        parsed = self._parsed.get((step, end - 1)) or self._parsed.get((step, start))
        nodes = parsed.nodes if parsed else ()
        form = self._form(step, start, end)
        if form is None or (form == "noun" and any(node.startswith("e") for node in nodes)):
            return None
        lines = tuple(node for node in nodes if node in self._by_id)
        if named is None:
            return FoodMention(step, start, end, lines, None)
        is_dish = parsed and not lines and parsed.end == end
        if is_dish and not any(self._foods.base(food) == self._foods.base(named) for food in self._by_food):
            return None  # "The sauce" is what the steps have made, and no line.
        meant = [self._by_id[node] for node in lines]
        if any(each.id in self._wanted for each in meant):
            # "The vegetables" are still the vegetables.
            is_group = self._is_clear(named) and all(self._closeness(named, each.food, each) < 2 for each in meant)
            return None if is_group else FoodMention(step, start, end, lines, named, form)
        if any(self._closeness(named, each.food, each) == 2 for each in meant) or (
            meant and self._is_within(parsed, start, end)
        ):
            return None
        best = self._likeliest(named, step, nodes)
        is_ours = best and (not meant or self._closeness(named, best.food, best) == 2)
        return FoodMention(step, start, end, (best.id,), named, form) if best and is_ours else None

    def _is_within(self, parsed: Span | None, start: int, end: int) -> bool:
        """Return True if a name is only a part of the name of an ingredient that stays: "milk" in "zorblat milk"."""
        return bool(parsed and parsed.end - parsed.start > end - start)

    def _likeliest(self, named: Food, step: int, nodes: Sequence[str]) -> Ingredient | None:
        """Return the ingredient that a name means where the parser does not say: in "the egg mixture", or a verb."""
        close = {food: self._closeness(named, food, each[0]) for food, each in self._by_food.items()}
        best = max(close.values(), default=0)
        if not best or (self._is_clear(named) and self._foods.base(named) in self._kept):
            return None
        if best < 2 and (self._foods.base(named) in self._kept or self._is_clear(named)):
            return None
        inside = sum({self._uses.inside.get(node, 0) for node in nodes[:1]})
        found = (each for food, closeness in close.items() if closeness == best for each in self._by_food[food])
        return max(found, key=lambda each: (bool(inside & self._uses.inside[each.id]), step in self._uses.steps(each)))

    def _closeness(self, named: Food, food: Food, ingredient: Ingredient) -> int:
        """Return 2 if a name is the food's own, 1 if it is a wider or narrower name for it, and else 0."""
        foods, kinds = self._foods, self._uses.kinds
        if foods.base(named) == foods.base(foods.nearest(food) or food) or named in ingredient.alternatives:
            return 2
        is_part = food.key == "egg" and food.key in kinds.of_food(named)
        return int(named.key in kinds.of_food(food) or is_part or set(named.name.split()) < set(food.name.split()))

    def _form(self, step: int, start: int, end: int) -> Form | None:
        """Return how a name is used, or None for a verb that asks for no food, as in "Cream the butter"."""
        text = self._flow.recipe.steps[step]
        word = text[start:end].casefold()
        if word.endswith("ed") and self._coating(word[:-2]):
            return "participle"
        if not self._actions.key(word):
            return "noun"
        leads = _BEFORE_A_VERB.search(text[max(0, start - _NEAR) : start])
        is_verb = (step, start) in self._verbs or (leads and _AFTER_A_VERB.match(text, end))
        return "noun" if not is_verb else "verb" if self._coating(word) else None

    def _coating(self, word: str) -> bool:
        """Return True for a food that is also the verb for putting it on: butter, oil, flour."""
        action = self._actions.key(word)
        is_food = self._foods.exact(self._foods.words.stems(word)) if action else None
        return bool(action and is_food and action in ("grease", "flour"))

    def _is_made_here(self, word: str, mention: FoodMention) -> bool:
        """Return True for the "whipped" of "whipped cream", where the line has plain cream."""
        names = (self._by_id[node].food.name for node in mention.ingredients)
        return word.casefold() in self._foods.words["preparation"] and not any(
            word.casefold() in name for name in names
        )

    def _widened(self, mention: FoodMention, text: str, earliest: int) -> FoodMention:
        """Take in the words that belong to the old food alone: "boneless chicken breast halves"."""
        if mention.form != "noun":
            return mention
        first = WORD.match(text, mention.start)
        if first and first.end() < mention.end and first[0].endswith("ed") and self._is_made_here(first[0], mention):
            return mention._replace(start=first.end() + 1)
        words, start, end = self._foods.words, mention.start, mention.end
        own = {stem for node in mention.ingredients for stem in words.stems(self._by_id[node].food.name)}
        own -= {"and", "or", "of", "with"}
        line = set(words.stems(self._flow.recipe.ingredients[self._by_id[mention.ingredients[0]].line]))
        for word in reversed(list(WORD.finditer(text, max(earliest, start - _NEAR), start))):
            stem = words.stem(word[0].casefold())
            is_own = stem in own or (stem in line and stem in words["of_the_old_food"])
            if text[word.end() : start] not in (" ", "-") or not is_own or (mention.step, word.start()) in self._verbs:
                break
            start = word.start()
        for word in WORD.finditer(text, end, end + _NEAR):
            stem = words.stem(word[0].casefold())
            if text[end : word.start()] != " " or not (
                stem in own or (stem in line and stem in words["piece_of_food"])
            ):
                break
            end = word.end()
        return mention._replace(start=start, end=end)

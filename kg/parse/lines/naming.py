"""Reads the text after the amount as foods, with their preparation and alternatives."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from kg.core import Food
from kg.foods.names import UNNAMED, Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import Words
from kg.parse.lines.amounts import NO_AMOUNT, Amount, Amounts
from kg.parse.lines.phrases import Name, Phrases
from kg.parse.lines.remarks import Remark, Remarks, clauses_of
from kg.vocabulary import CG, SKOS

_LONGEST_LIST = 12


class Item(NamedTuple):
    """An ingredient before it has a place in a recipe."""

    food: Food
    amount: Amount = NO_AMOUNT
    preparation: str | None = None
    alternatives: tuple[Food, ...] = ()
    also_names: tuple[Food, ...] = ()
    optional: bool = False


class ItemReader:
    """Turns the text after an amount into items. Get it with `lexicon.view(ItemReader)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods, self._amounts = lexicon.view(Foods), lexicon.view(Amounts)
        self._phrases, self._remarks = lexicon.view(Phrases), lexicon.view(Remarks)
        self._item, self._lists = lru_cache(1 << 13)(self._new_item), self._foods.words
        self._senses = {
            (self._lists.stems(entry.value(SKOS.prefLabel) or ""), unit): meaning
            for entry in lexicon.of_type(CG.Sense)
            for unit in entry.keys(CG.measuredIn)
            if (meaning := self._foods.exact(self._lists.stems(entry.value(CG.means) or "")))
        }
        self._with_senses = {name[-1][:3] for name, _ in self._senses if name}

    def has_senses(self, text: str) -> bool:
        """Whether the unit may settle what a name in `text` means, as it does for "coriander"."""
        lower = text.lower()
        return any(start in lower for start in self._with_senses)

    def items(self, text: str, asides: tuple[str, ...], unit: str | None, container: str | None) -> tuple[Item, ...]:
        """At least one item. `unit` settles ambiguous names; food in a `container` is bought already prepared."""
        clauses, bracketed = clauses_of(text), [clauses_of(aside) for aside in asides]
        if not clauses and bracketed:
            clauses = bracketed.pop(0)
        length = self._opening_length(clauses, measured=unit is not None) if len(clauses) > 1 else 1
        names, rest = self._phrases.read(", ".join(clauses[:length]))
        remarks = self._remarks.following([rest, *clauses[length:]])
        remarks += [remark for aside in bracketed for remark in self._remarks.bracketed(aside)]
        names = names or self._names_in(remarks)
        if len(names) == 1 and remarks:
            name, remarks = self._inverted(names[0], remarks)
            names = (name,)
        groups = self._groups(names, measured=unit is not None)
        items = [self._item(tuple(group), unit if n == 0 else None, container) for n, group in enumerate(groups)]
        if not remarks:
            return tuple(items)
        added = self._added(remarks, items[-1].food)
        items[-1] = self._with_remarks(items[-1], groups[-1][0], remarks, {item.food for item in added})
        if items[-1].optional:
            items = [item._replace(optional=True) for item in items]
        return (*items, *added)

    def preparation(self, name: Name, food: Food) -> str | None:
        """The words of `name` that tell the cook to do something, as written. "ground" in "ground beef" does not."""
        words = name.words
        doing = [n for n in self._foods.idle_positions(words) if self._phrases.doing.at(words, n)]
        doing = [n for n in doing if not n or self._lists["descriptor"].at(words, n - 1) < 2]  # "thick-cut"
        doing = [n for n in doing if words[n] not in self._lists["manner"] or n + 1 in doing]  # "firmly packed"
        if all(words[n] in self._lists["bought_so"] for n in doing):
            return None
        if self._foods.of_words(tuple(word for n, word in enumerate(words) if n not in doing)) != food:
            doing = [n for n in doing if words[n] not in self._foods.words_of(food)]
        if not any(words[n] in self._lists["preparation"] for n in doing):
            return None
        joints = [n for n, word in enumerate(words) if word in ("and", "or") and n - 1 in doing and n + 1 in doing]
        return " ".join(name.written[n] for n in sorted(doing + joints))

    def _opening_length(self, clauses: list[str], *, measured: bool) -> int:
        """How many clauses the names take: two in "skinless, boneless chicken", three in "rice, pasta, or bread"."""
        if not self._phrases.needs_noun(self._lists.stems(clauses[0])) and not self._remarks.read(clauses[1]).foods:
            return 1
        stems = [self._lists.stems(clause) for clause in clauses[:_LONGEST_LIST]]
        length, is_familiar = 1, self._remarks.is_familiar
        while length < len(stems) and self._phrases.needs_noun(stems[length - 1]) and not is_familiar(stems[length]):
            length += 1
        if length == 1 and self._phrases.needs_noun(stems[0]):
            return next((n + 1 for n, words in enumerate(stems) if not is_familiar(words)), 1)
        listed = length
        for words in stems[length:]:
            if not self._is_list_item(words):
                break
            listed += 1
            if {"or", "and"} & set(words):
                is_remark = listed - length == 1 and words[0] in ("or", "and") and measured
                return length if is_remark and self._foods.nearest(self._foods.of_words(stems[0])) else listed
        return listed if not measured and not self._foods.exact(stems[1] + stems[0]) else length

    def _is_list_item(self, words: Words) -> bool:
        core = self._phrases.core(words[1:] if words[:1] in (("or",), ("and",)) else words)
        spans = self._foods.spans(core)
        if not spans or self._lists["after_name"].at(words, 0) or self._lists["swap_cue"].within(words):
            return False
        before = core[: spans[0].start]
        return self._phrases.is_modifier(before) and not self._remarks.is_familiar(core[spans[0].start : spans[0].end])

    def _names_in(self, remarks: list[Remark]) -> tuple[Name, ...]:
        """For a line that opens with no name, as "to serve, rice" does. An unknown word keeps the food unknown."""
        strange = (remark.words for remark in remarks if not self._remarks.is_familiar(remark.words))
        words = next(strange, remarks[0].words if remarks else ())
        while len(words) <= _LONGEST_LIST and (length := self._lists["after_name"].at(words[:-1], 0)):
            words = words[length:]
        return (Name(words, words),)

    def _groups(self, names: Sequence[Name], *, measured: bool) -> list[list[Name]]:
        """One group for each ingredient: its name, then its alternatives."""
        groups = [[names[0]]]
        for name in names[1:]:
            before = groups[-1][-1]
            if name.joint == "or":
                groups[-1].append(name)
            elif self._remarks.is_familiar(name.words) and not self._phrases.is_known(name.words):
                continue
            elif measured and name.joint == "and" and self._is_one_name(before, name):
                groups[-1][-1] = before.plus(("and", *name.words), ("and", *name.written))
            elif self._foods.of_words(name.words) != self._foods.of_words(before.words) or name.amount != NO_AMOUNT:
                groups.append([name])
        return groups

    def _is_one_name(self, before: Name, name: Name) -> bool:
        """Whether "and" joins two flavours of one product, or a brand: "olive and caper relish", "Hill & Dale jam"."""
        if name.amount != NO_AMOUNT:
            return False
        if not self._foods.nearest(self._foods.of_words(before.words)):
            return True
        spans = self._foods.spans(name.words)
        return not self._phrases.is_known(name.words) and bool(spans) and spans[0].end < len(name.words)

    def _inverted(self, name: Name, remarks: list[Remark]) -> tuple[Name, list[Remark]]:
        """Takes in what belongs to the name: "flour, whole wheat", "pasta (gluten-free)", "lemon, juice only"."""
        is_choice = any(each.words[:1] == ("or",) and not each.offer for each in remarks)  # "(red, green, or black)"
        is_choice = is_choice or any(self._lists["examples"].within(remark.words) for remark in remarks[:2])
        for n, remark in enumerate([] if is_choice else remarks[:3]):
            if remark.preparation or not 0 < len(remark.words) <= 3 or self._phrases.is_idle(remark.words):
                continue
            core = self._phrases.core(name.words)
            if remark.words[1:] in (("of",), ("only",)) and self._foods.exact(part := core + remark.words[:1]):
                return name._replace(words=part, written=part), remarks[:n] + remarks[n + 1 :]
            if self._lists["free_from"].is_all(remark.words) or self._foods.exact(remark.words + core):
                name = name._replace(words=remark.words + name.words, written=remark.words + name.written)
                return name, remarks[:n] + remarks[n + 1 :]
        return name, remarks

    def _added(self, remarks: list[Remark], food: Food) -> list[Item]:
        """A further ingredient: "2 eggs, plus 1 egg yolk". "Plus 1 tbsp for dusting" is more of the same."""
        added = []
        for remark in (remark for remark in remarks if remark.addition):
            amount, end, _ = self._amounts.read(remark.addition)
            for name in self._phrases.read(remark.addition[end:]).names[:1] if amount.low else ():
                item = self._item((name._replace(amount=amount),), amount.unit, None)
                if self._foods.known(item.food) and item.food not in (food, *self._foods.ancestors(food)):
                    added.append(item)
        return added

    def _new_item(self, group: tuple[Name, ...], unit: str | None, container: str | None) -> Item:
        name = group[0]
        food = self._foods.of_words(name.words)
        if not self._foods.known(food) and all(map(self._is_measure, self._phrases.core(name.words))):
            food = UNNAMED  # "4 slices, toasted" has no food called "slice" or "toasted".
        preparation = None if container else self.preparation(name, food)
        amount = name.amount
        counted = (amount.low or unit == "piece") and not amount.unit
        if counted and len(name.words) > 1 and self._foods.of_words(name.words[:-1]) == food:
            # "3 garlic cloves" are 3 cloves of garlic.
            amount = amount._replace(unit=self._amounts.unit(name.words[-1]))
        if container == "can":
            food = self._foods.exact(("canned", *self._lists.stems(food.name))) or food
        is_settled = self._lists["bought_so"].within(name.words) or "fresh" in name.words  # "ground coriander"
        food = self._senses.get((name.words if is_settled else self._phrases.core(name.words), unit or "")) or food
        return self._offering(Item(food, amount, preparation, optional="optional" in name.words), group[1:], ())

    def _is_measure(self, word: str) -> bool:
        is_unit = word == "ea" or self._amounts.unit(word.lstrip("0123456789")) is not None
        return word.isdecimal() or (is_unit and word not in self._lists["unit_or_food"])

    def _with_remarks(self, item: Item, name: Name, remarks: Sequence[Remark], listed: Collection[Food]) -> Item:
        """`item` with all that its remarks say. `listed` foods are ingredients in their own right."""
        offered, named, is_own = list[Name](), list[Food](), True
        doing = [item.preparation] if item.preparation else []
        for remark in remarks:
            said: Sequence[Name] = ()
            names: list[Name] = []
            if remark.offer:
                amount, end, _ = self._amounts.read(remark.offer)
                said, rest = self._phrases.read(remark.offer[end:])
                names = [self._phrases.after(name, other) for other in said]
                named += self._remarks.read(rest).foods
                # In "1 lobster, halved, or 6 shrimp, peeled", the peeling is the alternative's.
                is_own = is_own and (remark.is_aside or not names or (amount == NO_AMOUNT and not doing))
            covered = {span.food for other in (*said, *names) for span in self._foods.spans(other.words)}
            offered += names
            foods = [food for food in remark.foods if food not in covered and food not in listed]
            if not (remark.preparation or remark.offer or self._lists["with_food"].within(remark.words)):
                # The oyster of "mushrooms, such as oyster" is an oyster mushroom.
                foods = [self._foods.exact(self._lists.stems(food.name) + name.words[-1:]) or food for food in foods]
            named += foods
            if remark.preparation and is_own:
                doing.append(remark.preparation)
        optional = item.optional or any(remark.optional for remark in remarks)
        return self._offering(item._replace(preparation=", ".join(doing) or None, optional=optional), offered, named)

    def _offering(self, item: Item, offered: Sequence[Name], named: Iterable[Food]) -> Item:
        """`item` with more alternatives. "Or other firm fish" is too vague to be one, "or milk and lemon" too much."""
        alternatives, others = set(item.alternatives), {*item.also_names, *named}
        mixed = any(name.joint in ("and", ",") for name in offered)
        for name in offered:
            food = self._foods.of_words(name.words)
            if self._lists["vague"].within(name.words):
                others |= {span.food for span in self._foods.spans(name.words)}
            elif self._foods.known(food) or not self._remarks.is_familiar(name.words):
                (others if mixed else alternatives).add(food)
        alternatives.discard(item.food)
        others -= {item.food, UNNAMED, *alternatives}
        return item._replace(alternatives=tuple(sorted(alternatives)), also_names=tuple(sorted(others)))

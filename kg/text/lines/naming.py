"""From the text after the amount to foods, with their preparation and alternatives."""

from typing import NamedTuple

from kg.foods.food import Food
from kg.foods.names import UNNAMED, Foods
from kg.foods.wordlists import Words
from kg.lexicon import Lexicon
from kg.text.lines.amounts import NO_AMOUNT, Amount, Amounts
from kg.text.lines.markup import clauses_of
from kg.text.lines.phrases import Name, Phrases
from kg.text.lines.remarks import Remark, Remarks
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


class Naming:
    """Get it with `lexicon.view(Naming)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._foods = lexicon.view(Foods)
        self._amounts = lexicon.view(Amounts)
        self._phrases = lexicon.view(Phrases)
        self._remarks = lexicon.view(Remarks)
        self._lists = self._foods.words
        self._doing = self._lists["preparation"] | self._lists["manner"]
        self._senses = {
            (self._lists.stems(entry.value(SKOS.prefLabel) or ""), unit): meaning
            for entry in lexicon.of_type(CG.Sense)
            for unit in entry.keys(CG.measuredIn)
            if (meaning := self._foods.exact(self._lists.stems(entry.value(CG.means) or "")))
        }

    def items(self, text: str, asides: tuple[str, ...], unit: str | None, packed: bool) -> tuple[Item, ...]:
        """At least one item. `unit` settles ambiguous names; `packed` food is bought already prepared."""
        clauses = clauses_of(text)
        bracketed = [clause for aside in asides for clause in clauses_of(aside)]
        if not clauses:
            clauses, bracketed = bracketed, []
        length = self._opening_length(clauses, measured=unit is not None)
        names, rest = self._phrases.read(", ".join(clauses[:length]))
        remarks = [self._remarks.read(clause) for clause in (rest, *clauses[length:], *bracketed) if clause]
        if not names:
            names = self._names_in(remarks)
        groups = self._groups(names, measured=unit is not None)
        if len(names) == 1:
            groups, remarks = self._inverted(names[0], remarks)
        items = [self._item(group, unit if n == 0 else None, packed) for n, group in enumerate(groups)]
        items[-1] = self._with_remarks(items[-1], groups[-1][0], remarks)
        if len(items) > 1 and items[-1].optional:
            items = [item._replace(optional=True) for item in items]
        return tuple(items)

    def preparation(self, name: Name, food: Food) -> str | None:
        """The words of `name` that tell the cook to do something, as written. "ground" in "ground beef" does not."""
        words = name.words
        doing = [
            n for n in self._foods.idle_positions(words) if words[n] in self._doing or self._doing.at(words, n) > 1
        ]
        if not any(words[n] in self._lists["preparation"] for n in doing):
            return None
        if all(words[n] in self._lists["bought_so"] for n in doing):
            return None
        if self._foods.of_words(tuple(word for n, word in enumerate(words) if n not in doing)) != food:
            own = {word for label in self._foods.names(food) for word in self._lists.stems(label)}
            doing = [n for n in doing if words[n] not in own]
            if not any(words[n] in self._lists["preparation"] for n in doing):
                return None
        joints = [n for n, word in enumerate(words) if word in ("and", "or") and n - 1 in doing and n + 1 in doing]
        return " ".join(name.written[n] for n in sorted(doing + joints))

    def _opening_length(self, clauses: list[str], *, measured: bool) -> int:
        """How many clauses the names take: two in "skinless, boneless chicken", three in "rice, pasta, or bread"."""
        stems = [self._lists.stems(clause) for clause in clauses[:_LONGEST_LIST]] if len(clauses) > 1 else []
        length = 1
        while (
            length < len(stems) and self._needs_noun(stems[length - 1]) and not self._remarks.is_familiar(stems[length])
        ):
            length += 1
        if length == 1 and stems and self._needs_noun(stems[0]):
            return next((n + 1 for n, words in enumerate(stems) if not self._remarks.is_familiar(words)), 1)
        listed = length
        for words in stems[length:]:
            if not self._is_list_item(words):
                break
            listed += 1
            if {"or", "and"} & set(words):
                return listed if listed - length > 1 or words[0] not in ("or", "and") or not measured else length
        return listed if not measured and not self._foods.exact(stems[1] + stems[0] if stems else ()) else length

    def _needs_noun(self, words: Words) -> bool:
        return self._phrases.is_modifier(words) and not self._foods.exact(words)

    def _is_list_item(self, words: Words) -> bool:
        core = self._phrases.core(words[1:] if words[:1] in (("or",), ("and",)) else words)
        spans = self._foods.spans(core)
        if not spans or self._lists["after_name"].at(words, 0) or self._lists["swap_cue"].within(words):
            return False
        before = core[: spans[0].start]
        return self._phrases.is_modifier(before) and not self._remarks.is_familiar(core[spans[0].start : spans[0].end])

    def _names_in(self, remarks: list[Remark]) -> list[Name]:
        """For a line that opens with no name, as "to serve, rice" does. An unknown word keeps the food unknown."""
        strange = (remark.words for remark in remarks if not self._remarks.is_familiar(remark.words))
        words = next(strange, remarks[0].words if remarks else ())
        while length := self._lists["after_name"].at(words[:-1], 0):
            words = words[length:]
            if len(words) > _LONGEST_LIST:
                break
        return [Name(words, words)]

    def _groups(self, names: list[Name], *, measured: bool) -> list[list[Name]]:
        """One group for each ingredient: its name, then its alternatives."""
        groups = [[names[0]]]
        for name in names[1:]:
            before = groups[-1][-1]
            if name.joint == "or":
                groups[-1].append(name)
            elif self._remarks.is_familiar(name.words) and not self._foods.known(self._foods.of_words(name.words)):
                continue
            elif measured and name.joint == "and" and self._is_flavor(name):
                groups[-1][-1] = before._replace(
                    words=(*before.words, "and", *name.words), written=(*before.written, "and", *name.written)
                )
            elif self._foods.of_words(name.words) != self._foods.of_words(before.words) or name.amount != NO_AMOUNT:
                groups.append([name])
        return groups

    def _is_flavor(self, name: Name) -> bool:
        """Whether "and" joins two flavours of one product, as in "1 jar olive and caper sauce"."""
        food = self._foods.of_words(name.words)
        return name.amount == NO_AMOUNT and not self._foods.known(food) and len(self._foods.spans(name.words)) > 1

    def _inverted(self, name: Name, remarks: list[Remark]) -> tuple[list[list[Name]], list[Remark]]:
        """Moves to the front what belongs to the name: "flour, whole wheat", "pasta (gluten-free)"."""
        for n, remark in enumerate(remarks[:3]):
            if remark.preparation or not 0 < len(remark.words) <= 3 or self._phrases.is_idle(remark.words):
                continue
            words = remark.words + self._phrases.core(name.words)
            if self._foods.exact(words) or self._lists["free_from"].at(remark.words, 0) == len(remark.words):
                name = name._replace(words=remark.words + name.words, written=remark.words + name.written)
                if self._foods.exact(words) not in (None, self._foods.of_words(name.words)):
                    name = name._replace(words=words, written=words)
                return [[name]], remarks[:n] + remarks[n + 1 :]
        return [[name]], remarks

    def _item(self, group: list[Name], unit: str | None, packed: bool) -> Item:
        name = group[0]
        food = self._foods.of_words(name.words)
        preparation = None if packed else self.preparation(name, food)
        amount = name.amount
        if len(name.words) > 1 and amount.unit is None and name.words[-1] in self._lists["shape"]:
            # "3 garlic cloves" are 3 cloves of garlic.
            portion = self._amounts.unit(name.words[-1]) if self._foods.of_words(name.words[:-1]) == food else None
            amount = amount._replace(unit=portion) if amount.low or unit == "piece" else amount
        food = self._senses.get((name.words, unit or ""), food)
        optional = "optional" in name.words
        return self._offering(Item(food, amount, preparation, optional=optional), group[1:], [])

    def _with_remarks(self, item: Item, name: Name, remarks: list[Remark]) -> Item:
        if not remarks:
            return item
        offered: list[Name] = []
        named: list[Food] = []
        doing = [item.preparation] if item.preparation else []
        for remark in remarks:
            names, rest = self._offered(name, remark.offer) if remark.offer else ([], "")
            offered += names
            own = [name.words for name in names]
            covered = {span.food for words in own for span in self._foods.spans(words)}
            named += [food for food in remark.foods if food not in covered]
            named += self._remarks.read(rest).foods if rest else ()
            if remark.preparation:
                doing.append(remark.preparation)
        optional = item.optional or any(remark.optional for remark in remarks)
        return self._offering(item._replace(preparation=", ".join(doing) or None, optional=optional), offered, named)

    def _offered(self, name: Name, offer: str) -> tuple[list[Name], str]:
        """The alternatives in a remark, completed from the line's own name: "basil (or 1 tsp dried)"."""
        names, rest = self._phrases.read(offer[self._amounts.read(offer).end :])
        return [self._phrases.after(name, other) for other in names], rest

    def _offering(self, item: Item, offered: list[Name], named: list[Food]) -> Item:
        """Sorts what is offered into true alternatives and foods that are merely named."""
        if not offered and not named:
            return item
        alternatives, others = set(item.alternatives), {*item.also_names, *named}
        above = (
            {item.food, UNNAMED, *self._foods.ancestors(item.food)[:1]} if self._foods.known(item.food) else {item.food}
        )
        mixed = any(name.joint in ("and", ",") for name in offered)
        for name in offered:
            food = self._foods.of_words(name.words)
            if self._lists["vague"].within(name.words):
                others |= {span.food for span in self._foods.spans(name.words)}
            elif self._foods.known(food) or not self._remarks.is_familiar(name.words):
                (others if mixed else alternatives).add(food)
        alternatives.discard(item.food)
        return item._replace(
            alternatives=tuple(sorted(alternatives)), also_names=tuple(sorted(others - alternatives - above))
        )

"""Foods that words suggest without naming them: the flour of a roux, the milk of "oat milk (or regular)"."""

from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from typing import Literal

from kg.core import Food
from kg.foods.names import Foods
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.words import OrdinaryWords, Words, entries_by_name, labels
from kg.parse.spans.accounts import Accounts
from kg.parse.spans.names import FoundName
from kg.parse.spans.passage import LeadWords, Passage
from kg.parse.steps.listing import IngredientIndex
from kg.vocabulary import CG

Voice = Literal["line", "step", "note", "story", "title", "label"]
"""The kind of a text. A story is a description, and a label is a tag or a heading."""


class Implications:
    """Applies the lexicon's implications to one recipe. `own` are the ingredients of a text that is a line."""

    def __init__(self, listing: IngredientIndex, accounts: Accounts, lexicon: Lexicon) -> None:
        self._listing, self._accounts, self._lexicon = listing, accounts, lexicon
        self._foods, self._rules = lexicon.view(Foods), entries_by_name(lexicon, CG.Implication)
        self._lists = self._foods.words

    def of_phrase(self, name: FoundName, voice: Voice, own: Sequence[int]) -> Iterator[Food]:
        """The foods that a phrase stands for here."""
        accounts, lead = self._accounts, name.lead
        is_dough = self._lists["mixed_first"].is_all(name.words)
        kinds = accounts.kinds_of(accounts.at_hand(name)) if is_dough else accounts.kinds
        for rule in self._rules[name.words]:
            if rule.keys(CG.inLineOf) and accounts.kinds_of(own).isdisjoint(rule.keys(CG.inLineOf)):
                continue
            if rule in self._lexicon.of_type(CG.PartName):
                is_meant = self._is_part(name, own) and (voice not in ("title", "label") or lead.use == "counted")
            elif voice == "story":
                is_meant = lead.is_put_in or lead.is_definite or name.passage.is_alone(name.start, name.end)
            else:
                is_meant = voice != "label" or lead.use == "counted"
            yield from (food for food in self._implied(rule, kinds) if is_meant and food.key not in accounts.by_food)

    def of_title(self, passage: Passage) -> Iterator[FoundName]:
        """The crust of a "Jam Tart" that lists no flour and no pastry. "Melt in Your Mouth" is no dish."""
        words, dishes = passage.words, labels(self._lexicon, CG.DishName)
        first = 1 if passage.word(0) in self._lexicon.view(OrdinaryWords).actions else 0
        for start in () if self._lists["bare"].within(words) else range(first, len(words)):
            if (end := start + dishes.at(words, start)) > start and passage.is_last(end):
                for rule in entries_by_name(self._lexicon, CG.DishName)[words[start:end]]:
                    foods = self._implied(rule, self._accounts.kinds)
                    yield from (FoundName("phrase", passage, start, end, food) for food in foods)

    def of_package(self, words: Words, own: Sequence[int]) -> list[Food]:
        """What a package's directions may call for. Those of a mix take more than water, and those of pasta do not."""
        listed = self._listing.listed
        named = own or [n for n, each in enumerate(listed) if not each.heads.isdisjoint(words)]
        is_boiled = named and all(not listed[n].kinds.isdisjoint(self._lists["only_boiled"].single) for n in named)
        is_mix = any(kind.endswith("_mix") for kind in self._accounts.kinds_of(own or self._accounts.all))
        if is_boiled or not (is_mix or self._lists["making_up"].within(words)):
            return []
        return [food for rule in self._rules["package", "addition"] for food in self._implied(rule, set())]

    def other_kinds(self, passage: Passage, own: Sequence[int]) -> Iterator[FoundName]:
        """The milk that "oat milk (or regular)" offers, and the egg noodles of "rice noodles, or egg"."""
        words, lists = passage.words, self._lists
        if not ("/" in words or lists["offers"].within(words)) or not (own or lists["usual"].within(words)):
            return
        usual = lists["usual"].single | lists["usual_in_line"].single if own else lists["usual"].single
        ends = [at for at, word in enumerate((*words, ".")) if word in (",", ".", ";", "/", "or")]
        for before, end in pairwise((-1, *ends)):
            start, is_second, first = before + 1, passage.word(before) in ("or", "/"), passage.word(before - 1)
            # Neither "a regular pan", nor "or any dairy-free kind", nor "sweetened or plain".
            lasts = (at for at in range(start, end) if words[at] in usual and "free" not in words[start:at])
            at = next((n for n in lasts if words[n] == "not" or passage.is_last(n + 1, lists["offers"].single)), None)
            is_usual = at is not None and not lists["imitation"].within(words[start:at])
            is_variety = is_second and first in self._lexicon.view(LeadWords).passed and first not in usual
            if start < end and not is_variety and (is_usual or (is_second and own)):
                for index in own or self._accounts.all:
                    if food := self._other_kind(index, words[start:end], is_usual=is_usual, is_own=bool(own)):
                        yield FoundName("food", passage, start if is_second or at is None else at, end, food)

    def _other_kind(self, index: int, offer: Words, *, is_usual: bool, is_own: bool) -> Food | None:
        """The food that an offer makes of an ingredient's last noun, if it has other allergens: "or whole".

        An offer that is not in the ingredient's own line is taken to mean it only where those allergens are sure.
        """
        name = self._lists.stems(self._listing.ingredients[index].food.name)
        heads = [name[at:] for at in range(1, len(name))]
        named = filter(None, map(self._foods.exact, (*(offer + head for head in heads), *(heads if is_usual else ()))))
        return next((f for f in named if any(sure or is_own for sure in self._accounts.added(f, index).values())), None)

    def _implied(self, rule: Entry, listed: Set[str]) -> list[Food]:
        return self._foods.listed(rule, CG.implies) if listed.isdisjoint(rule.keys(CG.unlessListed)) else []

    def _is_part(self, name: FoundName, own: Sequence[int]) -> bool:
        """Whether a word is put in or filled, and so is a food: "with 3 whites", or "the skins" out of nowhere."""
        passage, lead, lists = name.passage, name.lead, self._lists
        is_plural, is_filled = passage.is_plural(name.end - 1), lists["filling"].within(passage.before(name.start, 3))
        if name.head in lists["holder"]:
            is_first = next((step for step, _ in self._accounts.steps if name.head in step.words), None) is passage
            is_joined = lead.use in ("target", "offered") and (is_plural or "into" in passage.before(name.start, 3))
            return is_first and lead.is_definite and (is_filled or is_joined) and passage.is_last(name.end)
        is_applied = is_plural and passage.word(name.start - 1) in ("in", "and") and passage.is_applied(name.start)
        is_meant = lead.is_put_in or lead.is_definite or is_applied or (is_filled and is_plural)
        is_its_name = any(each.name.endswith(name.head) for each in self._accounts.foods_of(own))
        return is_meant and passage.is_last(name.end, ("mixture",)) and not is_its_name

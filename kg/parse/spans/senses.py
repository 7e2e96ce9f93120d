"""Gives each name of one recipe its sense: listed, made by the recipe, unlisted and so on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from kg.core.food import Food
from kg.core.spans import Sense, WordForm
from kg.foods.contents import Contents
from kg.foods.names import Foods
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import Words
from kg.parse import grammar
from kg.parse.spans.accounts import Accounts, Cover
from kg.parse.spans.implications import Implications
from kg.parse.spans.names import Name
from kg.parse.spans.passage import Context, Lead, Passage
from kg.parse.spans.ties import Tie
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind, dish_of

_BRACKET = re.compile(r"\([^\d()]+\) $")
_OBJECTS = frozenset({"the", "a", "an", "it", "them", "your", "everything"})

Voice = Literal["line", "step", "note", "story", "label"]
"""The kind of a text. A story is a description, and a label is a title, a tag or a heading."""


class Setting(NamedTuple):
    """Where a name stands."""

    voice: Voice
    passage: Passage
    own: Sequence[int] = ()
    """The ingredients of the text itself, if it is a line."""
    tie: Tie | None = None
    is_verb: bool | None = None
    """What the parser takes the word for. None where it has not looked."""


class Meaning(NamedTuple):
    """A span without its place."""

    sense: Sense
    food: Food | None = None
    ingredients: Sequence[int] = ()
    form: WordForm = "noun"


class Senses:
    """Reads the names of one recipe, in order: what a step has made stays made."""

    def __init__(
        self, title: str, listing: IngredientIndex, steps: Sequence[tuple[Passage, Sequence[Name]]], lexicon: Lexicon
    ) -> None:
        self._listing, self._accounts = listing, Accounts(listing, lexicon)
        self._foods, self._contents = lexicon.view(Foods), lexicon.view(Contents)
        self._context, self._implications = lexicon.view(Context), lexicon.view(Implications)
        self._ordinary, self._steps = lexicon.view(OrdinaryWords), lexicon.view(StepWords)
        self._lists = self._foods.words
        self._title, self._dish = self._lists.stems(title), dish_of(title, self._foods)
        self._made = {stem for each in listing.ingredients for stem in self._lists.stems(each.section or "")}
        """The stems of the headings that have lines under them, and of the dishes that the steps have made so far."""
        self._has_group = any("everything" in passage.words or "ingredient" in passage.words for passage, _ in steps)
        self._named_in_full: set[int] = set()
        self._introductions = Counter[int]()
        """How often the steps bring in each ingredient by a short name, less how often they ask for the rest of it."""
        for passage, name, food in ((p, name, name.food) for p, names in steps for name in names if name.food):
            if name.kind in ("food", "dish") and name.form == "noun":
                cover, lines = self._accounts.covers(passage.words[name.start : name.end], food)
                if cover is Cover.SAME:
                    self._named_in_full.update(lines)
                elif cover is Cover.SHORT and not passage.is_remark(name.start) and passage.word(name.end) != "mixture":
                    is_rest = self._context.lead(passage, name.start).article == "remaining"
                    self._introductions.update(dict.fromkeys(lines, -1 if is_rest else 1))
        self._untouched = set() if self._has_group else {*self._named_in_full, *self._introductions}
        """The ingredients that only later words name. No dough has been made of them yet."""

    def of(self, name: Name, setting: Setting) -> Iterator[Meaning]:
        """Yield what a name means here. Ordinary words yield nothing."""
        words = setting.passage.words[name.start : name.end]
        if name.kind in ("food", "dish"):
            if meaning := (self._in_line if setting.voice == "line" else self._in_prose)(name, words, setting):
                self._untouched.difference_update(meaning.ingredients)
                yield meaning
        elif name.kind in ("tool", "likeness", "negated"):
            yield Meaning(name.kind, name.food)
        elif name.kind == "phrase":
            yield from self._implied(name, words, setting)
        elif name.kind != "package":
            yield from self._unknown(name, words, setting)
        elif setting.voice != "label" and self._may_call_for_food(setting):
            yield from (Meaning("package", food) for food in self._implications.of_packages)

    def other_kinds(self, setting: Setting) -> Iterator[tuple[Name, Meaning]]:
        """Yield the milk that "oat milk (or regular)" offers, and the egg noodles of "rice noodles, or egg"."""
        passage, words, lists = setting.passage, setting.passage.words, self._lists
        usual = self._context.usual_in_line if setting.own else lists["usual"].single
        is_possible = not usual.isdisjoint(words) or (setting.own and "or" in words)
        if not is_possible or not ("/" in words or lists["offers"].within(words)):
            return
        ends = [at for at, word in enumerate((*words, ".")) if word in (",", ".", ";", "/", "or")]
        for start, end in zip((0, *(at + 1 for at in ends)), ends, strict=False):
            # Neither "a regular pan", nor "or any dairy-free kind", nor "sweetened or plain".
            lasts = (at for at in range(start, end) if words[at] in usual and "free" not in words[start:at])
            at = next((n for n in lasts if words[n] == "not" or self._context.ends_offer(passage, n + 1)), None)
            is_usual = at is not None and not lists["imitation"].within(words[start:at])
            is_second, first = passage.word(start - 1) in ("or", "/"), passage.word(start - 2)
            is_variety = is_second and first in self._context.passed and first not in usual
            if start < end and not is_variety and (is_usual or (is_second and setting.own)):
                for index in setting.own or self._accounts.all:
                    if food := self._accounts.other_kind(
                        index, words[start:end], is_usual=is_usual, is_own=bool(setting.own)
                    ):
                        yield Name("food", start if is_second or at is None else at, end), Meaning("choice", food)

    def _may_call_for_food(self, setting: Setting) -> bool:
        """Whether a package's directions take more than water, as those of a mix do and those of pasta do not."""
        words, listed = setting.passage.words, self._listing.listed
        named = setting.own or [n for n, each in enumerate(listed) if not each.heads.isdisjoint(words)]
        if named and all(not listed[n].kinds.isdisjoint(self._lists["only_boiled"].single) for n in named):
            return False
        kinds = self._accounts.kinds_of(setting.own or self._accounts.all)
        return any(kind.endswith("_mix") for kind in kinds) or self._lists["making_up"].within(words)

    def _in_line(self, name: Name, words: Words, setting: Setting) -> Meaning | None:
        (_, passage, own, *_), food, lists = setting, name.food, self._lists
        if food == self._listing.ingredients[own[0]].food:
            return Meaning("listed", food, own[:1])
        if naming := [index for index in own if food in self._accounts.foods_of([index])]:
            is_choice = food in self._listing.ingredients[naming[0]].alternatives
            return Meaning("choice" if is_choice else "listed", food, naming)
        named, lead = self._accounts.foods_of(own), self._context.lead(passage, name.start)
        is_offered = lead.is_new and lead.use != "counted"
        is_worded = {word for each in named for word in self._foods.words_of(each)}.issuperset(words)
        if name.form != "noun":
            is_listed = is_worded or (food and self._accounts.covers((food.name,), food)[0] >= Cover.WIDER)
            return None if is_listed else Meaning("implied", food)
        is_bracketed = _BRACKET.search(passage.text[: passage.offsets[name.start][0]][-40:])  # "(gluten-free) flour"
        is_source = any(food in self._contents.of(self._foods.nearest(each) or each).sources for each in named)
        is_kind = food and food.key in self._accounts.kinds_of(own)
        if (is_worded or is_source) and (is_kind or not is_offered) and not is_bracketed:
            return Meaning("listed", food, own)
        other_senses = (self._ordinary.actions, lists["taken_from"], lists["remark"])
        is_other = lists["brand"].at(words, 0) or (len(words) == 1 and any(words[0] in each for each in other_senses))
        if (name.kind == "dish" or is_other) and not (is_offered or is_bracketed):
            return None  # "for the sauce", "seeds removed", "across the grain"
        if food is None:
            return None if self._ordinary.has(words[-1]) else Meaning("unknown")
        return Meaning("choice", food)

    def _in_prose(self, name: Name, words: Words, setting: Setting) -> Meaning | None:
        passage, tie, food, form = setting.passage, setting.tie, name.food, name.form
        if form == "noun" and len(words) == 1 and self._is_verb(name.start, setting):
            if words[0] not in self._steps.food_verbs:
                return None
            form = "verb"
        cover, lines = self._accounts.covers(words, food, tie.term.matches if tie else ()) if food else (Cover.NONE, [])
        mixture = tie.term if tie and tie.term.kind is Kind.MIXTURE else None
        is_result = bool(mixture and tie and tie.nodes and tie.nodes[0].startswith("a"))
        if cover is Cover.SAME and not (is_result and name.kind == "dish"):
            return Meaning("listed", food, lines, form)
        lead = self._context.lead(passage, name.start)
        if cover is Cover.SHORT and food and form == "noun" and not passage.is_remark(name.start):
            lines = [index for index in lines if self._is_short_for(index, name, food, passage, lead)]
        # A note's "you can use any nuts" goes beyond the almonds of the list.
        is_advised = setting.voice in ("note", "story") and lead.is_new and cover is not Cover.SAME
        is_listed = lines and not is_advised and (form == "noun" or cover is not Cover.SHORT)
        is_announced = words[-1] in self._made or words[-1] in self._title or (mixture and not mixture.foreign)
        is_dish = name.kind == "dish" or food is None or (is_announced and self._is_cooked(food))
        if is_dish and form == "noun" and (is_result or not is_listed) and self._is_made(name, words, setting, lead):
            return Meaning("made", food)
        if is_listed:
            return Meaning("listed", food, lines, form)
        return self._unaccounted(name._replace(form=form), words, setting, lead)

    def _is_cooked(self, food: Food) -> bool:
        """Whether a recipe may make a food, as it may mayonnaise but not chocolate."""
        is_bought = any(kind.name in self._lists["always_bought"] for kind in self._foods.lineage(food))
        return not (is_bought or self._contents.of(food).simple)

    def _is_short_for(self, index: int, name: Name, food: Food, passage: Passage, lead: Lead) -> bool:
        """Whether "the milk" means the coconut milk. It does not if that comes in elsewhere, or in another amount."""
        words = passage.words[name.start : name.end]
        is_head = words[-1] in self._listing.listed[index].heads and words[-1] not in self._steps.plain_foods
        is_harmless = lead.use != "served" and not any(self._accounts.added(food, index).values())
        if (is_head or index in self._accounts.wholes(words)) and (is_harmless or not lead.is_new):
            return True
        if lead.article == "remaining" or passage.word(name.end) == "mixture":
            return True
        if lead.is_definite:
            return index not in self._named_in_full
        if index in self._named_in_full or (self._context.is_applied(passage, name.start) and not is_harmless):
            return False
        amounts = {word for word in passage.before(name.start, 3) if word[0].isnumeric() or word == "both"}
        is_part = not amounts.issubset(self._listing.lines[self._listing.ingredients[index].line].split())
        return self._introductions[index] <= (0 if is_part else 1) and not (self._has_group and lead.is_put_in)

    def _unaccounted(self, name: Name, words: Words, setting: Setting, lead: Lead) -> Meaning | None:
        passage, food, voice, lists = setting.passage, name.food, setting.voice, self._lists
        is_plain = (food and self._contents.of(food).simple) or (lead.use == "counted" and name.kind == "food")
        if voice == "label" and not (is_plain or lists["containing"].within(passage.words)):
            return None  # "Breads" and "Apple pie" say what the dish is.
        if name.form != "noun" and food and food.name in lists["greasing"]:
            return None
        if food is None or (self._foods.known(food) and not self._contents.of(food).complete):
            is_joined = self._is_joined(name, passage, lead) and (name.kind == "dish" or lead.is_new)
            is_missing = food is None and not self._ordinary.has(words[-1]) and not _is_formed(name, passage, lead)
            if not (is_joined or is_missing) or words[-1] in self._listing.heads:
                return None  # "Skim off the fat", "until a crust forms"
            if food is None:
                return None if words[-1] in lists["any_mixture"] else Meaning("unknown")
        elif name.form == "noun" and " ".join(words) in lists["seldom_food"] and not lead.is_new:
            return None
        return Meaning("unlisted" if voice == "step" else "choice", food, (), name.form)

    def _is_verb(self, at: int, setting: Setting) -> bool:
        """Whether the name of a food is a verb here: "toast the nuts", but not "add sugar and cream until light"."""
        passage, verbs = setting.passage, self._lists["also_verb"]
        word, after, is_placed = passage.words[at], passage.word(at + 1), passage.opens_clause(at)
        if word not in self._ordinary.actions and not verbs.begins(word):
            return False
        is_in_list = passage.word(at - 1) in grammar.JOINTS - grammar.BREAKS
        is_put_in = is_in_list and self._context.lead(passage, at).is_put_in
        if (after in _OBJECTS or verbs.at(passage.words, at) > 1) and not (is_put_in and after in ("a", "in")):
            return is_placed or bool(setting.is_verb)
        is_plain = is_in_list and word in self._steps.plain_foods
        if (is_plain and is_put_in) or (after == "." and word in self._steps.plain_foods):
            return False
        if setting.is_verb is None:
            return is_placed and not is_plain and after in ("until", "together", "well", "for")
        return setting.is_verb or (is_placed and (after == "well" or passage.word(at - 1) == "lightly"))

    def _is_joined(self, name: Name, passage: Passage, lead: Lead) -> bool:
        """Whether other food meets it, so that it cannot be a name for all that is at hand."""
        is_filled = passage.words[name.end - 1] in self._lists["filled"]
        is_shaped = lead.use == "target" and not is_filled and (lead.article == "a" or passage.is_plural(name.end - 1))
        if name.food is None and (is_shaped or passage.word(name.end) == "of"):
            return False  # "into balls", "the base of the tin"
        is_poured = passage.word(name.end) in ("over", "through") and self._context.is_last(passage, name.end + 1)
        is_filled = is_filled and "fill" in passage.before(name.start, 3)
        return is_poured or is_filled or lead.use in ("offered", "served", "target")

    def _is_made(self, name: Name, words: Words, setting: Setting, lead: Lead) -> bool:
        """Whether the recipe makes it: it has the ingredients, and what is stirred in was put together apart."""
        passage, food, head, lists = setting.passage, name.food, words[-1], self._lists
        if setting.voice != "step":
            is_known = head in self._made or head in self._title
            return is_known and not (lead.is_new and food and words != (self._dish,))
        if head in self._made:
            return True
        is_joined, tie = self._is_joined(name, passage, lead), setting.tie
        at_hand = self._at_hand(name, passage) if head in lists["filled"] else self._accounts.all
        has_needs = self._accounts.can_make(words, food, at_hand)
        if not has_needs and (
            head != self._dish or (is_joined and lead.is_put_in) or not self._needs_no_more(head, food)
        ):
            if food is None and not is_joined and _is_formed(name, passage, lead):
                self._made.add(head)  # "leaving a thin shell"
            return False
        is_own = tie is not None and len(tie.parts) > 1 and self._accounts.can_make(words, food, tie.parts) == has_needs
        if tie and head in lists["made_of_water"]:
            is_own = is_own and "water" in self._accounts.kinds_of(tie.parts)
        is_bought = lead.use == "served" and not lead.is_definite
        is_announced = lead.is_definite or lead.use == "result" or head in self._title or passage.word(name.end) == ":"
        is_untied = setting.is_verb is not None and not (tie and tie.nodes)
        is_sold = head in lists["filled"] or (food and self._contents.of(food).complete)
        if is_sold and (is_joined or (tie and tie.is_joined and lead.use != "result")):
            is_baked = head == self._dish and self._implications.made_with.get((head,)) and head not in lists["filled"]
            if is_bought or not (is_own or (is_baked and not lead.is_put_in)):  # "a skewer in the cake"
                return False
        elif is_bought and words[0] not in lists["any_mixture"]:
            return is_own or head in self._title
        elif is_sold and is_untied and not (is_announced or _is_formed(name, passage, lead)):
            return False  # "Pickles and chutneys go well with it."
        self._made.add(head)
        return True

    def _at_hand(self, name: Name, passage: Passage) -> Sequence[int]:
        """The ingredients that a dish can have been made of by now: all, where it is only announced."""
        is_announced = passage.word(name.end) == ":" or passage.words[name.end - 1] in self._made
        if is_announced or not self._lists["making"].single.isdisjoint(passage.before(name.start, 4)):
            return self._accounts.all
        return [index for index in self._accounts.all if index not in self._untouched]

    def _needs_no_more(self, dish: str, food: Food | None) -> bool:
        """Whether the title's last noun is made although the usual ingredient is missing: a flourless cake."""
        if food and any(kind.name in self._lists["often_bought"] for kind in self._foods.lineage(food)):
            return False
        needs = self._implications.made_with.get((dish,))
        return dish in self._lists["any_mixture"] or not needs or "egg" in self._accounts.kinds

    def _implied(self, name: Name, words: Words, setting: Setting) -> Iterator[Meaning]:
        (voice, passage, own, *_), context, accounts = setting, self._context, self._accounts
        is_dough = self._untouched and " ".join(words) in self._lists["mixed_first"]
        kinds = accounts.kinds_of(self._at_hand(name, passage)) if is_dough else accounts.kinds
        for food, is_part in self._implications.implied(words, kinds, accounts.kinds_of(own)):
            lead = context.lead(passage, name.start)
            is_meant = lead.is_put_in or lead.is_definite
            if is_part:
                is_applied = passage.word(name.start - 1) in ("in", "and") and passage.is_plural(name.end - 1)
                is_meant = is_meant or (is_applied and context.is_applied(passage, name.start))
                is_its_name = any(each.name.endswith(words[-1]) for each in accounts.foods_of(own))
                is_meant = is_meant and context.is_last(passage, name.end) and not is_its_name
            else:
                is_meant = is_meant or voice != "story" or context.is_alone(passage, name.start, name.end)
            if is_meant and food.key not in accounts.by_food and (voice != "label" or lead.use == "counted"):
                yield Meaning("implied", food)

    def _unknown(self, name: Name, words: Words, setting: Setting) -> Iterator[Meaning]:
        """A proper name or an unknown word may stand for any food, unless a line has it or it names the dish."""
        voice, passage, lines, *_ = setting
        if voice != "line":
            lines = [n for n, each in enumerate(self._listing.ingredients) if self._line_has(each.line, words)]
        elif not any(self._foods.words_of(each).issuperset(words) for each in self._accounts.foods_of(lines)):
            lines = ()
        lead = self._context.lead(passage, name.start)
        is_offered = lead.is_new and lead.use != "counted"
        if voice == "label":
            is_offered = lead.use == "offered" and self._lists["containing"].within(passage.words)
        is_put_in = is_offered or (lead.is_new and voice in ("step", "note"))
        is_maker = voice == "line" and passage.written(name.start)[0].isupper()
        if lines:
            yield Meaning("listed", None, lines[:1], "modifier")
        elif name.kind == "brand":
            is_known_word = self._ordinary.has(words[0]) or self._lists["brand"].at(words, 0)
            if (is_offered and self._context.is_last(passage, name.end)) if is_known_word else is_put_in:
                yield Meaning("unknown")
        elif words[0] in self._made or (words[0] in self._title and not (is_put_in or lead.use == "offered")):
            yield Meaning("made")
        elif is_put_in or not (voice in ("story", "label") or is_maker):
            yield Meaning("unknown")

    def _line_has(self, line: int, words: Words) -> bool:
        stems = self._lists.stems(self._listing.lines[line])
        return all(word in stems or word in map(self._foods.respelt, stems) for word in words)


def _is_formed(name: Name, passage: Passage, lead: Lead) -> bool:
    """Whether a dish comes about as the cook goes: "a thin shell", "until the crust is brown", "into patties"."""
    is_result = (lead.use == "target" and not lead.is_definite) or lead == ("", "a")
    return is_result or "form" in passage.before(name.start, 3) or passage.is_remark(name.start)

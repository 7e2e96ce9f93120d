"""Gives each name of one recipe its sense: listed, made by the recipe, unlisted and so on."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from kg.core import Food
from kg.core.spans import Sense, WordForm
from kg.foods.contents import Contents
from kg.foods.names import Foods
from kg.lexicon.loading import Lexicon
from kg.lexicon.words import OrdinaryWords
from kg.parse import grammar
from kg.parse.spans.accounts import Accounts, Cover, Tie
from kg.parse.spans.implications import Implications, Voice
from kg.parse.spans.names import FoundName, NamedSentences
from kg.parse.steps.listing import IngredientIndex
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind, dish_of

_BRACKET = re.compile(r"\([^\d()]+\) $")
_OBJECTS = frozenset({"the", "a", "an", "it", "them", "your", "everything"})
_LABELS = ("title", "label")


class Meaning(NamedTuple):
    """A span without its place."""

    sense: Sense
    food: Food | None = None
    ingredients: Sequence[int] = ()
    form: WordForm = "noun"


class Senses:
    """Reads the names of one recipe, in order: what a step has made stays made."""

    def __init__(self, title: str, listing: IngredientIndex, steps: NamedSentences, lexicon: Lexicon) -> None:
        self._listing, self._accounts = listing, Accounts(listing, steps, lexicon)
        self.implications = Implications(listing, self._accounts, lexicon)
        self._foods, self._contents = lexicon.view(Foods), lexicon.view(Contents)
        self._ordinary, self._steps = lexicon.view(OrdinaryWords), lexicon.view(StepWords)
        self._lists = self._foods.words
        self._title, self._dish = self._lists.stems(title), dish_of(title, self._foods)
        self._made = {stem for each in listing.ingredients for stem in self._lists.stems(each.section or "")}
        """The stems of the headings that have lines under them, and of the dishes that the steps have made so far."""

    def of(
        self, name: FoundName, voice: Voice, own: Sequence[int], tie: Tie | None = None, is_verb: bool | None = None
    ) -> list[Meaning]:
        """What a name means here. `own` are a line's ingredients; `is_verb` is None if the parser has not looked."""
        match name.kind:
            case "food" | "dish":
                meaning = self._in_line(name, own) if voice == "line" else self._in_prose(name, voice, tie, is_verb)
                self._accounts.touched.update(meaning.ingredients if meaning else ())
            case "brand" | "unknown":
                meaning = self._unknown(name, voice, own)
            case "likeness" | "negated":
                meaning = Meaning(name.kind, name.food)
            case "phrase":
                return [Meaning("implied", food) for food in self.implications.of_phrase(name, voice, own)]
            case "package" if voice not in _LABELS:
                return [Meaning("package", food) for food in self.implications.of_package(name.words, own)]
            case _:
                meaning = None
        return [meaning] if meaning else []

    def _in_line(self, name: FoundName, own: Sequence[int]) -> Meaning | None:
        passage, words, food, lists = name.passage, name.words, name.food, self._lists
        if food == self._listing.ingredients[own[0]].food:
            return Meaning("listed", food, own[:1])
        if food and name.head == "free" and passage.word(name.start - 1) in ("not", "non"):
            return Meaning("choice", food)  # "not dairy-free"
        if name.kind == "food" and passage.word(name.start - 1) == "not" and passage.word(name.start - 2) in (".", ","):
            return Meaning("negated", food)  # "margarine (not butter)"
        if naming := [index for index in own if food in self._accounts.foods_of([index])]:
            is_choice = food in self._listing.ingredients[naming[0]].alternatives
            return Meaning("choice" if is_choice else "listed", food, naming)
        named, is_offered = self._accounts.foods_of(own), name.lead.is_new and name.lead.use != "counted"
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
            return None if self._ordinary.has(name.head) else Meaning("unknown")
        return Meaning("choice", food)

    def _in_prose(self, name: FoundName, voice: Voice, tie: Tie | None, is_verb: bool | None) -> Meaning | None:
        passage, food, form = name.passage, name.food, name.form
        is_adjective = self._lists["modifier"].is_all(name.words) and not passage.is_plural(name.start)
        if is_adjective and name.head in self._lists["seldom_food"] and grammar.is_predicate(passage.words, name.start):
            return None  # "until crisp"
        if form == "noun" and len(name.words) == 1 and self._is_verb(name, is_verb):
            if name.head not in self._steps.food_verbs:
                return None
            form = "verb"
        matches = tie.term.matches if tie else ()
        cover, lines = self._accounts.covers(name.words, food, matches) if food else (Cover.NONE, [])
        mixture = tie.term if tie and tie.term.kind is Kind.MIXTURE else None
        is_result = bool(mixture and tie and tie.nodes and tie.nodes[0].startswith("a"))
        if cover is Cover.SAME and not (is_result and name.kind == "dish"):
            return Meaning("listed", food, lines, form)
        if cover is Cover.SHORT and food and form == "noun" and not passage.is_remark(name.start):
            lines = [index for index in lines if self._is_short_for(index, name, food)]
        # A note's "you can use any nuts" goes beyond the almonds of the list.
        is_advised = voice in ("note", "story") and not name.lead.is_definite and cover is not Cover.SAME
        is_advised = is_advised and (name.lead.is_put_in or self._lists["offers"].within(passage.words))
        is_listed = lines and not is_advised and (form == "noun" or cover is not Cover.SHORT)
        is_announced = name.head in self._made or name.head in self._title or (mixture and not mixture.foreign)
        is_dish = name.kind == "dish" or food is None or (is_announced and self._is_cooked(food))
        if is_dish and form == "noun" and (is_result or not is_listed) and self._is_made(name, voice, tie, is_verb):
            return Meaning("made", food)
        return Meaning("listed", food, lines, form) if is_listed else self._unaccounted(name, form, voice)

    def _is_cooked(self, food: Food) -> bool:
        """Whether a recipe may make a food, as it may mayonnaise but not chocolate."""
        return not (self._foods.is_among(food, "always_bought") or self._contents.of(food).simple)

    def _is_short_for(self, index: int, name: FoundName, food: Food) -> bool:
        """Whether "the milk" means the coconut milk. It does not if that comes in elsewhere, or in another amount."""
        passage, lead = name.passage, name.lead
        is_head = name.head in self._listing.listed[index].heads and name.head not in self._steps.plain_foods
        is_harmless = lead.use != "served" and not any(self._accounts.added(food, index).values())
        if (is_head or index in self._accounts.wholes(name.words)) and (is_harmless or not lead.is_new):
            return True
        if lead.article == "remaining" or name.after == "mixture":
            return True
        in_full, introductions = self._accounts.mentions
        if lead.is_definite:
            return index not in in_full
        if index in in_full or (passage.is_applied(name.start) and not is_harmless):
            return False
        amounts = {word for word in passage.before(name.start, 3) if word[0].isnumeric() or word == "both"}
        is_part = not amounts.issubset(self._listing.lines[self._listing.ingredients[index].line].split())
        return introductions[index] <= (0 if is_part else 1) and not (lead.is_put_in and self._accounts.has_group)

    def _unaccounted(self, name: FoundName, form: WordForm, voice: Voice) -> Meaning | None:
        food, lead, head, lists = name.food, name.lead, name.head, self._lists
        is_plain = (food and self._contents.of(food).simple) or (lead.use == "counted" and name.kind == "food")
        is_stated = is_plain or lists["containing"].within(name.passage.words) or self._is_lacking(name, voice)
        if voice in _LABELS and not is_stated:
            return None  # "Breads" and "Apple pie" say what the dish is.
        if form != "noun" and food and food.name in lists["greasing"]:
            return None
        wholes = self._accounts.kinds & {"_".join(group) for group in lists[f"has_{head}"].phrases}
        if food is None or (self._foods.known(food) and not self._contents.of(food).complete):
            is_joined = self._is_joined(name) and (name.kind == "dish" or lead.is_new)
            is_put_on = head in lists["put_on"] and (is_joined or (lead.is_definite and voice == "step"))
            is_missing = food is None and (is_put_on or not (self._ordinary.has(head) or _is_formed(name)))
            if not (is_joined or is_missing) or head in self._listing.heads or "pastry" in wholes:
                return None  # "Skim off the fat", "until a crust forms"
            if food is None:
                is_own = (head in lists["any_mixture"] and not is_put_on) or (wholes and not is_joined)
                return None if is_own else Meaning("unknown")
        elif form == "noun" and lists["seldom_food"].is_all(name.words) and not lead.is_new:
            is_added = lead.is_put_in and "with" not in name.passage.before(name.start, 2)  # "label with the date"
            is_handled = is_added or (name.passage.is_plural(name.start) and name.after != "of")
            if wholes or not (lead.is_definite and is_handled and voice == "step"):
                return None  # "across the grain", and "the seeds" of a pumpkin
        return Meaning("unlisted" if voice == "step" else "choice", food, (), form)

    def _is_lacking(self, name: FoundName, voice: Voice) -> bool:
        """Whether a title says that its dish has a food which the list cannot make: "Pesto Pasta" without nuts."""
        is_dish, goes_with = name.head == self._dish, self._lists["goes_with"]
        if voice != "title" or (name.head if is_dish else name.after) in goes_with:
            return False
        return any(self._accounts.lacks(each.food) for each in self._foods.spans(name.words[: -1 if is_dish else None]))

    def _is_verb(self, name: FoundName, is_parsed_so: bool | None) -> bool:
        """Whether the name of a food is a verb here: "toast the nuts", but not "add sugar and cream until light"."""
        passage, at, word, after, verbs = name.passage, name.start, name.head, name.after, self._lists["also_verb"]
        if word not in self._ordinary.actions and not verbs.begins(word):
            return False
        is_placed, is_in_list = passage.opens_clause(at), passage.word(at - 1) in grammar.JOINTS - grammar.BREAKS
        is_put_in = is_in_list and name.lead.is_put_in
        if (after in _OBJECTS or verbs.at(passage.words, at) > 1) and not (is_put_in and after in ("a", "in")):
            return is_placed or bool(is_parsed_so)
        is_plain = word in self._steps.plain_foods
        if is_plain and (is_put_in or after == "."):
            return False
        if is_parsed_so is None:
            return is_placed and not (is_plain and is_in_list) and after in ("until", "together", "well", "for")
        return is_parsed_so or (is_placed and (after == "well" or passage.word(at - 1) == "lightly"))

    def _is_joined(self, name: FoundName) -> bool:
        """Whether other food meets it, so that it cannot be a name for all that is at hand."""
        passage, lead, lists, is_filled = name.passage, name.lead, self._lists, name.head in self._lists["filled"]
        is_shaped = lead.use == "target" and not is_filled and (lead.article == "a" or passage.is_plural(name.end - 1))
        if name.food is None and (is_shaped or name.after == "of"):
            return False  # "into balls", "the base of the tin"
        is_over = name.head in lists["any_mixture"] and lists["pouring"].within(passage.before(name.start, 2))
        is_poured = name.after in ("over", "through") and (is_over or passage.is_last(name.end + 1))
        is_filled = is_filled and lists["filling"].within(passage.before(name.start, 3))
        is_beside = lists["beside"].at(passage.words, name.end) > 0
        return is_poured or is_filled or is_beside or lead.use in ("offered", "served", "target")

    def _is_made(self, name: FoundName, voice: Voice, tie: Tie | None, is_verb: bool | None) -> bool:
        """Whether the recipe makes it: it has the ingredients, and what is stirred in was put together apart."""
        food, head, lead, lists = name.food, name.head, name.lead, self._lists
        if voice != "step":
            is_known = head in self._made or (head in self._title and not self._is_lacking(name, voice))
            return is_known and not (lead.is_new and food and name.words != (self._dish,))
        if head in self._made:
            return True
        accounts, is_joined, is_filled = self._accounts, self._is_joined(name), head in lists["filled"]
        has_needs = accounts.can_make(name.words, food, accounts.at_hand(name) if is_filled else accounts.all)
        if not has_needs and ((is_joined and lead.is_put_in) or not self._needs_no_more(head, food)):
            if food is None and not is_joined and _is_formed(name):
                self._made.add(head)  # "leaving a thin shell"
            return False
        is_own = tie is not None and len(tie.parts) > 1 and accounts.can_make(name.words, food, tie.parts) == has_needs
        if tie and head in lists["made_of_water"]:
            is_own = is_own and "water" in accounts.kinds_of(tie.parts)
        is_bought = lead.use == "served" and not lead.is_definite
        is_announced = lead.is_definite or lead.use == "result" or head in self._title or name.after == ":"
        is_untied = is_verb is not None and not (tie and tie.nodes)
        is_sold = is_filled or (food and self._contents.of(food).complete)
        is_put_on = head != self._dish and self._is_apart(name)
        is_taken_as_given = (lead.is_definite or is_bought) and lead.use != "result"
        if is_put_on and is_taken_as_given and (is_joined or is_untied) and not is_own:
            return False  # "Brush with the glaze."
        if is_sold and (is_joined or (tie and tie.is_joined and lead.use != "result")):
            is_baked = head == self._dish and accounts.needs((head,)) and not is_filled
            if is_bought or not (is_own or (is_baked and not lead.is_put_in)):  # "a skewer in the cake"
                return False
        elif is_bought and name.words[0] not in lists["any_mixture"]:
            return is_own or head in self._title
        elif is_sold and is_untied and not (is_announced or _is_formed(name)):
            return False  # "Pickles and chutneys go well with it."
        self._made.add(head)
        return True

    def _is_apart(self, name: FoundName) -> bool:
        """Whether a dish is not what cooking leaves in the pan: a glaze, a dipping sauce, a sauce with no liquid."""
        head, lists, accounts = name.head, self._lists, self._accounts
        if name.passage.word(name.start - 1) in lists["set_apart"]:
            return True
        if head in lists["left_in_pan"]:
            return not accounts.wet or accounts.wet.isdisjoint(accounts.at_hand(name))
        return head in lists["put_on"] and not accounts.needs((head,))

    def _needs_no_more(self, head: str, food: Food | None) -> bool:
        """Whether it is the title's last noun, and made although the usual ingredient is missing: a flourless cake."""
        if head != self._dish or (food and self._foods.is_among(food, "often_bought")):
            return False
        return head in self._lists["any_mixture"] or not self._accounts.needs((head,)) or "egg" in self._accounts.kinds

    def _unknown(self, name: FoundName, voice: Voice, lines: Sequence[int]) -> Meaning | None:
        """A proper name or an unknown word may stand for any food, unless a line has it or it names the dish."""
        passage, words, lead = name.passage, name.words, name.lead
        if voice != "line":
            lines = [index for index, stems in enumerate(self._line_words) if stems.issuperset(words)]
        elif not any(self._foods.words_of(each).issuperset(words) for each in self._accounts.foods_of(lines)):
            lines = ()
        if lines:
            return Meaning("listed", None, lines[:1], "modifier")
        is_offered = lead.is_new and lead.use != "counted"
        if voice in _LABELS:
            is_offered = lead.use == "offered" and self._lists["containing"].within(passage.words)
        is_food = is_offered or (lead.is_new and voice in ("step", "note"))
        if name.kind == "brand":
            if self._ordinary.has(words[0]) or self._lists["brand"].at(words, 0):
                is_food = is_offered and passage.is_last(name.end)
        elif words[0] in self._made or (words[0] in self._title and not (is_food or lead.use == "offered")):
            return Meaning("made")
        elif voice in ("step", "note") or (voice == "line" and not passage.written(name.start)[0].isupper()):
            is_food = True
        return Meaning("unknown") if is_food else None

    @cached_property
    def _line_words(self) -> list[set[str]]:
        lines = (self._lists.stems(self._listing.lines[each.line]) for each in self._listing.ingredients)
        return [{*stems, *map(self._foods.respelt, stems)} for stems in lines]


def _is_formed(name: FoundName) -> bool:
    """Whether a dish comes about as the cook goes: "a thin shell", "until the crust is brown", "into patties"."""
    is_result = (name.lead.use == "target" and not name.lead.is_definite) or name.lead == ("", "a")
    return is_result or "form" in name.passage.before(name.start, 3) or name.passage.is_remark(name.start)

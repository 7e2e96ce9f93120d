"""Gives each name of one recipe its sense: listed, made by the recipe, unlisted and so on."""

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
from kg.parse.spans.passage import REACH, Context, Lead, Passage
from kg.parse.spans.ties import Tie
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind

_OBJECTS = frozenset({"the", "a", "an", "it", "them", "your"})
_BEFORE_VERB = grammar.JOINTS | grammar.ADVERBS | {"to", "not"}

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

    def __init__(self, accounts: Accounts, title: Words, dish: str, parts: set[str], lexicon: Lexicon) -> None:
        self._accounts, self._listing = accounts, accounts.listing
        self._title, self._dish, self._parts = title, dish, parts
        """The stems of the title, its last noun, and the stems of the headings that have lines under them."""
        self._made: set[str] = set()
        self._foods, self._contents = lexicon.view(Foods), lexicon.view(Contents)
        self._context, self._implications = lexicon.view(Context), lexicon.view(Implications)
        self._ordinary, self._steps = lexicon.view(OrdinaryWords), lexicon.view(StepWords)
        self._lists = self._foods.words

    def of(self, name: Name, setting: Setting) -> Iterator[Meaning]:
        """Yield what a name means here. Ordinary words yield nothing."""
        if name.kind in ("tool", "likeness", "negated"):
            yield Meaning(name.kind, name.food)
        elif name.kind == "phrase":
            yield from self._implied(name, setting)
        elif name.kind == "package":
            yield from [Meaning("package")] * (setting.voice != "label" and self._may_call_for_food(setting))
        elif name.kind in ("brand", "unknown"):
            yield from self._unknown(name, setting)
        elif meaning := (self._in_line if setting.voice == "line" else self._in_prose)(name, setting):
            yield meaning

    def is_remark(self, name: Name, passage: Passage) -> bool:
        """Whether a name is in a clause such as "until the milk is absorbed", which speaks of what is there."""
        before = passage.words[max(name.start - REACH // 2, 0) : name.start]
        return not {"until", "till", "when", "once"}.isdisjoint(before) and grammar.JOINTS.isdisjoint(before[-2:])

    def _may_call_for_food(self, setting: Setting) -> bool:
        """Whether a package's directions take more than water, as those of a mix do and those of pasta do not."""
        words, listed = setting.passage.words, self._listing.listed
        named = setting.own or [n for n, each in enumerate(listed) if not each.heads.isdisjoint(words)]
        if named and all(not listed[n].kinds.isdisjoint(self._lists["only_boiled"].single) for n in named):
            return False
        kinds = self._accounts.kinds_of(setting.own) if setting.own else self._accounts.kinds
        return any(kind.endswith("_mix") for kind in kinds) or self._lists["making_up"].within(words)

    def _in_line(self, name: Name, setting: Setting) -> Meaning | None:
        words, food = setting.passage.words[name.start : name.end], name.food
        if food == self._listing.ingredients[setting.own[0]].food:
            return Meaning("listed", food, setting.own[:1])
        if own := [index for index in setting.own if food in self._accounts.foods_of([index])]:
            is_choice = food in self._listing.ingredients[own[0]].alternatives
            return Meaning("choice" if is_choice else "listed", food, own)
        named, lead = self._accounts.foods_of(setting.own), self._context.lead(setting.passage, name.start)
        is_offered = lead.use in ("offered", "served") and not lead.is_definite
        is_worded = {word for each in named for word in self._foods.words_of(each)}.issuperset(words)
        if name.form != "noun":
            is_listed = is_worded or (food and self._accounts.covers((food.name,), food)[0] >= Cover.WIDER)
            return None if is_listed else Meaning("implied", food)
        is_source = any(food in self._contents.of(self._foods.nearest(each) or each).sources for each in named)
        if (is_worded or is_source) and (not is_offered or (food and food.key in self._accounts.kinds_of(setting.own))):
            return Meaning("listed", food, setting.own)
        is_brand = self._lists["brand"].at(words, 0)
        if not is_offered and (name.kind == "dish" or is_brand or self._has_other_sense(words)):
            return None  # "for the sauce", "seeds removed"
        if food is None:
            return None if self._ordinary.has(words[-1]) else Meaning("unknown")
        return Meaning("choice", food)

    def _in_prose(self, name: Name, setting: Setting) -> Meaning | None:
        passage, tie, food = setting.passage, setting.tie, name.food
        words, form = passage.words[name.start : name.end], name.form
        if form == "noun" and len(words) == 1 and self._is_verb(name, setting):
            if words[0] not in self._steps.food_verbs:
                return None
            form = "verb"
        more = tie.term.matches if tie else ()
        cover, lines = self._accounts.covers(words, food, more) if food else (Cover.NONE, [])
        is_mixture = bool(tie and tie.term.kind is Kind.MIXTURE and tie.nodes and tie.nodes[0].startswith("a"))
        if cover is Cover.SAME and not (is_mixture and name.kind == "dish"):
            return Meaning("listed", food, lines, form)
        lead = self._context.lead(passage, name.start)
        is_dish = form == "noun" and self._may_be_dish(name, setting)
        if is_dish and (is_mixture or not cover) and self._is_made(name, setting, lead):
            return Meaning("made", food)
        # A note's "you can use any nuts" goes beyond the almonds of the list.
        is_advised = setting.voice in ("note", "story") and lead.is_new
        if cover is Cover.SHORT and food and form == "noun":
            if not self.is_remark(name, passage):
                lines = [each for each in lines if self._accounts.is_short_for(each, words, food, lead)]
            if lines and not is_advised:
                return Meaning("listed", food, lines)
        elif cover is Cover.SAME or (cover is Cover.WIDER and not is_advised):
            return Meaning("listed", food, lines, form)
        if is_dish and self._is_made(name, setting, lead):
            return Meaning("made", food)
        return self._unaccounted(name, setting, lead, form)

    def _unaccounted(self, name: Name, setting: Setting, lead: Lead, form: WordForm) -> Meaning | None:
        passage, food, voice = setting.passage, name.food, setting.voice
        words = passage.words[name.start : name.end]
        is_vague = food is None or (self._foods.known(food) and not self._contents.of(food).complete)
        is_simple = food is not None and self._contents.of(food).simple
        is_counted = lead.use == "counted" and name.kind == "food"
        if voice == "label" and not (is_simple or is_counted or self._lists["containing"].within(passage.words)):
            return None  # "Breads" and "Apple pie" say what the dish is.
        if is_vague:
            is_joined = (lead.is_new and lead.use != "counted") or (
                name.kind == "dish" and self._is_joined(name, setting, lead)
            )
            is_missing = food is None and lead.is_definite and not self._ordinary.has(words[-1])
            is_missing = is_missing and not self.is_remark(name, passage)
            if not (is_joined or is_missing) or self._listing.heads.issuperset(words[-1:]):
                return None  # "Skim off the fat", "until a crust forms"
            if food is None:
                return None if words[-1] in self._lists["any_mixture"] else Meaning("unknown")
        elif form == "noun" and len(words) == 1 and words[0] in self._lists["seldom_food"] and not lead.is_new:
            return None
        return Meaning("unlisted" if voice == "step" else "choice", food, (), form)

    def _is_verb(self, name: Name, setting: Setting) -> bool:
        """Whether the name of a food is a verb here: "toast the nuts", but not "add sugar and cream until light"."""
        passage = setting.passage
        word, before, after = passage.words[name.start], passage.word(name.start - 1), passage.word(name.end)
        if word not in self._ordinary.actions and word not in self._lists["also_verb"]:
            return False
        is_placed = before in _BEFORE_VERB or before.endswith("ly")
        if after in _OBJECTS or (word in self._lists["also_verb"] and after in ("in", "out", "up")):
            return is_placed or bool(setting.is_verb)
        if after == "well" and is_placed:
            return True
        if setting.is_verb is False:
            return False
        is_plain = word in self._steps.plain_foods and before in grammar.JOINTS - grammar.BREAKS
        if is_plain and self._context.lead(passage, name.start).is_put_in:
            return False
        return setting.is_verb or (is_placed and not is_plain and after in ("until", "together", "well", "for"))

    def _has_other_sense(self, words: Words) -> bool:
        """Whether the name of a food is as likely a verb or a part: "toast", "seeds removed", "across the grain"."""
        others = (self._ordinary.actions, self._lists["taken_from"], self._lists["remark"])
        return len(words) == 1 and any(words[0] in other for other in others)

    def _may_be_dish(self, name: Name, setting: Setting) -> bool:
        """Whether a recipe may make what a name stands for: "the batter", or "the mayonnaise" under that title."""
        head, food = setting.passage.words[name.end - 1], name.food
        if name.kind == "dish" or food is None:
            return True
        is_announced = head in self._made or head in self._parts or head in self._title
        is_mixture = setting.tie is not None and setting.tie.term.kind is Kind.MIXTURE and not setting.tie.term.foreign
        return not self._contents.of(food).simple and (is_announced or is_mixture)

    def _is_joined(self, name: Name, setting: Setting, lead: Lead) -> bool:
        """Whether other food meets it, so that it cannot be a name for all that is at hand."""
        is_shaped = lead.use == "target" and (lead.article == "a" or self._is_plural(name, setting.passage))
        is_piece = name.food is None and (is_shaped or setting.passage.word(name.end) == "of")
        return lead.use in ("offered", "served", "target") and not is_piece  # "into balls", "the base of the tin"

    def _is_made(self, name: Name, setting: Setting, lead: Lead) -> bool:
        """Whether the recipe makes it: it has the ingredients, and what is stirred in was put together apart."""
        passage, food, tie = setting.passage, name.food, setting.tie
        words = passage.words[name.start : name.end]
        head, is_joined = words[-1], self._is_joined(name, setting, lead)
        is_known = head in self._made or head in self._parts
        if setting.voice != "step":
            return (is_known or head in self._title) and not (lead.is_new and food and words != (self._dish,))
        if not (is_known or self._accounts.can_make(words, food) or self._is_the_dish(head, food, lead, is_joined)):
            is_crust = food is None and not is_joined and not lead.is_new
            self._made.update([head] * (is_crust and lead.use != "result" and not lead.is_definite))
            return False
        is_vague = food is None or not self._contents.of(food).complete
        if is_joined and not is_vague:
            is_bought = lead.use == "served" and not lead.is_definite
            if not is_known and (is_bought or not (tie and tie.is_separate)):
                return False
        elif lead.use == "served" and not (is_known or lead.is_definite or words[0] in self._lists["any_mixture"]):
            return bool(tie and tie.is_separate) or head in self._title
        self._made.add(head)
        return True

    def _is_the_dish(self, head: str, food: Food | None, lead: Lead, is_joined: bool) -> bool:
        """Whether the title's last noun is made although the usual ingredient is missing: a flourless cake."""
        if head != self._dish or (is_joined and lead.is_put_in):
            return False
        kinds = {kind.name for kind in (food, *self._foods.ancestors(food))} if food else set()
        if any(kind in self._lists["often_bought"] for kind in kinds):
            return False
        return (
            head in self._lists["any_mixture"]
            or not self._implications.made_with((head,))
            or "egg" in self._accounts.kinds
        )

    def _is_plural(self, name: Name, passage: Passage) -> bool:
        return (
            passage.written(name.end - 1).lower().endswith("s")
            and passage.words[name.end - 1] not in (self._lists["filled"])
        )

    def _implied(self, name: Name, setting: Setting) -> Iterator[Meaning]:
        passage, context = setting.passage, self._context
        words = passage.words[name.start : name.end]
        own = self._accounts.kinds_of(setting.own)
        if not any(self._implications.implied(words, self._accounts.kinds, own, as_name=True)):
            return
        lead = context.lead(passage, name.start)
        is_passing = not (lead.is_put_in or lead.is_definite or context.is_alone(passage, name.start, name.end))
        if (setting.voice == "label" and lead.use != "counted") or (setting.voice == "story" and is_passing):
            return
        is_its_name = any(food.name.endswith(words[-1]) for food in self._accounts.foods_of(setting.own))
        as_name = (lead.is_put_in or lead.is_definite) and context.is_last(passage, name.end) and not is_its_name
        for food in self._implications.implied(words, self._accounts.kinds, own, as_name=as_name):
            if not self._accounts.has(food):
                yield Meaning("implied", food)

    def _unknown(self, name: Name, setting: Setting) -> Iterator[Meaning]:
        """A proper name or an unknown word may stand for any food, unless a line has it or it names the dish."""
        passage, voice = setting.passage, setting.voice
        words, lead = passage.words[name.start : name.end], self._context.lead(passage, name.start)
        if voice == "line":
            named = self._accounts.foods_of(setting.own)
            lines = setting.own if any(self._foods.words_of(each).issuperset(words) for each in named) else ()
        else:
            lines = [n for n, each in enumerate(self._listing.ingredients) if self._line_has(each.line, words)]
        is_offered = lead.use in ("offered", "served") and not lead.is_definite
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
        elif words[0] in self._parts or (words[0] in self._title and not (is_put_in or lead.use == "offered")):
            yield Meaning("made")
        elif is_put_in or not (voice in ("story", "label") or is_maker):
            yield Meaning("unknown")

    def _line_has(self, line: int, words: Words) -> bool:
        stems = self._lists.stems(self._listing.lines[line])
        return all(word in stems or word in map(self._foods.respelt, stems) for word in words)

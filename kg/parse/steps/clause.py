"""One thing to do: the author's words for how long and how hot, and the sense that its arguments give to its verb."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal

from kg.lexicon.words import WordLists
from kg.parse import grammar
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.listing import IngredientIndex, LineFit
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term
from kg.parse.steps.verbs import Form, Verb
from kg.quantities.reading import Quantities
from kg.quantities.spans import QuantityKind

Follower = Literal["a", "the", "preposition", "nothing", "name"]
HeatSaid = Literal["on", "off"] | None

_LEVEL = r"(?:very )?(?:low|medium|med|moderate|moderately|high|gentle)(?:[ -](?:to[ -])?(?:low|medium|high))?"
_HEAT = re.compile(rf"\b{_LEVEL} (?:heat|flame|oven)\b|(?:(?<=heat to )|(?<=cook on )){_LEVEL}\b", re.IGNORECASE)
_TO_THE_HEAT = frozenset({"over", "on", "onto", "in", "into", "under", "to", "at"})
_UNTIL = frozenset({"until", "till", "til"})
_OPENERS = _UNTIL | (grammar.PREPOSITIONS - {"of"}) | {";"}
_ENDS_OF_PLACE = grammar.NO_PLACES | grammar.JOINTS | grammar.PREPOSITIONS
_STATES = {"boil": "boil", "boiling": "boil", "simmer": "simmer", "simmering": "simmer"}
_COOKING_WITH = {"stove": "cook", "oven": "bake", "mixer": "mix"}
"""What goes on at the new setting of each appliance."""


@dataclass(eq=False, kw_only=True)
class Clause:
    """A verb, the things that it acts on, and how long, how hot and until when."""

    vocabulary: StepWords
    step: int
    verb: str
    form: Form
    known: bool
    """Whether the lexicon has its verb."""
    span: tuple[int, int]
    """Where its verb stands in the text of the step."""
    words: Sequence[str]
    """From its verb, or the start of the sentence, to the next verb."""
    follower: Follower
    """What comes straight after the verb."""
    is_corrected: bool
    """A user has said what its verb means, so it must give an action."""
    heat: HeatSaid
    action: str = ""
    manner: Manner = Manner.WORKS
    family: str = ""
    sentence: int = 0
    """The number of its sentence among those that have clauses."""
    part: int = 0
    heading: frozenset[str] = frozenset()
    """How many headings, such as "For the sauce", have come up to here, and the stems of the last."""
    setting: str | None = None
    """The appliance, if it only sets one: `stove` for "lower the heat"."""
    arguments: list[Argument] = field(default_factory=list)
    remarked: list[Term] = field(default_factory=list)
    """The names in its remarks: the fish in "bake until the fish flakes"."""
    opens_sentence: bool = False
    apart: bool = False
    """Words such as "meanwhile" or "for the sauce" have turned away from what was at hand."""
    duration: str | None = None
    temperature: str | None = None
    until: str | None = None

    def mean(self, action: str) -> None:
        """Set the action, with its manner and family."""
        self.action = action
        self.manner, self.family = self.vocabulary.manner(action), self.vocabulary.action_family(action)

    def having(self, *roles: Role) -> list[Argument]:
        """Return the arguments in these roles."""
        return [argument for argument in self.arguments if argument.role in roles]

    @property
    def is_cooking(self) -> bool:
        """Whether it cooks, or starts some cooking."""
        return self.manner in (Manner.COOKS, Manner.STARTS)

    @property
    def is_put_in(self) -> bool:
        """True for "add" and "stir in"."""
        return self.action == "add" or self.family == "mix_in"

    @property
    def looks_back(self) -> bool:
        """Whether its object is most likely something already in use."""
        return self.manner is Manner.TAKES or self.action in ("return", "transfer")

    @property
    def stays_at_hand(self) -> bool:
        """True for "..., turning the slices" and "... to melt the cheese", which say more of the last action."""
        if self.opens_sentence or self.form not in (Form.GERUND, Form.PURPOSE):
            return False
        return self.manner is not Manner.ADDS and (self.manner is not Manner.MIXES or self.follower != "preposition")

    @cached_property
    def placings(self) -> set[str]:
        """Its words for where things go. Those of "over low heat" and "in half" are none."""
        places = (at for at, word in enumerate(self.words) if word in grammar.PLACINGS)
        return {self.words[at] for at in places if not _says_how(*self.words[at : at + 5])}

    def is_to_taste(self, argument: Argument) -> bool:
        """Return True for "season with salt and pepper", which authors often leave out of the list."""
        if argument.term.name not in ("salt", "pepper") or argument.plural or argument.is_share:
            return False
        return "taste" in self.words or (argument.role is Role.COMPANION and self.action in ("season", "sprinkle"))

    def settle_particle(self, sentence: Sentence, verb: Verb) -> None:
        """Choose the action by its particle: "stir in a bowl" only stirs, and "crumble in the cheese" adds."""
        first, particle = sentence.words[verb.start], sentence.words[verb.end - 1]
        labels, head = self.vocabulary.actions.labels, self.vocabulary.gerunds.get(first, first)
        if verb.end == verb.start + 1:
            if action := labels.get(f"{head} {_stranded_particle(sentence, verb)}"):
                self.mean(action)
        elif particle in ("in", "over", "on") and head in labels:
            following = next((argument for argument in self.arguments if argument.term.start >= verb.end), None)
            is_place = following and following.term.kind is Kind.EQUIPMENT and following.preposition == particle
            if is_place or _is_manner(sentence.word(verb.end), sentence.word(verb.end + 1)):
                self.mean(labels[head])
                self.verb, self.span = sentence.written(verb.start, verb.start + 1), sentence.spans[verb.start]
            elif self.action not in ("turn", "flip", "fold_over", "pick", "smooth"):
                self.manner = Manner.ADDS

    def settle_sense(self, sentence: Sentence, verb: Verb, listing: IngredientIndex) -> None:
        """Read "reduce the heat" as reducing no sauce, "let set" as placing nothing, and "butter" as a food too."""
        vocabulary, word, ahead = self.vocabulary, sentence.words[verb.start], sentence.words[verb.end : verb.end + 10]
        is_setting = not vocabulary.word_lists["setting"].isdisjoint(ahead[:2]) and ahead[0] not in grammar.PREPOSITIONS
        is_setting = is_setting or (word == "set" and ahead[1:2] in (["low"], ["high"]) and ahead[0] != "over")
        seasonings = [each for each in self.arguments if each.term.name in vocabulary.word_lists["to_taste"]]
        if is_setting and (self.action in ("reduce", "turn") or word == "set"):
            self.mean("adjust")
        elif self.action in ("adjust", "taste") and seasonings:
            self.mean("season")
            for argument in seasonings:
                argument.role = Role.OTHER if argument.term.name == "seasoning" else Role.COMPANION
        elif word == "lower" and not is_setting and self.having(Role.TARGET):
            self.mean("place")
        elif self.action == "place" and sentence.words[: verb.end][-2:] in (["to", "set"], ["let", "set"]):
            self.mean("firm")
        elif "top" in ahead and self.manner is Manner.WORKS and _goes_on_top(ahead):
            self.manner = Manner.ADDS
        elif word in vocabulary.food_verbs and (food := listing.foods.exact((word,))):
            term = Term(Kind.FOOD, verb.start, verb.start + 1, word, food, listing.match((word,), food))
            self.arguments.append(Argument(term, Role.VERB))

    def settle_heat(self, is_alone: bool) -> None:
        """Read "bring to a boil" as boiling, "bring to room temperature" as resting, "lower the heat" as a setting."""
        action, words = self.action, self.words
        if action not in ("bring", "return", "reduce", "adjust") or (action == "return" and self.having(Role.TARGET)):
            return
        goal = words[words.index("to") :] if "to" in words else ()
        if states := [_STATES[word] for word in goal if word in _STATES]:
            action = states[0]
        elif action == "bring":
            is_heated = self.temperature or not {"heat", "temperature", "pressure", "bubble"}.isdisjoint(words)
            action = "rest" if "room" in words else "heat" if is_heated else "move"
        elif action == "adjust" and (appliance := self._appliance()):
            if self.duration or self.until or (is_alone and appliance == "stove"):
                # With no other verb to take the setting, the sentence says how the cooking goes on.
                action = "remove" if "off" in words else _COOKING_WITH[appliance]
            else:
                self.setting = appliance
        if action != self.action:
            self.mean(action)

    def settle_tool(self, is_british: bool) -> None:
        """Read "pass through a pasta machine" as what that machine does, and a British grill as a broiler."""
        for argument in self.arguments:
            is_grill = argument.last_word == argument.term.name == "grill" and argument.term.kind is Kind.EQUIPMENT
            if is_grill and (argument.preposition == "under" or is_british):
                argument.term.name = "broiler"
        if self.action == "sieve":
            performed = (self.vocabulary.performed_by.get(argument.term.name) for argument in self.arguments)
            self.mean(next(filter(None, performed), self.action))

    def settle_roles(self) -> None:
        """Find the result in "shape into balls" or "blend to a paste", two objects in "add leeks with the stock"."""
        forms = self.action in self.vocabulary.forms
        for argument in self.arguments:
            term, modifiers = argument.term, argument.modifiers
            if argument.preposition in ("into", "to") and term.kind is Kind.MIXTURE and "the" not in modifiers:
                is_shape = forms and not term.clues and term.name != "mixture"
                if is_shape or (self.manner is not Manner.ADDS and "a" in modifiers):
                    argument.role = Role.RESULT
            elif self.action == "prepare" and argument.role is Role.RESULT and self.verb.lower() == "make":
                if "another" in modifiers or "more" in modifiers:
                    argument.role = Role.OBJECT
                    self.mean("repeat")
                elif self.follower == "name" and is_shaped(argument.last_word, self.vocabulary):
                    self.mean("form")
                elif term.fit >= LineFit.FULL:
                    argument.role = Role.OBJECT
        if self.is_put_in and (self.action == "add" or "in" in self.verb.split()):
            foods = [argument for argument in self.arguments if argument.term.is_edible]
            for argument in foods if foods and foods[0].role is Role.OBJECT else ():
                argument.role = Role.OBJECT if argument.role is Role.COMPANION else argument.role

    def _appliance(self) -> str | None:
        """Return the appliance that it adjusts, unless it adjusts some food."""
        if any(argument.is_active and argument.term.is_edible for argument in self.arguments):
            return None
        if "speed" in self.words or "mixer" in self.words:
            return "mixer"
        if "oven" in self.words or (self.temperature or "")[:1].isdigit():
            return "oven"
        return None if {"heat", "temperature", "flame", "low", "high"}.isdisjoint(self.words) else "stove"


def _says_how(first: str, *rest: str) -> bool:
    return first in ("over", "on", "in") and next(filter(_ENDS_OF_PLACE.__contains__, rest), "") in grammar.NO_PLACES


def stated_conditions(quantities: Quantities, step: str, clause: str) -> tuple[str | None, str | None]:
    """Return a clause's words for its first length of time, and for its heat.

    The heat is the degrees around the food, else "medium heat", else the degrees for the food to reach.
    """
    lower, found = clause.lower(), quantities.within(step, clause, QuantityKind.DURATION, QuantityKind.TEMPERATURE)
    time = next((each for each in found if each.kind is QuantityKind.DURATION), None)
    degrees = min((q for q in found if q.kind is QuantityKind.TEMPERATURE), key=lambda q: q.is_target, default=None)
    heat = clause[degrees.start : degrees.measure.end] if degrees else None
    may_have_level = "heat" in lower or "flame" in lower or "oven" in lower or "cook on" in lower
    if may_have_level and (not degrees or degrees.is_target) and (level := _HEAT.search(clause)):
        heat = level[0]
    return clause[time.start : time.end] if time else None, heat


def heat_said(stems: Sequence[str], lists: WordLists) -> HeatSaid:
    """Return `on` for "whisk over low heat" and "drop into hot oil", and `off` for "take off the stove"."""
    words, opener = tuple(" ".join(stems).split()), ""
    is_on, sources, hot = lists["heat_program"].within(words), lists["heat_source"], lists["heat_adjective"]
    for at, word in enumerate(words):
        if sources.begins(word) and (length := sources.at(words, at)):
            after = "".join(words[at + length : at + length + 1])
            if opener in ("from", "off", "out") or after == "off":
                return "off"
            is_on |= opener in _TO_THE_HEAT and words[at - 1] != "dutch" and after not in ("proof", "safe", "dish")
        if opener in _UNTIL:
            is_on |= bool(lists["heat_effect"].at(words, at))
        elif word in hot:
            is_on |= lists["heat_carrier"].within(words[at + 1 : at + 3])
        opener = word if word in _OPENERS else opener
    return "on" if is_on else None


def is_shaped(word: str, vocabulary: StepWords) -> bool:
    """Return True for the patties of "make patties", which are formed from what is at hand."""
    return vocabulary.mixture_kind(vocabulary.stem(word)).key == "patty"


def _stranded_particle(sentence: Sentence, verb: Verb) -> str:
    """Return a particle that stands after the object: "aside" in "set the pan aside"."""
    for index, word in enumerate(sentence.words[verb.end : verb.end + 7], verb.end):
        if word in grammar.PARTICLES and index > verb.end:
            is_last = sentence.word(index + 1) in grammar.JOINTS or index + 1 == len(sentence.words)
            return word if is_last or word in ("aside", "out", "through") or sentence.tags[index] == "RP" else ""
        if word in grammar.JOINTS or word in grammar.CONDITIONS:
            break
    return ""


def _is_manner(word: str, after: str) -> bool:
    """Return True if the words after "in" say how: "cut in half", "fry in batches", not "cut in half the butter"."""
    is_whole = not after or after in grammar.JOINTS or after in grammar.PREPOSITIONS - {"of"} or after.endswith("wise")
    return word in ("half", "halves", "batches", "two", "quarters", "pieces") and is_whole


def _goes_on_top(ahead: list[str]) -> bool:
    """Return True for "tear the basil over the top" and "grate the cheese on top"."""
    words = list(takewhile(lambda word: word not in grammar.JOINTS, ahead))
    return "top" in words and not {"over", "on"}.isdisjoint(words[: words.index("top")][-2:])

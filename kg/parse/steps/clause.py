"""One thing to do, with the author's words for how long and how hot."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from kg.lexicon.words import WordLists
from kg.parse import grammar
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Term
from kg.parse.steps.verbs import Form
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


@dataclass(eq=False, kw_only=True)
class Clause:
    """A verb, the things that it acts on, and how long, how hot and until when."""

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

    def mean(self, action: str, vocabulary: StepWords) -> None:
        """Set the action, with its manner and family."""
        self.action, self.manner, self.family = action, vocabulary.manner(action), vocabulary.action_family(action)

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

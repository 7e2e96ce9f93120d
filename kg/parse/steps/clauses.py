"""Sentences as clauses: a verb, the things that it acts on, and how long, how hot and until when."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import Literal

from kg.core.recipe import Correction, Recipe
from kg.foods.names import Foods
from kg.parse import grammar
from kg.parse.steps import conditions
from kg.parse.steps.arguments import Argument, Role, find_arguments
from kg.parse.steps.corrected_verbs import correct_verbs
from kg.parse.steps.heat import COOKING_WITH, HeatSaid, heat_said, heat_sense
from kg.parse.steps.listing import IngredientIndex, LineFit
from kg.parse.steps.marks import apply_marks
from kg.parse.steps.remarks import RemarkSpan
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term, TermFinder
from kg.parse.steps.verbs import Form, Verb, VerbFinder

_ELSEWHERE = frozenset({"meanwhile", "meantime", "while", "whilst", "separately"})
_OUTDOORS = re.compile(r"barbe[cq]ue|bbq|coals|charcoal|gas grill|outdoor", re.IGNORECASE)
_SEASONINGS = frozenset({"seasoning", "salt", "pepper"})
_SETTINGS = frozenset({"heat", "temperature", "speed", "oven", "flame"})


@dataclass(slots=True)
class Clause:
    """One thing to do."""

    step: int
    action: str
    verb: str
    form: Form
    known: bool
    """Whether the lexicon has its verb."""
    manner: Manner
    span: tuple[int, int]
    """Where its verb stands in the text of the step."""
    words: Sequence[str] = ()
    """From its verb, or the start of the sentence, to the next verb."""
    sentence: int = 0
    """The number of its sentence among those that have clauses."""
    setting: str | None = None
    """The appliance, if it only sets one: `stove` for "lower the heat"."""
    arguments: list[Argument] = field(default_factory=list)
    remarked: list[Term] = field(default_factory=list)
    """The names in its remarks: the fish in "bake until the fish flakes"."""
    opens_sentence: bool = False
    apart: bool = False
    """Words such as "meanwhile" or "for the sauce" have turned away from what was at hand."""
    part: int = 0
    """How many headings, such as "For the sauce", have come up to here."""
    heading: frozenset[str] = frozenset()
    """The stems of the last one."""
    follower: Literal["a", "the", "preposition", "nothing", "name"] = "nothing"
    """What comes straight after the verb."""
    duration: str | None = None
    temperature: str | None = None
    until: str | None = None
    is_corrected: bool = False
    """A user has said what its verb means, so it must give an action."""
    heat: HeatSaid = None
    """Whether its words put the food on the heat, or take it off."""


@dataclass(slots=True)
class ParsedSentence:
    """A sentence, with all that was found in it."""

    sentence: Sentence
    terms: list[Term]
    verbs: Sequence[Verb] = ()
    remarks: Sequence[RemarkSpan] = ()
    clauses: Sequence[Clause] = ()


class ClauseReader:
    """Reads the sentences of one recipe, in order."""

    def __init__(self, listing: IngredientIndex, recipe: Recipe, foods: Foods, vocabulary: StepWords) -> None:
        self._listing = listing
        self._foods = foods
        self._vocabulary = vocabulary
        self._terms = TermFinder(listing, recipe.title, foods, vocabulary)
        self._marks = {(mark.step, mark.start): mark for mark in recipe.marks}
        self._corrections: dict[int, list[Correction]] = {}
        for correction in recipe.corrections:
            self._corrections.setdefault(correction.step, []).append(correction)
        is_metric = any(ingredient.unit in ("gram", "milliliter") for ingredient in listing.ingredients)
        self._is_british = is_metric and not any(map(_OUTDOORS.search, recipe.steps))
        self._heading: list[Argument] = []
        self._count = 0
        self._part = 0
        self._part_words: frozenset[str] = frozenset()
        self._is_apart = False

    def read_steps(self, sentences: Sequence[Sentence]) -> list[ParsedSentence]:
        """Read all sentences of the steps, as the recipe's corrections say."""
        parsed = []
        for step, group in groupby(sentences, key=lambda sentence: sentence.step):
            found = [(sentence, self._verbs(sentence)) for sentence in group]
            if corrections := self._corrections.get(step):
                correct_verbs([finder for _, finder in found if finder], corrections, self._vocabulary)
            parsed += [self._read(sentence, finder) for sentence, finder in found]
        return parsed

    def _verbs(self, sentence: Sentence) -> VerbFinder | None:
        is_instruction = sentence.purpose == "instruction"
        return VerbFinder(sentence, self._listing, self._foods, self._vocabulary) if is_instruction else None

    def _read(self, sentence: Sentence, found: VerbFinder | None) -> ParsedSentence:
        if found is None:
            return ParsedSentence(sentence, self._terms.find(sentence, ()) if sentence.purpose == "advice" else [])
        verbs, is_corrected = found.verbs, sentence.step in self._corrections
        terms = self._terms.find(sentence, {index for verb in verbs for index in range(verb.start, verb.end)})
        if self._marks:
            free, terms = apply_marks(sentence, verbs, terms, self._marks, self._listing, self._vocabulary)
            verbs = verbs if is_corrected else free
        reading = ParsedSentence(sentence, terms, verbs, found.remarks)
        heading_end = sentence.heading_end
        if _is_heading(reading) and not (verbs and (is_corrected or self._is_shaped(sentence.word(1)))):
            heading_end, verbs = len(sentence.words), []
        # "For the sauce:" names what the next clause starts, in this sentence or the next.
        self._heading = [Argument(term, Role.RESULT) for term in terms if term.end <= heading_end][-1:] or self._heading
        if heading_end or sentence.words[:2] in (["to", "serve"], ["to", "assemble"]):
            self._part, self._part_words = self._part + 1, frozenset(sentence.stems[:heading_end]) - grammar.COMMON
        if verbs:
            reading.clauses = self._clauses(reading, [term for term in terms if term.end > heading_end])
        return reading

    def _clauses(self, reading: ParsedSentence, terms: Sequence[Term]) -> list[Clause]:
        sentence, verbs = reading.sentence, reading.verbs
        clauses = [self._clause(reading, number) for number in range(len(verbs))]
        for argument in find_arguments(sentence, terms, verbs, reading.remarks):
            clauses[_owner(argument, reading)].arguments.append(argument)
        for remark in (each for each in reading.remarks if each.is_until or each.opener in ("when", "once")):
            owner = clauses[max(sum(verb.start < remark.start for verb in verbs) - 1, 0)]
            owner.remarked += (term for term in terms if remark.start < term.start < remark.end)
        for verb, clause in zip(verbs, clauses, strict=True):
            if verb.is_corrected:
                continue
            self._settle_particle(sentence, verb, clause)
            self._settle_sense(sentence, verb, clause)
            self._settle_heat(clause, is_alone=len(verbs) == 1)
            self._settle_tool(clause)
            self._settle_result(clause)
            self._settle_companions(clause)
        for number in reversed(range(len(clauses) - 1)):
            self._share_objects(sentence.words[verbs[number].end : verbs[number + 1].start], *clauses[number:][:2])
        if not any(verb.is_corrected for verb in verbs):
            clauses = self._without_idle(list(_as_one_action(_in_order_of_doing(clauses, reading), sentence)))
        first = clauses[0]
        first.opens_sentence = True
        self._count += 1
        self._is_apart |= self._turns_away(first, sentence.words[: verbs[0].start])
        for clause in clauses:
            clause.apart = (self._is_apart or bool(self._heading)) and clause.action != "serve"
            if clause.action != "preheat":  # "For the filling, preheat the oven" has not begun the filling.
                clause.arguments += self._heading
                self._heading, self._is_apart = [], False
        return clauses

    def _without_idle(self, clauses: list[Clause]) -> list[Clause]:
        """Drop a closing "and enjoy". "Prepare the dressing by whisking" only names what the whisking makes."""
        if len(clauses) > 1 and clauses[-1].action == "enjoy" and not clauses[-1].arguments:
            clauses.pop()
        if len(clauses) > 1 and clauses[0].action == "prepare" and clauses[0].words[-1] == "by":
            self._heading = [Argument(argument.term, Role.RESULT) for argument in clauses.pop(0).arguments[:1]]
        return clauses

    def _turns_away(self, clause: Clause, opening: Sequence[str]) -> bool:
        """Return True for "meanwhile, boil the rice", but not for "while it is hot, stir in the butter"."""
        is_added = clause.action in ("add", "pour_in") or self._vocabulary.action_family(clause.action) == "mix_in"
        if is_added and all(argument.term.kind is not Kind.EQUIPMENT for argument in clause.arguments):
            return False
        return not _ELSEWHERE.isdisjoint(opening) or ("separately" in clause.words and clause.manner is not Manner.ADDS)

    def _clause(self, reading: ParsedSentence, number: int) -> Clause:
        sentence, verb = reading.sentence, reading.verbs[number]
        written, manner = sentence.written(verb.start, verb.end), self._vocabulary.manner(verb.action)
        span = sentence.spans[verb.start][0], sentence.spans[verb.end - 1][1]
        clause = Clause(sentence.step, verb.action, written, verb.form, verb.known, manner, span)
        clause.sentence, clause.part, clause.heading = self._count, self._part, self._part_words
        clause.follower, clause.is_corrected = _follower(sentence.word(verb.end)), verb.is_corrected
        following = reading.verbs[number + 1].start if number + 1 < len(reading.verbs) else None
        clause.words = sentence.words[verb.start if number else 0 : following]
        clause.heat = heat_said(sentence.stems[verb.start if number else 0 : following], self._foods.words)
        if verb.form is not Form.COMMAND and number:
            return clause
        # "Cook, stirring, until soft, 5 minutes" gives its conditions to the cooking.
        later = (other.start for other in reading.verbs[number + 1 :] if other.form is Form.COMMAND)
        start, end = verb.start if number else 0, next(later, len(sentence.words))
        text = sentence.written(start, end)
        clause.duration, clause.temperature = conditions.stated(self._vocabulary.quantities, sentence.text, text)
        until = next((r for r in reading.remarks if r.is_until and start <= r.start < min(end, r.end - 1)), None)
        clause.until = sentence.written(until.start + 1, until.end) if until else None
        return clause

    def _settle_particle(self, sentence: Sentence, verb: Verb, clause: Clause) -> None:
        """Choose the action by its particle: "stir in a bowl" only stirs, and "crumble in the cheese" adds."""
        vocabulary = self._vocabulary
        head = vocabulary.gerunds.get(sentence.words[verb.start], sentence.words[verb.start])
        if verb.end == verb.start + 1:
            if particle := _stranded_particle(sentence, verb):
                self._set_action(clause, vocabulary.actions.labels.get(f"{head} {particle}", clause.action))
            return
        particle = sentence.words[verb.end - 1]
        if particle not in ("in", "over", "on") or head not in vocabulary.actions.labels:
            return
        following = next((argument for argument in clause.arguments if argument.term.start >= verb.end), None)
        is_place = following is not None and following.term.kind is Kind.EQUIPMENT and following.preposition == particle
        if is_place or _is_manner(sentence, verb.end):
            self._set_action(clause, vocabulary.actions.labels[head])
            clause.verb, clause.span = sentence.written(verb.start, verb.start + 1), sentence.spans[verb.start]
        elif clause.action not in ("turn", "flip", "fold_over", "pick", "smooth"):
            clause.manner = Manner.ADDS

    def _settle_sense(self, sentence: Sentence, verb: Verb, clause: Clause) -> None:
        """Choose among the senses of a verb: "reduce the heat" reduces no sauce, and "butter" names a food too."""
        word, ahead = sentence.words[verb.start], sentence.words[verb.end : verb.end + 4]
        is_setting = not _SETTINGS.isdisjoint(ahead[:2]) and ahead[0] not in grammar.PREPOSITIONS
        is_setting = is_setting or (word == "set" and ahead[1:2] in (["low"], ["high"]) and ahead[0] != "over")
        if is_setting and (clause.action in ("reduce", "turn") or word == "set"):
            self._set_action(clause, "adjust")
        elif clause.action in ("adjust", "taste") and any(m.term.name in _SEASONINGS for m in clause.arguments):
            self._set_action(clause, "season")
            for argument in clause.arguments:
                if argument.term.name in _SEASONINGS:
                    argument.role = Role.OTHER if argument.term.name == "seasoning" else Role.COMPANION
        elif word == "lower" and not is_setting and any(m.role is Role.TARGET for m in clause.arguments):
            self._set_action(clause, "place")
        elif clause.action == "place" and sentence.words[max(0, verb.end - 2) : verb.end] in (
            ["to", "set"],
            ["let", "set"],
        ):
            self._set_action(clause, "firm")
        elif clause.manner is Manner.WORKS and _goes_on_top(sentence, verb):
            clause.manner = Manner.ADDS
        elif word in self._vocabulary.food_verbs and (food := self._foods.exact((word,))):
            term = Term(Kind.FOOD, verb.start, verb.start + 1, word, food, self._listing.match((word,), food))
            clause.arguments.append(Argument(term, Role.VERB))

    def _settle_heat(self, clause: Clause, is_alone: bool) -> None:
        """Read "bring to a boil" as boiling, and "lower the heat" as a setting."""
        action, setting = heat_sense(clause.action, clause.words, clause.temperature)
        has_food = any(a.term.kind in (Kind.FOOD, Kind.MIXTURE) and a.is_active for a in clause.arguments)
        if clause.action == "return" and action != "return" and any(a.role is Role.TARGET for a in clause.arguments):
            return
        if setting and not has_food:
            if clause.duration or clause.until or (is_alone and setting == "stove"):
                # With no other verb to take the setting, the sentence says how the cooking goes on.
                action = "remove" if "off" in clause.words else COOKING_WITH[setting]
            else:
                clause.setting = setting
        if action != clause.action:
            self._set_action(clause, action)

    def _settle_tool(self, clause: Clause) -> None:
        """Read "pass through a pasta machine" as what that machine does, and a British grill as a broiler."""
        for argument in clause.arguments:
            is_grill = argument.term.kind is Kind.EQUIPMENT and argument.last_word == "grill"
            if is_grill and argument.term.name == "grill" and (argument.preposition == "under" or self._is_british):
                argument.term.name = "broiler"
        if clause.action == "sieve":
            performed = (self._vocabulary.performed_by.get(argument.term.name) for argument in clause.arguments)
            self._set_action(clause, next(filter(None, performed), clause.action))

    def _settle_result(self, clause: Clause) -> None:
        """Mark what the action makes as its result, as in "shape into balls" and "blend to a paste"."""
        forms = clause.action in self._vocabulary.forms
        for argument in clause.arguments:
            term, modifiers = argument.term, argument.modifiers
            if term.kind is Kind.MIXTURE and argument.preposition in ("into", "to") and "the" not in modifiers:
                is_shaped = forms and not term.clues and term.name != "mixture"
                if is_shaped or (clause.manner is not Manner.ADDS and "a" in modifiers):
                    argument.role = Role.RESULT
            elif argument.role is Role.RESULT and clause.action == "prepare" and clause.verb.lower() == "make":
                if "another" in modifiers or "more" in modifiers:
                    argument.role = Role.OBJECT
                    self._set_action(clause, "repeat")
                elif clause.follower == "name" and self._is_shaped(argument.last_word):
                    self._set_action(clause, "form")
                elif term.matches and term.matches[0].fit >= LineFit.FULL:
                    argument.role = Role.OBJECT

    def _settle_companions(self, clause: Clause) -> None:
        """Read "add the leeks along with the stock" as adding both."""
        if clause.action == "add" or self._vocabulary.action_family(clause.action) == "mix_in":
            foods = [argument for argument in clause.arguments if argument.term.kind in (Kind.FOOD, Kind.MIXTURE)]
            if foods and foods[0].role is Role.OBJECT and (clause.action == "add" or "in" in clause.verb.split()):
                for argument in foods:
                    argument.role = Role.OBJECT if argument.role is Role.COMPANION else argument.role

    def _is_shaped(self, word: str) -> bool:
        """Return True for the patties of "make patties", which are formed from what is at hand."""
        return self._vocabulary.mixture_kind(self._vocabulary.stem(word)).key == "patty"

    def _set_action(self, clause: Clause, action: str) -> None:
        clause.action, clause.manner = action, self._vocabulary.manner(action)

    @staticmethod
    def _share_objects(between: Sequence[str], first: Clause, second: Clause) -> None:
        """Give the first of two joined verbs their object: in "peel and chop the onions", chop gets the result."""
        if any(word not in ("and", "or", ",", "&") and not grammar.is_adverb(word) for word in between):
            return
        is_pair = first.manner is Manner.READIES or all(
            any(m.role is Role.VERB for m in c.arguments) for c in (first, second)
        )
        if first.form is not second.form or first.manner is Manner.MIXES:
            return
        if not is_pair and (Manner.ADDS in (first.manner, second.manner) or second.manner is Manner.TAKES):
            return
        shared = [argument for argument in second.arguments if argument.role is Role.OBJECT]
        second.arguments = [argument for argument in second.arguments if argument not in shared]
        first.arguments += shared


def _as_one_action(clauses: Sequence[Clause], sentence: Sentence) -> Iterator[Clause]:
    """Read "cook and stir" and "stir and cook" as one action: the cooking."""
    first = clauses[0]
    for second in clauses[1:]:
        cooking, stirring = (second, first) if first.action == "stir" else (first, second)
        is_pair = cooking.manner is Manner.COOKS and stirring.action == "stir"
        if is_pair and sentence.text[first.span[1] : second.span[0]].strip().lower() in ("and", "&"):
            first.action, first.manner, first.follower = cooking.action, cooking.manner, second.follower
            first.span = first.span[0], second.span[1]
            first.verb = " ".join(sentence.text[slice(*first.span)].split())
            first.words, first.arguments = [*first.words, *second.words], first.arguments + second.arguments
            first.duration, first.until = first.duration or second.duration, first.until or second.until
            first.temperature, first.heat = first.temperature or second.temperature, first.heat or second.heat
            first.remarked += second.remarked
        else:
            yield first
            first = second
    yield first


def _follower(word: str) -> Literal["a", "the", "preposition", "nothing", "name"]:
    if word in ("a", "an"):
        return "a"
    if word in grammar.ARTICLES:
        return "the"
    if word in grammar.PREPOSITIONS:
        return "preposition"
    is_name = word and word not in grammar.FUNCTION_WORDS and not grammar.is_adverb(word)
    return "name" if is_name else "nothing"


def _stranded_particle(sentence: Sentence, verb: Verb) -> str | None:
    """Return a particle that stands after the object: "aside" in "set the pan aside"."""
    for index in range(verb.end, min(verb.end + 7, len(sentence.words))):
        word = sentence.words[index]
        if word in grammar.PARTICLES and index > verb.end:
            is_last = sentence.word(index + 1) in grammar.JOINTS or index + 1 == len(sentence.words)
            return word if is_last or word in ("aside", "out", "through") or sentence.tags[index] == "RP" else None
        if word in grammar.JOINTS or word in grammar.CONDITIONS:
            break
    return None


def _is_heading(reading: ParsedSentence) -> bool:
    """Return True if the sentence only says what comes next: "Frosting", "Make the sauce"."""
    terms = reading.terms
    is_short = len(reading.sentence.words) <= 4 and all(verb.action == "prepare" for verb in reading.verbs)
    return is_short and len(terms) == 1 and terms[0].kind is Kind.MIXTURE and not (reading.verbs and terms[0].matches)


def _is_manner(sentence: Sentence, index: int) -> bool:
    """Return True if the words after "in" say how: "cut in half", "fry in batches", not "cut in half the butter"."""
    after = sentence.word(index + 1)
    is_whole = not after or after in grammar.JOINTS or after in grammar.PREPOSITIONS - {"of"} or after.endswith("wise")
    return sentence.word(index) in ("half", "halves", "batches", "two", "quarters", "pieces") and is_whole


def _goes_on_top(sentence: Sentence, verb: Verb) -> bool:
    """Return True for "tear the basil over the top" and "grate the cheese on top"."""
    words = list(takewhile(lambda word: word not in grammar.JOINTS, sentence.words[verb.end :][:10]))
    return "top" in words and not {"over", "on"}.isdisjoint(words[max(0, words.index("top") - 2) : words.index("top")])


def _owner(argument: Argument, reading: ParsedSentence) -> int:
    """Return the number of an argument's verb: the one before it, unless it leads up to the next."""
    sentence, verbs, start = reading.sentence, reading.verbs, argument.term.start
    number = sum(verb.start < start for verb in verbs) - 1
    if number > 0 and verbs[number].form is Form.GERUND and sentence.word(verbs[number].start - 1) == ",":
        said = [word for word in sentence.words[verbs[number].end : start] if not grammar.is_adverb(word)]
        if said[:1] == [","] and said[1:2] and said[1] in grammar.PREPOSITIONS:
            return number - 1  # "Pour, stirring constantly, over the eggs."
    if number < 0 or number + 1 == len(verbs):
        return max(number, 0)
    following = verbs[number + 1]
    if following.form is Form.PASSIVE and sentence.word(argument.term.end) in grammar.COPULAS:
        return number + 1
    for index in range(verbs[number].end, start):
        word, after = sentence.words[index], sentence.word(index + 1)
        if word in ("let", "allow", "use", ";", ":") or (
            word in ("and", "then") and after in ("in", "using", "with", ",")
        ):
            return number + 1
    return number


def _in_order_of_doing(clauses: list[Clause], reading: ParsedSentence) -> list[Clause]:
    """Order the clauses as they are done: "serve topped with cream" tops first, "before serving" is dropped."""
    sentence, verbs = reading.sentence, reading.verbs
    if len(clauses) > 1 and sentence.word(verbs[0].start - 1) in ("before", "while", "whilst"):
        clauses[1].arguments = clauses[0].arguments + clauses[1].arguments
        return clauses[1:]
    for number in range(1, len(clauses)):
        earlier, later = clauses[number - 1], clauses[number]
        if earlier.action == "serve" and later.form is Form.PASSIVE:
            later.arguments, earlier.arguments = earlier.arguments + later.arguments, []
            clauses[number - 1 : number + 1] = later, earlier
    return clauses

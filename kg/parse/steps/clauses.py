"""Sentences as clauses: a verb, the things that it acts on, and how long, how hot and until when."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from kg.core.recipe import Recipe
from kg.foods.names import Foods
from kg.parse import grammar
from kg.parse.steps import conditions
from kg.parse.steps.listing import Listing
from kg.parse.steps.marks import apply_marks
from kg.parse.steps.mentions import Mention, Role, find_mentions
from kg.parse.steps.remarks import Remark
from kg.parse.steps.sentences import Sentence
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term, TermFinder
from kg.parse.steps.verbs import Form, Verb, VerbFinder

_ELSEWHERE = frozenset({"meanwhile", "meantime", "while", "whilst", "separately"})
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
    mentions: list[Mention] = field(default_factory=list)
    opens_sentence: bool = False
    apart: bool = False
    """Words such as "meanwhile" or "for the sauce" have turned away from what was at hand."""
    duration: str | None = None
    temperature: str | None = None
    until: str | None = None


@dataclass(slots=True)
class Reading:
    """A sentence, with all that was found in it."""

    sentence: Sentence
    terms: list[Term]
    verbs: Sequence[Verb] = ()
    remarks: Sequence[Remark] = ()
    clauses: Sequence[Clause] = ()


class ClauseReader:
    """Reads the sentences of one recipe, in order."""

    def __init__(self, listing: Listing, recipe: Recipe, foods: Foods, vocabulary: StepWords) -> None:
        self._listing = listing
        self._foods = foods
        self._vocabulary = vocabulary
        self._terms = TermFinder(listing, recipe.title, foods, vocabulary)
        self._marks = {(mark.step, mark.start): mark for mark in recipe.marks}
        self._heading: list[Mention] = []

    def read(self, sentence: Sentence) -> Reading:
        """Only an instruction has clauses."""
        if sentence.purpose != "instruction":
            return Reading(sentence, self._terms.find(sentence, ()) if sentence.purpose == "advice" else [])
        found = VerbFinder(sentence, self._listing, self._foods, self._vocabulary)
        verbs = found.verbs
        terms = self._terms.find(sentence, {index for verb in verbs for index in range(verb.start, verb.end)})
        if self._marks:
            verbs, terms = apply_marks(sentence, verbs, terms, self._marks, self._listing, self._vocabulary)
        reading = Reading(sentence, terms, verbs, found.remarks)
        heading_end = sentence.heading_end()
        if _is_heading(reading):
            heading_end, verbs = len(sentence.words), []
        # "For the sauce:" names what the next clause starts, in this sentence or the next.
        self._heading = [Mention(term, Role.RESULT) for term in terms if term.end <= heading_end][-1:] or self._heading
        if verbs:
            reading.clauses = self._clauses(reading, [term for term in terms if term.end > heading_end])
        return reading

    def _clauses(self, reading: Reading, terms: Sequence[Term]) -> list[Clause]:
        sentence, verbs = reading.sentence, reading.verbs
        clauses = [self._clause(reading, number) for number in range(len(verbs))]
        for mention in find_mentions(sentence, terms, verbs, reading.remarks):
            clauses[_owner(mention, reading)].mentions.append(mention)
        for verb, clause in zip(verbs, clauses, strict=True):
            self._settle_particle(sentence, verb, clause)
            self._settle_sense(sentence, verb, clause)
            self._settle_result(clause)
        for number in reversed(range(len(clauses) - 1)):
            self._share_objects(sentence.words[verbs[number].end : verbs[number + 1].start], *clauses[number:][:2])
        clauses = _in_order_of_doing(clauses, reading)
        first = clauses[0]
        first.opens_sentence = True
        first.apart = bool(self._heading) or not _ELSEWHERE.isdisjoint(sentence.words[: verbs[0].start])
        first.mentions += self._heading
        self._heading = []
        return clauses

    def _clause(self, reading: Reading, number: int) -> Clause:
        sentence, verb = reading.sentence, reading.verbs[number]
        written, manner = sentence.written(verb.start, verb.end), self._vocabulary.manner(verb.action)
        span = sentence.spans[verb.start][0], sentence.spans[verb.end - 1][1]
        clause = Clause(sentence.step, verb.action, written, verb.form, verb.known, manner, span)
        if verb.form is not Form.COMMAND and number:
            return clause
        # "Cook, stirring, until soft, 5 minutes" gives its conditions to the cooking.
        later = (other.start for other in reading.verbs[number + 1 :] if other.form is Form.COMMAND)
        start, end = verb.start if number else 0, next(later, len(sentence.words))
        text = sentence.written(start, end)
        clause.duration, clause.temperature = conditions.duration(text), conditions.temperature(text)
        until = next((r for r in reading.remarks if r.is_until and start <= r.start < min(end, r.end - 1)), None)
        clause.until = sentence.written(until.start + 1, until.end) if until else None
        return clause

    def _settle_particle(self, sentence: Sentence, verb: Verb, clause: Clause) -> None:
        """ "Stir in a bowl" only stirs, "crumble in the cheese" adds, and "set the pan aside" sets aside."""
        vocabulary = self._vocabulary
        head = vocabulary.gerunds.get(sentence.words[verb.start], sentence.words[verb.start])
        if verb.end == verb.start + 1:
            if particle := _stranded_particle(sentence, verb):
                self._set_action(clause, vocabulary.actions.labels.get(f"{head} {particle}", clause.action))
            return
        particle = sentence.words[verb.end - 1]
        if particle not in ("in", "over", "on") or head not in vocabulary.actions.labels:
            return
        following = next((mention for mention in clause.mentions if mention.term.start >= verb.end), None)
        is_place = following is not None and following.term.kind is Kind.EQUIPMENT and following.preposition == particle
        if is_place or _is_manner(sentence, verb.end):
            self._set_action(clause, vocabulary.actions.labels[head])
            clause.verb, clause.span = sentence.written(verb.start, verb.start + 1), sentence.spans[verb.start]
            if following and is_place:
                following.role = Role.TARGET
        elif clause.action not in ("turn", "flip", "fold_over", "pick", "smooth"):
            clause.manner = Manner.ADDS

    def _settle_sense(self, sentence: Sentence, verb: Verb, clause: Clause) -> None:
        """ "Reduce the heat" reduces no sauce, "return to a boil" moves nothing, and "butter" names a food too."""
        word, ahead = sentence.words[verb.start], sentence.words[verb.end : verb.end + 4]
        is_setting = not _SETTINGS.isdisjoint(ahead[:2]) and ahead[0] not in grammar.PREPOSITIONS
        is_setting = is_setting or (word == "set" and ahead[1:2] in (["low"], ["high"]) and ahead[0] != "over")
        if is_setting and (clause.action in ("reduce", "turn") or word == "set"):
            self._set_action(clause, "adjust")
        elif clause.action in ("adjust", "taste") and any(m.term.name == "seasoning" for m in clause.mentions):
            self._set_action(clause, "season")
        elif word == "lower" and not is_setting and any(m.role is Role.TARGET for m in clause.mentions):
            self._set_action(clause, "place")
        elif clause.action == "return" and not clause.mentions and not {"boil", "simmer"}.isdisjoint(ahead):
            self._set_action(clause, "bring")
        elif clause.action == "place" and sentence.words[max(0, verb.end - 2) : verb.end] in (
            ["to", "set"],
            ["let", "set"],
        ):
            self._set_action(clause, "firm")
        elif clause.manner is Manner.WORKS and _goes_on_top(sentence, verb):
            clause.manner = Manner.ADDS
        elif word in self._vocabulary.food_verbs and (food := self._foods.exact((word,))):
            term = Term(Kind.FOOD, verb.start, verb.start + 1, word, food, self._listing.match((word,), food))
            clause.mentions.append(Mention(term, Role.VERB))

    def _settle_result(self, clause: Clause) -> None:
        """In "shape into balls" and "cut into biscuits", the balls and biscuits are not there yet."""
        if clause.action in self._vocabulary.forms:
            for mention in clause.mentions:
                term = mention.term
                is_new = term.kind is Kind.MIXTURE and not term.clues and "the" not in mention.modifiers
                if is_new and mention.preposition in ("into", "to") and term.name != "mixture":
                    mention.role = Role.RESULT

    def _set_action(self, clause: Clause, action: str) -> None:
        clause.action, clause.manner = action, self._vocabulary.manner(action)

    @staticmethod
    def _share_objects(between: Sequence[str], first: Clause, second: Clause) -> None:
        """ "Peel and chop the onions": the first verb gets the object, and the second works on the result."""
        if any(word not in ("and", "or", ",", "&") and not grammar.is_adverb(word) for word in between):
            return
        is_pair = first.manner is Manner.READIES or all(
            any(m.role is Role.VERB for m in c.mentions) for c in (first, second)
        )
        if first.form is not second.form or first.manner is Manner.MIXES:
            return
        if not is_pair and (Manner.ADDS in (first.manner, second.manner) or second.manner is Manner.TAKES):
            return
        if second.action == "adjust":
            return
        cooks = first.manner is Manner.COOKS and second.action == "stir"
        shared = [m for m in second.mentions if m.role is Role.OBJECT or (cooks and m.role is not Role.VERB)]
        second.mentions = [mention for mention in second.mentions if mention not in shared]
        first.mentions += shared
        if cooks and not (first.duration or first.until):
            first.duration, first.until, second.duration, second.until = second.duration, second.until, None, None
            first.temperature, second.temperature = first.temperature or second.temperature, None


def _stranded_particle(sentence: Sentence, verb: Verb) -> str | None:
    """ "aside" in "set the pan aside", and "in" in "stir the flour in"."""
    for index in range(verb.end, min(verb.end + 7, len(sentence.words))):
        word = sentence.words[index]
        if word in grammar.PARTICLES and index > verb.end:
            is_last = sentence.word(index + 1) in grammar.JOINTS or index + 1 == len(sentence.words)
            if is_last or word in ("aside", "out", "through"):
                return word
            hangs = sentence.tags[index] != "IN" and sentence.dependency(index) == ("prt", verb.start)
            return word if hangs else None
        if word in grammar.JOINTS or word in grammar.CONDITIONS:
            break
    return None


def _is_heading(reading: Reading) -> bool:
    """ "Frosting" and "Make the sauce." only say what comes next."""
    terms = reading.terms
    is_short = len(reading.sentence.words) <= 4 and all(verb.action == "prepare" for verb in reading.verbs)
    return is_short and len(terms) == 1 and terms[0].kind is Kind.MIXTURE and not (reading.verbs and terms[0].matches)


def _is_manner(sentence: Sentence, index: int) -> bool:
    """ "cut in half" and "fry in batches", but not "cut in half the butter"."""
    after = sentence.word(index + 1)
    is_whole = not after or after in grammar.JOINTS or after in grammar.PREPOSITIONS - {"of"} or after.endswith("wise")
    return sentence.word(index) in ("half", "halves", "batches", "two", "quarters", "pieces") and is_whole


def _goes_on_top(sentence: Sentence, verb: Verb) -> bool:
    """ "Tear the basil over the top", "grate the cheese on top"."""
    words = list(takewhile(lambda word: word not in grammar.JOINTS, sentence.words[verb.end :][:10]))
    return "top" in words and not {"over", "on"}.isdisjoint(words[max(0, words.index("top") - 2) : words.index("top")])


def _owner(mention: Mention, reading: Reading) -> int:
    """The number of the verb that a mention belongs to: the one before it, unless it leads up to the next."""
    sentence, verbs, start = reading.sentence, reading.verbs, mention.term.start
    number = sum(verb.start < start for verb in verbs) - 1
    if number < 0 or number + 1 == len(verbs):
        return max(number, 0)
    following = verbs[number + 1]
    if following.form is Form.PASSIVE and sentence.dependency(mention.term.end - 1) == ("nsubjpass", following.start):
        return number + 1
    for index in range(verbs[number].end, start):
        word, after = sentence.words[index], sentence.word(index + 1)
        if word in ("let", "allow", "use", ";") or (word in ("and", "then") and after in ("in", "using", "with", ",")):
            return number + 1
    return number


def _in_order_of_doing(clauses: list[Clause], reading: Reading) -> list[Clause]:
    """ "Before serving, add the herbs" only adds, and "serve topped with cream" tops first."""
    sentence, verbs = reading.sentence, reading.verbs
    if len(clauses) > 1 and sentence.word(verbs[0].start - 1) in ("before", "while", "whilst"):
        clauses[1].mentions = clauses[0].mentions + clauses[1].mentions
        return clauses[1:]
    for number in range(1, len(clauses)):
        earlier, later = clauses[number - 1], clauses[number]
        if earlier.action == "serve" and later.form is Form.PASSIVE:
            later.mentions, earlier.mentions = earlier.mentions + later.mentions, []
            clauses[number - 1 : number + 1] = later, earlier
    return clauses

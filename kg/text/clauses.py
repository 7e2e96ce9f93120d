"""Sentences as clauses: a verb, the things that it acts on, and how long, how hot and until when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from kg.foods.names import Foods
from kg.text import conditions, grammar
from kg.text.listing import Listing
from kg.text.marks import apply_marks
from kg.text.sentences import Sentence
from kg.text.step_words import Manner, StepWords
from kg.text.terms import Kind, Term, TermFinder
from kg.text.verbs import Form, Remark, Verb, VerbFinder
from kg.recipe import Mark

_MODIFIERS = 8


class Role(Enum):
    """What a thing is to its verb."""

    OBJECT = auto()
    TARGET = auto()
    """ "into the bowl", "over the fish"."""
    COMPANION = auto()
    """ "with salt", "using a fork"."""
    SOURCE = auto()
    """ "from the pan"."""
    TOPIC = auto()
    """ "when the beets are cool, peel"."""
    EXCEPTED = auto()
    """ "everything but the cheese"."""
    RESULT = auto()
    """ "to make a dough", "for the sauce"."""
    OTHER = auto()


@dataclass(slots=True)
class Mention:
    """A term in its clause."""

    term: Term
    role: Role
    modifiers: list[str]
    """The words before it, back to the last verb, term or preposition: "half of the remaining melted"."""
    plural: bool = False


@dataclass(slots=True)
class Clause:
    """One thing to do."""

    step: int
    action: str
    verb: str
    form: Form = Form.COMMAND
    known: bool = True
    mentions: list[Mention] = field(default_factory=list)
    opens_sentence: bool = False
    apart: bool = False
    """ "Meanwhile" or "for the sauce" has turned away from what was at hand."""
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

    def __init__(self, listing: Listing, marks: Sequence[Mark], foods: Foods, vocabulary: StepWords) -> None:
        self._listing = listing
        self._foods = foods
        self._vocabulary = vocabulary
        self._terms = TermFinder(listing, foods, vocabulary)
        self._marks = {(mark.step, mark.start): mark for mark in marks}
        self._heading: list[Mention] = []

    def read(self, sentence: Sentence) -> Reading:
        """Only an instruction has clauses."""
        if sentence.purpose != "instruction":
            return Reading(sentence, self._terms.find(sentence, ()) if sentence.purpose == "advice" else [])
        found = VerbFinder(sentence, self._listing, self._vocabulary)
        verbs = found.verbs
        terms = self._terms.find(sentence, {index for verb in verbs for index in range(verb.start, verb.end)})
        if self._marks:
            verbs, terms = apply_marks(sentence, verbs, terms, self._marks, self._listing, self._vocabulary)
        reading = Reading(sentence, terms, verbs, found.remarks)
        mentions = list(self._mentions(reading))
        if not verbs:
            # "For the sauce:" on a line of its own names what the next sentence makes.
            is_heading = len(sentence.words) <= 6 and len(mentions) == 1 and terms[0].kind is Kind.MIXTURE
            self._heading = [Mention(terms[0], Role.RESULT, [])] if is_heading else []
            return reading
        clauses = [self._clause(reading, number) for number in range(len(verbs))]
        for mention in mentions:
            clauses[_owner(mention, reading)].mentions.append(mention)
        self._share_objects(reading, clauses)
        for verb, clause in zip(verbs, clauses, strict=True):
            self._settle_action(sentence, verb, clause)
        first, opening = clauses[0], sentence.words[: verbs[0].start]
        first.mentions, self._heading = self._heading + first.mentions, []
        first.opens_sentence = True
        first.apart = any(word in ("meanwhile", "meantime", "while", "separately") for word in opening) or any(
            mention.role is Role.RESULT and mention.term.start < verbs[0].start for mention in first.mentions
        )
        reading.clauses = _in_order_of_doing(clauses, reading)
        return reading

    def _clause(self, reading: Reading, number: int) -> Clause:
        sentence, verb = reading.sentence, reading.verbs[number]
        clause = Clause(sentence.step, verb.action, sentence.written(verb.start, verb.end), verb.form, verb.known)
        if verb.form in (Form.GERUND, Form.PURPOSE) and number:
            return clause
        # "Cook, stirring, until soft, 5 minutes" gives its conditions to the cooking.
        later = (other.start for other in reading.verbs[number + 1 :] if other.form is Form.COMMAND)
        start, end = verb.start if number else 0, next(later, len(sentence.words))
        text = sentence.written(start, end)
        clause.duration, clause.temperature = conditions.duration(text), conditions.temperature(text)
        for remark in reading.remarks:
            if start <= remark.start < min(end, remark.end - 1) and remark.opener.startswith(("unt", "til")):
                clause.until = clause.until or sentence.written(remark.start + 1, remark.end)
        return clause

    def _mentions(self, reading: Reading) -> Iterator[Mention]:
        """Each term with its role. The items of a list share one: "with salt, pepper and oil"."""
        sentence = reading.sentence
        verb_at = {verb.start: verb for verb in reading.verbs}
        term_at = {term.start: term for term in reading.terms}
        remark_at = {remark.start: remark for remark in reading.remarks}
        role, since, index = Role.OBJECT, 0, 0
        while index < len(sentence.words):
            word = sentence.words[index]
            if remark := remark_at.get(index):
                yield from _topics(remark, reading)
                role, since, index = Role.OBJECT, remark.end, remark.end
            elif verb := verb_at.get(index):
                role, since, index = self._role_after(verb, sentence), verb.end, verb.end
            elif term := term_at.get(index):
                plural = sentence.words[term.end - 1] != sentence.stems[term.end - 1] and sentence.words[
                    term.end - 1
                ].endswith("s")
                yield Mention(term, role, sentence.words[max(since, index - _MODIFIERS) : index], plural)
                since = index = term.end
            else:
                changed = _role_from(sentence, index, role)
                if changed or (word in grammar.JOINTS and sentence.tags[index - 1] not in ("JJ", "VBN", "VBD")):
                    role, since = changed or role, index + 1
                index += 1

    def _role_after(self, verb: Verb, sentence: Sentence) -> Role:
        """What follows "stir in" is its object; what follows "pour over" or "place in" is its target."""
        last = sentence.words[verb.end - 1]
        if verb.action == "prepare" and verb.known:
            return Role.RESULT
        if verb.end - verb.start > 1 and last in grammar.TARGETS and last != "down":
            is_object = last == "in" and verb.action not in ("place", "press", "drop", "pack")
            return Role.OBJECT if is_object else Role.TARGET
        return Role.OBJECT

    def _share_objects(self, reading: Reading, clauses: list[Clause]) -> None:
        """ "Peel and chop the onions": the first verb gets the object, and the second works on the result."""
        for number in range(len(clauses) - 2, -1, -1):
            first, second = clauses[number], clauses[number + 1]
            between = reading.sentence.words[reading.verbs[number].end : reading.verbs[number + 1].start]
            if any(word not in ("and", "or", ",", "&") and not grammar.is_adverb(word) for word in between):
                continue
            if self._vocabulary.manner(second.action) is Manner.ADDS or first.form is not second.form:
                continue
            if second.action in ("reduce", "adjust", "reserve", "discard") or first.action in ("stir", "mix", "season"):
                continue
            shared = [m for m in second.mentions if m.role is Role.OBJECT or first.action == "cook"]
            second.mentions = [m for m in second.mentions if not any(m is other for other in shared)]
            first.mentions += shared

    def _settle_action(self, sentence: Sentence, verb: Verb, clause: Clause) -> None:
        """What the words after a verb make of it: "stir in a bowl", "set the pan aside", "reduce the heat"."""
        labels = self._vocabulary.actions.labels
        head = sentence.words[verb.start]
        head = self._vocabulary.gerunds.get(head, head)
        following = next((mention for mention in clause.mentions if mention.term.start >= verb.end), None)
        ahead = sentence.words[verb.end : verb.end + 3]
        if verb.end == verb.start + 2 and sentence.words[verb.end - 1] in grammar.TARGETS and head in labels:
            is_place = following and following.term.kind is Kind.EQUIPMENT
            if (is_place or ahead[:1] in (["half"], ["batches"])) and clause.action != "pour_over":
                if is_place or clause.action == "cut_in":
                    clause.action, clause.verb = labels[head], sentence.written(verb.start, verb.start + 1)
                for mention in clause.mentions:
                    if mention.role is Role.OBJECT and mention.term.kind is Kind.EQUIPMENT:
                        mention.role = Role.TARGET
        elif verb.end == verb.start + 1 and (particle := _stranded_particle(sentence, verb)):
            clause.action = labels.get(f"{head} {particle}", clause.action)
        if clause.action in ("reduce", "turn", "place") and {"heat", "temperature", "speed", "oven"} & set(ahead[:2]):
            is_setting = clause.action != "place" or (head == "set" and ahead[0] not in grammar.PREPOSITIONS)
            clause.action = "adjust" if is_setting else clause.action
        if head in self._vocabulary.food_verbs and (food := self._foods.exact((head,))):
            term = Term(Kind.FOOD, verb.start, verb.start + 1, head, food, self._listing.match((head,), food))
            clause.mentions.append(Mention(term, Role.OTHER, []))


def _stranded_particle(sentence: Sentence, verb: Verb) -> str | None:
    """ "aside" in "set the pan aside", and "in" in "stir the flour in"."""
    for index in range(verb.end + 1, min(verb.end + 7, len(sentence.words))):
        word = sentence.words[index]
        if word in grammar.PARTICLES:
            is_last = sentence.word(index + 1) in grammar.JOINTS or index + 1 == len(sentence.words)
            hangs = sentence.deps[index] == "prt" and sentence.heads[index] == verb.start
            return word if is_last or hangs or word == "aside" else None
        if word in grammar.JOINTS:
            break
    return None


def _role_from(sentence: Sentence, index: int, role: Role) -> Role | None:
    """The role that the word at `index` gives to the terms after it, if it gives one."""
    word, after = sentence.words[index], sentence.word(index + 1)
    if word == "to" and after in ("make", "form", "create", "prepare"):
        return Role.RESULT
    if word in grammar.TARGETS:
        is_range = word == "to" and after[:1].isnumeric() and sentence.word(index - 1)[:1].isnumeric()
        return None if is_range else Role.TARGET
    if word in grammar.COMPANIONS:
        return Role.COMPANION
    if word in grammar.SOURCES or (word == "out" and after == "of"):
        return Role.SOURCE
    if word in grammar.EXCEPTIONS:
        return None if after[:1].isnumeric() or after in grammar.NUMBERS else Role.EXCEPTED
    if word == "for" and role is not Role.EXCEPTED:
        return Role.RESULT if index == 0 else Role.OTHER
    if word in ("like", "than", "resemble", "according"):
        return Role.OTHER
    return Role.OBJECT if word in grammar.BREAKS else None


def _topics(remark: Remark, reading: Reading) -> Iterator[Mention]:
    """ "When the beets are cool, peel" is about the beets."""
    if remark.opener in ("when", "once", "after", "as") and not any(v.start < remark.start for v in reading.verbs):
        for term in reading.terms:
            if remark.start < term.start < remark.end:
                yield Mention(term, Role.TOPIC, [])
                return


def _owner(mention: Mention, reading: Reading) -> int:
    """The number of the verb that a mention belongs to: the one before it, unless it leads up to the next."""
    sentence, verbs, start = reading.sentence, reading.verbs, mention.term.start
    number = sum(verb.start < start for verb in verbs) - 1
    if number < 0:
        return 0
    if number + 1 == len(verbs):
        return number
    if sentence.heads[mention.term.end - 1] == verbs[number + 1].start and verbs[number + 1].form is Form.PASSIVE:
        return number + 1
    for index in range(verbs[number].end, start):
        word, after = sentence.words[index], sentence.word(index + 1)
        leads = word == "and" and (after in ("in", "using", "use", "with", "let", "allow", ","))
        if leads or (word in grammar.BREAKS and after != "the") or word in ("let", "allow"):
            return number + 1
    return number


def _in_order_of_doing(clauses: list[Clause], reading: Reading) -> list[Clause]:
    """ "Before serving, add the herbs" adds first. A serving that is only looked forward to is no action."""
    if len(clauses) > 1 and reading.sentence.word(reading.verbs[0].start - 1) == "before":
        clauses[1].mentions = clauses[0].mentions + clauses[1].mentions
        clauses[1].opens_sentence = True
        return clauses[1:]
    return clauses

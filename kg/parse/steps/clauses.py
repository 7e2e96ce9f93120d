"""Reads sentences as clauses, and keeps track of the headings that they stand under."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from kg.core import Correction, Mark, NotFoundError, Recipe
from kg.lexicon.words import words_of
from kg.parse import grammar
from kg.parse.steps.arguments import Argument, Role, find_arguments
from kg.parse.steps.clause import Clause, Follower, heat_said, is_shaped, stated_conditions
from kg.parse.steps.listing import IngredientIndex, LineFit, LineMatch
from kg.parse.steps.remarks import RemarkSpan
from kg.parse.steps.sentences import Sentence, places_of
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term, TermFinder
from kg.parse.steps.verbs import UNKNOWN_ACTION, Form, Verb, VerbFinder

_DENIALS = grammar.NEGATIONS - {"sure", "ensure"}
_TIMINGS = grammar.UNTIL | {"when", "once"}
_OUTDOORS = re.compile(r"barbe[cq]ue|bbq|coals|charcoal|gas grill|outdoor", re.IGNORECASE)


def correct_verbs(found: Sequence[VerbFinder], corrections: Sequence[Correction], words: StepWords) -> None:
    """Change the verbs of the instructions of one step.

    The corrected words get their action wherever they were read as a verb, or else where they first stand. A step that
    is said to hold something gets a verb if it has none: "fried" for "The onions should be fried".
    """
    for correction in corrections:
        if correction.verb is None or correction.action is None:
            continue
        if (action := words.actions.known_as(correction.action)) not in words.actions:
            raise NotFoundError.among("action", correction.action, words.actions.all())
        places = [(finder, *place) for finder in found for place in places_of(correction.verb, finder.sentence)]
        as_verbs = [(finder, start, end) for finder, start, end in places if finder.verbs_within(start, end)]
        for finder, start, end in as_verbs or places[:1]:
            finder.impose(Verb(start, end, action, is_corrected=True))
    if any(correction.holds for correction in corrections) and not any(finder.verbs for finder in found):
        tagged = ((each, at) for each in found for at, tag in enumerate(each.sentence.tags) if tag.startswith("VB"))
        meant = ((each, at, key) for each, at in tagged if (key := words.action_of(each.sentence.words[at])))
        finder, start, action = next(meant, (found[0], 0, UNKNOWN_ACTION))
        finder.impose(Verb(start, start + 1, action))


def marked_terms(sentence: Sentence, marks: Mapping[tuple[int, int], Mark], listing: IngredientIndex) -> list[Term]:
    """Return a term for each of the marks, which go by step and start."""
    terms: list[Term] = []
    for start, (offset, _) in enumerate(sentence.spans):
        mark = marks.get((sentence.step, offset))
        if not mark or (terms and terms[-1].end > start):
            continue
        end = start + max(1, sum(span[0] < mark.end for span in sentence.spans[start:]))
        if mark.line is None:
            labels = filter(None, (listing.vocabulary.tools.at(sentence.stems[:end], at) for at in range(start, end)))
            own = "_".join(word for word in words_of(sentence.written(start, end)) if word.isascii())
            kind = next((key for label_end, key in labels if label_end == end), own or "tool")
            terms.append(Term(Kind.EQUIPMENT, start, end, kind))
        elif matches := tuple(LineMatch(index, LineFit.MARKED) for index in listing.on_line.get(mark.line, ())):
            terms.append(Term(Kind.FOOD, start, end, sentence.stems[end - 1], matches=matches))
    return terms


@dataclass(slots=True)
class ParsedSentence:
    """A sentence, with all that was found in it."""

    sentence: Sentence
    terms: list[Term]
    verbs: Sequence[Verb] = ()
    remarks: Sequence[RemarkSpan] = ()
    clauses: Sequence[Clause] = ()

    def seems_to_ask(self, words: StepWords) -> bool:
        """Return True for "the onions should be fried", but not for "do not boil", "the frying pan" or "a cool dip"."""
        sentence, text = self.sentence, self.sentence.written(0, len(self.sentence.words))
        if sentence.purpose != "instruction":
            return False
        is_heated = heat_said(sentence.stems, words.lists) == "on" and grammar.NEGATIONS.isdisjoint(sentence.words)
        if is_heated or any(stated_conditions(words.quantities, sentence.text, text)):
            return True
        names = {index for term in self.terms for index in range(term.start, term.end)}
        affirmed = enumerate(takewhile(lambda word: word not in _DENIALS, sentence.words))
        verbs = (word for at, word in affirmed if at not in names and (sentence.tags[at].startswith("VB") or at == 0))
        return any(words.is_a(words.action_of(verb) or "", *words.kind_lists["essential"]) for verb in verbs)


class ClauseReader:
    """Reads the sentences of one recipe, in order."""

    def __init__(self, listing: IngredientIndex, recipe: Recipe) -> None:
        self._listing, self._vocabulary, self._terms = listing, listing.vocabulary, TermFinder(listing, recipe.title)
        self._marks = {(mark.step, mark.start): mark for mark in recipe.marks}
        by_step = groupby(sorted(recipe.corrections, key=lambda each: each.step), key=lambda each: each.step)
        self._corrections = {step: list(corrections) for step, corrections in by_step}
        is_metric = any(ingredient.unit in ("gram", "milliliter") for ingredient in listing.ingredients)
        self._is_british = is_metric and not any(map(_OUTDOORS.search, recipe.steps))
        self._heading: list[Argument] = []
        self._count, self._part, self._part_words, self._is_apart = 0, 0, frozenset[str](), False

    def read_steps(self, sentences: Sequence[Sentence]) -> Iterator[ParsedSentence]:
        """Read all sentences of the steps, as the recipe's corrections say."""
        for step, group in groupby(sentences, key=lambda sentence: sentence.step):
            found = [(s, VerbFinder(s, self._listing) if s.purpose == "instruction" else None) for s in group]
            if corrections := self._corrections.get(step):
                correct_verbs([finder for _, finder in found if finder], corrections, self._vocabulary)
            yield from (self._read(sentence, finder) for sentence, finder in found)

    def _read(self, sentence: Sentence, found: VerbFinder | None) -> ParsedSentence:
        if found is None:
            return ParsedSentence(sentence, self._terms.find(sentence, ()) if sentence.purpose == "advice" else [])
        verbs, is_corrected, heading_end = found.verbs, sentence.step in self._corrections, sentence.heading_end
        terms = self._terms.find(sentence, {index for verb in verbs for index in range(verb.start, verb.end)})
        if self._marks and (marked := marked_terms(sentence, self._marks, self._listing)):
            taken = {index for term in marked for index in range(term.start, term.end)}
            verbs = [verb for verb in verbs if is_corrected or verb.start not in taken]
            free = [term for term in terms if taken.isdisjoint(range(term.start, term.end))]
            terms = sorted(free + marked, key=lambda term: term.start)
        parsed = ParsedSentence(sentence, terms, verbs, found.remarks)
        is_done = verbs and (is_corrected or is_shaped(sentence.word(1), self._vocabulary))
        if not is_done and _is_heading(parsed):
            heading_end, verbs = len(sentence.words), []
        # "For the sauce:" names what the next clause starts, in this sentence or the next.
        self._heading = [Argument(term, Role.RESULT) for term in terms if term.end <= heading_end][-1:] or self._heading
        if heading_end or sentence.words[:2] in (["to", "serve"], ["to", "assemble"]):
            self._part, self._part_words = self._part + 1, frozenset(sentence.stems[:heading_end]) - grammar.COMMON
        if verbs:
            parsed.clauses = self._clauses(parsed, [term for term in terms if term.end > heading_end])
            self._set_apart(parsed.clauses, sentence.words[: verbs[0].start])
        return parsed

    def _clauses(self, parsed: ParsedSentence, terms: Sequence[Term]) -> list[Clause]:
        sentence, verbs = parsed.sentence, parsed.verbs
        clauses = [self._clause(parsed, number) for number in range(len(verbs))]
        for argument in find_arguments(sentence, terms, verbs, parsed.remarks):
            clauses[_owner(argument.term, sentence, verbs)].arguments.append(argument)
        for remark in (each for each in parsed.remarks if each.opener in _TIMINGS):
            owner = clauses[max(sum(verb.start < remark.start for verb in verbs) - 1, 0)]
            owner.remarked += (term for term in terms if remark.start < term.start < remark.end)
        for verb, clause in zip(verbs, clauses, strict=True):
            if not verb.is_corrected:
                clause.settle_particle(sentence, verb)
                clause.settle_sense(sentence, verb, self._listing)
                clause.settle_heat(is_alone=len(verbs) == 1)
                clause.settle_tool(self._is_british)
                clause.settle_roles()
        for number in reversed(range(len(clauses) - 1)):
            between = sentence.words[verbs[number].end : verbs[number + 1].start]
            if all(word in ("and", "or", ",", "&") or grammar.is_adverb(word) for word in between):
                _share_objects(clauses[number], clauses[number + 1])
        self._count += 1
        if any(verb.is_corrected for verb in verbs):
            return clauses
        clauses = list(_as_one_action(_in_order_of_doing(clauses, sentence.word(verbs[0].start - 1)), sentence.text))
        if len(clauses) > 1 and clauses[-1].action == "enjoy" and not clauses[-1].arguments:
            clauses.pop()
        if len(clauses) > 1 and clauses[0].action == "prepare" and clauses[0].words[-1] == "by":
            # "Prepare the dressing by whisking" only names what the whisking makes.
            self._heading = [Argument(argument.term, Role.RESULT) for argument in clauses.pop(0).arguments[:1]]
        return clauses

    def _set_apart(self, clauses: Sequence[Clause], opening: Sequence[str]) -> None:
        """Turn to something else at "meanwhile, boil the rice", but not at "while it is hot, stir in the butter"."""
        first = clauses[0]
        first.opens_sentence = True
        is_added = first.is_put_in or first.action == "pour_in"
        if not is_added or any(argument.term.kind is Kind.EQUIPMENT for argument in first.arguments):
            is_separate = "separately" in first.words and first.manner is not Manner.ADDS
            self._is_apart |= is_separate or not self._vocabulary.word_lists["elsewhere"].isdisjoint(opening)
        for clause in clauses:
            clause.apart = (self._is_apart or bool(self._heading)) and clause.action != "serve"
            if clause.action != "preheat":  # "For the filling, preheat the oven" has not begun the filling.
                clause.arguments += self._heading
                self._heading, self._is_apart = [], False

    def _clause(self, parsed: ParsedSentence, number: int) -> Clause:
        sentence, verb, later = parsed.sentence, parsed.verbs[number], parsed.verbs[number + 1 :]
        start, following = verb.start if number else 0, later[0].start if later else None
        clause = Clause(
            vocabulary=self._vocabulary,
            step=sentence.step,
            verb=sentence.written(verb.start, verb.end),
            form=verb.form,
            known=verb.known,
            span=(sentence.spans[verb.start][0], sentence.spans[verb.end - 1][1]),
            words=sentence.words[start:following],
            follower=_follower(sentence.word(verb.end)),
            heat=heat_said(sentence.stems[start:following], self._vocabulary.lists),
            is_corrected=verb.is_corrected,
        )
        clause.mean(verb.action)
        clause.sentence, clause.part, clause.heading = self._count, self._part, self._part_words
        if verb.form is Form.COMMAND or not number:
            # "Cook, stirring, until soft, 5 minutes" gives its conditions to the cooking.
            end = next((other.start for other in later if other.form is Form.COMMAND), len(sentence.words))
            text = sentence.written(start, end)
            clause.duration, clause.temperature = stated_conditions(self._vocabulary.quantities, sentence.text, text)
            untils = (r for r in parsed.remarks if r.opener in grammar.UNTIL and start <= r.start < min(end, r.end - 1))
            clause.until = next((sentence.written(until.start + 1, until.end) for until in untils), None)
        return clause


def _share_objects(first: Clause, second: Clause) -> None:
    """Give the first of two joined verbs their object: in "peel and chop the onions", chop gets the result."""
    is_pair = first.manner is Manner.READIES or (first.having(Role.VERB) and second.having(Role.VERB))
    is_moved = Manner.ADDS in (first.manner, second.manner) or second.manner is Manner.TAKES
    if first.form is second.form and first.manner is not Manner.MIXES and (is_pair or not is_moved):
        first.arguments += second.having(Role.OBJECT)
        second.arguments = [argument for argument in second.arguments if argument.role is not Role.OBJECT]


def _as_one_action(clauses: Sequence[Clause], text: str) -> Iterator[Clause]:
    """Read "cook and stir" and "stir and cook" as one action: the cooking."""
    first = clauses[0]
    for second in clauses[1:]:
        cooking, stirring = (second, first) if first.action == "stir" else (first, second)
        is_pair = cooking.manner is Manner.COOKS and stirring.action == "stir"
        if is_pair and text[first.span[1] : second.span[0]].strip().lower() in ("and", "&"):
            first.action, first.manner, first.family = cooking.action, cooking.manner, cooking.family
            first.span, first.follower = (first.span[0], second.span[1]), second.follower
            first.verb, first.remarked = " ".join(text[slice(*first.span)].split()), first.remarked + second.remarked
            first.words, first.arguments = [*first.words, *second.words], first.arguments + second.arguments
            first.duration, first.until = first.duration or second.duration, first.until or second.until
            first.temperature, first.heat = first.temperature or second.temperature, first.heat or second.heat
        else:
            yield first
            first = second
    yield first


def _follower(word: str) -> Follower:
    if word in grammar.ARTICLES:
        return "a" if word in ("a", "an") else "the"
    is_name = word and word not in grammar.FUNCTION_WORDS and not grammar.is_adverb(word)
    return "name" if is_name else "preposition" if word in grammar.PREPOSITIONS else "nothing"


def _is_heading(parsed: ParsedSentence) -> bool:
    """Return True if the sentence only says what comes next: "Frosting", "Make the sauce"."""
    is_short = len(parsed.sentence.words) <= 4 and all(verb.action == "prepare" for verb in parsed.verbs)
    terms = parsed.terms
    return is_short and len(terms) == 1 and terms[0].kind is Kind.MIXTURE and not (parsed.verbs and terms[0].matches)


def _owner(term: Term, sentence: Sentence, verbs: Sequence[Verb]) -> int:
    """Return the number of a term's verb: the one before it, unless it leads up to the next."""
    number = sum(verb.start < term.start for verb in verbs) - 1
    if number > 0 and verbs[number].form is Form.GERUND and sentence.word(verbs[number].start - 1) == ",":
        said = [word for word in sentence.words[verbs[number].end : term.start] if not grammar.is_adverb(word)]
        if said[:1] == [","] and said[1:2] and said[1] in grammar.PREPOSITIONS:
            return number - 1  # "Pour, stirring constantly, over the eggs."
    if number < 0 or number + 1 == len(verbs):
        return max(number, 0)
    is_subject = verbs[number + 1].form is Form.PASSIVE and sentence.word(term.end) in grammar.COPULAS
    is_fronted = any(
        word in ("let", "allow", "use", ";", ":") or (word in ("and", "then") and after in ("in", "using", "with", ","))
        for word, after in pairwise(sentence.words[verbs[number].end : term.start + 1])
    )
    return number + (is_subject or is_fronted)


def _in_order_of_doing(clauses: list[Clause], opener: str) -> list[Clause]:
    """Order the clauses as they are done: "serve topped with cream" tops first, "before serving" is dropped."""
    if len(clauses) > 1 and opener in ("before", "while", "whilst"):
        clauses[1].arguments = clauses[0].arguments + clauses[1].arguments
        return clauses[1:]
    for number in range(1, len(clauses)):
        earlier, later = clauses[number - 1], clauses[number]
        if earlier.action == "serve" and later.form is Form.PASSIVE:
            later.arguments, earlier.arguments = earlier.arguments + later.arguments, []
            clauses[number - 1 : number + 1] = later, earlier
    return clauses

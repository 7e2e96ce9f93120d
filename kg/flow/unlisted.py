"""The foods that only the steps name. Allergy checks rely on them, so in doubt a food is named."""

from collections.abc import Iterator, Sequence

from kg.foods.food import Food
from kg.foods.names import Foods
from kg.text.clauses import Reading
from kg.text.listing import Fit, Listing
from kg.text.step_words import StepWords
from kg.text.terms import Kind, Term

_LIKENESS = frozenset({"resemble", "resembling", "like", "size", "consistency", "texture"})


def unlisted_foods(
    readings: Sequence[Reading], made: Sequence[Term], listing: Listing, foods: Foods, vocabulary: StepWords
) -> Iterator[Food]:
    """`made` are the terms that name the cook's own mixtures. A food may come more than once."""
    own = {term.name for term in made}
    terms = [term for reading in readings for term in reading.terms]
    named = {match.ingredient for term in terms for match in term.matches if match.fit >= Fit.FOOD}
    for reading in readings:
        for term in reading.terms:
            if term.food and _is_unlisted(term, own, named) and not _is_likeness(term, reading):
                yield term.food
        for word in _food_verbs(reading, vocabulary):
            food = foods.exact((word,))
            if food and not any(
                match.fit >= Fit.GROUP and food.key in listing.listed[match.ingredient].kinds
                for match in listing.match((word,), food)
            ):
                yield food


def _is_unlisted(term: Term, own: set[str], named: set[int]) -> bool:
    """ "milk" is short for the coconut milk of the list, unless another step calls that by its full name."""
    if term.kind is Kind.MIXTURE and term.food and term.name in own and term.food.name.endswith(term.name):
        return False
    for match in term.matches:
        if match.fit >= Fit.FOOD or match.fit is Fit.GROUP:
            return False
        if match.fit in (Fit.SHORT, Fit.MODIFIER) and match.ingredient not in named:
            return False
    return True


def _is_likeness(term: Term, reading: Reading) -> bool:
    """ "until it resembles bread crumbs", "the size of a walnut"."""
    return not _LIKENESS.isdisjoint(reading.sentence.stems[max(0, term.start - 3) : term.start])


def _food_verbs(reading: Reading, vocabulary: StepWords) -> Iterator[str]:
    """ "Butter a dish", "a floured board"."""
    words = reading.sentence.words
    for verb in reading.verbs:
        if (word := words[verb.start].removesuffix("ing")) in vocabulary.food_verbs:
            yield word
    if reading.sentence.purpose != "record":
        for word in words:
            if word.endswith("ed") and (base := word.rpartition("-")[2][:-2]) in vocabulary.food_verbs:
                yield base

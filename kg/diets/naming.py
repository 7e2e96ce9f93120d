"""Takes apart names that the lexicon lacks: "gluten-free pasta", "yellow cherry tomato", "zorblat cheese"."""

from dataclasses import dataclass

from kg.core.food import Food
from kg.diets.avoid import DietNames
from kg.foods.contents import Contents
from kg.foods.names import Foods
from kg.foods.ordinary import OrdinaryWords
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordList, Words

_LIMITED_VARIETIES = (("colors", "grown"), ("origin", "regional"))
"""Lists of words that are a variety only of some foods, each with the list of those foods' groups."""


@dataclass(frozen=True, slots=True)
class NameParts:
    """The parts of a name."""

    foods: tuple[Food, ...]
    """The lexicon foods that it mentions."""
    same_as: Food | None
    """The lexicon food that it is, but for its claims and for words that change nothing."""
    claims: frozenset[str]
    """The allergens that it says it is without."""
    recognised: bool
    """Whether every word is accounted for."""
    imitation: bool
    """Whether it only stands in for what it mentions, as "mock duck" does."""
    equipment: bool
    """Whether it is no food at all, as toothpicks are."""


def read_name(food: Food, lexicon: Lexicon) -> NameParts:
    """Take the name of `food` apart."""
    foods = lexicon.view(Foods)
    words, claims = _without_claims(foods.words.stems(food.name), lexicon.view(DietNames))
    same_as = _same_as(words, lexicon)
    spans = [span for span in foods.spans(words) if words[span.end : span.end + 1] != ("free",)]
    named = {n for span in spans for n in range(span.start, span.end)}
    others = tuple(word for n, word in enumerate(words) if n not in named)
    harmless = foods.words["neutral"] | foods.words["variety"] | foods.words["colors"] | foods.words["part"]
    return NameParts(
        foods=(same_as,) if same_as else tuple(span.food for span in spans),
        same_as=same_as,
        claims=claims,
        recognised=bool(same_as or (spans and not _without(others, harmless))),
        imitation=foods.words["imitation"].within(words),
        equipment=lexicon.view(OrdinaryWords).names_tool(words),
    )


def _without_claims(words: Words, diets: DietNames) -> tuple[Words, frozenset[str]]:
    """Split a name from the allergens that its claims rule out. A claim that cannot be true rules out nothing."""
    phrases = diets.claim_phrases
    ruled_out = (diets.claims.get(words[n : n + phrases.at(words, n)], ()) for n in range(len(words)))
    rest = _without(words, phrases)
    present = tuple(word for n, word in enumerate(rest) if rest[n + 1 : n + 2] != ("free",))
    return rest, frozenset(key for keys in ruled_out for key in keys if not diets.belying[key].within(present))


def _same_as(words: Words, lexicon: Lexicon) -> Food | None:
    foods = lexicon.view(Foods)
    for form in (words, bare := _without(words, foods.words["neutral"])):
        if foods.known(food := foods.of_words(form)):
            return food
    # Only what stands in front is a variety, and "green bean" must be found before "bean" is.
    needed: list[WordList] = []
    while bare:
        for form in (bare, bare[:-1]) if bare[-1] in foods.words["cut"] else (bare,):
            if foods.known(food := foods.of_words(form)):
                kinds = [kind.name for kind in (food, *foods.ancestors(food))]
                fits = all(any(kind in groups for kind in kinds) for groups in needed)
                return food if fits and lexicon.view(Contents).of(food).simple else None
        limited = [foods.words[groups] for key, groups in _LIMITED_VARIETIES if bare[0] in foods.words[key]]
        needed += limited
        bare = bare[foods.words["variety"].at(bare, 0) or bool(limited) or len(bare) :]
    return None


def _without(words: Words, phrases: WordList) -> Words:
    kept, position = [], 0
    while position < len(words):
        length = phrases.at(words, position)
        if not length:
            kept.append(words[position])
        position += length or 1
    return tuple(kept)

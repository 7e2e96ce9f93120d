"""What a line of loose text looks like: a heading, an ingredient, a step, or a fact such as "Serves 4"."""

import re
from typing import Literal

from kg.foods.names import Foods
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import load_lexicon

Part = Literal["ingredients", "steps", "other"]

_PARTS: dict[Part, re.Pattern[str]] = {
    "ingredients": re.compile(
        r"(the |main |recipe |list of )?ingredients?( list| needed| required| used)?( for .*| serves .*| makes .*)?"
        r"|(what )?you( ll| will)? need|shopping list"
        r"|zutaten|ingrédients|ingredientes|ingredienti|ingrediënten|ingredienser"
    ),
    "steps": re.compile(
        r"(the |cooking |recipe |baking |step by step )?"
        r"(directions?|instructions?|method|steps|preparation|procedure|process)( steps| method)?( for .*)?"
        r"|how to (make|cook|prepare|do)\b.*|what to do|to (make|prepare)( it)?"
        r"|zubereitung|préparation|preparación|preparazione|bereiding|modo de preparo"
    ),
    "other": re.compile(
        r"((recipe|cook s|chef s) )?(notes?|tips?( and tricks| tricks)?|variations?|video)"
        r"|nutrition(al)?( facts| info| information| per serving)?|(special )?equipment( needed)?|tools|utensils"
        r"|sources?|credits?|references?|see also|related( recipes| posts)?|comments?|reviews?|storage|tags"
        r"|contribut(ion|ors?)|licen[cs]e"
    ),
}
_NOT_WORDS = re.compile(r"\([^()]*\)|[\W_]+")
_MEASURED = re.compile(r"[\d¼-¾⅐-⅞]|(an?|one|two|three|four|half|pinch|dash|splash|handful|juice of|zest of)\b", re.I)
_SERVINGS = re.compile(r"\W{0,5}(?:serves|servings?|yields?|makes|portions)\b[: ]{1,3}(.{0,20}\d.{0,40})", re.I)
_FACT = re.compile(
    r"\W{0,5}(?:(?:prep|cook|total|rest|bak|activ|wait)\w{0,8}(?: time ?:?|:) ?~?\d|(?:source|from|url): )"
    r"|\d{1,3} (?:servings?|portions?)$|(?:originally published|adapted from|recipe (?:by|from)) |https?://\S+$",
    re.I,
)
_LONGEST_ITEM = 16
"""Words in an ingredient line that has no amount."""


def part_named(heading: str) -> Part | None:
    """The part of a recipe that a heading such as "Ingredients (serves 4):" opens."""
    words = " ".join(_NOT_WORDS.sub(" ", heading.lower()).split()) if len(heading) < 100 else ""
    return next((part for part, pattern in _PARTS.items() if pattern.fullmatch(words)), None)


def is_measured(line: str) -> bool:
    """Whether a line starts with an amount."""
    return bool(_MEASURED.match(line))


def is_sentence(line: str) -> bool:
    """Whether a line reads like a step rather than an ingredient."""
    words, ended = line.count(" ") + 1, line.endswith((".", "!"))
    return not is_measured(line) and (words > _LONGEST_ITEM or (ended and words > 2))


def is_fact(line: str) -> bool:
    """Whether a line gives the servings, a time or the source, and so is neither an ingredient nor a step."""
    return len(line) < 200 and bool(_SERVINGS.fullmatch(line) or _FACT.match(line))


def servings(line: str) -> str | None:
    """The "4-6" of "Serves 4-6"."""
    found = _SERVINGS.fullmatch(line)
    return found[1] if found else None


def names_food(line: str) -> bool:
    """Whether a line names a food of the lexicon."""
    return bool(load_lexicon().view(Foods).find(line[:200]))


def is_order(line: str) -> bool:
    """Whether a line tells the cook what to do: "Mix well", "2 Butter the tin"; not "Brown sugar" or "Pinch salt"."""
    words = line[:200].lower().replace(",", " ").split()
    actions, foods = load_lexicon().view(Actions), load_lexicon().view(Foods)
    verb, *rest = (words[1:] if words and words[0].isdigit() else words) or [""]
    if not rest or verb not in actions.labels or rest[0] in ("of", "for"):
        return False
    if rest[0] in ("the", "it"):
        return True
    describes_food = foods.idle_positions((verb,)) or any(food.start == 0 for food in foods.find(line[:200]))
    return not describes_food and not is_measured(line)

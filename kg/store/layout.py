"""The RDF term for each field of a flow. Writing and reading both follow these tables."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from kg.core import node_order
from kg.core.spans import pack_spans, unpack_spans
from kg.store.identity import last_part
from kg.vocabulary import XSD, expanded

HERE = "\r"
"""Stands for the recipe's IRI until its statements are put together. N-Triples has it in no IRI and no literal."""


class NutrientTerms(NamedTuple):
    """Our property for the whole dish's amount, schema.org's for a serving's if we state it, and the unit."""

    total: str
    per_serving: str
    unit: str


NUTRIENT_TERMS = {
    "kcal": NutrientTerms("kcal", "calories", "kcal"),
    "protein_g": NutrientTerms("proteinGrams", "proteinContent", "g"),
    "fat_g": NutrientTerms("fatGrams", "fatContent", "g"),
    "carbohydrate_g": NutrientTerms("carbohydrateGrams", "carbohydrateContent", "g"),
    "sodium_mg": NutrientTerms("sodiumMilligrams", "sodiumContent", "mg"),
    "saturated_fat_g": NutrientTerms("saturatedFatGrams", "", "g"),
    "sugar_g": NutrientTerms("sugarGrams", "", "g"),
    "fiber_g": NutrientTerms("fiberGrams", "", "g"),
}


class Codec(NamedTuple):
    """From a field's value to N-Triples terms, and back from the IRIs or texts of those terms."""

    write: Callable[[Any], Iterable[str]]
    read: Callable[[Sequence[Any]], Any]


@lru_cache(1 << 13)
def term(prefixed: str) -> str:
    """Write a prefixed name in N-Triples."""
    return str(NamedNode(expanded(prefixed)))


def _one(write: Callable[[Any], str], read: Callable[[Any], Any]) -> Codec:
    """The codec of a single value. The same few numbers, verbs and nodes make up most of what is written."""
    return Codec(lru_cache(1024, typed=True)(lambda value: (write(value),)), lambda found: read(found[0]))


def _many(codec: Codec, key: Callable[[Any], Any] | None = None) -> Codec:
    return Codec(
        lambda values: [written for value in values for written in codec.write(value)],
        lambda found: tuple(sorted((codec.read([each]) for each in found), key=key)),
    )


def _unless_empty(codec: Codec) -> Codec:
    return Codec(lambda value: codec.write(value) if value else (), codec.read)


def _text(text: str) -> str:
    return str(Literal(text))


def _address(text: str) -> str:
    """An IRI where the text is one, and otherwise the text."""
    try:
        return str(NamedNode(text))
    except ValueError:
        return _text(text)


def _key(prefix: str) -> Codec:
    return _one(lambda key: term(f"{prefix}:{key}"), last_part)


_INTEGER, _DECIMAL, _TRUE = f'"^^{XSD.integer}', f'"^^{XSD.decimal}', str(Literal(True))

TEXT = _one(_text, str)
ADDRESS = _one(_address, str)
INTEGER = _one(lambda value: f'"{value}{_INTEGER}', int)
DECIMAL = _one(lambda value: f'"{Decimal(repr(value)):f}{_DECIMAL}', float)
FLAG = Codec(lambda value: (_TRUE,) if value else (), lambda _: True)
NODE = _one(lambda node: f"<{HERE}/{node}>", last_part)
STEP = _one(lambda step: f"<{HERE}/s{step}>", lambda iri: int(last_part(iri)[1:]))
OFFSETS = _one(lambda numbers: f'"{" ".join(map(str, numbers))}"', lambda text: tuple(map(int, text.split())))
FOOD = _one(lambda food: term(f"food:{food.key}"), lambda food: food)
"""The reader has looked the foods up before."""
_READING = Codec(lambda spans: [_text(pack_spans(spans))], lambda found: unpack_spans(found[0]))
TEXTS, NODES, FOODS = _many(TEXT), _many(NODE, node_order), _many(FOOD)


class Fields:
    """The predicate and the codec of each field of one kind of object."""

    def __init__(self, **fields: tuple[str, Codec]) -> None:
        self._written = [(name, term(predicate), codec.write) for name, (predicate, codec) in fields.items()]
        self.by_predicate = {expanded(predicate): (name, codec.read) for name, (predicate, codec) in fields.items()}

    def write(self, node: str, item: object, **more: object) -> list[str]:
        """State the fields of `item` about a node, such as `i0`; "" is the recipe. `more` come before its own."""
        subject = f"<{HERE}{node and '/'}{node}>"
        return [
            f"{subject} {predicate} {written} ."
            for name, predicate, write in self._written
            if (value := more[name] if name in more else getattr(item, name, None)) is not None
            for written in write(value)
        ]

    def read(self, node: dict[str, list[Any]]) -> dict[str, Any]:
        """Return the fields that a node's values by predicate give."""
        return {field[0]: field[1](found) for iri, found in node.items() if (field := self.by_predicate.get(iri))}


PARTS = {
    "i": ("cg:hasIngredient", "cg:Ingredient"),
    "e": ("cg:hasEquipment", "cg:Equipment"),
    "a": ("cg:hasAction", "cg:Action"),
    "h": ("cg:hasHeading", "cg:Heading"),
    "s": ("schema:recipeInstructions", "schema:HowToStep"),
    "n": ("cg:hasNote", "cg:Note"),
    "u": ("cg:hasUnread", "cg:Unread"),
    "r": ("cg:hasSubRecipe", "cg:SubRecipe"),
    "k": ("cg:obeys", "cg:AppliedCorrection"),
    "g": ("schema:aggregateRating", "schema:AggregateRating"),
    "p": ("schema:nutrition", "schema:NutritionInformation"),
    "c": ("schema:nutrition", "schema:NutritionInformation"),
}
"""By the letter of its id, the link from a recipe to a kind of node, and its class. `p` is published, `c` computed."""

IDENTITY = Fields(key=("cg:key", TEXT), content=("cg:contentDigest", TEXT), revision=("cg:revision", TEXT))
STANDING = Fields(given=("cg:flowGiven", FLAG), seal=("cg:seal", _one(lambda seal: _text(" ".join(seal)), str.split)))
ORIGINS = Fields(origins=("prov:wasDerivedFrom", _many(ADDRESS)))
RECIPE = Fields(
    title=("schema:name", _unless_empty(TEXT)),
    id=("schema:identifier", TEXT),
    url=("schema:url", ADDRESS),
    file=("cg:file", TEXT),
    domain=("cg:domain", TEXT),
    description=("schema:description", TEXT),
    author=("schema:author", TEXT),
    servings=("schema:recipeYield", TEXT),
    image=("schema:image", ADDRESS),
    tags=("schema:keywords", TEXTS),
    cuisines=("schema:recipeCuisine", TEXTS),
    categories=("schema:recipeCategory", TEXTS),
    date_published=("schema:datePublished", TEXT),
    license=("schema:license", ADDRESS),
    prep_minutes=("cg:statedPrepMinutes", DECIMAL),
    cook_minutes=("cg:statedCookMinutes", DECIMAL),
    total_minutes=("cg:statedTotalMinutes", DECIMAL),
    doubts=("cg:doubt", TEXTS),
    locked=("cg:lockedLine", _many(INTEGER)),
)
FLOW = Fields(
    spans=("cg:reading", _unless_empty(_READING)),
    supplied_by=("cg:suppliedBy", TEXT),
    serves=("cg:serves", DECIMAL),
    serves_estimated=("cg:servesEstimated", FLAG),
    stated_minutes=("cg:statedMinutes", DECIMAL),
    total_minutes=("cg:totalMinutes", DECIMAL),
    hands_on_minutes=("cg:handsOnMinutes", DECIMAL),
)
INGREDIENT = Fields(
    food=("cg:food", FOOD),
    line=("cg:line", INTEGER),
    amount=("cg:amount", DECIMAL),
    max_amount=("cg:maxAmount", DECIMAL),
    unit=("cg:unit", TEXT),
    preparation=("cg:preparation", TEXT),
    section=("cg:section", TEXT),
    optional=("cg:optional", FLAG),
    inferred=("cg:inferred", FLAG),
    grams=("cg:grams", DECIMAL),
    grams_method=("cg:gramsMethod", TEXT),
    job=("cg:job", _key("job")),
    kinds=("cg:suppliedKind", _many(_key("food"))),
    alternatives=("cg:alternative", FOODS),
    also_names=("cg:alsoNames", FOODS),
)
EQUIPMENT = Fields(kind=("cg:equipment", _key("equipment")))
ACTION = Fields(
    action=("cg:action", _key("action")),
    verb=("cg:verb", TEXT),
    step=("cg:step", STEP),
    span=("cg:span", OFFSETS),
    duration=("cg:duration", TEXT),
    temperature=("cg:temperature", TEXT),
    until=("cg:until", TEXT),
    estimated_minutes=("cg:estimatedMinutes", DECIMAL),
    celsius=("cg:celsius", DECIMAL),
    target_celsius=("cg:targetCelsius", DECIMAL),
    heats=("cg:heats", FLAG),
    confidence=("cg:joinConfidence", DECIMAL),
    holds=("cg:holds", NODES),
    discards=("cg:discards", NODES),
    kinds=("cg:suppliedKind", _many(_key("action"))),
)
ACTION_EXTRAS = Fields(
    least=("cg:minMinutes", DECIMAL), most=("cg:maxMinutes", DECIMAL), holds_nothing=("cg:holdsNothing", FLAG)
)
EDGES = Fields(results=("cg:flowsInto", NODES))
TEXT_NODE = Fields(
    text=("schema:text", TEXT),
    line=("cg:line", INTEGER),
    place=("cg:place", TEXT),
    images=("schema:image", _many(ADDRESS)),
    marks=("cg:mark", _many(OFFSETS)),
    unread=("cg:unreadInstruction", _many(OFFSETS)),
)
"""For lines, steps, notes and unread text."""
SUB_RECIPE = Fields(
    target=("cg:target", TEXT),
    name=("cg:targetName", _unless_empty(TEXT)),
    line=("cg:line", INTEGER),
    step=("cg:inStep", STEP),
    times=("cg:times", DECIMAL),
)
CORRECTION = Fields(
    step=("cg:correctedStep", STEP),
    holds=("cg:holdsLine", _many(INTEGER)),
    verb=("cg:correctedVerb", TEXT),
    action=("cg:meansAction", _key("action")),
    saved_as=("prov:wasDerivedFrom", ADDRESS),
)
RATING = Fields(rating=("schema:ratingValue", DECIMAL), rating_count=("schema:ratingCount", INTEGER))
NUTRITION = Fields(**{name: (f"cg:{terms.total}", DECIMAL) for name, terms in NUTRIENT_TERMS.items()})

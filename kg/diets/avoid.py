"""What someone avoids: from the names that they give to allergens, foods and FoodOn classes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Literal, NamedTuple

from kg.core import InputError, NotFoundError
from kg.foods.claims import Claims
from kg.foods.contents import Origins
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.foods.review import class_named
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.words import WordList, WordLists, Words
from kg.vocabulary import CG, DIET, FOOD, OBO, RDF, SKOS, obo_class

NOTHING = "none"
"""The name that asks for no restriction, where a saved list would apply otherwise."""


class Concern(NamedTuple):
    """One thing to keep out."""

    kind: Literal["allergen", "food", "origin", "class", "named", "disputed"]
    """A `named` or `disputed` food counts only where it is stated: as a conflict, or as unknown."""
    key: str
    """The key of an allergen, food or taxon, or the IRI of a class."""
    label: str


@dataclass(frozen=True, slots=True)
class Avoid:
    """What to keep out of a dish. It is false when that is nothing."""

    names: tuple[str, ...] = ()
    """The usual names of what was asked for: milk for "dairy"."""
    concerns: tuple[Concern, ...] = ()
    apart: tuple[tuple[Concern, Concern], ...] = ()
    """Pairs that must not meet in one recipe. The second of a pair takes the blame."""
    caveats: tuple[str, ...] = ()
    """What a verdict does not cover, in sentences."""

    def __bool__(self) -> bool:
        return bool(self.concerns)

    def kept_out(self) -> list[str]:
        """The names of what conflicts with it."""
        pairs = (f"{second.label} with {first.label}" for first, second in self.apart)
        return [*(concern.label for concern in self.concerns if concern.kind != "disputed"), *pairs]


class DietNames:
    """The allergens and diets of a lexicon. Get it with `lexicon.view(DietNames)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        stems = self._stems = lexicon.view(WordLists).stems
        self.allergens = {entry.key: entry for entry in lexicon.of_type(CG.Allergen)}
        self.listed = frozenset(entry.key for entry in lexicon.of_type(CG.ListedAllergen))
        self.left_by_claims = {food: key for key, e in self.allergens.items() for food in e.keys(CG.claimLeaves)}
        """The foods that a product may have although it claims to lack their allergen: wheat, for gluten."""
        self.belying = {key: WordList(set(map(stems, e.values(CG.beliedBy)))) for key, e in self.allergens.items()}
        """For each allergen, the words with which no claim to lack it can be true: gluten-free spelt."""
        self.by_iri: dict[str, Avoid] = {}
        self.by_name: dict[str, Avoid] = {}
        self.claims: dict[Words, set[str]] = {}
        """The allergens that a phrase such as "gluten-free" rules out."""
        for entry in (*self.allergens.values(), *lexicon.of_type(CG.Diet)):
            avoid = self.by_iri[entry.iri] = self._avoid(entry)
            self.by_name |= dict.fromkeys((*entry.values(SKOS.altLabel), _label(entry)), avoid)
            for claim in map(stems, entry.values(CG.claim)):
                self.claims.setdefault(claim, set()).update(c.key for c in avoid.concerns if c.kind == "allergen")
        self._by_words = {stems(name): avoid for name, avoid in self.by_name.items()}

    def key_of(self, name: str) -> str | None:
        """The key under which stored recipes list an allergen or diet. None for any other name."""
        avoid = self.named(name)
        return next((DIET(iri) for iri, each in self.by_iri.items() if each is avoid), None)

    def named(self, name: str) -> Avoid | None:
        """The allergen or diet that goes by a name, such as "dairy" or "gluten-free"."""
        words = self._stems(name)
        return self._by_words.get(words) or self._by_words.get(_without_negation(words))

    def allergen(self, key: str) -> Concern:
        """The concern about one allergen."""
        entry = self.allergens.get(key)
        return Concern("allergen", key, (_label(entry) if entry else key).replace("-", " "))

    def _avoid(self, entry: Entry) -> Avoid:
        included: dict[str, Entry] = {}
        concerns = tuple(dict.fromkeys(self._excluded(entry, included)))
        if not concerns:
            raise InputError(f"The diet <{entry.iri}> excludes nothing. State what it does with cg:excludes.")
        pairs = chain(*(product(each.keys(CG.keepsApart), each.keys(CG.keepsApartFrom)) for each in included.values()))
        apart = [(self.allergen(one), self.allergen(two)) for one, two in pairs if {one, two} <= self.allergens.keys()]
        caveats = tuple(caveat for each in included.values() for caveat in each.values(CG.caveat))
        return Avoid((_label(entry),), concerns, tuple(apart), caveats)

    def _excluded(self, entry: Entry, seen: dict[str, Entry]) -> Iterator[Concern]:
        seen[entry.iri], foods = entry, self._lexicon.view(Foods)
        if entry is self.allergens.get(entry.key):
            yield self.allergen(entry.key)
        for iri in entry.values(CG.excludes):
            other = self._lexicon.entries.get(iri)
            if iri in FOOD and (food := foods.by_key(FOOD(iri))):
                yield Concern("food", food.key, food.name)
            elif other and {CG.Taxon.value, CG.Species.value}.intersection(other.values(RDF.type)):
                yield Concern("origin", other.key, _label(other))
            elif iri in OBO:
                yield Concern("class", iri, OBO(iri))
            elif other is None or not (other.key in self.allergens or other.values(CG.excludes)):
                raise InputError(f"The diet <{entry.iri}> excludes <{iri}>, which is no allergen, diet or food.")
            elif iri not in seen:
                yield from self._excluded(other, seen)
        yield from (Concern("named", food.key, food.name) for food in foods.listed(entry, CG.rulesOut))
        yield from (Concern("disputed", food.key, food.name) for food in foods.listed(entry, CG.disputes))


def resolve(names: Iterable[str], knowledge: Knowledge) -> Avoid:
    """What `names` stand for. Each may hold several, divided by commas."""
    parts: list[str] = []
    for name in names:
        is_whole = "," in name and knowledge.foodon and knowledge.foodon.labelled(name.strip())  # "corn, sweet"
        parts += [name] if is_whole else [part for part in name.split(",") if part.strip()] or [name]
    return _joined([_meaning(part.strip(), knowledge) for part in parts])


def claimed(text: str, knowledge: Knowledge) -> Avoid:
    """What a title says that its dish is without: soy for "Porridge (no soy)"."""
    claims = knowledge.lexicon.view(Claims).in_text(text)
    return _joined([_meaning(name, knowledge) for claim in claims for name in claim.names])


def _joined(parts: Sequence[Avoid]) -> Avoid:
    columns = zip(*((each.names, each.concerns, each.apart, each.caveats) for each in parts), strict=True)
    return Avoid(*(tuple(dict.fromkeys(chain(*column))) for column in columns))


def _meaning(name: str, knowledge: Knowledge) -> Avoid:
    diets, foods, foodon = knowledge.lexicon.view(DietNames), knowledge.foods, knowledge.foodon
    if name.casefold() == NOTHING:
        return Avoid()
    if obo_class(name):
        if foodon is None:
            raise InputError(f"Avoiding the class {name} needs FoodOn. Run `cookgraph ontology load` first.")
        return _of_classes([class_named(name, knowledge)], knowledge)
    if found := diets.named(name) or _food_or_origin(name, knowledge):
        return found
    if foodon and (iris := foodon.labelled(name)):
        return _of_classes(iris, knowledge)
    advice = "`cookgraph avoid --list` shows what can be named."
    raise NotFoundError.among("allergen, diet or food", name, [*diets.by_name, *(f.name for f in foods.all())], advice)


def _food_or_origin(name: str, knowledge: Knowledge) -> Avoid:
    """The food of that name, and any other plant or animal that goes by it: "peppers" are not only black pepper."""
    foods, stems, taxa = knowledge.foods, knowledge.foods.words.stems, knowledge.lexicon.view(Origins).taxa
    words = _without_negation(stems(name))
    food = foods.exact(stems(name)) or foods.exact(words)
    own = [Concern("food", food.key, food.name)] if food else []
    terms = (SKOS.altLabel,) if food else (SKOS.prefLabel, SKOS.altLabel, CG.scientificName)
    namesakes = (taxon for taxon in taxa.values() for term in terms if words in map(stems, taxon.values(term)))
    others = [Concern("origin", taxon.key, _label(taxon)) for taxon in namesakes]
    return Avoid((food.name if food and not others else name.lower(),), (*own, *others[:1]))


def _without_negation(words: Words) -> Words:
    """Drop the negation from "gluten-free" or "no pork"."""
    return words[:-1] if words[-1:] == ("free",) else words[1:] if words[:1] == ("no",) else words


def _of_classes(iris: Sequence[str], knowledge: Knowledge) -> Avoid:
    # The name is the id, as a saved list must outlive a change of label.
    concerns = (Concern("class", iri, (knowledge.foodon and knowledge.foodon.label(iri)) or OBO(iri)) for iri in iris)
    return Avoid(tuple(map(OBO, iris)), tuple(concerns))


def _label(entry: Entry) -> str:
    return entry.value(SKOS.prefLabel) or entry.key

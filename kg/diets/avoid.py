"""What someone avoids: from the names that they give to allergens, foods and FoodOn classes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kg.core.errors import InputError, NotFoundError
from kg.foods.claims import Claims
from kg.foods.knowledge import Knowledge
from kg.foods.names import Foods
from kg.foods.origins import Origins
from kg.lexicon.loading import Entry, Lexicon
from kg.lexicon.wordlists import WordList, WordLists, Words
from kg.vocabulary import CG, DIET, FOOD, OBO, SKOS, obo_class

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
        entries = [*self.allergens.values(), *lexicon.of_type(CG.Diet)]
        self.by_iri = {entry.iri: self._avoid(entry) for entry in entries}
        self.by_words = {
            stems(name): self.by_iri[entry.iri]
            for entry in entries
            for name in (*entry.values(SKOS.altLabel), _label(entry))
        }
        self.names = [name for entry in entries for name in (_label(entry), *entry.values(SKOS.altLabel))]
        self.claims: dict[Words, set[str]] = {}
        """The allergens that a phrase such as "gluten-free" rules out."""
        for entry in entries:
            ruled_out = {concern.key for concern in self.by_iri[entry.iri].concerns if concern.kind == "allergen"}
            for claim in entry.values(CG.claim):
                self.claims.setdefault(stems(claim), set()).update(ruled_out)
        self.belying = {
            key: WordList(set(map(stems, entry.values(CG.beliedBy)))) for key, entry in self.allergens.items()
        }
        """For each allergen, the words with which no claim to lack it can be true: gluten-free spelt."""

    def key_of(self, name: str) -> str | None:
        """The key under which stored recipes list an allergen or diet. None for any other name."""
        avoid = self.named(name)
        return next((DIET(iri) for iri, each in self.by_iri.items() if each is avoid), None)

    def named(self, name: str) -> Avoid | None:
        """The allergen or diet that goes by a name, such as "dairy" or "gluten-free"."""
        words = self._stems(name)
        return self.by_words.get(words) or self.by_words.get(_without_negation(words))

    def allergen(self, key: str) -> Concern:
        """The concern about one allergen."""
        entry = self.allergens.get(key)
        return Concern("allergen", key, (_label(entry) if entry else key).replace("-", " "))

    def _avoid(self, entry: Entry) -> Avoid:
        included: dict[str, Entry] = {}
        concerns = tuple(dict.fromkeys(self._excluded(entry, included)))
        if not concerns:
            raise InputError(f"The diet <{entry.iri}> excludes nothing. State what it does with cg:excludes.")
        apart = [
            (self.allergen(first), self.allergen(second))
            for each in included.values()
            for first in each.keys(CG.keepsApart)
            for second in each.keys(CG.keepsApartFrom)
            if first in self.allergens and second in self.allergens
        ]
        caveats = tuple(caveat for each in included.values() for caveat in each.values(CG.caveat))
        return Avoid((_label(entry),), concerns, tuple(apart), caveats)

    def _excluded(self, entry: Entry, seen: dict[str, Entry]) -> Iterator[Concern]:
        seen[entry.iri] = entry
        if entry is self.allergens.get(entry.key):
            yield self.allergen(entry.key)
        for iri in entry.values(CG.excludes):
            other = self._lexicon.entries.get(iri)
            if iri in FOOD and (food := self._lexicon.view(Foods).by_key(FOOD(iri))):
                yield Concern("food", food.key, food.name)
            elif other and other is self._lexicon.view(Origins).taxa.get(other.key):
                yield Concern("origin", other.key, _label(other))
            elif iri in OBO:
                yield Concern("class", iri, OBO(iri))
            elif other is None or not (other.key in self.allergens or other.values(CG.excludes)):
                raise InputError(f"The diet <{entry.iri}> excludes <{iri}>, which is no allergen, diet or food.")
            elif iri not in seen:
                yield from self._excluded(other, seen)
        foods = self._lexicon.view(Foods)
        yield from (Concern("named", food.key, food.name) for food in foods.listed(entry, CG.rulesOut))
        yield from (Concern("disputed", food.key, food.name) for food in foods.listed(entry, CG.disputes))


def resolve(names: Iterable[str], knowledge: Knowledge) -> Avoid:
    """What `names` stand for. Each may hold several, divided by commas."""
    return _joined(each for name in names for each in _meanings(name, knowledge))


def claimed(text: str, knowledge: Knowledge) -> Avoid:
    """What a title says that its dish is without: soy for "Porridge (no soy)"."""
    claims = knowledge.lexicon.view(Claims).in_text(text)
    return _joined(_meaning(name, knowledge) for claim in claims for name in claim.names)


def _joined(parts: Iterable[Avoid]) -> Avoid:
    found = list(parts)
    return Avoid(
        tuple(dict.fromkeys(name for each in found for name in each.names)),
        tuple(dict.fromkeys(concern for each in found for concern in each.concerns)),
        tuple(dict.fromkeys(pair for each in found for pair in each.apart)),
        tuple(dict.fromkeys(caveat for each in found for caveat in each.caveats)),
    )


def _meanings(name: str, knowledge: Knowledge) -> list[Avoid]:
    # FoodOn's labels have commas of their own.
    if "," in name and (whole := _class_labelled(name, knowledge)):
        return [whole]
    parts = [part.strip() for part in name.split(",") if part.strip()] or [name]
    return [_meaning(part, knowledge) for part in parts]


def _meaning(name: str, knowledge: Knowledge) -> Avoid:
    if name.casefold() == NOTHING:
        return Avoid()
    if iri := obo_class(name):
        return _class_numbered(OBO(iri), knowledge)
    diets, foods = knowledge.lexicon.view(DietNames), knowledge.foods
    words = foods.words.stems(name)
    for form in (words, _without_negation(words)):
        if form in diets.by_words:
            return diets.by_words[form]
        if food := foods.exact(form):
            return Avoid((food.name,), (Concern("food", food.key, food.name),))
    for key, entry in knowledge.lexicon.view(Origins).taxa.items():
        labels = (*entry.values(SKOS.prefLabel), *entry.values(SKOS.altLabel), *entry.values(CG.scientificName))
        if _without_negation(words) in map(foods.words.stems, labels):
            return Avoid((name.strip().lower(),), (Concern("origin", key, _label(entry)),))
    if labelled := _class_labelled(name, knowledge):
        return labelled
    known = [*diets.names, *(food.name for food in foods.all())]
    raise NotFoundError.among(
        "allergen, diet or food", name, known, "`cookgraph avoid --list` shows what can be named."
    )


def _without_negation(words: Words) -> Words:
    """Drop the negation from "gluten-free" or "no pork"."""
    return words[:-1] if words[-1:] == ("free",) else words[1:] if words[:1] == ("no",) else words


def _class_numbered(name: str, knowledge: Knowledge) -> Avoid:
    if knowledge.foodon is None:
        raise InputError(f"Avoiding the class {name} needs FoodOn. Run `cookgraph ontology load` first.")
    iri = knowledge.foodon.current(OBO.iri + name)
    if iri is None or iri not in knowledge.foodon:
        raise NotFoundError(f"FoodOn has no class {name}. `cookgraph link NAME` shows the classes that fit a name.")
    return _of_class(iri, knowledge.foodon.label(iri) or name)


def _class_labelled(name: str, knowledge: Knowledge) -> Avoid | None:
    iris = knowledge.foodon.labelled(name.strip()) if knowledge.foodon else []
    return _joined(_of_class(iri, name.strip()) for iri in iris) or None


def _of_class(iri: str, label: str) -> Avoid:
    # The name is the id, as a saved list must outlive a change of label.
    return Avoid((OBO(iri),), (Concern("class", iri, label),))


def _label(entry: Entry) -> str:
    return entry.value(SKOS.prefLabel) or entry.key

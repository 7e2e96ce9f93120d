"""What the lexicon knows about the wording of steps, in the form that reading them needs."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kg.foods.units import Units
from kg.lexicon.loading import Actions, Equipments, Kinds, Lexicon
from kg.lexicon.words import WordLists
from kg.quantities.reading import Quantities
from kg.vocabulary import CG, SKOS

_ACTION_LISTS = ("puts_by", "receives", "finishes", "alone", "forms")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|[,;]")
_MOST_PREPARATIONS = 8
_SHORT_SYLLABLE = re.compile(r"[^aeiou][aeiou][^aeiouwxy]$")

Manner = StrEnum("Manner", "ADDS COOKS STARTS MIXES TAKES READIES WORKS")
"""How an action treats what it acts on. `ontology/steps.ttl` explains each."""


class Labels:
    """Finds the longest of some labels at a place in a sentence."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self._by_first: dict[str, list[tuple[list[str], str]]] = {}
        for label in sorted(labels, key=len, reverse=True):
            if words := label.split():
                self._by_first.setdefault(words[0], []).append((words[1:], labels[label]))

    def at(self, words: Sequence[str], index: int, first: str = "") -> tuple[int, str] | None:
        """Return the end and key of the label that begins at `index`. `first` is another form of the word there."""
        for rest, key in self._by_first.get(first or words[index], ()):
            end = index + 1 + len(rest)
            if not rest or words[index + 1 : end] == rest:
                return end, key
        return None


class MixtureKind(NamedTuple):
    """What a made thing is called, and the keys of the foods and roles that are typical of it."""

    key: str
    made_with: frozenset[str]


class StepWords:
    """The lexicon's words for verbs, tools and mixtures, indexed for reading steps: `lexicon.view(StepWords)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.actions, self.equipments = lexicon, lexicon.view(Actions), lexicon.view(Equipments)
        self.quantities, self.units, self.lists = lexicon.view(Quantities), lexicon.view(Units), lexicon.view(WordLists)
        self.stem, self.families = lru_cache(1 << 15)(self._stem), lru_cache(1 << 10)(self._families)
        self.preparations = lru_cache(1 << 10)(self._preparations)
        lists = {e.key.removeprefix("step_"): e for e in lexicon.of_type(CG.WordList) if e.key.startswith("step_")}
        self.word_lists = words = {key: frozenset(entry.values(CG.word)) for key, entry in lists.items()}
        self.kind_lists = kinds = {key: frozenset(entry.keys(CG.listsKind)) for key, entry in lists.items()}
        """The lists of `ontology/steps.ttl`, by their names. Those that many rules use are attributes too."""

        spaced = {label.replace("-", " "): key for label, key in self.actions.labels.items()}
        self.verbs = Labels({**spaced, **self.actions.labels})
        bases = dict.fromkeys(label.split()[0] for label in self.actions.labels if label)
        self.gerunds = {form: base for base in bases for form in _inflect(base, "ing")}
        self.participles = {form: base for base in bases for form in _inflect(base, "ed")}
        self.participles |= {form: base for base, _, form in (pair.partition(" ") for pair in words["irregular"])}
        self.verb_forms = frozenset((*bases, *(label.split()[0] for label in spaced), *self.gerunds, *self.participles))
        self.tools = Labels(self._stemmed(self.equipments.labels))

        entries = lexicon.of_type(CG.MixtureKind)
        self.mixture_kinds = {e.key: MixtureKind(e.key, frozenset(e.keys(CG.madeWith))) for e in entries}
        # "Dry ingredients" may be ones that are not mixed yet, so they are read as a group and not as a name.
        named = [entry for entry in entries if not entry.key.endswith("_ingredients")]
        labels = {label: e.key for e in named for label in e.values(SKOS.altLabel) + e.values(SKOS.prefLabel)}
        self.mixture_labels = self._stemmed(labels)
        self.mixtures = Labels(self.mixture_labels)

        manners = {key: manner for manner in Manner for key in kinds[manner]}
        self._manners = {key: manners[kind] for key, kind in _nearest(self.actions, manners).items()}
        self._action_families = _nearest(self.actions, kinds["action_family"])
        self._equipment_families = _nearest(self.equipments, kinds["equipment_family"])
        self._lineages = {key: {key, *self.actions.ancestors(key)} for key in self.actions.all()}
        self.heating = frozenset(_nearest(self.actions, {"heat"}))
        under = {name: frozenset(_nearest(self.actions, kinds[name])) for name in _ACTION_LISTS}
        self.puts_by, self.receives, self.finishes = under["puts_by"], under["receives"], under["finishes"]
        self.alone, self.forms = under["alone"], under["forms"] | {"shape"}
        surfaces = _nearest(self.equipments, kinds["holds"] | kinds["bears"])
        self.holders = frozenset(key for key, kind in surfaces.items() if kind not in kinds["bears"])
        self.performed_by = {e.key: key for e in lexicon.of_type(CG.EquipmentKind) for key in e.keys(CG.performs)}
        self.wholes = {word: kinds[key] for key in lists if key.startswith("part_of_") for word in words[key]}
        units = (e for e in lexicon.of_type(CG.Unit) if e.value(CG.milliliters) or e.value(CG.grams))
        names = (label for unit in units for label in unit.values(SKOS.altLabel) + unit.values(SKOS.prefLabel))
        self.measures = words["quantity"].union(self.stem(name.lower()) for name in names)
        self.openings = Labels({word: name for name in ("advice", "record") for word in sorted(words[name])})
        self.staple_names, self.plain_foods, self.food_verbs = words["staple"], words["plain_food"], words["food_verb"]
        self.parts, self.separable, self.trimmings = words["part"], words["separable"], words["trimming"]
        self.mostly_nouns, self.mostly_adjectives = words["mostly_noun"], words["mostly_adjective"]
        self.places, self.as_bought = words["place"], words["as_bought"]
        self.nouns = self.mostly_nouns | self.places
        self.ambiguous = self.nouns.union(self.mostly_adjectives, self.mixture_labels)
        """The words that are often no verbs, even if the lexicon has them as one."""

    def action_of(self, word: str) -> str | None:
        """Return the action that a word is a form of: `fry` for "fry", "frying" and "fried"."""
        return self.actions.labels.get(self.gerunds.get(word) or self.participles.get(word, word))

    def is_a(self, action: str, *kinds: str) -> bool:
        """Return True if the action is one of the kinds, or a kind of one."""
        return not self._lineages[action].isdisjoint(kinds) if action in self._lineages else action in kinds

    def manner(self, action: str) -> Manner:
        """Return how the action treats what it acts on."""
        return self._manners.get(action, Manner.WORKS)

    def action_family(self, action: str) -> str:
        """Return the broad kind of the action, such as `fry` for `saute`."""
        return self._action_families.get(action, "other")

    def equipment_family(self, kind: str) -> str:
        """Return the broad kind of the equipment, such as `pan` for `wok`."""
        return self._equipment_families.get(kind, "other")

    def are_akin(self, one: str, other: str) -> bool:
        """Return True if one action is a kind of the other, or they have a family in common."""
        pair, families = {one, other}, self.families((one, other))
        is_alike = (len(families) == 1 and families != {"other"}) or ("cook" in pair and pair <= self.heating)
        return is_alike or pair <= self.finishes or self.is_a(one, other) or self.is_a(other, one)

    def mixture_kind(self, name: str) -> MixtureKind:
        """Return the kind of mixture that the stem names, or the most general one."""
        return self.mixture_kinds[self.mixture_labels.get(name, "mixture")]

    def described(self, modifiers: Sequence[str]) -> dict[str, str]:
        """Return the actions that a noun's modifiers tell of, with those words: melt for "the melted"."""
        labels = self.actions.labels
        return {labels[base]: word for word in modifiers if (base := self.participles.get(word, "")) in labels}

    def _preparations(self, text: str) -> dict[str, str]:
        """Return each action with its verb as written: peel and dice for a line's "peeled and finely diced".

        Of "grated or chopped" only the first is done, and of "not drained" nothing.
        """
        actions: dict[str, str] = {}
        skipping, labels = False, self.actions.labels
        for written, after in pairwise([*_WORD.findall(text), ""]):
            word, base = written.lower(), self.participles.get(written.lower(), "")
            if word in ("or", "not", "if", "for", ",", ";", "and", "then"):
                skipping = word in ("not", "if", "for") or (word == "or" and bool(actions))
            elif base and not skipping and base in labels and base != "pack" and len(actions) < _MOST_PREPARATIONS:
                phrase = after.lower() in ("up", "out", "dry") and labels.get(f"{base} {after.lower()}")
                actions.setdefault(phrase or labels[base], f"{written} {after}" if phrase else written)
        return actions

    def _families(self, actions: Iterable[str]) -> frozenset[str]:
        return frozenset(map(self.action_family, actions))

    def _stem(self, word: str) -> str:
        """Return the form in which a noun is compared. A hyphen becomes a space; punctuation stays as it is."""
        return (word[:1].isalpha() and " ".join(self.lists.stems(word))) or word

    def _stemmed(self, labels: Mapping[str, str]) -> dict[str, str]:
        return {" ".join(map(self.stem, label.split())): key for label, key in labels.items()}


def _nearest(kinds: Kinds, listed: Container[str]) -> dict[str, str]:
    """Return each kind that is listed or has a listed ancestor, with the nearest such."""
    return {key: kind for key in kinds.all() for kind in reversed((key, *kinds.ancestors(key))) if kind in listed}


def _inflect(base: str, ending: str) -> list[str]:
    """Return each spelling that the verb may have with "ed" or "ing". A few are no words, and so never match."""
    forms = [base + ending]
    if base.endswith(("e", "é")):
        forms.append(base[:-1] + ending if base.endswith("e") else base + "d")
    if base.endswith("y") and ending == "ed":
        forms.append(base[:-1] + "ied")
    if _SHORT_SYLLABLE.search(base):
        forms.append(base + base[-1] + ending)
    return forms

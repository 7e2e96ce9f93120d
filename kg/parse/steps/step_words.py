"""What the lexicon knows about the wording of steps, in the form that reading them needs."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from kg.lexicon.kinds import Actions, Equipments, Kinds
from kg.lexicon.loading import Lexicon
from kg.lexicon.wordlists import WordLists
from kg.quantities.reading import Quantities
from kg.vocabulary import CG, SKOS

_IRREGULAR = {
    "beat": "beaten", "break": "broken", "bring": "brought", "freeze": "frozen", "grind": "ground", "keep": "kept",
    "lay": "laid", "leave": "left", "make": "made", "rise": "risen", "shake": "shaken", "take": "taken", "tear": "torn",
    "cut": "cut", "put": "put", "set": "set", "slit": "slit", "split": "split", "spread": "spread",
}  # fmt: skip
_SHORT_SYLLABLE = re.compile(r"[^aeiou][aeiou][^aeiouwxy]$")


class Manner(Enum):
    """How an action treats what it acts on. `ontology/steps.ttl` explains each."""

    ADDS = "adds"
    COOKS = "cooks"
    STARTS = "starts"
    MIXES = "mixes"
    TAKES = "takes"
    READIES = "readies"
    WORKS = "works"


class Labels:
    """Finds the longest of some labels at a place in a sentence."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self._by_first: dict[str, list[tuple[list[str], str]]] = {}
        for label in sorted(labels, key=len, reverse=True):
            if words := label.split():
                self._by_first.setdefault(words[0], []).append((words[1:], labels[label]))

    def at(self, first: str, words: Sequence[str], index: int) -> tuple[int, str] | None:
        """Return the end and key of the label that begins with `first` and goes on after `words[index]`."""
        for rest, key in self._by_first.get(first, ()):
            end = index + 1 + len(rest)
            if not rest or words[index + 1 : end] == rest:
                return end, key
        return None


@dataclass(frozen=True, slots=True)
class MixtureKind:
    """What a made thing is called, and the keys of the foods and roles that are typical of it."""

    key: str
    made_with: frozenset[str]


class StepWords:
    """The lexicon's words for verbs, tools and mixtures, indexed for reading steps: `lexicon.view(StepWords)`."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.actions = lexicon.view(Actions)
        self.equipments = lexicon.view(Equipments)
        self.quantities = lexicon.view(Quantities)
        self.lists = lexicon.view(WordLists)
        self.stem = lru_cache(1 << 16)(self._stem)
        lists = {e.key.removeprefix("step_"): e for e in lexicon.of_type(CG.WordList) if e.key.startswith("step_")}
        self._words = {key: frozenset(entry.values(CG.word)) for key, entry in lists.items()}
        self._kinds = {key: frozenset(entry.keys(CG.listsKind)) for key, entry in lists.items()}

        spaced = {label.replace("-", " "): key for label, key in self.actions.labels.items()}
        self.verbs = Labels({**spaced, **self.actions.labels})
        bases = dict.fromkeys(label.split()[0] for label in self.actions.labels if label)
        self.gerunds = {form: base for base in bases for form in _inflect(base, "ing")}
        self.participles = {form: base for base in bases for form in _inflect(base, "ed")}
        self.participles |= {form: base for base, form in _IRREGULAR.items()}
        self.verb_forms = frozenset((*bases, *(label.split()[0] for label in spaced), *self.gerunds, *self.participles))
        self.tools = Labels(self._stemmed(self.equipments.labels))

        entries = lexicon.of_type(CG.MixtureKind)
        self.mixture_kinds = {e.key: MixtureKind(e.key, frozenset(e.keys(CG.madeWith))) for e in entries}
        # "Dry ingredients" may be ones that are not mixed yet, so they are read as a group and not as a name.
        named = [entry for entry in entries if not entry.key.endswith("_ingredients")]
        labels = {label: e.key for e in named for label in e.values(SKOS.altLabel) + e.values(SKOS.prefLabel)}
        self.mixture_labels = self._stemmed(labels)
        self.mixtures = Labels(self.mixture_labels)

        self._manners = {key: Manner(name) for key, name in self._inherit(self.actions, [m.value for m in Manner])}
        self.puts_by = frozenset(key for key, _ in self._inherit(self.actions, ["puts_by"]))
        self.forms = frozenset(key for key, _ in self._inherit(self.actions, ["forms"])) | {"shape"}
        self.holders = frozenset(k for k, name in self._inherit(self.equipments, ["holds", "bears"]) if name == "holds")
        self._action_families = dict(self._nearest(self.actions, self._kinds["action_family"]))
        self._equipment_families = dict(self._nearest(self.equipments, self._kinds["equipment_family"]))
        self.performed_by = {e.key: key for e in lexicon.of_type(CG.EquipmentKind) for key in e.keys(CG.performs)}
        self.receives = frozenset(key for key, _ in self._inherit(self.actions, ["receives"]))
        self.finishes = frozenset(key for key, _ in self._inherit(self.actions, ["finishes"]))
        self.alone = frozenset(key for key, _ in self._inherit(self.actions, ["alone"]))
        self.fished_out = self._kinds["fished_out"]
        self.strained_out = self._kinds["strained_out"]
        self.trimmings = self._words["trimming"]
        parts_of = [key for key in lists if key.startswith("part_of_")]
        self.wholes = {word: self._kinds[key] for key in parts_of for word in self._words[key]}
        measures = (e for e in lexicon.of_type(CG.Unit) if e.value(CG.milliliters) or e.value(CG.grams))
        self.measures = frozenset(
            self.stem(label.lower()) for e in measures for label in e.values(SKOS.altLabel) + e.values(SKOS.prefLabel)
        )
        self.measures |= self._words["quantity"]
        self.materials = self._words["material"]
        self.staple_names = self._words["staple"]
        self.reused = self._kinds["reused"]
        self.plain_foods = self._words["plain_food"]
        self.fats = self._kinds["fat"]
        self.baths = self._words["bath"]
        self.garnishes = self._words["garnish"]
        self.bought = self._kinds["bought"]
        self.as_bought = self._words["as_bought"]
        self.separable = self._words["separable"]
        self.parts = self._words["part"]
        self.places = self._words["place"]
        self.mostly_nouns = self._words["mostly_noun"]
        self.mostly_adjectives = self._words["mostly_adjective"]
        self.food_verbs = self._words["food_verb"]
        self.purposes = self._words["purpose"]
        self.nutrients = self._words["nutrient"]
        self.abbreviations = self._words["abbreviation"]
        self.openings = Labels({word: name for name in ("advice", "record") for word in sorted(self._words[name])})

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
        if self.actions.is_a(one, other) or self.actions.is_a(other, one):
            return True
        families = {self.action_family(one), self.action_family(other)}
        is_cooking = "cook" in (one, other) and all(self.actions.is_a(action, "heat") for action in (one, other))
        return is_cooking or (len(families) == 1 and families != {"other"}) or {one, other} <= self.finishes

    def mixture_kind(self, name: str) -> MixtureKind:
        """Return the kind of mixture that the stem names, or the most general one."""
        return self.mixture_kinds[self.mixture_labels.get(name, "mixture")]

    def described(self, modifiers: Sequence[str]) -> dict[str, str]:
        """Return the actions that a noun's modifiers tell of, with those words: melt for "the melted"."""
        labels = self.actions.labels
        return {labels[base]: word for word in modifiers if (base := self.participles.get(word, "")) in labels}

    def _stem(self, word: str) -> str:
        """Return the form in which a noun is compared. A hyphen becomes a space; punctuation stays as it is."""
        return (word[:1].isalpha() and " ".join(self.lists.stems(word))) or word

    def _stemmed(self, labels: Mapping[str, str]) -> dict[str, str]:
        return {" ".join(map(self.stem, label.split())): key for label, key in labels.items()}

    def _inherit(self, kinds: Kinds, lists: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Yield each kind that is on one of the lists, itself or through an ancestor, with the nearest list."""
        listed = {key: name for name in lists for key in self._kinds[name]}
        return ((key, listed[kind]) for key, kind in self._nearest(kinds, listed))

    @staticmethod
    def _nearest(kinds: Kinds, listed: Container[str]) -> Iterator[tuple[str, str]]:
        """Yield each kind that is listed or has a listed ancestor, with the nearest such."""
        for key in kinds.all():
            if found := next((kind for kind in (key, *kinds.ancestors(key)) if kind in listed), None):
                yield key, found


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

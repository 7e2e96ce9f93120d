"""The foods that only the steps name. Allergy checks rely on them, so in doubt a food is named."""

from collections.abc import Iterator, Sequence

from kg.core.food import Food
from kg.foods.names import Foods
from kg.parse.steps.arguments import Role
from kg.parse.steps.clauses import ParsedSentence
from kg.parse.steps.listing import IngredientIndex, LineFit
from kg.parse.steps.step_words import StepWords
from kg.parse.steps.terms import Kind, Term

_LIKENESS = frozenset({"resemble", "resembling", "like", "size", "consistency", "texture"})
_AS_THICK_AS = frozenset((word, "as") for word in ("thick", "thin", "smooth", "stiff", "soft", "fine", "firm"))
_OFFERS = frozenset({"with", "over", "on", "alongside", "add", "use", "substitute", "or", "and", ","})
_ADDING = frozenset({"add", "stir_in", "pour_in", "whisk_in", "mix_in", "combine"})
_REACH = 3


class UnlistedFoods:
    """Finds them in one recipe. `unmade` are the names of mixtures that nothing in the kitchen answered to."""

    def __init__(
        self,
        readings: Sequence[ParsedSentence],
        unmade: Sequence[Term],
        listing: IngredientIndex,
        foods: Foods,
        words: StepWords,
    ) -> None:
        self._readings = readings
        self._listing = listing
        self._foods = foods
        self._vocabulary = words
        unresolved = set(unmade)
        terms = [term for reading in readings for term in reading.terms]
        self._named = {match.ingredient for term in terms for match in term.matches if match.fit >= LineFit.FOOD}
        acted_on = [
            m.term
            for reading in readings
            for clause in reading.clauses
            for m in clause.arguments
            if m.role is not Role.OTHER
        ]
        self._made = {term.name for term in acted_on if term.kind is Kind.MIXTURE and term not in unresolved}
        self._unmade = {term for term in unmade if term.name not in self._made} | set(self._ready_made())

    def __iter__(self) -> Iterator[Food]:
        """Yield the unlisted foods. One may come more than once."""
        for reading in self._readings:
            for term in reading.terms:
                if term.food and not self._is_listed(term, term.food) and self._is_eaten(term, reading):
                    yield term.food
            for word in self._food_verbs(reading):
                food = self._foods.exact((word,))
                if food and not any(self._covers(m.ingredient, food) for m in self._listing.match((word,), food)):
                    yield food

    def _ready_made(self) -> Iterator[Term]:
        """Yield the names in "add broth" and "serve with guacamole", if no earlier step has spoken of any."""
        spoken_of: set[str] = set()
        for clause in (clause for reading in self._readings for clause in reading.clauses):
            for argument in clause.arguments:
                term = argument.term
                is_added = clause.action in _ADDING and argument.role is Role.OBJECT
                is_offered = clause.action in ("serve", "garnish", "top") and argument.role is Role.COMPANION
                is_new = term.name not in spoken_of and {"the", "reserved"}.isdisjoint(argument.modifiers)
                if (is_added or is_offered) and is_new and term.name in self._vocabulary.ready_made:
                    yield term
                spoken_of.add(term.name)

    def _covers(self, ingredient: int, food: Food) -> bool:
        """Return True if the line is the food. Olive oil is oil, but gluten-free flour does not cover "flour"."""
        listed = self._listing.listed[ingredient]
        return food.key in listed.foods or (food.key in listed.kinds and "free" not in listed.words)

    def _is_listed(self, term: Term, food: Food) -> bool:
        """Return True if the term means a line: "milk" is the coconut milk, unless another step names that in full."""
        is_part = bool(term.part) or (term.name in ("fat", "grease") and term.end > term.start + 1)
        for ingredient, fit in term.matches:
            if fit >= LineFit.FOOD or self._covers(ingredient, food) or (fit >= LineFit.NARROWER and is_part):
                return True
            if fit in (LineFit.SHORT, LineFit.MODIFIER) and (
                ingredient not in self._named or self._is_form(ingredient, term)
            ):
                return True
        return False

    def _is_form(self, ingredient: int, term: Term) -> bool:
        """Return True if the line is a form of the named food: ground turkey is turkey."""
        *modifiers, head = self._listing.ingredients[ingredient].food.name.split() or [""]
        return head == term.name and any(word in self._vocabulary.participles for word in modifiers)

    def _is_eaten(self, term: Term, reading: ParsedSentence) -> bool:
        """Return False for a likeness ("resembles bread crumbs") and for what the cook has made ("slice the cake")."""
        before = reading.sentence.stems[max(0, term.start - _REACH) : term.start]
        if not _LIKENESS.isdisjoint(before) or tuple(before[-2:]) in _AS_THICK_AS:
            return False
        if term.kind is not Kind.MIXTURE or term.foreign or term in self._unmade:
            return True
        is_passing = not reading.verbs or any(remark.start < term.start < remark.end for remark in reading.remarks)
        is_offered = not _OFFERS.isdisjoint(before[-2:]) and "the" not in before[-1:]
        return is_passing and is_offered and term.name not in self._made

    def _food_verbs(self, reading: ParsedSentence) -> Iterator[str]:
        """Yield the foods that verbs imply: "butter a dish", "a floured board"."""
        words, food_verbs = reading.sentence.words, self._vocabulary.food_verbs
        for verb in reading.verbs:
            if (word := words[verb.end - 1].removesuffix("ing")) in food_verbs:
                yield word
        if reading.sentence.purpose != "record":
            for word in words:
                if word.endswith("ed") and (base := word.rpartition("-")[2][:-2]) in food_verbs:
                    yield base

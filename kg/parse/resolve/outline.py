"""What is known of a recipe before any clause is resolved: its lines, and what the clauses ahead will name."""

from collections.abc import Sequence
from dataclasses import dataclass

from kg.core.food import Food
from kg.parse import grammar
from kg.parse.resolve.kitchen import Mixture, bit_set, members
from kg.parse.resolve.stated_amounts import AmountComparer, StatedAmount
from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.clauses import Clause
from kg.parse.steps.listing import LONGEST_LINE, IngredientIndex, LineFit, LineMatch
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term
from kg.parse.steps.verbs import Form

_UPCOMING = 3
_SAME_AMOUNT = 0.04


@dataclass(frozen=True, slots=True)
class LineFacts:
    """What the wording of one ingredient's line says about its use."""

    words: frozenset[str]
    section_words: frozenset[str]
    divided: bool
    """It says "divided", "plus more" or "to taste", and so may be used more than once."""
    purposes: frozenset[str]
    """The actions that it is listed for: `fry` for "oil, for frying"."""


class RecipeOutline:
    """Facts that hold in every reading of one recipe. `prepared` is each ingredient as its line leaves it."""

    def __init__(
        self,
        listing: IngredientIndex,
        prepared: Sequence[Mixture],
        clauses: Sequence[Clause],
        words: StepWords,
        amounts: AmountComparer,
    ) -> None:
        self.listing = listing
        self.prepared = prepared
        self.clauses = clauses
        self.words = words
        self.everything = (1 << len(prepared)) - 1
        self.lines = [self._line_facts(index) for index in range(len(prepared))]
        self.marked: dict[int, int] = {}
        """The step in which the author has marked each ingredient up. The resolver fills it in."""
        self._amounts = amounts
        self._kinds: dict[frozenset[str], int] = {}
        self._by_kind: dict[str, int] = {}
        self._by_food: dict[Food, int] = {}
        self._sections: dict[str | None, int] = {}
        for index, (ingredient, listed) in enumerate(zip(listing.ingredients, listing.listed, strict=True)):
            self._sections[ingredient.section] = self._sections.get(ingredient.section, 0) | 1 << index
            self._by_food[ingredient.food] = self._by_food.get(ingredient.food, 0) | 1 << index
            for kind in listed.kinds:
                self._by_kind[kind] = self._by_kind.get(kind, 0) | 1 << index
        self._doubled = sum(lines for lines in self._by_food.values() if lines.bit_count() > 1)
        self.reused = self.of_kinds(words.reused)
        self.main = self.of_kinds(frozenset({"protein", "starch", "wrapper"}))
        self.fats = self.of_kinds(words.fats)
        self.minor = self.reused | self.of_kinds(words.mixture_kinds["seasoning"].made_with)
        self.solid = self.main | self.of_kinds(frozenset({"vegetable", "fruit"}))
        self.pasta = self.of_kinds(frozenset({"pasta", "noodle"}))

        arguments = [(number, a) for number, clause in enumerate(clauses) for a in clause.arguments]
        self.close = {argument: _close_matches(argument) for _, argument in arguments}
        """The lines that an argument names about as well as its best one."""
        self.mentioned = {argument: lines_named(argument.term) for _, argument in arguments}
        """The lines by which an argument may name a mixture."""
        self.stated: dict[Argument, StatedAmount | None] = {
            argument: amounts.of_words(argument.modifiers) for _, argument in arguments if argument.term.matches
        }
        self.best_fit: dict[int, LineFit] = {}
        """How well each line is named, at best, anywhere in the steps."""
        self.last_exact: dict[int, int] = {}
        """The last clause that names each line with its whole amount."""
        self.last_called: dict[str, int] = {}
        """The last clause that uses each name of a mixture."""
        for number, argument in arguments:
            if argument.is_active and not is_tap_water(words, argument):
                self._note(number, argument)
        self.last_group = max((number for number, a in arguments if a.term.kind is Kind.GROUP), default=None)
        """The last clause that speaks of "ingredients"."""
        self.eligible = {argument: self._eligible(argument) for _, argument in arguments}
        """The lines that an argument may mean at all."""
        self.claims = {argument: self._claims(argument) for _, argument in arguments}
        """The lines that no other argument names better: "the sauce" is not the soy sauce of another step."""
        self.awaited, self.named_later = self._suffixes()
        """For each clause, the ingredients that a later one may bring in, and those that a later one names at all."""
        self.needed = self._needed()
        """For each clause, the ingredients that the later ones need, if each takes the last line that suits it."""
        self.named = bit_set(index for index, fit in self.best_fit.items() if fit >= LineFit.MODIFIER)
        self.not_food = bit_set(index for index in members(self.everything & ~self.named) if not listing.is_food(index))
        self.upcoming = self._upcoming()
        """For each clause, the next few ingredients that are named for the first time, and beyond doubt."""

    def of_kinds(self, kinds: frozenset[str]) -> int:
        """Return the ingredients that are one of these foods, are a kind of one, or have one of these roles."""
        if (found := self._kinds.get(kinds)) is None:
            found = 0
            for kind in kinds:
                found |= self._by_kind.get(kind, 0)
            self._kinds[kinds] = found
        return found

    def section_of(self, ingredient: int) -> int:
        """Return the ingredients that stand under the same heading."""
        return self._sections[self.listing.ingredients[ingredient].section]

    def goes_by(self, mixture: Mixture, lines: int) -> bool:
        """Return True if a cook might call the whole mixture after these foods in it."""
        others = mixture.foods & ~lines & ~self.minor & ~self.fats
        if not lines & ~self.fats:
            return not others
        if others.bit_count() <= (mixture.foods & lines).bit_count():
            return True
        return bool(mixture.foods & lines & (self.main | mixture.known_as | (others & -others) - 1))

    def twins(self, ingredients: int) -> int:
        """Return the other lines of the same foods."""
        twins = 0
        for index in members(ingredients & self._doubled):
            twins |= self._by_food[self.listing.ingredients[index].food]
        return twins & ~ingredients

    def share(self, argument: Argument, ingredient: int) -> float | None:
        """Return the part of the line that the argument's amount is, if it states one that can be compared."""
        stated = self.stated.get(argument)
        return self._amounts.share(stated, self.listing.ingredients[ingredient]) if stated else None

    def _line_facts(self, index: int) -> LineFacts:
        ingredient, words = self.listing.ingredients[index], self.words
        text = self.listing.lines[ingredient.line][:LONGEST_LINE].lower()
        tokens = text.translate(grammar.PUNCTUATION_AS_SPACE).split()
        purpose = next((at for at, token in enumerate(tokens) if token in ("for", "to", "garnish")), len(tokens))
        verbs = (words.gerunds.get(token, token) for token in tokens[purpose:])
        return LineFacts(
            words=frozenset(tokens),
            section_words=frozenset(words.stem(ingredient.section.lower()).split() if ingredient.section else ()),
            divided=not grammar.DIVISIONS.isdisjoint(tokens),
            purposes=frozenset(words.actions.labels[verb] for verb in verbs if verb in words.actions.labels)
            - {"taste"},
        )

    def _note(self, number: int, argument: Argument) -> None:
        if argument.term.kind is Kind.MIXTURE:
            self.last_called[argument.term.name] = number
        for index, fit in self.close[argument]:
            self.best_fit[index] = max(fit, self.best_fit.get(index, fit))
            if is_whole(self.share(argument, index)):
                self.last_exact[index] = number

    def _eligible(self, argument: Argument) -> list[LineMatch]:
        """Leave out rose water for "water" and cayenne for "pepper", if another step calls them by their names."""
        term, words = argument.term, self.words
        is_plain = term.end == term.start + 1 and (term.name in words.plain_foods or term.name in words.staple_names)
        eligible = []
        for match in term.matches:
            index, fit = match
            if fit >= min(self.best_fit.get(index, fit), LineFit.FOOD):
                eligible.append(match)
            elif term.food and is_plain and not argument.plural:
                eligible += [match] * (term.food.key in self.listing.listed[index].kinds)
            elif fit >= LineFit.MODIFIER:
                eligible.append(match)
        return eligible

    def _needed(self) -> list[int]:
        needed = [0]
        for clause in self.clauses[:0:-1]:
            lines = needed[-1]
            for argument in reversed(clause.arguments):
                is_brought = argument.role in (Role.OBJECT, Role.COMPANION) and not looks_back(clause)
                if is_brought and (self.stated.get(argument) or not is_to_taste(clause, argument)):
                    claimed = self.claims[argument]
                    exact = bit_set(index for index in members(claimed) if is_whole(self.share(argument, index)))
                    is_new = exact or not claimed & lines or claimed & self.reused or self.stated.get(argument)
                    if is_new and (open_lines := (exact or claimed) & ~lines):
                        lines |= 1 << open_lines.bit_length() - 1
            needed.append(lines)
        return needed[::-1]

    def _claims(self, argument: Argument) -> int:
        least = LineFit.GROUP if argument.term.kind is Kind.MIXTURE else LineFit.HEAD
        return bit_set(i for i, fit in self.close[argument] if fit >= max(least, self.best_fit.get(i, least)))

    def _suffixes(self) -> tuple[list[int], list[int]]:
        awaited, named = [0], [0]
        for clause in self.clauses[:0:-1]:
            brought = 0
            for argument in clause.arguments:
                if argument.is_active and not (looks_back(clause) and argument.role is Role.OBJECT):
                    brought |= self.claims[argument]
            awaited.append(awaited[-1] | brought)
            named.append(named[-1] | self._recalled(clause))
        return awaited[::-1], named[::-1]

    def _upcoming(self) -> list[Sequence[int]]:
        firsts: dict[int, None] = {}
        starts = []
        for clause in self.clauses:
            starts.append(len(firsts))
            for argument in clause.arguments:
                if argument.is_active and (claimed := self.claims[argument]).bit_count() == 1:
                    firsts.setdefault(claimed.bit_length() - 1)
        order = list(firsts)
        return [order[start : start + _UPCOMING] for start in starts]

    def _recalled(self, clause: Clause) -> int:
        """Return the ingredients by which the clause may look back to a mixture."""
        named = 0
        for argument in clause.arguments:
            if argument.role in (Role.OBJECT, Role.TARGET, Role.COMPANION):
                named |= bit_set(index for index, fit in self.close[argument] if fit >= LineFit.GROUP) & ~self.reused
                named |= bit_set(index for index, fit in argument.term.clues if fit >= LineFit.GROUP)
        return named


def is_whole(share: float | None) -> bool:
    """Return True if the share is all of a line, give or take rounding."""
    return share is not None and abs(share - 1) < _SAME_AMOUNT


def looks_back(clause: Clause) -> bool:
    """Return True if the clause's object is most likely something already in use."""
    return clause.manner is Manner.TAKES or clause.action in ("return", "transfer")


def is_tap_water(words: StepWords, argument: Argument) -> bool:
    """Return True for "a pot of water" and "in salted water": plenty of it, and likely none that is listed."""
    modifiers = argument.modifiers
    if argument.term.name != "water" or "the" in modifiers:
        return False
    if any(word[0].isnumeric() for word in modifiers):
        return any("inch" in word for word in modifiers)
    described = {*modifiers, *argument.stems}
    is_bath = argument.role is Role.TARGET and not words.baths.isdisjoint(described)
    return is_bath or modifiers[:1] == ["of"] or "salted" in described or "running" in described


def is_to_taste(clause: Clause, argument: Argument) -> bool:
    """Return True for "season with salt and pepper", which authors often leave out of the list."""
    if argument.term.name not in ("salt", "pepper") or argument.plural or grammar.is_share(argument.modifiers):
        return False
    return "taste" in clause.words or (argument.role is Role.COMPANION and clause.action in ("season", "sprinkle"))


def stays_at_hand(clause: Clause) -> bool:
    """Return True for "..., turning the slices" and "... to melt the cheese", which say more of the last action."""
    is_added = clause.manner is Manner.ADDS or (clause.manner is Manner.MIXES and clause.follower == "preposition")
    return clause.form in (Form.GERUND, Form.PURPOSE) and not clause.opens_sentence and not is_added


def lines_named(*terms: Term) -> int:
    """Return the lines by which the terms may name a mixture."""
    return bit_set(index for term in terms for index, fit in (*term.matches, *term.clues) if fit >= LineFit.GROUP)


def _close_matches(argument: Argument) -> Sequence[LineMatch]:
    matches = argument.term.matches
    if len(matches) < 2:
        return matches
    top = matches[0].fit
    least = LineFit.GROUP if argument.plural else min(top, LineFit.SHORT)
    if not LineFit.GROUP <= top < LineFit.FULL:
        least = top
    return [match for match in matches if match.fit >= least]

"""What choices are scored by: the traits of a candidate mixture, and the cues in the words around a choice."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice

from kg.parse import grammar
from kg.parse.resolve.choices import those_true
from kg.parse.resolve.clause_state import NAMELESS, ClauseState
from kg.parse.resolve.kitchen import Mixture, MixtureStatus, lines_of, members, union
from kg.parse.resolve.outline import lines_named
from kg.parse.steps import Argument, Clause, Kind, LineFit, Manner, Role, StepWords
from kg.parse.steps.step_words import MixtureKind

_RANKS = ("most recent", "second most recent")
_AGES = ("just made", "made lately", "made long ago")
_TYPICAL = ("untypical", "a bit typical", "typical", "very typical")
_FLAGS = ("lining", "hot", "medium", "aside", "lifted", "assembled", "traces")
_AT_HAND = frozenset({"cooking", "aside", "lifted", "never heated"})
_HISTORY = frozenset({"bake", "boil", "fry", "heat", "shape", "chill", "coat", "mix"})
_MOST_COMPARED = 6
_DRY, _WET = "dry_ingredients", "wet_ingredients"
_SORTS = {"dry": _DRY, "sifted": _DRY, "wet": _WET, "liquid": _WET, "creamed": _WET, "seasoning": "seasoning"}


def own_traits(mixture: Mixture, words: StepWords) -> list[str]:
    """Return the traits that do not depend on the clause. The list is shared, and is not to be changed."""
    if mixture.traits is None:
        traits = mixture.traits = [mixture.status, f"size {min(mixture.foods.bit_count().bit_length(), 4)}"]
        traits += [f"was {family}" for family in sorted(words.families(mixture.done) & _HISTORY)]
        traits.append(f"last {words.action_family(mixture.last_action)}")
        traits.append(f"in {words.equipment_family(mixture.vessel.kind)}" if mixture.vessel else "in nothing")
        traits += [flag for flag in _FLAGS if getattr(mixture, flag)]
        if mixture.status is MixtureStatus.REST:
            traits.append("left in the pan" if mixture.hot else "left over")
        elif mixture.hot:
            traits.append("fresh medium" if mixture.medium else "cooking")
        if mixture.is_whole and words.heating.isdisjoint(mixture.done):
            traits.append("never heated")
    return mixture.traits


def rival_traits(state: ClauseState, rivals: Sequence[Mixture]) -> Iterator[tuple[Mixture, list[str]]]:
    """Yield each of some mixtures, which come the most recent first, with all its traits in the clause."""
    outline, clause, named, last, ranks = state.outline, state.clause, state.mixtures, state.kitchen.last, iter(_RANKS)
    later, largest = outline.named_later[state.number], max((m.sources.bit_count() for m in rivals), default=0)
    remarked = union(map(lines_named, clause.remarked))
    for mixture in rivals:
        own, maker, is_rest = own_traits(mixture, state.words), outline.clauses[mixture.clause], not mixture.is_whole
        age = "at hand" if mixture is last else _AGES[bisect_right((2, 5), clause.sentence - maker.sentence)]
        traits = ["mixture", *own, age, *_place(state, mixture)]
        traits.append("named already" if mixture in named else next(ranks, "older"))
        if maker.part != clause.part:
            traits.append("of an earlier part")
        if is_rest:
            traits.append(f"remnant {age}")
        if state.handled and any(a.role is Role.OBJECT and mixture.titles.intersection(a.stems) for a in state.tools):
            traits.append("made with the object")
        if remarked:
            traits.append("remarked on" if mixture.foods & remarked else "not remarked on")
        if mixture is last:
            traits += [f"at hand, {trait}" for trait in own if trait in _AT_HAND]
        if mixture.sources.bit_count() == largest:
            traits.append("largest")
        if mixture.foods & later or any(outline.last_called.get(name, 0) > state.number for name in mixture.names):
            traits.append("named later")
        if is_rest and any(other.clause == mixture.clause for other in named):
            traits.append("left by the object")
        yield mixture, traits


def _place(state: ClauseState, mixture: Mixture) -> Iterator[str]:
    """Compare the mixture's vessel with the one that the clause names."""
    own, named, family = mixture.vessel, state.vessel, state.words.equipment_family
    if own and own is state.emptied:
        yield "in the source"
    if named and own is named:
        yield "in the named vessel"
    elif named and (state.indefinite or (not state.new_vessel and state.kitchen.inside(named))):
        yield "in another vessel"
    elif named and own:
        yield "in a like vessel" if family(own.kind) == family(named.kind) else "in an unlike vessel"


class NameInClause:
    """One argument of a clause that is being read, such as "the flour mixture", and how mixtures compare with it."""

    def __init__(self, state: ClauseState, argument: Argument) -> None:
        outline, number = state.outline, state.number
        self.state, self.outline, self.words = state, outline, state.words
        self.number, self.clause, self.kitchen, self.used = number, state.clause, state.kitchen, state.used
        self.argument, self.term, self.role, self.modifiers = argument, argument.term, argument.role, argument.modifiers
        self.claims, self.eligible = outline.claims[argument], outline.eligible[argument]
        self.stated = outline.stated[argument]
        self.awaited, self.needed = outline.awaited[number], outline.needed[number]

    def asked_sort(self) -> MixtureKind | None:
        """Return the sort of food that the name asks for: dry, wet, or seasoning."""
        is_named = self.term.kind is Kind.GROUP or self.term.name == "seasoning" or self.argument.plural
        said = (*self.modifiers, self.term.name) if is_named else self.modifiers
        key = next(filter(None, map(_SORTS.get, said)), None)
        return self.words.mixture_kinds[key] if key else None

    def suitability(self, mixture: Mixture) -> Iterator[str]:
        """Yield what speaks for and against the mixture being what the name means."""
        term, words, stems = self.term, self.words, self.argument.stems
        yield from self._holding(mixture)
        if "remaining" in self.modifiers and mixture.is_whole and mixture.foods.bit_count() > 1:
            yield "whole, though a rest is asked for"
        if term.clues:
            yield self._named_after(mixture)
        if term.part and not mixture.names.isdisjoint(words.separable):
            yield "has the part" if term.part in mixture.names else "has another part"
        if described := words.described(self.modifiers):
            was_done = any(words.are_akin(one, other) for one in described for other in mixture.done)
            yield "was so treated" if was_done else "was not so treated"
        if shared := mixture.titles.intersection(stems):
            yield "has the title" if len(shared) == len(stems) else "has some of the title"
        if mixture.known_as & self.outline.mentioned[self.argument]:
            yield "known by it"
        if term.name in mixture.names:
            yield "has the name"
        elif term.kind is Kind.MIXTURE and (kind := words.mixture_kind(term.name)).key not in NAMELESS:
            yield from (self._agreement(kind, mixture), *self._typicality(kind, mixture))
        if sort := self.asked_sort():
            yield from self._typicality(sort, mixture)
        if any(mixture in found for other, found in self.state.referents.items() if other.role is not self.role):
            yield "has another role"
        if mixture is self.kitchen.last and self.role is not Role.OBJECT and not self.state.objects:
            yield "would be the object too"

    def _holding(self, mixture: Mixture) -> list[str]:
        """Describe how much of the mixture the named food is."""
        term, outline, listing = self.term, self.outline, self.outline.listing
        held = [match for match in term.matches if mixture.sources >> match.ingredient & 1]
        if not held or (term.kind is Kind.MIXTURE and held[0].fit < LineFit.NARROWER):
            if term.food is None or term.kind is not Kind.FOOD:
                return []
            if any(listing.is_akin(index, term.food) for index in islice(members(mixture.foods), _MOST_COMPARED)):
                return ["holds its kin"]
            is_source = any(mixture.sources >> index & 1 for index in listing.sources_of(term.food))
            return ["holds its source" if is_source else "holds nothing like it"]
        lines = lines_of(held)
        others, is_lost = mixture.foods & ~lines, not outline.goes_by(mixture, lines)
        # A stew is not called "the remaining garlic" or "salt".
        is_mixed_in = (others & ~outline.minor & ~outline.fats).bit_count() > (0 if mixture.hot else 1)
        is_staple = term.name in self.words.staple_names and self.role in (Role.OBJECT, Role.COMPANION)
        flags = {
            "holds it" if mixture.foods & lines else "held it": True,
            "holds the best fit" if held[0].fit == term.fit else "holds a worse fit": True,
            "lost in it": is_lost,
            "lost in what goes on": is_lost and not (mixture.aside or mixture.lifted),
            "mixed in, though measured out": is_mixed_in and (self.stated or self.argument.is_remainder),
            "mixed in, though a staple": is_mixed_in and is_staple,
        }
        shares = {
            "is only it": not others,
            "is mainly it": not others & ~outline.reused,
            "is flavoured with it": not lines & ~outline.minor,
            "has it as a main food": lines & mixture.foods & outline.main,
        }
        return those_true(flags) + those_true(shares)[:1]

    def _named_after(self, mixture: Mixture) -> str:
        clues = self.term.clues
        if close := mixture.foods & lines_of(clues, min(clues[0].fit, LineFit.SHORT)):
            return "begins with its namesake" if close & -mixture.foods & mixture.foods else "holds its namesake"
        return "held its namesake" if mixture.sources & lines_of(clues) else "no namesake"

    def _agreement(self, kind: MixtureKind, mixture: Mixture) -> str:
        """Compare the mixture's names so far with the kind: a crust is a dough, and a frosting is not."""
        kinds = [other for other in map(self.words.mixture_kind, mixture.names) if other.key not in NAMELESS]
        if kind in kinds:
            return "has a like name"
        is_related = "flour" in kind.made_with and any("flour" in other.made_with for other in kinds)
        return "has a related name" if is_related else "has another name" if kinds else "has no name"

    def _typicality(self, kind: MixtureKind, mixture: Mixture) -> Iterator[str]:
        if kind.made_with:
            typical = mixture.foods & self.outline.of_kinds(*kind.made_with)
            share = typical.bit_count() / (mixture.foods.bit_count() or 1)
            yield _TYPICAL[bisect_left((0, 0.25, 0.6), share)]


def clause_cues(state: ClauseState) -> list[str]:
    """Return the cues to what a clause acts on without naming it."""
    clause, words, later = state.clause, state.words, state.outline.clauses[state.number + 1 : state.number + 4]
    roles = {a.role for a in clause.arguments if a.is_active and a.term.kind is not Kind.EQUIPMENT}
    cues = [*_verb_cues(state), " ".join([clause.action, *sorted(roles)]), f"followed by {clause.follower}"]
    cues += [f"says {word}" for word in clause.placings]
    for argument in clause.arguments:
        term, is_tool = argument.term, argument.term.kind is Kind.EQUIPMENT
        sort = words.equipment_family(term.name) if is_tool else term.kind
        cues.append(f"{argument.role} {sort}")
        if is_tool and term.name in words.holders:
            cues.append(f"{_article(argument.modifiers)} vessel")
    flags = {
        "opens sentence" if clause.opens_sentence else "goes on": True,
        "has degrees" if (clause.temperature or "")[:1].isdigit() else "has heat": clause.temperature,
        "passed on": later and _passes_on(later[0]),
        "near the end": len(later) < 3,
    }
    return sorted({*cues, *those_true(flags)})


def name_cues(name: NameInClause) -> list[str]:
    """Return the cues to what a name refers to."""
    argument, term, words = name.argument, name.term, name.words
    kind, role = term.kind, name.role
    cues = [*_verb_cues(name.state), f"kind {kind}", f"role {role}", f"{kind} as {role} of {name.clause.manner}"]
    cues += [f"says {word}" for word in grammar.POINTERS.intersection(name.modifiers)]
    if term.kind is Kind.MIXTURE:
        cues.append(f"name {words.mixture_kind(term.name).key}")
    flags = {
        f"name {term.name}": term.food and term.name in words.plain_foods,
        "plural": argument.plural,
        "remainder": argument.is_remainder,
        "share": argument.is_share,
        "amount": name.stated,
        f"unlisted {kind}": not term.matches,
        "staple": term.matches and name.outline.reused >> term.matches[0].ingredient & 1,
        "in a list": len(name.clause.having(name.role)) > 2,
        "unmeasured staple": term.name in words.staple_names and not name.stated,
    }
    return sorted({*cues, *those_true(flags)})


def _verb_cues(state: ClauseState) -> list[str]:
    clause = state.clause
    kinds = (clause.action, *state.words.actions.ancestors(clause.action))
    cues = ["always", f"manner {clause.manner}", f"verb {clause.action}", f"form {clause.form}"]
    return cues + [f"a kind of {kind}" for kind in kinds[-2:]] + ["apart"] * clause.apart


def _article(modifiers: Sequence[str]) -> str:
    if "same" in modifiers or "prepared" in modifiers:
        return "known"
    return "indefinite" if grammar.is_indefinite(modifiers) else "definite" if "the" in modifiers else "bare"


def _passes_on(clause: Clause) -> bool:
    """Return True if the clause adds the last result to something: "stir into the sauce", "pour over"."""
    is_placed = not {"into", "over", "to", "onto", "top"}.isdisjoint(clause.words)
    has_food = is_placed and any(a.term.kind is Kind.FOOD for a in clause.having(Role.OBJECT, Role.COMPANION))
    return is_placed and not has_food and clause.manner in (Manner.ADDS, Manner.MIXES)

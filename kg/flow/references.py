"""What a mention refers to: a fresh ingredient, or something that earlier steps have made."""

from dataclasses import dataclass, field

from kg.flow.kitchen import Kitchen, Mixture, members
from kg.flow.pantry import Pantry, is_share
from kg.text import grammar
from kg.text.clauses import Clause, Mention, Role
from kg.text.listing import Fit
from kg.text.step_words import Manner, StepWords
from kg.text.terms import Kind, Term


@dataclass(slots=True)
class References:
    """Resolves the mentions of one recipe."""

    kitchen: Kitchen
    pantry: Pantry
    vocabulary: StepWords
    made: list[Term] = field(default_factory=list)
    """The terms that turned out to name the cook's own mixtures, and so no other food."""

    def resolve(self, mention: Mention, clause: Clause, taken: list[Mixture]) -> list[Mixture]:
        """`taken` is what the clause has named so far, and so what this mention probably is not."""
        kind = mention.term.kind
        if kind is Kind.FOOD:
            return self._food(mention, clause, taken)
        if kind is Kind.GROUP or mention.term.name in ("everything", "all"):
            return self._group(mention, clause, taken)
        if kind is Kind.MIXTURE:
            found = self._listed_mixture(mention, clause, taken) or self._mixture(mention, clause, taken)
            if found:
                self.made.append(mention.term)
            return found
        return self._vague(mention, clause, taken)

    def _food(self, mention: Mention, clause: Clause, taken: list[Mixture]) -> list[Mixture]:
        """ "Add the onion" brings it in the first time, and later means whatever it has gone into."""
        pantry = self.pantry
        used = [match.ingredient for match in pantry.candidates(mention) if match.ingredient not in pantry.unused]
        holders = self._holders(used, mention, taken)
        if not (holders and self._looks_back(mention, clause, holders[0])) and (fresh := pantry.pick(mention)):
            return [pantry.take(index, is_share(mention)) for index in fresh]
        again = next((index for index in reversed(used) if self._is_more(index, mention, clause, holders)), None)
        return holders if again is None else [pantry.take(again)]

    def _holders(self, ingredients: list[int], mention: Mention, taken: list[Mixture]) -> list[Mixture]:
        bits = sum(1 << index for index in ingredients)
        holding = [mixture for mixture in reversed(self.kitchen.mixtures) if mixture.foods & bits]
        return self._choose(holding, mention, taken)

    def _choose(self, fitting: list[Mixture], mention: Mention, taken: list[Mixture]) -> list[Mixture]:
        """The most recent, unless the words ask for what was left or put by."""
        fitting = [mixture for mixture in fitting if mixture not in taken] or fitting
        if "reserved" in mention.modifiers:
            return [m for m in fitting if m.aside or m.left_over][:1] or fitting[:1]
        if not grammar.REMAINDERS.isdisjoint(mention.modifiers) or is_share(mention):
            return [m for m in fitting if m.left_over][:1] or fitting[:1]
        return [m for m in fitting if not m.lining][:1] or fitting[:1]

    def _looks_back(self, mention: Mention, clause: Clause, holder: Mixture) -> bool:
        """ "Return the chicken" and "the melted butter" do not mean a second line of the same food."""
        if mention.term.matches[0].fit is Fit.MARKED or not grammar.REMAINDERS.isdisjoint(mention.modifiers):
            return "reserved" in mention.modifiers
        if clause.action in ("return", "remove", "drain", "transfer") and mention.role is Role.OBJECT:
            return True
        if mention.role in (Role.TOPIC, Role.SOURCE):
            return True
        best = mention.term.matches[0]
        if best.ingredient not in self.pantry.unused and self._is_main(best.ingredient):
            return all(m.fit < best.fit for m in mention.term.matches if m.ingredient in self.pantry.unused)
        return not holder.done.isdisjoint(self.participles(mention))

    def _is_main(self, ingredient: int) -> bool:
        return self.vocabulary.reused.isdisjoint(self.pantry.listing.listed[ingredient].kinds)

    def _is_more(self, ingredient: int, mention: Mention, clause: Clause, holders: list[Mixture]) -> bool:
        """ "the remaining sugar" and a second "season with salt" take more from the packet."""
        if not holders:
            return True
        holder = holders[0]
        if (
            holder.foods == 1 << ingredient
            and not holder.lining
            and (holder.left_over or ingredient not in self.pantry.opened)
        ):
            return False
        if mention.role in (Role.TOPIC, Role.SOURCE) or not holder.done.isdisjoint(self.participles(mention)):
            return False
        if not grammar.REMAINDERS.isdisjoint(mention.modifiers):
            return not holder.left_over and "reserve" not in holder.done
        manner = self.vocabulary.manner(clause.action)
        if manner is Manner.TAKES or clause.action in ("return", "drain"):
            return False
        if mention.role is Role.TARGET and not holder.lining:
            return False
        is_staple = not self._is_main(ingredient)
        return is_staple or (ingredient in self.pantry.opened and (is_share(mention) or mention.role is Role.COMPANION))

    def participles(self, mention: Mention) -> dict[str, str]:
        """The actions that its modifiers tell of, with those words: melt in "the melted butter"."""
        vocabulary = self.vocabulary
        bases = ((vocabulary.participles.get(word, ""), word) for word in mention.modifiers)
        return {vocabulary.actions.labels[base]: word for base, word in bases if base in vocabulary.actions.labels}

    def _group(self, mention: Mention, clause: Clause, taken: list[Mixture]) -> list[Mixture]:
        words = mention.modifiers
        made = [m for m in reversed(self.kitchen.mixtures) if not m.lining and m not in taken]
        sort = "dry" if {"dry", "sifted"} & set(words) else "wet" if {"wet", "liquid", "creamed"} & set(words) else None
        if sort and grammar.REMAINDERS.isdisjoint(words):
            typical = self.vocabulary.mixture_kinds[f"{sort}_ingredients"].made_with
            shares = [(self._share(mixture, typical), mixture) for mixture in made if mixture.foods.bit_count() > 1]
            best = max(shares, key=lambda pair: pair[0], default=None)
            if best and best[0] >= (0.6 if sort == "dry" else 0.3):
                return [best[1]]
        is_bare = (
            not sort and mention.term.name in ("ingredient", "everything", "all") and set(words) <= {"the", "all", "of"}
        )
        if is_bare and made and (mention.role is not Role.OBJECT or "all" not in words):
            return made[:1]
        excepted = {
            m.ingredient for other in clause.mentions if other.role is Role.EXCEPTED for m in other.term.matches
        }
        fresh = [self.pantry.take(index) for index in self.pantry.group(mention) if index not in excepted]
        return fresh + (made[:1] if is_bare or not (fresh or grammar.REMAINDERS.intersection(words)) else [])

    def _share(self, mixture: Mixture, typical: frozenset[str]) -> float:
        """How much of the mixture is of the typical foods."""
        listed = self.pantry.listing.listed
        kinds = [not typical.isdisjoint(listed[index].kinds) for index in members(mixture.foods)]
        return sum(kinds) / len(kinds) if kinds else 0.0

    def _listed_mixture(self, mention: Mention, clause: Clause, taken: list[Mixture]) -> list[Mixture]:
        """ "the crust" where a pie crust is listed."""
        candidates = self.pantry.candidates(mention)
        if not candidates or (mention.term.name == "mixture"):
            return []
        return self._food(mention, clause, taken)

    def _mixture(self, mention: Mention, clause: Clause, taken: list[Mixture]) -> list[Mixture]:
        """By the foods that it is named after, else by its name, else by what such a thing is made with."""
        term = mention.term
        made = [mixture for mixture in reversed(self.kitchen.mixtures) if mixture.foods and not mixture.lining]
        if term.clues:
            close = [clue.ingredient for clue in term.clues if clue.fit >= min(term.clues[0].fit, Fit.SHORT)]
            bits = sum(1 << index for index in set(close))
            if found := self._choose([mixture for mixture in made if mixture.foods & bits], mention, taken):
                return found
            if (unused := [index for index in close if index in self.pantry.unused]) and not self.pantry.is_awaited(
                unused[0]
            ):
                return [self.pantry.take(unused[0])]
        kind = self.vocabulary.mixture_kinds.get(self.vocabulary.mixture_labels.get(term.name, ""))
        if kind and kind.key not in ("mixture", "liquid"):
            named = [mixture for mixture in made if term.name in mixture.names]
            if found := self._choose([m for m in named if m not in taken], mention, taken):
                return found
            if named and mention.role is not Role.TARGET:
                return named[:1]
            if kind.made_with:
                typical = [mixture for mixture in made if self._share(mixture, kind.made_with)]
                if not typical and term.food:
                    return []
                made = typical or made
        others = [mixture for mixture in made if mixture not in taken]
        if self._is_other(mention, clause):
            at_hand = self.kitchen.at_hand
            others = [mixture for mixture in others if mixture is not at_hand]
        elif kind and kind.key != "mixture":
            others = [mixture for mixture in others if not mixture.names][:1] * (
                mention.role is not Role.OBJECT
            ) or others
        found = self._choose(others, mention, taken)
        if found and kind and kind.key not in ("mixture", "liquid"):
            found[0].names |= {term.name}
        return found

    def _is_other(self, mention: Mention, clause: Clause) -> bool:
        """In "pour over the cake" and "serve with the sauce", what is at hand is the unspoken object."""
        has_object = any(m.role is Role.OBJECT and m.term.kind is not Kind.EQUIPMENT for m in clause.mentions)
        is_added = self.vocabulary.manner(clause.action) in (Manner.ADDS, Manner.MIXES)
        return mention.role in (Role.TARGET, Role.COMPANION) and not has_object and is_added

    def _vague(self, mention: Mention, clause: Clause, taken: list[Mixture]) -> list[Mixture]:
        """ "it" and "the slices" are what is at hand; as a target they are the thing before that."""
        made = [m for m in reversed(self.kitchen.mixtures) if m.foods and not m.lining and m not in taken]
        if mention.role is Role.OBJECT:
            is_listed = mention.term.kind is Kind.PART and mention.term.name not in self.vocabulary.parts
            return [] if taken or is_listed else made[:1]
        if mention.role is Role.TARGET and self.vocabulary.manner(clause.action) is Manner.ADDS:
            if not {"a", "an"}.isdisjoint(mention.modifiers):
                return []
            return made[:1] if taken else made[1:2]
        return []

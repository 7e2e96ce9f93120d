"""What a mention refers to: a fresh ingredient, or something that earlier steps have made."""

from collections.abc import Sequence
from dataclasses import replace

from kg.parse import grammar
from kg.parse.resolve.kitchen import Kitchen, Mixture
from kg.parse.resolve.naming import Naming, choose
from kg.parse.resolve.pantry import Pantry, looks_back
from kg.parse.steps.clauses import Clause
from kg.parse.steps.listing import Fit
from kg.parse.steps.mentions import Mention, Role
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind
from kg.parse.steps.verbs import Form

_SORTS = {"dry": "dry", "sifted": "dry", "wet": "wet", "liquid": "wet", "creamed": "wet"}
_BARE = frozenset({"the", "all", "of", "these"})
_FEW = 4


class References:
    """Resolves the mentions of one recipe. `taken` is what the clause has named so far."""

    def __init__(self, kitchen: Kitchen, pantry: Pantry, vocabulary: StepWords) -> None:
        self._kitchen = kitchen
        self._pantry = pantry
        self._vocabulary = vocabulary
        self._naming = Naming(kitchen, pantry, vocabulary)
        self._parts: dict[int, set[str]] = {}

    def resolve(self, mention: Mention, clause: Clause, taken: Sequence[Mixture]) -> list[Mixture]:
        """Nothing, if the mention means nothing in this kitchen."""
        found = self._by_kind(mention, clause, taken)
        if not found and "reserved" in mention.modifiers:
            return [mixture for mixture in self._kitchen.made() if mixture.last_action == "reserve"][:1]
        return found

    def _by_kind(self, mention: Mention, clause: Clause, taken: Sequence[Mixture]) -> list[Mixture]:
        term = mention.term
        if term.kind is Kind.FOOD:
            return self._food(mention, clause, taken)
        if term.kind is Kind.GROUP or term.name in ("everything", "all"):
            return self._group(mention, clause, taken)
        if term.kind is Kind.MIXTURE:
            listed = self._food(mention, clause, taken) if term.name != "mixture" else []
            listed = listed or self._collective(mention, clause)
            return listed or list(filter(None, [self._naming.mixture(mention, clause, taken)]))
        return self._vague(mention, clause, taken)

    def _collective(self, mention: Mention, clause: Clause) -> list[Mixture]:
        """ "Add the seasonings" and "mix the liquids" mean those that no step names."""
        name = mention.term.name
        sort = "wet_ingredients" if name == "liquid" and mention.plural else name if name == "seasoning" else None
        if sort is None or clause.manner not in (Manner.ADDS, Manner.MIXES):
            return []
        typical = self._vocabulary.mixture_kinds[sort].made_with
        return [self._pantry.take(index) for index in self._pantry.group(mention, typical)]

    def _food(self, mention: Mention, clause: Clause, taken: Sequence[Mixture]) -> list[Mixture]:
        """ "Add the onion" brings it in the first time, and later means whatever it has gone into."""
        pantry = self._pantry
        used = pantry.used(mention)
        holder = self._holder(used, mention, taken)
        fresh = pantry.pick(mention)
        if clause.manner is Manner.TAKES and mention.term.name in self._vocabulary.parts and not mention.term.part:
            # "Skim the fat" takes no new bottle of oil from the shelf.
            fresh = [index for index in fresh if mention.term.name in pantry.listing.listed[index].words]
        if fresh and not (holder and self._means_used(mention, clause, holder, fresh[0])):
            return [self._take(index, mention) for index in fresh]
        likeliest = sorted(used, key=lambda index: (index not in pantry.opened, -index))
        again = next((index for index in likeliest if self._means_more(index, mention, clause, holder)), None)
        if again is not None:
            return [self._take(again, mention)]
        return [holder] if holder else []

    def _take(self, ingredient: int, mention: Mention) -> Mixture:
        mixture = self._pantry.take(ingredient, partly=grammar.is_share(mention.modifiers))
        if part := mention.term.part:
            self._parts.setdefault(ingredient, set()).add(part)
            return replace(mixture, names=frozenset({part}))
        return mixture

    def _holder(self, ingredients: list[int], mention: Mention, taken: Sequence[Mixture]) -> Mixture | None:
        if not ingredients:
            return None
        holding = [mixture for mixture in reversed(self._kitchen.mixtures) if not mixture.foods.isdisjoint(ingredients)]
        holding = [mixture for mixture in holding if mention.term.part in mixture.names] or holding
        return choose([mixture for mixture in holding if mixture not in taken] or holding, mention)

    def _means_used(self, mention: Mention, clause: Clause, holder: Mixture, fresh: int) -> bool:
        """ "Return the chicken", "fry in the oil" and "the melted butter" do not mean a second line of that food."""
        matches, pantry = mention.term.matches, self._pantry
        if matches[0].fit is Fit.MARKED or not grammar.REMAINDERS.isdisjoint(mention.modifiers):
            return "reserved" in mention.modifiers
        if mention.role in (Role.TOPIC, Role.SOURCE) or (looks_back(clause) and mention.role is Role.OBJECT):
            return True
        if mention.role is Role.TARGET and holder.medium:
            return True
        best = matches[0]
        if best.ingredient not in pantry.unused and not pantry.is_a(best.ingredient, self._vocabulary.reused):
            return all(match.fit < best.fit for match in matches if match.ingredient in pantry.unused)
        described = self._vocabulary.described(mention.modifiers).keys()
        return bool(described & holder.done) and not described & pantry.prepared[fresh].done

    def _means_more(self, ingredient: int, mention: Mention, clause: Clause, holder: Mixture | None) -> bool:
        """ "the remaining sugar", a second "add salt", and "the whites" after the yolks go back to the leaf."""
        part, parts = mention.term.part, self._parts.get(ingredient)
        if holder is None or (part and parts and part not in parts):
            return True
        if mention.role in (Role.TOPIC, Role.SOURCE):
            return False
        is_alone = holder.foods == {ingredient} and not holder.lining
        if "reserved" in mention.modifiers:
            return not (is_alone or holder.aside or holder.left_over or "reserve" in holder.done)
        if not grammar.REMAINDERS.isdisjoint(mention.modifiers):
            return not (holder.left_over and not holder.medium)
        is_trailing = mention.preposition == "over" and len(clause.mentions) == 1 and clause.action != "pour_over"
        if holder.lining or (is_trailing and self._pantry.is_a(ingredient, self._vocabulary.reused)):
            return True
        if (
            looks_back(clause)
            or mention.role is Role.TARGET
            or (clause.manner is Manner.WORKS and mention.role is Role.OBJECT)
        ):
            return False
        return self._is_added_again(ingredient, mention, clause, holder, is_alone)

    def _is_added_again(self, ingredient: int, mention: Mention, clause: Clause, holder: Mixture, alone: bool) -> bool:
        is_opened = ingredient in self._pantry.opened
        if self._vocabulary.described(mention.modifiers).keys() & holder.done - self._pantry.prepared[ingredient].done:
            return False
        if alone:
            return is_opened and not holder.left_over and grammar.is_share(mention.modifiers)
        if not self._pantry.is_a(ingredient, self._vocabulary.reused):
            is_divided = self._pantry.is_divided(ingredient) and clause.manner in (Manner.ADDS, Manner.MIXES)
            return is_divided or (is_opened and (grammar.is_share(mention.modifiers) or mention.role is Role.COMPANION))
        # "Dissolve the yeast in the water. Add the water to the flour" has only one lot of water.
        if holder is self._kitchen.at_hand and not grammar.is_share(mention.modifiers):
            is_moved = any(m.role is Role.TARGET and m.term.kind is not Kind.PART for m in clause.mentions)
            is_worked = clause.action in ("bring", "boil") or clause.form is Form.PURPOSE
            if is_worked or (is_moved and clause.action == "pour"):
                return False
        is_carrier = "the" in mention.modifiers and len(holder.foods) <= _FEW and not holder.hot
        return is_opened or not is_carrier or clause.manner is Manner.STARTS

    def _group(self, mention: Mention, clause: Clause, taken: Sequence[Mixture]) -> list[Mixture]:
        """ "the remaining ingredients", "the dry ingredients", "everything but the cheese"."""
        words = [*mention.modifiers, mention.term.name]
        wants_rest = not grammar.REMAINDERS.isdisjoint(words)
        sort = next((self._vocabulary.mixture_kinds[f"{_SORTS[w]}_ingredients"] for w in words if w in _SORTS), None)
        listed = self._pantry.group(mention, sort.made_with if sort else None)
        if sort and not wants_rest and (found := self._naming.of_sort(sort, taken, 0.75 if len(listed) > 1 else 0.3)):
            return [found]
        made = [mixture for mixture in self._kitchen.made() if mixture not in taken and not mixture.left_over]
        is_total = "all" in words and mention.role is Role.OBJECT and clause.manner is Manner.MIXES
        at_hand = made if is_total else made[:1]
        is_bare = mention.term.name in ("ingredient", "everything", "all") and _BARE.issuperset(mention.modifiers)
        if is_bare and at_hand and not clause.apart and (mention.role is not Role.OBJECT or not listed):
            return at_hand
        excepted = {
            m.ingredient for other in clause.mentions if other.role is Role.EXCEPTED for m in other.term.matches
        }
        fresh = [self._pantry.take(index) for index in listed if index not in excepted]
        if fresh:
            return fresh + (at_hand if is_bare and not clause.apart else [])
        return [] if wants_rest else at_hand

    def _vague(self, mention: Mention, clause: Clause, taken: Sequence[Mixture]) -> list[Mixture]:
        """ "it" and "the slices" are what is at hand; as a target they are the thing before that."""
        made = [mixture for mixture in self._kitchen.made() if mixture not in taken and not mixture.left_over]
        if mention.role is Role.OBJECT:
            return self._vague_object(mention, clause, made)
        if mention.role is Role.TARGET and self._is_receiver(mention, clause):
            return made[:1] if taken else made[1:2]
        return made[:1] if mention.term.kind is Kind.PRONOUN and mention.role is Role.COMPANION else []

    def _vague_object(self, mention: Mention, clause: Clause, made: list[Mixture]) -> list[Mixture]:
        """Nothing in "cut the peel from the orange", nor in "grease a tin and line it"."""
        term = mention.term
        if term.kind is Kind.PART and term.name not in self._vocabulary.parts:
            return []
        if any(other.role in (Role.OBJECT, Role.SOURCE) and other.term.matches for other in clause.mentions):
            return []
        if term.name == "it" and not clause.opens_sentence and self._kitchen.is_getting_ready:
            return []
        is_cooked = clause.manner is Manner.COOKS or (clause.manner is Manner.ADDS and term.kind is Kind.PART)
        return ([mixture for mixture in made if not (is_cooked and mixture.medium)] or made)[:1]

    def _is_receiver(self, mention: Mention, clause: Clause) -> bool:
        """ "brush onto the baps" and "stir into the pilau" have one. "Cut into strips" has none."""
        term, modifiers = mention.term, mention.modifiers
        if term.kind is Kind.PRONOUN:
            return True
        is_shape = mention.preposition in grammar.INTO and term.name in self._vocabulary.parts and not modifiers
        if is_shape or "a" in modifiers or "an" in modifiers:
            return False
        if clause.manner is Manner.MIXES:
            return mention.preposition == "into" and "the" in modifiers
        return clause.manner is Manner.ADDS or mention.preposition in ("around", "over", "onto")

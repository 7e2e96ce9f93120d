"""The words that take the place of each mention in a step."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kg.core.flow import Flow, Ingredient
from kg.foods.measures import NUMBER, RANGE_JOINT, number_value, unit_for
from kg.foods.names import Foods
from kg.foods.units import Units
from kg.foods.weights import Weights
from kg.lexicon.kinds import Actions, Equipments
from kg.lexicon.loading import Lexicon
from kg.substitute.adapt.mentions import FoodMention
from kg.substitute.adapt.swaps import NewFood, PlannedSwap
from kg.substitute.amount_words import TEASPOON_MILLILITERS
from kg.substitute.amounts import SwapAmount
from kg.substitute.rules import listed
from kg.vocabulary import CG

_QUANTITY = re.compile(
    rf"(?<![\w/.])(?P<low>{NUMBER})(?:{RANGE_JOINT}(?P<high>{NUMBER}))? ?(?:(?P<unit>[a-z]+)\.?)??"
    rf"(?: ?/ ?(?:{NUMBER}) ?(?:fl ?)?[a-z]+| \([^()]{{1,25}}\))? "
    r"(?P<words>(?:(?:of|the|remaining|reserved|more|additional|cold|warm|hot|soft|\w{2,}ed) ){0,4})$",
    re.IGNORECASE,
)
_ARTICLE = re.compile(r"\b(an?) $", re.IGNORECASE)
_CHOICE = re.compile(r" ?(?:,? or|/|\(or) ?(?:the )?")
_JOINED = re.compile(r"(?:,? and|,) (?:the )?")
_END_OF_OBJECT = re.compile(r"[.;,:!](?!\d)| \(| and (?=[a-z]+ (?:it|them|the|with|aside)\b)| then |\s*$")
_LINKS = "(?:and|or|to|until|with|in|into|for|on|about)"
_DUSTED_THING = re.compile(rf" ((?:(?!{_LINKS}\b)[\w-]+ ?){{1,4}}?)(?=[.,;:]| {_LINKS}\b|$)")
_EACH = re.compile(r"\b(?:an?|each|every|per) $", re.IGNORECASE)
_SINGULAR_AND_PLURAL = (("is", "are"), ("has", "have"), ("turns", "turn"), ("begins", "begin"))
_VERB_OF_NUMBER = re.compile(rf" ({'|'.join(form for pair in _SINGULAR_AND_PLURAL for form in pair)})\b")
_NEAR, _OBJECT_WORDS = 60, 7


class MentionWriter:
    """Writes the new foods into sentences, each mention with its own line's swap and amount."""

    def __init__(
        self, flow: Flow, swaps: Mapping[str, PlannedSwap], anchors: Mapping[str, int | None], lexicon: Lexicon
    ) -> None:
        self._steps, self._swaps, self._anchors = flow.recipe.steps, swaps, anchors
        self._unlisted = frozenset(flow.unlisted)
        self._foods, self._units, self._weights = lexicon.view(Foods), lexicon.view(Units), lexicon.view(Weights)
        self._actions, self._equipment = lexicon.view(Actions), lexicon.view(Equipments)
        self._batches = Counter(self.called(swap) for swap in swaps.values() if swap.rule and swap.rule.first_step)

    def called(self, swap: PlannedSwap) -> str:
        """Return what the steps call a swap's main food or mixture."""
        rule = swap.rule
        return (rule and rule.called) or (swap.new_foods()[0].short_name(self._foods) if swap.main else "")

    def companions(self, swap: PlannedSwap) -> list[NewFood]:
        """Return the foods that go in beside the main one, and that no step of their own prepares."""
        is_prepared = swap.rule and swap.rule.first_step
        others = [] if is_prepared else swap.new_foods()[1:]
        return [each for each in others if not (each.entry and each.entry.values(CG.standsFor))] + swap.additions

    def sentence(self, pieces: Sequence[str], mentions: Sequence[tuple[int, FoodMention]]) -> str:
        """Join the pieces of a sentence with the words for the numbered mentions between them."""
        done, previous = "", None
        before = pieces[0]
        for (number, mention), piece in zip(mentions, pieces[1:], strict=True):
            swaps = [self._swaps[node] for node in mention.ingredients if node in self._swaps]
            written, after = self._steps[mention.step][mention.start : mention.end], piece
            if not swaps:
                words = written
            elif mention.form != "noun":
                before, words, after = self._as_verb(before, written, after, mention, swaps[0])
            else:
                before, words, after = self._as_noun(before, written, after, (number, mention), swaps)
            is_repeat = bool(swaps) and previous is not None and previous[1].casefold().endswith(words.casefold())
            is_extra = previous and swaps and (previous[0] == mention.ingredients or self._is_unlisted(swaps[0]))
            if is_extra and _CHOICE.fullmatch(before):
                after = after.removeprefix(")") if "(" in before else after
            elif not (is_repeat and _JOINED.fullmatch(before)):
                opens = written[:1].isupper() and (done + before).rstrip()[-1:] in ("", ":")
                done += before + (words[:1].upper() + words[1:] if opens else words)
            before, previous = after, (mention.ingredients, words)
        return done + before

    def _is_unlisted(self, swap: PlannedSwap) -> bool:
        return swap.ingredient.food in self._unlisted

    def _agreeing(self, words: str, after: str) -> str:
        """Return the words after a new name with their verb in its number: "the mushrooms are", "the tofu is"."""
        last = words.rpartition(" ")[2]
        is_plural = last.endswith("s") and last[:-1] in self._foods.words["used_in_plural"]
        verb = _VERB_OF_NUMBER.match(after)
        forms = verb and next(pair for pair in _SINGULAR_AND_PLURAL if verb[1] in pair)
        return f" {forms[is_plural]}{after[verb.end() :]}" if verb and forms else after

    def _as_noun(
        self, before: str, written: str, after: str, numbered: tuple[int, FoodMention], swaps: Sequence[PlannedSwap]
    ) -> tuple[str, str, str]:
        number, mention = numbered
        if len(mention.ingredients) > 1:
            return before, self._group(written, mention, number), after
        swap = swaps[0]
        kinds = swap.context.uses.kinds.of_food
        if mention.named and "fat" in kinds(mention.named) and "meat" in kinds(swap.ingredient.food):
            return before, written if swap.alike and not swap.remakes else "oil", after
        is_mixture = after.startswith(" mixture")
        words = self._name(swap, written, mention)
        if words.endswith((" mixture", " batter")):
            after = re.sub(r"^ (?:mixture|wash)\b", "", after)
        elif not swap.keeps_food:
            after = re.sub(r"^ wash\b", "", after)
        if not swap.keeps_food and not before.endswith((" and ", " and the ")):
            after = self._agreeing(words, after)
        if not is_mixture:
            before, words = self._with_amount(before, words, swap)
        if self._anchors[swap.ingredient.id] == number:
            words = listed(
                [words, *(each.measured(self._foods, swap.context.metric) for each in self.companions(swap))]
            )
        return before, words, after

    def _group(self, written: str, mention: FoodMention, number: int) -> str:
        """Return the names for words that mean several lines, as "the cheeses" do. While one stays, so do the words."""
        swaps = [self._swaps.get(node) for node in mention.ingredients]
        if None in swaps:
            return written
        names = []
        for node, swap in zip(mention.ingredients, swaps, strict=True):
            if swap and swap.main:
                names.append(self._name(swap, written, mention))
                extra = self.companions(swap) if self._anchors[node] == number else []
                names += (each.measured(self._foods, swap.context.metric) for each in extra)
        return listed(list(dict.fromkeys(names))) or written

    def _name(self, swap: PlannedSwap, written: str, mention: FoodMention) -> str:
        is_other_choice = mention.named in swap.ingredient.alternatives
        if swap.keeps_food and not is_other_choice:
            return self._with_claims(swap, written, mention)
        parts = {key: each for each in swap.new_foods() if each.entry for key in each.entry.keys(CG.standsFor)}
        if parts:
            said = self._foods.words.stems(written)[-1]
            meant = [each for key, each in parts.items() if key.endswith(f"_{said}")] or parts.values()
            return listed([each.name(self._foods) for each in meant])
        return self.called(swap)

    def _with_claims(self, swap: PlannedSwap, written: str, mention: FoodMention) -> str:
        """Return the author's words for a food that stays, with its claim where the usual kind must not be used."""
        labelled = swap.option.parts[0]
        is_listed = not self._is_unlisted(swap)
        if not labelled.claims or (is_listed and (not swap.remakes or len(labelled.claims) > 1)):
            return written
        stems = self._foods.words.stems
        is_meat = "meat" in swap.context.uses.kinds.of_food(labelled.plain)
        if (is_meat and stems(written)[-1:] != stems(labelled.name)[-1:]) or re.search("[®™]", written):
            return labelled.name
        opens = self._steps[mention.step][: mention.start].rstrip()[-1:] in ("", ".", ":", "!")
        return " ".join((*labelled.claims, written[0].lower() + written[1:] if opens else written))

    def _with_amount(self, before: str, words: str, swap: PlannedSwap) -> tuple[str, str]:
        """Put the new food's amount in the place of a number that the step gives for the old one."""
        is_mixture = bool(swap.rule and swap.rule.first_step)
        found = _QUANTITY.search(before, max(0, len(before) - _NEAR))
        portion = found and self._portion(found, swap.ingredient)
        is_cut_up = not swap.alike and "protein" in self._foods.roles(swap.ingredient.food) and not is_mixture
        if is_cut_up and words != (one := swap.option.parts[0].name) and _EACH.search(before):
            return before, one
        if is_cut_up:
            if portion and portion.unit is None:
                return before, f"{unit_for(portion.amount or 1, 'piece')} of {words}"
            if _EACH.search(before):
                return re.sub(r"\b([Aa])n $", r"\1 ", before), f"piece of {words}"
        if not found or not portion:
            article = _ARTICLE.search(before)
            if article and not swap.alike:
                before = before[: article.start()] + ("The " if article[1][0] == "A" else "the ")
            if is_mixture and self._batches[words] > 1 and (total := self._total(swap.new_foods())):
                return re.sub(r"\bthe $", "", before), f"{total.words(swap.context.metric)} of the {words}"
            return before, words
        new = swap.new_foods(portion)
        amount = self._total(new) if is_mixture else new[0].amount
        if amount and amount.unchanged:
            return before, words
        head, kept = before[: found.start()], found["words"]
        is_all = (portion.amount, portion.unit) == (swap.ingredient.amount, swap.ingredient.unit)
        if (
            amount is None
            or (is_all and self._batches[words] == 1)
            or (words != self.called(swap) and not swap.keeps_food)
        ):
            return head + "the " * (not re.search(r"\b(the|remaining) $", head)), words
        if is_mixture and "of" not in kept.split():
            kept = f"of the {kept}"
        return f"{head}{amount.words(swap.context.metric)} {kept}", words

    def _portion(self, found: re.Match[str], whole: Ingredient) -> Ingredient | None:
        """Return the part of an ingredient that a step measures out, or None if the words are no measure of it."""
        unit = self._units.get(found["unit"])
        is_size = found["unit"] and found["unit"].casefold() in self._foods.words["descriptor"]
        if (found["unit"] and not unit and not is_size) or (unit and unit.key in ("inch", "centimeter")):
            return None
        low, high = number_value(found["low"]), found["high"] and number_value(found["high"])
        if unit is None and (low < 1 or whole.unit is not None):
            return None  # "1/2 the cheese" is a share, and holds for any food.
        weight = self._weights.weigh(whole.food, low, unit.key if unit else None)
        return replace(
            whole,
            amount=low,
            max_amount=high or None,
            unit=unit.name if unit else None,
            grams=weight and weight.grams,
            grams_method=weight and weight.method,
        )

    def _total(self, parts: Sequence[NewFood]) -> SwapAmount | None:
        """Return the volume of a mixture, if all its parts are measured by volume."""
        sizes = [each.amount.unit.milliliters if each.amount and each.amount.unit else None for each in parts]
        if not all(sizes):
            return None
        total = sum(each.amount.ends[0] * (size or 0) for each, size in zip(parts, sizes, strict=True) if each.amount)
        return SwapAmount((total / TEASPOON_MILLILITERS,), self._units.get("teaspoon"))

    def _as_verb(
        self, before: str, written: str, after: str, mention: FoodMention, swap: PlannedSwap
    ) -> tuple[str, str, str]:
        """Reword "Butter the pan" as "Grease the pan", and "a floured board" as "a board dusted with rice flour"."""
        is_participle, name = mention.form == "participle", self.called(swap)
        if self._actions.key(written.casefold().removesuffix("ed") if is_participle else written) == "grease":
            if swap.ingredient.job == "greases" or not self._is_spread_on_food(after):
                doubled = re.search(r"\b(?:grease|greased|oil|oiled) (?:or|and) $", before, re.IGNORECASE)
                return (
                    (before[: doubled.end() - 4].rstrip(), "", after)
                    if doubled
                    else (before, "greased" if is_participle else "grease", after)
                )
            return (
                self._with_object(before, "spread", after, name) if not is_participle else (before, "", after.lstrip())
            )
        if not is_participle:
            return self._with_object(before, "dust", after, name)
        before = re.sub(
            r"(?:(?:,| and) (?=$)|(?:lightly|well|generously)[ -]$)", lambda m: " " * (m[0][0] in ", "), before
        )
        thing = _DUSTED_THING.match(after)
        if thing is None:
            return before, f"dusted with {name}", after
        return before, f"{thing[1].strip()} dusted with {name}", after[thing.end() :]

    def _is_spread_on_food(self, after: str) -> bool:
        """Return True for the words after "butter" in "butter the toast", and False in "butter a cake pan"."""
        words = self._foods.words.stems(re.split(r"[.,;:]", after[:_NEAR])[0])[:_OBJECT_WORDS]
        return bool(self._foods.spans(words)) and not any(map(self._equipment.key, words))

    def _with_object(self, before: str, verb: str, after: str, name: str) -> tuple[str, str, str]:
        end = _END_OF_OBJECT.search(after)
        at = end.start() if end else len(after)
        return before, verb, after if " with " in after[:at] else f"{after[:at]} with {name}{after[at:]}"

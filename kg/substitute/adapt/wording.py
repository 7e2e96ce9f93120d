"""The words that take the place of each mention in a step."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kg.core import Ingredient
from kg.flow.editing import EditedText, FlowText, article_edits
from kg.quantities.spans import Measure, Quantity, QuantityKind
from kg.quantities.writing import TEASPOON_MILLILITERS
from kg.substitute.adapt.swaps import IsClear, NewFood, PlannedSwap
from kg.substitute.adapt.targets import Target
from kg.substitute.amounts import SwapAmount
from kg.substitute.rules import listed
from kg.vocabulary import CG

_BEFORE_NAME = r"of|the|remaining|reserved|more|additional|cold|warm|hot|soft|\w{2,}ed"
_AFTER_AMOUNT = re.compile(rf"\.? ((?:(?:{_BEFORE_NAME}) ){{0,4}})", re.I)
_ARTICLE = re.compile(r"\b(an?) $", re.IGNORECASE)
_CHOICE = re.compile(r"( [a-z]+s)? ?(?:,? or|/|\(or) ?(?:the )?(?:\w+ed )?")
_JOINED = re.compile(r"(?:,? and|,) (?:the )?")
_END_OF_OBJECT = re.compile(r"[.;,:!](?!\d)| \(| and (?=[a-z]+ (?:it|them|the|with|aside|out|in|up|on)\b)| then |\s*$")
_LINKS = "(?:and|or|to|until|with|in|into|for|on|about)"
_DUSTED_THING = re.compile(rf" ((?:(?!{_LINKS}\b)[\w-]+ ?){{1,4}}?)(?=[.,;:]| {_LINKS}\b|$)")
_COUNTED = re.compile(r"\b(?:first|next|last|remaining) $", re.IGNORECASE)
_EACH = re.compile(r"\b(?:an?|each|every|per) $", re.IGNORECASE)
_SINGULAR_AND_PLURAL = (("is", "are"), ("has", "have"), ("turns", "turn"), ("begins", "begin"))
_NEAR = 40
_Pieces = tuple[str, str, str]
"""The text before a mention, the words in its place, and the text after it."""


class MentionWriter:
    """Writes the new foods into sentences, each mention with its own line's swap and amount."""

    def __init__(self, uses: FlowText, swaps: Mapping[str, PlannedSwap], is_clear: IsClear) -> None:
        self._uses, self._kinds, self._foods, recipe = uses, uses.kinds, uses.kinds.foods, uses.flow.recipe
        self._steps, self._swaps, self._is_clear = (*recipe.steps, *recipe.notes), swaps, is_clear
        self._callings, self._here = Counter(swap.called for swap in swaps.values()), Counter[str]()
        """How many swaps are called by each name: in all, and among those that the sentence at hand names."""

    def sentence(self, pieces: Sequence[str], mentions: Sequence[tuple[int, Target]]) -> str:
        """Join the pieces of a sentence with the words for the numbered mentions between them."""
        done, before = "", pieces[0]
        previous: tuple[tuple[str, ...], str] | None = None
        named = {node for _, mention in mentions for node in mention.ingredients if node in self._swaps}
        self._here = Counter(self._swaps[node].called for node in named)
        for (number, mention), piece in zip(mentions, pieces[1:], strict=True):
            swaps = [self._swaps[node] for node in mention.ingredients if node in self._swaps]
            written, after = self._steps[mention.text][mention.start : mention.end], piece
            if not swaps:
                words = written
            elif not mention.is_name:
                before, words = self._recounted(before, swaps), written
            elif self._still_holds(written, mention, swaps):
                is_one = len(mention.ingredients) == 1
                before, words = self._with_amount(before, written, swaps[0]) if is_one else (before, written)
            elif mention.form in ("verb", "participle"):
                before, words, after = self._as_verb(before, written, after, mention, swaps[0])
            else:
                before, words, after = self._as_noun(before, written, after, mention, swaps)
            if swaps and words != written:  # "Heat the oil and butter" is not "the oil and oil".
                before = re.sub(rf"\b{re.escape(words)} and (?:the )?$", "", before)
                after = re.sub(rf"^ and (?:the )?{re.escape(words)}(?= (?:in|over|to|until)\b|[.,;])", "", after)
            companions = (each.measured for swap in swaps if swap.anchor == number for each in swap.companions())
            words = listed(list(dict.fromkeys((words, *companions))))
            is_repeat = bool(swaps) and previous is not None and previous[1].casefold().endswith(words.casefold())
            is_extra = previous and swaps and (previous[0] == mention.ingredients or self._is_unlisted(swaps[0]))
            if choice := is_extra and _CHOICE.fullmatch(before):
                done, after = done + (choice[1] or ""), after.removeprefix(")") if "(" in before else after
            elif not (is_repeat and _JOINED.fullmatch(before)):
                opens = written[:1].isupper() and (done + before).rstrip()[-1:] in ("", ":")
                before = EditedText(before, article_edits(before, len(before), words) if words != written else ()).text
                done += before + (words[:1].upper() + words[1:] if opens else words)
            before, previous = after, (mention.ingredients, words)
        return done + before

    def _is_unlisted(self, swap: PlannedSwap) -> bool:
        return not any(swap.ingredient.id in span.nodes for span in self._uses.spans("line", swap.ingredient.line))

    def _recounted(self, before: str, swaps: Sequence[PlannedSwap]) -> str:
        """Keep "the first 6 ingredients" true when a swap adds or drops a line."""
        found = self._amount_before(before)
        if not found or found[0].kind is not QuantityKind.COUNT or not _COUNTED.search(before[: found[0].start]):
            return before
        count, more = found[0], sum(len(swap.option.parts) + len(swap.additions) - 1 for swap in swaps)
        # A changed line that has several foods becomes one line for each.
        more += sum(len(self._uses.on_line[line]) - 1 for line in {swap.ingredient.line for swap in swaps})
        return f"{before[: count.start]}{count.measure.low + more:g}{before[count.end :]}" if more else before

    def _still_holds(self, written: str, mention: Target, swaps: Sequence[PlannedSwap]) -> bool:
        """Return True if the author's words fit the new food as well: "the oil", "the vegetables", "the slices"."""
        named, swap = mention.named, swaps[0]
        if named is None:
            stems = self._foods.words.stems(written)
            is_own = not self._foods.words_of(swap.ingredient.food).isdisjoint(stems)
            return not is_own and (swap.keeps_food or not self._foods.words["piece_of_food"].within(stems))
        if named in swap.ingredient.alternatives or not self._is_clear(named):
            return False
        return all(each.keeps_food or named.key in self._kinds.of_food(each.main) for each in swaps if each.main)

    def _agreeing(self, words: str, after: str) -> str:
        """Return the words after a new name with their verb in its number: "the mushrooms are", "the tofu is"."""
        last = words.rpartition(" ")[2]
        is_plural = last.endswith("s") and last[:-1] in self._foods.words["used_in_plural"]
        for forms in _SINGULAR_AND_PLURAL:
            after = re.sub(rf"^ {forms[not is_plural]}\b", f" {forms[is_plural]}", after)
        return after

    def _as_noun(self, before: str, written: str, after: str, mention: Target, swaps: list[PlannedSwap]) -> _Pieces:
        if len(mention.ingredients) > 1 and mention.form == "noun":
            return before, self._group(written, mention, swaps), after
        swap, kinds = swaps[0], self._kinds.of_food
        if mention.named and "fat" in kinds(mention.named) and "meat" in kinds(swap.ingredient.food):
            return before, written if swap.alike and not swap.remakes else "oil", after
        words = self._name(swap, written, mention)
        if not swap.keeps_food:
            after = re.sub(rf"^ (?:wash|{re.escape(words.rpartition(' ')[2])})\b", "", after)  # "milk powder"
        if mention.form == "modifier" or after.startswith(" mixture"):
            if not swap.keeps_food and swap.main and after[:2].strip().isalpha():
                name = (swap.rule and swap.rule.called) or swap.option.parts[0].name
                words = name.removesuffix(" mixture").removesuffix(" batter")
            return before, words, after
        if not swap.keeps_food and not before.endswith((" and ", " and the ")):
            after = self._agreeing(words, after)
        return *self._with_amount(before, words, swap), after

    def _group(self, written: str, mention: Target, swaps: Sequence[PlannedSwap]) -> str:
        """Return the names for words that mean several lines, as "the cheeses" do."""
        names = [self._name(swap, written, mention) for swap in swaps if swap.main]
        if not all(swap.keeps_food for swap in swaps):
            names += (self._uses.by_id[node].food.name for node in mention.ingredients if node not in self._swaps)
        return listed(list(dict.fromkeys(names))) or written

    def _name(self, swap: PlannedSwap, written: str, mention: Target) -> str:
        if swap.keeps_food and mention.named not in swap.ingredient.alternatives:
            return self._with_claims(swap, written, mention)
        parts = {key: each for each in swap.new_foods() if each.entry for key in each.entry.keys(CG.standsFor)}
        said = self._foods.words.stems(written)[-1:]
        meant = [each for key, each in parts.items() if key.rpartition("_")[2] in said] or parts.values()
        return listed([each.name for each in meant]) if parts else swap.called

    def _with_claims(self, swap: PlannedSwap, written: str, mention: Target) -> str:
        """Return the author's words for a food that stays, with its claims where the usual kind must not be used."""
        labelled = swap.option.parts[0]
        if not labelled.claims or not (swap.remakes or self._is_unlisted(swap)):
            return written
        # "Vegan cheese" is a food of its own, and so would not read as the vegan parmesan of the list.
        short = self._foods.food(" ".join((*labelled.claims, written)))
        is_other = self._foods.known(short) and short != labelled.food and len(mention.ingredients) == 1
        if is_other or swap.outdates(written) or mention.named is None:
            return swap.called
        opens = self._steps[mention.text][: mention.start].rstrip()[-1:] in ("", ".", ":", "!")
        return " ".join((*labelled.claims, written[0].lower() + written[1:] if opens else written))

    def _amount_before(self, before: str) -> tuple[Quantity, str] | None:
        """Return the quantity with which a text ends, and the words such as "of the" that follow it."""
        for last in self._uses.quantities(before)[-1:]:
            between = _AFTER_AMOUNT.fullmatch(before, last.end)
            if between and last.kind in (QuantityKind.AMOUNT, QuantityKind.COUNT):
                return last, between[1]
        return None

    def _with_amount(self, before: str, words: str, swap: PlannedSwap) -> tuple[str, str]:
        """Put the new food's amount in the place of a number that the step gives for the old one."""
        is_mixture, found = bool(swap.rule and swap.rule.first_step), self._amount_before(before)
        is_shared = is_mixture and self._callings[words] > self._here[words]  # Another line makes the same mixture.
        portion = found and self._portion(found[0].measure, swap.ingredient)
        if not swap.alike and "protein" in self._foods.roles(swap.ingredient.food) and not is_mixture and swap.main:
            if _EACH.search(before):
                one = swap.option.parts[0].name
                return before, one if words != one else f"piece of {words}"
            if found and not found[0].measure.unit and found[0].measure.low >= 1:
                return before, f"piece{'s' * (found[0].measure.low > 1)} of {words}"
        if not found or not portion:
            if not swap.alike and (article := _ARTICLE.search(before)):
                before = before[: article.start()] + ("The " if article[1][0] == "A" else "the ")
            if is_shared and (total := self._total(swap.new_foods())):
                return re.sub(r"\bthe $", "", before), f"{total.words(swap.context.metric)} of the {words}"
            return before, words
        new = swap.new_foods(portion)
        amount = self._total(new) if is_mixture else new[0].amount if new else None
        if amount and amount.unchanged:
            return before, words
        head, kept = before[: found[0].start], found[1]
        is_all = (portion.amount, portion.unit) == (swap.ingredient.amount, swap.ingredient.unit)
        is_part = words != swap.called and swap.rule and swap.rule.parts[0].entry.values(CG.standsFor)
        if amount is None or (is_all and is_mixture and not is_shared) or is_part:
            return head + "the " * (not re.search(r"\b(the|remaining) $", head)), words
        if is_mixture and "of" not in kept.split():
            kept = f"of the {kept}"
        return f"{head}{amount.words(swap.context.metric)} {kept}", words

    def _portion(self, measure: Measure, whole: Ingredient) -> Ingredient | None:
        """Return the part of an ingredient that a step measures out, or None if the words are no measure of it."""
        unit = measure.unit
        is_in_its_unit = measure.unit_name == whole.unit and (unit or measure.low >= 1)
        if not (is_in_its_unit or (unit and unit.is_exact)):
            return None  # "1/2 the cheese" and "a knob of" hold for any food.
        grams, method = self._uses.weights.weigh(whole.food, measure.low, measure.unit_name) or (None, None)
        part = replace(whole, amount=measure.low, max_amount=measure.high, unit=measure.unit_name)
        return replace(part, grams=grams, grams_method=method)

    def _total(self, parts: Sequence[NewFood]) -> SwapAmount | None:
        """Return the volume of a mixture, if all its parts are measured by volume."""
        amounts = filter(None, (part.amount for part in parts))
        sizes = [each.ends[0] * each.unit.milliliters for each in amounts if each.unit and each.unit.milliliters]
        total = SwapAmount((sum(sizes) / TEASPOON_MILLILITERS,), self._uses.units.get("teaspoon"))
        return total if len(sizes) == len(parts) else None

    def _as_verb(self, before: str, written: str, after: str, mention: Target, swap: PlannedSwap) -> _Pieces:
        """Reword "Butter the pan" as "Grease the pan", and "a floured board" as "a board dusted with rice flour"."""
        is_participle, name = mention.form == "participle", swap.called
        action = self._kinds.actions.key(written.casefold().removesuffix("ed"))
        if action == "bread":  # It says what is done, whatever the crumbs are.
            return before, written, after
        if action == "grease":
            is_for_pans = swap.ingredient.job == "greases"
            if not is_for_pans and self._is_spread_on_food(mention):
                return (before, "", after.lstrip()) if is_participle else _with_object(before, "spread", after, name)
            if doubled := re.search(r"\b(?:grease|greased|oil|oiled) (?:or|and) $", before, re.IGNORECASE):
                return before[: doubled.end() - 4].rstrip(), "", after
            if is_for_pans and not (is_participle or after.startswith(" and ") or self._is_unlisted(swap)):
                return _with_object(before, "grease", after, name)
            return before, "greased" if is_participle else "grease", after
        verb = "dust" if "seasoning" not in self._foods.roles(swap.ingredient.food) else "season"
        if not is_participle:
            return _with_object(before, verb, after, name)
        before = re.sub(r"(?:,| and)(?= $)|(?:lightly|well|generously)[ -]$", "", before)
        thing = _DUSTED_THING.match(after)
        words = f"{thing[1].strip() if thing else ''} {verb}ed with {name}"
        return before, words.lstrip(), after[thing.end() if thing else 0 :]

    def _is_spread_on_food(self, verb: Target) -> bool:
        """Return True for the "butter" of "butter the toast", and False for that of "butter a cake pan"."""
        near = self._uses.spans("step", verb.text, verb.end, verb.end + _NEAR)
        return next((span.sense for span in near if span.form == "noun"), None) in ("listed", "unlisted")


def _with_object(before: str, verb: str, after: str, name: str) -> _Pieces:
    at = end.start() if (end := _END_OF_OBJECT.search(after)) else len(after)
    return before, verb, after if " with " in after[:at] else f"{after[:at]} with {name}{after[at:]}"

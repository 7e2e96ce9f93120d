"""Rewrites the method for a set of swaps."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from kg.core import Action, InputError
from kg.flow.editing import Edit, EditedText, FlowText
from kg.flow.uses import sentence_starts
from kg.lexicon.loading import Actions
from kg.substitute.adapt.swaps import OURS, IsClear, PlannedSwap, TextEdit
from kg.substitute.adapt.targets import targets
from kg.substitute.adapt.wording import MentionWriter
from kg.substitute.rules import listed

_FIRST_PLACEHOLDER, _NEAR = 0xF0000, 400
_PLACEHOLDER = re.compile("[\U000f0000-\U000ffffd]")
_RESERVED = re.compile(f"[{OURS}\U000f0000-\U000ffffd]")
_STEP_NUMBER = re.compile(r"\bsteps? \d", re.IGNORECASE)
_AS_SUBJECT = re.compile(r"(?:^\W*|\b(?:until|when|once|while) )(?:the )?$", re.IGNORECASE)
_SENTENCES_AHEAD = {"route": 1, "recipe": 12}
"""By its scope, how far an edit looks past the sentences that name or handle an ingredient."""
_LEAD = r"(?:(?:the|of|some|a|few|little|half|remaining|rest|more|fresh|ground|your|favou?rite|\w+ly|\w{2,}ed) ){0,5}"
_TRAIL = r"(?: (?:leaves|sprigs|pieces|halves|slices))?(?:,? \(?if (?:using|desired|you like)\)?)?"
_CLAUSE_JOINT = re.compile(r"(,? and then |,? then |,? and |; |, )")

Written = list[tuple[int | None, str]]
"""New lines or steps, each with the index of the one that it replaces, if any. One that is dropped is empty."""


class StepRewriter:
    """Holds the steps and notes as sentences, in which a private-use character stands for each target."""

    def __init__(self, uses: FlowText, wanted: Collection[str]) -> None:
        self._uses, self._mentions, recipe = uses, list(targets(uses, wanted)), uses.flow.recipe
        self._steps = [_RESERVED.sub("\ufffd", text) for text in (*recipe.steps, *recipe.notes)]
        self._starts = [(step, at) for step, text in enumerate(self._steps) for at in sentence_starts(text)]
        self._of_ingredient, masks = defaultdict[str, list[int]](list), defaultdict[int, list[Edit]](list)
        """The numbers of each ingredient's mentions."""
        for number, mention in enumerate(self._mentions):
            masks[mention.text].append(Edit(mention.start, mention.end, _placeholder(number)))
            for ingredient in mention.ingredients:
                self._of_ingredient[ingredient].append(number)
        self._sentences: list[str] = []
        for step, text in enumerate(self._steps):
            masked = EditedText(text, masks[step])
            starts = [masked.moved(at, at)[0] for at in sentence_starts(text)]
            self._sentences += (masked.text[start:end] for start, end in pairwise((*starts, None)))

    def objection(self, swap: PlannedSwap) -> str | None:
        """Return why the method cannot be rewritten for a swap, or None if it can."""
        if not swap.main:
            return "a step cannot do without it" if self._omitted(swap, self._sentences) is None else None
        for edit in self._edits(swap):
            if edit.objection and edit.pattern:
                marked = (self._marked(self._sentences[place], swap) for place in self._scope(edit, swap))
                if any(map(edit.pattern.search, marked)):
                    return edit.objection
        return None

    def rewritten(self, swaps: Mapping[str, PlannedSwap], is_clear: IsClear) -> tuple[Written, list[str]]:
        """Return the steps and the notes."""
        sentences, made = list(self._sentences), set[tuple[str, int]]()
        for swap in swaps.values():
            changed = self._edited(swap, sentences, made) if swap.main else self._omitted(swap, sentences) or {}
            for place, text in changed.items():
                sentences[place] = text
        for swap in swaps.values():
            swap.anchor = self._anchor(swap, sentences)
        writer, parts = MentionWriter(self._uses, swaps, is_clear), defaultdict[int, list[str]](list)
        for (step, _), text in zip(self._starts, sentences, strict=True):
            pieces = _PLACEHOLDER.split(text)
            numbers = [ord(each) - _FIRST_PLACEHOLDER for each in _PLACEHOLDER.findall(text)]
            parts[step].append(writer.sentence(pieces, [(n, self._mentions[n]) for n in numbers]))
        texts, count = ["".join(each).strip() for each in parts.values()], len(self._uses.flow.recipe.steps)
        steps: Written = list(enumerate(texts[:count]))
        notes = [new or old for new, old in zip(texts[count:], self._steps[count:], strict=True)]
        first = list(dict.fromkeys(_first_steps(swaps.values()))) if steps else []
        if first and self._uses.method_says(_STEP_NUMBER):
            return [(0, " ".join((*first, steps[0][1]))), *steps[1:]], notes
        return [*((None, text) for text in first), *steps], notes

    def _edits(self, swap: PlannedSwap) -> list[TextEdit]:
        return [e for e in swap.edits if e.scope != "line" and not (e.unless and self._uses.method_says(e.unless))]

    def _edited(self, swap: PlannedSwap, sentences: Sequence[str], made: set[tuple[str, int]]) -> dict[int, str]:
        """Return the changed sentences. `made` collects each edit with its sentence, so that two swaps make it once."""
        edited: dict[int, str] = {}
        for edit in self._edits(swap):
            for place, action in self._long_actions(edit, swap):
                shorter = f"about {edit.most_minutes:g} minutes"
                was = re.compile(rf"(?:about |at least )?{re.escape(action.duration or '')}")
                edited[place] = was.sub(shorter, edited.get(place, sentences[place]), count=1)
            for place in self._scope(edit, swap) if edit.pattern else ():
                before = edited.get(place, sentences[place])
                body = before.rstrip()
                after = edit.applied(self._marked(body, swap)).replace(OURS, "")
                if after != body and (edit.names_food or (edit.iri, place) not in made):
                    made.add((edit.iri, place))
                    edited[place] = after and after + before[len(body) :]
                    if edit.once:
                        break
        return edited

    def _omitted(self, swap: PlannedSwap, sentences: Sequence[str]) -> dict[int, str] | None:
        """Return the sentences without an ingredient, or None if one of them cannot do without it."""
        edited, flow = dict[int, str](), self._uses.flow
        for number in self._of_ingredient[swap.ingredient.id]:
            mention = self._mentions[number]
            if len(mention.ingredients) == 1 and mention.text < len(flow.recipe.steps):
                place = self._sentence_at(mention.text, mention.start)
                spans = self._uses.spans("step", mention.text, mention.start - _NEAR, mention.end + _NEAR)
                foods = {s.words(flow.recipe) for s in spans if s.form == "noun" and s.sense in ("listed", "unlisted")}
                text = edited.get(place, sentences[place])
                if (shorter := _without_mention(text, _placeholder(number), foods, self._uses)) is None:
                    return None
                edited[place] = shorter
        return edited

    def _long_actions(self, edit: TextEdit, swap: PlannedSwap) -> Iterator[tuple[int, Action]]:
        """Yield the cooking that takes longer than the new food needs."""
        bit, uses = self._uses.inside[swap.ingredient.id], self._uses
        for action in uses.flow.actions if edit.most_minutes else ():
            is_long = action.duration and action.minutes and action.minutes[0] > (edit.most_minutes or 0)
            if is_long and uses.inside[action.id] & bit and uses.kind[action.id].cooks:
                yield from ((place, action) for place in self._places([action]))

    def _scope(self, edit: TextEdit, swap: PlannedSwap) -> Sequence[int]:
        """Return the sentences that an edit looks at, in order."""
        places, portions = set(self._named(swap)), self._uses.portions(swap.ingredient)
        for portion in portions if edit.scope != "mention" else ():
            places.update(self._places(portion.own_actions if edit.scope == "own" else portion.actions))
        ahead = _SENTENCES_AHEAD.get(edit.scope, 0)
        return sorted({near for place in places for near in range(place, min(place + ahead + 1, len(self._starts)))})

    def _named(self, swap: PlannedSwap) -> list[int]:
        mentions = (self._mentions[number] for number in self._of_ingredient[swap.ingredient.id])
        return [self._sentence_at(each.text, each.start) for each in mentions]

    def _anchor(self, swap: PlannedSwap, sentences: Sequence[str]) -> int | None:
        """Return the mention at which an ingredient is first cooked or mixed, where its companions join it."""
        uses, numbers = self._uses, self._of_ingredient[swap.ingredient.id]
        own = uses.portions(swap.ingredient)[0].own_actions
        joining = next((each for each in own if uses.kind[each.id].cooks), own[-1] if own else None)
        start = next(self._places([joining] if joining else []), 0)
        nouns = []
        for place, number in zip(self._named(swap), numbers, strict=True):
            mention, (before, is_there, _) = self._mentions[number], sentences[place].partition(_placeholder(number))
            is_put_in = is_there and mention.text < len(uses.flow.recipe.steps) and not _AS_SUBJECT.search(before)
            if is_put_in and mention.form == "noun" and mention.is_name:
                nouns.append((place > start, abs(place - start), number))
        return min(nouns)[2] if nouns else None

    def _marked(self, text: str, swap: PlannedSwap) -> str:
        def mark(found: re.Match[str]) -> str:
            mention = self._mentions[ord(found[0]) - _FIRST_PLACEHOLDER]
            is_name = mention.form in ("noun", "modifier") and mention.is_name
            return OURS * bool(is_name and swap.ingredient.id in mention.ingredients) + found[0]

        return _PLACEHOLDER.sub(mark, text)

    def _places(self, actions: Iterable[Action]) -> Iterator[int]:
        return (self._sentence_at(each.step, each.span[0]) for each in actions if each.step is not None and each.span)

    def _sentence_at(self, step: int, offset: int) -> int:
        return bisect_right(self._starts, (step, offset)) - 1


def _first_steps(swaps: Iterable[PlannedSwap]) -> Iterator[str]:
    """Yield the steps that prepare mixtures, and that place an added food which no mention can carry."""
    batches = Counter[str]()
    for swap in swaps:
        names = [each.measured for each in swap.new_foods()]
        rule, extra = swap.rule, swap.companions()
        if rule and rule.first_step:
            try:
                step = re.sub(r"\{(\d)\}", lambda found: names[int(found[1])], rule.first_step)  # noqa: B023
            except IndexError:
                raise InputError(f"The cg:firstStep of <{rule.iri}> names a part that it lacks.") from None
            batches[step] += 1
            yield step if batches[step] == 1 else f"For batch {batches[step]}, {step[0].lower()}{step[1:]}"
        if extra and swap.anchor is None:
            yield f"Mix the {swap.called} with {listed([each.measured for each in extra])}."


def _placeholder(number: int) -> str:
    return chr(_FIRST_PLACEHOLDER + number)


def _without_mention(sentence: str, placeholder: str, foods: Collection[str], uses: FlowText) -> str | None:
    """Return a sentence without the food at `placeholder`, or None if no sound sentence is left.

    The food is taken from a list ("the salt, nuts and sugar"), or its clause goes ("then stir in the nuts").
    `foods` are the words near it that name other foods.
    """
    if placeholder not in sentence:
        return sentence
    if not (item := re.search(rf"(?<!\w){_LEAD}{placeholder}{_TRAIL}", sentence, re.IGNORECASE)):
        return None
    amounts = uses.quantities(sentence[: item.start()])
    start = next((each.start for each in amounts[-1:] if each.end + 1 == item.start()), item.start())
    before = re.sub(rf"(?<!\w){_LEAD}$", "", sentence[:start], flags=re.IGNORECASE)
    after, actions = sentence[item.end() :], uses.kinds.actions

    def has_food(text: str) -> bool:
        return any(food in text for food in foods) or bool(_PLACEHOLDER.search(text))

    def is_item(text: str) -> bool:
        """Return True if the text opens with a food, and not with a verb."""
        opening = _CLAUSE_JOINT.split(text.strip())[0].split()[:6]
        is_verb = opening and actions.key(opening[0]) and opening[0] not in foods
        return not is_verb and has_food(" ".join(opening))

    joint, following = re.search(r"(,? (?:and|or)|,) $", before), re.match(r"(,? (?:and|or)|,) ", after)
    if joint and has_food(before):
        head = before[: joint.start()]
        if joint[1] != "," and (comma := re.search(r", (?=[^,;]*$)", head)) and is_item(head[comma.end() :]):
            is_list = has_food(head[: comma.start()].rpartition(",")[2])
            head = f"{head[: comma.start()]} and {head[comma.end() :]}" if is_list else head
        return head + after
    if following and is_item(after[following.end() :]):
        return before + after[following.end() :]
    return _without_clause(before, after, has_food(_CLAUSE_JOINT.split(before)[-1]), actions)


def _without_clause(before: str, after: str, has_other_food: bool, actions: Actions) -> str | None:
    """Drop the clause whose verb does nothing but add, scatter or prepare the food."""
    earlier, later = _CLAUSE_JOINT.split(before), _CLAUSE_JOINT.split(after, maxsplit=1)
    verbs = [key for word in earlier[-1].split()[:2] if (key := actions.key(word))]
    only_adds = any(actions.is_a(key, kind) for key in verbs for kind in ("top", "season", "serve"))
    only_handles = any(actions.is_a(key, kind) for key in verbs for kind in ("add", "mix", "cut", "toast"))
    if not (only_adds or (only_handles and not has_other_food and len(later[0].split()) < 8)):
        return None
    if len(earlier) > 1:
        return "".join(earlier[:-2]) + ("".join(later[1:]) or re.sub(r"^.*?(?=[.!]?\s*$)", "", later[0], count=1))
    rest = "".join(later[2:])
    if rest and not actions.key(rest.split()[0].strip(".,")):
        return "" if only_adds and len(rest.split()) < 4 else None
    return rest[:1].upper() + rest[1:]

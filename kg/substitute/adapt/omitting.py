"""Takes a food out of a sentence."""

import re
from collections.abc import Collection

from kg.lexicon.kinds import Actions
from kg.lexicon.loading import Lexicon
from kg.quantities.reading import Quantities

_ANY_MENTION = "[\U000f0000-\U000ffffd]"
_LEAD = r"(?:(?:the|of|some|a|few|little|half|remaining|rest|more|fresh|ground|your|favou?rite|\w+ly|\w{2,}ed) ){0,5}"
_TRAIL = r"(?: (?:leaves|sprigs|pieces|halves|slices))?(?:,? \(?if (?:using|desired|you like)\)?)?"
_CLAUSE_JOINT = re.compile(r"(,? and then |,? then |,? and |; |, )")


def without_mention(sentence: str, placeholder: str, foods: Collection[str], lexicon: Lexicon) -> str | None:
    """Return a sentence without the food at `placeholder`, or None if no sound sentence is left.

    The food is taken from a list ("the salt, nuts and sugar"), or its clause goes ("then stir in the nuts").
    `foods` are the words of its step that name other foods.
    """
    if placeholder not in sentence:
        return sentence
    item = re.compile(rf"(?<!\w){_LEAD}{placeholder}{_TRAIL}", re.IGNORECASE).search(sentence)
    if item is None:
        return None
    amounts = lexicon.view(Quantities).read(sentence[: item.start()])
    start = next((each.start for each in amounts[-1:] if each.end + 1 == item.start()), item.start())
    before = re.sub(rf"(?<!\w){_LEAD}$", "", sentence[:start], flags=re.IGNORECASE)
    after, actions = sentence[item.end() :], lexicon.view(Actions)

    def has_food(text: str) -> bool:
        return any(food in text for food in foods) or bool(re.search(_ANY_MENTION, text))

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

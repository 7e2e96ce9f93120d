"""Tell what one line of a hand-kept recipe looks like: a heading, an ingredient, a step, or clutter."""

import re
from difflib import get_close_matches
from enum import Enum, auto
from functools import lru_cache

from kg.foods.names import Foods
from kg.foods.units import Units
from kg.lexicon.loading import Actions, Equipments, load_lexicon
from kg.lexicon.words import OrdinaryWords, WordLists
from kg.readers import facts, fields, keys
from kg.readers.keys import LINES


class Section(Enum):
    """A part of a recipe's text."""

    OPENING = auto()
    INGREDIENTS = auto()
    STEPS = auto()
    NOTES = auto()
    EQUIPMENT = auto()
    NUTRITION = auto()
    OTHER = auto()


MAIN_SECTIONS = (Section.INGREDIENTS, Section.STEPS)


class Look(Enum):
    """What a line looks like by itself."""

    CLUTTER = auto()
    FACT = auto()  # "Serves 4"
    NOTE = auto()  # "Tip: chill the dough"
    AMOUNT = auto()  # "2 eggs"
    NAME = auto()  # A few words that name a food.
    SHORT = auto()  # A few words that name none.
    ORDER = auto()  # "Beat the eggs"
    PROSE = auto()


LISTED = (Look.AMOUNT, Look.NAME, Look.SHORT)
LABELS = (Look.NAME, Look.SHORT)
SENTENCES = (Look.ORDER, Look.PROSE)

_HEADINGS = {Section[name.upper()]: keys.any_of(patterns) for name, patterns in keys.PHRASES["headings"].items()}
_MISSPELT = {word: Section[name.upper()] for word, name in keys.PHRASES["misspelt"].items()}
_CONTROL = re.compile(rf"\W*+(?:{LINES['controls'].pattern})(?![a-z])\W*+", re.I)
GREETING, SIGN_OFF, COLLECTION = LINES["greetings"], LINES["sign_offs"], LINES["collections"]
_NOT_WORDS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|^:[a-z_-]+:|:[a-z_-]+:$|^\W*(?:\d{1,2}|[ivx]{1,3})[.)] |[\W_]")
_BRACKETED = re.compile(r"(?:[\[({<]|[-=~]{2,9}) ?([^\W\d][^\[\]()@/\d]{1,60}?(?: \d)?):? ?(?:[\])}>]|[-=~]{2,9}):?")
_CLAUSE = LINES["clauses"]
_PREPOSITIONS = ("in", "into", "for", "over", "on", "at", "about", "with", "through", "a")
_WORD = re.compile(r"[^\W\d_¼-¾⅐-⅞]+")
_LONGEST_ITEM = 16
"""Words in an ingredient line that has no amount."""
_SEEN = 200
"""Characters of a line that are looked at."""


def is_unit(word: str) -> bool:
    """Return True for "g", "cups" or "pinches"."""
    return (name := word.lower().rstrip(".")) != "in" and load_lexicon().view(Units).get(name) is not None


def foods_in(line: str) -> set[str]:
    """Return the keys of the lexicon's foods that a text names."""
    return {span.food.key for span in load_lexicon().view(Foods).find(line)}


def food_names_in(line: str) -> list[str]:
    """Return the words by which a text names the lexicon's foods."""
    return [line[span.start : span.end] for span in load_lexicon().view(Foods).find(line)]


def names_food(line: str) -> bool:
    """Return True if the start of a line names a food of the lexicon."""
    return bool(foods_in(line[:_SEEN]))


def is_known(word: str) -> bool:
    """Return True for the name of a food, or an ordinary word of recipes."""
    lexicon = load_lexicon()
    return names_food(word) or all(map(lexicon.view(OrdinaryWords).has, lexicon.view(WordLists).stems(word)))


def names_food_plainly(line: str) -> bool:
    """Return True if a line names a food in lower case, and so not as a person's name or a title: "Ann Bacon"."""
    return any(name[0].islower() for name in food_names_in(line))


def names_equipment(line: str) -> bool:
    """Return True if a line ends with a tool, as "2 cake pans" does."""
    last = _WORD.findall(line.partition("(")[0].partition(",")[0].lower())[-1:]
    return any({word, word.removesuffix("s")} & load_lexicon().view(Equipments).labels.keys() for word in last)


def heading_words(heading: str) -> str:
    """Return a heading in lower case, without its number, punctuation or words in brackets."""
    words = _NOT_WORDS.sub(" ", heading.lower().strip()).split()
    return "".join(words) if len(words) > 4 and all(len(word) == 1 for word in words) else " ".join(words)


@lru_cache(4096)
def section_named(heading: str) -> Section | None:
    """Return the section that a heading such as "Ingredients (serves 4):" or "Ingrediants" opens."""
    if len(heading) > 100 or (heading.endswith((".", "?")) and heading.count(" ") > 3):
        return None
    words = heading_words(heading)
    if named := next((section for section, pattern in _HEADINGS.items() if pattern.fullmatch(words)), None):
        return named
    if re.fullmatch(r"(?:\w+ ){1,3}ingredients", words):
        return None if is_order(words) or not words[0].isalpha() or heading.endswith(".") else Section.INGREDIENTS
    alike = [word for word in _MISSPELT if abs(len(word) - len(words)) <= 2 and word[0] == words[:1].replace("e", "i")]
    return next((_MISSPELT[word] for word in get_close_matches(words, alike, 1, 0.8)), None) if alike else None


def opens_main_section(heading: str) -> bool:
    """Return True for a heading of the ingredients or of the steps."""
    return section_named(heading) in MAIN_SECTIONS


def names_part(heading: str) -> bool:
    """Return True if a heading can only be that of a part of a dish: "Topping", "For the pastry"."""
    words = heading_words(heading).removeprefix("the ")
    return bool(LINES["parts"].fullmatch(words)) or (words.count(" ") < 2 and all(map(is_part_word, words.split(" "))))


def unbracketed(line: str) -> str:
    """Return "Crust:" for "[Crust]", "(Crust)" or "-- Crust --", and any other line as it is."""
    found = _BRACKETED.fullmatch(line)
    is_aside = found and line[0] == "(" and not (found[1][0].isupper() and is_part_word(found[1].split()[-1]))
    return f"{found[1]}:" if found and not is_aside else line


def is_part_word(word: str) -> bool:
    """Return True for "sauce" or "toppings"."""
    return word.lower() in keys.PARTS or word.lower().removesuffix("s") in keys.PARTS


def is_control(line: str) -> bool:
    """Return True if a line is only a page's buttons and labels, such as "1x 2x 3x" or "Print Recipe"."""
    end = 0
    while end < len(line) < _SEEN and (found := _CONTROL.fullmatch(line, end) or _CONTROL.match(line, end)):
        end = found.end()
    return end == len(line)


def is_measured(line: str) -> bool:
    """Return True if a line starts with what may be an amount."""
    return bool(LINES["amounts"].match(line))


def is_only_measure(text: str) -> bool:
    """Return True for "2", "1.5 tbsp" or "a pinch"."""
    words = _WORD.findall(text.lower())
    return len(text) < 30 and is_measured(text) and all(word in ("a", "x", "to") or is_unit(word) for word in words)


def has_unit(line: str) -> bool:
    """Return True if a line starts with an amount and a unit."""
    return is_measured(line) and any(map(is_unit, _WORD.findall(line[:40])[: 2 if line[0].isnumeric() else 4]))


def is_sentence(line: str) -> bool:
    """Return True if a line is written as a sentence."""
    words = line.partition("(")[0].count(" ") + 1
    return words > _LONGEST_ITEM or (line.endswith((".", "!", "?")) and line.count(" ") > 1)


def is_order(line: str) -> bool:
    """Return True if a line tells the cook what to do: "Mix well", "2 Butter the tin"; not "Brown sugar"."""
    text = line[:_SEEN].lower()
    if fronted := LINES["fronted"].match(text):
        return is_order(fronted[1])
    text = LINES["adverbs"].sub("", text)
    words = text.replace(",", " ").rstrip(".!:").split()
    actions, foods = load_lexicon().view(Actions), load_lexicon().view(Foods)
    verb, *rest = (words[1:] if words and words[0].isdigit() else words) or [""]
    if verb not in actions.labels and verb not in ("let", "allow", "preheat", "repeat"):
        return False
    if rest[:1] in (["the"], ["it"], ["them"], ["everything"], ["until"]):
        return True
    if line.endswith(".") and LINES["verbs_with_objects"].match(text) and not is_measured(text):
        return True
    is_leading = rest[:1] and rest[0] in _PREPOSITIONS  # "Warm in a pan", but "Warm water" and "Oil for frying".
    describes_food = (foods.idle_positions((verb,)) and not is_leading) or any(not f.start for f in foods.find(text))
    return rest[:1] != ["of"] and not describes_food and not is_measured(text) and not (is_unit(verb) and len(rest) < 3)


@lru_cache(4096)
def look(line: str) -> Look:
    """Return what a line looks like."""
    if is_control(line) or (len(line) < 300 and LINES["credits"].fullmatch(line.strip("-—_ "))):
        return Look.CLUTTER
    if facts.stated_in(line):
        return Look.FACT
    if _is_note(line):
        return Look.NOTE
    if is_order(line) or _leads_to_order(line):
        return Look.ORDER
    if _has_amount(line):
        return Look.AMOUNT
    head = re.split(r"[(,;]| [-–—] ", line[:_SEEN], maxsplit=1)[0]
    is_clause = head.count(" ") > 2 and _CLAUSE.search(head)
    if is_clause or (is_sentence(line) and (line.count(" ") > 8 or " the " in head or not names_food(head))):
        return Look.PROSE
    return Look.NAME if names_food(line) else Look.SHORT


def _leads_to_order(line: str) -> bool:
    """Return True for "Cream butter. Add eggs." or "One at a time, add the eggs."."""
    if not is_measured(line):
        return ". " in line[:60] and is_order(line.partition(". ")[0] + ".")
    head, rest = [*re.split(r"[,.] ", line[:_SEEN], maxsplit=1), ""][:2]
    return head.count(" ") > 1 and is_sentence(line) and is_order(rest) and not names_food(head) and not has_unit(head)


def _is_note(line: str) -> bool:
    label, *rest = re.split(r":| [-–—] |(?<=P\.S\.)|(?<=N\.B\.)", line[:_SEEN], maxsplit=1)
    is_label = section_named(label) in (Section.NOTES, Section.EQUIPMENT) or keys.plain(label)[:7] == "comment"
    return bool((is_label and rest) or re.match(r"\*{1,3} ?[A-Z].{20}|P\.?S\b|N\.?B\b", line))


def _has_amount(line: str) -> bool:
    head = re.split(r"[(;]|, |\. | [-–—] ", line[:_SEEN], maxsplit=1)[0]
    if not is_measured(line):
        last = LINES["amounts_last"].fullmatch(line)
        return bool(last and (not last[1] or is_unit(last[1])) and names_food(line) and not _CLAUSE.search(head))
    is_long = head.count(" ") > _LONGEST_ITEM and (line.endswith(".") or not has_unit(line))
    if LINES["other_numbers"].match(line) or is_long or (_CLAUSE.search(head) and is_sentence(line)):
        return False
    is_article = line[:3].lower().startswith(("a ", "an "))
    if not line[0].isnumeric() and line.endswith((".", "!")) and line.count(" ") > 10 and _CLAUSE.search(line):
        return False  # "A small bowl of peas, shining with butter, is what we eat."
    return (has_unit(line) and not is_only_measure(line)) or (not is_article and names_food(line[:80]))


def may_head(line: str) -> bool:
    """Return True if a line in bold is a heading for that."""
    return 0 < len(line) < 100 and not line.endswith(".") and look(line) not in (Look.AMOUNT, Look.FACT, Look.NOTE)


def is_remark(line: str) -> bool:
    """Return True if a line only says more about the ingredient above it: "thinly sliced"."""
    is_tail = line[:1].islower() and not line.startswith(("for ", "to "))
    return is_tail and fields.is_remark(line) and not names_food(line)


def is_bare_ingredient(line: str) -> bool:
    """Return True for "Fresh basil" or "Oil, for frying"; not for "Creamy egg dish" or "Best with toast"."""
    head = re.split(r"[,(]| (?:for|to|as) ", line[:_SEEN], maxsplit=1)[0].strip()
    return " with " not in head and any(map(head.endswith, food_names_in(head)))


def may_be_chapter(title: str, line: str) -> bool:
    """Return True if the line below a title may name the dish: "Leek soup" below "Soups", "Brownies" below "Mum"."""
    foods, last = load_lexicon().view(Foods), title.lower().rpartition(" ")[2]
    if COLLECTION.fullmatch(title) or last.removesuffix("s") == line.lower().rpartition(" ")[2].removesuffix("s"):
        return True
    return not names_food(title) and line.endswith("s") and foods.is_compound(foods.food(line))


def is_capitalised(text: str) -> bool:
    """Return True for "Leek Soup", "Mac and Cheese" or "LEEK SOUP"."""
    words = [word for word in text.split() if word[0].isalpha()]
    is_long_capital = all(word[0].isupper() or len(word) < 5 for word in words)
    return bool(words) and words[0][0].isupper() and words[-1][0].isupper() and is_long_capital

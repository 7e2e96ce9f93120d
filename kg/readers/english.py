"""Whether a recipe is in English. It takes evidence to refuse one: short and odd recipes always pass.

A language identifier (py3langid) takes a second to load, and takes an English list of foreign foods for Javanese.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from kg.core.recipe import Recipe
from kg.foods.names import Foods
from kg.lexicon.kinds import Actions
from kg.lexicon.loading import load_lexicon

_WORD = re.compile(r"[^\W\d_]+")
_LAST_LATIN_LETTER = "\u024f"
_SAMPLE = 1_500
_FOREIGN_WORDS = 3
"""Different words of one other language, of which English has borrowed none."""
_PROSE_WORDS = 30
"""So many different words of steps are never written in English without one of its commonest."""
_SENTENCE_WORDS = 8
"""Nor are so many without either one of those or a verb of the kitchen."""


def other_language(recipe: Recipe) -> str | None:
    """Return the language that a recipe seems to be in, or None for English."""
    steps = " ".join(recipe.steps)[:_SAMPLE].lower()
    if " the " in steps and " and " in steps:
        return None
    lines = " ".join(recipe.ingredients)[:_SAMPLE].lower()
    if language := named_language(f"{lines} {steps}"):
        return language
    step_words = set(_WORD.findall(steps))
    english = len(step_words.union(_WORD.findall(lines)) & _markers()["English"])
    is_unlike = len(step_words) >= (_PROSE_WORDS * (english + 1) if english else _SENTENCE_WORDS)
    return "another language" if is_unlike and not _has_kitchen_words(step_words) else None


def named_language(text: str) -> str | None:
    """Return the language or the script, other than English, that a text has several common words of."""
    words = set(_WORD.findall(text[: 2 * _SAMPLE].lower()))
    counts = {language: len(words & markers) for language, markers in _markers().items()}
    english = counts.pop("English")
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] >= max(_FOREIGN_WORDS, 2 * english + 1):
        return likeliest
    other_script = sum(word[0] > _LAST_LATIN_LETTER and word.isalpha() for word in words)
    return "another script" if other_script >= max(2, 0.7 * len(words), 5 * english) else None


def _has_kitchen_words(words: set[str]) -> bool:
    """Return True if one word in twelve is a verb of the kitchen, or one in four a verb or a food."""
    lexicon = load_lexicon()
    verbs = words.intersection(lexicon.view(Actions).labels)
    foods = {word for word in words if lexicon.view(Foods).find(word)}
    return 12 * len(verbs) >= len(words) or 4 * len(verbs | foods) >= len(words)


@cache
def _markers() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))
    return {language: frozenset(words.split()) for language, words in lists.items()}

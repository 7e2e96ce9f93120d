"""What every recipe must pass, whatever its format. It takes evidence to refuse one as not English."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from kg.core import InputError, Recipe, Unread
from kg.foods.names import Foods
from kg.lexicon.loading import Actions, load_lexicon
from kg.readers import facts, keys, limits

_ACCENTED = re.compile(r"\w[\u0300-\u036f]{1,4}")
_MARKERS = {language: frozenset(words.split()) for language, words in keys.table("languages").items()}
"""A language identifier (py3langid) takes a second to load, and takes an English list of foreign foods for Javanese."""
_WORD = re.compile(r"[^\W\d_]+")
_LAST_LATIN_LETTER = "\u024f"
_SAMPLE = 1_500
_FOREIGN_WORDS = 3
"""Different words of one other language, of which English has borrowed none."""
_PROSE_WORDS = 30
"""So many different words of steps are never written in English without one of its commonest."""
_SENTENCE_WORDS = 8
"""Nor are so many without either one of those or a verb of the kitchen."""


def storable(text: str) -> str:
    """The text with a space for each NUL and U+FFFD for each lone surrogate, so that offsets into it still hold."""
    if text.isascii() and "\0" not in text:
        return text
    return re.sub("[\ud800-\udfff]", "\ufffd", text.replace("\0", " "))


def composed(text: str) -> str:
    """The text with each accent joined to its letter. macOS writes them apart, which would make it another recipe.

    Letter by letter, because normalising a long run of accents takes quadratic time.
    """
    return text if text.isascii() else _ACCENTED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)


def admit(recipe: Recipe, file: str | None = None) -> Recipe:
    """The recipe, fit to parse and store, or an `InputError` that says why it is not."""
    for name in ("ingredients", "steps", "tags", "notes", "cuisines", "categories"):
        texts = getattr(recipe, name)
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError(f'"{name}" must be a list of strings')
    limits.check(recipe)
    if recipe.description and len(recipe.description) > limits.RECIPE_LENGTH:
        recipe = replace(recipe, notes=(recipe.description, *recipe.notes))
    texts = ("url", "description", "author", "image", "date_published", "license")
    details: dict[str, Any] = {name: _detail(getattr(recipe, name)) for name in texts}
    for name in ("tags", "cuisines", "categories"):
        details[name] = tuple(dict.fromkeys(filter(None, map(_detail, getattr(recipe, name)[: limits.INGREDIENTS]))))
    recipe = replace(
        recipe,
        **details,
        ingredients=tuple(map(_clean, recipe.ingredients)),
        steps=tuple(map(storable if recipe.marks else _clean, recipe.steps)),
        title=_clean(recipe.title),
        id=recipe.id and storable(recipe.id),
        file=file and storable(file),
        servings=_detail(_servings(recipe)),
        step_images=tuple((step, storable(image)) for step, image in recipe.step_images[: limits.STEPS]),
        notes=tuple(filter(None, map(_clean, recipe.notes))),
        unread=tuple(Unread(storable(piece.place), _clean(piece.text)) for piece in recipe.unread),
        doubts=tuple(map(storable, recipe.doubts[: limits.STEPS])),
        sub_recipes=tuple(replace(one, target=_clean(one.target), name=_clean(one.name)) for one in recipe.sub_recipes),
        published_nutrition=tuple((name, storable(figure)) for name, figure in recipe.published_nutrition),
    )
    name = repr(recipe.title[:80]) if recipe.title else "the recipe"
    if not any(character.isalpha() for line in recipe.ingredients for character in line):
        raise InputError(f"{name} has no ingredients")
    if language := other_language(recipe):
        raise InputError(f"{name} is not in English: it seems to be in {language}")
    return recipe


def _servings(recipe: Recipe) -> str | None:
    """Return the stated servings. If there are none, or only a yield such as "1 loaf", the text may give them."""
    stated = recipe.servings or ""
    if stated and not keys.LINES["single_yields"].fullmatch(stated):
        return stated
    unread = (piece.text for piece in recipe.unread)
    found = facts.servings_among((recipe.title, recipe.description or "", *recipe.notes, *unread, *recipe.steps))
    if not stated or not found:
        return stated or found
    return f"{found} servings ({stated})" if found[-1].isdigit() and found not in stated else stated


def _clean(text: str) -> str:
    return composed(storable(text))


def _detail(text: str | None) -> str | None:
    """A recipe is not refused for a detail that is too long, such as a photo written out as a data URL."""
    return _clean(text).strip() or None if text and len(text) <= limits.RECIPE_LENGTH else None


def other_language(recipe: Recipe) -> str | None:
    """Return the language that a recipe seems to be in, or None for English."""
    steps = " ".join(recipe.steps)[:_SAMPLE].lower()
    if " the " in steps and " and " in steps:
        return None
    lines = " ".join(recipe.ingredients)[:_SAMPLE].lower()
    if language := named_language(f"{lines} {steps}"):
        return language
    step_words = set(_WORD.findall(steps))
    english = len(step_words.union(_WORD.findall(lines)) & _MARKERS["English"])
    if len(step_words) < (_PROSE_WORDS * (english + 1) if english else _SENTENCE_WORDS):
        return None
    verbs = step_words.intersection(load_lexicon().view(Actions).labels)
    foods = set(filter(load_lexicon().view(Foods).find, step_words))
    return "another language" if max(12 * len(verbs), 4 * len(verbs | foods)) < len(step_words) else None


def named_language(text: str) -> str | None:
    """Return the language or the script, other than English, that a text has several common words of."""
    words = set(_WORD.findall(text[: 2 * _SAMPLE].lower()))
    counts = {language: len(words & markers) for language, markers in _MARKERS.items()}
    english = counts.pop("English")
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] >= max(_FOREIGN_WORDS, 2 * english + 1):
        return likeliest
    other_script = sum(word[0] > _LAST_LATIN_LETTER and word.isalpha() for word in words)
    return "another script" if other_script >= max(2, 0.7 * len(words), 5 * english) else None

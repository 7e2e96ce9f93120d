"""What every recipe must pass, whatever its format."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

from kg.core.errors import InputError
from kg.core.recipe import Recipe, Unread
from kg.readers import facts, limits
from kg.readers.english import other_language

_DETAILS = ("url", "description", "author", "image", "date_published", "license")
_ACCENTED = re.compile(r"\w[\u0300-\u036f]{1,4}")
_ONE_THING = re.compile(r"[12] (?!.*(?:serv|portion|person|people)).*", re.I)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """The text with a space for each NUL and U+FFFD for each lone surrogate, so that offsets into it still hold."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub(lambda found: " " if found[0] == "\0" else "\ufffd", text)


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
    details: dict[str, Any] = {name: _detail(getattr(recipe, name)) for name in _DETAILS}
    details |= {name: _names(getattr(recipe, name)) for name in ("tags", "cuisines", "categories")}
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
    if stated and not _ONE_THING.fullmatch(stated):
        return stated
    unread = (piece.text for piece in recipe.unread)
    found = facts.servings_among((recipe.title, recipe.description or "", *recipe.notes, *unread, *recipe.steps))
    if not stated or not found:
        return stated or found
    return f"{found} servings ({stated})" if found[-1].isdigit() and found not in stated else stated


def _clean(text: str) -> str:
    return composed(storable(text))


def _names(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_detail, names[: limits.INGREDIENTS]))))


def _detail(text: str | None) -> str | None:
    """A recipe is not refused for a detail that is too long, such as a photo written out as a data URL."""
    return _clean(text).strip() or None if text and len(text) <= limits.RECIPE_LENGTH else None

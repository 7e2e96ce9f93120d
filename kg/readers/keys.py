"""The words by which files are read: names in `keys.toml`, patterns in `phrases.toml`, and `formats.toml`."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any


def table(name: str) -> dict[str, Any]:
    """Return a TOML file of this package."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def any_of(patterns: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.I)


_NAMES, PHRASES, FILES = table("keys"), table("phrases"), table("formats")
LINES = {name: any_of(patterns) for name, patterns in PHRASES["lines"].items()}
UNIT_CODES: dict[str, str] = _NAMES["unit_codes"]
_ASIDE = re.compile(r"^schema:|\([^()]*\)|[\W_]")
PARTS: list[str] = _NAMES["parts"].split()
"""The words for a part of a dish."""
WORD_STYLES: str = _NAMES["word_styles"]
OTHERS = {kind: set(names.split()) for kind, names in _NAMES["others"].items()}

SPELLINGS: dict[str, list[str]] = {field: names.split() for field, names in _NAMES["fields"].items()}
"""The names of each field, best first."""
NUTRIENT_UNITS: dict[str, str] = {nutrient: names.split()[0] for nutrient, names in _NAMES["nutrients"].items()}

ONE_INGREDIENT = ("ingredient", "ingredientname")
COLUMNS: dict[str, list[str]] = {column: names.split() for column, names in _NAMES["columns"].items()}
HEADERS = {field: names for field, names in (SPELLINGS | COLUMNS).items() if field not in ("ignored", "settings")}
"""The fields that a column may be given to."""
_RANKS = {name: rank for names in SPELLINGS.values() for rank, name in enumerate(names)}
_FIELDS = {name: nutrient for nutrient, names in _NAMES["nutrients"].items() for name in names.split()[1:]}
_FIELDS |= {name: field for field, names in SPELLINGS.items() for name in names}


@lru_cache(4096)
def plain(key: str) -> str:
    """Return a key in lower case, without spaces, punctuation or words in brackets."""
    return _ASIDE.sub("", unicodedata.normalize("NFKC", key).casefold()) if len(key) <= 100 else ""


def field_named(key: str) -> str | None:
    """Return the field, or the schema.org nutrient, that a key stands for."""
    return _FIELDS.get(plain(key))


def column_named(header: str) -> str | None:
    """Return "amount", "unit" or "group" for the header of such a column."""
    name = re.sub(r"(?:for|serves|per)?\d+[a-z]+$|(?:for|serves)\d+$|per[a-z]+$", "", plain(header))  # "Amount for 4"
    return next((column for column, names in COLUMNS.items() if name in names), None)


def rank(key: str) -> int:
    """Return how good a name of its field a key is; 0 is the best."""
    return _RANKS.get(plain(key), 0)


def is_part_list(key: str) -> bool:
    """Return True if a key names the ingredients of a part of the dish: "Topping ingredients", "sauce_ingredients"."""
    return "ingredient" in (name := plain(key)) and any(part in name for part in PARTS)

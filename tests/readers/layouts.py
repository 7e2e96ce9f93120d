"""One recipe as people keep it, in many layouts."""

import re
from pathlib import Path

_PARTS = re.split(r"(?m)^==> (.*) <==\n", Path(__file__).with_name("layouts.txt").read_text(encoding="utf-8"))
LAYOUTS = dict(zip(_PARTS[1::2], _PARTS[2::2], strict=True))
LINES = ("4 carrots, sliced", "2 tbsp butter", "1 l stock", "salt")
STEPS = ("Fry the carrots in the butter.", "Add the stock and simmer for 20 minutes.", "Season and blend.")
SOUP = ("carrot soup", LINES, STEPS)


def essentials(recipe):
    """The title, the lines that are no headings, and the steps."""
    return recipe.title.lower(), tuple(line for line in recipe.ingredients if not line.endswith(":")), recipe.steps

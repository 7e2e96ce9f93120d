"""Write real recipes out as people type them, and count how many are read back whole.

python benchmarks/reading.py RECIPES.jsonl.gz --skip 250 --count 300
"""

import argparse
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from kg.core.recipe import Recipe
from kg.readers import read, read_text


def layouts(recipe: Recipe) -> dict[str, str]:
    """Return a recipe's text in each layout."""
    title = " ".join(recipe.title.split())
    lines, steps = ([" ".join(text.split()) for text in part] for part in (recipe.ingredients, recipe.steps))
    listed, method = "\n".join(lines), "\n".join(steps)
    bullets = "\n".join(f"- {line}" for line in lines)
    numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    wrapped = "\n\n".join(textwrap.fill(step, 70, break_on_hyphens=False) for step in steps)
    return {
        "Markdown with headings": f"# {title}\n\n## Ingredients\n{bullets}\n\n## Method\n{numbered}",
        "Markdown without": "\n\n".join([f"# {title}", bullets, *steps]),
        "text with headings": f"{title}\n\nIngredients\n{listed}\n\nDirections\n{method}",
        "text without": f"{title}\n\n{listed}\n\n{method}",
        "text with no empty line": f"{title}\n{listed}\n{method}",
        "text wrapped at 70 columns": f"{title}\n\n{listed}\n\n{wrapped}",
        "text, double-spaced": "\n\n".join([title, *lines, *steps]),
    }


def letters(*texts: str) -> str:
    """Return the texts as one run of letters."""
    return re.sub(r"[\W\d_]", "", "".join(texts)).lower()


def is_whole(found: Sequence[object], recipe: Recipe) -> bool:
    """Return True if one recipe was found, with the same title and lines, and each step in its steps or notes."""
    if len(found) != 1 or not isinstance(one := found[0], Recipe):
        return False
    lines, wanted = ({letters(line) for line in each.ingredients} - {""} for each in (one, recipe))
    method = letters(*one.steps, *one.notes)
    has_steps = bool(one.steps) and all(letters(step)[8:40] in method for step in recipe.steps)
    return letters(one.title) == letters(recipe.title) and lines == wanted and has_steps


def typed_recipes(path: str) -> Iterator[Recipe]:
    """Yield the recipes of a file, but for those that are in lower case and without amounts, as nobody types them."""
    titled = (one for one in read([path]) if isinstance(one, Recipe) and one.title and one.steps)
    return (one for one in titled if len(one.ingredients) > 2 and not one.steps[0][:1].islower())


def main() -> None:
    """Print the share for each layout."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes")
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--count", type=int, default=300)
    options = parser.parse_args()
    recipes = list(islice(typed_recipes(options.recipes), options.skip, options.skip + options.count))
    whole: Counter[str] = Counter()
    for recipe in recipes:
        for name, text in layouts(recipe).items():
            whole[name] += is_whole(list(read_text(text)), recipe)
    for name, count in whole.items():
        print(f"{name:28} {count} of {len(recipes)}")


if __name__ == "__main__":
    main()

"""Print real recipes to PDF with Chromium and LibreOffice, in several layouts, and count how many are read back whole.

python benchmarks/printing.py RECIPES.jsonl.gz FOLDER --skip 0 --count 20

The PDFs are kept in FOLDER, and only those that are missing are printed.
"""

import argparse
import shutil
import subprocess
from collections import Counter
from html import escape
from itertools import islice
from pathlib import Path

from reading import is_whole, typed_recipes

from kg.core.recipe import Recipe
from kg.readers import read

_BROWSER_STYLES = {
    "one column": "",
    "no bullets or numbers": "ul, ol {list-style: none; padding: 0} ol li {margin-bottom: .7em}",
    "ingredients beside steps": "main {display: flex; gap: 2em} #list {flex: 1} #method {flex: 2}",
    "the same, bare": "main {display: flex; gap: 2em; font: 11pt/1.4 sans-serif} #list {flex: 1} #method {flex: 2}"
    "h2 {display: none} ul {list-style: none; padding: 0} h1 {text-align: center}",
    "steps beside ingredients": "main {display: flex; flex-direction: row-reverse; gap: 2em; font-size: 15pt}"
    "#list {flex: 2} #method {flex: 3}",
    "a list in two columns": "ul {columns: 2} li {break-inside: avoid} body {font-family: sans-serif}",
    "a newspaper's columns": "main {columns: 2; gap: 2em; text-align: justify; font-size: 14pt}",
}
_OFFICE_BODIES = {
    "LibreOffice, one column": "{0}{1}",
    "LibreOffice, a table": '<table width="100%" cellpadding="8"><tr valign="top"><td width="38%">{0}<td>{1}</table>',
}
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def page(recipe: Recipe, style: str = "", body: str = "{0}{1}") -> str:
    """Return a recipe as a web page."""
    lines, steps = ("".join(f"<li>{escape(text)}</li>" for text in part) for part in (recipe.ingredients, recipe.steps))
    parts = (
        f"<div id=list><h2>Ingredients</h2><ul>{lines}</ul></div>",
        f"<div id=method><h2>Method</h2><ol>{steps}</ol></div>",
    )
    head = f"<meta charset=utf-8><title>{escape(recipe.title)} | Home Kitchen</title><style>{style}</style>"
    return f"<html><head>{head}</head><body><h1>{escape(recipe.title)}</h1><main>{body.format(*parts)}</main>"


def print_missing(recipes: dict[int, Recipe], folder: Path) -> None:
    """Write a PDF of each recipe in each layout, named for both."""
    from playwright.sync_api import sync_playwright

    wanted = [
        (folder / f"{name} {n}.pdf", name, recipe)
        for name in (*_BROWSER_STYLES, *_OFFICE_BODIES)
        for n, recipe in recipes.items()
    ]
    missing = [one for one in wanted if not one[0].exists()]
    for path, name, recipe in missing:
        path.with_suffix(".html").write_text(
            page(recipe, _BROWSER_STYLES.get(name, ""), _OFFICE_BODIES.get(name, "{0}{1}")), encoding="utf-8"
        )
    if for_browser := [path for path, name, _ in missing if name in _BROWSER_STYLES]:
        with sync_playwright() as playwright:
            tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_OFFLINE).new_page()
            for path in for_browser:
                tab.goto(path.with_suffix(".html").absolute().as_uri())
                tab.pdf(
                    path=path,
                    display_header_footer=True,
                    margin=dict.fromkeys(("top", "right", "bottom", "left"), "1.5cm"),
                )
    if for_office := [path.with_suffix(".html") for path, name, _ in missing if name in _OFFICE_BODIES]:
        command = [
            "soffice",
            "--headless",
            "--infilter=HTML (StarWriter)",
            "--convert-to",
            "pdf",
            "--outdir",
            folder,
            *for_office,
        ]
        subprocess.run(command, check=True, capture_output=True)


def main() -> None:
    """Print the share for each layout, and how many of the rest came with a warning."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()
    recipes = dict(islice(enumerate(typed_recipes(options.recipes)), options.skip, options.skip + options.count))
    options.folder.mkdir(exist_ok=True)
    print_missing(recipes, options.folder)
    for name in (*_BROWSER_STYLES, *_OFFICE_BODIES):
        counts: Counter[str] = Counter()
        for number, recipe in recipes.items():
            found = list(read([options.folder / f"{name} {number}.pdf"]))
            is_warned = any(not isinstance(one, Recipe) or one.unread or getattr(one, "doubts", ()) for one in found)
            counts["whole" if is_whole(found, recipe) else "warned" if is_warned else "silent"] += 1
        print(f"{name:28} {counts['whole']} of {len(recipes)} whole; {counts['warned']} of the rest with a warning")


if __name__ == "__main__":
    main()

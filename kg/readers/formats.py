"""The formats, and how each is told from its content. A name's suffix settles only what the content leaves open."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module

from kg.readers import tables
from kg.readers.document import Document, Found

_MODULES = {
    "jsonl": "json_lines",
    "json": "json_file",
    "csv": "tables",
    "html": "web_page",
    "markdown": "markdown",
    "recipemd": "recipemd",
    "cooklang": "cooklang",
    "mealmaster": "mealmaster",
    "text": "plain_text",
    "paper-graphs": "paper_graphs",
}
FORMATS = tuple(_MODULES)
LOOSE = ("markdown", "cooklang", "text", "csv")
"""Formats with no signature of their own."""
SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".json", ".jsonld", ".paprikarecipe"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".mmf", ".mm", ".mxp"), "mealmaster"),
    **dict.fromkeys((".txt", ".text"), "text"),
    ".cook": "cooklang",
}
FOOD_LIST = "ingredients.json"
"""The list of foods that lies beside the EaT-PIM authors' graphs."""

_CONTROL = re.compile(r"[\0-\x08\x0e-\x19]")
_JSON = re.compile(r'\{\s*["}]|\[\s*[\[{"\]]')
_PAPER_GRAPH = re.compile(r'\{\s*"[^"\n]{1,200}"\s*:\s*\{\s*"pred ')
_PAGE = re.compile(r"<(!doctype html|html|head|body)\b|application/ld\+json|\bitemtype\b", re.I)
_MEALMASTER = re.compile(
    r"^ {0,8}(MMMMM|-----).{0,80}Meal-?Master|^(MMMMM|-----).{0,200}\n\s{0,200}Title: .*\n ?Categories:", re.I | re.M
)
_COOKLANG = re.compile(r"(?<!\w)@[^\W\d][^@#~{}\n]{0,60}\{[^{}\n]{0,40}\}")
_MARKDOWN = re.compile(r"\A\s*+---\n|^#{1,6} \S|^\*\*\w|^={3,} *$", re.M)
_MARKDOWN_ITEM = re.compile(r"^ {0,3}[-*+] |\]\(|^\||^-{3,}$", re.M)
_INGREDIENTS_HEADING = re.compile(r"^[#*_ ]{0,9}ingredients[:*_ ]{0,9}$", re.I | re.M)


def reader(name: str) -> Callable[[Document], Iterator[Found]]:
    """The reader of a format. Its libraries are imported now."""
    read: Callable[[Document], Iterator[Found]] = import_module(f"kg.readers.{_MODULES[name]}").read
    return read


def is_binary(document: Document) -> bool:
    """Whether it has more control characters than a text with a few strays."""
    sample = document.opening[:4096].rstrip("\0")
    return len(_CONTROL.findall(sample)) > 3 + len(sample) // 50


def detect(document: Document) -> str:
    """The name of a document's format."""
    text, hint = document.opening.lstrip(), SUFFIXES.get(document.suffix)
    if _PAPER_GRAPH.match(text):
        return "paper-graphs"
    if _is_json_lines(text, hint):
        return "jsonl"
    if _JSON.match(text):
        return "json"
    if text.startswith("<") and (_PAGE.search(text) or hint not in LOOSE):
        return "html"
    if hint not in ("csv", "html") and _MEALMASTER.search(text):
        return "mealmaster"
    return _loose_format(document, hint)


def _loose_format(document: Document, hint: str | None) -> str:
    text = document.opening
    if hint == "cooklang" or (hint != "csv" and _COOKLANG.search(text) and not _INGREDIENTS_HEADING.search(text)):
        return "cooklang"
    if hint == "markdown":
        return hint if _MARKDOWN.search(text) or _MARKDOWN_ITEM.search(text) else "text"
    if hint == "csv":
        return hint
    if tables.is_table(document):
        return "csv"
    if _MARKDOWN.search(text):
        return "markdown"
    return "text" if hint is None or _INGREDIENTS_HEADING.search(text) else hint


def _is_json_lines(text: str, hint: str | None) -> bool:
    lines = [line.strip() for line in text.split("\n", 20)[:20] if line.strip()]
    if not lines or lines[0] in ("[", "{") or (lines[0].startswith("[") and lines[0].endswith((",", "{"))):
        return False
    objects = [line.startswith("{") and line.endswith("}") and bool(_JSON.match(line)) for line in lines]
    return objects[0] or 2 * sum(objects) >= len(lines) or (hint == "jsonl" and any("{" in line for line in lines))

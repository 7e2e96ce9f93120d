"""The formats, and how each is told from its content. A name's suffix settles only what the content leaves open."""

import re
from collections.abc import Iterator
from importlib import import_module

from kg.readers import clues, keys, tables
from kg.readers.document import Document, Found, NoRecipeError

_READERS: dict[str, str] = keys.FILES["read"]
FORMATS = tuple(_READERS)
SUFFIXES = {suffix: name for name, entry in _READERS.items() for suffix in entry.split()[1:]}
LOOSE = ("markdown", "cooklang", "text", "csv", "org", "rst")
"""Formats with no signature of their own."""
REFUSED = {suffix: why for suffixes, why in keys.FILES["refused"].items() for suffix in suffixes.split()}
"""Why files that may well hold recipes are not read."""

_LATEX = re.compile(r"^\s{0,20}\\(?:documentclass|begin\{\w+\}|usepackage|ingredients?\b|section\*?\{)", re.M)
_MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[A-Za-z][\w-]{0,70}:.*\n(?:[ \t].*\n)*+){2,}+\n")
_MIME = re.compile(r"^(?:mime-version|content-type|message-id|received):", re.I | re.M)
_MARKUPS = {
    "org": re.compile(r"(?im)^#\+(?:title|startup|author):|^\*{1,6} .*\n\s{0,9}:PROPERTIES:|^\*{2,6} ingredients *$"),
    "rst": re.compile(r"^ {0,3}#\. \w|^\.\. [a-z-]+::", re.M),
}
_XML = re.compile(r"\s*+(<\?xml[^<>]*+>)?(?:\s*+<[!?][^<>]*+>)*+\s*+<([\w:.-]++)")
_BARE_COOKLANG = re.compile(r"(?<!\S)@([a-z]{3,30})\b")
_PACKAGES: dict[str, str] = keys.FILES["packages"]
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19]")
_JSON = re.compile(r'\{\s*["}]|\[\s*[\[{"\]]')
_PAPER_GRAPH = re.compile(r'\{\s*"[^"\n]{1,200}"\s*:\s*\{\s*"pred ')
_PAGE = re.compile(r"<(!doctype html|html|head|body)\b|application/ld\+json|\bitemtype\b", re.I)
_MEALMASTER = re.compile(
    r"^ {0,8}(MMMMM|-----).{0,80}Meal-?Master|^(MMMMM|-----).{0,200}\n\s{0,200}Title: .*\n ?Categories:", re.I | re.M
)
_COOKLANG = re.compile(r"(?<!\w)@[^\W\d][^@#~{}\n]{0,60}\{[^{}\n]{0,40}\}")
_MARKDOWN = re.compile(r"\A\s*+(?:---|\+\+\+)\n|^#{1,6} \S|^\*\*\w|^={3,} *$", re.M)
_MARKDOWN_ITEM = re.compile(r"^ {0,3}[-*+] |\]\(|^\||^-{3,}$", re.M)
_YAML_INGREDIENTS = re.compile(r"^\w*ingredients? ?:", re.I | re.M)
_INGREDIENTS_HEADING = re.compile(r"^[#*_ ]{0,9}ingredients[:*_ ]{0,9}$", re.I | re.M)


def read(name: str, document: Document) -> Iterator[Found | Document]:
    """Yield the recipes and attachments that the reader of a format finds. Its libraries are imported now."""
    module, function = _READERS[name].split()[0].split(".")
    yield from getattr(import_module(f"kg.readers.{module}"), function)(document)


def office_format(document: Document) -> str | None:
    """Return the format of a PDF, a word processor's file or a spreadsheet."""
    if document.head[:1024].lstrip().startswith((b"%PDF", b"{\\rtf")):
        return "pdf" if b"%PDF" in document.head[:1024] else "rtf"
    if not document.head.startswith(b"PK\3\4") or document.suffix == ".zip":
        return None
    marked = next((kind for mark, kind in _PACKAGES.items() if mark.encode() in document.head), None)
    return hint if (hint := SUFFIXES.get(document.suffix)) in _PACKAGES.values() else marked


def refusal(document: Document) -> str | None:
    """Return why a document is not read, if it is of a kind that is known and has no reader."""
    text, suffix = document.opening, document.suffix
    if suffix in REFUSED:  # Web sites give HTML and tab-separated text the names of old Office files.
        return None if suffix in (".doc", ".xls") and not is_binary(document) else REFUSED[suffix]
    if document.head.startswith(b"\xd0\xcf\x11\xe0"):
        return "it is protected by a password, or in an old Office format; save it as a plain .docx or .xlsx"
    if (root := _XML.match(text)) and not _PAGE.search(text):
        app = keys.FILES["xml_roots"].get(root[2].lower())
        if app or ((root[1] or suffix == ".xml") and re.search(r"(?i)<(?:recipe|ingredient)", text)):
            kind = f"the XML of {app}" if app else "this kind of XML"
            return f"{kind} is not read; export the recipes as HTML or text"
    return REFUSED[".tex"] if SUFFIXES.get(suffix) in (None, "text") and len(_LATEX.findall(text)) > 1 else None


def is_binary(document: Document) -> bool:
    """Whether it has more control characters than a text with a few strays."""
    sample = document.opening[:4096].rstrip("\0")
    return len(_CONTROL.findall(sample)) > 3 + len(sample) // 50


def detect(document: Document) -> str:
    text, hint = document.opening.lstrip(), SUFFIXES.get(document.suffix)
    if (headers := _MAIL_HEADERS.match(text)) and (hint == "mail" or _MIME.search(headers[0])):
        return "mealmaster" if _MEALMASTER.search(text) else "mail"
    if _PAPER_GRAPH.match(text):
        return "paper-graphs"
    if _is_json_lines(text, hint):
        return "jsonl"
    if _JSON.match(text):
        return "json"
    if text.startswith("<?xml") and not _PAGE.search(text):
        raise NoRecipeError("no recipe found: it is XML, and no web page")
    if text.startswith("<") and (_PAGE.search(text) or hint not in LOOSE):
        return "html"
    if hint not in ("csv", "html") and _MEALMASTER.search(text):
        return "mealmaster"
    if document.suffix in (".yaml", ".yml") and _YAML_INGREDIENTS.search(text):
        return "yaml"  # Most such files in a folder of recipes are settings.
    return _loose_format(document, hint)


def _loose_format(document: Document, hint: str | None) -> str:
    text = document.opening
    # Without braces it takes two marked foods, since "@ginger" may be someone's name.
    is_marked = _COOKLANG.search(text) or sum(map(clues.names_food, _BARE_COOKLANG.findall(text)[:50])) > 1
    if hint == "cooklang" or (hint != "csv" and is_marked and not _INGREDIENTS_HEADING.search(text)):
        return "cooklang"
    for name, sign in _MARKUPS.items():
        if hint == name or (hint in (None, "text") and sign.search(text)):
            return name
    if hint == "markdown":
        return hint if _MARKDOWN.search(text) or _MARKDOWN_ITEM.search(text) else "text"
    if hint == "csv" or tables.is_table(document):
        return "csv"
    if _MARKDOWN.search(text):
        return "markdown"
    return hint if hint in ("jsonl", "json", "html", "mealmaster") and not _INGREDIENTS_HEADING.search(text) else "text"


def _is_json_lines(text: str, hint: str | None) -> bool:
    lines = [line.strip() for line in text.split("\n", 20)[:20] if line.strip()]
    if not lines or lines[0] in ("[", "{") or (lines[0].startswith("[") and lines[0].endswith((",", "{"))):
        return False
    objects = [line.startswith("{") and line.endswith("}") and bool(_JSON.match(line)) for line in lines]
    return objects[0] or 2 * sum(objects) >= len(lines) or (hint == "jsonl" and any("{" in line for line in lines))

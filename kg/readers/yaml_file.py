"""YAML files: one recipe a document, with the keys of front matter."""

import re
from collections.abc import Iterator

from kg.readers import front_matter, outline
from kg.readers.document import Document, Found

_MARKER = re.compile(r"^(?:---|\.\.\.) *$", re.M)


def read(document: Document) -> Iterator[Found]:
    """Yield the recipe of each document."""
    for part in filter(str.strip, _MARKER.split(document.text())):
        pairs, _ = front_matter.split(f"---\n{part.strip()}\n---\n")
        yield from outline.read([], document, front_matter.to_recipe(pairs))

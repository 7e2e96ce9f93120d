"""Importing only what is used. All of cookgraph takes several times as long to import as most commands take to run."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def lazy_names(file: str) -> Callable[[str], Any]:
    """Return the `__getattr__` of a module that imports names only `if TYPE_CHECKING`: each is imported on first use."""

    def imported(name: str) -> Any:
        for module, names in re.findall(r"^    from (\S+) import (\([^)]*|.*)", Path(file).read_text("utf-8"), re.M):
            if name in re.findall(r"\w+", names):
                return getattr(import_module(module), name)
        raise AttributeError(f"module {Path(file).parent.name!r} has no attribute {name!r}")

    return imported

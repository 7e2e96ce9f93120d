"""Importing only what is used. All of cookgraph takes longer to import than most commands take to run."""

import ast
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def import_on_use(package: str) -> Callable[[str], Any]:
    """Return the `__getattr__` of a package whose names are imported `if TYPE_CHECKING`, for it to import on first use.

    Those names are also its `__all__`.
    """
    module = sys.modules[package]
    blocks = (node for node in ast.parse(Path(str(module.__file__)).read_bytes()).body if isinstance(node, ast.If))
    imports = (node for block in blocks for node in block.body if isinstance(node, ast.ImportFrom))
    homes = {name.name: str(node.module) for node in imports for name in node.names}
    vars(module).update(__all__=sorted(homes), __dir__=lambda: [*vars(module), *homes])

    def imported(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return imported

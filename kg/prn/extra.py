"""The libraries of the `prn` extra, imported on first need."""

import importlib
from types import ModuleType

from kg.core.errors import MissingExtraError


def require(module: str, purpose: str) -> ModuleType:
    """Import `module`, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError.needed("prn", purpose) from error

"""Procedural Reasoning Networks on real recipes: reading questions, making features, and using the learned states."""

from importlib import import_module
from types import ModuleType

from kg.core import MissingExtraError
from kg.resources import bundled

STARTER = bundled("prn") / "starter.safetensors"
"""It follows ingredients' states in any store, and `prn train` goes on from it."""


def require(module: str, purpose: str) -> ModuleType:
    """Import a library of the `prn` extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError.needed("prn", purpose) from error

"""Procedural Reasoning Networks on real recipes: reading questions, making features, and using the learned states."""

from kg.resources import bundled

STARTER = bundled("prn") / "starter.safetensors"
"""It follows ingredients' states in any store, and `prn train` goes on from it."""

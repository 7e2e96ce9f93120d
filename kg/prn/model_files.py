"""Where the reasoning networks' files are."""

from kg.resources import bundled

MODEL_FILE = "prn.safetensors"
STARTER = bundled("prn") / "starter.safetensors"
"""It follows ingredients' states in any store, and `prn train` goes on from it."""
STATES_CACHE = "cache/prn-states.safetensors"

"""Training, on torch and PyKEEN. Nothing outside this package imports them."""

import os

from platformdirs import user_cache_path

# PyKEEN makes five empty folders when it is imported, by default in the user's home.
os.environ.setdefault("PYKEEN_HOME", str(user_cache_path("cookgraph") / "pykeen"))

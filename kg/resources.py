"""Where the data that ships with cookgraph is."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(name: str) -> Path:
    """A bundled folder: `ontology`, `queries`, `cookbook`, `parser`, `prn` or `starter`.

    A wheel has all of them in `kg/data`; a checkout keeps the first two at its top.
    """
    inside = _PACKAGE / "data" / name
    return inside if inside.exists() else _PACKAGE.parent / name

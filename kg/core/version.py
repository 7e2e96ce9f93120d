"""The version of cookgraph."""

__version__ = "0.3.0"

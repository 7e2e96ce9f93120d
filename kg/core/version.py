"""The version of cookgraph."""

__version__ = "0.2.0"

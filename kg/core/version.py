"""The version of cookgraph."""

__version__ = "0.1.0"

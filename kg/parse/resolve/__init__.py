"""Builds the flow graph from clauses."""

"""The graph: flows as RDF, and the embedded and remote stores that keep it."""

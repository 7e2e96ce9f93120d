"""Turns clauses into a graph: lists each clause's candidate readings, scores them, and searches the whole recipe."""

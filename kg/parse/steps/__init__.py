"""Reads the sentences of a recipe's steps as clauses."""
